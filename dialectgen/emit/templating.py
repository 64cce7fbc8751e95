"""Renders the Jinja templates, ours or a user's."""

import os
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

import jinja2

from dialectgen.diagnostics import DiagnosticError, Source, Span
from dialectgen.diagnostics.messages import error

_SHIPPED = Path(__file__).parents[1] / "templates"


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Keeps the shipped templates compiled, where and when Python would keep bytecode."""

    def __init__(self) -> None:
        bytecode = cache_from_source(str(_SHIPPED / "template.py"))
        super().__init__(str(Path(bytecode).parent), f"%s.{jinja2.__version__}.pyc")

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        if not sys.dont_write_bytecode:
            with suppress(OSError):
                Path(self.directory).mkdir(parents=True, exist_ok=True)
                super().dump_bytecode(bucket)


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
            bytecode_cache=None if override else _CompiledTemplates(),
        )
        self._environment.filters.update(filters)

    def render(self, name: str, **context: object) -> str:
        try:
            return self._environment.get_template(name).render(context)
        except Exception as failure:
            if self._override is None:
                raise
            raise _located(failure) from None


def unused_templates(override: Path) -> list[Path]:
    """Those that replace no shipped template, and that no other names."""
    paths = sorted(each for each in override.rglob("*.jinja") if each.is_file())
    text = b"".join(each.read_bytes() for each in paths)
    return [
        each
        for each in paths
        if not (_SHIPPED / each.relative_to(override)).exists()
        and os.fsencode(each.name) not in text
    ]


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
