"""Each case in invalid/*.td gets exactly the diagnostics written beside it.

Cases are parted by `// --- title`. The text before the first is common to them all.
"""

import re
from pathlib import Path

import pytest

from dialectgen.diagnostics import DiagnosticError
from tests.support.dialects import model_of

EXPECTATION = re.compile(r"// (error|warning|note|hint): (.*?)(?= // |$)")


def cases():
    for path in sorted((Path(__file__).parent / "invalid").glob("*.td")):
        common, *parts = re.split(
            r"^// --- (.*)\n", path.read_text(), flags=re.MULTILINE
        )
        for title, text in zip(parts[::2], parts[1::2], strict=True):
            yield pytest.param(common + text, id=f"{path.stem}: {title}")


def reported(text):
    try:
        diagnostics = model_of(text).warnings
    except DiagnosticError as failure:
        diagnostics = failure.diagnostics
    for diagnostic in diagnostics:
        assert diagnostic.span.source.path == "test.td", diagnostic
        yield diagnostic.span.line, str(diagnostic.severity), diagnostic.message
        if diagnostic.hint:
            yield diagnostic.span.line, "hint", diagnostic.hint
        for note in diagnostic.notes:
            yield note.span.line, "note", note.message


@pytest.mark.parametrize("text", list(cases()))
def test_case(text):
    found = list(reported(text))
    lines = enumerate(text.split("\n"), 1)
    expected = [(n, *each) for n, line in lines for each in EXPECTATION.findall(line)]
    assert expected
    for line, kind, words in expected:
        matches = [f for f in found if f[:2] == (line, kind) and words in f[2]]
        assert matches, f"no {kind} {words!r} on line {line} in {found}"
        found.remove(matches[0])
    assert [each for each in found if each[1] in ("error", "warning")] == []
