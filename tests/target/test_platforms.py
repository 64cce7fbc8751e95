"""What systems, linkers and CPUs other than this one expect of our code."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.target import ExecutionError, Program, compile_module
from dialectgen.target.codegen.lowering import private_copy
from dialectgen.target.codegen.machine_code import generate_code
from dialectgen.target.machines import cpu
from dialectgen.target.machines.catalog import find_target
from dialectgen.target.run.selection import Choice, choices
from tests.support.commands import dialectgen
from tests.support.tools import ROOT, llvm_tool, qemu

MATMUL = (ROOT / "examples/matmul.ll").read_text()
FILL = """define void @NAME(ptr %p, i64 %n) "aarch64_pstate_sm_enabled" {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 %n, i1 0)
  ret void
}"""
PRINT = """
@number = internal global i32 5
declare void @matrix.print.i32(i32, ptr, i64, i64, i64)
define i32 @main() "aarch64_new_za" {
  call void @llvm.aarch64.sme.zero(i32 255)
  call void @matrix.print.i32(i32 poison, ptr @number, i64 1, i64 1, i64 1)
  ret i32 0
}
"""


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tool(name, *arguments):
    return subprocess.check_output([llvm_tool(name), *arguments], text=True)


def saved(name, text, target):
    Path(name).write_bytes(compile_module(text, target=target, emit="obj"))
    return name


@pytest.mark.parametrize("callee", ["matmul_f32", "buffer", "argument"])
def test_a_large_frame_stops_at_a_guard_of_one_page(callee):
    qemu()
    text = f"""{MATMUL}
declare i32 @dialectgen_os_mprotect(ptr, i64, i32)
define void @buffer(i64, i64, i64, ptr %out, ptr, ptr) {{
  %bytes = alloca [200000 x i8]
  store volatile ptr %bytes, ptr %out
  ret void
}}
define void @take(ptr byval([100000 x i8]) %copy) noinline optnone {{
  ret void
}}
define void @argument(i64, i64, i64, ptr %source, ptr, ptr) {{
  call void @take(ptr byval([100000 x i8]) %source)
  ret void
}}
define void @go(ptr %all, ptr %a, ptr %b, ptr %c) noinline optnone "frame-pointer"="all" {{
  %guard = getelementptr i8, ptr %all, i64 1048576
  call i32 @dialectgen_os_mprotect(ptr %guard, i64 4096, i32 0)
  %top = getelementptr i8, ptr %guard, i64 16384
  %old = call ptr @llvm.stacksave()
  call void @llvm.stackrestore(ptr %top)
  call void @{callee}(i64 16, i64 16, i64 2048, ptr %a, ptr %b, ptr %c) noinline
  call void @llvm.stackrestore(ptr %old)
  ret void
}}"""
    memory, a = np.zeros(1048576 + 16384, "u1"), np.ones((16, 2048), "f")
    with (
        Program(text, engine="qemu", target="sme2") as program,
        pytest.raises(
            ExecutionError, match=r"faulted at byte 10(4[89]|5[0-2])\d\d\d of"
        ),
    ):
        program.call("go", memory, a, a.copy(), np.zeros((16, 16), "f"))


def test_a_frame_of_spills_is_probed():
    text = """declare void @g()
define void @f(ptr %p) {
  %v = load volatile <1024 x i64>, ptr %p
  call void @g()
  store volatile <1024 x i64> %v, ptr %p
  ret void
}"""
    assert "xzr, [sp]" in compile_module(text, target="neon", emit="asm")


def test_two_objects_with_the_same_routines_link():
    def pair(target):
        return [saved(f"{n}.o", FILL.replace("NAME", n), target) for n in "ab"]

    version = "-platform_version", "macos", "15.0", "15.0"
    tool("ld64.lld", "-arch", "arm64", *version, "-dylib", *pair("apple-m4"), "-o", "x")
    assert tool("llvm-nm", "-gj", "--defined-only", "x").split() == ["_a", "_b"]
    tool("ld.lld", "-shared", "-z", "defs", *pair("sme"), "-o", "x")
    assert tool("llvm-nm", "-Dj", "x").split() == ["a", "b"]


@pytest.mark.parametrize("target", ["sme", "sme2", "neon"])
@pytest.mark.parametrize("text", [MATMUL, (ROOT / "examples/ger.ll").read_text()])
def test_an_object_needs_no_runtime_library_and_keeps_bti_on(target, text):
    saved("a.o", text, target)
    assert "__arm" not in tool("llvm-nm", "-u", "a.o")
    assert "aarch64 feature: BTI" in tool("llvm-readelf", "-n", "a.o")
    assert "FDE" in tool("llvm-dwarfdump", "--eh-frame", "a.o")


def test_the_abi_routines_run_without_sme():
    qemu()
    text = """
define i32 @plain() noinline optnone { ret i32 7 }
define i32 @either() noinline "aarch64_pstate_sm_compatible" {
  %r = call i32 @plain()
  ret i32 %r
}"""
    with Program(text, engine="qemu", target="neon") as program:
        assert program.call("either") == 7


@pytest.mark.parametrize("target", ["sme", "sme2"])
def test_an_agnostic_function_keeps_its_callers_za(target):
    qemu()
    text = """
define void @clobber() noinline "aarch64_new_za" {
  call void @llvm.aarch64.sme.zero(i32 255)
  ret void
}
define void @agnostic() noinline "aarch64_za_state_agnostic" {
  call void @clobber()
  ret void
}
define void @keep(ptr %from, ptr %to) "aarch64_new_za" {
  call void @llvm.aarch64.sme.ldr(i32 63, ptr %from, i32 0)
  call void @agnostic()
  call void @llvm.aarch64.sme.str(i32 63, ptr %to, i32 0)
  ret void
}"""
    row, back = np.arange(64, dtype="u1"), np.zeros(64, "u1")
    with Program(text, engine="qemu", target=target) as program:
        program.call("keep", row, back)
    assert (back == row).all()
    assert tool("llvm-nm", "-u", saved("a.o", text, target)) == ""


def test_mach_o_code_for_the_jit_reaches_a_far_library():
    text = "declare void @far()\ndefine void @f() {\n call void @far()\n ret void\n}"
    load = """
from llvmlite import binding as b
b.initialize_all_targets(); b.initialize_all_asmprinters()
for name in "far", "_far":
    b.add_symbol(name, 1 << 40)
machine = b.Target.from_default_triple().create_target_machine()
empty = b.parse_assembly("")
engine = b.create_mcjit_compiler(empty, machine)
engine.remove_module(empty)
engine.add_object_file("a.o")
engine.finalize_object()
"""

    def complaint(target):
        Path("a.o").write_bytes(generate_code(private_copy(text), target, "obj"))
        command = [sys.executable, "-c", load]
        return subprocess.run(command, capture_output=True, check=False).stderr

    assert b"out of range" in complaint(find_target("apple-m4"))
    assert complaint(find_target("apple-m4").for_jit()) == b""


def test_auto_emulates_only_what_the_cpu_lacks(monkeypatch):
    """On a CPU like Arm's C1, which has no 64-bit tiles. QEMU stands in for it."""
    emulator = choices("qemu", None, "")[0].qemu if qemu() else None
    make, used = Choice.make, []

    def stand_in(choice, build):
        engine = make(choice._replace(qemu=emulator), build)
        used.append(choice.name)
        return engine

    monkeypatch.setattr(cpu, "features", lambda: frozenset({"neon", "sme", "sme2"}))
    monkeypatch.setattr(Choice, "make", stand_in)
    doubles = MATMUL.replace("f32", "f64").replace("float", "double")
    for text, name, kind in (MATMUL, "matmul_f32", "f"), (doubles, "matmul_f64", "d"):
        a, c = np.ones((3, 3), kind), np.zeros((3, 3), kind)
        with Program(text) as program:
            program.call(name, 3, 3, 3, a, a, c)
        assert (c == 3).all()
    assert used == ["native", "host"]
    with pytest.raises(DiagnosticError, match=r"<string>:\d+:3: error"):
        Program(doubles, engine="native")


@pytest.mark.parametrize("command", ["run", "compile"])
def test_windows_is_told_to_use_wsl(command):
    start = """
import mmap, signal, sys
import click, llvmlite.ir, subprocess, tempfile, ctypes
for name in "SIGTRAP", "SIGKILL", "SIGBUS", "SIGCHLD", "SIGPIPE":
    delattr(signal, name)
del mmap.PROT_READ, mmap.PROT_WRITE
sys.modules["fcntl"] = sys.modules["resource"] = None
import dialectgen.ir.llvm.backend as backend
backend.sys = type("sys", (), {"platform": "win32"})
from dialectgen.cli.main import main
main()
"""

    def run(*arguments):
        words = [sys.executable, "-c", start, command, *arguments]
        return subprocess.run(words, capture_output=True, text=True, check=False)

    assert "--target" in run("--help").stdout
    done = run("in.ll", "--target", "sme")
    assert (done.returncode, "WSL" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "name",
    [
        "dialectgen_print_char",
        "dialectgen_print_flush",
        "dialectgen_call",
        "dialectgen_serve",
        "dialectgen_os_write",
        "dialectgen.za",
        "_start",
        "memcpy",
        "__arm_tpidr2_save",
    ],
)
@pytest.mark.parametrize("linkage", ["internal", ""])
def test_no_added_symbol_takes_a_users_variable(engine, name, linkage):
    text = PRINT.replace("internal", linkage).replace("number", name)
    run = dialectgen("run", "-", "--engine", engine, stdin=text)
    refusal = f"<stdin>:2:1: error: @{name} has a name that"
    assert run.stdout == "5\n" or (run.exit_code == 1 and refusal in run.stderr)


def test_printing_does_not_call_a_users_function():
    text = PRINT + "define internal void @dialectgen_print_char(i32) { ret void }"
    with pytest.raises(DiagnosticError, match="@dialectgen_print_char has a name"):
        compile_module(text, target="sme", emit="obj")


def test_ir_that_carries_our_routines_compiles_again():
    text = compile_module(PRINT, target="sme", emit="llvm")
    Path("program").write_bytes(compile_module(text, target="sme", emit="exe"))
    Path("program").chmod(0o700)
    assert subprocess.check_output([qemu(), "-cpu", "max", "program"]) == b"5\n"


def test_an_array_whose_layout_a_pointer_cannot_tell_is_refused():
    w, c = np.arange(6, dtype="f").reshape(3, 2), np.zeros((2, 3), "f")
    with Program(MATMUL, engine="host") as program:
        for b in w.T, np.ones((2, 6), "f")[:, ::2], np.broadcast_to(w[0, 0], (2, 3)):
            with pytest.raises(ValueError, match="ascontiguousarray"):
                program.call("matmul_f32", 2, 3, 2, np.eye(2, dtype="f"), b, c)
