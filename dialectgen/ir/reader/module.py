"""Reading a whole module from LLVM's own print of it."""

import re
from collections import defaultdict

from llvmlite import ir
from llvmlite.ir._utils import NameScope

from dialectgen.diagnostics import Source, Span
from dialectgen.diagnostics.messages import error
from dialectgen.ir.core.locations import ORIGIN
from dialectgen.ir.core.metadata import DebugNode, InlineMetadata, TupleNode
from dialectgen.ir.core.modules import ReadModule
from dialectgen.ir.core.spelling import name_of, unquoted
from dialectgen.ir.core.text_holes import hole
from dialectgen.ir.outline import Outline
from dialectgen.ir.reader.globals import GlobalReader
from dialectgen.ir.reader.origins import Origin
from dialectgen.ir.reader.scope import by_precedence
from dialectgen.ir.reader.tokens import UnreadableError, joined
from dialectgen.ir.reader.types import METADATA
from dialectgen.ir.reader.values import text_or_bytes

_GLOBAL_NAME = re.compile(r'"[^"]*"|(@"[^"]*"|@[-\w.$]+)')
_NODE = re.compile(r"(!\d+) = (distinct )?!(\w*)")
_INTEGER = re.compile(r"-?\d{1,40}")
_NULL = ir.Constant(METADATA, None)
_FIELD_WORDS = {"null": None, "true": True, "false": False}

_Field = ir.Value | ir.DIToken | str | int | None


def build_module(printed: str, source: Source) -> ReadModule:
    """The module that LLVM printed as `printed`, after reading `source`."""
    reader = _ModuleReader(printed, source)
    try:
        return reader.read()
    except UnreadableError as failure:
        span = reader.current_span()
        prefix = "" if span else f"cannot read {source.path}: "
        raise error(f"{prefix}{failure}", span) from None


class _ModuleReader(GlobalReader):
    module: ReadModule

    def __init__(self, printed: str, source: Source) -> None:
        super().__init__(ReadModule(source.path))
        self._outlines = Outline(source), Outline(Source("", printed))
        self._lines: dict[str, list[str]] = defaultdict(list)
        self._bodies: dict[str, list[str]] = {}
        self._sort_lines(printed)

    def current_span(self) -> Span | None:
        if self.origin is None or self.statement is None:
            return self.origin.heading() if self.origin else None
        return self.origin.instruction(self.statement)

    def _sort_lines(self, printed: str) -> None:
        """Groups top-level lines by their first character, and bodies by their heading."""
        # LLVM indents the further lines of one instruction more, and escapes newlines.
        unfolded = printed.replace("\n     ", " ").replace("\n  ]", " ]")
        unfolded = re.sub(r"\n    (?!#dbg_)", " ", unfolded)
        lines = filter(None, unfolded.split("\n"))
        for line in lines:
            is_function = line.startswith(("define ", "declare "))
            self._lines["@" if is_function else line[0]].append(line)
            if line.startswith("define "):
                self._bodies[line] = list(iter(lines.__next__, "}"))

    def read(self) -> ReadModule:
        lines = self._lines
        structs = {self._struct(line) for line in lines.pop("%", ())}
        for line in lines.pop("a", ()):
            self._attribute_group(line)
        for first in "stm$":
            for line in lines.pop(first, ()):
                self._header(line)
        nodes = [self._declare_node(line) for line in lines["!"]]
        origins = self._globals(lines.pop("@", []))
        self.origin = None
        for node, line in zip(nodes, lines.pop("!"), strict=True):
            self._metadata_line(node, line)
        for token, (line, origin) in origins.items():
            if line in self._bodies:
                self.body(self.scopes[token], self._bodies.pop(line), origin)
        for scope in self.scopes.values():
            scope.name_values()
        self.origin = None
        self._check_nothing_is_lost(structs)
        return self.module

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

    def _globals(self, lines: list[str]) -> dict[str, tuple[str, Origin]]:
        """Reads all but the bodies. Returns each global's line and origin, by its token."""
        found = {_global_token(line): line for line in lines}
        names = NameScope()
        self.names = {
            token: names.register(name_of(token), True)
            for token, _ in by_precedence(list(found.items()))
        }
        origins, unfinished = {}, []
        for token, line in found.items():
            self.origin = origin = Origin(token, *self._outlines)
            self.start(line)
            value, finish = (
                self.variable_or_alias() if line[0] == "@" else self.function()
            )
            setattr(value, ORIGIN, (origin.heading, 0))
            if token[1].isdigit():
                value._unnamed = value.name, int(token[1:])
            self.globals[token], origins[token] = value, (line, origin)
            unfinished.append((origin, self.tokens, finish))
        for self.origin, self.tokens, finish in unfinished:
            finish()
            self.finish()
        return origins

    def _declare_node(self, line: str) -> TupleNode | DebugNode | None:
        """An empty node, for others to refer to. None if `line` is named metadata."""
        found = _NODE.match(line)
        if found is None:
            return None
        token, distinct, kind = found.groups()
        node = object.__new__(DebugNode) if kind else object.__new__(TupleNode)
        node.parent, node.type = self.module, METADATA
        # llvmlite numbers a new node by the length of this list.
        node._name = str(len(self.module.metadata))
        node.is_distinct = bool(distinct)
        self.module.metadata.append(node)
        self.nodes[token] = node
        return node

    def _metadata_line(self, node: TupleNode | DebugNode | None, line: str) -> None:
        self.start(line)
        name = self.tokens.pop()[1:]
        self.expect("=")
        self.accept("distinct")
        kind = self.tokens.pop()[1:]
        if isinstance(node, DebugNode):
            node.kind, node.operands = kind, tuple(self._fields())
        elif node is not None:
            node.operands = tuple(self._node_operands())
        else:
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
        if token in self.nodes:
            return self.nodes[token]
        if token in _FIELD_WORDS:
            return _FIELD_WORDS[token]
        if _INTEGER.fullmatch(token):
            return int(token)
        if token[0] == '"' and isinstance(text := text_or_bytes(token), str):
            return text
        return ir.DIToken(token)


def _global_token(line: str) -> str:
    return next(found[1] for found in _GLOBAL_NAME.finditer(line) if found[1])
