"""Putting a copy of a function's body in the place of a call."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from llvmlite import ir

from dialectgen.ir.analysis.cfg import leading, phis
from dialectgen.ir.analysis.data_layout import DataLayout
from dialectgen.ir.core.calls import add_function
from dialectgen.ir.core.constants import Poison
from dialectgen.ir.core.mangling import mangle
from dialectgen.ir.core.types import with_opaque_pointers
from dialectgen.ir.edit.annotations import memory_attributes
from dialectgen.ir.edit.blocks import block_chain, instruction_chain
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.debug_info import ensure_location, for_inlining
from dialectgen.ir.edit.functions import copy_blocks, turn_into_invoke
from dialectgen.ir.edit.slots import Substitute, is_debug_use
from dialectgen.rewrite.edit.inlining_rules import (
    has_attribute,
    merge_attributes,
    objections,
)
from dialectgen.rewrite.edit.structured import StructuredBuilder
from dialectgen.rewrite.errors import refusal
from dialectgen.runtime.ops.callees import INTRINSIC_PREFIX
from dialectgen.runtime.ops.op import Op

_I1, _I64 = ir.IntType(1), ir.IntType(64)


def inline_call(call: ir.CallInstr) -> None:
    callee = call.callee if isinstance(call, ir.CallInstr) else None
    if not isinstance(callee, ir.Function):
        raise refusal(call, "can only inline a direct call")
    for objection in objections(call, callee):
        raise refusal(call, f"cannot inline @{callee.name}: {objection}")
    _Inliner(call, callee).run()


class _Inliner:
    def __init__(self, call: ir.CallInstr, callee: ir.Function) -> None:
        self._call, self._callee, self._rw = call, callee, StructuredBuilder()
        self._copies: dict[ir.Value, ir.Value] = {}
        """The copy of each `byval` argument, by what stands for it in the body."""

    def run(self) -> None:
        call, rw = self._call, self._rw
        ensure_location(call)
        blocks = self._copy_body()
        for block in blocks:
            self._tidy(block)
        merge_attributes(call.function, self._callee)
        slots = [each for each in blocks[0].instructions if _is_static_slot(each)]
        body = [each for block in blocks for each in block.instructions]
        saved = self._save_stack(body, slots)
        ends = [each for each in body if isinstance(each, ir.Ret)]
        if len(blocks) == 1 and ends and not isinstance(call, ir.InvokeInstr):
            self._splice(body[:-1])
            result = ends[0].return_value
        else:
            self._link(blocks)
            result = self._join(ends)
        rw.position_at_start(call.function.entry_basic_block)
        for slot in slots:
            rw.move(slot)
        if saved is not None:
            rw.position_before(call)
            self._intrinsic("stackrestore", [saved.type], ir.VoidType(), [saved])
        if isinstance(call, ir.InvokeInstr):
            _Unwinding(call, rw).forward(body)
        for stand_in, copy in self._copies.items():
            rw.replace_all_uses(stand_in, copy)
        rw.replace(
            call, *([] if result is None else [self._copies.get(result, result)])
        )

    def _copy_body(self) -> list[ir.Block]:
        call, callee, rw = self._call, self._callee, self._rw
        site = call.metadata.get("dbg")
        nodes: Substitute = (
            for_inlining(callee, site)
            if isinstance(site, ir.DIValue)
            else lambda node: node
        )
        pairs = list(zip(callee.args, call.args, strict=False))
        by_value = {p: type_ for p, _ in pairs for type_ in _passed_by_value(p)}
        # The caller may be the callee, so it gets its new instructions only afterwards.
        mapping: dict[ir.Value, ir.Value] = {
            p: a for p, a in pairs if p not in by_value
        }
        stand_ins = {p: ir.Argument(call.function, p.type) for p in by_value}
        mapping.update(stand_ins.items())
        blocks = copy_blocks(callee, call.function, mapping, nodes)
        rw.position_before(call)
        for parameter, argument in pairs:
            if parameter in by_value:
                self._copies[stand_ins[parameter]] = self._own_copy(
                    parameter, argument, by_value[parameter]
                )
        return blocks

    def _own_copy(
        self, parameter: ir.Argument, source: ir.Value, type_: ir.Type
    ) -> ir.Value:
        layout = DataLayout(self._callee.module)
        align = max(parameter.attributes.align, layout.alignment(type_))
        slot = self._rw.stack_slot(type_, align=align, name=parameter.name)
        arguments = [slot, source, _I64(layout.alloc_size(type_)), _I1(0)]
        self._intrinsic(
            "memcpy", [slot.type, source.type, _I64], ir.VoidType(), arguments
        )
        if same_type(slot.type, source.type):
            return slot
        return self._rw.addrspacecast(slot, source.type)

    def _intrinsic(
        self,
        name: str,
        overloads: Sequence[ir.Type],
        result: ir.Type,
        arguments: Sequence[ir.Value],
    ) -> ir.Value:
        module = self._callee.module
        name = ".".join([INTRINSIC_PREFIX + name, *map(mangle, overloads)])
        signature = ir.FunctionType(result, [each.type for each in arguments])
        callee = module.globals.get(name) or add_function(module, signature, name)
        return self._rw.call(callee, arguments)

    def _save_stack(
        self, body: Sequence[ir.Instruction], static: Sequence[ir.Instruction]
    ) -> ir.Value | None:
        """Returning freed the callee's dynamic slots, and a loop needs that to go on."""
        hoisted = set(static)
        for slot in body:
            if isinstance(slot, ir.AllocaInstr) and slot not in hoisted:
                type_ = with_opaque_pointers(slot.type)
                return self._intrinsic("stacksave", [type_], type_, [])
        return None

    def _splice(self, instructions: Sequence[ir.Instruction]) -> None:
        chain = instruction_chain(self._call.parent)
        for instruction in instructions:
            chain.link(instruction, self._call)

    def _link(self, blocks: Sequence[ir.Block]) -> None:
        head = self._call.parent
        tail = self._rw.split_block(self._call, f"{self._callee.name}.exit")
        chain = block_chain(head.parent)
        for block in blocks:
            chain.link(block, tail)
        assert head.terminator is not None
        self._rw.replace_operand(head.terminator, tail, blocks[0])

    def _join(self, ends: Sequence[ir.Ret]) -> ir.Value | None:
        """Makes each `ret` a branch to the call, and gives what they return."""
        call, rw = self._call, self._rw
        returned = [(ret.return_value, ret.parent) for ret in ends]
        for ret in ends:
            with rw.before(ret):
                rw.branch(call.parent)
            rw.erase(ret)
        if isinstance(call.type, ir.VoidType):
            return None
        if len(returned) < 2:
            return returned[0][0] if returned else Poison(call.type)
        rw.position_before(call)
        merge = rw.phi(call.type)
        for value, block in returned:
            assert value is not None
            merge.add_incoming(value, block)
        return merge

    def _tidy(self, block: ir.Block) -> None:
        """Drops what held only in a frame of its own, and settles the locations."""
        site, has_own = self._call.metadata.get("dbg"), "dbg" in self._callee.metadata
        if site is None:
            block.instructions = [i for i in block.instructions if not is_debug_use(i)]
        for instruction in block.instructions:
            metadata = instruction.metadata
            # Alias scopes speak of one invocation, and this copy may run in a loop.
            for kind in (
                "alias.scope",
                "noalias",
                *(() if site else ("dbg", "DIAssignID")),
            ):
                metadata.pop(kind, None)
            if site and not has_own and not _is_static_slot(instruction):
                metadata["dbg"] = site
            if isinstance(instruction, ir.CallInstr):
                ensure_location(instruction)
            if isinstance(instruction, ir.CallInstr) and instruction.tail != "notail":
                instruction.tail = ""  # It may now be given the caller's stack slots.


def _is_static_slot(instruction: ir.Instruction) -> bool:
    return (
        isinstance(instruction, ir.AllocaInstr)
        and "inalloca" not in instruction.flags
        and all(isinstance(count, ir.Constant) for count in instruction.operands)
    )


def _passed_by_value(parameter: ir.Argument) -> Iterator[ir.Type]:
    named = memory_attributes(
        parameter.attributes, parameter.type, parameter.parent.module
    )
    return (type_ for attribute, type_ in named if attribute.startswith("byval"))


def _may_throw(call: ir.CallInstr) -> bool:
    callee = call.callee
    if isinstance(callee, ir.InlineAsm):
        return "unwind" in getattr(callee, "flags", ())
    is_intrinsic = getattr(callee, "name", "").startswith(INTRINSIC_PREFIX)
    return not (is_intrinsic or isinstance(call, Op) or has_attribute(call, "nounwind"))


class _Unwinding:
    """Sends what an inlined body throws to the pad of the `invoke` that it replaces."""

    def __init__(self, invoke: ir.InvokeInstr, rw: StructuredBuilder) -> None:
        self._invoke, self._rw, self._block = invoke, rw, invoke.unwind_to
        self._pad = next(
            each
            for each in leading(self._block)
            if isinstance(each, ir.LandingPadInstr)
        )

    def forward(self, body: Sequence[ir.Instruction]) -> None:
        for instruction in reversed(body):
            if isinstance(instruction, ir.LandingPadInstr):
                instruction.clauses += self._pad.clauses
                instruction.cleanup |= self._pad.cleanup
            elif (
                instruction.opname == "call"
                and isinstance(instruction, ir.CallInstr)
                and _may_throw(instruction)
            ):
                self._invoke_instead(instruction)
        if resumes := [each for each in body if isinstance(each, ir.Resume)]:
            self._continue_in_pad(resumes)

    def _entries(self) -> list[tuple[ir.PhiInstr, ir.Value]]:
        """What each of the pad's phis takes from the `invoke`."""
        source = self._invoke.parent
        return [
            (phi, next(value for value, block in phi.incomings if block is source))
            for phi in phis(self._block)
        ]

    def _invoke_instead(self, call: ir.CallInstr) -> None:
        call.tail = ""
        following = instruction_chain(call.parent).following[call]
        assert following is not None
        normal = self._rw.split_block(following)
        assert call.parent.terminator is not None
        self._rw.erase(call.parent.terminator)
        turn_into_invoke(call, normal, self._block)
        for phi, value in self._entries():
            phi.add_incoming(value, call.parent)

    def _continue_in_pad(self, resumes: Sequence[ir.Instruction]) -> None:
        """Only unwinding may enter a pad, so a `resume` joins just after it."""
        rw, pad = self._rw, self._pad
        following = instruction_chain(self._block).following[pad]
        assert following is not None
        rest = rw.split_block(following, "resumed")
        rw.position_before(following)
        merges = {old: rw.phi(old.type) for old in (pad, *phis(self._block))}
        for old, merge in merges.items():
            rw.replace_all_uses(old, merge)
            merge.add_incoming(old, self._block)
        entries = self._entries()
        for resume in resumes:
            for old, value in ((pad, resume.operands[0]), *entries):
                merges[old].add_incoming(value, resume.parent)
            with rw.before(resume):
                rw.branch(rest)
            rw.erase(resume)
