"""Times a call through `Jit`, beside a bare ctypes call of the same IR under MCJIT.

The bare call gets addresses that were taken beforehand, and checks nothing.
"""

import ctypes
import time
import timeit
from collections.abc import Callable

import numpy as np
from llvmlite import binding

from dialectgen.target import Jit, compile_module

ADD = """
define void @add(i64 %count, ptr noalias %a, ptr noalias %b, ptr noalias %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %at_a = getelementptr float, ptr %a, i64 %i
  %at_b = getelementptr float, ptr %b, i64 %i
  %at_c = getelementptr float, ptr %c, i64 %i
  %x = load float, ptr %at_a
  %y = load float, ptr %at_b
  %sum = fadd float %x, %y
  store float %sum, ptr %at_c
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
"""


def bare_engine() -> binding.ExecutionEngine:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    module = binding.parse_assembly(compile_module(ADD, target="host", emit="llvm"))
    machine = binding.Target.from_default_triple().create_target_machine()
    engine = binding.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine


def compare(
    count: int, calls: int, ours: Callable[..., object], bare: Callable[..., object]
) -> None:
    a, b = np.random.default_rng(0).random((2, count), np.float32)
    c = np.empty_like(a)
    at_a, at_b, at_c = (each.ctypes.data for each in (a, b, c))
    runs = lambda: ours(count, a, b, c), lambda: bare(count, at_a, at_b, at_c)
    for run in runs:
        c[:] = 0
        run()
        assert (c == a + b).all()
    rounds = [
        [
            timeit.timeit(run, number=calls, timer=time.process_time) / calls
            for run in runs
        ]
        for _ in range(9)
    ]
    mine, theirs = map(min, zip(*rounds, strict=True))
    times = f"Jit {mine * 1e6:.2f} us, ctypes {theirs * 1e6:.2f} us"
    print(f"{count:>10,} elements: {times}, {mine / theirs:.2f}x")


def main() -> None:
    engine, ours = bare_engine(), Jit(ADD)["add"]
    signature = ctypes.CFUNCTYPE(None, ctypes.c_int64, *[ctypes.c_void_p] * 3)
    bare = signature(engine.get_function_address("add"))
    compare(8, 100_000, ours, bare)
    compare(10_000_000, 5, ours, bare)


if __name__ == "__main__":
    main()
