include "dialectgen/Dialect.td"

def D : Dialect { let name = "d"; }

def Mode : Enum<[EnumCase<"Fast", 0>, EnumCase<"Exact", 1>]>;
def Bits : FlagEnum<[EnumCase<"Low", 1>, EnumCase<"High", 2>]>;
def Even : PythonPredicate<(args AttrI32:$self), "checks.is_even">;

def Box : DialectType<D, "box"> {
  let typeArguments = (args type:$content, (AttrI32 (le 16)):$size);
}

def Unary : OpClass<D> { let arguments = (ins (IntegerType (le 64)):$x); }

class Pure<string mnemonic> : Op<D, mnemonic, [Memory<[]>, WillReturn]> {
  let superclass = Unary;
  let arguments = (ins superclass);
  let results = (outs (eq $x):$r);
}

def NegOp : Pure<"neg"> { let summary = "negate"; }
def AbsOp : Pure<"abs">;
def CountOp : Pure<"count">, IntrinsicNames;

def MixOp : Op<D, "mix", [NoUnwind]> {
  let arguments = (ins I32:$a, F32:$b, Mode:$mode, Bits:$bits, (default AttrI32, 4):$rounds);
  let results = (outs I32:$r);
}

def PutOp : Op<D, "put", [Memory<[(write ArgMem)]>]> {
  let arguments = (ins Ptr:$to, (AttrI32 (between 1, 8)):$n, (AttrI32 Even):$step,
                       ImmutableStringAttr:$label);
  let results = (outs);
  let verifier = [(le $n, $step)];
}

def SumOp : Op<D, "sum", []> {
  let arguments = (ins (FixedVectorType $element, any):$v, varargs:$more);
  let results = (outs (eq $element):$r);
}

def Plan : MetadataStruct<D, "plan"> {
  let fields = (args (AttrI32 (le 9)):$depth, (default AttrI1, 0):$quick);
}

def Cancel : Pat<(NegOp (NegOp $x)), (replace $x)>;
def : Pat<(AbsOp (NegOp $y)), (AbsOp $y)>;

def Tidy : Pass<D, "tidy", [IntOption<"rounds", 3, "how often">]>;
