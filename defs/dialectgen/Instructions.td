// LLVM's instructions and intrinsics for patterns, and what an op means in terms of them.

#ifndef DIALECTGEN_INSTRUCTIONS_TD
#define DIALECTGEN_INSTRUCTIONS_TD

include "dialectgen/Dialect.td"
include "dialectgen/Attributes.td"

//===-- Meanings ------------------------------------------------------------------===//

class DeclaredMeaning;

// What a pure op computes, in instructions or in other ops. It is written as a `Pat` whose
// source is that one op. Of several for one op, the first that applies holds.
class Meaning<dag source_, dag result_, list<dag> constraints_ = []> : DeclaredMeaning {
  dag source = source_;
  dag result = result_;
  list<dag> constraints = constraints_;
}

// What a dialect's type is in plain LLVM, which is also what instructions in a `Meaning` see:
// `Representation<(FixedType $bits, any), (IntegerType $bits)>`.
class Representation<dag represented_, dag representation_> {
  dag represented = represented_;
  dag representation = representation_;
}

// Among an op's traits: its first two operands can change places, so patterns match both ways.
class CommutativeTrait : Trait<[FnTrait]>;
def Commutative : CommutativeTrait;

//===-- Constants -----------------------------------------------------------------===//

// `(splat type, number)` is a `constant`, or a vector with that number in every lane.
def splat;

// The constant `poison`, of the type that the context gives.
def poison;

// The null pointer, or a vector of them.
def null;

// Of a number or a vector of them: the bits of one lane, and of all. 0 for any other type.
def LaneWidthOf : NativePredicate<(args AttrI32:$self, type:$of)>;
def TotalWidthOf : NativePredicate<(args AttrI64:$self, type:$of)>;

// 0 for a scalar. This and `TotalWidthOf` are negative for a scalable vector.
def LaneCountOf : NativePredicate<(args AttrI64:$self, type:$of)>;

// On two's complement numbers of unlimited width.
foreach operation = ["BitsAnd", "BitsOr", "BitsXor"] in
  def operation : NativePredicate<(args AttrI64:$self, AttrI64:$lhs, AttrI64:$rhs)>;

// A shift rounds down, and a quotient towards zero. Nothing is divided by zero.
foreach operation = ["ShiftedLeft", "ShiftedRight", "QuotientOf", "RemainderOf"] in
  def operation : NativePredicate<(args AttrI64:$self, AttrI64:$lhs, AttrI64:$rhs)>;

// Rounds down, and holds only of a positive number.
def Log2Of : NativePredicate<(args AttrI64:$self, AttrI64:$number)>;
def TwoToThe : NativePredicate<(args AttrI64:$self, AttrI64:$exponent)>;

// The lowest `count` bits of a number, read as unsigned. `(LowBitsOf -1, $n)` is a mask.
def LowBitsOf : NativePredicate<(args AttrI64:$self, AttrI64:$number, AttrI64:$count)>;

// A matched number is signed. This is the same bits, in a lane of `of`, as unsigned.
def UnsignedOf : TgPredicate<(args AttrI64:$self, AttrI64:$number, type:$of),
                             (LowBitsOf $self, $number, (LaneWidthOf $of))>;

def PowerOfTwo : TgPredicate<(args AttrI64:$self),
                             (and (gt $self, 0), (eq (BitsAnd $self, (sub $self, 1)), 0))>;

//===-- Types of operands ---------------------------------------------------------===//

class LanesOf<Predicate lane>
    : TgPredicate<(args type:$self), (eq $self, (or lane, (VectorType lane, any, any)))>;
def IntegerLanes : LanesOf<IntegerType>;
def FloatLanes : LanesOf<AnyFloat>;
def PointerLanes : LanesOf<PointerType>;

// `lane`, in a vector as long as `other` if that is a vector.
def LanesLike : TgPredicate<(args type:$self, type:$other, type:$lane),
                            (cond (VectorType $other, any, $count, $scalable),
                                  (VectorType $self, $lane, $count, $scalable),
                                  (eq $self, $lane))>,
                Locals<["count", "scalable"]>;

//===-- Instructions --------------------------------------------------------------===//

// What can stand where an op does.
class InstructionOperator;

// Operands and constraints are written as an op's. They allow all that LLVM does.
class InstructionSignature<dag arguments_, dag results_, list<string> allowedFlags_> {
  dag arguments = arguments_;
  dag results = results_;
  list<dag> verifier = [];
  list<string> allowedFlags = allowedFlags_;
  bit commutes = 0;
}

// `name` is that of the class in `dialectgen.rewrite`.
class LlvmInstruction<string name, dag arguments, dag results, list<string> flags = []>
    : InstructionOperator, InstructionSignature<arguments, results, flags> {
  string pythonClass = name;
}

// In a source it requires the flags, and in a result it sets them.
class WithFlags<InstructionOperator instruction_, list<string> flags_> : InstructionOperator {
  InstructionOperator instruction = instruction_;
  list<string> flags = flags_;
}

defvar FastMathFlagNames = ["fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];

multiclass BinaryInstructions<list<string> names, Predicate lanes, list<string> flags = []> {
  foreach name = names in
    def NAME # name # Inst
        : LlvmInstruction<name, (ins lanes:$lhs, (eq $lhs):$rhs), (outs (eq $lhs):$result), flags>;
}

let commutes = 1 in {
  defm "" : BinaryInstructions<["Add", "Mul"], IntegerLanes, ["nuw", "nsw"]>;
  defm "" : BinaryInstructions<["And", "Xor"], IntegerLanes>;
  defm "" : BinaryInstructions<["Or"], IntegerLanes, ["disjoint"]>;
  defm "" : BinaryInstructions<["FAdd", "FMul"], FloatLanes, FastMathFlagNames>;
}
defm "" : BinaryInstructions<["Sub", "Shl"], IntegerLanes, ["nuw", "nsw"]>;
defm "" : BinaryInstructions<["UDiv", "SDiv", "LShr", "AShr"], IntegerLanes, ["exact"]>;
defm "" : BinaryInstructions<["URem", "SRem"], IntegerLanes>;
defm "" : BinaryInstructions<["FSub", "FDiv", "FRem"], FloatLanes, FastMathFlagNames>;

def FNegInst : LlvmInstruction<"FNeg", (ins FloatLanes:$value), (outs (eq $value):$result),
                               FastMathFlagNames>;
def FreezeInst : LlvmInstruction<"Freeze", (ins value:$value), (outs (eq $value):$result)>;

class CompareInstruction<string name, dag compared, list<string> flags>
    : LlvmInstruction<name, (ins ImmutableStringAttr:$predicate, compared:$lhs, (eq $lhs):$rhs),
                      (outs (LanesLike $lhs, I1):$result), flags>;
def ICmpInst : CompareInstruction<"ICmp", (or IntegerLanes, PointerLanes), ["samesign"]>;
def FCmpInst : CompareInstruction<"FCmp", (FloatLanes), FastMathFlagNames>;

def SelectInst
    : LlvmInstruction<"Select",
                      (ins (or I1, (VectorType I1, any, any)):$cond, value:$lhs, (eq $lhs):$rhs),
                      (outs (eq $lhs):$result), FastMathFlagNames> {
  let verifier = [(or (I1 $cond), (eq (LaneCountOf $cond), (LaneCountOf $lhs)))];
}

// A cast takes its result type first. It may be left out where the context gives it.
class CastInstruction<string name, Predicate from, Predicate to, list<string> flags = [],
                      list<dag> rules = []>
    : LlvmInstruction<name, (ins from:$value), (outs to:$result), flags> {
  let verifier = [(eq (LaneCountOf $result), (LaneCountOf $value))] # rules;
}

defvar LanesNarrow = [(lt (LaneWidthOf $result), (LaneWidthOf $value))];
defvar LanesWiden = [(gt (LaneWidthOf $result), (LaneWidthOf $value))];

def TruncInst : CastInstruction<"Trunc", IntegerLanes, IntegerLanes, ["nuw", "nsw"], LanesNarrow>;
def ZExtInst : CastInstruction<"ZExt", IntegerLanes, IntegerLanes, ["nneg"], LanesWiden>;
def SExtInst : CastInstruction<"SExt", IntegerLanes, IntegerLanes, [], LanesWiden>;
def FPTruncInst
    : CastInstruction<"FPTrunc", FloatLanes, FloatLanes, FastMathFlagNames, LanesNarrow>;
def FPExtInst : CastInstruction<"FPExt", FloatLanes, FloatLanes, FastMathFlagNames, LanesWiden>;
def FPToUIInst : CastInstruction<"FPToUI", FloatLanes, IntegerLanes>;
def FPToSIInst : CastInstruction<"FPToSI", FloatLanes, IntegerLanes>;
def UIToFPInst : CastInstruction<"UIToFP", IntegerLanes, FloatLanes, ["nneg"]>;
def SIToFPInst : CastInstruction<"SIToFP", IntegerLanes, FloatLanes>;
def PtrToIntInst : CastInstruction<"PtrToInt", PointerLanes, IntegerLanes>;
// LLVM also wants the width of an address, which only a module's data layout gives.
def PtrToAddrInst : CastInstruction<"PtrToAddr", PointerLanes, IntegerLanes>;
def IntToPtrInst : CastInstruction<"IntToPtr", IntegerLanes, PointerLanes>;
def AddrSpaceCastInst : CastInstruction<"AddrSpaceCast", PointerLanes, PointerLanes, [],
                                        [(not (eq $result, $value))]>;
def BitCastInst : CastInstruction<"BitCast", any, any> {
  let verifier = [
    (eq (TotalWidthOf $result), (TotalWidthOf $value)),
    (or (not (eq (TotalWidthOf $value), 0)), (and (PointerLanes $value), (eq $result, $value)))
  ];
}

// An index that is a bare number is an i64.
def ExtractElementInst
    : LlvmInstruction<"ExtractElement",
                      (ins (VectorType $lane, any, any):$vector, IntegerType:$index),
                      (outs (eq $lane):$result)>;
def InsertElementInst : LlvmInstruction<"InsertElement",
                                        (ins (VectorType $lane, any, any):$vector,
                                             (eq $lane):$value,
                                             IntegerType:$index),
                                        (outs (eq $vector):$result)>;

// The mask is a list of lanes, with -1 for poison.
def ShuffleVectorInst : LlvmInstruction<
    "ShuffleVector",
    (ins (VectorType $lane, any, $scalable):$lhs, (eq $lhs):$rhs, ArrayAttr<AttrSI32>:$mask),
    (outs (VectorType $lane, (LengthOf $mask), $scalable):$result)>;

// `indices` is a list, or one number. The results of an op that has several are its members.
def ExtractValueInst
    : LlvmInstruction<"ExtractValue", (ins value:$aggregate, ArrayAttr<AttrI32>:$indices),
                      (outs value:$result)>;
def InsertValueInst
    : LlvmInstruction<"InsertValue",
                      (ins value:$aggregate, value:$value, ArrayAttr<AttrI32>:$indices),
                      (outs (eq $aggregate):$result)>;

//===-- Intrinsics ----------------------------------------------------------------===//

// A call of one of the intrinsics below: `(IntrinsicInst<"llvm.umin"> $x, $y)`.
class IntrinsicInst<string name> : InstructionOperator { string intrinsic = name; }

// `overloads` are the operands and results whose types end the callee's name. A result type
// that does not follow from the operands is written first, as a cast's is.
class IntrinsicSignatures<list<string> names, dag arguments, dag results, list<string> flags = [],
                          list<string> overloads_ = ["result"]>
    : InstructionSignature<arguments, results, flags> {
  list<string> intrinsics = !foreach(name, names, "llvm." # name);
  list<string> overloads = overloads_;
}

class IntegerIntrinsics<list<string> names, dag others = (ins)>
    : IntrinsicSignatures<names, !con((ins IntegerLanes:$x), others), (outs (eq $x):$result)>;
class FloatIntrinsics<list<string> names, dag others = (ins)>
    : IntrinsicSignatures<names, !con((ins FloatLanes:$x), others), (outs (eq $x):$result),
                          FastMathFlagNames>;
class OverflowIntrinsics<list<string> names>
    : IntrinsicSignatures<!foreach(name, names, name # ".with.overflow"),
                          (ins IntegerLanes:$x, (eq $x):$y),
                          (outs (StructType $x, (LanesLike $x, I1)):$result), [], ["x"]>;
class ConvertingIntrinsics<list<string> names, dag arguments, list<dag> rules = []>
    : IntrinsicSignatures<names, arguments, (outs IntegerLanes:$result), [], ["result", "x"]> {
  let verifier = [(eq (LaneCountOf $result), (LaneCountOf $x))] # rules;
}
class ReducingIntrinsics<list<string> names, Predicate lane, list<string> flags = []>
    : IntrinsicSignatures<!foreach(name, names, "vector.reduce." # name),
                          (ins (VectorType lane:$lane, any, any):$x), (outs (eq $lane):$result),
                          flags, ["x"]>;

let commutes = 1 in {
  def CommutingIntegerIntrinsics
      : IntegerIntrinsics<["umin", "umax", "smin", "smax", "uadd.sat", "sadd.sat"],
                          (ins (eq $x):$y)>;
  def UnsignedFixedPointIntrinsics
      : IntegerIntrinsics<["umul.fix", "umul.fix.sat"],
                          (ins (eq $x):$y, (AttrI32 (le (LaneWidthOf $x))):$scale)>;
  def SignedFixedPointIntrinsics
      : IntegerIntrinsics<["smul.fix", "smul.fix.sat"],
                          (ins (eq $x):$y, (AttrI32 (lt (LaneWidthOf $x))):$scale)>;
  def CommutingOverflowIntrinsics : OverflowIntrinsics<["uadd", "sadd", "umul", "smul"]>;
  def CommutingFloatIntrinsics
      : FloatIntrinsics<["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"],
                        (ins (eq $x):$y)>;
  def FusedIntrinsics : FloatIntrinsics<["fma", "fmuladd"], (ins (eq $x):$y, (eq $x):$z)>;
}
def UnaryIntegerIntrinsics : IntegerIntrinsics<["ctpop", "bitreverse"]>;
def ByteSwapIntrinsics : IntegerIntrinsics<["bswap"]> {
  let verifier = [(eq (LowBitsOf (LaneWidthOf $x), 4), 0)];
}
def PartialIntegerIntrinsics : IntegerIntrinsics<["abs", "ctlz", "cttz"], (ins AttrI1:$is_poison)>;
def BinaryIntegerIntrinsics
    : IntegerIntrinsics<["usub.sat", "ssub.sat", "ushl.sat", "sshl.sat"], (ins (eq $x):$y)>;
def FunnelShiftIntrinsics : IntegerIntrinsics<["fshl", "fshr"], (ins (eq $x):$y, (eq $x):$by)>;
def SubtractingOverflowIntrinsics : OverflowIntrinsics<["usub", "ssub"]>;
def ThreeWayIntrinsics : ConvertingIntrinsics<["ucmp", "scmp"], (ins IntegerLanes:$x, (eq $x):$y),
                                              [(ge (LaneWidthOf $result), 2)]>;
def SaturatingCastIntrinsics
    : ConvertingIntrinsics<["fptoui.sat", "fptosi.sat"], (ins FloatLanes:$x)>;
def UnaryFloatIntrinsics
    : FloatIntrinsics<["fabs", "sqrt", "floor", "ceil", "trunc", "rint", "nearbyint", "round",
                       "roundeven", "canonicalize", "sin", "cos", "tan", "tanh", "exp", "exp2",
                       "exp10", "log", "log2", "log10", "asin", "acos", "atan", "sinh", "cosh"]>;
def BinaryFloatIntrinsics : FloatIntrinsics<["copysign", "pow", "atan2"], (ins (eq $x):$y)>;
def IntegerPowerIntrinsics
    : IntrinsicSignatures<["powi"], (ins FloatLanes:$x, I32:$n), (outs (eq $x):$result),
                          FastMathFlagNames, ["result", "n"]>;
def ExponentIntrinsics
    : IntrinsicSignatures<["ldexp"], (ins FloatLanes:$x, (LanesLike $x, I32):$n),
                          (outs (eq $x):$result), FastMathFlagNames, ["result", "n"]>;
def ClassifyingIntrinsics
    : IntrinsicSignatures<["is.fpclass"], (ins FloatLanes:$x, (AttrI32 (lt 1024)):$classes),
                          (outs (LanesLike $x, I1):$result), [], ["x"]>;
def ReversingIntrinsics
    : IntrinsicSignatures<["vector.reverse"], (ins (VectorType any, any, any):$x),
                          (outs (eq $x):$result)>;
def IntegerReductionIntrinsics
    : ReducingIntrinsics<["add", "mul", "and", "or", "xor", "umin", "umax", "smin", "smax"],
                         IntegerType>;
def FloatReductionIntrinsics
    : ReducingIntrinsics<["fmin", "fmax", "fminimum", "fmaximum"], AnyFloat, FastMathFlagNames>;

#endif
