"""The traits that make an op an allocation function, with the rules of LLVM's verifier."""

from collections.abc import Mapping, Sequence

from dialectgen.diagnostics import Span
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.callee import fixed_type
from dialectgen.model.constraints.terms import INTEGER, Shape, Sort, Var
from dialectgen.model.dialect import Callee, Operand, Role
from dialectgen.tablegen import Record

_FAMILIES = ("alloc", "realloc", "free")
# In the order that LLVM prints them.
_KINDS = (*_FAMILIES, "uninitialized", "zeroed", "aligned")


def allocation_attribute(trait: Record) -> str | None:
    """None for any other trait."""
    if trait.is_a("AllocSize") and "sizeArgIdx" in trait.fields:
        return f"allocsize({','.join(map(str, _sizes(trait)))})"
    if trait.is_a("AllocKind") and "kinds" in trait.fields:
        return f'allockind("{",".join(_kinds(trait))}")'
    return None


def _sizes(trait: Record) -> list[int]:
    size, count = trait.integer("sizeArgIdx"), trait.integer("numElemsArgIdx")
    if size == count:
        raise error("AllocSize needs two different operands", trait.span)
    return [size] if count == -1 else [size, count]


def _kinds(trait: Record) -> list[str]:
    given = set(trait.strings("kinds"))
    for kind in sorted(given.difference(_KINDS)):
        hint = did_you_mean(kind, _KINDS) or f"the kinds are {', '.join(_KINDS)}"
        raise error(f'"{kind}" is not a kind of allocation', trait.span, hint=hint)
    if len(given.intersection(_FAMILIES)) != 1:
        raise error('AllocKind needs one of "alloc", "realloc" and "free"', trait.span)
    if ("free" in given and len(given) > 1) or given >= {"zeroed", "uninitialized"}:
        raise error("these kinds of allocation contradict each other", trait.span)
    return [kind for kind in _KINDS if kind in given]


def check_sizes(
    op: Record,
    operands: Sequence[Operand],
    callee: Callee,
    sorts: Mapping[Var, Sort],
) -> None:
    for trait in op.records("traits"):
        if (allocation_attribute(trait) or "").startswith("allocsize"):
            if callee.untyped:
                hint = "give each operand one type, or use IntrinsicNames"
                message = "AllocSize cannot name a parameter of a `(...)` declaration"
                raise error(message, op.span, hint=hint)
            for index in _sizes(trait):
                _check_size(index, operands, sorts, op.span)


def _check_size(
    index: int, operands: Sequence[Operand], sorts: Mapping[Var, Sort], span: Span
) -> None:
    if not 0 <= index < len(operands) or operands[index].role is Role.VARARGS:
        raise error(f"AllocSize names operand {index}, and there is no such one", span)
    operand = operands[index]
    type_ = (
        operand.attribute.ir_type() if operand.attribute else fixed_type(operand, sorts)
    )
    if isinstance(type_, Shape) and type_.head != INTEGER:
        message = f"'${operand.name}' is not an integer, so it cannot be a size"
        raise error(message, operand.span)
