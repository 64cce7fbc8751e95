"""Verdicts on patterns, on IR that has ops with meanings, and on changes to meanings."""

import json
import re
import runpy
import sys
from itertools import count
from pathlib import Path

import pytest

from dialectgen.prove.terms import queries
from oracles import random_rules
from tests.support.commands import dialectgen
from tests.support.tools import ROOT

RULES = Path(__file__).with_name("rules.td")


def results(*arguments):
    done = dialectgen("prove", *arguments, "--format", "json")
    found = {each["name"]: each for each in json.loads(done.stdout)["results"]}
    assert done.exit_code == any(e["verdict"] == "refuted" for e in found.values())
    return found


@pytest.fixture(scope="module")
def rules():
    return results(RULES)


@pytest.fixture
def clock(monkeypatch):
    """Ticks whenever it is read, so that time runs out at the same step on any machine."""
    monkeypatch.setattr(queries, "process_time", count(step=0.001).__next__)


def test_each_rule_gets_the_verdict_in_its_name(rules):
    named = re.findall(r"def ((Proved|Refuted|Unknown)\w+)", RULES.read_text())
    verdicts = {name: each["verdict"] for name, each in rules.items()}
    assert verdicts == {name: verdict.lower() for name, verdict in named}


def test_a_result_says_what_it_covers_and_why(rules):
    usual = {"i1", "i8", "i16", "i32", "i64", "<2 x i8>"}
    assert usual <= set(rules["ProvedSum"]["covered"])
    assert {"i8", "i16", "i32", "i64"} <= set(rules["ProvedSign"]["covered"])
    assert "i8" in rules["RefutedNarrowing"]["counterexample"]["inputs"].values()
    assert rules["ProvedSum"]["numbers"] == ["$a", "$b"]
    assert (
        "'prove_lab.opaque' has no meaning" in rules["UnknownWithoutMeaning"]["reason"]
    )
    assert "IsNice" in rules["UnknownByPython"]["reason"]
    assert rules["RefutedAtOneValue"]["counterexample"] == {
        "inputs": {"$x": "i64 0", "$n": "3000000000"},
        "before": "i64 0",
        "after": "i64 3000000000",
    }


def test_a_hard_rule_is_unknown_and_says_how_far_it_got(tmp_path, clock):
    (file := tmp_path / "hard.td").write_text(
        'include "dialectgen/Instructions.td"\n'
        "def Hard : Pat<(UDivInst (UDivInst (or I1, I64):$x, $y), $z),"
        " (UDivInst (UDivInst $x, $z), $y)>;"
    )
    hard = results(file, "--time-limit", 1)["Hard"]
    assert hard["verdict"] == "unknown" and "time limit" in hard["reason"]
    assert hard["covered"] == ["i1"]


def test_a_rule_too_hard_to_solve_is_refuted_by_guessing(tmp_path, clock):
    (file := tmp_path / "roots.td").write_text(
        'include "dialectgen/Instructions.td"\ndef Root : IntrinsicInst<"llvm.sqrt">;\n'
        "def Roots : Pat<(FMulInst (Root F64:$x), (Root $y)), (Root (FMulInst $x, $y))>;"
    )
    assert results(file, "--time-limit", 1)["Roots"]["verdict"] == "refuted"


def test_verdicts_agree_with_what_the_generated_code_does(tmp_path):
    rules = [random_rules.rule(seed) for seed in range(40)]
    (file := tmp_path / "sampled.td").write_text(random_rules.source(rules))
    assert dialectgen(file, "-o", tmp_path).exit_code == 0
    functions = runpy.run_path(str(tmp_path / "sampled.py"))["PATTERNS"]
    expected = [*map(random_rules.verdict_by_rewriting, rules, functions)]
    assert [each["verdict"] for each in results(file).values()] == expected
    assert {"proved", "refuted"} <= set(expected)


def test_every_shipped_pattern_is_proved_but_those_on_cooperative_matrices():
    """Those ops are convergent, so they can have no meaning."""
    files = [*ROOT.glob("defs/*.td"), *ROOT.glob("examples/**/*.td")]
    for name, each in results(*sorted(files)).items():
        is_exempt = re.fullmatch("the op 'lgc.*' has no meaning", str(each["reason"]))
        assert each["verdict"] == "proved" or is_exempt, name


FIXED = 'target("prove_lab.fixed", 8, 2)'
PAIR = 'target("prove_lab.pair")'
DECLARATIONS = f"""
declare i8 @prove_lab.mean.i8(i8, i8)
declare i8 @prove_lab.opaque.i8(i8, i8)
declare i8 @prove_lab.strict(i8 noundef)
declare {{i8, i8}} @prove_lab.divide(i8, i8)
declare {PAIR} @prove_lab.pack(i8, i8)
declare i8 @prove_lab.second({PAIR})
declare {FIXED} @prove_lab.fix.i8(i8, i32)
declare i8 @prove_lab.floor.tprove_lab.fixed_8_2t({FIXED})
"""
MEAN = "%r = call i8 @prove_lab.mean.i8(i8 %x, i8 %y)"
SAME = "%r = add i8 %x, 0"
PAIRS = {
    "swapped": (MEAN, "%r = call i8 @prove_lab.mean.i8(i8 %y, i8 %x)", "proved"),
    "summed": (MEAN, "%s = add i8 %x, %y\n%r = lshr i8 %s, 1", "refuted"),
    "dead_op": (
        SAME,
        f"call {{i8, i8}} @prove_lab.divide(i8 1, i8 %y)\n{SAME}",
        "refuted",
    ),
    "dead_instruction": (MEAN, f"udiv i8 1, %y\n{MEAN}", "refuted"),
    "declared": (SAME, "%r = call i8 @prove_lab.strict(i8 %x)", "refuted"),
    "called": (MEAN, MEAN.replace("call", "call range(i8 0, 9)"), "refuted"),
    "opaque": (
        MEAN.replace("mean", "opaque"),
        MEAN.replace("mean", "opaque"),
        "unknown",
    ),
    "struct": (
        f"""%p = call {PAIR} @prove_lab.pack(i8 %y, i8 %x)
        %r = call i8 @prove_lab.second({PAIR} %p)""",
        SAME,
        "proved",
    ),
    "represented": (
        f"""%f = call {FIXED} @prove_lab.fix.i8(i8 %x, i32 2)
        %r = call i8 @prove_lab.floor.tprove_lab.fixed_8_2t({FIXED} %f)""",
        SAME,
        "proved",
    ),
}


def test_ops_in_functions_are_read_by_their_meanings(tmp_path):
    for side, file in enumerate(files := [tmp_path / "a.ll", tmp_path / "b.ll"]):
        bodies = (
            f"define i8 @{n}(i8 %x, i8 %y) {{\n{p[side]}\nret i8 %r }}"
            for n, p in PAIRS.items()
        )
        file.write_text("\n".join([DECLARATIONS, *bodies]))
    found = results("--before", files[0], "--after", files[1], "--defs", RULES)
    assert {n: each["verdict"] for n, each in found.items()} == {
        n: p[2] for n, p in PAIRS.items()
    }
    assert "'prove_lab.opaque' has no meaning" in found["opaque"]["reason"]
    assert found["summed"]["place"]["file"] == str(files[1])
    passes = ("-p", "lower-meanings", "--prove-each")
    (meanings := tmp_path / "lab.td").write_text(
        RULES.read_text().split("// Python.")[0]
    )
    done = dialectgen("opt", files[0], "--defs", meanings, *passes)
    assert done.exit_code == 0, done.stderr


DIALECT = """include "dialectgen/Instructions.td"
def Calc : Dialect { let name = "calc"; }
foreach name = ["Twice", "Four"] in
  def name # Op : Op<Calc, !tolower(name), [Memory<[]>]> {
    let arguments = (ins I32:$x);
    let results = (outs I32:$result);
  }
def : Meaning<(FourOp $x), (TwiceOp (TwiceOp $x))>;
"""
TWICE = 'def : Meaning<(TwiceOp $x), (WithFlags<AddInst, ["nsw"]> $x, $x)>;'


def changes(folder, old, new):
    (folder / "old.td").write_text(DIALECT + old)
    (folder / "new.td").write_text(DIALECT + new)
    done = dialectgen("diff", folder / "old.td", folder / "new.td", "--format", "json")
    return json.loads(done.stdout)["changes"]


@pytest.mark.parametrize(
    ("meaning", "kind", "words"),
    [
        ('(WithFlags<ShlInst, ["nsw"]> $x, 1)', None, ""),
        ("(ShlInst $x, 2)", "breaks-ir", "with $x = i32 1, it gives i32"),
        (
            '(WithFlags<ShlInst, ["nsw", "nuw"]> $x, 1)',
            "breaks-ir",
            "i32 poison instead",
        ),
        ("(MulInst $x, 2)", "compatible", "keeps its results"),
    ],
)
def test_diff_judges_a_meaning_by_its_effect(tmp_path, meaning, kind, words):
    found = changes(tmp_path, TWICE, f"def : Meaning<(TwiceOp $x), {meaning}>;")
    assert [each["kind"] for each in found] == [kind] * 2 * bool(kind)
    assert all(words in each["consequence"] and each["proven"] for each in found)


def test_rules_and_meanings_can_be_in_files_of_their_own(tmp_path):
    (tmp_path / "calc.td").write_text(DIALECT)
    old, new = tmp_path / "old.td", tmp_path / "new.td"
    head = f'include "calc.td"\n{TWICE}\n'
    old.write_text(head + "def Shift : Pat<(FourOp $x), (ShlInst $x, 2)>;")
    new.write_text(head + "def Triple : Pat<(TwiceOp $x), (MulInst $x, 3)>;")
    assert results(old)["Shift"]["verdict"] == "proved"
    assert results(new)["Triple"]["verdict"] == "refuted"
    dialectgen("doc", old, "-o", tmp_path)
    assert "`(TwiceOp $x) = " in (tmp_path / "old.md").read_text()
    done = dialectgen("diff", old, new)
    assert "pattern triple" in done.stdout and "dialect" not in done.stdout


def test_diff_fails_where_it_cannot_prove(tmp_path, monkeypatch):
    assert {each["kind"] for each in changes(tmp_path, TWICE, "")} == {"breaks-ir"}
    assert {each["kind"] for each in changes(tmp_path, "", TWICE)} == {"compatible"}
    monkeypatch.setitem(sys.modules, "bitwuzla", None)
    monkeypatch.delitem(sys.modules, "dialectgen.prove")
    assert changes(tmp_path, TWICE, TWICE.replace("$x", "$y")) == []
    change, _ = changes(tmp_path, TWICE, TWICE.replace("AddInst", "ShlInst"))
    assert not change["proven"] and "dialectgen[prove]" in change["consequence"]
