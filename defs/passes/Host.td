// The passes that lower SME code to ordinary IR, which any CPU can run.

#ifndef PASSES_HOST_TD
#define PASSES_HOST_TD

include "passes/Cleanups.td"

def EmulateSme : Pass<Shipped, "emulate-sme"> {
  let summary = "replace SME and SVE intrinsics with loops, and keep ZA in memory";
}

def FixVectorLength : Pass<Shipped, "fix-vector-length", [
  IntOption<"svl", 512, "the vector length in bits">,
]> {
  let summary = "make scalable vectors fixed, and vscale a constant";
}

def LowerToHost : Pipeline<Shipped, "lower-to-host", [
  IntOption<"svl", 512, "the streaming vector length in bits">,
]> {
  let summary = "lower SME and SVE intrinsics to ordinary IR for one vector length";
}

#endif
