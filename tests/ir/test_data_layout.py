"""Sizes and offsets are those that LLVM computes, on seeded random types."""

import random
import re
import subprocess

import pytest
from llvmlite import binding, ir

from dialectgen.ir import DataLayout, ScalableVectorType, TargetType, parse_module
from tests.support.tools import llvm_tool

I8, I32 = ir.IntType(8), ir.IntType(32)
LAYOUTS = [
    "",
    "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
    "E-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
    "e-m:x-p:32:32-f64:32:64-f80:32-n8:16:32-a:0:32-S32",
    "e-p3:32:32-p7:160:256:256:32-i64:64-v24:32-v96:128-v192:256-A5-G1-ni:7:8:9",
    "e-P1-p:16:8-pu3:24:8:16:16-i16:8-i32:8-i64:8-f32:8-f64:8-i1:16-a:32:128",
]
SCALARS = [
    *("i1", "i8", "i16", "i24", "i32", "i36", "i64", "i128", "i300"),
    *("half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"),
    *("ptr", "ptr addrspace(3)", "ptr addrspace(7)"),
]


def random_type(pick, depth=3):
    """A type, and a way into it."""
    kind = pick.choice(["scalar", "vector", "array", "struct", "struct"][: 2 + depth])
    if kind in ("scalar", "vector"):
        scalar = pick.choice(SCALARS)
        return scalar if kind == "scalar" else f"<{pick.randint(1, 9)} x {scalar}>", []
    if kind == "array":
        element, path = random_type(pick, depth - 1)
        return f"[{pick.randint(0, 5)} x {element}]", [pick.randint(-3, 9000), *path]
    fields = [random_type(pick, depth - 1) for _ in range(pick.randint(0, 4))]
    text = f"{{{', '.join(each for each, _ in fields)}}}"
    index = pick.randrange(len(fields) or 1)
    path = [index, *fields[index][1]] if fields else []
    return f"<{text}>" if pick.random() < 0.3 else text, path


def opt(text, passes):
    command = [llvm_tool("opt"), "-S", f"-passes={passes}"]
    return subprocess.check_output(command, input=text, text=True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_sizes_alignments_and_offsets(layout):
    pick = random.Random(layout)
    types = [random_type(pick) for _ in range(150)]
    lines = [f'target datalayout = "{layout}"']
    for number, (type_, path) in enumerate(types):
        indices = ", ".join(f"i32 {each}" for each in [pick.randint(-2, 2), *path])
        pointer = pick.choice(SCALARS[-3:])
        lines.append(f"""
@g{number} = external global {type_}
define {pointer} @f{number}({pointer} %p) {{
  %a = getelementptr {type_}, {pointer} %p, {indices}
  %slot = alloca {type_}, addrspace({5 * ("A5" in layout)})
  ret {pointer} %a
}}""")
    text = "\n".join(lines)
    module, theirs = (
        parse_module(text),
        binding.parse_assembly(text, binding.create_context()),
    )
    ours, data = DataLayout(module), binding.create_target_data(layout)
    assert ours.is_big_endian == layout.startswith("E")
    folded = parse_module(opt(text, "instcombine<no-verify-fixpoint>")).functions
    for number, function in enumerate(module.functions):
        gep, slot, _ = function.blocks[0].instructions
        type_ = theirs.get_global_variable(f"g{number}").global_value_type
        assert ours.alloc_size(slot.allocated_type) == data.get_abi_size(type_)
        assert ours.alignment(slot.allocated_type) == data.get_abi_alignment(type_)
        assert ours.preferred_alignment(slot.allocated_type) == slot.align
        in_bytes = folded[number].blocks[0].terminator.operands[0]
        assert getattr(in_bytes, "source_etype", I8) == I8
        offset = sum(each.constant for each in getattr(in_bytes, "indices", ()))
        assert ours.gep_offset(gep) == (offset, ())
        if type_.is_struct:
            for field in range(len(slot.allocated_type.elements)):
                expected = data.get_element_offset(type_, field)
                assert ours.offset_of(slot.allocated_type, field) == expected


def test_store_sizes_are_what_a_load_proves_to_be_there():
    types = [
        *SCALARS,
        "<3 x i1>",
        "<3 x i24>",
        "<5 x x86_fp80>",
        "{i64, i8}",
        "[3 x i36]",
    ]
    text = "\n".join(
        f"define {each} @f{n}(ptr %p) {{\n%v = load {each}, ptr %p\nret {each} %v\n}}"
        for n, each in enumerate(types)
    )
    sizes = re.findall(r"dereferenceable\((\d+)\) %p", opt(text, "attributor"))
    results = [each.ftype.return_type for each in parse_module(text).functions]
    assert [DataLayout("").store_size(each) for each in results] == [*map(int, sizes)]


def test_variable_indices_are_scaled():
    [function] = parse_module("""
define void @f(ptr %p, i64 %i, i8 %j, <2 x i64> %lanes) {
  %a = getelementptr {i8, [4 x <2 x i16>]}, ptr %p, i64 %i, i32 1, i8 %j, i8 255
  %b = getelementptr i8, ptr %p, <2 x i64> %lanes
  ret void
}""").functions
    (_, i, j, _), (one, many, _) = function.args, function.blocks[0].instructions
    assert DataLayout("").gep_offset(one) == (4 - 2, ((i, 20), (j, 4)))
    with pytest.raises(ValueError, match="for each lane"):
        DataLayout("").gep_offset(many)


def test_scalable_sizes_need_vscale():
    lanes, layout = ScalableVectorType(I32, 3), DataLayout("", vscale=3)
    assert (layout.bits(lanes), layout.alloc_size(lanes)) == (288, 48)
    assert DataLayout("").alignment(lanes) == 16
    with pytest.raises(ValueError, match="depends on vscale"):
        DataLayout("").alloc_size(lanes)


@pytest.mark.parametrize(
    "type_", [ir.VoidType(), TargetType("a.b"), ir.Context().get_identified_type("t")]
)
def test_a_type_without_a_size(type_):
    with pytest.raises(ValueError, match="is not known"):
        DataLayout("").alloc_size(type_)


@pytest.mark.parametrize("layout", ["x", "i0:8", "p:64", "e--i8:8"])
def test_a_malformed_layout(layout):
    with pytest.raises(ValueError, match="no part of a data layout"):
        DataLayout(layout)
