"""What sets a `Meaning` apart from a `Pat`, and the types that a `Representation` gives."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import count

from dialectgen.diagnostics import Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.model import names
from dialectgen.model.constraints.formulas import Formula, Not, OfFamily, all_of
from dialectgen.model.constraints.planner import Planner
from dialectgen.model.constraints.plans import (
    Clause,
    Plan,
    passes,
    result_family,
    without_dead_assignments,
)
from dialectgen.model.constraints.solver import Search
from dialectgen.model.constraints.terms import (
    Shape,
    Sort,
    Term,
    Var,
    variables,
)
from dialectgen.model.dialect import Op, Role
from dialectgen.model.findings import Findings
from dialectgen.model.patterns.nodes import (
    REPRESENTED,
    REPRESENTING,
    Built,
    Capture,
    Known,
    MatchedOp,
    NewOp,
    OpUse,
    Pattern,
    Reinterpreted,
    Representation,
    Reused,
)
from dialectgen.model.patterns.source import title
from dialectgen.model.read.catalog import Catalog
from dialectgen.model.read.dags import Entry, definition_of, show
from dialectgen.model.read.expansion import Context, Expansion
from dialectgen.model.read.scope import Scope
from dialectgen.tablegen import Record


def represented_type(record: Record) -> Record:
    dag = record.dag("represented")
    if not (isinstance(dag.operator, Record) and dag.operator.is_a("DialectType")):
        message = f"only a dialect's type has a representation, and '{show(dag.operator)}' is none"
        raise error(message, dag.span or record.span)
    return dag.operator


def read_representation(
    record: Record, catalog: Catalog, findings: Findings
) -> Representation:
    name = f"_representation_of_{names.function_name(represented_type(record).name)}"
    scope, clauses = Scope(), []
    reader = Expansion(catalog, scope, findings)
    for field, variable in (
        ("represented", REPRESENTED),
        ("representation", REPRESENTING),
    ):
        dag, scope.sorts[variable] = record.dag(field), Sort.TYPE
        entry = Entry(dag, None, dag.span or record.span)
        formula = reader.read(entry, variable, Context())
        clauses.append(Clause(formula, entry.span, variable))
    planner = Planner(clauses, [REPRESENTED], scope.sorts)
    if planner.stuck or REPRESENTING not in planner.values:
        raise error("this does not say which one type is meant", clauses[-1].span)
    plain = planner.values[REPRESENTING]
    steps = without_dead_assignments(planner.steps, set(variables(plain)))
    head = result_family(Plan((REPRESENTED,), steps, REPRESENTED))
    if head is None:
        raise error("no type can match this", clauses[0].span)
    if isinstance(plain, Shape) and plain.head.target_name:
        message = "a representation must be a type of plain LLVM"
        raise error(message, clauses[-1].span)
    formula = all_of(each.formula for each in clauses)
    plan = Plan((REPRESENTED,), steps, plain)
    return Representation(definition_of(record, name), head, formula, plan)


def check_meaning(meaning: Pattern) -> None:
    root = meaning.source
    if root.use.op.opcode:
        raise error("LLVM already says what an instruction means", root.use.span)
    for each in root.operands:
        if not isinstance(each, Capture):
            message = "a meaning must hold for any operands, so this cannot be matched"
            span = meaning.variables[each.variable].span
            raise error(message, span, hint="write a `Pat` for a special case")
    for again, _ in meaning.same:
        if meaning.variables[again].role in (Role.VALUE, Role.VARARGS):
            message = "a meaning must hold for any operands, so each needs its own name"
            raise error(message, meaning.variables[again].span)
    if meaning.one_use:
        raise error("a meaning cannot depend on uses", meaning.definition.span)
    for use in meaning.uses:
        _check_pure(use)


def _check_pure(use: OpUse) -> None:
    op, note = use.op, Note("it is defined here", use.op.definition.span)
    if op.traits.memory != "memory(none)" or not op.results:
        message = f"'{title(op)}' is not pure, so it cannot have or be in a meaning"
        hint = "a pure op has a result, and the trait `Memory<[]>`"
        raise error(message, use.span, notes=[note], hint=hint)
    if "convergent" in op.traits.function:
        message = f"'{title(op)}' is convergent, so it cannot have or be in a meaning"
        raise error(message, use.span, notes=[note])


def check_acyclic(meanings: Iterable[Pattern]) -> None:
    order: TopologicalSorter[Op] = TopologicalSorter()
    places: dict[tuple[Op, Op], Span] = {}
    for meaning in meanings:
        root, *built = meaning.uses
        order.add(root.op, *(use.op for use in built))
        places |= {(use.op, root.op): use.span for use in built}
    try:
        order.prepare()
    except CycleError as found:
        cycle: list[Op] = found.args[1]
        chain = ", which is defined by ".join(f"'{title(op)}'" for op in cycle[::-1])
        message = f"this meaning never ends: {chain}"
        raise error(message, places[cycle[0], cycle[1]]) from None


class Reinterpreter:
    """Lets instructions in a meaning take and give values of represented types."""

    def __init__(
        self, representations: Sequence[Representation], matches: Formula
    ) -> None:
        self._representations = representations
        self._matches = matches
        self._numbers = count()

    def replacement(self, root: MatchedOp, built: Sequence[Built]) -> tuple[Built, ...]:
        plan = root.use.op.plan
        if len(built) > 1 and isinstance(plan.result, Shape):
            pairs = zip(built, plan.result.parts, strict=True)
            return tuple(self._as(node, passes(plan.steps), t) for node, t in pairs)
        return tuple(self._as(node, self._matches, root.variable) for node in built)

    def _of(self, known: Formula, type_: Term) -> Representation | None:
        """That of the family which the type is sure to be of."""
        sure = (
            r
            for r in self._representations
            if _never(known, Not(OfFamily(type_, r.head)))
        )
        return next(sure, None)

    def _held_by(self, node: Built) -> Representation | None:
        if isinstance(node, Known):
            return self._of(self._matches, node.term)
        if isinstance(node, NewOp | Reused) and not node.use.op.opcode:
            plan = node.use.op.plan
            return self._of(passes(plan.steps), plan.result)
        return None

    def _as(self, node: Built, known: Formula, type_: Term) -> Built:
        """`node` where the root or a dialect's op takes a `type_`, of which that is `known`."""
        held = self._held_by(node)
        if held and not _never(known, OfFamily(type_, held.head)):
            return self._within(node)
        may_be_dialects = (
            not held and isinstance(node, NewOp | Reused) and not node.use.op.opcode
        )
        wanted = self._of(known, type_)
        if wanted is None or (may_be_dialects and not _never_gives(node, wanted)):
            return self._plain(node)
        return Reinterpreted(self._plain(node), self._fresh(), wanted, to_plain=False)

    def _plain(self, node: Built) -> Built:
        if held := self._held_by(node):
            return Reinterpreted(self._within(node), self._fresh(), held, to_plain=True)
        return self._within(node)

    def _within(self, node: Built) -> Built:
        if not isinstance(node, NewOp):
            return node
        op = node.use.op
        if op.opcode:
            return node._replace(operands=tuple(map(self._plain, node.operands)))
        valid = passes(op.plan.steps)
        operands = (
            self._as(each, valid, o.variable) if o.role is Role.VALUE else each
            for each, o in zip(node.operands, op.fixed_operands, strict=True)
        )
        rest = tuple(map(self._within, node.rest))
        return node._replace(operands=tuple(operands), rest=rest)

    def _fresh(self) -> Var:
        return Var(f"%reinterpreted.{next(self._numbers)}:")


def _never(known: Formula, formula: Formula) -> bool:
    return Search(all_of((known, formula)), {}, budget=1000).is_impossible()


def _never_gives(node: Built, representation: Representation) -> bool:
    assert isinstance(node, NewOp | Reused)
    plan = node.use.op.plan
    return _never(passes(plan.steps), OfFamily(plan.result, representation.head))
