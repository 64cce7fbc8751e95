"""The builders and the verifier tie a vector's type to its element type and layout."""

from itertools import product

import pytest
from llvmlite import ir

from dialectgen.dialects.lgc_cooperative_matrix import (
    Arithmetic,
    Builder,
    ElementType,
    Layout,
)
from dialectgen.runtime import OperandError, parse_module, verify
from tests.coopmatrix.harness import I32, KINDS

F16, F32, I8 = ElementType.Float16, ElementType.Float32, ElementType.Int8
FLOATS, INTS = ir.VectorType(ir.FloatType(), 8), ir.VectorType(I32, 8)
BYTES = ir.VectorType(I32, 4)


def start(*types):
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), types), "f")
    return Builder(ir.IRBuilder(function.append_basic_block())), *function.args


def test_transpose_prints_as_llpc_spells_it():
    builder, matrix = start(FLOATS)
    matrix.name = "a"
    text = str(builder.transpose(matrix, F16, Layout.Factor)).replace('"', "")
    assert text.endswith(
        " = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32"
        "(<8 x float> %a, i32 1, i32 0)"
    )


def test_only_the_right_vector_is_a_matrix():
    right = {kind: kind.vector for kind in KINDS}
    right[ElementType.Float16Packed, Layout.Accumulator] = FLOATS
    right[ElementType.Float8, Layout.Factor] = BYTES
    right[ElementType.BFloat8, Layout.Factor] = BYTES
    right[ElementType.Int4, Layout.Factor] = ir.VectorType(I32, 2)
    others = ir.VectorType(I32, 2), ir.VectorType(ir.HalfType(), 16), I32
    builder, *values = start(FLOATS, INTS, BYTES, *others)
    layouts = (
        Layout.Factor,
        Layout.Accumulator,
        Layout.Gfx12SwizzledKX16,
        Layout.Invalid,
    )
    for kind, value in product(product(ElementType, layouts), values):
        if right.get(kind) == value.type:
            assert builder.transpose(value, *kind).type == value.type
        else:
            with pytest.raises(OperandError, match="transpose"):
                builder.transpose(value, *kind)


@pytest.mark.parametrize(
    ("culprit", "build"),
    [
        ("value", lambda b, m, q: b.fill(ir.FloatType()(0), F16, Layout.Factor)),
        ("element_type", lambda b, m, q: b.length(F32, Layout.Factor)),
        (
            "arithmetic",
            lambda b, m, q: b.binary(Arithmetic.IAdd, m, m, F16, Layout.Factor),
        ),
        (
            "arithmetic",
            lambda b, m, q: b.binary(Arithmetic.FAdd, q, q, I8, Layout.Factor),
        ),
        ("scalar", lambda b, m, q: b.times_scalar(q, I32(2), I8, Layout.Factor)),
        (
            "to_element_type",
            lambda b, m, q: b.convert(m, F16, Layout.Factor, F32, Layout.Factor),
        ),
        ("accumulator_type", lambda b, m, q: b.muladd(q, q, m, I8, F32)),
        ("saturate", lambda b, m, q: b.muladd(m, m, m, F16, F32, saturate=True)),
    ],
)
def test_builders_name_what_is_wrong(culprit, build):
    builder, matrix, bytes_ = start(FLOATS, BYTES)
    before = str(matrix.parent.module)
    with pytest.raises(OperandError, match=culprit):
        build(builder, matrix, bytes_)
    assert str(matrix.parent.module) == before


def test_verifier_refuses_a_wrong_combination():
    name = "@lgc.cooperative.matrix.transpose.v8f32"
    module = parse_module(f"""
        define void @f(<8 x float> %a) {{
          call <8 x float> {name}(<8 x float> %a, i32 3, i32 0)
          ret void
        }}
        declare <8 x float> {name}(<8 x float>, i32, i32)
    """)
    (found,) = verify(module)
    assert "i32" in found.message and "got <8 x float>" in found.message
    assert found.span.line == 3
