"""Builds an instrumented kernel with the simulator, and calls it."""

import ctypes
import mmap
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from llvmlite import ir

from benchmarks.cache import cycles
from benchmarks.cache.instrument import Access, instrument
from dialectgen.diagnostics.messages import error
from dialectgen.runtime import parse_module
from dialectgen.target import compile_module

REGION_BYTES, REGIONS, PAGE_BYTES = 1 << 32, 16, 1 << 14
_MAP_NORESERVE = 0x4000  # Python names it from 3.13 on.
_U64 = ctypes.c_uint64
_FLOATS = {ir.FloatType(): ctypes.c_float, ir.DoubleType(): ctypes.c_double}


@dataclass(frozen=True)
class Geometry:
    """With `scatters`, each page lies at a pseudo-random physical address."""

    size: int = 16 << 20
    ways: int = 16
    line: int = 128
    scatters: bool = True

    def __post_init__(self) -> None:
        if self.line.bit_count() != 1 or not 64 <= self.line <= PAGE_BYTES:
            raise error(f"a line must be a power of two from 64 to {PAGE_BYTES} bytes")
        if self.sets.bit_count() != 1 or self.size % (self.ways * self.line):
            raise error("the cache's size must be ways * line * a power of two")

    @property
    def sets(self) -> int:
        return self.size // (self.ways * self.line)


class Traffic(NamedTuple):
    """Bytes beyond the cache: fetched by misses, fetched by prefetches, and written back."""

    missed: int
    prefetched: int
    written: int


class Result(NamedTuple):
    accesses: dict[Access, int]
    by_array: dict[str, Traffic]
    prefetched_in_vain: int
    work: cycles.Work

    @property
    def traffic(self) -> Traffic:
        return Traffic(*map(sum, zip(*self.by_array.values(), strict=True)))

    @property
    def estimated_cycles(self) -> float:
        return cycles.estimate(self.work, self.traffic.missed, sum(self.traffic))


class _Counts(ctypes.Structure):
    _fields_ = (
        ("accesses", _U64 * len(Access)),
        *((name, _U64 * REGIONS) for name in ("fetched", "prefetched", "written")),
        *((name, _U64) for name in ("unused", "products")),
        *((name, ctypes.c_double) for name in ("arithmetic", "transfers")),
    )


class Simulator:
    """simulator.c, loaded together with IR that calls it."""

    def __init__(self, code: str = "") -> None:
        clang = shutil.which("clang-22")
        if not clang:
            raise error("the simulator needs clang-22")
        with tempfile.TemporaryDirectory() as folder:
            path, source = (
                Path(folder, "replay.so"),
                Path(__file__).with_name("simulator.c"),
            )
            options = [
                "-O2",
                "-march=native",
                "-w",
                "-shared",
                "-fPIC",
                "-Wl,-Bsymbolic",
            ]
            command = [clang, *options, source, "-x", "ir", "-", "-lm", "-o", path]
            subprocess.run(command, input=code, text=True, check=True)
            self.library = ctypes.CDLL(str(path))
        self.library.cache_open.argtypes = [_U64] * 6
        self.library.cache_access.argtypes = [_U64] * 3
        self.library.cache_flush.restype = ctypes.POINTER(_Counts)

    def open(self, geometry: Geometry, arrays: Sequence[str], start: int = 0) -> None:
        """Empties the cache. The arrays have a region each, from the address `start` on."""
        if len(arrays) >= REGIONS:
            raise error(f"there can be at most {REGIONS - 1} arrays")
        self._line = geometry.line
        self._regions = {name: number for number, name in enumerate(arrays)}
        self._regions["(stack)"] = REGIONS - 1
        shape = geometry.sets, geometry.ways, geometry.line.bit_length() - 1
        arena = start, len(arrays) * REGION_BYTES
        if not self.library.cache_open(*shape, geometry.scatters, *arena):
            raise error("the cache is too large to simulate")

    def access(self, address: int, size: int, access: Access) -> None:
        self.library.cache_access(address, size, access)

    def flush(self) -> Result:
        counts = self.library.cache_flush().contents
        columns = counts.fetched, counts.prefetched, counts.written
        return Result(
            dict(zip(Access, counts.accesses, strict=True)),
            {
                name: Traffic(*(each[region] * self._line for each in columns))
                for name, region in self._regions.items()
            },
            counts.unused * self._line,
            cycles.Work(counts.products, counts.arithmetic, counts.transfers),
        )


class Call(NamedTuple):
    """An argument for a pointer is the name of an array."""

    function: str
    arguments: Sequence[int | float | str]


class Replay:
    def __init__(self, source: ir.Module | str, target: str) -> None:
        self._module = parse_module(compile_module(source, target=target, emit="llvm"))
        instrument(self._module)
        self._simulator = Simulator(str(self._module))

    def run(self, calls: Sequence[Call], geometry: Geometry) -> Result:
        """Measures the last call, from an empty cache. Arrays hold zeros at first."""
        names = [each for call in calls for each in call.arguments]
        arrays = list(dict.fromkeys(each for each in names if isinstance(each, str)))
        size = max(len(arrays), 1) * REGION_BYTES
        with mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | _MAP_NORESERVE) as arena:
            start = ctypes.addressof(ctypes.c_char.from_buffer(arena))
            places = {name: start + n * REGION_BYTES for n, name in enumerate(arrays)}
            for call in calls:
                arguments = self._arguments(call, places)
                self._simulator.open(geometry, arrays, start)
                self._simulator.library[call.function](*arguments)
        return self._simulator.flush()

    def _arguments(self, call: Call, places: dict[str, int]) -> list[object]:
        name, function = call.function, self._module.globals.get(call.function)
        is_defined = isinstance(function, ir.Function) and not function.is_declaration
        if not is_defined or function.linkage in ("internal", "private"):
            raise error(f"the module exports no function @{name}")
        if len(call.arguments) != len(function.args):
            raise error(f"@{name} takes {len(function.args)} arguments")
        values: list[object] = []
        for parameter, value in zip(function.args, call.arguments, strict=True):
            match parameter.type, value:
                case ir.PointerType(), str():
                    values.append(ctypes.c_void_p(places[value]))
                case ir.IntType(width=width), int() if width <= 64:
                    values.append(ctypes.c_int64(value))
                case (ir.FloatType() | ir.DoubleType()) as type_, int() | float():
                    values.append(_FLOATS[type_](value))
                case type_, _:
                    raise error(f"@{name} cannot take {value} as {type_}")
        return values
