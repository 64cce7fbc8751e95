"""Reads what a pattern builds."""

from collections.abc import Iterator, Sequence

from dialectgen.diagnostics import Note
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.attributes import AttributeValue, FloatAttribute
from dialectgen.model.constraints.plans import NOWHERE, Clause
from dialectgen.model.constraints.terms import Sort, Term, Var, integer, llvm_text
from dialectgen.model.dialect import Op, Operand, Role
from dialectgen.model.patterns.nodes import (
    Built,
    Known,
    MatchedOp,
    NewConstant,
    NewFloat,
    NewLiteral,
    NewNumber,
    NewOp,
    OpUse,
    Reused,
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
    is_constant_form,
    is_form,
    is_op,
    kind_of,
    literal_of,
    name_of_op,
    opaque_value,
    takes_type_first,
    title,
    wrong_count,
)
from dialectgen.model.read.dags import Entry, entries, in_full, show
from dialectgen.model.read.expansion import DEEPEST_CONSTRAINT, Context
from dialectgen.tablegen import Dag, Record, Value

_TYPE = Operand("result_type", "result_type", Role.TYPE, NOWHERE)
_NUMBER = Operand("number", "number", Role.ATTRIBUTE, NOWHERE, attribute=ANY_NUMBER)


class ResultReader:
    """Each type or number is left as a variable, which `clauses` say how to work out.

    A type that is not written is left to the context, and no clause has it.
    """

    def __init__(self, source: SourceReader, root: MatchedOp) -> None:
        self.clauses: list[Clause] = []
        self.instead: MatchedOp | None = None
        self._source = source
        self._scope = source.scope
        self._root = root
        self._names = {*source.scope.declared, *source.scope.captures}
        self._new: dict[str, OpUse] = {}
        """The new ops that have a name."""

    def read(self, record: Record) -> tuple[Built, ...]:
        built = self._read(record)
        nodes = (node for each in built for node in built_nodes(each))
        used = {node.name for node in nodes if isinstance(node, Reused)}
        for name, use in self._new.items():
            if name not in used:
                raise error(f"nothing uses the name '${name}' of this new op", use.span)
        return built

    def _read(self, record: Record) -> tuple[Built, ...]:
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
            message = f"'{title(root)}' has {wanted}, not {len(written)}"
            raise error(message, entry.span)
        return tuple(
            self._argument(each, result._replace(role=Role.VALUE), None, 0)
            for each, result in zip(written, root.results, strict=True)
        )

    def _op(self, entry: Entry, depth: int) -> NewOp:
        dag, _, span = entry
        assert isinstance(dag, Dag) and isinstance(dag.operator, Record)
        name = name_of_op(entry)
        use, written = self._source.find_op(dag.operator, span), entries(dag, span)
        op, wanted = use.op, list(use.op.fixed_operands)
        has_type = op.explicit_result
        if op.opcode:
            has_type = takes_type_first(op) and len(written) > len(wanted)
        if has_type:
            wanted.insert(0, _TYPE)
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
        operands = [self._argument(each, operand, op, depth) for each, operand in pairs]
        result_type = self._scope.fresh(Sort.TYPE) if op.explicit_result else None
        built = NewOp(
            use,
            first.term
            if has_type and isinstance(first := operands.pop(0), Known)
            else result_type,
            tuple(operands),
            tuple(self._vararg(each, op, depth) for each in rest),
            name=name or "",
            listed_by=self._lister(op, operands),
        )
        if name in self._names or name in self._new:
            raise error(f"'${name}' already names something else", span)
        if name:
            self._new[name] = use
        return built

    def _lister(self, op: Op, operands: Sequence[Built]) -> MatchedOp | None:
        """The matched instruction whose mask or indices a new one takes."""
        if not (op.opcode and op.operands[-1].sort is Sort.ARRAY):
            return None
        if not isinstance(listed := operands[-1], Known):
            return None
        for node in matched_nodes(self._root):
            if isinstance(node, MatchedOp) and node.use.op.opcode:
                is_alike = node.use.op.operands[-1].name == op.operands[-1].name
                if is_alike and node.operands[-1].variable == listed.term:
                    return node
        message = (
            f"the '${op.operands[-1].name}' of a new '{title(op)}' must be written out, "
            "or be that of a matched instruction"
        )
        raise error(message, listed.span)

    def _vararg(self, entry: Entry, op: Op, depth: int) -> Built:
        named, operand = self._scope.declared.get(entry.name or ""), op.operands[-1]
        if not (named and named.role is Role.VARARGS):
            operand = operand._replace(role=Role.VALUE)
        return self._argument(entry, operand, op, depth)

    def _argument(
        self, entry: Entry, operand: Operand, user: Op | None, depth: int
    ) -> Built:
        value, name, span = entry
        self._source.budget.spend(depth, span)
        if is_op(value):
            built = self._op(entry, depth + 1)
            check_operand_is_value(built.use, operand, user)
            return built
        if name is not None and value is not None:
            raise error(f"'${name}' is a use, so it takes no constraint", span)
        if name in self._new and operand.role is Role.VALUE:
            reused = self._new[name]._replace(span=span)
            check_operand_is_value(reused, operand, user)
            return Reused(name, reused, span)
        self._check_names(entry)
        if operand.role is Role.VALUE and (new := self._constant(entry, operand, user)):
            return new
        if not (user and user.opcode and operand.name == "indices"):
            check_number(entry, operand)
        if name in self._scope.declared:
            self._check_kind(self._scope.declared[name], operand, entry)
        if operand.role in (Role.VALUE, Role.VARARGS) or operand.sort.is_opaque:
            return self._as_it_is(entry, operand, user)
        return Known(self._computed(entry, operand), span)

    def _constant(
        self, entry: Entry, operand: Operand, user: Op | None
    ) -> NewNumber | None:
        value, name, span = entry
        if is_constant_form(value):
            written, number = constant_parts(entry)
            parts = self._computed(written, _TYPE), self._computed(number, _NUMBER)
            return NewConstant(*parts, span, is_form(value, "splat"))
        named = self._scope.declared.get(name or "")
        type_ = _own_type(named, operand, user) or self._scope.fresh(Sort.TYPE)
        if named and isinstance(named.attribute, FloatAttribute):
            return NewFloat(
                type_, named.variable, span, llvm_text(named.attribute.type)
            )
        if (literal := literal_of(entry)) is not None:
            return NewLiteral(type_, literal, span)
        if isinstance(value, Dag) or self._names_a_number(entry):
            return NewConstant(type_, self._computed(entry, _NUMBER), span, True)
        return None

    def _names_a_number(self, entry: Entry) -> bool:
        return self._scope.sorts.get(Var(entry.name or "")) is Sort.NUMBER

    def _as_it_is(self, entry: Entry, operand: Operand, user: Op | None) -> Built:
        value, name, span = entry
        if name in self._scope.declared:
            if Var(name) == self._root.variable:
                raise error(f"'${name}' is the op that is replaced", span)
            if user and user.opcode and operand.sort is Sort.STRING:
                self._check_predicate(Var(name), user, entry)
            return Known(Var(name), span)
        if (written := opaque_value(user, operand, entry)) is not None:
            return Text(written, span)
        found = f"'${name}'" if name else f"'{show(value)}'"
        raise error(
            f"'${operand.name}' needs {kind_of(operand)}, and {found} is none", span
        )

    def _check_predicate(self, variable: Var, user: Op, entry: Entry) -> None:
        if self._source.owners.get(variable) is not user:
            message = (
                f"'${variable.name}' is not the predicate of a matched '{title(user)}'"
            )
            raise error(message, entry.span)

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
        words = f"{in_full(entry.value, entry.name)} has no value"
        self.clauses.append(Clause(formula, entry.span, variable, words))
        return variable

    def _check_names(self, entry: Entry) -> None:
        """A result binds only ops, so a new name elsewhere is a mistake."""
        for _, name, span in _within(entry, 0):
            if name in self._new:
                message = f"'${name}' is a new op, so it can only be used as a value"
                raise error(message, span)
            if name is not None and name not in self._names:
                hint = did_you_mean(name, self._names)
                raise error(f"the source pattern has no '${name}'", span, hint=hint)


def _own_type(named: Operand | None, operand: Operand, user: Op | None) -> Term | None:
    """The type of a bare constant in a place that takes several."""
    if user is None or not user.opcode:
        return None
    if operand.name in ("index", "cond"):
        return integer(64 if operand.name == "index" else 1)
    if named and named.attribute and named.attribute is not ANY_NUMBER:
        is_cast = user.explicit_result and user.opcode != "call"
        return named.attribute.ir_type() if is_cast else None
    return None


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
