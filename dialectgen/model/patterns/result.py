"""Reads what a pattern builds."""

from collections.abc import Iterator

from dialectgen.diagnostics import Note
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.attributes import AttributeValue
from dialectgen.model.constraints.plans import Clause
from dialectgen.model.constraints.terms import Var
from dialectgen.model.dialect import Operand, Role
from dialectgen.model.patterns.nodes import (
    Built,
    Known,
    MatchedOp,
    NewConstant,
    NewOp,
    Text,
    built_nodes,
    matched_nodes,
)
from dialectgen.model.patterns.source import (
    ANY_NUMBER,
    SourceReader,
    check_number,
    check_operand_is_value,
    constant_parts,
    is_form,
    is_op,
    kind_of,
    opaque_value,
    wrong_count,
)
from dialectgen.model.read.dags import Entry, entries, show
from dialectgen.model.read.expansion import DEEPEST_CONSTRAINT, Context
from dialectgen.tablegen import Dag, Record, Value


class ResultReader:
    """Each type or number is left as a variable, which `clauses` say how to work out."""

    def __init__(self, source: SourceReader, root: MatchedOp) -> None:
        self.clauses: list[Clause] = []
        self.instead: MatchedOp | None = None
        self._source = source
        self._scope = source.scope
        self._root = root
        self._names = {*source.scope.declared, *source.scope.captures}

    def read(self, record: Record) -> tuple[Built, ...]:
        dag = record.dag("result")
        entry = Entry(dag, None, dag.span or record.span)
        if not is_form(dag, "instead"):
            return self._replacement(entry)
        match entries(dag, entry.span):
            case [Entry(None, str(name), span), replacement]:
                inner = self.instead = self._inner(
                    self._source.named(name, span), entry
                )
                built = self._replacement(replacement)
                self._check_available(built, inner)
                return built
        raise error("write `(instead $inner, (SomeOp ...))`", entry.span)

    def _inner(self, named: Operand, entry: Entry) -> MatchedOp:
        for operand in self._root.operands:
            if operand.variable == named.variable and isinstance(operand, MatchedOp):
                return operand
        message = (
            f"'${named.name}' must name an op that is an operand of the outermost one"
        )
        raise error(message, entry.span, notes=[Note("it is bound here", named.span)])

    def _check_available(self, built: tuple[Built, ...], inner: MatchedOp) -> None:
        inside = {node.variable for node in matched_nodes(inner)} - {inner.variable}
        repeated = (first for again, first in self._source.same if again in inside)
        inside |= {first for first in repeated if isinstance(first, Var)}
        for node in (node for each in built for node in built_nodes(each)):
            if isinstance(node, Known) and isinstance(node.term, Var):
                named = self._scope.declared.get(node.term.name)
                is_value = named and named.role in (Role.VALUE, Role.VARARGS)
                if is_value and node.term not in inside:
                    place = f"'${inner.variable.name}'"
                    message = (
                        f"'${node.term.name}' may not exist yet where {place} stands"
                    )
                    raise error(message, node.span, hint=f"use only what feeds {place}")

    def _replacement(self, entry: Entry) -> tuple[Built, ...]:
        root = self._root.use.op
        if is_op(entry.value):
            return (self._op(entry, 0),)
        if not is_form(entry.value, "replace"):
            message = (
                f"a result is an op, `replace` or `instead`, not '{show(entry.value)}'"
            )
            raise error(message, entry.span)
        assert isinstance(entry.value, Dag)
        written = entries(entry.value, entry.span)
        if len(written) != len(root.results):
            wanted = (
                f"{len(root.results)} result{'' if len(root.results) == 1 else 's'}"
            )
            message = f"'{root.definition.name}' has {wanted}, not {len(written)}"
            raise error(message, entry.span)
        return tuple(
            self._argument(each, result._replace(role=Role.VALUE), 0)
            for each, result in zip(written, root.results, strict=True)
        )

    def _op(self, entry: Entry, depth: int) -> NewOp:
        dag, name, span = entry
        assert isinstance(dag, Dag) and isinstance(dag.operator, Record)
        if name or dag.operator_name:
            raise error("a new op cannot have a name", span)
        use, written = self._source.find_op(dag.operator, span), entries(dag, span)
        op, wanted = use.op, list(use.op.fixed_operands)
        if op.explicit_result:
            wanted.insert(0, Operand("result_type", "result_type", Role.TYPE, span))
        given, rest = written[: len(wanted)], written[len(wanted) :]
        given += [
            Entry(_as_written(operand.default), None, span)
            for operand in wanted[len(given) :]
        ]
        has_varargs = len(op.operands) > len(op.fixed_operands)
        lacking = any(operand.default is None for operand in wanted[len(written) :])
        if lacking or (rest and not has_varargs):
            raise wrong_count(
                op, [operand.name for operand in wanted], len(written), span
            )
        pairs = zip(given, wanted, strict=True)
        operands = [self._argument(each, operand, depth) for each, operand in pairs]
        result_type = operands.pop(0) if op.explicit_result else None
        return NewOp(
            use,
            result_type.term if isinstance(result_type, Known) else None,
            tuple(operands),
            tuple(self._vararg(each, op.operands[-1], depth) for each in rest),
        )

    def _vararg(self, entry: Entry, operand: Operand, depth: int) -> Built:
        named = self._scope.declared.get(entry.name or "")
        if named and named.role is Role.VARARGS:
            return self._argument(entry, operand, depth)
        return self._argument(entry, operand._replace(role=Role.VALUE), depth)

    def _argument(self, entry: Entry, operand: Operand, depth: int) -> Built:
        value, name, span = entry
        self._source.budget.spend(depth, span)
        if is_op(value):
            built = self._op(entry, depth + 1)
            check_operand_is_value(built.use, operand)
            return built
        if name is not None and value is not None:
            raise error(f"'${name}' is a use, so it takes no constraint", span)
        self._check_names(entry)
        check_number(entry, operand)
        if name in self._scope.declared:
            self._check_kind(self._scope.declared[name], operand, entry)
        if operand.role in (Role.VALUE, Role.VARARGS) or operand.sort.is_opaque:
            return self._as_it_is(entry, operand)
        return Known(self._computed(entry, operand), span)

    def _as_it_is(self, entry: Entry, operand: Operand) -> Built:
        value, name, span = entry
        if name in self._scope.declared:
            if Var(name) == self._root.variable:
                raise error(f"'${name}' is the op that is replaced", span)
            return Known(Var(name), span)
        if (written := opaque_value(operand, value)) is not None:
            return Text(written, span)
        if operand.role is Role.VALUE and is_form(value, "constant"):
            type_, number = constant_parts(entry)
            as_type = Operand("type", "type", Role.TYPE, span)
            as_number = Operand(
                "number", "number", Role.ATTRIBUTE, span, attribute=ANY_NUMBER
            )
            parts = self._computed(type_, as_type), self._computed(number, as_number)
            return NewConstant(*parts, span)
        found = f"'${name}'" if name else f"'{show(value)}'"
        raise error(
            f"'${operand.name}' needs {kind_of(operand)}, and {found} is none", span
        )

    def _check_kind(self, named: Operand, operand: Operand, entry: Entry) -> None:
        stands_for_type = named.role is Role.VALUE and operand.role is Role.TYPE
        if kind_of(named) != kind_of(operand) and not stands_for_type:
            raise error(
                f"'${operand.name}' needs {kind_of(operand)}, "
                f"but '${named.name}' is {kind_of(named)}",
                entry.span,
                notes=[Note("it is bound here", named.span)],
            )

    def _computed(self, entry: Entry, operand: Operand) -> Var:
        variable = self._scope.fresh(operand.sort)
        if operand.enum:
            self._scope.enums[variable] = operand.enum
        formula = self._source.constraints.read(entry, variable, Context())
        self.clauses.append(Clause(formula, entry.span, variable))
        return variable

    def _check_names(self, entry: Entry) -> None:
        """A result binds nothing, so a new name in it is a mistake."""
        for _, name, span in _within(entry, 0):
            if name is not None and name not in self._names:
                hint = did_you_mean(name, self._names)
                raise error(f"the source pattern has no '${name}'", span, hint=hint)


def _as_written(default: AttributeValue | None) -> Value:
    if isinstance(default, tuple):
        return tuple(map(_as_written, default))
    return repr(default) if isinstance(default, float) else default


def _within(entry: Entry, depth: int, seen: set[int] | None = None) -> Iterator[Entry]:
    seen = set() if seen is None else seen
    yield entry
    dag = entry.value
    if isinstance(dag, Dag) and depth < DEEPEST_CONSTRAINT and id(dag) not in seen:
        seen.add(id(dag))
        for inner in entries(dag, entry.span):
            yield from _within(inner, depth + 1, seen)
