"""Applying an instruction or an intrinsic to whole values."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from llvmlite import ir

from dialectgen.prove.semantics import floats, integers
from dialectgen.prove.semantics.runs import Operation, Run, immediate
from dialectgen.prove.semantics.values import (
    FORMATS,
    Lane,
    NotModelledError,
    UndecidedError,
    Value,
    element_of,
    format_of,
    is_opaque,
    members_of,
    picked,
    poison_value,
    scalars_of,
    width_of,
)
from dialectgen.prove.terms.bits import FALSE, TRUE, Bits, any_of, joined, truth

_WRAPS = ("nuw", "nsw")
POISON_FLAGS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), _WRAPS),
    **dict.fromkeys(("udiv", "sdiv", "lshr", "ashr"), ("exact",)),
    **dict.fromkeys(("zext", "uitofp"), ("nneg",)),
    "or": ("disjoint",),
    "icmp": ("samesign",),
}
_DIVISIONS = ("udiv", "sdiv", "urem", "srem")
_COSTLY = re.compile(r"f?mul|[suf]div|[su]rem|llvm\.(fma|sqrt|fmuladd|.mul\.fix.*)")
# The solver cannot be stopped while it builds its circuit.
_MOST_GATES = 1 << 20


def apply(run: Run, op: Operation, operands: Sequence[Value]) -> Value:
    if not is_modelled(op.name):
        raise NotModelledError(op.name)
    op = _with_checked_flags(op)
    if op.name in _WHOLE:
        lanes = list(_WHOLE[op.name](run, op, *operands))
    else:
        lanes = [_lane(run, op, operands[0].type, row) for row in _rows(run, operands)]
    if op.flags.keys() & floats.VALUE_FLAGS:
        scalars = scalars_of(op.type)
        for run.lane, lane in enumerate(lanes):
            if format_ := FORMATS.get(str(scalars[run.lane])):
                lanes[run.lane] = floats.flagged(run, op, format_, lane)
    for flag in sorted(op.flags.keys() & floats.REWRITE_FLAGS):
        lanes = [run.doubted(lane, f"the flag {flag}") for lane in lanes]
    run.results.append(Value(op.type, tuple(lanes)))
    return run.results[-1]


def _with_checked_flags(op: Operation) -> Operation:
    if not op.flags:
        return op
    fast = (*floats.VALUE_FLAGS, *floats.REWRITE_FLAGS)
    for flag in op.flags:
        if flag not in (*POISON_FLAGS.get(op.name, ()), *fast, "fast"):
            raise NotModelledError(f"{flag} on {op.name}")
    if "fast" in op.flags:
        return op._replace(flags={**op.flags, **dict.fromkeys(fast, op.flags["fast"])})
    return op


def _rows(run: Run, operands: Sequence[Value]) -> Iterator[list[Lane]]:
    """The operands of each lane. A scalar beside vectors goes to every lane."""
    for run.lane in range(max((len(each.lanes) for each in operands), default=1)):
        yield [each.lanes[run.lane % len(each.lanes)] for each in operands]


def is_modelled(name: str) -> bool:
    return name in MODELLED


def _lane(run: Run, op: Operation, first: ir.Type, row: Sequence[Lane]) -> Lane:
    if is_opaque(element_of(first)):
        raise NotModelledError(f"{op.name} on {first}")
    bits = [each.bits for each in row]
    poison = any_of(each.poison for each in row)
    if _COSTLY.fullmatch(op.name) and any(each.known is None for each in bits):
        run.gates += bits[0].width ** 2
        if run.gates > _MOST_GATES:
            raise UndecidedError("it is too large for the solver")
    if op.name in _DIVISIONS:
        run.undefined_if(integers.division_is_undefined(op.name, *row))
    if op.name in floats.RULES:
        format_ = format_of(first)
        poison |= any_of(floats.excluded(op, format_, each) for each in bits)
        return floats.RULES[op.name](run, op, format_, *bits).poisoned_if(poison)
    rule = integers.RULES.get(op.name, floats.from_integer)
    lane = rule(run, op, *bits)
    if op.name in integers.FIXED_PRODUCTS:
        run.undefined_if(lane.poison & ~poison)
    return lane.poisoned_if(poison)


def _select(run: Run, op: Operation, *operands: Value) -> Iterator[Lane]:
    if operands[1].lanes:
        for condition, then, otherwise in _rows(run, operands):
            yield picked(condition.bits, then, otherwise).poisoned_if(condition.poison)


def _freeze(run: Run, op: Operation, value: Value) -> Iterator[Lane]:
    for run.lane, lane in enumerate(value.lanes):
        bits = lane.poison.pick(run.choose("value", lane.bits.width), lane.bits)
        yield run.chosen(Lane(bits), lane.poison)


def _bit_cast(run: Run, op: Operation, value: Value) -> Iterator[Lane]:
    """Little-endian. A lane is poison if any of its bits were."""
    if is_opaque(element_of(op.type)) and op.type != value.type:
        raise NotModelledError(f"bitcast to {op.type}")
    if is_opaque(element_of(value.type)) != is_opaque(element_of(op.type)):
        raise NotModelledError(f"bitcast from {value.type}")
    whole = joined(lane.bits for lane in value.lanes)
    old, new = value.lanes[0].bits.width, width_of(element_of(op.type))
    for start in range(0, whole.width, new):
        sources = value.lanes[start // old : (start + new - 1) // old + 1]
        yield Lane(
            whole.field(start, new).bare, any_of(each.poison for each in sources)
        )


def _is_at(index: Lane, position: int) -> Bits:
    return FALSE if position >> index.bits.width else index.bits.equals(position)


def _extract_element(
    run: Run, op: Operation, vector: Value, index: Value
) -> list[Lane]:
    result = poison_value(op.type).lane
    for position, lane in enumerate(vector.lanes):
        result = picked(_is_at(index.lane, position), lane, result)
    return [result.poisoned_if(index.lane.poison)]


def _insert_element(
    run: Run, op: Operation, vector: Value, value: Value, index: Value
) -> Iterator[Lane]:
    hits = [_is_at(index.lane, position) for position in range(len(vector.lanes))]
    misses = index.lane.poison | ~any_of(hits)
    for hit, lane in zip(hits, vector.lanes, strict=True):
        yield picked(hit, value.lane, lane).poisoned_if(misses)


def _shuffle(
    run: Run, op: Operation, left: Value, right: Value, mask: Value
) -> Iterator[Lane]:
    lanes = left.lanes + right.lanes
    for index in mask.lanes:
        position = immediate(index)
        lane = lanes[position % len(lanes)]
        yield lane.poisoned_if(index.poison | truth(position >= len(lanes)))


def _span(type_: ir.Type, indices: Sequence[int]) -> slice:
    """The lanes of a member of an aggregate."""
    start = 0
    for index in indices:
        members = members_of(type_)
        assert members is not None
        start += sum(len(scalars_of(member)) for member in members[:index])
        type_ = members[index]
    return slice(start, start + len(scalars_of(type_)))


def _insert_value(run: Run, op: Operation, whole: Value, member: Value) -> list[Lane]:
    lanes = list(whole.lanes)
    lanes[_span(whole.type, op.indices)] = member.lanes
    return lanes


def _with_overflow(run: Run, op: Operation, *operands: Value) -> list[Lane]:
    name = op.name.split(".")[1]
    results, overflows = [], []
    for left, right in _rows(run, operands):
        poison = left.poison | right.poison
        results.append(Lane(integers.wrapped(name[1:], left.bits, right.bits), poison))
        overflow = integers.overflows(name[1:], left.bits, right.bits, name[0] == "s")
        overflows.append(Lane(overflow, poison))
    return results + overflows


def _reduce(run: Run, op: Operation, vector: Value) -> list[Lane]:
    name = op.name.rpartition(".")[2]
    step = Operation(name if name in integers.RULES else f"llvm.{name}", op.type)
    return [reduce(lambda *pair: _lane(run, step, op.type, pair), vector.lanes)]


def _assume(run: Run, op: Operation, condition: Value) -> list[Lane]:
    run.undefined_if(condition.lane.poison | ~condition.lane.bits)
    return []


def _expect(run: Run, op: Operation, value: Value, expected: Value) -> Sequence[Lane]:
    if any(lane.poison.known != 0 for lane in expected.lanes):
        return [run.doubted(lane, "expecting poison") for lane in value.lanes]
    return value.lanes


def set_flags(flags: Sequence[str]) -> dict[str, Bits]:
    return dict.fromkeys(flags, TRUE)


_REDUCTIONS = ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax")
_WHOLE: dict[str, Callable[..., Iterator[Lane] | Sequence[Lane]]] = {
    "select": _select,
    "phi": lambda run, op, incoming: incoming.lanes,
    "freeze": _freeze,
    "bitcast": _bit_cast,
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle,
    "extractvalue": lambda run, op, whole: whole.lanes[_span(whole.type, op.indices)],
    "insertvalue": _insert_value,
    **{
        f"llvm.{sign}{name}.with.overflow": _with_overflow
        for sign in "su"
        for name in ("add", "sub", "mul")
    },
    **{f"llvm.vector.reduce.{name}": _reduce for name in _REDUCTIONS},
    "llvm.vector.reverse": lambda run, op, vector: vector.lanes[::-1],
    "llvm.assume": _assume,
    "llvm.expect": _expect,
}
MODELLED = frozenset({*_WHOLE, *integers.RULES, *floats.RULES, "sitofp", "uitofp"})
