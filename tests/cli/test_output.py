"""Output is whole, or the command fails and says why."""

import fcntl
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialectgen.cli.line_diffs import unified_diff
from dialectgen.cli.output import replace_files
from tests.support.commands import dialectgen
from tests.support.dialects import PRELUDE

TWO = (
    PRELUDE + 'def A : Dialect { let name = "a"; } def B : Dialect { let name = "b"; }'
)
COMMAND = [sys.executable, "-m", "dialectgen"]


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.td").write_text(TWO)


def shell(line):
    # Under `ulimit -f`, Python would leave cut .pyc files for every later run.
    line = "export PYTHONDONTWRITEBYTECODE=1; " * ("ulimit -f" in line) + line
    line = line.replace("dialectgen", " ".join(COMMAND))
    return subprocess.run(line, shell=True, capture_output=True, text=True, check=False)


def contents(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "ulimit -f 1; PYTHONUNBUFFERED=1 dialectgen d.td -o - >f",
            "standard output: File too",
        ),
        ("dialectgen dump d.td >/dev/full", "standard output: No space"),
        ("dialectgen fmt - <d.td >/dev/full", "standard output: No space"),
        ("dialectgen --help >&-", "standard output: Bad file"),
        ("dialectgen dump - <&-", "standard input: Bad file"),
        ("yes | dialectgen dump -", "<stdin>: "),
        ("ln -s loop loop; dialectgen d.td -o loop", "loop: Too many levels"),
        (
            "ln -s a.py a.py; dialectgen d.td -o x --depfile a.py",
            "a.py: Too many levels",
        ),
    ],
)
def test_a_failure_is_one_error(line, message):
    run = shell(line)
    assert (run.returncode, run.stderr.count("error: ")) == (1, 1)
    assert run.stderr.startswith(f"error: {message}")


def test_messages_never_reach_standard_output():
    closed = shell("dialectgen dump missing.td 2>&-")
    assert (closed.returncode, closed.stdout) == (1, "")
    Path("d.td").write_text(TWO + 'dump "a note";')
    assert shell("dialectgen dump d.td 2>&-").returncode == 0
    assert shell("dialectgen dump d.td 2>/dev/full").returncode == 1


def test_pipes_that_do_not_block_are_waited_for():
    def without_blocking():
        for number in (0, 1):
            fcntl.fcntl(number, fcntl.F_SETFL, os.O_NONBLOCK)

    text = "".join(f"def Record{n};\n" for n in range(8000)).encode()
    command = [*COMMAND, "dump", "--records", "-"]
    output = subprocess.check_output(command, input=text, preexec_fn=without_blocking)
    assert output == dialectgen("dump", "--records", "-", stdin=text).stdout_bytes


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_between_renames_waits(number):
    script = f"""import signal, sys
from dialectgen.cli.main import main
def interrupt(event, arguments):
    if event == "os.rename" and ".dialectgen-" in str(arguments):
        signal.raise_signal({number:d})
sys.addaudithook(interrupt)
main()"""
    run = subprocess.run(
        [sys.executable, "-c", script, "d.td", "-o", "out"], check=False
    )
    assert run.returncode != 0
    assert contents("out").keys() == {"a.py", "b.py"}


def test_a_rename_that_fails_is_undone(monkeypatch):
    before, rename = contents(), Path.replace

    def replace(draft, target):
        if target.name == "last":
            raise PermissionError(1, "Operation not permitted")
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(PermissionError, match="last"):
        replace_files({Path(name): b"new" for name in ("d.td", "fresh", "last")})
    assert contents() == before


def test_an_error_in_a_pass_is_at_the_users_line():
    Path("mine.py").write_text(
        "import json\nfrom dialectgen.rewrite import Pass, register_pass\n@register_pass\n"
        "class Mine(Pass):\n    name = 'mine'\n"
        "    def run(self, module):\n        json.loads('{')\n"
    )
    run = dialectgen("opt", "-", "--load", "mine.py", "-p", "mine")
    assert "mine.py:7:9: error: a pass failed: JSONDecodeError" in run.stderr
    assert "note:" not in run.stderr


LINES = st.lists(st.integers(0, 12).map(str), max_size=40)


@given(LINES, LINES)
def test_a_diff_leads_from_the_old_lines_to_the_new(old, new):
    patched, used = [], 0
    for line in list(unified_diff(old, new, "f"))[2:]:
        if line[0] == "@":
            start, count = map(int, line.split()[1][1:].split(","))
            patched += old[used : start - bool(count)]
            used = start - bool(count)
            continue
        if line[0] != "+":
            assert old[used] == line[1:]
            used += 1
        patched += [line[1:]] * (line[0] != "-")
    assert patched + old[used:] == new
