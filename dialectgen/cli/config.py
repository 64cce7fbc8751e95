"""`[tool.dialectgen]` in the nearest pyproject.toml."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

from dialectgen.diagnostics import Source, Span
from dialectgen.diagnostics.decoding import plain_text
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.tablegen.files import read_regular_file

_LISTS = ("files", "include-dirs", "defines", "dialects", "disable", "ir")
_STRINGS = ("output", "templates", "depfile")
_MAY_HAVE_TABLE = re.compile(r"""tool["' ]*(\.["' ]*dialectgen|[\]=])""")
_PATHS = ("files", "include-dirs", "ir", *_STRINGS)


class Config(NamedTuple):
    """Its paths are relative to the working folder, wherever the file is."""

    files: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    dialects: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    ir: tuple[str, ...] = ()
    output: str | None = None
    templates: str | None = None
    depfile: str | None = None
    source: Source | None = None

    def place_of(self, text: str) -> Span | None:
        """Where the table has `text`, which is one of its keys or values."""
        return _place(self.source, text) if self.source else None


def project_config() -> Config:
    """Read once for each command, however many options ask."""
    known: dict[str, Config] = click.get_current_context().meta
    if __name__ not in known:
        known[__name__] = nearest_config()
    return known[__name__]


def nearest_config(
    read: Callable[[str], bytes] = read_regular_file, folder: Path | None = None
) -> Config:
    folder = folder or Path.cwd()
    for candidate in (each / "pyproject.toml" for each in (folder, *folder.parents)):
        path = os.path.relpath(candidate)
        try:
            return parse_config(path, plain_text(read(path)))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as failure:
            raise error(f"cannot read {path}: {failure.strerror}") from None
    return Config()


def parse_config(path: str, text: str) -> Config:
    if not _MAY_HAVE_TABLE.search(text):
        return Config()
    import tomllib  # Most runs have no table, and start faster without this.

    source = Source(path, text)
    try:
        tools = tomllib.loads(text).get("tool", {})
    except tomllib.TOMLDecodeError as failure:
        line = re.search(r"at line (\d+)", str(failure))
        raise error(
            str(failure), source.line_span(int(line[1]) if line else 1)
        ) from None
    table = tools.get("dialectgen", {}) if isinstance(tools, dict) else None
    if not isinstance(table, dict):
        raise error(
            "tool.dialectgen must be a table", _place(source, "tool.dialectgen")
        )
    found = {key: _strings(key, value, source) for key, value in table.items()}
    single = {key: found[key][0] for key in _STRINGS if key in found}
    return Config(
        files=found.get("files", ()),
        include_dirs=found.get("include-dirs", ()),
        defines=found.get("defines", ()),
        dialects=found.get("dialects", ()),
        disable=found.get("disable", ()),
        ir=found.get("ir", ()),
        output=single.get("output"),
        templates=single.get("templates"),
        depfile=single.get("depfile"),
        source=source,
    )


def _strings(key: str, value: object, source: Source) -> tuple[str, ...]:
    keys = (*_LISTS, *_STRINGS)
    if key not in keys:
        hint = did_you_mean(key, keys) or f"the options are {', '.join(keys)}"
        raise error(
            f"[tool.dialectgen] has no option '{key}'", _place(source, key), hint=hint
        )
    items = value if isinstance(value, list) and key in _LISTS else [value]
    if not all(isinstance(item, str) and "\0" not in item for item in items):
        expected = "a list of strings" if key in _LISTS else "a string"
        raise error(f"'{key}' must be {expected}", _place(source, key))
    folder = Path(source.path).parent
    return tuple(str(folder / i) if key in _PATHS else i for i in map(str, items))


def _place(source: Source, key: str) -> Span:
    table = max(source.text.find("tool.dialectgen"), 0)
    start = max(source.text.find(key, table), table)
    return Span(source, start, start + len(key))
