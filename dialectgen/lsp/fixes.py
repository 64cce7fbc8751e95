"""Turns the hints that say exactly what to write into edits."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from dialectgen.diagnostics import Diagnostic, Span
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.lsp.brackets import open_brackets
from dialectgen.lsp.names import Names
from dialectgen.lsp.outline import Outline, Scope
from dialectgen.lsp.signatures import argument_number
from dialectgen.tablegen.syntax.tree import span_of

_REPLACEMENTS = {
    "remove this ';'": "",
    "write 'string'": "string",
    "a range is written 0...3": "...",
    "replace it with a straight double quote": '"',
    "replace it with a hyphen (-)": "-",
    "replace it with three full stops (...)": "...",
    "replace it with an ordinary space": " ",
}
_SUGGESTION = re.compile(r"did you mean '[$!]?([^']+)'\?")
_FIELD = re.compile(r"(?:add|write) `(let \w+ = [^`]+;)`")
_TRAITS = re.compile(r"add `[A-Z]")
_WHOLE_ARGUMENT = re.compile(r"write `(\(eq \$\w+\)|value:\$\w+)`")


class Fix(NamedTuple):
    title: str
    span: Span
    text: str


def fixes(diagnostic: Diagnostic, outline: Outline, names: Names) -> Iterator[Fix]:
    """`outline` is of the text that `diagnostic` was found in."""
    span, hint = diagnostic.span, diagnostic.hint or ""
    if span is None:
        return
    record = outline.scope_at(span.start).record
    if hint in _REPLACEMENTS:
        yield Fix(hint[0].upper() + hint[1:], span, _REPLACEMENTS[hint])
    elif found := _SUGGESTION.search(hint):
        yield from _respelt(span, diagnostic.message, found[1])
    elif found := _WHOLE_ARGUMENT.search(hint):
        yield Fix(f"Write `{found[1]}`", span, found[1])
    elif hint.endswith("` to set a field"):
        name = span_of(outline.tokens[outline.index_before(span.start)])
        yield Fix("Add `let`", name._replace(end=name.start), "let ")
    elif (found := _FIELD.match(hint)) and record:
        yield from _with_field(record, found[1].replace(" ...)", ")"))
    elif _TRAITS.match(hint) and record:
        for trait in re.findall(r"`([^`]+)`", hint.partition(", or list")[0]):
            yield from _with_trait(record, trait, names)
    elif not diagnostic.notes and re.match(
        r"expected .*';'.*, found '}'", diagnostic.message
    ):
        last = span_of(outline.tokens[outline.index_before(span.start)])
        yield Fix("Add the missing ';'", last._replace(start=last.end), ";")
    for note in diagnostic.notes:
        at = note.span if note.message.startswith("a ';' may be missing") else None
        if at and at.source is span.source:
            yield Fix("Add the missing ';'", at._replace(start=at.end), ";")


def _respelt(span: Span, message: str, suggestion: str) -> Iterator[Fix]:
    """The span may hold more than the misspelt word, which the message quotes."""
    letters = r"\w+" if re.fullmatch(r"\w+", suggestion) else r"[\w.-]+"
    quoted = set(re.findall(letters, " ".join(re.findall(r"""['"]\S+['"]""", message))))
    words = {m[0]: m for m in re.finditer(letters, span.text) if m[0] in quoted}
    for nearest in get_close_matches(suggestion, words, n=1, cutoff=0):
        if did_you_mean(nearest, [suggestion]):
            start, end = (span.start + each for each in words[nearest].span())
            yield Fix(
                f"Change to '{suggestion}'", Span(span.source, start, end), suggestion
            )


def _with_field(record: Scope, line: str) -> Iterator[Fix]:
    source = record.outline.source
    first_line = source.line_span(source.line_at(record.start)).text
    margin = first_line[: len(first_line) - len(first_line.lstrip())]
    last = source.text[record.end - 1 : record.end]
    title, field = f"Add `{line}`", f"\n{margin}  {line}\n{margin}}}"
    if record.kind not in ("class", "def"):
        return
    if record.brace is None and last == ";":
        yield Fix(title, Span(source, record.end - 1, record.end), " {" + field)
    elif last == "}":
        start = len(source.text[: record.end - 1].rstrip())
        yield Fix(title, Span(source, start, record.end), field)


def _with_trait(record: Scope, trait: str, names: Names) -> Iterator[Fix]:
    """Finds the list that a parent takes as its traits."""
    outline = record.outline
    for index in outline.indices_in(record):
        if index == record.brace:
            return
        brackets = open_brackets(outline, index) if outline.text(index) == "]" else []
        callee = names.callee(outline, brackets[0].at) if len(brackets) == 1 else None
        if callee is None:
            continue
        known = callee.parameters
        number = argument_number(outline, brackets[0], [each.name for each in known])
        if number < len(known) and known[number].type == "list<Trait>":
            before = outline.tokens[index - 1]
            gap = {"[": "", ",": " "}.get(before.text, ", ")
            end = span_of(before).end
            yield Fix(f"Add `{trait}`", Span(outline.source, end, end), gap + trait)
            return
