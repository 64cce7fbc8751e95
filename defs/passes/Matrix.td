// The passes that lower the `matrix` dialect.

#ifndef PASSES_MATRIX_TD
#define PASSES_MATRIX_TD

include "passes/Cleanups.td"

def LowerMatrixPrint : Pass<Shipped, "lower-matrix-print"> {
  let summary = "turn matrix.print into loops that print one element at a time";
}

def TileMatmul : Pass<Shipped, "tile-matmul", [
  BoolOption<"multi-vector", false, "use SME2's ops on several vectors">,
  IntOption<"cache-kib", 16384, "the size of the cache that products are blocked for">,
]> {
  let summary =
      "turn products into loops over tiles, and transpose and fill into loops over 2-D vectors";
}

def SplitVectors : Pass<Shipped, "split-vectors"> {
  let summary = "split 2-D vectors of several tiles into vectors of one tile";
}

def MatrixToSme : Pass<Shipped, "matrix-to-sme", [
  BoolOption<"sme2", false, "use SME2's loads, stores and moves of several vectors">,
]> {
  let summary = "lower matrix vectors of one tile, rows and packing to sme ops";
}

#endif
