"""What a function's attributes say about its target."""

from llvmlite import ir

from dialectgen.ir import add_attributes, string_attribute, string_attribute_value
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.target.machines.targets import Target


def record_target(module: ir.Module, target: Target) -> None:
    """IR that leaves us must say what it needs, or `llc` and `clang` abort on it."""
    for function in defined_functions(module):
        features = for_function(target, function).features.split(",")
        # Of two mentions of a feature the last counts, so that one is kept.
        distinct = ",".join([*dict.fromkeys(features[::-1])][::-1])
        add_attributes(function, string_attribute("target-features", distinct))
        if string_attribute_value(function, "target-cpu") is None:
            add_attributes(function, string_attribute("target-cpu", target.cpu))


def for_function(target: Target, function: ir.Function) -> Target:
    """The target, with the features that the function adds or takes away."""
    own = string_attribute_value(function, "target-features")
    return target.with_features(own) if own else target


def uses_sme_interfaces(module: ir.Module) -> bool:
    """Whether any function or call may switch mode or hand ZA over."""
    calls = (
        each
        for function in defined_functions(module)
        for each in instructions_in(function)
        if isinstance(each, ir.CallInstr)
    )
    owners: list[ir.Function | ir.CallInstr] = [*module.functions, *calls]
    return any(a.startswith('"aarch64_') for each in owners for a in each.attributes)
