"""LLVM's own passes in our pipelines."""

import subprocess

import pytest
from llvmlite import binding, ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.dialects import matrix
from dialectgen.ir import format_module, source_span, verify_llvm
from dialectgen.ir.llvm.pipelines import STEPS
from dialectgen.passes import Llvm
from dialectgen.rewrite import PassManager
from dialectgen.runtime import module_state, parse_module
from tests.support.commands import dialectgen
from tests.support.tools import llvm_tool

PLAIN = """
define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %z = mul i32 %y, 8
  ret i32 %z
}
"""
MATMUL = "call void @matrix.matmul.f32(float poison, i64 %n, i64 %n, i64 %n, "
MATMUL += "ptr %a, i64 %n, ptr %a, i64 %n, ptr %c, i64 %n"
OPS = f"""
declare void @matrix.matmul.f32(float, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)
define void @g(i1 %which, i64 %n, ptr %a, ptr %c) {{
  br i1 %which, label %add, label %set
add:
  {MATMUL}, i1 true, i32 0)
  br label %done
set:
  {MATMUL}, i1 false, i32 0)
  br label %done
done:
  ret void
}}
"""


def calls(module):
    blocks = module.globals["g"].blocks
    return [i for b in blocks for i in b.instructions if isinstance(i, ir.CallInstr)]


@pytest.mark.parametrize(
    "passes", ["sroa,instcombine", "function(sroa)", "default<O2>"]
)
def test_the_result_is_that_of_llvms_opt(passes):
    def body(text):
        return text[text.index("{\n") : text.index("\n}")]

    command = [llvm_tool("opt"), "-S", f"-passes={passes}"]
    theirs = subprocess.check_output(command, input=PLAIN, text=True)
    ours = dialectgen("opt", "-", "-p", f'llvm{{passes="{passes}"}}', stdin=PLAIN)
    assert body(ours.stdout) == body(theirs)


@pytest.mark.parametrize("name", STEPS)
def test_every_pass_runs(name):
    module = parse_module(PLAIN + OPS)
    PassManager([Llvm(passes=name)]).run(module)
    verify_llvm(module)


def test_only_passes_that_draw_or_print_are_left_out():
    offered = {
        name for name in dir(binding.ModulePassManager) if name.startswith("add_")
    }
    left = offered - set(STEPS.values())
    assert [
        n for n in left if not any(w in n for w in ("printer", "viewer", "dot"))
    ] == []


def test_ops_keep_their_classes_and_their_attributes_stay_constant():
    module = parse_module(OPS)
    state = module_state(module, list_for := lambda module: [])
    PassManager("llvm").run(module)
    assert [type(each) for each in calls(module)] == [matrix.MatmulOp] * 2
    assert "nomerge" not in format_module(module)
    assert module.globals["g"].module is module
    assert module_state(module, list_for) is state
    assert source_span(module.globals["g"]).line == 3


def test_a_module_that_llvmlite_built_can_be_built_on():
    module = ir.Module()
    signature = ir.FunctionType(ir.VoidType(), [])
    ir.IRBuilder(ir.Function(module, signature, "f").append_basic_block()).ret_void()
    Llvm(passes="instcombine").run(module)
    builder = ir.IRBuilder(ir.Function(module, signature, "g").append_basic_block())
    builder.call(module.globals["f"], [])
    builder.ret_void()
    verify_llvm(module)


def test_a_pass_that_llvmlite_lacks_gets_a_hint():
    with pytest.raises(DiagnosticError) as caught:
        Llvm(passes="mem2reg").run(parse_module(PLAIN))
    assert caught.value.diagnostics[0].hint == "the nearest is 'sroa'"


@pytest.mark.parametrize("read", [False, True])
def test_unnamed_values_have_no_name_whether_or_not_their_body_was_read(read):
    module = parse_module("define i32 @f(i32 %0) { %2 = add i32 %0, 1  ret i32 %2 }")
    if read:
        assert module.globals["f"].blocks
    Llvm(passes="instnamer").run(module)
    assert "%i = add i32 %arg, 1" in format_module(module)


@pytest.mark.parametrize(
    ("pipeline", "hint"),
    [("sroa", "llvm{passes=sroa}"), ("llvm{passes=sroa,dse}", "double quotes")],
)
def test_a_pass_of_llvm_in_the_wrong_place_gets_a_hint(pipeline, hint):
    assert hint in dialectgen("opt", "-", "-p", pipeline, stdin=PLAIN).stderr
