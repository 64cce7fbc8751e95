import json
import os
import pty
import sys

import pytest

from dialectgen.cli.report import report
from dialectgen.diagnostics import Diagnostic, Note, Severity, Source, Span
from dialectgen.diagnostics.formats import render_github, render_json

SOURCE = Source("defs/a.td", "def A;\ndef Bee {\n}\n")
NAME, BODY = Span(SOURCE, 11, 14), Span(SOURCE, 15, 18)
LINT = Diagnostic(
    "bad", NAME, Severity.WARNING, (Note("see", BODY), Note("why")), "mend", "a-code"
)


def place(*numbers):
    keys = ("line", "column", "end_line", "end_column")
    return {"file": "defs/a.td", **dict(zip(keys, numbers, strict=True))}


def test_json_holds_every_part():
    [entry] = json.loads(render_json([LINT]))["diagnostics"]
    assert entry == {
        "severity": "warning",
        "code": "a-code",
        "message": "bad",
        "place": place(2, 5, 2, 8),
        "hint": "mend",
        "notes": [
            {"message": "see", "place": place(2, 9, 3, 2)},
            {"message": "why", "place": None},
        ],
    }


def test_json_carries_bytes_that_are_not_utf8():
    document = render_json([Diagnostic('"\udce9\n')]).encode("ascii")
    assert json.loads(document)["diagnostics"][0]["message"] == '"\udce9\n'


@pytest.mark.parametrize(
    ("diagnostic", "line"),
    [
        (
            LINT,
            (
                "::warning file=defs/a.td,line=2,col=5,endColumn=7,title=a-code::"
                "bad%0Ahint: mend%0Adefs/a.td:2:9: note: see%0Anote: why"
            ),
        ),
        (Diagnostic("x", BODY), "::error file=defs/a.td,line=2,endLine=3::x"),
        (Diagnostic("x", severity=Severity.NOTE), "::notice::x"),
        (
            Diagnostic("%0A\n::error::b\r\x1b\udce9"),
            "::error::%250A%0A::error::b\ufffd\ufffd\ufffd",
        ),
        (
            Diagnostic("x", Span(Source("a,b::%\n.td", ""), 0, 0)),
            "::error file=a%2Cb%3A%3A%25%0A.td,line=1,col=1,endColumn=1::x",
        ),
    ],
)
def test_an_annotation_is_one_escaped_line(diagnostic, line):
    assert render_github(diagnostic) == line


def test_annotations_name_files_from_the_workspace(tmp_path, monkeypatch, capsys):
    (tmp_path / "sub").mkdir()
    monkeypatch.chdir(tmp_path / "sub")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    report([LINT], "github")
    assert capsys.readouterr().out.startswith("::warning file=sub/defs/a.td,")


@pytest.mark.parametrize(
    ("no_color", "term", "coloured"),
    [("", "xterm", True), ("1", "xterm", False), ("", "dumb", False)],
)
def test_colour_on_a_terminal(monkeypatch, no_color, term, coloured):
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setenv("TERM", term)
    screen, device = pty.openpty()
    with os.fdopen(device, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        report([Diagnostic("x")])
        assert (b"\x1b[" in os.read(screen, 100)) == coloured
    os.close(screen)


def test_no_colour_in_a_pipe(capsys):
    report([Diagnostic("x")])
    assert capsys.readouterr().err == "error: x\n"
