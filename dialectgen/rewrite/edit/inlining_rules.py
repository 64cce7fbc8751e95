"""When a body means the same inside its caller, and what the caller must then admit."""

from __future__ import annotations

import math
from collections.abc import Iterator

from llvmlite import ir

from dialectgen.ir.core.attributes import add_attributes, string_attribute_value
from dialectgen.ir.core.calls import call_type, has_bundles
from dialectgen.ir.edit.annotations import kind_of
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.edit.building import same_type
from dialectgen.ir.edit.funclets import has_funclets
from dialectgen.ir.edit.functions import set_personality
from dialectgen.rewrite.edit.globals import has_block_addresses

_REPLACEABLE = "weak", "linkonce"
_TIED_INTRINSICS = (
    *("llvm.va_start", "llvm.localescape", "llvm.icall.branch.funnel"),
    *("llvm.experimental.deoptimize", "llvm.experimental.convergence.entry"),
)
_TIED_PARAMETERS = frozenset({"inalloca", "preallocated", "swifterror"})
_MODES = "strictfp", '"denormal-fp-math'
_SME_STATE, _ANY_MODE = '"aarch64_', '"aarch64_pstate_sm_compatible"'
# What the caller needs if the callee does.
_NEEDS = (
    *("null_pointer_is_valid", "noimplicitfloat", "speculative_load_hardening"),
    *('"no-jump-tables"', '"no-builtin', '"probe-stack"'),
)
# What the caller keeps only if the callee has it too.
_LICENCES = (
    *("mustprogress", '"unsafe-fp-math"', '"less-precise-fpmad"'),
    *('"no-nans-fp-math"', '"no-infs-fp-math"', '"no-signed-zeros-fp-math"'),
)
_WIDTH = '"min-legal-vector-width"'
_PROTECTORS = "ssp", "sspstrong", "sspreq"


def _having(function: ir.Function, prefixes: str | tuple[str, ...]) -> set[str]:
    return {each for each in function.attributes if each.startswith(prefixes)}


def _features(function: ir.Function) -> set[str]:
    listed = string_attribute_value(function, "target-features") or ""
    return {each for each in listed.split(",") if each.startswith("+")}


def _vector_width(function: ir.Function) -> float:
    """x86 passes wider vectors than this in pieces."""
    width = string_attribute_value(function, _WIDTH.strip('"')) or ""
    return int(width) if width.isdecimal() else math.inf


def has_attribute(call: ir.CallInstr, attribute: str) -> bool:
    return attribute in call.attributes or attribute in getattr(
        call.callee, "attributes", ()
    )


def objections(call: ir.CallInstr, callee: ir.Function) -> Iterator[str]:
    if callee.is_declaration:
        yield "it has no body"
    if callee.linkage in _REPLACEABLE:
        yield "the linker may choose another body"
    if not same_type(call_type(call), callee.ftype):
        yield "the call has another type"
    if call.tail == "musttail" or has_bundles(call):
        yield "the call is musttail or has operand bundles"
    yield from _mismatches(call.function, callee)
    yield from _ties(callee)


def _mismatches(caller: ir.Function, callee: ir.Function) -> Iterator[str]:
    mine, theirs = caller.attributes.personality, callee.attributes.personality
    if theirs and mine and mine is not theirs:
        yield "it has another personality"
    if has_funclets(caller):
        yield "the caller's exception handlers are funclets"
    if getattr(callee, "gc", "") not in ("", getattr(caller, "gc", "")):
        yield "it has another garbage collector"
    if _having(caller, _MODES) != _having(callee, _MODES):
        yield "it has another floating-point mode"
    if missing := _features(callee) - _features(caller):
        yield f"the caller lacks the features {','.join(sorted(missing))}"
    state = _having(callee, _SME_STATE)
    is_own = any("new_z" in each or "sm_body" in each for each in state)
    if state != {_ANY_MODE} and (is_own or state != _having(caller, _SME_STATE)):
        yield "it has another streaming mode or ZA state"


def _ties(callee: ir.Function) -> Iterator[str]:
    """What works only in a function of its own."""
    yield from (
        f"it is {each}" for each in _having(callee, ("naked", "presplitcoroutine"))
    )
    if has_funclets(callee):
        yield "its exception handlers are funclets"
    if has_block_addresses(callee):
        yield "the address of a block is taken"
    for argument in callee.args:
        for kind in _TIED_PARAMETERS.intersection(map(kind_of, argument.attributes)):
            yield f"a parameter is {kind}"
    for call in instructions_in(callee):
        if isinstance(call, ir.CallInstr):
            name = call.callee.name if isinstance(call.callee, ir.Function) else ""
            if name.startswith(_TIED_INTRINSICS):
                yield f"it calls @{name}"
            if call.tail == "musttail" and callee.ftype.var_arg:
                yield "it forwards variadic arguments"
            for attribute in ("returns_twice", "noduplicate"):
                if has_attribute(call, attribute):
                    yield f"it makes a {attribute} call"


def merge_attributes(caller: ir.Function, callee: ir.Function) -> None:
    own = caller.attributes
    add_attributes(caller, *_having(callee, _NEEDS))
    own.difference_update(_having(caller, _LICENCES) - _having(callee, _LICENCES))
    if _vector_width(callee) > _vector_width(caller):
        own.difference_update(_having(caller, _WIDTH))
        add_attributes(caller, *_having(callee, _WIDTH))
    levels = [each for each in _PROTECTORS if each in own or each in callee.attributes]
    if levels and not own.isdisjoint(_PROTECTORS):
        own.difference_update(_PROTECTORS)
        add_attributes(caller, levels[-1])
    if callee.attributes.personality and not own.personality:
        set_personality(caller, callee.attributes.personality)
