// The passes that take the `sme` dialect to LLVM's intrinsics.

#ifndef PASSES_SME_TD
#define PASSES_SME_TD

include "passes/Cleanups.td"

def StreamingMode : Enum<[
  EnumCase<"LOCALLY", 0, "the function switches on entry and back on return">,
  EnumCase<"STREAMING", 1, "its callers switch">,
  EnumCase<"COMPATIBLE", 2, "it runs in whichever mode its caller is in">,
]> {
  let summary = "what a function that needs streaming mode asks of its callers";
}

def ZaMode : Enum<[EnumCase<"NEW", 0>, EnumCase<"SHARED", 1>]> {
  let summary = "whether a function that needs ZA has its own, or works in its caller's";
}

def HasSme2 : BoolOption<"sme2", false, "the target has SME2">;
def HasHalfProducts
    : BoolOption<"half-products", false, "the target multiplies into half and bfloat tiles">;
def WhoStreams : EnumOption<"mode", StreamingMode, "LOCALLY", "who switches to streaming mode">;
def WhoseZa : EnumOption<"za", ZaMode, "NEW", "whose ZA a function uses">;
def Chart : BoolOption<"chart", false, "draw each function's live ranges in a note">;

def FuseOuterProducts : Pass<Shipped, "fuse-outer-products", [
  BoolOption<"sme2", false, "also fuse i16 into i32, which needs SME2">,
]> {
  let summary = "fuse outer products of extended vectors into the 2-way and 4-way forms";
}

def TilesToLoops : Pass<Shipped, "tiles-to-loops", [HasHalfProducts]> {
  let summary = "expand tile loads and stores, and products without an instruction, to loops";
}

def EnableStreaming : Pass<Shipped, "enable-streaming", [
  WhoStreams,
  WhoseZa,
  BoolOption<"everywhere", false, "mark every function, whether it needs it or not">,
]> {
  let summary = "give streaming mode and ZA to the functions that need them";
}

def AllocateTiles : Pass<Shipped, "allocate-tiles", [Chart]> {
  let summary = "give each tile value a place in ZA, or on the stack when ZA is full";
}

def SmeToIntrinsics : Pass<Shipped, "sme-to-intrinsics", [HasSme2, HasHalfProducts]> {
  let summary = "replace SME ops on allocated tiles by LLVM's intrinsics";
}

def LowerToSme : Pipeline<Shipped, "lower-to-sme", [
  HasSme2,
  HasHalfProducts,
  WhoStreams,
  WhoseZa,
  Chart,
  IntOption<"cache-kib", 16384, "the size of the cache that products are blocked for">,
]> {
  let summary = "lower the matrix and sme dialects to LLVM's intrinsics for Arm SME";
}

#endif
