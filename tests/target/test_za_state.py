"""ZA belongs to one function at a time, and a caller gets its own back."""

import subprocess

import numpy as np
import pytest

from dialectgen.ir import parse_module
from dialectgen.target import ExecutionError, Program, compile_module
from dialectgen.target.codegen import lowering
from tests.support.tools import llvm_tool, qemu

LENGTHS = (128, 256, 512, 1024, 2048)
ALL = "<vscale x 16 x i1> splat (i1 true)"


def transfer(name, intrinsic):
    return f"""
    define void @{name}(ptr %data) noinline "aarch64_pstate_sm_enabled" "aarch64_inout_za" {{
    entry:
      %vscale = call i32 @llvm.vscale.i32()
      %side = mul i32 %vscale, 16
      br label %row
    row:
      %i = phi i32 [0, %entry], [%next, %row]
      %at = getelementptr <vscale x 16 x i8>, ptr %data, i32 %i
      call void @llvm.aarch64.sme.{intrinsic}.horiz({ALL}, ptr %at, i32 0, i32 %i)
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, %side
      br i1 %more, label %row, label %done
    done:
      ret void
    }}"""


def owner(name, body):
    return f"""
    define void @{name}(ptr %a, ptr %b, ptr %c) noinline nounwind
        "aarch64_pstate_sm_body" "aarch64_new_za" {{
      {body}
      ret void
    }}"""


def keeps_za_across(callee):
    return f"""
      call void @load(ptr %a)
      call void @{callee}(ptr %b, ptr %b, ptr %b)
      call void @store(ptr %c)"""


TEXT = "".join(
    [
        transfer("load", "ld1b"),
        transfer("store", "st1b"),
        owner("fresh", "call void @store(ptr %c)"),
        owner(
            "leaf",
            f"call void @llvm.aarch64.sme.ld1b.vert({ALL}, ptr %a, i32 0, i32 0)",
        ),
        owner("around_leaf", keeps_za_across("leaf")),
        owner("around_fresh", keeps_za_across("fresh")),
        owner("around_plain", keeps_za_across("plain")),
        """
        define void @plain(ptr %a, ptr %b, ptr %c) noinline {
          call void @around_leaf(ptr %a, ptr %b, ptr %c)
          ret void
        }""",
    ]
)


@pytest.fixture(scope="module")
def program(engine):
    with Program(TEXT, engine=engine) as loaded:
        yield loaded


def squares(svl):
    return np.random.default_rng(svl).integers(1, 256, (3, (svl // 8) ** 2), np.uint8)


@pytest.mark.parametrize("svl", LENGTHS)
@pytest.mark.parametrize("caller", ["around_leaf", "around_fresh", "around_plain"])
def test_a_caller_with_live_za_gets_it_back(program, caller, svl):
    a, b, c = squares(svl)
    program.call(caller, a, b, c, svl=svl)
    assert np.array_equal(a, c)
    assert b.any() == (caller != "around_fresh")


def test_a_function_that_shares_za_is_given_a_clear_one(program):
    a, b, _ = squares(512)
    program.call("load", a)
    program.call("store", b)
    assert not b.any()


def test_llvm_still_needs_the_frame_pointer(monkeypatch):
    qemu()
    monkeypatch.setattr(lowering, "_mend_attributes", lambda function, target: None)
    with Program(TEXT, engine="qemu") as program, pytest.raises(ExecutionError):
        program.call("around_leaf", *squares(512), timeout=0.5)


@pytest.mark.parametrize("target", ["sme", "sme2"])
def test_an_object_needs_only_the_three_routines(tmp_path, target):
    text = (
        TEXT
        + """
    declare void @dialectgen_print_signed(i64)
    define void @mixed(ptr %p, ptr %q, i64 %n) "aarch64_pstate_sm_body" "aarch64_new_za" {
      call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
      call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 %n, i1 false)
      call void @dialectgen_print_signed(i64 %n)
      ret void
    }
    define void @either() "aarch64_pstate_sm_compatible" {
      call void @dialectgen_print_signed(i64 1)
      ret void
    }"""
    )
    path = tmp_path / "kernel.o"
    path.write_bytes(compile_module(text, target=target, emit="obj"))
    listed = subprocess.check_output([llvm_tool("llvm-nm"), "-uj", path], text=True)
    assert set(listed.split()) <= {
        "__arm_get_current_vg",
        "__arm_tpidr2_restore",
        "__arm_tpidr2_save",
    }


@pytest.mark.parametrize("target", ["sme", "apple-m4"])
def test_no_sve_instruction_precedes_smstart(target):
    text = owner("k", "store <vscale x 4 x i32> splat (i32 1), ptr %a").replace(
        "nounwind", ""
    )
    before, found, _ = compile_module(
        parse_module(text), target=target, emit="asm"
    ).rpartition("smstart\tsm")
    assert found
    assert not any(
        word in before for word in ("\tcntd", "\trdvl", "\taddvl", "\tptrue")
    )
