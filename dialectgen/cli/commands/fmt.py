"""`dialectgen fmt FILE.td...`."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from dialectgen.cli.output import write_output
from dialectgen.cli.report import report
from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.diagnostics.decoding import plain_text
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen import limits
from dialectgen.tablegen.files import read_regular_file
from dialectgen.tablegen.syntax.formatter.checked import format_bytes


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE.td... | -")
@click.option(
    "--check",
    is_flag=True,
    help="Write nothing; show a diff and exit 1 if there is one.",
)
def command(*, files: tuple[str, ...], check: bool) -> None:
    """Format TableGen files in place, or all that a folder holds. Only white space changes."""
    has_failed = False
    for path in dict.fromkeys(_expanded(files)):
        try:
            _format(path, check=check)
        except DiagnosticError as failure:
            report(failure.diagnostics)
            has_failed = True
        except OSError as failure:
            name = failure.filename or path
            report([Diagnostic(f"{name}: {failure.strerror or failure}")])
            has_failed = True
    if has_failed:
        sys.exit(1)


def _expanded(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        if path == "-" or not Path(path).is_dir():
            yield path
            continue
        # Hidden folders hold other people's files, such as those in a .venv.
        for found in sorted(Path(path).rglob("*.td")):
            is_hidden = any(part[0] == "." for part in found.relative_to(path).parts)
            if found.is_file() and not is_hidden:
                yield str(found)


def _format(path: str, *, check: bool) -> None:
    if path == "-":
        name, old = "<stdin>", sys.stdin.buffer.read(limits.FILE_SIZE.most + 1)
    else:
        name, old = path, read_regular_file(path)
    new = format_bytes(name, old)
    if check and new != old:
        before, after = (plain_text(data).split("\n") for data in (old, new))
        lines = difflib.unified_diff(before, after, name, name, lineterm="")
        write_output("-", "".join(f"{line}\n" for line in lines))
        why = ": its line ends are of several kinds" * (before == after)
        raise error(f"{name} is not formatted{why}", hint="run `dialectgen fmt` on it")
    if not check and (path == "-" or new != old):
        write_output(path, new)
