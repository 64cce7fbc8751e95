"""The kinds of attribute. Each says what it is in IR and in words, and what it can hold."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, TypeAlias

from dialectgen.model.constraints.formulas import (
    TRUE,
    Compare,
    Equal,
    Formula,
    all_of,
    any_of,
)
from dialectgen.model.constraints.terms import (
    ARRAY,
    Shape,
    Sort,
    Term,
    integer,
    llvm_text,
    pointer,
)
from dialectgen.tablegen import Record, Value

if TYPE_CHECKING:
    from dialectgen.model.dialect import EnumType

AttributeValue: TypeAlias = int | float | str | tuple[int | float, ...]

_FLOAT_TEXT = re.compile(r"[-+]?(inf|nan|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)", re.ASCII)
# The least magnitude that rounds to infinity.
_OVERFLOWS = {
    "half": 2.0**16 - 2.0**4,
    "bfloat": 2.0**128 - 2.0**119,
    "float": 2.0**128 - 2.0**103,
    "double": math.inf,
}
FLOAT_ATTRIBUTE_TYPES = frozenset(_OVERFLOWS)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class _Kind:
    """The solver knows only numbers: for an array its length, and else an arbitrary one."""

    sort: ClassVar[Sort]
    immutable: bool = field(default=False, kw_only=True)

    def holds(self, number: int) -> bool:
        return True

    def domain(self, variable: Term) -> Formula:
        """What the runtime checks before any constraint."""
        return TRUE

    def show(self, value: AttributeValue) -> str:
        return repr(value)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class NumberAttribute(_Kind):
    """Held in an integer constant of `width` bits."""

    sort = Sort.NUMBER
    width: int

    @property
    def bounds(self) -> tuple[int, int]:
        return 0, (1 << self.width) - 1

    def ir_type(self, number: Term = 0) -> Term:
        return integer(self.width)

    def holds(self, number: int) -> bool:
        least, most = self.bounds
        return least <= number <= most

    def domain(self, variable: Term) -> Formula:
        least, most = self.bounds
        return all_of((Compare(">=", variable, least), Compare("<=", variable, most)))

    def read(self, written: Value) -> int | None:
        """What a definition means by `written`; None if this kind cannot hold that."""
        return written if isinstance(written, int) and self.holds(written) else None


@dataclass(frozen=True)
class BoolAttribute(NumberAttribute):
    width: int = 1
    words = "a bool"

    def show(self, value: AttributeValue) -> str:
        return str(bool(value))


@dataclass(frozen=True)
class IntegerAttribute(NumberAttribute):
    signed: bool = False

    @property
    def words(self) -> str:
        return (
            f"{'a signed' if self.signed else 'an unsigned'} {self.width}-bit constant"
        )

    @property
    def bounds(self) -> tuple[int, int]:
        least = -(1 << (self.width - 1)) if self.signed else 0
        return least, least + (1 << self.width) - 1


@dataclass(frozen=True)
class EnumAttribute(NumberAttribute):
    enum: EnumType

    @property
    def words(self) -> str:
        return self.enum.definition.python_name

    @property
    def bounds(self) -> tuple[int, int]:
        return 0, self.enum.all_bits

    def holds(self, number: int) -> bool:
        if self.enum.is_flags:
            return not number & ~self.enum.all_bits
        return self.enum.case_with(number) is not None

    def domain(self, variable: Term) -> Formula:
        """For flags, a little more than the runtime accepts."""
        if self.enum.is_flags:
            return super().domain(variable)
        return any_of(Equal(variable, case.value) for case in self.enum.cases)

    def show(self, value: AttributeValue) -> str:
        case = self.enum.case_with(value)
        return case.python_name if case else str(value)

    def read(self, written: Value) -> int | None:
        if not (isinstance(written, Record) and written.is_a("EnumCase")):
            return super().read(written)
        case = written.string("name"), written.integer("caseValue")
        is_ours = any((each.name, each.value) == case for each in self.enum.cases)
        return case[1] if is_ours else None


@dataclass(frozen=True)
class StringAttribute(_Kind):
    sort = Sort.STRING
    has_nul: bool = True

    @property
    def words(self) -> str:
        return "a string" if self.has_nul else "a string without a NUL"

    def ir_type(self, number: Term = 0) -> Term:
        return pointer()

    def read(self, written: Value) -> str | None:
        return written if isinstance(written, str) else None


@dataclass(frozen=True)
class FloatAttribute(_Kind):
    sort = Sort.FLOAT
    type: Shape

    @property
    def words(self) -> str:
        return f"a {llvm_text(self.type)} constant"

    def ir_type(self, number: Term = 0) -> Term:
        return self.type

    def read(self, written: Value) -> float | None:
        if not (isinstance(written, int | str) and _FLOAT_TEXT.fullmatch(str(written))):
            return None
        number = float(written)
        if not math.isfinite(number):
            return number if str(written)[-1].isalpha() else None
        return number if abs(number) < _OVERFLOWS[self.type.head.name] else None


@dataclass(frozen=True)
class ArrayAttribute(_Kind):
    sort = Sort.ARRAY
    element: BoolAttribute | IntegerAttribute | FloatAttribute

    @property
    def words(self) -> str:
        return f"an array of {self.element.words.partition(' ')[2]}s"

    def ir_type(self, number: Term = 0) -> Term:
        return Shape(ARRAY, (self.element.ir_type(), number))

    def holds(self, number: int) -> bool:
        return number >= 0

    def read(self, written: Value) -> tuple[int | float, ...] | None:
        if not isinstance(written, tuple):
            return None
        elements = [self.element.read(each) for each in written]
        if None in elements:
            return None
        return tuple(each for each in elements if each is not None)


Attribute: TypeAlias = (
    BoolAttribute
    | IntegerAttribute
    | EnumAttribute
    | StringAttribute
    | FloatAttribute
    | ArrayAttribute
)
