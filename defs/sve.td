// LLVM's intrinsics on SVE registers, as far as streaming code needs them.

#ifndef SVE_TD
#define SVE_TD

include "sme/Vectors.td"

def SveIntrinsics : Dialect, IntrinsicNames {
  let name = "llvm.aarch64.sve";
  let summary = "LLVM's intrinsics for SVE, and for SME2's groups of vectors";
  let description = "Those that take a counter or several vectors need SME2.";
}

class SveIntrinsic<string mnemonic, list<string> overloads, string summary, string description,
                   list<dag> effects = []>
    : ArmIntrinsic<SveIntrinsics, mnemonic, overloads, effects, summary, description> {
  let operation = mnemonic;
}

def SveIntrinsicFacts : ArmFactsTable<SveIntrinsics>;
def OtherSveIntrinsics : OtherArmIntrinsicsTable<SveIntrinsics>;

// The three bits are streaming mode, which a CPU with SVE does without, ZA and SME2.
def : OtherArmIntrinsics<SveIntrinsics, ".*[.](vg[0-9]|x[24]([.]|$)|c(8|16|32|64)$)", 1, 0, 1>;
def : OtherArmIntrinsics<SveIntrinsics, "", 1, 0, 0>;

defvar SveVector = (FullVector $element);

foreach half = [["1", "low"], ["2", "high"]] in
  def Zip # half[0] # Op : SveIntrinsic<"zip" # half[0], ["result"],
                                        "interleave the " # half[1] # " halves of two vectors",
                                        "`lhs` gives the even lanes."> {
    let arguments = (ins (FullVector LaneElement):$lhs, (eq $lhs):$rhs);
    let results = (outs (eq $lhs):$result);
  }

//===-- Predicates as counters ----------------------------------------------------===//

def FirstLanesCounter : OpClass<SveIntrinsics> {
  let summary = "a counter for the first lanes of a group";
  let arguments = (ins I64:$start, I64:$end, (AttrI32 (or 2, 4)):$count);
}

foreach width = [8, 16, 32, 64] in
  let results = (outs CounterMask:$result), laneBytes = !div(width, 8), needsSme2 = 1 in {
    def PtrueC # width # Op
        : SveIntrinsic<"ptrue.c" # width, [], "make a counter for all " # width # "-bit lanes",
                       "It suits a group of any size."> {
      let operation = "all";
      let arguments = (ins);
    }
    def WhileltC # width # Op
        : SveIntrinsic<"whilelt.c" # width, [],
                       "make a counter for the first " # width # "-bit lanes of `count` vectors",
                       "Lane `i` is active if `start + i < end` as signed numbers."> {
      let operation = "mask";
      let superclass = FirstLanesCounter;
      let arguments = (ins superclass);
    }
  }

//===-- Groups of vectors ---------------------------------------------------------===//

class GroupOp<string stem, int count, string summary, string description, dag elements,
              list<string> overloads = ["result0"], list<dag> effects = []>
    : SveIntrinsic<stem # ".x" # count, overloads, summary, description, effects> {
  let results = Repeated<(outs), SveVector, "result", count>.entries;
  let verifier = [(eq $element, elements)];
  let operation = stem;
  let groupSize = count;
  let needsSme2 = 1;
}

class SingleOp<string stem, int count, string summary, dag elements>
    : GroupOp<stem # ".single", count, summary, "`rhs` goes with each of " # count # " vectors.",
              elements> {
  let arguments = !con(Repeated<(ins), SveVector, "lhs", count>.entries, (ins SveVector:$rhs));
  let operation = stem;
  let sharesRhs = 1;
}

multiclass BinaryOps<int count, string summary, dag elements> {
  def SingleX # count # Op : SingleOp<!tolower(NAME), count, summary, elements>;
  def X # count # Op : GroupOp<!tolower(NAME), count, summary,
                               "It works on " # count # " pairs of vectors.", elements> {
    let arguments = Repeated<Repeated<(ins), SveVector, "lhs", count>.entries, SveVector, "rhs",
                             count>.entries;
  }
}

class ConvertOp<string mnemonic, int count, string summary, string text, Type from, Type to>
    : GroupOp<mnemonic, count, summary, text, (eq to), ["result0", "vector0"]> {
  let arguments = Repeated<(ins), (ScalableVectorType from, 4), "vector", count>.entries;
}

foreach count = [2, 4] in {
  defvar vectors = Repeated<(ins), SveVector, "vector", count>.entries;

  def Ld1PnX # count # Op
      : GroupOp<"ld1.pn", count, "load " # count # " consecutive vectors",
                "Inactive lanes become zero.", (LaneElement), ["result0"], [(read ArgMem)]> {
    let arguments = (ins CounterMask:$mask, Ptr:$address);
    let defaultBuilderHasExplicitResultType = 1;
  }
  def St1PnX # count # Op
      : GroupOp<"st1.pn", count, "store " # count # " consecutive vectors",
                "Inactive lanes are not written.", (LaneElement), ["vector0"], [(write ArgMem)]> {
    let arguments = !con(vectors, (ins CounterMask:$mask, Ptr:$address));
    let results = (outs);
  }
  def ZipX # count # Op
      : GroupOp<"zip", count, "interleave " # count # " vectors",
                "The results, end to end, hold lane 0 of each, then lane 1, and so on.",
                (LaneElement)> {
    let arguments = vectors;
  }

  def AddSingleX # count # Op : SingleOp<"add", count, "add integers", (LaneInteger)>;
  foreach extreme = [["min", "lesser"], ["max", "greater"]] in {
    defvar summary = "take the " # extreme[1] # " of two ";
    defm S # extreme[0] : BinaryOps<count, summary # "signed integers", (LaneInteger)>;
    defm U # extreme[0] : BinaryOps<count, summary # "unsigned integers", (LaneInteger)>;
    defm F # extreme[0] : BinaryOps<count, summary # "floats", (LaneFloat)>;
  }

  foreach kind = [["S", "signed integers"], ["F", "floats"]] in
    def kind[0] # ClampSingleX # count # Op
        : GroupOp<!tolower(kind[0]) # "clamp.single", count, "clamp " # kind[1],
                  "`low` and `high` go with each of " # count # " vectors.",
                  !if(!eq(kind[0], "F"), (LaneFloat), (LaneInteger))> {
      let arguments = !con(vectors, (ins SveVector:$low, SveVector:$high));
      let operation = !tolower(kind[0]) # "clamp";
    }
  def FrintnX # count # Op : GroupOp<"frintn", count, "round `float` to whole numbers",
                                     "A tie goes to the even one.", (eq F32)> {
    let arguments = vectors;
  }

  foreach sign = [["S", "signed"], ["U", "unsigned"]] in {
    defvar s = !tolower(sign[0]);
    defm sign[0] # rshl
        : BinaryOps<count, "shift " # sign[1] # " integers left, or right with rounding",
                    (LaneInteger)>;
    def Fcvtz # s # X # count # Op
        : ConvertOp<"fcvtz" # s, count, "convert `float` to " # sign[1] # " `i32`",
                    "It rounds toward zero and saturates.", F32, I32>;
    def sign[0] # cvtfX # count # Op
        : ConvertOp<s # "cvtf", count, "convert " # sign[1] # " `i32` to `float`",
                    "It rounds to the nearest.", I32, F32>;
  }
}

let arguments = Repeated<(ins), (ScalableVectorType F32, 4), "vector", 2>.entries, groupSize = 2,
    needsSme2 = 1 in {
  def FcvtX2Op : SveIntrinsic<"fcvt.x2", ["vector0"], "narrow two vectors to `half`",
                              "The lanes stay in order."> {
    let operation = "fcvt";
    let results = (outs (ScalableVectorType F16, 8):$result);
  }
  def BfcvtX2Op
      : SveIntrinsic<"bfcvt.x2", [], "narrow two vectors to `bfloat`", "The lanes stay in order."> {
    let operation = "bfcvt";
    let results = (outs (ScalableVectorType BF16, 8):$result);
  }
}

#endif
