"""Reads the ops that a pattern matches, and its constraints."""

from collections.abc import Callable, Sequence

from dialectgen.diagnostics import DiagnosticError, Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.attributes import (
    AttributeValue,
    FloatAttribute,
    IntegerAttribute,
)
from dialectgen.model.constraints.formulas import TRUE, Equal
from dialectgen.model.constraints.plans import Clause
from dialectgen.model.constraints.terms import Var, keyword_type
from dialectgen.model.dialect import Op, Operand, Role
from dialectgen.model.patterns.instructions import (
    PREDICATES,
    SYMMETRIC_PREDICATES,
    means_one,
)
from dialectgen.model.patterns.nodes import (
    Capture,
    Literal,
    Matched,
    MatchedConstant,
    MatchedLiteral,
    MatchedOp,
    OpUse,
)
from dialectgen.model.read.dags import Entry, dags_in, entries, in_full, is_def, show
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
    """Whether this is `(SomeOp ...)` or `(SomeInst ...)`."""
    return isinstance(value, Dag) and _is_operator(value.operator)


def _is_operator(value: Value) -> bool:
    return isinstance(value, Record) and (
        value.is_a("Op") or value.is_a("InstructionOperator")
    )


def title(op: Op) -> str:
    """What the author calls it."""
    return op.name if op.opcode == "call" else op.definition.name


def name_of_op(entry: Entry) -> str | None:
    """It may follow the operator, or the whole dag."""
    dag, name, span = entry
    assert isinstance(dag, Dag)
    if name and dag.operator_name:
        raise error(f"this op is named both '${dag.operator_name}' and '${name}'", span)
    return name or dag.operator_name


def is_constant_form(value: Value) -> bool:
    return is_form(value, "constant") or is_form(value, "splat")


def literal_of(entry: Entry) -> Literal | None:
    """The bare constant that is written where a value belongs, if one is."""
    value = entry.value
    for word in ("poison", "null"):
        if is_def(value, word):
            return word
    if not isinstance(value, str):
        return value if isinstance(value, int) else None
    number = FloatAttribute(keyword_type("double")).read(value)
    if number is None:
        raise error(f"{show(value)} is not a floating-point number", entry.span)
    return repr(number)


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
    message = f"'{title(op)}' takes {wanted}{listed}, not {given}"
    return error(message, span, notes=[Note("it is defined here", op.definition.span)])


def check_operand_is_value(use: OpUse, operand: Operand, user: Op | None) -> None:
    """For an op that is written where `operand` goes."""
    if operand.role is not Role.VALUE:
        raise error(f"'${operand.name}' is {kind_of(operand)}, not an op", use.span)
    count = len(use.op.results)
    if count == 0 or (count > 1 and not (user and user.opcode)):
        message = (
            f"'{title(use.op)}' has {count or 'no'} results, so it cannot be an operand"
        )
        hint = "pick one, as in `(ExtractValueInst (SomeOp ...), 0)`" if count else None
        raise error(message, use.span, hint=hint)


def constant_parts(entry: Entry) -> tuple[Entry, Entry]:
    assert isinstance(entry.value, Dag)
    parts = entries(entry.value, entry.span)
    if len(parts) != 2:
        raise error(f"write `({show(entry.value.operator)} type, number)`", entry.span)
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
        self.owners: dict[Var, Op] = {}
        """The op that each operand belongs to."""
        self._written: list[tuple[Var, Entry]] = []

    def read(self, record: Record) -> MatchedOp:
        dag = record.dag("source")
        span = dag.span or record.span
        if not is_op(dag):
            raise error(
                f"a pattern matches an op, and '{show(dag.operator)}' is none", span
            )
        root = self._op(Entry(dag, None, span), 0)
        # Only now, since a constraint may name an operand to its right.
        for variable, entry in self._written:
            if entry.value is None and entry.name is None:
                continue
            formula = self.constraints.read(entry, variable, Context())
            name = None if variable.is_temporary else variable.name
            words = f"{in_full(entry.value, entry.name or name)} does not match"
            self.clauses.append(Clause(formula, entry.span, variable, words))
        for entry in dags_in(record, "constraints"):
            if is_form(entry.value, "OneUse"):
                self.one_use.append(self._one_use(entry))
            else:
                formula = self.constraints.read(entry, None, _IN_LIST)
                words = f"{in_full(entry.value)} does not hold"
                self.clauses.append(Clause(formula, entry.span, None, words))
        return root

    def named(self, name: str, span: Span) -> Operand:
        """The part of the source that `$name` stands for."""
        if name not in self.scope.declared:
            hint = did_you_mean(name, self.scope.declared)
            raise error(f"the source pattern has no '${name}'", span, hint=hint)
        return self.scope.declared[name]

    def _op(self, entry: Entry, depth: int) -> MatchedOp:
        dag, _, span = entry
        assert isinstance(dag, Dag) and isinstance(dag.operator, Record)
        use, written = self.find_op(dag.operator, span), entries(dag, span)
        op, name = use.op, name_of_op(entry)
        has_type = takes_type_first(op) and len(written) == len(op.operands) + 1
        if len(written) - has_type != len(op.operands):
            raise wrong_count(op, [o.name for o in op.operands], len(written), span)
        call = Operand(op.method, op.method, Role.VALUE, span)
        variable = self._declare(name, call, span)
        if has_type:
            self._written.append((variable, _as_constraint(written.pop(0))))
        pairs = zip(written, op.operands, strict=True)
        operands = tuple(self._operand(*pair, op, depth) for pair in pairs)
        for each in operands:
            if (
                isinstance(each, MatchedLiteral)
                and (wide := means_one(use, each.value, each.variable)) != TRUE
            ):
                self.clauses.append(
                    Clause(wide, span, None, "an i1 does not hold the number 1")
                )
        self.owners |= {each.variable: op for each in operands}
        is_symmetric = (
            op.opcode in PREDICATES and written[0].value in SYMMETRIC_PREDICATES
        )
        return MatchedOp(variable, use, operands, op.traits.commutative or is_symmetric)

    def _operand(self, entry: Entry, operand: Operand, op: Op, depth: int) -> Matched:
        value, name, span = entry
        self.budget.spend(depth, span)
        if is_op(value):
            assert isinstance(value, Dag) and isinstance(value.operator, Record)
            check_operand_is_value(self.find_op(value.operator, span), operand, op)
            return self._op(entry, depth + 1)
        if isinstance(value, Record) and _is_operator(value):
            raise error(
                "an op needs its operands", span, hint=f"write `({show(value)} ...)`"
            )
        variable = self._declare(name, operand, span)
        if is_constant_form(value):
            return self._constant(variable, entry, operand)
        if value is None or is_def(value, "any"):
            return Capture(variable)
        if operand.role is Role.VALUE and (literal := literal_of(entry)) is not None:
            return MatchedLiteral(variable, literal)
        if (written := opaque_value(op, operand, entry)) is not None:
            self.same.append((variable, written))
        elif operand.role is Role.VARARGS or operand.sort.is_opaque:
            message = f"'${operand.name}' is {kind_of(operand)}, which cannot be {show(value)}"
            hint = "write a pattern for each, as `foreach` can"
            raise error(message, span, hint=hint if is_form(value, "or") else None)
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
        self._written.append((variable, _as_constraint(type_)))
        if number.value is not None:
            self._written.append((held, number._replace(name=None)))
        return MatchedConstant(variable, held, is_form(entry.value, "splat"))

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
            equal = Equal(operand.variable, first.variable)
            self.clauses.append(Clause(equal, span, None, f"${name} is two things"))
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


def takes_type_first(op: Op) -> bool:
    """Whether this instruction's result type may be written before its operands."""
    return op.explicit_result and op.opcode not in ("", "extractvalue")


def _as_constraint(entry: Entry) -> Entry:
    """`$_` names nothing."""
    return entry._replace(name=None) if entry.name == "_" else entry


def opaque_value(
    op: Op | None, operand: Operand, entry: Entry
) -> AttributeValue | None:
    """The string, floating-point number or array that is written for `operand`, if one is."""
    if not (operand.attribute and operand.sort.is_opaque):
        return None
    if op is None or not op.opcode:
        return operand.attribute.read(entry.value)
    is_index = isinstance(entry.value, int) and operand.name == "indices"
    value = operand.attribute.read((entry.value,) if is_index else entry.value)
    if isinstance(value, str) and value not in PREDICATES[op.opcode]:
        hint = f"its predicates are {', '.join(PREDICATES[op.opcode])}"
        message = f"'{op.opcode}' has no predicate {show(value)}"
        raise error(message, entry.span, hint=hint)
    if isinstance(value, tuple) and min(value, default=-2) < -1:
        message = f"'${operand.name}' cannot be {in_full(entry.value)}"
        raise error(message, entry.span)
    return value


def check_number(entry: Entry, operand: Operand) -> None:
    """Refuses a plain number that `operand` cannot be."""
    number, _, span = entry
    if not isinstance(number, int):
        return
    if operand.attribute and operand.attribute.read(number) is None:
        raise error(f"'${operand.name}' cannot be {number}", span)
