// Outer products that accumulate into a tile.

#ifndef SME_OUTER_PRODUCTS_TD
#define SME_OUTER_PRODUCTS_TD

include "sme/Tiles.td"

def CombineAdd : EnumCase<"Add", 0>;
def CombineSub : EnumCase<"Sub", 1>;
def CombiningKind : Enum<[CombineAdd, CombineSub]> {
  let summary = "whether a product is added to its accumulator or subtracted from it";
}

defvar KindArgument = (ins (default CombiningKind, CombineAdd):$kind);

def OuterProduct : OpClass<SmeDialect> {
  let summary = "an outer product of vectors that have the tile's element type";
  let superclass = TileUpdate;
  let arguments = (ins superclass, (FullVector $element):$lhs, (eq $lhs):$rhs);
}

defvar ProductText = "Element `(i, j)` gains or loses `lhs[i] * rhs[j]`. Floating-point "
                     # "elements are rounded once, and integers wrap.";
defvar ExProduct = ".$tile($TILE %tile, $VECTOR %lhs, $VECTOR %rhs, ";

let superclass = OuterProduct, results = (outs (eq $tile):$result),
    verifier = [(LaneElement $element)] in {
  def OuterProductOp
      : SmeOp<"outerproduct", ["result"], [], "accumulate the outer product of two vectors",
              ProductText, "$TILE", ExProduct # "i32 0)"> {
    let arguments = !con((ins superclass), KindArgument);
  }

  def MaskedOuterProductOp
      : SmeOp<"outerproduct.masked", ["result"], [],
              "accumulate an outer product into some rows and columns",
              ProductText
                # " An element is kept unless `lhs_mask[i]` and `rhs_mask[j]` are both set.",
              "$TILE", ExProduct # "$MASK %rows, $MASK %columns, i32 0)"> {
    let arguments = !con((ins superclass, (LaneMask $element):$lhs_mask, (eq $lhs_mask):$rhs_mask),
                         KindArgument);
  }
}

def AddVectorOp
    : SmeOp<"add_vector", ["result"], [], "add a vector to each row or each column of a tile",
            "In the horizontal layout, element `(i, j)` gains `vector[j]`. The sums wrap.",
            "target(\"sme.tile\", i32)",
            ".tsme.tile_i32t(target(\"sme.tile\", i32) %tile, <vscale x 4 x i32> %vector, i32 0)"> {
  let superclass = TileUpdate;
  let arguments = !con((ins superclass, (FullVector $element):$vector), LayoutArgument);
  let results = (outs (eq $tile):$result);
  let verifier = [(eq $element, (or I32, I64))];
}

def WideningOuterProduct : OpClass<SmeDialect> {
  let summary = "a sum of two or four outer products of narrower elements";
  let superclass = TileUpdate;
  let arguments = (ins superclass,
                       (FullVector $narrow):$lhs,
                       (eq $lhs):$rhs,
                       (LaneMask $narrow):$lhs_mask,
                       (eq $lhs_mask):$rhs_mask);
}

// `wide` and `narrow` are the example's element types, as IR and as a suffix.
multiclass Widening<string prefix, int ways, string inputs, list<dag> types, list<string> wide,
                    list<string> narrow> {
  defvar tile = "target(\"sme.tile\", " # wide[0] # ")";
  defvar lanes = "<vscale x " # !mul(4, ways) # " x ";
  defvar vector = lanes # narrow[0] # ">";
  foreach kind = [["a", "add", "gains"], ["s", "subtract", "loses"]] in
    def kind[0] # ways # WayOp
        : SmeOp<prefix # "mop" # kind[0] # "_" # ways # "way", ["result", "lhs"], [],
                kind[1] # " " # ways # " outer products of " # inputs,
                "Element `(i, j)` " # kind[2] # " `lhs[" # ways # "*i + k] * rhs[" # ways
                  # "*j + k]` for each `k` below " # ways # ". An inactive lane counts as zero, "
                  # "and an element without any pair of active lanes is kept.",
                tile,
                ".tsme.tile_" # wide[1] # "t.nxv" # !mul(4, ways) # narrow[1] # "(" # tile
                  # " %tile, " # vector # " %lhs, " # vector # " %rhs, " # lanes # "i1> %rows, "
                  # lanes # "i1> %columns)"> {
      let superclass = WideningOuterProduct;
      let arguments = (ins superclass);
      let results = (outs (eq $tile):$result);
      let verifier = types;
      let operation = !if(!eq(prefix, "f"), "fmop", "imop");
      let widening = ways;
      let subtracts = !eq(kind[0], "s");
      let unsignedLhs = ArmSigns<prefix>.lhs;
      let unsignedRhs = ArmSigns<prefix>.rhs;
      let needsSme2 = !and(!eq(ways, 2), !ne(prefix, "f"));
    }
}

defm FMop
    : Widening<"f", 2, "`half` or `bfloat`", [(eq $element, F32), (eq $narrow, (or F16, BF16))],
               ["float", "f32"], ["half", "f16"]>;

foreach sign = [["S", "signed"], ["U", "unsigned"]] in
  defm sign[0] # Mop
      : Widening<!tolower(sign[0]), 2, sign[1] # " `i16` (SME2)",
                 [(eq $element, I32), (eq $narrow, I16)], ["i32", "i32"], ["i16", "i16"]>;

foreach sign = [
  ["S", "signed"],
  ["U", "unsigned"],
  ["Su", "signed by unsigned"],
  ["Us", "unsigned by signed"]
] in
  defm sign[0] # Mop : Widening<!tolower(sign[0]), 4, sign[1] # " `i8` or `i16`",
                                [(eq $element, (or I32, I64)),
                                 (eq $narrow, (IntegerType (div (BitWidthOf $element), 4)))],
                                ["i32", "i32"], ["i8", "i8"]>;

#endif
