"""The function attributes by which LLVM knows of streaming mode and ZA."""

from llvmlite import ir

from dialectgen.ir import string_attribute

STREAMING_INTERFACE = string_attribute("aarch64_pstate_sm_enabled")
STREAMING_BODY = string_attribute("aarch64_pstate_sm_body")
COMPATIBLE_INTERFACE = string_attribute("aarch64_pstate_sm_compatible")

NEW_ZA = string_attribute("aarch64_new_za")
INOUT_ZA = string_attribute("aarch64_inout_za")
PRESERVES_ZA = string_attribute("aarch64_preserves_za")
AGNOSTIC_ZA = string_attribute("aarch64_za_state_agnostic")

NEW_ZT0 = string_attribute("aarch64_new_zt0")

_NONE: frozenset[str] = frozenset()
_ZT0_STATES = ("new", "in", "out", "inout", "preserves")
_CHANGES_ZA = (INOUT_ZA, *map(string_attribute, ("aarch64_in_za", "aarch64_out_za")))
SHARED_ZA = (PRESERVES_ZA, *_CHANGES_ZA)


def is_streaming(function: ir.Function) -> bool:
    return _has(function, STREAMING_INTERFACE, STREAMING_BODY)


def has_za(function: ir.Function) -> bool:
    return _has(function, NEW_ZA, *SHARED_ZA)


def has_zt0(function: ir.Function) -> bool:
    return _has(function, *(string_attribute(f"aarch64_{s}_zt0") for s in _ZT0_STATES))


def has_shared_za(function: ir.Function) -> bool:
    return _has(function, *SHARED_ZA)


def shares_za(call: ir.Instruction) -> bool:
    """Whether this is a call whose callee works in the caller's ZA."""
    return call_has(call, *SHARED_ZA)


def changes_za(call: ir.Instruction) -> bool:
    """Around a call to any other function, LLVM keeps ZA by a lazy save."""
    return call_has(call, *_CHANGES_ZA)


def call_has(call: ir.Instruction, *attributes: str) -> bool:
    """Whether this is a call, and it or its callee has one of `attributes`."""
    if not isinstance(call, ir.CallInstr):
        return False
    callee = call.callee
    # Most calls have no attributes of their own, and asking would make them a set.
    return not vars(call).get("attributes", _NONE).isdisjoint(attributes) or (
        isinstance(callee, ir.Function) and not callee.attributes.isdisjoint(attributes)
    )


def _has(function: ir.Function, *attributes: str) -> bool:
    return not function.attributes.isdisjoint(attributes)
