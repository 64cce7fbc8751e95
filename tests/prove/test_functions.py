"""Verdicts that turn on poison, undefined behaviour, choices, and what is not modelled."""

# The tables have one case to a line.
# ruff: noqa: E501

import json
import sys

import pytest

from dialectgen.prove import assert_refines, prove_functions
from tests.support.commands import dialectgen

INTEGERS = "i8 @f(i8 %x, i8 %y, i1 %c)"
FLOATS = "float @f(float %x, float %y)"
MEMORY = "i32 @f(ptr %p, ptr %q, i32 %n)"


def define(heading, body):
    """`;` ends a line, and the last line is what is returned."""
    *lines, last = body.split(";")
    result = heading.partition(" @")[0].split(") ")[-1].removeprefix("noundef ")
    ending = (
        [f"%r = {last}", f"ret {result} %r"]
        if " " in last.strip()
        else [f"ret {result} {last}"]
    )
    return "\n".join([f"define {heading} {{", *lines, *ending, "}"])


def outcome(before, after):
    return prove_functions(before, after)[0]


def verdicts(first, second):
    return " ".join(
        outcome(a, b).verdict for a, b in ((first, second), (second, first))
    )


BOTH, ONE_WAY, NEITHER = "proved proved", "proved refuted", "refuted refuted"
BRANCH = "br i1 %c, label %a, label %b; a:; br label %b; b:; phi i8 [%x, %a], [%y, %0]"
SWITCH = (
    "switch i8 %x, label %a [i8 1, label %b i8 2, label %b]; a:; br label %b; b:;"
    "phi i8 [0, %a], [1, %0], [1, %0]"
)


@pytest.mark.parametrize(
    ("heading", "first", "second", "expected"),
    [
        (INTEGERS, "add nsw i8 %x, %y", "add i8 %y, %x", ONE_WAY),
        (INTEGERS, "and i8 %x, 0", "0", ONE_WAY),
        (INTEGERS, "%d = udiv i8 1, %y; %x", "%x", ONE_WAY),
        (INTEGERS, "%o = or i8 %y, 1; %d = urem i8 1, %o; %x", "%x", ONE_WAY),
        (INTEGERS, "sdiv i8 %x, -1", "sub nsw i8 0, %x", ONE_WAY),
        (INTEGERS, "%h = lshr i8 %x, 1; %d = srem i8 %h, -1; 0", "0", ONE_WAY),
        (INTEGERS, "%m = sext i1 %c to i8; and i8 %m, %x", "select i1 %c, i8 %x, i8 0", ONE_WAY),
        (INTEGERS, BRANCH, "select i1 %c, i8 %x, i8 %y", ONE_WAY),
        (INTEGERS, SWITCH, "%d = add i8 %x, -1; %t = icmp ult i8 %d, 2; zext i1 %t to i8", ONE_WAY),
        (INTEGERS, "br i1 %c, label %a, label %b; a:; unreachable; b:; zext i1 %c to i8", "0", ONE_WAY),
        (INTEGERS, "call void @llvm.assume(i1 %c); zext i1 %c to i8", "1", ONE_WAY),
        (INTEGERS, "%x", "freeze i8 %x", ONE_WAY),
        (INTEGERS, "freeze i8 poison", "42", ONE_WAY),
        (INTEGERS, "%a = freeze i8 %x; freeze i8 %a", "freeze i8 %x", BOTH),
        (INTEGERS, "%a = freeze i8 %x; mul i8 %a, 3", "%a = mul i8 %x, 3; freeze i8 %a", BOTH),
        (INTEGERS, "%a = shl i8 %x, 1; freeze i8 %a", "%a = freeze i8 %x; add i8 %a, %a", ONE_WAY),
        (INTEGERS, "%a = freeze i8 %x; %b = freeze i8 %x; sub i8 %a, %b", "0", ONE_WAY),
        (INTEGERS, "call range(i8 0, 4) i8 @llvm.ctpop(i8 %x)", "call i8 @llvm.ctpop(i8 %x)", ONE_WAY),
        (INTEGERS, "%u = call i8 @llvm.ctpop(i8 noundef %x); %y", "%y", ONE_WAY),
        (INTEGERS, "%v = insertvalue {i8, i8} undef, i8 %x, 1; extractvalue {i8, i8} %v, 1", "%x", BOTH),
        (INTEGERS, "undef", "7", ONE_WAY),
        (INTEGERS, "%u = add i8 undef, 0; sub i8 %u, %u", "0", "proved unknown"),
        (FLOATS, "fadd float %x, %y", "fadd float %y, %x", BOTH),
        (FLOATS, "fadd float %x, 0.0", "%x", NEITHER),
        (FLOATS, "fadd float %x, -0.0", "%x", ONE_WAY),
        (FLOATS, "fadd nsz float %x, 0.0", "%x", ONE_WAY),
        (FLOATS, "fsub float -0.0, %x", "fneg float %x", ONE_WAY),
        (FLOATS, "fsub nnan float %x, %x", "0.0", ONE_WAY),
        (FLOATS, "fmul float %x, 2.0", "fadd float %x, %x", BOTH),
        (FLOATS, "fmul reassoc float %x, 2.0", "fmul float %x, 2.0", "proved unknown"),
        (FLOATS, "fdiv arcp float %x, 3.0", "fmul arcp float %x, 0x3FD5555560000000", "unknown unknown"),
        (FLOATS, "frem float %x, %y", "frem float %y, %x", NEITHER),
        ("<2 x half> @f(<2 x half> %x)", "fmul <2 x half> %x, splat (half -1.0)", "fneg <2 x half> %x", ONE_WAY),
        ("fp128 @f(fp128 %x)", "fpext half 1.5 to fp128", "0xL00000000000000003FFF800000000000", BOTH),
        ("ptr @f(ptr %p, ptr %q)", "%e = icmp eq ptr %p, %q; select i1 %e, ptr %p, ptr %q", "%q", "unknown unknown"),
        (MEMORY, "store i32 1, ptr %p; store i32 2, ptr %q; load i32, ptr %p", "store i32 1, ptr %p; store i32 2, ptr %q; 1", NEITHER),
        (MEMORY, "store i32 %n, ptr %p; 0", "0", NEITHER),
        (MEMORY, "%s = alloca i32; store i32 %n, ptr %s; load i32, ptr %s", "%n", "unknown unknown"),
        (MEMORY, "%s = alloca i32; load i32, ptr %s", "%n", "unknown refuted"),
        (MEMORY, "call void @llvm.memset(ptr %p, i8 1, i64 4, i1 0); 0", "store i32 16843009, ptr %p; 0", "unknown unknown"),
        (MEMORY, "%a = getelementptr {i8, i32}, ptr %p, i32 1, i32 1; load i32, ptr %a", "%a = getelementptr i8, ptr %p, i32 12; load i32, ptr %a", "unknown unknown"),
    ],
)  # fmt: skip
def test_verdicts_both_ways(heading, first, second, expected):
    assert verdicts(define(heading, first), define(heading, second)) == expected


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("i8 @f(i8 noundef %x)", ONE_WAY),
        ("noundef i8 @f(i8 %x)", ONE_WAY),
        ("i8 @f(i8 range(i8 -3, 9) %x)", ONE_WAY),
        ("range(i8 0, 9) i8 @f(i8 %x)", ONE_WAY),
        ("i8 @f(i8 %x) noreturn", ONE_WAY),
        ("i8 @f(i8 returned %x) nounwind", BOTH),
        ("i8 @f(i8 signext %x)", "unknown unknown"),
        ("i8 @f(i8 %x) speculatable", "unknown unknown"),
        ('i8 @f(i8 %x) "denormal-fp-math"="preserve-sign"', "unknown unknown"),
    ],
)
def test_attributes_count(heading, expected):
    assert verdicts(define(heading, "%x"), define("i8 @f(i8 %x)", "%x")) == expected


@pytest.mark.parametrize(
    ("body", "rest", "reason"),
    [
        ("call i8 @llvm.ctpop(i8 %x), !mine !0", "!0 = !{i8 0, i8 2}", "!mine"),
        ("call i8 @g(i8 %x)", "declare i8 @g(i8) convergent", "convergent"),
        ("call i8 @f(i8 %x, i8 %y, i1 %c)", "", "recursion"),
        ('call void @llvm.assume(i1 1) ["cold"()]; %x', "", "operand bundle"),
        ("call void @llvm.trap(); %x", "", "llvm.trap"),
        ("ptrtoint ptr @f to i8", "", "ptrtoint"),
        ("call i8 @llvm.sdiv.fix(i8 %x, i8 %y, i32 1)", "", "llvm.sdiv.fix"),
        ("extractelement <vscale x 1 x i8> splat (i8 1), i8 0", "", "vscale"),
        ("%x", 'target datalayout = "E"', "big-endian"),
    ],
)
def test_what_is_not_modelled_is_unknown_even_against_itself(body, rest, reason):
    text = f"{rest}\n{define(INTEGERS, body)}"
    result = outcome(text, text)
    assert result.verdict == "unknown" and reason in result.reason


OUTSIDE = """declare void @use(i8)
declare void @other(i8)
declare void @strict(i8 noundef)
declare void @exit() noreturn
declare i8 @get()
declare i8 @abs(i8) memory(none)
define void @wrap(i8 %x) { call void @use(i8 %x) ret void }
!0 = !{i8 0, i8 2}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !3, i64 0}
!3 = !{!"root"}
"""
USE, UNKNOWN = "call void @use(i8 %x)", "unknown unknown"
GUARDED = "br i1 %c, label %a, label %b; a:; {}; br label %b; b:; {}; 0"
EITHER = "br i1 %c, label %{}, label %{}; a:; call void @use(i8 {}); ret i8 0; b:; call void @use(i8 {}); 0"


@pytest.mark.parametrize(
    ("heading", "first", "second", "expected"),
    [
        (INTEGERS, f"{USE}; add i8 %x, %x", f"{USE}; shl i8 %x, 1", BOTH),
        (INTEGERS, f"{USE}; add i8 %x, %x", f"{USE}; shl i8 %x, 2", NEITHER),
        (INTEGERS, f"{USE}; 0", "call void @use(i8 %y); 0", NEITHER),
        (INTEGERS, f"{USE}; 0", "call void @wrap(i8 %x); 0", BOTH),
        (INTEGERS, f"{USE}; 0", "%z = freeze i8 %x; call void @use(i8 %z); 0", ONE_WAY),
        (INTEGERS, f"{USE}; 0", "0", UNKNOWN),
        (INTEGERS, f"{USE}; 0", f"{USE} willreturn; 0", UNKNOWN),
        (INTEGERS, f"{USE}; call void @other(i8 0); 0", f"call void @other(i8 0); {USE}; 0", UNKNOWN),
        (INTEGERS, f"%d = udiv i8 1, %y; {USE}; %d", f"{USE}; udiv i8 1, %y", ONE_WAY),
        (INTEGERS, "%d = udiv i8 1, %y; call void @wrap(i8 %x); %d", "call void @wrap(i8 %x); udiv i8 1, %y", ONE_WAY),
        (INTEGERS, f"{USE}; unreachable; a:; 0", "call void @use(i8 1); unreachable; a:; 0", NEITHER),
        (INTEGERS, "call void @exit(); 0", "call void @exit(); 1", BOTH),
        (INTEGERS, "call void @strict(i8 %x); %x", "call void @strict(i8 %x); freeze i8 %x", BOTH),
        (INTEGERS, GUARDED.format(USE, ""), GUARDED.format("", USE), NEITHER),
        (INTEGERS, EITHER.format("a", "b", 1, 2), EITHER.format("b", "a", 2, 1), BOTH),
        (INTEGERS, EITHER.format("a", "b", 1, 2), EITHER.format("b", "a", 1, 2), UNKNOWN),
        (INTEGERS, "%a = call i8 @get(); add i8 %a, 0", "call i8 @get()", BOTH),
        (INTEGERS, "%a = call i8 @get(); %b = call i8 @get(); %a", "%a = call i8 @get(); call i8 @get()", UNKNOWN),
        (INTEGERS, "%a = call i8 @abs(i8 1); 1", "call i8 @abs(i8 1)", UNKNOWN),
        (INTEGERS, "call i8 @llvm.ctpop(i8 %x), !range !0", "call i8 @llvm.ctpop(i8 %x)", ONE_WAY),
        (MEMORY, "load i32, ptr %p, !tbaa !1", "load i32, ptr %q, !tbaa !1", NEITHER),
    ],
)  # fmt: skip
def test_declared_functions_and_metadata(heading, first, second, expected):
    texts = (f"{define(heading, each)}\n{OUTSIDE}" for each in (first, second))
    assert verdicts(*texts) == expected


def test_a_function_may_not_promise_more_of_what_it_calls():
    texts = (define(INTEGERS + more, f"{USE}; 0") for more in ("", " nounwind"))
    assert verdicts(*(f"{each}\n{OUTSIDE}" for each in texts)) == UNKNOWN


def test_a_counterexample_is_small():
    heading = "i64 @f(i64 %x, i64 %y)"
    found = outcome(define(heading, "add i64 %x, %y"), define(heading, "or i64 %x, %y"))
    assert found.counterexample == ({"%x": "i64 1", "%y": "i64 1"}, "i64 2", "i64 1")


def test_a_time_limit_is_unknown():
    heading = "i64 @f(i64 %x, i64 %y)"
    before = define(heading, "%q = udiv i64 %x, %y; udiv i64 %q, 7")
    after = define(heading, "%q = udiv i64 %x, 7; udiv i64 %q, %y")
    (result,) = prove_functions(before, after, seconds=0.05)
    assert result.verdict == "unknown" and "time limit of 0.05 s" in result.reason


def test_loops_are_run_and_never_proved():
    loop = define(
        MEMORY,
        "br label %l; l:; %i = phi i32 [0, %0], [%j, %l]; %s = phi i32 [0, %0], [%t, %l];"
        "%a = getelementptr inbounds i32, ptr %p, i32 %i; %v = load i32, ptr %a;"
        "%t = add i32 %s, %v; %j = add i32 %i, 1; %m = icmp slt i32 %j, %n;"
        "br i1 %m, label %l, label %e; e:; %t",
    )
    assert "seeded runs agreed" in outcome(loop, loop).reason
    assert verdicts(loop, loop.replace("slt", "sle")) == NEITHER


def test_a_dropped_store_to_a_global_is_refuted():
    texts = (
        f"@g = global i8 0\n{define(INTEGERS, b)}"
        for b in ("store i8 %x, ptr @g; 0", "0")
    )
    assert "byte 0 of @g" in outcome(*texts).counterexample.before


def test_an_internal_function_is_judged_by_its_callers():
    caller = define("i8 @f()", "call i8 @g(i8 2)")
    before, *afters = (
        f"{caller}\ndefine internal i8 @g(i8 %x) {{ ret i8 {r} }}" for r in ("%x", 2, 3)
    )
    found = [[each.verdict for each in prove_functions(before, a)] for a in afters]
    assert found == [["proved", "unknown"], ["refuted", "unknown"]]


def test_the_helper_fails_unless_all_is_proved():
    same = define(INTEGERS, "%x")
    assert_refines(same, same)
    for before, after, words in (
        (same, define(INTEGERS, "%y"), "refuted"),
        (same, "", "unknown"),
        ("", "", "no function"),
    ):
        with pytest.raises(AssertionError, match=words):
            assert_refines(before, after)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.ll").write_text(define(INTEGERS, "sub i8 %x, %y"))
    (tmp_path / "b.ll").write_text(define(INTEGERS, "sub i8 %y, %x"))
    (tmp_path / "c.ll").write_text("")
    return tmp_path


def test_the_command_in_each_format(files):
    pair = ("prove", "--before", "a.ll", "--after")
    done = dialectgen(*pair, "b.ll", "--format", "json")
    (entry,) = json.loads(done.stdout)["results"]
    assert (done.exit_code, entry["name"], entry["verdict"]) == (1, "f", "refuted")
    assert entry["counterexample"]["inputs"].keys() == {"%x", "%y", "%c"}
    assert dialectgen(*pair, "b.ll", "--format", "github").stdout.startswith(
        "::error file=b.ll"
    )
    assert dialectgen(*pair, "a.ll").stdout == "proved   f\n1 proved\n"
    assert [
        dialectgen(*pair, "c.ll", *more).exit_code for more in ((), ["--strict"])
    ] == [0, 1]


def test_without_the_solver_it_says_what_to_install(files, monkeypatch):
    monkeypatch.setitem(sys.modules, "bitwuzla", None)
    monkeypatch.delitem(sys.modules, "dialectgen.prove")
    for arguments in (
        ("prove", "--before", "a.ll", "--after", "b.ll"),
        ("opt", "a.ll", "--prove-each"),
    ):
        done = dialectgen(*arguments)
        assert done.exit_code == 1 and "dialectgen[prove]" in done.stderr


def test_prove_each_names_the_pass_at_fault(files):
    (files / "swap.py").write_text(
        "from dialectgen.rewrite import Pass, Rewriter, register_pass\n"
        "@register_pass\n"
        "class Swap(Pass):\n"
        "    name = 'swap'\n"
        "    def run(self, module):\n"
        "        sub = module.get_global('f').blocks[0].instructions[0]\n"
        "        sub.operands = sub.operands[::-1]\n"
        "        sub._clear_string_cache()\n"
    )
    done = dialectgen(
        "opt", "a.ll", "--load", "swap.py", "-p", "cse,swap,dce", "--prove-each"
    )
    assert done.exit_code == 1 and not done.stdout
    assert "a.ll:1:1: error: the pass 'swap' miscompiles @f" in done.stderr
