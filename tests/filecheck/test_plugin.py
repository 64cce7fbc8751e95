import sys

import pytest

from dialectgen.testing.run_lines import RunError, Runner, run_lines
from tests.support.commands import IN_PROCESS


@pytest.fixture
def runner(tmp_path):
    path = tmp_path / "a test.ll"
    path.write_text("; CHECK: @absent\n; THERE: @f\ndeclare void @f()\n")
    return Runner(path, tmp_path, tmp_path, IN_PROCESS)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dialectgen opt %s | FileCheck %s", "Couldn't match"),
        ("dialectgen opt %s|FileCheck %s --check-prefix=NONE", "No check strings"),
        ("dialectgen opt %s -p absent", "exited with 2"),
        ("not dialectgen opt %s", "exited with 0"),
        (f"not {sys.executable} -c 1/0", "ZeroDivisionError"),
        ("absent %s", "absent: No such file"),
        ("true && false", "cannot have `&&`"),
        ("true 2> %t", "cannot have `2>`"),
        ("true 'open", "cannot have `'`"),
        ("true \\", "cannot have `\\\\`"),
        ("true |", "a command is missing"),
    ],
)
def test_a_run_line_can_fail(runner, line, message):
    with pytest.raises(RunError, match=message):
        runner.run(line)


def test_files_quotes_and_other_programs(runner):
    runner.run("dialectgen opt - < %s > %t")
    runner.run("grep -E 'absent|@f' %t | FileCheck %s --check-prefix THERE")


def test_a_line_goes_on_after_a_backslash(tmp_path):
    path = tmp_path / "a.ll"
    path.write_bytes("\ufeff; RUN: a \\\r\n; RUN: b\r\n;; RUN: c\r\n".encode())
    assert list(run_lines(path)) == [(2, "a  b"), (3, "c")]
