"""What goes wrong when an op or a dialect type is given something it cannot take."""

from enum import Enum

from llvmlite import ir


class OperandError(TypeError, ValueError):
    """An op or a dialect type has, or was given, an operand that it cannot take.

    It is both kinds of error, since a wrong IR type is a wrong Python value.
    """

    def __init__(self, op: str, operand: str | None, expected: str, got: str) -> None:
        super().__init__(op, operand, expected, got)
        self.op = op
        self.operand = operand
        self.expected = expected
        self.got = got

    def __str__(self) -> str:
        operand = f"'{self.operand}': " if self.operand else ""
        return f"{self.op}: {operand}expected {self.expected}, got {self.got}"


class MismatchError(Exception):
    """A failed check, before it is known which op it belongs to.

    A `{}` in `expected` shows the next of `values`. What was found instead is `got`,
    or several named values.
    """

    def __init__(
        self, operand: str | None, got: object, expected: str, *values: object
    ) -> None:
        self.operand = operand
        self.got = show(got)
        self.expected = expected
        for value in values:
            self.expected = self.expected.replace("{}", show(value), 1)

    def of(self, op: str) -> OperandError:
        return OperandError(op, self.operand, self.expected, self.got)


def show(value: object) -> str:
    """An IR type, an attribute or a dictionary of them, for a message."""
    if isinstance(value, Enum):
        return (
            f"{type(value).__name__}.{value.name}" if value.name else str(value.value)
        )
    if isinstance(value, dict):
        return ", ".join(f"{name} = {show(item)}" for name, item in value.items())
    return "none" if value is None else str(value)


def describe_argument(value: object) -> str:
    """Anything at all that a caller passed, for a message."""
    if isinstance(value, ir.Type):
        return f"the type {value}"
    if isinstance(value, ir.Value):
        return f"the value {value.type} {value.get_reference()}"
    if isinstance(value, Enum):
        return show(value)
    return "None" if value is None else f"{type(value).__name__} {value!r:.60}"
