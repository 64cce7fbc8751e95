"""Tracing patterns, printing changes, and going on past ops that do not verify."""

import pytest
from llvmlite import ir

from dialectgen.rewrite import (
    Add,
    PatternTrace,
    Rewriter,
    Sub,
    apply_conversion,
    apply_patterns,
)
from dialectgen.runtime import parse_module
from tests.patterns.conftest import RULES
from tests.support.commands import dialectgen

TEXT = """define i8 @f(i8 %x, i8 %y) {
  %a = call i8 @bits.mean.i8(i8 %x, i8 0)
  %b = xor i8 %a, -1
  %c = add i8 %b, 1
  %d = mul i8 %c, 6
  %e = add i8 %d, %y
  ret i8 %e
}
define i8 @same(i8 %x) {
  ret i8 %x
}
declare i8 @bits.mean.i8(i8, i8)
"""


def opt(text, *arguments):
    return dialectgen("opt", "-", "--defs", RULES, *arguments, stdin=text.encode())


def test_the_trace_says_where_and_why():
    said = opt(TEXT, "-p", "canonicalize", "--trace").stderr
    for line in (
        "2:3: note: bits.mean_with_zero fired",
        "4:3: note: bits.negate did not fire: the add is not nsw",
        "5:3: note: bits.shift did not fire: (PowerOfTwo (UnsignedOf $c, $x)) does not hold",
        "6:3: note: bits.negate did not fire: %d is not `xor`",
    ):
        assert said.count(line) == 1, said


def test_one_pattern_can_be_traced():
    said = opt(TEXT, "-p", "canonicalize", "--trace-only", "shift").stderr
    assert said.count("note:") == 1
    for record in ("MeanWithZero", "bits.MeanWithZero"):
        said = opt(TEXT, "-p", "canonicalize", "--trace-only", record)
        assert said.exit_code == 0 and "bits.mean_with_zero fired" in said.stderr
    misspelt = opt(TEXT, "-p", "canonicalize", "--trace-only", "shfit")
    assert misspelt.exit_code == 2 and "did you mean 'shift'" in misspelt.stderr


def test_counts():
    run = opt(TEXT, "-p", "canonicalize", "--count-patterns")
    counts = dict(line.split()[::-1] for line in run.stderr.splitlines())
    assert counts.pop("bits.mean_with_zero") == "1"
    assert counts["bits.negate"] == "never" and set(counts.values()) == {"never"}
    assert not any(name.startswith("folds.") for name in counts)
    assert run.stdout == opt(TEXT, "-p", "canonicalize").stdout


def test_python_patterns_are_counted_however_they_edit():
    def swap(op: Add, rw: Rewriter) -> None:
        if not isinstance(op.rhs, ir.Constant):
            rw.replace_operand(op, op.rhs, op.type(2))

    def idle(op: Sub, rw: Rewriter) -> None:
        raise AssertionError

    def convert(op: Add, rw: Rewriter) -> None:
        rw.replace(op, op.lhs)

    notes = []
    with PatternTrace(notes.append) as trace:
        apply_patterns(parse_module(TEXT), [swap, idle])
        apply_conversion(parse_module(TEXT), lambda _: None, [convert])
    apply_patterns(parse_module(TEXT), [swap])
    assert list(trace.hits.values()) == [1, 0, 2]
    assert trace.never_fired == ["test_debugging.idle"]
    assert [note.span.line for note in notes] == [6, 4, 6]


def test_only_changes_are_printed():
    said = opt(TEXT, "-p", "cse,canonicalize", "--print-changed").stderr
    assert said.startswith(
        "; *** cse changed nothing ***\n; *** changed by canonicalize"
    )
    assert "-  %a = call" in said and "-declare i8 @bits.mean" in said
    assert "@same" not in said


@pytest.mark.parametrize(
    "passes", ["canonicalize,dce", "llvm{passes=sroa},canonicalize"]
)
@pytest.mark.parametrize("by", [1, 8])
def test_keep_going(passes, by):
    text = f"""define i8 @f(i8 %x) {{
      %bad = call i8 @bits.scale.i8(i8 1, i32 9, i1 false)
      %other = call i8 @bits.scale.i8(i8 3, i32 {by}, i1 false)
      %r = sub i8 %bad, %other
      ret i8 %r
    }}
    declare i8 @bits.scale.i8(i8, i32, i1) nounwind willreturn memory(none)"""
    assert opt(text, "-p", passes).exit_code == 1
    run = opt(text, "-p", passes, "--keep-going")
    assert run.exit_code == 0 and "2:7: warning: bits.scale: 'by'" in run.stderr
    assert "@bits.scale.i8(i8 1, i32 9" in run.stdout and "memory(none)" in run.stdout
    assert ("sub i8 %bad, 6" in run.stdout) == (by == 1)
    assert "unverified" not in run.stdout
