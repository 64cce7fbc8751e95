"""The rewriter's edits of values and instructions."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, MutableMapping, Sequence
from itertools import chain, count
from typing import TypeVar, cast

from llvmlite import ir

from dialectgen.ir.analysis.cfg import phis, reverse_post_order
from dialectgen.ir.core.constants import Poison
from dialectgen.ir.core.modules import Alias
from dialectgen.ir.core.unread import possible_users
from dialectgen.ir.edit.blocks import (
    instruction_chain,
    instructions_in,
    is_placed,
    track,
)
from dialectgen.ir.edit.building import Building, same_type
from dialectgen.ir.edit.cloning import copy_instruction, rehome
from dialectgen.ir.edit.debug_info import PLACES, ensure_location
from dialectgen.ir.edit.operands import exchange_operand, map_operands, operands_of
from dialectgen.ir.edit.references import (
    Holder,
    globals_in,
    holders_of,
    mentions,
    naming_operands,
    replaced_in,
    substitute_held,
)
from dialectgen.ir.edit.slots import forget_text, is_debug_use
from dialectgen.rewrite.edit.positions import constant_positions
from dialectgen.rewrite.effects import is_dead
from dialectgen.rewrite.errors import quotation, refusal
from dialectgen.rewrite.value_keys import same_value
from dialectgen.runtime.errors import describe_argument
from dialectgen.runtime.ops.registry import adopt, refresh

_I = TypeVar("_I", bound=ir.Instruction)
_KEPT_LISTS = "llvm.used", "llvm.compiler.used"


def all_users(value: ir.Value) -> Collection[ir.Instruction]:
    """The users, debug records included. Copy the result before editing."""
    if isinstance(value, ir.Instruction):
        return track(value.parent.parent).users(value)
    if isinstance(value, ir.Argument | ir.Block):
        return track(value.parent).users(value)
    if not isinstance(value, ir.GlobalValue):
        got = describe_argument(value)
        raise TypeError(
            f"expected an instruction, argument, block or global, got {got}"
        )
    functions = possible_users(value.parent, lambda each: each is value)
    named = naming_operands(chain.from_iterable(map(instructions_in, functions)))
    return list(dict.fromkeys(user for user, each in named if mentions(each, value)))


def _function_of(value: ir.Value) -> ir.Function | None:
    if isinstance(value, ir.Instruction):
        return value.parent.parent
    return value.parent if isinstance(value, ir.Argument | ir.Block) else None


def _check_replacement(
    old: ir.Value, new: ir.Value, type_: ir.Type | None, function: ir.Function | None
) -> None:
    if not isinstance(new, ir.Value):
        problem = f"{describe_argument(new)}, which is not an IR value"
    elif type_ is not None and type_ is not new.type and not same_type(type_, new.type):
        problem = f"a value of another type: expected {type_}, got {new.type}"
    elif _function_of(new) not in (function, None):
        problem = f"{new.get_reference()}, which belongs to another function"
    elif isinstance(new, ir.Instruction) and not is_placed(new):
        problem = f"{new.get_reference()}, which was erased"
    else:
        return
    raise refusal(old, f"cannot replace {old.get_reference()} with {problem}")


def require_placed(instruction: ir.Instruction, verb: str) -> None:
    if not isinstance(instruction, ir.Instruction):
        got = describe_argument(instruction)
        raise TypeError(f"can only {verb} an instruction, got {got}")
    if not is_placed(instruction):
        raise refusal(instruction, f"cannot {verb} an instruction that was erased")


def require_unused(
    values: Iterable[ir.Value], leaving: Collection[ir.Instruction]
) -> None:
    for value in values:
        for user in all_users(value):
            if user not in leaving and not is_debug_use(user):
                name = value.get_reference()
                message = (
                    f"cannot erase {name}: it is still in use by `{quotation(user)}`"
                )
                raise refusal(value, message, "replace its uses first")


def unlink(instruction: ir.Instruction) -> None:
    block = instruction.parent
    instruction_chain(block).unlink(instruction)
    if block.terminator is instruction:
        block.terminator = None


def discard(instructions: Collection[ir.Instruction]) -> None:
    """Erases instructions that only each other and debug records use."""
    for instruction in instructions:
        unlink(instruction)
    for instruction in instructions:
        if all_users(instruction):
            redirect(instruction, Poison(instruction.type))


def redirect(old: ir.Instruction, new: ir.Value) -> None:
    """Replaces every use, unchecked."""
    track(old.parent.parent).redirect(old, new)


class Editor(Building):
    """Finds users; replaces, erases, moves and clones instructions."""

    def users(self, value: ir.Value) -> list[ir.Instruction]:
        """The instructions that use `value`, each once, without debug records.

        For a global this searches the module.
        """
        return [adopt(user) for user in all_users(value) if not is_debug_use(user)]

    def has_users(self, value: ir.Value) -> bool:
        function = _function_of(value)
        if function:
            return track(function).is_used(value)
        return bool(self.users(value)) or any(
            isinstance(holder, ir.GlobalValue)
            for holder in holders_of(cast(ir.GlobalValue, value))
        )

    def replace_operand(
        self, user: ir.Instruction, old: ir.Value, new: ir.Value
    ) -> None:
        """Makes one instruction use `new` wherever it uses `old`."""
        require_placed(user, "edit")
        _check_replacement(old, new, old.type, user.function)
        if _function_of(old) and user in all_users(old):
            exchange_operand(user, old, new, track(user.function))
        else:
            _replace_constant_operand(adopt(user), old, new)
        _reclass(user, new)

    def replace_all_uses(
        self,
        old: ir.Value,
        new: ir.Value,
        where: Callable[[ir.Instruction], bool] | None = None,
    ) -> None:
        """Replaces `old` in every user, or those that `where` picks, except `new` itself.

        A global is also replaced inside constants and, if there is no `where`, in other
        globals and in metadata.
        """
        _check_replacement(old, new, old.type, _function_of(old))
        if new is old:
            return
        users = [
            user
            for user in list(all_users(old))
            if user is not new and (where is None or where(adopt(user)))
        ]
        if isinstance(old, ir.GlobalValue):
            others = [] if where else [h for h in holders_of(old) if h is not new]
            _check_global_replacement(old, new, others)
            replace_global(old, new, users, others)
            return
        for user in users:
            exchange_operand(user, old, new, track(user.function))
            _reclass(user, new)

    def replace(
        self, op: ir.Instruction, *values: ir.Value, check_types: bool = True
    ) -> None:
        """Replaces each result of `op` with a value, and erases `op`."""
        require_placed(op, "replace")
        type_ = op.type
        if len(values) == 1 and (
            getattr(values[0], "type", None) is type_
            or not _is_sole_member(values[0], type_)
        ):
            new, function = values[0], op.parent.parent
            if new is op:
                return
            _check_replacement(op, new, type_ if check_types else None, function)
            uses = track(function)
            if isinstance(new, ir.Instruction) and new in uses.users(op):
                _require_independent(op, values)
            uses.redirect(op, new)
        elif isinstance(type_, ir.LiteralStructType) and len(values) == len(type_):
            for value, member in zip(values, type_.elements, strict=True):
                _check_replacement(
                    op, value, member if check_types else None, op.function
                )
            _require_independent(op, values)
            self._replace_members(op, values)
        elif values or not isinstance(type_, ir.VoidType):
            wanted = len(type_) if isinstance(type_, ir.LiteralStructType) else 1
            wanted = 0 if isinstance(type_, ir.VoidType) else wanted
            message = f"cannot replace {wanted} result(s) with {len(values)} value(s)"
            raise refusal(op, message)
        if op is op.parent.terminator and isinstance(op, ir.InvokeInstr):
            self._fall_through(op)
        unlink(op)

    def _fall_through(self, invoke: ir.InvokeInstr) -> None:
        """What replaces an `invoke` returns normally."""
        with self.before(invoke):
            self.branch(invoke.normal_to)
        for phi in phis(invoke.unwind_to):
            kept = [pair for pair in phi.incomings if pair[1] is not invoke.parent]
            phi.incomings[:] = kept
            if not kept:
                redirect(phi, Poison(phi.type))
                unlink(phi)

    def _replace_members(self, op: ir.Instruction, values: Sequence[ir.Value]) -> None:
        if isinstance(op, ir.CallInstr):
            op.tail = (
                ""  # It is leaving, so the members may be packed before its `ret`.
            )
        for user in list(all_users(op)):
            if isinstance(user, ir.ExtractValue):
                first, *rest = user.indices
                member = values[first]
                if rest:
                    with self.before(user):
                        member = self.extract_value(member, rest)
                redirect(user, member)
                unlink(user)
            elif isinstance(user, ir.PhiInstr):
                packed: dict[ir.Block, ir.Value] = {}
                for value, block in user.incomings:
                    if value is op and block not in packed:
                        with self.goto_block(block):
                            packed[block] = self._pack(op, values)
                user.incomings[:] = [(packed.get(b, v), b) for v, b in user.incomings]
            elif not is_debug_use(user):
                with self.before(user):
                    whole = self._pack(op, values)
                exchange_operand(user, op, whole, track(op.function))
        redirect(op, Poison(op.type))

    def _pack(self, op: ir.Instruction, values: Sequence[ir.Value]) -> ir.Value:
        packed = getattr(op.type, "packed", False)
        whole: ir.Value = Poison(ir.LiteralStructType([v.type for v in values], packed))
        for index, value in enumerate(values):
            whole = self.insert_value(whole, value, index)
        return whole

    def erase(self, *instructions: ir.Instruction) -> None:
        """Erases instructions that nothing else uses. They may use each other."""
        leaving = dict.fromkeys(instructions)
        for instruction in leaving:
            require_placed(instruction, "erase")
        require_unused(leaving, leaving)
        discard(leaving)

    def remove(self, instr: ir.Instruction) -> None:
        """llvmlite's name for `erase`."""
        self.erase(instr)

    def erase_if_dead(self, value: ir.Value) -> None:
        """Erases `value` if it is a dead instruction, and then whatever that leaves dead."""
        pending = [value]
        while pending:
            value = pending.pop()
            if (
                isinstance(value, ir.Instruction)
                and is_placed(value)
                and is_dead(value)
            ):
                pending += operands_of(value)
                discard([value])

    def move(self, instruction: ir.Instruction) -> None:
        """Moves an instruction to the position. It keeps its own location."""
        require_placed(instruction, "move")
        ends_block = instruction is instruction.parent.terminator
        if instruction is self._next():
            self._before = instruction_chain(self.block).following[instruction]
            return
        if ends_block and self.block.terminator not in (None, instruction):
            raise refusal(instruction, f"%{self.block.name} already has a terminator")
        self._require_portable(instruction)
        unlink(instruction)
        if instruction.function is not self.function:
            rehome(instruction, self.block)
            self._take_location(instruction)
        self._place(instruction)
        if ends_block:
            self.block.terminator = instruction

    def clone(
        self, instruction: _I, mapping: MutableMapping[ir.Value, ir.Value] | None = None
    ) -> _I:
        """Inserts a copy whose operands went through `mapping`, and adds it to `mapping`."""
        self._require_portable(instruction)
        known = {} if mapping is None else mapping
        copy = copy_instruction(instruction, self.block, lambda v: known.get(v, v))
        if instruction.function is not self.function:
            self._take_location(copy)
        self._add(copy, ends_block=instruction is instruction.parent.terminator)
        known[instruction] = copy
        return adopt(copy)

    def _require_portable(self, instruction: ir.Instruction) -> None:
        if instruction.function is not self.function and is_debug_use(instruction):
            message = "a debug record cannot go to another function"
            raise refusal(instruction, message, "see clone_function and inline")

    def _take_location(self, newcomer: ir.Instruction) -> None:
        """LLVM refuses a debug location that belongs to another function."""
        for kind in PLACES:
            newcomer.metadata.pop(kind, None)
        if self.debug_metadata is not None:
            newcomer.metadata["dbg"] = self.debug_metadata
        if isinstance(newcomer, ir.CallInstr):
            ensure_location(newcomer)
        forget_text(newcomer)


def _replace_constant_operand(
    user: ir.Instruction, old: ir.Value, new: ir.Value
) -> None:
    is_constant = _function_of(new) is None
    fixed = () if is_constant else constant_positions(user)
    found = {n for n, each in enumerate(operands_of(user)) if same_value(each, old)}
    places = {place for place in found if place not in fixed}
    if not places:
        problem = "must stay a constant" if found else "is not an operand"
        raise refusal(user, f"{old.get_reference()} {problem} here")
    if places == found:
        map_operands(user, lambda each: new if same_value(each, old) else each)
    else:
        # The free places are among `operands`, which are substituted first and in order.
        numbers = count()
        map_operands(user, lambda each: new if next(numbers) in places else each)


def _check_global_replacement(
    old: ir.GlobalValue, new: ir.Value, holders: Iterable[Holder]
) -> None:
    problem = ""
    named = list(globals_in(new, old.parent))
    if any(old.parent.globals.get(each.name) is not each for each in named):
        problem = "it is not in this module"
    for holder in holders:
        if isinstance(holder, Alias) and any(map(_is_declaration, named)):
            problem = f"the {holder.kind} @{holder.name} needs a definition"
        elif holder.name in _KEPT_LISTS and not isinstance(new, ir.GlobalValue):
            problem = f"@{holder.name} can only list globals"
    if problem:
        names = f"{old.get_reference()} with {new.get_reference()}"
        raise refusal(old, f"cannot replace {names}: {problem}")


def _is_declaration(value: ir.GlobalValue) -> bool:
    if isinstance(value, ir.GlobalVariable):
        return value.initializer is None
    return isinstance(value, ir.Function) and value.is_declaration


def replace_global(
    old: ir.GlobalValue,
    new: ir.Value,
    users: Iterable[ir.Instruction],
    holders: Iterable[Holder],
) -> None:
    def substitute(value: ir.Value) -> ir.Value:
        return replaced_in(value, old, new)

    for user in users:
        map_operands(user, substitute)
        _reclass(user, new)
    for holder in holders:
        substitute_held(holder, substitute)


def _reclass(user: ir.Instruction, new: ir.Value) -> None:
    """A call with another callee is another op, or none."""
    if isinstance(user, ir.CallInstr) and user.operands[0] is new:
        refresh(user)


def _is_sole_member(value: ir.Value, type_: ir.Type) -> bool:
    return (
        isinstance(type_, ir.LiteralStructType)
        and len(type_) == 1
        and isinstance(value, ir.Value)
        and same_type(type_.elements[0], value.type)
    )


def _require_independent(op: ir.Instruction, values: Sequence[ir.Value]) -> None:
    users = all_users(op)
    if op in users:
        return  # It is a phi, or unreachable: its replacement may use itself too.
    for value in values:
        if (
            isinstance(value, ir.Instruction)
            and value in users
            and not isinstance(value, ir.PhiInstr)
            # Unreachable values may use each other, and then themselves.
            and op.parent in reverse_post_order(op.function)
        ):
            message = f"cannot replace {op.get_reference()} with a value that uses it"
            raise refusal(op, message, "replace_all_uses keeps the old value")
