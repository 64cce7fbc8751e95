"""The entry point: a file in, records out."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from types import MappingProxyType

from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen import later_names
from dialectgen.tablegen.evaluate.scopes import Names
from dialectgen.tablegen.evaluate.statements import Interpreter
from dialectgen.tablegen.files import Files
from dialectgen.tablegen.limits import LimitError
from dialectgen.tablegen.records import RecordClass, Records
from dialectgen.tablegen.syntax.parser import parse_tokens, scan
from dialectgen.tablegen.syntax.preprocessor import MACRO_NAME
from dialectgen.tablegen.syntax.tree import Token, span_of
from dialectgen.tablegen.values.environment import Database

_FRAMES = 50_000
_LOCK = threading.RLock()


class IncompleteError(DiagnosticError):
    """Some statements failed. `records` is what the others define."""

    def __init__(self, records: Records) -> None:
        super().__init__(*records.diagnostics)
        self.records = records

    def __reduce__(self) -> tuple[type[DiagnosticError], tuple[Diagnostic, ...]]:
        return DiagnosticError, self.diagnostics


@contextmanager
def room_to_work() -> Iterator[None]:
    """Allows deep recursion and pauses the collector, which would double the time.

    Evaluation recurses only through Python frames, which take no C stack. The lock keeps
    threads from restoring each other's settings.
    """
    with _LOCK:
        frames, was_collecting = sys.getrecursionlimit(), gc.isenabled()
        sys.setrecursionlimit(max(frames, _FRAMES))
        gc.disable()
        try:
            yield
        finally:
            sys.setrecursionlimit(frames)
            if was_collecting:
                gc.enable()


def load(
    path: str | os.PathLike[str],
    *,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Iterable[str] = (),
    text: str | bytes | None = None,
    read: Callable[[str], bytes] | None = None,
) -> Records:
    """Evaluates a TableGen file. Raises a DiagnosticError that holds all of its errors.

    `text` stands in for the content of `path`. `read` replaces all reading of files, and
    raises OSError for one that is missing.
    """
    if isinstance(include_dirs, str) or isinstance(defines, str):
        raise TypeError("include_dirs and defines take a list, not one string")
    macros = list(defines)
    for macro in macros:
        if not MACRO_NAME.fullmatch(macro):
            hint = "a macro has no value" if "=" in macro else None
            raise error(f"'{macro}' is not a valid macro name", hint=hint)
    folders = list(include_dirs)
    clashes: set[str] = set()

    def attempt(named: set[str], aside: Callable[[list[Token]], set[str]]) -> Records:
        hiding = later_names.hiding_macros(named)
        return _load(path, Files(folders, read), macros + hiding, text, aside)

    def find_clashes(tokens: list[Token]) -> set[str]:
        clashes.update(later_names.defined_by_user(tokens))
        return clashes

    try:
        return attempt(set(), find_clashes)
    except DiagnosticError as failure:
        # A name that is pasted together shows only in a clash, which may hide others.
        found = later_names.named_in(failure.diagnostics)
        while not found <= clashes:
            clashes.update(found)
            try:
                return attempt(clashes, find_clashes)
            except DiagnosticError as again:
                found = later_names.named_in(again.diagnostics)
        if clashes & later_names.LATER_NAMES:
            # The file may mean ours, as in `let widening = widening`.
            with suppress(DiagnosticError):
                return attempt(clashes, lambda _: set())
        raise


def _load(
    path: str | os.PathLike[str],
    files: Files,
    macros: list[str],
    text: str | bytes | None,
    names_to_set_aside: Callable[[list[Token]], set[str]],
) -> Records:
    with room_to_work():
        root = files.root(os.fspath(path), text)
        tokens, fatal = scan(root, files, macros)
        database = Database(files.characters)
        database.set_aside = names_to_set_aside(tokens) & later_names.LATER_NAMES
        later_names.set_aside(tokens, database.set_aside)
        statements = parse_tokens(tokens, root, fatal)
        names = Names(database, has_includes=len(files.paths) > 1)
        interpreter = Interpreter(names)
        try:
            interpreter.run(statements)
        except LimitError as failure:
            raise DiagnosticError(*database.diagnostics, *failure.diagnostics) from None
    classes = {
        name: RecordClass(
            name,
            span_of(one.place),
            one.lineage.superclasses,
            MappingProxyType(one.body.values),
            name in names.mentioned_classes,
        )
        for name, one in names.classes.items()
    }
    multiclasses = {
        name: RecordClass(
            name, span_of(one.place), (), {}, name in interpreter.used_multiclasses
        )
        for name, one in interpreter.multiclasses.items()
    }
    records = Records(
        MappingProxyType(database.defs),
        MappingProxyType(classes),
        tuple(files.paths),
        tuple(database.diagnostics),
        mentioned_defs=names.mentioned_defs,
        multiclasses=MappingProxyType(multiclasses),
    )
    if interpreter.recovery.failure_count:
        raise IncompleteError(records)
    return records
