"""One server for all these tests, which takes a second to start."""

import asyncio
import sys
from pathlib import Path

import pytest_asyncio
import pytest_lsp
from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

_SERVER = ClientServerConfig(server_command=[sys.executable, "-m", "dialectgen", "lsp"])


@pytest_lsp.fixture(scope="module", loop_scope="module", config=_SERVER)
async def client(lsp_client: LanguageClient):
    @lsp_client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def register(params):
        return None

    abilities = client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(abilities))
    yield
    await lsp_client.shutdown_session()


def _units(text):
    return len(text.encode("utf-16-le")) // 2


class Editor:
    """Files are named relative to its folder, and a place by the text that starts there."""

    def __init__(self, client, folder):
        self.client, self.folder, self.buffers = client, folder, {}
        self._version = 0

    def uri(self, name):
        return (self.folder / name).as_uri()

    def name(self, uri):
        path = Path(to_fs_path(uri))
        return (
            str(path.relative_to(self.folder))
            if path.is_relative_to(self.folder)
            else str(path)
        )

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def text(self, name):
        return self.buffers.get(name) or (self.folder / name).read_text(
            encoding="utf-8"
        )

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")

    async def open(self, name, text=None):
        self.buffers[name] = self.text(name) if text is None else text
        item = types.TextDocumentItem(self.uri(name), "tablegen", 0, self.buffers[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self._fresh(name)

    async def replace(self, name, old, new):
        """Sends only the change, as a keystroke does."""
        span = types.Range(self.position(name, old), self.position(name, f"{old}|"))
        self.buffers[name] = self.buffers[name].replace(old, new, 1)
        self._version += 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self._version, self.uri(name)),
                [types.TextDocumentContentChangePartial(span, new)],
            )
        )
        return await self._fresh(name)

    async def _fresh(self, name):
        self.client.diagnostics.pop(self.uri(name), None)
        return await self.diagnostics(name, lambda found: found is not None)

    async def diagnostics(self, name, condition):
        async with asyncio.timeout(60):
            while not condition(self.client.diagnostics.get(self.uri(name))):
                await asyncio.sleep(0.005)
        return list(self.client.diagnostics[self.uri(name)])

    def position(self, name, marked):
        """Where `|` is in `marked`, or else at its start."""
        text = self.text(name)
        before = text[: text.index(marked.replace("|", "")) + max(marked.find("|"), 0)]
        return types.Position(before.count("\n"), _units(before.rpartition("\n")[2]))

    def at(self, name, marked):
        return {
            "text_document": self.document(name),
            "position": self.position(name, marked),
        }

    def offset(self, text, position):
        lines = text.split("\n")
        start = lines[position.line].encode("utf-16-le")[: 2 * position.character]
        return sum(len(each) + 1 for each in lines[: position.line]) + len(
            start.decode("utf-16-le")
        )

    def edited(self, name, edits):
        text = self.text(name)
        for edit in sorted(edits, key=lambda each: each.range.start, reverse=True):
            start, end = (
                self.offset(text, p) for p in (edit.range.start, edit.range.end)
            )
            text = text[:start] + edit.new_text + text[end:]
        return text

    def place(self, location):
        """The file, and the rest of the line."""
        name = self.name(location.uri)
        text = self.text(name)
        return name, text[self.offset(text, location.range.start) :].partition("\n")[0]

    def set_folders(self, added, removed):
        event = types.WorkspaceFoldersChangeEvent(added, removed)
        self.client.workspace_did_change_workspace_folders(
            types.DidChangeWorkspaceFoldersParams(event)
        )


@pytest_asyncio.fixture(loop_scope="module")
async def editor(client, tmp_path):
    editor = Editor(client, tmp_path.resolve())
    folders = [types.WorkspaceFolder(editor.uri("."), "test")]
    editor.set_folders(folders, [])
    yield editor
    for name in editor.buffers:
        client.text_document_did_close(
            types.DidCloseTextDocumentParams(editor.document(name))
        )
    editor.set_folders([], folders)
    assert not client.messages
