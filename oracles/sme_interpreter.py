"""Runs functions over `sme` ops in NumPy, as defs/sme.td describes the ops.

It knows nothing of ZA, the passes or the intrinsics. A tile is a square array that is never
changed, a group is a list of arrays, and a pointer is an array of bytes with an offset.
"""

import operator

import ml_dtypes
import numpy as np
from llvmlite import ir

from dialectgen.dialects import llvm_intrinsics, sme
from dialectgen.ir import BFloatType
from dialectgen.ir.analysis.cfg import phis
from dialectgen.runtime import Op
from dialectgen.runtime.ops.registry import op_name

DTYPES = {
    ir.IntType(1): np.dtype(bool),
    **{ir.IntType(8 << n): np.dtype(f"i{1 << n}") for n in range(4)},
    ir.IntType(128): np.dtype("V16"),
    ir.HalfType(): np.dtype("f2"),
    BFloatType(): np.dtype(ml_dtypes.bfloat16),
    ir.FloatType(): np.dtype("f4"),
    ir.DoubleType(): np.dtype("f8"),
}
_BINARY = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "fmul": operator.mul,
    "and": operator.and_,
}
_COMPARISONS = {"slt": operator.lt, "ne": operator.ne, "eq": operator.eq}


def interpret(function, *arguments, svl):
    given = [
        (each.reshape(-1).view(np.uint8), 0) if isinstance(each, np.ndarray) else each
        for each in arguments
    ]
    with np.errstate(all="ignore"):
        return _Frame(function, given, svl).run()


def _widen(array, sign):
    """In a type that holds every product and sum: `sign` is `f`, `s` or `u`."""
    if sign == "f":
        return array.astype("f8")
    return array.view(f"{'u' if sign == 'u' else 'i'}{array.itemsize}").astype("i8")


def _sign(array):
    return "s" if array.dtype.kind == "i" else "f"


def _oriented(tile, layout):
    """A view whose rows are the tile's slices."""
    return tile.T if layout == sme.Layout.Vertical else tile


def _memory(pointer, dtype, count, skip=0):
    data, start = pointer[0], pointer[1] + skip * dtype.itemsize
    assert count == 0 or 0 <= start <= len(data) - count * dtype.itemsize
    return data[start : start + count * dtype.itemsize].view(dtype)


def _gather(pointer, dtype, mask):
    vector, active = np.zeros(len(mask), dtype), np.flatnonzero(mask)
    vector[active] = _memory(pointer, dtype, max(active, default=-1) + 1)[active]
    return vector


def _scatter(pointer, vector, mask):
    active = np.flatnonzero(mask)
    _memory(pointer, vector.dtype, max(active, default=-1) + 1)[active] = vector[active]


def _rounding_shift(values, amounts, sign):
    bits = 8 * values.itemsize
    numbers = values.view(f"{'u' if sign == 'u' else 'i'}{values.itemsize}").tolist()
    shifted = [
        x << min(n, bits) if n >= 0 else ((x >> (-n - 1)) + 1) >> 1
        for x, n in zip(numbers, amounts.tolist(), strict=True)
    ]
    return np.array([x % (1 << bits) for x in shifted], f"u{values.itemsize}")


class _Frame:
    def __init__(self, function, arguments, svl):
        self.function, self.svl = function, svl
        self.values = dict(zip(function.args, arguments, strict=True))

    def run(self):
        block, previous = self.function.entry_basic_block, None
        while True:
            heads = phis(block)
            chosen = [
                next(self[v] for v, b in p.incomings if b is previous) for p in heads
            ]
            self.values.update(zip(heads, chosen, strict=True))
            *body, last = list(block.instructions)[len(heads) :]
            for each in body:
                self.values[each] = (
                    self.op(each) if isinstance(each, Op) else self.core(each)
                )
            if last.opname.startswith("ret"):
                return self[last.operands[0]] if last.operands else None
            block, previous = self.successor(last), block

    def successor(self, jump):
        if isinstance(jump, ir.SwitchInstr):
            cases = {self[key]: target for key, target in jump.cases}
            return cases.get(self[jump.value], jump.default)
        if isinstance(jump, ir.ConditionalBranch):
            condition, then, otherwise = jump.operands
            return then if self[condition] else otherwise
        return jump.operands[0]

    def __getitem__(self, value):
        if not isinstance(value, ir.Constant):
            return self.values[value]
        if isinstance(value.type, sme.TileType):
            return self.blank(value.type)
        if isinstance(value.type, ir.LiteralStructType):
            return [None] * len(value.type)
        if isinstance(value.type, ir.VectorType):
            lane = self[value.constant] if value.constant else 0
            return np.full(self.lanes(value.type), lane, DTYPES[value.type.element])
        return 0 if value.constant in (None, ir.Undefined) else value.constant

    def lanes(self, vector_type):
        return vector_type.count * self.svl // 128

    def blank(self, tile_type):
        dtype = DTYPES[tile_type.types[0]]
        return np.zeros((self.svl // 8 // dtype.itemsize,) * 2, dtype)

    def core(self, each):
        name = each.opname
        if name == "call":
            return _Frame(each.callee, [self[a] for a in each.args], self.svl).run()
        inputs = [self[operand] for operand in each.operands]
        if name in _BINARY:
            return _BINARY[name](*inputs)
        if name in ("fpext", "sext", "zext"):
            sign = {"fpext": "f", "sext": "s", "zext": "u"}[name]
            return _widen(inputs[0], sign).astype(DTYPES[each.type.element])
        match name, *inputs:
            case "icmp", lhs, rhs:
                return _COMPARISONS[each.op](lhs, rhs)
            case "trunc", number:
                return number
            case "select", condition, then, otherwise:
                return then if condition else otherwise
            case "getelementptr", (data, start), index:
                return data, start + index * DTYPES[each.source_etype].itemsize
            case "load", pointer:
                dtype = DTYPES[each.type.element]
                return _memory(pointer, dtype, self.lanes(each.type)).copy()
            case "store", vector, pointer:
                return _scatter(pointer, vector, np.ones(len(vector), bool))
            case "extractvalue", group:
                return group[each.indices[0]]
            case "insertvalue", group, vector:
                return [
                    vector if [n] == list(each.indices) else v
                    for n, v in enumerate(group)
                ]
        raise NotImplementedError(each)

    def op(self, op):
        match op:
            case llvm_intrinsics.ActiveLaneMaskOp(start, end):
                return np.arange(self.lanes(op.type)) + self[start] < self[end]
            case sme.StreamingVlOp(size):
                return self.svl // (8 << size)
            case sme.ZeroOp() | sme.GetTileOp():
                return self.blank(op.type)
            case sme.TileLoadOp() | sme.MaskedTileLoadOp():
                return self.tile_load(op)
            case sme.TileUpdate(tile):
                result = self[tile].copy()
                self.update(op, result)
                return result
            case sme.TileUse(tile):
                return self.read(op, self[tile])
        return self.on_groups(op)

    def corner(self, op, side):
        if isinstance(op, sme.MaskedTileLoadOp | sme.MaskedTileStoreOp):
            return (min(max(self[count], 0), side) for count in (op.rows, op.columns))
        return side, side

    def tile_load(self, op):
        tile = self.blank(op.type)
        if isinstance(op, sme.MaskedTileLoadOp):
            padding = self[op.padding]
            wide = tile.dtype.kind == "V" and tile.itemsize == 16
            tile[:] = np.void(padding.to_bytes(16, "little")) if wide else padding
        rows, columns = self.corner(op, len(tile))
        for row in range(rows):
            line = _memory(self[op.base], tile.dtype, columns, row * self[op.stride])
            _oriented(tile, op.layout)[row, :columns] = line
        return tile

    def read(self, op, tile):
        side = len(tile)
        match op:
            case sme.CopyTileOp():
                return tile
            case sme.TileStoreOp() | sme.MaskedTileStoreOp():
                rows, columns = self.corner(op, side)
                for row in range(rows):
                    line = _memory(
                        self[op.base], tile.dtype, columns, row * self[op.stride]
                    )
                    line[:] = _oriented(tile, op.layout)[row, :columns]
                return None
            case sme.StoreTileSliceOp(_, index, address, mask, layout):
                vector = _oriented(tile, layout)[self[index] % side]
                return _scatter(self[address], vector, self[mask])
            case sme.ExtractTileSliceOp(_, index, layout):
                return _oriented(tile, layout)[self[index] % side].copy()
            case sme.MultiExtractOp(_, index, count, layout):
                first = self[index] // count * count % side
                return list(_oriented(tile, layout)[first : first + count].copy())
            case sme.ZaReadOp(_, index):
                dtype = DTYPES[op.type.elements[0].element]
                return list(tile.view(dtype)[self.za_rows(index, len(op.type))])
        raise NotImplementedError(op)

    def za_rows(self, index, count, ways=1):
        part = self.svl // 8 // count
        return self[index] % part // ways * ways + part * np.arange(count)

    def update(self, op, tile):
        side = len(tile)
        match op:
            case sme.LoadTileSliceOp(_, index, address, mask, layout):
                vector = _gather(self[address], tile.dtype, self[mask])
                _oriented(tile, layout)[self[index] % side] = vector
            case sme.InsertTileSliceOp(_, index, vector, layout):
                _oriented(tile, layout)[self[index] % side] = self[vector]
            case sme.MultiInsertOp(_, index, vectors, layout):
                count = len(vectors.type)
                first = self[index] // count * count % side
                _oriented(tile, layout)[first : first + count] = self[vectors]
            case sme.OuterProduct():
                self.product(
                    op, tile, 2 * _sign(tile), op.kind == sme.CombiningKind.Sub
                )
            case sme.WideningOuterProduct():
                signs, kind = op_name(op).removeprefix("sme.").split("mop")
                self.product(op, tile, (2 * signs)[:2], kind.startswith("s"))
            case sme.ZaWriteOp(_, index, vectors) | sme.ZaAddOp(_, index, vectors):
                group = np.array(self[vectors])
                za, rows = tile.view(group.dtype), self.za_rows(index, len(group))
                za[rows] = za[rows] + group if isinstance(op, sme.ZaAddOp) else group
            case sme.AddVectorOp(_, vector, layout):
                _oriented(tile, layout)[:] += self[vector]
            case sme.ZaDot():
                self.za_dot(op, tile)
            case sme.ZaMultiplyAdd():
                self.za_multiply_add(op, tile)
            case _:
                raise NotImplementedError(op)

    def product(self, op, tile, signs, subtract):
        lhs, rhs = (
            _widen(self[vector], sign).reshape(len(tile), -1)
            for vector, sign in zip((op.lhs, op.rhs), signs, strict=True)
        )
        if not isinstance(op, sme.OuterProductOp):
            lhs = np.where(self[op.lhs_mask].reshape(lhs.shape), lhs, 0)
            rhs = np.where(self[op.rhs_mask].reshape(rhs.shape), rhs, 0)
        combine = operator.sub if subtract else operator.add
        tile[:] = combine(_widen(tile, _sign(tile)), lhs @ rhs.T).astype(tile.dtype)

    def za_multiply_add(self, op, tile):
        sign = op_name(op).removeprefix("sme.za.")[0]
        lhs, rhs = np.array(self[op.lhs]), np.array(self[op.rhs])
        width = max(lhs.itemsize, 4)
        ways, za = (
            width // lhs.itemsize,
            tile.view(f"{'f' if sign == 'f' else 'i'}{width}"),
        )
        products = _widen(lhs, sign) * _widen(rhs, sign)
        combine = operator.sub if op.kind == sme.CombiningKind.Sub else operator.add
        for k in range(ways):
            rows = self.za_rows(op.index, len(lhs), ways) + k
            za[rows] = combine(za[rows], products[:, k::ways]).astype(za.dtype)

    def za_dot(self, op, tile):
        signs = (2 * op_name(op).removeprefix("sme.za.").removesuffix("dot"))[:2]
        lhs, rhs = np.array(self[op.lhs]), self[op.rhs]
        za = tile.view("f4" if signs == "ff" else "i4")
        products = _widen(lhs, signs[0]) * _widen(rhs, signs[1])
        dots = products.reshape(len(lhs), za.shape[1], -1).sum(axis=2)
        rows = self.za_rows(op.index, len(lhs))
        za[rows] = (za[rows] + dots).astype(za.dtype)

    def on_groups(self, op):
        match op:
            case sme.TableLoadOp(address):
                self.table = _memory(self[address], np.dtype("u4"), 16).copy()
                return None
            case sme.TableLookUpOp(indices):
                dtype = np.dtype(DTYPES[op.type.elements[0].element])
                octets = self[indices].view("u1")
                nibbles = np.stack([octets & 15, octets >> 4], axis=1).ravel()
                entries = self.table[nibbles[: len(nibbles) // dtype.itemsize]]
                return np.split(entries.astype(f"u{dtype.itemsize}").view(dtype), 2)
            case sme.MultiClamp(source, low, high):
                sign = op_name(op).removeprefix("sme.multi.")[0]
                raised = _lanewise(f"{sign}max", np.array(self[source]), self[low])
                result = _lanewise(f"{sign}min", raised, self[high])
                return list(result.view(self[low].dtype))
            case sme.MultiRoundEvenOp(source):
                return list(np.rint(self[source]))
            case sme.MultiAllOp(group):
                return np.ones(len(group) * self.lanes(group.elements[0]), bool)
            case sme.MultiMaskOp(group, start, end):
                total = len(group) * self.lanes(group.elements[0])
                return np.arange(total) + self[start] < self[end]
            case sme.MultiLoadOp(address, mask):
                dtype = DTYPES[op.type.elements[0].element]
                return np.split(_gather(self[address], dtype, self[mask]), len(op.type))
            case sme.MultiStoreOp(vectors, address, mask):
                return _scatter(
                    self[address], np.concatenate(self[vectors]), self[mask]
                )
            case sme.MultiBinary(lhs, rhs):
                pair = np.broadcast_arrays(np.array(self[lhs]), np.array(self[rhs]))
                result = _lanewise(op_name(op), *(each.ravel() for each in pair))
                return np.split(result.view(pair[0].dtype), len(op.type))
            case sme.MultiFpTruncOp(source):
                return np.concatenate(self[source]).astype(DTYPES[op.type.element])
            case sme.MultiZipOp(source):
                return np.split(np.array(self[source]).T.ravel(), len(op.type))
            case sme.MultiUnary(source):
                return list(_convert(op, np.array(self[source])))
        raise NotImplementedError(op)


def _lanewise(name, lhs, rhs):
    name = name.removeprefix("sme.multi.")
    if name == "add":
        return lhs + rhs
    if name.endswith("rshl"):
        return _rounding_shift(lhs, rhs, name[0])
    if name.startswith("u"):
        lhs, rhs = (each.view(f"u{each.itemsize}") for each in (lhs, rhs))
    return (np.minimum if name.endswith("min") else np.maximum)(lhs, rhs)


def _convert(op, source):
    if isinstance(op, sme.MultiSiToFpOp | sme.MultiUiToFpOp):
        return source.view("i4" if isinstance(op, sme.MultiSiToFpOp) else "u4").astype(
            "f4"
        )
    limits = np.iinfo("i4" if isinstance(op, sme.MultiFpToSiOp) else "u4")
    clipped = np.clip(np.nan_to_num(source.astype("f8")), limits.min, limits.max)
    return clipped.astype(limits.dtype).view("i4")
