// Stands for a user's file. Never edit it, or regenerate stored.py.
include "dialectgen/Dialect.td"

def Stored : Dialect { let name = "stored"; }

def Mode : Enum<[EnumCase<"Fast", 0>, EnumCase<"Exact", 1>]>;
def Access : FlagEnum<[EnumCase<"Low", 1>, EnumCase<"High", 4>]>;

def BoxType : DialectType<Stored, "box"> {
  let typeArguments = (args type:$content, (AttrI32 (between 1, 16)):$size);
}

def Unary : OpClass<Stored> { let arguments = (ins (IntegerType $bits):$x); }

def ShiftOp : Op<Stored, "shift", [Memory<[]>, WillReturn]>, IntrinsicNames {
  let superclass = Unary;
  let arguments = (ins superclass, (AttrI32 (lt $bits)):$by, (default Mode, 1):$mode);
  let results = (outs (eq $x):$result);
}

def SplitOp : Op<Stored, "split", []> {
  let arguments = (ins (FixedVectorType AnyFloat:$element, $lanes):$whole);
  let results = (outs (FixedVectorType $element, (div $lanes, 2)):$low, (eq $low):$high);
}

def LogOp : Op<Stored, "log", [NoUnwind]> {
  let arguments = (ins ImmutableStringAttr:$text, Access:$access, Ptr:$to, varargs:$values);
  let results = (outs);
  let value_traits = [(NoCapture $to)];
}

def MakeOp : Op<Stored, "make", []> {
  let arguments = (ins type:$content);
  let results = (outs (BoxType $content, any):$box);
  let defaultBuilderHasExplicitResultType = 1;
}

def Plan : MetadataStruct<Stored, "plan"> {
  let fields = (args (AttrI32 (le 9)):$depth, (default AttrI1, 0):$quick);
}

def MergeShifts : Pat<(ShiftOp (ShiftOp $x, $a, $m), $b, $m), (ShiftOp $x, (add $a, $b), $m)>;

def Tidy : Pass<Stored, "tidy", [IntOption<"rounds", 3, "how often">]>;
