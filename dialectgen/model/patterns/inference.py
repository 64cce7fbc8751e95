"""Works out the types in a replacement that has instructions, or constants without a type.

The constraints of all that is built become clauses of the pattern, so one plan both
deduces those types and checks them.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import count

from dialectgen.diagnostics import Span
from dialectgen.model.constraints.formulas import (
    Equal,
    Formula,
    Not,
    OfFamily,
    all_of,
    atoms,
    conjuncts,
    substitute_in,
    terms_of,
    variables_in,
)
from dialectgen.model.constraints.plans import (
    Branch,
    Clause,
    Require,
    Step,
    passes,
    without_dead_assignments,
)
from dialectgen.model.constraints.solver import Search
from dialectgen.model.constraints.terms import (
    Part,
    Sort,
    Term,
    Var,
    struct,
    subterms,
    variables,
)
from dialectgen.model.patterns.instructions import means_one
from dialectgen.model.patterns.nodes import (
    REPRESENTED,
    REPRESENTING,
    Built,
    Known,
    MatchedOp,
    NewConstant,
    NewFloat,
    NewLiteral,
    NewOp,
    Reinterpreted,
    Reused,
    Text,
    built_nodes,
)
from dialectgen.model.patterns.source import title
from dialectgen.model.patterns.typecheck import (
    holds_constant,
    instruction_facts,
    renaming,
    text_term,
)

_BUDGET = 200


def needs_types(built: Iterable[Built]) -> bool:
    """False if the builders of dialects can tell whether the replacement is valid."""
    return any(
        isinstance(node, NewLiteral | NewFloat | Reinterpreted | Reused)
        or (isinstance(node, NewConstant) and node.is_splat)
        or (isinstance(node, NewOp) and node.use.op.opcode)
        for each in built
        for node in built_nodes(each)
    )


class Typing:
    """Gives each new op a variable for its type, and relates all types in `clauses`."""

    def __init__(
        self, root: MatchedOp, built: Sequence[Built], *, is_meaning: bool
    ) -> None:
        self._is_meaning = is_meaning
        self.clauses: list[Clause] = []
        self.sorts: dict[Var, Sort] = {}
        self._numbers = count()
        self._named: dict[str, Term] = {}
        typed = [self._typed(each) for each in built]
        self.replacement = tuple(node for node, _ in typed)
        types = [type_ for _, type_ in typed]
        same = Equal(types[0] if len(types) == 1 else struct(*types), root.variable)
        self._require(same, built[0].span, "the replacement would have another type")

    def _require(
        self, formula: Formula, span: Span, words: str, subject: Term | None = None
    ) -> None:
        variable = subject if isinstance(subject, Var) else None
        self.clauses.append(Clause(formula, span, variable, words))

    def _typed(self, node: Built) -> tuple[Built, Term]:
        match node:
            case Known(term):
                return node, term
            case Text():
                return node, text_term(node)
            case Reused(name):
                return node, self._named[name]
            case NewConstant() | NewLiteral() | NewFloat():
                words = "a new constant would have a type that cannot hold it"
                self._require(holds_constant(node), node.span, words, node.type)
                return node, node.type
            case Reinterpreted():
                return self._reinterpreted(node), node.type
        return self._op(node)

    def _reinterpreted(self, node: Reinterpreted) -> Built:
        value, type_ = self._typed(node.value)
        types = (type_, node.type) if node.to_plain else (node.type, type_)
        given = dict(zip((REPRESENTED, REPRESENTING), types, strict=True))
        renamed = renaming(given, f"new{next(self._numbers)}")
        formula = substitute_in(node.representation.formula, renamed)
        words = "a value would not have the type that represents it"
        self._require(formula, node.span, words, node.type)
        return node._replace(value=value)

    def _op(self, node: NewOp) -> tuple[NewOp, Term]:
        op, operands = node.use.op, [self._typed(each) for each in node.operands]
        rest = tuple(self._typed(each)[0] for each in node.rest)
        inputs = [term for _, term in operands]
        given = {o.variable: t for o, t in zip(op.fixed_operands, inputs, strict=True)}
        renamed = renaming(given, f"new{next(self._numbers)}")
        results = [renamed(each.variable) for each in op.results]
        type_ = results[0] if len(results) == 1 else struct(*results)
        if not results:
            type_ = op.plan.result
        words = f"'{title(op)}' would not accept its operands"
        if node.result_type is not None:
            self._require(Equal(type_, node.result_type), node.span, words)
        for each in (*op.fixed_operands, *op.results):
            domain = [each.attribute.domain(each.variable)] if each.attribute else []
            formula = substitute_in(all_of((*domain, each.constraint)), renamed)
            self._require(formula, node.span, words, renamed(each.variable))
        for clause in op.verifier:
            self._require(substitute_in(clause.formula, renamed), node.span, words)
        self._require(instruction_facts(node, inputs, type_), node.span, words)
        for given_as, term in operands:
            if isinstance(given_as, NewLiteral) and not self._is_meaning:
                self._require(
                    means_one(node.use, given_as.value, term),
                    node.span,
                    "an i1 does not hold the number 1",
                )
        for step in op.plan.steps:
            for variable, sort in step.outputs if isinstance(step, Branch) else ():
                self.sorts |= dict.fromkeys(variables(renamed(variable)), sort)
        built = tuple(each for each, _ in operands)
        self._named[node.name] = type_
        return node._replace(operands=built, rest=rest, type=type_), type_


def pruned(steps: Sequence[Step], valid: Formula, used: Sequence[Term]) -> list[Step]:
    """The steps less those that cannot fail on `valid` IR. `used` is read after them."""
    facts, kept = _Facts(valid), list[Step]()
    taken_apart = set(_wholes([*used, *_terms(passes(steps))]))
    for step in steps:
        if isinstance(step, Require):
            condition = step.condition
            # Type checkers need to see the test before a type's parts are read.
            narrows = (
                isinstance(condition, OfFamily) and condition.subject in taken_apart
            )
            if not narrows and facts.imply(condition):
                continue
            facts.add(condition)
        kept.append(step)
    live = {variable for term in used for variable in variables(term)}
    return [
        step
        for step in without_dead_assignments(kept, live)
        if not isinstance(step, Branch)
        or step.otherwise
        or any(b for _, b in step.arms)
    ]


def _terms(formula: Formula) -> Iterator[Term]:
    return (term for atom in atoms(formula) for term in terms_of(atom))


def _wholes(terms: Iterable[Term]) -> Iterator[Term]:
    inside = (inner for term in terms for inner in subterms(term))
    return (each.whole for each in inside if isinstance(each, Part))


class _Facts:
    """Asks the solver only about the facts on the same variables, so answers are shared."""

    def __init__(self, known: Formula) -> None:
        self._aliases: dict[Var, Var] = {}
        self._known: list[Formula] = []
        self.add(known)

    def _first(self, variable: Var) -> Var:
        while variable in self._aliases:
            variable = self._aliases[variable]
        return variable

    def add(self, formula: Formula) -> None:
        for fact in conjuncts(formula):
            match fact:
                case Equal(Var() as left, Var() as right):
                    if self._first(left) != self._first(right):
                        self._aliases[self._first(left)] = self._first(right)
                case _:
                    self._known.append(fact)

    def imply(self, condition: Formula) -> bool:
        about = dict.fromkeys(map(self._first, variables_in(condition)))
        numbered = {first: Var(f"%{index}") for index, first in enumerate(about)}

        def neutral(formula: Formula) -> Formula:
            return substitute_in(formula, lambda each: numbered[self._first(each)])

        related = (
            neutral(fact)
            for fact in self._known
            if all(self._first(each) in about for each in variables_in(fact))
        )
        return _implies(all_of(dict.fromkeys(related)), neutral(condition))


@cache
def _implies(known: Formula, condition: Formula) -> bool:
    if condition in conjuncts(known):
        return True
    return Search(all_of((known, Not(condition))), {}, budget=_BUDGET).is_impossible()
