"""Decides when to check, and sends the diagnostics that have changed."""

import asyncio
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from lsprotocol import types

from dialectgen.diagnostics import Diagnostic, Severity
from dialectgen.lsp.checking import Checker, by_file
from dialectgen.lsp.positions import Positions
from dialectgen.lsp.workspace import Workspace

_PAUSE = 0.4  # Seconds without a keystroke, before the full check.
_BREATH = 0.005
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.NOTE: types.DiagnosticSeverity.Information,
}


class Publisher:
    def __init__(
        self,
        workspace: Workspace,
        checker: Checker,
        positions: Positions,
        send: Callable[[Path, list[types.Diagnostic]], None],
    ) -> None:
        self._workspace, self._checker = workspace, checker
        self._positions, self._send = positions, send
        self._found: dict[tuple[Path, ...], dict[Path, list[Diagnostic]]] = {}
        """By the roots that were checked together, and then by file."""
        self._sent: dict[Path, list[types.Diagnostic]] = {}
        self._typed_in: dict[Path, None] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._quick_seconds = 0.0

    def opened(self, path: Path) -> None:
        self._check(path, self._checker.full)
        self._publish(always=path)
        self.settle_soon()

    def typed(self, path: Path) -> None:
        """Waits a moment, so that keystrokes which came during a check share the next."""
        self._typed_in[path] = None
        self._after(min(self._quick_seconds / 10, _PAUSE), self._check_typed)

    def settle_soon(self) -> None:
        if not self._typed_in:
            self._after(_PAUSE, partial(self._advance, self._settling()))

    def current(self, path: Path) -> list[Diagnostic]:
        if self._typed_in:
            self._check_typed()
        found = (each for files in self._found.values() for each in files.get(path, ()))
        return list({(d.message, d.span and d.span[1:]): d for d in found}.values())

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, action)

    def _check_typed(self) -> None:
        start, paths, self._typed_in = time.monotonic(), self._typed_in, {}
        for path in paths.keys() & self._workspace.buffers.keys():
            self._check(path, self._checker.quick)
            self._publish(always=path)
        self._quick_seconds = time.monotonic() - start
        self.settle_soon()

    def _settling(self) -> Iterator[None]:
        workspace = self._workspace
        projects = {workspace.project(each).roots: each for each in workspace.buffers}
        for path in projects.values():
            yield from self._checker.steps(path)
            self._check(path, self._checker.full)
        self._publish()

    def _advance(self, steps: Iterator[None]) -> None:
        """Messages are read between two steps, and a change cancels the rest."""
        for _ in islice(steps, 1):
            self._after(_BREATH, partial(self._advance, steps))

    def _check(self, path: Path, check: Callable[[Path], list[Diagnostic]]) -> None:
        workspace = self._workspace
        files = by_file(check(path), path, workspace.buffers)
        # What another project found in a text that has changed since would be misplaced.
        for others in self._found.values():
            others[path] = [
                each
                for each in others.get(path, ())
                if each.span
                and each.span.source.text == workspace.outline(path).source.text
            ]
        self._found[workspace.project(path).roots] = files

    def _publish(self, always: Path | None = None) -> None:
        live = {self._workspace.project(each).roots for each in self._workspace.buffers}
        self._found = {k: files for k, files in self._found.items() if k in live}
        paths = {path for files in self._found.values() for path in files}
        for path in [
            *([always] if always else []),
            *sorted({*paths, *self._sent} - {always}),
        ]:
            shown = [self.shown(each) for each in self.current(path)]
            if path == always or shown != self._sent.get(path, []):
                self._sent[path] = shown
                self._send(path, shown)

    def shown(self, found: Diagnostic) -> types.Diagnostic:
        assert found.span
        # Neovim has no line after the last line break, and fails on a diagnostic there.
        source, start, _ = span = found.span
        if start == len(source.text):
            last = len(source.text.rstrip())
            span = span._replace(start=last, end=last)
        remarks = [note.message for note in found.notes if not note.span]
        return types.Diagnostic(
            self._positions.range(span),
            "\n".join(filter(None, [found.message, *remarks, found.hint])),
            _SEVERITIES[found.severity],
            code=found.code,
            source="dialectgen",
            related_information=[
                types.DiagnosticRelatedInformation(
                    self._positions.location(at), message
                )
                for message, at in found.notes
                if at
            ],
        )
