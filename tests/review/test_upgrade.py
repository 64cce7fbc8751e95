"""`dialectgen diff --ir` and `--upgrade`."""

import json
import subprocess
from pathlib import Path
from random import Random

import pytest
from llvmlite import ir

from dialectgen.ir import format_module
from dialectgen.runtime import parse_module, verify
from tests.review.test_revisions import commit
from tests.support.commands import dialectgen
from tests.support.dialects import PRELUDE, generate
from tests.support.tools import llvm_tool

OLD = (
    PRELUDE
    + """include "dialectgen/Attributes.td"
def D : Dialect { let name = "d"; }
def E : Dialect { let name = "e"; }
def Mode : Enum<[EnumCase<"Fast", 0>, EnumCase<"Exact", 1>]>;
class O<Dialect d, string m, dag in_, dag out_ = (outs I32:$r)> : Op<d, m, []> {
  let arguments = in_; let results = out_;
}
def SubOp : O<D, "sub", (ins I32:$a, I32:$b, Mode:$mode)>;
def PickOp : O<D, "pick", (ins (FixedVectorType $t, any):$v, (AttrI32 (lt 4)):$at),
  (outs (eq $t):$r)>;
def JoinOp : O<D, "join", (ins value:$x, value:$y)>, IntrinsicNames;
def TwoOp : O<D, "two", (ins), (outs I32:$low, I32:$high)>;
def Box : DialectType<D, "box"> { let typeArguments = (args Mode:$m); }
def Plan : MetadataStruct<D, "plan"> { let fields = (args (AttrI32 (le 9)):$depth); }
"""
)
STORED = """; Calls d.sub, and stays as it is.
; RUN: dialectgen opt %s | FileCheck %s --check-prefixes=CHECK,ALSO
; CHECK: [[S:%.*]] = call i32 @d.sub(i32 %x, i32 7, i32 1)
; ALSO: call i8 (...) @d.pick__i8(<4 x i8> {{%.*}}, i32 3)
; CHECK: @d.join.{{.*}}(i32 [[S]], <4 x i8> %v)
; CHECK: declare i32 @d.sub(i32, i32, i32)
@text = constant [8 x i8] c"@d.sub()"
define i32 @f(i32 %x, <4 x i8> %v) {
  %s = call i32 @"d.sub"(i32 %x,  ; the first
                         i32 7, i32 1)
  %p = call i8 (...) @d.pick__i8(<4 x i8> %v, i32 3)
  %j = call i32 @d.join.i32.v4i8(i32 %s, <4 x i8> %v)
  ret i32 %j
}
declare i32 @d.sub(i32, i32, i32)
declare i8 @d.pick__i8(...)
declare i32 @d.join.i32.v4i8(i32, <4 x i8>)
"""
RENUMBERED = ('"Fast", 0>, EnumCase<"Exact", 1', '"Fast", 1>, EnumCase<"Exact", 0')
DEFAULTS = (
    '(default AttrI8, 200):$k, (default AttrI1, 1):$on, (default AttrF32, "0.1"):$f'
)
SWAPPED = ("I32:$a, I32:$b", "I32:$b, I32:$a")
# An edit, and a call that it leads to.
# fmt: off
MECHANICAL = {
    "renamed": (('"sub"', '"minus"'), "@d.minus(i32 %x, i32 7, i32 1)"),
    "moved": (('<D, "pick"', '<E, "pick"'), "(...) @e.pick__i8(<4 x i8> %v, i32 3)"),
    "dialect renamed": (('name = "d"', 'name = "dd"'), "@dd.join.i32.v4i8(i32 %s,"),
    "reordered": (SWAPPED, "@d.sub(i32 7, i32 %x, i32 1)"),
    "overloads reordered": (
        ("value:$x, value:$y", "value:$y, value:$x"), "@d.join.v4i8.i32(<4 x i8> %v, i32 %s)"),
    "defaults": (
        ("$mode", f"$mode, {DEFAULTS}"),
        "@d.sub(i32 %x, i32 7, i32 1, i8 -56, i1 true, float 0x3FB99999A0000000)"),
    "renumbered": (RENUMBERED, "@d.sub(i32 %x, i32 7, i32 0)"),
    "wider": (("AttrI32 (lt", "AttrI64 (lt"), "@d.pick__i8(<4 x i8> %v, i64 3)"),
    "now untyped": (("I32:$a", "value:$a"), "call i32 (...) @d.sub(i32 %x, i32 7, i32 1)"),
}
# An edit, the line that it breaks, and words of the reason.
BY_HAND = {
    "removed": (("def SubOp", "// "), 9, "the op is gone"),
    "no default": (("$mode", "$mode, I8:$c"), 9, "`c` has no default"),
    "operand removed": ((", I32:$b", ""), 9, "`b` is gone"),
    "case removed": ((', EnumCase<"Exact", 1>', ""), 9, "`exact` is gone"),
    "narrowed": (("lt 4", "lt 2"), 11, "d.pick"),
    "guessed op": (('SubOp : O<D, "sub"', 'AddOp : O<D, "add"'), 9, "--rename d.sub=d.add"),
    "guessed operand": (("I32:$a, I32:$b, Mode:$mode", "I32:$c, Mode:$mode, I32:$b"), 9, "a guess"),
}
# fmt: on


def diff(edit, *options, stored=STORED):
    assert edit[0] in OLD
    Path("old.td").write_text(OLD)
    Path("new.td").write_text(OLD.replace(*edit))
    if stored:
        Path("a.ll").write_bytes(stored.encode())
    return dialectgen("diff", "old.td", "new.td", "--ir", ".", *options)


def calls(edit, *options, **more):
    run = diff(edit, "--format", "json", *options, **more)
    found = json.loads(run.stdout)["calls"]
    return [(c["place"]["line"], c["mechanical"], c["message"]) for c in found]


def passes_its_own_checks(definitions):
    run = dialectgen("opt", "a.ll", "--defs", definitions)
    assert (run.exit_code, run.stderr) == (0, "")
    command = [llvm_tool("FileCheck"), "a.ll", "--check-prefixes=CHECK,ALSO"]
    subprocess.run(command, input=run.stdout_bytes, check=True)
    return run.stdout


@pytest.mark.parametrize("title", MECHANICAL)
def test_a_mechanical_change_is_upgraded_once(title):
    edit, call = MECHANICAL[title]
    assert {is_mechanical for _, is_mechanical, _ in calls(edit)} == {True}
    assert Path("a.ll").read_text() == STORED
    run = diff(edit, "--upgrade")
    assert run.exit_code == 0, run.output
    assert call in passes_its_own_checks("new.td")
    text = Path("a.ll").read_text()
    for kept in ("; Calls d.sub, and", 'c"@d.sub()"', ",  ; the first\n"):
        assert kept in text
    assert calls(edit, "--upgrade", stored=None) == []
    assert Path("a.ll").read_text() == text


@pytest.mark.parametrize("title", BY_HAND)
def test_any_other_is_reported_and_left(title):
    edit, line, words = BY_HAND[title]
    found = [each for each in calls(edit) if each[0] > 6]
    assert [each[:2] for each in found] == [(line, False)]
    assert words.lower() in found[0][2].lower()
    assert diff(edit, "--upgrade").exit_code == 1
    assert 'call i32 @"d.sub"(i32 %x,' in Path("a.ll").read_text()


@pytest.mark.parametrize(
    ("title", "rename", "call"),
    [
        ("guessed op", "d.sub=d.add", "@d.add(i32 %x, i32 7, i32 1)"),
        ("guessed operand", "d.sub:a=c", "@d.sub(i32 %x, i32 1, i32 7)"),
    ],
)
def test_a_guess_can_be_confirmed(title, rename, call):
    assert "(a guess)" in diff(BY_HAND[title][0]).stdout
    run = diff(BY_HAND[title][0], "--upgrade", "--rename", rename)
    assert (run.exit_code, "guess" in run.stdout) == (0, False)
    assert call in passes_its_own_checks("new.td")
    assert (
        "did you mean"
        in diff(
            BY_HAND[title][0], "--rename", f"{rename}d".replace("sub", "subb")
        ).stderr
    )


def test_line_ends_and_a_byte_order_mark_stay():
    diff(SWAPPED, "--upgrade")
    plain = Path("a.ll").read_text()
    diff(SWAPPED, "--upgrade", stored="\ufeff" + STORED.replace("\n", "\r\n"))
    assert Path("a.ll").read_bytes().decode() == "\ufeff" + plain.replace("\n", "\r\n")


def test_lines_that_end_in_a_carriage_return_are_refused():
    run = diff(SWAPPED, "--upgrade", stored=STORED.replace("\n", "\r"))
    assert (run.exit_code, "ends in CR alone" in run.stderr) == (1, True)


def test_a_check_line_that_hides_operands_is_reported():
    stored = STORED + "; CHECK: @d.sub(i32 %x,\n; CHECK: @d.sub({{.*}}, i32 1)\n"
    assert [each[:2] for each in calls(SWAPPED, stored=stored)] == [
        (9, True),
        (18, False),
        (19, False),
    ]


def test_a_file_that_llvm_cannot_read_is_left():
    run = diff(SWAPPED, "--upgrade", stored=STORED + "nonsense\n")
    assert (run.exit_code, "a.ll:18: LLVM cannot read" in run.stdout) == (1, True)
    assert Path("a.ll").read_text() == STORED + "nonsense\n"
    assert diff(SWAPPED, "--ir", "missing.ll").stderr.startswith("error: missing.ll")


OTHER = """declare {i32, i32} @d.two()
define void @g(target("d.box", 1) %box) {
  %both = call {i32, i32} @d.two()
  ret void, !d.plan !{!"depth", i32 7}
}"""


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        (
            (
                '"box"> { let typeArguments = (args',
                '"crate"> { let typeArguments = (args AttrI8:$n,',
            ),
            2,
        ),
        (
            (
                '"box">',
                '"crate"> { let typeArguments = (args Mode:$m); } def New : DialectType<D, "box">',
            ),
            2,
        ),
        (RENUMBERED, 2),
        (("I32:$low, I32:$high", "I32:$high, I32:$low"), 3),
        (("le 9", "le 5"), 4),
    ],
)
def test_results_types_and_metadata_are_listed(edit, line):
    assert [each[:2] for each in calls(edit, stored=OTHER)] == [(line, False)]


NAMED = """; About target("d.box", 1) and !d.plan.
; CHECK: @d.join.td.box_1t.i32(target("d.box", 1) %box, i32 1), !d.plan
@text = constant [5 x i8] c"d.box"
define void @g(target("d.box", 1) %box) {
  %j = call i32 @d.join.td.box_1t.i32(target("d.box", 1) %box, i32 1), !d.plan !{!"depth", i32 7}
  ret void
}
declare i32 @d.join.td.box_1t.i32(target("d.box", 1), i32) ; ALSO: declare
"""


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (('"box"', '"crate"'), "d.box", "d.crate"),
        (('"plan"', '"scheme"'), "d.plan", "d.scheme"),
        (('name = "d"', 'name = "dd"'), "d.", "dd."),
    ],
)
def test_a_renamed_type_or_struct_is_upgraded_once(edit, old, new):
    assert diff(edit, "--upgrade", stored=NAMED).exit_code == 0
    lines = enumerate(NAMED.splitlines(keepends=True))
    expected = "".join(x if n in (0, 2) else x.replace(old, new) for n, x in lines)
    assert Path("a.ll").read_text() == expected
    passes_its_own_checks("new.td")
    assert calls(edit, stored=None) == []


def test_a_change_to_a_nested_struct_reaches_the_outer_one():
    outer = 'def Top : MetadataStruct<D, "top"> { let fields = (args Plan:$plan); }'
    for file, depth in (("old.td", 1), ("new.td", 2)):
        text = OLD.replace("(AttrI32 (le 9))", f"(default AttrI32, {depth})")
        Path(file).write_text(text + outer)
    Path("a.ll").write_text("@g = global i8 0, !d.top !{}\n")
    run = dialectgen("diff", "old.td", "new.td", "--ir", ".", "--upgrade")
    assert (run.exit_code, "a.ll:1: !d.top" in run.stdout) == (1, True)


def test_a_compatible_change_lists_nothing():
    edit = ('"Exact", 1>', '"Exact", 1>, EnumCase<"Rough", 2>')
    run = diff(edit, stored=STORED + "; CHECK: @d.sub(i32 %x,\n")
    assert (run.exit_code, "0 to upgrade, 0 to mend" in run.stdout) == (0, True)


def test_an_op_does_not_take_a_name_that_is_still_in_use():
    ops = OLD[OLD.index("def SubOp") : OLD.index("def TwoOp")]
    edit = (ops, ops.replace("def SubOp", "// ").replace('"pick"', '"sub"'))
    assert diff(edit, "--upgrade").exit_code == 1
    assert Path("a.ll").read_text() == STORED


def test_two_ops_can_swap_their_names():
    ops = OLD[OLD.index("def SubOp") : OLD.index("def JoinOp")]
    edit = (
        ops,
        ops.replace('"sub"', "@").replace('"pick"', '"sub"').replace("@", '"pick"'),
    )
    assert diff(edit, "--upgrade").exit_code == 0
    assert "@d.pick(i32 %x, i32 7, i32 1)" in passes_its_own_checks("new.td")
    assert calls(edit, stored=None) == []


def test_a_call_with_a_suffix_that_its_op_lacks_is_listed():
    stored = STORED.replace('@"d.sub"', "@d.sub").replace(" @d.sub(", " @d.sub__i32(")
    ((line, is_mechanical, message),) = calls(('"sub"', '"minus"'), stored=stored)
    assert (line, is_mechanical, "is not its callee" in message) == (9, False, True)


def test_a_declaration_is_not_repeated():
    stored = STORED + "declare i32 @d.minus(i32, i32, i32)\n"
    assert diff(('"sub"', '"minus"'), "--upgrade", stored=stored).exit_code == 0
    passes_its_own_checks("new.td")


def test_a_third_version_does_not_upgrade_again():
    diff(SWAPPED, "--upgrade")
    assert "third version" in calls(RENUMBERED, stored=None)[0][2]


def test_calls_that_were_edited_since_the_revision_are_left():
    Path("d.td").write_text(OLD)
    Path("a.ll").write_text(STORED)
    Path("pyproject.toml").write_text('[tool.dialectgen]\nfiles = ["d.td"]\nir = ["."]')
    commit()
    Path("d.td").write_text(OLD.replace(*SWAPPED))
    Path("b.ll").write_text(STORED)
    Path("a.ll").write_text(STORED.replace("(i32 %x,  ;", "(i32 7,  ;"))
    run = dialectgen("diff", "--against", "HEAD", "--upgrade")
    assert "a.ll:9: d.sub: some of its calls" in run.stdout
    assert "b.ll:9: d.sub: operands reordered" in run.stdout


def _version(random, names):
    cases = zip("ABC", random.sample((1, 2, 4, 8), 3), strict=True)
    listed = ", ".join(f'EnumCase<"{name}", {value}>' for name, value in cases)
    kinds = {"x": "I32", "y": random.choice(["I32", "value"]), "e": "E", "f": "F"}
    operands = [f"{kinds.get(n, '(default AttrI16, 9)')}:${n}" for n in names]
    random.shuffle(operands)
    operands += random.choice([[], ["varargs:$more"]]) if "k" in names else []
    return f"""{PRELUDE} def D : Dialect {{ let name = "d"; }}
    def E : Enum<[{listed}]>; def F : FlagEnum<[{listed}]>;
    def AOp : Op<D, "{random.choice("aab")}", []>{random.choice(["", ", IntrinsicNames"])} {{
      let arguments = (ins {", ".join(operands)});
      let results = (outs {random.choice(["I32", "(eq $y)"])}:$r);
    }}"""


@pytest.mark.parametrize("seed", range(25))
def test_an_upgraded_call_is_what_the_new_builder_makes(seed):
    random, texts = Random(seed), []
    for file, names in (
        ("old.td", "xyef"),
        ("new.td", random.choice(["xyef", "xyefk"])),
    ):
        Path(file).write_text(definitions := _version(random, names))
        d = generate(definitions.removeprefix(PRELUDE))
        module = ir.Module()
        function = ir.Function(
            module, ir.FunctionType(ir.VoidType(), [ir.IntType(32)] * 2), "f"
        )
        builder = d.Builder(ir.IRBuilder(function.append_basic_block()))
        build = getattr(builder, "a", None) or builder.b
        for case in list(d.E):
            flags = d.F[case.name] | next(iter(d.F))
            build(x=function.args[0], y=function.args[1], e=case, f=flags)
        ir.IRBuilder(function.blocks[0]).ret_void()
        texts.append(format_module(module))
    Path("a.ll").write_text(texts[0])
    run = dialectgen("diff", "old.td", "new.td", "--ir", "a.ll", "--upgrade")
    assert run.exit_code == 0, run.output
    upgraded = parse_module(Path("a.ll").read_text())
    assert (format_module(upgraded), verify(upgraded)) == (texts[1], [])


MEANT = (
    PRELUDE
    + """include "dialectgen/Instructions.td"
def D : Dialect { let name = "d"; }
def SubOp : Op<D, "sub", [Memory<[]>]> {
  let arguments = (ins I32:$a, I32:$b);
  let results = (outs I32:$r);
}
def : Meaning<(SubOp $a, $b), (SubInst $a, $b)>;
"""
)
OTHER_MEANING = ("SubInst", "AddInst")
BOTH_SWAPPED = (SWAPPED, ("(SubOp $a, $b)", "(SubOp $b, $a)"))


@pytest.mark.parametrize(
    ("edits", "status"),
    [
        ([OTHER_MEANING], 1),
        ([OTHER_MEANING, ('"sub"', '"add"')], 1),
        ([OTHER_MEANING, *BOTH_SWAPPED], 1),
        (BOTH_SWAPPED, 0),
        ([('"sub"', '"minus"')], 0),
    ],
)
def test_a_call_whose_meaning_changed_is_left_to_mend(edits, status):
    new = MEANT
    for edit in edits:
        new = new.replace(*edit)
    Path("old.td").write_text(MEANT)
    Path("new.td").write_text(new)
    Path("a.ll").write_text(
        "define i32 @f(i32 %x) {\n  %r = call i32 @d.sub(i32 %x, i32 1)\n  ret i32 %r\n}\n"
        "declare i32 @d.sub(i32, i32)\n"
    )
    run = dialectgen("diff", "old.td", "new.td", "--ir", ".", "--upgrade")
    assert run.exit_code == status
    assert ("a.ll:2: d.sub: meaning changed" in run.stdout) == bool(status)


def test_a_renamed_op_changes_no_pattern_or_meaning(monkeypatch):
    monkeypatch.setattr("dialectgen.cli.commands.diff.meaning_prover", None)
    old = f"""{MEANT}
    def NegOp : Op<D, "neg", [Memory<[]>]> {{
      let arguments = (ins I32:$a); let results = (outs I32:$r); }}
    def : Meaning<(NegOp $a), (SubOp 0, $a)>;
    def : Pat<(SubOp $a, 0), (SubOp $a, 1)>;"""
    Path("old.td").write_text(old)
    Path("new.td").write_text(old.replace('"sub"', '"minus"'))
    run = dialectgen("diff", "old.td", "new.td", "--format", "json")
    found = [each["message"].split()[0] for each in json.loads(run.stdout)["changes"]]
    assert found == ["mnemonic", "builder", "function"]


def test_a_call_whose_operand_takes_another_enum_is_left_to_mend():
    side = 'def Side : Enum<[EnumCase<"Left", 0>, EnumCase<"Right", 1>]>;\n'
    old = 'def SubOp : O<D, "sub", (ins I32:$a, I32:$b, Mode'
    ((line, is_mechanical, message),) = calls((old, side + old.replace("Mode", "Side")))
    assert (line, is_mechanical) == (9, False)
    assert "another enum" in message


@pytest.mark.parametrize(
    "check", ["@d.sub(\n; CHECK-SAME: i32 %x, i32 7", "@d.sub{{.*}}i32 %x, i32 7"]
)
def test_a_check_line_with_operands_out_of_reach_is_listed(check):
    found = calls(SWAPPED, stored=f"; CHECK: {check}\n{STORED}")
    assert [line for line, is_mechanical, _ in found if not is_mechanical] == [1]
