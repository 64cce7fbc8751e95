"""The diagnostics of `dialectgen check`, and a quick part of them for each keystroke."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Severity, Source
from dialectgen.lsp.evaluation import Evaluation, Project
from dialectgen.lsp.workspace import Workspace
from dialectgen.model.constraints.examples import Verifier
from dialectgen.model.dialect import Model
from dialectgen.model.findings import Findings
from dialectgen.model.load import build_model
from dialectgen.review.lints.run import lint
from dialectgen.tablegen import Record, Records
from dialectgen.tablegen.syntax.syntax_errors import UNFINISHED


class _Settled(NamedTuple):
    """The last full check of some roots."""

    evaluations: Sequence[Evaluation] = ()
    found: Sequence[Diagnostic] = ()
    verdicts: Mapping[str, Diagnostic | None] = MappingProxyType({})
    """By the example's text."""


class Checker:
    def __init__(
        self, workspace: Workspace, verifier_for: Callable[[Model], Verifier]
    ) -> None:
        self._workspace, self._verifier_for = workspace, verifier_for
        self._settled: dict[tuple[Path, ...], _Settled] = {}

    def quick(self, path: Path) -> list[Diagnostic]:
        """Checks one root, and of its dialects those that `path` has a part in.

        Examples, unused definitions and other files keep their last full verdicts.
        """
        project = self._workspace.project(path)
        evaluation = self._workspace.evaluation(project)
        settled = self._settled.get(project.roots, _Settled())
        model = _model([evaluation], _dialects_in(evaluation.records, path))
        found = _diagnostics(model, project, lambda _: settled.verdicts.get)
        known = {each.message for each in settled.found}
        fresh = [d for d in found if not _is_unused(d) or d.message in known]
        touched = {path, *map(_file, fresh)}
        kept = (d for d in settled.found if d.span and _file(d) not in touched)
        return self._relevant([*fresh, *kept], path)

    def full(self, path: Path) -> list[Diagnostic]:
        for _ in self.steps(path):
            pass
        roots = self._workspace.project(path).roots
        return self._relevant(self._settled[roots].found, path)

    def steps(self, path: Path) -> Iterator[None]:
        """Does the work of `full`, and yields wherever it can be left for a keystroke."""
        project, evaluations = self._workspace.project(path), []
        for root in project.roots:
            evaluations.append(self._workspace.evaluation(project._replace(root=root)))
            yield
        if self._settled.get(project.roots, _Settled()).evaluations == evaluations:
            return
        model = _model(evaluations)
        yield
        verdicts: dict[str, Diagnostic | None] = {}

        def noting(model: Model) -> Verifier:
            verify = self._verifier_for(model)
            return lambda example: verdicts.setdefault(example, verify(example))

        found = _diagnostics(model, project, noting)
        self._settled[project.roots] = _Settled(evaluations, found, verdicts)

    def _relevant(self, found: Iterable[Diagnostic], path: Path) -> list[Diagnostic]:
        is_whole = self._workspace.project(path).is_whole
        relevant = [each for each in found if is_whole or not _is_unused(each)]
        try:
            self._workspace.settings_for(path.parent)
        except DiagnosticError as failure:
            relevant += failure.diagnostics
        return relevant


def _model(
    evaluations: Sequence[Evaluation], only: Sequence[str] = ()
) -> Model | DiagnosticError:
    findings, loaded = Findings(), []
    for each in evaluations:
        if each.has_prelude and not each.errors:
            loaded.append(each.records)
        else:
            for diagnostic in each.errors or each.records.diagnostics:
                findings.add(diagnostic)
    try:
        return build_model(loaded, only=only, findings=findings)
    except DiagnosticError as failure:
        return failure


def _diagnostics(
    model: Model | DiagnosticError,
    project: Project,
    verifier_for: Callable[[Model], Verifier],
) -> list[Diagnostic]:
    if not isinstance(model, DiagnosticError):
        try:
            return lint(model, verifier_for(model), project.disable)
        except DiagnosticError as failure:
            model = failure
    return [each for each in model.diagnostics if each.code not in project.disable]


def _is_unused(diagnostic: Diagnostic) -> bool:
    return (diagnostic.code or "").startswith("unused-")


def _file(diagnostic: Diagnostic) -> Path | None:
    return Path(diagnostic.span.source.path).resolve() if diagnostic.span else None


def _dialects_in(records: Records, path: Path) -> list[str]:
    """Those that `path` defines or adds to. None means all."""
    is_here = cache(lambda file: Path(file).resolve() == path)
    owners = (
        record if record.is_a("Dialect") else record.fields.get("dialect")
        for record in records.defs.values()
        if any(is_here(s.source.path) for s in (record.span, *record.instantiated_at))
    )
    names = (each.fields.get("name") for each in owners if isinstance(each, Record))
    return list({name: None for name in names if isinstance(name, str)})


def by_file(
    diagnostics: Iterable[Diagnostic], path: Path, open_files: Collection[Path]
) -> dict[Path, list[Diagnostic]]:
    """What has no place goes on the first line of `path`."""
    files: dict[Path, list[Diagnostic]] = {}
    nowhere = Source(str(path), "").line_span(1)
    diagnostics = list(map(_where_unfinished, diagnostics))
    for each in (*diagnostics, *_at_includes(diagnostics, open_files)):
        files.setdefault(_file(each) or path, []).append(
            each._replace(span=each.span or nowhere)
        )
    return files


def _where_unfinished(diagnostic: Diagnostic) -> Diagnostic:
    """One who types at the end of a fragment would see nothing of an error in its root."""
    for note in diagnostic.notes:
        if note.message == UNFINISHED:
            wanted = diagnostic.message.rpartition(", found ")[0]
            return Diagnostic(
                f"{wanted}, found the end of the file",
                note.span,
                notes=tuple(each for each in diagnostic.notes if each is not note),
            )
    return diagnostic


def _at_includes(
    diagnostics: Iterable[Diagnostic], open_files: Collection[Path]
) -> Iterator[Diagnostic]:
    """An error in a file that is not open also shows where an open one includes that."""
    seen = set()
    for each in diagnostics:
        place = each.span
        while place and Path(place.source.path).resolve() not in open_files:
            place = place.source.included_at
        is_error = each.severity is Severity.ERROR
        if place and place != each.span and is_error and place not in seen:
            seen.add(place)
            note = Note("the error is here", each.span)
            yield Diagnostic(
                f"in an included file: {each.message}", place, notes=(note,)
            )
