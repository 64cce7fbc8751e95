"""What the reader makes: llvmlite's own objects, located, and ready for editing."""

import copy
import ctypes
import math
from pathlib import Path

import pytest
from llvmlite import binding, ir

from dialectgen.ir import (
    Poison,
    call_pointer,
    copy_location,
    format_module,
    parse_module,
    read_module,
    source_span,
    string_attribute_value,
)
from dialectgen.ir.core.calls import Call, call_type

SAMPLES = Path(__file__).with_name("samples")
I32, I64 = ir.IntType(32), ir.IntType(64)


def body(function):
    return [each for block in function.blocks for each in block.instructions]


def named(function):
    return {
        value.name: value
        for value in (*function.args, *function.blocks, *body(function))
    }


@pytest.fixture
def sample():
    return read_module(SAMPLES / "instructions.ll")


@pytest.mark.parametrize(
    ("function", "name", "kind", "is_exact"),
    [
        ("arithmetic", "add", ir.Instruction, True),
        ("arithmetic", "less", ir.ICMPInstr, True),
        ("arithmetic", "picked", ir.SelectInstr, True),
        ("arithmetic", "wide", ir.CastInstr, True),
        ("arithmetic", "field", ir.GEPInstr, True),
        ("arithmetic", "pointers", ir.GEPInstr, False),
        ("arithmetic", "lane", ir.ExtractElement, False),
        ("memory", "plain", ir.LoadInstr, True),
        ("memory", "seen", ir.LoadInstr, False),
        ("memory", "acquired", ir.LoadAtomicInstr, True),
        ("memory", "swap", ir.CmpXchg, False),
        ("calls", "b", ir.CallInstr, True),
        ("calls", "g", ir.CallInstr, False),
        ("flow", "i", ir.PhiInstr, True),
        ("landing", "a", ir.InvokeInstr, True),
        ("landing", "b", ir.InvokeInstr, False),
    ],
)
def test_instructions_have_llvmlites_classes(sample, function, name, kind, is_exact):
    instruction = named(sample.globals[function])[name]
    assert isinstance(instruction, kind)
    assert (type(instruction) is kind) == is_exact


def test_every_result_has_the_type_that_llvm_gives_it(sample):
    text = (SAMPLES / "instructions.ll").read_text()
    reference = binding.parse_assembly(text, binding.create_context())
    for function in reference.functions:
        expected = [
            str(each.type) for block in function.blocks for each in block.instructions
        ]
        found = [str(each.type) for each in body(sample.globals[function.name])]
        assert [t.replace(" ", "") for t in found] == [
            t.replace(" ", "") for t in expected
        ]


def test_a_use_before_its_definition_is_that_definition(sample):
    values = named(sample.globals["flow"])
    assert values["i"].incomings[1] == (values["next"], values["loop"])
    assert values["done"].terminator.value is values["next"]
    assert values["i"].incomings[0][1] is sample.globals["flow"].entry_basic_block


def test_constants_are_python_values():
    values = read_module(SAMPLES / "globals.ll").globals
    assert values["plain"].initializer == I32(-7)
    assert values[".0"].initializer.constant == b"a\xff\\\0"
    floats = [each.constant for each in values["floats"].initializer.constant]
    assert floats[:5] == [1 + 2**-10, 1 + 2**-7, 0.0, 2**-149, math.inf]
    assert all(
        math.isnan(each.constant) for each in values["nans"].initializer.constant
    )
    mixed, splat = values["vectors"].initializer.constant[:2]
    assert [isinstance(each, Poison) for each in mixed.constant] == [True, False]
    assert [each.constant for each in splat.constant] == [1.5] * 4
    assert values["inside"].initializer.operands[0] is values["member"]


def test_attributes_are_open_sets():
    declared = read_module(SAMPLES / "globals.ll").globals["declared"]
    assert {
        "memory(read, argmem: readwrite)",
        "vscale_range(1,16)",
    } < declared.attributes
    assert string_attribute_value(declared, "aarch64_new_za") == ""
    assert string_attribute_value(declared.args[2], "key") == 'v"'
    assert (
        declared.return_value.attributes.align,
        declared.args[0].attributes.align,
    ) == (8, 4)
    declared.attributes.add("willreturn")
    assert "willreturn" in format_module(declared.module)


def test_a_calls_extras_survive_a_change_of_class(sample):
    class Op(Call):
        pass

    before = format_module(sample)
    for instruction in body(sample.globals["calls"]):
        if isinstance(instruction, ir.CallInstr):
            instruction.__class__ = Op
    assert format_module(sample) == before


def test_a_call_has_its_own_type(sample):
    values = named(sample.globals["calls"])
    types = [str(call_type(values[name])) for name in "bcde"]
    assert types == ["i32 (i32)", "float (ptr, i32)", "i64 (i8, i8)", "i32 (i32, ...)"]


def test_edits_show_after_printing(sample):
    str(sample)
    values = named(sample.globals["calls"])
    values["g"].extra_operands[0] = values["a"]
    values["b"].operands[1] = I32(77)
    named(sample.globals["memory"])["next"].type = I64
    text = format_module(sample)
    assert '[ "{odd}"(i32 %a, metadata !"text") ]' in text
    assert "@one(i32 signext 77)" in text
    assert "%next = va_arg ptr %p, i64" in text


def test_debug_records_hold_their_values_as_operands():
    module = read_module(SAMPLES / "debug.ll")
    function = module.globals["traced"]
    total = named(function)["sum"]
    users = [each for each in body(function) if total in each.operands]
    assert [getattr(each, "is_debug_record", False) for each in users] == [
        True,
        True,
        False,
    ]
    users[1].operands[0] = function.args[0]
    assert "#dbg_value(!DIArgList(i32 %a, i32 1)" in format_module(module)
    assert dict(total.metadata["dbg"].operands)["line"] == 2


def test_a_made_up_name_does_not_take_a_real_one():
    module = parse_module("""
        @0 = global i8 1
        @.0 = global i8 2
        define i8 @f(i8 %0) {
          %.0 = add i8 %0, 1
          ret i8 %.0
        }""")
    assert module.globals[".0"].initializer.constant == 2
    assert '%".0" = add i8 %".0.1", 1' in str(module)


def test_modules_do_not_share_struct_names():
    first, second = (
        parse_module(f"%s = type {{ {t} }} @a = external global %s")
        for t in ("i8", "i64")
    )
    assert str(first.globals["a"].value_type.elements[0]) == "i8"
    assert str(second.globals["a"].value_type.elements[0]) == "i64"
    assert "s" not in ir.global_context.identified_types


def test_building_on_with_a_plain_builder_and_running_the_result():
    module = parse_module("""
        @table = global [2 x i32] [i32 10, i32 20]
        define i32 @twice(i32 %0) { %2 = add i32 %0, %0  ret i32 %2 }
        define i32 @main(ptr %out) { %1 = alloca i32, !a !0  ret i32 0 }
        !0 = distinct !{!0}""")
    table, twice, main = module.globals.values()
    slot, old_return = body(main)
    builder = ir.IRBuilder(main.blocks[0])
    builder.remove(old_return)
    first = builder.load(builder.gep(table, [I32(0)], source_etype=I32), typ=I32)
    first.set_metadata("b", module.add_metadata(["new", slot.metadata["a"]]))
    builder.store(builder.load(table.gep([I32(0), I32(1)]), typ=I32), slot)
    builder.store(builder.call(twice, [builder.load(slot)]), main.args[0])
    pointer = builder.select(ir.IntType(1)(1), twice, twice)
    with pytest.raises(TypeError, match=r"cannot call i32 \(i32\) with \(i64\)"):
        call_pointer(builder, twice.ftype, pointer, [I64(1)])
    builder.ret(call_pointer(builder, twice.ftype, pointer, [first]))

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine()
    engine = binding.create_mcjit_compiler(binding.parse_assembly(str(module)), machine)
    run = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(
        engine.get_function_address("main")
    )
    out = ctypes.c_int()
    assert (run(ctypes.byref(out)), out.value) == (20, 40)


def test_spans_follow_the_users_layout():
    module = parse_module("""\
@g = global { i8 } { i8 0 } ; define void @decoy() {
define { i8 } @"f"(ptr %p) prefix { i8 } { i8 1 }
{ %a = atomicrmw volatile add ptr %p, i64 add (i64 ptrtoint (ptr @g to i64), i64 1) monotonic
  br label %add  add:
  %b = tail call { i8 }
     @f(ptr getelementptr inbounds (i8, ptr @g, i64 1)) ; ret void
  /* ret void */ ret { i8 } %b }""")
    function = module.globals["f"]
    spans = [source_span(each) for each in body(function)]
    assert [(s.line, s.column) for s in spans] == [(3, 3), (4, 3), (5, 3), (7, 18)]
    assert spans[2].text.endswith("i64 1))")
    assert (
        source_span(function).text
        == 'define { i8 } @"f"(ptr %p) prefix { i8 } { i8 1 }'
    )
    assert source_span(module.globals["g"]).text == "@g = global { i8 } { i8 0 }"
    assert [source_span(block).text[:4] for block in function.blocks] == [
        "%a =",
        "add:",
    ]


def test_spans_survive_llvms_upgrades_of_old_ir():
    module = parse_module("""\
declare <2 x i64> @llvm.x86.sse41.pmovsxdq(<4 x i32>)
; These intrinsics are gone.
define <2 x i64> @f(<4 x i32>* %p) {
  %a = load <4 x i32>, <4 x i32>* %p
  %b = call <2 x i64> @llvm.x86.sse41.pmovsxdq(<4 x i32> %a)
  %c = add <2 x i64> %b, %b
  %d = call <2 x i64> @llvm.x86.sse41.pmovsxdq(<4 x i32> %a)
  ret <2 x i64> %d
}""")
    found = [
        (each.opname, source_span(each).line) for each in body(module.globals["f"])
    ]
    assert found == [
        *[("load", 4), ("shufflevector", 5), ("sext", 5), ("add", 6)],
        *[("shufflevector", 7), ("sext", 7), ("ret", 8)],
    ]


def test_a_deep_copy_is_the_same_module_with_the_same_places():
    module = read_module(SAMPLES / "debug.ll")
    duplicate = copy.deepcopy(module)
    assert format_module(duplicate) == format_module(module)
    assert source_span(duplicate.globals["traced"]) == source_span(
        module.globals["traced"]
    )


def test_a_location_can_be_copied(sample):
    function = sample.globals["arithmetic"]
    old = named(function)["fused"]
    new = ir.IRBuilder(function.blocks[0]).fadd(old, old)
    assert source_span(new) is None
    copy_location(old, new)
    assert source_span(new).text.startswith("%fused = fmul")
