"""Memory whose layout a conversion changes.

Code that reaches a variable by its types goes on working. Code that counts bytes, or
reads it as another type, would silently get other data, and is refused.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from llvmlite import ir

from dialectgen.ir.analysis.call_graph import CallGraph
from dialectgen.ir.analysis.data_layout import DataLayout
from dialectgen.ir.core.constants import ConstantExpression
from dialectgen.ir.core.modules import Alias
from dialectgen.ir.edit.annotations import drop_byte_counts, memory_attributes
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.operands import operands_of
from dialectgen.ir.edit.references import held_by
from dialectgen.ir.edit.slots import is_debug_use
from dialectgen.rewrite.conversion.constants import indexed_type
from dialectgen.rewrite.conversion.obstacles import ObstacleError
from dialectgen.rewrite.conversion.type_map import TypeMap, members_of
from dialectgen.rewrite.edit.instructions import all_users
from dialectgen.rewrite.edit.positions import member_type
from dialectgen.rewrite.value_keys import ZERO, contents
from dialectgen.runtime.ops.callees import INTRINSIC_PREFIX

_ATOMIC = ir.LoadAtomicInstr | ir.StoreAtomicInstr | ir.AtomicRMW | ir.CmpXchg
_SAME_ADDRESS = ("phi", "select", "freeze", "bitcast", "addrspacecast")
_SAME_ADDRESS_INTRINSICS = "llvm.threadlocal.address", "llvm.launder.", "llvm.strip."
_UNSIZED_INTRINSICS = "llvm.lifetime.", "llvm.assume", "llvm.prefetch", "llvm.va_"


class _Place(NamedTuple):
    """Where a pointer points: into `variable`, of type `whole`, at a `type`."""

    variable: ir.Value
    whole: ir.Type
    type: ir.Type


def _accessed(instruction: ir.Instruction) -> tuple[ir.Value, ir.Type] | None:
    """The address of a load, a store or an atomic operation, and the type that it moves."""
    operands = instruction.operands
    match instruction:
        case ir.LoadInstr() | ir.LoadAtomicInstr():
            return operands[0], instruction.type
        case ir.StoreInstr() | ir.StoreAtomicInstr():
            return operands[1], operands[0].type
        case ir.AtomicRMW() | ir.CmpXchg():
            return operands[0], operands[1].type
    return None


def _inner(type_: ir.Type) -> Sequence[ir.Type]:
    return [type_.element] if isinstance(type_, ir.VectorType) else members_of(type_)


def _has_array_of(whole: ir.Type, element: ir.Type) -> bool:
    is_array = isinstance(whole, ir.ArrayType | ir.VectorType)
    return any(
        (is_array and same_type(each, element)) or _has_array_of(each, element)
        for each in _inner(whole)
    )


class Memory:
    def __init__(
        self, module: ir.Module, types: TypeMap, *, with_globals: bool
    ) -> None:
        self._module, self._types, self._with_globals = module, types, with_globals
        self._layout = DataLayout(module)
        self._resized: dict[str, bool] = {}
        self._is_changed = False
        self._aligned_atomics: set[ir.Instruction] = set()
        self._resized_slots: set[ir.Value] = set()

    def is_resized(self, type_: ir.Type) -> bool:
        """Whether its bytes move. A type of unknown size has none that code could count."""
        key = str(type_)
        if key not in self._resized:
            old = self._footprint(type_) if self._types.changes(type_) else None
            self._resized[key] = old is not None and (
                old != self._footprint(self._types.whole(type_))
                or any(map(self.is_resized, members_of(type_)))
            )
        return self._resized[key]

    def _footprint(self, type_: ir.Type) -> tuple[int, int] | None:
        try:
            return self._layout.alloc_size(type_), self._layout.alignment(type_)
        except ValueError:
            return None

    def _alignment(self, type_: ir.Type) -> int:
        return (self._footprint(type_) or (1, 1))[1]

    def check(self, functions: Sequence[ir.Function]) -> None:
        """Follows the address of each variable to its users."""
        instructions = [each for f in functions for each in instructions_in(f)]
        self._is_changed = any(map(self.is_resized, self._stored_types(instructions)))
        if not self._is_changed:
            return
        self._aligned_atomics = set(filter(self._is_aligned_atomic, instructions))
        self._resized_slots = {
            each
            for each in instructions
            if isinstance(each, ir.AllocaInstr) and self.is_resized(each.allocated_type)
        }
        pending = list(self._first_uses(instructions))
        seen, inside = set(), set(functions)
        while pending:
            user, pointer, place = pending.pop()
            for value, there in self._use(user, pointer, place):
                key = value, there.variable, str(there.type)
                is_outside = (
                    isinstance(value, ir.Argument) and value.parent not in inside
                )
                if key not in seen and not is_outside:
                    seen.add(key)
                    pending += [(each, value, there) for each in all_users(value)]

    def _is_aligned_atomic(self, instruction: ir.Instruction) -> bool:
        """One that must stay aligned as it grows, or it would become a library call."""
        access = _accessed(instruction)
        if access is None or not isinstance(instruction, _ATOMIC):
            return False
        align = getattr(instruction, "align", None) or 0
        return self.is_resized(access[1]) and align >= self._alignment(access[1])

    def _stored_types(
        self, instructions: Sequence[ir.Instruction]
    ) -> Iterator[ir.Type]:
        for value in self._module.global_values if self._with_globals else ():
            if isinstance(value, ir.GlobalVariable):
                yield value.value_type
        for instruction in instructions:
            if access := _accessed(instruction):
                yield access[1]
            elif isinstance(instruction, ir.AllocaInstr):
                yield instruction.allocated_type
            elif isinstance(instruction, ir.GEPInstr):
                yield instruction.source_etype
            elif _intrinsic_name(instruction) and any(
                isinstance(each.type, ir.PointerType)
                for each in instruction.operands[1:]
            ):
                yield from (each.type for each in (instruction, *instruction.operands))

    def _first_uses(
        self, instructions: Sequence[ir.Instruction]
    ) -> Iterator[tuple[ir.Instruction, ir.Value, _Place]]:
        for value in self._module.global_values if self._with_globals else ():
            for constant in held_by(value):
                self._check_constant(constant, value)
        for user in instructions:
            if isinstance(user, ir.AllocaInstr):
                slot = _Place(user, user.allocated_type, user.allocated_type)
                yield from ((each, user, slot) for each in all_users(user))
            for operand in operands_of(user):
                if place := self._check_constant(operand, user):
                    yield user, operand, place

    def _check_constant(self, value: ir.Value, user: ir.Value) -> _Place | None:
        """Returns where it points, if it is an address in a variable."""
        if isinstance(value, ir.GlobalVariable):
            return _Place(value, value.value_type, value.value_type)
        if isinstance(value, Alias):
            return self._check_constant(value.target, value)
        if isinstance(value, ConstantExpression):
            place = self._check_constant(value.operands[0], user)
            indexed = indexed_type(value, self._module)
            if place and indexed is not None:
                return self._step(place, indexed, value.operands[1:], user)
            return place if isinstance(value.type, ir.PointerType) else None
        if isinstance(value, ir.Constant) and isinstance(value.constant, list):
            for member in value.constant:
                self._check_constant(member, user)
        return None

    def _use(
        self, user: ir.Instruction, pointer: ir.Value, place: _Place
    ) -> Iterator[tuple[ir.Value, _Place]]:
        """Checks one use of a pointer, and yields the pointers that come from it."""
        if (access := _accessed(user)) and access[0] is pointer:
            self._require_fit(place, access[1], user)
        elif isinstance(user, ir.GEPInstr) and user.pointer is pointer:
            yield user, self._step(place, user.source_etype, user.indices, user)
        elif user.opname in _SAME_ADDRESS:
            yield user, place
        elif isinstance(user, ir.CallInstr) and not is_debug_use(user):
            yield from self._passed(user, pointer, place)
        elif isinstance(user, ir.Ret) and self._with_globals:
            yield from ((call, place) for call in self._calls.calls_to(user.function))

    @cached_property
    def _calls(self) -> CallGraph:
        return CallGraph(self._module)

    def _passed(
        self, call: ir.CallInstr, pointer: ir.Value, place: _Place
    ) -> Iterator[tuple[ir.Value, _Place]]:
        name = _intrinsic_name(call)
        if name.startswith(_SAME_ADDRESS_INTRINSICS):
            yield call, place
        elif name and not name.startswith(_UNSIZED_INTRINSICS):
            types = [place.whole, call.type, *(each.type for each in call.args)]
            if any(map(self.is_resized, types)):
                raise _misfit(call, place, f"is passed to @{name}")
        parameters = getattr(call.callee, "args", ())
        for number, argument in enumerate(call.args):
            if argument is pointer:
                own = call.arg_attributes.get(number, ir.ArgumentAttributes())
                for _, type_ in memory_attributes(own, pointer.type, self._module):
                    self._require_fit(place, type_, call)
                yield from ((each, place) for each in parameters[number : number + 1])

    def _step(
        self, place: _Place, type_: ir.Type, indices: Sequence[ir.Value], user: ir.Value
    ) -> _Place:
        self._require_fit(place, type_, user)
        moves = bool(indices) and contents(indices[0]) != ZERO
        is_stale = self.is_resized(place.whole) and not self.is_resized(type_)
        if moves and is_stale and not _has_array_of(place.whole, type_):
            raise _misfit(user, place, f"is stepped through as {type_}")
        for index in indices[1:]:
            type_ = member_type(type_, index)
        return place._replace(type=type_)

    def _require_fit(self, place: _Place, type_: ir.Type, user: ir.Value) -> None:
        if not self.is_resized(type_) and not self.is_resized(place.whole):
            return
        if isinstance(place.variable, ir.GlobalValue) and not self._with_globals:
            name = place.variable.get_reference()
            message = f"converting one function would change how it uses {name}"
            raise ObstacleError(user, message, "convert the whole module")
        if not self._begins_with(place.type, type_):
            raise _misfit(user, place, f"is used as {type_}")

    def _begins_with(self, outer: ir.Type, type_: ir.Type) -> bool:
        """Before the conversion and after it."""
        if same_type(outer, type_):
            return True
        if isinstance(type_, ir.ArrayType | ir.VectorType) and self._keeps_members(
            type_
        ):
            return self._begins_with(outer, type_.element) and _has_array_of(
                outer, type_.element
            )
        return self._keeps_members(outer) and any(
            self._begins_with(first, type_) for first in _inner(outer)[:1]
        )

    def _keeps_members(self, type_: ir.Type) -> bool:
        old, new = _inner(type_), _inner(self._types.whole(type_))
        return len(old) == len(new) and all(
            map(same_type, map(self._types.whole, old), new)
        )

    def misleads_debugger(self, value: ir.Value) -> bool:
        """Whether the value, or the slot that it is, no longer has its variable's size."""
        return (
            isinstance(value, ir.AllocaInstr) and value in self._resized_slots
        ) or self.is_resized(value.type)

    def convert_slot(self, slot: ir.AllocaInstr) -> None:
        if self._types.changes(old := slot.allocated_type):
            slot.allocated_type = self._types.whole(old)
            slot.type = ir.PointerType(addrspace=slot.type.addrspace)
            self.follow_size(slot, old)

    def follow_size(
        self, variable: ir.AllocaInstr | ir.GlobalVariable, old: ir.Type
    ) -> None:
        if isinstance(variable, ir.GlobalVariable) and self.is_resized(old):
            variable.metadata.pop("dbg", None)
        if variable.align and self.is_resized(old):
            variable.align = max(
                variable.align, self._alignment(self._types.whole(old))
            )

    def forget_offsets(self, function: ir.Function) -> None:
        """Drops what was known only from the old sizes. The types are the new ones."""
        if not self._is_changed:
            return
        drop_byte_counts(function)
        for instruction in instructions_in(function):
            access, align = _accessed(instruction), getattr(instruction, "align", None)
            if not access or not align or not self._footprint(access[1]):
                continue
            natural = self._alignment(access[1])
            if instruction in self._aligned_atomics:
                vars(instruction)["align"] = natural
            elif not isinstance(access[0], ir.AllocaInstr | ir.GlobalVariable):
                vars(instruction)["align"] = min(align, natural)


def _intrinsic_name(instruction: ir.Instruction) -> str:
    callee = instruction.callee if isinstance(instruction, ir.CallInstr) else None
    name = callee.name if isinstance(callee, ir.Function) else ""
    return name if name.startswith(INTRINSIC_PREFIX) else ""


def _misfit(user: ir.Value, place: _Place, how: str) -> ObstacleError:
    message = (
        f"{place.variable.get_reference()} holds {place.whole} and {how} here, "
        "which would mean other bytes after the conversion"
    )
    return ObstacleError(user, message, "reach it by its own types only")
