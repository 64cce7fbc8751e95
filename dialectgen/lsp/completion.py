"""What can be written at a place."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dialectgen.diagnostics import DiagnosticError, Span
from dialectgen.lsp.brackets import Bracket, assigned_name, open_brackets
from dialectgen.lsp.names import element_of
from dialectgen.lsp.outline import RECORDS, Symbol
from dialectgen.lsp.signatures import argument_number
from dialectgen.lsp.workspace import Workspace
from dialectgen.tablegen import Record, Records
from dialectgen.tablegen.files import include_candidates
from dialectgen.tablegen.operators.typing_rules import RULES
from dialectgen.tablegen.syntax.lexer import (
    OUTER_KEYWORDS,
    STATEMENT_KEYWORDS,
    TYPE_KEYWORDS,
)
from dialectgen.tablegen.syntax.preprocessor import comment_end
from dialectgen.tablegen.syntax.tree import span_of

_INCLUDE = re.compile(r'\s*include\s*"([^"]*/)?([^"/]*)')
_WORD_SO_FAR = re.compile(r"[$!]?\w*$", re.ASCII)
_COMMENT_START = re.compile(r"//[^\n]*|/\*")
_KEEPS_TYPE = ("!listconcat", "!listremove", "!if", "!cond")
_CONSTRAINTS = ("Constraint", "Type", "MetaType", "EnumCase")
_NEVER_IN_DAGS = (
    "Dialect",
    "DeclarativePattern",
    "Pass",
    "TraitProperty",
    "OpClassBase",
)


class Candidate(NamedTuple):
    text: str
    kind: str
    """As a symbol's, or keyword, operator, file or folder."""
    detail: str = ""


def complete(
    workspace: Workspace, path: Path, offset: int
) -> tuple[Span, list[Candidate]]:
    """The text that a candidate replaces, and the candidates, the likeliest first."""
    source = workspace.outline(path).source
    line = source.text[source.line_span(source.line_at(offset)).start : offset]
    if include := _INCLUDE.fullmatch(line):
        start = offset - len(include[2])
        found = _paths(workspace, path, include[1] or "")
    else:
        word = _WORD_SO_FAR.search(line[-200:])
        start = offset - len(word[0] if word else "")
        found = _Place(workspace, path, start).candidates(source.text[start:offset])
    unique: dict[str, Candidate] = {}
    for each in found:
        unique.setdefault(each.text, each)
    return Span(source, start, offset), list(unique.values())


def _paths(workspace: Workspace, path: Path, folder: str) -> Iterator[Candidate]:
    folders = [Path(each) for each in workspace.project(path).include_dirs]
    # The last is the working folder, which is the editor's and not the build's.
    for parent in include_candidates(folder, path, folders)[:-1] or [Path(folder)]:
        with suppress(OSError, ValueError):
            for each in sorted(parent.iterdir()):
                if each.is_dir() and each.name[0] not in "._":
                    yield Candidate(f"{each.name}/", "folder")
                elif each.suffix == ".td" and each.resolve() != path:
                    yield Candidate(each.name, "file", str(each))


def _offered(symbols: Iterable[Symbol]) -> Iterator[Candidate]:
    for each in symbols:
        yield Candidate(each.name, each.kind, " ".join(each.head.text[:200].split()))


def _keywords(words: Iterable[str]) -> Iterator[Candidate]:
    return (Candidate(word, "keyword") for word in sorted(words))


class _Place:
    def __init__(self, workspace: Workspace, path: Path, offset: int) -> None:
        self._workspace, self._path, self._offset = workspace, path, offset
        self._outline, self._names = workspace.outline(path), workspace.names(path)
        self._last = self._outline.index_before(offset)
        self._scope = self._outline.scope_at(offset)
        self._brackets = open_brackets(self._outline, self._last)

    @cached_property
    def _records(self) -> Records:
        return self._workspace.evaluation(self._workspace.project(self._path)).records

    def candidates(self, word: str) -> Iterator[Candidate]:
        before, names, scope = self._outline.text(self._last), self._names, self._scope
        in_dag = bool(self._brackets) and self._brackets[0].is_dag
        if self._is_in_text():
            return
        if word.startswith("!"):
            yield from (
                Candidate(f"!{name.lstrip('!')}", "operator") for name in sorted(RULES)
            )
        elif word.startswith("$") or (before == ":" and in_dag):
            yield from self._operands()
        elif before == ".":
            members = names.members(self._outline, self._last - 1)
            yield from _offered(names.all_fields if members is None else members)
        elif before == "let" or (
            before == "," and scope.kind == "let" and not self._brackets
        ):
            yield from _offered(list(names.settable(scope)) or names.all_fields)
        elif in_dag:
            yield from self._in_dag()
        elif self._wants_type():
            yield from _keywords(TYPE_KEYWORDS)
            yield from _offered(names.types.values())
        elif self._brackets:
            yield from self._values()
        else:
            yield from self._outside_brackets(before)

    def _is_in_text(self) -> bool:
        """In a comment, a string or a code block."""
        source = self._outline.source
        position = (
            span_of(self._outline.tokens[self._last]).end if self._last >= 0 else 0
        )
        last = self._outline.text(self._last)
        if position == self._offset and last.startswith('"'):
            return self._outline.tokens[self._last].type == "INVALID"
        while position <= self._offset:
            start = _COMMENT_START.search(source.text, position, self._offset)
            if start is None:
                return False
            try:
                is_line = start[0] != "/*"
                position = (
                    start.end() + 1 if is_line else comment_end(source, start.start())
                )
            except DiagnosticError:
                break
        return True

    def _wants_type(self) -> bool:
        if not self._brackets or self._brackets[0].mark != "<":
            return False
        bracket = self._brackets[0]
        is_parameter = bracket.at - 1 in self._outline.declared
        is_applied = bracket.before in ("list", "]") or bracket.before.startswith("!")
        return (is_parameter or is_applied) and bracket.item > self._last

    def _outside_brackets(self, before: str) -> Iterator[Candidate]:
        names, kind = self._names, self._scope.kind
        if before in (":", ",") and kind in RECORDS:
            if kind in ("defm", "multiclass"):
                yield from _offered(names.multiclasses.values())
            if kind in ("class", "def") or before == ",":
                yield from _offered(
                    s for s in names.types.values() if s.kind == "class"
                )
        elif before in ("", ";", "{", "}", "in", "then", "else"):
            if kind in ("class", "def") and self._scope.start < self._offset:
                yield from _keywords(
                    STATEMENT_KEYWORDS - OUTER_KEYWORDS | TYPE_KEYWORDS
                )
                yield from _offered(names.types.values())
            else:
                yield from _keywords(STATEMENT_KEYWORDS | {"include"})
        elif before in ("=", "#", "if", "assert", "dump", ","):
            yield from self._values()

    def _operands(self) -> Iterator[Candidate]:
        known = self._names.operands(self._scope)
        return _offered(each for each in known if each.span.start != self._offset)

    def _locals(self) -> list[Symbol]:
        return list(self._names.visible(self._scope, self._offset))

    def _defs(self) -> list[Record]:
        return [each for each in self._records.defs.values() if not each.is_anonymous]

    def _def(self, record: Record) -> Candidate:
        summary = record.fields.get("summary") or record.fields.get("words")
        kind = record.superclasses[-1] if record.superclasses else ""
        return Candidate(
            record.name, "def", summary if isinstance(summary, str) else kind
        )

    def _in_dag(self) -> Iterator[Candidate]:
        if self._brackets[0].at < self._last:
            yield from self._operands()
        defs = self._defs()
        if self._workspace.evaluation(self._workspace.project(self._path)).has_prelude:
            unwanted = self._unwanted_in_dag()
            defs = [each for each in defs if not any(map(each.is_a, unwanted))]
            defs.sort(key=lambda each: not any(map(each.is_a, _CONSTRAINTS)))
        else:
            yield from _offered(self._names.types.values())
        yield from map(self._def, defs)
        yield from _offered(
            each
            for each in self._locals()
            if each.kind != "field" or each.name == "superclass"
        )
        yield from _offered(
            s for s in self._names.values.values() if s.kind == "defvar"
        )

    def _unwanted_in_dag(self) -> list[str]:
        record = self._scope.record
        lineage = self._names.lineage(record) if record else []
        classes = {each.symbol.name for each in lineage if each.symbol}
        assigned = assigned_name(self._outline, self._brackets[-1].at - 1)
        unwanted = [*_NEVER_IN_DAGS]
        if assigned is None or self._outline.text(assigned) != "value_traits":
            unwanted.append("Trait")
        if classes & {"Op", "OpClass", "DialectType", "Predicate"}:
            unwanted.append("Op")
        if any(each.before == "Memory" for each in self._brackets):
            return [*unwanted, *_CONSTRAINTS]
        return [*unwanted, "LlvmMemoryLocation"]

    def _values(self) -> Iterator[Candidate]:
        names, wanted = self._names, self._wanted_type()
        base = names.types.get(element_of(wanted))
        variables = [s for s in names.values.values() if s.kind in ("defvar", "defset")]
        if base and base.own:
            yield from (
                self._def(each) for each in self._defs() if each.is_a(base.name)
            )
            classes = (s for s in names.types.values() if s.own and s is not base)
            yield from _offered(
                s for s in classes if s.own and base.own in names.lineage(s.own)
            )
            yield from _offered(s for s in self._locals() if s.type in ("", wanted))
            return
        yield from _offered([*self._locals(), *variables])
        if not wanted:
            yield from map(self._def, self._defs())
            yield from _offered(names.types.values())
        yield from _keywords(("true", "false") if wanted in ("", "bit") else ())

    def _wanted_type(self) -> str:
        """What the nearest parameter or field around the place is declared as."""
        last, lists = self._last, 0
        for bracket in self._brackets:
            if bracket.mark == "<":
                return _unwrapped(self._parameter_type(bracket), lists)
            is_transparent = bracket.mark == "[" or bracket.before in _KEEPS_TYPE
            if not is_transparent or (bracket.before == "!if" and not bracket.commas):
                return ""
            last, lists = bracket.at - 1, lists + (bracket.mark == "[")
        name = assigned_name(self._outline, last)
        is_word = name is not None and self._outline.tokens[name].type == "ID"
        symbol = self._names.resolve(self._outline, name) if name and is_word else None
        return _unwrapped(symbol.type, lists) if symbol else ""

    def _parameter_type(self, bracket: Bracket) -> str:
        if declared := self._outline.declared.get(bracket.at - 1):  # A default value.
            known = declared.own.parameters if declared.own else []
            number = bracket.commas
        else:
            callee = self._names.callee(self._outline, bracket.at)
            known = callee.parameters if callee else []
            number = argument_number(
                self._outline, bracket, [each.name for each in known]
            )
        return known[number].type if number < len(known) else ""


def _unwrapped(type_: str, lists: int) -> str:
    for _ in range(lists):
        type_ = type_[len("list<") : -1] if type_.startswith("list<") else ""
    return type_
