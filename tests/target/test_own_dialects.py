"""Compiling a user's dialect, for this CPU and for others."""

import ctypes
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.ir import TargetType, parse_module
from dialectgen.rewrite import Pass, Rewriter, register_lowering
from dialectgen.rewrite.passes import lowerings
from dialectgen.target import Program, compile_module
from tests.support.commands import dialectgen
from tests.support.tools import ROOT, llvm_tool

DEFS = """
include "dialectgen/Dialect.td"
def Own : Dialect { let name = "own"; }
def TwiceOp : Op<Own, "twice", [Memory<[]>, NoUnwind, WillReturn]> {
  let arguments = (ins I32:$x);
  let results = (outs I32:$result);
}
"""
PASSES = """
import own
from dialectgen.rewrite import *

@register_pass
class Lower(Pass):
    name = "lower-own"

    def run(self, module):
        def lower(op: own.TwiceOp, rw: Rewriter):
            return rw.add(op.x, op.x)

        apply_patterns(module, [lower])
"""
MAIN = """declare i32 @own.twice(i32)
define i32 @main() {
  %r = call i32 @own.twice(i32 21)
  ret i32 %r
}
"""
LOOP = """
define void @double_all(ptr noalias %data, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr float, ptr %data, i64 %i
  %x = load float, ptr %at
  %y = fadd float %x, %x
  store float %y, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
"""


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lowerings, "_lowerings", dict(lowerings._lowerings))
    Path("own.td").write_text(DEFS)
    Path("in.ll").write_text(MAIN)


def command(*arguments, passes=PASSES):
    """In a process of its own, since loading is for good."""
    Path("lowering.py").write_text(passes)
    words = "dialectgen", *arguments, "--defs", "own.td", "--load", "lowering.py"
    return subprocess.run(
        [sys.executable, "-m", *words], capture_output=True, text=True, check=False
    )


def test_run_takes_passes_or_a_registered_lowering():
    assert (
        command("run", "in.ll", "--target", "host", "-p", "lower-own").returncode == 42
    )
    registered = PASSES + "register_lowering(own.DIALECT, 'lower-own')"
    assert command("run", "in.ll", passes=registered).returncode == 42


def test_an_op_that_nothing_lowers_is_refused_at_its_call():
    done = command("compile", "in.ll", "--target", "host")
    assert (done.returncode, done.stdout) == (1, "")
    assert "in.ll:3:3: error: own.twice has no lowering for host" in done.stderr


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("define %t @f(%t %x) { ret %t %x }", "2:1"),
        (
            "define void @f([2 x {i8, %t}] %x) { call void @f([2 x {i8, %t}] %x) ret void }",
            "2:1",
        ),
        (
            "declare void @g(%t)\ndefine void @f() {\n call void @g(%t poison) ret void }",
            "4:2",
        ),
    ],
)
def test_a_type_without_ops_is_lowered_or_else_refused_at_its_use(text, place):
    class Lower(Pass):
        def run(self, module):
            Rewriter().convert_types(
                module, lambda t: ir.IntType(8) if isinstance(t, TargetType) else None
            )

    text = f'%t = type target("own.box", 3)\n{text}'
    said = f'{place}: error: target("own.box", 3) has no lowering for host'
    with pytest.raises(DiagnosticError, match=re.escape(said)):
        compile_module(text, target="host", emit="obj", opt_level=0)
    register_lowering("own", [Lower()])
    assert "own.box" not in compile_module(text, target="host", emit="llvm")


@pytest.mark.parametrize(
    "text",
    [
        "@g = external global %t",
        "@g = global %t poison",
        "define void @f() { %p = alloca %t ret void }",
        "define void @f(ptr %p) { %x = load %t, ptr %p ret void }",
    ],
)
def test_a_type_in_memory_is_explained(text):
    with pytest.raises(DiagnosticError, match=r":2:.*cannot be in memory"):
        parse_module(f'%t = type target("own.box")\n{text}')


def test_what_only_looks_like_an_op_gets_a_warning():
    text = MAIN.replace("own.", "unheard.")
    run = dialectgen("compile", "-", "--target", "gfx1100", stdin=text)
    assert run.exit_code == 0
    assert "warning: @unheard.twice looks like an op" in run.stderr
    with pytest.warns(UserWarning, match="unheard.twice"):
        compile_module(text, target="neon", emit="obj")


def test_a_misspelt_op_of_a_loaded_dialect_is_refused():
    with pytest.raises(DiagnosticError, match=r"@matrix\.twice is no op"):
        compile_module(MAIN.replace("own.", "matrix."), target="neon", emit="obj")


def test_lowerings_run_by_target_and_fallbacks_last():
    ran = []

    class Record(Pass):
        def __init__(self, label):
            self.label = label

        def run(self, module):
            ran.append(self.label)

    register_lowering("matrix", [Record("fallback")], fallback=True)
    register_lowering("matrix", [Record("any")])
    register_lowering("matrix", [Record("neon")], target="neon")
    register_lowering("sme", [Record("unused")])
    text = (ROOT / "examples/matmul.ll").read_text()
    for target in "neon", "host":
        compile_module(text, target=target, emit="header")
    assert ran == ["neon", "fallback", "any", "fallback"]


@pytest.mark.parametrize("target", ["host", "neon", "sme", "apple-m4"])
def test_a_users_loop_is_vectorised(target):
    assert re.search(
        r"fadd <\d+ x float>", compile_module(LOOP, target=target, emit="llvm")
    )


def test_the_host_has_its_own_intrinsics():
    arm = "define i32 @f(i32 %x) {\n %r = call i32 @llvm.aarch64.cls(i32 %x)\n ret i32 %r\n}"
    x86 = """define i32 @f(i32 %x) {
  %v = insertelement <4 x i32> zeroinitializer, i32 %x, i32 0
  %bytes = bitcast <4 x i32> %v to <16 x i8>
  %sums = call <2 x i64> @llvm.x86.sse2.psad.bw(<16 x i8> %bytes, <16 x i8> zeroinitializer)
  %sum = extractelement <2 x i64> %sums, i32 0
  %r = trunc i64 %sum to i32
  ret i32 %r
}"""
    own, foreign = (x86, arm) if platform.machine() == "x86_64" else (arm, x86)
    with Program(own, target="host") as program:
        assert program.call("f", 0x0114) == (21 if own is x86 else 22)
    with pytest.raises(DiagnosticError, match="is not an intrinsic of host"):
        Program(foreign, target="host")


def test_c_calls_an_object_through_its_header():
    text = LOOP + (ROOT / "examples/matmul.ll").read_text()
    text += """
define i32 @int(i32 %x) { ret i32 %x }
define i64 @widen(i8 %x, i32 %class, i1 zeroext %"*/") {
  %r = sext i8 %x to i64
  ret i64 %r
}
define <4 x i32> @vector() { ret <4 x i32> zeroinitializer }
"""
    Path("k.h").write_text(compile_module(text, target="host", emit="header"))
    Path("k.o").write_bytes(compile_module(text, target="host", emit="obj"))
    Path("use.c").write_text("""#include "k.h"
int use(void) {
  float a[] = {1, 2}, c;
  double_all(a, 2);
  matmul_f32(1, 1, 2, a, a, &c);
  return c + widen(-3, 0, true);
}""")
    clang = llvm_tool("clang"), "-Wall", "-Werror"
    subprocess.run([*clang, "-xc++", "-fsyntax-only", "use.c"], check=True)
    subprocess.run(
        [*clang, "-shared", "-fPIC", "use.c", "k.o", "-o", "k.so"], check=True
    )
    assert ctypes.CDLL(str(Path("k.so").absolute())).use() == 17
    assert "vector is left out" in Path("k.h").read_text()


def test_the_header_names_streaming_interfaces():
    text = (
        'define void @f() "aarch64_pstate_sm_enabled" "aarch64_inout_za" { ret void }'
    )
    Path("k.h").write_text(compile_module(text, target="sme", emit="header"))
    Path("use.c").write_text('#include "k.h"\n__arm_new("za") void g(void) { f(); }')
    flags = "--target=aarch64-linux-gnu", "-march=armv9-a+sme", "-ffreestanding"
    code = subprocess.check_output([llvm_tool("clang"), *flags, "-S", "use.c", "-o-"])
    assert re.search(rb"smstart\s+sm", code)


def test_the_header_leaves_out_a_result_that_macos_takes_as_extended():
    text = """define i8 @bare(i8 %x) { ret i8 %x }
    define signext i16 @wide(i16 %x) { ret i16 %x }"""
    apple = compile_module(text, target="apple-m4", emit="header")
    assert "bare is left out" in apple and "int16_t wide(" in apple
    assert "int8_t bare(" in compile_module(text, target="neon", emit="header")
