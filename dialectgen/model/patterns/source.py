"""Reads the ops that a pattern matches, and its constraints."""

from collections.abc import Callable, Sequence

from dialectgen.diagnostics import DiagnosticError, Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.attributes import AttributeValue, IntegerAttribute
from dialectgen.model.constraints.formulas import Equal
from dialectgen.model.constraints.plans import Clause
from dialectgen.model.constraints.terms import Var
from dialectgen.model.dialect import Op, Operand, Role
from dialectgen.model.patterns.nodes import (
    Capture,
    Matched,
    MatchedConstant,
    MatchedOp,
    OpUse,
)
from dialectgen.model.read.dags import Entry, dags_in, entries, is_def, show
from dialectgen.model.read.expansion import Context, Expansion
from dialectgen.model.read.scope import Scope
from dialectgen.tablegen import Dag, Record, Value

DEEPEST_PATTERN = 24
LARGEST_PATTERN = 1000

_IN_LIST = Context(captures=False, in_verifier=True)

FindOp = Callable[[Record, Span], OpUse]
ANY_NUMBER = IntegerAttribute(129, signed=True)
"""The kind of the number in a `constant`."""


def is_op(value: Value) -> bool:
    """Whether this is `(SomeOp ...)`."""
    operator = value.operator if isinstance(value, Dag) else None
    return isinstance(operator, Record) and operator.is_a("Op")


def is_form(value: Value, name: str) -> bool:
    return isinstance(value, Dag) and is_def(value.operator, name)


def kind_of(operand: Operand) -> str:
    """Two operands can stand for one thing if these words are equal."""
    if operand.enum:
        return f"a case of {operand.enum.definition.python_name}"
    if operand.attribute and operand.sort.is_opaque:
        return operand.attribute.words
    if operand.role is Role.VARARGS:
        return "any number of values"
    return "a value" if operand.role is Role.VALUE else operand.sort.value


def wrong_count(
    op: Op, names: Sequence[str], given: int, span: Span
) -> DiagnosticError:
    wanted = f"{len(names)} operand{'' if len(names) == 1 else 's'}"
    listed = f" ({', '.join(names)})" if names else ""
    message = f"'{op.definition.name}' takes {wanted}{listed}, not {given}"
    return error(message, span, notes=[Note("it is defined here", op.definition.span)])


def check_operand_is_value(use: OpUse, operand: Operand) -> None:
    """For an op that is written where `operand` goes."""
    name = use.op.definition.name
    if operand.role is not Role.VALUE:
        raise error(f"'${operand.name}' is {kind_of(operand)}, not an op", use.span)
    if len(use.op.results) != 1:
        count = len(use.op.results) or "no"
        raise error(
            f"'{name}' has {count} results, so it cannot be an operand", use.span
        )


def constant_parts(entry: Entry) -> tuple[Entry, Entry]:
    assert isinstance(entry.value, Dag)
    parts = entries(entry.value, entry.span)
    if len(parts) != 2:
        raise error("write `(constant type, number)`", entry.span)
    return parts[0], parts[1]


class Budget:
    """Refuses a pattern that is too large to read, or for Python to compile."""

    def __init__(self) -> None:
        self._size = 0

    def spend(self, depth: int, span: Span) -> None:
        self._size += 1
        if depth > DEEPEST_PATTERN:
            raise error(f"ops nest deeper than the limit of {DEEPEST_PATTERN}", span)
        if self._size > LARGEST_PATTERN:
            raise error(f"a pattern has at most {LARGEST_PATTERN} operands", span)


class SourceReader:
    def __init__(self, scope: Scope, constraints: Expansion, find_op: FindOp) -> None:
        self.scope = scope
        self.constraints = constraints
        self.find_op = find_op
        self.budget = Budget()
        self.clauses: list[Clause] = []
        self.same: list[tuple[Var, Var | AttributeValue]] = []
        self.one_use: list[Var] = []
        self._written: list[tuple[Var, Entry]] = []

    def read(self, record: Record) -> MatchedOp:
        dag = record.dag("source")
        span = dag.span or record.span
        if not is_op(dag):
            raise error(
                f"a pattern matches an op, and '{show(dag.operator)}' is none", span
            )
        root = self._op(Entry(dag, None, span), None, 0)
        # Only now, since a constraint may name an operand to its right.
        for variable, entry in self._written:
            formula = self.constraints.read(entry, variable, Context())
            self.clauses.append(Clause(formula, entry.span, variable))
        for entry in dags_in(record, "constraints"):
            if is_form(entry.value, "OneUse"):
                self.one_use.append(self._one_use(entry))
            else:
                self.clauses.append(
                    Clause(self.constraints.read(entry, None, _IN_LIST), entry.span)
                )
        return root

    def named(self, name: str, span: Span) -> Operand:
        """The part of the source that `$name` stands for."""
        if name not in self.scope.declared:
            hint = did_you_mean(name, self.scope.declared)
            raise error(f"the source pattern has no '${name}'", span, hint=hint)
        return self.scope.declared[name]

    def _op(self, entry: Entry, operand: Operand | None, depth: int) -> MatchedOp:
        dag, name, span = entry
        assert isinstance(dag, Dag) and isinstance(dag.operator, Record)
        use, written = self.find_op(dag.operator, span), entries(dag, span)
        op = use.op
        if operand is not None:
            check_operand_is_value(use, operand)
        if name and dag.operator_name:
            raise error(
                f"this op is named both '${dag.operator_name}' and '${name}'", span
            )
        if len(written) != len(op.operands):
            raise wrong_count(op, [o.name for o in op.operands], len(written), span)
        call = Operand(op.method, op.method, Role.VALUE, span)
        variable = self._declare(name or dag.operator_name, call, span)
        pairs = zip(written, op.operands, strict=True)
        return MatchedOp(
            variable, use, tuple(self._operand(*pair, depth) for pair in pairs)
        )

    def _operand(self, entry: Entry, operand: Operand, depth: int) -> Matched:
        value, name, span = entry
        self.budget.spend(depth, span)
        if is_op(value):
            return self._op(entry, operand, depth + 1)
        if isinstance(value, Record) and value.is_a("Op"):
            raise error(
                "an op needs its operands", span, hint=f"write `({value.name} ...)`"
            )
        variable = self._declare(name, operand, span)
        if is_form(value, "constant"):
            return self._constant(variable, entry, operand)
        if value is None or is_def(value, "any"):
            return Capture(variable)
        if (written := opaque_value(operand, value)) is not None:
            self.same.append((variable, written))
        elif operand.role is Role.VARARGS or operand.sort.is_opaque:
            message = f"'${operand.name}' is {kind_of(operand)}, which cannot be {show(value)}"
            raise error(message, span)
        else:
            check_number(entry, operand)
            self._written.append((variable, entry._replace(name=None)))
        return Capture(variable)

    def _constant(
        self, variable: Var, entry: Entry, operand: Operand
    ) -> MatchedConstant:
        if operand.role is not Role.VALUE:
            message = f"'${operand.name}' is {kind_of(operand)}, not a value"
            raise error(message, entry.span, hint="leave out `constant`")
        type_, number = constant_parts(entry)
        kind = Operand(
            "number", "number", Role.ATTRIBUTE, number.span, attribute=ANY_NUMBER
        )
        held = self._declare(number.name, kind, number.span)
        self._written.append((variable, type_))
        if number.value is not None:
            self._written.append((held, number._replace(name=None)))
        return MatchedConstant(variable, held)

    def _declare(self, name: str | None, like: Operand, span: Span) -> Var:
        """A variable of its own for this place, tied to any earlier one of that name."""
        declared = self.scope.declared
        name = None if name == "_" else name
        first = declared.get(name or "")
        unique = name if name and not first else f"%{name or like.name}.{len(declared)}"
        python_name = f"{name}2" if first else name or like.python_name
        operand = Operand(unique, python_name, like.role, span)
        operand = operand._replace(attribute=like.attribute)
        self.scope.declare(operand)
        if first is None:
            return operand.variable
        if kind_of(first) != kind_of(operand):
            message = f"'${name}' is {kind_of(operand)} here"
            raise error(
                message, span, notes=[Note(f"but {kind_of(first)} here", first.span)]
            )
        if operand.role in (Role.VALUE, Role.VARARGS) or operand.sort.is_opaque:
            self.same.append((operand.variable, first.variable))
        else:
            self.clauses.append(Clause(Equal(operand.variable, first.variable), span))
        return operand.variable

    def _one_use(self, entry: Entry) -> Var:
        assert isinstance(entry.value, Dag)
        match entries(entry.value, entry.span):
            case [Entry(None, str(name), span)]:
                operand = self.named(name, span)
                if operand.role is not Role.VALUE:
                    raise error(f"'${name}' is {kind_of(operand)}, not a value", span)
                return operand.variable
        raise error("write `(OneUse $value)`", entry.span)


def opaque_value(operand: Operand, written: Value) -> AttributeValue | None:
    """The string, floating-point number or array that is written for `operand`, if one is."""
    if operand.attribute and operand.sort.is_opaque:
        return operand.attribute.read(written)
    return None


def check_number(entry: Entry, operand: Operand) -> None:
    """Refuses a plain number that `operand` cannot be."""
    number, _, span = entry
    if not isinstance(number, int):
        return
    if operand.role is Role.VALUE:
        hint = f"write `(constant type, {number})`"
        raise error(f"'${operand.name}' is a value, not a number", span, hint=hint)
    if operand.attribute and operand.attribute.read(number) is None:
        raise error(f"'${operand.name}' cannot be {number}", span)
