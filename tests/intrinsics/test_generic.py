"""`dialectgen.intrinsics`, against LLVM's records, its verifier and clang's output."""

import subprocess
import sys

from llvmlite import ir

from dialectgen import intrinsics
from dialectgen.dialects import llvm_intrinsics
from dialectgen.ir import verify_llvm
from dialectgen.model.constraints.examples import examples
from dialectgen.runtime import parse_module, verify
from dialectgen.target import Jit
from tests.support.examples import build_example
from tests.support.tools import llvm_include_dir, llvm_tool
from tools.import_intrinsics import generic_intrinsics

C = """
#include <stdarg.h>
void use(void *);
int f(int n, float *p, ...) {
  char b[99];
  { char a[n]; use(a); }
  va_list rest;
  va_start(rest, p);
  __builtin_memcpy(b, p, n);
  __builtin_prefetch(p);
  __builtin_assume(n > 1);
  use(b), use(__builtin_return_address(0)), use(rest);
  va_end(rest);
  for (int i = 0; i < n; i++) *p += __builtin_fabsf(p[i + 1]) + __builtin_isnan(p[i]);
  return __builtin_mul_overflow(n, *b, &n) + __builtin_clz(n) + __builtin_abs(n);
}
"""


def test_every_one_is_there_and_llvm_knows_its_callee():
    (dialect,) = generic_intrinsics(llvm_include_dir()).dialects
    assert {op.name for op in dialect.ops} == set(intrinsics.DIALECT.ops), (
        "make intrinsics"
    )
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "f")
    builder = ir.IRBuilder(function.append_basic_block())
    built = [
        build_example(intrinsics, op, next(examples(op)), builder) for op in dialect.ops
    ]
    declarations = "".join(str(op.callee) for op in built)
    command = [llvm_tool("opt"), "-S", "-disable-verify"]
    printed = subprocess.check_output(command, input=declarations, text=True)
    assert "Unknown intrinsic" not in printed
    lost = [op.callee.name for op in built if f"@{op.callee.name}(" not in printed]
    assert [name for name in lost if not name.startswith("llvm.dbg.")] == []


def test_built_ops_run():
    i8 = ir.IntType(8)
    function = ir.Function(ir.Module(), ir.FunctionType(i8, [i8, i8]), "f")
    builder = ir.IRBuilder(function.append_basic_block())
    build = intrinsics.Builder(builder)
    builder.ret(
        build.smax(build.sadd_sat(*function.args), build.ctlz(function.args[0], False))
    )
    verify_llvm(function.module)
    f = Jit(function.module)["f"]
    assert (f(100, 100), f(1, -9)) == (127, 7)


def test_clangs_calls_verify_and_get_their_classes():
    command = [llvm_tool("clang"), "-O2", "-g", "-S", "-emit-llvm", "-xc", "-", "-o-"]
    module = parse_module(subprocess.check_output(command, input=C, text=True))
    assert verify(module) == []
    classes = {type(i) for b in module.globals["f"].blocks for i in b.instructions}
    assert {
        intrinsics.MemcpyOp,
        intrinsics.FabsOp,
        llvm_intrinsics.StackSaveOp,
    } <= classes


def test_an_intrinsic_may_be_invoked():
    module = parse_module("""
define void @f() personality ptr null {
  invoke void @llvm.donothing() to label %done unwind label %pad
pad:
  landingpad i32 cleanup
  br label %done
done:
  ret void
}""")
    assert verify(module) == []


def test_no_command_pays_for_it():
    script = """
import sys, dialectgen.target, dialectgen.cli.loading as loading
loading.load_shipped()
assert not any("llvm_generic" in name for name in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
