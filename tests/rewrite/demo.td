include "dialectgen/Dialect.td"

def Demo : Dialect { let name = "demo"; }
class DemoOp<string mnemonic, list<Trait> traits> : Op<Demo, mnemonic, traits>;
defvar Pure = [Memory<[]>, WillReturn];

def MixOp : DemoOp<"mix", Pure> {
  let arguments = (ins value:$source, I32:$seed, AttrI32:$rounds);
  let results = (outs (eq $source):$result);
  let summary = "add the seed to the source, `rounds` times";
}

def DivModOp : DemoOp<"divmod", Pure> {
  let arguments = (ins I32:$lhs, I32:$rhs);
  let results = (outs I32:$quotient, I32:$remainder);
}

def PeekOp : DemoOp<"peek", [Memory<[(read)]>, WillReturn]> {
  let arguments = (ins Ptr:$address);
  let results = (outs I32:$result);
}

def VoteOp : DemoOp<"vote", [Memory<[]>, WillReturn, Convergent]> {
  let arguments = (ins I32:$ballot);
  let results = (outs I32:$result);
}

def NamedOp : DemoOp<"named", Pure> {
  let arguments = (ins ImmutableStringAttr:$text);
  let results = (outs I32:$result);
}

def LogOp : DemoOp<"log", []> {
  let arguments = (ins varargs:$values);
  let results = (outs);
}

def PairType : DialectType<Demo, "pair"> {
  let typeArguments = (args AttrI32:$scale);
  let summary = "two integers";
}

def MakeOp : DemoOp<"make", Pure> {
  let arguments = (ins I32:$low, I32:$high);
  let results = (outs (PairType any):$result);
  let defaultBuilderHasExplicitResultType = true;
}

def TurnOp : DemoOp<"turn", Pure> {
  let arguments = (ins (PairType any):$pair);
  let results = (outs (eq $pair):$result);
  let summary = "(low, high) becomes (high, low * scale + high)";
}

def LowOp : DemoOp<"low", Pure> {
  let arguments = (ins (PairType any):$pair);
  let results = (outs I32:$result);
}
