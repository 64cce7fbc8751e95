"""Python names for the things that a dialect defines."""

import re
from collections.abc import Collection
from functools import cache
from keyword import iskeyword

from dialectgen.diagnostics import Note, Span
from dialectgen.diagnostics.messages import error

# These lists are frozen: a new entry would rename something in a user's program.
_USED_BY_MODULES = frozenset(
    {
        "bool",
        "builtins",
        "int",
        "ir",
        "isinstance",
        "rt",
        "staticmethod",
        "str",
        "tuple",
    }
)
_OP_MEMBERS = _USED_BY_MODULES | {
    "arg_attributes", "args", "attributes", "called_function", "callee", "cast", "cconv",
    "deduplicate_name", "descr", "extra_operands", "fastmath", "flags", "function",
    "function_type", "get_reference", "metadata", "module", "name", "name_prefix", "operands",
    "opname", "parent", "replace_callee", "replace_usage", "result_type", "self",
    "set_metadata", "tail", "type", "verify",
}  # fmt: skip
_TYPE_MEMBERS = _USED_BY_MODULES | {
    "as_pointer", "format_constant", "get_abi_alignment", "get_abi_size",
    "get_element_offset", "ints", "is_pointer", "null", "self", "super", "target_name",
    "types", "wrap_constant_value",
}  # fmt: skip
_NAMED_STRUCT_MEMBERS = _TYPE_MEMBERS | {
    "context", "elements", "from_llvm", "gep", "get_declaration", "is_opaque", "name",
    "packed", "set_body", "structure_repr",
}  # fmt: skip
_STRUCT_MEMBERS = _USED_BY_MODULES | {"erase", "read", "self", "write"}
_PASS_MEMBERS = _USED_BY_MODULES | {
    "name", "note", "passes", "rewrite", "run", "self", "summary", "super", "warn",
}  # fmt: skip
_ENUM_MEMBERS = frozenset({
    "as_integer_ratio", "bit_count", "bit_length", "conjugate", "denominator", "from_bytes",
    "imag", "is_integer", "mro", "name", "numerator", "real", "to_bytes", "value",
})  # fmt: skip
_MODULE_MEMBERS = _USED_BY_MODULES | {
    "Builder", "DIALECT", "Iterable", "PATTERNS", "Visitor", "annotations", "dataclasses",
    "enum", "name", "result_type", "self", "super",
    "TYPE_CHECKING", "all", "len", "map", "op", "rewrite", "rw",
}  # fmt: skip
_BUILDER_MEMBERS = frozenset({"builtins", "ir", "rt"})

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@cache
def snake_case(name: str) -> str:
    return _WORD_START.sub("_", name).lower()


def legal(name: str) -> str:
    """`name` with `_` for each character that Python does not allow in one."""
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def escaped(name: str, reserved: Collection[str] = ()) -> str:
    name = legal(name)
    if not name[:1].isalpha():
        name = f"n{name}"
    return f"{name}_" if iskeyword(name) or name in reserved else name


def class_name(record_name: str) -> str:
    return escaped(record_name, _MODULE_MEMBERS)


def function_name(record_name: str) -> str:
    return escaped(snake_case(record_name), _MODULE_MEMBERS)


@cache
def operand_name(name: str) -> str:
    return escaped(snake_case(name), _OP_MEMBERS)


def parameter_name(name: str) -> str:
    return escaped(snake_case(name), _TYPE_MEMBERS)


def struct_parameter_name(name: str) -> str:
    return escaped(snake_case(name), _NAMED_STRUCT_MEMBERS)


def field_name(name: str) -> str:
    return escaped(snake_case(name), _STRUCT_MEMBERS)


def column_name(name: str) -> str:
    return escaped(snake_case(name), _USED_BY_MODULES | {"count", "index"})


def option_name(name: str) -> str:
    return escaped(name, _PASS_MEMBERS)


def member_name(name: str) -> str:
    return escaped(name, _ENUM_MEMBERS)


def method_name(mnemonic: str) -> str:
    return escaped(snake_case(mnemonic), _BUILDER_MEMBERS)


def hook_name(name: str) -> str:
    """The visitor's method for a mnemonic, or for an op class's record name."""
    return f"visit_{legal(snake_case(name))}"


class Namespace:
    """Refuses a name that is taken, showing both places."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._owners: dict[str, tuple[str, Span]] = {}

    def claim(
        self, name: str, written: str, span: Span, hint: str | None = None
    ) -> None:
        if name not in self._owners:
            self._owners[name] = written, span
            return
        other, other_span = self._owners[name]
        raise error(
            f"'{written}' and '{other}' both have the {self._what} '{name}'",
            span,
            notes=[Note(f"'{other}' is here", other_span)],
            hint=hint,
        )
