"""Builds the model of a `Pat` or a `Meaning` record."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from dialectgen.diagnostics import Note
from dialectgen.diagnostics.messages import error
from dialectgen.model import names
from dialectgen.model.constraints.formulas import (
    Equal,
    all_of,
    has_unread_cpp,
    variables_in,
)
from dialectgen.model.constraints.planner import Planner
from dialectgen.model.constraints.plans import Clause, passes
from dialectgen.model.constraints.terms import Sort, Var, substitute, variables
from dialectgen.model.dialect import Role
from dialectgen.model.findings import Findings
from dialectgen.model.patterns.inference import Typing, needs_types, pruned
from dialectgen.model.patterns.meanings import Reinterpreter, check_meaning
from dialectgen.model.patterns.nodes import (
    Built,
    Capture,
    Known,
    Matched,
    MatchedOp,
    NewOp,
    Pattern,
    Representation,
    built_nodes,
    mapped,
    matched_nodes,
    terms_in,
)
from dialectgen.model.patterns.result import ResultReader
from dialectgen.model.patterns.source import FindOp, SourceReader
from dialectgen.model.patterns.typecheck import TypeChecker, source_is_valid
from dialectgen.model.read.catalog import Catalog
from dialectgen.model.read.dags import definition_of
from dialectgen.model.read.expansion import Expansion
from dialectgen.model.read.scope import Scope
from dialectgen.tablegen import Record

# TableGen numbers these across all files, so they would differ from one root to another.
_ANONYMOUS = re.compile(r"anonymous_\d+")
_MOST_COMMUTING = 10


class PatternBuilder:
    """Builds the patterns of one dialect."""

    def __init__(
        self,
        catalog: Catalog,
        findings: Findings,
        find_op: FindOp,
        representations: Sequence[Representation],
    ) -> None:
        self._representations = representations
        self._catalog = catalog
        self._findings = findings
        self._find_op = find_op
        self._invented: dict[str, int] = {}
        """Each name, and the last number that was put after it."""

    def build(self, record: Record) -> Pattern:
        scope = Scope()
        constraints = Expansion(self._catalog, scope, self._findings)
        source = SourceReader(scope, constraints, self._find_op)
        root = source.read(record)
        result = ResultReader(source, root)
        built = result.read(record)
        with self._findings.all_or_nothing():
            scope.finish(self._findings)
        operands = {operand.variable: operand for operand in scope.declared.values()}
        clauses = [*source.clauses, *result.clauses]
        planner = Planner(clauses, operands, scope.sorts)
        _refuse_open(clauses, result.clauses, planner)
        same_types = (
            Equal(again, first)
            for again, first in source.same
            if isinstance(first, Var) and operands[first].role is Role.VALUE
        )
        valid = source_is_valid(root, dict(source.same))
        matches = all_of((*same_types, passes(planner.steps), valid))
        is_meaning = record.is_a("DeclaredMeaning")
        if is_meaning and self._representations:
            built = Reinterpreter(self._representations, matches).replacement(
                root, built
            )
        kept = {
            n.term for each in built for n in built_nodes(each) if isinstance(n, Known)
        }
        shared = {each for pair in source.same for each in pair}
        frozen = [v for n in root.operands for v in _above_freezes(n, kept | shared)]
        inner = [result.instead.variable] if result.instead else []
        pattern = Pattern(
            definition=definition_of(record, self._function_name(record, root)),
            canonical=not is_meaning and bool(record.integer("canonical")),
            source=_commuting_where_needed(root, source, is_meaning=is_meaning),
            variables=operands,
            same=tuple(source.same),
            one_use=tuple(dict.fromkeys((*inner, *source.one_use, *frozen))),
            clauses=tuple(source.clauses),
            steps=tuple(planner.steps),
            is_typed=needs_types(built),
            matches=matches,
            replacement=tuple(_worked_out(each, planner) for each in built),
            instead=inner[0] if inner else None,
        )
        if is_meaning:
            check_meaning(pattern)
        TypeChecker(pattern, scope.sorts).check()
        self._warn_of_moved_access(pattern)
        if pattern.is_typed:
            return _with_types(pattern, built, clauses, scope.sorts)
        return pattern

    def _function_name(self, record: Record, root: MatchedOp) -> str:
        ops = [
            node.use.op.method.rstrip("_" if node.use.op.opcode else "")
            for node in matched_nodes(root)
            if isinstance(node, MatchedOp)
        ]
        if record.is_a("DeclaredMeaning"):
            stem = f"_meaning_of_{ops[0]}"
        elif _ANONYMOUS.search(record.name):
            stem = "rewrite_" + "_of_".join(ops[:2])
        else:
            return names.function_name(record.name)
        number = self._invented.get(stem, 1)
        name = stem
        while name in self._invented:
            number += 1
            name = f"{stem}_{number}"
        self._invented |= {name: 1, stem: number}
        return name

    def _warn_of_moved_access(self, pattern: Pattern) -> None:
        inner = {
            node.use.op
            for node in matched_nodes(pattern.source)
            if isinstance(node, MatchedOp)
            and node.variable not in (pattern.source.variable, pattern.instead)
            and node.use.op.traits.memory != "memory(none)"
        }
        for node in (
            node for each in pattern.replacement for node in built_nodes(each)
        ):
            if isinstance(node, NewOp) and node.use.op in inner:
                self._findings.warn(
                    f"this '{node.use.op.definition.name}' touches memory later than the "
                    "matched one, so it may see other writes",
                    node.span,
                    "build it in the matched one's place with `instead`",
                    code="moved-memory-access",
                )


def _refuse_open(
    clauses: Sequence[Clause], computed: Sequence[Clause], planner: Planner
) -> None:
    for clause in clauses:
        if has_unread_cpp(clause.formula):
            message = "a pattern cannot depend on C++ that dialectgen cannot translate"
            raise error(message, clause.span)
    for clause in computed:
        if clause.subject not in planner.values:
            raise error(
                "this does not say which one type or number is meant", clause.span
            )
    for formula, clause in planner.stuck:
        unknown = [v for v in variables_in(formula) if v not in planner.values]
        notes = [
            Note(f"nothing determines '${v.name}'")
            for v in unknown
            if not v.is_temporary
        ]
        raise error("this constraint cannot be checked", clause.span, notes=notes[:1])


def _worked_out(node: Built, planner: Planner) -> Built:
    """`node` with its types and numbers in terms of what was matched, where they follow."""
    return mapped(
        node, lambda term: substitute(term, lambda v: planner.values.get(v, v))
    )


def _with_types(
    pattern: Pattern,
    built: Sequence[Built],
    clauses: Sequence[Clause],
    sorts: Mapping[Var, Sort],
) -> Pattern:
    typing = Typing(pattern.source, built, is_meaning=pattern.is_meaning)
    everything = [*clauses, *typing.clauses]
    planner = Planner(everything, pattern.variables, {**sorts, **typing.sorts})
    for node in (node for each in typing.replacement for node in built_nodes(each)):
        needed = (v for term in terms_in(node) for v in variables(term))
        if not all(variable in planner.values for variable in needed):
            hint = "write it: a cast takes it first, and a number is `(constant type, number)`"
            raise error("nothing here says what type this has", node.span, hint=hint)
    _refuse_open(everything, (), planner)
    replacement = tuple(_worked_out(each, planner) for each in typing.replacement)
    valid = source_is_valid(pattern.source, dict(pattern.same))
    domains = (
        o.attribute.domain(v) for v, o in pattern.variables.items() if o.attribute
    )
    same = (
        Equal(again, first) for again, first in pattern.same if isinstance(first, Var)
    )
    used = [term for each in replacement for term in terms_in(each)]
    steps = pruned(planner.steps, all_of((valid, *same, *domains)), used)
    return replace(pattern, steps=tuple(steps), replacement=replacement)


def _above_freezes(node: Matched, kept: Collection[object]) -> list[Var]:
    """The ops down to each `freeze` that is dropped. Other users would have seen its choice."""
    if not isinstance(node, MatchedOp) or node.variable in kept:
        return []
    below = [each for inner in node.operands for each in _above_freezes(inner, kept)]
    return [node.variable, *below] if below or node.use.op.opcode == "freeze" else []


def _commuting_where_needed(
    root: MatchedOp, source: SourceReader, *, is_meaning: bool
) -> MatchedOp:
    """Two operands of which nothing is asked match in the first order if in any."""
    tested = {
        *source.one_use,
        *(each for pair in source.same for each in pair if isinstance(each, Var)),
    }

    def is_free(node: Matched) -> bool:
        return isinstance(node, Capture) and node.variable not in tested

    def trimmed(node: MatchedOp) -> MatchedOp:
        operands = [
            trimmed(n) if isinstance(n, MatchedOp) else n for n in node.operands
        ]
        pairs = zip(operands, node.use.op.operands, strict=True)
        values = [each for each, operand in pairs if operand.role is Role.VALUE]
        commutes = (
            node.commutes and not is_meaning and not all(map(is_free, values[:2]))
        )
        return node._replace(operands=tuple(operands), commutes=commutes)

    result = trimmed(root)
    nodes = [
        n for n in matched_nodes(result) if isinstance(n, MatchedOp) and n.commutes
    ]
    if len(nodes) > _MOST_COMMUTING:
        message = f"a pattern matches at most {_MOST_COMMUTING} ops both ways"
        raise error(message, nodes[_MOST_COMMUTING].use.span)
    return result
