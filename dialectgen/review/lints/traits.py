"""Traits that are missing, or that cannot all be true."""

from collections.abc import Iterable, Iterator

from dialectgen.mangling import FLOAT_WIDTHS
from dialectgen.model.constraints.formulas import Equal, conjuncts
from dialectgen.model.constraints.terms import INTEGER, Shape, Sort
from dialectgen.model.dialect import Op, Operand, Role
from dialectgen.review.lints.findings import Code, Finding

_OPPOSITES = (
    ("noreturn", "willreturn"),
    ("noreturn", "speculatable"),
    ("cold", "hot"),
    ("builtin", "nobuiltin"),
    ("alwaysinline", "noinline"),
    ("alwaysinline", "optnone"),
    ("minsize", "optnone"),
    ("optnone", "optsize"),
    ("readnone", "readonly"),
    ("readnone", "writeonly"),
    ("readonly", "writeonly"),
    ("signext", "zeroext"),
)


def missing_traits(op: Op) -> Iterator[Finding]:
    record, traits = op.definition.record, op.traits
    if traits.memory is None:
        yield Finding(
            Code.MISSING_MEMORY_TRAIT,
            record,
            "{} has no Memory trait, so optimisers assume that it may write anything",
            hint="add `Memory<[]>`, or list its effects, as in `Memory<[(read ArgMem)]>`",
        )
    if not {"willreturn", "noreturn"}.intersection(traits.function):
        yield Finding(
            Code.MISSING_RETURN_TRAIT,
            record,
            "{} has no return trait, so optimisers can neither remove it nor hoist "
            "code above it",
            hint="add `WillReturn` or `NoReturn`",
        )
    is_removable = "willreturn" in traits.function and "write" not in (
        traits.memory or "write"
    )
    if is_removable and "nounwind" not in traits.function:
        yield Finding(
            Code.MISSING_NOUNWIND,
            record,
            "{} may throw as far as LLVM knows, so LLVM's passes keep it when it is unused",
            hint="add `NoUnwind`",
        )


def contradictory_traits(op: Op) -> Iterator[Finding]:
    for message in _contradictions(op):
        yield Finding(Code.CONTRADICTORY_TRAITS, op.definition.record, message)


def _contradictions(op: Op) -> Iterator[str]:
    traits, memory = op.traits, op.traits.memory or ""
    yield from _opposites("{}", traits.function)
    for name, attributes in traits.values.items():
        yield from _opposites(f"'${name}' of {{}}", attributes)
    if "speculatable" in traits.function and "write" in memory:
        yield "{} is `speculatable`, but writes memory"
    written = op.definition.record.records("traits")
    if len({bool(t.values("effects")) for t in written if t.is_a("Memory")}) > 1:
        yield "{} has both `Memory<[]>` and memory effects"
    pointers = [each for each in op.operands if _may_point(each)]
    if not pointers and ("argmem: read" in memory or "argmem: write" in memory):
        yield "{} has an effect on ArgMem, but takes no pointer"
    elif ("argmem: write" in memory or "argmem: readwrite" in memory) and all(
        "readonly" in traits.values.get(each.name, ()) for each in pointers
    ):
        yield "{} writes ArgMem, but all its pointers are `readonly`"


def _opposites(subject: str, attributes: Iterable[str]) -> Iterator[str]:
    for one, other in _OPPOSITES:
        if {one, other}.issubset(attributes):
            yield f"{subject} is both `{one}` and `{other}`"


def _may_point(operand: Operand) -> bool:
    if operand.role is Role.TYPE or operand.sort is Sort.NUMBER:
        return False
    for part in conjuncts(operand.constraint):
        match part:
            case Equal(left, Shape(head)) if left == operand.variable:
                return head != INTEGER and head.name not in FLOAT_WIDTHS
    return True
