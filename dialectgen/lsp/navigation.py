"""Definitions, references and renaming."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from dialectgen.diagnostics import DiagnosticError, Severity, Span
from dialectgen.diagnostics.messages import error
from dialectgen.lsp.evaluation import Evaluation, Project
from dialectgen.lsp.names import is_same
from dialectgen.lsp.outline import Symbol
from dialectgen.lsp.workspace import Workspace
from dialectgen.model.load import build_model
from dialectgen.tablegen import Record
from dialectgen.tablegen.files import SHIPPED_DEFS
from dialectgen.tablegen.syntax.lexer import KEYWORDS, string_value
from dialectgen.tablegen.syntax.tree import span_of
from dialectgen.tablegen.values.resolved import printed

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_SHOWN_IN_VALUES = ("def", "defm", "field", "operand")
_VARIABLE = re.compile(r"\$\w+", re.ASCII)
_PROSE = ("summary", "description")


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
        renamed = workspace.with_edits(edited)
        for project in _affected(workspace, path, symbol, edited):
            before = workspace.evaluation(project)
            if edited.keys() & {Path(file).resolve() for file in before.records.files}:
                _compare(before, renamed.evaluation(project), symbol, name)
        _require_same_uses(workspace, renamed, path, symbol, spans)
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


def _affected(
    workspace: Workspace, path: Path, symbol: Symbol, edited: Iterable[Path]
) -> list[Project]:
    """Not every root that includes an edited file, which in LLVM would be most."""
    home, graph = Path(symbol.span.source.path), workspace.graph(path)
    files = [path, *edited]
    if symbol.kind in ("def", "defm"):
        files += workspace.files_with(f'"{symbol.name}', path)
    known = workspace.files(path)
    for file in (each for each in edited if home not in graph.closure(each)):
        # A fragment's other roots may define the name for themselves.
        files += (
            r for r in graph.roots_of(file, known) if home not in graph.closure(r)
        )
    projects = map(workspace.project, files)
    return [*dict.fromkeys(p._replace(root=root) for p in projects for root in p.roots)]


def _require_same_uses(
    old: Workspace, new: Workspace, path: Path, symbol: Symbol, spans: list[Span]
) -> None:
    """Evaluation does not reach a class that nothing uses, or text that is off."""

    def token(workspace: Workspace, span: Span) -> tuple[Path, int]:
        file = Path(span.source.path)
        return file, workspace.outline(file).index_before(span.start + 1)

    home, index = token(old, symbol.span)
    renamed = new.names(path).resolve(new.outline(home), index)
    before = {token(old, span): span for span in spans}
    uses = references(new, path, renamed) if renamed else ()
    after = {token(new, span): span for span in uses}
    for key in sorted(before.keys() ^ after.keys()):
        place = before.get(key) or after[key]
        raise error(f"renaming '{symbol.name}' would change what is meant at {place}")


def _compare(before: Evaluation, after: Evaluation, symbol: Symbol, name: str) -> None:
    """Strings can name things too, and one name can hide another."""

    def neutral(text: str) -> str:
        old, new = symbol.name.lstrip("$"), name.lstrip("$")
        longest_first = sorted((old, new), key=len, reverse=True)
        return re.sub("|".join(longest_first), "@", text, flags=re.IGNORECASE)

    known = {neutral(message) for message in _errors(before)}
    for message in _errors(after):
        if neutral(message) not in known:
            raise error(f"renaming '{symbol.name}' would cause an error: {message}")
    same = neutral if symbol.kind in _SHOWN_IN_VALUES else str
    for old, new in zip(_contents(before), _contents(after), strict=False):
        if same(old) != same(new):
            raise error(f"renaming '{symbol.name}' would change {old.split()[0]}")
    if symbol.kind == "operand":
        _require_same_ties(before, after, symbol)
    elif symbol.kind in _SHOWN_IN_VALUES:
        for old, new in zip(_ir_names(before), _ir_names(after), strict=False):
            if old != new:
                raise error(
                    f"renaming '{symbol.name}' would turn {old} into {new} in IR"
                )


def _require_same_ties(before: Evaluation, after: Evaluation, symbol: Symbol) -> None:
    """A record's `$names` can come from anywhere, and mean the same where they are equal."""
    for old, new in zip(
        before.records.defs.values(), after.records.defs.values(), strict=False
    ):
        pairs = set(zip(_variables(old), _variables(new), strict=False))
        if len(pairs) > min(len(set(_variables(each))) for each in (old, new)):
            raise error(
                f"renaming '{symbol.name}' would change which names in {old.name} are equal"
            )


def _variables(record: Record) -> Iterator[str]:
    for field, value in record.fields.items():
        if field not in _PROSE:
            yield from _VARIABLE.findall("".join(printed(value)))


def _ir_names(evaluation: Evaluation) -> Iterator[str]:
    """These may be made from `NAME`."""
    for dialect in evaluation.sound_part.dialects:
        yield from (op.name for op in dialect.ops)
        yield from (type_.name for type_ in dialect.types)
        yield from (struct.name for struct in dialect.structs)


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
        yield record.name
        for field, value in record.fields.items():
            yield f"{record.name}.{field} {''.join(printed(value))}"
    yield "records"
