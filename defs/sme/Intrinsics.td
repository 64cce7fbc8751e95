// LLVM's intrinsics for the ZA array. LLVM aborts on a tile number that is out of range,
// so each is checked here against the element's width.

#ifndef SME_INTRINSICS_TD
#define SME_INTRINSICS_TD

include "sme/Vectors.td"

def SmeIntrinsics : Dialect, IntrinsicNames {
  let name = "llvm.aarch64.sme";
  let summary = "LLVM's intrinsics for Arm SME and SME2";
  let description = "All but `cntsd` need ZA state, and all but it and `zero` streaming mode.";
}

class ZaIntrinsic<string mnemonic, list<string> overloads, string summary, string description,
                  list<dag> effects = [(readwrite InaccessibleMem)]>
    : ArmIntrinsic<SmeIntrinsics, mnemonic, overloads, effects, summary, description> {
  let needsZa = 1;
}

def SmeIntrinsicFacts : ArmFactsTable<SmeIntrinsics>;
def OtherSmeIntrinsics : OtherArmIntrinsicsTable<SmeIntrinsics>;

// The three bits are streaming mode, ZA and SME2. ZT0 is a register apart from ZA.
def : OtherArmIntrinsics<SmeIntrinsics, "cnts|in[.]streaming|get[.]tpidr2", 0, 0, 0>;
let switchesZa = 1 in
def : OtherArmIntrinsics<SmeIntrinsics, "za[.](en|dis)able|set[.]tpidr2", 0, 0, 0>;
def : OtherArmIntrinsics<SmeIntrinsics, "(zero|ldr|str)[.]zt", 0, 0, 1>;
def : OtherArmIntrinsics<SmeIntrinsics, "luti|write([.]lane)?[.]zt", 1, 0, 1>;
def : OtherArmIntrinsics<SmeIntrinsics, "fam(ax|in)|fp8[.]scale", 1, 0, 1>;
def : OtherArmIntrinsics<SmeIntrinsics, "ldr|str", 0, 1, 0>;
def : OtherArmIntrinsics<SmeIntrinsics, "readz|.*mop4|.*[.](vg[0-9]|za16|za32)", 1, 1, 1>;
def : OtherArmIntrinsics<SmeIntrinsics, "", 1, 1, 0>;

// ZA holds as many tiles as their element has bytes.
defvar TileOfElement = (lt $tile, (div (BitWidthOf $element), 8));
defvar Directions = [["Horiz", "row", "Hor"], ["Vert", "column", "Ver"]];

def CntsdOp : ZaIntrinsic<"cntsd", [], "count the 64-bit elements of a streaming vector",
                          "It is valid in either mode.", []> {
  let arguments = (ins);
  let results = (outs I64:$result);
  let needsStreaming = 0;
  let needsZa = 0;
}

def ZeroTilesOp
    : ZaIntrinsic<"zero", [], "clear tiles", "Bit `t` of `tiles` stands for the 64-bit tile `t`.",
                  [(write InaccessibleMem)]> {
  let arguments = (ins (AttrI32 (le 255)):$tiles);
  let needsStreaming = 0;
}

//===-- Slices --------------------------------------------------------------------===//

foreach access = [["Load", "a load of"], ["Store", "a store of"]] in
  def Slice # access[0] : OpClass<SmeIntrinsics> {
    let summary = access[1] # " one row or column of a tile";
    let arguments = (ins (ScalableVectorType I1, any):$mask,
                         Ptr:$address,
                         AttrI32:$tile,
                         I32:$index);
  }

multiclass SliceAccess<string verb, OpClass base, string text> {
  foreach size = [0, 1, 2, 3, 4] in
    foreach direction = Directions in {
      defvar letter = !substr("bhwdq", size, 1);
      def letter # direction[0] # Op
          : ZaIntrinsic<!tolower(NAME # letter # "." # direction[0]), [],
                        verb # " a " # direction[1] # " of " # !shl(8, size) # "-bit elements",
                        text, [(readwrite ArgMem, InaccessibleMem)]> {
        let superclass = base;
        let arguments = (ins superclass);
        let verifier = [(ScalableVectorType $mask, I1, !srl(16, size)), (lt $tile, !shl(1, size))];
        let operation = verb # "_slice";
        let laneBytes = !shl(1, size);
        let isVertical = !eq(direction[0], "Vert");
      }
    }
}
defm Ld1 : SliceAccess<"load", SliceLoad, "Inactive lanes become zero.">;
defm St1 : SliceAccess<"store", SliceStore, "Inactive lanes are not written.">;

def SliceRead : OpClass<SmeIntrinsics> {
  let summary = "a move from one row or column of a tile to a vector";
  let arguments = (ins (FullVector LaneElement:$element):$inactive,
                       (LaneMask $element):$mask,
                       AttrI32:$tile,
                       I32:$index);
}

def SliceWrite : OpClass<SmeIntrinsics> {
  let summary = "a move from a vector to one row or column of a tile";
  let arguments = (ins AttrI32:$tile,
                       I32:$index,
                       (LaneMask $element):$mask,
                       (FullVector LaneElement:$element):$vector);
}

foreach direction = Directions in {
  foreach q = ["", "q"] in {
    defvar suffix = q # "." # !tolower(direction[0]);
    defvar slice = " a " # direction[1] # !if(!empty(q), "", " of 128-bit elements");
    let verifier = [!if(!empty(q), TileOfElement, (lt $tile, 16))],
        laneBytes = !if(!empty(q), 0, 16), isVertical = !eq(direction[0], "Vert") in {
      def Read # q # direction[0] # Op
          : ZaIntrinsic<"read" # suffix, ["result"], "read" # slice,
                        "Inactive lanes come from `inactive`.", [(read InaccessibleMem)]> {
        let operation = "read_slice";
        let superclass = SliceRead;
        let arguments = (ins superclass);
        let results = (outs (eq $inactive):$result);
      }
      def Write # q # direction[0] # Op
          : ZaIntrinsic<"write" # suffix, ["vector"], "write" # slice, "Inactive lanes are kept."> {
        let operation = "write_slice";
        let superclass = SliceWrite;
        let arguments = (ins superclass);
      }
    }
  }
}

//===-- Outer products ------------------------------------------------------------===//

def TileProduct : OpClass<SmeIntrinsics> {
  let summary = "an outer product, or a sum of them, that accumulates into a tile";
  let arguments = (ins AttrI32:$tile,
                       (LaneMask $element):$lhs_mask,
                       (eq $lhs_mask):$rhs_mask,
                       (FullVector $element):$lhs,
                       (eq $lhs):$rhs);
}

// A tile's element is `ways` times as wide as the vectors'.
multiclass TileProducts<string form, string inputs, dag elements, int ways> {
  foreach kind = [["a", "add"], ["s", "subtract"]] in
    def kind[0] # form # Op
        : ZaIntrinsic<!tolower(NAME # kind[0] # !if(!empty(form), "", "." # form)), ["lhs"],
                      kind[1]
                        # !if(!eq(ways, 1), " an outer product", " " # ways # " outer products")
                        # " of " # inputs,
                      "`lhs` runs down the tile, and `rhs` across it."> {
      let superclass = TileProduct;
      let arguments = (ins superclass);
      let verifier = [
        (eq $element, elements),
        (lt $tile, (div (BitWidthOf $element), !div(8, ways)))
      ];
      defvar letters = !subst("mop", "", !tolower(NAME));
      let operation = !if(!empty(letters), "fmop", "imop");
      let widening = ways;
      let subtracts = !eq(kind[0], "s");
      let unsignedLhs = ArmSigns<letters>.lhs;
      let unsignedRhs = ArmSigns<letters>.rhs;
      let needsSme2 = !eq(form, "Za32");
    }
}
defm Mop : TileProducts<"", "floats", (or F16, BF16, F32, F64), 1>;
defm Mop : TileProducts<"Wide", "16-bit floats", (or F16, BF16), 2>;
foreach sign = [["S", "signed"], ["U", "unsigned"]] in
  defm sign[0] # mop : TileProducts<"Za32", sign[1] # " `i16` (SME2)", (eq I16), 2>;
foreach sign = [
  ["S", "signed"],
  ["U", "unsigned"],
  ["Su", "signed by unsigned"],
  ["Us", "unsigned by signed"]
] in
  defm sign[0] # mop : TileProducts<"Wide", sign[1] # " integers", (or I8, I16), 4>;

//===-- SME2: groups of vectors ---------------------------------------------------===//

defvar Member = (FullVector $element);

def SliceGroupAccess : OpClass<SmeIntrinsics> {
  let summary = "a move between vectors and consecutive rows or columns of a tile";
  let arguments = (ins AttrI32:$tile, I32:$index);
}

def VectorGroupAccess : OpClass<SmeIntrinsics> {
  let summary = "an op on a ZA vector group, whose rows are spread over all the tiles";
  let arguments = (ins I32:$index);
}

foreach count = [2, 4] in
  let groupSize = count, needsSme2 = 1 in {
    defvar produced = Repeated<(outs), Member, "vector", count>.entries;
    defvar consumed = Repeated<(ins), Member, "vector", count>.entries;
    defvar group = "a ZA vector group of " # count;
    defvar spread = "The rows are spread evenly over ZA, from row `index` on.";

    foreach direction = Directions in {
      defvar suffix = !tolower(direction[2]) # ".vg" # count;
      defvar slices = count # " consecutive " # direction[1] # "s";
      defvar aligned = "`index` is rounded down to a multiple of " # count # ".";
      let verifier = [(LaneElement $element), TileOfElement], superclass = SliceGroupAccess,
          isVertical = !eq(direction[0], "Vert") in {
        def Read # direction[2] # Vg # count # Op
            : ZaIntrinsic<"read." # suffix, ["vector0"], "read " # slices, aligned,
                          [(read InaccessibleMem)]> {
          let operation = "read_slices";
          let arguments = (ins superclass);
          let results = produced;
          let defaultBuilderHasExplicitResultType = 1;
        }
        def Write # direction[2] # Vg # count # Op
            : ZaIntrinsic<"write." # suffix, ["vector0"], "write " # slices, aligned,
                          [(write InaccessibleMem)]> {
          let operation = "write_slices";
          let arguments = !con((ins superclass), consumed);
        }
      }
    }

    let verifier = [(LaneElement $element)], superclass = VectorGroupAccess in {
      def ReadVg1x # count # Op : ZaIntrinsic<"read.vg1x" # count, ["vector0"], "read " # group,
                                              spread, [(read InaccessibleMem)]> {
        let operation = "read_group";
        let arguments = (ins superclass);
        let results = produced;
        let defaultBuilderHasExplicitResultType = 1;
      }
      def WriteVg1x # count # Op : ZaIntrinsic<"write.vg1x" # count, ["vector0"], "write " # group,
                                               spread, [(write InaccessibleMem)]> {
        let operation = "write_group";
        let arguments = !con((ins superclass), consumed);
      }
    }

    foreach width = [32, 64] in
      def AddZa # width # Vg1x # count # Op
          : ZaIntrinsic<"add.za" # width # ".vg1x" # count, ["vector0"],
                        "add " # width # "-bit elements to " # group, spread> {
        let operation = "add_group";
        let laneBytes = !div(width, 8);
        let superclass = VectorGroupAccess;
        let arguments = !con((ins superclass), consumed);
        let verifier = [
          !if(!eq(width, 32), (eq $element, (or I32, F32)), (eq $element, (or I64, F64)))
        ];
      }
  }

// Each vector of products widens into `rows` consecutive rows of ZA.
multiclass GroupProducts<string mnemonic, string summary, dag elements, int rows> {
  foreach count = [2, 4] in
    foreach single = ["", "Single"] in
      def single # Vg # rows # x # count # Op
          : ZaIntrinsic<mnemonic # !if(!empty(single), "", ".single") # ".vg" # rows # "x" # count,
                        ["lhs0"], summary,
                        "It multiplies " # count # " vectors, lane by lane, by "
                          # !if(!empty(single), "as many.", "one.")> {
        defvar left = Repeated<(ins superclass), Member, "lhs", count>.entries;
        let arguments = !if(!empty(single), Repeated<left, Member, "rhs", count>.entries,
                            !con(left, (ins Member:$rhs)));
        let verifier = [(eq $element, elements)];
        let superclass = VectorGroupAccess;
        defvar letter = !substr(mnemonic, 0, 1);
        let operation = !if(!eq(letter, "f"), "fmla", "imla");
        let groupSize = count;
        let sharesRhs = !not(!empty(single));
        let widening = rows;
        let subtracts = !eq(!substr(mnemonic, 3, 1), "s");
        let unsignedLhs = ArmSigns<letter>.lhs;
        let unsignedRhs = ArmSigns<letter>.rhs;
        let needsSme2 = 1;
      }
}

foreach kind = [["a", "add"], ["s", "subtract"]] in {
  defvar ml = "ml" # kind[0];
  defvar verb = "multiply and " # kind[1] # " ";
  defm F # ml : GroupProducts<"f" # ml, verb # "floats", (or F32, F64), 1>;
  defm F # ml # l
      : GroupProducts<"f" # ml # "l", verb # "16-bit floats into `float`", (or F16, BF16), 2>;
  foreach sign = [["S", "signed"], ["U", "unsigned"]] in {
    defvar prefix = !tolower(sign[0]) # ml;
    defm sign[0] # ml # l
        : GroupProducts<prefix # "l", verb # sign[1] # " `i16` into `i32`", (eq I16), 2>;
    defm sign[0] # ml # Za32
        : GroupProducts<prefix # ".za32", verb # sign[1] # " `i8` into `i32`", (eq I8), 4>;
  }
}

#endif
