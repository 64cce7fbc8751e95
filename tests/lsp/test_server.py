"""`dialectgen lsp`, through a real client."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.support.tools import ROOT, llvm_include_dir

pytestmark = pytest.mark.asyncio(loop_scope="module")

MAIN = """\
include "dialectgen/Dialect.td"

def Toy : Dialect { let name = "toy"; }

// What all our ops share.
class ToyOp<string mnemonic, list<Trait> more = []>
    : Op<Toy, mnemonic, [Memory<[]>, NoUnwind, WillReturn] # more> {
  let description = "An op.";
}

def Binary : OpClass<Toy> { let arguments = (ins (IntegerType any):$lhs, (eq $lhs):$rhs); }

include "parts/ops.td"
"""
OPS = """\
def MeanOp : ToyOp<"mean"> {
  /* \U0001f600\u00e9\x0c */ let summary = "average two integers";
  let superclass = Binary;
  let arguments = (ins superclass, AttrI1:$round);
  let results = (outs (eq $lhs):$result);
}

foreach sign = ["S", "U"] in
  def sign # MaxOp : ToyOp<!tolower(sign) # "max"> {
    let summary = "take the greater";
    let arguments = (ins I32:$a, I32:$b);
    let results = (outs I32:$result);
  }
"""
FRAGMENT = "parts/ops.td"


async def _toy(editor, *, broken=False):
    editor.write({"main.td": MAIN, FRAGMENT: OPS})
    mistakes = "def Bad : Missing<(ins ;\nclass {\n" if broken else ""
    return await editor.open(FRAGMENT, mistakes + OPS)


def _messages(found):
    return [each.message.partition("\n")[0] for each in found]


async def test_a_fragment_finds_its_root_and_shows_every_error(editor):
    assert await _toy(editor) == []
    await editor.replace(FRAGMENT, "I32:$a", "I33:$a")
    first, second = await editor.replace(FRAGMENT, "let summary", "let sumary")
    assert first.range.start == editor.position(FRAGMENT, "sumary")
    assert "did you mean 'summary'?" in first.message
    assert "unknown name 'I33'" in second.message
    await editor.replace(FRAGMENT, "I33", "I32")
    assert await editor.replace(FRAGMENT, "sumary", "summary") == []


@pytest.mark.parametrize("rest", ["", "def Later;\n"])
@pytest.mark.parametrize("typed", ["def X :", "def X { int a;", "defvar x = [1"])
async def test_an_unfinished_end_of_a_fragment_shows_there(editor, typed, rest):
    editor.write({"main.td": f'include "part.td"\n{rest}', "part.td": ""})
    (found,) = await editor.open("part.td", f"def A;\n{typed}\n")
    assert found.range.end == types.Position(1, len(typed))
    assert "found the end of the file" in found.message


async def test_an_error_at_the_end_is_on_a_line_that_exists(editor):
    (found,) = await editor.open("a.td", "def A :\n")
    assert found.range.start == types.Position(0, 7)


async def test_an_unsaved_buffer_counts_for_other_files(editor):
    await _toy(editor)
    await editor.open("main.td")
    await editor.replace("main.td", "def Binary", "def Pair")
    found = await editor.diagnostics(FRAGMENT, bool)
    assert _messages(found) == ["unknown name 'Binary'"]


async def test_an_error_in_a_closed_file_shows_at_its_include(editor):
    editor.write({"main.td": MAIN, FRAGMENT: OPS + "def X : Y;"})
    (found,) = await editor.open("main.td")
    assert found.range.start == editor.position("main.td", '"parts/ops.td"')
    assert editor.place(found.related_information[0].location) == (FRAGMENT, "Y;")


async def test_the_settings_give_roots_macros_and_lints(editor):
    table = 'files = ["main.td"]\ndefines = ["ON"]\ndisable = ["missing-summary"]'
    editor.write({
        "pyproject.toml": f"[tool.dialectgen]\n{table}",
        "main.td": MAIN,
        "a.td": 'include "parts/ops.td"',
        FRAGMENT: OPS.replace("let summary", "let description") + "#ifdef ON\nclass Idle;\n#endif",
    })  # fmt: skip
    assert [each.code for each in await editor.open(FRAGMENT)] == ["unused-class"]
    assert [e.code for e in await editor.replace(FRAGMENT, "mean", "avg")] == [
        "unused-class"
    ]


async def test_examples_are_verified_once_typing_pauses(editor):
    await _toy(editor)
    example = "let description = [{\n```llvm\ncall void @toy.mean()\n```\n}];\n"
    await editor.replace(FRAGMENT, "let superclass", example + "let superclass")
    (found,) = await editor.diagnostics(FRAGMENT, bool)
    assert found.code == "invalid-example"


@pytest.mark.parametrize("broken", [False, True])
async def test_definitions(editor, broken):
    await _toy(editor, broken=broken)
    for marked, file, line in [
        ('ToyOp<"mean', "main.td", "ToyOp<string"),
        ("Binary|;", "main.td", "Binary : OpClass"),
        ("(eq $l|hs", "main.td", "$lhs, (eq"),
        ("tolower(|sign", FRAGMENT, 'sign = ["S"'),
        ("let |summary", "Dialect/Dialect.td", "summary = ?;"),
        ("I32:$a", "Dialect/Dialect.td", "I"),
    ]:
        params = types.DefinitionParams(**editor.at(FRAGMENT, marked))
        found = editor.place(await editor.client.text_document_definition_async(params))
        assert found[0].endswith(file), marked
        assert found[1].startswith(line), marked
    params = types.DefinitionParams(**editor.at("main.td", "parts/"))
    found = await editor.client.text_document_definition_async(params)
    assert editor.name(found.uri) == FRAGMENT


async def test_references_reach_other_roots_and_no_namesake(editor):
    editor.write(
        {
            "extra.td": 'include "main.td"\nclass B : ToyOp<"b">;',
            "alien.td": "class ToyOp;",
        }
    )
    await _toy(editor, broken=True)
    context = types.ReferenceContext(include_declaration=False)
    params = types.ReferenceParams(context, **editor.at(FRAGMENT, "ToyOp"))
    found = await editor.client.text_document_references_async(params)
    assert sorted(editor.name(each.uri) for each in found) == [
        "extra.td",
        FRAGMENT,
        FRAGMENT,
    ]


async def _renamed(editor, name, marked, new):
    params = types.RenameParams(new_name=new, **editor.at(name, marked))
    edit = await editor.client.text_document_rename_async(params)
    changes = {editor.name(uri): edits for uri, edits in edit.changes.items()}
    return {name: editor.edited(name, edits) for name, edits in changes.items()}


@pytest.mark.parametrize("broken", [False, True])
@pytest.mark.parametrize(
    ("old", "new"), [("ToyOp", "Base"), ("Binary", "Two"), ("$lhs", "$x")]
)
async def test_rename_across_files(editor, old, new, broken):
    await _toy(editor, broken=broken)
    expected = {
        name: editor.text(name).replace(old, new) for name in ("main.td", FRAGMENT)
    }
    assert await _renamed(editor, FRAGMENT, old, new) == expected


@pytest.mark.parametrize(
    ("text", "marked", "expected"),
    [
        ("class A<int x> { int y = x; } class B<int x> : A<x = x>;", "x> {",
         "class A<int N> { int y = N; } class B<int x> : A<N = x>;"),
        ("class A { int f; } class B { int f; } let f = 1 in def a : A; defvar v = a.f;",
         "f; }",
         "class A { int N; } class B { int f; } let N = 1 in def a : A; defvar v = a.N;"),
        ('defvar x = 1; defvar y = !foreach(x, [x], x); defvar z = "a" # x;', "x = 1",
         'defvar N = 1; defvar y = !foreach(x, [N], x); defvar z = "a" # x;'),
        ("class A; class A { list<A> l = []<A>; bit b = !isa<A>(l[0]); }", "A;",
         "class N; class N { list<N> l = []<N>; bit b = !isa<N>(l[0]); }"),
        ("multiclass A { def x; } class A; defm m : A; def d : A;", "A {",
         "multiclass N { def x; } class A; defm m : N; def d : A;"),
    ],
)  # fmt: skip
async def test_rename_follows_scopes(editor, text, marked, expected):
    await editor.open("a.td", text)
    assert await _renamed(editor, "a.td", marked, "N") == {"a.td": expected}


@pytest.mark.parametrize(
    ("text", "marked", "new", "reason"),
    [
        ("def A; def B;", "A", "B", "defined already"),
        ("def A;", "A", "class", "cannot be a name"),
        ('class C; def A : C; def D { C c = !cast<C>("A"); }', "A :", "B", "cause an error"),
        ("defvar a = 1; def D { defvar b = 2; int x = a; }", "a = 1", "b", "would change D.x"),
        ("foreach i = [1] in def A#i; defvar v = A1;", "A1", "B", "is computed"),
        ('include "dialectgen/Dialect.td"\ndefvar v = Ptr;', "Ptr", "P", "outside the workspace"),
        ("defvar a = 1; class K<int z> { int v = a; }", "a = 1", "z", "what is meant"),
        ("defvar z = 1; class K<int a> { int v = z; }", "a> ", "z", "what is meant"),
        ("defvar a = 1;\n#ifdef Q\ndef K { defvar z = 2; int v = a; }\n#endif\n", "a = 1", "z",
         "what is meant"),
        ('defvar hi = "hi"; class K { string lo = "lo"; string v = hi; } def Y : K;', "lo =", "hi",
         "what is meant"),
        ("foreach i = [1] in def A#i#z;", "i =", "z", "would change A1z"),
        ("def o; defvar a = (o $n); def O { dag x = a; dag y = (o $n); }", "$n); }", "m",
         "names in O are equal"),
        ("def o; defvar a = (o $m); def O { dag x = a; dag y = (o $n); }", "$n", "m",
         "names in O are equal"),
        ('def o; def O { dag x = (o $n); string format = "$n"; }', "$n)", "m", "names in O"),
        (('include "dialectgen/Dialect.td"\ndef D : Dialect { let name = "d"; }\n'
         "class B : Op<D, !tolower(NAME), []> { let arguments = (ins); let results = (outs); }\n"
         "def Add : B;"), "Add", "Sub", "d.add into d.sub"),
    ],
)  # fmt: skip
async def test_a_rename_that_would_do_harm_is_refused(
    editor, text, marked, new, reason
):
    await editor.open("a.td", text)
    with pytest.raises(JsonRpcException, match=reason):
        await _renamed(editor, "a.td", marked, new)


@pytest.mark.parametrize(
    "other",
    [
        'class K; def A : K;\ninclude "part.td"',
        'include "lib.td"\ndef Y { K k = !cast<K>("A"); }',
    ],
)
async def test_a_rename_that_would_break_another_root_is_refused(editor, other):
    editor.write(
        {
            "lib.td": "class K; def A : K;",
            "part.td": "def X { K k = A; }",
            "one.td": 'include "lib.td"\ninclude "part.td"',
            "two.td": other,
        }
    )
    await editor.open("one.td", 'include "lib.td"\ninclude "part.td"\ndefvar v = A;')
    with pytest.raises(JsonRpcException, match="cause an error"):
        await _renamed(editor, "one.td", "A;", "B")


async def test_symbols(editor):
    await _toy(editor, broken=True)
    params = types.DocumentSymbolParams(editor.document(FRAGMENT))
    found = await editor.client.text_document_document_symbol_async(params)
    assert [each.name for each in found] == ["Bad", "MeanOp", "sign # MaxOp"]
    found = await editor.client.workspace_symbol_async(
        types.WorkspaceSymbolParams("toyo")
    )
    assert [(s.name, editor.name(s.location.uri)) for s in found] == [
        ("ToyOp", "main.td")
    ]


async def _typed(editor, marked):
    """A file that ends in `marked`, and the place of its `|`."""
    editor.write({"main.td": MAIN, FRAGMENT: OPS})
    await editor.open(FRAGMENT, OPS + marked.replace("|", ""))
    return editor.at(FRAGMENT, "  }\n" + marked)


@pytest.mark.parametrize(
    ("marked", "wanted", "unwanted"),
    [
        ('def X : ToyOp<"x"> {\n  let |\n}', "verifier summary", "name I32"),
        ('def X : ToyOp<"x"> {\n  let ver|', "verifier", "name"),
        ('let | in def X : Dialect;', "name", "verifier"),
        ('def X : ToyOp<"x", [Cold, |]>;', "NoSync Memory", "I32 Toy ToyOp"),
        ('def X : Op<Toy, "x", [No|', "NoSync", "NoSuperClass"),
        ('def X : Op<|', "Toy", "NoSync"),
        ('def X : ToyOp<"x"> { let arguments = (ins I8:$p, |); }',
         "I32 AttrI8 eq $p", "NoSync Toy MeanOp"),
        ('def X : ToyOp<"x"> { let superclass = Binary; let results = (outs (eq $|',
         "$lhs $rhs", "$a I32"),
        ('def X : ToyOp<"x"> { let superclass = |; }', "Binary", "I32"),
        ("def : Pat<(|", "MeanOp SMaxOp", "NoSync"),
        ("def X : To|", "ToyOp", "Toy"),
        ("defvar v = Toy.|", "name", "verifier"),
        ("defvar v = !tol|", "!tolower", "Toy"),
        ('include "dialectgen/|', "Dialect.td", "main.td"),
        ('include "../|"', "main.td parts/", "Toy"),
        ("cl|", "class include", "Toy"),
        ("// let |", "", "summary class"),
        ('defvar v = "a |b";', "", "Toy"),
    ],
)  # fmt: skip
async def test_completion(editor, marked, wanted, unwanted):
    params = types.CompletionParams(**await _typed(editor, marked))
    found = await editor.client.text_document_completion_async(params)
    labels = {each.label for each in found.items}
    assert labels >= set(wanted.split())
    assert not labels & set(unwanted.split())


@pytest.mark.parametrize(
    ("marked", "label", "active"),
    [
        ('def X : ToyOp<"x", [Cold, |', "ToyOp<string mnemonic, list<Trait> more = []>", 1),
        ("def X : ToyOp<more = |", "ToyOp<string mnemonic, list<Trait> more = []>", 1),
        ("defvar v = (ins (FixedVectorType I8, |",
         "(FixedVectorType type:$element_type, AttrI32:$num_elements)", 1),
        ("def : Pat<(MeanOp $x, $y, |",
         "(MeanOp (IntegerType any):$lhs, (eq $lhs):$rhs, AttrI1:$round)", 2),
    ],
)  # fmt: skip
async def test_signature_help(editor, marked, label, active):
    params = types.SignatureHelpParams(**await _typed(editor, marked))
    found = await editor.client.text_document_signature_help_async(params)
    assert (found.signatures[0].label, found.active_parameter) == (label, active)


async def _hover(editor, name, marked):
    params = types.HoverParams(**editor.at(name, marked))
    return (await editor.client.text_document_hover_async(params)).contents.value


@pytest.mark.parametrize("broken", [False, True])
async def test_hover(editor, broken):
    await _toy(editor, broken=broken)
    text = await _hover(editor, FRAGMENT, "MeanOp")
    for part in (
        "Average two integers.",
        "the type of `lhs`",
        "@toy.mean",
        "Builder.mean(",
    ):
        assert part in text
    text = await _hover(editor, FRAGMENT, "MaxOp")
    assert "toy.smax" in text
    assert "Also defined here: `UMaxOp`" in text
    assert "What all our ops share." in await _hover(editor, FRAGMENT, "ToyOp")


async def test_hover_shows_a_meaning(editor):
    await _toy(editor)
    meaning = "def : Meaning<(SMaxOp $a, $b), (AddInst $a, $b)>;\n"
    await editor.open(
        "main.td", MAIN + 'include "dialectgen/Instructions.td"\n' + meaning
    )
    text = await _hover(editor, "main.td", "SMaxOp")
    assert "**Meaning:**" in text
    assert "AddInst" in text


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("superclass = Binary", "superclass = Binery"),
        ("let results", "let resuts"),
        ("!tolower", "!tolowr"),
        ("foreach sign", "foreahc sign"),
        ("Binary;", "Binary"),
        ("let superclass", "superclass"),
        ("(eq $lhs)", "(eq $lsh)"),
        ("$result);\n}\n", "$result);\n};\n"),
        ("$result);\n}\n", "$result)\n}\n"),
    ],
)
async def test_a_quick_fix_mends_the_mistake(editor, right, wrong):
    await _toy(editor)
    found = await editor.replace(FRAGMENT, right, wrong)
    assert await _fixed(editor, FRAGMENT, found[0]) == OPS


async def test_a_quick_fix_mends_an_include(editor):
    (found,) = await editor.open("a.td", 'include "dialectgen/Dialekt.td"')
    assert await _fixed(editor, "a.td", found) == 'include "dialectgen/Dialect.td"'


async def _fixed(editor, name, diagnostic):
    context = types.CodeActionContext([diagnostic])
    params = types.CodeActionParams(editor.document(name), diagnostic.range, context)
    actions = await editor.client.text_document_code_action_async(params)
    action = next(
        each for each in actions if each.diagnostics[0].message == diagnostic.message
    )
    return editor.edited(name, action.edit.changes[editor.uri(name)])


async def test_quick_fixes_lead_from_a_bare_op_to_a_clean_one(editor):
    start = 'include "dialectgen/Dialect.td"\ndef D : Dialect { let name = "d"; }\n'
    found = await editor.open("a.td", start + 'def X : Op<D, "x", []>;\n')
    for _ in range(10):
        if found:
            text = await _fixed(editor, "a.td", found[0])
            found = await editor.replace("a.td", editor.text("a.td"), text)
    assert found == []
    assert 'Op<D, "x", [Memory<[]>, WillReturn, NoUnwind]> {\n  let' in editor.text(
        "a.td"
    )


async def test_formatting(editor):
    await editor.open("a.td", "def  A; // \U0001f600\r\ndef B ;")
    params = types.DocumentFormattingParams(
        editor.document("a.td"), types.FormattingOptions(8, False)
    )
    edits = await editor.client.text_document_formatting_async(params)
    assert editor.edited("a.td", edits) == "def A;  // \U0001f600\r\ndef B;\r\n"
    await editor.replace("a.td", "B ;", "B")
    assert not await editor.client.text_document_formatting_async(params)


async def test_mlir_and_our_own_files_are_clean(editor):
    arith = str(llvm_include_dir().resolve() / "mlir/Dialect/Arith/IR/ArithOps.td")
    assert await editor.open(arith) == []
    params = types.DefinitionParams(**editor.at(arith, "[Pu|re]"))
    found = await editor.client.text_document_definition_async(params)
    assert found.uri.endswith("mlir/Interfaces/SideEffectInterfaces.td")
    assert 'opName = "addi"' in await _hover(editor, arith, "def Arith_Add|IOp")
    assert await editor.open(str(ROOT / "defs/sme/Tiles.td")) == []
