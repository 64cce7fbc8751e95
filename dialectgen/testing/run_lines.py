"""Reads and runs `; RUN:` lines, in the part of lit's language that needs no shell."""

import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from dialectgen.diagnostics.decoding import plain_text

_RUN = re.compile(r"\s*;[;\s]*RUN:(.*)")
_WORD = re.compile(
    r"""2>&1|\d[<>]+|[|&;<>]+|(?:[^\s|&;<>'"\\]|\\.|'[^']*'|"(?:\\.|[^"\\])*")+|\S"""
)
_MODULES = {"dialectgen": "dialectgen", "FileCheck": "filecheck"}
_TRACEBACK = b"Traceback (most recent call last):"


class RunError(Exception):
    """A RUN line did not do what it expects."""


class Outcome(NamedTuple):
    status: int
    output: bytes
    messages: bytes


Program = Callable[[Sequence[str], bytes, bool], Outcome]
"""Takes the arguments, the input, and whether messages join the output."""


def run_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each command line, with the number of the line that it ends on."""
    command, number = "", 0
    for at, line in enumerate(plain_text(path.read_bytes()).split("\n"), 1):
        if found := _RUN.match(line):
            command, number = command.removesuffix("\\") + found[1].rstrip(), at
            if not command.endswith("\\"):
                yield number, command.strip()
                command = ""
    if command:
        yield number, command.strip()


class Runner(NamedTuple):
    """Any program that is not in `programs` runs in a new process, in `folder`."""

    path: Path
    scratch: Path
    folder: Path
    programs: Mapping[str, Program]

    def run(self, line: str) -> None:
        data = b""
        stages = [
            list(words)
            for is_pipe, words in groupby(_WORD.findall(line), "|".__eq__)
            if not is_pipe
        ]
        if len(stages) != _WORD.findall(line).count("|") + 1:
            raise RunError("a command is missing")
        for words in stages:
            data = self._run_stage(words, data)

    def _run_stage(self, written: list[str], data: bytes) -> bytes:
        words, files, merges = [], {}, "2>&1" in written
        rest = iter(each for each in written if each != "2>&1")
        for word in rest:
            if word in ("<", ">"):
                files[word] = self.folder / self._expanded(next(rest, ">"))
            else:
                words.append(self._expanded(word))
        must_fail = words[:1] == ["not"]
        try:
            data = files["<"].read_bytes() if "<" in files else data
            outcome = self._outcome(words[must_fail:], data, merges)
            if ">" in files:
                files[">"].write_bytes(outcome.output)
        except OSError as failure:
            raise RunError(f"{failure.filename}: {failure.strerror}") from None
        # A crash is not the failure that `not` expects.
        crashed = outcome.status < 0 or _TRACEBACK in outcome.messages
        if bool(outcome.status) != must_fail or (must_fail and crashed):
            status = f"`{shlex.join(words[must_fail:])}` exited with {outcome.status}\n"
            given = b"\nits input:\n" + data if data else b""
            raise RunError(status + (outcome.messages + given).decode(errors="replace"))
        return b"" if ">" in files else outcome.output

    def _expanded(self, word: str) -> str:
        if re.match(r"[|&;]|\d?[<>]", word) or word in ("'", '"', "\\"):
            raise RunError(f"a RUN line cannot have `{word}` there")
        values = {
            "%s": self.path,
            "%S": self.path.parent,
            "%t": self.scratch / "t",
            "%%": "%",
        }
        return re.sub("%[sSt%]", lambda m: str(values[m[0]]), shlex.split(word)[0])

    def _outcome(self, words: list[str], data: bytes, merges: bool) -> Outcome:
        if not words:
            raise RunError("a command is missing")
        name, *arguments = words
        if name in self.programs:
            return self.programs[name](arguments, data, merges)
        program = (
            [sys.executable, "-P", "-m", _MODULES[name]] if name in _MODULES else [name]
        )
        run = subprocess.run(
            [*program, *arguments],
            input=data,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merges else subprocess.PIPE,
            cwd=self.folder,
            check=False,
        )
        return Outcome(run.returncode, run.stdout, run.stdout if merges else run.stderr)
