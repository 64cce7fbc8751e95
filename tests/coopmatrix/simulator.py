"""Runs LLVM IR as one wave of an RDNA 3 GPU. It knows nothing of cooperative matrices.

A value is an array of bits with a row for each lane and a column for each element. Poison
is random bits, so a program that depends on it gets wrong answers. The simulator refuses
what it does not know, branches on which lanes disagree, and undefined behaviour.
"""

import operator
import re
from typing import NamedTuple

import numpy as np

from tests.coopmatrix.llvm_text import (
    FLOATS,
    RefusedError,
    parse_functions,
    parse_type,
    split,
    typed,
)
from tests.coopmatrix.rdna3 import INTRINSICS, uniform

STEP_LIMIT = 200_000
WRAPPING = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
BITWISE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
FLOATING = {
    "fadd": np.add,
    "fsub": np.subtract,
    "fmul": np.multiply,
    "fdiv": np.divide,
    "frem": np.fmod,
}


class Pointer(NamedTuple):
    """An argument: the address of `array.flat[index]`."""

    array: np.ndarray
    index: int = 0


class Access(NamedTuple):
    opcode: str
    flags: frozenset


def signed(bits, width):
    return (bits << 64 - width).view(np.int64) >> 64 - width


def wrap(numbers, width):
    if numbers.dtype == object:
        numbers = numbers % 2**width
    return numbers.astype(np.uint64) & np.uint64(2**width - 1)


def floats(bits, type_):
    narrow = bits.astype(f"u{type_.bits // 8}").view(FLOATS[type_.scalar])
    return narrow.astype(np.float64)


def float_bits(numbers, type_):
    rounded = numbers.astype(FLOATS[type_.scalar])
    return rounded.view(f"u{type_.bits // 8}").astype(np.uint64)


def reinterpret(bits, width, new_width):
    """The same bits in each lane, cut into elements of another width."""
    if width % 8 == new_width % 8 == 0:
        as_bytes = bits.astype(f"<u{width // 8}", order="C")
        return as_bytes.view(f"<u{new_width // 8}").astype(np.uint64)
    places = np.arange(64, dtype=np.uint64)
    single = (bits[:, :, None] >> places[:width] & 1).reshape(len(bits), -1, new_width)
    return (single << places[:new_width]).sum(axis=2, dtype=np.uint64)


class Wave:
    def __init__(self, text, size):
        self.functions = parse_functions(text)
        self.size = size
        self.random = np.random.default_rng(0)
        self.accesses = []
        self.constants = {}

    def run(self, name, *arguments, workgroup=(0, 0)):
        """Arguments are ints, NumPy scalars, Pointers, or arrays with a row for each lane."""
        self.workgroup, self.buffers, self.values = workgroup, [], {}
        types = [type_ for type_, _ in self.functions[name].parameters]
        values = [self._argument(*pair) for pair in zip(types, arguments, strict=True)]
        with np.errstate(all="ignore"):
            return self._enter(self.functions[name], values)

    def noise(self, width, count):
        return self.random.integers(0, 2**width, (self.size, count), np.uint64)

    def _argument(self, type_, argument):
        if isinstance(argument, Pointer):
            # Far apart, and above 4 GiB, so that a 32-bit address cannot pass for one.
            self.buffers.append(argument.array.reshape(-1, copy=False).view(np.uint8))
            offset = argument.index * argument.array.itemsize
            argument = (len(self.buffers) << 40) + offset
        if isinstance(argument, np.generic):
            argument = np.full(self.size, argument)
        if isinstance(argument, int):
            return np.full((self.size, 1), argument % 2**type_.bits, np.uint64)
        lanes = np.ascontiguousarray(argument).view(f"u{type_.bits // 8}")
        return lanes.reshape(self.size, type_.count).astype(np.uint64)

    # Control flow

    def _enter(self, function, arguments):
        names = [name for _, name in function.parameters]
        callers, self.values = self.values, dict(zip(names, arguments, strict=True))
        result = self._run_blocks(function.blocks)
        self.values = callers
        return result

    def _run_blocks(self, blocks):
        label, previous, steps = next(iter(blocks)), None, 0
        while (steps := steps + len(blocks[label])) < STEP_LIMIT:
            *body, last = blocks[label]
            phis = [each for each in body if each.opcode == "phi"]
            self.values |= {
                phi.result: self._incoming(phi, previous, blocks) for phi in phis
            }
            for instruction in body[len(phis) :]:
                self.values[instruction.result] = self._execute(instruction)
            if last.opcode == "ret":
                return self._returned(last.text)
            label, previous = self._successor(last), label
        raise RefusedError("too many steps")

    def _incoming(self, phi, previous, blocks):
        type_, edges = phi.text.split(" [", 1)
        for edge in split("[" + edges):
            value, label = split(edge[1:-1])
            # An unnamed entry block has a number, but no heading.
            if (label if label in blocks else None) == previous:
                return self._value(parse_type(type_), value)
        raise RefusedError(f"no value from {previous}")

    def _successor(self, branch):
        if branch.opcode != "br":
            raise RefusedError(f"terminator {branch.opcode}")
        parts = split(branch.text)
        taken = 0 if len(parts) == 1 else 2 - uniform(self._operand(parts[0]))
        return parts[taken].removeprefix("label ")

    def _returned(self, text):
        if text == "void":
            return None
        return self._operand(text).astype(f"u{typed(text)[0].bits // 8}", order="C")

    # Values

    def _operand(self, text):
        return self._value(*typed(text))

    def _value(self, type_, text):
        if text.startswith("%"):
            return self.values[text]
        if text in ("poison", "undef"):
            return self.noise(type_.bits, type_.count)
        if (type_, text) not in self.constants:
            self.constants[type_, text] = self._constant(type_, text)
        return self.constants[type_, text]

    def _constant(self, type_, text):
        if text.startswith("<"):
            return np.hstack([self._operand(part) for part in split(text[1:-1])])
        if text.startswith("splat ("):
            return self._operand(text[7:-1]).repeat(type_.count, axis=1)
        return np.full((self.size, type_.count), _literal(type_, text), np.uint64)

    def _poisoned(self, where, bits, width):
        if not where.any():
            return bits
        return np.where(where, self.noise(width, bits.shape[1]), bits)

    def _pair(self, text):
        first, second = split(text)
        type_ = typed(first)[0]
        return type_, self._operand(first), self._value(type_, second)

    # Instructions

    def _execute(self, instruction):
        opcode, flags, text = instruction[1:]
        if opcode in FLOATING:
            type_, a, b = self._pair(text)
            # Doubles are wide enough that rounding twice gives the same as once.
            return float_bits(
                FLOATING[opcode](floats(a, type_), floats(b, type_)), type_
            )
        if opcode in (*WRAPPING, *BITWISE, "shl", "lshr", "ashr"):
            return self._integer(opcode, flags, *self._pair(text))
        if opcode in ("udiv", "sdiv", "urem", "srem"):
            return _divide(opcode, *self._pair(text))
        if cast := re.fullmatch(r"(.+) to (.+)", text):
            return self._cast(opcode, flags, cast[1], parse_type(cast[2]))
        method = getattr(self, f"_do_{opcode}", None)
        if method is None:
            raise RefusedError(f"instruction {opcode}")
        return method(text, flags)

    def _integer(self, opcode, flags, type_, a, b):
        width = type_.bits
        if opcode in BITWISE:
            bad = (a & b != 0) & ("disjoint" in flags)
            return self._poisoned(bad, BITWISE[opcode](a, b), width)
        bad = np.zeros(a.shape, bool)
        if opcode not in WRAPPING:
            bad, b = b >= width, b % np.uint64(width)
        if opcode in ("lshr", "ashr"):
            bad |= (a >> b << b != a) & ("exact" in flags)
            shifted = a >> b if opcode == "lshr" else signed(a, width) >> b.astype(int)
            return self._poisoned(bad, wrap(shifted, width), width)
        operation = WRAPPING.get(opcode, operator.lshift)
        result = wrap(operation(a, b), width)
        if "nuw" in flags:
            bad |= operation(a.astype(object), b.astype(object)) != result.astype(
                object
            )
        if "nsw" in flags:
            exact = operation(*(signed(x, width).astype(object) for x in (a, b)))
            bad |= exact != signed(result, width).astype(object)
        return self._poisoned(bad, result, width)

    def _cast(self, opcode, flags, operand, to):
        type_, bits = typed(operand)[0], self._operand(operand)
        number = signed(bits, type_.bits)
        match opcode:
            case "bitcast":
                return reinterpret(bits, type_.bits, to.bits)
            case "trunc" | "zext" | "sext":
                result = wrap(number if opcode == "sext" else bits, to.bits)
            case "sitofp" | "uitofp":
                result = float_bits(number if opcode == "sitofp" else bits, to)
            case "fpext" | "fptrunc":
                result = float_bits(floats(bits, type_), to)
            case _:
                raise RefusedError(f"cast {opcode}")
        bad = (number < 0) & ("nneg" in flags)
        bad |= (result != bits) & ("nuw" in flags)
        bad |= (signed(result, to.bits) != number) & ("nsw" in flags)
        return self._poisoned(bad, result, to.bits)

    def _do_icmp(self, text, flags):
        predicate, rest = text.split(" ", 1)
        type_, a, b = self._pair(rest)
        signed_a, signed_b = signed(a, type_.bits), signed(b, type_.bits)
        if predicate.startswith("s"):
            a, b = signed_a, signed_b
        result = getattr(operator, predicate[-2:])(a, b).astype(np.uint64)
        bad = ((signed_a < 0) != (signed_b < 0)) & ("samesign" in flags)
        return self._poisoned(bad, result, 1)

    def _do_fcmp(self, text, flags):
        predicate, rest = text.split(" ", 1)
        type_, a, b = self._pair(rest)
        a, b = floats(a, type_), floats(b, type_)
        if not hasattr(operator, predicate[1:]):
            raise RefusedError(f"fcmp {predicate}")
        ordered = getattr(operator, predicate[1:])(a, b)
        unordered = np.isnan(a) | np.isnan(b)
        return np.where(unordered, predicate[0] == "u", ordered).astype(np.uint64)

    def _do_select(self, text, flags):
        return np.where(*map(self._operand, split(text)))

    def _do_freeze(self, text, flags):
        return self._operand(text)

    def _do_extractelement(self, text, flags):
        vector, index = map(self._operand, split(text))
        count, width = vector.shape[1], typed(split(text)[0])[0].bits
        picked = np.take_along_axis(vector, index.astype(int) % count, axis=1)
        return self._poisoned(index >= count, picked, width)

    def _do_insertelement(self, text, flags):
        vector, element, index = map(self._operand, split(text))
        count, width = vector.shape[1], typed(split(text)[0])[0].bits
        result = np.where(np.arange(count) == index, element, vector)
        return self._poisoned(index >= count, result, width)

    def _do_shufflevector(self, text, flags):
        first, second, mask = map(self._operand, split(text))
        both, width = np.hstack([first, second]), typed(split(text)[0])[0].bits
        picked = np.take_along_axis(both, mask.astype(int) % both.shape[1], axis=1)
        return self._poisoned(mask >= both.shape[1], picked, width)

    def _do_call(self, text, flags):
        call = re.fullmatch(r"(.*) @([\w.]+)\((.*)\)(?: #\d+)?", text)
        if not call:
            raise RefusedError(f"call {text}")
        name, parts = call[2], split(call[3])
        operands = [self._operand(part) for part in parts]
        if name in self.functions and call[1].endswith("void"):
            return self._enter(self.functions[name], operands)
        if name.startswith("llvm.amdgcn.") and name[12:] in INTRINSICS:
            return INTRINSICS[name[12:]](self, *operands)
        if found := re.match(r"llvm\.fpto([su])i\.sat\.(?:v\d+)?i(\d+)", name):
            width = int(found[2])
            low = -(2 ** (width - 1)) if found[1] == "s" else 0
            numbers = np.nan_to_num(floats(operands[0], typed(parts[0])[0]))
            return wrap(numbers.clip(low, low + 2**width - 1).astype(np.int64), width)
        raise RefusedError(f"call to {name}")

    # Memory

    def _do_getelementptr(self, text, flags):
        element, pointer, *indices = split(text)
        if len(indices) != 1:
            raise RefusedError("getelementptr with several indices")
        element, base = parse_type(element), self._operand(pointer)
        index = signed(self._operand(indices[0]), typed(indices[0])[0].bits)
        result = base + (index * (element.bits * element.count // 8)).view(np.uint64)
        bad = (index < 0) & ("nuw" in flags)
        if "inbounds" in flags:
            sizes = np.array([0, *map(len, self.buffers)], np.uint64)
            start = base >> 40 << 40
            size = sizes.take((base >> 40).astype(int), mode="clip")
            bad |= (base - start > size) | (result - start > size)
        return self._poisoned(bad, result, 64)

    def _locate(self, pointer, alignment, size):
        """The buffer that an access touches, and the bytes that each lane touches."""
        addresses = self._operand(re.sub(r" (monotonic|unordered)$", "", pointer))
        number, offsets = uniform(addresses >> 40), (addresses & 2**40 - 1).astype(int)
        if not 1 <= number <= len(self.buffers):
            raise RefusedError("an access outside every buffer")
        if offsets.max() + size > len(self.buffers[number - 1]):
            raise RefusedError("an access outside its buffer")
        if (offsets % int(alignment.removeprefix("align "))).any():
            raise RefusedError("a misaligned access")
        return self.buffers[number - 1], offsets + np.arange(size)

    def _do_fence(self, text, flags):
        """Lanes run in step and there is one wave, so memory is always in order."""

    def _do_load(self, text, flags):
        type_, pointer, alignment = split(text)
        type_ = parse_type(type_)
        buffer, places = self._locate(pointer, alignment, type_.bits * type_.count // 8)
        self.accesses.append(Access("load", flags))
        return reinterpret(buffer[places].astype(np.uint64), 8, type_.bits)

    def _do_store(self, text, flags):
        value, pointer, alignment = split(text)
        data = reinterpret(self._operand(value), typed(value)[0].bits, 8)
        buffer, places = self._locate(pointer, alignment, data.shape[1])
        self.accesses.append(Access("store", flags))
        buffer[places] = data
        if (buffer[places] != data).any():
            raise RefusedError("lanes store different values to one address")


def _literal(type_, text):
    if text in ("zeroinitializer", "false", "true"):
        return text == "true"
    if re.fullmatch(r"-?\d+", text):
        return int(text) % 2**type_.bits
    if re.fullmatch(r"0x[HR][0-9A-F]{4}", text):
        return int(text[3:], 16)
    if re.fullmatch(r"0x[0-9A-F]+", text):
        return float_bits(np.array(int(text, 16), np.uint64).view(np.float64), type_)
    if re.fullmatch(r"-?\d\.\d+e[-+]\d+", text):
        return float_bits(np.array(float(text)), type_)
    raise RefusedError(f"constant {text}")


def _divide(opcode, type_, a, b):
    if (b == 0).any():
        raise RefusedError("division by zero")
    if opcode.startswith("s"):
        a, b = signed(a, type_.bits), signed(b, type_.bits)
        if ((a == -(2 ** (type_.bits - 1))) & (b == -1)).any():
            raise RefusedError("division overflows")
    remainder = np.fmod(a, b)
    return wrap(
        remainder if opcode.endswith("rem") else (a - remainder) // b, type_.bits
    )
