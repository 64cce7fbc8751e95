"""`dialectgen compile` and `run`, with LLVM's own tools reading what they write."""

import subprocess
from pathlib import Path

import pytest

from tests.support.commands import dialectgen
from tests.support.tools import ROOT, llvm_tool, qemu

MATMUL, GER = ROOT / "examples/matmul.ll", ROOT / "examples/ger.ll"
# It calls through a pointer, which BTI allows only if there is a landing pad.
C_PROGRAM = """
void matmul_f32(long m, long n, long k, const float *a, const float *b, float *c);
static __typeof__(matmul_f32) *volatile kernel = matmul_f32;
static float a[] = {1, 2, 3, 4, 5, 6}, b[] = {1, 0, 2, 1, 0, 3}, c[4];
void _start(void) {
  kernel(2, 2, 3, a, b, c);
  register long status __asm__("x0") = c[0] + 2 * c[1] + 3 * c[2] + 4 * c[3];
  __asm__ volatile("mov x8, #93; svc #0" : : "r"(status));
}
"""


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compiled(source, target, emit, output="out"):
    run = dialectgen(
        "compile", source, "--target", target, "--emit", emit, "-o", output
    )
    assert (run.exit_code, run.output) == (0, "")
    return output


def tool(name, *arguments):
    return subprocess.check_output([llvm_tool(name), *arguments], text=True)


@pytest.mark.parametrize("target", ["sme", "sme2", "neon"])
def test_an_object_links_into_a_c_program(target):
    Path("main.c").write_text(C_PROGRAM)
    tool(
        "clang",
        "--target=aarch64-linux-gnu",
        "-mbranch-protection=bti",
        "-O1",
        "-c",
        "main.c",
    )
    tool(
        "ld.lld",
        "-z",
        "bti-report=error",
        "main.o",
        compiled(MATMUL, target, "obj"),
        "-o",
        "program",
    )
    run = subprocess.run([qemu(), "-cpu", "max", "program"], check=False)
    assert run.returncode == 5 + 2 * 11 + 3 * 14 + 4 * 23


def test_an_object_for_apple_is_mach_o():
    listing = tool(
        "llvm-objdump", "-d", "--mattr=+all", compiled(MATMUL, "apple-m4", "obj")
    )
    assert "file format mach-o arm64" in listing
    assert "fmopa" in listing
    assert "T _matmul_f32" in tool("llvm-nm", "out")


def test_llvms_tools_take_the_ir_and_the_assembly():
    tool("llc", compiled(MATMUL, "sme2", "llvm", "out.ll"), "-o", "theirs.s")
    assert "fmopa" in Path("theirs.s").read_text()
    transpose = ROOT / "examples/transpose.ll"
    assert "v_perm_b32" in tool(
        "llc", compiled(transpose, "gfx1100", "llvm"), "-o", "-"
    )
    features = "-mattr=+sme2,+sme-f64f64,+sme-i16i64"
    assembly = compiled(MATMUL, "sme2", "asm")
    assert "smstart" in tool("llvm-mc", "-triple=aarch64", features, assembly)


@pytest.mark.parametrize("svl_bytes", [16, 256])
def test_an_executable_needs_nothing_else(svl_bytes):
    cpu = f"max,sme-default-vector-length={svl_bytes}"
    command = [qemu(), "-cpu", cpu, compiled(GER, "sme", "exe")]
    assert subprocess.check_output(command, text=True) == "1\n"


def test_a_failure_leaves_the_old_output():
    Path("out").write_text("old")
    run = dialectgen(
        "compile", GER, "--target", "apple-m4", "--emit", "exe", "-o", "out"
    )
    assert run.exit_code == 1
    assert "clang -arch arm64 out.o -o out" in run.stderr
    assert [(p.name, p.read_text()) for p in Path().iterdir()] == [("out", "old")]


def test_run_exits_with_what_main_returns(engine):
    text = "define i32 @main() { ret i32 7 }"
    assert dialectgen("run", "-", "--engine", engine, stdin=text).exit_code == 7


def test_an_old_qemu_is_refused_only_for_what_it_gets_wrong(monkeypatch, tmp_path):
    old = tmp_path / "old-qemu"
    old.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && exec echo qemu-aarch64 version 7.2.0\n'
        f'exec "{qemu()}" "$@"\n'
    )
    old.chmod(0o755)
    monkeypatch.setenv("DIALECTGEN_QEMU", str(old))
    assert dialectgen("run", GER, "--engine", "qemu").stdout == "1\n"
    run = dialectgen("run", GER, "--engine", "qemu", "--target", "sme2")
    assert "QEMU 7.2 has no SME2" in run.stderr
    bytes_ = GER.read_text().replace("matmul.f32(float", "matmul.i8(i8")
    run = dialectgen("run", "-", "--engine", "qemu", stdin=bytes_)
    assert (run.exit_code, run.stdout) == (1, "")
    assert "cannot be trusted with the outer products of i8" in run.stderr
