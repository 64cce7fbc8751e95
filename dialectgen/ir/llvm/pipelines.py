"""LLVM's names for the passes that llvmlite can run. It reads no pipeline text itself."""

import re

from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean

# As `opt -passes` spells each, and what stands between `add_` and `_pass` in llvmlite.
# Those that open a window or write files into the current folder are left out.
_PASSES = {
    "aa-eval": "aa_eval",
    "adce": "aggressive_dce",
    "aggressive-instcombine": "aggressive_instcombine",
    "always-inline": "always_inliner",
    "argpromotion": "argument_promotion",
    "break-crit-edges": "break_critical_edges",
    "constmerge": "constant_merge",
    "dce": "dead_code_elimination",
    "deadargelim": "dead_arg_elimination",
    "dse": "dead_store_elimination",
    "function-attrs": "post_order_function_attributes",
    "globaldce": "global_dead_code_eliminate",
    "globalopt": "global_opt",
    "instcombine": "instruction_combine",
    "instnamer": "instruction_namer",
    "internalize": "internalize",
    "ipsccp": "ipsccp",
    "jump-threading": "jump_threading",
    "lcssa": "lcssa",
    "loop-deletion": "loop_deletion",
    "loop-extract": "loop_extract",
    "loop-reduce": "loop_strength_reduce",
    "loop-rotate": "loop_rotate",
    "loop-simplify": "loop_simplify",
    "loop-unroll": "loop_unroll",
    "loop-unroll-and-jam": "loop_unroll_and_jam",
    "lower-atomic": "lower_atomic",
    "lower-invoke": "lower_invoke",
    "lower-switch": "lower_switch",
    "memcpyopt": "mem_copy_opt",
    "mergefunc": "merge_functions",
    "mergereturn": "unify_function_exit_nodes",
    "newgvn": "new_gvn",
    "partial-inliner": "partial_inliner",
    "print<module-debuginfo>": "module_debug_info",
    "reassociate": "reassociate",
    "refprune": "refprune",
    "reg2mem": "register_to_memory",
    "rpo-function-attrs": "rpo_function_attrs",
    "sccp": "sccp",
    "simplifycfg": "simplify_cfg",
    "sink": "sinking",
    "sroa": "sroa",
    "strip": "strip_symbols",
    "strip-dead-debug-info": "strip_dead_debug_info",
    "strip-dead-prototypes": "strip_dead_prototype",
    "strip-debug-declare": "strip_debug_declare",
    "strip-nondebug": "strip_non_debug_symbols",
    "tailcallelim": "tail_call_elimination",
}
STEPS: dict[str, str | int] = {
    **{f"default<O{level}>": level for level in range(4)},
    **{name: f"add_{method}_pass" for name, method in _PASSES.items()},
    "verify": "add_verifier",
}
_NEAREST = {
    "early-cse": "newgvn",
    "gvn": "newgvn",
    "inline": "always-inline",
    "instsimplify": "instcombine",
    "mem2reg": "sroa",
}
# Each pass finds its own level, so these wrappers only group.
_NESTING = re.compile(r"\b(?:module|cgscc|function|loop|loop-mssa)\(([^()]*)\)")


def parse_steps(text: str) -> list[str | int]:
    """What `backend.run_passes` takes for a pipeline such as `sroa,instcombine`."""
    while (flat := _NESTING.sub(r"\1", text)) != text:
        text = flat
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in STEPS:
            raise error(f"llvmlite offers no pass '{name}'", hint=_hint(name))
    return [STEPS[name] for name in names]


def _hint(name: str) -> str:
    if name in _NEAREST:
        return f"the nearest is '{_NEAREST[name]}'"
    return did_you_mean(name, STEPS) or f"it has {', '.join(STEPS)}"
