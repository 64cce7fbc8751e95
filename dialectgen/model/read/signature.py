"""Reads the operands, results and constraints of one op, op class or type."""

from collections.abc import Callable, Sequence

from dialectgen.diagnostics import Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.model.attributes import Attribute, AttributeValue
from dialectgen.model.constraints.formulas import Equal, Formula, all_of
from dialectgen.model.constraints.plans import Clause
from dialectgen.model.constraints.terms import Var
from dialectgen.model.constraints.words import own_words
from dialectgen.model.dialect import Operand, Role
from dialectgen.model.findings import Findings
from dialectgen.model.names import Namespace
from dialectgen.model.read.catalog import Catalog
from dialectgen.model.read.constraints import ConstraintReader
from dialectgen.model.read.dags import (
    Entry,
    dags_in,
    entries,
    is_def,
    list_entries,
    show,
)
from dialectgen.model.read.expansion import split_kind
from dialectgen.model.read.scope import Scope
from dialectgen.tablegen import Dag, Record

DEEPEST_OP_CLASS = 48


class SignatureReader:
    """Declare every operand and result first: a constraint may name a later one."""

    def __init__(
        self,
        catalog: Catalog,
        constraints: ConstraintReader,
        findings: Findings,
        python_name: Callable[[str], str],
    ) -> None:
        self.scope = Scope()
        self._catalog = catalog
        self._findings = findings
        self._python_name = python_name
        self._python_names = Namespace("Python name")
        self._written: dict[str, list[Entry]] = {}
        self._constraints = constraints

    def declare(self, written: Sequence[Entry], *, results: bool = False) -> None:
        for entry in written:
            with self._findings.recovering():
                self._declare(entry, results)

    def _declare(self, entry: Entry, is_result: bool) -> None:
        what = "result" if is_result else "operand"
        if entry.name is None:
            raise error(
                f"this {what} needs a name: `{show(entry.value)}:$name`", entry.span
            )
        if entry.value is None:
            hint = f"to allow any, write `value:${entry.name}`"
            raise error(f"{what} '${entry.name}' has no type", entry.span, hint=hint)
        earlier = next(reversed(self.scope.declared.values()), None)
        if earlier and earlier.role is Role.VARARGS and not is_result:
            note = Note("the varargs are here", earlier.span)
            raise error("no operand can follow varargs", entry.span, notes=[note])
        name, python_name = entry.name, self._python_name(entry.name)
        if name in self.scope.declared:
            note = Note("it is first given here", self.scope.declared[name].span)
            raise error(f"the name '${name}' is given twice", entry.span, notes=[note])
        self._python_names.claim(python_name, f"${name}", entry.span)
        operand = Operand(name, python_name, Role.VALUE, entry.span)
        entry, default = _split_default(entry)
        kind, self._written[name] = split_kind(entry)
        if is_result:
            operand = _as_result(operand, kind)
        elif kind is not None:
            operand = self._with_kind(operand, kind)
        if default is not None:
            operand = operand._replace(default=_default_value(operand, default))
        self.scope.declare(operand)

    def _with_kind(self, operand: Operand, kind: Record) -> Operand:
        if not kind.is_a("Attr"):
            if kind.name == "varargs" and self._written[operand.name]:
                raise error("varargs cannot be constrained", operand.span)
            return operand._replace(role=Role(kind.name))
        attribute = self._catalog.attribute(kind)
        if isinstance(attribute, Attribute):
            return operand._replace(role=Role.ATTRIBUTE, attribute=attribute)
        self._findings.warn(
            f"only C++ can convert attribute '{show(kind)}', so Python sees an IR value",
            kind.span,
            code="untranslated-cpp",
        )
        return operand._replace(constraint=Equal(operand.variable, attribute))

    def constrained(self) -> list[Operand]:
        """Everything that was declared, each with its constraint."""
        operands = []
        for operand in self.scope.declared.values():
            with self._findings.recovering():
                said, outline = self._constraints.on(
                    operand, self._written[operand.name], self.scope
                )
                operands.append(
                    operand._replace(
                        constraint=all_of((operand.constraint, said)),
                        words=self._words(outline, operand.variable),
                        outline=outline and all_of((operand.constraint, outline)),
                    )
                )
        return operands

    def _words(self, outline: Formula | None, subject: Var | None) -> str:
        if outline is None:
            return ""
        return own_words(outline, subject, self.scope.declared.values())

    def verifier(self, op: Record) -> list[Clause]:
        clauses = []
        for index, entry in enumerate(dags_in(op, "verifier")):
            with self._findings.recovering():
                said, outline = self._constraints.verifier_entry(
                    entry, index, self.scope
                )
                words = self._words(outline, None)
                clauses.append(Clause(said, entry.span, None, words, outline))
        return clauses


def clauses_of(operands: Sequence[Operand]) -> list[Clause]:
    return [
        Clause(o.constraint, o.span, o.variable, o.words, o.outline) for o in operands
    ]


def superclass_of(record: Record) -> Record | None:
    superclass = record.record("superclass")
    if superclass.name == "NoSuperClass":
        return None
    if not superclass.is_a("OpClass"):
        message = f"superclass '{show(superclass)}' is not an OpClass"
        raise error(message, record.field_span("superclass"))
    if superclass.record("dialect") is not record.record("dialect"):
        span = record.field_span("superclass")
        note = Note("the superclass is here", superclass.span)
        raise error(
            f"'{show(superclass)}' belongs to another dialect", span, notes=[note]
        )
    return superclass


def superclasses_of(record: Record) -> list[Record]:
    """The op classes above an op or an op class, outermost first."""
    chain = [record]
    while superclass := superclass_of(chain[-1]):
        if superclass in chain:
            span = chain[-1].field_span("superclass")
            raise error(f"op class '{show(superclass)}' derives from itself", span)
        if len(chain) > DEEPEST_OP_CLASS:
            message = f"op classes nest deeper than the limit of {DEEPEST_OP_CLASS}"
            raise error(message, chain[-1].field_span("superclass"))
        chain.append(superclass)
    return chain[:0:-1]


def own_arguments(record: Record) -> list[Entry]:
    """An op's or an op class's `arguments`, without the leading `superclass`."""
    written, superclass = (
        list_entries(record, "arguments", "ins"),
        superclass_of(record),
    )
    for index, entry in enumerate(written):
        if isinstance(entry.value, Record) and entry.value.is_a("OpClassBase"):
            if entry.value is not superclass:
                hint = "set `let superclass = ...;` to an OpClass, and name it first"
                message = f"'{show(entry.value)}' is not the superclass"
                raise error(message, entry.span, hint=hint)
            if index or entry.name is not None:
                raise error(
                    "the superclass must come first, and without a name", entry.span
                )
    if superclass is None:
        return written
    if not written or written[0].value is not superclass:
        span: Span = written[0].span if written else record.field_span("arguments")
        hint = "write `(ins superclass, ...)`"
        raise error("the superclass must come first in 'arguments'", span, hint=hint)
    return written[1:]


def _as_result(operand: Operand, kind: Record | None) -> Operand:
    if kind is not None and kind.name != "value":
        message = (
            f"a result is a `value` or a constraint on its type, not '{show(kind)}'"
        )
        raise error(message, operand.span)
    return operand._replace(role=Role.RESULT)


def _split_default(entry: Entry) -> tuple[Entry, Entry | None]:
    if not (isinstance(entry.value, Dag) and is_def(entry.value.operator, "default")):
        return entry, None
    written = entries(entry.value, entry.span)
    if len(written) != 2 or any(each.value is None for each in written):
        raise error("write `(default attribute, value)`", entry.span)
    return written[0], written[1]


def _default_value(operand: Operand, default: Entry) -> AttributeValue:
    if operand.attribute is None:
        raise error("only an attribute can have a default", operand.span)
    value = operand.attribute.read(default.value)
    if value is None:
        raise error(f"'${operand.name}' cannot be {show(default.value)}", default.span)
    return value
