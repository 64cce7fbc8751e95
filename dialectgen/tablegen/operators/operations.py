"""The terms that bang operators, field accesses and indexing become."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from dialectgen.tablegen.records import Record, Value
from dialectgen.tablegen.values.aggregates import (
    items_of,
    make_dag,
    make_list,
    parts_of,
)
from dialectgen.tablegen.values.conversions import STUCK, Stuck, as_integer, convert
from dialectgen.tablegen.values.environment import Environment
from dialectgen.tablegen.values.resolved import Verbatim, brief, enclosed
from dialectgen.tablegen.values.terms import Binder, Compound, Term
from dialectgen.tablegen.values.type_system import Type


class Operator(NamedTuple):
    """`apply` takes the term, the environment and the operands' values."""

    name: str
    apply: Callable[..., Value | Stuck]
    type_argument: Type | None = None


class Operation(Compound[Operator]):
    """An operator that needs all of its operands."""

    __slots__ = ()

    def resolve(self, env: Environment) -> Value:
        # Spelt out for one and two operands: this is the evaluator's hottest path.
        operands = self.operands
        if len(operands) == 2:
            left, right = operands[0].resolve(env), operands[1].resolve(env)
            result = self.detail.apply(self, env, left, right)
            return self.rebuilt((left, right)) if result is STUCK else result
        if len(operands) == 1:
            value = operands[0].resolve(env)
            result = self.detail.apply(self, env, value)
            return self.rebuilt((value,)) if result is STUCK else result
        return self.combine([operand.resolve(env) for operand in operands], env)

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        result = self.detail.apply(self, env, *values)
        return self.rebuilt(values) if result is STUCK else result

    def _pieces(self) -> Sequence[Value]:
        name, _, argument = self.detail
        if name == "[]":
            return [self.operands[0], *enclosed("[", self.operands[1:], "]")]
        opening = f"{name}<{argument}>(" if argument else f"{name}("
        return enclosed(opening, self.operands, ")")


class FieldOf(Compound[str]):
    __slots__ = ()

    def resolve(self, env: Environment) -> Value:
        record = self.operands[0].resolve(env)
        if isinstance(record, Record):
            value = record._values.get(self.detail, self)
            if not isinstance(value, Term):
                return value
        return self.combine((record,), env)

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        (record,) = values
        if isinstance(record, Record):
            if record is env.record:
                message = f"'{record}' cannot read its own field through its name"
                raise env.failure(message, self.place, f"write just '{self.detail}'")
            value = record._values.get(self.detail, self)
            if not isinstance(value, Term):
                return value
        return self.rebuilt(values)

    def _pieces(self) -> Sequence[Value]:
        return self.operands[0], Verbatim(f".{self.detail}")


class Choice(Compound[None]):
    """`!if`. The branch that is not taken is not evaluated, so recursion can end."""

    __slots__ = ()

    def resolve(self, env: Environment) -> Value:
        test, then, otherwise = self.operands
        condition = test.resolve(env)
        number = condition if isinstance(condition, int) else as_integer(condition)
        if number is None:
            return self.rebuilt((condition, then.resolve(env), otherwise.resolve(env)))
        return (then if number else otherwise).resolve(env)

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        number = as_integer(values[0])
        return self.rebuilt(values) if number is None else values[1 if number else 2]

    def _pieces(self) -> Sequence[Value]:
        return enclosed("!if(", self.operands, ")")


class Cases(Compound[None]):
    """`!cond`. The operands are conditions and values in turn; all are evaluated."""

    __slots__ = ()

    def combine(self, values: Sequence[Value], env: Environment) -> Value:
        for index in range(0, len(values), 2):
            number = as_integer(values[index])
            if number is None:
                return self.rebuilt(values)
            if number:
                return self._converted(values[index + 1], env)
        raise env.failure("no condition of this !cond is true", self.place)

    def _converted(self, value: Value, env: Environment) -> Value:
        result = convert(value, self.type, self.place, env)
        if result is not STUCK:
            return result
        if isinstance(value, Term):
            return value
        message = f"{brief(value)} does not fit '{self.type}', the type of this !cond"
        raise env.failure(message, self.place)

    def _pieces(self) -> Sequence[Value]:
        pieces = enclosed("!cond(", self.operands, ")")
        pieces[2:-1:4] = [Verbatim(": ")] * (len(self.operands) // 2)
        return pieces


class _Loop(Binder):
    __slots__ = ()

    def resolve(self, env: Environment) -> Value:
        operands, bindings = self.operands, env.bindings
        values = [operands[0].resolve(env)]
        if len(operands) > 2:
            values.append(operands[1].resolve(env))
        # Substitution can nest a loop in a copy of itself, so restore the outer values.
        outer = []
        for variable in self.detail:
            outer.append((variable, bindings.get(variable, variable)))
        result = self._run(values, operands[-1], env)
        if result is STUCK:
            bindings.update(zip(self.detail, self.detail, strict=True))
            result = self.rebuilt([*values, operands[-1].resolve(env)])
        bindings.update(outer)
        return result

    def fold(self, env: Environment) -> Value:
        *inputs, body = self.operands
        result = self._run([operand.as_value() for operand in inputs], body, env)
        for variable in self.detail:
            env.bindings.pop(variable, None)
        return self if result is STUCK else result

    def _run(self, inputs: list[Value], body: Term, env: Environment) -> Value | Stuck:
        raise NotImplementedError

    def _items(self, value: Value, env: Environment) -> Sequence[Value] | None:
        items = value if isinstance(value, tuple) else items_of(value)
        if items:
            env.database.spend(len(items) * (self.operands[-1].size + 1), self.place)
        return items


class Map(_Loop):
    """`!foreach`, over a list or a dag."""

    __slots__ = ()

    def _run(self, inputs: list[Value], body: Term, env: Environment) -> Value | Stuck:
        items = self._items(inputs[0], env)
        if items is None:
            return self._over_dag(inputs[0], env) if parts_of(inputs[0]) else STUCK
        (variable,), bindings, results = self.detail, env.bindings, []
        for item in items:
            bindings[variable] = item
            results.append(body.resolve(env))
        return make_list(results, self.type, self.place, env)

    def _over_dag(
        self, value: Value, env: Environment, *, is_leaf: bool = False
    ) -> Value:
        body = self.operands[-1]
        env.database.spend(body.size + 5, self.place)
        dag = None if is_leaf else parts_of(value)
        if dag is None:
            env.bindings[self.detail[0]] = value
            return body.resolve(env)
        (operator, *arguments), shape = dag
        parts = [self._over_dag(operator, env, is_leaf=True)]
        parts += [self._over_dag(argument, env) for argument in arguments]
        return make_dag(parts, shape, self.place, env)

    def _pieces(self) -> Sequence[Value]:
        return enclosed("!foreach(", (*self.detail, *self.operands), ")")


class Filter(_Loop):
    __slots__ = ()

    def _run(self, inputs: list[Value], body: Term, env: Environment) -> Value | Stuck:
        items = self._items(inputs[0], env)
        if items is None:
            return STUCK
        (variable,), bindings, kept = self.detail, env.bindings, []
        for item in items:
            bindings[variable] = item
            verdict = body.resolve(env)
            if (
                not isinstance(verdict, int)
                and (verdict := as_integer(verdict)) is None
            ):
                return STUCK
            if verdict:
                kept.append(item)
        return make_list(kept, self.type, self.place, env)

    def _pieces(self) -> Sequence[Value]:
        return enclosed("!filter(", (*self.detail, *self.operands), ")")


class Fold(_Loop):
    __slots__ = ()

    def _run(self, inputs: list[Value], body: Term, env: Environment) -> Value | Stuck:
        total, items = inputs[0], self._items(inputs[1], env)
        if items is None:
            return STUCK
        (accumulator, variable), bindings = self.detail, env.bindings
        for item in items:
            bindings[accumulator], bindings[variable] = total, item
            total = body.resolve(env)
        return total

    def _pieces(self) -> Sequence[Value]:
        *inputs, body = self.operands
        return enclosed("!foldl(", (*inputs, *self.detail, body), ")")
