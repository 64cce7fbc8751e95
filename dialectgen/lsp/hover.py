"""What a name is: for an op or a type, its entry in the reference."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from textwrap import shorten

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Span
from dialectgen.emit.markdown.escaping import cell, code, fenced, prose
from dialectgen.emit.markdown.reference import ReferenceView
from dialectgen.emit.templating import Templates
from dialectgen.lsp.evaluation import Evaluation
from dialectgen.lsp.navigation import mention_at
from dialectgen.lsp.outline import Symbol
from dialectgen.lsp.workspace import Workspace
from dialectgen.model.constraints.examples import Verifier
from dialectgen.model.dialect import Model
from dialectgen.model.read.dags import in_full
from dialectgen.tablegen import Dag, Record
from dialectgen.tablegen.values.resolved import printed

_MOST_LINES = 40
_MOST_NAMES = 12
_LINK_IN_PAGE = re.compile(r"\[(`[^`]*`)\]\(#\w+\)")


def hover(
    workspace: Workspace,
    path: Path,
    offset: int,
    verifier_for: Callable[[Model], Verifier],
) -> tuple[Span, str] | None:
    """The place, and Markdown."""
    if mention := mention_at(workspace, path, offset):
        span, symbol = mention
    else:
        own = workspace.outline(path).scope_at(offset).symbol
        if own is None or not own.span.start <= offset <= own.span.end:
            return None
        span, symbol = own.span, own
    parts = [_declaration(symbol), comment_above(symbol)]
    if symbol.kind in ("def", "defm", "computed"):
        evaluation = workspace.evaluation(workspace.project(path))
        if records := _made_by(symbol, evaluation):
            entry = _reference_entry(records[0], evaluation, verifier_for)
            parts = [entry] if entry else [*parts, _fields(records[0])]
            parts.append(_also(records[1:]))
    return span, "\n\n".join(filter(None, parts))


def _declaration(symbol: Symbol) -> str:
    lines = symbol.head.text.split("\n")
    shown = lines[:_MOST_LINES] + ["..."] * (len(lines) > _MOST_LINES)
    return fenced("\n".join(shown), "tablegen")


def comment_above(symbol: Symbol) -> str:
    """The `//` lines just above a declaration that starts its line, or the one after it."""
    source, head = symbol.head.source, symbol.head
    line, lines = head.line, []
    if not source.text[source.line_span(line).start : head.start].strip():
        while (line := line - 1) and source.line_span(line).text.lstrip()[:2] == "//":
            lines.append(source.line_span(line).text.strip().lstrip("/").strip())
    if after := re.match(r";[ \t]*//+(.*)", source.text[head.end : head.end + 300]):
        lines.insert(0, after[1].strip())
    return prose("\n".join(each for each in reversed(lines) if each[:3] != "==="))


def _made_by(symbol: Symbol, evaluation: Evaluation) -> list[Record]:
    """One statement makes many in a loop or a multiclass."""
    defs, scope = evaluation.records.defs, symbol.own
    is_nested = any(each.kind == "multiclass" for each in symbol.scope.outwards())
    if symbol.name in defs and not is_nested:
        return [defs[symbol.name]]
    home = Path(symbol.span.source.path)
    return [
        record
        for record in defs.values()
        if scope and not record.is_anonymous
        if any(
            scope.start <= at.start < scope.end
            and Path(at.source.path).resolve() == home
            for at in (record.span, *record.instantiated_at)
        )
    ]


def _also(records: list[Record]) -> str:
    names = ", ".join(code(each.name) for each in records[:_MOST_NAMES])
    rest = len(records) - _MOST_NAMES
    return names and f"Also defined here: {names}{f' and {rest} more' * (rest > 0)}."


def _fields(record: Record) -> str:
    lines = islice(_field_lines(record), _MOST_LINES)
    body = "".join(f"  {line}\n" for line in lines)
    return body and fenced(f"def {record.name} {{\n{body}}}", "tablegen")


def _field_lines(record: Record) -> Iterator[str]:
    for name, value in record.fields.items():
        if value is not None:
            is_dag = isinstance(value, Dag)
            text = in_full(value) if is_dag else "".join(islice(printed(value), 200))
            yield f"{name} = {shorten(text, 200, placeholder=' ...')};"


def _reference_entry(
    record: Record, evaluation: Evaluation, verifier_for: Callable[[Model], Verifier]
) -> str | None:
    model = evaluation.sound_part
    verifier = verifier_for(model)

    def verify(example: str) -> Diagnostic | None:
        try:
            return verifier(example)
        except DiagnosticError as failure:  # What is left of the model does not load.
            return failure.diagnostics[0]

    for dialect in model.dialects:
        if entry := ReferenceView(dialect, lambda _: "", verify).entry_of(record):
            facts = [fact for fact in entry.facts if fact[0] != "Source"]
            text = Templates({"cell": cell}).render(
                "markdown/hover.md.jinja", entry=entry._replace(facts=facts)
            )
            return _LINK_IN_PAGE.sub(r"\1", text).strip()
    return None
