import stat
import subprocess
from pathlib import Path

import pytest

from tests.rewrite.support import DEFINITIONS
from tests.support.commands import dialectgen
from tests.support.tools import ROOT, llvm_tool, run_dialectgen

PROGRAM = """declare i32 @demo.vote(i32)
define i32 @f(i32 %x) {
  %unused = add i32 %x, 1
  %r = call i32 @demo.vote(i32 %x)
  ret i32 %r
}
"""
PASSES = """
from {package} import demo
from dialectgen.rewrite import Option, Pass, apply_patterns, register_pass

def drop(op: demo.VoteOp, rw):
    return op.ballot

@register_pass
class DropVotes(Pass):
    name = "drop-votes"
    summary = "believe every ballot"
    quorum = Option(1, "the least number of votes")

    def run(self, module):
        1 / self.quorum
        apply_patterns(module, [drop])
"""


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.ll").write_text(PROGRAM)


def write_project():
    assert dialectgen(DEFINITIONS, "-o", "my_dialects").exit_code == 0
    Path("my_passes.py").write_text(PASSES.format(package="my_dialects"))


def test_a_new_process_loads_a_file_of_passes():
    write_project()
    result = run_dialectgen(
        "opt", "-", "--load", "my_passes.py", "-p", "drop-votes", input=PROGRAM
    )
    assert (result.returncode, result.stderr) == (
        0,
        "",
    ) and "ret i32 %x" in result.stdout


@pytest.mark.parametrize(
    "name",
    [
        "my_dialects",
        "my_dialects.demo",
        "my_dialects/",
        "my_dialects/demo.py",
        "my_passes",
    ],
)
def test_a_loaded_dialect_is_verified(name):
    write_project()
    Path("in.ll").write_text(PROGRAM.replace("i32", "i8"))
    result = dialectgen("opt", "in.ll", "--load", name, "-o", "out.ll")
    assert result.exit_code == 1 and "in.ll:4:3" in result.stderr
    assert not Path("out.ll").exists()


def test_a_pass_can_import_the_dialect_of_defs():
    Path("mine.py").write_text(PASSES.replace("from {package} ", ""))
    result = dialectgen(
        "opt", "in.ll", "--defs", DEFINITIONS, "--load", "mine", "-p", "drop-votes"
    )
    assert "ret i32 %x" in result.stdout and not Path("demo.py").exists()


def test_defs_override_a_shipped_dialect():
    Path("in.ll").write_text(PROGRAM.replace("demo.vote", "sme.zero"))
    Path("mine.td").write_text("""include "dialectgen/Dialect.td"
        def Mine : Dialect { let name = "sme"; }
        def ZeroOp : Op<Mine, "zero", []> {
          let arguments = (ins I32:$x); let results = (outs I32:$result); }""")
    assert dialectgen("opt", "in.ll", "--defs", "mine.td").exit_code == 0
    shipped = dialectgen("opt", "in.ll")
    assert "sme.zero" in shipped.stderr


def test_help_lists_passes_with_their_options():
    write_project()
    text = " ".join(dialectgen("opt", "--load", "my_passes", "--help").stdout.split())
    assert "drop-votes believe every ballot quorum=INTEGER the least" in text
    assert "[default: 1]" in text and "canonicalize" in text


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("", "absent", "No module named 'absent'"),
        ("", "absent.py", "no such Python file"),
        ("", "", "cannot load"),
        (
            "def broken(:\n",
            "mine.py",
            "mine.py:1:1: error: cannot load mine.py: SyntaxError",
        ),
        (
            "\nimport absent\n",
            "mine",
            "mine.py:2:1: error: cannot load mine: ModuleNotFound",
        ),
        ("raise SystemExit(0)\n", "mine", "cannot load mine: SystemExit"),
    ],
)
def test_a_failure_to_load_is_a_clean_error(source, name, message):
    Path("mine.py").write_text(source)
    result = dialectgen("opt", "in.ll", "--load", name)
    assert result.exit_code == 1 and message in result.stderr


def test_a_pass_that_crashes_is_located_and_spoils_no_file():
    write_project()
    result = dialectgen(
        "opt",
        "in.ll",
        "--load",
        "my_passes",
        "-p",
        "drop-votes{quorum=0}",
        "-o",
        "in.ll",
    )
    assert result.exit_code == 1 and Path("in.ll").read_text() == PROGRAM
    assert "my_passes.py:15:9" in result.stderr and "ZeroDivisionError" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.ll"], 1, "cannot read absent.ll"),
        (["in.ll", "-p", "dse"], 2, "unknown pass 'dse'"),
        (["in.ll", "--print-after", "dse"], 2, "unknown pass 'dse'"),
        (["in.ll", "--defs", "absent.td"], 1, "absent.td"),
        (["in.ll", "-o", "absent/out.ll"], 1, "absent/out.ll: No such file"),
        (["in.ll", "-o", "."], 1, "Is a directory"),
        (["-", "--defs", "-"], 2, "cannot both"),
    ],
)
def test_mistakes_have_their_exit_status(arguments, status, message):
    result = dialectgen("opt", *arguments)
    assert (result.exit_code, result.stdout) == (
        status,
        "",
    ) and message in result.stderr


def test_output_goes_through_a_link_and_keeps_the_files_mode():
    Path("in.ll").chmod(0o640)
    Path("link.ll").symlink_to("in.ll")
    assert dialectgen("opt", "in.ll", "-p", "dce", "-o", "link.ll").output == ""
    assert Path("link.ll").is_symlink() and "%unused" not in Path("in.ll").read_text()
    assert stat.S_IMODE(Path("in.ll").stat().st_mode) == 0o640
    assert sorted(map(str, Path().iterdir())) == ["in.ll", "link.ll"]


def test_printing_and_timing_go_to_standard_error():
    plain = dialectgen("opt", "in.ll", "-p", "cse,dce")
    result = dialectgen(
        "opt", "in.ll", "-p", "cse", "-p", "dce", "--print-after-all", "--time-passes"
    )
    assert result.stdout == plain.stdout
    _, after_cse, after_dce = result.stderr.split("; *** IR after ")
    assert "%unused" in after_cse and "%unused" not in after_dce
    assert [line.split()[-1] for line in after_dce.splitlines()[-3:]] == [
        "cse",
        "dce",
        "total",
    ]
    only = dialectgen("opt", "in.ll", "-p", "cse,dce", "--print-after", "dce")
    assert only.stderr.count("IR after") == 1


@pytest.mark.parametrize("sample", ["general.c", "classes.cpp"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_clean_ups_keep_clangs_output_valid(sample, level):
    source = ROOT / "tests/ir/samples" / sample
    subprocess.run(
        [llvm_tool("clang"), level, "-g", "-c", "-emit-llvm", source, "-o", "in.bc"],
        check=True,
    )
    result = dialectgen("opt", "in.bc", "-p", "canonicalize,cse,dce")
    assert (result.exit_code, result.stderr) == (0, "") and "#dbg_" in result.stdout
