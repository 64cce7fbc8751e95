"""Reading and printing gives a module that LLVM prints identically, value names aside."""

import re
import subprocess
from pathlib import Path

import pytest
from llvmlite import binding, ir

from dialectgen.ir import format_module, parse_module, read_module, source_span
from dialectgen.ir.core.opcodes import BINARY, CASTS, OPCODES
from tests.support.tools import llvm_tool

SAMPLES = Path(__file__).with_name("samples")
LINUX = ("--target=x86_64-linux-gnu",)
ARM = ("--target=aarch64-linux-gnu", "-march=armv9-a+sme2+bf16")
PROGRAMS = {
    "c": ("general.c", *LINUX),
    "c-arm": ("general.c", *ARM, "-fno-discard-value-names", "-ffast-math", "-w"),
    "c++": ("classes.cpp", *LINUX),
    "c++-windows": ("classes.cpp", "--target=x86_64-windows-msvc", "-std=c++17"),
    "sve-sme": ("scalable.c", *ARM),
}


def comparable(text):
    """Without comments, and with the reader's `%.5` as LLVM's `%5`."""
    text = re.sub(r"(?m)^; ModuleID.*\n| +; (preds|No pred).*", "", text)
    text = text.replace('source_filename = "<string>"\n', "")
    text = re.sub(r"(?m)(^|[%@])\.(\d+)\b", r"\1\2", text)
    return re.sub(r"\{\n\d+:\n", "{\n", text).strip().split("\n")


def llvm_print(text):
    return str(binding.parse_assembly(text, binding.create_context()))


def assert_round_trip(text):
    module, expected = parse_module(text), llvm_print(text)
    assert comparable(llvm_print(str(module))) == comparable(expected)


def instructions(module):
    blocks = (block for function in module.functions for block in function.blocks)
    return [instruction for block in blocks for instruction in block.instructions]


def compile_to(kind, name, *options):
    command = [llvm_tool("clang"), "-ffreestanding", "-emit-llvm", kind, "-o", "-"]
    return subprocess.check_output([*command, name, *options], cwd=SAMPLES)


@pytest.mark.parametrize("name", ["globals.ll", "instructions.ll"])
def test_every_kind_of_syntax(name):
    assert_round_trip((SAMPLES / name).read_text())


@pytest.mark.parametrize("name", ["globals.ll", "instructions.ll"])
def test_format_module_gives_llvms_own_text_with_its_numbers(name):
    text = (SAMPLES / name).read_text()
    formatted = format_module(parse_module(text))
    heading = llvm_print(text).removesuffix(formatted).strip().splitlines()
    assert all("<string>" in line for line in heading)


def test_the_sample_holds_every_opcode_that_needs_its_own_code():
    found = instructions(read_module(SAMPLES / "instructions.ll"))
    opcodes = {instruction.opname.split()[0] for instruction in found}
    assert OPCODES - opcodes <= BINARY | CASTS | {"indirectbr"}


def test_debug_records_and_a_struct_that_only_metadata_uses():
    text = (SAMPLES / "debug.ll").read_text()
    assert "%hidden = type" not in llvm_print(text)
    assert_round_trip(text)
    bitcode = binding.parse_assembly(text, binding.create_context()).as_bitcode()
    for content in (text, bitcode):
        module = parse_module(content)
        assert module.context.identified_types["deeper"].elements == (ir.IntType(8),)
        assert "%hidden = type { i32, %deeper }" in format_module(module)


@pytest.mark.parametrize("level", ["-O0 -g", "-O2", "-O2 -g"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_what_clang_makes(program, level):
    text = compile_to("-S", *PROGRAMS[program], *level.split()).decode()
    assert_round_trip(text)
    for instruction in instructions(parse_module(text)):
        written = source_span(instruction).text
        assert instruction.opname.split()[0] in written
        result = re.match(r"%\.?(\S+) =|", written)[1] or ""
        assert instruction.name.removeprefix(".").startswith(result)


def test_bitcode_gives_what_its_text_gives(tmp_path):
    path = tmp_path / "classes.bc"
    path.write_bytes(compile_to("-c", *PROGRAMS["c++"], "-O1", "-g"))
    text = subprocess.check_output([llvm_tool("llvm-dis"), path, "-o", "-"], text=True)
    module = read_module(path)
    assert comparable(format_module(module)) == comparable(llvm_print(text))
    assert source_span(module.functions[0]) is None


def test_a_module_that_was_printed_reads_back_the_same():
    for path in SAMPLES.glob("*.ll"):
        once = format_module(read_module(path))
        assert format_module(parse_module(str(read_module(path)))) == once


def test_a_comment_that_llvm_adds_to_an_instruction():
    assert_round_trip("""
        declare void @f()
        define ptr addrspace(1) @g(ptr addrspace(1) %p) gc "statepoint-example" {
          %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
              i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0)
              [ "gc-live"(ptr addrspace(1) %p) ]
          %q = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
          ret ptr addrspace(1) %q
        }""")


def test_numbers_too_long_for_python_to_convert():
    assert_round_trip(f"@a = global i20000 -{'7' * 5000}")


def test_functions_in_a_program_address_space():
    assert_round_trip("""
        target datalayout = "P1"
        declare void @far() addrspace(0)
        define void @near(ptr addrspace(1) %f) {
          call addrspace(0) void @far()
          call void %f()
          call void @near(ptr addrspace(1) @near)
          ret void
        }""")
