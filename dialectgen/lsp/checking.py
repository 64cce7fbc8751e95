"""The diagnostics of `dialectgen check`, and a quick part of them for each keystroke."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Severity, Source
from dialectgen.lsp.evaluation import Evaluation, Project
from dialectgen.lsp.workspace import Workspace
from dialectgen.model.constraints.examples import Verifier
from dialectgen.model.dialect import Model
from dialectgen.model.findings import Findings
from dialectgen.model.load import build_model
from dialectgen.review.lints.run import lint
from dialectgen.tablegen import Record, Records


class Checker:
    def __init__(
        self, workspace: Workspace, verifier_for: Callable[[Model], Verifier]
    ) -> None:
        self._workspace, self._verifier_for = workspace, verifier_for
        self._verdicts: dict[Path, dict[str, Diagnostic | None]] = {}
        self._settled: dict[Path, list[Diagnostic]] = {}

    def quick(self, path: Path) -> list[Diagnostic]:
        """Checks one root, and of its dialects those that `path` has a part in.

        Examples, unused definitions and other files keep their last full verdicts.
        """
        project = self._workspace.project(path)
        evaluation = self._workspace.evaluation(project)
        verdicts = self._verdicts.get(project.root, {})
        settled = self._settled.get(project.root, [])
        only = _dialects_in(evaluation.records, path)
        found = _check([evaluation], project, lambda _: verdicts.get, only)
        unused = {each.message for each in settled}
        fresh = [d for d in found if not _is_unused(d) or d.message in unused]
        touched = {path, *map(_file, fresh)}
        return [*fresh, *(d for d in settled if d.span and _file(d) not in touched)]

    def full(self, path: Path) -> list[Diagnostic]:
        project = self._workspace.project(path)
        verdicts = self._verdicts[project.root] = {}

        def noting(model: Model) -> Verifier:
            verify = self._verifier_for(model)
            return lambda example: verdicts.setdefault(example, verify(example))

        evaluations = [
            self._workspace.evaluation(project._replace(root=root))
            for root in project.roots
        ]
        found = _check(evaluations, project, noting)
        found = [each for each in found if project.is_whole or not _is_unused(each)]
        try:
            self._workspace.settings_for(path.parent)
        except DiagnosticError as failure:
            found += failure.diagnostics
        self._settled[project.root] = found
        return found


def _check(
    evaluations: Sequence[Evaluation],
    project: Project,
    verifier_for: Callable[[Model], Verifier],
    only: Sequence[str] = (),
) -> list[Diagnostic]:
    findings, loaded = Findings(), []
    for each in evaluations:
        if each.has_prelude and not each.errors:
            loaded.append(each.records)
        else:
            for diagnostic in each.errors or each.records.diagnostics:
                findings.add(diagnostic)
    try:
        model = build_model(loaded, only=only, findings=findings)
        return lint(model, verifier_for(model), project.disable)
    except DiagnosticError as failure:
        return [d for d in failure.diagnostics if d.code not in project.disable]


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
    diagnostics = list(diagnostics)
    for each in (*diagnostics, *_at_includes(diagnostics, open_files)):
        files.setdefault(_file(each) or path, []).append(
            each._replace(span=each.span or nowhere)
        )
    return files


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
