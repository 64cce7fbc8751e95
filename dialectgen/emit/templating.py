"""Renders the Jinja templates, ours or a user's."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import Path

import jinja2

from dialectgen.diagnostics import DiagnosticError, Source, Span
from dialectgen.diagnostics.messages import error

_SHIPPED = Path(__file__).parents[1] / "templates"


class Templates:
    """A template in `override` replaces the shipped one of the same relative name."""

    def __init__(
        self,
        filters: Mapping[str, Callable[..., str]],
        override: Path | None = None,
    ) -> None:
        self._override = override
        environment = jinja2.Environment
        if override is not None:
            # A project's configuration can name the folder, and a reviewer runs it.
            from jinja2.sandbox import SandboxedEnvironment

            environment = SandboxedEnvironment
        self._environment = environment(
            loader=jinja2.FileSystemLoader(
                [*filter(None, [override]), _SHIPPED], "utf-8-sig"
            ),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._environment.filters.update(filters)

    def render(self, name: str, **context: object) -> str:
        try:
            return self._environment.get_template(name).render(context)
        except Exception as failure:
            if self._override is None:
                raise
            raise _located(failure) from None


def _located(failure: Exception) -> DiagnosticError:
    """Jinja puts a frame for each template line into the traceback."""
    frames = traceback.extract_tb(failure.__traceback__)
    span: Span | None = None
    for frame in frames:
        path = Path(frame.filename)
        if path.suffix != ".py" and path.is_file() and frame.lineno:
            text = path.read_text("utf-8-sig", errors="replace")
            span = Source(frame.filename, text).line_span(frame.lineno)
    return error(f"template failed: {type(failure).__name__}: {failure}", span)
