"""`dialectgen new`, and what its package relies on: the plugin, the hook and discovery."""

import errno
import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from dialectgen.build_hook import GenerateHook
from tests.support.commands import dialectgen
from tests.support.tools import run_dialectgen

BROKEN = """declare i32 @my_pix.mean(i32)
define i32 @f() {
  %x = call i32 @my_pix.mean(i32 1)
  ret i32 %x
}"""


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    assert dialectgen("new", tmp_path / "My-Pix").exit_code == 0
    monkeypatch.chdir(tmp_path / "My-Pix")


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def test_its_tests_pass_and_follow_the_definitions():
    def run_pytest():
        command = [sys.executable, "-m", "pytest", "-p", "dialectgen.testing.plugin"]
        variables = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        run = subprocess.run(command, env=variables, capture_output=True, check=False)
        return run.stdout.decode()

    Path("tests/other.ll").write_text("; RUN: llc %s")
    assert " 1 passed in " in run_pytest()
    assert dialectgen("generate").exit_code == 0
    edit("defs/my_pix.td", "(LShrInst $x, 1)>", "(AShrInst $x, 1)>")
    assert "mean.ll:1: `FileCheck" in run_pytest()


def test_the_steps_of_its_workflow_pass():
    workflow = Path(".github/workflows/ci.yml").read_text()
    steps = re.findall(r"- run: dialectgen (.*)", workflow.replace("*", "my_pix"))
    assert len(steps) == 3
    for step in steps:
        run = dialectgen(*shlex.split(step))
        assert (run.exit_code, "::" in run.output) == (0, False), run.output


def test_its_wheel_is_found_from_anywhere(tmp_path, monkeypatch):
    builder = WheelBuilder(str(Path.cwd()))
    # Whether its entry point is known depends on when this checkout was installed.
    monkeypatch.setattr(
        builder.plugin_manager.build_hook, "get", lambda _: GenerateHook
    )
    [wheel] = builder.build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        assert "my_pix/ops.py" in archive.namelist()
        archive.extractall(tmp_path / "site")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    run = run_dialectgen("opt", "My-Pix/tests/mean.ll", "-p", "widen-my-pix")
    assert "%total = add i64" in run.stdout
    Path("site/my_pix/passes.py").write_text("1 / 0")
    run = run_dialectgen("opt", "-", input="")
    assert (run.returncode, "warning: cannot load my_pix" in run.stderr) == (0, True)


def test_the_projects_dialect_is_known_without_being_named(monkeypatch):
    monkeypatch.chdir("tests")
    assert "my_pix.mean" in dialectgen("opt", "-", stdin=BROKEN).stderr
    assert dialectgen("opt", "-", "--no-discover", stdin=BROKEN).exit_code == 0
    assert "widen-my-pix" in dialectgen("opt", "--help").stdout
    edit("../defs/my_pix.td", "def Widen", "Widen")
    assert "--no-discover" in dialectgen("opt", "-").stderr


def test_reviewing_runs_none_of_its_code():
    Path("my_pix/__init__.py").write_text("open('ran', 'w')")
    Path("old.td").write_text(
        Path("defs/my_pix.td").read_text().replace('"mean"', '"avg"')
    )
    for line in (
        "check",
        "doc -o out",
        "prove",
        "generate",
        "diff defs/my_pix.td old.td",
    ):
        assert dialectgen(*line.split()).exit_code == line.startswith("diff")
    assert not Path("ran").exists()
    dialectgen("opt", "-")
    assert Path("ran").exists()


@pytest.mark.parametrize(
    "name", [".", "2d", "a b", "json", "class", "sme", "README.md/x"]
)
def test_it_refuses_a_bad_name_or_a_used_folder(name):
    before = sorted(Path().rglob("*"))
    run = dialectgen("new", name)
    assert (run.exit_code, run.stderr[:7]) == (1, "error: ")
    assert sorted(Path().rglob("*")) == before


def test_a_failed_write_leaves_no_folder(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", refuse)
        assert dialectgen("new", "deep/other").exit_code == 1
    assert not Path("deep").exists()
    assert dialectgen("new", "deep/other").exit_code == 0
