// The AMDGPU intrinsics that cooperative matrices lower to, as RDNA 3 has them.

#ifndef AMDGCN_TD
#define AMDGCN_TD

include "dialectgen/Dialect.td"

def AmdgcnDialect : Dialect, IntrinsicNames {
  let name = "llvm.amdgcn";
  let pythonModule = "amdgcn";
  let summary = "AMD GPU intrinsics that move data between lanes and multiply matrices";
  let description = [{
    A wave has 32 or 64 lanes. A row is 16 of them, and a bank is 4 lanes of a row.
  }];
}

class AmdgcnOp<string mnemonic, list<Trait> more = []>
    : Op<AmdgcnDialect, mnemonic,
         !listconcat([Memory<[]>, NoCallback, NoFree, NoUnwind, WillReturn], more)> {
  let results = (outs I32:$result);
}

//===-- Where a lane is -----------------------------------------------------------===//

class CountLanes<string half, string lanes> : AmdgcnOp<"mbcnt." # half, [NoSync]> {
  let summary = "count the bits of a mask that stand for lower lanes, among lanes " # lanes;
  let description = [{
    Adds the count to `base`. With every bit set, `mbcnt.lo` followed by `mbcnt.hi` gives the
    lane's number.
  }];
  let arguments = (ins I32:$mask, I32:$base);
}

def MbcntLoOp : CountLanes<"lo", "0 to 31">;
def MbcntHiOp : CountLanes<"hi", "32 to 63">;

def InverseBallotOp : AmdgcnOp<"inverse.ballot", [Convergent]> {
  let summary = "give each lane its own bit of a mask";
  let description = "The mask has one bit for each lane, and is the same in all of them.";
  let arguments = (ins (or I32, I64):$mask);
  let results = (outs I1:$result);
}

foreach axis = ["x", "y", "z"] in
  def WorkgroupId # !toupper(axis) # Op : AmdgcnOp<"workgroup.id." # axis, [NoSync, Speculatable]> {
    let summary = "read this workgroup's position in the grid along " # axis;
    let description = "Every lane of every wave in the workgroup gets the same number.";
    let arguments = (ins);
  }

//===-- Moving data ---------------------------------------------------------------===//

def PermOp : AmdgcnOp<"perm", [Speculatable]> {
  let summary = "pick four bytes out of two words";
  let description = [{
    Each byte of `selector` chooses that byte of the result: 0 to 3 from `low`, 4 to 7 from
    `high`. 8 to 11 spread a sign bit, 12 gives zeros, and anything more gives ones.
  }];
  let arguments = (ins I32:$high, I32:$low, I32:$selector);
}

class LaneMove<string mnemonic> : AmdgcnOp<mnemonic, [Convergent]> {
  let results = (outs (eq $source):$result);
}

def LaneData : TgPredicate<(args type:$self), (eq $self, (or I32, F32, I64, F64))>;

def UpdateDppOp : LaneMove<"update.dpp"> {
  let summary = "read a value from another lane of the same row";
  let description = [{
    `control` chooses the lane: `0x160 + n` is this lane's number xor `n`. A lane whose row
    or bank is not in the masks gets `old`. So does one whose source is missing, unless
    `bound_control` makes that zero.
  }];
  let arguments = (ins LaneData:$old,
                       (eq $old):$source,
                       (AttrI32 (le 0x16F)):$control,
                       (AttrI32 (le 15)):$row_mask,
                       (AttrI32 (le 15)):$bank_mask,
                       AttrI1:$bound_control);
}

def PermlaneX16Op : LaneMove<"permlanex16"> {
  let summary = "read a value from the other row of the same 32 lanes";
  let description = [{
    The two selectors hold four bits for each position in a row: the position to read.
    Without `fetch_inactive`, an inactive source gives `old`, or zero with `bound_control`.
  }];
  let arguments = (ins LaneData:$old,
                       (eq $old):$source,
                       I32:$selector_low,
                       I32:$selector_high,
                       AttrI1:$fetch_inactive,
                       AttrI1:$bound_control);
}

def Permlane64Op : LaneMove<"permlane64"> {
  let summary = "swap the halves of a wave of 64";
  let description = "Each lane reads the one whose number differs from its own by 32.";
  let arguments = (ins LaneData:$source);
}

//===-- Matrix products -----------------------------------------------------------===//

class Wmma<string result, string factor, dag operands>
    : AmdgcnOp<"wmma." # result # ".16x16x16." # factor, [Convergent]>,
      OverloadedOn<["result", "a"]> {
  let summary = "add the product of two " # factor # " matrices to one of " # result;
  let description = [{
    Lane `l` gives row `l % 16` of `a` and column `l % 16` of `b`, so every row of lanes
    must repeat the first. Word `i` of `c` and of the result is in column `l % 16` and in
    row `i * lanes / 16 + l / 16`. They have 8 words in a wave of 32, and 4 in a wave of 64.
  }];
  let arguments = operands;
  let results = (outs (eq $c):$result);
}

class WmmaToFloat<string factor, Type element>
    : Wmma<"f32", factor,
           (ins (FixedVectorType element, 16):$a, (eq $a):$b, (FixedVectorType F32, (or 4, 8)):$c)>;

// Each sum takes half a word: the upper half if `high` is set.
class WmmaToHalfWord<string factor, Type element>
    : Wmma<factor, factor,
           (ins (FixedVectorType element, 16):$a,
                (eq $a):$b,
                (FixedVectorType element, (or 8, 16)):$c,
                AttrI1:$high)>;

def WmmaF32F16Op : WmmaToFloat<"f16", F16>;
def WmmaF32Bf16Op : WmmaToFloat<"bf16", I16>;
def WmmaF16F16Op : WmmaToHalfWord<"f16", F16>;
def WmmaBf16Bf16Op : WmmaToHalfWord<"bf16", I16>;
def WmmaI32Iu8Op : Wmma<"i32", "iu8",
                        (ins AttrI1:$signed_a,
                             (FixedVectorType I32, 4):$a,
                             AttrI1:$signed_b,
                             (eq $a):$b,
                             (FixedVectorType I32, (or 4, 8)):$c,
                             AttrI1:$clamp)>;

#endif
