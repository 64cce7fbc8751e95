"""The `-p` of `opt`, `compile` and `run`."""

import sys

import click

from dialectgen.cli.report import report
from dialectgen.cli.user_exceptions import reporting_failures
from dialectgen.diagnostics import DiagnosticError
from dialectgen.rewrite import Pass
from dialectgen.rewrite.passes.pipeline_text import parse_pipeline

passes_option = click.option(
    "-p",
    "--passes",
    "pipelines",
    metavar="PASS,PASS...",
    multiple=True,
    help="The passes to run, in order. Options go in braces: 'a{x=1 y},b'.",
)


def parse_passes(pipelines: tuple[str, ...]) -> list[Pass]:
    """A pipeline that cannot be read is wrong usage."""
    try:
        with reporting_failures("cannot make a pass"):
            return [each for text in pipelines for each in parse_pipeline(text)]
    except DiagnosticError as failure:
        report(failure.diagnostics)
        sys.exit(click.UsageError.exit_code)
