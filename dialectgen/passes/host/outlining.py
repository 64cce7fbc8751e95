"""Moves each intrinsic into a routine of its own, which all its like share.

An unrolled kernel has hundreds of intrinsics and few kinds of them. So it is the routines
that are lowered, and the kernel is left with one call for each.
"""

from collections.abc import Hashable

from llvmlite import ir

from dialectgen.dialects import llvm_aarch64_layers, llvm_aarch64_sme, llvm_aarch64_sve
from dialectgen.passes.host.lanes import POINTER, Lanes, has_twin
from dialectgen.passes.host.masks import NEUTRAL_OPS, is_worth_a_loop
from dialectgen.runtime import Op, Visitor, handles


class Outliner(Visitor):
    """A routine takes a twin for each result, then the operands, with twins for vectors."""

    def __init__(self, lanes: Lanes) -> None:
        self._lanes, self._rw = lanes, lanes.rw
        self.routines: dict[Hashable, ir.Function] = {}
        self.callers: set[ir.Function] = set()

    @handles(NEUTRAL_OPS)
    def outline_if_scalable(self, op: Op) -> None:
        if is_worth_a_loop(op):
            self.outline(op)

    @handles(
        llvm_aarch64_sme.DIALECT, llvm_aarch64_layers.DIALECT, llvm_aarch64_sve.DIALECT
    )
    def outline(self, op: Op) -> None:
        lanes, rw = self._lanes, self._rw
        fields = [getattr(op, name) for name in _operand_names(op)]
        key = (op.callee, *(None if isinstance(f, ir.Value) else f for f in fields))
        if key not in self.routines:
            self.routines[key] = self._routine(op, fields)
        self.callers.add(op.function)
        rw.position_before(op)
        results = {lanes.new_twin(type_): type_ for type_ in _result_types(op)}
        values = (each for each in fields if isinstance(each, ir.Value))
        operands = [lanes.twin(v) if has_twin(v.type) else v for v in values]
        rw.call(self.routines[key], [*results, *operands])
        rw.replace(op, *(lanes.value(twin, type_) for twin, type_ in results.items()))

    def _routine(self, op: Op, fields: list[object]) -> ir.Function:
        lanes, rw, count = self._lanes, self._rw, len(_result_types(op))
        types = [each.type for each in fields if isinstance(each, ir.Value)]
        routine = lanes.new_routine(
            f"host.{type(op).__name__}",
            [POINTER] * count + [POINTER if has_twin(t) else t for t in types],
        )
        rw.position_at_end(routine.entry_basic_block)
        parameters = iter(routine.args[count:])
        operands: list[ir.Value] = []
        for field, operand in zip(fields, op.args, strict=True):
            if not isinstance(field, ir.Value):
                operands.append(operand)
            elif has_twin(field.type):
                operands.append(lanes.value(next(parameters), field.type))
            else:
                operands.append(next(parameters))
        result = rw.call(op.callee, operands)
        for number, twin in enumerate(routine.args[:count]):
            lanes.spill(rw.extract_value(result, number) if count > 1 else result, twin)
        rw.ret_void()
        return routine


def _operand_names(op: Op) -> tuple[str, ...]:
    return getattr(op, "__match_args__", ())


def _result_types(op: Op) -> list[ir.Type]:
    if isinstance(op.type, ir.LiteralStructType):
        return list(op.type.elements)
    return [] if isinstance(op.type, ir.VoidType) else [op.type]
