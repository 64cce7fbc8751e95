// The vector types that SVE and SME share. This file defines no dialect.

#ifndef SME_VECTORS_TD
#define SME_VECTORS_TD

include "dialectgen/Tables.td"

// One vector register full of `element`.
def FullVector
    : TgPredicate<(args type:$self, type:$element),
                  (ScalableVectorType $self, $element, (div 128, (BitWidthOf $element)))>,
      Described<"a full scalable vector of $element">;

// A predicate with a lane for each `element` of a vector register.
def LaneMask : TgPredicate<(args type:$self, type:$element),
                           (ScalableVectorType $self, I1, (div 128, (BitWidthOf $element)))>,
               Described<"a scalable mask with a lane for each $element of a full vector">;

def LaneInteger : TgPredicate<(args type:$self), (eq $self, (or I8, I16, I32, I64))>;
def LaneFloat : TgPredicate<(args type:$self), (eq $self, (or F16, F32, F64))>;
def LaneElement
    : TgPredicate<(args type:$self), (eq $self, (or I8, I16, I32, I64, F16, BF16, F32, F64))>;

// SME2's predicate-as-counter, which governs a whole group of vectors.
def CounterMask : TargetType<"aarch64.svcount">;

// `ins` or `outs` with `count` entries like `constraint`: $prefix0, $prefix1, ...
class Repeated<dag head, dag constraint, string prefix, int count> {
  dag entries = !con(head,
                     !dag(!getdagop(head), !listsplat(constraint, count),
                          !foreach(i, !range(count), prefix # i)));
}

// What a function must have for an op to run in it.
class ArmNeeds {
  bit needsStreaming = 1;
  bit needsZa = 0;
  bit needsSme2 = 0;
}
defvar ArmNeedsColumns = (args AttrI1:$needsStreaming, AttrI1:$needsZa, AttrI1:$needsSme2);

// What an op does. An op of `sme` becomes the intrinsic with the same facts, once its
// operands have filled in the rest, and the `host` engine emulates intrinsics by them.
class ArmFacts : ArmNeeds {
  string operation = "";
  int groupSize = 1;  // Vectors that move or are multiplied together.
  bit sharesRhs = 0;  // One vector goes with every vector of the group.
  int laneBytes = 0;  // Only where the name fixes it, and types do not.
  int widening = 1;   // How many times wider the sums are than the factors.
  bit isVertical = 0;
  bit subtracts = 0;
  bit unsignedLhs = 0;
  bit unsignedRhs = 0;
  bit needsZt0 = 0;  // SME2's look-up table, a register apart from ZA.
}

class ArmFactsTable<Dialect dialect> : RecordTable<dialect, "ArmFacts",
                                                   !con((args ImmutableStringAttr:$operation,
                                                              AttrI32:$groupSize,
                                                              AttrI1:$sharesRhs,
                                                              AttrI32:$laneBytes,
                                                              AttrI32:$widening,
                                                              AttrI1:$isVertical,
                                                              AttrI1:$subtracts,
                                                              AttrI1:$unsignedLhs,
                                                              AttrI1:$unsignedRhs,
                                                              AttrI1:$needsZt0),
                                                        ArmNeedsColumns)> {
  let summary = "what an op does, and what it needs";
}

// `letters` is how the mnemonic of a product starts: "f", "s", "u", "su" or "us".
class ArmSigns<string letters> {
  bit lhs = !eq(!substr(letters, 0, 1), "u");
  bit rhs = !or(!eq(letters, "u"), !eq(letters, "su"));
}

// The needs of LLVM's intrinsics that no def describes. The first record applies whose
// `pattern`, a Python regular expression, matches the start of the mnemonic.
class OtherArmIntrinsics<Dialect dialect_, string pattern_, bit streaming, bit za, bit sme2>
    : ArmNeeds {
  Dialect dialect = dialect_;
  string pattern = pattern_;
  bit switchesZa = 0;  // It can discard ZA, without needing it.
  let needsStreaming = streaming;
  let needsZa = za;
  let needsSme2 = sme2;
}

class OtherArmIntrinsicsTable<Dialect dialect>
    : RecordTable<dialect, "OtherArmIntrinsics",
                  !con((args ImmutableStringAttr:$pattern, AttrI1:$switchesZa), ArmNeedsColumns)> {
  let summary = "the needs of intrinsics without a class";
}

// An intrinsic whose name has a suffix for each of `overloads`.
class ArmIntrinsic<Dialect dialect, string mnemonic, list<string> overloads, list<dag> effects,
                   string summary_, string description_>
    : Op<dialect, mnemonic, [Memory<effects>, NoUnwind, WillReturn]>,
      OverloadedOn<overloads>,
      ArmFacts {
  let summary = summary_;
  let description = description_;
  let results = (outs);
}

#endif
