"""Windows and WebAssembly exceptions, whose handlers' calls must name their pad.

LLVM takes a call that does not for unreachable, and deletes it without a word.
"""

from llvmlite import ir

from dialectgen.ir.analysis.cfg import leading
from dialectgen.ir.core.calls import Call, Invoke
from dialectgen.ir.edit.blocks import track

_PERSONALITIES = frozenset(
    {
        *("_except_handler3", "_except_handler4", "__C_specific_handler"),
        *("__CxxFrameHandler3", "__CxxFrameHandler4", "ProcessCLRException"),
        "__gxx_wasm_personality_v0",
    }
)
_BUNDLE = '"funclet"'


def has_funclets(function: ir.Function) -> bool:
    return getattr(function.attributes.personality, "name", "") in _PERSONALITIES


def _enclosing_pad(start: ir.Block) -> ir.Value | None:
    """Walks back to the pad that control came through, or to the function's entry."""
    uses, pending, seen = track(start.parent), [start], {start}
    while pending:
        block = pending.pop()
        first = next((each for each in leading(block) if each.opname != "phi"), None)
        if first is not None and first.opname in ("catchpad", "cleanuppad"):
            return first
        for jump in uses.users(block):
            if jump.opname == "catchret":
                return _pad_around(jump.operands[0])
            if jump is jump.parent.terminator and jump.parent not in seen:
                seen.add(jump.parent)
                pending.append(jump.parent)
    return None


def _pad_around(catch: ir.Value) -> ir.Value | None:
    assert isinstance(catch, ir.Instruction)
    switch = catch.operands[0]
    assert isinstance(switch, ir.Instruction)
    outer = switch.operands[0]
    return outer if isinstance(outer, ir.Instruction) else None


def name_funclet(call: ir.CallInstr, block: ir.Block) -> None:
    """Gives a call that is about to join `block` the bundle that it needs there."""
    bundles = getattr(call, "_bundles", "")
    pad = None if _BUNDLE in bundles else _enclosing_pad(block)
    if pad is None:
        return
    if not isinstance(call, Call):
        call.__class__ = Invoke if isinstance(call, ir.InvokeInstr) else Call
    assert isinstance(call, Call)
    bundle = f"{_BUNDLE}({{{len(call.extra_operands)}}})"
    call.extra_operands = [*call.extra_operands, pad]
    call._bundles = f"{bundles[:-2]}, {bundle} ]" if bundles else f"[ {bundle} ]"
