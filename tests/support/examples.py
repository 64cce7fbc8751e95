"""Builds an op from one of the solver's examples."""

from llvmlite import ir

from dialectgen.ir import Poison, ScalableVectorType, TargetType
from dialectgen.model.constraints.examples import RETURNED
from dialectgen.model.constraints.terms import ARRAY, INTEGER, POINTER, VECTOR
from dialectgen.model.dialect import Role
from dialectgen.runtime import abi

_KEYWORDS = {
    str(each): each for each in vars(abi).values() if isinstance(each, ir.Type)
}


def to_ir(term):
    if isinstance(term, int):
        return term
    head, parts = term.head, [to_ir(part) for part in term.parts]
    if head == VECTOR:
        return (ScalableVectorType if parts.pop() else ir.VectorType)(*parts)
    if head == POINTER:
        return ir.PointerType(None, *parts)
    if head in (INTEGER, ARRAY):
        return (ir.IntType if head == INTEGER else ir.ArrayType)(*parts)
    if head.target_name:
        return TargetType(head.target_name, parts[: head.types], parts[head.types :])
    return (
        ir.LiteralStructType(parts) if head.name == "struct" else _KEYWORDS[head.name]
    )


def build_example(module, op, example, builder):
    """`module` is the generated module of the model's `op`."""
    arguments = {"result_type": to_ir(example[RETURNED])} if op.explicit_result else {}
    for operand in op.fixed_operands:
        value = (
            to_ir(example[operand.variable]) if operand.variable in example else "text"
        )
        if operand.enum:
            value = getattr(module, operand.enum.definition.python_name)(value)
        if isinstance(value, ir.MetaDataType):
            value = builder.module.add_metadata(["name"])
        elif operand.role is Role.VALUE:
            value = Poison(value)
        arguments[operand.python_name] = value
    return getattr(module.Builder(builder), op.method)(**arguments)
