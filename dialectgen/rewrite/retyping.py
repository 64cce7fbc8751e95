"""Converting types throughout a function or a module."""

from __future__ import annotations

from collections.abc import Callable, Container

from llvmlite import ir

from dialectgen.ir.blocks import defined_functions, instructions_in
from dialectgen.ir.building import same_type
from dialectgen.ir.calls import call_type
from dialectgen.ir.constants import Poison, unsigned_value
from dialectgen.ir.operands import map_operands, operands_of, set_operands
from dialectgen.rewrite.editor import all_users, discard, redirect
from dialectgen.rewrite.errors import refusal
from dialectgen.rewrite.values import POISON, UNDEF, ZERO, contents
from dialectgen.runtime.declarations import declare
from dialectgen.runtime.errors import MismatchError
from dialectgen.runtime.kinds import TYPE, VALUE
from dialectgen.runtime.op import Op, operand_keys, spec_of
from dialectgen.runtime.registry import adopt, op_class_of
from dialectgen.runtime.shapes import is_float

# From this operand on, these take indices, whose constants keep their type.
_FIRST_INDEX = {
    "alloca": 0,
    "extractelement": 1,
    "getelementptr": 1,
    "insertelement": 2,
    "shufflevector": 2,
}


def _kept_positions(instruction: ir.Instruction) -> Container[int]:
    """The operands that are indices or attributes, and not values that are computed on."""
    if isinstance(instruction, Op):
        fields = spec_of(instruction).operands
        return {each.index + 1 for each in fields if each.kind not in (VALUE, TYPE)}
    count = len(instruction.operands)
    return range(_FIRST_INDEX.get(instruction.opname, count), count)


def _blank(constant: ir.Value, type_: ir.Type) -> ir.Constant | None:
    """The same poison, undef or zero, of another type."""
    held = contents(constant)
    if held == POISON:
        return Poison(type_)
    if held in (UNDEF, ZERO):
        return ir.Constant(type_, ir.Undefined if held == UNDEF else None)
    return None


def _set_signature(function: ir.Function, signature: ir.FunctionType) -> None:
    function.ftype = signature
    if hasattr(function.type, "pointee"):
        function.type = signature.as_pointer(getattr(function.type, "addrspace", 0))
    function.return_value.type = signature.return_type
    for argument, type_ in zip(function.args, signature.args, strict=True):
        argument.type = type_


def set_type(value: ir.Instruction | ir.Argument, type_: ir.Type) -> None:
    old, value.type = value.type, type_

    def follow(operand: ir.Value) -> ir.Value:
        blank = _blank(operand, type_) if same_type(operand.type, old) else None
        return blank or operand

    if isinstance(value, ir.Argument):
        function = value.parent
        result, var_arg = function.ftype.return_type, function.ftype.var_arg
        parameters = [argument.type for argument in function.args]
        _set_signature(function, ir.FunctionType(result, parameters, var_arg))
    else:
        map_operands(value, follow)
    for user in list(all_users(value)):
        map_operands(user, lambda operand: operand)


class TypeConversion:
    """Checks a conversion on being made, so that applying it cannot fail half way."""

    def __init__(
        self,
        scope: ir.Function | ir.Module,
        convert: Callable[[ir.Type], ir.Type | None],
    ) -> None:
        self._convert = convert
        self._known: dict[str, ir.Type | None] = {}
        bodies = defined_functions(scope)
        functions = scope.functions if isinstance(scope, ir.Module) else [scope]
        self._signatures = {
            function: signature
            for function in functions
            if not function.name.startswith("llvm.") and not op_class_of(function)
            if (signature := self._signature(function.ftype)) is not None
        }
        if isinstance(scope, ir.Function) and self._signatures:
            self._require_no_callers(scope)
        self._declarations: dict[Op, tuple[ir.Type, list[object]]] = {}
        self._instructions = [
            adopt(each) for body in bodies for each in instructions_in(body)
        ]
        self._operands = {each: self._plan(each) for each in self._instructions}

    def _changed(self, type_: ir.Type) -> ir.Type | None:
        key = str(type_)
        if key not in self._known:
            special = ir.VoidType | ir.LabelType | ir.MetaDataType
            new = None if isinstance(type_, special) else self._convert(type_)
            new = self._with_new_members(type_) if new is None else new
            self._known[key] = None if same_type(new, type_) else new
        return self._known[key]

    def _new(self, type_: ir.Type) -> ir.Type:
        changed = self._changed(type_)
        return type_ if changed is None else changed

    def _with_new_members(self, type_: ir.Type) -> ir.Type:
        if isinstance(type_, ir.LiteralStructType):
            return ir.LiteralStructType(
                list(map(self._new, type_.elements)), type_.packed
            )
        if isinstance(type_, ir.ArrayType):
            return ir.ArrayType(self._new(type_.element), type_.count)
        return type_

    def _signature(self, old: ir.FunctionType) -> ir.FunctionType | None:
        parameters = list(map(self._new, old.args))
        new = ir.FunctionType(self._new(old.return_type), parameters, old.var_arg)
        return None if same_type(new, old) else new

    @staticmethod
    def _require_no_callers(function: ir.Function) -> None:
        for user in all_users(function):
            calls = isinstance(user, ir.CallInstr) and user.operands[0] is function
            if calls and user.function is not function:
                message = f"converting @{function.name} alone would break this call"
                raise refusal(user, message, "convert the whole module")

    def _plan(self, instruction: ir.Instruction) -> dict[int, ir.Value]:
        """The instruction's new constants, by the identity of the old ones."""
        if isinstance(instruction, Op):
            self._check_op(instruction)
        elif isinstance(instruction, ir.CallInstr):
            self._check_call(instruction)
        kept = _kept_positions(instruction)
        return {
            id(operand): self._constant(operand, instruction)
            for position, operand in enumerate(operands_of(instruction))
            if isinstance(operand, ir.Constant) and position not in kept
        }

    def _check_call(self, call: ir.CallInstr) -> None:
        callee = call.operands[0]
        direct = isinstance(callee, ir.GlobalValue | ir.InlineAsm)
        typed = hasattr(callee.type, "pointee")
        changes = self._signature(call_type(call)) is not None
        if changes and (direct or typed) and callee not in self._signatures:
            message = f"cannot convert the types of a call to {callee.get_reference()}"
            raise refusal(
                call, message, "convert the whole module, or replace the call"
            )

    def _check_op(self, op: Op) -> None:
        spec, wanted = spec_of(op), self._new(op.type)
        try:
            keys = [
                self._new(key) if isinstance(key, ir.Type) else key
                for key in operand_keys(op)
            ]
            result = spec.result_type(keys, wanted)
            if spec.results and not same_type(result, wanted):
                raise MismatchError(", ".join(spec.results), wanted, "{}", result)
        except MismatchError as mismatch:
            raise refusal(op, f"cannot convert {mismatch.of(spec.name)}") from None
        self._declarations[op] = wanted, keys

    def _constant(self, constant: ir.Value, user: ir.Instruction) -> ir.Value:
        type_ = self._changed(constant.type)
        if type_ is None:
            return constant
        converted = _blank(constant, type_) or self._same_number(constant, type_, user)
        if converted is None:
            message = f"cannot convert the constant {constant} to {type_}"
            raise refusal(user, message, "replace it first")
        return converted

    def _same_number(
        self, constant: ir.Value, type_: ir.Type, user: ir.Instruction
    ) -> ir.Constant | None:
        old, held = constant.type, getattr(constant, "constant", None)
        if isinstance(old, ir.IntType) and isinstance(type_, ir.IntType):
            bits = unsigned_value(constant) or 0
            signed = (
                bits - (bits >> (old.width - 1) << old.width) if old.width > 1 else bits
            )
            fits = bits and -(1 << (type_.width - 1)) <= signed < 1 << type_.width
            return ir.Constant(type_, signed) if fits else None
        if is_float(old) and is_float(type_) and isinstance(held, int | float):
            return ir.Constant(type_, held)
        if isinstance(old, ir.VectorType) and isinstance(type_, type(old)):
            lanes = held if isinstance(held, list | tuple) else [held]
            new = [
                _blank(lane, type_.element)
                or self._same_number(lane, type_.element, user)
                for lane in lanes
                if isinstance(lane, ir.Constant)
            ]
            if old.count == type_.count and len(new) == len(lanes) and all(new):
                return ir.Constant(type_, new if lanes is held else new[0])
        elif isinstance(held, list | tuple) and type(old) is type(type_):
            members = [self._constant(member, user) for member in held]
            return ir.Constant(type_, members) if len(held) == len(type_) else None  # type: ignore[arg-type]
        return None

    def apply(self) -> None:
        callees = {op: self._declare(op) for op in self._declarations}
        for function, signature in self._signatures.items():
            _set_signature(function, signature)
        for instruction in self._instructions:
            self._rewrite(instruction)
        for op, callee in callees.items():
            set_operands(op, [callee, *op.args])
        for instruction in self._instructions:
            if isinstance(instruction, ir.CastInstr):
                (source,) = instruction.operands
                if same_type(source.type, instruction.type):
                    redirect(instruction, source)
                    discard([instruction])

    def _declare(self, op: Op) -> ir.Function:
        spec = spec_of(op)
        try:
            return declare(spec, op.module, *self._declarations[op]).callee
        except MismatchError as mismatch:
            raise refusal(op, f"cannot convert {mismatch.of(spec.name)}") from None

    def _rewrite(self, instruction: ir.Instruction) -> None:
        instruction.type = self._new(instruction.type)
        if isinstance(instruction, ir.AllocaInstr):
            if (allocated := self._changed(instruction.allocated_type)) is not None:
                instruction.allocated_type = allocated
                instruction.type = ir.PointerType(addrspace=instruction.type.addrspace)
        elif isinstance(instruction, ir.GEPInstr):
            instruction.source_etype = self._new(instruction.source_etype)
        constants, operands = self._operands[instruction], instruction.operands
        map_operands(instruction, lambda each: constants.get(id(each), each))
        if constants and (kept := _kept_positions(instruction)):
            pairs = enumerate(zip(operands, instruction.operands, strict=True))
            set_operands(instruction, [a if i in kept else b for i, (a, b) in pairs])
