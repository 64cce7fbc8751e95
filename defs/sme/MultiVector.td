// SME2's ops on groups of two or four vectors. A group is a literal struct, so
// `extractvalue` and `insertvalue` take it apart and put it together at no cost.

#ifndef SME_MULTI_VECTOR_TD
#define SME_MULTI_VECTOR_TD

include "sme/OuterProducts.td"

// `count` full vectors of `element`.
def VectorGroup
    : TgPredicate<(args type:$self, type:$element, AttrI32:$count),
                  (and (cond (StructType $self, any, any),
                             (and (StructType $self, $vector, $vector), (eq $count, 2)),
                             (and (StructType $self, $vector, $vector, $vector, $vector),
                                  (eq $count, 4))),
                       (FullVector $vector, $element),
                       (LaneElement $element))>,
      Locals<["vector"]>,
      Described<"a struct of 2 or 4 ($count) full vectors of $element">;

// The same, for a result whose type is to be deduced.
def GroupOf : TgPredicate<(args type:$self, type:$vector, AttrI32:$count),
                          (cond (eq $count, 2), (StructType $self, $vector, $vector),
                                (StructType $self, $vector, $vector, $vector, $vector))>,
              Described<"a struct of $count members, each $vector">;

class Sme2Op<string mnemonic, list<string> overloads, list<dag> effects, string summary,
             string text, string returns, string rest>
    : SmeOp<mnemonic, overloads, effects, summary, text, returns, rest> {
  let needsSme2 = 1;
}

// A pair of vectors in an example.
class ExPair<string vector = "$VECTOR", string mangled = "nxv4f32"> {
  string ir = "{ " # vector # ", " # vector # " }";
  string suffix = ".sl_" # mangled # mangled # "s";
}
defvar ExFloats = ExPair<>;
defvar ExInts = ExPair<"<vscale x 4 x i32>", "nxv4i32">;

//===-- Loads and stores ----------------------------------------------------------===//

let results = (outs CounterMask:$result) in {
  def MultiAllOp : Sme2Op<"multi.all", ["group"], [], "make a mask for all lanes of a group",
                          "The mask is for loads and stores of the type `group`.", "$COUNTER",
                          ".$pair($PAIR poison)"> {
    let arguments = (ins (type (VectorGroup any, any)):$group);
  }

  def MultiMaskOp : Sme2Op<
      "multi.mask", ["group"], [], "make a mask for the first lanes of a group",
      "Lane `i`, counted through the group, is active if `start + i < end` as signed numbers.",
      "$COUNTER", ".$pair($PAIR poison, i64 %start, i64 %end)"> {
    let arguments = (ins (type (VectorGroup any, any)):$group, I64:$start, I64:$end);
  }
}

def MultiLoadOp : Sme2Op<"multi.load", ["result"], [(read ArgMem)], "load consecutive vectors",
                         "Inactive lanes are not read, and become zero.", "$PAIR",
                         ".$pair(ptr %address, $COUNTER %mask)"> {
  let arguments = (ins Ptr:$address, CounterMask:$mask);
  let results = (outs (VectorGroup any, any):$result);
  let defaultBuilderHasExplicitResultType = 1;
}

def MultiStoreOp : Sme2Op<"multi.store", ["vectors"], [(write ArgMem)], "store consecutive vectors",
                          "Inactive lanes are not written.", "void",
                          ".$pair($PAIR %vectors, ptr %address, $COUNTER %mask)"> {
  let arguments = (ins (VectorGroup any, any):$vectors, Ptr:$address, CounterMask:$mask);
}

//===-- Moves to and from tiles ---------------------------------------------------===//

defvar SlicesText = "`index` is rounded down to a multiple of the group's size, and taken "
    # "modulo the tile's side. Four slices of 64-bit elements need vectors of 256 bits or more.";

def MultiInsertOp : Sme2Op<"multi.insert", ["result", "vectors"], [],
                           "replace consecutive rows or columns of a tile", SlicesText, "$TILE",
                           ".$tile.$pair($TILE %tile, i32 %index, $PAIR" # " %vectors, i32 0)"> {
  let superclass = TileUpdate;
  let arguments = !con((ins superclass, I32:$index, (VectorGroup $element, any):$vectors),
                       LayoutArgument);
  let results = (outs (eq $tile):$result);
}

def MultiExtractOp
    : Sme2Op<"multi.extract", ["result"], [], "read consecutive rows or columns of a tile",
             SlicesText, "$PAIR", ".$pair($TILE %tile, i32 %index, i32 2, i32 1)"> {
  let superclass = TileUse;
  let arguments = !con((ins superclass, I32:$index, (AttrI32 (or 2, 4)):$count), LayoutArgument);
  let results = (outs (GroupOf (FullVector $element), $count):$result);
  let verifier = [(LaneElement $element)];
}

//===-- Arithmetic ----------------------------------------------------------------===//

def MultiBinary : OpClass<SmeDialect> {
  let summary = "an op on each lane of a group, and of another group or one vector";
  let arguments = (ins (VectorGroup $element, any):$lhs,
                       (or (eq $lhs), (FullVector $element)):$rhs);
}

class MultiBinaryOp<string stem, string summary, string text, bit isFloat = 0,
                    ExPair pair = !if(isFloat, ExFloats, ExInts)>
    : Sme2Op<"multi." # stem, ["result", "rhs"], [], summary,
             text # " A single vector as `rhs` goes with every vector of `lhs`.", pair.ir,
             pair.suffix # pair.suffix # "(" # pair.ir # " %lhs, " # pair.ir # " %rhs)"> {
  let superclass = MultiBinary;
  let arguments = (ins superclass);
  let results = (outs (eq $lhs):$result);
  let verifier = [!if(isFloat, (LaneFloat $element), (LaneInteger $element))];
  let operation = stem;
}

def MultiAddOp : MultiBinaryOp<"add", "add integers", "The sums wrap.">;

foreach extreme = [["Min", "lesser"], ["Max", "greater"]] in {
  defvar name = !tolower(extreme[0]);
  defvar summary = "take the " # extreme[1] # " of two ";
  def MultiS # extreme[0] # Op
      : MultiBinaryOp<"s" # name, summary # "signed integers", "Lanes are signed.">;
  def MultiU # extreme[0] # Op
      : MultiBinaryOp<"u" # name, summary # "unsigned integers", "Lanes are unsigned.">;
  def MultiF # extreme[0] # Op
      : MultiBinaryOp<"f" # name, summary # "floats", "A NaN in either gives a NaN.", 1>;
}

foreach sign = [["S", "signed"], ["U", "unsigned"]] in
  def Multi # sign[0] # RshlOp : MultiBinaryOp<
      !tolower(sign[0]) # "rshl", "shift " # sign[1] # " integers left, or right with rounding",
      "Each lane of `rhs` is a signed amount. A negative one shifts right, rounding half up.">;

def MultiClamp : OpClass<SmeDialect> {
  let summary = "an op that keeps each lane of a group between those of two vectors";
  let arguments = (ins (VectorGroup $element, any):$source,
                       (FullVector $element):$low,
                       (eq $low):$high);
}

class MultiClampOp<string letter, string inputs, string text, ExPair pair, string vector>
    : Sme2Op<"multi." # letter # "clamp", ["result"], [], "clamp " # inputs,
             "`high` wins if it is below `low`." # text, pair.ir,
             pair.suffix # "(" # pair.ir # " %source, " # vector # " %low, " # vector # " %high)"> {
  let superclass = MultiClamp;
  let arguments = (ins superclass);
  let results = (outs (eq $source):$result);
  let verifier = [!if(!eq(letter, "f"), (LaneFloat $element), (LaneInteger $element))];
  let operation = letter # "clamp";
}

def MultiSClampOp : MultiClampOp<"s", "signed integers", "", ExInts, "<vscale x 4 x i32>">;
def MultiFClampOp : MultiClampOp<"f", "floats", " A quiet NaN gives `low`.", ExFloats, "$VECTOR">;

def MultiUnary : OpClass<SmeDialect> {
  let summary = "an op on one group of vectors";
  let arguments = (ins (VectorGroup $element, $count):$source);
}

class MultiConvertOp<string mnemonic, string instruction, string summary, string text, Type from,
                     Type to, ExPair source, ExPair result>
    : Sme2Op<"multi." # mnemonic, ["source"], [], summary, text, result.ir,
             source.suffix # "(" # source.ir # " %source)"> {
  let superclass = MultiUnary;
  let arguments = (ins superclass);
  let results = (outs (GroupOf (ScalableVectorType to, 4), $count):$result);
  let verifier = [(eq $element, from)];
  let operation = instruction;
}

foreach sign = [["S", "signed"], ["U", "unsigned"]] in {
  def MultiFpTo # sign[0] # iOp
      : MultiConvertOp<"fpto" # !tolower(sign[0]) # "i", "fcvtz" # !tolower(sign[0]),
                       "convert `float` to " # sign[1] # " `i32`",
                       "It rounds toward zero and saturates. A NaN gives 0.", F32, I32, ExFloats,
                       ExInts>;
  def Multi # sign[0] # iToFpOp
      : MultiConvertOp<!tolower(sign[0]) # "itofp", !tolower(sign[0]) # "cvtf",
                       "convert " # sign[1] # " `i32` to `float`", "It rounds to the nearest.", I32,
                       F32, ExInts, ExFloats>;
}

def MultiRoundEvenOp : MultiConvertOp<"roundeven", "frintn", "round `float` to whole numbers",
                                      "A tie goes to the even one.", F32, F32, ExFloats, ExFloats>;

let superclass = MultiUnary in {
  def MultiFpTruncOp : Sme2Op<"multi.fptrunc", ["result"], [],
                              "narrow two vectors of `float` into one of `half` or `bfloat`",
                              "The lanes stay in order, and are rounded to the nearest.",
                              "<vscale x 8 x half>", ".nxv8f16($PAIR %source)"> {
    let arguments = (ins superclass);
    let results = (outs (ScalableVectorType (or F16, BF16), 8):$result);
    let verifier = [(eq $element, F32), (eq $count, 2)];
    let defaultBuilderHasExplicitResultType = 1;
  }

  def MultiZipOp
      : Sme2Op<"multi.zip", ["result"], [], "interleave the vectors of a group",
               "Lane `i` of each vector in turn comes before lane `i + 1` of any. Four vectors of "
                 # "64-bit elements need vectors of 256 bits or more.",
               "$PAIR", ".$pair($PAIR %source)"> {
    let arguments = (ins superclass);
    let results = (outs (eq $source):$result);
    let operation = "zip";
  }
}

//===-- ZA vector groups ----------------------------------------------------------===//

// These ops reach across tiles, so they work on the tile of `i8`, which is all of ZA.
defvar GroupText = "`tile` is the whole array. For a group of `n` vectors its rows are cut "
    # "into `n` equal parts, and vector `v` goes with row `index`, modulo their number, "
    # "of part `v`.";

def ZaReadOp : Sme2Op<"za.read", ["result"], [], "read a ZA vector group", GroupText, "$PAIR",
                      ".$pair($ZA %za, i32 %index)"> {
  let superclass = TileUse;
  let arguments = (ins superclass, I32:$index);
  let results = (outs (VectorGroup any, any):$result);
  let verifier = [(eq $element, I8)];
  let defaultBuilderHasExplicitResultType = 1;
}

let superclass = TileUpdate, results = (outs (eq $tile):$result) in {
  def ZaWriteOp : Sme2Op<"za.write", ["vectors"], [], "replace a ZA vector group", GroupText, "$ZA",
                         ".$pair($ZA %za, i32 %index, $PAIR %vectors)"> {
    let arguments = (ins superclass, I32:$index, (VectorGroup any, any):$vectors);
    let verifier = [(eq $element, I8)];
  }

  def ZaAddOp : Sme2Op<"za.add", ["vectors"], [], "add vectors to a ZA vector group", GroupText,
                       "$ZA", ".$pair($ZA %za, i32 %index, $PAIR %vectors)"> {
    let arguments = (ins superclass,
                         I32:$index,
                         (VectorGroup (or I32, I64, F32, F64), any):$vectors);
    let verifier = [(eq $element, I8)];
  }
}

def ZaMultiplyAdd : OpClass<SmeDialect> {
  let summary = "a lane-by-lane product that accumulates into ZA vector groups";
  let superclass = TileUpdate;
  let arguments = !con((ins superclass,
                            I32:$index,
                            (VectorGroup $factor, any):$lhs,
                            (or (eq $lhs), (FullVector $factor)):$rhs),
                       KindArgument);
}

class ZaMultiplyAddOp<string stem, string summary, string text, dag factors, ExPair pair>
    : Sme2Op<"za." # stem, ["lhs", "rhs"], [], "multiply and accumulate " # summary,
             GroupText # text, "$ZA",
             pair.suffix # pair.suffix # "($ZA %za, i32 %index, " # pair.ir # " %lhs, " # pair.ir
               # " %rhs, i32 0)"> {
  let superclass = ZaMultiplyAdd;
  let arguments = (ins superclass);
  let results = (outs (eq $tile):$result);
  let verifier = [(eq $element, I8), (eq $factor, factors)];
  defvar letter = !substr(stem, 0, 1);
  let operation = !if(!eq(letter, "f"), "fmla", "imla");
  let unsignedLhs = ArmSigns<letter>.lhs;
  let unsignedRhs = ArmSigns<letter>.rhs;
}

defvar WideText = " With `w` factors to 32 bits, `index` is rounded down to a multiple of "
                  # "`w`, and product `w*i + k` goes to lane `i` of the row `k` further on.";

def ZaFmlaOp : ZaMultiplyAddOp<"fmla", "`float` or `double`", "", (or F32, F64), ExFloats>;
def ZaFmlalOp : ZaMultiplyAddOp<"fmlal", "`half` or `bfloat` into `float`", WideText,
                                (or F16, BF16), ExPair<"<vscale x 8 x half>", "nxv8f16">>;
foreach sign = [["S", "signed"], ["U", "unsigned"]] in
  def Za # sign[0] # mlalOp
      : ZaMultiplyAddOp<!tolower(sign[0]) # "mlal", sign[1] # " `i8` or `i16` into `i32`", WideText,
                        (or I8, I16), ExPair<"<vscale x 8 x i16>", "nxv8i16">>;

def ZaDot : OpClass<SmeDialect> {
  let summary = "dot products of neighbouring lanes that accumulate into a ZA vector group";
  let superclass = TileUpdate;
  let arguments = (ins superclass,
                       I32:$index,
                       (VectorGroup $factor, any):$lhs,
                       (FullVector $factor):$rhs);
}

class ZaDotOp<string letters, string inputs, dag factors, int ways, string vector, string mangled>
    : Sme2Op<"za." # letters # "dot", ["lhs"], [], "accumulate dot products of " # inputs,
             GroupText # " Its 32-bit lane `i` gains `lhs[v][" # ways # "*i + k] * rhs[" # ways
               # "*i + k]` for each `k` below " # ways # ".",
             "$ZA",
             ExPair<vector, mangled>.suffix # "($ZA %za, i32 %index, " # ExPair<vector, mangled>.ir
               # " %lhs, " # vector # " %rhs)"> {
  let superclass = ZaDot;
  let arguments = (ins superclass);
  let results = (outs (eq $tile):$result);
  let verifier = [(eq $element, I8), (eq $factor, factors)];
  let operation = !if(!eq(letters, "f"), "fdot", "idot");
  let sharesRhs = 1;
  let widening = ways;
  let unsignedLhs = ArmSigns<letters>.lhs;
  let unsignedRhs = ArmSigns<letters>.rhs;
}

def ZaFdotOp
    : ZaDotOp<"f", "`half` or `bfloat`", (or F16, BF16), 2, "<vscale x 8 x half>", "nxv8f16">;
foreach sign = [
  ["S", "signed"],
  ["U", "unsigned"],
  ["Su", "signed by unsigned"],
  ["Us", "unsigned by signed"]
] in
  def Za # sign[0] # dotOp
      : ZaDotOp<!tolower(sign[0]), sign[1] # " `i8`", (eq I8), 4, "<vscale x 16 x i8>", "nxv16i8">;

//===-- The look-up table ---------------------------------------------------------===//

defvar ExBytes = ExPair<"<vscale x 16 x i8>", "nxv16i8">;

let needsZt0 = 1 in {
  def TableLoadOp : Sme2Op<"table.load", [], [(read ArgMem), (write InaccessibleMem)],
                           "set the function's look-up table",
                           "The table is 16 entries of 32 bits.", "void", "(ptr %address)"> {
    let arguments = (ins Ptr:$address);
  }

  def TableLookUpOp : Sme2Op<
      "table.look_up", ["result"], [(read InaccessibleMem)],
      "look up two vectors of elements by 4-bit indices",
      "Lane `i`, counted through the pair, is the low bits of the entry that nibble `i` of "
        # "`indices` names. A byte's low nibble comes first. The same function must have "
        # "set the table.",
      ExBytes.ir, ExBytes.suffix # "(<vscale x 16 x i8> %indices)"> {
    let arguments = (ins (FullVector I8):$indices);
    let results = (outs (VectorGroup (or I8, I16, I32, F16, BF16, F32), 2):$result);
    let defaultBuilderHasExplicitResultType = 1;
  }
}

#endif
