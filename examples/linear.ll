; A fully connected layer: C = clamp(A * weights + bias, low, high), on dense row-major floats.
; A is m by k and the weights are k by n. Pack them once, and use them for any number of rows.
;
;   dialectgen compile examples/linear.ll --target sme2 --emit obj -o linear.o
;
; The last two constants of each op are a signedness and a format of weights, both the default.

%epilogue = type target("matrix.epilogue", float, float)

define i64 @linear_f32_packed_size(i64 %n, i64 %k) {
  %bytes = call i64 @matrix.weights.size.f32(float poison, i64 %n, i64 %k, i32 0, i32 0)
  ret i64 %bytes
}

define void @linear_f32_pack(i64 %n, i64 %k, ptr %weights, ptr %bias, ptr %packed) {
  call void @matrix.weights.pack.f32(float poison, i64 %n, i64 %k, ptr %weights, i64 %n,
                                     ptr %bias, i32 0, ptr %packed, i1 false, i32 0, i32 0)
  ret void
}

define void @linear_f32(i64 %m, i64 %n, i64 %k, ptr %a, ptr %packed, ptr %c, float %low, float %high) {
  %sums = call %epilogue @matrix.epilogue.f32(float poison)
  %clamped = call %epilogue @matrix.epilogue.clamp.tmatrix.epilogue_f32_f32t(%epilogue %sums, float %low, float %high)
  call void @matrix.linear.f32.tmatrix.epilogue_f32_f32t(
      float poison, i64 %m, i64 %n, i64 %k, ptr %a, i64 %k, ptr %packed, ptr %c, i64 %n,
      %epilogue %clamped, i32 0, i32 0)
  ret void
}

declare i64 @matrix.weights.size.f32(float, i64, i64, i32, i32)
declare void @matrix.weights.pack.f32(float, i64, i64, ptr, i64, ptr, i32, ptr, i1, i32, i32)
declare %epilogue @matrix.epilogue.f32(float)
declare %epilogue @matrix.epilogue.clamp.tmatrix.epilogue_f32_f32t(%epilogue, float, float)
declare void @matrix.linear.f32.tmatrix.epilogue_f32_f32t(float, i64, i64, i64, ptr, i64, ptr, ptr, i64, %epilogue, i32, i32)
