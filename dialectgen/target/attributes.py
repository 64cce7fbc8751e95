"""What a function's attributes say about streaming mode, ZA and features."""

from llvmlite import ir

from dialectgen.ir import add_attributes, string_attribute, string_attribute_value
from dialectgen.target.targets import Target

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


def record_target(module: ir.Module, target: Target) -> None:
    """IR that leaves us must say what it needs, or `llc` and `clang` abort on it."""
    for function in module.functions:
        if not function.is_declaration:
            features = for_function(target, function).features.split(",")
            # Of two mentions of a feature the last counts, so that one is kept.
            distinct = ",".join([*dict.fromkeys(features[::-1])][::-1])
            add_attributes(function, string_attribute("target-features", distinct))
            if string_attribute_value(function, "target-cpu") is None:
                add_attributes(function, string_attribute("target-cpu", target.cpu))


def for_function(target: Target, function: ir.Function) -> Target:
    """The target, with the features that the function adds or takes away."""
    own = string_attribute_value(function, "target-features")
    return target._replace(features=f"{target.features},{own}") if own else target
