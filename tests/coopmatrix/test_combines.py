"""The combines keep a program's meaning, and a conversion cancels only if it may."""

from itertools import product

import numpy as np
import pytest
from llvmlite import ir

from dialectgen.dialects import lgc_cooperative_matrix as coop
from dialectgen.dialects.lgc_cooperative_matrix import Layout, Order
from dialectgen.passes import Canonicalize
from dialectgen.passes.coopmatrix import LowerToAmdgpu
from tests.coopmatrix.harness import (
    GLOBAL,
    I32,
    KINDS,
    assert_same,
    converted,
    define,
    simulators,
)
from tests.coopmatrix.simulator import Pointer


def extremes(kind):
    """Every value of a 16-bit type, and as many of a wider one, except NaNs."""
    bits = np.arange(2**16, dtype=np.uint32) * 0x10001
    values = bits.astype(kind.unsigned).view(kind.dtype)
    with np.errstate(invalid="ignore"):
        return values[~np.isnan(values)]


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_round_trip_cancels_exactly_when_it_loses_nothing(kind):
    values = extremes(kind)
    for via, there, back in product(KINDS, (True, False), (True, False)):
        module = ir.Module()
        returned = define(
            module,
            "f",
            kind.vector,
            [kind.vector],
            lambda b, m, via=via, there=there, back=back: b.convert(
                b.convert(m, *kind, *via, there), *via, *kind, back
            ),
        )
        Canonicalize().run(module)
        again = converted(converted(values, kind, via, there), via, kind, back)
        cancelled = isinstance(returned.return_value, ir.Argument)
        assert cancelled == (again.tobytes() == values.tobytes()), (via, there, back)


@pytest.mark.parametrize("size", [32, 64])
@pytest.mark.parametrize("order", Order, ids=lambda order: order.name)
@pytest.mark.parametrize("layout", [Layout.Factor, Layout.Accumulator], ids=["a", "c"])
def test_transposes_fold_around_a_write(layout, order, size):
    kind = coop.ElementType.Int16, layout
    form = I32(-16), order, *kind

    def body(builder, source, target):
        loaded = builder.load(source, *form)
        builder.store(builder.fill(ir.IntType(16)(7), *kind), source, *form)
        transposed = builder.transpose(loaded, *kind)
        doubled = builder.times_scalar(transposed, ir.IntType(16)(2), *kind)
        builder.store(builder.transpose(doubled, *kind), target, *form)
        builder.store(doubled, source, *form)

    module = ir.Module()
    define(module, "f", ir.VoidType(), [GLOBAL, GLOBAL], body)
    waves = simulators(module, size, LowerToAmdgpu)
    assert "dpp" not in str(module)
    for wave in waves:
        matrix = np.arange(256, dtype=np.int16).reshape(16, 16)
        source, target = matrix[::-1].copy(), np.zeros_like(matrix)
        wave.run("f", Pointer(source, 240), Pointer(target, 240))
        assert_same(source[::-1], matrix.T * 2)
        assert_same(target[::-1], matrix * 2)
