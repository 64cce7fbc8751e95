// One of everything that the runtime has to handle.
include "dialectgen/Dialect.td"

def Lab : Dialect { let name = "lab"; }

def Rows : EnumCase<"Rows", 0>;
def Columns : EnumCase<"Columns", 1>;
def Layout : Enum<[Rows, Columns]>;
def Access : FlagEnum<[EnumCase<"Coherent", 1>, EnumCase<"Volatile", 4>]>;
defm OpenEnum : AttrEnum<"OpenEnum">;
def FixedBit : IntegerAttr<"bool"> { let isImmutable = 1; }
def : AttrLlvmType<FixedBit, I1>;

def BoxType : DialectType<Lab, "box"> {
  let typeArguments = (args (AttrI32 (between 1, 16)):$slots, type:$element, Layout:$layout);
}

class LabOp<string mnemonic, dag operands, dag result = (outs), list<Trait> traits = []>
    : Op<Lab, mnemonic, traits> {
  let arguments = operands;
  let results = result;
}

def LaneOp : OpClass<Lab> { let arguments = (ins (FixedVectorType $element, $lanes):$matrix); }
def SeededOp : OpClass<Lab> {
  let superclass = LaneOp;
  let arguments = (ins superclass, I32:$seed);
}
let superclass = SeededOp in {
  def MixOp : LabOp<"mix", (ins SeededOp, AttrI32:$rounds), (outs (eq $matrix):$result),
                    [Memory<[]>, WillReturn]>;
  def MixTwiceOp : LabOp<"mix.twice", (ins SeededOp), (outs (eq $matrix):$result)>;
}
let superclass = LaneOp in
  def FirstOp : LabOp<"first", (ins LaneOp), (outs (eq $element):$result)>;

let defaultBuilderHasExplicitResultType = 1 in
  def ReadOp : LabOp<"read", (ins), (outs value:$data), [Memory<[(read InaccessibleMem)]>]>;
def MarkOp : LabOp<"mark", (ins AttrI32:$id)>;
def WriteOp : LabOp<"write", (ins value:$data)>;
def LogOp : LabOp<"log", (ins varargs:$values)>;
def PrintOp : LabOp<"print", (ins ImmutableStringAttr:$format, I32:$level, varargs:$values)>;
def SizeOp : LabOp<"size", (ins type:$measured), (outs I64:$bytes)>;
def OpenOp : LabOp<"open", (ins (BoxType any, $element, any):$box), (outs (eq $element):$item)>;
def PackOp : LabOp<"pack", (ins value:$item), (outs (BoxType 2, $item, Rows):$box)>;
def HalvesOp : LabOp<"halves", (ins I64:$whole), (outs I32:$low, I32:$high)>;
def KnobsOp : LabOp<"knobs", (ins AttrI1:$on, AttrI8:$small, AttrI64:$large, AttrSI16:$offset,
                                 Layout:$layout, Access:$access, OpenEnum:$mode, FixedBit:$fixed)>;
def RoundOp : LabOp<"round", (ins (default AttrI32, 3):$digits, (default Layout, Columns):$layout)>;
def WidenOp : LabOp<"widen", (ins (AttrI32 (between 1, 64)):$bits), (outs (IntegerType $bits):$result)>;
def ClashOp : LabOp<"clash", (ins I32:$flags, I32:$tail, I32:$args, I32:$name, I32:$in)>;

def AddressOp : OpClass<Lab> {
  let arguments = (ins I32:$lane, Ptr:$base);
  let value_traits = [(NoCapture $base)];
}
let superclass = AddressOp in
  def CopyOp : LabOp<"copy", (ins AddressOp, Ptr:$source), (outs Ptr:$end),
                     [Memory<[(read), (write ArgMem)]>, NoUnwind]> {
    let value_traits = [(ReadOnly $source), (NonNull $end)];
  }

def LoadOp : LabOp<"load", (ins PointerType:$pointer), (outs (eq $pointer):$next)>, IntrinsicNames;
def LoadMaskedOp : LabOp<"load.masked", (ins PointerType:$pointer), (outs (eq $pointer):$next)>,
                   IntrinsicNames;
def KeepOp : LabOp<"keep", (ins value:$data), (outs (eq $data):$result)>, IntrinsicNames;

def Tiling : MetadataStruct<Lab, "tiling"> {
  let fields = (args (default (AttrI32 (between 1, 64)), 4):$rows, (default Layout, Columns):$layout);
}
def KernelInfo : MetadataStruct<Lab, "kernel.info"> {
  let summary = "how a kernel is launched";
  let fields = (args (default AttrI1, 0):$isStreaming, ImmutableStringAttr:$label,
                     (default AttrSI16, -1):$read, (default Access, 5):$access,
                     (type AnyFloat):$element, Tiling:$tiling);
}
def Visited : MetadataStruct<Lab, "visited"> { let fields = (args); }

// A second dialect, inside the first one's namespace and with a hook of the same name.
def Annex : Dialect { let name = "lab.annex"; }
def AnnexMarkOp : Op<Annex, "mark", []> {
  let arguments = (ins AttrI32:$id);
  let results = (outs);
}
