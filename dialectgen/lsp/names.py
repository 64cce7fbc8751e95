"""What each name refers to, in a root file and all that it includes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from dialectgen.lsp.brackets import open_brackets, opener_of
from dialectgen.lsp.outline import RECORDS, Outline, Scope, Symbol
from dialectgen.tablegen.syntax.tree import span_of

_TYPES = ("class", "deftype")
_VALUES = ("def", "defm", "defset", "defvar")


class Names:
    """`computed` finds the scope of a def whose name only evaluation knows."""

    def __init__(
        self, outlines: Sequence[Outline], computed: Callable[[str], Scope | None]
    ) -> None:
        self.outlines = outlines
        self._computed = computed
        self.types = self._table(*_TYPES)
        self.multiclasses = self._table("multiclass")
        self.values = self._table(*_VALUES)

    def _table(self, *kinds: str) -> dict[str, Symbol]:
        found: dict[str, Symbol] = {}
        for symbol in (s for o in self.outlines for s in o.globals if s.kind in kinds):
            known = found.get(symbol.name)
            if known is None or _rank(symbol) > _rank(known):
                found[symbol.name] = symbol
        return found

    def resolve(self, outline: Outline, index: int) -> Symbol | None:
        token, role = outline.tokens[index], outline.roles.get(index)
        name, scope = token.text, outline.scope_at(token.start)
        before, after = outline.text(index - 1), outline.text(index + 1)
        if token.type == "VARNAME":
            return self._operand(outline, index, scope)
        if declared := outline.declared.get(index):
            return self._first_declaration(declared)
        if role == "let":
            return _named(self.settable(scope), name)
        if before == ".":
            return self._member(outline, index)
        if role == "type" and token in scope.parents:
            return self.parent(scope, name)
        applied = outline.text(index - 2) if before == "<" else ""
        if (
            role == "type"
            or after == "<"
            or applied in ("list", "]")
            or applied[:1] == "!"
        ):
            return self.types.get(name)
        if after == "=":
            brackets = open_brackets(outline, index)
            owner = self.callee(outline, brackets[0].at) if brackets else None
            return _named(owner.parameters, name) if owner else None
        if local := _named(self.visible(scope, token.start), name):
            return local
        if role == "name" and not open_brackets(outline, index):
            return None
        found = self.values.get(name)
        if before == "#" and after != "." and not _may_be_list(found):
            return None  # Pasted to a string, a global name is only text.
        return found or self._made(name)

    def _made(self, name: str) -> Symbol | None:
        scope = self._computed(name)
        if scope and scope.outer and scope.symbol:
            head, span = scope.symbol.head, scope.symbol.span
            return Symbol(name, "computed", span, scope.outer, head, own=scope)
        return None

    def _first_declaration(self, symbol: Symbol) -> Symbol:
        """A class may be announced, a field declared again, and a def be in two branches."""
        if symbol.kind == "field":
            return _named(self.fields(symbol.scope), symbol.name) or symbol
        if symbol not in symbol.scope.outline.globals:
            return symbol
        tables = (self.types, self.multiclasses, self.values)
        found = (table.get(symbol.name) for table in tables)
        return next((s for s in found if s and s.kind == symbol.kind), symbol)

    def parent(self, scope: Scope, name: str) -> Symbol | None:
        takes_multiclass = scope.kind in ("defm", "multiclass")
        return (
            self.multiclasses.get(name) if takes_multiclass else None
        ) or self.types.get(name)

    def callee(self, outline: Outline, bracket: int) -> Scope | None:
        """The class or multiclass whose arguments open at the token `bracket`."""
        if (
            bracket < 1
            or outline.text(bracket) != "<"
            or bracket - 1 in outline.declared
        ):
            return None
        symbol = self.resolve(outline, bracket - 1)
        return symbol.own if symbol else None

    def lineage(self, scope: Scope) -> list[Scope]:
        """`scope`, then what it derives from, the nearest first."""
        found = [scope]
        for each in found:
            for token in each.parents:
                parent = self.parent(each, token.text)
                if parent and parent.own and parent.own not in found:
                    found.append(parent.own)
        return found

    def fields(self, scope: Scope) -> Iterator[Symbol]:
        """Those of the most general classes first."""
        for each in reversed(self.lineage(scope)):
            yield from (symbol for symbol in each.symbols if symbol.kind == "field")

    def settable(self, scope: Scope) -> Iterator[Symbol]:
        """The fields that a `let` in `scope` can set."""
        pending, seen = [scope], set()
        while pending:
            for inner in pending.pop().inwards():
                if inner.kind in RECORDS and inner not in seen:
                    seen.add(inner)
                    yield from self.fields(inner)
                    pending += (
                        s for s in self.lineage(inner) if s.kind == "multiclass"
                    )

    def visible(self, scope: Scope, offset: int) -> Iterator[Symbol]:
        """The local names at `offset`, each before those that it hides."""
        for each in scope.outwards():
            known = [s for s in each.symbols if _is_known(s, offset)]
            yield from (s for s in reversed(known) if s.kind in ("defvar", "variable"))
            if each.kind in ("class", "def"):
                yield from self._fields_at(each, offset)
            yield from (s for s in known if s.kind == "parameter")

    def _fields_at(self, scope: Scope, offset: int) -> Iterator[Symbol]:
        """A parent's fields are there once its arguments have been read."""
        tokens = scope.outline.tokens
        in_body = scope.brace is not None and offset > tokens[scope.brace].start
        started = [token for token in scope.parents if token.start <= offset]
        for token in started if in_body else started[:-1]:
            parent = self.parent(scope, token.text)
            yield from self.fields(parent.own) if parent and parent.own else ()
        yield from (
            s for s in scope.symbols if s.kind == "field" and s.span.end < offset
        )

    def members(self, outline: Outline, last: int) -> list[Symbol] | None:
        """The fields of the value that ends at the token `last`, if its text shows them."""
        scope = self._class_of(outline, last)
        return list(self.fields(scope)) if scope else None

    def _class_of(self, outline: Outline, last: int) -> Scope | None:
        if outline.text(last) == ")":  # The type of `!cast<T>(...)`.
            before = opener_of(outline, last) - 1
            last = before - 1 if outline.text(before) == ">" else -1
        elif outline.text(last) in (">", "]"):
            last = opener_of(outline, last) - 1
        if last < 0 or outline.tokens[last].type != "ID":
            return None
        symbol = self.resolve(outline, last)
        if symbol and symbol.kind == "variable" and symbol.scope.kind != "!foldl":
            items = outline.index_before(symbol.span.end) + 2  # As in `x = items in`.
            is_plain = outline.text(items + 1) in (",", "in") and items < last
            return self._class_of(outline, items) if is_plain else None
        if symbol and symbol.type:
            symbol = self.types.get(element_of(symbol.type))
        return symbol.own if symbol else None

    def _member(self, outline: Outline, index: int) -> Symbol | None:
        name = outline.text(index)
        if found := _named(self.members(outline, index - 2) or (), name):
            return found
        candidates = {
            self._first_declaration(s) for s in self.all_fields if s.name == name
        }
        return candidates.pop() if len(candidates) == 1 else None

    @cached_property
    def all_fields(self) -> list[Symbol]:
        declared = (s for outline in self.outlines for s in outline.declared.values())
        return [symbol for symbol in declared if symbol.kind == "field"]

    def operands(self, scope: Scope) -> list[Symbol]:
        """The `$names` of a record, its classes and its op classes, each where it is bound."""
        records, found = [scope.record] if scope.record else [], []
        for record in records:
            above = [*self.lineage(record)[1:], *self._superclass(record)]
            records += (each for each in above if each not in records)
        for record in reversed(records):
            outline = record.outline
            for index in outline.indices_in(record):
                if outline.tokens[index].type == "VARNAME":
                    found.append(_operand_at(outline, index, record))
        # `I32:$x` binds the name, where a bare `$x` only may.
        found.sort(key=lambda symbol: symbol.head == symbol.span)
        return list({s.name: s for s in reversed(found)}.values())[::-1]

    def _superclass(self, record: Scope) -> Iterator[Scope]:
        outline = record.outline
        for index in outline.indices.get("superclass", ()):
            owner = outline.scope_at(outline.tokens[index].start)
            if outline.roles.get(index) == "let" and owner in record.outwards():
                symbol = self.values.get(outline.text(index + 2))
                yield from [symbol.own] if symbol and symbol.own else ()

    def _operand(self, outline: Outline, index: int, scope: Scope) -> Symbol:
        found = _named(self.operands(scope), outline.text(index))
        return found or _operand_at(outline, index, scope)


def element_of(type_: str) -> str:
    return type_.replace("list<", "").rstrip(">")


def is_same(one: Symbol | None, other: Symbol) -> bool:
    return one is not None and (one.name, one.span) == (other.name, other.span)


def _operand_at(outline: Outline, index: int, scope: Scope) -> Symbol:
    span = span_of(outline.tokens[index])
    head = span
    if outline.text(index - 1) == ":" and (brackets := open_brackets(outline, index)):
        first = brackets[0].item + (
            brackets[0].commas == 0 and index > brackets[0].item + 2
        )
        head = span._replace(start=outline.tokens[first].start)
    return Symbol(span.text, "operand", span, scope, head)


def _named(symbols: Iterable[Symbol], name: str) -> Symbol | None:
    return next((symbol for symbol in symbols if symbol.name == name), None)


def _is_known(symbol: Symbol, offset: int) -> bool:
    """A variable is not known in its own value, which may name one that it hides."""
    return max(symbol.head.end, symbol.known_from) <= offset


def _may_be_list(symbol: Symbol | None) -> bool:
    if symbol is None or symbol.kind not in ("defvar", "defset"):
        return False
    return (
        symbol.kind == "defset"
        or symbol.head.text.partition("=")[2].lstrip()[:1] in "[!"
    )


def _rank(symbol: Symbol) -> tuple[bool, bool]:
    """A class's definition beats its announcement, and a def the prefix of a defm."""
    own = symbol.own
    is_full = symbol.kind == "class" and own and (own.symbols or own.parents)
    return bool(is_full), symbol.kind != "defm"
