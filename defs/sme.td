// Arm's Scalable Matrix Extension on two levels: `sme`, where a tile is an SSA value, and
// `llvm.aarch64.sme`, the intrinsics that name the tiles of the ZA array by number.

#ifndef SME_TD
#define SME_TD

include "sme/Tiles.td"
include "sme/OuterProducts.td"
include "sme/MultiVector.td"
include "sme/Intrinsics.td"

#endif
