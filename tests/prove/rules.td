// Each name starts with its verdict.

include "dialectgen/Instructions.td"

def Lab : Dialect, IntrinsicNames { let name = "prove_lab"; }

class LabOp<string name, dag operands, dag values, list<Trait> more = []>
    : Op<Lab, name, [Memory<[]>, NoUnwind, WillReturn] # more> {
  let arguments = operands;
  let results = values;
}
class Binary<string name, list<Trait> more = []>
    : LabOp<name, (ins IntegerLanes:$a, (eq $a):$b), (outs (eq $a):$result), more>;

// Meanings.

def MeanOp : Binary<"mean", [Commutative]>;
def : Meaning<(MeanOp $a, $b), (AddInst (AndInst $a, $b), (LShrInst (XorInst $a, $b), 1))>;
def ProvedMeanWithZero : Pat<(MeanOp $x, 0), (LShrInst $x, 1)>;
def RefutedMeanBySum : Pat<(MeanOp $x, $y), (LShrInst (AddInst $x, $y), 1)>;

def LyingOp : Binary<"lying", [Commutative]>;
def : Meaning<(LyingOp $a, $b), (SubInst $a, $b)>;
def RefutedWhenSwapped : Pat<(LyingOp $x, 0), (replace $x)>;

def OddOp : Binary<"odd">;
def : Meaning<(OddOp (IntegerType 24):$a, $b), (replace $b)>;
def : Meaning<(OddOp $a, $b), (replace $a)>;
def RefutedWhereItsMeaningDiffers : Pat<(OddOp $x, $y), (replace $x)>;

def WideOp : Binary<"wide">;
def : Meaning<(WideOp (FixedVectorType I64, 16):$a, $b), (replace $b)>;
def : Meaning<(WideOp $a, $b), (replace $a)>;
def OuterOp : Binary<"outer">;
def : Meaning<(OuterOp $a, $b), (WideOp $a, $b)>;
def RefutedWhereAnInnerMeaningDiffers : Pat<(OuterOp $x, $y), (replace $x)>;
def RefutedAtANamedVector
    : Pat<(LShrInst (or I8, (FixedVectorType I8, 2), (FixedVectorType I64, 2)):$x, 32),
          (replace 0)>;

def OpaqueOp : Binary<"opaque">;
def UnknownWithoutMeaning : Pat<(OpaqueOp $x, $y), (OpaqueOp $x, $y)>;

def StrictOp : LabOp<"strict", (ins I8:$x), (outs I8:$result)> {
  let value_traits = [(NoUndef $x)];
}
def : Meaning<(StrictOp $x), (replace $x)>;
def RefutedForNoUndef : Pat<(AddInst I8:$x, 0), (StrictOp $x)>;

def DivideOp : LabOp<"divide", (ins I8:$a, I8:$b), (outs I8:$quotient, I8:$rest)>;
def : Meaning<(DivideOp $a, $b), (replace (UDivInst $a, $b), (URemInst $a, $b))>;
def ProvedQuotient : Pat<(ExtractValueInst (DivideOp $a, $b), 0), (UDivInst $a, $b)>;
def RefutedRest : Pat<(DivideOp $a, 1), (replace $a, $a)>;

// Attributes.

def ScaleOp : LabOp<"scale", (ins IntegerType:$x, (AttrI32 (lt (BitWidthOf $x))):$by, AttrI1:$down),
                    (outs (eq $x):$result)>;
def : Meaning<(ScaleOp $x, $by, 0), (ShlInst $x, $by)>;
def : Meaning<(ScaleOp $x, $by, 1), (AShrInst $x, $by)>;
def ProvedMerge
    : Pat<(ScaleOp (ScaleOp I8:$x, $a, $way), $b, $way), (ScaleOp $x, (add $a, $b), $way)>;
def RefutedMixed : Pat<(ScaleOp (ScaleOp $x, $a, any), $b, $way), (ScaleOp $x, (add $a, $b), $way)>;

def AddOp : LabOp<"add", (ins I64:$x, AttrI32:$n), (outs I64:$result)>;
def : Meaning<(AddOp $x, (not 3000000000):$n), (AddInst $x, $n)>;
def : Meaning<(AddOp $x, any), (replace $x)>;
def RefutedAtOneValue : Pat<(AddOp $x, $n), (AddInst $x, $n)>;

def PartialOp : LabOp<"partial", (ins I8:$x, AttrI8:$n), (outs I8:$result)>;
def : Meaning<(PartialOp $x, (lt 200):$n), (replace $x)>;
def UnknownBeyondItsMeaning : Pat<(PartialOp $x, any), (replace $x)>;
def ProvedWithinItsMeaning : Pat<(PartialOp $x, (lt 9)), (replace $x)>;

def LowOp : LabOp<"low", (ins I32:$x, (AttrI32 (and (ge 1), (lt 32))):$bits), (outs I32:$result)>;
def : Meaning<(LowOp $x, $bits), (ZExtInst (TruncInst (IntegerType $bits), $x))>;
def ProvedThroughTypes : Pat<(LowOp $x, $n), (AndInst $x, (LowBitsOf -1, $n))>;
def RefutedThroughTypes : Pat<(LowOp $x, (ge 30):$n), (AndInst $x, 0x3FFFFFFF)>;

def Up : EnumCase<"Up", 1>;
def Down : EnumCase<"Down", 4>;
def Way : Enum<[Up, Down]>;
def Bit0 : EnumCase<"Bit0", 1>;
def Bit2 : EnumCase<"Bit2", 4>;
def Ways : FlagEnum<[Bit0, Bit2]>;
def StepOp : LabOp<"step", (ins I8:$x, Way:$way, Ways:$ways, AttrF32:$hint), (outs I8:$result)>;
def : Meaning<(StepOp $x, $way, $ways, any), (AndInst $x, (BitsOr $way, $ways))>;
def ProvedForEveryCase : Pat<(AndInst (StepOp $x, any, any, any), 2), (replace 0)>;
def RefutedForOneCase : Pat<(AndInst (StepOp $x, $way, Bit0, "0.5"), 4), (replace 0)>;

// Types of a dialect.

def Fixed : DialectType<Lab, "fixed"> { let typeArguments = (args AttrI32:$bits, AttrI32:$point); }
def : Representation<(Fixed $bits, any), (IntegerType $bits)>;
def FixOp : LabOp<"fix", (ins (IntegerType $bits):$x, (AttrI32 (lt $bits)):$point),
                  (outs (Fixed $bits, $point):$result)>;
def FloorOp : LabOp<"floor", (ins (Fixed $bits, any):$x), (outs (IntegerType $bits):$result)>;
def : Meaning<(FixOp $x, $point), (WithFlags<ShlInst, ["nsw"]> $x, $point)>;
def : Meaning<(FloorOp (Fixed any, $point):$x), (AShrInst $x, $point)>;
def ProvedRoundTrip : Pat<(FloorOp (FixOp $x, any)), (replace $x)>;
def RefutedRoundTrip : Pat<(FixOp (FloorOp $x), any), (replace $x)>;

def Pair : DialectType<Lab, "pair"> { let typeArguments = (args); }
def : Representation<(Pair), (StructType I8, I8)>;
def PackOp : LabOp<"pack", (ins I8:$a, I8:$b), (outs Pair:$result)>;
def SecondOp : LabOp<"second", (ins Pair:$pair), (outs I8:$result)>;
def : Meaning<(PackOp $a, $b), (InsertValueInst (InsertValueInst poison, $a, 0), $b, 1)>;
def : Meaning<(SecondOp $pair), (ExtractValueInst $pair, 1)>;
def ProvedSecond : Pat<(SecondOp (PackOp any, $b)), (replace $b)>;

// Python.

def IsNice : PythonPredicate<(args AttrI64:$self), "never_imported.is_nice">;
def UnknownByPython : Pat<(AddInst $x, (splat any, $c)), (replace $x), [(IsNice $c)]>;
def ProvedDespitePython : Pat<(AddInst $x, (splat any, 0:$c)), (replace $x), [(IsNice $c)]>;

// Widths and lanes.

def ProvedSmaller
    : Pat<(SelectInst (ICmpInst "ult", $x, $y), $x, $y), (IntrinsicInst<"llvm.umin"> $x, $y)>;
def ProvedNegate
    : Pat<(WithFlags<AddInst, ["nsw"]> (XorInst $x, -1), 1), (WithFlags<SubInst, ["nsw"]> 0, $x)>;
def ProvedDouble : Pat<(AddInst $x, $x), (ShlInst $x, 1)>;
def RefutedAtI1 : Pat<(IntrinsicInst<"llvm.smax"> (AndInst $x, 1), 0), (AndInst $x, 1)>;
def RefutedAtI64 : Pat<(LShrInst $x, 32), (replace 0)>;
def RefutedAtI128 : Pat<(LShrInst $x, 64), (replace 0)>;
def RefutedAtOddWidths
    : Pat<(URemInst $x, (splat any, $c)), (AndInst $x, (sub $c, 1)), [(eq $c, (LaneWidthOf $x))]>;
def RefutedAtThreeLanes
    : Pat<(ExtractElementInst (ShuffleVectorInst $v, $w, [2, 0]), 0), (ExtractElementInst $w, 0)>;
def ProvedAtI24 : Pat<(SubInst (IntegerType 24):$x, $x), (replace 0)>;
def ProvedWhenWide : Pat<(SubInst (IntegerType (gt 200)):$x, $x), (replace 0)>;
def ProvedExtensions : Pat<(SExtInst (ZExtInst $x)), (ZExtInst $x)>;
def RefutedExtensions : Pat<(ZExtInst (SExtInst $x)), (SExtInst $x)>;
def UnknownScalable : Pat<(SubInst (ScalableVectorType I8, 16):$x, $x), (replace 0)>;
def UnknownAtOneOfTwo : Pat<(FMulInst (or F32, BF16):$x, "1.0"), (replace $x)>;

// Constants.

def ProvedShift
    : Pat<(MulInst I8:$x, (splat any, $c)), (ShlInst $x, (Log2Of $c)), [(PowerOfTwo $c)]>;
def RefutedShift
    : Pat<(SDivInst $x, (splat any, $c)), (AShrInst $x, (Log2Of $c)), [(PowerOfTwo $c)]>;
def ProvedSum
    : Pat<(AddInst (AddInst $x, (splat any, $a)), (splat any, $b)), (AddInst $x, (add $a, $b))>;
def ProvedPower : Pat<(UDivInst (ShlInst I16:$x, (splat any, $n)), (splat any, $c)),
                      (AndInst $x, (LowBitsOf -1, (sub 16, $n))), [(eq $c, (TwoToThe $n))]>;
def ProvedAnyPredicate : Pat<(ICmpInst $how, (AddInst $x, 0), $y), (ICmpInst $how, $x, $y)>;
def RefutedAtOnePredicate
    : Pat<(ICmpInst $how, (XorInst I8:$x, 128), (XorInst $y, 128)), (ICmpInst $how, $x, $y)>;

def ProvedSign : Pat<(AShrInst (IntegerType $bits):$x, (constant any, $n)),
                     (SExtInst (ICmpInst "slt", $x, 0)), [(eq (add $n, 1), $bits)]>;
def RefutedAtAComputedWidth
    : Pat<(SubInst (IntegerType (mul $n, 3)):$x, (constant any, $n)), (replace $x), [(gt $n, 1)]>;
def ProvedNull : Pat<(SelectInst I1:$c, null, null), (replace null)>;
def RefutedNull : Pat<(SelectInst $c, $p, null), (replace null)>;
def ProvedComputedFloat : Pat<(SIToFPInst F32, (constant I32, $n)), (replace $n)>;
def RefutedByRoundingTwice : Pat<(SIToFPInst F32, (constant I64, $n)), (replace $n)>;
def RefutedNarrowing : Pat<(ZExtInst (TruncInst I8, I16:$x)), (replace $x)>;

// Flags, freezes and floats.

def RefutedByHiddenFlags
    : Pat<(SelectInst $c, (AddInst:$sum $x, $y), (AddInst $x, $y)), (replace $sum)>;
def ProvedWithoutFlags
    : Pat<(SelectInst $c, (XorInst:$sum I8:$x, $y), (XorInst $x, $y)), (replace $sum)>;
def ProvedFreezeTwice : Pat<(FreezeInst (FreezeInst I8:$x)), (FreezeInst $x)>;
def RefutedThaw : Pat<(FreezeInst $x), (replace $x)>;
def RefutedNewFreeze : Pat<(SubInst (FreezeInst:$f I8:$x), $f), (SubInst $f, (FreezeInst $x))>;
def UnknownIfOneFreeze : Pat<(SubInst (FreezeInst I8:$x), (FreezeInst $x)),
                             (SubInst (FreezeInst $x), (FreezeInst $x))>;
def ProvedMinusZero : Pat<(FAddInst $x, "-0.0"), (replace $x)>;
def RefutedPlusZero : Pat<(FAddInst $x, "0.0"), (replace $x)>;
def ProvedNegations : Pat<(FNegInst (FNegInst $x)), (replace $x)>;
def RefutedAssociation : Pat<(FAddInst (FAddInst $x, $y), $z), (FAddInst $x, (FAddInst $y, $z))>;
def UnknownSine
    : Pat<(IntrinsicInst<"llvm.sin"> (FNegInst $x)), (FNegInst (IntrinsicInst<"llvm.sin"> $x))>;

// Where the generated code sees more than the expression shows.

def SameOp : LabOp<"same", (ins I8:$x), (outs I8:$result)>;
def : Meaning<(SameOp $x), (replace $x)>;
def RefutedByACallsRange : Pat<(SelectInst $c, (SameOp:$one $x), (SameOp $x)), (replace $one)>;
def RefutedWhenHoisted
    : Pat<(UDivInst 1, (AddInst:$sum $x, $y)), (instead $sum, (UDivInst 1, (AddInst $y, $x)))>;
def ProvedWhenHoisted
    : Pat<(AddInst (UDivInst:$part I8:$x, $y), 0), (instead $part, (UDivInst $x, $y))>;

def BumpOp : LabOp<"bump", (ins IntegerType:$x), (outs (eq $x):$result)>;
def : Meaning<(BumpOp $x), (AddInst $x, (cond (where (eq (LaneWidthOf $x), 24)), 1, 0))>;
def RefutedAtAWidthInItsMeaning : Pat<(BumpOp $x), (replace $x)>;
def RefutedAtFourLanes
    : Pat<(ExtractElementInst (InsertElementInst $v, $x, 3), 3), (ExtractElementInst $v, 3)>;
def RefutedWhenScalable
    : Pat<(IntrinsicInst<"llvm.vector.reduce.xor"> (ShuffleVectorInst $v, any, [0])),
          (ExtractElementInst $v, 0)>;
def RefutedAtSixteenLanes : Pat<(ExtractElementInst $v, 15), (replace poison)>;

// Strings, floats and arrays.

def ModeOp : LabOp<"mode", (ins I8:$x, ImmutableStringAttr:$mode), (outs I8:$result)>;
def : Meaning<(ModeOp $x, "negate"), (SubInst 0, $x)>;
def : Meaning<(ModeOp $x, any), (replace $x)>;
def ProvedInEveryMode : Pat<(ModeOp (ModeOp $x, $mode), $mode), (replace $x)>;
def RefutedInOneMode : Pat<(ModeOp $x, $mode), (replace $x)>;
def RefutedWhereStringsDiffer
    : Pat<(ModeOp (ModeOp 0, $a), $b), (replace (cond (where (eq $a, $b)), 0, 1))>;
def IsQuick : PythonPredicate<(args ImmutableStringAttr:$self), "never_imported.is_quick">;
def UnknownWhereAnswersDiffer
    : Pat<(ModeOp (ModeOp 0, $a), $b),
          (replace (cond (where (and (IsQuick $a), (not (IsQuick $b)))), 1, 0))>;

def GainOp : LabOp<"gain", (ins I8:$x, AttrF16:$gain, ArrayAttr<AttrI32>:$taps), (outs I8:$result)>;
def : Meaning<(GainOp $x, "2.0", any), (AddInst $x, $x)>;
def : Meaning<(GainOp $x, any, $taps), (AddInst $x, (LengthOf $taps))>;
def ProvedByLength : Pat<(GainOp $x, "1.0", [7, 7]), (AddInst $x, 2)>;
def RefutedOnceRounded : Pat<(GainOp $x, "2.0001", []<int>), (replace $x)>;
def RefutedWhereArraysDiffer : Pat<(GainOp (GainOp 0, "2.0", $a), "2.0", $b), (replace 1),
                                   [(eq (LengthOf $a), (LengthOf $b)), (not (eq $a, $b))]>;

def FloorAtOp : LabOp<"floor_at", (ins F32:$x, AttrF32:$least), (outs F32:$result)>;
def : Meaning<(FloorAtOp $x, $least), (SelectInst (FCmpInst "ogt", $x, $least), $x, $least)>;
def ProvedAtEveryFloat : Pat<(FloorAtOp (FloorAtOp $x, $least), $least), (FloorAtOp $x, $least)>;
def RefutedAtOneFloat : Pat<(GainOp 0, $gain, [7]), (replace 1)>;
def RefutedByTheFloat : Pat<(FloorAtOp $x, $least), (replace $x)>;
def UnknownForEqualZeros
    : Pat<(FloorAtOp (FloorAtOp $x, $a), $b), (FloorAtOp $x, $b), [(eq $a, $b)]>;

// What the solver cannot find in a circuit.

def ProvedCancel : Pat<(SDivInst (WithFlags<MulInst, ["nsw"]> I64:$x, $y), $y), (replace $x)>;
def ProvedExact : Pat<(MulInst (WithFlags<UDivInst, ["exact"]> I64:$x, $y), $y), (replace $x)>;
def ProvedNarrowDivide
    : Pat<(SDivInst (ZExtInst I64, I32:$x), (ZExtInst I32:$y)), (ZExtInst (UDivInst $x, $y))>;
def RotateOp : LabOp<"rotate", (ins IntegerType:$x, AttrI8:$by), (outs (eq $x):$result)>;
def : Meaning<(RotateOp $x, $by), (IntrinsicInst<"llvm.fshl"> $x, $x, $by)>;
def ProvedRotations : Pat<(RotateOp (RotateOp I64:$x, $a), $b), (RotateOp $x, (add $a, $b))>;
def RefutedRotations : Pat<(RotateOp (RotateOp $x, $a), $b), (RotateOp $x, (add $a, $b))>;
def ProvedRotatedOnes
    : Pat<(IntrinsicInst<"llvm.ctpop"> (RotateOp $x, any)), (IntrinsicInst<"llvm.ctpop"> $x)>;
def ProvedOpposite : Pat<(WithFlags<FNegInst, ["nsz"]> (FSubInst F32:$x, $y)), (FSubInst $y, $x)>;
def RefutedOpposite : Pat<(FNegInst (FSubInst $x, $y)), (FSubInst $y, $x)>;
def ProvedFixedOne : Pat<(IntrinsicInst<"llvm.smul.fix"> I16:$x, 256, 8), (replace $x)>;
def RefutedRoundingDown : Pat<(AShrInst I8:$x, 1), (IntrinsicInst<"llvm.smul.fix"> $x, 1, 1)>;
