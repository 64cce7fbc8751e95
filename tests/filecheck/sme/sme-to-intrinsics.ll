; RUN: dialectgen opt %s -p sme-to-intrinsics | FileCheck %s

%tile = type target("sme.tile", float)
%wide = type target("sme.tile", double)
%vector = type <vscale x 4 x float>
%mask = type <vscale x 4 x i1>

declare %tile @sme.zero.tsme.tile_f32t()
declare %wide @sme.zero.tsme.tile_f64t()
declare %tile @sme.outerproduct.tsme.tile_f32t(%tile, %vector, %vector, i32)
declare %tile @sme.load_tile_slice.tsme.tile_f32t(%tile, i32, ptr, %mask, i32)
declare void @sme.store_tile_slice.tsme.tile_f32t(%tile, i32, ptr, %mask, i32)
declare i64 @sme.streaming_vl(i32)

; Tiles 0 and 1 of float and tile 2 of double are cleared together. Tile 0 is used before
; it is cleared again.
; CHECK-LABEL: define void @zeros
; CHECK-NEXT: @llvm.aarch64.sme.zero(i32 55)
; CHECK-NEXT: @llvm.aarch64.sme.mopa.nxv4f32(i32 0, {{.*}} splat (i1 true), {{.*}} splat (i1 true),
; CHECK-NEXT: @llvm.aarch64.sme.mops.nxv4f32(i32 1,
; CHECK-NEXT: @llvm.aarch64.sme.zero(i32 17)
; CHECK-NEXT: ret void
define void @zeros(%vector %v) #0 {
  %a = call %tile @sme.zero.tsme.tile_f32t(), !sme.tile !0
  %a1 = call %tile @sme.outerproduct.tsme.tile_f32t(%tile %a, %vector %v, %vector %v, i32 0), !sme.tile !0
  %b = call %tile @sme.zero.tsme.tile_f32t(), !sme.tile !1
  %b1 = call %tile @sme.outerproduct.tsme.tile_f32t(%tile %b, %vector %v, %vector %v, i32 1), !sme.tile !1
  %c = call %wide @sme.zero.tsme.tile_f64t(), !sme.tile !2
  %d = call %tile @sme.zero.tsme.tile_f32t(), !sme.tile !0
  ret void
}

; Only a masked column is cleared first.
; CHECK-LABEL: define void @slices
; CHECK-NEXT: @llvm.aarch64.sme.zero(i32 68)
; CHECK-NEXT: @llvm.aarch64.sme.ld1w.horiz({{.*}} %m, ptr %p, i32 2, i32 %i)
; CHECK-NEXT: @llvm.aarch64.sme.ld1w.vert({{.*}} splat (i1 true), ptr %p, i32 2, i32 %i)
; CHECK-NEXT: @llvm.aarch64.sme.write.vert.nxv4f32(i32 2, i32 %i, {{.*}} zeroinitializer)
; CHECK-NEXT: @llvm.aarch64.sme.ld1w.vert({{.*}} %m, ptr %p, i32 2, i32 %i)
; CHECK-NEXT: @llvm.aarch64.sme.st1w.vert({{.*}} %m, ptr %p, i32 2, i32 %i)
define void @slices(ptr %p, i32 %i, %mask %m) #0 {
  %t = call %tile @sme.zero.tsme.tile_f32t(), !sme.tile !2
  %t1 = call %tile @sme.load_tile_slice.tsme.tile_f32t(%tile %t, i32 %i, ptr %p, %mask %m, i32 0), !sme.tile !2
  %t2 = call %tile @sme.load_tile_slice.tsme.tile_f32t(%tile %t1, i32 %i, ptr %p, %mask splat (i1 true), i32 1), !sme.tile !2
  %t3 = call %tile @sme.load_tile_slice.tsme.tile_f32t(%tile %t2, i32 %i, ptr %p, %mask %m, i32 1), !sme.tile !2
  call void @sme.store_tile_slice.tsme.tile_f32t(%tile %t3, i32 %i, ptr %p, %mask %m, i32 1)
  ret void
}

; Two ops on one slot share the swaps with tile 0.
; CHECK-LABEL: define void @spilled
; CHECK: %slot0 = alloca i8
; CHECK: @llvm.aarch64.sme.write.horiz.nxv16i8
; CHECK: @llvm.aarch64.sme.zero(i32 17)
; CHECK-NEXT: @llvm.aarch64.sme.mopa.nxv4f32(i32 0,
; CHECK: @llvm.aarch64.sme.write.horiz.nxv16i8
; CHECK-NOT: @llvm.aarch64.sme.write
; CHECK: ret void
define void @spilled(%vector %v) #0 {
  %t = call %tile @sme.zero.tsme.tile_f32t(), !sme.spill !0
  %t1 = call %tile @sme.outerproduct.tsme.tile_f32t(%tile %t, %vector %v, %vector %v, i32 0), !sme.spill !0
  ret void
}

; CHECK-LABEL: define i64 @outside_streaming_mode
; CHECK-NEXT: %[[DOUBLES:.*]] = call i64 @llvm.aarch64.sme.cntsd()
; CHECK-NEXT: mul i64 %[[DOUBLES]], 4
; CHECK-NOT: @sme.
define i64 @outside_streaming_mode() {
  %n = call i64 @sme.streaming_vl(i32 1)
  ret i64 %n
}

attributes #0 = { "aarch64_pstate_sm_enabled" "aarch64_inout_za" }

!0 = !{i32 0}
!1 = !{i32 1}
!2 = !{i32 2}
