; RUN: dialectgen opt %s -p tile-matmul | FileCheck %s
; RUN: dialectgen opt %s -p 'lower-to-sme{za=shared}' | FileCheck %s --check-prefix SHARED

; A product that has no like is expanded where it stands.
; CHECK: define void @square
; CHECK-NOT: @matrix.matmul
; CHECK: call {{.*}}@sme.load_tile_slice
; CHECK: call {{.*}}@sme.outerproduct
; CHECK: call void @sme.store_tile_slice
define void @square(i64 %n, ptr %a, ptr %b, ptr %c) {
  call void @matrix.matmul.f64(double poison, i64 %n, i64 %n, i64 %n, ptr %a, i64 %n, ptr %b, i64 %n, ptr %c, i64 %n, i1 false, i32 0)
  ret void
}

; Products of one kind share a kernel, which takes only the operands that they differ in.
; Their function gets the attributes that it would have had with the loops in it.
; CHECK: define void @twice
; CHECK-NEXT: call void @sme.matmul.float(i64 %n, ptr %a, ptr %b, ptr %c)
; CHECK-NEXT: call void @sme.matmul.float(i64 %n, ptr %b, ptr %a, ptr %c)
; CHECK-NOT: @matrix.matmul
; SHARED: define void @twice({{.*}}) #[[TWICE:[0-9]+]]
; SHARED: attributes #[[TWICE]] = {{.*}}"aarch64_inout_za" "aarch64_pstate_sm_body"
define void @twice(i64 %n, ptr %a, ptr %b, ptr %c) {
  call void @matrix.matmul.f32(float poison, i64 %n, i64 %n, i64 8, ptr %a, i64 8, ptr %b, i64 %n, ptr %c, i64 %n, i1 true, i32 0)
  call void @matrix.matmul.f32(float poison, i64 %n, i64 %n, i64 8, ptr %b, i64 8, ptr %a, i64 %n, ptr %c, i64 %n, i1 true, i32 0)
  ret void
}

declare void @matrix.matmul.f32(float, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)
declare void @matrix.matmul.f64(double, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)
