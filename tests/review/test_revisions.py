"""`dialectgen diff --against`."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.commands import dialectgen

ROOT_FILE = """include "dialectgen/Dialect.td"
include "limits.td"
def D : Dialect { let name = "d"; }
def A : Op<D, "a", []> {
  let arguments = (ins (AttrI32 (le Most)):$n);
  let results = (outs);
}
"""


def git(*arguments):
    if shutil.which("git") is None:
        pytest.skip("needs git: apt-get install git")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(
        ["git", *identity, *arguments], stderr=subprocess.STDOUT
    )


def commit(folder="."):
    for command in (["init"], ["add", "--all"], ["commit", "--message", "Change"]):
        git("-C", folder, *command)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def limit(most, folder="my defs"):
    write(f"{folder}/limits.td", f"defvar Most = {most};\n")


def against(*options, revision="HEAD", file="my defs/d.td"):
    return dialectgen("diff", file, "--against", revision, *options)


@pytest.fixture(autouse=True)
def _root_file(_in_empty_folder):
    write("my defs/d.td", ROOT_FILE)


def test_includes_come_from_the_revision_and_nothing_is_touched(monkeypatch):
    limit(8)
    commit()
    assert against().output == "No changes.\n"
    limit(4)
    files = {p: p.read_bytes() for p in Path().rglob("*") if p.is_file()}
    run = against()
    assert run.exit_code == 1
    assert "No longer valid: call void @d.a(i32 5)" in run.stdout
    assert files == {p: p.read_bytes() for p in Path().rglob("*") if p.is_file()}
    assert against(file=Path("my defs/d.td").resolve()).exit_code == 1
    monkeypatch.chdir("my defs")
    assert "narrowed" in against(file="d.td").stdout


def test_an_include_that_has_moved():
    limit(8, "far")
    commit()
    limit(9, "near")
    assert "widened" in against("-I", "near", "-I", "far").stdout
    shutil.rmtree("far")
    assert "widened" in against("-I", "near", "-I", "far").stdout


def test_a_link_leads_where_it_did():
    limit(8, "one")
    limit(4, "two")
    link = Path("my defs/limits.td")
    link.symlink_to("../one/limits.td")
    commit()
    link.unlink()
    link.symlink_to("../two/limits.td")
    assert "narrowed" in against().stdout


def test_a_submodule_is_read_at_the_recorded_commit():
    limit(8, "library")
    commit("library")
    commit()
    limit(4, "library")
    commit("library")
    assert "narrowed" in against("-I", "library").stdout


def test_what_git_ignores_is_read_as_it_is():
    write(".gitignore", "build\n")
    limit(8, "build")
    commit()
    assert against("-I", "build").output == "No changes.\n"


def test_a_new_file_adds_and_a_deleted_one_removes():
    limit(8)
    commit()
    Path("my defs/d.td").rename("my defs/e.td")
    added, removed = against(file="my defs/e.td"), against()
    assert (added.exit_code, removed.exit_code) == (0, 1)
    assert "HEAD has no my defs/e.td" in added.stderr
    assert "d.td:3:5 (old): dialect d" in removed.stdout
    assert "cannot read 'typo.td'" in against(file="typo.td").stderr


def test_an_error_in_the_revision_shows_its_text():
    limit("Unknown")
    commit()
    limit(8)
    run = against()
    assert "defvar Most = Unknown;" in run.stderr
    assert "this is the text that HEAD has" in run.stderr


@pytest.mark.parametrize(
    "revision", ["nowhere", "--all", "HEAD:my defs", "HEAD..HEAD", ""]
)
def test_what_is_no_commit(revision):
    limit(8)
    commit()
    run = against(revision=revision)
    assert run.exit_code == 1
    assert f"has no revision '{revision}'" in run.stderr


def test_without_a_repository(monkeypatch):
    git("--version")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(Path.cwd().parent))
    assert "is in no git repository" in against().stderr
