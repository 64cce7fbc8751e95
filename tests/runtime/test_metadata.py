import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.emit.json_model import emit_json
from dialectgen.emit.python.modules import emit_python
from dialectgen.ir import format_module, parse_module
from dialectgen.runtime import OperandError
from tests.support.dialects import model_of

LAB = Path(__file__).with_name("lab.td").read_text()
I32 = ir.IntType(32)


def holders(module):
    function = module.get_global("f")
    return [module, *module.globals.values(), *function.blocks[0].instructions]


def test_a_struct_survives_llvm_on_every_kind_of_holder(lab, at):
    ir.GlobalVariable(at.module, I32, "g")
    at.ops.mark(1), at.builder.extract_element(at.v, at.n), at.builder.ret_void()
    str(at.module)
    written = [
        lab.KernelInfo(
            label=f'"é\udcff{n}', element=ir.HalfType(), tiling=lab.Tiling(rows=n)
        )
        for n in range(1, len(holders(at.module)) + 1)
    ]
    for info, holder in zip(written, holders(at.module), strict=True):
        assert lab.KernelInfo.read(holder) is None
        dataclasses.replace(info, is_streaming=True).write(holder)
        info.write(holder)
        lab.Visited().write(holder)
    read = parse_module(format_module(at.module))
    for module in (at.module, read):
        found = [lab.KernelInfo.read(holder) for holder in holders(module)]
        assert sorted(found, key=lambda info: info.label) == written
        for holder in holders(module):
            assert lab.Visited.read(holder) == lab.Visited()
            lab.KernelInfo.erase(holder)
        assert "kernel.info" not in format_module(module)


def test_the_text_names_each_field(lab, at):
    at.builder.ret_void()
    lab.KernelInfo(label="main", element=ir.FloatType()).write(at.module)
    assert format_module(at.module).splitlines()[-4:] == [
        "!lab.kernel.info = !{!0}",
        "",
        (
            '!0 = !{!"isStreaming", i1 false, !"label", !"main", !"read", i16 -1, '
            '!"access", i32 5, !"element", float poison, !"tiling", !1}'
        ),
        '!1 = !{!"rows", i32 4, !"layout", i32 1}',
    ]


def function_with(node):
    text = f"define void @f() !lab.kernel.info !0 {{\n ret void\n}}\n!0 = {node}"
    return parse_module(text, name="in.ll").get_global("f")


def test_missing_fields_take_their_defaults(lab):
    node = '!{!"element", double poison, !"tiling", !{!"layout", i32 0}, !"label", !""}'
    tiling = lab.Tiling(layout=lab.Layout.Rows)
    expected = lab.KernelInfo(label="", element=ir.DoubleType(), tiling=tiling)
    assert lab.KernelInfo.read(function_with(node)) == expected
    assert (expected.read_, expected.tiling.rows) == (-1, 4)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ("!{}", "'label': expected a value, got none"),
        ('!{!"label"}', "expected a node of names and values"),
        ("!{i32 1, i32 2}", "expected the name of a field, got i32 1"),
        ('!{!"lable", !"x"}', "got 'lable' (did you mean 'label'?)"),
        ('!{!"label", !"x", !"label", !"y"}', "'label': expected one value, got two"),
        ('!{!"label", i32 1}', "'label': expected a string"),
        ('!{!"read", i32 1}', "'read': expected a constant i16"),
        ('!{!"read", null}', "'read': expected a constant i16"),
        ('!{!"access", i32 2}', "'access': expected a member of Access, got 2"),
        ('!{!"element", !"float"}', "'element': expected a constant"),
        ('!{!"label", !"x", !"element", i8 poison}', "'element'"),
        ('!{!"tiling", !{!"rows", i32 65}}', "'rows'"),
        ('!{!"tiling", i32 1}', "'tiling': expected a node of names and values"),
        ('distinct !{!"tiling", !0}', "'tiling': expected the name of a field"),
        ("!DIBasicType()", "expected a node of names and values"),
    ],
)
def test_malformed_metadata_is_a_located_error(lab, node, message):
    with pytest.raises(DiagnosticError) as caught:
        lab.KernelInfo.read(function_with(node))
    assert str(caught.value).startswith("in.ll:1:")
    assert message in str(caught.value)


def test_linked_modules_must_agree(lab):
    text = '!lab.tiling = !{!0, !%d}\n!0 = !{}\n!1 = !{!"rows", i32 2}'
    assert lab.Tiling.read(parse_module(text % 0)) == lab.Tiling()
    with pytest.raises(DiagnosticError, match="expected one node, got 2"):
        lab.Tiling.read(parse_module(text % 1))


def test_a_wrong_field_is_refused_before_anything_is_written(lab, at):
    before = str(at.module)
    for name, value in [("label", 3), ("tiling", None), ("tiling", lab.Tiling(rows=0))]:
        info = lab.KernelInfo(label="x", element=ir.FloatType())
        setattr(info, name, value)
        with pytest.raises(
            OperandError, match=r"!lab\.kernel\.info: '(label|tiling|rows)'"
        ):
            info.write(at.function)
    with pytest.raises(TypeError, match="a module, a global or an instruction"):
        lab.Tiling().write(at.n)
    assert str(at.module) == before


def test_a_module_needs_no_place_in_sys_modules():
    model = model_of("""
        def D : Dialect { let name = "loose"; }
        def S : MetadataStruct<D, "s"> { let fields = (args (default AttrI8, 1):$n); }
    """)
    namespace = {"__name__": "loose"}
    exec(emit_python(model)["loose.py"], namespace)  # noqa: S102
    assert dataclasses.asdict(namespace["S"]()) == {"n": 1}


def test_the_output_is_clean_and_the_dump_has_the_structs(tmp_path):
    model = model_of(LAB)
    (tmp_path / "lab.py").write_text(emit_python(model)["lab.py"])
    for command in (["check"], ["format", "--diff"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--no-cache", "lab.py"]
        subprocess.run(ruff, cwd=tmp_path, check=True)
    _, info, _ = json.loads(emit_json(model))["dialects"][0]["metadata"]
    assert info["fields"][-1] == {"name": "tiling", "struct": "Tiling"}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("(args I32:$n)", "a field is an attribute, a `type` or another"),
        ("(args varargs:$n)", "a field is an attribute, a `type` or another"),
        ("(args AttrI32)", "needs a name"),
        ("(args Inner)", "needs a name"),
        ("(ins)", "must be `(args ...)`"),
        ("(args AttrI8:$rowMask, Inner:$row_mask)", "both have the Python name"),
        ("(args (default AttrI8, 256):$n)", "'$n' cannot be 256"),
        ("(args (AttrI8 (le $m)):$n)", "'$m' is not a field"),
        ("(args Foreign:$other)", "'Foreign' belongs to another dialect"),
        ("(args Outer:$outer)", "'Outer' cannot hold itself"),
    ],
)
def test_definition_errors(fields, message):
    with pytest.raises(DiagnosticError) as caught:
        model_of(f"""
            def D : Dialect {{ let name = "d"; }}
            def E : Dialect {{ let name = "e"; }}
            def Foreign : MetadataStruct<E, "foreign"> {{ let fields = (args); }}
            def Inner : MetadataStruct<D, "inner"> {{ let fields = (args); }}
            def Outer : MetadataStruct<D, "outer"> {{ let fields = {fields}; }}
        """)
    [diagnostic] = caught.value.diagnostics
    assert message in diagnostic.message and diagnostic.span.line == 6
