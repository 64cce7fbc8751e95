"""Definitions, references and renaming."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from dialectgen.diagnostics import DiagnosticError, Severity, Span
from dialectgen.diagnostics.messages import error
from dialectgen.lsp.evaluation import Evaluation, Project
from dialectgen.lsp.names import is_same
from dialectgen.lsp.outline import Symbol
from dialectgen.lsp.workspace import Workspace
from dialectgen.model.load import build_model
from dialectgen.tablegen.files import SHIPPED_DEFS
from dialectgen.tablegen.syntax.lexer import KEYWORDS, string_value
from dialectgen.tablegen.syntax.tree import span_of
from dialectgen.tablegen.values.resolved import printed

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_SHOWN_IN_VALUES = ("def", "defm", "field", "operand")


class Mention(NamedTuple):
    span: Span
    symbol: Symbol


def mention_at(workspace: Workspace, path: Path, offset: int) -> Mention | None:
    outline = workspace.outline(path)
    index = outline.word_at(offset)
    if index is None:
        return None
    symbol = workspace.names(path).resolve(outline, index)
    return Mention(span_of(outline.tokens[index]), symbol) if symbol else None


def definition(workspace: Workspace, path: Path, offset: int) -> Span | None:
    for _, name in workspace.outline(path).includes:
        if name.start <= offset <= span_of(name).end:
            included = workspace.graph(path).includes(path).get(string_value(name.text))
            return Span(workspace.outline(included).source, 0, 0) if included else None
    mention = mention_at(workspace, path, offset)
    return mention.symbol.span if mention else None


def references(workspace: Workspace, path: Path, symbol: Symbol) -> Iterator[Span]:
    """The declaration is one of them, unless its name is computed."""
    home = Path(symbol.span.source.path)
    is_local = (
        symbol.kind in ("parameter", "variable") and symbol.scope.kind[-5:] != "class"
    )
    for file in [home] if is_local else workspace.files_with(symbol.name, path):
        outline = workspace.outline(file)
        indices = outline.indices.get(symbol.name)
        # A file that several roots share is read as the asking file's root reads it.
        viewpoint = path if file in workspace.closure(path) else file
        if indices and home in workspace.closure(viewpoint):
            names = workspace.names(viewpoint)
            for index in indices:
                if is_same(names.resolve(outline, index), symbol):
                    yield span_of(outline.tokens[index])


def require_renamable(workspace: Workspace, path: Path, symbol: Symbol) -> None:
    home = Path(symbol.span.source.path)
    is_shipped = home.is_relative_to(SHIPPED_DEFS.resolve()) and not any(
        SHIPPED_DEFS.resolve().parent == folder for folder in workspace.folders
    )
    if is_shipped or home not in workspace.files(path):
        raise error(f"'{symbol.name}' is defined outside the workspace, in {home}")
    if symbol.kind == "computed":
        raise error(f"the name '{symbol.name}' is computed, at {symbol.span}")


def rename(
    workspace: Workspace, path: Path, symbol: Symbol, name: str
) -> tuple[str, list[Span]]:
    """The new text and its places. Refuses unless the files then mean what they did."""
    require_renamable(workspace, path, symbol)
    sigil = "$" * (symbol.kind == "operand")
    name = name.removeprefix(sigil)
    if not _NAME.fullmatch(name) or (
        not sigil and name in (*KEYWORDS, "include", "NAME")
    ):
        raise error(f"'{name}' cannot be a name")
    name = sigil + name
    spans = list(references(workspace, path, symbol))
    if name != symbol.name:
        _require_free(workspace, path, symbol, name)
        edited = _edited(spans, name)
        for project in {workspace.project(path), *map(workspace.project, edited)}:
            for root in project.roots:
                _compare(workspace, project._replace(root=root), edited, symbol, name)
    return name, spans


def _require_free(workspace: Workspace, path: Path, symbol: Symbol, name: str) -> None:
    """Also in a file too broken to evaluate."""
    names = workspace.names(path)
    rivals = {
        "class": names.types.values(),
        "deftype": names.types.values(),
        "multiclass": names.multiclasses.values(),
        "operand": names.operands(symbol.scope),
        "field": names.fields(symbol.scope),
    }.get(
        symbol.kind,
        symbol.scope.symbols
        if symbol in symbol.scope.symbols
        else names.values.values(),
    )
    for rival in rivals:
        if rival.name == name:
            raise error(f"'{name}' is defined already, at {rival.span}")


def _edited(spans: list[Span], name: str) -> dict[Path, bytes]:
    texts = {span.source: span.source.text for span in spans}
    for source, start, end in sorted(spans, key=lambda span: -span.start):
        texts[source] = texts[source][:start] + name + texts[source][end:]
    return {Path(source.path): text.encode() for source, text in texts.items()}


def _compare(
    workspace: Workspace,
    project: Project,
    edited: Mapping[Path, bytes],
    symbol: Symbol,
    name: str,
) -> None:
    """Strings can name things too, and one name can hide another."""

    def neutral(text: str) -> str:
        old, new = symbol.name.lstrip("$"), name.lstrip("$")
        longest_first = sorted((old, new), key=len, reverse=True)
        return re.sub("|".join(longest_first), "@", text, flags=re.IGNORECASE)

    before = workspace.evaluation(project)
    if not edited.keys() & {Path(file).resolve() for file in before.records.files}:
        return
    after = Evaluation(
        project, lambda file: edited.get(Path(file).resolve()) or workspace.read(file)
    )
    known = {neutral(message) for message in _errors(before)}
    for message in _errors(after):
        if neutral(message) not in known:
            raise error(f"renaming '{symbol.name}' would cause an error: {message}")
    same = neutral if symbol.kind in _SHOWN_IN_VALUES else str
    for old, new in zip(_contents(before), _contents(after), strict=False):
        if same(old) != same(new):
            raise error(f"renaming '{symbol.name}' would change {old.split()[0]}")


def _errors(evaluation: Evaluation) -> list[str]:
    found = evaluation.errors
    if evaluation.has_prelude and not found:
        try:
            build_model([evaluation.records])
        except DiagnosticError as failure:
            found = failure.diagnostics
    return [each.message for each in found if each.severity is Severity.ERROR]


def _contents(evaluation: Evaluation) -> Iterator[str]:
    for record in evaluation.records.defs.values():
        for field, value in record.fields.items():
            yield f"{record.name}.{field} {''.join(printed(value))}"
    yield "records"
