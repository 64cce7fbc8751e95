"""The same constant in another type."""

import re
from operator import is_

from llvmlite import ir

from dialectgen.ir.core.constants import ConstantExpression, Poison
from dialectgen.ir.core.opcodes import CASTS
from dialectgen.ir.core.text_holes import literal, typed
from dialectgen.ir.core.types import ScalableVectorType
from dialectgen.ir.edit.annotations import leading_type
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.references import globals_in
from dialectgen.rewrite.conversion.obstacles import ObstacleError
from dialectgen.rewrite.conversion.type_map import TypeMap
from dialectgen.rewrite.patterns.constants import ConstFloat, ConstInt, Splat
from dialectgen.rewrite.value_keys import POISON, UNDEF, ZERO, contents
from dialectgen.runtime.checks.shapes import is_float


def blank_like(constant: ir.Value, type_: ir.Type) -> ir.Constant | None:
    """The same poison, undef or zero; None for any other value."""
    held = contents(constant)
    if held == POISON:
        return Poison(type_)
    if held in (UNDEF, ZERO):
        return ir.Constant(type_, ir.Undefined if held == UNDEF else None)
    return None


def convert_number(constant: ir.Value, type_: ir.Type) -> ir.Value | None:
    """None if `type_` cannot hold it. Integers count as signed, and floats are rounded."""
    if same_type(constant.type, type_):
        return constant
    if blank := blank_like(constant, type_):
        return blank
    match constant, type_:
        case ConstInt(number), ir.IntType(width=width):
            return type_(number) if -(1 << (width - 1)) <= number < 1 << width else None
        case ConstFloat(real), _ if is_float(type_):
            return type_(real)
        case Splat(element), ir.VectorType(element=wanted):
            lane = convert_number(element, wanted)
            return lane and ir.Constant(type_, lane)
    members, types = _members(constant), list(getattr(type_, "elements", None) or ())
    if (
        not members
        or isinstance(type_, ScalableVectorType)
        or len(types) != len(members)
    ):
        return None
    converted = list(map(convert_number, members, types))
    return ir.Constant(type_, converted) if all(converted) else None


def _members(constant: ir.Value) -> list[ir.Value]:
    held = getattr(constant, "constant", None)
    if isinstance(held, bytearray):
        return list(map(ir.IntType(8), held))
    return list(held) if isinstance(held, list | tuple) else []


def indexed_type(constant: ir.Value, module: ir.Module) -> ir.Type | None:
    """The type that a constant `getelementptr` steps through."""
    if not isinstance(constant, ConstantExpression):
        return None
    found = _ADDRESS.fullmatch(constant.layout)
    return found and leading_type(found[2].format(), module)


_ADDRESS = re.compile(r"(getelementptr (?:\w+ |inrange\(.*?\) )*\()(.*?)(, \{0\}.*)")


class Constants:
    """Converts constants, or raises ObstacleError at the `user` that holds one."""

    def __init__(self, types: TypeMap, module: ir.Module) -> None:
        self._types, self._module = types, module
        self.retyped: set[ir.GlobalValue] = set()
        """The variables whose type the conversion changes."""

    def parts(self, constant: ir.Value, user: ir.Value) -> tuple[ir.Value, ...]:
        if not self._types.splits(constant.type):
            return (self.whole(constant, user),)
        types = self._types.parts(constant.type)
        blanks = [blank for each in types if (blank := blank_like(constant, each))]
        if len(blanks) == len(types):
            return tuple(blanks)
        return tuple(_members(self.whole(constant, user)))

    def whole(self, constant: ir.Value, user: ir.Value) -> ir.Value:
        """The same object if nothing changes."""
        type_ = self._types.whole(constant.type)
        converted = self._converted(constant, type_, user)
        if converted is None:
            message = f"cannot convert the constant {typed(constant)} to {type_}"
            raise ObstacleError(user, message, "replace it first")
        return converted

    def _converted(
        self, constant: ir.Value, type_: ir.Type, user: ir.Value
    ) -> ir.Value | None:
        if isinstance(constant, ConstantExpression) and not isinstance(constant, Splat):
            return self._expression(constant, type_, user)
        if isinstance(constant, ir.FormattedConstant):
            # llvmlite's expressions are text, with the old types in it.
            if not self.retyped.isdisjoint(globals_in(constant, self._module)):
                return None
        elif isinstance(constant, ir.Constant) and isinstance(constant.constant, list):
            return self._aggregate(constant, type_, user)
        return convert_number(constant, type_)

    def _aggregate(
        self, constant: ir.Value, type_: ir.Type, user: ir.Value
    ) -> ir.Value | None:
        """Members go by their own types, unless the rule spoke of the whole."""
        members = _members(constant)
        if not isinstance(constant.type, ir.VectorType) or type_ is constant.type:
            is_vector = isinstance(type_, ir.VectorType)
            new = [
                each
                if is_vector and self._types.changes(each.type)
                else self.whole(each, user)
                for each in members
            ]
            wanted = getattr(type_, "elements", None) or ()
            if len(new) == len(wanted) and all(
                map(same_type, (each.type for each in new), wanted)
            ):
                is_same = type_ is constant.type and all(map(is_, new, members))
                return constant if is_same else ir.Constant(type_, new)
        return convert_number(constant, type_)

    def _expression(
        self, old: ConstantExpression, type_: ir.Type, user: ir.Value
    ) -> ir.Value | None:
        if (indexed := indexed_type(old, self._module)) is not None:
            return self._address(old, indexed, user) if type_ is old.type else None
        operands = [self.whole(each, user) for each in old.operands]
        if type_ is old.type and all(
            new.type is each.type
            for new, each in zip(operands, old.operands, strict=True)
        ):
            is_same = all(map(is_, operands, old.operands))
            return old if is_same else ConstantExpression(type_, old.layout, operands)
        is_needless = old.layout.split()[0] in CASTS and same_type(
            operands[0].type, type_
        )
        return operands[0] if is_needless else None

    def _address(
        self, old: ConstantExpression, indexed: ir.Type, user: ir.Value
    ) -> ir.Value:
        base, *indices = old.operands
        new = self.whole(base, user)
        if new is base and not self._types.changes(indexed):
            return old
        found = _ADDRESS.fullmatch(old.layout)
        assert found
        opening = re.sub(r"inrange\(.*?\) ", "", found[1])  # It counts bytes.
        layout = opening + literal(self._types.whole(indexed)) + found[3]
        return ConstantExpression(old.type, layout, [new, *indices])
