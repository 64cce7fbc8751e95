import pytest
from llvmlite import ir

import dialectgen.ir
from dialectgen.ir import TargetType
from dialectgen.model import names
from dialectgen.runtime import Op, OpSet, abi, parse_module, read_module, verify
from tests.support.dialects import generate

I32 = ir.IntType(32)


def plain_call(at, name, result, *arguments):
    signature = ir.FunctionType(result, [each.type for each in arguments])
    return at.builder.call(ir.Function(at.module, signature, name), arguments)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lab.mix__v4f32", "MixOp"),
        ("lab.mix__", "MixOp"),
        ("lab.mix.twice__v4f32", "MixTwiceOp"),
        ("lab.mix", None),
        ("lab.mix.v4f32", None),
        ("lab.mark", "MarkOp"),
        ("lab.mark__i32", None),
        ("lab.marker", None),
        ("lab.annex.mark", "AnnexMarkOp"),
        ("lab.load.p0", "LoadOp"),
        ("lab.load.masked.p0", "LoadMaskedOp"),
        ("lab.load.masked", None),
        ("lab.load.tight.p0", None),
        ("lab.load", None),
    ],
)
def test_which_op_a_name_is(at, name, expected):
    call = plain_call(at, name, I32)
    assert (type(call).__name__ if isinstance(call, Op) else None) == expected


def test_a_suffix_with_dots_is_told_by_the_signature(lab, at):
    name, type_ = "lab.keep.ta.bt", TargetType("a.b")
    for result in (I32, type_, I32):
        callee = ir.Function(ir.Module(), ir.FunctionType(result, []), name)
        assert (callee in OpSet([lab.KeepOp])) == (result is type_)


def test_a_nested_match_sees_through_plain_calls(lab, at):
    inner = plain_call(at, "lab.mix__v4f32", at.v.type, at.v, at.n, I32(2))
    outer = at.builder.call(inner.callee, [inner, at.n, I32(3)])
    match outer:
        case lab.MixOp(lab.MixOp(source, _, first), _, second):
            assert (source, first, second) == (at.v, 2, 3)
        case _:
            pytest.fail("no match")


def test_cast_classes_a_long_chain_of_feeding_calls(lab, at):
    first = last = plain_call(at, "lab.keep.i32", I32, at.n)
    for _ in range(5000):
        last = at.builder.call(first.callee, [last])
    assert lab.KeepOp.cast(last) is last
    assert type(first) is lab.KeepOp
    with pytest.raises(TypeError, match=r"expected MixOp, got a call to @lab\.keep"):
        lab.MixOp.cast(last)
    with pytest.raises(TypeError, match="expected MixOp, got the value i32"):
        lab.MixOp.cast(at.n)


CALLS = """
declare void @lab.mark(i32)
declare i32 @personality(...)
define void @f(ptr %target) personality ptr @personality {
  call void @lab.mark(i32 1) [ "tag"(ptr %target) ]
  call void %target(i32 2)
  call void asm "", "r"(i32 3)
  invoke void @lab.mark(i32 4) to label %done unwind label %caught
caught:
  %exception = landingpad i32 cleanup
  br label %done
done:
  ret void
}
"""


def test_only_a_direct_call_is_an_op(lab, tmp_path):
    (tmp_path / "calls.ll").write_text(CALLS)
    module = read_module(tmp_path / "calls.ll")
    bundled, *others = module.get_global("f").blocks[0].instructions
    assert type(bundled) is lab.MarkOp and '"tag"(ptr' in str(bundled)
    for call in others:
        assert not isinstance(call, Op) and call not in OpSet([lab.MarkOp])
        with pytest.raises(TypeError):
            lab.MarkOp.cast(call)
    assert [found.code for found in verify(module)] == ["invoked-op"]


def test_the_plain_reader_leaves_calls_plain(lab):
    for parse, is_classed in (
        (dialectgen.ir.parse_module, False),
        (parse_module, True),
    ):
        call = parse(CALLS).get_global("f").blocks[0].instructions[0]
        assert (type(call) is lab.MarkOp) == is_classed


def test_two_imports_of_a_dialect_work_together(lab, twin, at):
    op = twin.Builder(at.builder).round(1, lab.Layout.Rows)
    assert op.layout is twin.Layout.Rows
    assert isinstance(op, lab.RoundOp) and op.layout is lab.Layout.Rows
    assert isinstance(op, twin.RoundOp) and not isinstance(op, twin.MarkOp)
    assert isinstance(at.ops.first(at.v), twin.LaneOp)
    assert at.ops.round().callee is op.callee
    box = twin.BoxType(1, I32, lab.Layout.Rows)
    assert isinstance(box, lab.BoxType) and at.ops.open(at.ops.read(box)).type == I32
    assert verify(at.module) == []


def test_two_versions_of_a_dialect_are_kept_apart(at):
    text = """
        def D : Dialect { let name = "versioned"; }
        def PutOp : Op<D, "put", []> { let arguments = (ins %s); let results = (outs); }
    """
    old, new = (
        generate(text % operand) for operand in ("I32:$value", "AttrI32:$number")
    )
    op = old.Builder(at.builder).put(I32(4))
    assert not isinstance(op, new.PutOp)
    assert new.PutOp.cast(op).number == 4


def test_a_replaced_callee_changes_the_class(lab, annex, at):
    op, other = at.ops.mark(1), annex.Builder(at.builder).mark(2)
    op.replace_callee(other.callee)
    assert verify(at.module) == []
    assert type(op) is annex.AnnexMarkOp


def test_no_member_of_a_base_class_can_be_shadowed(lab, at):
    op, type_ = at.ops.mark(1), lab.BoxType(1, I32, lab.Layout.Rows)
    for value, escape in ((op, names.operand_name), (type_, names.parameter_name)):
        public = {name for name in dir(value) if not name.startswith("_")}
        assert {n for n in public if escape(n) == n} == set(value.__match_args__)


def test_a_module_from_the_future_says_what_to_do():
    with pytest.raises(ImportError, match="upgrade dialectgen, or regenerate"):
        abi.require_abi(10**6)
