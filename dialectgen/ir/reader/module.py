"""Reading a whole module from LLVM's own print of it."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from llvmlite.ir._utils import NameScope

from dialectgen.diagnostics import Source, Span
from dialectgen.diagnostics.messages import error
from dialectgen.ir.core.locations import ORIGIN
from dialectgen.ir.core.metadata import DebugNode, InlineMetadata, TupleNode
from dialectgen.ir.core.modules import ReadGlobal, ReadModule
from dialectgen.ir.core.spelling import name_of, unquoted
from dialectgen.ir.core.text_holes import hole
from dialectgen.ir.core.unread import Body, Unread, read_operands
from dialectgen.ir.gc_pause import collector_paused
from dialectgen.ir.outline import Outline
from dialectgen.ir.reader.globals import GlobalReader
from dialectgen.ir.reader.origins import Origin
from dialectgen.ir.reader.scope import Scope, by_precedence
from dialectgen.ir.reader.tokens import MOST_NESTING, UnreadableError, joined
from dialectgen.ir.reader.types import METADATA
from dialectgen.ir.reader.values import names_node, text_or_bytes

_GLOBAL_NAME = re.compile(r'"[^"]*"|(@"[^"]*"|@[-\w.$]+)')
_NODE = re.compile(r"!(\d+) = (distinct )?!(\w*)(.*)")
_BLOCK_ADDRESS = re.compile(r'blockaddress\((@"[^"]*"|@[-\w.$]+)')
_MADE_UP_NAME = re.compile(r"[%\n]\.\d")
_SHORTEST_TOO_DEEP = 4 * MOST_NESTING  # No level takes less than `{ ` and ` }`.
_LONG_LINE = re.compile(rf"\n.{{{_SHORTEST_TOO_DEEP},}}")
_FOLD = re.compile(r"\n     |\n  (?=\])|\n    (?!#dbg_)")
_INTEGER = re.compile(r"-?\d{1,40}")
_NULL = ir.Constant(METADATA, None)
_FIELD_WORDS = {"null": None, "true": True, "false": False}

_Field = ir.Value | ir.DIToken | str | int | None


def build_module(printed: str, source: Source) -> ReadModule:
    """The module that LLVM printed as `printed`, after reading `source`."""
    reader = _ModuleReader(printed, source)
    with reader.reporting():
        return reader.read()


class _Remainder(Unread):
    def __init__(self, reader: "_ModuleReader", printed: str) -> None:
        super().__init__(printed)
        self._reader = reader

    def _read_body(self, function: ir.Function, body: Body) -> None:
        scope = Scope(function)
        scope.values.update(body.arguments)
        # An instruction's type may follow from an argument's, as that was.
        types = {each: each.type for each in body.arguments.values()}
        try:
            for argument, type_ in zip(types, body.types, strict=True):
                argument.type = type_
            with self._reader.reporting(), collector_paused():
                self._reader.read_body(
                    self.tokens[function], scope, body.start, body.end
                )
        finally:
            for argument, type_ in types.items():
                argument.type = type_
        vars(function).setdefault("scope", scope.names)
        vars(function).setdefault("blocks", scope.blocks)

    def _node(self, number: int) -> ir.NamedValue:
        return self._reader.node(number)

    def operands(self, text: str) -> tuple[Any, ...]:
        try:
            return self._reader.operands(text)
        except UnreadableError:
            with self._reader.reporting():
                raise


class _ModuleReader(GlobalReader):
    module: ReadModule

    def __init__(self, printed: str, source: Source) -> None:
        super().__init__(ReadModule(source.path))
        self._printed = printed
        self._outlines = Outline(source), Outline(Source("", printed))
        self._origins: dict[str, Origin] = {}
        self._lines: dict[str, list[str]] = defaultdict(list)
        self._bodies: dict[str, tuple[int, int]] = {}
        self._unread = _Remainder(self, printed)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        self.origin, self.statement, self._depth = None, None, 0
        try:
            yield
        except UnreadableError as failure:
            span = self.current_span()
            prefix = "" if span else f"cannot read {self._outlines[0].source.path}: "
            raise error(f"{prefix}{failure}", span) from None

    def current_span(self) -> Span | None:
        if self.origin is None or self.statement is None:
            return self.origin.heading() if self.origin else None
        return self.origin.instruction(self.statement)

    def _sort_lines(self, end: int) -> None:
        """Groups top-level lines by their first character, and finds the bodies."""
        text, start = self._printed, 0
        while start < end:
            stop = text.find("\n", start)
            stop = end if stop < 0 else stop
            if line := text[start:stop]:
                is_function = line.startswith(("define ", "declare "))
                self._lines["@" if is_function else line[0]].append(line)
            if line.startswith("define "):
                closing = text.index("\n}\n", stop)
                self._bodies[_global_token(line)] = stop, closing
                stop = closing + 2
            start = stop + 1

    def read(self) -> ReadModule:
        lines, unread = self._lines, self._unread
        # LLVM prints the numbered nodes last.
        first_node = self._printed.find("\n!0 = ")
        first_node = len(self._printed) if first_node < 0 else first_node
        self._sort_lines(first_node)
        structs = {self._struct(line) for line in lines.pop("%", ())}
        unread.attribute_groups = lines.pop("a", [])
        for line in unread.attribute_groups:
            self._attribute_group(line)
        for first in "stm$":
            for line in lines.pop(first, ()):
                self._header(line)
        unread.node_lines = list(filter(None, self._printed[first_node:].split("\n")))
        self._globals(lines.pop("@", []))
        self.origin = None
        for line in lines.pop("!", ()):
            self._named_metadata(line)
        for number, line in enumerate(unread.node_lines):
            # These may name a global, or a struct that LLVM did not print.
            if "@" in line or "%" in line or _may_be_too_deep(line):
                read_operands(self.node(number))
        self._read_or_leave_bodies()
        self.origin = None
        self._check_nothing_is_lost(structs)
        unread.structs = self._context.identified_types.copy()
        for token, value in self.globals.items():
            assert isinstance(value, ReadGlobal)
            unread.tokens[value], value._unread = token, unread
        self.module._unread = unread
        del self.module.metadata
        return self.module

    def _read_or_leave_bodies(self) -> None:
        # A block's address holds the block itself, whoever takes it.
        addressed = set(_BLOCK_ADDRESS.findall(self._printed))
        for token, scope in self.scopes.items():
            if token not in self._bodies:
                scope.name_values()
                continue
            start, end = self._bodies[token]
            if token in addressed or _is_urgent(self._printed[start:end], scope):
                self.read_body(token, scope, start, end)
                continue
            scope.name_values()
            function = scope.function
            arguments = dict(zip(scope.values, function.args, strict=True))
            types = list(function.ftype.args)
            self._unread.bodies[function] = Body(start, end, arguments, types)
            del vars(function)["blocks"], vars(function)["scope"]
        self.scopes = {
            token: self.scopes[token] for token in addressed & self.scopes.keys()
        }

    def read_body(self, token: str, scope: Scope, start: int, end: int) -> None:
        # LLVM indents the further lines of one instruction more, and escapes newlines.
        lines = _FOLD.sub(" ", self._printed[start:end]).split("\n")
        self.body(scope, filter(None, lines), self._origins[token])
        scope.name_values()

    def _check_nothing_is_lost(self, structs: set[str]) -> None:
        for first, others in self._lines.items():
            if first != ";":
                raise UnreadableError(f"'{others[0]}' is not supported")
        if self.module.context.identified_types.keys() - structs:
            raise UnreadableError("a struct that only metadata uses must have a name")

    def _struct(self, line: str) -> str:
        """Reads a struct's definition, and returns its name."""
        self.start(line)
        struct = self.struct(self.tokens.pop())
        self.expect("=", "type")
        if not self.accept("opaque"):
            body = self.type()
            assert isinstance(body, ir.LiteralStructType)
            struct.elements, struct.packed = body.elements, body.packed
        self.finish()
        return struct.name

    def _attribute_group(self, line: str) -> None:
        self.start(line)
        self.expect("attributes")
        group = self.attribute_groups[self.tokens.pop()] = []
        self.expect("=", "{")
        while not self.accept("}"):
            group.append(self.attribute())

    def _header(self, line: str) -> None:
        self.start(line)
        match self.tokens[:0:-1]:
            case ["source_filename", "=", name]:
                # llvmlite has LLVM call all text "<string>".
                if name != '"<string>"':
                    self.module.source_filename = unquoted(name)
            case ["target", "triple", "=", triple]:
                self.module.triple = unquoted(triple)
            case ["target", "datalayout", "=", layout]:
                self.module.data_layout = unquoted(layout)
            case ["module", "asm", text]:
                self.module.inline_assembly.append(unquoted(text))
            case [name, "=", "comdat", kind]:
                self.module.comdats[name_of(name)] = kind
            case _:
                raise UnreadableError(f"'{line}' is not supported")

    def _globals(self, lines: list[str]) -> None:
        """Reads all but the bodies."""
        found = {_global_token(line): line for line in lines}
        names = NameScope()
        self.names = {
            token: names.register(name_of(token), True)
            for token, _ in by_precedence(list(found.items()))
        }
        unfinished = []
        for token, line in found.items():
            self.origin = origin = Origin(token, *self._outlines)
            self.start(line)
            value, finish = (
                self.variable_or_alias() if line[0] == "@" else self.function()
            )
            setattr(value, ORIGIN, (origin.heading, 0))
            if token[1].isdigit():
                value._unnamed = value.name, int(token[1:])
            self.globals[token], self._origins[token] = value, origin
            unfinished.append((origin, self.tokens, finish))
        for self.origin, self.tokens, finish in unfinished:
            finish()
            self.finish()

    def node(self, number: int) -> ir.NamedValue:
        """The node of that number. A new one has its operands still unread."""
        nodes = self._unread.nodes
        if number not in nodes:
            found = _NODE.match(self._unread.node_lines[number])
            assert found is not None
            name, distinct, kind, text = found.groups()
            node = object.__new__(DebugNode) if kind else object.__new__(TupleNode)
            node.parent, node.type, node._unread = self.module, METADATA, self._unread
            node._name, node.is_distinct, node._text = name, bool(distinct), text
            if isinstance(node, DebugNode):
                node.kind = sys.intern(kind)
            nodes[number] = node
        return nodes[number]

    def operands(self, text: str) -> tuple[Any, ...]:
        self.start(text)
        operands = tuple(self._fields() if text[0] == "(" else self._node_operands())
        self.finish()
        return operands

    def _named_metadata(self, line: str) -> None:
        self.start(line)
        name = self.tokens.pop()[1:]
        self.expect("=", "!")
        self.module.add_named_metadata(name).operands = self._node_operands()
        self.finish()

    def _node_operands(self) -> list[ir.Value]:
        self.expect("{")
        operands = []
        while self.before("}"):
            operands.append(self.metadata())
        return operands

    def _fields(self) -> list[tuple[str, _Field]]:
        self.expect("(")
        fields = []
        while self.before(")"):
            key = self.tokens.pop()
            self.expect(":")
            fields.append((key, self._field()))
        return fields

    def _field(self) -> _Field:
        tokens = self.tokens
        if tokens[-2] in (",", ")"):
            return self._simple_field(tokens.pop())
        if tokens[-1] == "{":
            return self._field_list()
        if tokens[-1][0] == "!" or self.at_type():
            value = self.metadata()
            if isinstance(value, ir.Constant | InlineMetadata):
                return value
            return InlineMetadata(self.module, "{0}", [value])  # It needs its type.
        words = []
        while tokens[-1] not in (",", ")"):
            words.append(tokens.pop())
        return ir.DIToken(joined(words))

    def _field_list(self) -> InlineMetadata:
        operands: list[ir.Value] = []
        items = [
            "null" if each == _NULL else hole(operands, each)
            for each in self._node_operands()
        ]
        return InlineMetadata(self.module, "{{" + ", ".join(items) + "}}", operands)

    def _simple_field(self, token: str) -> _Field:
        if names_node(token):
            return self.node(int(token[1:]))
        if token in _FIELD_WORDS:
            return _FIELD_WORDS[token]
        if _INTEGER.fullmatch(token):
            return int(token)
        if token[0] == '"' and isinstance(text := text_or_bytes(token), str):
            return text
        return ir.DIToken(token)


def _global_token(line: str) -> str:
    return next(found[1] for found in _GLOBAL_NAME.finditer(line) if found[1])


def _is_urgent(body: str, scope: Scope) -> bool:
    """Whether a body may be refused, or have the name that a numbered argument would get."""
    if any(map(_may_be_too_deep, _LONG_LINE.findall(body))):
        return True
    has_numbered = any(token[1].isdigit() for token in scope.values)
    return (
        has_numbered
        and ("%." in body or "\n." in body)
        and bool(_MADE_UP_NAME.search(body))
    )


def _may_be_too_deep(line: str) -> bool:
    return (
        len(line) >= _SHORTEST_TOO_DEEP and sum(map(line.count, "([{<")) > MOST_NESTING
    )
