// Rules in the style of InstCombine. Above each is `type | IR` that it must rewrite, in which
// `T` is that type, `%x`, `%y` and `%z` have it, and `%vN` is the result of statement N.

include "dialectgen/Instructions.td"

def Combines : Dialect { let name = "combines"; }

class Llvm<string name> : IntrinsicInst<"llvm." # name>;

let canonical = 0 in {
  // <2 x half> | fsub T splat (half -0.0), %x
  def Negate : Pat<(FSubInst "-0.0", $x), (FNegInst $x)>;
  // <4 x float> | fdiv T %x, splat (float 2.0)
  def Halve : Pat<(FDivInst $x, 2), (FMulInst $x, "0.5")>;
  // <2 x float> | fmul T splat (float 8.0), %x
  def Exponent : Pat<(FMulInst $x, 8), (Llvm<"ldexp"> $x, 3)>;
  // double | fmul T %x, %y; fneg nsz T %v0
  def NegateFactor : Pat<(WithFlags<FNegInst, ["nsz"]> (FMulInst:$m $x, $y)),
                         (FMulInst $x, (FNegInst $y)), [(OneUse $m)]>;
  // float | fpext T %x to double; fpext T %y to double; fcmp ult double %v0, %v1
  def NarrowCompare : Pat<(FCmpInst $p, (FPExtInst $x), (FPExtInst $y)), (FCmpInst $p, $x, $y)>;
  // <2 x float> | fcmp oeq T zeroinitializer, %x
  def Classify : Pat<(FCmpInst "oeq", $x, 0), (Llvm<"is.fpclass"> $x, 0x60)>;
  // i16 | sitofp T %x to double; fptosi double %v0 to i32
  def RoundTrip : Pat<(FPToSIInst (SIToFPInst F64, I16:$x)), (SExtInst $x)>;
  // float | bitcast T %x to i32; xor i32 %v0, -2147483648; bitcast i32 %v1 to T
  def FlipSign
      : Pat<(BitCastInst F32, (XorInst (BitCastInst I32, F32:$x), 0x80000000)), (FNegInst $x)>;
  // i32 | bitcast T %x to float; bitcast float %v0 to <2 x i16>
  def Recast : Pat<(BitCastInst (BitCastInst $x)), (BitCastInst $x)>;
  // i128 | trunc T %x to i70; zext i70 %v0 to T
  def LowBits : Pat<(ZExtInst (TruncInst:$n $x)), (AndInst $x, (LowBitsOf -1, (LaneWidthOf $n)))>;
  // <4 x i8> | zext T %x to <4 x i32>; zext T %y to <4 x i32>; and <4 x i32> %v0, %v1
  def NarrowAnd : Pat<(AndInst (ZExtInst $x), (ZExtInst $y)), (ZExtInst (AndInst $x, $y))>;
  // i8 | zext T %x to i32; add i32 1000, %v0; trunc i32 %v1 to T
  def NarrowAdd : Pat<(TruncInst (AddInst (ZExtInst $x), (splat any, $c))), (AddInst $x, $c)>;
  // i8 | icmp ult T %x, %y; uitofp i1 %v0 to float
  def Indicator : Pat<(UIToFPInst I1:$c), (SelectInst $c, "1.0", "0.0")>;
  // <2 x i8> | add T splat (i8 100), %x; add T %v0, splat (i8 100)
  def Reassociate
      : Pat<(AddInst (AddInst $x, (splat any, $a)), (splat any, $b)), (AddInst $x, (add $a, $b))>;
  // <2 x i8> | add T %x, splat (i8 -77); shl T %v0, splat (i8 3)
  def Distribute : Pat<(ShlInst (AddInst $x, (splat any, $c)), (splat any, $n)),
                       (AddInst (ShlInst $x, $n), (ShiftedLeft $c, $n))>;
  // i8 | xor T %x, -100; lshr T %v0, 2
  def ShiftXor : Pat<(LShrInst (XorInst $x, (splat any, $c)), (splat any, $n)),
                     (XorInst (LShrInst $x, $n), (ShiftedRight (UnsignedOf $c, $x), $n))>;
  // i8 | urem T %x, 128
  def Modulo : Pat<(URemInst $x, (splat any, $c)), (AndInst $x, (sub $c, 1)),
                   [(PowerOfTwo (UnsignedOf $c, $x))]>;
  // i8 | udiv T %x, 10; udiv T %v0, 13
  def DivideOnce
      : Pat<(UDivInst (UDivInst $x, (splat any, (gt 0):$a)), (splat any, (gt 0):$b)),
            (UDivInst $x, (mul $a, $b)), [(lt (mul $a, $b), (TwoToThe (LaneWidthOf $x)))]>;
  // i8 | sext T %x to i32; mul nsw i32 %v0, 12; sdiv i32 %v1, -4
  def Cancel : Pat<(SDivInst (WithFlags<MulInst, ["nsw"]> $x, (splat any, $a)), (splat any, $b)),
                   (MulInst $x, (div $a, $b))>;
  // <8 x i8> | icmp slt T %x, zeroinitializer
  def SignBit : Pat<(ICmpInst "slt", $x, 0), (TruncInst (LShrInst $x, (sub (LaneWidthOf $x), 1)))>;
  // i32 | shl T %x, 5; lshr T %x, 27; or disjoint T %v1, %v0
  def Rotate : Pat<(OrInst (ShlInst $x, (splat any, $a)), (LShrInst $x, (splat any, $b))),
                   (Llvm<"fshl"> $x, $x, $a), [(eq (add $a, $b), (LaneWidthOf $x))]>;
  // i16 | icmp slt T %x, 0; sub T 0, %x; select i1 %v0, T %v1, T %x
  def Magnitude
      : Pat<(SelectInst (ICmpInst "slt", $x, 0), (SubInst 0, $x), $x), (Llvm<"abs"> $x, false)>;
  // i8 | call T @llvm.ctlz.i8(T %x, i1 false); icmp eq T 8, %v0
  def NoBits : Pat<(ICmpInst "eq", (Llvm<"ctlz"> $x, 0), (splat any, (LaneWidthOf $x))),
                   (ICmpInst "eq", $x, 0)>;
  // i8 | icmp ugt T %x, %y; zext i1 %v0 to i16; icmp ult T %x, %y; zext i1 %v2 to i16; sub i16 %v1, %v3
  def ThreeWay
      : Pat<(SubInst (ZExtInst (ICmpInst "ugt", $x, $y)), (ZExtInst (ICmpInst "ult", $x, $y))),
            (Llvm<"ucmp"> $x, $y)>;
  // i8 | call T @llvm.uadd.sat.i8(T %x, T %y)
  def Saturate : Pat<(Llvm<"uadd.sat"> $x, $y),
                     (SelectInst (ExtractValueInst (Llvm<"uadd.with.overflow">:$sum $x, $y), 1),
                                 -1,
                                 (ExtractValueInst $sum, 0))>;
  // i8 | call { i8, i1 } @llvm.uadd.with.overflow.i8(T 0, T %x)
  def NoCarry : Pat<(Llvm<"uadd.with.overflow"> $x, 0),
                    (InsertValueInst (InsertValueInst poison, $x, 0), 0, 1)>;
  // [2 x i8] | insertvalue T %x, i8 5, 0; extractvalue T %v0, 1
  def OtherMember
      : Pat<(ExtractValueInst (InsertValueInst $s, any, 0), 1), (ExtractValueInst $s, 1)>;
  // <4 x i8> | add T %x, %y; extractelement T %v0, i32 1
  def Scalarize : Pat<(ExtractElementInst (AddInst $a, $b), $i),
                      (AddInst (ExtractElementInst $a, $i), (ExtractElementInst $b, $i))>;
  // <4 x i8> | insertelement T %x, i8 5, i32 1; extractelement T %v0, i64 2
  def OtherLane : Pat<(ExtractElementInst (InsertElementInst $v, any, (constant any, $i)),
                                          (constant any, $j):$lane),
                      (ExtractElementInst $v, $lane), [(ge $i, 0), (ge $j, 0), (not (eq $i, $j))]>;
  // <2 x i8> | shufflevector T %x, T poison, <2 x i32> <i32 1, i32 0>
  def Reverse : Pat<(ShuffleVectorInst (FixedVectorType any, 2):$v, any, [1, 0]),
                    (Llvm<"vector.reverse"> $v)>;
  // <2 x i8> | shufflevector T %x, T %y, <4 x i32> <i32 3, i32 0, i32 1, i32 1>; zext <4 x i8> %v0 to <4 x i16>
  def WidenFirst
      : Pat<(ZExtInst (VectorType $lane, any, any), (ShuffleVectorInst $a, $b, $mask)),
            (ShuffleVectorInst (ZExtInst (LanesLike $a, $lane), $a), (ZExtInst $b), $mask)>;
  // <8 x i8> | icmp eq T %x, %y; call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %v0)
  def AnyLane : Pat<(Llvm<"vector.reduce.or"> (FixedVectorType I1, $n):$v),
                    (ICmpInst "ne", (BitCastInst (IntegerType $n), $v), 0)>;
}
