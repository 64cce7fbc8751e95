"""ruff and mypy, as a user with no configuration would run them on generated code."""

import subprocess
import sys

from tests.support.tools import ROOT


def assert_clean(files, folder):
    """`files` maps names to text. They go in a package, so that they can import each other."""
    package = folder / "output"
    package.mkdir()
    for name, text in {"__init__.py": "", **files}.items():
        (package / name).write_text(text, "utf-8")
    for command in (
        ["ruff", "format", "--isolated", "--no-cache", "--diff"],
        ["ruff", "check", "--isolated", "--no-cache"],
        ["mypy", "--strict", "--cache-dir", str(ROOT / ".mypy_cache" / "generated")],
    ):
        run = subprocess.run(
            [sys.executable, "-m", *command, package.name],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        assert run.returncode == 0, run.stdout + run.stderr
