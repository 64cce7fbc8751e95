// The SME intrinsics that only layers need. They are a dialect of their own so that
// sme.td, which most users include, stays quick to generate.

#ifndef SME_LAYERS_TD
#define SME_LAYERS_TD

include "sme/Vectors.td"

def SmeLayerIntrinsics : Dialect, IntrinsicNames {
  let name = "llvm.aarch64";
  let pythonModule = "llvm_aarch64_layers";
  let summary = "LLVM's intrinsics for SME's vector sums, dot products and look-ups";
}

class LayerIntrinsic<string stem, list<string> overloads, string summary, string description,
                     list<dag> effects = [(readwrite InaccessibleMem)]>
    : ArmIntrinsic<SmeLayerIntrinsics, "sme." # stem, overloads, effects, summary, description> {
  let needsZa = 1;
}

def LayerIntrinsicFacts : ArmFactsTable<SmeLayerIntrinsics>;

def TileVectorSum : OpClass<SmeLayerIntrinsics> {
  let summary = "the addition of a vector to each row or each column of a tile";
  let arguments = (ins AttrI32:$tile,
                       (LaneMask $element):$row_mask,
                       (eq $row_mask):$column_mask,
                       (FullVector $element):$vector);
}

foreach direction = [["Horiz", "row"], ["Vert", "column"]] in {
  defvar letter = !tolower(!substr(direction[0], 0, 1));
  def Add # letter # aOp
      : LayerIntrinsic<"add" # letter # "a", ["vector"], "add a vector to each " # direction[1],
                       "An element is kept unless both masks have it."> {
    let superclass = TileVectorSum;
    let arguments = (ins superclass);
    let verifier = [(eq $element, (or I32, I64)), (lt $tile, (div (BitWidthOf $element), 8))];
    let operation = "add_vector";
    let isVertical = !eq(direction[0], "Vert");
  }
}

//===-- SME2: the look-up table ---------------------------------------------------===//

let needsZa = 0, needsZt0 = 1, needsSme2 = 1 in {
  def LdrZtOp : LayerIntrinsic<"ldr.zt", [], "load the look-up table", "It has 64 bytes.",
                               [(readwrite ArgMem, InaccessibleMem)]> {
    let arguments = (ins (AttrI32 (eq 0)):$table, Ptr:$address);
    let operation = "load_table";
    let needsStreaming = 0;
  }

  def Luti4LaneZtX2Op
      : LayerIntrinsic<"luti4.lane.zt.x2", ["vector0"],
                       "look up two vectors of elements by 4-bit indices",
                       "Wider elements need only a part of `indices`, which `segment` picks.",
                       [(read InaccessibleMem)]> {
    let arguments = (ins (AttrI32 (eq 0)):$table,
                         (FullVector I8):$indices,
                         (AttrI32 (le 3)):$segment);
    let results = Repeated<(outs), (FullVector $element), "vector", 2>.entries;
    let verifier = [(eq $element, (or I8, I16, I32, F16, BF16, F32))];
    let defaultBuilderHasExplicitResultType = 1;
    let operation = "look_up";
    let groupSize = 2;
  }
}

//===-- SME2: dot products --------------------------------------------------------===//

def GroupDot : OpClass<SmeLayerIntrinsics> {
  let summary = "dot products that accumulate into a ZA vector group";
  let arguments = (ins I32:$index);
}

// Each lane of ZA gains the dot product of the `ways` pairs of factors that lie in its bits.
multiclass GroupDots<string letters, string inputs, dag elements, int ways> {
  foreach count = [2, 4] in
    def SingleZa32Vg1x # count # Op
        : LayerIntrinsic<letters # "dot.single.za32.vg1x" # count, ["lhs0"],
                         "add dot products of " # inputs,
                         "It multiplies " # count # " vectors by one."> {
      let superclass = GroupDot;
      let arguments = !con(Repeated<(ins superclass), (FullVector $element), "lhs", count>.entries,
                           (ins (FullVector $element):$rhs));
      let verifier = [(eq $element, elements)];
      let operation = !if(!eq(letters, "f"), "fdot", "idot");
      let groupSize = count;
      let sharesRhs = 1;
      let widening = ways;
      let unsignedLhs = ArmSigns<letters>.lhs;
      let unsignedRhs = ArmSigns<letters>.rhs;
      let needsSme2 = 1;
    }
}
defm Fdot : GroupDots<"f", "16-bit floats", (or F16, BF16), 2>;
foreach sign = [
  ["S", "signed"],
  ["U", "unsigned"],
  ["Su", "signed by unsigned"],
  ["Us", "unsigned by signed"]
] in
  defm sign[0] # dot : GroupDots<!tolower(sign[0]), sign[1] # " `i8`", (eq I8), 4>;

#endif
