// The passes that lower the `matrix` dialect for AArch64 cores without SME.

#ifndef PASSES_NEON_TD
#define PASSES_NEON_TD

include "passes/Cleanups.td"

def DotProducts : Enum<[
                         EnumCase<"DETECT", 0, "the code asks Linux whether the CPU has them">,
                         EnumCase<"ALWAYS", 1, "every CPU that runs the code has them">,
                         EnumCase<"NEVER", 2, "bytes are widened and multiplied with `smlal`">,
                       ]> {
  let summary = "when bytes are multiplied with `sdot` and `udot`";
}

def WhenDotProducts
    : EnumOption<"dot-products", DotProducts, "DETECT", "when to use sdot and udot">;

def MatrixToNeon : Pass<Shipped, "matrix-to-neon", [WhenDotProducts]> {
  let summary = "turn matmul, transpose and fill into loops over NEON vectors";
}

def LowerToNeon : Pipeline<Shipped, "lower-to-neon", [WhenDotProducts]> {
  let summary = "lower the ops on whole matrices for AArch64 cores without SME";
}

#endif
