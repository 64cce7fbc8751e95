"""Whole functions: their interfaces, and the awkward IR that can hold tiles."""

import numpy as np
import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.dialects import sme
from dialectgen.passes.sme import LowerToSme, StreamingMode, ZaMode
from dialectgen.rewrite import PassManager
from dialectgen.runtime import parse_module
from dialectgen.target import Program
from oracles.sme_interpreter import DTYPES
from oracles.sme_kernels import (
    BF16,
    F16,
    F32,
    F64,
    I64,
    Kernel,
    assert_agrees,
    random_data,
    side,
)
from tests.support.commands import dialectgen
from tests.support.tools import qemu


def lower(module, **options):
    """A lowered copy, and the warnings."""
    copy = parse_module(str(module))
    return copy, PassManager([LowerToSme(**options)]).run(copy)


@pytest.mark.parametrize("za", ZaMode)
@pytest.mark.parametrize("mode", StreamingMode)
def test_a_caller_s_tile_survives_a_call_under_every_interface(mode, za):
    qemu()
    module = ir.Module()
    inner, outer, entry = (
        Kernel(module, name, 3) for name in ("inner", "outer", "entry")
    )
    inner.store(inner.load(inner.args[1], F32), inner.args[2])
    inner.function.attributes.add("noinline")
    kept = outer.load(outer.args[0], F32)
    outer.rw.call(inner.function, outer.args)
    outer.store(kept, outer.args[1])
    entry.rw.call(outer.function, entry.args)
    lowered, warnings = lower(module, mode=mode, za=za)
    assert len(warnings) == (za is ZaMode.SHARED)
    arrays = np.arange(3 * 64, dtype="f4").reshape(3, 64)
    with Program(lowered, engine="qemu") as program:
        assert_agrees(program, entry.function, *arrays, svl=256)


def test_half_products_use_the_instruction():
    qemu()
    module, rng = ir.Module(), np.random.default_rng(0)
    kernels = {element: Kernel(module, str(element), 2) for element in (F16, BF16)}
    for element, k in kernels.items():
        out, source = k.args
        factors = k.vector(source, element), k.vector(source, element, 1)
        k.store(k.sme.outerproduct(k.load(out, element), *factors), out)
    with pytest.raises(DiagnosticError, match=r"swaps the operands of @llvm\.fma"):
        Program(module, engine="qemu", features="+sme-b16b16")
    with Program(module, engine="qemu", features="+sme-f16f16,+sme-b16b16") as program:
        for (element, k), mnemonic in zip(
            kernels.items(), ("fmopa", "bfmopa"), strict=True
        ):
            arrays = [
                random_data(rng, element, side(element, 512) ** 2) for _ in range(2)
            ]
            assert_agrees(program, k.function, *arrays, svl=512)
            raw = [array.view("u2") for array in arrays]
            assert program.count(k.function.name, *raw).by_mnemonic[mnemonic] == 1


def test_inactive_lanes_are_ignored_even_if_they_hold_nans(engine):
    module = ir.Module()
    kernels = {element: Kernel(module, str(element), 2) for element in (F16, F32)}
    for element, k in kernels.items():
        out, source = k.args
        vector, mask = k.vector(source, element), k.mask(element, I64(1))
        tile = k.sme.outerproduct_masked(
            k.load(out, element), vector, vector, mask, mask
        )
        k.store(tile, out)
    with Program(module, engine=engine) as program:
        for element, k in kernels.items():
            n, dtype = side(element, 128), DTYPES[element]
            out, source = np.full((n, n), -0.0, dtype), np.full(n, np.nan, dtype)
            source[0], expected = 3, out.copy()
            expected[0, 0] = 9
            program.call(k.function.name, out, source, svl=128)
            assert out.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    "elements",
    [[F64] * 8, [F32, F32, F16], [F64, F64, F32, F16], [F64, F32, F64, F32, F32]],
)
def test_tiles_that_exactly_fill_za_are_not_spilled(elements):
    for extra, spills in (([], 0), ([F64], 1)):
        k = Kernel(ir.Module(), "f", 1)
        for tile in [k.load(k.args[0], element) for element in (*elements, *extra)]:
            k.store(tile, k.args[0])
        assert len(lower(k.function.module)[1]) == spills


def test_one_zero_for_many_sums_in_turn_takes_one_tile():
    k = Kernel(ir.Module(), "f", 1)
    zero, vector = k.sme.zero(sme.TileType(F16)), k.vector(k.args[0], F16)
    for _ in range(3):
        k.store(k.sme.outerproduct(zero, vector, vector), k.args[0])
    PassManager("allocate-tiles").run(k.function.module)
    text = str(k.function.module)
    assert "copy_tile" not in text
    assert "!{ i32 0 }" in text
    assert "!{ i32 1 }" not in text


AWKWARD = """
%tile = type target("sme.tile", float)
declare %tile @sme.tile_load.tsme.tile_f32t(ptr, i64, i32)
declare %tile @sme.copy_tile.tsme.tile_f32t(%tile)
declare void @sme.tile_store.tsme.tile_f32t(%tile, ptr, i64, i32)
declare void @may_throw()
declare i32 @personality(...)

define void @f(ptr %p, i1 %c) personality ptr @personality !dbg !3 {
entry:
  %t = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 4, i32 0), !dbg !5
    #dbg_value(%tile %t, !4, !DIExpression(), !5)
  invoke void @may_throw() to label %loop unwind label %caught
caught:
  %u = phi %tile [ undef, %entry ]
  %pad = landingpad { ptr, i32 } cleanup
  %v = select i1 %c, %tile %u, %tile %t
  call void @sme.tile_store.tsme.tile_f32t(%tile %v, ptr %p, i64 4, i32 0), !dbg !5
  resume { ptr, i32 } %pad
unreachable:
  %self = call %tile @sme.copy_tile.tsme.tile_f32t(%tile %self)
  br label %loop
loop:
  %same = phi %tile [ %t, %entry ], [ %same, %loop ], [ %self, %unreachable ]
  %unused = phi %tile [ poison, %entry ], [ %unused, %loop ], [ %t, %unreachable ]
  br i1 %c, label %loop, label %end
end:
  call void @sme.tile_store.tsme.tile_f32t(%tile %same, ptr %p, i64 4, i32 0), !dbg !5
  call void @sme.tile_store.tsme.tile_f32t(%tile poison, ptr %p, i64 4, i32 0), !dbg !5
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, type: !6, unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "t", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !DISubroutineType(types: !{})
"""


def test_exceptions_debug_records_poison_and_unreachable_code_are_lowered():
    result = dialectgen(
        "compile", "-", "--target=sme", "--emit=asm", stdin=AWKWARD.encode()
    )
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.count("st1w") == 3 * 4
    lowered = dialectgen("opt", "-", "-p", "lower-to-sme", stdin=AWKWARD.encode())
    assert lowered.exit_code == 0, lowered.stderr
    assert "sme.tile" not in lowered.stdout


def test_a_function_that_a_global_points_to_keeps_its_interface():
    text = f"{AWKWARD}@table = constant [1 x ptr] [ptr @f]".encode()
    result = dialectgen("opt", "-", "-p", "lower-to-sme{mode=streaming}", stdin=text)
    assert result.exit_code == 1
    assert "its address is taken" in result.stderr
