; RUN: dialectgen opt %s -p split-vectors | FileCheck %s --check-prefix=SPLIT
; RUN: dialectgen opt %s -p split-vectors,matrix-to-sme | FileCheck %s --check-prefix=SME

%tall = type target("matrix.vector", float, 8, 4)

; SPLIT-COUNT-2: call {{.*}}@matrix.outer.product.tmatrix.vector_f32_4_4t
; SPLIT-NOT: call {{.*}}@matrix.outer.product

; SME: call {{.*}}@sme.zero
; SME-COUNT-2: call {{.*}}@sme.outerproduct
; SME-COUNT-2: call void @sme.tile_store.masked
; SME-NOT: @matrix.
define void @outer(<vscale x 8 x float> %x, <vscale x 4 x float> %y, ptr %c, i64 %m, i64 %n) {
  %zero = call %tall @matrix.splat.tmatrix.vector_f32_8_4t(float 0.0)
  %sum = call %tall @matrix.outer.product.tmatrix.vector_f32_8_4t.nxv8f32(%tall %zero, <vscale x 8 x float> %x, <vscale x 4 x float> %y, i32 0)
  call void @matrix.write.tmatrix.vector_f32_8_4t(%tall %sum, ptr %c, i64 %n, i64 %m, i64 %n)
  ret void
}

declare %tall @matrix.splat.tmatrix.vector_f32_8_4t(float)
declare %tall @matrix.outer.product.tmatrix.vector_f32_8_4t.nxv8f32(%tall, <vscale x 8 x float>, <vscale x 4 x float>, i32)
declare void @matrix.write.tmatrix.vector_f32_8_4t(%tall, ptr, i64, i64, i64)
