"""Modules and globals that hold everything LLVM's do, and whose text is never stale.

Fields that llvmlite lacks hold LLVM's spelling, and are empty when absent.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from llvmlite import ir

from dialectgen.ir.core.attachments import AnnotatedFunction
from dialectgen.ir.core.attributes import OpenFunctionAttributes
from dialectgen.ir.core.constants import ConstantExpression, quoted
from dialectgen.ir.core.copying import Flattened, values_in
from dialectgen.ir.core.metadata import node_text
from dialectgen.ir.core.printing import (
    body_values,
    describe_blocks,
    uncached,
    viewed_as,
)
from dialectgen.ir.core.spelling import with_safe_characters
from dialectgen.ir.core.text_holes import hole, literal, spaced, typed
from dialectgen.ir.core.unread import (
    KnownToUnreadText,
    ReadOnUse,
    Unread,
    possible_holders,
    read_operands,
    unlisted,
)
from dialectgen.ir.gc_pause import collector_paused


class ReadModule(ir.Module):
    _unread: Unread | None = None

    def __init__(self, name: str) -> None:
        super().__init__(name, ir.Context())
        self.triple = ""
        self.source_filename: str | None = None
        self.inline_assembly: list[str] = []
        # Each comdat's selection kind, such as "any", by its name.
        self.comdats: dict[str, str] = {}

    if not TYPE_CHECKING:

        @cached_property
        def metadata(self):
            return self._unread.all_nodes()

    def __repr__(self) -> str:
        self.read_all()  # Or the spelling would depend on what has been looked at.
        return module_text(self)

    @collector_paused()
    def read_all(self) -> None:
        if unread := self._unread:
            for function in list(unread.bodies):
                unread.read_body(function)
            for node in self.metadata:
                read_operands(node)
            self._unread = None

    def __getstate__(self) -> tuple[object, dict[str, Any]]:
        self.read_all()
        values: list[ir.Value] = [*self.globals.values(), *self.metadata]
        for function in self.functions:
            values += values_in(function)
        return Flattened(values), vars(self)

    def __setstate__(self, state: tuple[object, dict[str, Any]]) -> None:
        vars(self).update(state[1])

    def header(self) -> Iterator[str]:
        if self.source_filename is not None:
            yield f"source_filename = {quoted(self.source_filename)}"
        for line in self.inline_assembly:
            yield f"module asm {quoted(line)}"
        for name, kind in self.comdats.items():
            yield f"${quoted(name)} = comdat {kind}"
        if self._unread and self._unread.bodies:
            yield from self._unread.attribute_groups


class ReadGlobal(ir.GlobalValue):
    dso_local = False
    visibility = ""
    thread_local = ""
    local_unnamed_addr = False
    unnamed_addr = False
    partition = ""
    comdat: str | None = None
    align: int | None = None
    # A global that LLVM has no name for: the name that it has here, and its number.
    _unnamed: tuple[str | None, int] = (None, 0)
    _unread: Unread | None = None

    if not TYPE_CHECKING:
        type = KnownToUnreadText()
        _name = KnownToUnreadText()

    def get_reference(self) -> str:
        name, number = self._unnamed
        return f"@{number}" if name == self._name else self._get_reference()

    def _scope_words(self, linkage: str) -> str:
        dso_local = "dso_local" if self.dso_local else ""
        words = dso_local, self.visibility, self.storage_class, self.thread_local
        return spaced(linkage, *words)

    def _address_word(self) -> str:
        if self.unnamed_addr:
            return "unnamed_addr"
        return "local_unnamed_addr" if self.local_unnamed_addr else ""

    def _placement(self) -> list[str]:
        parts = [
            f"section {quoted(self.section)}" if self.section else "",
            f"partition {quoted(self.partition)}" if self.partition else "",
            f"comdat(${quoted(self.comdat)})" if self.comdat is not None else "",
            f"align {self.align}" if self.align else "",
        ]
        return list(filter(None, parts))

    def _attachments(self) -> list[str]:
        return [
            f"!{kind} {node.get_reference()}" for kind, node in self.metadata.items()
        ]

    def __str__(self) -> str:
        return self._to_string()


class ReadVariable(ReadGlobal, ir.GlobalVariable):
    externally_initialized = False
    # The code model and sanitizer marks, such as `no_sanitize_address`.
    options: tuple[str, ...] = ()
    attributes: frozenset[str] = frozenset()

    def gep(self, indices: Sequence[ir.Constant]) -> ir.Constant:
        # llvmlite would look for `value_type` in a typed pointer.
        operands: list[ir.Value] = []
        holes = [hole(operands, self), *(hole(operands, index) for index in indices)]
        layout = f"getelementptr ({literal(self.value_type)}, {', '.join(holes)})"
        return ConstantExpression(self.type, layout, operands)

    def descr(self, buf: list[str]) -> None:
        initializer = self.initializer
        linkage = self.linkage or ("external" if initializer is None else "")
        if initializer is None and linkage not in ("external", "extern_weak"):
            initializer = ir.Constant(self.value_type, ir.Undefined)
        opening = spaced(
            self._scope_words(linkage),
            self._address_word(),
            f"addrspace({self.addrspace})" if self.addrspace else "",
            "externally_initialized" if self.externally_initialized else "",
            "constant" if self.global_constant else "global",
            self.value_type,
            None if initializer is None else initializer.get_reference(),
        )
        parts = [opening, *self._placement(), *self.options, *self._attachments()]
        buf.append(spaced(", ".join(parts), *sorted(self.attributes)))


class Alias(ReadGlobal):
    """An `alias` of `target`, or an `ifunc` that `target` resolves, as `kind` says."""

    kind: str
    value_type: ir.Type
    target: ir.Value

    @property
    def function_type(self) -> ir.FunctionType:
        if not isinstance(self.value_type, ir.FunctionType):
            raise TypeError(f"not a function: {self.get_reference()}")
        return self.value_type

    def descr(self, buf: list[str]) -> None:
        words = self._scope_words(self.linkage), self._address_word(), self.kind
        target = typed(self.target)
        if target.startswith(_UNTYPED_ALIASEES, len(f"{self.target.type} ")):
            target = self.target.get_reference()
        parts = [spaced(*words, self.value_type), target, *self._placement()]
        buf.append(", ".join(parts + self._attachments()))


# LLVM wants no type before these expressions, in an alias alone.
_UNTYPED_ALIASEES = ("bitcast", "getelementptr", "addrspacecast", "inttoptr")


class ReadFunction(ReadGlobal, ir.Function):
    attributes: OpenFunctionAttributes
    # None leaves it to the data layout.
    addrspace: int | None = None
    gc = ""
    prefix: ir.Value | None = None
    prologue: ir.Value | None = None

    if not TYPE_CHECKING:
        blocks = ReadOnUse()
        scope = ReadOnUse()
        ftype = KnownToUnreadText()

    def __getstate__(self) -> object:
        if self._unread:
            self._unread.read_body(self)
        return vars(self)

    @property
    def is_declaration(self) -> bool:
        return not ((self._unread and self._unread.is_unread(self)) or self.blocks)

    @property
    def function_type(self) -> ir.FunctionType:
        return self.ftype  # llvmlite would look for it in a typed pointer.

    def descr_prototype(self, buf: list[str]) -> None:
        buf.append(f"{self._heading(list(map(str, self.args)))}\n")

    def as_it_came(self, unread: Unread) -> str | None:
        """The heading as it is now with the unread body, if they still go together."""
        body = unread.bodies.get(self)
        if not body or not unread.is_unread(self) or not body.fits(self):
            return None
        parameters = [
            " ".join([str(each.type), *each.attributes._to_list(each.type), token])
            for token, each in body.arguments.items()
        ]
        return (
            f"{self._heading(parameters)} {{{unread.text[body.start : body.end]}\n}}\n"
        )

    def _heading(self, parameters: list[str]) -> str:
        attachments, is_defined = self._attachments(), not self.is_declaration
        parameters += ["..."] * self.ftype.var_arg
        return spaced(
            "define" if is_defined else spaced("declare", *attachments),
            self._scope_words(self.linkage),
            self.calling_convention,
            self.return_value,
            f"{self.get_reference()}({', '.join(parameters)})",
            self._address_word(),
            "" if self.addrspace is None else f"addrspace({self.addrspace})",
            *self._properties(),
            *(attachments if is_defined else ()),
        )

    def _properties(self) -> list[str]:
        words = sorted(self.attributes)
        if self.attributes.alignstack:
            words.append(f"alignstack({self.attributes.alignstack})")
        words += self._placement()
        if self.gc:
            words.append(f"gc {quoted(self.gc)}")
        constants = {
            "prefix": self.prefix,
            "prologue": self.prologue,
            "personality": self.attributes.personality,
        }
        return words + [
            f"{key} {typed(value)}" for key, value in constants.items() if value
        ]

    def descr_body(self, buf: list[str]) -> None:
        describe_blocks(self, buf)

    def __str__(self) -> str:
        with uncached(body_values(self)):
            return ir.Function.__str__(self)


@collector_paused()
def module_text(module: ir.Module) -> str:
    """Any module as it is now, for LLVM to read. `str` may be stale, or invalid."""
    unread = _unread_to_keep(module)
    lines = [
        f"; ModuleID = {quoted(str(module.name))}",
        f"target triple = {quoted(module.triple)}",
        f"target datalayout = {quoted(str(module.data_layout))}\n",
        *(module.header() if isinstance(module, ReadModule) else ()),
        *(each.get_declaration() for each in module.get_identified_types().values()),
    ]
    _number_in_order(module)
    with uncached(_outer_values(module)):
        lines += (_global_text(each, unread) for each in module.globals.values())
        for name, named in module.namedmetadata.items():
            nodes = ", ".join(each.get_reference() for each in named.operands)
            lines.append(f"!{name} = !{{ {nodes} }}")
        lines += _node_lines(module)
    return with_safe_characters("\n".join([*lines, ""]))


def _node_lines(module: ir.Module) -> list[str]:
    unread = unlisted(module)
    if unread is None or not unread.node_lines:
        return list(map(node_text, module.metadata))
    lines = unread.node_lines.copy()
    for number, node in unread.nodes.copy().items():
        lines[number] = node_text(node)
    return lines


def _unread_to_keep(module: ir.Module) -> Unread | None:
    """The module's unread text, if that can be written as it came. Reads any other."""
    unread = None
    if isinstance(module, ReadModule):
        if module._unread and not module._unread.has_its_names(module):
            module.read_all()
        unread = module._unread
    for node in () if unlisted(module) else module.metadata:
        if getattr(node, "_unread", unread) is not unread:  # It is from another module.
            read_operands(node)
    return unread


def _number_in_order(module: ir.Module) -> None:
    """LLVM wants the numbers of unnamed globals to rise, however they were moved."""
    least = 0
    for value in module.globals.values():
        if isinstance(value, ReadGlobal) and value._unnamed[0] == value.name:
            if value._unnamed[1] < least:
                if value._unread:
                    value._unread.before_change(value)
                value._unnamed = value.name, least
            least = value._unnamed[1] + 1


def _outer_values(module: ir.Module) -> Iterator[object]:
    """What the text outside the functions' bodies is made from."""
    for value in module.globals.values():
        yield value
        for field in ("initializer", "target", "prefix", "prologue"):
            yield getattr(value, field, None)
    for node in possible_holders(module):
        yield node
        for operand in getattr(node, "operands", ()):
            yield operand[1] if isinstance(operand, tuple) else operand


def _global_text(value: ir.GlobalValue, unread: Unread | None) -> str:
    if (
        unread
        and isinstance(value, ReadFunction)
        and (text := value.as_it_came(unread))
    ):
        return text
    if type(value) is ir.Function or type(value) is AnnotatedFunction:
        return str(viewed_as(ReadFunction, value))
    if type(value) is ir.GlobalVariable and value.section:
        value = viewed_as(ir.GlobalVariable, value)
        value.section = quoted(value.section)[1:-1]
    return str(value)
