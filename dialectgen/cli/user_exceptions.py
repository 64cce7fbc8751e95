"""An exception in the user's Python, as a diagnostic."""

import linecache
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path

import llvmlite

import dialectgen
from dialectgen.diagnostics import DiagnosticError, Note, Source, Span
from dialectgen.diagnostics.messages import error

_MOST_CALLERS = 4
_LIBRARIES = tuple(
    str(Path(str(package.__file__)).parent / "_")[:-1]
    for package in (dialectgen, llvmlite)
)


class _Owner(IntEnum):
    """Whose a line is, from the one who most likely made the mistake."""

    USER = 0
    INSTALLED = 1
    OURS = 2
    PYTHON = 3


@contextmanager
def reporting_failures(doing: str) -> Iterator[None]:
    """Turns an exception into an error at the user's line, which begins with `doing`."""
    try:
        yield
    except (DiagnosticError, BrokenPipeError):
        raise
    except (Exception, SystemExit) as failure:
        reason = failure.msg if isinstance(failure, SyntaxError) else str(failure)
        message = ": ".join(filter(None, (doing, type(failure).__name__, reason)))
        place, *callers = _places(failure) or [None]
        notes = [Note("called from here", span) for span in callers[:_MOST_CALLERS]]
        raise error(message, place, notes=notes) from failure


def _places(failure: BaseException) -> list[Span | None]:
    """The user's lines, innermost first; ours if the user's code is not involved."""
    frames = traceback.extract_tb(failure.__traceback__)
    lines = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(failure, SyntaxError):
        lines.append((failure.filename or "", failure.lineno))
    owned = [(_owner(path), path, number) for path, number in reversed(lines)]
    nearest = min((owner for owner, _, _ in owned), default=_Owner.PYTHON)
    if nearest is _Owner.PYTHON or (
        nearest is _Owner.OURS and isinstance(failure, ImportError)
    ):
        return []
    return [_span(path, number) for owner, path, number in owned if owner is nearest]


def _owner(file: str) -> _Owner:
    path = Path(file)
    if file.startswith(_LIBRARIES):
        return _Owner.PYTHON if file == __file__ else _Owner.OURS
    if not {"site-packages", "dist-packages"}.isdisjoint(path.parts):
        return _Owner.INSTALLED
    is_standard = path.is_relative_to(Path(traceback.__file__).parent)
    return _Owner.PYTHON if is_standard or file.startswith("<") else _Owner.USER


def _span(path: str, line: int | None) -> Span | None:
    text = "".join(linecache.getlines(path))
    if not text or line is None:
        return None
    span = Source(path, text).line_span(line)
    return span._replace(start=span.end - len(span.text.lstrip()))
