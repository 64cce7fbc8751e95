"""The protocol's messages, each handed to the module that knows the answer."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from dialectgen.diagnostics import DiagnosticError, Span
from dialectgen.lsp import navigation, symbols
from dialectgen.lsp.checking import Checker
from dialectgen.lsp.completion import complete
from dialectgen.lsp.fixes import fixes
from dialectgen.lsp.hover import hover
from dialectgen.lsp.positions import Positions
from dialectgen.lsp.publishing import Publisher
from dialectgen.lsp.signatures import signature
from dialectgen.lsp.workspace import Settings, Workspace
from dialectgen.model.constraints.examples import Verifier
from dialectgen.model.dialect import Model
from dialectgen.tablegen.syntax.formatter.checked import format_text

_MOST_SYMBOLS = 1000
_WATCHED = ("**/*.td", "**/pyproject.toml")
_AtPosition = (
    types.DefinitionParams
    | types.ReferenceParams
    | types.PrepareRenameParams
    | types.RenameParams
    | types.HoverParams
    | types.CompletionParams
    | types.SignatureHelpParams
)


def serve(
    settings_for: Callable[[Path], Settings], verifier_for: Callable[[Model], Verifier]
) -> None:
    """Talks over standard input and output until the client leaves."""
    # Given parts of a text, pygls misplaces them after a form feed or a U+2028.
    whole_texts = types.TextDocumentSyncKind.Full
    server = LanguageServer("dialectgen", version("dialectgen"), whole_texts)
    session = _Session(server, Workspace(settings_for), verifier_for)
    quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    triggers = types.CompletionOptions(trigger_characters=[*'$!."/:([<'])
    handlers: list[tuple[str, Callable[..., object], object]] = [
        (types.INITIALIZED, session.initialized, None),
        (types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, session.disk_changed, None),
        (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, session.disk_changed, None),
        (types.TEXT_DOCUMENT_DID_SAVE, session.disk_changed, None),
        (types.TEXT_DOCUMENT_DID_OPEN, session.opened, None),
        (types.TEXT_DOCUMENT_DID_CHANGE, session.changed, None),
        (types.TEXT_DOCUMENT_DID_CLOSE, session.closed, None),
        (types.TEXT_DOCUMENT_DEFINITION, session.definition, None),
        (types.TEXT_DOCUMENT_REFERENCES, session.references, None),
        (types.TEXT_DOCUMENT_PREPARE_RENAME, session.prepare_rename, None),
        (types.TEXT_DOCUMENT_RENAME, session.rename, None),
        (types.TEXT_DOCUMENT_HOVER, session.hover, None),
        (types.TEXT_DOCUMENT_COMPLETION, session.completion, triggers),
        (
            types.TEXT_DOCUMENT_SIGNATURE_HELP,
            session.signature,
            types.SignatureHelpOptions([*"<(,"]),
        ),
        (types.TEXT_DOCUMENT_CODE_ACTION, session.code_actions, quick_fixes),
        (types.TEXT_DOCUMENT_FORMATTING, session.formatting, None),
        (types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, session.document_symbols, None),
        (types.WORKSPACE_SYMBOL, session.workspace_symbols, None),
    ]
    for method, handler, options in handlers:
        server.feature(method, options)(_as_function(handler))
    # pygls closes its output when it ends, and the process still needs its own.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as output:
        server.start_io(stdout=output)


def _as_function(method: Callable[..., object]) -> Callable[[object], object]:
    """pygls sets attributes on a handler, which a bound method does not allow."""
    return lambda params: method(params)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except DiagnosticError as failure:
        code = types.LSPErrorCodes.RequestFailed.value
        raise JsonRpcException(failure.diagnostics[0].message, code) from None


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


class _Session:
    def __init__(
        self,
        server: LanguageServer,
        workspace: Workspace,
        verifier_for: Callable[[Model], Verifier],
    ) -> None:
        self._server, self._workspace = server, workspace
        self._verifier_for = verifier_for
        self._positions = Positions()
        self._documents: dict[Path, tuple[str, int]] = {}
        checker = Checker(workspace, verifier_for)
        self._publisher = Publisher(workspace, checker, self._positions, self._send)

    def _send(self, path: Path, found: list[types.Diagnostic]) -> None:
        number = self._documents[path][1] if path in self._documents else None
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(self._positions.uri(path), found, number)
        )

    def initialized(self, params: object) -> None:
        self._positions.codec = self._server.workspace.position_codec
        self.disk_changed(params)
        abilities = self._server.client_capabilities.workspace
        watching = abilities and abilities.did_change_watched_files
        if watching and watching.dynamic_registration:
            options = {"watchers": [{"globPattern": each} for each in _WATCHED]}
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            self._server.client_register_capability(
                types.RegistrationParams([types.Registration(method, method, options)])
            )

    def disk_changed(self, _: object) -> None:
        known = self._server.workspace
        uris = [*known.folders] or [*filter(None, [known.root_uri])]
        self._workspace.folders = [*map(self._positions.path, uris)]
        self._workspace.forget_projects()
        self._publisher.settle_soon()

    def _store(self, path: Path, text: str, number: int) -> None:
        self._documents[path] = text, number
        # The client counts a byte-order mark as a column.
        self._workspace.edit(path, " " + text[1:] if text[:1] == "\ufeff" else text)

    def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        path = self._positions.path(document.uri)
        self._store(path, document.text, document.version)
        self._publisher.opened(path)

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        path, offset = (
            self._positions.path(params.text_document.uri),
            self._positions.offset,
        )
        text, _ = self._documents.get(path, ("", 0))
        for change in params.content_changes:
            start, end = 0, len(text)
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = (
                    offset(text, change.range.start),
                    offset(text, change.range.end),
                )
            text = text[:start] + change.text + text[end:]
        self._store(path, text, params.text_document.version)
        self._publisher.typed(path)

    def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        path = self._positions.path(params.text_document.uri)
        self._documents.pop(path, None)
        self._workspace.close(path)
        self._publisher.settle_soon()

    def _place(self, params: _AtPosition) -> tuple[Workspace, Path, int]:
        path = self._positions.path(params.text_document.uri)
        text = self._workspace.outline(path).source.text
        return self._workspace, path, self._positions.offset(text, params.position)

    def definition(self, params: types.DefinitionParams) -> types.Location | None:
        span = navigation.definition(*self._place(params))
        return self._positions.location(span) if span else None

    def references(self, params: types.ReferenceParams) -> list[types.Location]:
        workspace, path, offset = self._place(params)
        mention = navigation.mention_at(workspace, path, offset)
        if mention is None:
            return []
        return [
            self._positions.location(span)
            for span in navigation.references(workspace, path, mention.symbol)
            if params.context.include_declaration or span != mention.symbol.span
        ]

    def prepare_rename(self, params: types.PrepareRenameParams) -> types.Range | None:
        workspace, path, offset = self._place(params)
        mention = navigation.mention_at(workspace, path, offset)
        if mention is None:
            return None
        with _refusing():
            navigation.require_renamable(workspace, path, mention.symbol)
        return self._positions.range(mention.span)

    def rename(self, params: types.RenameParams) -> types.WorkspaceEdit | None:
        workspace, path, offset = self._place(params)
        mention = navigation.mention_at(workspace, path, offset)
        if mention is None:
            return None
        with _refusing():
            name, spans = navigation.rename(
                workspace, path, mention.symbol, params.new_name
            )
        return self._edit(spans, name)

    def _edit(self, spans: list[Span], text: str) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = {}
        for at in map(self._positions.location, spans):
            changes.setdefault(at.uri, []).append(types.TextEdit(at.range, text))
        return types.WorkspaceEdit(changes)

    def hover(self, params: types.HoverParams) -> types.Hover | None:
        found = hover(*self._place(params), self._verifier_for)
        if found is None:
            return None
        return types.Hover(_markdown(found[1]), self._positions.range(found[0]))

    def completion(self, params: types.CompletionParams) -> types.CompletionList:
        span, found = complete(*self._place(params))
        replaced = self._positions.range(span)
        # LLVM's intrinsics give tens of thousands, so the client asks again as it types.
        is_cut = len(found) > _MOST_SYMBOLS
        if is_cut:
            found = [each for each in found if symbols.matches(span.text, each.text)]
        items = [
            types.CompletionItem(
                each.text,
                kind=symbols.COMPLETION_KINDS[each.kind],
                detail=each.detail or None,
                sort_text=f"{number:04}",
                text_edit=types.TextEdit(replaced, each.text),
            )
            for number, each in enumerate(found[:_MOST_SYMBOLS])
        ]
        return types.CompletionList(is_incomplete=is_cut, items=items)

    def signature(
        self, params: types.SignatureHelpParams
    ) -> types.SignatureHelp | None:
        found = signature(*self._place(params))
        if found is None:
            return None
        information = types.SignatureInformation(
            found.opening + ", ".join(found.parameters) + found.closing,
            _markdown(found.documentation) if found.documentation else None,
            [types.ParameterInformation(each) for each in found.parameters],
        )
        return types.SignatureHelp([information], 0, found.active)

    def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        path, asked = self._positions.path(params.text_document.uri), params.range
        outline, names = self._workspace.outline(path), self._workspace.names(path)
        actions = []
        for found in self._publisher.current(path):
            shown = self._publisher.shown(found)
            first, last = shown.range.start.line, shown.range.end.line
            if first <= asked.end.line and asked.start.line <= last:
                actions += [
                    types.CodeAction(
                        fix.title,
                        types.CodeActionKind.QuickFix,
                        [shown],
                        edit=self._edit([fix.span], fix.text),
                    )
                    for fix in fixes(found, outline, names)
                ]
        return actions

    def formatting(
        self, params: types.DocumentFormattingParams
    ) -> list[types.TextEdit]:
        """Does nothing to a file that does not parse, which the diagnostics explain."""
        path = self._positions.path(params.text_document.uri)
        source = self._workspace.outline(path).source
        text, _ = self._documents.get(path, (source.text, 0))
        try:
            formatted = format_text(str(path), text)
        except DiagnosticError:
            return []
        whole = self._positions.range(Span(source, 0, len(source.text)))
        return [types.TextEdit(whole, formatted)] if formatted != text else []

    def document_symbols(
        self, params: types.DocumentSymbolParams
    ) -> list[types.DocumentSymbol]:
        outline = self._workspace.outline(
            self._positions.path(params.text_document.uri)
        )
        return symbols.in_document(outline, self._positions)

    def workspace_symbols(
        self, params: types.WorkspaceSymbolParams
    ) -> list[types.WorkspaceSymbol]:
        found = symbols.in_workspace(self._workspace, params.query, self._positions)
        return list(islice(found, _MOST_SYMBOLS))
