"""The operands of an instruction that are not ordinary values."""

from collections.abc import Container

from llvmlite import ir

from dialectgen.runtime.ops.kinds import TYPE, VALUE
from dialectgen.runtime.ops.op import Op, spec_of


def attribute_positions(op: Op) -> set[int]:
    fields = spec_of(op).operands
    return {each.index + 1 for each in fields if each.kind not in (VALUE, TYPE)}


def constant_positions(instruction: ir.Instruction) -> Container[int]:
    """Where in `operands_of(instruction)` only a constant can stand."""
    match instruction:
        case Op():
            return attribute_positions(instruction)
        case ir.CallInstr(callee=ir.Function(args=parameters)):
            numbered = enumerate(parameters, 1)
            return {place for place, each in numbered if "immarg" in each.attributes}
        case ir.GEPInstr():
            return _field_numbers(instruction)
        case ir.ShuffleVector():
            return {2}
        case ir.SwitchInstr():
            return range(2, 2 + 2 * len(instruction.cases), 2)
        case ir.LandingPadInstr():
            return range(len(instruction.clauses))
    return ()


def member_type(aggregate: ir.Type, index: ir.Value) -> ir.Type:
    """The type that one index of a `getelementptr` selects."""
    if isinstance(aggregate, ir.ArrayType | ir.VectorType):
        return aggregate.element
    assert isinstance(aggregate, ir.BaseStructType) and aggregate.elements is not None
    number = getattr(index, "constant", None)
    if isinstance(number, list):  # A vector of equal numbers.
        number = number[0].constant
    return aggregate.elements[number or 0]


def _field_numbers(address: ir.GEPInstr) -> set[int]:
    type_ = address.source_etype or getattr(address.pointer.type, "pointee", None)
    found = set()
    for place, index in enumerate(address.indices[1:], 2):
        assert type_ is not None
        if isinstance(type_, ir.BaseStructType):
            found.add(place)
        type_ = member_type(type_, index)
    return found
