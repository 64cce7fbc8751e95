"""What each value of a function becomes."""

from __future__ import annotations

from collections.abc import Sequence

from llvmlite import ir

from dialectgen.ir.core.constants import Poison
from dialectgen.ir.edit.blocks import instructions_in, is_placed, track
from dialectgen.rewrite.conversion.constants import Constants
from dialectgen.rewrite.conversion.obstacles import ObstacleError
from dialectgen.rewrite.conversion.type_map import TypeMap
from dialectgen.rewrite.edit.instructions import all_users, discard
from dialectgen.rewrite.edit.structured import StructuredBuilder
from dialectgen.rewrite.errors import quotation

Parts = tuple[ir.Value, ...]


class StandIn(ir.Argument):
    """Has the new type of a value that still has its old one, or that comes later."""

    def __init__(self, original: ir.Instruction | ir.Argument, type_: ir.Type) -> None:
        function = (
            original.parent if isinstance(original, ir.Argument) else original.function
        )
        super().__init__(function, type_, f"converted.{original.name}")
        self.original = original


class Values:
    """The old values keep their types and their users until `finish`.

    So a pattern sees the IR as it was, and the order of blocks does not matter. A value
    is either replaced by parts, or stays and has its type changed at the end.
    """

    def __init__(
        self, function: ir.Function, types: TypeMap, constants: Constants
    ) -> None:
        self._function, self._types, self._constants = function, types, constants
        self._rw = StructuredBuilder()
        self.originals: set[ir.Value] = {*function.args, *instructions_in(function)}
        self.replaced: dict[ir.Instruction | ir.Argument, Parts] = {}
        self._parts: dict[ir.Instruction | ir.Argument, Parts] = {}
        self._wholes: dict[ir.Instruction | ir.Argument, ir.Value] = {}

    def parts(self, value: ir.Value, user: ir.Value) -> Parts:
        if isinstance(value, ir.Constant | ir.GlobalValue | ir.BlockAddress):
            return self._constants.parts(value, user)
        if not isinstance(value, ir.Instruction | ir.Argument):
            return (value,)
        if value in self.replaced:
            return self.replaced[value]
        if value not in self.originals or not self._types.changes(value.type):
            return (value,)
        if value not in self._parts:
            types = self._types.parts(value.type)
            self._parts[value] = tuple(StandIn(value, each) for each in types)
        return self._parts[value]

    def whole(self, value: ir.Value, user: ir.Instruction) -> ir.Value:
        """One value, built before `user` if need be. Ask once all replacing is done."""
        if not isinstance(value, ir.Instruction | ir.Argument):
            is_constant = isinstance(
                value, ir.Constant | ir.GlobalValue | ir.BlockAddress
            )
            return self._constants.whole(value, user) if is_constant else value
        if value not in self.originals or not self._types.splits(value.type):
            return self.parts(value, user)[0]
        if value in self.replaced:
            self._rw.position_before(user)
            return pack(self._rw, self._types.whole(value.type), self.replaced[value])
        if value not in self._wholes:
            self._wholes[value] = StandIn(value, self._types.whole(value.type))
        return self._wholes[value]

    def finish(self) -> None:
        """Gives what stays its new type, and erases the rest and the stand-ins."""
        for value in self.originals:
            if self._types.changes(value.type):
                self._require_converted_users(value)
        meanings: dict[ir.Value, ir.Value] = {
            new: old for old, new in self._wholes.items()
        }
        for old, parts in self.replaced.items():
            if len(parts) == 1 and not self._types.changes(old.type):
                meanings[old] = parts[0]
        for value in self.originals.difference(self.replaced):
            value.type = self._types.whole(value.type)
        for old, stand_ins in self._parts.items():
            meanings.update(self._meanings(old, stand_ins))
        uses = track(self._function)
        for value in meanings:
            uses.redirect(value, _followed(value, meanings))
        self._erase_replaced()

    def _require_converted_users(self, value: ir.Value) -> None:
        for user in all_users(value):
            if user not in self.originals:
                message = (
                    f"a pattern built `{quotation(user)}` on {value.get_reference()}, "
                    "which has its old type"
                )
                raise ObstacleError(value, message, "use rw.converted(operand)")

    def _meanings(
        self, old: ir.Instruction | ir.Argument, stand_ins: Parts
    ) -> dict[ir.Value, ir.Value]:
        if old in self.replaced or len(stand_ins) == 1:
            return dict(zip(stand_ins, self.replaced.get(old, (old,)), strict=True))
        used = [(n, each) for n, each in enumerate(stand_ins) if all_users(each)]
        if not used:
            return {}
        with self._rw.after(old):
            return {each: self._rw.extract_value(old, n) for n, each in used}

    def _erase_replaced(self) -> None:
        placed = [
            old
            for old in self.replaced
            if isinstance(old, ir.Instruction) and is_placed(old)
        ]
        for old in placed:
            if isinstance(old, ir.InvokeInstr):
                self._rw.replace(old, *[Poison(old.type)] * (old.type != ir.VoidType()))
        discard(list(filter(is_placed, placed)))


def pack(rw: ir.IRBuilder, struct: ir.Type, members: Sequence[ir.Value]) -> ir.Value:
    whole: ir.Value = Poison(struct)
    for index, member in enumerate(members):
        whole = rw.insert_value(whole, member, index)
    return whole


def _followed(start: ir.Value, meanings: dict[ir.Value, ir.Value]) -> ir.Value:
    """The end of a chain. Only unreachable code has a circle, and so no value."""
    seen, value = set[ir.Value](), start
    while value in meanings and value not in seen:
        seen.add(value)
        value = meanings[value]
    end = Poison(start.type) if value in seen else value
    meanings.update(dict.fromkeys(seen, end))
    return end
