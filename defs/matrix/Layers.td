// The part of matrix.td that layers of a network and blocked linear algebra need.
// See docs/layers.md.

//===-- Epilogues -------------------------------------------------------------------===//

def EpilogueType
    : DialectType<MatrixDialect, "epilogue">, Described<"a matrix.epilogue from $sum to $element"> {
  let summary = "what is done to each finished `sum` of a product, to make an `element` of `c`";
  let description = [{
    It exists only while compiling. It is a chain of ops that starts with `matrix.epilogue`
    and ends in a product, and cannot pass through memory, a call, a `phi` or a `select`.
    Memory that it names is read when the product runs.
  }];
  let typeArguments = (args (or I32, I64, F32, F64):$sum, MatrixElement:$element);
}

def AlongColumns : EnumCase<"Columns", 0, "there is a value for each column">;
def AlongRows : EnumCase<"Rows", 1, "there is a value for each row">;
def Axis : Enum<[AlongColumns, AlongRows]> { let summary = "what an array of values runs along"; }

defvar LayerAbbreviations = [
  ["$FLOATS", "target(\"matrix.epilogue\", float, float)"],
  ["$floats", "tmatrix.epilogue_f32_f32t"],
  ["$INTS", "target(\"matrix.epilogue\", i32, i32)"],
  ["$ints", "tmatrix.epilogue_i32_i32t"]
];

// `returns` and `rest` stand before and after the op's name in its example.
class LayerOp<string stem, list<dag> effects, string summary_, string text, string returns,
              string rest>
    : MatrixOp<stem, effects> {
  let summary = summary_;
  defvar call = !foldl("call " # returns # " @matrix." # stem # rest, LayerAbbreviations, line,
                       short, !subst(short[0], short[1], line));
  let description = text # "\n\n```llvm\n" # !if(!eq(returns, "void"), "", "%r = ") # call
                    # "\n```";
}

def EpilogueOp : LayerOp<"epilogue", [], "start an epilogue", "It leaves each sum as it is.",
                         "$FLOATS", ".f32(float poison)">,
                 OverloadedOn<["sum"]> {
  let arguments = (ins (type (or I32, I64, F32, F64)):$sum);
  let results = (outs (EpilogueType $sum, $sum):$result);
}

def EpilogueStep : OpClass<MatrixDialect> {
  let summary = "an op that adds a step to the end of an epilogue";
  let arguments = (ins (EpilogueType $sum, $current):$previous);
}

class EpilogueStepOp<string step, string summary, string text, string returns, string rest,
                     list<string> suffixes = []>
    : LayerOp<"epilogue." # step, [], summary, text, returns, rest>,
      OverloadedOn<!listconcat(["previous"], suffixes)> {
  let superclass = EpilogueStep;
  let results = (outs (eq $previous):$result);
}

foreach step = [["Add", "add a value to", "a bias"], ["Multiply", "scale", "a scale"]] in
  def Epilogue # step[0] # Op
      : EpilogueStepOp<!tolower(step[0]), step[1] # " each column or each row",
                       "`values` holds " # step[2]
                         # " for each, of the epilogue's current element type.",
                       "$FLOATS", ".$floats($FLOATS %e, ptr %values, i32 0)"> {
    let arguments = (ins superclass, Ptr:$values, (default Axis, AlongColumns):$axis);
  }

def EpilogueClampOp : EpilogueStepOp<
    "clamp", "keep each element between two bounds",
    "Integers are signed. A NaN stays a NaN, and `high` wins if it is below `low`.", "$FLOATS",
    ".$floats($FLOATS %e, float 0.0, float 6.0)"> {
  let arguments = (ins superclass, (eq $current):$low, (eq $current):$high);
}

def EpilogueConvertOp : EpilogueStepOp<
    "convert", "convert each element",
    "Integers are signed, and wrap when narrowed. A float is rounded to the nearest float, "
      # "or toward zero to an integer, which saturates.",
    "target(\"matrix.epilogue\", float, half)", ".$floats.f16($FLOATS %e, half poison)",
    ["element"]> {
  let arguments = (ins superclass, (type MatrixElement):$element);
  let results = (outs (EpilogueType $sum, $element):$result);
}

def EpilogueRequantizeOp : EpilogueStepOp<
    "requantize", "scale `i32` sums down to bytes",
    "A sum is converted to `float`, multiplied by its column's `float` in `scales`, and rounded "
      # "to the nearest integer, a tie to the even one. `zero_point` is added, and the result "
      # "is clamped to between `low` and `high`. Those three lie between -128 and 255, so "
      # "the bytes may be signed or unsigned.",
    "target(\"matrix.epilogue\", i32, i8)",
    ".$ints($INTS %e, ptr %scales, i32 %zero_point, i32 -128, i32 127)"> {
  let arguments = (ins superclass, Ptr:$scales, I32:$zero_point, I32:$low, I32:$high);
  let results = (outs (EpilogueType $sum, I8):$result);
  let verifier = [(eq $current, I32)];
}

def EpilogueApplyOp : EpilogueStepOp<
    "apply", "pass each element through a function",
    "`scalar` is a function of this module that takes one element and returns an `element`. It "
      # "is inlined and runs on whole vectors, so it must be arithmetic without branches.",
    "$FLOATS", ".$floats.f32($FLOATS %e, ptr @activation, float poison)", ["element"]> {
  let arguments = (ins superclass, Ptr:$scalar, (type MatrixElement):$element);
  let results = (outs (EpilogueType $sum, $element):$result);
}

//===-- General products ------------------------------------------------------------===//

defvar LayerFactor = (type (or I8, I16, F16, BF16, F32, F64));
// An epilogue's arrays are not among the product's arguments.
defvar ProductEffects = [(read), (readwrite ArgMem)];
defvar GemmOperands = (ins LayerFactor:$factor,
                           I64:$m,
                           I64:$n,
                           I64:$k,
                           Ptr:$a,
                           I64:$a_stride,
                           Ptr:$b,
                           I64:$b_stride,
                           Ptr:$c,
                           I64:$c_stride,
                           (or I32, I64, F32, F64):$alpha,
                           (eq $alpha):$beta,
                           (EpilogueType $alpha, any):$epilogue);
defvar GemmAttributes = (ins (default AttrI1, 0):$transpose_a,
                             (default AttrI1, 0):$transpose_b,
                             (default Signedness, BothSigned):$signedness);
defvar ExGemm = ".f32.$floats(float poison, i64 %m, i64 %m, i64 %k, ptr %l, i64 %k, ptr %l, "
                # "i64 %k, ptr %c, i64 %m, float -1.0, float 1.0, $FLOATS %e, ";

let verifier = [(MatrixSumOf $alpha, $factor), (SignednessFor $signedness, $factor)] in {
  def GemmOp : LayerOp<
      "gemm", ProductEffects, "multiply, scale and add matrices",
      "Sets the `m` by `n` matrix `c` to the epilogue of `alpha * a * b + beta * c`, which is "
        # "computed in the type of the sums. With `transpose_a`, memory holds `a` as `k` by "
        # "`m`; with `transpose_b`, it holds `b` as `n` by `k`. If `beta` is zero, what `c` "
        # "held does not matter.",
      "void", ExGemm # "i1 false, i1 true, i32 0)">,
               OverloadedOn<["factor", "epilogue"]> {
    let arguments = !con(GemmOperands, GemmAttributes);
  }

  def BatchedGemmOp : LayerOp<
      "gemm.batched", ProductEffects, "run `matrix.gemm` several times",
      "After each of `count` products, `a`, `b` and `c` move on by their steps, which count "
        # "elements. A step of zero shares a factor. All share the epilogue's arrays.",
      "void", ExGemm # "i64 %count, i64 %step, i64 %step, i64 %size, i1 false, i1 true, i32 0)">,
                      OverloadedOn<["factor", "epilogue"]> {
    let arguments = !con(GemmOperands, (ins I64:$count, I64:$a_step, I64:$b_step, I64:$c_step),
                         GemmAttributes);
  }
}

//===-- Packed weights --------------------------------------------------------------===//

def WholeWeights : EnumCase<"Whole", 0, "each is as wide as the other factor">;
def NibbleWeights : EnumCase<"Nibbles", 1, "each is a signed 4-bit number, against `i8`">;
def WeightFormat : Enum<[WholeWeights, NibbleWeights]> {
  let summary = "how wide packed weights are";
}

def WeightFormatFor
    : TgPredicate<(args AttrI32:$self, type:$factor, AttrI32:$signedness),
                  (or (eq $self, WholeWeights),
                      (and (eq $factor, I8), (eq $signedness, (or BothSigned, UnsignedBySigned))))>,
      Described<"Whole, unless $factor is i8 and the weights are signed">;

defvar WeightAttributes = (ins (default Signedness, BothSigned):$signedness,
                               (default WeightFormat, WholeWeights):$format);
defvar WeightChecks = [
  (SignednessFor $signedness, $factor),
  (WeightFormatFor $format, $factor, $signedness)
];

def WeightsSizeOp : LayerOp<"weights.size", [], "count the bytes of packed weights",
                            "The weights are `k` by `n`, and the count includes their bias.", "i64",
                            ".f32(float poison, i64 %n, i64 %k, i32 0, i32 0)">,
                    OverloadedOn<["factor"]> {
  let arguments = !con((ins LayerFactor:$factor, I64:$n, I64:$k), WeightAttributes);
  let results = (outs I64:$result);
  let verifier = WeightChecks;
}

def PackWeightsOp : LayerOp<
    "weights.pack", [(readwrite ArgMem)], "lay weights and their bias out for products",
    "`source` is `k` by `n`, or `n` by `k` if `transposed`. For `Nibbles` it has a byte for each "
      # "weight, of which the low four bits count. `bias` is null, or has a sum for each of "
      # "the `n` columns. Integer products will take `zero_point` off each element of their "
      # "left factor; floats ignore it. `packed` must be aligned like a sum. Its layout "
      # "depends on the target and on the streaming vector length.",
    "void",
    ".f32(float poison, i64 %n, i64 %k, ptr %weights, i64 %n, ptr %bias, i32 0, "
      # "ptr %packed, i1 false, i32 0, i32 0)">,
                    OverloadedOn<["factor"]> {
  let arguments = !con((ins LayerFactor:$factor,
                            I64:$n,
                            I64:$k,
                            Ptr:$source,
                            I64:$stride,
                            Ptr:$bias,
                            I32:$zero_point,
                            Ptr:$packed,
                            (default AttrI1, 0):$transposed),
                       WeightAttributes);
  let verifier = WeightChecks;
}

def LinearOp : LayerOp<
    "linear", ProductEffects, "multiply by packed weights",
    "Sets the `m` by `n` matrix `c` to the epilogue of `a * weights + bias`. The weights must "
      # "have been packed with the same `factor`, `n`, `k`, `signedness` and `format`. With "
      # "`Nibbles`, each sum must fit in 28 bits.",
    "void",
    ".f32.$floats(float poison, i64 %m, i64 %n, i64 %k, ptr %a, i64 %k, ptr %packed, "
      # "ptr %c, i64 %n, $FLOATS %e, i32 0, i32 0)">,
               OverloadedOn<["factor", "epilogue"]> {
  let arguments = !con((ins LayerFactor:$factor,
                            I64:$m,
                            I64:$n,
                            I64:$k,
                            Ptr:$a,
                            I64:$a_stride,
                            Ptr:$weights,
                            Ptr:$c,
                            I64:$c_stride,
                            (EpilogueType (MatrixSumOf $factor), any):$epilogue),
                       WeightAttributes);
  let verifier = WeightChecks;
}

def Conv2DOp : LayerOp<
    "conv2d", ProductEffects, "slide a window of packed weights over an image",
    "`image` is dense, and indexed by row, column and channel; so is `output`, with `filters` "
      # "channels. The weights are indexed by the window's row, its column, the channel and "
      # "the filter, and were packed as a matrix with `filters` columns. The window of output "
      # "pixel `y, x` starts at `y * stride_y - top, x * stride_x - left`, and whatever lies "
      # "outside the image is zero. A stride below 1 counts as 1. No side, stride or padding "
      # "may reach 2^30. The epilogue sees a row for each pixel.",
    "void",
    ".f32.$floats(float poison, ptr %image, i64 %h, i64 %w, i64 %channels, ptr %packed, "
      # "i64 3, i64 3, i64 %filters, i64 1, i64 1, i64 1, i64 1, ptr %output, i64 %h, i64 %w, "
      # "$FLOATS %e)">,
               OverloadedOn<["factor", "epilogue"]> {
  let arguments = (ins (type (or F32, F64)):$factor,
                       Ptr:$image,
                       I64:$height,
                       I64:$width,
                       I64:$channels,
                       Ptr:$weights,
                       I64:$window_height,
                       I64:$window_width,
                       I64:$filters,
                       I64:$stride_y,
                       I64:$stride_x,
                       I64:$top,
                       I64:$left,
                       Ptr:$output,
                       I64:$output_height,
                       I64:$output_width,
                       (EpilogueType $factor, any):$epilogue);
}
