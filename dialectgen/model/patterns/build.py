"""Builds the model of a `Pat` record."""

import re
from collections.abc import Sequence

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
from dialectgen.model.constraints.terms import Term, Var, substitute
from dialectgen.model.dialect import Role
from dialectgen.model.findings import Findings
from dialectgen.model.patterns.nodes import (
    Built,
    Known,
    MatchedOp,
    NewConstant,
    NewOp,
    Pattern,
    built_nodes,
    matched_nodes,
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


class PatternBuilder:
    """Builds the patterns of one dialect."""

    def __init__(self, catalog: Catalog, findings: Findings, find_op: FindOp) -> None:
        self._catalog = catalog
        self._findings = findings
        self._find_op = find_op
        self._invented: set[str] = set()

    def build(self, record: Record) -> Pattern:
        scope = Scope()
        constraints = Expansion(self._catalog, scope, self._findings)
        source = SourceReader(scope, constraints, self._find_op)
        root = source.read(record)
        result = ResultReader(source, root)
        built = result.read(record)
        with self._findings.all_or_nothing():
            scope.finish(self._findings)
        variables = {operand.variable: operand for operand in scope.declared.values()}
        planner = Planner([*source.clauses, *result.clauses], variables, scope.sorts)
        _refuse_open([*source.clauses, *result.clauses], result.clauses, planner)
        same_types = (
            Equal(again, first)
            for again, first in source.same
            if isinstance(first, Var) and variables[first].role is Role.VALUE
        )
        inner = [result.instead.variable] if result.instead else []
        pattern = Pattern(
            definition=definition_of(record, self._function_name(record, root)),
            canonical=bool(record.integer("canonical")),
            source=root,
            variables=variables,
            same=tuple(source.same),
            one_use=tuple(dict.fromkeys((*inner, *source.one_use))),
            clauses=tuple(source.clauses),
            steps=tuple(planner.steps),
            matches=all_of((*same_types, passes(planner.steps), source_is_valid(root))),
            replacement=tuple(_worked_out(each, planner) for each in built),
            instead=inner[0] if inner else None,
        )
        TypeChecker(pattern, scope.sorts).check()
        self._warn_of_moved_access(pattern)
        return pattern

    def _function_name(self, record: Record, root: MatchedOp) -> str:
        if not _ANONYMOUS.search(record.name):
            return names.function_name(record.name)
        ops = [node for node in matched_nodes(root) if isinstance(node, MatchedOp)]
        stem = name = "rewrite_" + "_of_".join(node.use.op.method for node in ops[:2])
        number = 1
        while name in self._invented:
            number += 1
            name = f"{stem}_{number}"
        self._invented.add(name)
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
    """`node` with its types and numbers in terms of what was matched."""

    def value(term: Term) -> Term:
        return substitute(term, planner.values.__getitem__)

    match node:
        case Known(term, span):
            return Known(value(term), span)
        case NewConstant(type_, number, span):
            return NewConstant(value(type_), value(number), span)
        case NewOp(use, result_type, operands, rest):
            return NewOp(
                use,
                None if result_type is None else value(result_type),
                tuple(_worked_out(operand, planner) for operand in operands),
                tuple(_worked_out(operand, planner) for operand in rest),
            )
    return node
