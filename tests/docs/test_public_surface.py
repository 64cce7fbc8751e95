"""The manual lists every public name and every option."""

import re
from importlib import import_module

import click
import pytest

from dialectgen.cli.main import dialectgen
from tests.support.tools import ROOT

DOCS = ROOT / "docs"


def test_the_api_page_lists_what_the_packages_export():
    rows = re.findall(
        r"^\| `(dialectgen\S*)` \|(.*?)\|",
        (DOCS / "api.md").read_text("utf-8"),
        re.MULTILINE,
    )
    listed = {package: set(re.findall(r"`(\w+)`", names)) for package, names in rows}
    packages = [
        f"dialectgen.{each.parent.name}"
        for each in (ROOT / "dialectgen").glob("*/__init__.py")
    ]
    exported = {
        package: set(names)
        for package in packages
        if (names := getattr(import_module(package), "__all__", None))
    }
    assert listed == exported


@pytest.mark.parametrize("name", dialectgen.list_commands(click.Context(dialectgen)))
def test_the_manual_has_every_option(name):
    manual = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))
    command = dialectgen.get_command(click.Context(dialectgen), name)
    options = [each for each in command.params if isinstance(each, click.Option)]
    undocumented = [
        each.opts
        for each in options
        if not any(re.search(rf"`{flag}[ `]", manual) for flag in each.opts)
    ]
    assert undocumented == []
