"""`dialectgen FILE.td... -o DIR`."""

from pathlib import Path

import click

from dialectgen.cli.config import project_config
from dialectgen.cli.generated_files import deliver
from dialectgen.cli.options import (
    check_option,
    dialect_option,
    files_or_configured,
    read_dialects,
    tablegen_options,
)
from dialectgen.cli.report import report
from dialectgen.diagnostics import Diagnostic, Severity
from dialectgen.diagnostics.messages import error
from dialectgen.emit.python.modules import emit_python
from dialectgen.emit.templating import unused_templates


@click.command()
@click.argument("files", nargs=-1, metavar="FILE.td...")
@click.option("-o", "--output", metavar="DIR", help="The folder to write into.")
@dialect_option
@check_option
@click.option("--depfile", metavar="F", help="Write the files read as a Make rule.")
@click.option(
    "--depfile-target",
    "targets",
    multiple=True,
    metavar="PATH",
    help="What the rule builds.  [default: the modules]",
)
@click.option("--templates", metavar="DIR", help="Jinja templates that replace ours.")
@tablegen_options
def command(
    *,
    files: tuple[str, ...],
    output: str | None,
    dialects: tuple[str, ...],
    check: bool,
    depfile: str | None,
    targets: tuple[str, ...],
    templates: str | None,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
) -> None:
    """Write a Python module for each dialect that the files define."""
    config, roots = project_config(), files_or_configured(files)
    output, depfile = output or config.output, depfile or config.depfile
    if output is None:
        raise click.UsageError("give -o DIR, or set `output` in [tool.dialectgen]")
    if output == "-" and (check or depfile):
        raise click.UsageError("--check and --depfile need -o to be a folder")
    override = _template_folder(templates or config.templates)
    model = read_dialects(roots, include_dirs, defines, dialects or config.dialects)
    modules = emit_python(model, templates=override)
    if check or not depfile:
        deliver(modules, output, check=check)
        return
    from dialectgen.cli.depfiles import (
        depfile_for,
    )  # Most runs start faster without it.

    sources = [file for file in model.files if file != "<stdin>"]
    sources += [config.source.path] if config.source else []
    sources += sorted(map(str, override.rglob("*.jinja"))) if override else []
    paths = [Path(output, name) for name in modules]
    rule = depfile_for(Path(depfile), paths, sources, targets)
    deliver(modules, output, also={rule.path: rule.text})
    rule.make_links()


def _template_folder(name: str | None) -> Path | None:
    if name is None:
        return None
    hint = "copy the ones to change from dialectgen's templates/, keeping python/"
    if not any(Path(name).glob("python/*.jinja")):
        raise error(f"{name} holds no python/*.jinja templates", hint=hint)
    for path in unused_templates(Path(name)):
        message = f"{path} is not used, since no shipped template has that name"
        report([Diagnostic(message, severity=Severity.WARNING, hint=hint)])
    return Path(name)
