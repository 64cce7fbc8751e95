"""Converting types throughout a function or a module."""

from __future__ import annotations

from collections.abc import Callable, Container
from contextlib import suppress

from llvmlite import ir

from dialectgen.ir.core.attributes import add_attributes
from dialectgen.ir.core.calls import add_function, call_type
from dialectgen.ir.core.mangling import mangle
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.operands import map_operands, operands_of, set_operands
from dialectgen.rewrite.conversion.constants import blank_like, convert_constant
from dialectgen.rewrite.edit.instructions import all_users, discard, redirect
from dialectgen.rewrite.errors import refusal
from dialectgen.runtime.errors import MismatchError
from dialectgen.runtime.ops.declarations import declare
from dialectgen.runtime.ops.kinds import TYPE, VALUE
from dialectgen.runtime.ops.op import Op, op_class_of, operand_keys, spec_of
from dialectgen.runtime.ops.registry import adopt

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


def _set_signature(function: ir.Function, signature: ir.FunctionType) -> None:
    function.ftype = signature
    if hasattr(function.type, "pointee"):
        function.type = signature.as_pointer(getattr(function.type, "addrspace", 0))
    function.return_value.type = signature.return_type
    for argument, type_ in zip(function.args, signature.args, strict=True):
        argument.type = type_


def _renamed_overload(name: str, old: ir.FunctionType, new: ir.FunctionType) -> str:
    """An intrinsic's name, with each `.type` that has changed spelt anew."""
    pairs = [(old.return_type, new.return_type), *zip(old.args, new.args, strict=True)]
    if isinstance(old.return_type, ir.LiteralStructType):
        pairs += zip(
            old.return_type, getattr(new.return_type, "elements", ()), strict=False
        )
    spellings = {}
    for before, after in pairs:
        with suppress(ValueError):
            spellings[mangle(before)] = mangle(after)
    return ".".join(spellings.get(word, word) for word in name.split("."))


def _declare_like(
    model: ir.Value, name: str, signature: ir.FunctionType
) -> ir.Function:
    assert isinstance(model, ir.Function)
    found = model.module.globals.get(name)
    if not isinstance(found, ir.Function):
        found = add_function(model.module, signature, name)
        add_attributes(found, *model.attributes)
    return found


def set_type(value: ir.Instruction | ir.Argument, type_: ir.Type) -> None:
    old, value.type = value.type, type_

    def follow(operand: ir.Value) -> ir.Value:
        blank = blank_like(operand, type_) if same_type(operand.type, old) else None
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
        self._intrinsics: dict[ir.CallInstr, tuple[str, ir.FunctionType]] = {}
        self._masks: dict[ir.Instruction, ir.Value] = {}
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
        elif isinstance(instruction, ir.ShuffleVector):
            self._masks[instruction] = self._mask(instruction)
        kept = _kept_positions(instruction)
        return {
            id(operand): self._constant(operand, instruction)
            for position, operand in enumerate(operands_of(instruction))
            if isinstance(operand, ir.Constant) and position not in kept
        }

    def _check_call(self, call: ir.CallInstr) -> None:
        callee, old = call.operands[0], call_type(call)
        new = self._signature(old)
        is_typed = isinstance(callee, ir.GlobalValue | ir.InlineAsm) or hasattr(
            callee.type, "pointee"
        )
        if new is None or not is_typed or callee in self._signatures:
            return
        if isinstance(callee, ir.Function) and callee.name.startswith("llvm."):
            name = _renamed_overload(callee.name, old, new)
            if name != callee.name:
                self._intrinsics[call] = name, new
                return
        message = f"cannot convert the types of a call to {callee.get_reference()}"
        raise refusal(call, message, "convert the whole module, or replace the call")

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
        converted = convert_constant(constant, type_)
        if converted is None:
            message = f"cannot convert the constant {constant} to {type_}"
            raise refusal(user, message, "replace it first")
        return converted

    def _mask(self, shuffle: ir.Instruction) -> ir.Value:
        """A shuffle has as many lanes as its mask."""
        mask, result = shuffle.operands[2], self._new(shuffle.type)
        converted = None
        if isinstance(result, ir.VectorType):
            wanted = type(result)(ir.IntType(32), result.count)
            converted = mask if wanted == mask.type else convert_constant(mask, wanted)
        if converted is None:
            raise refusal(shuffle, f"cannot convert this shuffle to {result}")
        return converted

    def apply(self) -> None:
        callees: dict[ir.CallInstr, ir.Function] = {
            op: self._declare(op) for op in self._declarations
        }
        for call, (name, signature) in self._intrinsics.items():
            callees[call] = _declare_like(call.operands[0], name, signature)
        for function, signature in self._signatures.items():
            _set_signature(function, signature)
        for instruction in self._instructions:
            self._rewrite(instruction)
        for op, callee in callees.items():
            set_operands(op, [callee, *op.args])
        for shuffle, mask in self._masks.items():
            set_operands(shuffle, [*shuffle.operands[:2], mask])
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
