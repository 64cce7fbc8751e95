// Patterns over instructions, and meanings. Not all of them are right.

include "dialectgen/Instructions.td"

def Bits : Dialect, IntrinsicNames { let name = "bits"; }

class BitsOp<string name, dag operands, dag values, list<Trait> more = []>
    : Op<Bits, name, [Memory<[]>, NoUnwind, WillReturn] # more> {
  let arguments = operands;
  let results = values;
}

def MeanOp : BitsOp<"mean", (ins IntegerLanes:$a, (eq $a):$b), (outs (eq $a):$result), [Commutative]>;
def : Meaning<(MeanOp $a, $b), (AddInst (AndInst $a, $b), (LShrInst (XorInst $a, $b), 1))>;

def MiddleOp : BitsOp<"middle", (ins I32:$a, I32:$b, I32:$c), (outs I32:$result)>;
def : Meaning<(MiddleOp $a, $b, $c), (MeanOp (MeanOp $a, $c), $b)>;

def ScaleOp : BitsOp<"scale", (ins IntegerLanes:$x, (AttrI32 (lt (LaneWidthOf $x))):$by, AttrI1:$down),
                     (outs (eq $x):$result)>;
def : Meaning<(ScaleOp $x, $by, 0), (ShlInst $x, $by)>;
def : Meaning<(ScaleOp $x, $by, 1), (AShrInst $x, $by)>;

def DivideOp : BitsOp<"divide", (ins I32:$a, I32:$b), (outs I32:$quotient, I32:$rest)>;
def : Meaning<(DivideOp $a, $b), (replace (UDivInst $a, $b), (URemInst $a, $b))>;

def HalveOp : BitsOp<"halve", (ins FloatLanes:$x), (outs (eq $x):$result)>;
def : Meaning<(HalveOp $x), (FMulInst $x, "0.5")>;

def GainOp : BitsOp<"gain", (ins FloatLanes:$x, AttrF32:$by, AttrSI32:$offset, AttrI1:$mute),
                    (outs (eq $x):$result)>;
def : Meaning<(GainOp $x, $by, $offset, $mute),
              (SelectInst $mute, 0, (FAddInst (FMulInst $x, $by), (SIToFPInst $offset)))>;

def HashOp : BitsOp<"hash", (ins I32:$x), (outs I32:$result)>;
def : Meaning<(HashOp $x), (XorInst (XorInst:$once $x, (ShlInst $x, 13)), (LShrInst $once, 17))>;

def Fixed : DialectType<Bits, "fixed"> { let typeArguments = (args AttrI32:$bits, AttrI32:$point); }
def : Representation<(Fixed $bits, any), (IntegerType $bits)>;

def FixOp : BitsOp<"fix", (ins (IntegerType $bits):$x, AttrI32:$point), (outs (Fixed $bits, $point):$result)>;
def RawOp : BitsOp<"raw", (ins (Fixed $bits, any):$x), (outs (IntegerType $bits):$result)>;
def TimesOp : BitsOp<"times", (ins Fixed:$a, (eq $a):$b), (outs (eq $a):$result)>;
def ThriceOp : BitsOp<"thrice", (ins Fixed:$a), (outs (eq $a):$result)>;
def OpaqueOp : BitsOp<"opaque", (ins Fixed:$a), (outs (eq $a):$result)>;
def : Meaning<(FixOp $x, any), (replace $x)>;
def : Meaning<(RawOp $x), (replace $x)>;
def : Meaning<(TimesOp (Fixed $bits, $point):$a, $b),
              (TruncInst (AShrInst (MulInst (SExtInst (IntegerType (mul $bits, 2)), $a), (SExtInst $b)),
                                   $point))>;
def : Meaning<(ThriceOp (Fixed any, $point):$a), (AddInst $a, (TimesOp $a, (mul 2, (TwoToThe $point))))>;

def MeanWithZero : Pat<(MeanOp $x, 0), (LShrInst $x, 1)>;
def Smaller : Pat<(SelectInst (ICmpInst "ult", I32:$x, $y), $x, $y), (IntrinsicInst<"llvm.umin"> $x, $y)>;
def Negate : Pat<(WithFlags<AddInst, ["nsw"]> (XorInst $x, -1), 1), (WithFlags<SubInst, ["nsw"]> 0, $x)>;
def Absorb : Pat<(OrInst $x, (AndInst $x, any)), (replace $x)>;
def Shift : Pat<(MulInst $x, (splat any, $c)), (ShlInst $x, (Log2Of (UnsignedOf $c, $x))),
                [(PowerOfTwo (UnsignedOf $c, $x))]>;
def Mask : Pat<(LShrInst (ShlInst $x, (splat any, $n)), (splat any, $n)),
               (AndInst $x, (LowBitsOf -1, (sub (LaneWidthOf $x), $n)))>;
def LowByte : Pat<(AndInst $x, 255), (ZExtInst (TruncInst (LanesLike $x, I8), $x))>;
def Widen : Pat<(SExtInst $wide, (ZExtInst $x)), (WithFlags<ZExtInst, ["nneg"]> $wide, $x)>;
def Equals : Pat<(ICmpInst "eq", (SubInst $x, $y), 0), (ICmpInst "eq", $x, $y)>;
def Compare : Pat<(ICmpInst $how, (FreezeInst $x), $y), (ICmpInst $how, $x, $y)>;
def Least : Pat<(IntrinsicInst<"llvm.umin"> $x, 0), (replace 0)>;
def Absolute : Pat<(IntrinsicInst<"llvm.abs"> (SubInst 0, $x), $poison), (IntrinsicInst<"llvm.abs"> $x, $poison)>;
def AddZero : Pat<(FAddInst $x, "-0.0"), (replace $x)>;
def Double : Pat<(WithFlags<FMulInst, ["nnan"]> $x, 2), (WithFlags<FAddInst, ["nnan"]> $x, $x)>;
def Quotient : Pat<(ExtractValueInst (DivideOp $a, $b), 0), (UDivInst $a, $b)>;
def Wrap : Pat<(ExtractValueInst (IntrinsicInst<"llvm.uadd.with.overflow"> $a, $b), [0]), (AddInst $a, $b)>;
def Lane : Pat<(ExtractElementInst (InsertElementInst any, $x, $i), $i), (replace $x)>;
def Swapped : Pat<(ExtractElementInst (ShuffleVectorInst $v, poison, [1, 0]), 0), (ExtractElementInst $v, 1)>;
def Members : Pat<(FreezeInst (ExtractValueInst $s, 0)),
                  (ZExtInst (AddInst (ExtractValueInst $s, 1), (ExtractValueInst $s, [2, 0])))>;
def Hoist : Pat<(SubInst (ShuffleVectorInst $a, poison, $mask), (ShuffleVectorInst $b, poison, $mask)),
                (ShuffleVectorInst (SubInst $a, $b), poison, $mask)>;
def Sink : Pat<(ExtractValueInst (SelectInst $c, $a, $b), $at),
               (SelectInst $c, (ExtractValueInst $a, $at), (ExtractValueInst $b, $at))>;
def Digits : Pat<(AddInst (UDivInst $a, $b), (URemInst $a, $b)),
                 (AddInst (ExtractValueInst (DivideOp:$both $a, $b), 0), (ExtractValueInst $both, 1))>;
def Missing : Pat<(IntrinsicInst<"llvm.minnum"> $x, "nan"), (replace $x)>;
def Thirds : Pat<(UDivInst (AddInst (AddInst $x, 1), 2), 3), (AddInst (UDivInst $x, 3), 1)>;
