; The outer product of two vectors of 64 ones, as a matmul with k = 1. It prints the
; last element of the 64 by 64 result, which is 1.
;
;   dialectgen run examples/ger.ll

declare void @matrix.fill.f32(float, ptr, i64, i64, i64)
declare void @matrix.matmul.f32(float, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)
declare void @matrix.print.f32(float, ptr, i64, i64, i64)

define i32 @main() {
  %x = alloca [64 x float]
  %y = alloca [64 x float]
  %product = alloca [64 x [64 x float]]

  ; A column and a row. The operands after the address are stride, rows and columns.
  call void @matrix.fill.f32(float 1.0, ptr %x, i64 1, i64 64, i64 1)
  call void @matrix.fill.f32(float 1.0, ptr %y, i64 64, i64 1, i64 64)
  call void @matrix.matmul.f32(float poison, i64 64, i64 64, i64 1,
                               ptr %x, i64 1, ptr %y, i64 64, ptr %product, i64 64, i1 false, i32 0)

  %last = getelementptr [64 x float], ptr %product, i64 63, i64 63
  call void @matrix.print.f32(float poison, ptr %last, i64 64, i64 1, i64 1)
  ret i32 0
}
