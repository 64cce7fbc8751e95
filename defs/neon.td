// LLVM's NEON intrinsics, as far as the matrix lowering needs them. See docs/neon.md.
//
// `fmla` and `smlal` have none: LLVM selects them from `llvm.fma` and plain arithmetic.

#ifndef NEON_TD
#define NEON_TD

include "dialectgen/Dialect.td"

def NeonIntrinsics : Dialect, IntrinsicNames {
  let name = "llvm.aarch64.neon";
  let pythonModule = "neon";
  let summary = "LLVM's intrinsics for NEON's dot products";
  let description = "They need the feature `+dotprod`.";
}

class NeonDot<string mnemonic, string sign>
    : Op<NeonIntrinsics, mnemonic, [Memory<[]>, NoCallback, NoFree, NoSync, NoUnwind, WillReturn]>,
      OverloadedOn<["result", "lhs"]> {
  let summary = "add dot products of " # sign # " bytes to 32-bit sums";
  let description = [{
    Lane `i` of the result is that of `sums` plus the four products of bytes `4i` to
    `4i + 3` of `lhs` and `rhs`. The sum wraps.
  }];
  let arguments = (ins (FixedVectorType I32, (or 2, 4):$lanes):$sums,
                       (FixedVectorType I8, (mul $lanes, 4)):$lhs,
                       (eq $lhs):$rhs);
  let results = (outs (eq $sums):$result);
}

def SdotOp : NeonDot<"sdot", "signed">;
def UdotOp : NeonDot<"udot", "unsigned">;

#endif
