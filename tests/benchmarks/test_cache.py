"""The cache simulator on traces with known answers, and replays against QEMU's counts."""

import random
from collections import OrderedDict

import numpy as np
import pytest

from benchmarks.cache import cycles
from benchmarks.cache.instrument import Access
from benchmarks.cache.replay import PAGE_BYTES, Call, Geometry, Replay, Simulator
from dialectgen.diagnostics import DiagnosticError
from dialectgen.passes.matrix import TileMatmul
from dialectgen.runtime import parse_module
from dialectgen.target import Program
from oracles import matmul_cases
from tests.support.tools import ROOT, llvm_tool, qemu

LOAD, STORE, PREFETCH = Access
LINE = 64
SMALL = Geometry(size=8 * LINE, ways=2, line=LINE, scatters=False)  # Four sets.


@pytest.fixture(scope="module", autouse=True)
def _clang():
    llvm_tool("clang")


@pytest.fixture(scope="module")
def play():
    simulator = Simulator()

    def run(trace, geometry=SMALL):
        simulator.open(geometry, ["x"])
        for line, access in trace:
            simulator.access(line * LINE, 1, access)
        return simulator.flush()

    return run


def loads(*lines):
    return [(line, LOAD) for line in lines]


def in_lines(traffic):
    return tuple(each // LINE for each in traffic)


@pytest.mark.parametrize(
    ("trace", "missed_prefetched_written"),
    [
        pytest.param(loads(*range(8)) * 3, (8, 0, 0), id="fits"),
        pytest.param(loads(*range(12)) * 3, (36, 0, 0), id="too large"),
        pytest.param(loads(0, 4, 8) * 3, (9, 0, 0), id="one set"),
        pytest.param(loads(0, 4, 0, 8, 0), (3, 0, 0), id="the oldest use leaves"),
        pytest.param([(0, STORE), (0, STORE), (0, LOAD)], (1, 0, 1), id="dirty"),
        pytest.param([(0, STORE), *loads(4, 8, 0)], (4, 0, 1), id="clean again"),
        pytest.param([(0, PREFETCH), (0, LOAD)], (0, 1, 0), id="prefetched"),
        pytest.param([(0, LOAD), (0, PREFETCH)], (1, 0, 0), id="already there"),
        pytest.param([(0, PREFETCH), *loads(4, 8, 0)], (3, 1, 0), id="too early"),
    ],
)
def test_known_traces(play, trace, missed_prefetched_written):
    assert in_lines(play(trace).traffic) == missed_prefetched_written


def test_prefetches_in_vain(play):
    result = play([(0, PREFETCH), (1, PREFETCH), (1, LOAD), (1, PREFETCH)])
    assert result.accesses == {LOAD: 1, STORE: 0, PREFETCH: 3}
    assert result.prefetched_in_vain == LINE


@pytest.mark.parametrize("ways", [1, 3, 16])
def test_random_traces_agree_with_ordered_dictionaries(play, ways):
    rng = random.Random(ways)
    trace = [(rng.randrange(8 * ways), rng.choice(list(Access))) for _ in range(3000)]
    sets, expected = [OrderedDict() for _ in range(4)], [0, 0, 0]
    for line, access in trace:
        lines = sets[line % 4]
        expected[access == PREFETCH] += line not in lines
        was_dirty = lines.pop(line, False)
        expected[2] += access == STORE and not was_dirty
        lines[line] = was_dirty or access == STORE
        if len(lines) > ways:
            lines.popitem(last=False)
    result = play(trace, Geometry(4 * ways * LINE, ways, LINE, scatters=False))
    assert in_lines(result.traffic) == tuple(expected)


def test_scattered_pages_break_up_a_stride(play):
    column = loads(*range(0, 32 << 14, 1 << 14)) * 2  # One way apart.
    assert play(column, Geometry(line=LINE, scatters=False)).traffic.missed == 64 * LINE
    assert play(column, Geometry(line=LINE)).traffic.missed == 32 * LINE
    page = loads(*range(PAGE_BYTES // LINE)) * 2
    assert play(page, Geometry(1 << 20, 1, LINE)).traffic.missed == PAGE_BYTES


def test_impossible_geometry():
    with pytest.raises(DiagnosticError, match="power of two"):
        Geometry(size=12 << 20)


def test_only_misses_stall():
    work, size = cycles.Work(arithmetic=1000, transfers=400), 15_700
    assert cycles.estimate(work, size, size) == pytest.approx(1390)
    assert cycles.estimate(work, 0, size) == 1000
    assert cycles.estimate(work, 0, 10 * size) == pytest.approx(3900)


ACCESSES = """
define void @f(i64 %n, ptr %slice, ptr %group, ptr %masked, ptr %ahead, ptr %plain)
    "aarch64_pstate_sm_body" "aarch64_new_za" {
  %mask = call <vscale x 4 x i1> @llvm.get.active.lane.mask(i64 0, i64 %n)
  %astride = getelementptr i8, ptr %slice, i64 56
  call void @llvm.aarch64.sme.ld1w.horiz(<vscale x 4 x i1> %mask, ptr %astride, i32 0, i32 0)
  %counter = call target("aarch64.svcount") @llvm.aarch64.sve.whilelt.c32(i64 0, i64 %n, i32 2)
  %pair = call {<vscale x 4 x float>, <vscale x 4 x float>}
      @llvm.aarch64.sve.ld1.pn.x2.nxv4f32(target("aarch64.svcount") %counter, ptr %group)
  %v = extractvalue {<vscale x 4 x float>, <vscale x 4 x float>} %pair, 0
  call void @llvm.masked.store(<vscale x 4 x float> %v, ptr %masked, <vscale x 4 x i1> %mask)
  call void @llvm.prefetch(ptr %ahead, i32 0, i32 2, i32 1)
  %last = getelementptr i8, ptr %plain, i64 1
  store <vscale x 4 x float> %v, ptr %last, align 1
  ret void
}
"""


def test_masks_decide_which_lines_are_touched():
    replay, names = (
        Replay(ACCESSES, "sme2"),
        ["slice", "group", "masked", "ahead", "plain"],
    )
    for n, (in_slice, in_group, masked) in {
        0: (0, 0, 0),
        2: (1, 1, 1),
        3: (2, 1, 1),
        16: (2, 1, 1),
        17: (2, 2, 1),
        1 << 20: (2, 2, 1),
    }.items():
        result = replay.run([Call("f", [n, *names])], Geometry(line=LINE))
        assert [in_lines(result.by_array[name]) for name in names] == [
            (in_slice, 0, 0),
            (in_group, 0, 0),
            (masked, 0, masked),
            (0, 1, 0),
            (2, 0, 2),
        ]
    with pytest.raises(DiagnosticError, match="cannot take 1 as ptr"):
        replay.run([Call("f", [1] * 6)], SMALL)


def test_unseen_accesses_are_refused():
    source = (
        "declare void @g(ptr) define void @f(ptr %p) { call void @g(ptr %p) ret void }"
    )
    with pytest.raises(DiagnosticError, match="cannot replay @g"):
        Replay(source, "sme")


def test_a_matmul_agrees_with_qemu():
    qemu()
    source, (m, n, k) = (ROOT / "examples/matmul.ll").read_text(), (100, 75, 50)
    call = Call("matmul_f32", [m, n, k, "a", "b", "c"])
    result = Replay(source, "sme2").run([call], Geometry(line=LINE))
    arrays = [np.zeros(size, np.float32) for size in (m * k, k * n, m * n)]
    with Program(source, engine="qemu", target="sme2") as program:
        executed = program.count("matmul_f32", m, n, k, *arrays).by_mnemonic
    assert result.work.products == executed["fmopa"]
    # In a cache that holds everything, each line is fetched once.
    for name, array in zip("abc", arrays, strict=True):
        missed, prefetched, written = in_lines(result.by_array[name])
        lines = -(-array.nbytes // LINE)
        assert missed <= lines <= missed + prefetched
        assert written == (lines if name == "c" else 0)


@pytest.mark.parametrize("target", ["sme", "sme2"])
def test_a_product_beyond_the_cache_is_blocked_and_prefetched(target):
    module = parse_module((ROOT / "examples/matmul.ll").read_text())
    TileMatmul(multi_vector=target == "sme2", cache_kib=1024).run(module)
    call, size = Call("matmul_f32", [1040] * 3 + ["a", "b", "c"]), 1040 * 1040 * 4
    result = Replay(module, target).run([call], Geometry(1 << 20))
    # Reading B for each strip of 32 rows would take 33 times its size.
    assert sum(result.by_array["b"]) < 2 * size
    assert result.traffic.missed < result.traffic.prefetched / 4


def test_packing_of_narrow_elements_is_replayed():
    module = matmul_cases.kernel_module(matmul_cases.KINDS["i8"])
    call = Call("matmul", [64, 64, 64, "a", 64, "b", 64, "c", 64])
    result = Replay(module, "sme").run([call], Geometry())
    assert result.work.products == 64**3 // (16 * 16 * 4)
    assert result.by_array["c"].written == 64 * 64 * 4
