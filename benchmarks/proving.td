// Everyday rules, generic over their types. Those whose names begin with Wrong are wrong.

include "dialectgen/Instructions.td"

def AddZero : Pat<(AddInst $x, 0), (replace $x)>;
def SubSelf : Pat<(SubInst $x, $x), (replace 0)>;
def MulOne : Pat<(MulInst $x, 1), (replace $x)>;
def MulZero : Pat<(MulInst $x, 0), (replace 0)>;
def MulMinusOne : Pat<(MulInst $x, -1), (SubInst 0, $x)>;
def AndSelf : Pat<(AndInst $x, $x), (replace $x)>;
def AndZero : Pat<(AndInst $x, 0), (replace 0)>;
def OrOnes : Pat<(OrInst $x, -1), (replace -1)>;
def XorSelf : Pat<(XorInst $x, $x), (replace 0)>;
def NotNot : Pat<(XorInst (XorInst $x, -1), -1), (replace $x)>;
def NegNeg : Pat<(SubInst 0, (SubInst 0, $x)), (replace $x)>;
def AddSub : Pat<(SubInst (AddInst $x, $y), $y), (replace $x)>;
def SubAdd : Pat<(AddInst (SubInst $x, $y), $y), (replace $x)>;
def SubSub : Pat<(SubInst $x, (SubInst $x, $y)), (replace $y)>;
def AddNeg : Pat<(AddInst $x, (SubInst 0, $y)), (SubInst $x, $y)>;
def NegSub : Pat<(SubInst 0, (SubInst $x, $y)), (SubInst $y, $x)>;
def NotPlusOne : Pat<(AddInst (XorInst $x, -1), 1), (SubInst 0, $x)>;
def NotNeg : Pat<(XorInst (SubInst 0, $x), -1), (AddInst $x, -1)>;
def Double : Pat<(AddInst $x, $x), (ShlInst $x, 1)>;
def AbsorbOr : Pat<(OrInst $x, (AndInst $x, $y)), (replace $x)>;
def AbsorbAnd : Pat<(AndInst $x, (OrInst $x, $y)), (replace $x)>;
def DeMorganAnd : Pat<(AndInst (XorInst $x, -1), (XorInst $y, -1)), (XorInst (OrInst $x, $y), -1)>;
def DeMorganOr : Pat<(OrInst (XorInst $x, -1), (XorInst $y, -1)), (XorInst (AndInst $x, $y), -1)>;
def XorTwice : Pat<(XorInst (XorInst $x, $y), $y), (replace $x)>;
def FactorAnd : Pat<(OrInst (AndInst $x, $y), (AndInst $x, $z)), (AndInst $x, (OrInst $y, $z))>;
def FactorMul : Pat<(AddInst (MulInst $x, $y), (MulInst $x, $z)), (MulInst $x, (AddInst $y, $z))>;
def AndPlusOr : Pat<(AddInst (AndInst $x, $y), (OrInst $x, $y)), (AddInst $x, $y)>;
def OrMinusAnd : Pat<(SubInst (OrInst $x, $y), (AndInst $x, $y)), (XorInst $x, $y)>;
def XorPlusAnd : Pat<(AddInst (XorInst $x, $y), (AndInst $x, $y)), (OrInst $x, $y)>;
def Blend : Pat<(XorInst (AndInst (XorInst $x, $y), $z), $y),
                (OrInst (AndInst $x, $z), (AndInst $y, (XorInst $z, -1)))>;
def DisjointOr
    : Pat<(WithFlags<OrInst, ["disjoint"]> $x, $y), (WithFlags<AddInst, ["nuw"]> $x, $y)>;
def AddConstants
    : Pat<(AddInst (AddInst $x, (splat any, $c)), (splat any, $d)), (AddInst $x, (add $c, $d))>;
def MulConstants
    : Pat<(MulInst (MulInst $x, (splat any, $c)), (splat any, $d)), (MulInst $x, (mul $c, $d))>;
def AndConstants
    : Pat<(AndInst (AndInst $x, (splat any, $c)), (splat any, $d)), (AndInst $x, (BitsAnd $c, $d))>;
def XorConstants
    : Pat<(XorInst (XorInst $x, (splat any, $c)), (splat any, $d)), (XorInst $x, (BitsXor $c, $d))>;
def SubConstant : Pat<(SubInst $x, (splat any, $c)), (AddInst $x, (sub 0, $c))>;
def MulToShift : Pat<(MulInst $x, (splat any, $c)), (ShlInst $x, (Log2Of $c)), [(PowerOfTwo $c)]>;
def DivToShift : Pat<(UDivInst $x, (splat any, $c)), (LShrInst $x, (Log2Of $c)), [(PowerOfTwo $c)]>;
def RemToMask : Pat<(URemInst $x, (splat any, $c)), (AndInst $x, (sub $c, 1)), [(PowerOfTwo $c)]>;
def ShiftToMask : Pat<(LShrInst (ShlInst $x, (splat any, $c)), (splat any, $c)),
                      (AndInst $x, (LowBitsOf -1, (sub (LaneWidthOf $x), $c)))>;
def MergeShifts : Pat<(ShlInst (ShlInst $x, (splat any, $c)), (splat any, $d)),
                      (ShlInst $x, (add $c, $d)), [(lt (add $c, $d), (LaneWidthOf $x))]>;
def ShiftZero : Pat<(ShlInst $x, 0), (replace $x)>;
def UnsignedRoundTrip : Pat<(LShrInst (WithFlags<ShlInst, ["nuw"]> $x, $y), $y), (replace $x)>;
def SignedRoundTrip : Pat<(AShrInst (WithFlags<ShlInst, ["nsw"]> $x, $y), $y), (replace $x)>;
def ExactRoundTrip : Pat<(ShlInst (WithFlags<LShrInst, ["exact"]> $x, $y), $y), (replace $x)>;
def ShiftAnd : Pat<(AndInst (LShrInst $x, $z), (LShrInst $y, $z)), (LShrInst (AndInst $x, $y), $z)>;
def DivOne : Pat<(UDivInst $x, 1), (replace $x)>;
def DivSelf : Pat<(UDivInst $x, $x), (replace 1)>;
def RemSelf : Pat<(URemInst $x, $x), (replace 0)>;
def DivMinusOne : Pat<(SDivInst $x, -1), (SubInst 0, $x)>;
def Remainder : Pat<(SubInst $x, (MulInst (UDivInst $x, $y), $y)), (URemInst $x, $y)>;
def SubEqualsZero : Pat<(ICmpInst "eq", (SubInst $x, $y), 0), (ICmpInst "eq", $x, $y)>;
def XorEqualsZero : Pat<(ICmpInst "ne", (XorInst $x, $y), 0), (ICmpInst "ne", $x, $y)>;
def BelowOne : Pat<(ICmpInst "ult", $x, 1), (ICmpInst "eq", $x, 0)>;
def NotLess : Pat<(XorInst (ICmpInst "slt", $x, $y), -1), (ICmpInst "sge", $x, $y)>;
def CompareNots
    : Pat<(ICmpInst "ult", (XorInst $x, -1), (XorInst $y, -1)), (ICmpInst "ugt", $x, $y)>;
def CompareSums : Pat<(ICmpInst "slt",
                                (WithFlags<AddInst, ["nsw"]> $x, $z),
                                (WithFlags<AddInst, ["nsw"]> $y, $z)),
                      (ICmpInst "slt", $x, $y)>;
def Carry : Pat<(ICmpInst "ult", (AddInst $x, $y), $x),
                (ExtractValueInst (IntrinsicInst<"llvm.uadd.with.overflow"> $x, $y), 1)>;
def SelectSame : Pat<(SelectInst $b, $x, $x), (replace $x)>;
def SelectNot : Pat<(SelectInst (XorInst $b, -1), $x, $y), (SelectInst $b, $y, $x)>;
def Smaller
    : Pat<(SelectInst (ICmpInst "ult", $x, $y), $x, $y), (IntrinsicInst<"llvm.umin"> $x, $y)>;
def Larger
    : Pat<(SelectInst (ICmpInst "sgt", $x, $y), $x, $y), (IntrinsicInst<"llvm.smax"> $x, $y)>;
def Absolute : Pat<(SelectInst (ICmpInst "slt", $x, 0), (SubInst 0, $x), $x),
                   (IntrinsicInst<"llvm.abs"> $x, 0)>;
def MinPlusMax
    : Pat<(AddInst (IntrinsicInst<"llvm.umin"> $x, $y), (IntrinsicInst<"llvm.umax"> $x, $y)),
          (AddInst $x, $y)>;
def MinOfMax
    : Pat<(IntrinsicInst<"llvm.smin"> $x, (IntrinsicInst<"llvm.smax"> $x, $y)), (replace $x)>;
def SaturatingSub : Pat<(SubInst (IntrinsicInst<"llvm.umax"> $x, $y), $y),
                        (IntrinsicInst<"llvm.usub.sat"> $x, $y)>;
def SaturatingAdd : Pat<(AddInst (IntrinsicInst<"llvm.umin"> $x, (XorInst $y, -1)), $y),
                        (IntrinsicInst<"llvm.uadd.sat"> $x, $y)>;
def SwapTwice : Pat<(IntrinsicInst<"llvm.bswap"> (IntrinsicInst<"llvm.bswap"> $x)), (replace $x)>;
def ReverseTwice
    : Pat<(IntrinsicInst<"llvm.bitreverse"> (IntrinsicInst<"llvm.bitreverse"> $x)), (replace $x)>;
def NoOnes : Pat<(ICmpInst "eq", (IntrinsicInst<"llvm.ctpop"> $x), 0), (ICmpInst "eq", $x, 0)>;
def FunnelZero : Pat<(IntrinsicInst<"llvm.fshl"> $x, $y, 0), (replace $x)>;
def WidenTwice : Pat<(ZExtInst (ZExtInst $x)), (ZExtInst $x)>;
def SignOfZero : Pat<(SExtInst (ZExtInst $x)), (ZExtInst $x)>;
def NarrowTwice : Pat<(TruncInst (TruncInst $x)), (TruncInst $x)>;
def NarrowWidened : Pat<(TruncInst (SExtInst $x)), (replace $x)>;
def WidenAnd : Pat<(AndInst (ZExtInst $x), (ZExtInst $y)), (ZExtInst (AndInst $x, $y))>;
def FreezeTwice : Pat<(FreezeInst (FreezeInst $x)), (FreezeInst $x)>;
def LaneJustSet : Pat<(ExtractElementInst (InsertElementInst any, $x, I32:$i), $i), (replace $x)>;
def FloatMinusZero : Pat<(FAddInst $x, "-0.0"), (replace $x)>;
def FloatOne : Pat<(FMulInst $x, "1.0"), (replace $x)>;
def FloatDouble : Pat<(FMulInst $x, "2.0"), (FAddInst $x, $x)>;
def FloatHalve : Pat<(FDivInst $x, "2.0"), (FMulInst $x, "0.5")>;
def FloatNegNeg : Pat<(FNegInst (FNegInst $x)), (replace $x)>;
def FloatAbsNeg : Pat<(IntrinsicInst<"llvm.fabs"> (FNegInst $x)), (IntrinsicInst<"llvm.fabs"> $x)>;
def FloatSubNeg : Pat<(FSubInst $x, (FNegInst $y)), (FAddInst $x, $y)>;
def WrongMean : Pat<(AddInst (AndInst $x, $y), (LShrInst (XorInst $x, $y), 1)),
                    (LShrInst (AddInst $x, $y), 1)>;
def WrongSignedDivide
    : Pat<(SDivInst $x, (splat any, $c)), (AShrInst $x, (Log2Of $c)), [(PowerOfTwo $c)]>;
def WrongRoundTrip : Pat<(LShrInst (ShlInst $x, $y), $y), (replace $x)>;
def WrongMergeShifts
    : Pat<(ShlInst (ShlInst $x, (splat any, $c)), (splat any, $d)), (ShlInst $x, (add $c, $d))>;
def WrongCompareSums
    : Pat<(ICmpInst "slt", (AddInst $x, $z), (AddInst $y, $z)), (ICmpInst "slt", $x, $y)>;
def WrongFlag : Pat<(SubInst $x, (SubInst 0, $y)), (WithFlags<AddInst, ["nsw"]> $x, $y)>;
def WrongAssociation : Pat<(WithFlags<AddInst, ["nsw"]> (WithFlags<AddInst, ["nsw"]> $x, $y), $z),
                           (WithFlags<AddInst, ["nsw"]> $x, (WithFlags<AddInst, ["nsw"]> $y, $z))>;
def WrongCancel : Pat<(UDivInst (MulInst $x, $y), $y), (replace $x)>;
def WrongSelect : Pat<(SelectInst $b, $x, 0), (AndInst $b, $x)>;
def WrongThaw : Pat<(FreezeInst $x), (replace $x)>;
def WrongWide : Pat<(LShrInst $x, 32), (replace 0)>;
def WrongExtension : Pat<(ZExtInst (SExtInst $x)), (SExtInst $x)>;
def WrongPlusZero : Pat<(FAddInst $x, "0.0"), (replace $x)>;
def WrongSubSelf : Pat<(FSubInst $x, $x), (replace "0.0")>;
def WrongThird : Pat<(FDivInst $x, "3.0"), (FMulInst $x, "0.3333333333333333")>;
