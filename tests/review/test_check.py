"""`dialectgen check`. Each case in lints.td gets exactly the lints written beside it."""

import json
import re
from pathlib import Path

import pytest

from dialectgen.review.lints.findings import Code
from tests.support.commands import dialectgen
from tests.support.dialects import PRELUDE
from tests.support.tools import ROOT

EXPECTATION = re.compile(r"// ([a-z]+(?:-[a-z]+)+): (.*?)(?= // |$)")
COMMON, *PARTS = re.split(
    r"^// --- (.*)\n",
    PRELUDE + Path(__file__).with_name("lints.td").read_text(),
    flags=re.MULTILINE,
)
CASES = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
LOOSE = COMMON + "def A : O<(ins value:$x)>;\n"


def check(text, *options):
    Path("d.td").write_text(text)
    return dialectgen("check", "d.td", *options)


def reported(text):
    return json.loads(check(text, "--format", "json").stdout)["diagnostics"]


@pytest.mark.parametrize("title", CASES)
def test_case(title):
    text = COMMON + CASES[title]
    found = [(d["place"]["line"], d["code"], d["message"]) for d in reported(text)]
    for number, line in enumerate(text.split("\n"), 1):
        for code, words in EXPECTATION.findall(line):
            matches = [f for f in found if f[:2] == (number, code) and words in f[2]]
            assert matches, f"no {code} {words!r} on line {number} in {found}"
            found.remove(matches[0])
    assert found == []


def test_the_manual_lists_every_code():
    page = (ROOT / "docs/reviewing.md").read_text().partition("## `diff`")[0]
    assert set(re.findall(r"^\| `([a-z]+-[a-z-]+)` \|", page, re.MULTILINE)) == set(
        Code
    )


def test_our_definitions_are_clean(monkeypatch):
    monkeypatch.chdir(ROOT)
    run = dialectgen("check", "--strict", *sorted(Path("defs").glob("*.td")))
    assert (run.exit_code, run.output) == (0, "")


def test_a_warning_fails_only_when_strict():
    run = check(LOOSE)
    assert (run.exit_code, run.stdout) == (0, "")
    assert "[unconstrained-operand]" in run.stderr
    assert "\x1b" not in run.stderr
    assert check(LOOSE, "--strict").exit_code == 1


def test_every_error_is_reported():
    run = check(COMMON + "def A : O<(outs)>;\ndef B : O<(ins I32:$x, I32:$x)>;")
    assert run.exit_code == 1
    assert run.stderr.endswith("2 errors\n")


def test_github_annotations():
    (line,) = check(LOOSE, "--format", "github").stdout.splitlines()
    number = LOOSE.count("\n")
    assert line.startswith(f"::warning file=d.td,line={number},")
    assert "title=unconstrained-operand::'$x' of 'A' accepts any type" in line


def test_a_project_turns_a_lint_off():
    settings = Path("pyproject.toml")
    settings.write_text('[tool.dialectgen]\ndisable = ["unconstrained-operand"]\n')
    assert check(LOOSE, "--strict").exit_code == 0
    settings.write_text('[tool.dialectgen]\ndisable = ["unconstrained-operands"]\n')
    run = check(LOOSE)
    assert run.exit_code == 1
    assert "pyproject.toml:2:13: error: no lint has the code" in run.stderr
    assert "did you mean 'unconstrained-operand'?" in run.stderr


def test_a_misspelt_code_on_a_def_is_an_error():
    (found,) = reported(COMMON + 'def A : O, NoLint<["unused-klass"]>;')
    assert (found["severity"], found["place"]["column"]) == ("error", 20)
    assert found["hint"] == "did you mean 'unused-class'?"


def test_a_library_is_judged_by_all_the_roots_that_include_it():
    Path("library.td").write_text(f"{COMMON}class ForA : O;\nclass ForB : O;\n")
    Path("a.td").write_text('include "library.td"\ndef A : ForA;\n')
    Path("b.td").write_text('include "a.td"\ndef B : ForB;\n')
    assert "'ForB' is never used" in dialectgen("check", "a.td").stderr
    assert dialectgen("check", "--strict", "a.td", "b.td").exit_code == 0


def test_what_we_ship_is_not_linted_in_a_users_project():
    assert reported('include "sme.td"\n') == []


@pytest.mark.parametrize("command", [["check"], ["doc", "-o", "out"], ["diff", "d.td"]])
def test_reviewing_runs_none_of_the_users_code(command, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("theirs.py").write_text("open('ran', 'w').close()\ndef ok(t): return True\n")
    Path("d.td").write_text(
        COMMON
        + """
        def Ok : PythonPredicate<(args type:$self), "theirs.ok">;
        def A : O<(ins Ok:$x)> {
          let description = "```llvm\\ncall void (...) @d.a(i8 1)\\n```";
        }"""
    )
    assert dialectgen(*command, "d.td").exit_code == 0
    assert not Path("ran").exists()


def test_a_suggestion_passes_even_when_strict():
    run = check(COMMON.replace("NoUnwind, ", ""), "--strict")
    assert (run.exit_code, "hint: add `NoUnwind`" in run.stderr) == (0, True)


def test_a_file_without_a_dialect_does_not_pass_in_silence():
    assert check("", "--strict").exit_code == 1


@pytest.mark.parametrize("text", ["tool = 1", '[tool.dialectgen]\noutput = "\\u0000"'])
def test_settings_of_the_wrong_kind(text):
    Path("pyproject.toml").write_text(text)
    assert "must be a" in check(COMMON).stderr
