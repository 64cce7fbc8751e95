"""What a function's attributes say about streaming mode and ZA."""

from llvmlite import ir

from dialectgen.ir import string_attribute

STREAMING = string_attribute("aarch64_pstate_sm_enabled")
LOCALLY_STREAMING = string_attribute("aarch64_pstate_sm_body")
COMPATIBLE = string_attribute("aarch64_pstate_sm_compatible")
NEW_ZA = string_attribute("aarch64_new_za")
SHARED_ZA = frozenset(
    string_attribute(f"aarch64_{way}_za") for way in ("in", "out", "inout", "preserves")
)


def is_streaming(function: ir.Function) -> bool:
    """Whether the body runs in streaming mode, whoever calls it."""
    return not {STREAMING, LOCALLY_STREAMING}.isdisjoint(function.attributes)


def shares_za(function: ir.Function) -> bool:
    return not SHARED_ZA.isdisjoint(function.attributes)


def has_za(function: ir.Function) -> bool:
    return NEW_ZA in function.attributes or shares_za(function)
