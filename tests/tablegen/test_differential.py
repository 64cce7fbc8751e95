"""Our verdicts, records and error lines against llvm-tblgen's."""

import json
import re
from pathlib import Path

import pytest

from dialectgen.diagnostics import DiagnosticError, Severity
from dialectgen.tablegen import load
from dialectgen.tablegen.json_dump import dump_records
from dialectgen.tablegen.operators.typing_rules import RULES
from oracles.llvm_tblgen import differences, run_reference
from tests.support.tools import ROOT, llvm_include_dir, llvm_tool
from tests.tablegen.generator import random_program

_TOKEN = re.compile(r'\[\{.*?\}\]|"(?:[^"\\]|\\.)*"|[$!]?\w+|-\d+|\.\.\.|\S')


def programs(name):
    text = (Path(__file__).parents[2] / "oracles/tablegen_programs" / name).read_text(
        encoding="utf-8"
    )
    parts = re.split(r"(?m)^// --- (.*)\n", text)[1:]
    return dict(zip(parts[::2], parts[1::2], strict=True))


ACCEPTED, REJECTED = programs("accepted.td"), programs("rejected.td")


def reference(text):
    return run_reference(llvm_tool("llvm-tblgen"), None, text=text)


def our_dump(text):
    return dump_records(load("<stdin>", text=text))


def assert_rejected_alike(text, theirs):
    assert theirs.returncode == 1
    with pytest.raises(DiagnosticError) as caught:
        load("<stdin>", text=text)
    first = next(d for d in caught.value.diagnostics if d.severity is Severity.ERROR)
    # A few of llvm-tblgen's errors have no place.
    line = re.search(r"(?:<stdin>:(\d+):\d+: )?error: ", theirs.stderr.decode())[1]
    assert first.span.line == int(line or first.span.line), first


@pytest.mark.parametrize("text", ACCEPTED.values(), ids=ACCEPTED)
def test_accepted(text):
    theirs = reference(text)
    assert theirs.returncode == 0, theirs.stderr
    assert differences(theirs.stdout, our_dump(text)) == []


@pytest.mark.parametrize(("title", "text"), REJECTED.items(), ids=REJECTED)
def test_rejected_at_the_same_line(title, text):
    assert_rejected_alike(text, reference(text))
    if "unclosed" not in title and not re.search(r"(?m)^#|#define", text):
        spread = "\n".join(_TOKEN.findall(text)) + "\n"
        assert_rejected_alike(spread, reference(spread))


def test_the_accepted_programs_use_every_operator():
    text = "".join([*ACCEPTED.values(), *map(random_program, range(20))])
    assert set(re.findall(r"![a-z]+", text)) == set(RULES)
    assert len(RULES) == 56


@pytest.mark.parametrize(
    "title", ["dags", "field keyword", "instructions and patterns"]
)
def test_json_is_the_same_to_the_letter(title):
    text = ACCEPTED[title]
    theirs, ours = json.loads(reference(text).stdout), json.loads(our_dump(text))
    for dump in (theirs, ours):
        del dump["!instanceof"]
    named = [name for name in theirs if not name.startswith("anonymous")]
    assert [ours[name] for name in named] == [theirs[name] for name in named]


@pytest.mark.parametrize("seed", range(150))
def test_random_program(seed):
    text = random_program(seed)
    theirs = reference(text)
    if theirs.returncode:
        assert_rejected_alike(text, theirs)
        return
    # Which unused class values get made depends on the order of partial evaluation.
    unused = re.compile(r'(missing|extra): .*"!superclasses": \["Base"')
    found = differences(theirs.stdout, our_dump(text))
    assert [line for line in found if not unused.match(line)] == []


OPERANDS = [
    "3",
    "!eq(1, 1)",
    "0b10",
    "{1, ?}",
    '"a"',
    "?",
    "d",
    "[1, 2]",
    "[b]",
    "(b 1)",
]
CONTEXTS = [
    *(
        f"{type} r = @;"
        for type in ("bit", "int", "bits<2>", "list<B>", "list<bit>", "B")
    ),
    *(f"dag r = (b {use});" for use in ("!cast<string>(@)", "!add(@, 1)", "!eq(b, @)")),
    *(f"dag r = (b {use});" for use in ("!if(0, 1, @)", "!size(@)", "!isa<int>(@)")),
]


@pytest.mark.parametrize("context", CONTEXTS)
def test_each_kind_of_value_in(context):
    for operand in OPERANDS:
        body = context.replace("@", operand)
        text = f"class B; class D : B; def b : B; def d : D;\ndef X {{\n{body}\n}}"
        theirs = reference(text)
        if theirs.returncode:
            assert_rejected_alike(text, theirs)
        else:
            assert differences(theirs.stdout, our_dump(text)) == [], body


PATTERNS = [
    *(
        "",
        "a|",
        "(a",
        "a)",
        "()",
        "*a",
        "^*",
        "a{2,1}",
        "a{256}",
        "a{1",
        "a{,2}",
        "[b-a]",
    ),
    *("[a", "[[:word:]]", "[^]]", "[a-c-e]", "[[.a.]-c]", "\\\\", "\\\\1(a)", "(a*)*$"),
    *("^(a|b){2}1", "b{0}a", "a+?", "[[:>:]]1", "$^", "a$b"),
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_regular_expression(pattern):
    subjects = '["", "a", "ab1", "a{,2}", "]", "b 1"]'
    text = f'def X {{ list<bit> m = !foreach(s, {subjects}, !match(s, "{pattern}")); }}'
    theirs = reference(text)
    if theirs.returncode:
        assert_rejected_alike(text, theirs)
    else:
        assert differences(theirs.stdout, our_dump(text)) == []


@pytest.mark.parametrize(
    "name",
    [
        "llvm/IR/Intrinsics.td",
        "llvm/Frontend/OpenMP/OMP.td",
        "llvm/Target/Target.td",
        "mlir/Dialect/ArmSME/IR/ArmSMEOps.td",
        "mlir/Dialect/Linalg/IR/LinalgOps.td",
        "mlir/IR/BuiltinTypes.td",
    ],
)
def test_installed_file(name):
    root = llvm_include_dir()
    # Target.td includes Intrinsics.td, whose records the first file covers.
    macros = ["TEST_INTRINSICS_SUPPRESS_DEFS"] if "Target" in name else []
    path = root / name
    theirs = run_reference(
        llvm_tool("llvm-tblgen"), path, root, path.parent, defines=macros
    )
    assert theirs.returncode == 0, theirs.stderr
    ours = dump_records(load(path, include_dirs=[root], defines=macros))
    assert differences(theirs.stdout, ours) == []


@pytest.mark.parametrize(
    "path", sorted((ROOT / "defs").glob("*.td")), ids=lambda p: p.name
)
def test_shipped_file(path):
    theirs = run_reference(llvm_tool("llvm-tblgen"), path, ROOT / "defs")
    assert theirs.returncode == 0, theirs.stderr
    assert differences(theirs.stdout, dump_records(load(path))) == []


def test_the_comparison_sees_into_anonymous_records():
    text = "class A<int i> {{ int v = i; }} def X {{ A a = A<{}>; }} def : A<{}>;"
    same = our_dump(text.format(1, 2))
    assert differences(same, same) == []
    assert any(
        line.startswith("X.a")
        for line in differences(same, our_dump(text.format(3, 2)))
    )
    assert differences(same, our_dump(text.format(1, 3)))
