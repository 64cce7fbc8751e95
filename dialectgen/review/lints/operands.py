"""Operands and variables that say nothing."""

from collections.abc import Iterator, Mapping, Sequence

from dialectgen.diagnostics import Span
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.constraints.formulas import variables_in
from dialectgen.model.dialect import Model, Op, Role
from dialectgen.model.ownership import Places
from dialectgen.model.read.dags import entries
from dialectgen.review.lints.findings import Code, Finding
from dialectgen.tablegen import Dag, Record

_Uses = Mapping[str, Sequence[Span]]


def unconstrained_operands(op: Op) -> Iterator[Finding]:
    formulas = [each.constraint for each in (*op.operands, *op.results)]
    formulas += [clause.formula for clause in op.verifier]
    mentioned = {variable for each in formulas for variable in variables_in(each)}
    for operand in op.operands:
        if operand.role is Role.VALUE and operand.variable not in mentioned:
            yield Finding(
                Code.UNCONSTRAINED_OPERAND,
                op.definition.record,
                f"'${operand.name}' of {{}} accepts any type",
                operand.span,
                "constrain it, or tie it to another operand or to the result",
            )


def single_use_variables(model: Model, places: Places) -> Iterator[Finding]:
    """A name that several defs share, as from a class, is needed if one of them needs it."""
    scopes: list[tuple[Record, _Uses]] = []
    for dialect in model.dialects:
        scopes += [(op.definition.record, op.captures) for op in dialect.ops]
        records = (pattern.definition.record for pattern in dialect.patterns)
        scopes += [(record, _pattern_uses(record)) for record in records]
    needed: dict[tuple[str, object], set[range]] = {}
    for name, spans in (item for _, uses in scopes for item in uses.items()):
        for span in spans if len(spans) > 1 else ():
            extents = needed.setdefault((name, places.file(span)), set())
            extents.add(range(span.start, span.end))
    for record, uses in scopes:
        for name, (span, *others) in uses.items():
            # A repeated constraint is placed as a whole, so places only overlap.
            extents = needed.get((name, places.file(span)), set())
            is_shared = any(e.start < span.end and span.start < e.stop for e in extents)
            if not (others or is_shared or name.startswith("_")):
                yield Finding(
                    Code.SINGLE_USE_VARIABLE,
                    record,
                    f"'${name}' occurs only once in {{}}, so it constrains nothing",
                    span,
                    did_you_mean(name, uses) or f"write `any`, or name it `$_{name}`",
                )


def _pattern_uses(pattern: Record) -> _Uses:
    uses: dict[str, list[Span]] = {}
    pending = [
        pattern.dag("source"),
        pattern.dag("result"),
        *pattern.values("constraints"),
    ]
    while pending:
        if isinstance(dag := pending.pop(), Dag):
            if dag.operator_name:
                uses.setdefault(dag.operator_name, []).append(dag.span or pattern.span)
            for value, name, span in entries(dag, pattern.span):
                pending.append(value)
                if name:
                    uses.setdefault(name, []).append(span)
    return uses
