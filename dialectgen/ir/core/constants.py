"""Constants that llvmlite lacks, and reading the ones it has."""

from collections.abc import Iterable

from llvmlite import ir

from dialectgen.ir.core.text_holes import fill, typed


class Poison(ir.Constant):
    """`poison`, of any type."""

    def __init__(self, typ: ir.Type) -> None:
        self.type = typ
        self.constant = ir.Undefined

    def _get_reference(self) -> str:
        return "poison"


class ExactConstant(ir.Constant):
    """A number that a Python value would not print faithfully, such as a NaN with a payload.

    `constant` is the nearest Python value, or the text itself if there is none.
    """

    def __init__(self, typ: ir.Type, constant: float | str, text: str) -> None:
        self.type = typ
        self.constant = constant
        self.text = text

    def _get_reference(self) -> str:
        return self.text


class ConstantExpression(ir.Constant):
    """A constant made of others, such as `getelementptr (i8, ptr @a, i64 4)`."""

    def __init__(self, typ: ir.Type, layout: str, operands: Iterable[ir.Value]) -> None:
        self.type = typ
        self.constant = self.layout = layout
        self.operands = list(operands)

    def get_reference(self) -> str:
        return fill(self.layout, self.operands)

    def __str__(self) -> str:
        return typed(self)


def quoted(text: str) -> str:
    """`text` as a string literal of LLVM IR."""
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    escaped = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"
        for byte in text.encode(errors="surrogateescape")
    )
    return f'"{"".join(escaped)}"'


def unsigned_value(value: ir.Value) -> int | None:
    """An integer constant's bits as an unsigned number; None for any other value."""
    if not isinstance(value, ir.Constant) or not isinstance(value.type, ir.IntType):
        return None
    number = value.constant
    if isinstance(number, int):
        return number & ((1 << value.type.width) - 1)
    return None


def add_string(
    module: ir.Module, text: str, *, has_nul: bool = True
) -> ir.GlobalVariable:
    """A new private global that holds `text`."""
    data = bytearray(text.encode(errors="surrogateescape") + b"\0" * has_nul)
    array = ir.ArrayType(ir.IntType(8), len(data))
    variable = ir.GlobalVariable(module, array, module.get_unique_name("str"))
    variable.type = ir.PointerType()
    variable.initializer = ir.Constant(array, data)
    variable.linkage = "private"
    variable.unnamed_addr = variable.global_constant = True
    variable.align = 1
    return variable


def string_value(value: ir.Value, *, has_nul: bool = True) -> str | None:
    """The text of a global array of bytes, without its NUL; None for any other value."""
    if not isinstance(value, ir.GlobalVariable):
        return None
    array, initializer = value.value_type, value.initializer
    if not isinstance(array, ir.ArrayType) or not isinstance(initializer, ir.Constant):
        return None
    data = initializer.constant
    if data is None:  # LLVM prints the empty string as zeroinitializer.
        data = bytearray(array.count)
    if array.element != ir.IntType(8) or not isinstance(data, bytearray):
        return None
    return data.removesuffix(b"\0" * has_nul).decode(errors="surrogateescape")
