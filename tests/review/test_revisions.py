"""`dialectgen diff --against`."""

import os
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
    write(
        "my defs/e.td",
        ROOT_FILE.replace('"d"', '"e"').replace("D ", "E ").replace("D,", "E,"),
    )
    added = against(file="my defs/e.td")
    assert (added.exit_code, "HEAD has no my defs/e.td" in added.stderr) == (0, True)
    commit()
    Path("my defs/d.td").unlink()
    assert "d.td:3:5 (old): dialect d" in against().stdout
    globbed = against(file="my defs/e.td")
    assert (globbed.exit_code, globbed.stderr) == (1, "")
    assert "d.td:3:5 (old): dialect d" in globbed.stdout
    write("my defs/unnamed.td", "")
    assert "d.td is gone since HEAD" in against(file="my defs/e.td").stderr
    assert "cannot read 'typo.td'" in against(file="typo.td").stderr


@pytest.mark.parametrize("staged", [True, False])
def test_a_moved_file_is_followed_with_its_include_folder(staged):
    limit(8, "my defs/lib")
    commit()
    Path("my defs").rename("ops")
    Path("ops/d.td").rename("ops/e.td")
    if staged:
        git("add", "--all")
    assert against("-Iops/lib", file="ops/e.td").stdout == "No changes.\n"
    limit(4, "ops/lib")
    assert "narrowed" in against("-Iops/lib", file="ops/e.td").stdout


def test_a_dialect_that_leaves_a_file_is_followed():
    limit(8)
    commit()
    write("my defs/d.td", "")
    write("my defs/e.td", ROOT_FILE.replace("le Most", "le 2"))
    assert "narrowed" in against(file="my defs/e.td").stdout


def test_a_moved_file_whose_dialect_is_renamed_breaks():
    limit(8)
    commit()
    Path("my defs/d.td").unlink()
    write(
        "my defs/e.td",
        ROOT_FILE.replace('"d"', '"e"').replace("D ", "E ").replace("D,", "E,"),
    )
    assert "Breaks existing IR" in against(file="my defs/e.td").stdout


def test_a_root_that_had_another_suffix_is_followed():
    limit(8)
    Path("my defs/d.td").rename("my defs/d.inc")
    write("d.py", 'DIALECT = Dialect("d")')
    commit()
    Path("d.py").unlink()
    Path("my defs/d.inc").rename("my defs/d.td")
    assert against().exit_code == 0
    limit(4)
    assert against().exit_code == 1


def test_a_moved_file_that_cannot_be_read_is_an_error():
    limit(8, "far")
    commit()
    Path("far").rename("near")
    Path("my defs/d.td").rename("my defs/e.td")
    run = against("-Inear", file="my defs/e.td")
    assert (run.exit_code, "cannot find the include" in run.stderr) == (1, True)


def test_the_revision_has_its_own_settings():
    limit(8, "far")
    write("e.td", 'include "dialectgen/Dialect.td" def E : Dialect { let name = "e"; }')
    settings = (
        '[tool.dialectgen]\nfiles = ["e.td", "my defs/d.td"]\ninclude-dirs = ["far"]'
    )
    write("pyproject.toml", settings)
    commit()
    write("pyproject.toml", '[tool]\ndialectgen.files = ["e.td"]')
    run = dialectgen("diff", "--against", "HEAD")
    assert (run.exit_code, "(old): dialect d" in run.stdout) == (1, True)


def test_in_the_hook_of_a_worktree(monkeypatch):
    limit(8)
    commit()
    git("worktree", "add", "side")
    monkeypatch.setenv("GIT_DIR", str(Path(".git/worktrees/side").resolve()))
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    monkeypatch.chdir("side")
    limit(4)
    assert "narrowed" in against().stdout


def test_a_work_tree_that_only_variables_name(monkeypatch):
    limit(8)
    commit()
    Path(".git").rename("store")
    monkeypatch.setenv("GIT_DIR", "store")
    monkeypatch.setenv("GIT_WORK_TREE", ".")
    limit(4)
    assert "narrowed" in against().stdout


@pytest.mark.parametrize("leave_out", ["blob:none", "tree:0"])
def test_what_a_partial_clone_cannot_fetch_is_an_error(leave_out, monkeypatch):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    limit(8)
    commit()
    write("my defs/d.td", ROOT_FILE.replace("le Most", "le 2"))
    commit()
    git("config", "uploadpack.allowFilter", "true")
    git("clone", f"--filter={leave_out}", Path.cwd().as_uri(), "clone")
    git("-C", "clone", "remote", "set-url", "origin", str(Path("gone").resolve()))
    run = against(revision="HEAD~", file="clone/my defs/d.td")
    assert (run.exit_code, run.stdout, "note: git: " in run.stderr) == (1, "", True)


def test_filters_are_applied_and_must_succeed():
    git("init")
    for direction in ("clean", "smudge"):
        git("config", f"filter.turn.{direction}", "tr a-z n-za-m")
    write(".gitattributes", "*.td filter=turn\n")
    limit(8)
    commit()
    limit(4)
    assert "narrowed" in against().stdout
    git("config", "filter.turn.smudge", "false")
    assert "external filter" in against().stderr


def test_a_repository_that_git_distrusts(monkeypatch):
    limit(8)
    commit()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    run = against()
    assert (run.exit_code, "safe.directory" in run.stderr) == (1, True)


def test_a_root_that_git_ignores_cannot_be_compared():
    write(".gitignore", "d.td\n")
    limit(8)
    commit()
    run = against()
    assert (run.exit_code, "git ignores it" in run.stderr) == (1, True)


def test_a_link_by_an_absolute_path_stays_in_the_revision():
    limit(8, "one")
    Path("my defs/limits.td").symlink_to(Path("one/limits.td").resolve())
    commit()
    limit(4, "one")
    assert "narrowed" in against().stdout


def test_a_submodule_that_is_gone_is_an_error():
    limit(8, "library")
    commit("library")
    limit(4)
    commit()
    shutil.rmtree("library")
    git("add", "--all")
    assert "cannot read the submodule" in against("-I", "library").stderr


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


def test_a_file_that_only_a_conditional_would_include():
    write("my defs/limits.td", 'defvar Most = 1;\n#ifdef X\ninclude "x.td"\n#endif\n')
    write("my defs/x.td", "def X1;")
    commit()
    write("my defs/x.td", "def X2;")
    assert "limits.td:2:1: Text that is read only with `-D X`" in against().stdout


def test_a_prelude_that_one_side_lacks_gets_no_note():
    limit(8)
    commit()
    write("my defs/d.td", "def Nothing;")
    assert "read only with" not in against().stdout


def test_check_since_reports_only_what_is_new():
    limit(8)
    commit()
    check = ("check", "ops/d.td", "--strict", "--since")
    Path("my defs").rename("ops")
    write("ops/d.td", "\n\n" + ROOT_FILE)
    assert dialectgen(*check[:-1]).exit_code == 1
    assert dialectgen(*check, "HEAD").output == ""
    assert "has no revision" in dialectgen(*check, "nowhere").stderr
    second = ROOT_FILE[ROOT_FILE.index("def A") :].replace("def A", "def B")
    write("ops/d.td", ROOT_FILE + second.replace('"a"', '"b"'))
    run = dialectgen(*check, "HEAD")
    assert (run.exit_code, "'B' has" in run.stderr, "'A'" in run.stderr) == (
        1,
        True,
        False,
    )
