"""Attributes and metadata: those that are modelled, and those known to change no result."""

import re
from collections.abc import Container, Iterable

from llvmlite import ir

from dialectgen.prove.semantics.floats import in_classes
from dialectgen.prove.semantics.runs import Run
from dialectgen.prove.semantics.values import (
    NotModelledError,
    Value,
    format_of,
    scalars_of,
)
from dialectgen.prove.terms.bits import Bits, any_of

MEANING_OF, NO_MEANING = "dialectgen-meaning-of", "dialectgen-no-meaning"
"""On a function that stands for an op. Each has the name of an op."""

PASSING = frozenset({"signext", "zeroext", "inreg"})
"""These say how a value is passed, so they matter only if two sides differ in them."""

# Code that has no loops or memory keeps all these promises, if what it calls does.
_HARMLESS_ON_FUNCTIONS = re.compile(
    r"nounwind|willreturn|mustprogress|nofree|nosync|norecurse|nocallback|memory\(.*"
    r"|noinline|alwaysinline|inlinehint|optnone|optsize|minsize|cold|hot|nomerge"
    r"|uwtable.*|ssp(req|strong)?|noredzone|nonlazybind|nobuiltin|vscale_range\(.*"
    r'|"(target-cpu|target-features|tune-cpu|frame-pointer|min-legal-vector-width'
    r'|stack-protector-buffer-size|no-trapping-math|no-builtins|probe-stack)".*'
    rf'|"{MEANING_OF}".*'
)
_HARMLESS_METADATA = frozenset(
    {"dbg", "prof", "unpredictable", "annotation", "llvm.loop"}
)
_RANGE = re.compile(r"range\(i\d+ (-?\d+), (-?\d+)\)")
_CLASSES = {
    "snan": 1,
    "qnan": 2,
    "ninf": 4,
    "nnorm": 8,
    "nsub": 16,
    "nzero": 32,
    "pzero": 64,
    "psub": 128,
    "pnorm": 256,
    "pinf": 512,
    "nan": 3,
    "inf": 516,
    "norm": 264,
    "sub": 144,
    "zero": 96,
    "all": 1023,
}


def words_of(attributes: ir.ArgumentAttributes) -> list[str]:
    """llvmlite keeps those that have a number apart from the others."""
    numbered = (
        ("align {}", attributes.align),
        ("dereferenceable({})", attributes.dereferenceable),
        ("dereferenceable_or_null({})", attributes.dereferenceable_or_null),
    )
    return [*sorted(attributes), *(form.format(n) for form, n in numbered if n)]


def check_function_attributes(attributes: Iterable[str]) -> None:
    for each in sorted(attributes):
        if not _HARMLESS_ON_FUNCTIONS.fullmatch(each):
            raise NotModelledError(f"the attribute {each}")


def check_metadata(kinds: Iterable[str]) -> None:
    for kind in kinds:
        if kind.strip() not in _HARMLESS_METADATA:
            raise NotModelledError(f"the metadata !{kind.strip()}")


def metadata_words(instruction: ir.Instruction, trusted: Container[str]) -> list[str]:
    """The attributes that its metadata amounts to. Any that is not `trusted` must be harmless."""
    words = []
    for kind, node in instruction.metadata.items():
        if kind in ("noundef", "nonnull"):
            words.append(kind)
        elif kind == "range" and isinstance(node, ir.MDValue):
            words.append(_range_word(node))
        elif kind not in trusted:
            check_metadata([kind])
    return words


def _range_word(node: ir.MDValue) -> str:
    match node.operands:
        case ir.Constant(constant=int(start)) as low, ir.Constant(constant=int(stop)):
            return f"range({low.type} {start:d}, {stop:d})"
    raise NotModelledError("a !range of several intervals")


def passed(run: Run, value: Value, attributes: Iterable[str]) -> Value:
    """An argument or a result, once it has gone through its attributes."""
    attributes = list(attributes)
    for each in attributes:
        if bounds := _RANGE.fullmatch(each):
            value = _within(value, int(bounds[1]), int(bounds[2]))
        elif each.startswith("nofpclass("):
            value = _outside(value, each.removeprefix("nofpclass(")[:-1].split())
        elif each not in (*PASSING, "noundef", "immarg"):
            use = "memory, or the" if isinstance(value.type, ir.PointerType) else "the"
            raise NotModelledError(f"{use} attribute {each}")
    if "noundef" in attributes:
        run.undefined_if(any_of(lane.poison for lane in value.lanes))
    return value


def _within(value: Value, start: int, stop: int) -> Value:
    lanes = (
        lane.poisoned_if(~(lane.bits - start).less(stop - start))
        for lane in value.lanes
    )
    return Value(value.type, tuple(lanes))


def _outside(value: Value, classes: Iterable[str]) -> Value:
    mask = Bits(10, 0)
    for name in classes:
        mask |= _CLASSES[name]
    lanes = (
        lane.poisoned_if(in_classes(format_of(scalar), lane.bits, mask))
        for scalar, lane in zip(scalars_of(value.type), value.lanes, strict=True)
    )
    return Value(value.type, tuple(lanes))
