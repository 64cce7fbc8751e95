"""`dialectgen diff` on small edits of base.td."""

import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from dialectgen.review.snippets import completed
from tests.support.commands import dialectgen

BASE = Path(__file__).with_name("base.td").read_text()
IR, PYTHON, OPTIMISER, FINE = "breaks-ir", "breaks-python", "optimiser", "compatible"
UNARY = "d.neg d.abs d.count"


def edited(*edits):
    text = BASE
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def diff(new, *options, old=BASE):
    Path("old.td").write_text(old)
    Path("new.td").write_text(new)
    return dialectgen("diff", "old.td", "new.td", *options)


def changes(new, old=BASE):
    run = diff(new, "--format", "json", old=old)
    document = json.loads(run.stdout)
    assert "changes" in document, run.output
    breaking = any(each["kind"] in (IR, PYTHON) for each in document["changes"])
    assert run.exit_code == document["breaking"] == breaking
    return document["changes"]


# An edit, and then every change that it makes: a kind, subjects and words of the message.
# fmt: off
CASES = {
    "op removed": (
        ('def CountOp : Pure<"count">, IntrinsicNames;', ""), (IR, "d.count", "removed")),
    "op added": (
        ("def AbsOp", 'def NotOp : Pure<"not">; def AbsOp'), (FINE, "d.not", "added")),
    "op takes an overload's name": (
        ("def AbsOp", 'def WideOp : Pure<"count.i64"> { let results = (outs); } def AbsOp'),
        (IR, "d.count.i64", "overload of `d.count`"), (FINE, "d.count.i64", "added")),
    "mnemonic": (
        ('"mix"', '"blend"'), (IR, "d.blend", "mnemonic"), (PYTHON, "d.blend", "builder")),
    "callee style": (
        ('"count">, IntrinsicNames', '"count">'),
        (IR, "d.count", "callee is named"), (IR, "d.count", "declared with `(...)`")),
    "a widening that switches to (...)": (
        ("I32:$a", "(or I32, I64):$a"),
        (IR, "d.mix", "declared with `(...)`"), (FINE, "d.mix", "widened")),
    "operand order": (
        ("I32:$a, F32:$b", "F32:$b, I32:$a"),
        (IR, "d.mix", "reordered"), (PYTHON, "d.mix", "other positions")),
    "operand added": (
        ("F32:$b,", "F32:$b, I8:$c,"),
        (IR, "d.mix", "`c` added"), (PYTHON, "d.mix", "needs `c`")),
    "operand renamed": (("$b,", "$weight,"), (PYTHON, "d.mix", "`b` renamed to `weight`")),
    "class renamed": (("MixOp", "BlendOp"), (PYTHON, "d.mix", "class `MixOp` renamed")),
    "default changed": (("AttrI32, 4", "AttrI32, 5"), (PYTHON, "d.mix", "defaults to `5`")),
    "attribute width": (("default AttrI32", "default AttrI64"), (IR, "d.mix", "`i64`"),
                        (FINE, "d.mix", "widened")),
    "explicit result": (
        ("(outs I32:$r);", "(outs I32:$r); let defaultBuilderHasExplicitResultType = 1;"),
        (PYTHON, "d.mix", "needs `result_type`")),
    "base class narrowed": (("(le 64)", "(le 32)"), (IR, UNARY, "narrowed")),
    "base class widened": (("(le 64)", "(le 128)"), (FINE, UNARY, "widened")),
    "base class trait": (
        ("[Memory<[]>, WillReturn]", "[Memory<[]>]"), (OPTIMISER, UNARY, "lost `willreturn`")),
    "memory": (("(write ArgMem)", "(readwrite ArgMem)"), (OPTIMISER, "d.put", "readwrite")),
    "range moved": (("between 1, 8", "between 2, 9"), (IR, "d.put", "")),
    "rule dropped": (("[(le $n, $step)]", "[]"), (FINE, "d.put", "widened")),
    "another Python predicate": (("is_even", "is_odd"), (IR, "d.put", "cannot be proved")),
    "result type": (("(outs I32:$r)", "(outs I64:$r)"), (IR, "d.mix", "constraint changed")),
    "enum renumbered": (('"Exact", 1', '"Exact", 2'), (IR, "d.Mode", "renumbered")),
    "enum member renamed": (("Exact", "Precise"), (PYTHON, "d.Mode", "renamed")),
    "enum member added": (
        ('"Exact", 1>', '"Exact", 1>, EnumCase<"Rough", 2>'), (FINE, "d.Mode", "added")),
    "enum member removed": ((', EnumCase<"Exact", 1>', ""), (IR, "d.Mode", "removed")),
    "flag added": (
        ('"High", 2>', '"High", 2>, EnumCase<"Top", 8>'), (FINE, "d.Bits", "added")),
    "text": (('"negate"', '"change the sign"'), (FINE, "d.neg", "summary edited")),
    "type narrowed": (("(le 16)", "(le 8)"), (IR, "d.box", "narrowed")),
    "field narrowed": (("(le 9)", "(le 5)"), (IR, "!d.plan", "narrowed")),
    "field added": (
        ("0):$quick", "0):$quick, (default AttrI8, 1):$more"), (FINE, "!d.plan", "added")),
    "pattern changed": (("(replace $x)", "(AbsOp $x)"), (OPTIMISER, "cancel", "changed")),
    "pattern renamed": (("Cancel", "Undo"), (PYTHON, "undo", "function `cancel` renamed")),
    "option's default": (('"rounds", 3', '"rounds", 4'), (PYTHON, "tidy", "defaults to")),
    "module": (
        ('name = "d";', 'name = "d"; let pythonModule = "dd";'), (PYTHON, "d", "module `d`")),
}
REFACTORS = {
    "a capture renamed": ("$element", "$lane"),
    "a pattern's variable renamed": ("$y", "$other"),
    "a helper class renamed": ("Pure", "Quiet"),
    "traits in another order": ("[Memory<[]>, WillReturn]", "[WillReturn, Memory<[]>]"),
    "a bound restated": ("(le 64)", "(lt 65)"),
    "a range restated": ("(between 1, 8)", "(and (gt 0), (lt 9))"),
    "a predicate extracted": (
        "(IntegerType (le 64)):$x", "Small:$x",
        "def Unary", "def Small : TgConstant<(IntegerType (le 64))>; def Unary"),
    "a multiclass": (
        'def AbsOp : Pure<"abs">;',
        "multiclass M { def Op : Pure<!tolower(NAME)>; } defm Abs : M;"),
    "a pattern moved down": (
        "def Cancel : Pat<(NegOp (NegOp $x)), (replace $x)>;", "",
        "def Tidy", "def Cancel : Pat<(NegOp (NegOp $x)), (replace $x)>; def Tidy"),
    "a nameless def before a nameless pattern": (
        "def Cancel", 'def : IntOption<"idle", 1, "">; def Cancel'),
}
# fmt: on


@pytest.mark.parametrize("title", CASES)
def test_an_edit_is_classed(title):
    edit, *expected = CASES[title]
    found = [
        (c["kind"], c["subject"]["name"], c["message"]) for c in changes(edited(*edit))
    ]
    for kind, subjects, words in expected:
        for subject in subjects.split():
            matches = [f for f in found if f[:2] == (kind, subject) and words in f[2]]
            assert matches, (kind, subject, words, found)
            found.remove(matches[0])
    assert found == []


@pytest.mark.parametrize("title", REFACTORS)
def test_a_refactor_shows_no_change(title):
    run = diff(edited(*REFACTORS[title]))
    assert (run.exit_code, run.output) == (0, "No changes.\n")


@pytest.mark.parametrize(
    "edit",
    [
        ("(le 64)", "(le 32)"),
        ("(outs I32:$r)", "(outs I64:$r)"),
        ("$element, any", "$element, (lt 4)"),
        ("FixedVectorType $element", "FixedVectorType AnyFloat:$element"),
    ],
)
def test_a_witness_verified_and_no_longer_does(edit):
    found = changes(edited(*edit), old=BASE)
    for name in ("old.td", "new.td"):
        Path(name).write_text(
            Path(name).read_text().replace("AttrI32 Even", "AttrI32 any")
        )
    assert found
    for change in found:
        module = completed(change["witness"]).text
        runs = [
            dialectgen("opt", "-", "--defs", f, stdin=module)
            for f in ("old.td", "new.td")
        ]
        assert [(run.exit_code, bool(run.stderr)) for run in runs] == [
            (0, False),
            (1, True),
        ]


def test_one_line_of_a_base_class_is_one_change_with_every_op():
    line = BASE[: BASE.index("(le 64)")].count("\n") + 1
    heading, change, ops, edit, witness, _, verdict = diff(
        edited("(le 64)", "(le 32)")
    ).stdout.splitlines()
    assert (heading, verdict) == ("Breaks existing IR", "1 change, 1 breaking.")
    assert change.startswith("  Constraint narrowed. Stored IR")
    assert ops.startswith(f"    new.td:{line}:")
    assert ops.endswith("3 ops, d.neg, d.abs and d.count")
    assert "at most 64" in edit.partition("; now")[0]
    assert "call i64 (...) @d.neg__i64(i64 %x)" in witness


def test_markdown_keeps_a_definitions_text_as_text():
    new = edited(
        "def Unary",
        'def Small : TgConstant<(IntegerType 8)>, Described<"`` <b>[a](b) @all">; def Unary',
        "(IntegerType (le 64)):$x",
        "Small:$x",
    )
    html = MarkdownIt().render(diff(new, "--format", "markdown").stdout)
    assert "<h3>Breaks existing IR</h3>" in html
    assert "<code>`` &lt;b&gt;[a](b) @all</code>" in html
    assert '<code class="language-llvm">%result = call' in html


def test_github_annotates_the_new_lines():
    new = edited("[NoUnwind]", "[]", 'def CountOp : Pure<"count">, IntrinsicNames;', "")
    removed, trait = diff(new, "--format", "github").stdout.splitlines()
    assert removed.startswith("::error title=breaks-ir::op d.count: removed.")
    assert trait.startswith("::warning file=new.td,line=25,")


def test_an_error_in_either_version_is_reported():
    for run in (diff("def X : Y;"), diff(BASE, old="def X : Y;")):
        assert (run.exit_code, run.stdout) == (1, "")
        assert ".td:1:9: error: unknown class 'Y'" in run.stderr


@pytest.mark.parametrize(
    "arguments", [["a.td"], ["-", "-"], ["-", "--against", "HEAD"]]
)
def test_wrong_usage(arguments):
    assert dialectgen("diff", *arguments).exit_code == 2


def test_dropping_an_operand_before_varargs_says_that_calls_still_verify():
    short = edited("def Even : Python", "def Even : TgConstant<(ge 0)>; // ")
    long = short.replace("varargs:$more", "I32:$n, varargs:$more")
    assert "may still verify" in changes(short, old=long)[0]["consequence"]
    assert "taken from the varargs" in changes(long, old=short)[0]["consequence"]
    module = completed("call i8 (...) @d.sum__i8(<2 x i8> %v, i32 1)").text
    for file in ("old.td", "new.td"):
        assert dialectgen("opt", "-", "--defs", file, stdin=module).exit_code == 0


def test_a_trait_on_an_operand_of_an_untyped_op_has_no_effect():
    old = edited("varargs:$more);", "Ptr:$p, varargs:$more);")
    new = old.replace("$more);", "$more); let value_traits = [(NoCapture $p)];")
    (change,) = changes(new, old=old)
    assert (change["kind"], change["consequence"][:16]) == (FINE, "It has no effect")


def test_no_line_of_output_is_a_workflow_command():
    small = "def Small : TgConstant<(IntegerType 8)>, Described<[{a\n::error::b ##[error]c}]>;"
    new = edited("def Unary", f"{small} def Unary", "(IntegerType (le 64))", "Small")
    assert "a\\n::error::b" in diff(new).stdout
    for run in (diff(new), diff("def X;\n  ::add-mask::x")):
        assert not re.search(r"^\s*::|##\[", run.output, re.MULTILINE)


def test_an_op_that_moves_is_paired_with_what_else_changed():
    new = edited(
        'def MixOp : Op<D,', 'def E : Dialect { let name = "e"; } def MixOp : Op<E,',
        '"Exact", 1', '"Exact", 2',
    )  # fmt: skip
    found = {(c["subject"]["name"], c["was"], c["message"][:17]) for c in changes(new)}
    assert ("e.mix", "d.mix", "moved from dialec") in found
    assert not any(name == "d.mix" for name, _, _ in found)
    assert "renumbered from 1 to 2" in (text := diff(new).stdout)
    assert "op d.mix -> e.mix" in text


def test_a_rename_is_a_guess_and_no_pair_is_made_up():
    (change,) = changes(edited("$b,", "$weight,"))
    assert change["guess"]
    found = changes(edited("Mode:$mode", "Mode:$first, Mode:$second"))
    assert found[0]["message"].endswith("removed, or renamed to `first` or `second`")
    assert found[0]["guess"]


@pytest.mark.parametrize(
    ("text", "options", "note"),
    [
        ("#ifdef X\ndef T@;\n#endif", [], "only with `-D X`"),
        ("#ifdef X\ndef T@;\n#endif", ["-DX"], None),
        ("#ifdef X\n// @\n#endif", [], None),
        ("#ifdef X\n#else\ndef T@;\n#endif", ["-DX"], "only without `-D X`"),
        ("#ifndef X\n#else\n#ifdef Y\n@\n#endif\n#endif", [], "only with `-D X`"),
        ('#ifdef X\ninclude "@.td"\n#endif', [], "only with `-D X`"),
        ("#define X\n#ifndef X\ndef T@;\n#endif", [], None),
    ],
)
def test_a_change_under_a_conditional_that_is_off(text, options, note):
    old, new = (BASE + text.replace("@", number) + "\n" for number in "12")
    run = diff(new, *options, old=old)
    assert run.exit_code == 0
    assert note in run.stdout if note else run.stdout == "No changes.\n"
