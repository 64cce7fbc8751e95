"""Diagnostics on standard error."""

import os
import sys
from collections.abc import Iterable

from dialectgen.diagnostics import Diagnostic
from dialectgen.diagnostics.render import render_text


def report(diagnostics: Iterable[Diagnostic]) -> None:
    colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    for diagnostic in diagnostics:
        print(render_text(diagnostic, colour=colour), file=sys.stderr)
