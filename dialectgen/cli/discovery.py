"""The dialects and passes that nobody has to name: the project's, and installed packages'."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from dialectgen.cli.config import Config, project_config
from dialectgen.cli.loading import load, load_sources, search_folder
from dialectgen.cli.options import load_files
from dialectgen.cli.report import report
from dialectgen.diagnostics import DiagnosticError, Note, Severity
from dialectgen.emit.python.modules import emit_python

_GROUP = "dialectgen"
_WAY_OUT = "--no-discover leaves it out"


def load_configured(
    include_dirs: Sequence[str], defines: Sequence[str]
) -> dict[str, ModuleType]:
    """The modules of the project's .td files, as those are now."""
    config = project_config()
    if not config.files:
        return {}
    try:
        model = load_files(config.files, include_dirs, defines)
    except DiagnosticError as failure:
        *others, last = failure.diagnostics
        note = Note(f"[tool.dialectgen] names the file; {_WAY_OUT}")
        raise DiagnosticError(
            *others, last._replace(notes=(*last.notes, note))
        ) from None
    _search_project(config)
    templates = Path(config.templates) if config.templates else None
    return load_sources(emit_python(model, templates=templates))


def make_importable(modules: Mapping[str, ModuleType], *, as_output: bool) -> None:
    """By their bare names, and if `as_output`, in place of the files in `output`."""
    if not modules:
        return
    packages = _packages(project_config()) if as_output else ()
    homes = {f"{p}{name}": each for p in packages for name, each in modules.items()}
    sys.meta_path.insert(0, _Aliases(homes))
    # A package may be named after its dialect, and must still be found.
    taken = {
        name.partition(".")[0] for name in _entry_modules()
    } | sys.stdlib_module_names
    bare = _Aliases({n: each for n, each in modules.items() if n not in taken})
    sys.meta_path.insert(len(sys.meta_path) if as_output else 0, bare)


def load_entry_points() -> None:
    own = _own_modules(project_config())
    for entry in sorted(entry_points(group=_GROUP), key=lambda each: each.name):
        if entry.module not in own:
            _load_installed(entry.module, entry.name)
    for name in own:
        _search_project(project_config())
        load(name)


def _entry_modules() -> list[str]:
    return [
        *_own_modules(project_config()),
        *(e.module for e in entry_points(group=_GROUP)),
    ]


def _search_project(config: Config) -> None:
    root = Path(config.source.path if config.source else "").absolute().parent
    for folder in filter(Path.is_dir, (root, root / "src")):
        search_folder(folder)


def _load_installed(module: str, name: str) -> None:
    """One broken package must not stop work that does not need it."""
    try:
        load(module)
    except DiagnosticError as failure:
        note = Note(f"it is the installed entry point '{name}'; {_WAY_OUT}")
        report(
            each._replace(severity=Severity.WARNING, notes=(*each.notes, note))
            for each in failure.diagnostics
        )


def _own_modules(config: Config) -> list[str]:
    """The project's entry points, so that it need not be installed."""
    if config.source is None:
        return []
    import tomllib  # Most runs have no table, and start faster without this.

    table: object = tomllib.loads(config.source.text)
    for key in ("project", "entry-points", _GROUP):
        table = table.get(key) if isinstance(table, dict) else None
    return (
        [str(each).partition(":")[0] for each in table.values()]
        if isinstance(table, dict)
        else []
    )


def _packages(config: Config) -> Iterator[str]:
    """What may come before a generated module's name in an import."""
    if config.output and config.source:
        parts = Path(
            os.path.relpath(config.output, Path(config.source.path).parent)
        ).parts
        for start in range(1 + (parts[:1] == ("src",))):
            yield "".join(f"{part}." for part in parts[start:])


class _Aliases(Loader):
    """Gives an import the module that was just generated, since its file may be stale."""

    def __init__(self, modules: Mapping[str, ModuleType]) -> None:
        self._modules = modules

    def find_spec(
        self, fullname: str, path: object, target: object = None
    ) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname in self._modules else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = self._modules[module.__name__]
