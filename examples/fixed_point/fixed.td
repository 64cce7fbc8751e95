// Fixed-point numbers, as signal processors have them.
include "dialectgen/Instructions.td"

def Fixed : Dialect, IntrinsicNames {
  let name = "fixed";
}

def QType : DialectType<Fixed, "q"> {
  let typeArguments = (args (AttrI32 (between 2, 64)):$bits, (AttrI32 (lt $bits)):$fraction);
  let summary = "a fixed-point number";
  let description = "A signed integer of `bits` bits, in units of 2 ** -`fraction`.";
}

def : Representation<(QType $bits, any), (IntegerType $bits)>;

class FixedOp<string mnemonic, list<Trait> more = []>
    : Op<Fixed, mnemonic, [Memory<[]>, NoUnwind, WillReturn] # more>;

def FromBitsOp : FixedOp<"from_bits"> {
  let arguments = (ins (IntegerType $bits):$raw);
  let results = (outs (QType $bits, any):$result);
  let defaultBuilderHasExplicitResultType = true;
  let summary = "read an integer as a fixed-point number";
  let description = "The result type says where the point is.";
}

def ToBitsOp : FixedOp<"to_bits"> {
  let arguments = (ins (QType $bits, any):$number);
  let results = (outs (IntegerType $bits):$result);
  let summary = "the integer that holds a fixed-point number";
  let description = "No bit changes.";
}

def AddOp : FixedOp<"add", [Commutative]> {
  let arguments = (ins (QType any, any):$lhs, (eq $lhs):$rhs);
  let results = (outs (eq $lhs):$result);
  let summary = "add two numbers of one format";
  let description = "A sum that does not fit becomes the nearest number that does.";
}

def MulOp : FixedOp<"mul"> {
  let arguments = (ins (QType $m, $f):$lhs, (QType $n, $g):$rhs);
  let results = (outs (QType (add $m, $n), (add $f, $g)):$result);
  let summary = "multiply two numbers";
  let description = "The result is wide enough to be exact.";
}

def CastOp : FixedOp<"cast"> {
  let arguments = (ins (QType any, any):$number);
  let results = (outs (QType any, any):$result);
  let defaultBuilderHasExplicitResultType = true;
  let summary = "change a number's format";
  let description = "It rounds down, and saturates as `add` does.";
}

def : Meaning<(FromBitsOp $raw), (replace $raw)>;
def : Meaning<(ToBitsOp $number), (replace $number)>;
def : Meaning<(AddOp $lhs, $rhs), (IntrinsicInst<"llvm.sadd.sat"> $lhs, $rhs)>;
def : Meaning<(MulOp $lhs, $rhs), (MulInst (SExtInst $lhs), (SExtInst $rhs))>;

// An integer as wide as both formats together cannot overflow before it is clamped.
defvar Widened = (SExtInst (IntegerType (add $m, $n)), $number);

class CastBy<dag shifted, dag condition>
    : Meaning<(CastOp:$result (QType $m, $f):$number),
              (TruncInst (IntrinsicInst<"llvm.smax"> (IntrinsicInst<"llvm.smin"> shifted,
                                                                                (LowBitsOf -1,
                                                                                (sub $n, 1))),
                                                     (sub 0, (TwoToThe (sub $n, 1))))),
              [(QType $result, $n, $g), condition]>;

def : CastBy<(ShlInst Widened, (sub $g, $f)), (gt $g, $f)>;
def : CastBy<(AShrInst Widened, (sub $f, $g)), (le $g, $f)>;

// A pattern applies only if it keeps the type, so these need no constraints.
def DropCast : Pat<(CastOp $x), (replace $x)>;
def DropRoundTrip : Pat<(FromBitsOp (ToBitsOp $x)), (replace $x)>;
def AddZero : Pat<(AddOp $x, (FromBitsOp (constant any, 0))), (replace $x)>;

def LowerFixed : Pass<Fixed, "lower-fixed"> {
  let summary = "turn fixed-point numbers into integers";
}
