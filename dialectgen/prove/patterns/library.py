"""What a set of dialects says its ops and types are."""

from collections.abc import Iterable

from llvmlite import ir

from dialectgen.ir import BFloatType, TargetType
from dialectgen.ir.core.types import Fp128Type
from dialectgen.model.constraints import terms
from dialectgen.model.constraints.terms import Head, Shape, Term, llvm_text
from dialectgen.model.dialect import Dialect, DialectType, Op
from dialectgen.model.patterns.nodes import Pattern, Representation
from dialectgen.prove.semantics.operations import is_modelled
from dialectgen.prove.semantics.values import NotModelledError

_KEYWORDS: dict[str, ir.Type] = {
    "half": ir.HalfType(),
    "bfloat": BFloatType(),
    "float": ir.FloatType(),
    "double": ir.DoubleType(),
    "fp128": Fp128Type(),
    "void": ir.VoidType(),
}


class Library:
    """By name, because each root file has its own copy of an included op."""

    def __init__(self, dialects: Iterable[Dialect]) -> None:
        self.meanings: dict[str, list[Pattern]] = {}
        self.representations: dict[Head, Representation] = {}
        self.types: dict[str, DialectType] = {}
        for dialect in dialects:
            for meaning in dialect.meanings:
                self.meanings.setdefault(meaning.source.use.op.name, []).append(meaning)
            self.representations |= {
                each.head: each for each in dialect.representations
            }
            self.types |= {each.name: each for each in dialect.types}

    def behind(self, names: Iterable[str]) -> list[list[Pattern]]:
        """The meanings of each of the ops, and of each op in those."""
        found: dict[str, list[Pattern]] = {}
        pending = list(names)
        while pending:
            if (name := pending.pop()) not in found:
                found[name] = self.meanings.get(name, [])
                pending += (use.op.name for each in found[name] for use in each.uses)
        return list(found.values())

    def knows(self, op: Op) -> bool:
        """Whether it can have a meaning here. That of an intrinsic is LLVM's."""
        is_llvms = op.name.startswith("llvm.") and is_modelled(op.name)
        return bool(op.opcode) or is_llvms or op.name in self.meanings


def llvm_type(type_: Term) -> ir.Type:
    """Of a constant in which no type has a representation, and no vector is scalable."""
    assert isinstance(type_, Shape)
    head, name = type_.head, type_.head.target_name
    if name is not None:
        return TargetType(name)
    members = [llvm_type(each) for each in type_.parts[: head.types]]
    numbers = [each for each in type_.parts[head.types :] if isinstance(each, int)]
    if head == terms.INTEGER:
        return ir.IntType(*numbers)
    if head == terms.POINTER:
        return ir.PointerType(addrspace=numbers[0])
    if head == terms.VECTOR:
        return ir.VectorType(members[0], numbers[0])
    if head == terms.ARRAY:
        return ir.ArrayType(members[0], numbers[0])
    if head.name == "struct":
        return ir.LiteralStructType(members)
    if head.name not in _KEYWORDS:
        raise NotModelledError(f"the type {llvm_text(type_)}")
    return _KEYWORDS[head.name]
