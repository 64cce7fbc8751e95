"""The lists of symbols in a document and in the workspace."""

from collections.abc import Iterator

from lsprotocol import types
from lsprotocol.types import CompletionItemKind, SymbolKind

from dialectgen.diagnostics import Span
from dialectgen.lsp.outline import Outline, Scope, Symbol
from dialectgen.lsp.positions import Positions
from dialectgen.lsp.workspace import Workspace

_SYMBOL_KINDS = {
    **dict.fromkeys(("class", "multiclass", "deftype"), SymbolKind.Class),
    **dict.fromkeys(("def", "defm", "computed"), SymbolKind.Struct),
    **dict.fromkeys(("defvar", "defset", "variable", "operand"), SymbolKind.Variable),
    "field": SymbolKind.Field,
    "parameter": SymbolKind.TypeParameter,
}
COMPLETION_KINDS = {
    **{name: CompletionItemKind[kind.name] for name, kind in _SYMBOL_KINDS.items()},
    "keyword": CompletionItemKind.Keyword,
    "operator": CompletionItemKind.Operator,
    "file": CompletionItemKind.File,
    "folder": CompletionItemKind.Folder,
}


def matches(query: str, name: str) -> bool:
    """Whether the letters of `query` are in `name`, in order."""
    letters = iter(name.lower())
    return all(each in letters for each in query.lower())


def in_document(outline: Outline, positions: Positions) -> list[types.DocumentSymbol]:
    """Records hold their parameters, fields and inner records. Loops and lets do not show."""
    named = [s.symbol for s in outline.top.inwards() if s.symbol and s.symbol.own]
    listed = [s for s in outline.declared.values() if s.kind != "variable"]
    members: dict[Scope | None, list[Symbol]] = {}
    for symbol in sorted({*named, *listed}, key=lambda each: each.span.start):
        owner = next(
            (s for s in symbol.scope.outwards() if s.symbol and s.symbol.own), None
        )
        members.setdefault(owner, []).append(symbol)

    def shown(symbol: Symbol) -> types.DocumentSymbol:
        own, source = symbol.own, outline.source
        whole = (
            Span(source, own.start, max(own.end - 1, symbol.head.end))
            if own
            else symbol.head
        )
        if own and source.text[whole.end : whole.end + 1] in (";", "}"):
            whole = whole._replace(end=own.end)
        return types.DocumentSymbol(
            " ".join(symbol.name.split()),
            _SYMBOL_KINDS[symbol.kind],
            positions.range(whole),
            positions.range(symbol.span),
            detail=", ".join(each.text for each in own.parents) if own else symbol.type,
            children=[shown(each) for each in members.get(own, ())] if own else None,
        )

    return [shown(each) for each in members.get(None, ())]


def in_workspace(
    workspace: Workspace, query: str, positions: Positions
) -> Iterator[types.WorkspaceSymbol]:
    """The shortest names first, which are the closest."""
    found = (
        symbol
        for path in workspace.files()
        for symbol in workspace.outline(path).globals
        if matches(query, symbol.name)
    )
    for symbol in sorted(found, key=lambda each: len(each.name)):
        yield types.WorkspaceSymbol(
            positions.location(symbol.span), symbol.name, _SYMBOL_KINDS[symbol.kind]
        )
