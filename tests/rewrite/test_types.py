import pytest
from llvmlite import ir

from dialectgen.ir import Poison, ScalableVectorType
from dialectgen.rewrite import RewriteError, Rewriter
from dialectgen.runtime import verify
from tests.rewrite.support import (
    I1,
    I8,
    I32,
    I64,
    PTR,
    checked_text,
    jit,
    read,
    start,
)

F32, F64 = ir.FloatType(), ir.DoubleType()


@pytest.mark.parametrize("shape", [ir.VectorType, ScalableVectorType])
def test_vectors_keep_their_shape(shape):
    ints, floats = shape(I32, 4), shape(F32, 4)
    rw, x, real, p = start(ints, I32, floats, PTR)
    lanes = rw.add(rw.splat(x, ints), rw.splat(I32(3), ints))
    masks = [
        rw.icmp_signed("<", lanes, rw.neg(lanes)),
        rw.icmp_unsigned("==", lanes, rw.not_(lanes)),
        rw.fcmp_ordered("<", real, real),
        rw.fcmp_unordered("<", real, real),
    ]
    for mask in masks:
        assert mask.type == shape(I1, 4)
        lanes = rw.select(rw.not_(mask), lanes, rw.freeze(lanes))
    rw.ptrtoint(rw.gep(p, [lanes], source_etype=I8), shape(I64, 4))
    rw.ret(lanes)
    checked_text(rw.module)


def test_shuffles_take_lists_and_refuse_what_llvm_would():
    rw, fixed, scalable = start(I32, ir.VectorType(I32, 2), ScalableVectorType(I32, 2))
    rw.ret(rw.extract_element(rw.shuffle_vector(fixed, None, [1, None, 0]), I32(0)))
    assert "<i32 1, i32 poison, i32 0>" in checked_text(rw.module)
    with pytest.raises(IndexError, match="lane 4"):
        rw.shuffle_vector(fixed, fixed, [4])
    with pytest.raises(TypeError, match="cannot shuffle"):
        rw.shuffle_vector(scalable, None, [0, 1])


def test_all_pointers_are_one_type():
    rw, ints, octets, opaque, flag = start(
        I64, I32.as_pointer(), I8.as_pointer(), PTR, I1
    )
    sink = ir.Function(rw.module, ir.FunctionType(I64, [ints.type]), "sink")
    rw.store(I64(1), rw.select(flag, ints, octets))
    rw.store_atomic(I64(1), opaque, "release", 8)
    rw.store(I8(1), opaque, 1, volatile=True, ordering="monotonic")
    call = rw.call(sink, [octets])
    address = rw.gep(ints, [call], source_etype=I64)
    rw.ret(rw.load(address, typ=I64, volatile=True))
    assert rw.users(octets)[-1] is call
    rw.replace_all_uses(ints, octets)
    text = checked_text(rw.module)
    assert "store atomic volatile i8 1" in text and "load volatile i64" in text


def widen(type_):
    return {"float": F64, "i16": I64}.get(str(type_))


def test_converting_a_module_reaches_every_place_a_type_can_be():
    module, _ = read("""
    declare float @llvm.fabs.f32(float)
    declare float @demo.mix__f32(...)
    define { float, i16 } @g(float %a) {
      %s = insertvalue { float, i16 } { float 0.5, i16 -2 }, float %a, 0
      ret { float, i16 } %s
    }
    define double @f(float %x, i1 %c, i16 %n) {
    entry:
      %slot = alloca [2 x float]
      %at = getelementptr [2 x float], ptr %slot, i32 0, i16 1
      store float 1.5, ptr %at
      switch i16 %n, label %join [ i16 -1, label %some ]
    some:
      %loaded = load float, ptr %at
      %abs = call nnan float @llvm.fabs.f32(float %loaded)
      %mixed = call float (...) @demo.mix__f32(float %abs, i32 1, i32 2)
      br label %join
    join:
      %p = phi float [ poison, %entry ], [ %mixed, %some ]
      %s = select i1 %c, float %p, float %x
      %pair = call { float, i16 } @g(float %s)
      %first = extractvalue { float, i16 } %pair, 0
      %wide = fpext float %first to double
      ret double %wide
    }""")
    Rewriter().convert_types(module, widen)
    text = checked_text(module)
    assert not verify(module)
    assert not [x for x in text.splitlines() if "float" in x and "declare" not in x]
    for part in (
        "@demo.mix__f64(double %abs, i32 1, i32 2)",
        "call nnan double @llvm.fabs.f64",
        "{ double 5.000000e-01, i64 -2 }",
        "i64 -1, label %some",
        "ret double %first",
    ):
        assert part in text


def test_scalable_vectors_can_become_fixed_ones():
    ints = ScalableVectorType(I32, 2)
    rw, x = start(I32, I32)
    total = rw.add(rw.splat(x, ints), ints(5))
    rw.ret(rw.extract_element(total, I32(7)))
    rw.convert_types(
        rw.function, lambda t: ir.VectorType(I32, 8) if t == ints else None
    )
    assert "vscale" not in checked_text(rw.module)
    assert jit(rw.module, (1,)) == [6]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("call i32 @demo.vote(i32 %x)", "demo.vote: 'ballot': expected i32, got i8"),
        ("call i32 @outside(i32 %x)", 'a call to @"outside"'),
        ("add i32 %x, 1000", "the constant i32 1000 to i8"),
    ],
)
def test_a_conversion_that_cannot_be_made_changes_nothing(body, message):
    module, v = read(f"""declare i32 @demo.vote(i32) declare i32 @outside(i32)
    define i32 @f(i32 %x) {{
      %r = {body}
      ret i32 %r
    }}""")
    before = str(module)
    with pytest.raises(RewriteError, match=f"in.ll:3:7.*{message}"):
        Rewriter().convert_types(v["r"].function, lambda t: I8 if t == I32 else None)
    assert str(module) == before


def test_a_function_with_callers_is_not_converted_alone():
    module, _ = read("""define void @g(float %x) { ret void }
    define void @f() { call void @g(float 1.0)  ret void }""")
    with pytest.raises(RewriteError, match="convert the whole module"):
        Rewriter().convert_types(module.get_global("g"), widen)


def test_retyping_goes_value_by_value():
    rw, x, flag = start(ir.VoidType(), F32, I1)
    choice = rw.select(flag, x, Poison(F32))
    rw.store(choice, rw.stack_slot(F64))
    rw.ret_void()
    str(rw.module)
    rw.retype(x, F64)
    rw.retype(choice, F64)
    assert "float" not in checked_text(rw.module)


def test_a_returned_address_is_followed():
    module, _ = read("""@pair = global [2 x float] zeroinitializer
    define ptr @get() { ret ptr @pair }
    define float @f() {
      %pair = call ptr @get()
      %at = getelementptr i8, ptr %pair, i64 4
      %value = load float, ptr %at
      ret float %value
    }""")
    with pytest.raises(RewriteError, match="is used as i8"):
        Rewriter().convert_types(
            module, lambda t: ir.DoubleType() if t == ir.FloatType() else None
        )
