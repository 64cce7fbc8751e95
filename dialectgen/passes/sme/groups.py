"""Lowers SME2's ops on groups of vectors. An intrinsic takes a group's members one by one."""

from llvmlite import ir

from dialectgen.dialects import sme
from dialectgen.ir.edit.blocks import instruction_chain
from dialectgen.kernels.elements import F16, byte_width
from dialectgen.passes.sme.allocation.places import tile_number
from dialectgen.passes.sme.facts import FACTS, Facts
from dialectgen.passes.sme.selection import Selector
from dialectgen.passes.sme.tiles import element_of
from dialectgen.rewrite import Rewriter


class GroupLowering(sme.Visitor):
    """Ops that give a tile are left in place, to say where it lies."""

    def __init__(self, rw: Rewriter) -> None:
        self._rw = rw
        self._build = Selector(rw).build

    def visit_multi_all(self, op: sme.MultiAllOp) -> None:
        self._replace(op, Facts("all", lane_bytes=_member_width(op.group)))

    def visit_multi_mask(self, op: sme.MultiMaskOp) -> None:
        facts = Facts("mask", lane_bytes=_member_width(op.group))
        self._replace(op, facts, op.start, op.end, _size(op.group))

    def visit_multi_load(self, op: sme.MultiLoadOp) -> None:
        self._replace(op, Facts("ld1.pn", _size(op.type)), op.type, op.mask, op.address)

    def visit_multi_store(self, op: sme.MultiStoreOp) -> None:
        vectors = self._members(op, op.vectors)
        self._build(Facts("st1.pn", len(vectors)), *vectors, op.mask, op.address)
        self._rw.erase(op)

    def visit_multi_unary(self, op: sme.MultiUnary) -> None:
        operation, vectors = FACTS[op].operation, self._members(op, op.source)
        if isinstance(op, sme.MultiFpTruncOp):
            operation = "fcvt" if element_of(op) == F16 else "bfcvt"
        self._replace(op, Facts(operation, len(vectors)), *vectors)

    def visit_multi_binary(self, op: sme.MultiBinary) -> None:
        lhs, rhs = self._members(op, op.lhs), self._members(op, op.rhs)
        if isinstance(op, sme.MultiAddOp) and len(rhs) > 1:
            # SME2 adds two groups only into ZA.
            self._rw.replace(op, *map(self._rw.add, lhs, rhs))
        else:
            facts = FACTS[op]._replace(group_size=len(lhs), shares_rhs=len(rhs) == 1)
            self._replace(op, facts, *lhs, *rhs)

    def visit_multi_clamp(self, op: sme.MultiClamp) -> None:
        vectors = self._members(op, op.source)
        facts = FACTS[op]._replace(group_size=len(vectors))
        self._replace(op, facts, *vectors, op.low, op.high)

    def visit_multi_insert(self, op: sme.MultiInsertOp) -> None:
        vectors = self._members(op, op.vectors)
        facts = Facts("write_slices", len(vectors), is_vertical=bool(op.layout))
        self._build(facts, tile_number(op), op.index, *vectors)

    def visit_multi_extract(self, op: sme.MultiExtractOp) -> None:
        facts = Facts("read_slices", op.count, is_vertical=bool(op.layout))
        self._replace(op, facts, op.type, tile_number(op.tile), op.index)

    def visit_za_read(self, op: sme.ZaReadOp) -> None:
        self._replace(op, Facts("read_group", _size(op.type)), op.type, op.index)

    def visit_za_write(self, op: sme.ZaWriteOp) -> None:
        vectors = self._members(op, op.vectors)
        self._build(Facts("write_group", len(vectors)), op.index, *vectors)

    def visit_za_add(self, op: sme.ZaAddOp) -> None:
        vectors, width = self._members(op, op.vectors), _member_width(op.vectors.type)
        facts = Facts("add_group", len(vectors), lane_bytes=width)
        self._build(facts, op.index, *vectors)

    def visit_za_multiply_add(self, op: sme.ZaMultiplyAdd) -> None:
        lhs, rhs = self._members(op, op.lhs), self._members(op, op.rhs)
        facts = FACTS[op]._replace(
            group_size=len(lhs),
            shares_rhs=len(rhs) == 1,
            widening=max(4 // _member_width(op.lhs.type), 1),
            subtracts=op.kind == sme.CombiningKind.Sub,
        )
        self._build(facts, op.index, *lhs, *rhs)

    def visit_za_dot(self, op: sme.ZaDot) -> None:
        lhs = self._members(op, op.lhs)
        self._build(FACTS[op]._replace(group_size=len(lhs)), op.index, *lhs, op.rhs)

    def visit_table_load(self, op: sme.TableLoadOp) -> None:
        self._rw.position_before(op)
        self._build(Facts("load_table"), 0, op.address)
        self._rw.erase(op)

    def visit_table_look_up(self, op: sme.TableLookUpOp) -> None:
        self._replace(op, Facts("look_up", 2), op.type, 0, op.indices, 0)

    def _replace(
        self, op: ir.Instruction, facts: Facts, *operands: ir.Value | ir.Type | int
    ) -> None:
        self._rw.position_before(op)
        self._rw.replace(op, self._build(facts, *operands))

    def _members(self, op: ir.Instruction, group: ir.Value) -> list[ir.Value]:
        """Goes to just before `op`, and takes a group, or a lone vector, apart there."""
        self._rw.position_before(op)
        if not isinstance(group.type, ir.LiteralStructType):
            return [group]
        known = _known_members(group)
        return [
            known.get(n) or self._rw.extract_value(group, n)
            for n in range(_size(group.type))
        ]


def _known_members(group: ir.Value) -> dict[int, ir.Value]:
    """Those that were put into the group, or taken out as soon as it was made."""
    known: dict[int, ir.Value] = {}
    # Unreachable code can have a cycle, but not of different members.
    while isinstance(group, ir.InsertValue) and group.indices[0] not in known:
        known[group.indices[0]], group = group.value, group.aggregate
    if isinstance(group, ir.Instruction) and not known:
        following = instruction_chain(group.parent).following
        each = following[group]
        while isinstance(each, ir.ExtractValue) and each.aggregate is group:
            known[each.indices[0]], each = each, following[each]
    return known


def _size(group: ir.Type) -> int:
    assert isinstance(group, ir.LiteralStructType)
    return len(group.elements)


def _member_width(group: ir.Type) -> int:
    assert isinstance(group, ir.LiteralStructType)
    member = group.elements[0]
    assert isinstance(member, ir.VectorType)
    return byte_width(member.element)
