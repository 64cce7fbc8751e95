"""Reading integer and floating-point literals."""

import math
import struct

from llvmlite import ir

from dialectgen.ir.core.constants import ExactConstant

# Python can be set to refuse to convert more digits than this, in either direction.
_MOST_DIGITS = 640


def number(type_: ir.Type, token: str) -> ir.Constant:
    if isinstance(type_, ir.IntType):
        if len(token) > _MOST_DIGITS:
            return ExactConstant(type_, token, token)
        return ir.Constant(type_, int(token))
    value = _float(token)
    if value is None:
        return ExactConstant(type_, token, token)
    if math.isnan(value):
        return ExactConstant(type_, value, token)
    return ir.Constant(type_, value)


def _float(token: str) -> float | None:
    """None for the formats that are wider than a Python float."""
    if not token.startswith("0x"):
        return float(token)
    match token[2]:
        case "K" | "L" | "M":
            return None
        case "H":
            code, digits = ">e", token[3:]
        case "R":
            code, digits = ">f", token[3:] + "0000"
        case _:
            code, digits = ">d", token[2:].zfill(16)
    value: float = struct.unpack(code, bytes.fromhex(digits))[0]
    return value
