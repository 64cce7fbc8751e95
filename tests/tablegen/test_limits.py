"""Input that asks for too much is refused by name, and deep input that fits works."""

import gc
import json
import sys
import threading

import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.tablegen import limits, load
from dialectgen.tablegen.json_dump import dump_records


def chain(first, step, count):
    """Statements that each build on the one before: `@` is its number, `%` the last."""
    steps = (step.replace("@", str(n + 1)).replace("%", str(n)) for n in range(count))
    return "\n".join((first, *steps))


def refusal(text, **options):
    with pytest.raises(DiagnosticError) as caught:
        load("big.td", text=text, **options)
    return caught.value.diagnostics[-1]


TOO_MUCH = {
    "brackets": ("nesting", "defvar v = " + "[" * 100_000 + "]" * 100_000 + ";"),
    "open dags": ("nesting", "def a; defvar v = " + "(a " * 100_000),
    "types": ("nesting", "deftype T = " + "list<" * 100_000),
    "lets": ("nesting", "let a = 1 in " * 5000 + "def X;"),
    "suffixes": (
        "nesting",
        "class A { A a; } def X { A a; A b = a" + ".a" * 30_000 + "; }",
    ),
    "list of lists": ("nesting", chain("defvar v0 = 1;", "defvar v@ = [v%];", 2000)),
    "folded dag": (
        "nesting",
        "def a; defvar d = !foldl((a), !range(5000), s, i, (a s));",
    ),
    "recursion": (
        "recursion depth",
        "class A<int n> { int r = A<!add(n, 1)>.r; } def X : A<0>;",
    ),
    "recursion in place": (
        "recursion depth",
        "class A<int n> { A r = A<n>; } def X : A<0>;",
    ),
    "range": ("list length", "defvar v = !range(0, 9999999999);"),
    "whole range": ("list length", "defvar v = !range(-9223372036854775808, 0);"),
    "foreach range": ("list length", "foreach i = 0...9999999999 in def X#i;"),
    "slice": ("list length", "defvar v = [1][0...9999999999];"),
    "splat": ("list length", "defvar v = !listsplat(1, 9999999999);"),
    "doubled list": (
        "list length",
        chain("defvar v0 = [1];", "defvar v@ = v% # v%;", 64),
    ),
    "doubled string": (
        "string length",
        chain('defvar v0 = "a";', "defvar v@ = !strconcat(v%, v%);", 64),
    ),
    "substitution": (
        "string length",
        chain('defvar v0 = "aa";', 'defvar v@ = !subst("a", v%, v%);', 64),
    ),
    "shared lists": (
        "value size",
        chain("defvar v0 = 1;", "defvar v@ = [v%, v%];", 64),
    ),
    "shared dags": (
        "value size",
        chain("def a; defvar v0 = 1;", "defvar v@ = (a v%, v%);", 64),
    ),
    "shared terms": (
        "value size",
        chain("class A<int v0> {", "defvar v@ = !add(v%, v%);", 64) + "}",
    ),
    "wide bits": ("bits width", "def X { bits<9999999999> b; }"),
    "doubled bits": (
        "bits width",
        chain("defvar v0 = 0b1;", "defvar v@ = {v%, v%};", 64),
    ),
    "nested loops": (
        "evaluation",
        "foreach i = 0...9999 in foreach j = 0...9999 in def X#i#_#j;",
    ),
    "many small loops": ("evaluation", "foreach i = 0...9 in " * 12 + "def;"),
    "errors": ("error count", "def X : Missing;\n" * 500),
    "syntax errors": ("error count", "def X = ;\n" * 500),
}


@pytest.mark.parametrize(("limit", "text"), TOO_MUCH.values(), ids=TOO_MUCH)
def test_refusal_names_the_limit(limit, text):
    assert refusal(text).message.startswith(f"the {limit} limit of ")


SLOW = {
    "branching recursion": "class F<int n, int k> { int r = !if(n, "
    "!add(F<!sub(n, 1), !mul(k, 2)>.r, F<!sub(n, 1), !add(!mul(k, 2), 1)>.r), 1); }"
    "def X : F<60, 1>;",
    "doubled multiclass": chain(
        "multiclass M0 { def a; }", "multiclass M@ { defm a : M%; defm b : M%; }", 64
    ),
    "doubled checks": chain(
        'class A0 { assert 1, ""; }',
        "class L@ : A%; class R@ : A%; class A@ : L@, R@;",
        64,
    ),
    "nested operators": "defvar l = !range(1000);"
    "defvar v = !foldl(0, l, a, b, !foldl(0, !range(b), c, d, !add(c, d)));",
    "back references": 'defvar v = !match("'
    + "a" * 200
    + '", "(a*)(a*)(a*)\\\\1\\\\2\\\\3b");',
}


@pytest.mark.parametrize("text", SLOW.values(), ids=SLOW)
def test_endless_work_runs_out_of_steps(text, monkeypatch):
    monkeypatch.setattr(limits, "BASE_STEPS", 100_000)
    monkeypatch.setattr(limits, "STEPS_PER_CHARACTER", 0)
    message = refusal(text).message
    assert message == "the evaluation limit of 100,000 steps is exceeded"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("FILE_SIZE", "// " + "x" * 100),
        ("INPUT_SIZE", 'include "a.td"\n' * 3),
        ("TOKEN_COUNT", "def X; " * 17),
        ("INCLUDE_COUNT", 'include "a.td"\n' * 51),
        ("RECORD_COUNT", "foreach i = 0...50 in def X#i;"),
    ],
)
def test_limits_on_sheer_size(name, text, monkeypatch):
    limit = getattr(limits, name)
    monkeypatch.setattr(limits, name, limit._replace(most=50))
    found = refusal(text, read=lambda path: b"// ten ...")
    assert f"the {limit.name} limit of 50 " in found.message


def test_json_of_a_much_repeated_string_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "OUTPUT_SIZE", limits.OUTPUT_SIZE._replace(most=10**6))
    text = f'def X {{ list<string> l = !listsplat("{"x" * 10_000}", 10000); }}'
    with pytest.raises(DiagnosticError, match="JSON output limit"):
        dump_records(load("big.td", text=text))


def test_self_inclusion_is_reported_once(tmp_path):
    path = tmp_path / "self.td"
    path.write_text('def X;\ninclude "self.td"\n')
    with pytest.raises(DiagnosticError) as caught:
        load(path)
    found = caught.value.diagnostics[-1]
    assert "include depth limit" in found.message
    assert "includes itself" in found.hint
    assert (found.span.line, found.span.source.included_at) == (2, None)
    assert len(caught.value.diagnostics) == 1


@pytest.mark.parametrize("junk", ['"\\', "\0", "\u00a0"])
def test_a_megabyte_of_junk_gets_a_few_errors(junk):
    with pytest.raises(DiagnosticError) as caught:
        load("a.td", text=junk * 2**20)
    assert len(caught.value.diagnostics) <= 2


def test_a_pattern_that_would_backtrack_for_ever():
    text = f'def X {{ bit b = !match("{"a" * 200}", "^(a|aa)*(a*)*b"); }}'
    assert load("a.td", text=text).defs["X"].integer("b") == 0


def test_the_deepest_input_needs_no_large_c_stack():
    depth = limits.NESTING.most - 2
    total = "!add(1, " * depth + "n" + ")" * depth
    text = f"""def a; class A<dag d, int n> {{ dag e = d; int r = {total}; }}
        defvar d = {"(a " * depth}{")" * depth};
        class Sum<int n> {{ int r = !if(n, !add(n, Sum<!sub(n, 1)>.r), 0); }}
        def X : A<d, 0> {{ int sum = Sum<1900>.r; A b = A<d, 1>; A c = A<!con(d, (a)), 1>; }}"""
    results = []
    previous = threading.stack_size(2**20)
    try:
        thread = threading.Thread(
            target=lambda: results.append(load("a.td", text=text))
        )
        thread.start()
        thread.join()
    finally:
        threading.stack_size(previous)
    (records,) = results
    record = records.defs["X"]
    assert (record.integer("r"), record.integer("sum")) == (depth, 1900 * 1901 // 2)
    assert record.record("b") is record.record("c")
    assert str(record.dag("e")).count("(") == depth
    assert record.dag("e") == record.record("c").dag("e")
    assert json.dumps(str(record.dag("e"))) in dump_records(records)


@pytest.mark.parametrize("is_collecting", [True, False])
def test_global_state_is_restored(is_collecting):
    frames = sys.getrecursionlimit()
    (gc.enable if is_collecting else gc.disable)()
    try:
        load("a.td", text="def X;")
        refusal("defvar v = !range(9999999999);")
        assert (gc.isenabled(), sys.getrecursionlimit()) == (is_collecting, frames)
    finally:
        gc.enable()
