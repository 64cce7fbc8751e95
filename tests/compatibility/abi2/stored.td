// Stands for a user's file. Never edit it, or regenerate stored.py.
include "dialectgen/Attributes.td"
include "dialectgen/Instructions.td"
include "dialectgen/Tables.td"

def Stored : Dialect, IntrinsicNames { let name = "stored"; }

def Word : TgPredicate<(args type:$self), (eq $self, (or I8, I16, I32))>, Described<"a word">;

def UnitType : DialectType<Stored, "unit"> { let typeArguments = (args AttrI32:$bits); }
def : Representation<(UnitType $bits), (IntegerType $bits)>;

class Cost<int cycles_> { int cycles = cycles_; }
class Pure<string mnemonic, list<Trait> more = []>
    : Op<Stored, mnemonic, [Memory<[]>, NoUnwind, WillReturn] # more>;

def MeanOp : Pure<"mean", [Commutative]>, Cost<3> {
  let arguments = (ins Word:$a, (eq $a):$b);
  let results = (outs (eq $a):$result);
}

def WrapOp : Pure<"wrap"> {
  let arguments = (ins (IntegerType $bits):$raw);
  let results = (outs (UnitType $bits):$result);
}

def UnwrapOp : Pure<"unwrap"> {
  let arguments = (ins (UnitType $bits):$unit);
  let results = (outs (IntegerType $bits):$result);
}

def FilterOp : Pure<"filter"> {
  let arguments = (ins F32:$x, ArrayAttr<AttrF32>:$taps, (default AttrF32, "0.5"):$gain);
  let results = (outs F32:$result);
}

def : Meaning<(MeanOp $a, $b), (AddInst (AndInst $a, $b), (LShrInst (XorInst $a, $b), 1))>;
def : Meaning<(WrapOp $raw), (replace $raw)>;
def : Meaning<(UnwrapOp $unit), (replace $unit)>;

def MeanWithZero : Pat<(MeanOp $x, 0), (LShrInst $x, 1)>;
def Smaller
    : Pat<(SelectInst (ICmpInst "ult", $x, $y), $x, $y), (IntrinsicInst<"llvm.umin"> $x, $y)>;
def Shift : Pat<(MulInst $x, (splat any, PowerOfTwo:$n)), (ShlInst $x, (Log2Of $n))>;

def Costs : RecordTable<Stored, "Cost", (args AttrI32:$cycles)>;
