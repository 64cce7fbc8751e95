"""The simulator follows the lane rules, and refuses what it cannot vouch for."""

import numpy as np
import pytest
from llvmlite import binding

from tests.coopmatrix.llvm_text import RefusedError
from tests.coopmatrix.simulator import Pointer, Wave

LANE = np.arange(64, dtype=np.uint32)


def run(body, size=64):
    """Runs a body that makes `%r` from the lane's number `%l` and a buffer `%p`."""
    text = f"define i32 @f(i32 %l, ptr %p) {{\n{body}\nret i32 %r\n}}\ndeclare i32 @g()"
    memory = np.arange(64, dtype=np.uint32)
    return Wave(text, size).run("f", LANE[:size], Pointer(memory, 32))[:, 0]


def call(name, operands):
    return f"%r = call i32 @llvm.amdgcn.{name}({operands})"


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("mbcnt.lo", "i32 -1, i32 0", np.minimum(LANE, 32)),
        ("mbcnt.hi", "i32 -1, i32 5", np.maximum(LANE, 32) - 27),
        ("permlane64", "i32 %l", np.roll(LANE, 32)),
        (
            "permlanex16",
            "i32 0, i32 %l, i32 u0x33333333, i32 u0x99999999, i1 0, i1 0",
            np.repeat([19, 25, 3, 9, 51, 57, 35, 41], 8),
        ),
        (
            "update.dpp",
            "i32 99, i32 %l, i32 u0x165, i32 1, i32 5, i1 0",
            [5, 4, 7, 6, 99, 99, 99, 99, 13, 12, 15, 14] + [99] * 52,
        ),
        (
            "update.dpp",
            "i32 99, i32 %l, i32 u0x1B, i32 15, i32 15, i1 0",
            LANE.reshape(-1, 4)[:, ::-1].ravel(),
        ),
    ],
)
def test_lane_rules(name, operands, expected):
    np.testing.assert_array_equal(run(call(name, operands)), expected)


def test_perm_agrees_with_llvms_constant_folder():
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine()
    for selector in (0x03020100, 0x04070502, 0x0B0A0908, 0xFF0D0C06):
        body = call("perm", f"i32 u0x81227344, i32 u0x1596A738, i32 {selector}")
        module = binding.parse_assembly(f"define i32 @f() {{\n{body}\nret i32 %r\n}}")
        builder = binding.create_pass_builder(machine, binding.PipelineTuningOptions(1))
        builder.getModulePassManager().run(module, builder)
        assert f"ret i32 {run(body).view(np.int32)[0]}\n" in str(module)


@pytest.mark.parametrize(
    "body",
    [
        "%r = sub nuw i32 %l, 64",
        "%r = add nsw i32 %l, 2147483647",
        "%r = or disjoint i32 %l, 63",
        "%r = shl i32 %l, 32",
    ],
)
def test_poison_is_noise(body):
    assert (run(body) >> 8 != run(body)[1] >> 8).sum() > 50


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("%r = call i32 @g()", "call to g"),
        (call("readfirstlane", "i32 %l"), "readfirstlane"),
        (call("update.dpp", "i32 0, i32 %l, i32 257, i32 15, i32 15, i1 0"), "0x101"),
        ("%s = alloca i32\n%r = load i32, ptr %s", "instruction alloca"),
        ("%r = udiv i32 1, %l", "division by zero"),
        ("%q = getelementptr i32, ptr %p, i32 %l\n%r = load i32, ptr %q", "outside"),
        (
            "%q = getelementptr nuw i32, ptr %p, i32 -1\n%r = load i32, ptr %q",
            "uniform",
        ),
        ("%q = getelementptr i8, ptr %p, i32 1\n%r = load i32, ptr %q", "misaligned"),
        ("store i32 %l, ptr %p\n%r = add i32 0, 0", "different values"),
        (
            (
                "%r = add i32 0, 0\n%c = icmp eq i32 %l, 0\n"
                "br i1 %c, label %a, label %b\na:\nbr label %b\nb:"
            ),
            "uniform",
        ),
        (
            (
                "%a = insertelement <4 x i32> zeroinitializer, i32 %l, i32 0\n"
                "%d = call <4 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(i1 0, <4 x i32> %a, "
                "i1 0, <4 x i32> %a, <4 x i32> %a, i1 0)\n"
                "%r = extractelement <4 x i32> %d, i32 0"
            ),
            "different copies",
        ),
    ],
)
def test_refusals(body, reason):
    with pytest.raises(RefusedError, match=reason):
        run(body)
