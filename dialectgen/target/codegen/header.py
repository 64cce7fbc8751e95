"""A C header for the functions of an object."""

import re

from llvmlite import ir

from dialectgen.ir import string_attribute
from dialectgen.ir.edit.blocks import defined_functions
from dialectgen.target.link.support import HIDDEN_LINKAGES
from dialectgen.target.machines.targets import Target

_OPENING = """\
/* Written by dialectgen. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
"""
_CLOSING = """
#ifdef __cplusplus
}
#endif
"""
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_RESERVED = re.compile(
    r"alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|compl"
    r"|concept|const|const(eval|expr|init)|continue|co_(await|return|yield)|decltype|default"
    r"|delete|do|double|else|enum|explicit|export|extern|false|float|for|friend|goto|if|inline"
    r"|int|long|mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|private"
    r"|protected|public|register|requires|restrict|return|short|signed|sizeof|static|struct"
    r"|static_assert|switch|template|this|thread_local|throw|true|try|typedef|typeid|typename"
    r"|typeof|typeof_unqual|union|unsigned|using|virtual|void|volatile|while|xor|xor_eq"
    r"|(const|dynamic|reinterpret|static)_cast|(u?int\w*|wchar|char\d+)_t"
)
_TYPES = {
    "void": "void",
    "i1": "bool",
    "half": "_Float16",
    "bfloat": "__bf16",
    "float": "float",
    "double": "double",
}
# The keywords of Arm's C extensions. A caller that lacked one would be in the wrong mode.
_KEYWORDS = {
    string_attribute(f"aarch64_{attribute}"): keyword
    for attribute, keyword in (
        ("pstate_sm_enabled", "__arm_streaming"),
        ("pstate_sm_compatible", "__arm_streaming_compatible"),
        ("za_state_agnostic", '__arm_agnostic("sme_za_state")'),
        *(
            (f"{use}_{state}", f'__arm_{use}("{state}")')
            for use in ("in", "out", "inout", "preserves")
            for state in ("za", "zt0")
        ),
    )
}
_CHANGES_PASSING = (
    "byval",
    "sret",
    "inreg",
    "inalloca",
    "preallocated",
    "nest",
    "swift",
)


class _NotInCError(Exception):
    """Says why C cannot call a function."""


def c_header(module: ir.Module, target: Target) -> str:
    """Declares each function that the module exports, or says in a comment why not."""
    exported = (
        function
        for function in defined_functions(module)
        if function.linkage not in HIDDEN_LINKAGES and function.name != "main"
    )
    return "\n".join([_OPENING, *(_line(f, target) for f in exported), _CLOSING])


def _line(function: ir.Function, target: Target) -> str:
    try:
        return _prototype(function, target)
    except _NotInCError as reason:
        return _comment(f"{function.name} is left out: {reason}")


def _comment(text: str) -> str:
    return "/* {} */".format(re.sub(r"[^\w .,:<>{}\[\]()$%+-]", "_", text))


def _prototype(function: ir.Function, target: Target) -> str:
    if not _IDENTIFIER.fullmatch(function.name):
        raise _NotInCError("its name is no identifier")
    if _RESERVED.fullmatch(function.name):
        raise _NotInCError("C or C++ reserves its name")
    if function.calling_convention not in ("", "ccc"):
        raise _NotInCError(f"it uses {function.calling_convention}")
    parameters = [*map(_parameter, function.args), *["..."] * function.ftype.var_arg]
    result = _c_type(function.return_value)
    if result == "bool" and "zeroext" not in function.return_value.attributes:
        raise _NotInCError("C takes an i1 result only if it is zeroext")
    is_signed = "signext" in function.return_value.attributes
    if target.is_apple and result in ("int8_t", "int16_t") and not is_signed:
        raise _NotInCError(
            "C on macOS takes a narrow result only if it is signext or zeroext"
        )
    keywords = (word for each, word in _KEYWORDS.items() if each in function.attributes)
    heading = f"{result} {function.name}({', '.join(parameters) or 'void'})"
    return " ".join([heading, *keywords]) + ";"


def _parameter(argument: ir.Argument) -> str:
    """A name goes in a comment, where it can be neither a keyword nor a macro."""
    name = "" if argument.name.startswith(".") else f" {_comment(argument.name)}"
    return _c_type(argument) + name


def _c_type(value: ir.Argument | ir.ReturnValue) -> str:
    type_, attributes = value.type, value.attributes
    for attribute in attributes:
        if attribute.startswith(_CHANGES_PASSING):
            raise _NotInCError(f"it has {attribute}")
    if isinstance(type_, ir.PointerType) and not type_.addrspace:
        return "const void *" if "readonly" in attributes else "void *"
    if isinstance(type_, ir.IntType) and type_.width in (8, 16, 32, 64):
        return f"{'u' * ('zeroext' in attributes)}int{type_.width}_t"
    if str(type_) not in _TYPES:
        raise _NotInCError(f"C has no portable type for {type_}")
    return _TYPES[str(type_)]
