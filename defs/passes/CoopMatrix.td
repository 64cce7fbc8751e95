// The passes that lower cooperative matrices for gfx1100.

#ifndef PASSES_COOPMATRIX_TD
#define PASSES_COOPMATRIX_TD

include "passes/Cleanups.td"

def WaveSize : IntOption<"wave", 32, "the number of lanes in a wave: 32 or 64">;

def ExpandMulAdd : Pass<Shipped, "expand-muladd", [WaveSize]> {
  let summary = "turn cooperative matrix products into a transpose and a WMMA intrinsic";
}

def LowerCoopMatrix : Pass<Shipped, "lower-coopmatrix", [WaveSize]> {
  let summary = "lower each cooperative matrix op to AMDGPU intrinsics";
}

def LowerToAmdgpu : Pipeline<Shipped, "lower-to-amdgpu", [WaveSize]> {
  let summary = "combine cooperative matrix ops, and lower them for gfx1100";
}

#endif
