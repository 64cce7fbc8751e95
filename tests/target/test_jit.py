"""Calls in this process, held to those of `Program`."""

import gc
import sys

import numpy as np
import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.target import Jit, Program, compile_module
from tests.support.tools import ROOT

SCALARS = ("i1", "i8", "i32", "i64", "half", "bfloat", "float", "double")
TEXT = (
    (ROOT / "examples/matmul.ll").read_text()
    + "".join(f"define {t} @same_{t}({t} %a) {{ ret {t} %a }}\n" for t in SCALARS)
    + """
define ptr @address(ptr %p, i8 %x) { ret ptr %p }
declare double @cos(double)
define double @cosine(double %x) {
  %r = call double @cos(double %x)
  ret double %r
}
define internal void @hidden() { ret void }
"""
)
NUMBERS = (
    0,
    1,
    -1,
    True,
    255,
    256,
    -129,
    2**63,
    2**64,
    0.1,
    1e39,
    float("inf"),
    "1",
    None,
)
NUMBERS += (np.int8(-3), np.float32(0.1), np.ones(1), np.ones(()), 1j)


@pytest.fixture(scope="module")
def jit():
    return Jit(TEXT)


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except (TypeError, OverflowError) as failure:
        return repr(failure)


def test_numbers_convert_as_for_a_program(jit):
    with Program(TEXT, target="host") as program:
        for name in (f"same_{each}" for each in SCALARS):
            for number in NUMBERS:
                expected = outcome(program.call, name, number)
                assert outcome(jit[name], number) == expected, (name, number)


def test_a_kernel_matches_numpy(jit):
    a, b = np.random.default_rng(1).integers(-9, 9, (2, 13, 13)).astype("f")
    c = np.empty_like(a)
    assert jit["matmul_f32"](13, 13, 13, a, b, c) is None
    assert (c == a @ b).all()
    assert jit["cosine"](1) == np.cos(1)


def test_arrays_are_passed_in_place_and_let_go(jit):
    array, data = np.zeros((4, 4), "f2"), bytearray(8)
    references = sys.getrefcount(array)
    assert jit["address"](array, 0) == array.ctypes.data
    assert jit["address"](array[1:], 0) == array.ctypes.data + 8
    assert jit["address"](None, 0) == 0
    assert jit["address"](data, 0) == np.frombuffer(data, "u1").ctypes.data
    with pytest.raises(OverflowError):
        jit["address"](array, 999)
    assert sys.getrefcount(array) == references


def test_wrong_arguments_are_refused(jit):
    square = np.ones((4, 4))
    for array in square.T, square[:, :2], square[0, ::-1]:
        with pytest.raises(ValueError, match="ascontiguousarray"):
            jit["address"](array, 0)
    for other in 5, b"ab", [1], square.astype(object), square.astype(">f4"):
        with pytest.raises(TypeError, match="argument 1"):
            jit["address"](other, 0)
    with pytest.raises(TypeError, match="takes 2 arguments, got 1"):
        jit["address"](square)
    with pytest.raises(DiagnosticError, match="internal linkage"):
        jit["hidden"]


def test_a_function_keeps_its_code_alive():
    functions = [Jit(f"define i32 @f() {{ ret i32 {n} }}")["f"] for n in range(3)]
    gc.collect()
    assert [each() for each in functions] == [0, 1, 2]


def test_printing_goes_to_standard_output(capfd):
    assert Jit((ROOT / "examples/ger.ll").read_text())["main"]() == 0
    assert capfd.readouterr().out == "1\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "declare void @nil()\ndefine void @f() {\ncall void @nil()\nret void }",
            "not defined",
        ),
        (
            "declare void @nil()\n@t = global ptr @nil\ndefine ptr @f() { ret ptr @t }",
            "'nil' is not defined",
        ),
        ("@x = thread_local global i32 0", "thread-local"),
        ("define void @dialectgen_enter_0() { ret void }", "has a name that"),
    ],
)
def test_what_cannot_be_loaded_is_an_error(text, message):
    with pytest.raises(DiagnosticError, match=message):
        Jit(text)


def test_in_says_what_can_be_called():
    jit = Jit(TEXT)
    assert [name in jit for name in ("cosine", "cos", "hidden")] == [True, False, False]


def test_code_may_need_the_compilers_own_routines():
    jit = Jit("""
    define double @power(double %x, i32 %n) {
      %r = call double @llvm.powi.f64.i32(double %x, i32 %n)
      ret double %r
    }""")
    assert jit["power"](3.0, 4) == 81.0


CONSTRUCTED = """@g = global i32 0
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]
  [{i32, ptr, ptr} {i32 1, ptr @set, ptr null}]
define internal void @set() { store volatile i32 7, ptr @g  ret void }
define i32 @main() { %x = load i32, ptr @g  ret i32 %x }
"""


@pytest.mark.parametrize("kind", ["ctors", "dtors"])
@pytest.mark.parametrize(
    "run",
    [
        lambda text: Jit(text)["main"](),
        lambda text: Program(text, engine="host").call("main"),
        lambda text: compile_module(text, target="neon", emit="exe"),
    ],
)
def test_a_constructor_that_would_not_run_is_refused(run, kind):
    with pytest.raises(DiagnosticError, match=":2:1: error: nothing would run"):
        run(CONSTRUCTED.replace("ctors", kind))


def test_a_constructor_that_llvm_evaluates_is_taken():
    assert Jit(CONSTRUCTED.replace("volatile", ""))["main"]() == 7


PASSING = """
%record = type { i8, [8 x i64] }
define i64 @last(i32 %pad, ptr byval(%record) %copy, i64 %more) {
  %at = getelementptr %record, ptr %copy, i32 0, i32 1, i32 7
  %value = load i64, ptr %at
  store volatile i64 0, ptr %at
  %sum = add i64 %value, %more
  ret i64 %sum
}
define void @result(ptr sret(%record) %out, i64 %value) {
  store i64 %value, ptr %out
  ret void
}
define i64 @chained(ptr nest %chain, i64 %value) { ret i64 %value }
define i64 @excess(ptr align 64 %p) noinline optnone {
  %address = ptrtoint ptr %p to i64
  %excess = urem i64 %address, 64
  ret i64 %excess
}
define void @throws(ptr swifterror %error) { ret void }
"""


def test_parameters_are_passed_as_their_attributes_say():
    jit, memory = Jit(PASSING), np.zeros(32, np.int64)
    aligned = memory[-memory.ctypes.data % 64 // 8 :][:9]
    with Program(PASSING, target="host") as program:
        for call in (program.call, lambda name, *given: jit[name](*given)):
            record = np.arange(9)
            assert call("last", 1, record, 100) == 108
            assert call("chained", record, 5) == 5
            call("result", record, 42)
            assert record.tolist() == [42, *range(1, 9)]
            assert call("excess", aligned) == 0
            with pytest.raises(DiagnosticError, match="a parameter is swifterror"):
                call("throws", None)
        for guard in ("before", "after"):
            assert program.call("excess", aligned[1:-1], guard=guard) == 0
    with pytest.raises(ValueError, match="must be aligned to 64 bytes"):
        jit["excess"](aligned[1:])


def test_arrays_that_only_look_like_dense_numbers_are_refused(jit):
    repeated = np.lib.stride_tricks.as_strided(np.ones(8, "f"), (2, 2, 2), (0, 24, 4))
    with pytest.raises(ValueError, match="has gaps"):
        jit["address"](repeated, 0)
    for dtype in ([("member", "O")], np.dtypes.StringDType()):
        with pytest.raises(TypeError, match="must hold little-endian numbers"):
            jit["address"](np.zeros(2, dtype), 0)


def test_a_weak_symbol_that_nothing_defines_is_null():
    text = """declare extern_weak i32 @nowhere(i32)
    declare extern_weak i32 @abs(i32)
    @table = global [1 x ptr] [ptr @nowhere]
    define i32 @f(i32 %x) {
      %listed = load ptr, ptr @table
      %exists = icmp ne ptr %listed, null
      br i1 %exists, label %yes, label %no
    yes:
      %first = call i32 @nowhere(i32 %x)
      ret i32 %first
    no:
      %second = call i32 @abs(i32 %x)
      ret i32 %second
    }"""
    with Program(text, target="host", opt_level=0) as program:
        assert program.call("f", -3) == Jit(text)["f"](-3) == 3


def test_a_routine_that_only_llvm_calls_is_named_if_it_lacks():
    text = """define void @f(ptr %p) {
      store atomic i256 0, ptr %p seq_cst, align 32
      ret void
    }"""
    with pytest.raises(DiagnosticError, match="'__atomic_store' is not defined"):
        Program(text, target="host").call("f", None)
