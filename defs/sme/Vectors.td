// The vector types that SVE and SME share. This file defines no dialect.

#ifndef SME_VECTORS_TD
#define SME_VECTORS_TD

include "dialectgen/Dialect.td"

// One vector register full of `element`.
def FullVector : TgPredicate<(args type:$self, type:$element),
    (ScalableVectorType $self, $element, (div 128, (BitWidthOf $element)))>,
    Described<"a full scalable vector of $element">;

// A predicate with a lane for each `element` of a vector register.
def LaneMask : TgPredicate<(args type:$self, type:$element),
    (ScalableVectorType $self, I1, (div 128, (BitWidthOf $element)))>,
    Described<"a scalable mask with a lane for each $element of a full vector">;

def LaneInteger : TgPredicate<(args type:$self), (eq $self, (or I8, I16, I32, I64))>;
def LaneFloat : TgPredicate<(args type:$self), (eq $self, (or F16, F32, F64))>;
def LaneElement : TgPredicate<(args type:$self),
    (eq $self, (or I8, I16, I32, I64, F16, BF16, F32, F64))>;

// SME2's predicate-as-counter, which governs a whole group of vectors.
def CounterMask : TargetType<"aarch64.svcount">;

// `ins` or `outs` with `count` entries like `constraint`: $prefix0, $prefix1, ...
class Repeated<dag head, dag constraint, string prefix, int count> {
  dag entries = !con(head, !dag(!getdagop(head), !listsplat(constraint, count),
                                !foreach(i, !range(count), prefix # i)));
}

// An intrinsic whose name has a suffix for each of `overloads`.
class ArmIntrinsic<Dialect dialect, string mnemonic, list<string> overloads,
                   list<dag> effects, string summary_, string description_>
    : Op<dialect, mnemonic, [Memory<effects>, NoUnwind, WillReturn]>,
      OverloadedOn<overloads> {
  let summary = summary_;
  let description = description_;
  let results = (outs);
}

#endif
