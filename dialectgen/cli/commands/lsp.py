"""`dialectgen lsp`."""

import gc
from importlib.util import find_spec
from pathlib import Path

import click

from dialectgen.cli.config import nearest_config
from dialectgen.cli.example_verifier import example_verifier
from dialectgen.cli.loading import forget_sources
from dialectgen.diagnostics.messages import error
from dialectgen.lsp.workspace import Settings
from dialectgen.model.constraints.examples import Verifier
from dialectgen.model.dialect import Model


@click.command()
@click.option(
    "-I",
    "include_dirs",
    multiple=True,
    metavar="DIR",
    help="Look for includes here first.",
)
@click.option(
    "-D", "defines", multiple=True, metavar="NAME", help="Define a preprocessor macro."
)
@click.option(
    "--stdio",
    is_flag=True,
    expose_value=False,
    help="Some clients add this; it changes nothing.",
)
def command(*, include_dirs: tuple[str, ...], defines: tuple[str, ...]) -> None:
    """Serve an editor over the Language Server Protocol, on standard input and output."""
    if find_spec("pygls") is None:
        raise error(
            "the language server needs pygls", hint="pip install 'dialectgen[lsp]'"
        )
    from dialectgen.lsp.server import serve

    def settings_for(folder: Path) -> Settings:
        config = nearest_config(folder=folder)
        return Settings(
            config.files,
            (*include_dirs, *config.include_dirs),
            (*defines, *config.defines),
            config.disable,
        )

    # Unlike the other commands this one lasts, so each check's garbage must go.
    gc.freeze()
    gc.set_threshold(200_000, 10, 5)
    serve(settings_for, _fresh_verifier)


def _fresh_verifier(model: Model) -> Verifier:
    forget_sources()
    return example_verifier(model)
