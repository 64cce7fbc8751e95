import copy
import os
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite import ir

from dialectgen.ir import (
    BFloatType,
    ScalableVectorType,
    TargetType,
    TokenType,
    format_module,
)
from dialectgen.runtime import OperandError, parse_module, verify
from tests.support.dialects import generate
from tests.support.tools import ROOT

I8, I32, I64 = map(ir.IntType, (8, 32, 64))
F32 = ir.FloatType()


def printed(at):
    """The finished module as LLVM prints it, once both verifiers have accepted it."""
    if not at.builder.block.is_terminated:
        at.builder.ret_void()
    assert verify(at.module) == []
    return format_module(at.module)


def knobs(lab, ops, **changes):
    access = lab.Access.Coherent | lab.Access.Volatile
    given = {"on": True, "small": 200, "large": 2**64 - 1, "offset": -5, "mode": 77}
    given |= {"layout": lab.Layout.Columns, "access": access, "fixed": False}
    return ops.knobs(**given | changes)


def test_an_op_is_a_call_and_a_value(lab, at):
    op = at.ops.mix(at.v, at.n, rounds=2, name="mixed")
    at.builder.fadd(op, op.result)
    assert isinstance(op, ir.CallInstr)
    assert (op.matrix, op.seed, op.rounds) == (at.v, at.n, 2)
    assert lab.MixOp.__match_args__ == ("matrix", "seed", "rounds")
    text = printed(at)
    call = "call <4 x float> (...) @lab.mix__v4f32(<4 x float> %v, i32 %n, i32 2)"
    assert f"%mixed = {call}" in text
    assert "declare <4 x float> @lab.mix__v4f32(...) #0" in text
    assert "#0 = { willreturn memory(none) }" in text


def test_op_classes_are_base_classes(lab, at):
    mix, first = at.ops.mix(at.v, at.n, 1), at.ops.first(at.v)
    assert lab.MixOp.__mro__[1:3] == (lab.SeededOp, lab.LaneOp)
    assert isinstance(first, lab.LaneOp) and not isinstance(first, lab.SeededOp)
    assert lab.LaneOp.cast(mix).matrix is at.v
    assert first.type == F32


def test_attributes_survive_llvm(lab, at):
    built = knobs(lab, at.ops)
    text = printed(at)
    assert "(i1 true, i8 -56, i64 -1, i16 -5, i32 1, i32 5, i32 77, i1 false)" in text
    read = parse_module(text).get_global("f").blocks[0].instructions[0]
    for op in (built, read):
        assert (op.small, op.large, op.offset, op.mode) == (200, 2**64 - 1, -5, 77)
        assert op.on is True and op.fixed is False
        assert op.layout is lab.Layout.Columns
        assert op.access == lab.Access.Coherent | lab.Access.Volatile


@pytest.mark.parametrize(
    ("operand", "value", "message"),
    [
        ("small", 256, "expected an int from 0 to 255, got int 256"),
        ("small", -1, "expected an int from 0 to 255, got int -1"),
        ("small", 200.0, "expected an int from 0 to 255, got float 200.0"),
        ("small", I8(200), "expected an int from 0 to 255, got the value i8 200"),
        ("small", [], "expected an int from 0 to 255, got list []"),
        ("offset", 2**15, "expected an int from -32768 to 32767, got int 32768"),
        ("on", 2, "expected a bool, got int 2"),
        ("layout", 1, "expected a member of Layout, got int 1"),
    ],
)
def test_a_wrong_attribute_is_refused_after_a_right_one(
    lab, at, operand, value, message
):
    op = knobs(lab, at.ops)
    before = str(at.module)
    with pytest.raises(OperandError) as built:
        knobs(lab, at.ops, **{operand: value})
    with pytest.raises(OperandError) as changed:
        setattr(op, operand, value)
    assert str(built.value) == f"lab.knobs: '{operand}': {message}"
    assert str(changed.value) == str(built.value)
    assert str(at.module) == before


def test_unknown_flags_are_refused(lab, at):
    with pytest.raises(OperandError, match="a member of Access, got 2"):
        knobs(lab, at.ops, access=lab.Access(2))


def test_defaults(lab, at):
    op = at.ops.round()
    assert (op.digits, op.layout) == (3, lab.Layout.Columns)


def test_an_attribute_can_decide_the_result_type(at):
    widths = [8, 16, 8, *range(1, 65)]
    assert [at.ops.widen(bits).type.width for bits in widths] == widths
    with pytest.raises(OperandError, match=r"lab\.widen: 'bits': .* got 65"):
        at.ops.widen(65)
    printed(at)


def test_more_attribute_values_than_are_remembered(at):
    assert [at.ops.mark(n).id for n in range(600)] == list(range(600))


def test_strings_get_a_global_each_and_no_setter(at):
    first, second = at.ops.print("é\n", at.n), at.ops.print("é\n", at.n)
    at.ops.print("", at.n)
    with pytest.raises(AttributeError):
        first.format = "other"
    assert first.format == second.format == "é\n"
    text = printed(at)
    assert '@str = private unnamed_addr constant [4 x i8] c"\\C3\\A9\\0A\\00"' in text
    assert "(ptr @str.1, i32 %n)" in text
    read = parse_module(text).get_global("f").blocks[0].instructions
    assert [op.format for op in read[:3]] == ["é\n", "é\n", ""]


def test_an_immutable_attribute_has_no_setter(lab, at):
    op = knobs(lab, at.ops)
    with pytest.raises(AttributeError):
        op.fixed = True
    assert op.fixed is False


def test_setters_show_in_text_that_was_printed_before(at):
    mix, size = at.ops.mix(at.v, at.n, 2), at.ops.size(F32)
    str(at.module)
    mix.rounds, mix.seed, size.measured = 9, I32(5), BFloatType()
    text = printed(at)
    assert "(<4 x float> %v, i32 5, i32 9)" in text
    assert "@lab.size(bfloat poison)" in text


@pytest.mark.parametrize("count", [0, 1, 3])
def test_varargs(at, count):
    extras = (at.v, at.n, at.p)[:count]
    log, line = at.ops.log(iter(extras)), at.ops.print("x", at.n, extras)
    assert log.values == line.values == extras
    assert line.level is at.n
    printed(at)


def test_replacing_varargs_keeps_the_call(at):
    op = at.ops.log([at.v, at.n])
    op.set_metadata("note", at.module.add_metadata([I32(1)]))
    op.values = [at.p]
    assert "@lab.log(ptr %p), !note !0" in printed(at)


def test_several_results(at):
    op = at.ops.halves(I64(7))
    at.builder.add(op.low(at.builder), op.high(at.builder))
    text = printed(at)
    assert "declare { i32, i32 } @lab.halves(i64" in text
    assert "%high = extractvalue { i32, i32 } " in text


def test_operands_named_like_members_of_a_call(at):
    op = at.ops.clash(*map(I32, range(5)), name="")
    found = (op.flags_, op.tail_, op.args_, op.name_, op.in_)
    assert [each.constant for each in found] == [0, 1, 2, 3, 4]
    assert "  call void @lab.clash(i32 0, i32 1, i32 2, i32 3, i32 4)" in printed(at)


def test_traits_land_on_the_right_parameters(at):
    at.ops.copy(at.n, at.p, at.p)
    text = printed(at)
    assert "nonnull ptr @lab.copy(i32, ptr captures(none), ptr readonly)" in text
    assert "{ nounwind memory(read, argmem: readwrite) }" in text


def test_dialect_types(lab, at):
    box = lab.BoxType(4, F32, lab.Layout.Columns)
    plain = TargetType("lab.box", [F32], [4, 1])
    assert str(box) == 'target("lab.box", float, 4, 1)'
    assert box == plain and hash(box) == hash(plain)
    match plain:
        case lab.BoxType(4, ir.FloatType(), layout):
            assert layout is lab.Layout.Columns
        case _:
            pytest.fail("no match")
    assert not isinstance(TargetType("lab.box", [F32], [4]), lab.BoxType)
    with pytest.raises(OperandError, match=r"lab\.box: 'slots': .* got 17"):
        lab.BoxType(17, F32, lab.Layout.Rows)
    assert at.ops.open(at.ops.read(box)).type == F32
    assert "@lab.read__tlab.box_f32_4_1t()" in printed(at)


def test_a_deduced_dialect_type_has_its_class(lab, twin, at):
    built = twin.Builder(at.builder).pack(at.ops.pack(at.n))
    assert type(built.type) is twin.BoxType and type(built.item.type) is lab.BoxType
    read = parse_module(printed(at)).get_global("f").blocks[0].instructions[1]
    for op in (built, read):
        assert (op.type.slots, op.type.element.element) == (2, I32)


def test_types_that_look_alike_get_their_own_callees(at):
    types = [ir.HalfType(), BFloatType(), at.v.type, ScalableVectorType(F32, 4)]
    names = [at.ops.read(each).callee.name for each in types]
    assert names == [f"lab.read__{n}" for n in ("f16", "bf16", "v4f32", "nxv4f32")]
    printed(at)


def other_argument(module):
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), [I32]), "other")
    return function.args[0]


REFUSALS = {
    "'seed': expected i32, got i64": lambda at: at.ops.mix(at.v, I64(1), 2),
    "'seed': expected an IR value, got int 1": lambda at: at.ops.mix(at.v, 1, 2),
    "'seed': expected an IR value, got the type": lambda at: at.ops.mix(at.v, I32, 2),
    "'matrix': expected an IR value, got str 'v'": lambda at: at.ops.first("v"),
    "'matrix': expected an IR value, got None": lambda at: at.ops.first(None),
    "'matrix': expected .*vector.*, got i32": lambda at: at.ops.first(at.n),
    "'level': expected i32, got ptr": lambda at: at.ops.print("text", at.p),
    "'values': expected an IR value": lambda at: at.ops.print("text", at.n, [3]),
    "'values': expected a sequence of values": lambda at: at.ops.log(at.n),
    "'format': expected text that UTF-8": lambda at: at.ops.print("\ud800", at.n),
    "'name': expected a str": lambda at: at.ops.first(at.v, name=3),
    "'data': .* first-class type, got label": lambda at: at.ops.write(at.builder.block),
    "'result_type': .* got the type void": lambda at: at.ops.read(ir.VoidType()),
    "'measured': .* got the type metadata": lambda at: at.ops.size(ir.MetaDataType()),
    "'data': .* only for intrinsics, got token": lambda at: at.ops.read(TokenType()),
    "only for intrinsics, got metadata": lambda at: at.ops.keep(at.node),
    "'seed': .* of another function": lambda at: at.ops.mix(at.v, at.stranger, 2),
    "'values': .* of another function": lambda at: at.ops.log([at.stranger]),
    "'data': .* of another module": lambda at: at.ops.write(
        ir.GlobalVariable(ir.Module(), I32, "g")
    ),
}


@pytest.mark.parametrize("message", REFUSALS)
@pytest.mark.parametrize("is_warm", [False, True])
def test_a_refusal_leaves_the_module_as_it_was(at, message, is_warm):
    at.stranger, at.node = other_argument(at.module), at.module.add_metadata([])
    if is_warm:
        at.ops.mix(at.v, at.n, 2), at.ops.first(at.v), at.ops.write(at.p)
    before = str(at.module)
    with pytest.raises(OperandError, match=message):
        REFUSALS[message](at)
    assert str(at.module) == before


def test_a_builder_needs_a_place(lab):
    with pytest.raises(ValueError, match=r"lab\.mark: the IRBuilder is not positioned"):
        lab.Builder(ir.IRBuilder()).mark(1)
    with pytest.raises(TypeError, match="expected an IRBuilder"):
        lab.Builder(ir.Module())


def test_a_taken_name_gets_a_number(lab, at):
    plain, packed = (ir.LiteralStructType([I32], each) for each in (False, True))
    ir.GlobalVariable(at.module, I32, "lab.read__i8")
    ops = [at.ops.read(each) for each in (plain, packed, plain, packed, I8)]
    suffixes = [op.callee.name.removeprefix("lab.read__") for op in ops]
    assert suffixes == ["sl_i32s", "sl_i32s_0", "sl_i32s", "sl_i32s_0", "i8_0"]
    read = parse_module(printed(at)).get_global("f").blocks[0].instructions
    assert all(isinstance(op, lab.ReadOp) for op in read[:-1])


def test_a_taken_name_that_cannot_be_numbered_is_refused(at):
    ir.Function(at.module, ir.FunctionType(I32, []), "lab.mark")
    with pytest.raises(
        OperandError, match=r"@lab\.mark to be declared as void \(i32\)"
    ):
        at.ops.mark(1)


def test_a_declaration_in_another_style_is_used_if_it_fits(at):
    ir.Function(at.module, ir.FunctionType(ir.VoidType(), [], True), "lab.mark")
    ir.Function(at.module, ir.FunctionType(ir.VoidType(), [I32]), "lab.write")
    at.ops.mark(1), at.ops.write(at.n)
    with pytest.raises(OperandError, match="to be declared as"):
        at.ops.write(at.p)
    text = printed(at)
    assert "void (...) @lab.mark(i32 1)" in text and "void @lab.write(i32 %n)" in text


def test_a_declaration_that_was_removed_is_added_again(at):
    at.builder.remove(at.ops.mark(1))
    del at.module.globals["lab.mark"]
    at.ops.mark(1)
    assert "declare void @lab.mark(i32" in printed(at)


def test_a_copy_of_a_module_builds_on_its_own_declarations(lab, at):
    at.ops.mark(1)
    module = copy.deepcopy(at.module)
    op = lab.Builder(ir.IRBuilder(module.get_global("f").blocks[0])).mark(1)
    assert op.callee is module.get_global("lab.mark")


def test_a_python_predicate_runs_every_time(at, tmp_path, monkeypatch):
    (tmp_path / "moods.py").write_text("GOOD = True\ndef is_good(t): return GOOD\n")
    monkeypatch.syspath_prepend(tmp_path)
    moody = generate("""
        def Moody : Dialect { let name = "moody"; }
        def IsGood : PythonPredicate<(args type:$self), "moods.is_good">;
        def UseOp : Op<Moody, "use", []> {
          let arguments = (ins IsGood:$x);
          let results = (outs);
        }
    """)
    ops = moody.Builder(at.builder)
    ops.use(at.n), ops.use(at.n)
    monkeypatch.setattr("moods.GOOD", False)
    with pytest.raises(OperandError, match=r"moody\.use: 'x'"):
        ops.use(at.n)
    assert len(verify(at.module)) == 2


@pytest.mark.parametrize("typed_pointers", ["0", "1"])
def test_typed_and_opaque_pointers_share_a_declaration(typed_pointers):
    environment = os.environ | {
        "LLVMLITE_ENABLE_IR_LAYER_TYPED_POINTERS": typed_pointers,
        "PYTHONPATH": str(ROOT),
    }
    script = Path(__file__).with_name("pointers.py")
    output = subprocess.check_output(
        [sys.executable, script], env=environment, text=True
    )
    declared = [line for line in output.splitlines() if line.startswith("declare")]
    assert declared == [
        "declare ptr @lab.load.p0(ptr)",
        "declare ptr addrspace(3) @lab.load.p3(ptr addrspace(3))",
        "declare <2 x ptr> @lab.keep.v2p0(<2 x ptr>)",
    ]
