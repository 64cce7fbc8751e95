"""The types, constants and attributes that llvmlite lacks, as LLVM sees them."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from llvmlite import ir

from dialectgen.ir import (
    BFloatType,
    Poison,
    ScalableVectorType,
    TargetType,
    add_attributes,
    format_module,
    parse_module,
    string_attribute,
    string_attribute_value,
)
from dialectgen.ir.core.mangling import mangle

FLOAT, I8 = ir.FloatType(), ir.IntType(8)
TYPES = [
    ir.HalfType(),
    BFloatType(),
    ir.VectorType(FLOAT, 4),
    ScalableVectorType(FLOAT, 4),
    ScalableVectorType(BFloatType(), 4),
    ir.PointerType(),
    ir.PointerType(addrspace=3),
    ir.ArrayType(FLOAT, 4),
    ir.LiteralStructType([I8, FLOAT]),
    TargetType("demo.tile"),
    TargetType("demo.tile", [FLOAT], [2]),
    TargetType("demo.tile", [FLOAT], [3]),
]


def new_function(result, *parameters):
    function = ir.Function(ir.Module(), ir.FunctionType(result, parameters), "f")
    return function, ir.IRBuilder(function.append_basic_block())


def test_different_types_differ_from_both_sides():
    for one, other in itertools.permutations(TYPES, 2):
        assert one != other
        assert mangle(one) != mangle(other)
    assert len(set(TYPES)) == len(TYPES)


@pytest.mark.parametrize("type_", TYPES, ids=str)
def test_llvm_mangles_each_type_alike_and_the_reader_gives_it_back(type_):
    # LLVM adds the suffix to an overloaded intrinsic that lacks one.
    call = f"call i1 @llvm.is.constant({type_} %a)"
    module = parse_module(f"define void @f({type_} %a) {{ {call} ret void }}")
    assert f"llvm.is.constant.{mangle(type_)}" in module.globals
    found = module.globals["f"].args[0].type
    assert (found, hash(found)) == (type_, hash(type_))


@pytest.mark.parametrize(
    ("make", "text"),
    [
        (lambda type_: type_(None), "zeroinitializer"),
        (lambda type_: type_(ir.Undefined), "undef"),
        (lambda type_: type_(3), "splat (i8 3)"),
        (Poison, "poison"),
    ],
)
def test_constants_of_scalable_vectors(make, text):
    type_ = ScalableVectorType(I8, 16)
    function, builder = new_function(type_)
    builder.ret(make(type_))
    assert f"ret <vscale x 16 x i8> {text}\n" in format_module(function.module)


@pytest.mark.parametrize(
    "value", [0.1, -2.5, 1 + 2**-8, 1 + 3 * 2**-8, 1e-40, 3.4e38, -1e300]
)
def test_bfloat_constants_round_to_even(value):
    with np.errstate(over="ignore"):
        bits = np.array(value).astype(ml_dtypes.bfloat16).view(np.uint16)
    assert BFloatType()(value).get_reference() == f"0xR{bits:04X}"


def test_bfloat_constants_round_once():
    """Around each tie, closer to it than a float can tell."""
    bits = np.arange(0, 0x7F80, 37, dtype=np.uint16)
    lows, highs = (each.view(ml_dtypes.bfloat16).tolist() for each in (bits, bits + 1))
    for below, low, high in zip(bits.tolist(), lows, highs, strict=True):
        tie = (low + high) / 2
        values = np.nextafter(tie, 0), tie, np.nextafter(tie, np.inf), -low
        expected = below, below + below % 2, below + 1, below | 0x8000
        for value, each in zip(values, expected, strict=True):
            assert BFloatType()(value).get_reference() == f"0xR{each:04X}"
    assert BFloatType()(2**80 + 2**72 + 1).get_reference() == "0xR6781"
    assert BFloatType()(-(10**400)).get_reference() == "0xRFF80"


def test_attributes_beyond_llvmlites_lists_reach_llvm():
    function, builder = new_function(ir.VoidType(), ir.PointerType())
    builder.ret_void()
    add_attributes(
        function, "memory(none)", "willreturn", string_attribute("aarch64_new_za")
    )
    add_attributes(function.args[0], "readonly")
    text = format_module(function.module)
    assert '{ willreturn memory(none) "aarch64_new_za" }' in text
    assert "ptr readonly" in text


def test_an_attribute_replaces_another_of_its_kind():
    function, _ = new_function(ir.VoidType())
    add_attributes(function, "memory(read)", string_attribute("key", "z"), '"key2"')
    add_attributes(function, "memory(none)", string_attribute("key", "a"))
    assert function.attributes == {"memory(none)", '"key"="a"', '"key2"'}
    assert string_attribute_value(function, "key") == "a"
    assert string_attribute_value(function, "ke") is None
