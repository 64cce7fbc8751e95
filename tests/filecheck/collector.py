"""Collects each .ll file that has `; RUN:` lines, and runs those lines in this process.

A line is a pipeline of `dialectgen ...` and `FileCheck ...`. `not` before a command
expects it to fail, `2>&1` pipes its standard error too, `< FILE` feeds it, and a final
backslash continues the line. `%s` is the file, `%S` its folder, and `%t` a scratch path.
"""

import re
import shlex
import tempfile
from itertools import groupby
from pathlib import Path

import pytest

from tests.support import commands

_RUN = re.compile(r"\s*;\s*RUN:(.*)")
_PROGRAMS = {"dialectgen": commands.dialectgen, "FileCheck": commands.filecheck}


class RunError(Exception):
    """A RUN line did not do what it expects."""


def pytest_collect_file(file_path, parent):
    if file_path.suffix == ".ll":
        return LlFile.from_parent(parent, path=file_path)
    return None


def run_lines(path):
    """Each command line, with the number of the line that it ends on."""
    command = ""
    for number, line in enumerate(path.read_text(errors="replace").splitlines(), 1):
        if found := _RUN.match(line):
            command += found[1].rstrip().removesuffix("\\")
            if not found[1].rstrip().endswith("\\"):
                yield number, command.strip()
                command = ""
    if command:
        raise RunError(f"{path}: the last RUN line ends in a backslash")


def run_line(line, path, scratch):
    values = {"%s": path, "%S": path.parent, "%t": f"{scratch}/t", "%%": "%"}
    words = [
        re.sub("%[sSt%]", lambda m: str(values[m[0]]), w) for w in shlex.split(line)
    ]
    data = b""
    for is_pipe, stage in groupby(words, "|".__eq__):
        if not is_pipe:
            data = _run_stage(list(stage), data)


def _run_stage(words, data):
    must_fail, merges = words[0] == "not", "2>&1" in words
    words = [word for word in words[must_fail:] if word != "2>&1"]
    if "<" in words:
        at = words.index("<")
        data = Path(words[at + 1]).read_bytes()
        del words[at : at + 2]
    if words[0] not in _PROGRAMS:
        raise RunError(f"a RUN line can run {' and '.join(_PROGRAMS)}, not {words[0]}")
    result = _PROGRAMS[words[0]](*words[1:], stdin=data)
    if bool(result.exit_code) != must_fail:
        given = f"\nits input:\n{data.decode(errors='replace')}" if data else ""
        status = f"`{shlex.join(words)}` exited with {result.exit_code}"
        raise RunError(f"{status}\n{result.stderr}{given}")
    return result.output_bytes if merges else result.stdout_bytes


class LlFile(pytest.File):
    def collect(self):
        if lines := list(run_lines(self.path)):
            yield RunItem.from_parent(self, name="RUN", lines=lines)


class RunItem(pytest.Item):
    def __init__(self, *, lines, **options):
        super().__init__(**options)
        self._lines = lines
        # pytest-lsp 1.0 fails every item that lacks this.
        self.funcargs = {}

    def runtest(self):
        with tempfile.TemporaryDirectory() as scratch:
            for number, line in self._lines:
                try:
                    run_line(line, self.path, scratch)
                except RunError as failure:
                    message = f"{self.path}:{number}: {failure}"
                    raise pytest.fail.Exception(message, pytrace=False) from None

    def reportinfo(self):
        return self.path, self._lines[0][0] - 1, self.path.name
