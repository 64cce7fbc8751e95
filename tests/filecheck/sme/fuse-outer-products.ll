; RUN: dialectgen opt %s -p fuse-outer-products | FileCheck %s --check-prefixes=CHECK,SME
; RUN: dialectgen opt %s -p fuse-outer-products{sme2} | FileCheck %s --check-prefixes=CHECK,SME2

%ftile = type target("sme.tile", float)
%itile = type target("sme.tile", i32)
%floats = type <vscale x 4 x float>
%ints = type <vscale x 4 x i32>
%halves = type <vscale x 4 x half>
%mask = type <vscale x 4 x i1>

declare %ftile @sme.outerproduct.tsme.tile_f32t(%ftile, %floats, %floats, i32)
declare %ftile @sme.outerproduct.masked.tsme.tile_f32t(%ftile, %floats, %floats, %mask, %mask, i32)
declare %itile @sme.outerproduct.tsme.tile_i32t(%itile, %ints, %ints, i32)
declare void @use(%ftile)

; CHECK-LABEL: define {{.*}}two_halves
; CHECK-NOT: fpext
; CHECK: interleave2.nxv8f16({{.*}} %a, {{.*}} %b)
; CHECK: interleave2.nxv8f16({{.*}} %b, {{.*}} %a)
; CHECK: @sme.fmops_2way.{{.*}} %t, {{.*}} splat (i1 true), {{.*}} splat (i1 true))
; CHECK-NEXT: ret
define %ftile @two_halves(%ftile %t, %halves %a, %halves %b) {
  %x = fpext %halves %a to %floats
  %y = fpext %halves %b to %floats
  %t1 = call %ftile @sme.outerproduct.tsme.tile_f32t(%ftile %t, %floats %x, %floats %y, i32 1)
  %t2 = call %ftile @sme.outerproduct.tsme.tile_f32t(%ftile %t1, %floats %y, %floats %x, i32 1)
  ret %ftile %t2
}

; CHECK-LABEL: define {{.*}}kinds_differ
; CHECK-NOT: 2way
define %ftile @kinds_differ(%ftile %t, %halves %a) {
  %x = fpext %halves %a to %floats
  %t1 = call %ftile @sme.outerproduct.tsme.tile_f32t(%ftile %t, %floats %x, %floats %x, i32 0)
  %t2 = call %ftile @sme.outerproduct.tsme.tile_f32t(%ftile %t1, %floats %x, %floats %x, i32 1)
  ret %ftile %t2
}

; CHECK-LABEL: define {{.*}}partial_sum_is_used
; CHECK-NOT: 2way
define %ftile @partial_sum_is_used(%ftile %t, %halves %a) {
  %x = fpext %halves %a to %floats
  %t1 = call %ftile @sme.outerproduct.tsme.tile_f32t(%ftile %t, %floats %x, %floats %x, i32 0)
  %t2 = call %ftile @sme.outerproduct.tsme.tile_f32t(%ftile %t1, %floats %x, %floats %x, i32 0)
  call void @use(%ftile %t1)
  ret %ftile %t2
}

; Fused, an inactive lane of one product could meet an infinity.
; CHECK-LABEL: define {{.*}}float_masks_differ
; CHECK-NOT: 2way
define %ftile @float_masks_differ(%ftile %t, %halves %a, %mask %m, %mask %n) {
  %x = fpext %halves %a to %floats
  %t1 = call %ftile @sme.outerproduct.masked.tsme.tile_f32t(%ftile %t, %floats %x, %floats %x, %mask %m, %mask %m, i32 0)
  %t2 = call %ftile @sme.outerproduct.masked.tsme.tile_f32t(%ftile %t1, %floats %x, %floats %x, %mask %n, %mask %m, i32 0)
  ret %ftile %t2
}

; CHECK-LABEL: define {{.*}}five_bytes
; CHECK: @sme.sumopa_4way
; CHECK: interleave2{{.*}} %a, {{.*}} zeroinitializer)
; CHECK: @sme.sumopa_4way
; CHECK-NEXT: ret
define %itile @five_bytes(%itile %t, <vscale x 4 x i8> %a) {
  %s = sext <vscale x 4 x i8> %a to %ints
  %u = zext <vscale x 4 x i8> %a to %ints
  %t1 = call %itile @sme.outerproduct.tsme.tile_i32t(%itile %t, %ints %s, %ints %u, i32 0)
  %t2 = call %itile @sme.outerproduct.tsme.tile_i32t(%itile %t1, %ints %s, %ints %u, i32 0)
  %t3 = call %itile @sme.outerproduct.tsme.tile_i32t(%itile %t2, %ints %s, %ints %u, i32 0)
  %t4 = call %itile @sme.outerproduct.tsme.tile_i32t(%itile %t3, %ints %s, %ints %u, i32 0)
  %t5 = call %itile @sme.outerproduct.tsme.tile_i32t(%itile %t4, %ints %s, %ints %u, i32 0)
  ret %itile %t5
}

; CHECK-LABEL: define {{.*}}two_shorts
; SME-NOT: 2way
; SME2: @sme.umopa_2way
; CHECK: ret
define %itile @two_shorts(%itile %t, <vscale x 4 x i16> %a) {
  %u = zext <vscale x 4 x i16> %a to %ints
  %t1 = call %itile @sme.outerproduct.tsme.tile_i32t(%itile %t, %ints %u, %ints %u, i32 0)
  %t2 = call %itile @sme.outerproduct.tsme.tile_i32t(%itile %t1, %ints %u, %ints %u, i32 0)
  ret %itile %t2
}
