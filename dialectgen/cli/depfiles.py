"""The rule that tells Make or Ninja which files a run has read."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from dialectgen.cli.output import real_path
from dialectgen.cli.report import report
from dialectgen.diagnostics import Diagnostic, Severity
from dialectgen.diagnostics.messages import error

# What both tools read alike, once it is escaped.
_SHARED = re.compile(r"(?!~)([\w+,/.@!{}~#$\x80-\U0010ffff-]|:(?=[\w/])| (?=.))+")


class Depfile(NamedTuple):
    path: Path
    text: str
    links: dict[Path, Path]
    """Each stands in the rule for a file whose own name cannot."""

    def make_links(self) -> None:
        for link, source in self.links.items():
            if not link.is_symlink() or link.readlink() != source:
                link.unlink(missing_ok=True)
                link.symlink_to(source)


def depfile_for(
    path: Path, modules: Sequence[Path], sources: Iterable[str], targets: Sequence[str]
) -> Depfile:
    """`targets` are the user's, if any."""
    files = list(map(Path, sources))
    for kind, others in (("an input", files), ("a module", modules)):
        if real_path(path) in map(real_path, others):
            raise error(f"the depfile {path} would overwrite {kind}")
    names = {file: _stand_in(file, path) for file in files}
    needs = [_spelled(name.as_posix()) for name in names.values()]
    built = targets or [each.as_posix() for each in _targets(path, modules)]
    rule = " \\\n  ".join([f"{' '.join(map(_spelled, built))}:", *needs])
    # With a rule of its own, a file that has gone makes Make run again, and not stop.
    text = "".join([f"{rule}\n", *(f"\n{each}:\n" for each in needs)])
    links = {name: file.absolute() for file, name in names.items() if name != file}
    return Depfile(path, text, links)


def _targets(depfile: Path, modules: Sequence[Path]) -> Sequence[Path]:
    """Ninja wants its own first output first, and no output that it was not told of."""
    named = [each for each in modules if each.name == depfile.stem]
    return named or sorted(modules, key=lambda each: each.stem != depfile.stem)


def _stand_in(file: Path, depfile: Path) -> Path:
    link = Path(f"{depfile}.{crc32(bytes(file)):08x}")
    needs_link = not _SHARED.fullmatch(file.as_posix())
    return link if needs_link and _SHARED.fullmatch(link.as_posix()) else file


def _spelled(name: str) -> str:
    text = re.sub(r"[ #:]", r"\\\g<0>", name.replace("$", "$$"))
    if not re.search(r"[=;\n]", name):
        return text
    if "MAKELEVEL" in os.environ and "\n" not in name:
        return text.replace(";", r"$(strip \;)").replace("=", "$(strip =)")
    message = f"Make cannot read the path '{name}' in this depfile"
    hint = "write the modules and the depfile to a path without '=' or ';'"
    report([Diagnostic(message, severity=Severity.WARNING, hint=hint)])
    return text
