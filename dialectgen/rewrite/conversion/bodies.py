"""Converting the instructions of one function."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from contextlib import suppress

from llvmlite import ir

from dialectgen.ir.core.constants import Poison
from dialectgen.ir.edit.annotations import drop_typed_annotations
from dialectgen.ir.edit.blocks import is_placed
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.operands import map_operands, operands_of, set_operands
from dialectgen.ir.edit.slots import is_debug_use
from dialectgen.rewrite.conversion.calls import NEEDS_PATTERN, convert_call
from dialectgen.rewrite.conversion.constants import convert_number
from dialectgen.rewrite.conversion.memory import Memory
from dialectgen.rewrite.conversion.obstacles import ObstacleError
from dialectgen.rewrite.conversion.type_map import TypeMap
from dialectgen.rewrite.conversion.validity import is_valid
from dialectgen.rewrite.conversion.values import Values
from dialectgen.rewrite.edit.structured import StructuredBuilder

Offer = Callable[[ir.Instruction, Values], None]
"""Lets the patterns replace an instruction."""

# From this operand on, these take indices, whose constants keep their type.
_FIRST_INDEX = {
    "alloca": 0,
    "extractelement": 1,
    "getelementptr": 1,
    "insertelement": 2,
    "shufflevector": 2,
}


class BodyConversion:
    """Replaces what a pattern or its type asks for, then edits the rest in place."""

    def __init__(
        self,
        values: Values,
        types: TypeMap,
        memory: Memory,
        converted: Container[ir.Value],
    ) -> None:
        self._values, self._types, self._memory = values, types, memory
        self._converted = converted
        self._rw = StructuredBuilder()
        self._retyped: list[ir.Instruction] = []

    def run(
        self, instructions: Sequence[ir.Instruction], offer: Offer
    ) -> list[ObstacleError]:
        """Returns all that is in the way. The function is then to be put back."""
        obstacles = self._each(instructions, lambda each: self._replace(each, offer))
        obstacles = obstacles or self._each(instructions, self._follow)
        if obstacles:
            return obstacles
        self._values.finish()
        for instruction in self._retyped:
            drop_typed_annotations(instruction)
        return [_invalid(each) for each in self._retyped if not is_valid(each)]

    def _each(
        self,
        instructions: Sequence[ir.Instruction],
        step: Callable[[ir.Instruction], None],
    ) -> list[ObstacleError]:
        obstacles = []
        for instruction in filter(self._stays, instructions):
            try:
                step(instruction)
            except ObstacleError as obstacle:
                obstacles.append(obstacle)
        return obstacles

    def _stays(self, instruction: ir.Instruction) -> bool:
        return instruction not in self._values.replaced and is_placed(instruction)

    def _replace(self, old: ir.Instruction, offer: Offer) -> None:
        offer(old, self._values)
        if self._stays(old) and (parts := self._own_parts(old)) is not None:
            self._values.replaced[old] = tuple(parts)

    def _own_parts(self, old: ir.Instruction) -> Sequence[ir.Value] | None:
        """What takes the place of a needless cast, or of a choice among split values."""
        types, rw = self._types, self._rw

        def parts(value: ir.Value) -> Sequence[ir.Value]:
            return self._values.parts(value, old)

        if isinstance(old, ir.CastInstr):
            (source,) = old.operands
            is_needless = same_type(types.whole(source.type), types.whole(old.type))
            is_alike = types.splits(source.type) == types.splits(old.type)
            return parts(source) if is_needless and is_alike else None
        if not types.splits(old.type):
            return None
        rw.position_before(old)
        if isinstance(old, ir.PhiInstr):
            phis = [rw.phi(each, old.name) for each in types.parts(old.type)]
            self._values.replaced[old] = tuple(phis)
            for value, block in old.incomings:
                for phi, part in zip(phis, parts(value), strict=True):
                    phi.add_incoming(part, block)
            return phis
        if isinstance(old, ir.SelectInstr):
            if not same_type(types.whole(old.cond.type), ir.IntType(1)):
                raise _invalid(old)
            pairs = zip(parts(old.lhs), parts(old.rhs), strict=True)
            return [rw.select(parts(old.cond)[0], *pair, old.name) for pair in pairs]
        if old.opname == "freeze":
            return [rw.freeze(each, old.name) for each in parts(old.operands[0])]
        return None

    def _follow(self, instruction: ir.Instruction) -> None:
        types = self._types
        if is_debug_use(instruction):
            map_operands(instruction, lambda each: self._described(each, instruction))
            return
        values = [instruction, *operands_of(instruction)]
        is_retyped = any(types.changes(each.type) for each in values)
        if isinstance(instruction, ir.CallInstr):
            convert_call(instruction, types, self._values, self._converted)
        else:
            self._follow_operands(instruction)
        if isinstance(instruction, ir.AllocaInstr):
            self._memory.convert_slot(instruction)
        elif isinstance(instruction, ir.GEPInstr):
            is_retyped |= types.changes(instruction.source_etype)
            instruction.source_etype = types.whole(instruction.source_etype)
        elif isinstance(instruction, ir.ShuffleVector):
            self._follow_mask(instruction)
        elif instruction.opname == "va_arg" and types.splits(instruction.type):
            raise _invalid(instruction)
        if is_retyped:
            self._retyped.append(instruction)

    def _follow_operands(self, user: ir.Instruction) -> None:
        first = _FIRST_INDEX.get(user.opname)
        if first is None:
            new = {
                id(each): self._values.whole(each, user) for each in operands_of(user)
            }
            map_operands(user, lambda each: new[id(each)])
            return
        operands = [
            each
            if place >= first and isinstance(each, ir.Constant)
            else self._values.whole(each, user)
            for place, each in enumerate(user.operands)
        ]
        set_operands(user, operands)

    def _follow_mask(self, shuffle: ir.ShuffleVector) -> None:
        """A shuffle has as many lanes as its mask."""
        *sources, mask = shuffle.operands
        result, converted = self._types.whole(shuffle.type), None
        if isinstance(result, ir.VectorType):
            converted = convert_number(mask, type(result)(ir.IntType(32), result.count))
        if converted is None:
            raise ObstacleError(shuffle, f"cannot convert this shuffle to {result}")
        set_operands(shuffle, [*sources, converted])

    def _described(self, value: ir.Value, record: ir.Instruction) -> ir.Value:
        """What a debug record is to say in place of `value`."""
        if isinstance(value, ir.GlobalValue):
            return value
        if not self._types.splits(value.type) and not self._memory.misleads_debugger(
            value
        ):
            with suppress(ObstacleError):
                return self._values.whole(value, record)
        is_address = isinstance(value, ir.AllocaInstr)
        return Poison(value.type if is_address else ir.IntType(1))


def _invalid(instruction: ir.Instruction) -> ObstacleError:
    types = ", ".join(str(each.type) for each in instruction.operands)
    opcode = instruction.opname.split()[0]
    message = f"cannot convert this {opcode}: it would take ({types}) and give {instruction.type}"
    return ObstacleError(instruction, message, NEEDS_PATTERN)
