"""What the server works out, at places all over damaged files."""

import random
import re
import sys
from contextlib import suppress

from dialectgen.diagnostics import DiagnosticError
from dialectgen.lsp import navigation, symbols
from dialectgen.lsp.checking import Checker
from dialectgen.lsp.completion import complete
from dialectgen.lsp.fixes import fixes
from dialectgen.lsp.hover import hover
from dialectgen.lsp.positions import Positions
from dialectgen.lsp.signatures import signature
from dialectgen.lsp.workspace import Settings, Workspace
from tests.support.commands import dialectgen
from tests.support.tools import ROOT

_LITTER = [
    "",
    "",
    *'{}()[]<>;,"#$.:=',
    "/*",
    "[{",
    " let ",
    " def ",
    " include ",
    "\n#if\n",
]


def _accepting(model):
    return lambda example: None


def _damaged(text, chance):
    parts = re.findall(r"\w+|\s+|.", text)
    for _ in range(3):
        parts[chance.randrange(len(parts))] = chance.choice(_LITTER)
    return "".join(parts)


def ask_everything(workspace, path, text, chance):
    workspace.edit(path, text)
    outline = workspace.outline(path)
    for symbol in symbols.in_document(outline, Positions()):
        whole, name = symbol.range, symbol.selection_range
        assert whole.start <= name.start <= name.end <= whole.end
    for found in Checker(workspace, _accepting).full(path):
        if found.span and found.span.source.path == str(path):
            for fix in fixes(found, outline, workspace.names(path)):
                assert 0 <= fix.span.start <= fix.span.end <= len(text)
    for offset in (0, len(text), *(chance.randrange(len(text) + 1) for _ in range(12))):
        assert complete(workspace, path, offset)[0].end == offset
        signature(workspace, path, offset)
        hover(workspace, path, offset, _accepting)
        if mention := navigation.mention_at(workspace, path, offset):
            assert mention.span in navigation.references(
                workspace, path, mention.symbol
            )
            with suppress(DiagnosticError):
                navigation.rename(workspace, path, mention.symbol, "Fresh")


def test_no_question_fails_on_a_damaged_file(tmp_path):
    chance, workspace = random.Random(0), Workspace(lambda folder: Settings())
    workspace.folders = [tmp_path]
    text = (ROOT / "oracles/tablegen_programs/accepted.td").read_text(encoding="utf-8")
    for program in re.split(r"// --- .*\n", text)[1:]:
        ask_everything(workspace, tmp_path / "a.td", _damaged(program, chance), chance)


def test_without_pygls_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    result = dialectgen("lsp")
    assert result.exit_code == 1
    assert "pip install 'dialectgen[lsp]'" in result.stderr
