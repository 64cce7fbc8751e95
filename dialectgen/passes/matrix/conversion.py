"""Replaces each 2-D vector in a function by a list of other values."""

from collections.abc import Sequence

from llvmlite import ir

from dialectgen.dialects import matrix
from dialectgen.ir import Poison
from dialectgen.ir.analysis.cfg import reverse_post_order
from dialectgen.ir.edit.operands import operands_of
from dialectgen.rewrite import Phi, Rewriter, Select, error_at

Parts = Sequence[ir.Value]

_VECTOR_OPS = (
    matrix.SplatOp,
    matrix.ReadOp,
    matrix.WriteOp,
    matrix.ReadSliceOp,
    matrix.WriteSliceOp,
    matrix.TransposedOp,
    matrix.OuterProductOp,
)


class VectorConversion(matrix.Visitor):
    """Carries the parts through phis and selects. A subclass visits the ops.

    Each visit finds the rewriter before its op, and ends with `self.done(op, parts)`.
    """

    def __init__(self, function: ir.Function) -> None:
        super().__init__()
        self.function = function
        self.rw = Rewriter()
        self._parts: dict[int, Parts] = {}
        self._replaced: list[ir.Instruction] = []

    def part_types(self, vector: matrix.Vector2DType) -> list[ir.Type] | None:
        """The types of a vector's parts; None to leave such vectors alone."""
        raise NotImplementedError

    def parts(self, vector: ir.Value) -> Parts:
        types = self._converted(vector)
        if types is None:
            return [vector]
        if isinstance(vector, ir.Constant):  # The type has only `poison` and `undef`.
            return [Poison(kind) for kind in types]
        return self._parts[id(vector)]

    def done(self, old: ir.Instruction, parts: Parts = ()) -> None:
        self._parts[id(old)] = parts
        self._replaced.append(old)

    def run(self) -> None:
        everything = [
            each for block in self.function.blocks for each in block.instructions
        ]
        if not any(map(self._vector_of, [*self.function.args, *everything])):
            return
        blocks = reverse_post_order(self.function)
        reached = set(map(id, blocks))
        self.rw.erase_blocks(*(b for b in self.function.blocks if id(b) not in reached))
        for argument in filter(self._converted, self.function.args):
            raise _unsupported(
                self.function, vector_type(argument), "be a function's argument"
            )
        for instruction in [each for block in blocks for each in block.instructions]:
            if vector := self._vector_of(instruction):
                self.rw.position_before(instruction)
                self.convert(instruction, vector)
        self._join_phis()
        self.rw.erase(*self._replaced)

    def _converted(self, value: ir.Value) -> list[ir.Type] | None:
        kind = getattr(value, "type", None)
        return self.part_types(kind) if isinstance(kind, matrix.Vector2DType) else None

    def _vector_of(self, value: ir.Value) -> matrix.Vector2DType | None:
        """The type of a vector to be converted that `value` is or takes."""
        taken = operands_of(value) if isinstance(value, ir.Instruction) else ()
        found = next(filter(self._converted, [value, *taken]), None)
        return None if found is None else vector_type(found)

    def convert(self, old: ir.Instruction, vector: matrix.Vector2DType) -> None:
        """Converts an instruction that makes or takes a `vector`."""
        match old:
            case Phi():
                types = self._converted(old) or []
                self.done(old, [self.rw.phi(kind, old.name) for kind in types])
            case Select(condition, chosen, other):
                pairs = zip(self.parts(chosen), self.parts(other), strict=True)
                self.done(old, [self.rw.select(condition, *pair) for pair in pairs])
            case _ if isinstance(old, _VECTOR_OPS):
                self.visit(old)
            case _:
                raise _unsupported(old, vector, f"pass through '{old.opname}'")

    def _join_phis(self) -> None:
        for old in self._replaced:
            if isinstance(old, ir.PhiInstr):
                for value, block in old.incomings:
                    for phi, part in zip(
                        self.parts(old), self.parts(value), strict=True
                    ):
                        assert isinstance(phi, ir.PhiInstr)
                        phi.add_incoming(part, block)


def vector_type(value: ir.Value) -> matrix.Vector2DType:
    assert isinstance(value.type, matrix.Vector2DType)
    return value.type


def _unsupported(place: ir.Value, vector: ir.Type, what: str) -> Exception:
    return error_at(
        place,
        f"a 2-D vector cannot {what}: it has type {vector}",
        hint="only matrix ops, phi and select take one; use matrix.write and matrix.read",
    )
