"""`dialectgen FILE.td -o DIR`, and what it does to the files that are there."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import dialectgen
from tests.support.tools import ROOT, llvm_tool, run_dialectgen

ONE = """include "llvm-dialects/Dialect/Dialect.td"
def One : Dialect { let name = "one.ir"; }
def NopOp : Op<One, "nop", []> { let arguments = (ins); let results = (outs); }
"""
TWO = """include "one.td"
#ifdef RENAME
let pythonModule = "second" in
#endif
def Two : Dialect { let name = "two"; }
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("one.td").write_text(ONE)
    Path("two.td").write_text(TWO)


def generate(*arguments, status=0, **options):
    result = dialectgen(*arguments, **options)
    assert result.exit_code == status, result.stderr
    return result


def contents(folder):
    return {path.name: path.read_text() for path in Path(folder).iterdir()}


def test_the_checked_in_dialects_are_current():
    sources = sorted((ROOT / "defs").glob("*.td"))
    result = generate(*sources, "-o", ROOT / "generated", "--check")
    assert (result.stdout, result.stderr) == ("", "")


@pytest.mark.parametrize("source", sorted(p.name for p in (ROOT / "defs").glob("*.td")))
def test_llvm_tblgen_accepts_our_definitions(source):
    command = [llvm_tool("llvm-tblgen"), "-I", ROOT / "defs", ROOT / "defs" / source]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr) == (0, "")


def test_a_module_is_the_same_whichever_file_is_the_root():
    generate("one.td", "-o", "a")
    generate("two.td", "-o", "b")
    generate("two.td", Path("one.td").resolve(), "-o", "c")
    assert contents("b") == contents("c")
    assert contents("b").keys() == {"one_ir.py", "two.py"}
    assert contents("a")["one_ir.py"] == contents("b")["one_ir.py"]


def test_output_does_not_depend_on_hashing_and_needs_no_llvmlite(monkeypatch):
    script = (
        "import sys; sys.modules['llvmlite'] = None; "
        "from dialectgen.cli.main import main; main()"
    )
    monkeypatch.setenv("PYTHONHASHSEED", "12345")
    arguments = [ROOT / "defs/matrix.td", "-o", ROOT / "generated", "--check"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)


def test_dialect_and_defines_and_include_folders():
    Path("lib").mkdir()
    Path("one.td").rename("lib/one.td")
    assert "one.td" in generate("two.td", "-o", "out", status=1).stderr
    generate("two.td", "-o", "out", "-I", "lib", "-D", "RENAME", "--dialect", "two")
    assert contents("out").keys() == {"second.py"}
    result = generate("two.td", "-o", "out", "-Ilib", "--dialect", "twoo", status=1)
    assert "did you mean 'two'?" in result.stderr


def test_check_shows_a_diff_and_writes_nothing():
    assert "is missing" in generate("one.td", "-o", "out", "--check", status=1).stderr
    assert not Path("out").exists()
    generate("one.td", "-o", "out")
    generate("one.td", "-o", "out", "--check")
    before = contents("out")
    Path("one.td").write_text(ONE.replace('"nop"', '"idle"'))
    result = generate("one.td", "-o", "out", "--check", status=1)
    assert "+    def idle(" in result.stdout
    assert contents("out") == before


def test_unchanged_files_are_not_rewritten():
    generate("one.td", "-o", "out")
    module = Path("out/one_ir.py")
    module.write_bytes(module.read_bytes().replace(b"\n", b"\r\n"))
    before = module.stat()
    generate("one.td", "-o", "out")
    assert (module.stat().st_ino, module.stat().st_mtime_ns) == (
        before.st_ino,
        before.st_mtime_ns,
    )


def test_a_failed_run_leaves_the_output_and_points_at_the_fault():
    generate("two.td", "-o", "out")
    before = contents("out")
    Path("one.td").write_text(
        ONE.replace("let results", 'let sumary = "x"; let results')
    )
    lines = generate("two.td", "-o", "out", status=1).stderr.splitlines()
    assert lines[0].startswith("one.td:3:61: error:")
    assert lines[2].index("^") == lines[1].index("sumary")
    assert "did you mean 'summary'?" in lines[3]
    assert lines[-1] == "two.td:1:9: note: included from here"
    assert contents("out") == before


def test_a_users_file_stops_the_whole_run():
    Path("out").mkdir()
    Path("out/two.py").write_text("mine = 1\n")
    assert "will not overwrite" in generate("two.td", "-o", "out", status=1).stderr
    assert contents("out") == {"two.py": "mine = 1\n"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["one.td"], 2, "give -o DIR"),
        (["-o", "out"], 2, "give a .td file"),
        (["chek", "one.td"], 2, "did you mean 'check'?"),
        (["missing.td", "-o", "out"], 1, "missing.td"),
        ([".", "-o", "out"], 1, "error"),
        (["one.td", "-o", "two.td"], 1, "two.td is not a folder"),
        (["one.td", "-o", "two.td/out"], 1, "Not a directory"),
        (["one.td", "-o", "out", "--depfile", "one.td"], 1, "would overwrite an input"),
        (
            ["one.td", "-o", "out", "--depfile", "out/one_ir.py"],
            1,
            "overwrite a module",
        ),
        (["one.td", "-o", "out", "--depfile", "."], 1, "not a regular file"),
        (["one.td", "-o", "out", "--templates", "none"], 1, "holds no"),
        (["-", "-o", "out"], 1, "no dialect is defined"),
    ],
)
def test_mistakes(arguments, status, message):
    assert message in generate(*arguments, status=status).stderr
    assert not list(Path().glob("out/*")) + list(Path().glob("out/.*"))


def test_standard_input_and_output():
    result = generate("-", "-o", "-", stdin=ONE.encode())
    assert "class NopOp(rt.Op):" in result.stdout


def test_a_misnamed_template_is_reported():
    Path("mine/python").mkdir(parents=True)
    Path("mine/python/visitor.py.jinja").write_text('{% include "part.jinja" %}')
    Path("mine/part.jinja").write_text("")
    Path("mine/python/bulder.py.jinja").write_text("")
    said = generate("one.td", "-o", "out", "--templates", "mine").stderr
    assert "warning: mine/python/bulder.py.jinja is not used" in said
    assert said.count("warning") == 1


def test_templates_can_be_replaced_one_by_one():
    template = Path("mine/python/visitor.py.jinja")
    template.parent.mkdir(parents=True)
    template.write_text("\nOPS = {{ module.model.ops | length }}\n")
    generate("one.td", "-o", "out", "--templates", "mine")
    assert contents("out")["one_ir.py"].endswith("\nOPS = 1\n")
    for text, message in [
        ("\n{{ module.nothing }}", "visitor.py.jinja:2:1: error:"),
        ("\n\n{% for %}", "visitor.py.jinja:3:1: error:"),
        ("{{ module.__class__.__init__ }}", "unsafe"),
        ("def (", "invalid Python"),
    ]:
        template.write_text(text)
        assert (
            message
            in generate("one.td", "-o", "out", "--templates", "mine", status=1).stderr
        )


def test_the_project_file_holds_options(monkeypatch):
    table = (
        '[tool.dialectgen]\nfiles = ["two.td"]\noutput = "out"\ndefines = ["RENAME"]\n'
    )
    Path("pyproject.toml").write_text(table)
    Path("src").mkdir()
    monkeypatch.chdir("src")
    generate("generate")
    assert contents("../out").keys() == {"one_ir.py", "second.py"}
    for line, message in [
        ("dialect = []", "did you mean 'dialects'?"),
        ("dialects = [1]", "pyproject.toml:5:1: error: 'dialects' must be a list"),
        ("dialects = ]", "pyproject.toml:5:1: error:"),
    ]:
        Path("../pyproject.toml").write_text(table + line + "\n")
        assert message in generate("generate", status=1).stderr


def test_dump():
    (dialect,) = json.loads(generate("dump", "one.td").stdout)["dialects"]
    assert [op["name"] for op in dialect["ops"]] == ["one.ir.nop"]
    records = json.loads(generate("dump", "-", "--records", stdin=ONE.encode()).stdout)
    assert records["NopOp"]["mnemonic"] == "nop"


def test_the_installed_command_has_no_colour_in_a_pipe():
    result = run_dialectgen("missing.td", "-o", "out")
    assert result.returncode == 1
    assert "\x1b" not in result.stderr and "Traceback" not in result.stderr
