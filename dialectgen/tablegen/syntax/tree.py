"""The syntax tree. A node's fields are in source order, so its ends give its span."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias, Union

from dialectgen.diagnostics import Diagnostic, Source, Span


class Token:
    """`type` names a terminal of grammar.lark. Keywords and marks are known by `text`."""

    __slots__ = ("source", "start", "text", "type")
    type: str
    text: str
    source: Source
    start: int


Expression: TypeAlias = Union[
    Token,
    "Strings",
    "ClassReference",
    "ListLiteral",
    "Braces",
    "DagLiteral",
    "Bang",
    "BitSelection",
    "Slice",
    "FieldAccess",
    "Paste",
]
TypeName: TypeAlias = Union[Token, "AppliedType"]
Piece: TypeAlias = Union[Expression, "Interval"]
Place: TypeAlias = Token | Sequence[object]
"""A token or a node, kept so that its span can be worked out if anyone asks."""


class AppliedType(NamedTuple):
    keyword: Token
    argument: TypeName
    close: Token


class Interval(NamedTuple):
    first: Expression
    last: Expression
    is_hyphenated: bool
    """The hyphen was read as the sign of `last`."""


class Strings(NamedTuple):
    parts: list[Token]


class NamedArgument(NamedTuple):
    name: Expression
    value: Expression


class ClassReference(NamedTuple):
    name: Token
    arguments: Sequence[Expression | NamedArgument]
    close: Token | None


class ListLiteral(NamedTuple):
    open: Token
    items: Sequence[Expression]
    element_type: TypeName | None
    close: Token


class Braces(NamedTuple):
    """A `bits` value or, after `foreach`, a list of ranges."""

    open: Token
    pieces: Sequence[Piece]
    close: Token


class DagArgument(NamedTuple):
    value: Expression | None
    name: Token | None


class DagLiteral(NamedTuple):
    open: Token
    operator: DagArgument
    arguments: Sequence[DagArgument]
    close: Token


class Bang(NamedTuple):
    operator: Token
    type: TypeName | None
    operands: Sequence[Expression]
    close: Token


class BitSelection(NamedTuple):
    value: Expression
    selection: Braces


class Slice(NamedTuple):
    value: Expression
    open: Token
    pieces: Sequence[Piece]
    has_comma: bool
    close: Token


class FieldAccess(NamedTuple):
    value: Expression
    field: Token


class Paste(NamedTuple):
    parts: deque[Expression]
    operators: deque[Token]
    """As many as `parts` when the last one trails."""


class Declaration(NamedTuple):
    has_field_keyword: bool
    type: TypeName
    name: Token
    value: Expression | None


class Binding(NamedTuple):
    name: Token
    bits: Sequence[Piece] | None
    value: Expression


class Defvar(NamedTuple):
    keyword: Token
    name: Token
    value: Expression


class Assert(NamedTuple):
    keyword: Token
    condition: Expression
    message: Expression


class Dump(NamedTuple):
    keyword: Token
    message: Expression


Item: TypeAlias = Declaration | Binding | Defvar | Assert | Dump


class Block(NamedTuple):
    statements: list["Statement"]
    has_braces: bool


class Class(NamedTuple):
    keyword: Token
    name: Token
    parameters: list[Declaration]
    parents: list[ClassReference]
    items: list[Item]


class Def(NamedTuple):
    keyword: Token
    name: Expression | None
    parents: list[ClassReference]
    items: list[Item]


class Defm(NamedTuple):
    keyword: Token
    name: Expression | None
    parents: list[ClassReference]


class Multiclass(NamedTuple):
    keyword: Token
    name: Token
    parameters: list[Declaration]
    parents: list[ClassReference]
    statements: list["Statement"]
    close: Token


class Defset(NamedTuple):
    keyword: Token
    type: TypeName
    name: Token
    statements: list["Statement"]


class Deftype(NamedTuple):
    keyword: Token
    name: Token
    type: TypeName


class Foreach(NamedTuple):
    keyword: Token
    name: Token
    values: Piece
    body: Block


class If(NamedTuple):
    keyword: Token
    condition: Expression
    then: Block
    otherwise: Block | None


class Let(NamedTuple):
    keyword: Token
    bindings: list[Binding]
    body: Block


class Broken(NamedTuple):
    """Stands where a statement did not parse. `skipped` is all of its text."""

    diagnostic: Diagnostic
    skipped: list[Token]


class BrokenToken(Token):
    """Takes the place of a broken statement's tokens, so that parsing can go on."""

    __slots__ = ("statement",)
    statement: Broken


Statement: TypeAlias = (
    Class
    | Def
    | Defm
    | Multiclass
    | Defset
    | Deftype
    | Foreach
    | If
    | Let
    | Defvar
    | Assert
    | Dump
    | Broken
)


def tokens_of(place: object, *, backwards: bool = False) -> Iterator[Token]:
    """The tokens that a node has kept."""
    pending = [place]
    while pending:
        node = pending.pop()
        if isinstance(node, Token):
            yield node
        elif isinstance(node, Paste):
            pending.extend(node.parts if backwards else reversed(node.parts))
        elif isinstance(node, tuple | list):
            pending.extend(node if backwards else reversed(node))


def first_token(place: Place, *, backwards: bool = False) -> Token:
    # It mostly lies straight down one edge, which is quicker than a walk.
    node: object = place
    while not isinstance(node, Token):
        if isinstance(node, Paste):
            node = node.parts
        elif isinstance(node, DagArgument) and not (node.value and node.name):
            node = node.value or node.name
        elif isinstance(node, (tuple, list)) and node:
            node = node[-backwards]
        else:
            return next(tokens_of(place, backwards=backwards))
    return node


def span_of(place: Place) -> Span:
    if isinstance(place, Token):
        return Span(place.source, place.start, place.start + len(place.text))
    first, last = first_token(place), first_token(place, backwards=True)
    if last.source is not first.source:
        last = first
    return Span(first.source, first.start, last.start + len(last.text))
