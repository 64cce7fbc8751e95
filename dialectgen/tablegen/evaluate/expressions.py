"""Checks the types of expressions and turns them into terms, folding what is constant."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dialectgen.diagnostics import DiagnosticError, Note
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen import limits
from dialectgen.tablegen.error_places import after, mistake, suggestion
from dialectgen.tablegen.evaluate.prototypes import Application, ClassValue, Template
from dialectgen.tablegen.evaluate.scopes import Names, list_type
from dialectgen.tablegen.operators import containers, scalars, typing_rules
from dialectgen.tablegen.operators.operations import FieldOf, Operation, Operator
from dialectgen.tablegen.records import Record, Value
from dialectgen.tablegen.syntax import tree
from dialectgen.tablegen.syntax.lexer import integer_value, string_value
from dialectgen.tablegen.syntax.tree import (
    Expression,
    Place,
    Token,
    first_token,
    span_of,
)
from dialectgen.tablegen.values.aggregates import (
    DagShape,
    DagTerm,
    ListTerm,
    bit_of,
    bits_of,
    make_bits,
    plain_list,
)
from dialectgen.tablegen.values.conversions import STUCK, Cast, coerce, folded
from dialectgen.tablegen.values.resolved import Bits, Code, DagPlaces, brief
from dialectgen.tablegen.values.terms import (
    UNSET,
    Constant,
    NarrowedList,
    Term,
    has_terms,
    lift,
)
from dialectgen.tablegen.values.type_system import (
    BIT,
    DAG,
    INT,
    STRING,
    UNTYPED,
    BitsType,
    ListType,
    RecordType,
    Type,
    bits_type,
    common_type,
)

_INTEGERS = INT.list_of()
_ELEMENT = Operator("[]", containers.element)
_ELEMENTS = Operator("[]", containers.elements)
_CLOSED_RANGE = Operator("!range", containers.closed_range)
_JOIN_LISTS = Operator("!listconcat", containers.concatenate)
JOIN_STRINGS = Operator("!strconcat", scalars.concatenate)
_DAG_OPERATOR_STARTS = ("!cast", "!getdagop", "?")


class Expressions:
    """`wanted` is the type that the context expects. It is a hint, which `[]` needs."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._literals: dict[str, Term] = {}
        self._readers: dict[type, Callable[..., Term]] = {
            tree.Strings: self._strings,
            tree.ClassReference: self._class_value,
            tree.ListLiteral: self._list,
            tree.Braces: self._bits,
            tree.DagLiteral: self._dag,
            tree.Bang: self._bang,
            tree.BitSelection: self._suffixed,
            tree.Slice: self._suffixed,
            tree.FieldAccess: self._suffixed,
            tree.Paste: self._paste,
        }

    def term(self, node: Expression, wanted: Type | None = None) -> Term:
        if not isinstance(node, Token):
            return self._readers[type(node)](node, wanted)
        if node.type == "ID":
            names = self.names
            return (
                names.local(node.text)
                or names.global_value(node.text)
                or self._self(node)
            )
        if node.text not in self._literals:
            self._literals[node.text] = _literal(node)
        return self._literals[node.text]

    def name(self, node: Expression, wanted: Type | None = None) -> Term:
        """As in a def's name, or right of `#`: a word that is not local is just text."""
        if isinstance(node, Token) and node.type == "ID":
            return self.names.local(node.text) or Constant(node.text, STRING)
        if isinstance(node, tree.Paste):
            return self._paste(node, wanted, is_name=True)
        if isinstance(node, tree.BitSelection | tree.Slice | tree.FieldAccess):
            return self._suffixed(node, wanted, is_name=True)
        return self.term(node, wanted)

    def _self(self, name: Token) -> Term:
        names = self.names
        if names.record is None or name.text != names.own_name:
            raise names.unknown_value(name)
        own_type, _ = names.database.ancestry(names.record.parents)
        return Cast(None, (Constant(name.text, STRING),), own_type, name)

    def _operation(
        self, operator: Operator, operands: Sequence[Term], result: Type, place: Place
    ) -> Term:
        return folded(Operation(operator, operands, result, place), self.names.env)

    def _strings(self, node: tree.Strings, wanted: Type | None) -> Term:
        return Constant(
            "".join([string_value(part.text) for part in node.parts]), STRING
        )

    def _bang(self, node: tree.Bang, wanted: Type | None) -> Term:
        return typing_rules.read(node, wanted, self.names, self.term)

    def arguments(
        self, node: tree.ClassReference, template: Template
    ) -> dict[int, Value]:
        """The arguments of a class or multiclass, by the position of their parameters."""
        parameters, env = template.parameters, self.names.env
        given: dict[int, Value] = {}
        has_named = False
        for index, argument in enumerate(node.arguments):
            if index >= len(parameters):
                raise _too_many_arguments(template, argument)
            if isinstance(argument, tree.NamedArgument):
                has_named, index = True, self._position(argument, template)
                if index in given:
                    message = f"argument '{parameters[index].name.text}' is given twice"
                    raise error(message, span_of(node.name))
                argument = argument.value
            elif has_named:
                message = "a positional argument cannot follow a named one"
                raise error(message, span_of(argument))
            wanted = parameters[index].variable.type
            term = self.term(argument, wanted)
            if has_named and term.type is UNTYPED:
                raise error("a named argument cannot be '?'", span_of(argument))
            value = coerce(term, wanted, argument, env)
            if value is STUCK:
                name = parameters[index].name
                raise error(
                    f"argument '{name.text}' of '{template.name}' has type '{wanted}', "
                    f"but {brief(term)} has type '{term.type}'",
                    span_of(argument),
                    notes=[Note("the argument is declared here", span_of(name))],
                )
            given[index] = value
        return given

    def _position(self, argument: tree.NamedArgument, template: Template) -> int:
        if isinstance(argument.name, Token) and argument.name.type == "ID":
            name: Value = argument.name.text
        else:
            name = self.term(argument.name).as_value()
        known = [parameter.name.text for parameter in template.parameters]
        if not isinstance(name, str):
            raise error("expected the name of an argument", span_of(argument.name))
        if name not in known:
            message = f"'{template.name}' has no argument '{name}'"
            raise error(message, span_of(argument.name), hint=suggestion(name, known))
        return known.index(name)

    def _class_value(self, node: tree.ClassReference, wanted: Type | None) -> Term:
        template = self.names.class_named(node.name)
        given = self.arguments(node, template)
        named = [a for a in node.arguments if isinstance(a, tree.NamedArgument)]
        application = Application(template, tuple(given), len(named))
        parameters = template.parameters
        operands = [lift(v, parameters[i].variable.type) for i, v in given.items()]
        value = ClassValue(application, operands, template.lineage.type, node)
        return folded(value, self.names.env)

    def _list(self, node: tree.ListLiteral, wanted: Type | None) -> Term:
        if wanted and not isinstance(wanted, ListType):
            raise mistake(f"expected '{wanted}', not a list", node, after(node.open))
        if len(node.items) > limits.LIST_LENGTH.most:
            raise limits.LIST_LENGTH.exceeded(span_of(node.open))
        expected = wanted.element if isinstance(wanted, ListType) else None
        items = [self.term(item, expected) for item in node.items]
        element = _common_element(items, node)
        if node.element_type:
            stated = self.names.type_named(node.element_type)
            _check_elements(element, stated, items, node)
            element = stated
        if expected:
            _check_elements(element, expected, items, node)
        element = element or expected
        if element is None:
            hint = "give it one, as in []<int>"
            raise mistake("this list has no element type", node, hint=hint)
        type, values = list_type(element, node), [item.as_value() for item in items]
        if has_terms(values):
            return ListTerm(None, items, type, node)
        return Constant(plain_list(tuple(values), type, node, self.names.env), type)

    def _bits(self, node: tree.Braces, wanted: Type | None) -> Term:
        bits: list[Value] = []
        for piece in node.pieces:
            if isinstance(piece, tree.Interval):
                raise error("a range is not a bit", span_of(piece))
            term = self.term(piece)
            if isinstance(term.type, BitsType):
                bits += reversed(bits_of(term.as_value(), term.type.width, piece))
            elif (bit := coerce(term, BIT, piece, self.names.env)) is not STUCK:
                bits.append(bit)
            else:
                raise error(f"{brief(term)} is not a bit", span_of(node.open))
            if len(bits) > limits.BITS_WIDTH.most:
                raise limits.BITS_WIDTH.exceeded(span_of(node.open))
        return lift(make_bits(bits[::-1], node), UNTYPED)

    def _dag(self, node: tree.DagLiteral, wanted: Type | None) -> Term:
        start = first_token(node.operator)
        if start.type != "ID" and start.text not in _DAG_OPERATOR_STARTS:
            hint = "parentheses always make a dag; they do not group"
            raise error("expected the operator of a dag", span_of(start), hint=hint)
        parts = [node.operator, *node.arguments]
        operands = [self.term(part.value) if part.value else UNSET for part in parts]
        names = tuple([part.name.text[1:] if part.name else None for part in parts])
        shape = DagShape(names, DagPlaces(node, tuple(node.arguments)))
        return folded(DagTerm(shape, operands, DAG, node), self.names.env)

    def _suffixed(
        self,
        node: tree.BitSelection | tree.Slice | tree.FieldAccess,
        wanted: Type | None,
        *,
        is_name: bool = False,
    ) -> Term:
        subject = (
            self.name(node.value, wanted) if is_name else self.term(node.value, wanted)
        )
        if isinstance(node, tree.FieldAccess):
            return self._field(subject, node)
        if isinstance(node, tree.Slice):
            return self._slice(subject, node)
        value, indices = subject.as_value(), self.indices(node.selection.pieces)
        if isinstance(subject.type, BitsType):
            width = subject.type.width
        else:
            width = 64 if isinstance(value, int) and subject.type is INT else 0
        if (
            not indices
            or max(indices) >= width
            or len(indices) > limits.BITS_WIDTH.most
        ):
            message = f"{brief(subject)} has type '{subject.type}' and lacks these bits"
            raise error(message, span_of(node.selection))
        bits = [bit_of(value, index, node) for index in reversed(indices)]
        return lift(make_bits(bits, node), UNTYPED)

    def _field(self, subject: Term, node: tree.FieldAccess) -> Term:
        name, value = node.field.text, subject.as_value()
        if isinstance(value, Record):
            tables = [value._declared]
        elif isinstance(subject.type, RecordType):
            tables = [lineage.fields for lineage in subject.type.classes]
        else:
            tables = []
        for fields in tables:
            if name in fields:
                access = FieldOf(name, (subject,), fields[name].type, node)
                found = access.fold(self.names.env)
                if isinstance(found, tuple):
                    self.names.database.spend(len(found), node)
                    return NarrowedList(found, access.type)
                return lift(found, access.type)
        hint = suggestion(name, [other for fields in tables for other in fields])
        if isinstance(node.value, Token) and value == node.value.text:
            hint = "right of '#' and in a def's name, a global name is only text"
        message = f"{brief(subject)} of type '{subject.type}' has no field '{name}'"
        raise error(message, span_of(node.field), hint=hint)

    def _slice(self, subject: Term, node: tree.Slice) -> Term:
        if not isinstance(subject.type, ListType):
            message = f"only a list has elements, and {brief(subject)} has type '{subject.type}'"
            raise error(message, span_of(node.value))
        parts = [self._slice_piece(piece) for piece in node.pieces]
        if len(parts) == 1 and parts[0].type is INT and not node.has_comma:
            return self._operation(
                _ELEMENT, (subject, parts[0]), subject.type.element, node
            )
        env = self.names.env
        lists = [
            folded(ListTerm(None, [part], _INTEGERS, node), env)
            if part.type is INT
            else part
            for part in parts
        ]
        indices = self._operation(_JOIN_LISTS, lists, _INTEGERS, node)
        return self._operation(_ELEMENTS, (subject, indices), subject.type, node)

    def _slice_piece(self, piece: tree.Piece) -> Term:
        if not isinstance(piece, tree.Interval):
            return self._index(piece, (INT, _INTEGERS))
        first, last = self._index(piece.first, (INT,)), self._index(piece.last, (INT,))
        ends = first, self._last(piece, last)
        return self._operation(_CLOSED_RANGE, ends, _INTEGERS, piece)

    def _index(self, node: Expression, allowed: tuple[Type, ...]) -> Term:
        term = self.term(node)
        if term.type not in allowed:
            message = (
                f"an index must be an int, but {brief(term)} has type '{term.type}'"
            )
            raise error(message, span_of(node))
        return term

    def _last(self, interval: tree.Interval, last: Term) -> Term:
        value = last.as_value()
        if not (interval.is_hyphenated and isinstance(value, int)):
            return last
        if value > 0:
            raise mistake("expected ',' or '...' before this number", interval.last)
        return Constant(-value, INT)

    def indices(self, pieces: Sequence[tree.Piece]) -> list[int]:
        """The numbers in a list of constant ranges, such as `7-4, 0`."""
        indices: list[int] = []
        for piece in pieces:
            if isinstance(piece, tree.Interval):
                first = _natural(self.term(piece.first), piece.first)
                last = _natural(self._last(piece, self.term(piece.last)), piece.last)
            else:
                first = last = _natural(self.term(piece), piece)
            if len(indices) + abs(last - first) >= limits.LIST_LENGTH.most:
                raise limits.LIST_LENGTH.exceeded(span_of(piece))
            self.names.database.spend(abs(last - first), piece)
            step = 1 if first <= last else -1
            indices += range(first, last + step, step)
        return indices

    def _paste(
        self, node: tree.Paste, wanted: Type | None, *, is_name: bool = False
    ) -> Term:
        first, *rest = node.parts
        head = self.name(first, wanted) if is_name else self.term(first, wanted)
        if isinstance(head.type, ListType):
            lists = [head, *[self.term(part, wanted) for part in rest]]
            for part, operator in zip(lists[1:], node.operators, strict=False):
                if not isinstance(part.type, ListType):
                    message = f"cannot paste {brief(part)} to a list: it is not a list"
                    raise error(message, span_of(operator))
            return (
                self._operation(_JOIN_LISTS, lists, head.type, node) if rest else head
            )
        parts = [head, *[self.name(part) for part in rest]]
        for index, (part, written) in enumerate(zip(parts, node.parts, strict=True)):
            if part.type is UNTYPED:
                raise error(
                    "cannot paste '?'", span_of(node.operators[max(index - 1, 0)])
                )
            if part.type is not STRING:
                cast = Cast(None, (part,), STRING, written)
                parts[index] = folded(cast, self.names.env)
        return self._operation(JOIN_STRINGS, parts, STRING, node)


def _literal(token: Token) -> Term:
    kind, text = token.type, token.text
    if kind == "QUOTED":
        return Constant(string_value(text), STRING)
    if kind == "CODE_BLOCK":
        return Constant(Code(text[2:-2]), STRING)
    if kind == "INTEGER":
        return Constant(integer_value(text), INT)
    if kind == "BINARY":
        if len(text) - 2 > limits.BITS_WIDTH.most:
            raise limits.BITS_WIDTH.exceeded(span_of(token))
        return Constant(Bits(tuple(map(int, text[:1:-1]))), bits_type(len(text) - 2))
    return UNSET if text == "?" else Constant(int(text == "true"), INT)


def _natural(term: Term, place: Place) -> int:
    value = term.as_value()
    if not isinstance(value, int) or term.type is BIT:
        raise mistake(f"a range needs a constant int, not {brief(term)}", place)
    if value < 0:
        raise mistake("a range cannot be negative", place)
    return value


def _common_element(items: Sequence[Term], node: tree.ListLiteral) -> Type | None:
    element = None
    for index, item in enumerate(items):
        if item.type is not element and item.type is not UNTYPED:
            joined = common_type(element, item.type) if element else item.type
            if joined is None:
                message = f"a list cannot hold both '{element}' and '{item.type}'"
                raise mistake(message, node.items[index], after(node))
            element = joined
    return element


def _check_elements(
    element: Type | None, wanted: Type, items: Sequence[Term], node: tree.ListLiteral
) -> None:
    if element is None or element.converts_to(wanted):
        return
    for item, written in zip(items, node.items, strict=True):
        if item.type is not UNTYPED and not item.type.converts_to(wanted):
            message = (
                f"a list of '{wanted}' cannot hold {brief(item)}, of type '{item.type}'"
            )
            raise mistake(message, written, after(node))
    raise mistake(f"expected a list of '{wanted}', not of '{element}'", node)


def _too_many_arguments(template: Template, first_extra: Place) -> DiagnosticError:
    count = len(template.parameters)
    return error(
        f"too many arguments: '{template.name}' takes {count}",
        span_of(first_extra),
        notes=[Note(f"'{template.name}' is defined here", span_of(template.place))],
    )
