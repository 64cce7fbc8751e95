"""What a user is told about bad input."""

import random

import pytest

from dialectgen.diagnostics import DiagnosticError, Severity
from dialectgen.tablegen import load
from dialectgen.tablegen.json_dump import dump_records
from tests.tablegen.generator import random_program

PRELUDE = 'class Op<int n> { string summary = ""; dag arguments; } def ins;\n'


def errors(text):
    with pytest.raises(DiagnosticError) as caught:
        load("t.td", text=PRELUDE + text)
    return caught.value.diagnostics


def carets(text):
    return [(found.span.line, found.span.text) for found in errors(text)]


def test_a_misspelt_field_gets_the_caret_and_a_suggestion():
    (found,) = errors('def A : Op<1> { let sumary = "x"; }')
    assert (found.span.text, found.hint) == ("sumary", "did you mean 'summary'?")


@pytest.mark.parametrize("form", ["{{\n{}\n}}", "\n{}"])
def test_a_syntax_error_under_a_let_is_not_blamed_on_the_let(form):
    assert carets('let summary = "s" in ' + form.format("def A = Op<1>;")) == [(3, "=")]


def test_three_bad_defs_give_three_errors():
    text = 'def A : Op<"a">;\ndef B : Op<[1]>;\ndef C : Op<ins>;'
    assert carets(text) == [(2, '"a"'), (3, "[1]"), (4, "ins")]


@pytest.mark.parametrize(
    "mistake",
    [
        "def A : Op<1>",
        'def A : Op<1> { let summary = "x" let arguments = (ins); }',
        'def A : Op<1> { let summary = "x";',
        "def A : Op<1> { };",
        "}",
        "clas K<int x> { int y; let y = 1; } def A : K<1>;",
        "class K { int b = c; } class L : K; def A : L; def B { K k = A; }",
        "foreach i = [1, 2] in { def A#i : Op<i,>; } def B { Op a = A1; }",
        'foreach n = ["p"] in def n : Op<n>; def B { Op a = p; }',
        "multiclass M { def a : Op<1> { let summary = ; } } defm A : M; def B { Op o = Aa; }",
        'multiclass M { def a : Op<"">; } defm A : M; def B { Op o = !cast<Op>("Aa"); }',
        "defvar x = nope; defvar y = !add(x, 1); foreach i = [y] in def A#i;",
        'let sumary = "x" in { def A : Op<1>; def B : Op<1>; }',
        'defset list<Op> S = { def A : Op<"">; } assert !size(S), "empty";',
        "deftype T = nope; def A { T t; }",
    ],
)
def test_one_mistake_is_one_error_and_hides_no_later_one(mistake):
    _, later = errors(mistake + '\ndef Later : Op<"late">;')
    assert later.span.text == '"late"'


def test_each_bad_let_of_a_body_is_reported():
    text = 'def A : Op<1> { let sumary = "x"; let argumnts = (ins); }'
    assert carets(text) == [(2, "sumary"), (2, "argumnts")]


def test_notes_lead_back_through_defm_and_foreach():
    (found,) = errors(
        "multiclass M<int i> { def a : Op<i> { int q = !div(1, i); } }\n"
        "foreach k = [1, 0] in\n"
        "  defm X#k : M<k>;"
    )
    assert (found.message, found.span.text) == ("division by zero", "a")
    assert [(note.message, note.span.text) for note in found.notes] == [
        ("while evaluating this", "!div(1, i)"),
        ("in this defm", "M"),
        ("in this foreach, where k is 0", "foreach"),
    ]


def test_an_error_on_a_later_line_notes_the_mistake():
    (found,) = errors('def A { list<int> l = [\n1,\n"two"\n]; }')
    assert found.span.line == 5
    assert found.notes[0].span.text == '"two"'


@pytest.mark.parametrize(
    ("text", "caret", "words"),
    [
        ("def A : Opp<1>;", "Opp", "did you mean 'Op'?"),
        ("def A { dag d = (inns); }", "inns", "did you mean 'ins'?"),
        ("def A { strng s; }", "strng", "did you mean 'string'?"),
        ("def A : Op<m = 1>;", "m", "has no argument 'm'"),
        ("defvar v = !strconct();", "!strconct", "did you mean '!strconcat'?"),
        ("def A : Dialect;", "Dialect", "give the root file"),
        ("def A : ins;", "ins", "is a def, not a class"),
        ("defm A : Op<1>;", "Op", "used with def"),
        ('def A : Op<1> { summary = "x"; }', "=", "`let summary = ...`"),
        ("def A { int a; int b = a; }", "A", "field 'a' is not set"),
        ("def A : Op<$x>;", "$x", "stands only in a dag"),
        ("def A : Op<1.5>;", "5", "no floating-point numbers"),
        ("def A { int in; }", "in", "reserved word"),
        ("def A { string s = \u201cx\u201d; }", "\u201c", "LEFT DOUBLE QUOTATION MARK"),
        ("def A :\u00a0Op<1>;", "\u00a0", "NO-BREAK SPACE"),
        ("def A : Op<\u20131>;", "\u2013", "a hyphen"),
        ("def A\u200b;", "\u200b", "ZERO WIDTH SPACE"),
        ("include \u201ca.td\u201d", "\u201c", "straight double quote"),
        ("#define A 1", "1", "a macro has no value"),
    ],
)
def test_message(text, caret, words):
    found = errors(text)[0]
    assert found.span.text == caret
    assert words in str(found)


def test_dumps_are_notes_and_come_with_errors_too():
    (note,) = load("t.td", text='dump "a" # 1;').diagnostics
    assert (note.message, note.severity) == ("a1", Severity.NOTE)
    severities = [found.severity for found in errors('dump "a"; def A : Op;')]
    assert severities == [Severity.NOTE, Severity.ERROR]


@pytest.mark.parametrize(
    "text",
    [
        "class A : A;",
        "class A; class B : A; class A : B;",
        'defvar v = !subst("", "a", "b");',
        "class A<list<int> l> { int h = !head(l); } def X : A<[]>;",
        "def X { bits<-1> b; }",
        "defvar v = " + "9" * 5000 + ";",
    ],
)
def test_what_crashes_or_hangs_llvm_tblgen_is_an_error(text):
    assert errors(text)[0].span.line == 2


def damaged(seed):
    chance = random.Random(seed)
    data = bytearray(random_program(seed % 10).encode())
    for _ in range(chance.randint(1, 6)):
        at, other = chance.randrange(len(data)), chance.randrange(len(data))
        pieces = [b"", chance.randbytes(1), data[other : other + chance.randint(1, 20)]]
        data[at : at + chance.randint(0, 8)] = chance.choice(pieces)
    return bytes(data)


def test_any_bytes_give_records_or_located_errors():
    rejected = 0
    for seed in range(200):
        try:
            dump_records(load("t.td", text=damaged(seed))).encode()
        except DiagnosticError as failure:
            rejected += 1
            assert all(found.span for found in failure.diagnostics), seed
    assert rejected > 100
