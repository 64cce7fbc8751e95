"""One lane of each integer instruction and intrinsic.

Each function gives the poison that it makes itself; that of its operands is added later.
"""

from collections.abc import Callable
from functools import partial, reduce

from dialectgen.prove.semantics.runs import Operation, Run
from dialectgen.prove.semantics.values import Lane, element_of, width_of
from dialectgen.prove.terms.bits import FALSE, Bits, joined, zeros_at_end

LaneRule = Callable[..., Lane]
"""Takes the run, the operation, and the bits of each operand."""


def wrapped(name: str, left: Bits, right: Bits) -> Bits:
    if name == "mul":
        return left * right
    return left + right if name == "add" else left - right


def overflows(name: str, left: Bits, right: Bits, is_signed: bool) -> Bits:
    if name == "mul":
        return left.product_overflows(right, is_signed)
    result = wrapped(name, left, right)
    if not is_signed:
        return result.less(left) if name == "add" else left.less(right)
    may = left.sign.equals(right.sign) if name == "add" else left.sign ^ right.sign
    return may & (result.sign ^ left.sign)


def _where(flag: Bits, broken: Callable[[], Bits]) -> Bits:
    return FALSE if flag.known == 0 else flag & broken()


def _arithmetic(run: Run, op: Operation, left: Bits, right: Bits) -> Lane:
    poison = _where(op.has("nsw"), lambda: overflows(op.name, left, right, True))
    poison |= _where(op.has("nuw"), lambda: overflows(op.name, left, right, False))
    return Lane(wrapped(op.name, left, right), poison)


def _least(width: int) -> Bits:
    return Bits(width, 1 << width - 1)


def division_is_undefined(name: str, left: Lane, right: Lane) -> Bits:
    undefined = right.poison | right.bits.equals(0)
    if name[0] == "s":
        may_be_least = left.poison | left.bits.equals(_least(left.bits.width))
        undefined |= may_be_least & right.bits.equals(-1)
    return undefined


def _quotient(run: Run, op: Operation, left: Bits, right: Bits) -> Lane:
    is_signed = op.name == "sdiv"
    inexact = _where(
        op.has("exact"), lambda: left.remainder(right, is_signed).differs(0)
    )
    return Lane(left.quotient(right, is_signed), inexact)


def _too_far(amount: Bits) -> Bits:
    return ~amount.less(amount.width)


def _loses_bits(value: Bits, amount: Bits, is_signed: bool) -> Bits:
    return (value << amount).shift_right(amount, is_signed).differs(value)


def _shift_left(run: Run, op: Operation, value: Bits, amount: Bits) -> Lane:
    poison = _too_far(amount)
    poison |= _where(op.has("nsw"), lambda: _loses_bits(value, amount, True))
    poison |= _where(op.has("nuw"), lambda: _loses_bits(value, amount, False))
    return Lane(value << amount, poison)


def _shift_right(run: Run, op: Operation, value: Bits, amount: Bits) -> Lane:
    result = value.shift_right(amount, op.name == "ashr")
    inexact = _where(op.has("exact"), lambda: (result << amount).differs(value))
    return Lane(result, _too_far(amount) | inexact)


def _or(run: Run, op: Operation, left: Bits, right: Bits) -> Lane:
    overlap = _where(op.has("disjoint"), lambda: (left & right).differs(0))
    return Lane(left | right, overlap)


def _compare(run: Run, op: Operation, left: Bits, right: Bits) -> Lane:
    is_signed, relation = op.predicate[0] == "s", op.predicate[-2:]
    if relation in ("eq", "ne"):
        holds = left.equals(right)
    elif relation in ("lt", "ge"):
        holds = left.less(right, is_signed)
    else:
        holds = right.less(left, is_signed)
    mixed = _where(op.has("samesign"), lambda: left.sign ^ right.sign)
    return Lane(~holds if relation in ("ne", "ge", "le") else holds, mixed)


def result_width(op: Operation) -> int:
    return width_of(element_of(op.type))


def _truncate(run: Run, op: Operation, value: Bits) -> Lane:
    result = value.resized(result_width(op))

    def changes(is_signed: bool) -> Bits:
        return result.resized(value.width, is_signed).differs(value)

    poison = _where(op.has("nsw"), lambda: changes(True))
    return Lane(result, poison | _where(op.has("nuw"), lambda: changes(False)))


def _extend(run: Run, op: Operation, value: Bits) -> Lane:
    result = value.resized(result_width(op), op.name == "sext")
    return Lane(result, op.has("nneg") & value.sign)


def _absolute(run: Run, op: Operation, value: Bits, least_is_poison: Bits) -> Lane:
    poison = least_is_poison & value.equals(_least(value.width))
    return Lane(value.sign.pick(-value, value), poison)


def _extreme(name: str, run: Run, op: Operation, left: Bits, right: Bits) -> Lane:
    less = left.less(right, name[0] == "s")
    return Lane(less.pick(left, right) if name[1:] == "min" else less.pick(right, left))


def _three_way(run: Run, op: Operation, left: Bits, right: Bits) -> Lane:
    is_signed, width = op.name == "llvm.scmp", result_width(op)
    greater = right.less(left, is_signed).resized(width)
    return Lane(left.less(right, is_signed).pick(Bits(width, -1), greater))


def _pieces(value: Bits, width: int) -> list[Bits]:
    return [value.field(start, width) for start in range(0, value.width, width)]


def population(value: Bits) -> Bits:
    width = value.width.bit_length()
    ones = (bit.resized(width) for bit in _pieces(value, 1))
    return reduce(Bits.__add__, ones).resized(value.width)


def _count_ones(run: Run, op: Operation, value: Bits) -> Lane:
    return Lane(population(run.rotations.get(value, (value,))[0]))


def _count_zeros(run: Run, op: Operation, value: Bits, zero_is_poison: Bits) -> Lane:
    count = zeros_at_end(value, leading=op.name == "llvm.ctlz")
    return Lane(count, zero_is_poison & value.equals(0))


def _funnel(run: Run, op: Operation, high: Bits, low: Bits, amount: Bits) -> Lane:
    width = high.width
    amount = amount.remainder(width).resized(2 * width)
    if high is low:
        left = amount if op.name == "llvm.fshl" else Bits(2 * width, width) - amount
        return Lane(_rotated(run, high, left.resized(width.bit_length() + 1)))
    if op.name == "llvm.fshl":
        return Lane((low.under(high) << amount).field(width, width))
    return Lane(low.under(high).shift_right(amount).field(0, width))


def _rotated(run: Run, value: Bits, left: Bits) -> Bits:
    """Two rotations become one, which the solver could not find in their circuits."""
    width = value.width
    value, earlier = run.rotations.get(value, (value, Bits(left.width, 0)))
    left = (left + earlier).remainder(width)
    result = (value.under(value) << left.resized(2 * width)).field(width, width)
    run.rotations[result] = value, left
    return result


def _signed_bound(towards: Bits) -> Bits:
    least = _least(towards.width)
    return towards.sign.pick(least, ~least)


def _saturated(name: str, run: Run, op: Operation, left: Bits, right: Bits) -> Lane:
    is_signed, name = name[0] == "s", name[1:]
    bound = _signed_bound(left) if is_signed else Bits(left.width, -(name != "sub"))
    if name == "shl":
        result = _loses_bits(left, right, is_signed).pick(bound, left << right)
        return Lane(result, _too_far(right))
    overflow = overflows(name, left, right, is_signed)
    return Lane(overflow.pick(bound, wrapped(name, left, right)))


def _fixed_product(
    run: Run, op: Operation, left: Bits, right: Bits, scale: Bits
) -> Lane:
    """It rounds either way. Poison stands for an overflow, which is undefined."""
    is_signed, width = op.name.startswith("llvm.s"), left.width
    room = 2 * width + 1
    exact = left.resized(room, is_signed) * right.resized(room, is_signed)
    down = exact.shift_right(scale.resized(room), is_signed=True)
    is_inexact = (down << scale.resized(room)).differs(exact)
    rounded = down + (is_inexact & run.choose("way", 1)).resized(room)
    result = rounded.resized(width)
    overflow = result.resized(room, is_signed).differs(rounded)
    if not op.name.endswith(".sat"):
        return run.chosen(Lane(result, overflow), is_inexact)
    bound = (
        _signed_bound(rounded.sign.resized(width, True))
        if is_signed
        else Bits(width, -1)
    )
    return run.chosen(Lane(overflow.pick(bound, result)), is_inexact)


FIXED_PRODUCTS = ("llvm.smul.fix", "llvm.umul.fix")
RULES: dict[str, LaneRule] = {
    **dict.fromkeys(("add", "sub", "mul"), _arithmetic),
    **dict.fromkeys(("udiv", "sdiv"), _quotient),
    "urem": lambda run, op, left, right: Lane(left.remainder(right)),
    "srem": lambda run, op, left, right: Lane(left.remainder(right, True)),
    "shl": _shift_left,
    **dict.fromkeys(("lshr", "ashr"), _shift_right),
    "and": lambda run, op, left, right: Lane(left & right),
    "or": _or,
    "xor": lambda run, op, left, right: Lane(left ^ right),
    "icmp": _compare,
    "trunc": _truncate,
    **dict.fromkeys(("zext", "sext"), _extend),
    "llvm.abs": _absolute,
    **{f"llvm.{n}": partial(_extreme, n) for n in ("smin", "smax", "umin", "umax")},
    **dict.fromkeys(("llvm.scmp", "llvm.ucmp"), _three_way),
    "llvm.ctpop": _count_ones,
    **dict.fromkeys(("llvm.ctlz", "llvm.cttz"), _count_zeros),
    "llvm.bswap": lambda run, op, value: Lane(joined(_pieces(value, 8)[::-1])),
    "llvm.bitreverse": lambda run, op, value: Lane(joined(_pieces(value, 1)[::-1])),
    **dict.fromkeys(("llvm.fshl", "llvm.fshr"), _funnel),
    **{
        f"llvm.{name}.sat": partial(_saturated, name)
        for name in ("sadd", "uadd", "ssub", "usub", "sshl", "ushl")
    },
    **{name + end: _fixed_product for name in FIXED_PRODUCTS for end in ("", ".sat")},
}
