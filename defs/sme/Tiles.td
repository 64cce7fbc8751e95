// The tile type, and the ops that make tiles and move their data.

#ifndef SME_TILES_TD
#define SME_TILES_TD

include "sme/Vectors.td"

def SmeDialect : Dialect, IntrinsicNames {
  let name = "sme";
  let summary = "Arm SME, with tiles as SSA values";
  let description = [{
    An op never changes a tile: it returns a new one. The `lower-to-sme` pipeline finds
    each tile a place in the ZA array, and replaces the ops by intrinsics.
  }];
}

// An op needs ZA if it takes or gives a tile, which `needsZa` does not repeat.
def SmeOpFacts : ArmFactsTable<SmeDialect>;

def TileType : DialectType<SmeDialect, "tile"> {
  let summary = "a square matrix whose rows are each one streaming vector";
  let description = [{
    Its side is the streaming vector length divided by the element's width. ZA holds as
    many tiles as the element has bytes, so a tile of `i8` is the whole array.
  }];
  let typeArguments = (args (or I8, I16, I32, I64, I128, F16, BF16, F32, F64):$element);
}

def Horizontal : EnumCase<"Horizontal", 0, "a slice is a row">;
def Vertical : EnumCase<"Vertical", 1, "a slice is a column">;
def Layout : Enum<[Horizontal, Vertical]> { let summary = "the direction of a slice"; }

def SizeByte : EnumCase<"Byte", 0, "8 bits">;
def SizeHalf : EnumCase<"Half", 1, "16 bits">;
def SizeWord : EnumCase<"Word", 2, "32 bits">;
def SizeDouble : EnumCase<"Double", 3, "64 bits">;
def SizeQuad : EnumCase<"Quad", 4, "128 bits">;
def TypeSize : Enum<[SizeByte, SizeHalf, SizeWord, SizeDouble, SizeQuad]> {
  let summary = "the width of an element";
}

def TileUse : OpClass<SmeDialect> {
  let summary = "an op that takes a tile";
  let arguments = (ins (TileType $element):$tile);
}

def TileUpdate : OpClass<SmeDialect> {
  let summary = "an op that returns its tile with changes, which the hardware makes in place";
  let superclass = TileUse;
  let arguments = (ins superclass);
}

// What examples abbreviate: types in upper case, and their suffixes in lower case.
defvar Abbreviations = [
  ["$TILE", "target(\"sme.tile\", float)"],
  ["$tile", "tsme.tile_f32t"],
  ["$PAIR", "{ $VECTOR, $VECTOR }"],
  ["$pair", "sl_nxv4f32nxv4f32s"],
  ["$VECTOR", "<vscale x 4 x float>"],
  ["$MASK", "<vscale x 4 x i1>"],
  ["$ZA", "target(\"sme.tile\", i8)"],
  ["$COUNTER", "target(\"aarch64.svcount\")"]
];

// `returns` and `rest` stand before and after the op's name in its example.
class SmeOp<string mnemonic, list<string> overloads, list<dag> effects, string summary_,
            string text, string returns, string rest>
    : Op<SmeDialect, mnemonic, [Memory<effects>, NoUnwind, WillReturn]>,
      OverloadedOn<overloads>,
      ArmFacts {
  let summary = summary_;
  defvar call = !foldl("call " # returns # " @sme." # mnemonic # rest, Abbreviations, line, short,
                       !subst(short[0], short[1], line));
  let description = text # "\n\n```llvm\n" # !if(!eq(returns, "void"), "", "%r = ") # call
                    # "\n```";
  let results = (outs);
}

defvar LayoutArgument = (ins (default Layout, Horizontal):$layout);
defvar SliceWraps = " The slice number is taken modulo the tile's side.";

def StreamingVlOp
    : SmeOp<"streaming_vl", [], [], "count the elements of a streaming vector",
            "This is also the side of a tile. It may be asked outside streaming mode.", "i64",
            "(i32 2)"> {
  let arguments = (ins TypeSize:$size);
  let needsStreaming = 0;
  let results = (outs I64:$result);
}

let arguments = (ins), results = (outs (TileType any):$result),
    defaultBuilderHasExplicitResultType = 1 in {
  def GetTileOp : SmeOp<"get_tile", ["result"], [], "make a tile with unspecified contents",
                        "It costs no instruction. Use it for a tile that is about to be filled.",
                        "$TILE", ".$tile()">;
  def ZeroOp : SmeOp<"zero", ["result"], [], "make a tile of zeros",
                     "Neighbouring ops of this kind become one instruction.", "$TILE", ".$tile()">;
}

def CopyTileOp
    : SmeOp<"copy_tile", ["result"], [], "copy a tile",
            "The allocator inserts copies where they are needed, and drops those that are not.",
            "$TILE", ".$tile($TILE %tile)"> {
  let superclass = TileUse;
  let arguments = (ins superclass);
  let results = (outs (eq $tile):$result);
}

//===-- Whole tiles in memory -----------------------------------------------------===//

defvar RowsInMemory = "Row `i` in memory starts `i * stride` elements after `base`. It is "
    # "the tile's row `i` in the horizontal layout, and its column `i` in the vertical.";
defvar CornerOnly = " Only the first `rows` rows and `columns` columns in memory are "
    # "accessed. Both counts are signed, and are clamped to between 0 and the tile's side.";

let results = (outs (TileType any):$result), defaultBuilderHasExplicitResultType = 1 in
def TileLoadOp : SmeOp<"tile_load", ["result"], [(read ArgMem)], "load a tile", RowsInMemory,
                       "$TILE", ".$tile(ptr %base, i64 64, i32 0)"> {
  let arguments = !con((ins Ptr:$base, I64:$stride), LayoutArgument);
}

def MaskedTileLoadOp
    : SmeOp<"tile_load.masked", ["result"], [(read ArgMem)],
            "load a corner of a tile, and pad the rest", !strconcat(RowsInMemory, CornerOnly),
            "$TILE", ".$tile(ptr %base, i64 64, i64 %rows, i64 %columns, float 0.0, i32 0)"> {
  let arguments = !con((ins Ptr:$base,
                            I64:$stride,
                            I64:$rows,
                            I64:$columns,
                            (or I8, I16, I32, I64, I128, F16, BF16, F32, F64):$padding),
                       LayoutArgument);
  let results = (outs (TileType $padding):$result);
}

let superclass = TileUse in {
  def TileStoreOp : SmeOp<"tile_store", ["tile"], [(write ArgMem)], "store a tile", RowsInMemory,
                          "void", ".$tile($TILE %tile, ptr %base, i64 64, i32 0)"> {
    let arguments = !con((ins superclass, Ptr:$base, I64:$stride), LayoutArgument);
  }

  def MaskedTileStoreOp
      : SmeOp<"tile_store.masked", ["tile"], [(write ArgMem)], "store a corner of a tile",
              !strconcat(RowsInMemory, CornerOnly), "void",
              ".$tile($TILE %tile, ptr %base, i64 64, i64 %rows, i64 %columns, i32 0)"> {
    let arguments = !con((ins superclass, Ptr:$base, I64:$stride, I64:$rows, I64:$columns),
                         LayoutArgument);
  }
}

//===-- Slices --------------------------------------------------------------------===//

defvar SliceInMemory = !con((ins I32:$index, Ptr:$address, (LaneMask $element):$mask),
                            LayoutArgument);
defvar ExSliceInMemory = ".$tile($TILE %tile, i32 %index, ptr %address, $MASK %mask, i32 0)";

let superclass = TileUpdate, results = (outs (eq $tile):$result) in {
  def LoadTileSliceOp
      : SmeOp<"load_tile_slice", ["result"], [(read ArgMem)], "load one row or column of a tile",
              !strconcat("Inactive lanes are not read, and become zero.", SliceWraps), "$TILE",
              ExSliceInMemory> {
    let arguments = !con((ins superclass), SliceInMemory);
  }

  def InsertTileSliceOp
      : SmeOp<"insert_tile_slice", ["result"], [], "replace one row or column of a tile",
              !strconcat("The other slices are kept.", SliceWraps), "$TILE",
              ".$tile($TILE %tile, i32 %index, $VECTOR %vector, i32 1)"> {
    let arguments = !con((ins superclass, I32:$index, (FullVector $element):$vector),
                         LayoutArgument);
  }
}

let superclass = TileUse in {
  def StoreTileSliceOp
      : SmeOp<"store_tile_slice", ["tile"], [(write ArgMem)], "store one row or column of a tile",
              !strconcat("Inactive lanes are not written.", SliceWraps), "void", ExSliceInMemory> {
    let arguments = !con((ins superclass), SliceInMemory);
  }

  def ExtractTileSliceOp
      : SmeOp<"extract_tile_slice", ["tile"], [], "read one row or column of a tile",
              !strconcat("The result is a full vector.", SliceWraps), "$VECTOR",
              ".$tile($TILE %tile, i32 %index, i32 1)"> {
    let arguments = !con((ins superclass, I32:$index), LayoutArgument);
    let results = (outs (FullVector $element):$result);
  }
}

#endif
