"""What defs/ says of the intrinsics agrees with LLVM, and the passes act on it."""

import pytest
from llvmlite import ir

from dialectgen import tablegen
from dialectgen.diagnostics import DiagnosticError
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.passes import AllocateTiles, EnableStreaming, LowerToSme
from dialectgen.passes.sme.allocation.places import allocated_place
from dialectgen.passes.sme.attributes import is_streaming
from dialectgen.passes.sme.facts import INTRINSICS, intrinsic_needs
from dialectgen.passes.sme.tiles import is_tile
from dialectgen.runtime import parse_module
from dialectgen.target import compile_module
from oracles.matmul_cases import KINDS, kernel_module
from tests.support.tools import llvm_include_dir

TILE = """%t = type target("sme.tile", i32)
declare %t @sme.tile_load.tsme.tile_i32t(ptr, i64, i32)
declare void @sme.tile_store.tsme.tile_i32t(%t, ptr, i64, i32)
"""
LOAD = "%x{} = call %t @sme.tile_load.tsme.tile_i32t(ptr %p, i64 16, i32 0)\n"
STORE = "call void @sme.tile_store.tsme.tile_i32t(%t %x{}, ptr %p, i64 16, i32 0)\n"
MASK, WORDS = "<vscale x 4 x i1> poison", "<vscale x 4 x i32> poison"


def function_of(body: str) -> ir.Function:
    module = parse_module(f"{TILE}define void @f(ptr %p) {{\n{body}\nret void\n}}")
    function = module.globals["f"]
    assert isinstance(function, ir.Function)
    return function


def test_each_behaviour_has_one_intrinsic() -> None:
    assert len(set(INTRINSICS.values())) == len(INTRINSICS)


def test_za_is_needed_wherever_llvm_says_that_it_is_touched() -> None:
    """LLVM models both ZA and the register ZT0 as inaccessible memory."""
    folder = llvm_include_dir()
    records = tablegen.load(
        folder / "llvm/IR/Intrinsics.td", include_dirs=[str(folder)]
    )
    names = [name for name in records.defs if name.startswith("int_aarch64_sme_")]
    assert len(names) > 400
    for name in names:
        properties = "".join(map(str, records.defs[name].records("IntrProperties")))
        touches = "Inaccessible" in properties and "_zt" not in name
        need = intrinsic_needs(name.replace("int_", "llvm.", 1).replace("_", "."))
        if "tpidr2" not in name:
            assert (need.za or need.switches_za) == touches, name


@pytest.mark.parametrize(
    "call",
    [
        f"@llvm.aarch64.sme.addha.nxv4i32(i32 0, {MASK}, {MASK}, {WORDS})",
        "@llvm.aarch64.sme.ldr(i32 0, ptr %p, i32 0)",
        "@llvm.aarch64.sme.zero.za64.vg1x2(i32 0)",
        "@llvm.aarch64.sme.za.disable()",
        'asm sideeffect "", "~{za}"()',
        'asm sideeffect "", "~{ZA}"()',
        'asm sideeffect "", "~{zas0}"()',
    ],
)
def test_nothing_else_may_touch_za_while_a_tile_is_live(call: str) -> None:
    function = function_of(f"{LOAD.format(0)}call void {call}\n{STORE.format(0)}")
    with pytest.raises(DiagnosticError, match="uses ZA directly"):
        LowerToSme(sme2=True).run(function.module)


@pytest.mark.parametrize(
    "instruction",
    [
        "getelementptr <vscale x 4 x float>, ptr %p, i64 1",
        "getelementptr [2 x <vscale x 4 x float>], ptr %p, i64 1",
        "alloca <vscale x 4 x float>",
    ],
)
def test_a_scalable_type_anywhere_needs_streaming(instruction: str) -> None:
    function = function_of(f"%q = {instruction}")
    EnableStreaming().run(function.module)
    assert is_streaming(function)


@pytest.mark.parametrize("window", [8, 300])
def test_a_crowd_of_tiles_never_shares_a_place(window: int) -> None:
    steps = range(300 + window)
    body = (
        LOAD.format(n) * (n < 300) + STORE.format(n - window) * (n >= window)
        for n in steps
    )
    function = function_of("".join(body))
    AllocateTiles().run(function.module)
    places = [allocated_place(t) for t in instructions_in(function) if is_tile(t)]
    assert sum(not place.spilled for place in places) >= 4
    for first in range(300):
        together = places[first : first + window + 1]
        assert len(set(together)) == len(together)


@pytest.mark.parametrize(("kind", "feature"), [("f64", "f64f64"), ("i16", "i16i64")])
def test_wide_sums_name_their_feature(kind: str, feature: str) -> None:
    with pytest.raises(DiagnosticError, match=rf"needs \+sme-{feature}"):
        compile_module(
            kernel_module(KINDS[kind]),
            target="sme",
            emit="asm",
            features=f"-sme-{feature}",
        )
