// The clean-ups, which suit every dialect.

#ifndef PASSES_CLEANUPS_TD
#define PASSES_CLEANUPS_TD

include "dialectgen/Dialect.td"

def Shipped : Dialect {
  let name = "dialectgen.passes";
  let pythonModule = "passes";
  let summary = "the base classes of the shipped passes";
}

def Canonicalize : Pass<Shipped, "canonicalize"> {
  let summary = "apply every dialect's patterns, fold constants and erase dead code";
}

def Cse : Pass<Shipped, "cse"> {
  let summary = "reuse the value of an equal instruction that has already run";
}

def Dce : Pass<Shipped, "dce"> {
  let summary = "erase instructions that no side effect depends on";
}

def LowerMeanings : Pass<Shipped, "lower-meanings"> {
  let summary = "replace each op by its meaning, and each type by its representation";
}

def Llvm : Pass<Shipped, "llvm", [
  StringOption<"passes", "default<O2>", "as LLVM's opt spells them, such as sroa,instcombine">,
]>,
           NoLint<["escaped-name"]> {
  let summary = "run LLVM's own passes";
}

#endif
