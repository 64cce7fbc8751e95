"""Printing diagnostics: text on standard error, formats for programs on standard output."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from dialectgen.diagnostics import Diagnostic
from dialectgen.diagnostics.formats import render_github, render_json
from dialectgen.diagnostics.render import render_text


def report(diagnostics: Iterable[Diagnostic], style: str = "text") -> None:
    """`style` is a value of `--format`: text, json or github."""
    if style == "json":
        print(render_json(diagnostics))
    elif style == "github":
        workspace = Path(os.environ.get("GITHUB_WORKSPACE", "."))
        lines = (f"{render_github(each, workspace)}\n" for each in diagnostics)
        sys.stdout.buffer.write("".join(lines).encode())
    else:
        colour = wants_colour(sys.stderr)
        for diagnostic in diagnostics:
            print(render_text(diagnostic, colour=colour), file=sys.stderr)


def wants_colour(stream: TextIO) -> bool:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return stream.isatty() and not plain
