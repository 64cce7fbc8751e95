"""Calling functions from Python, on both engines."""

import gc
import io
import math
import struct

import ml_dtypes
import numpy as np
import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.target import ExecutionError, Program
from dialectgen.target.machines import cpu
from dialectgen.target.run.selection import choices

LENGTHS = (128, 256, 512, 1024, 2048)
SCALARS = ("i1", "i8", "i32", "i64", "half", "bfloat", "float", "double")
TEXT = (
    "".join(f"define {t} @same_{t}(i8 %x, {t} %a) {{ ret {t} %a }}\n" for t in SCALARS)
    + r"""
@calls = global i32 0
@table = constant [2 x ptr] [ptr @peek, ptr @counted]

define i32 @peek(ptr %data, i64 %index) {
  %at = getelementptr i32, ptr %data, i64 %index
  %value = load i32, ptr %at
  ret i32 %value
}
define void @poke(ptr %data, i64 %index) {
  %at = getelementptr i32, ptr %data, i64 %index
  store i32 7, ptr %data
  store i32 7, ptr %at
  ret void
}
define i64 @distance(ptr %a, ptr %b) {
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %b to i64
  %d = sub i64 %y, %x
  ret i64 %d
}
define i32 @counted() {
  %old = load i32, ptr @calls
  %new = add i32 %old, 1
  store i32 %new, ptr @calls
  ret i32 %new
}
define i32 @through_table(i64 %index, ptr %data) {
  %at = getelementptr ptr, ptr @table, i64 %index
  %f = load ptr, ptr %at
  %value = call i32 %f(ptr %data, i64 1)
  ret i32 %value
}
define i64 @bits() "aarch64_pstate_sm_enabled" {
  %v = call i64 @llvm.vscale.i64()
  %bits = mul i64 %v, 128
  ret i64 %bits
}
define void @move(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret void
}
define void @fill(ptr %to, i64 %n) "aarch64_pstate_sm_body" "aarch64_new_za" {
  call void @llvm.memset.p0.i64(ptr %to, i8 9, i64 %n, i1 false)
  ret void
}
define i64 @compatible(i64 %n) "aarch64_pstate_sm_compatible" {
  %r = call i64 @ordinary(i64 %n)
  ret i64 %r
}
define internal i64 @ordinary(i64 %n) noinline { %r = add i64 %n, 1  ret i64 %r }
define void @spin() {
  br label %again
again:
  store volatile i32 0, ptr @calls
  br label %again
}
define void @trap() { call void @llvm.trap()  unreachable }
define void @recurse(ptr %above) {
  %slot = alloca [512 x i8]
  store volatile ptr %above, ptr %slot
  call void @recurse(ptr %slot)
  store volatile i8 0, ptr %slot
  ret void
}
define void @leave() { call void @exit(i32 42)  unreachable }
define void @takes_vector(<4 x i32> %v) { ret void }
define void @show(double %x, i32 %digits, i64 %n) {
  call void @dialectgen_print_float(double %x, i32 %digits)
  call void @dialectgen_print_char(i32 32)
  call void @dialectgen_print_signed(i64 %n)
  call void @dialectgen_print_char(i32 32)
  call void @dialectgen_print_unsigned(i64 %n)
  ret void
}
define void @shout(i32 %n) {
entry:
  br label %again
again:
  %i = phi i32 [1, %entry], [%next, %again]
  call void @dialectgen_print_char(i32 33)
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %again, label %done
done:
  ret void
}
declare void @exit(i32)
declare void @dialectgen_print_float(double, i32)
declare void @dialectgen_print_signed(i64)
declare void @dialectgen_print_unsigned(i64)
declare void @dialectgen_print_char(i32)
"""
)


@pytest.fixture(scope="module")
def program(engine):
    with Program(TEXT, engine=engine) as loaded:
        yield loaded


def numbers(count=4):
    return np.arange(count, dtype=np.int32)


@pytest.mark.parametrize(
    ("type_", "given", "returned"),
    [
        ("i1", True, 1),
        ("i8", 255, -1),
        ("i32", np.int16(-5), -5),
        ("i64", -(2**63), -(2**63)),
        ("half", 0.1, float(np.float16(0.1))),
        ("bfloat", 0.1, float(ml_dtypes.bfloat16(0.1))),
        ("float", np.float32(0.1), float(np.float32(0.1))),
        ("double", 3, 3.0),
    ],
)
def test_scalars(program, type_, given, returned):
    assert program.call(f"same_{type_}", 1, given) == returned


def test_each_vector_length(program):
    assert [program.call("bits", svl=svl) for svl in LENGTHS] == list(LENGTHS)
    assert program.call("bits") == 512


def test_globals_last_between_calls(program):
    assert program.call("counted") + 1 == program.call("counted")
    assert program.call("through_table", 0, numbers()) == 1


def test_views_keep_their_layout(program):
    grid = numbers(12).reshape(3, 4)
    assert program.call("peek", grid[1:, 1:], 4) == 9
    assert program.call("peek", numbers()[::-1], -2) == 1
    program.call("poke", grid[:, 2], 8)
    assert grid[:, 2].tolist() == [7, 6, 7]
    assert grid[:, 3].tolist() == [3, 7, 11]


def test_overlapping_arrays_stay_one_memory(program):
    data = numbers(8)
    assert program.call("distance", data[:5], data[3:]) == 12
    assert program.call("distance", data, data) == 0
    assert program.call("distance", None, None) == 0
    program.call("move", data[1:], data, 28)
    assert data.tolist() == [0, 0, 1, 2, 3, 4, 5, 6]
    program.call("move", data, data[2:], 24)
    assert data.tolist() == [1, 2, 3, 4, 5, 6, 5, 6]


def test_support_routines(program):
    data = bytearray(300)
    program.call("fill", data, 299)
    assert data == b"\x09" * 299 + b"\0"
    assert program.call("compatible", 1) == 2


def test_large_arrays(program):
    data = numbers(3_000_000)
    assert program.call("peek", data, len(data) - 1) == len(data) - 1


@pytest.mark.parametrize(
    ("function", "size", "index", "guard", "expected"),
    [
        (
            "peek",
            4,
            4,
            "after",
            r"faulted at byte 16 of argument 1 \(%data\), which has 16",
        ),
        ("peek", 4, -1, "before", "faulted at byte -4 of"),
        ("peek", 4, 100_000, "after", "faulted at byte 400000 of"),
        ("peek", 0, 0, "after", "faulted at byte 0 of"),
        ("poke", 4, 4, "after", "faulted at byte 16 of"),
        ("poke", 4, 4, "before", "wrote to byte 16 of"),
        ("poke", 4, -2, "after", "wrote to byte -8 of"),
    ],
)
def test_access_outside_an_array(program, function, size, index, guard, expected):
    data = numbers(size)
    with pytest.raises(ExecutionError, match=expected):
        program.call(function, data, index, guard=guard)
    assert data.tolist() == list(range(size))
    assert program.call("peek", numbers(), 3, guard=guard) == 3


def test_read_only_arrays(program):
    data = numbers()
    data.flags.writeable = False
    assert program.call("peek", data, 2) == 2
    with pytest.raises(ExecutionError, match="read-only"):
        program.call("poke", data, 2)


def test_a_crash_is_an_exception(program):
    with pytest.raises(ExecutionError, match=r"@peek faulted at address 0x8\b"):
        program.call("peek", None, 2)
    with pytest.raises(ExecutionError, match=r"trapped|illegal instruction"):
        program.call("trap")
    with pytest.raises(ExecutionError, match="@recurse faulted"):
        program.call("recurse", None)
    with pytest.raises(ExecutionError, match=r"did not return within 0\.05"):
        program.call("spin", timeout=0.05)
    with pytest.raises(ExecutionError) as caught:
        program.call("leave")
    assert caught.value.exit_status == 42
    assert program.call("same_i8", 0, 5) == 5


@pytest.mark.parametrize(
    ("call", "kind", "expected"),
    [
        (("peak",), DiagnosticError, "did you mean 'peek'"),
        (("ordinary", 1), DiagnosticError, "internal linkage"),
        (("takes_vector", 1), DiagnosticError, "takes a <4 x i32>"),
        (("peek", numbers()), TypeError, "takes 2 arguments, got 1"),
        (("peek", [1, 2], 0), TypeError, "must be an array"),
        (("peek", np.int32(1), 0), TypeError, "must be an array"),
        (("peek", np.array([None]), 0), TypeError, "little-endian numbers"),
        (("peek", numbers().astype(">i4"), 0), TypeError, "little-endian numbers"),
        (("peek", numbers(), 1.0), TypeError, r"argument 2 \(%index\) must be i64"),
        (("peek", numbers(), numbers()), TypeError, "must be i64"),
        (("same_i8", 0, 256), OverflowError, "does not fit"),
        (("same_half", 0, 1e9), OverflowError, "does not fit"),
    ],
)
def test_bad_calls(program, call, kind, expected):
    with pytest.raises(kind, match=expected):
        program.call(*call)


def test_bad_options(program):
    with pytest.raises(ValueError, match="svl must be"):
        program.call("bits", svl=384)
    with pytest.raises(ValueError, match="guard must be"):
        program.call("bits", guard="both")


def test_printing_agrees_with_c(program, capsys):
    random = np.random.default_rng(0)
    values = [0.0, -0.0, 1.0, 0.5, 2.5, 0.125, 1e-4, 1e-5, 999999.5, 1e6, 100.0, 5e-324]
    values += [math.inf, -math.inf, math.nan, 1.7976931348623157e308, 9.9999e-5]
    values += struct.unpack("20d", random.bytes(160))
    values += (random.normal(size=20) * 10.0 ** random.integers(-6, 9, 20)).tolist()
    for value in values:
        for digits in (0, 2, 6, 17):
            number = int(random.integers(-(2**63), 2**63)) >> 3 * digits
            program.call("show", value, digits, number)
            expected = f"{value:.{digits}g} {number} {number % 2**64}"
            assert capsys.readouterr().out == expected


def test_more_output_than_a_pipe_holds(program, capsys):
    program.call("shout", 500_000)
    assert capsys.readouterr().out == "!" * 500_000


def test_output_goes_to_a_stream_and_closing_is_final(engine):
    stream = io.StringIO()
    with Program(TEXT, engine=engine, stdout=stream, opt_level=0) as program:
        program.call("shout", 2)
    assert stream.getvalue() == "!!"
    with pytest.raises(ValueError, match="closed"):
        program.call("shout", 2)


def test_the_host_engine_has_the_c_library(capsys):
    text = r"""
    @format = constant [4 x i8] c"%d\0A\00"
    declare i32 @printf(ptr, ...)
    define void @f() { call i32 (ptr, ...) @printf(ptr @format, i32 12)  ret void }
    """
    Program(text, engine="host").call("f")
    gc.collect()
    assert capsys.readouterr().out == "12\n"


def test_an_undefined_function(engine):
    text = "declare void @nowhere()\ndefine void @f() {\n  call void @nowhere()\n  ret void\n}"
    with pytest.raises(DiagnosticError, match=":3:3: error: 'nowhere' is not defined"):
        Program(text, engine=engine)


def test_native_refuses_a_cpu_without_sme(monkeypatch):
    monkeypatch.setattr(cpu, "features", frozenset)
    with pytest.raises(DiagnosticError, match="needs a CPU with SME"):
        Program(TEXT, engine="native")
    assert choices("auto", None, "")[0].name == "host"


@pytest.mark.parametrize("features", [{"sme"}, {"sme", "sme2"}])
def test_auto_takes_what_the_cpu_has(monkeypatch, features):
    monkeypatch.setattr(cpu, "features", lambda: features)
    chosen = choices("auto", None, "")[0]
    assert (chosen.name, chosen.target.name) == ("native", max(features))


@pytest.mark.parametrize(
    ("view", "gap"), [(np.s_[:, :2], 2), (np.s_[0, ::2], 1), (np.s_[::-1, 1:], -1)]
)
def test_the_gaps_of_a_view_are_not_the_functions(program, view, gap):
    grid = numbers(12).reshape(3, 4)
    assert program.call("peek", grid[view], gap) == -1
    with pytest.raises(ExecutionError, match="lies between its elements"):
        program.call("poke", grid[view], gap)
    assert grid.ravel().tolist() == list(range(12))


def test_views_may_fill_each_others_gaps(program):
    data = numbers(8)
    program.call("move", data[::2], data[1::2], 28)
    assert data.tolist() == [1, 2, 3, 4, 5, 6, 7, 7]
