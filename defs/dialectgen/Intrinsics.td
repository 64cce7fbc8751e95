// What `dialectgen intrinsics` writes LLVM's records in. Not for use in other files.

#ifndef DIALECTGEN_INTRINSICS_TD
#define DIALECTGEN_INTRINSICS_TD

include "dialectgen/Dialect.td"

// The builder takes the result type only if it does not follow from the operands.
class DeducedWherePossible;

def MetadataTy : SpecialBuiltinType<"Metadata">;
def TokenTy : SpecialBuiltinType<"Token">;
def X86Fp80 : SpecialBuiltinType<"X86_FP80">;
def X86Amx : SpecialBuiltinType<"X86_AMX">;
def Fp128 : SpecialBuiltinType<"FP128">;
def PpcFp128 : SpecialBuiltinType<"PPC_FP128">;
def SvCount : TargetType<"aarch64.svcount">;

foreach location = ["ErrnoMem", "TargetMem0", "TargetMem1"] in
  def location : LlvmMemoryLocation<location>;

def IntegerOrVector : TgPredicate<(args type:$self),
                                  (eq $self, (or IntegerType, (VectorType IntegerType, any, any)))>;
def FloatOrVector
    : TgPredicate<(args type:$self), (eq $self, (or AnyFloat, (VectorType AnyFloat, any, any)))>;

// The scalar that is twice, or half, as wide as `other`.
def Doubled : TgPredicate<(args type:$self, type:$other),
                          (and (IntegerType $other, $width), (IntegerType $self, (mul $width, 2)))>,
              Locals<["width"]>;
def Halved : TgPredicate<(args type:$self, type:$other),
                         (cond (IntegerType $other, $width), (IntegerType $self, (div $width, 2)),
                               (F64 $other), (F32 $self),
                               (F32 $other), (F16 $self))>,
             Locals<["width"]>;

// `other`, or each element of it, made twice or half as wide.
class Resized<Predicate resize>
    : TgPredicate<(args type:$self, type:$other),
                  (cond (VectorType $other, $element, $count, $scalable),
                        (VectorType $self, (resize $element), $count, $scalable),
                        (resize $self, $other))>,
      Locals<["element", "count", "scalable"]>;
def Extended : Resized<Doubled>;
def Truncated : Resized<Halved>;

// `element`, in a vector as long as `other` if that is a vector.
def ShapedLike : TgPredicate<(args type:$self, type:$other, type:$element),
                             (cond (VectorType $other, any, $count, $scalable),
                                   (VectorType $self, $element, $count, $scalable),
                                   (eq $self, $element))>,
                 Locals<["count", "scalable"]>;

#endif
