"""The attributes, flags and metadata that hold only for some types."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from llvmlite import ir

from dialectgen.ir.core.attributes import OpenArgumentAttributes
from dialectgen.ir.core.spelling import name_of
from dialectgen.ir.core.types import with_opaque_pointers
from dialectgen.ir.edit.slots import forget_text
from dialectgen.ir.reader.types import TypeReader

# These say that a pointer stands for memory of the type in their brackets.
_WITH_MEMORY = frozenset(
    {"byval", "byref", "sret", "inalloca", "preallocated", "elementtype"}
)
_FOR_INTEGERS = frozenset({"signext", "zeroext", "noext", "allocalign"})
_FOR_POINTERS = _WITH_MEMORY | {
    *("noalias", "captures", "nocapture", "nofree", "nest", "allocptr"),
    *("readnone", "readonly", "writeonly", "writable"),
    *("dead_on_unwind", "dead_on_return", "swifterror", "swiftself", "swiftasync"),
    *("dereferenceable", "initializes"),
}
# These speak of the very numbers of one type, or of one address space.
_FOR_ONE_TYPE = frozenset(
    {"range", "nofpclass", "align", "nonnull", "dereferenceable_or_null"}
)
_FOR_VALUES = frozenset({"noundef", "inreg", "returned"})
_IN_BYTES = frozenset(
    {"dereferenceable", "dereferenceable_or_null", "initializes", "align"}
)
_NUMBERS = "align", "dereferenceable", "dereferenceable_or_null"

_TYPED_METADATA = (
    *("range", "fpmath", "nofpclass", "nonnull", "align", "nofree", "captures"),
    *("dereferenceable", "dereferenceable_or_null", "noalias.addrspace"),
)
_METADATA_IN_BYTES = (
    "tbaa.struct",
    "align",
    "dereferenceable",
    "dereferenceable_or_null",
)
_INTEGER_FLAGS = frozenset({"nuw", "nsw", "exact", "disjoint", "nneg", "samesign"})

_WORD = re.compile(r'"[^"]*"(?:="[^"]*")?|(?:align|cc) \d+|\w+(?:\([^)]*\))?')
_Keeps = Callable[[str], bool]


def kind_of(attribute: str) -> str:
    return re.split("[ (]", attribute, maxsplit=1)[0]


def fitting(type_: ir.Type) -> _Keeps:
    """Tells the kinds of attribute that a value can keep on being given this type."""
    dropped = set(_FOR_ONE_TYPE)
    if not isinstance(type_, ir.IntType):
        dropped |= _FOR_INTEGERS
    if not isinstance(type_, ir.PointerType):
        dropped |= _FOR_POINTERS
    if isinstance(type_, ir.VoidType):
        dropped |= _FOR_VALUES
    return lambda kind: kind not in dropped


def counts_no_bytes(kind: str) -> bool:
    return kind not in _IN_BYTES


def kept(attributes: ir.ArgumentAttributes, keeps: _Keeps) -> ir.ArgumentAttributes:
    new = OpenArgumentAttributes(each for each in attributes if keeps(kind_of(each)))
    for kind in filter(keeps, _NUMBERS):
        setattr(new, kind, getattr(attributes, kind))
    return new


def result_attributes(call: ir.CallInstr) -> list[str]:
    """With the calling convention, since llvmlite has no other place for them."""
    return _WORD.findall(call.cconv or "")


def keep_on_result(call: ir.CallInstr, keeps: _Keeps) -> None:
    words = result_attributes(call)
    call.cconv = " ".join(word for word in words if keeps(kind_of(word)))


def drop_typed_annotations(instruction: ir.Instruction) -> None:
    """For an instruction whose result or operands have been given other types."""
    for kind in _TYPED_METADATA:
        instruction.metadata.pop(kind, None)
    if isinstance(instruction, ir.CastInstr):
        instruction.opname = instruction.opname.split()[0]
    instruction.flags = [f for f in instruction.flags if f not in _INTEGER_FLAGS]
    if not _is_real(instruction.type):
        if isinstance(instruction, ir.CallInstr):
            instruction.fastmath.clear()
        elif isinstance(instruction, ir.PhiInstr | ir.SelectInstr):
            instruction.flags = []
    forget_text(instruction)


def _is_real(type_: ir.Type) -> bool:
    """Whether fast-math flags are sure to suit it."""
    scalar = type_.element if isinstance(type_, ir.VectorType) else type_
    return str(scalar) in ("half", "bfloat", "float", "double")


def drop_byte_counts(function: ir.Function) -> None:
    """Forgets how large and how aligned the memory behind each pointer is."""
    for value in (function.return_value, *function.args):
        value.attributes = kept(value.attributes, counts_no_bytes)
    for block in function.blocks:
        for instruction in block.instructions:
            for kind in _METADATA_IN_BYTES:
                instruction.metadata.pop(kind, None)
            if isinstance(instruction, ir.CallInstr):
                keep_on_result(instruction, counts_no_bytes)
                instruction.arg_attributes = {
                    index: kept(each, counts_no_bytes)
                    for index, each in instruction.arg_attributes.items()
                }
            forget_text(instruction)


def memory_attributes(
    attributes: ir.ArgumentAttributes, pointer: ir.Type, module: ir.Module
) -> Iterator[tuple[str, ir.Type]]:
    """Each attribute such as `byval(i32)`, with the type that it names."""
    for attribute in sorted(attributes):
        kind, _, rest = attribute.partition("(")
        if kind in _WITH_MEMORY and rest:
            yield attribute, leading_type(rest, module)
        elif kind in _WITH_MEMORY:  # llvmlite takes the type from a typed pointer.
            yield attribute, with_opaque_pointers(vars(pointer)["pointee"])


def leading_type(text: str, module: ir.Module) -> ir.Type:
    """The type that `text` begins with."""
    reader = _KnownStructs(module.context)
    reader.start(text)
    return reader.type()


class _KnownStructs(TypeReader):
    def struct(self, token: str) -> ir.IdentifiedStructType:
        name = token[1:] if token[1].isdigit() else name_of(token)
        return self._context.get_identified_type(name)
