// Cooperative matrices: 16x16 matrices whose cells are spread over the lanes of a wave.

#ifndef COOPMATRIX_TD
#define COOPMATRIX_TD

include "dialectgen/Dialect.td"

def CoopMatrixDialect : Dialect, IntrinsicNames {
  let name = "lgc.cooperative.matrix";
  let summary = "16x16 matrices spread over the lanes of a GPU wave";
  let description = [{
    Each lane holds its share of a matrix as a vector of 32-bit words. The vector's type
    says neither what the cells are nor which lane has which, so every op names an element
    type and a layout, and those two fix the vector's type. Its words are `float` for
    Float16, Float32 and Float16Packed, and otherwise `i32`. Their number is:

    - Factor: 8 for 16-bit cells, 4 for 8-bit ones, and 2 for Int4.
    - Accumulator and Gfx10Accumulator: 8, for 16-bit or 32-bit cells, or Float16Packed.
    - Gfx10Accumulator16bit: 8, for 16-bit cells.
    - Gfx12Base: 8 for 32-bit cells, 4 for 16-bit ones, and 2 for 8-bit ones.

    A single cell has the LLVM type of its name. Float16Packed is `half`, and the 8-bit
    floats are `i8`.

    All lanes of the wave must reach an op together, and must agree on its pointer, stride
    and scalar operands.
  }];
}

//===-- Attributes ----------------------------------------------------------------===//

def UnknownElement : EnumCase<"Unknown", 0, "no op accepts it">;
def Float16 : EnumCase<"Float16", 1>;
def Float32 : EnumCase<"Float32", 2>;
def Int8 : EnumCase<"Int8", 3>;
def Int16 : EnumCase<"Int16", 4>;
def Int32 : EnumCase<"Int32", 5>;
def Float16Packed : EnumCase<"Float16Packed", 6, "two accumulators, one in each half of a word">;
def BFloat16 : EnumCase<"BFloat16", 7>;
def Float8 : EnumCase<"Float8", 8, "4 exponent bits">;
def BFloat8 : EnumCase<"BFloat8", 9, "5 exponent bits">;
def Int4 : EnumCase<"Int4", 10>;
def ElementType : Enum<[UnknownElement, Float16, Float32, Int8, Int16, Int32, Float16Packed,
                        BFloat16, Float8, BFloat8, Int4]> {
  let summary = "what a cell of a matrix is";
}

def Factor : EnumCase<"Factor", 0, "each lane has a whole column, packed into words">;
def Accumulator : EnumCase<"Accumulator", 1, "lanes 16 apart share a column, one cell a word">;
def Gfx10Accumulator : EnumCase<"Gfx10Accumulator", 2, "RDNA 1 and 2">;
def Gfx10Accumulator16bit : EnumCase<"Gfx10Accumulator16bit", 3, "RDNA 1 and 2, 16-bit cells">;
def Gfx12Base : EnumCase<"Gfx12Base", 4, "RDNA 4">;
def Gfx12SwizzledKX16 : EnumCase<"Gfx12SwizzledKX16", 5, "for over 16 rows; no op accepts it">;
def InvalidLayout : EnumCase<"Invalid", 6, "no op accepts it">;
def Layout : Enum<[Factor, Accumulator, Gfx10Accumulator, Gfx10Accumulator16bit, Gfx12Base,
                   Gfx12SwizzledKX16, InvalidLayout]> {
  let summary = "which lane holds which cells";
}

def RowMajor : EnumCase<"RowMajor", 0, "a cell is at `row * stride + column`">;
def ColumnMajor : EnumCase<"ColumnMajor", 1, "a cell is at `column * stride + row`">;
def Order : Enum<[RowMajor, ColumnMajor]> { let summary = "how a matrix lies in memory"; }

def Volatile : EnumCase<"Volatile", 1, "never removed, merged or reordered">;
def Coherent : EnumCase<"Coherent", 2, "each cell is a relaxed atomic access">;
def Temporal : EnumCase<"Temporal", 4, "the data is needed only briefly, so not worth caching">;
def MemoryAccess : FlagEnum<[Volatile, Coherent, Temporal]> {
  let summary = "how a load or a store treats memory";
}

defvar arithmetic = [
  "IAdd", "FAdd", "ISub", "FSub", "IMul", "FMul", "UDiv", "SDiv", "FDiv", "UMod", "SRem", "SMod",
  "FRem", "FMod"
];
foreach index = !range(arithmetic) in {
  defvar name = arithmetic[index];
  def "" # name : EnumCase<name, index>;
}
def Arithmetic : Enum<!foreach(name, arithmetic, !cast<EnumCase>(name))> {
  let summary = "an operation on two cells; `Rem` takes the dividend's sign, `Mod` the divisor's";
}

//===-- Constraints ---------------------------------------------------------------===//

class OneOf<dag cases> : TgPredicate<(args ElementType:$self), (eq $self, cases)>;
def IntegerCells : OneOf<(or Int4, Int8, Int16, Int32)>;
def Cells8 : OneOf<(or Int8, Float8, BFloat8)>;
def Cells16 : OneOf<(or Float16, BFloat16, Int16)>;
def Cells32 : OneOf<(or Float32, Int32, Float16Packed)>;

def WordOf
    : TgPredicate<(args type:$self, ElementType:$element_type),
                  (cond (eq $element_type, (or Float16, Float32, Float16Packed)), (eq $self, F32),
                        (eq $self, I32))>;

// An accumulator has 8 words in either wave size; a wave of 64 uses the first 4.
def WordCountOf : TgPredicate<(args AttrI32:$self, ElementType:$element_type, Layout:$layout),
                              (cond (eq $layout, Factor),
                                    (cond (Cells16 $element_type), (eq $self, 8),
                                          (Cells8 $element_type), (eq $self, 4),
                                          (eq $element_type, Int4), (eq $self, 2)),
                                    (eq $layout, (or Accumulator, Gfx10Accumulator)),
                                    (and (eq $element_type, (or Cells16, Cells32)), (eq $self, 8)),
                                    (eq $layout, Gfx10Accumulator16bit),
                                    (and (Cells16 $element_type), (eq $self, 8)),
                                    (eq $layout, Gfx12Base),
                                    (cond (eq $element_type, (or Float32, Int32)), (eq $self, 8),
                                          (Cells16 $element_type), (eq $self, 4),
                                          (Cells8 $element_type), (eq $self, 2)))>,
                  Described<"a number of words for $element_type in the layout $layout">;

// One lane's share of a matrix.
def MatrixOf : TgPredicate<(args type:$self, ElementType:$element_type, Layout:$layout),
                           (FixedVectorType $self,
                                            (WordOf $element_type),
                                            (WordCountOf $element_type, $layout))>,
               Described<"the vector that holds cells of $element_type in the layout $layout">;

// One cell. LLVM has no 8-bit floats, so they travel as their bits.
def CellOf : TgPredicate<(args type:$self, ElementType:$element_type),
                         (cond (eq $element_type, (or Float16, Float16Packed)), (eq $self, F16),
                               (eq $element_type, BFloat16), (eq $self, BF16),
                               (eq $element_type, Float32), (eq $self, F32),
                               (eq $element_type, Int4), (eq $self, (IntegerType 4)),
                               (Cells8 $element_type), (eq $self, I8),
                               (eq $element_type, Int16), (eq $self, I16),
                               (eq $element_type, Int32), (eq $self, I32))>,
             Described<"one cell of $element_type">;

//===-- Ops -----------------------------------------------------------------------===//

class MatrixOp<string mnemonic, list<dag> effects = [], list<Trait> more = []>
    : Op<CoopMatrixDialect, mnemonic, !listconcat([Memory<effects>, NoUnwind, WillReturn], more)>;

// An op in which lanes work together, so that it may not move into or out of a branch.
class WaveOp<string mnemonic, list<dag> effects = []> : MatrixOp<mnemonic, effects, [Convergent]>;

defvar matrix = (MatrixOf $element_type, $layout);
defvar cell = (CellOf $element_type);
defvar format = (ins ElementType:$element_type, Layout:$layout);
defvar place = (ins (PointerType any):$pointer, I32:$stride, Order:$order);
defvar access = (ins (default MemoryAccess, 0):$access);

// InaccessibleMem is how LLVM says "may be volatile": nothing drops or merges such a call.
def LoadOp : WaveOp<"load", [(read ArgMem), (readwrite InaccessibleMem)]> {
  let summary = "read a matrix from memory";
  let description = [{
    `stride` counts cells, and may be negative or zero. `pointer` must be aligned for one
    cell.

    ```llvm
    %m = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %p, i32 %stride, i32 0, i32 1, i32 0, i32 0)
    ```
  }];
  let arguments = !con(place, format, access);
  let results = (outs matrix:$result);
}

def StoreOp : WaveOp<"store", [(write ArgMem), (readwrite InaccessibleMem)]> {
  let summary = "write a matrix to memory";
  let description = [{
    `stride` counts cells, and may be negative. Where it makes cells overlap, any one of
    them is written. `pointer` must be aligned for one cell.

    ```llvm
    call void @lgc.cooperative.matrix.store.v8f32.p1(<8 x float> %m, ptr addrspace(1) %p, i32 %stride, i32 0, i32 2, i32 1, i32 0)
    ```
  }];
  let arguments = !con((ins matrix:$matrix), place, format, access);
  let results = (outs);
}

def FillOp : MatrixOp<"fill"> {
  let summary = "make a matrix with one value in every cell";
  let description = [{
    Filling with zero is how a product starts.

    ```llvm
    %m = call <8 x float> @lgc.cooperative.matrix.fill.v8f32.f32(float 0.0, i32 2, i32 1)
    ```
  }];
  let arguments = !con((ins cell:$value), format);
  let results = (outs matrix:$result);
}

def LengthOp : MatrixOp<"length"> {
  let summary = "count the cells that each lane holds";
  let description = [{
    16 for a factor. For an accumulator, 8 in a wave of 32 and 4 in a wave of 64.

    ```llvm
    %n = call i32 @lgc.cooperative.matrix.length(i32 2, i32 1)
    ```
  }];
  let arguments = format;
  let results = (outs I32:$result);
  let verifier = [(WordCountOf any, $element_type, $layout)];
}

def ExtractOp : MatrixOp<"extract"> {
  let summary = "read one of this lane's cells";
  let description = [{
    The result is poison unless `index` is below `length`.

    ```llvm
    %x = call half @lgc.cooperative.matrix.extract.f16.v8f32(<8 x float> %m, i32 %index, i32 1, i32 0)
    ```
  }];
  let arguments = !con((ins matrix:$matrix, I32:$index), format);
  let results = (outs cell:$result);
}

def InsertOp : MatrixOp<"insert"> {
  let summary = "replace one of this lane's cells";
  let description = [{
    The result is poison unless `index` is below `length`. Lanes may insert different
    values, but those that hold copies of one column of a factor must keep them equal.

    ```llvm
    %n = call <8 x float> @lgc.cooperative.matrix.insert.v8f32.f16(<8 x float> %m, half %x, i32 %index, i32 1, i32 0)
    ```
  }];
  let arguments = !con((ins matrix:$matrix, cell:$value, I32:$index), format);
  let results = (outs (eq $matrix):$result);
}

def BinaryOp : MatrixOp<"binary"> {
  let summary = "combine two matrices cell by cell";
  let description = [{
    Integers wrap. As in LLVM, dividing an integer by zero, or the most negative one by
    -1, is undefined.

    ```llvm
    %sum = call <8 x float> @lgc.cooperative.matrix.binary.v8f32(i32 1, <8 x float> %a, <8 x float> %b, i32 2, i32 1)
    ```
  }];
  let arguments = !con((ins Arithmetic:$arithmetic, matrix:$lhs, (eq $lhs):$rhs), format);
  let results = (outs (eq $lhs):$result);
  let verifier = [
    (cond (IntegerCells $element_type),
          (eq $arithmetic, (or IAdd, ISub, IMul, UDiv, SDiv, UMod, SRem, SMod)),
          (eq $arithmetic, (or FAdd, FSub, FMul, FDiv, FRem, FMod)))
  ];
}

def TimesScalarOp : MatrixOp<"times.scalar"> {
  let summary = "multiply every cell by one value";
  let description = [{
    Integers wrap.

    ```llvm
    %n = call <8 x float> @lgc.cooperative.matrix.times.scalar.v8f32.f32(<8 x float> %m, float %alpha, i32 2, i32 1)
    ```
  }];
  let arguments = !con((ins matrix:$matrix, cell:$scalar), format);
  let results = (outs (eq $matrix):$result);
}

def ConvertOp : WaveOp<"convert"> {
  let summary = "change the element type, the layout or both";
  let description = [{
    `signed` says how to read the integers on either side. A narrower integer keeps the
    low bits. A float becomes an integer by rounding toward zero and saturating, with 0 for
    NaN. Anything becomes a float by rounding to nearest: to `Float32`, then to the result.

    ```llvm
    %b = call <8 x float> @lgc.cooperative.matrix.convert.v8f32.v8f32(<8 x float> %c, i32 2, i32 1, i32 1, i32 0, i1 true)
    ```
  }];
  let arguments =
      !con((ins matrix:$matrix), format,
           (ins ElementType:$to_element_type, Layout:$to_layout, (default AttrI1, 1):$signed));
  let results = (outs (MatrixOf $to_element_type, $to_layout):$result);
}

def TransposeOp : WaveOp<"transpose"> {
  let summary = "swap rows with columns";
  let description = [{
    The result has the operand's element type and layout.

    ```llvm
    %t = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %a, i32 1, i32 0)
    ```
  }];
  let arguments = !con((ins matrix:$matrix), format);
  let results = (outs (eq $matrix):$result);
}

def MulAddOp : WaveOp<"muladd"> {
  let summary = "compute the matrix product `a * b + c`";
  let description = [{
    `a` and `b` are factors; `c` and the result are accumulators. `signed_a` and `signed_b`
    say how to read integer factors. An integer sum wraps, unless `saturate` is set.

    ```llvm
    %d = call <8 x float> @lgc.cooperative.matrix.muladd.v8f32.v8f32(<8 x float> %a, <8 x float> %b, <8 x float> %c, i32 1, i32 2, i1 true, i1 true, i1 false)
    ```
  }];
  let arguments = (ins (MatrixOf $factor_type, Factor):$a,
                       (eq $a):$b,
                       (MatrixOf $accumulator_type, Accumulator):$c,
                       ElementType:$factor_type,
                       ElementType:$accumulator_type,
                       (default AttrI1, 1):$signed_a,
                       (default AttrI1, 1):$signed_b,
                       (default AttrI1, 0):$saturate);
  let results = (outs (eq $c):$result);
  let verifier = [
    (cond (eq $factor_type, (or Float16, BFloat16)),
          (and (eq $accumulator_type, (or Float32, (eq $factor_type))), (eq $saturate, 0)),
          (eq $factor_type, (or Int8, Int4)), (eq $accumulator_type, Int32))
  ];
}

//===-- Combines ------------------------------------------------------------------===//

def CancelTransposes : Pat<(TransposeOp (TransposeOp $m, $t, $l), $t, $l), (replace $m)> {
  let summary = "two transposes cancel";
}

def NotVolatile : OneOf<(or 0, Coherent, Temporal, !or(Coherent.caseValue, Temporal.caseValue))>;

multiclass FoldTranspose<EnumCase order, EnumCase other> {
  // The new load stands where the old one did, so no write can come between them.
  let summary = "a transposed load is a load in the other order" in
  def Load : Pat<(TransposeOp (LoadOp:$load $pointer, $stride, order, $t, $l, NotVolatile:$access),
                              $t, $l),
                 (instead $load, (LoadOp $pointer, $stride, other, $t, $l, $access))>;

  let summary = "storing a transpose is storing in the other order" in
  def Store : Pat<(StoreOp (TransposeOp $m, $t, $l),
                           $pointer, $stride, order, $t, $l,
                           NotVolatile:$access),
                  (StoreOp $m, $pointer, $stride, other, $t, $l, $access)>;
}

defm FoldIntoRowMajor : FoldTranspose<RowMajor, ColumnMajor>;
defm FoldIntoColumnMajor : FoldTranspose<ColumnMajor, RowMajor>;

def DropIdentityConvert : Pat<(ConvertOp $m, $t, $l, $t, $l, any), (replace $m)> {
  let summary = "a conversion to the same element type and layout does nothing";
}

class RoundTrip<list<dag> conditions>
    : Pat<(ConvertOp (ConvertOp $m, $t, $l, $via, $via_layout, $signed),
                     $via, $via_layout, $t, $l, $signed_back),
          (replace $m), conditions>;

let summary = "converting to a type that holds every value, and back, does nothing" in {
  def CancelLayoutChanges : RoundTrip<[(eq $via, $t)]>;
  def CancelWideningFloats : RoundTrip<[(eq $t, (or Float16, BFloat16)), (eq $via, Float32)]>;
  def CancelWideningIntegers : RoundTrip<[(eq $t, (or Int8, Int16)), (eq $via, (or Int16, Int32))]>;
  // The way back saturates, so it must read the sign as the way there did.
  def CancelInt8AsFloat : RoundTrip<[(eq $t, Int8),
                                     (eq $via, (or Float16, BFloat16, Float32)),
                                     (eq $signed, $signed_back)]>;
  def CancelInt16AsFloat
      : RoundTrip<[(eq $t, Int16), (eq $via, Float32), (eq $signed, $signed_back)]>;
}

#endif
