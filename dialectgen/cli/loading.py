"""Importing the shipped dialects and passes, and the user's own."""

import pkgutil
import sys
from collections.abc import Mapping
from importlib import import_module, invalidate_caches
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from zlib import crc32

from dialectgen.cli.user_exceptions import reporting_failures
from dialectgen.diagnostics.messages import error
from dialectgen.runtime.ops.op import Dialect

_SOURCES = "_loaded_definitions_"


def load_shipped() -> None:
    for module in _members(import_module("dialectgen.dialects")):
        import_module(module)
    import_module("dialectgen.passes")


def load(name: str) -> None:
    """Imports a module, a `.py` file, or every module in a package or a folder."""
    path = Path(name)
    invalidate_caches()
    with reporting_failures(f"cannot load {name}"):
        if path.suffix == ".py" or path.name != name:
            modules = [_import_file(each) for each in _python_files(path)]
        else:
            search_folder(Path.cwd())
            module = import_module(name)
            modules = [module, *map(import_module, _members(module))]
    for module in modules:
        activate(module)


def load_sources(sources: Mapping[str, str]) -> dict[str, ModuleType]:
    """Runs generated modules, by file name, and gives them by their own names."""
    modules = {}
    package = ModuleType(f"{_SOURCES}{len(sys.modules)}")
    sys.modules[package.__name__] = package
    for file, source in sources.items():
        name = file.removesuffix(".py")
        module = ModuleType(f"{package.__name__}.{name}")
        module.__package__ = package.__name__
        sys.modules[module.__name__] = module
        with reporting_failures(f"cannot load the dialect module {name}"):
            exec(compile(source, f"<generated {file}>", "exec"), vars(module))  # noqa: S102
        setattr(package, name, module)
        modules[name] = module
    return modules


def forget_sources() -> None:
    """Lets go of what `load_sources` has run, for a process that calls it again and again."""
    for name in [each for each in sys.modules if each.startswith(_SOURCES)]:
        del sys.modules[name]


def activate(module: ModuleType) -> None:
    """Makes a generated module's dialect override any other of its name."""
    dialect = getattr(module, "DIALECT", None)
    if isinstance(dialect, Dialect):
        dialect.activate()


def _members(package: ModuleType) -> list[str]:
    found = pkgutil.iter_modules(getattr(package, "__path__", []))
    return [f"{package.__name__}.{each.name}" for each in found if each.name[0] != "_"]


def _python_files(path: Path) -> list[Path]:
    files = sorted(path.glob("[!_]*.py")) if path.is_dir() else [path]
    if not files or not files[0].is_file():
        raise error(f"cannot load {path}: no such Python file")
    return [each.resolve() for each in files]


def search_folder(folder: Path) -> None:
    """Last, so that a stray `click.py` there cannot stand in for a library."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _import_file(path: Path) -> ModuleType:
    """The file can import its neighbours, relatively too, and the current folder's modules."""
    for module in list(sys.modules.values()):
        if getattr(module, "__dict__", {}).get("__file__") == str(path):
            return module
    search_folder(path.parent)
    search_folder(Path.cwd())
    package = _folder_package(path.parent)
    name = f"{package}.{path.stem.replace('.', '_')}"
    spec = spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise error(f"cannot load {path}: its name must end in .py")
    module = sys.modules[name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _folder_package(folder: Path) -> str:
    """The name of a package whose modules are the folder's files."""
    name = f"_loaded_{crc32(bytes(folder)):08x}"
    if name not in sys.modules:
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(folder)]
    return name
