import pytest

from tests.filecheck.collector import RunError, run_line


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dialectgen opt %s | FileCheck %s", "Couldn't match"),
        ("dialectgen opt %s | FileCheck %s --check-prefix=NONE", "No check strings"),
        ("dialectgen opt %s -p absent", "exited with 2"),
        ("not dialectgen opt %s", "exited with 0"),
        ("cat %s", "not cat"),
    ],
)
def test_a_run_line_can_fail(tmp_path, line, message):
    path = tmp_path / "test.ll"
    path.write_text("; CHECK: @absent\ndeclare void @f()\n")
    with pytest.raises(RunError, match=message):
        run_line(line, path, tmp_path)
