; RUN: dialectgen opt %s -p tile-matmul | FileCheck %s

; A is packed, and each band of the main block is two tiles wide.
; CHECK-NOT: @matrix.matmul
; CHECK: call void @matrix.pack.f32
; CHECK: call {{.*}}@matrix.outer.product.tmatrix.vector_f32_4_8t
; CHECK: call void @matrix.write.tmatrix.vector_f32_4_8t
; CHECK-NOT: @matrix.matmul
define void @square(i64 %n, ptr %a, ptr %b, ptr %c) {
  call void @matrix.matmul.f32(float poison, i64 %n, i64 %n, i64 %n, ptr %a, i64 %n, ptr %b, i64 %n, ptr %c, i64 %n, i1 false, i32 0)
  ret void
}

declare void @matrix.matmul.f32(float, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)
