"""Changing a function's signature, with all its callers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from llvmlite import ir

from dialectgen.ir.analysis.call_graph import CallGraph
from dialectgen.ir.core.calls import call_type
from dialectgen.ir.core.constants import Poison
from dialectgen.ir.edit.annotations import (
    drop_typed_annotations,
    fitting,
    keep_on_result,
    kept,
    kind_of,
)
from dialectgen.ir.edit.blocks import instructions_in, track
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.cloning import rename
from dialectgen.ir.edit.operands import exchange_operand, operands_of
from dialectgen.ir.edit.references import holders_of, mentions
from dialectgen.ir.edit.signatures import (
    drop_argument_memory,
    pin_signature,
    renumber,
    set_call,
    set_signature,
)
from dialectgen.ir.edit.slots import forget_text, is_debug_use
from dialectgen.ir.edit.snapshots import Snapshot
from dialectgen.rewrite.edit.instructions import all_users, require_unused
from dialectgen.rewrite.edit.structured import StructuredBuilder
from dialectgen.rewrite.errors import refusal
from dialectgen.runtime.ops.callees import INTRINSIC_PREFIX
from dialectgen.runtime.ops.kinds import is_in_scope
from dialectgen.runtime.ops.op import op_class_of

_ABOUT_MEMORY = frozenset(
    {"memory", "readnone", "readonly", "argmemonly", "speculatable"}
)
_ABOUT_RESULT = frozenset({"allocsize", "allockind"})
# Under these, a `musttail` call may have another signature than its caller.
_FREE_TAIL_CALLS = "tailcc", "swifttailcc"


@dataclass
class SignatureChange:
    """The arguments of `Rewriter.change_signature`."""

    rw: StructuredBuilder
    function: ir.Function
    parameters: Sequence[ir.Argument | ir.Type]
    result: ir.Type
    arguments: Callable[[ir.CallInstr], Sequence[ir.Value]] | None
    returned: Callable[[ir.Ret], ir.Value | None] | None
    received: Callable[[ir.CallInstr], ir.Value] | None
    escapes: bool

    def __post_init__(self) -> None:
        function = self.function
        self._old = function.ftype
        self._has_new_result = not same_type(self.result, function.ftype.return_type)
        self._added = [each for each in self.parameters if isinstance(each, ir.Type)]
        self._adds_pointer = any(map(_holds_pointer, self._added))
        numbers = {argument: number for number, argument in enumerate(function.args)}
        self._places: dict[int, int] = {}
        for place, each in enumerate(self.parameters):
            if isinstance(each, ir.Argument) and each in numbers:
                self._places[numbers.pop(each)] = place
            elif not isinstance(each, ir.Type) or isinstance(each, ir.VoidType):
                expected = f"a type, or an argument of @{function.name} once"
                raise refusal(
                    function, f"each parameter must be {expected}, got {each!r}"
                )
        self._dropped = list(numbers)

    def apply(self) -> list[ir.Argument]:
        calls = self._calls()
        self._check(calls)
        snapshot = Snapshot(self.function.module)
        for function in (self.function, *(call.function for call in calls)):
            snapshot.save(function)
        try:
            added = self._edit(calls)
        except BaseException:
            snapshot.restore()
            raise
        if self._adds_pointer:
            _widen_memory([call.function for call in calls])
        return added

    def _calls(self) -> list[ir.CallInstr]:
        function, calls = self.function, []
        others: list[ir.Value] = [
            h for h in holders_of(function) if isinstance(h, ir.GlobalValue)
        ]
        for user in all_users(function):
            operands = list(operands_of(user))
            if (
                isinstance(user, ir.CallInstr)
                and user.callee is function
                and same_type(call_type(user), self._old)
            ):
                calls.append(user)
                del operands[0]
            if not is_debug_use(user) and any(
                mentions(each, function) and not isinstance(each, ir.BlockAddress)
                for each in operands
            ):
                others.append(user)
        if others and not self.escapes:
            message = f"cannot change @{function.name}: this use of it is no plain call"
            raise refusal(
                others[0], message, "pass escapes=True, and mend such callers yourself"
            )
        return calls

    def _check(self, calls: list[ir.CallInstr]) -> None:
        function = self.function
        if function.name.startswith(INTRINSIC_PREFIX) or op_class_of(function):
            raise refusal(
                function,
                f"the signature of @{function.name} is not the module's to choose",
            )
        for call in (*calls, *instructions_in(function)):
            if getattr(call, "tail", "") == "musttail" and not self._allows_tail(call):
                raise refusal(
                    call, f"changing @{function.name} would break this musttail call"
                )
        for number, place in self._places.items():
            kinds = set(map(kind_of, function.args[number].attributes))
            if "sret" in kinds and (place > 1 or self._has_new_result):
                message = (
                    "an sret parameter must be first or second, and the result void"
                )
                raise refusal(function, message)
            if "inalloca" in kinds and place != len(self.parameters) - 1:
                raise refusal(function, "an inalloca parameter must be the last")

    def _allows_tail(self, call: ir.Instruction) -> bool:
        is_recursive = call.function is call.operands[0]
        is_free = is_recursive or self.function.calling_convention in _FREE_TAIL_CALLS
        return is_free and not self._has_new_result

    def _edit(self, calls: list[ir.CallInstr]) -> list[ir.Argument]:
        for call in calls:
            pin_signature(call, self._old)
        self._edit_heading()
        for call in calls:
            self._edit_call(call)
        if self._has_new_result:
            ends = [block.terminator for block in self.function.blocks]
            for ret in ends:
                if isinstance(ret, ir.Ret):
                    self._edit_return(ret)
        require_unused(self._dropped, ())
        for argument in self._dropped:
            track(self.function).redirect(argument, Poison(argument.type))
        pairs = zip(self.function.args, self.parameters, strict=True)
        return [argument for argument, given in pairs if argument is not given]

    def _edit_heading(self) -> None:
        function = self.function
        function.args = tuple(
            each if isinstance(each, ir.Argument) else ir.Argument(function, each)
            for each in self.parameters
        )
        types = [argument.type for argument in function.args]
        set_signature(function, ir.FunctionType(self.result, types, self._old.var_arg))
        self._mend_attributes(function)
        if self._has_new_result:
            result = function.return_value
            result.attributes = kept(result.attributes, _is_neutral)
            for argument in function.args:
                argument.attributes.discard("returned")

    def _mend_attributes(self, holder: ir.Function | ir.CallInstr) -> None:
        renumber(holder, self._places)
        if any(_holds_pointer(each.type) for each in self._dropped):
            drop_argument_memory(holder)
        stale = _ABOUT_RESULT if self._has_new_result else frozenset()
        _drop(holder, stale | _ABOUT_MEMORY if self._adds_pointer else stale)

    def _edit_call(self, call: ir.CallInstr) -> None:
        with self.rw.before(call):
            given = self.arguments(call) if self.arguments and self._added else ()
        _require_types(given, self._added, call, "arguments")
        count, old, new = len(self._old.args), call.args, iter(given)
        moved = {
            **self._places,
            **{n: n - count + len(self.parameters) for n in range(count, len(old))},
        }
        kept_values = {place: old[number] for number, place in moved.items()}
        places = range(len(moved) + len(given))
        arguments = [kept_values[p] if p in kept_values else next(new) for p in places]
        own = call.arg_attributes
        call.arg_attributes = {
            moved[number]: own[number] for number in own if number in moved
        }
        set_call(call, self.function, arguments, self.function.ftype)
        self._mend_attributes(call)
        if self._adds_pointer and call.tail == "tail":
            call.tail = ""  # It may now be given the caller's stack slots.
        if self._has_new_result:
            self._edit_result(call)

    def _edit_result(self, call: ir.CallInstr) -> None:
        users, is_used = list(all_users(call)), self.rw.has_users(call)
        if isinstance(call.type, ir.VoidType):
            rename(call, "")  # A call that was read has no name without a value.
        call.type = self.result
        keep_on_result(call, _is_neutral)
        drop_typed_annotations(call)
        call.metadata.pop("noundef", None)
        for attributes in call.arg_attributes.values():
            attributes.discard("returned")
        old = self._old.return_type
        value: ir.Value | None = Poison(old)  # For debug records.
        if is_used:
            with self.rw.after(call):
                value = self.received(call) if self.received else None
            _require_types([] if value is None else [value], [old], call, "received")
        for user in users:
            assert value is not None
            exchange_operand(user, call, value, track(call.function))

    def _edit_return(self, ret: ir.Ret) -> None:
        with self.rw.before(ret):
            value = self.returned(ret) if self.returned else None
            wanted = [] if isinstance(self.result, ir.VoidType) else [self.result]
            _require_types([] if value is None else [value], wanted, ret, "returned")
            if value is None:
                self.rw.ret_void()
            else:
                self.rw.ret(value)
        self.rw.erase(ret)


def _holds_pointer(type_: ir.Type) -> bool:
    if isinstance(type_, ir.ArrayType | ir.VectorType):
        return _holds_pointer(type_.element)
    if isinstance(type_, ir.BaseStructType):
        return any(map(_holds_pointer, type_.elements or ()))
    return isinstance(type_, ir.PointerType)


def _drop(holder: ir.Function | ir.CallInstr, kinds: frozenset[str]) -> bool:
    """Says whether it had such an attribute."""
    stale = [each for each in holder.attributes if kind_of(each) in kinds]
    holder.attributes.difference_update(stale)
    forget_text(holder)
    return bool(stale)


def _widen_memory(callers: Sequence[ir.Function]) -> None:
    """A promise about memory covers a function's callees, so it goes all the way up."""
    pending = [each for each in callers if _drop(each, _ABOUT_MEMORY)]
    if not pending:
        return
    graph = CallGraph(pending[0].module)
    for function in pending:  # It grows meanwhile.
        for call in graph.calls_to(function):
            _drop(call, _ABOUT_MEMORY)
            if _drop(call.function, _ABOUT_MEMORY):
                pending.append(call.function)


def _is_neutral(kind: str) -> bool:
    """Whether an attribute says nothing of the value that a function returned."""
    return fitting(ir.VoidType())(kind)


def _require_types(
    values: Sequence[ir.Value],
    types: Sequence[ir.Type],
    place: ir.Instruction,
    name: str,
) -> None:
    got = [value.type for value in values]
    if len(got) != len(types) or not all(map(same_type, got, types)):
        wanted, given = (", ".join(map(str, each)) for each in (types, got))
        raise refusal(
            place, f"expected `{name}` to give ({wanted}) here, got ({given})"
        )
    for value in values:
        if not is_in_scope(value, place.function):
            raise refusal(place, f"`{name}` gave a value of another function here")
