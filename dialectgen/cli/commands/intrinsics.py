"""`dialectgen intrinsics Intrinsics.td --prefix P -o DIR`."""

from pathlib import Path

import click

from dialectgen.cli.generated_files import deliver
from dialectgen.cli.options import check_option, read_records, tablegen_options
from dialectgen.cli.report import report
from dialectgen.emit.python.modules import emit_python
from dialectgen.model.intrinsics.importer import import_intrinsics


@click.command()
@click.argument("file", metavar="Intrinsics.td")
@click.option(
    "--prefix",
    "prefixes",
    multiple=True,
    required=True,
    metavar="PREFIX",
    help="Make a dialect of the intrinsics under this name, such as llvm.aarch64.neon.",
)
@click.option(
    "-o", "--output", required=True, metavar="DIR", help="The folder to write into."
)
@check_option
@tablegen_options
def command(
    *,
    file: str,
    prefixes: tuple[str, ...],
    output: str,
    check: bool,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
) -> None:
    """Write a Python module for LLVM intrinsics, from LLVM's own records."""
    # The file is llvm/IR/Intrinsics.td, and includes its neighbours by such paths.
    llvm_root = Path(file).absolute().parent.parent.parent
    records = read_records(file, (*include_dirs, str(llvm_root)), defines)
    modules: dict[str, str] = {}
    for prefix in prefixes:
        model = import_intrinsics(records, prefix)
        report(model.warnings)
        modules |= emit_python(model)
    deliver(modules, output, check=check)
