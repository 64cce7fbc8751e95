"""The operations of dialectgen/Instructions.td on numbers and types."""

from llvmlite import ir

from dialectgen.runtime.checks.shapes import bit_width, is_number, is_scalable


def log2(number: int) -> int:
    return number.bit_length() - 1


def two_to_the(exponent: int) -> int:
    return 1 << exponent


def low_bits(number: int, count: int) -> int:
    return number % (1 << count)


def shifted_left(number: int, count: int) -> int:
    return number << count


def shifted_right(number: int, count: int) -> int:
    return number >> count


def quotient(left: int, right: int) -> int:
    return -(-left // right) if (left < 0) != (right < 0) else left // right


def remainder(left: int, right: int) -> int:
    return left - quotient(left, right) * right


def lane_type(type_: ir.Type) -> ir.Type:
    return type_.element if isinstance(type_, ir.VectorType) else type_


def lane_width(type_: ir.Type) -> int:
    lane = lane_type(type_)
    return bit_width(lane) if is_number(lane) else 0


def lane_count(type_: ir.Type) -> int:
    if not isinstance(type_, ir.VectorType):
        return 0
    return -type_.count if is_scalable(type_) else type_.count


def total_width(type_: ir.Type) -> int:
    return lane_width(type_) * (lane_count(type_) or 1)


def member_count(type_: ir.Type) -> int:
    if isinstance(type_, ir.BaseStructType):
        return len(type_.elements or ())
    return type_.count if isinstance(type_, ir.ArrayType) else 0


def member(type_: ir.Type, index: int) -> ir.Type:
    if isinstance(type_, ir.ArrayType):
        return type_.element
    assert isinstance(type_, ir.BaseStructType) and type_.elements
    return type_.elements[index]
