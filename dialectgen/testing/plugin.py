"""Collects each .ll file whose `RUN` lines use dialectgen. Others are left to their own runner."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import pytest

from dialectgen.testing.run_lines import Program, RunError, Runner, run_lines

PROGRAMS = pytest.StashKey[Mapping[str, Program]]()
"""Those that run inside pytest's process."""


def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> pytest.File | None:
    lines = run_lines(file_path) if file_path.suffix == ".ll" else ()
    if any(re.search(r"(?<![\w%-])dialectgen\s", line) for _, line in lines):
        return LlFile.from_parent(parent, path=file_path)
    return None


class LlFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = RunItem.from_parent(self, name="RUN")
        vars(item)["funcargs"] = {}  # pytest-lsp 1.0 fails every item that lacks this.
        yield item


class RunItem(pytest.Item):
    def runtest(self) -> None:
        projects = (p for p in self.path.parents if (p / "pyproject.toml").is_file())
        folder = next(projects, self.config.rootpath)
        programs = self.config.stash.get(PROGRAMS, {})
        with tempfile.TemporaryDirectory() as scratch:
            runner = Runner(self.path, Path(scratch), folder, programs)
            for number, line in run_lines(self.path):
                try:
                    runner.run(line)
                except RunError as failure:
                    message = f"{self.path}:{number}: {failure}"
                    raise pytest.fail.Exception(message, pytrace=False) from None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, next(run_lines(self.path))[0] - 1, self.path.name
