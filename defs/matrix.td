// Matrices in memory and in 2-D scalable vectors, for any target. See docs/matrix.md.

#ifndef MATRIX_TD
#define MATRIX_TD

include "dialectgen/Dialect.td"

def MatrixDialect : Dialect, IntrinsicNames {
  let name = "matrix";
  let summary = "row-major matrices in memory and in 2-D scalable vectors";
  let description = [{
    Sizes and strides count elements and are run-time values. A stride is the distance
    from one row to the next. A size of zero or less means no rows or no columns. No op
    touches memory outside the rows and columns that it is given, and what an op writes
    must not overlap itself or what the op reads.
  }];
}

//===-- Types and attributes --------------------------------------------------------===//

def MatrixElement
    : TgPredicate<(args type:$self), (eq $self, (or I8, I16, I32, I64, F16, BF16, F32, F64))>;

// The type in which products of `factor` are summed.
def MatrixSumOf : TgPredicate<(args type:$self, type:$factor),
                              (cond (eq $factor, (or F16, BF16, F32)), (eq $self, F32),
                                    (eq $factor, F64), (eq $self, F64),
                                    (eq $factor, I8), (eq $self, I32),
                                    (eq $factor, I16), (eq $self, I64))>,
                  Described<"the type of the sums of $factor">;

// A number of `element`s that is a whole number of 128-bit units.
def WholeTiles
    : TgPredicate<(args AttrI32:$self, type:$element),
                  (and (ge $self, 1), (ge (div (mul $self, (BitWidthOf $element)), 128), 1))>,
      Described<"a count of $element that fills a whole number of 128-bit units">;

def Vector2DType : DialectType<MatrixDialect, "vector">,
                   Described<"a matrix.vector of $element, with $rows rows and $columns columns"> {
  let summary = "a vector of `vscale * rows` by `vscale * columns` elements";
  let description = [{
    Each side is a whole number of tiles. A tile is square, with a side of `vscale * 128`
    bits, so `target("matrix.vector", float, 8, 4)` is two tiles high and one wide.
  }];
  let typeArguments = (args MatrixElement:$element,
                            (AttrI32 (WholeTiles $element)):$rows,
                            (AttrI32 (WholeTiles $element)):$columns);
}

def OneTile : TgPredicate<(args type:$self),
                          (and (Vector2DType $self, $element, $side, $side),
                               (div $side, 128, (BitWidthOf $element)))>,
              Locals<["element", "side"]>,
              Described<"a matrix.vector of exactly one tile">;

def BothSigned : EnumCase<"Signed", 0, "both factors are signed, or floating-point">;
def BothUnsigned : EnumCase<"Unsigned", 1, "both factors are unsigned">;
def SignedByUnsigned : EnumCase<"SignedUnsigned", 2, "only the left factor is signed">;
def UnsignedBySigned : EnumCase<"UnsignedSigned", 3, "only the right factor is signed">;
def Signedness : Enum<[BothSigned, BothUnsigned, SignedByUnsigned, UnsignedBySigned]> {
  let summary = "how integer factors are widened";
}

def SignednessFor : TgPredicate<(args AttrI32:$self, type:$factor),
                                (or (IntegerType $factor, any), (eq $self, BothSigned))>,
                    Described<"Signed, unless $factor is an integer">;

class MatrixOp<string mnemonic, list<dag> effects>
    : Op<MatrixDialect, mnemonic, [Memory<effects>, NoUnwind, WillReturn]> {
  let results = (outs);
}

//===-- Matrices in memory ----------------------------------------------------------===//

def MatmulOp : MatrixOp<"matmul", [(readwrite ArgMem)]>, OverloadedOn<["factor"]> {
  let summary = "multiply two matrices";
  let description = [{
    Sets the `m` by `n` matrix `c` to `a * b`, or adds that to it if `accumulate` is set.
    `a` is `m` by `k` and `b` is `k` by `n`, both of `factor`. The elements of `c` are
    `float` for `half`, `bfloat` and `float`; `double` for `double`; `i32` for `i8`; and
    `i64` for `i16`. Integer sums wrap. Products may be summed in any order.

    ```llvm
    call void @matrix.matmul.f32(float poison, i64 %m, i64 %n, i64 %k, ptr %a, i64 %k, ptr %b, i64 %n, ptr %c, i64 %n, i1 false, i32 0)
    ```
  }];
  let arguments = (ins (type (or I8, I16, F16, BF16, F32, F64)):$factor,
                       I64:$m,
                       I64:$n,
                       I64:$k,
                       Ptr:$a,
                       I64:$a_stride,
                       Ptr:$b,
                       I64:$b_stride,
                       Ptr:$c,
                       I64:$c_stride,
                       (default AttrI1, 0):$accumulate,
                       (default Signedness, BothSigned):$signedness);
  let verifier = [(SignednessFor $signedness, $factor)];
}

def TransposeOp : MatrixOp<"transpose", [(readwrite ArgMem)]> {
  let summary = "copy a matrix, turning its rows into columns";
  let description = [{
    `source` is `rows` by `columns`, so `destination` is `columns` by `rows`.

    ```llvm
    call void @matrix.transpose.f32(float poison, ptr %a, i64 %n, i64 %m, i64 %n, ptr %t, i64 %m)
    ```
  }];
  let arguments = (ins (type MatrixElement):$element,
                       Ptr:$source,
                       I64:$source_stride,
                       I64:$rows,
                       I64:$columns,
                       Ptr:$destination,
                       I64:$destination_stride);
}

def FillOp : MatrixOp<"fill", [(write ArgMem)]> {
  let summary = "set every element of a matrix to one value";
  let description = [{
    The type of `value` is the matrix's element type.

    ```llvm
    call void @matrix.fill.f32(float 1.0, ptr %a, i64 %n, i64 %m, i64 %n)
    ```
  }];
  let arguments = (ins MatrixElement:$value,
                       Ptr:$destination,
                       I64:$stride,
                       I64:$rows,
                       I64:$columns);
}

def PrintOp : MatrixOp<"print", [(read ArgMem), (readwrite InaccessibleMem)]> {
  let summary = "print a matrix on standard output";
  let description = [{
    Each row is one line, with a space between elements. Integers print as signed.

    ```llvm
    call void @matrix.print.f32(float poison, ptr %a, i64 %n, i64 %m, i64 %n)
    ```
  }];
  let arguments = (ins (type MatrixElement):$element,
                       Ptr:$source,
                       I64:$stride,
                       I64:$rows,
                       I64:$columns);
}

def PackOp : MatrixOp<"pack", [(readwrite ArgMem)]> {
  let summary = "lay one band of a matrix out as the left factors of outer products";
  let description = [{
    A band is as high as a tile of sums. Each vector written to `destination` is one
    column of the band, or for a `factor` narrower than its sum, the two or four columns
    that one outer product takes, with zero for those past `columns`. The lanes of rows
    past `rows` are unspecified. `destination` needs room for a whole number of tiles, all
    of which may be written.

    ```llvm
    call void @matrix.pack.f32(float poison, ptr %a, i64 %k, i64 %m, i64 %k, ptr %panel)
    ```
  }];
  let arguments = (ins (type (or I8, I16, F16, BF16, F32, F64)):$factor,
                       Ptr:$source,
                       I64:$stride,
                       I64:$rows,
                       I64:$columns,
                       Ptr:$destination);
}

//===-- Vectors ---------------------------------------------------------------------===//

def SplatOp : MatrixOp<"splat", []>, OverloadedOn<["result"]> {
  let summary = "a 2-D vector with one value everywhere";
  let description = [{
    A splat of zero is the usual start of a sum of outer products.

    ```llvm
    %zero = call target("matrix.vector", float, 8, 8) @matrix.splat.tmatrix.vector_f32_8_8t(float 0.0)
    ```
  }];
  let arguments = (ins (eq $element):$value);
  let results = (outs (Vector2DType $element, any, any):$result);
  let defaultBuilderHasExplicitResultType = 1;
}

def ReadOp : MatrixOp<"read", [(read ArgMem)]>, OverloadedOn<["result"]> {
  let summary = "read a 2-D vector from a matrix";
  let description = [{
    Only the first `rows` rows and `columns` columns are read, and every other element is
    `padding`. Either count may exceed the vector's size. `poison` is the cheapest padding.

    ```llvm
    %v = call target("matrix.vector", float, 8, 8) @matrix.read.tmatrix.vector_f32_8_8t(ptr %a, i64 %n, i64 %m, i64 %n, float 0.0)
    ```
  }];
  let arguments = (ins Ptr:$source, I64:$stride, I64:$rows, I64:$columns, (eq $element):$padding);
  let results = (outs (Vector2DType $element, any, any):$result);
  let defaultBuilderHasExplicitResultType = 1;
}

def WriteOp : MatrixOp<"write", [(write ArgMem)]> {
  let summary = "write a 2-D vector to a matrix";
  let description = [{
    Only the first `rows` rows and `columns` columns are written. Either count may exceed
    the vector's size.

    ```llvm
    call void @matrix.write.tmatrix.vector_f32_8_8t(target("matrix.vector", float, 8, 8) %v, ptr %c, i64 %n, i64 %m, i64 %n)
    ```
  }];
  let arguments = (ins (Vector2DType any, any, any):$vector,
                       Ptr:$destination,
                       I64:$stride,
                       I64:$rows,
                       I64:$columns);
}

def ReadRowOp : MatrixOp<"read.row", [(read ArgMem)]>, OverloadedOn<["result"]> {
  let summary = "read a 1-D vector, padded with zeros";
  let description = [{
    Only the first `count` elements are read. The count may exceed the vector's length,
    which is a whole number of tile sides.

    ```llvm
    %row = call <vscale x 8 x float> @matrix.read.row.nxv8f32(ptr %b, i64 %n)
    ```
  }];
  let arguments = (ins Ptr:$source, I64:$count);
  let results = (outs (ScalableVectorType MatrixElement:$element, (WholeTiles $element)):$result);
  let defaultBuilderHasExplicitResultType = 1;
}

def ReadSliceOp : MatrixOp<"read.slice", [(read ArgMem)]> {
  let summary = "replace one row of a tile from memory";
  let description = [{
    Only the first `count` elements are read, and the rest of the row is zero. `index` is
    below the tile's side.

    ```llvm
    %w = call target("matrix.vector", float, 4, 4) @matrix.read.slice.tmatrix.vector_f32_4_4t(target("matrix.vector", float, 4, 4) %v, i32 %i, ptr %a, i64 %n)
    ```
  }];
  let arguments = (ins OneTile:$tile, I32:$index, Ptr:$source, I64:$count);
  let results = (outs (eq $tile):$result);
}

def WriteSliceOp : MatrixOp<"write.slice", [(write ArgMem)]> {
  let summary = "write one row of a tile";
  let description = [{
    Only the first `count` elements are written. `index` is below the tile's side.

    ```llvm
    call void @matrix.write.slice.tmatrix.vector_f32_4_4t(target("matrix.vector", float, 4, 4) %v, i32 %i, ptr %c, i64 %n)
    ```
  }];
  let arguments = (ins OneTile:$tile, I32:$index, Ptr:$destination, I64:$count);
}

def TransposedOp : MatrixOp<"transposed", []>, OverloadedOn<["vector"]> {
  let summary = "the transpose of a 2-D vector";
  let description = [{
    The result has as many rows as `vector` has columns.

    ```llvm
    %t = call target("matrix.vector", float, 4, 8) @matrix.transposed.tmatrix.vector_f32_8_4t(target("matrix.vector", float, 8, 4) %v)
    ```
  }];
  let arguments = (ins (Vector2DType $element, $rows, $columns):$vector);
  let results = (outs (Vector2DType $element, $columns, $rows):$result);
}

def OuterProductOp : MatrixOp<"outer.product", []>, OverloadedOn<["result", "lhs"]> {
  let summary = "add an outer product to a 2-D vector";
  let description = [{
    Element `i, j` of the result is that of `accumulator` plus `lhs[i] * rhs[j]`. The
    factor and sum types pair up as in `matrix.matmul`. Factors that are two or four times
    narrower than the sum come in groups of that many, and the dot product of group `i`
    of `lhs` and group `j` of `rhs` is added.

    ```llvm
    %sum = call target("matrix.vector", float, 8, 4) @matrix.outer.product.tmatrix.vector_f32_8_4t.nxv8f32(target("matrix.vector", float, 8, 4) %zero, <vscale x 8 x float> %x, <vscale x 4 x float> %y, i32 0)
    ```
  }];
  let arguments = (ins (Vector2DType $sum, $rows, $columns):$accumulator,
                       (ScalableVectorType $factor, (mul $rows, $ways)):$lhs,
                       (ScalableVectorType $factor, (mul $columns, $ways)):$rhs,
                       (default Signedness, BothSigned):$signedness);
  let results = (outs (eq $accumulator):$result);
  let verifier = [
    (MatrixSumOf $sum, $factor),
    (div $ways, (BitWidthOf $sum), (BitWidthOf $factor)),
    (SignednessFor $signedness, $factor)
  ];
}

include "matrix/Layers.td"

#endif
