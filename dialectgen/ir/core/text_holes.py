"""Text with holes for operands, for syntax that llvmlite has no class for.

A layout is a format string. `{0}` is the first operand with its type; `{0:type}` and
`{0:name}` are those halves. Filling it in when it is printed keeps it true after an edit.
"""

from collections.abc import Iterable

from llvmlite import ir


def typed(value: ir.Value) -> str:
    return f"{value.type} {value.get_reference()}"


class _Hole:
    def __init__(self, value: ir.Value) -> None:
        self._value = value

    def __format__(self, spec: str) -> str:
        if spec == "type":
            return str(self._value.type)
        if spec == "name" or isinstance(self._value.type, ir.MetaDataType):
            return self._value.get_reference()
        return typed(self._value)


def fill(layout: str, operands: Iterable[ir.Value], **fields: object) -> str:
    return layout.format(*map(_Hole, operands), **fields)


def literal(text: object) -> str:
    """A layout that prints as `text`."""
    return str(text).replace("{", "{{").replace("}", "}}")


def hole(operands: list[ir.Value], value: ir.Value, *, with_type: bool = True) -> str:
    """Appends `value` to `operands`, and returns the layout that stands for it."""
    operands.append(value)
    return f"{{{len(operands) - 1}{'' if with_type else ':name'}}}"


def spaced(*words: object) -> str:
    """The words that are not empty or None, with spaces between."""
    return " ".join(filter(None, [str(word) for word in words if word is not None]))
