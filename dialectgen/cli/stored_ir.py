"""Holds a project's .ll files against two versions of its dialects."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dialectgen.cli.git.history import Versions
from dialectgen.cli.loading import load_sources
from dialectgen.diagnostics import Diagnostic, DiagnosticError, Severity, Source, Span
from dialectgen.diagnostics.messages import error
from dialectgen.emit.markdown.escaping import code
from dialectgen.emit.python.modules import emit_python
from dialectgen.ir.reader.inputs import MOST_BYTES
from dialectgen.model.dialect import Model
from dialectgen.review.diff.changes import Breakage
from dialectgen.review.upgrade.files import Evidence, Upgrader
from dialectgen.runtime import parse_module, verify

_Faults = dict[int, Diagnostic]


class Damage(NamedTuple):
    breakages: list[Breakage]
    upgraded: dict[Path, bytes]


def assess(paths: Sequence[str], versions: Versions, upgrader: Upgrader) -> Damage:
    """Runs none of the user's code."""
    sources = filter(
        lambda each: upgrader.concerns(each.text), map(_read, _files(paths))
    )
    before: dict[Source, _Faults | Diagnostic] = {}
    for source in sources:
        if not before:
            _activate(versions.old)
        before[source] = _faults(source)
    damage = Damage([], {})
    if before:
        _activate(versions.new)
    for source, faults in before.items():
        is_edited = _edit_test(source.path, versions.read_old)
        breakages, text = _assess_file(source, faults, upgrader, is_edited)
        damage.breakages.extend(sorted(breakages, key=lambda each: each.span.line))
        if text != source.text:
            damage.upgraded[Path(source.path)] = _encoded(text)
    return damage


def _assess_file(
    source: Source,
    before: _Faults | Diagnostic,
    upgrader: Upgrader,
    is_edited: Callable[[Span], bool],
) -> tuple[list[Breakage], str]:
    known = before if isinstance(before, dict) else {}
    still = _faults(source) if known else {}
    mended = known.keys() - still.keys() if isinstance(still, dict) else set()
    text, breakages = upgrader.upgrade(source, Evidence(mended, is_edited))
    after = _faults(Source(source.path, text)) if isinstance(before, dict) else before
    if isinstance(after, Diagnostic):
        when = "" if after is before else " after an upgrade"
        reason = f"LLVM cannot read the file{when}, so it stays as it is: {code(after.message)}"
        unread = Breakage(
            source.line_span(after.span.line if after.span else 1), "", reason
        )
        return [
            unread,
            *(b._replace(is_mechanical=False) for b in breakages),
        ], source.text
    explained = {each.span.line for each in breakages if not each.is_mechanical}
    for line in after.keys() - known.keys() - explained:
        breakages.append(
            Breakage(source.line_span(line), "", code(after[line].message))
        )
    return breakages, text


def _activate(model: Model) -> None:
    load_sources(emit_python(model, user_predicates=False))


def _faults(source: Source) -> _Faults | Diagnostic:
    """The active dialects' errors by line, or why there is no module to verify."""
    try:
        found = verify(parse_module(_encoded(source.text), name=source.path))
    except DiagnosticError as failure:
        return failure.diagnostics[0]
    faults = (
        d for d in found if d.severity is Severity.ERROR or d.code == "malformed-type"
    )
    return {each.span.line if each.span else 1: each for each in faults}


def _edit_test(
    path: str, read_old: Callable[[str], bytes] | None
) -> Callable[[Span], bool]:
    if read_old:
        with suppress(FileNotFoundError):
            old = read_old(path).decode(errors="surrogateescape")
            lines = set(map(str.strip, old.split("\n")))
            return lambda at: at.source.line_span(at.line).text.strip() not in lines
    return lambda _: False


def _files(paths: Iterable[str]) -> Iterable[Path]:
    found = (file for path in map(Path, paths) for file in _below(path))
    return {os.path.realpath(each): each for each in found}.values()


def _below(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return

    def fail(failure: OSError) -> None:
        raise failure

    files = []
    for folder, inner, names in os.walk(path, onerror=fail):
        inner[:] = (each for each in inner if not each.startswith("."))
        files += [Path(folder, name) for name in names if name.endswith(".ll")]
    if not files:
        raise error(f"{path} holds no .ll file")
    yield from sorted(files)


def _read(path: Path) -> Source:
    """With its own line ends and stray bytes, which an upgrade keeps."""
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if b"\0" in data or len(data) > MOST_BYTES:
        raise error(
            f"{path} is not LLVM text in UTF-8, of at most {MOST_BYTES >> 20} MB"
        )
    if data.count(b"\r") > data.count(b"\r\n"):
        raise error(f"{path} has a line that ends in CR alone", hint="use LF or CRLF")
    return Source(str(path), data.decode(errors="surrogateescape"))


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
