"""Converting a function or a module: all of it, or else none."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from llvmlite import ir

from dialectgen.ir.core.calls import call_type
from dialectgen.ir.core.modules import Alias
from dialectgen.ir.edit.annotations import memory_attributes
from dialectgen.ir.edit.blocks import (
    defined_functions,
    in_order,
    instructions_in,
    retrack,
)
from dialectgen.ir.edit.operands import operands_of
from dialectgen.ir.edit.references import held_by, holders_of, substitute_held
from dialectgen.ir.edit.signatures import pin_signature
from dialectgen.ir.edit.slots import is_debug_use
from dialectgen.ir.edit.snapshots import Snapshot
from dialectgen.rewrite.conversion.bodies import BodyConversion, Offer
from dialectgen.rewrite.conversion.calls import convert_heading
from dialectgen.rewrite.conversion.constants import Constants
from dialectgen.rewrite.conversion.memory import Memory
from dialectgen.rewrite.conversion.obstacles import ObstacleError
from dialectgen.rewrite.conversion.type_map import TypeMap, TypeRule
from dialectgen.rewrite.conversion.values import Values
from dialectgen.rewrite.edit.instructions import all_users
from dialectgen.rewrite.errors import RewriteError, diagnostic_at
from dialectgen.runtime.ops.callees import INTRINSIC_PREFIX
from dialectgen.runtime.ops.op import op_class_of
from dialectgen.runtime.ops.registry import adopt


class Conversion:
    def __init__(self, scope: ir.Function | ir.Module, rule: TypeRule) -> None:
        self._bodies = defined_functions(scope)
        self._scope, self.types = scope, TypeMap(rule)
        self._module = module = scope if isinstance(scope, ir.Module) else scope.module
        self._constants = Constants(self.types, module)
        self._memory = Memory(module, self.types, with_globals=scope is module)
        self._snapshot = Snapshot(module)
        values = module.global_values if isinstance(scope, ir.Module) else [scope]
        self._globals = dict.fromkeys(each for each in values if not _is_builtin(each))

    def run(
        self,
        has_patterns: Callable[[ir.Instruction], bool] = lambda _: False,
        offer: Offer = lambda *_: None,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        """`check` may raise at the end, which undoes the conversion as any failure does."""
        try:
            obstacles = self._convert(has_patterns, offer)
            if not obstacles:
                check()
        except ObstacleError as obstacle:
            obstacles = [obstacle]
        except BaseException:
            self._snapshot.restore()
            raise
        if obstacles:
            self._snapshot.restore()
            raise RewriteError(
                *(diagnostic_at(o.place, o.message, hint=o.hint) for o in obstacles)
            )
        for function in self._globals:
            if isinstance(function, ir.Function):
                self._memory.forget_offsets(function)

    def _convert(
        self, has_patterns: Callable[[ir.Instruction], bool], offer: Offer
    ) -> list[ObstacleError]:
        for function in self._bodies:
            _prepare(function)
        self._memory.check(self._bodies)
        self._convert_variables()
        work = {
            function: [
                i for i in in_order(function) if has_patterns(i) or self._affects(i)
            ]
            for function in self._globals
            if isinstance(function, ir.Function)
        }
        work = {
            f: affected
            for f, affected in work.items()
            if affected or self._affects_heading(f)
        }
        values = self._convert_headings(work)
        obstacles = []
        for function, affected in work.items():
            body = BodyConversion(
                values[function], self.types, self._memory, self._globals
            )
            obstacles += body.run(affected, offer)
        return obstacles

    def _convert_headings(
        self, work: dict[ir.Function, list[ir.Instruction]]
    ) -> dict[ir.Function, Values]:
        """These come first, so that a pattern can call a converted function."""
        for function, affected in work.items():
            self._snapshot.save(function)
            for call in affected:
                if isinstance(call, ir.CallInstr) and self._is_resigned(call.callee):
                    pin_signature(call, call_type(call))
        if isinstance(self._scope, ir.Function) and self._is_resigned(self._scope):
            _require_no_users(self._scope)
        values = {each: Values(each, self.types, self._constants) for each in work}
        for function in work:
            convert_heading(function, self.types, values[function])
        return values

    def _is_resigned(self, callee: object) -> bool:
        return (
            isinstance(callee, ir.Function)
            and callee in self._globals
            and self.types.signature(callee.ftype) is not callee.ftype
        )

    def _convert_variables(self) -> None:
        variables = [
            each for each in self._globals if isinstance(each, ir.GlobalVariable)
        ]
        self._constants.retyped = {
            v for v in variables if self.types.changes(v.value_type)
        }
        for value in self._globals:
            is_same = all(self._constants.whole(c, value) is c for c in held_by(value))
            if (
                isinstance(value, Alias)
                or value in self._constants.retyped
                or not is_same
            ):
                self._snapshot.save(value)
                self._retype_global(value)
                substitute_held(value, partial(self._constants.whole, user=value))

    def _retype_global(self, value: ir.GlobalValue) -> None:
        if isinstance(value, Alias):
            old = value.value_type
            value.value_type = (
                self.types.signature(old)
                if isinstance(old, ir.FunctionType)
                else self.types.whole(old)
            )
        elif isinstance(value, ir.GlobalVariable):
            old, value.value_type = value.value_type, self.types.whole(value.value_type)
            self._memory.follow_size(value, old)
            if hasattr(value.type, "pointee"):
                value.type = value.value_type.as_pointer(value.addrspace)

    def _affects_heading(self, function: ir.Function) -> bool:
        return self._is_resigned(function) or any(
            self._affects_attributes(each.attributes, each) for each in function.args
        )

    def _affects_attributes(
        self, attributes: ir.ArgumentAttributes, value: ir.Value
    ) -> bool:
        named = memory_attributes(attributes, value.type, self._module)
        return any(self.types.changes(type_) for _, type_ in named)

    def _affects(self, instruction: ir.Instruction) -> bool:
        if any(map(self.types.changes, _types_in(instruction))):
            return True
        if is_debug_use(instruction):
            return any(map(self._memory.misleads_debugger, operands_of(instruction)))
        if isinstance(instruction, ir.CallInstr) and (
            self._is_resigned(instruction.callee)
            or any(
                self._affects_attributes(own, instruction.args[number])
                for number, own in instruction.arg_attributes.items()
            )
        ):
            return True
        with suppress(ObstacleError):
            constants = (
                v for v in operands_of(instruction) if isinstance(v, ir.Constant)
            )
            return any(
                self._constants.whole(v, instruction) is not v for v in constants
            )
        return True


def _types_in(instruction: ir.Instruction) -> Iterator[ir.Type]:
    yield instruction.type
    yield from (each.type for each in operands_of(instruction))
    if isinstance(instruction, ir.AllocaInstr):
        yield instruction.allocated_type
    elif isinstance(instruction, ir.GEPInstr):
        yield instruction.source_etype


def _is_builtin(value: ir.GlobalValue) -> bool:
    """Whether it is an op's or LLVM's, and so has the type that they define."""
    is_op = isinstance(value, ir.Function) and op_class_of(value) is not None
    return is_op or value.name.startswith(INTRINSIC_PREFIX)


def _prepare(function: ir.Function) -> None:
    retrack(function)
    for instruction in map(adopt, instructions_in(function)):
        # llvmlite may leave the type to a typed pointer, which is about to change.
        if isinstance(instruction, ir.GEPInstr) and instruction.source_etype is None:
            instruction.source_etype = vars(instruction.pointer.type)["pointee"]


def _require_no_users(function: ir.Function) -> None:
    users = [user for user in all_users(function) if user.function is not function]
    others = [each for each in holders_of(function) if isinstance(each, ir.GlobalValue)]
    for user in (*users, *others):
        message = f"converting @{function.name} alone would break this use of it"
        raise ObstacleError(user, message, "convert the whole module")
