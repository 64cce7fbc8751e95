"""The text of an attribute operand, for the new version of an op."""

import re
import struct

from dialectgen.emit.markdown.escaping import code
from dialectgen.model.attributes import (
    ArrayAttribute,
    Attribute,
    AttributeValue,
    FloatAttribute,
    IntegerAttribute,
    NumberAttribute,
)
from dialectgen.model.constraints.terms import llvm_text
from dialectgen.model.dialect import EnumType, Operand
from dialectgen.review.diff.enums import match_cases
from dialectgen.review.diff.operands import changes_sign

_INTEGER = re.compile(
    r"i(\d+)(\s+(?:[a-z]+\s+)*)(-?\d{1,400}|true|false|zeroinitializer)"
)
_ANY_NUMBER = re.compile(r"\{\{\.[*+]\}\}|\[\[\w+(:\.[*+])?\]\]|\[0-9\][*+]")


class NeedsAuthorError(Exception):
    """A call cannot be upgraded mechanically. The message says why, in Markdown."""


def default_text(operand: Operand) -> str:
    name = code(operand.python_name)
    if operand.attribute is None or operand.default is None:
        raise NeedsAuthorError(f"the new operand {name} has no default")
    if isinstance(operand.default, str):
        raise NeedsAuthorError(f"the new operand {name} needs a global for its string")
    return _typed(operand.attribute, operand.default)


def _typed(attribute: Attribute, value: AttributeValue) -> str:
    if isinstance(attribute, ArrayAttribute) and isinstance(value, tuple):
        elements = ", ".join(_typed(attribute.element, each) for each in value)
        return f"{llvm_text(attribute.ir_type(len(value)))} [{elements}]"
    assert isinstance(value, int | float)
    type_ = llvm_text(attribute.ir_type())
    if isinstance(attribute, NumberAttribute):
        return f"{type_} {_number_text(int(value), attribute.width)}"
    assert isinstance(attribute, FloatAttribute)
    if type_ == "bfloat":
        raise NeedsAuthorError("the default is a `bfloat`")
    form = {"half": "e", "float": "f", "double": "d"}[type_]
    (exact,) = struct.unpack(form, struct.pack(form, value))
    if float(f"{exact:e}") == exact and abs(exact) != float("inf"):
        return f"{type_} {exact:e}"
    return f"{type_} 0x{struct.pack('>d', exact).hex().upper()}"


def _number_text(number: int, width: int) -> str:
    """As LLVM prints it, so that a CHECK line matches."""
    if width == 1:
        return "true" if number else "false"
    return str(_signed(number, width))


def _signed(number: int, width: int) -> int:
    half = 1 << (width - 1)
    return (number + half) % (2 * half) - half


def is_recoded(old: Operand, new: Operand) -> bool:
    """Whether some constant that was written for `old` must be written anew, or cannot be."""
    before, after = old.attribute, new.attribute
    if before is None or after is None:
        return False
    if old.enum and new.enum:
        cases = match_cases(old.enum, new.enum)
        if cases.removed or any(a.value != b.value for a, b in cases.pairs):
            return True
    return before.ir_type() != after.ir_type() or changes_sign([(old, new)])


def converted(text: str, old: Operand, new: Operand, *, in_check: bool) -> str:
    """An argument that was written for `old`. What else is wrong is left to the verifier."""
    before, after, name = old.attribute, new.attribute, code(new.python_name)
    if not is_recoded(old, new):
        return text
    if not (isinstance(before, NumberAttribute) and isinstance(after, NumberAttribute)):
        raise NeedsAuthorError(f"{name} is another kind of constant")
    found = _INTEGER.fullmatch(text)
    if found is None:
        if in_check and _ANY_NUMBER.search(text):
            return re.sub(rf"^i{before.width}\b", f"i{after.width}", text)
        raise NeedsAuthorError(f"{name} is not written as a plain number")
    bits = int(found[3] == "true") if found[3].isalpha() else int(found[3])
    number = bits % (1 << before.width)
    if isinstance(before, IntegerAttribute) and before.signed:
        number = _signed(number, before.width)
    if old.enum and new.enum:
        number = _renumbered(number, old.enum, new.enum)
    if not after.holds(number):
        raise NeedsAuthorError(f"{name} cannot be {number}")
    if before.width == after.width and (number - bits) % (1 << after.width) == 0:
        return text
    return f"i{after.width}{found[2]}{_number_text(number, after.width)}"


def _renumbered(number: int, old: EnumType, new: EnumType) -> int:
    pairs = match_cases(old, new).pairs
    held = [(a, b) for a, b in pairs if a.value == number]
    if old.is_flags and not held:
        held = [(a, b) for a, b in pairs if a.value and not a.value & ~number]
    covered = result = 0
    for a, b in held:
        covered, result = covered | a.value, result | b.value
    if covered != number or not (held or old.is_flags):
        case = old.case_with(number)
        lost = f"the case {code(case.python_name)}" if case else f"the value {number}"
        raise NeedsAuthorError(f"{lost} is gone")
    if not old.is_flags and len({b.value for _, b in held}) > 1:
        raise NeedsAuthorError(f"the cases that were {number} now differ")
    return result
