"""A predicate that the author named, as a function that checks call."""

from collections.abc import Sequence
from typing import NamedTuple

from dialectgen.emit.python.expressions import Expressions
from dialectgen.emit.python.layout import flat, tuple_of, wrapped
from dialectgen.emit.python.shared import Shared
from dialectgen.emit.python.steps import Choose, Return, Step, StepWriter, annotation
from dialectgen.model.constraints import plans
from dialectgen.model.constraints.formulas import (
    FALSE,
    TRUE,
    All,
    Formula,
    Predicate,
    all_of,
    variables_in,
)
from dialectgen.model.constraints.outlining import function_of
from dialectgen.model.constraints.plans import Require


class PredicateView(NamedTuple):
    name: str
    parameters: Sequence[str]
    returns: str
    doc: str
    steps: Sequence[Step]


class _Writer(StepWriter):
    """No failure has a message of its own, so neighbours make one test."""

    def _merged(self, first: Formula, second: Formula) -> Formula | None:
        return None if second == FALSE else all_of((first, second))


def predicate_views(shared: Shared) -> list[PredicateView]:
    """Those that have been called, and those that they call."""
    views: list[PredicateView] = []
    while len(views) < len(shared.functions):
        views.append(_view(*shared.functions[len(views)], shared))
    return views


def _view(
    name: str, predicate: Predicate, given: tuple[int, ...], shared: Shared
) -> PredicateView:
    function, sorts = function_of(predicate, given), dict(predicate.sorts)
    assert function is not None
    expressions = Expressions(shared.enum_parameters(predicate), shared)
    parameters = [
        f"{expressions.name(each)}: {annotation(sorts[each])}"
        for each in function.inputs
    ]
    doc = (
        f"{predicate.name}: {predicate.words}."
        if predicate.words
        else f"{predicate.name}."
    )
    if not function.results:
        steps = _test(function.steps, expressions)
        return PredicateView(name, parameters, "bool", wrapped(doc, 2), steps)
    results = function.results.values()
    steps = _Writer(function.steps, expressions, results).steps()
    values = [expressions.value(each) for each in results]
    steps.append(Return(tuple_of(values) if values[1:] else values[0]))
    returns = ", ".join(annotation(sorts[each]) for each in function.results)
    if len(results) > 1:
        returns = f"tuple[{returns}]"
    found = ", ".join(f"${each.name}" for each in function.results)
    doc += f" Gives {found}." if 0 in given else " Makes one."
    return PredicateView(name, parameters, f"{returns} | None", wrapped(doc, 2), steps)


def _test(steps: Sequence[plans.Step], expressions: Expressions) -> list[Step]:
    """The closing run of conditions is what it returns."""
    first = list(steps)
    last: Formula = TRUE
    while first and isinstance(step := first[-1], Require) and not step.outputs:
        last = all_of((step.condition, last))
        first.pop()
    then = variables_in(last)
    written = _Writer(first, expressions, then, failed="False").steps()
    match written[-1:], last:
        case [Choose([(test, [Return()])], ())], All(()):
            return [*written[:-1], Return(f"not ({flat(test)})")]
    return [*written, Return(expressions.condition(last))]
