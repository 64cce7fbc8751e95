"""What llvm-dialects gained after our first release gives the IR that it gives."""

from pathlib import Path

import pytest
from llvmlite import ir

from dialectgen import tablegen
from dialectgen.diagnostics import DiagnosticError
from dialectgen.emit.python.modules import emit_python
from dialectgen.ir import Poison, format_module
from dialectgen.model.load import build_model
from dialectgen.runtime import OperandError, parse_module, verify
from tests.support.commands import dialectgen
from tests.support.dialects import import_model
from tests.support.linters import assert_clean

HEAD = """include "llvm-dialects/Dialect/Dialect.td"
def G : Dialect { let name = "g"; }
class O<string name, dag in_, dag out_ = (outs), list<Trait> has = []> : Op<G, name, has> {
  let arguments = in_;
  let results = out_;
}
"""
SOURCE = (
    HEAD
    + """
def Grid : DialectType<G, "grid"> {
  let typeArguments = (args (AttrI32 (le 64)):$rows, AttrI8:$name);
  let representation = (repr_struct (IntegerType 41));
}
def Image : DialectType<G, "image"> {
  let typeArguments = (args AttrI32:$rank);
  let llvmTypeNameOverride = "gpu.image";
}
def Make : O<"make", (ins AttrI32:$rows), (outs (Grid $rows, 0):$grid)>;
def Look : O<"look", (ins (Grid $rows, any):$grid), (outs (Image $rows):$image)>;
def New : O<"new", (ins I32:$count, I64:$size), (outs Ptr:$memory),
            [AllocSize<1, 0>, AllocKind<["zeroed", "alloc"]>]>;
def Say : O<"say", (ins ImmutableStringAttr:$text)>;
"""
)


def model_of(text, **options):
    return build_model([tablegen.load("g.td", text=text, **options)])


@pytest.fixture
def g():
    return import_model(model_of(SOURCE))["g"]


def builder_in_a_read_module():
    module = parse_module("define void @f() {\n ret void\n}")
    block = module.get_global("f").blocks[0]
    builder = ir.IRBuilder(block)
    builder.position_before(block.terminator)
    return builder


def test_types_have_the_originals_form(g):
    at = builder_in_a_read_module()
    grid = g.Builder(at).make(16)
    assert (grid.type.rows, grid.type.name_, grid.type) == (16, 0, g.Grid(16, 0))
    g.Builder(at).look(grid)
    text = format_module(at.module)
    assert "%g.grid.16.0 = type { i41, i16, {} }" in text
    assert "call %g.grid.16.0 @g.make__s_g.grid.16.0s(i32 16)" in text
    assert 'target("gpu.image", 16) (...) @g.look__tgpu.image_16t(' in text
    module = parse_module(text)
    assert verify(module) == []
    match module.get_global("f").blocks[0].instructions[1]:
        case g.Look(g.Make(type=g.Grid(rows, 0))):
            assert rows == 16
        case other:
            pytest.fail(str(other))


@pytest.mark.parametrize(
    ("name", "members", "fits"),
    [
        ("g.grid.2.1.7", "i41, i2, i1", True),
        ("g.grid.2.1", "i40, i2, i1", False),
        ("g.grid.2.1", "i41, i2", False),
        ("g.grid.2.1", "i41, i2, ptr", False),
        ("g.grid.2.1", "i41, i65, i1", False),
        ("g.gridiron", "i41, i2, i1", False),
    ],
)
def test_a_struct_is_known_by_its_name_and_its_members(g, name, members, fits):
    callee = 'target("gpu.image", 2) (...) @g.look__tgpu.image_2t'
    module = parse_module(f"""%{name} = type {{ {members} }}
        declare {callee.replace(" (...)", "")}(...)
        define void @f(%{name} %x) {{
          call {callee}(%{name} %x)
          ret void
        }}""")
    assert (verify(module) == []) == fits


def test_a_struct_type_checks_its_parameters(g):
    with pytest.raises(OperandError, match="at most 64"):
        g.Grid(65, 0)
    with pytest.raises(OperandError, match="'grid'"):
        g.Builder(builder_in_a_read_module()).look(Poison(ir.IntType(41)))


def test_allocation_traits_reach_the_declaration(g):
    at = builder_in_a_read_module()
    g.Builder(at).new(ir.IntType(32)(2), ir.IntType(64)(8))
    assert 'allockind("alloc,zeroed") allocsize(1,0)' in format_module(at.module)


@pytest.mark.parametrize("text", ["hi", "", "end\0"])
def test_strings_can_go_without_their_nul(text):
    model = model_of(SOURCE, defines=["DIALECTGEN_STRINGS_WITHOUT_NUL"])
    at = builder_in_a_read_module()
    import_model(model)["g"].Builder(at).say(text)
    printed = format_module(at.module)
    assert f"constant [{len(text)} x i8]" in printed
    assert parse_module(printed).get_global("f").blocks[0].instructions[0].text == text


@pytest.mark.parametrize(
    ("operands", "trait", "message"),
    [
        ("I64:$n", "AllocSize<1>", "no such one"),
        ("I64:$n", "AllocSize<0, 0>", "two different"),
        ("Ptr:$n", "AllocSize<0>", "not an integer"),
        ("I64:$n, varargs:$more", "AllocSize<0>", r"`\(...\)` declaration"),
        ("", 'AllocKind<["aloc"]>', "not a kind"),
        ("", 'AllocKind<["zeroed"]>', "needs one of"),
        ("", 'AllocKind<["free", "aligned"]>', "contradict"),
    ],
)
def test_what_llvm_would_refuse_is_refused(operands, trait, message):
    with pytest.raises(DiagnosticError, match=message):
        model_of(f'{HEAD}def A : O<"a", (ins {operands}), (outs Ptr:$p), [{trait}]>;')


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("AttrI8:$name", "type:$name", "only attributes"), ("Type 41", "Type 0", "write")],
)
def test_a_bad_representation_is_refused(old, new, message):
    with pytest.raises(DiagnosticError, match=message):
        model_of(SOURCE.replace(old, new))


def test_the_module_is_formatted_and_typed(tmp_path):
    assert_clean(emit_python(model_of(SOURCE)), tmp_path)


def test_doc_and_diff_know_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.td").write_text(SOURCE)
    assert dialectgen("doc", "g.td", "-o", ".").exit_code == 0
    assert "No example" not in Path("g.md").read_text()
    for old, new, said in [
        ("Type 41", "Type 43", "epresentation changed"),
        ("gpu.image", "gpu.picture", "gpu.picture"),
        ('"zeroed", ', "", "allockind"),
    ]:
        Path("new.td").write_text(SOURCE.replace(old, new))
        assert said in dialectgen("diff", "g.td", "new.td").output
