"""Modules and globals that hold everything LLVM's do, and whose text is never stale.

Fields that llvmlite lacks hold LLVM's spelling, and are empty when absent.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from llvmlite import ir

from dialectgen.ir.core.attachments import AnnotatedFunction
from dialectgen.ir.core.attributes import OpenFunctionAttributes
from dialectgen.ir.core.constants import ConstantExpression, quoted
from dialectgen.ir.core.copying import Flattened, values_in
from dialectgen.ir.core.printing import (
    body_values,
    describe_blocks,
    uncached,
    viewed_as,
)
from dialectgen.ir.core.spelling import with_safe_characters
from dialectgen.ir.core.text_holes import hole, literal, spaced, typed


class ReadModule(ir.Module):
    def __init__(self, name: str) -> None:
        super().__init__(name, ir.Context())
        self.triple = ""
        self.source_filename: str | None = None
        self.inline_assembly: list[str] = []
        # Each comdat's selection kind, such as "any", by its name.
        self.comdats: dict[str, str] = {}

    def __repr__(self) -> str:
        return module_text(self)

    def __getstate__(self) -> tuple[object, dict[str, Any]]:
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

    @property
    def function_type(self) -> ir.FunctionType:
        return self.ftype  # llvmlite would look for it in a typed pointer.

    def descr_prototype(self, buf: list[str]) -> None:
        attachments = self._attachments()
        parameters = [*map(str, self.args), *["..."] * self.ftype.var_arg]
        heading = spaced(
            "define" if self.blocks else spaced("declare", *attachments),
            self._scope_words(self.linkage),
            self.calling_convention,
            self.return_value,
            f"{self.get_reference()}({', '.join(parameters)})",
            self._address_word(),
            "" if self.addrspace is None else f"addrspace({self.addrspace})",
            *self._properties(),
            *(attachments if self.blocks else ()),
        )
        buf.append(f"{heading}\n")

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


def module_text(module: ir.Module) -> str:
    """Any module as it is now, for LLVM to read. `str` may be stale, or invalid."""
    lines = [
        f"; ModuleID = {quoted(str(module.name))}",
        f"target triple = {quoted(module.triple)}",
        f"target datalayout = {quoted(str(module.data_layout))}\n",
        *(module.header() if isinstance(module, ReadModule) else ()),
        *(each.get_declaration() for each in module.get_identified_types().values()),
    ]
    _number_in_order(module)
    with uncached(_outer_values(module)):
        lines += map(_global_text, module.globals.values())
        lines += module._get_metadata_lines()
    return with_safe_characters("\n".join(lines) + "\n")


def _number_in_order(module: ir.Module) -> None:
    """LLVM wants the numbers of unnamed globals to rise, however they were moved."""
    least = 0
    for value in module.globals.values():
        if isinstance(value, ReadGlobal) and value._unnamed[0] == value.name:
            if value._unnamed[1] < least:
                value._unnamed = value.name, least
            least = value._unnamed[1] + 1


def _outer_values(module: ir.Module) -> Iterator[object]:
    """What the text outside the functions' bodies is made from."""
    for value in module.globals.values():
        yield value
        for field in ("initializer", "target", "prefix", "prologue"):
            yield getattr(value, field, None)
    for node in module.metadata:
        yield node
        for operand in getattr(node, "operands", ()):
            yield operand[1] if isinstance(operand, tuple) else operand


def _global_text(value: ir.GlobalValue) -> str:
    if type(value) is ir.Function or type(value) is AnnotatedFunction:
        return str(viewed_as(ReadFunction, value))
    if type(value) is ir.GlobalVariable and value.section:
        value = viewed_as(ir.GlobalVariable, value)
        value.section = quoted(value.section)[1:-1]
    return str(value)
