; RUN: dialectgen opt %s -p tiles-to-loops | FileCheck %s --check-prefixes=CHECK,ROWS
; RUN: dialectgen opt %s -p tiles-to-loops{half-products} | FileCheck %s --check-prefixes=CHECK,HALF

%tile = type target("sme.tile", double)
%htile = type target("sme.tile", half)

declare %tile @sme.tile_load.tsme.tile_f64t(ptr, i64, i32)
declare %tile @sme.tile_load.masked.tsme.tile_f64t(ptr, i64, i64, i64, double, i32)
declare void @sme.tile_store.masked.tsme.tile_f64t(%tile, ptr, i64, i64, i64, i32)
declare %htile @sme.outerproduct.tsme.tile_f16t(%htile, <vscale x 8 x half>, <vscale x 8 x half>, i32)

; A side is always even, so there is no loop for a remainder.
; CHECK-LABEL: define {{.*}}@whole
; CHECK: @sme.get_tile
; CHECK: @sme.load_tile_slice{{.*}} splat (i1 true), i32 1)
; CHECK-NOT: mul
; CHECK: @sme.load_tile_slice{{.*}} splat (i1 true), i32 1)
; CHECK-NOT: @sme.load_tile_slice
define %tile @whole(ptr %p, i64 %stride) {
  %t = call %tile @sme.tile_load.tsme.tile_f64t(ptr %p, i64 %stride, i32 1)
  ret %tile %t
}

; CHECK-LABEL: define {{.*}}@zero_padding
; CHECK: @sme.zero
; CHECK-NOT: @sme.insert_tile_slice
define %tile @zero_padding(ptr %p, i64 %n) {
  %t = call %tile @sme.tile_load.masked.tsme.tile_f64t(ptr %p, i64 %n, i64 %n, i64 %n, double 0.0, i32 0)
  ret %tile %t
}

; CHECK-LABEL: define {{.*}}@no_padding
; CHECK-NOT: @sme.zero
; CHECK-NOT: @sme.insert_tile_slice
define %tile @no_padding(ptr %p, i64 %n) {
  %t = call %tile @sme.tile_load.masked.tsme.tile_f64t(ptr %p, i64 %n, i64 %n, i64 %n, double poison, i32 0)
  ret %tile %t
}

; CHECK-LABEL: define {{.*}}@negative_zero_padding
; CHECK: @sme.insert_tile_slice{{.*}}, i32 0)
; CHECK: @sme.insert_tile_slice{{.*}}, i32 1)
define %tile @negative_zero_padding(ptr %p, i64 %n) {
  %t = call %tile @sme.tile_load.masked.tsme.tile_f64t(ptr %p, i64 %n, i64 %n, i64 %n, double -0.0, i32 0)
  ret %tile %t
}

; CHECK-LABEL: define {{.*}}@corner
; CHECK: @llvm.get.active.lane.mask.nxv2i1
; CHECK-COUNT-3: @sme.store_tile_slice
; CHECK-NOT: @sme.store_tile_slice
define void @corner(%tile %t, ptr %p, i64 %n) {
  call void @sme.tile_store.masked.tsme.tile_f64t(%tile %t, ptr %p, i64 %n, i64 %n, i64 %n, i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@halves
; ROWS: @sme.extract_tile_slice
; ROWS: @llvm.fma.nxv8f16
; ROWS: @sme.insert_tile_slice
; HALF-NEXT: @sme.outerproduct
define %htile @halves(%htile %t, <vscale x 8 x half> %v) {
  %r = call %htile @sme.outerproduct.tsme.tile_f16t(%htile %t, <vscale x 8 x half> %v, <vscale x 8 x half> %v, i32 0)
  ret %htile %r
}
