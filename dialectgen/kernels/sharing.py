"""Moves products that differ only in operands, or in accumulating, into one function."""

from collections.abc import Hashable, Iterator, Sequence

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.ir import add_attributes, string_attribute
from dialectgen.ir.core.types import with_opaque_pointers
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.kernels.elements import I1
from dialectgen.kernels.epilogue import chain_of, stages_of
from dialectgen.kernels.problem import ProductOp
from dialectgen.rewrite import Rewriter
from dialectgen.runtime import Op
from dialectgen.runtime.ops.op import spec_of
from dialectgen.runtime.ops.registry import adopt

SME_KERNEL = string_attribute("dialectgen-sme-kernel")
"""Marks a function whose callers must provide streaming mode and ZA, as if it were inlined."""


def similar_products(module: ir.Module) -> list[list[ProductOp]]:
    """The module's products, in groups that can share their code."""
    groups: dict[Hashable, list[ProductOp]] = {}
    for function in defined_functions(module):
        for op in instructions_in(function):
            if isinstance(op, ir.CallInstr) and isinstance(op, ProductOp):
                if not isinstance(op, matrix.MatmulOp):
                    stages_of(op)  # Its errors should point at the user's own text.
                fixed: Hashable = tuple(v for v, varies in _operands(op) if not varies)
                if isinstance(op, matrix.MatmulOp):
                    fixed = op.signedness
                callees = tuple(each.callee for each in _ops(op))
                groups.setdefault((callees, fixed), []).append(op)
    return list(groups.values())


class SharedProduct:
    """What the members of a group agree on stays a constant. The rest become parameters."""

    def __init__(self, group: Sequence[ProductOp]) -> None:
        self.group = group
        varying = ([v for v, varies in _operands(op) if varies] for op in group)
        # For each operand, its value in every member.
        self._operands = list(zip(*varying, strict=True))
        self._parameters = [
            values
            for values in dict.fromkeys(self._operands)
            if not (isinstance(values[0], ir.Constant) and len(set(values)) == 1)
        ]
        self._flags = tuple(
            I1(int(op.accumulate)) for op in group if isinstance(op, matrix.MatmulOp)
        )
        if len(set(self._flags)) > 1:
            self._parameters.append(self._flags)

    def accumulates(self, kernel: ir.Function) -> ir.Value | None:
        """The parameter that overrules a matmul's `accumulate`, if the members disagree."""
        return kernel.args[-1] if len(set(self._flags)) > 1 else None

    def define(self, prefix: str, suffix: str = "") -> ProductOp:
        """Adds an internal function, and returns the copy of the product that it holds."""
        first = self.group[0]
        kind = spec_of(first).name.partition(".")[2]
        name = first.module.get_unique_name(f"{prefix}.{kind}.{first.factor}{suffix}")
        types = [with_opaque_pointers(values[0].type) for values in self._parameters]
        function = ir.Function(
            first.module, ir.FunctionType(ir.VoidType(), types), name
        )
        function.linkage = "internal"
        add_attributes(function, "nounwind")
        rw = Rewriter(function.append_basic_block("entry"))
        arguments = dict(zip(self._parameters, function.args, strict=True))
        inputs = (arguments.get(values, values[0]) for values in self._operands)
        copy: ir.Value | None = None
        for op in _ops(first):
            operands = [
                next(inputs) if varies else copy if _is_epilogue(value) else value
                for value, varies in _fields(op)
            ]
            copy = adopt(
                rw.call(op.callee, [each for each in operands if each is not None])
            )
        rw.ret_void()
        assert isinstance(copy, ProductOp)
        return copy

    def call(self, rw: Rewriter, member: int, function: ir.Function) -> None:
        rw.call(function, [values[member] for values in self._parameters])


def _ops(op: ProductOp) -> list[Op]:
    return [op] if isinstance(op, matrix.MatmulOp) else [*chain_of(op), op]


def _operands(op: ProductOp) -> Iterator[tuple[ir.Value, bool]]:
    fields = (field for each in _ops(op) for field in _fields(each))
    return ((value, varies) for value, varies in fields if not _is_epilogue(value))


def _fields(op: Op) -> Iterator[tuple[ir.Value, bool]]:
    """Each operand, and whether it can vary at run time."""
    for name, value in zip(getattr(op, "__match_args__", ()), op.args, strict=True):
        is_value = isinstance(getattr(op, name), ir.Value)
        is_fixed = isinstance(value, ir.Function) or _is_epilogue(value)
        yield value, is_value and not is_fixed


def _is_epilogue(value: ir.Value) -> bool:
    return isinstance(value, matrix.EpilogueOp | matrix.EpilogueStep)
