"""What a root file evaluates to, as far as its mistakes allow."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.model.dialect import Model
from dialectgen.model.findings import Findings
from dialectgen.model.load import build_model
from dialectgen.tablegen import Records, load
from dialectgen.tablegen.files import similar_file
from dialectgen.tablegen.loader import IncompleteError


class Project(NamedTuple):
    root: Path
    roots: tuple[Path, ...]
    """Those that are checked together with `root`, which is one of them."""
    include_dirs: tuple[str, ...]
    defines: tuple[str, ...]
    disable: tuple[str, ...]
    is_whole: bool
    """No other root uses the file, so what these leave unused is unused."""


class _Forgiving(Findings):
    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return ()


class Evaluation:
    def __init__(self, project: Project, read: Callable[[str], bytes]) -> None:
        self._contents: dict[str, bytes | None] = {}

        def noting(path: str) -> bytes:
            self._contents[path] = None
            data = self._contents[path] = read(path)
            return data

        self.errors: tuple[Diagnostic, ...] = ()
        """With the warnings, if there is any error."""
        try:
            self.records = load(
                project.root,
                include_dirs=project.include_dirs,
                defines=project.defines,
                read=noting,
            )
        except DiagnosticError as failure:
            self.errors = tuple(map(self._with_similar_file, failure.diagnostics))
            nothing = Records({}, {}, (str(project.root),), ())
            self.records = (
                failure.records if isinstance(failure, IncompleteError) else nothing
            )

    def _with_similar_file(self, found: Diagnostic) -> Diagnostic:
        """`load` lists no folders when it is given a way to read files."""
        if not (found.span and found.message.startswith("cannot find the include")):
            return found
        name = Path(found.span.text.strip('"')).name
        tried = [path for path in map(Path, self._contents) if path.name == name]
        return found._replace(
            hint=(similar_file(tried) if tried else None) or found.hint
        )

    def is_current(self, read: Callable[[str], bytes]) -> bool:
        for path, old in self._contents.items():
            try:
                new = read(path)
            except (OSError, ValueError):
                new = None
            if new != old:
                return False
        return True

    @property
    def has_prelude(self) -> bool:
        """MLIR has `Dialect` and `Op` too, which mean nothing to our model."""
        return self.records.classes.keys() >= {"Dialect", "DialectType", "OpClass"}

    @cached_property
    def sound_part(self) -> Model:
        """The model, without whatever is broken."""
        return build_model([self.records] * self.has_prelude, findings=_Forgiving())
