; RUN: dialectgen opt %s -p 'sme-to-intrinsics{sme2=true}' | FileCheck %s
; RUN: dialectgen opt %s -p sme-to-intrinsics | FileCheck %s --check-prefix SME

; SME-NOT: vg4

%f32 = type target("sme.tile", float)
%f64 = type target("sme.tile", double)
%f32.row = type <vscale x 4 x float>
%f64.row = type <vscale x 2 x double>

declare %f32 @sme.zero.tsme.tile_f32t()
declare %f64 @sme.zero.tsme.tile_f64t()
declare %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32, i32, i32)
declare %f64 @sme.insert_tile_slice.tsme.tile_f64t(%f64, i32, %f64.row, i32)

; CHECK-LABEL: define void @reads
; CHECK: %[[ROWS:.*]] = mul i32 %first, 4
; CHECK-NEXT: %[[ROW:.*]] = add i32 %[[ROWS]], 4
; CHECK-NEXT: %[[ALL:.*]] = call {{.*}}read.hor.vg4.nxv16i8(i32 0, i32 %[[ROW]])
; CHECK: %[[BYTES:.*]] = extractvalue {{.*}} %[[ALL]], 2
; CHECK-NEXT: %[[THIRD:.*]] = bitcast {{.*}} %[[BYTES]] to
; CHECK: store {{.*}} %[[THIRD]],
define void @reads(i32 %first, ptr %out, %f32.row %v) #0 {
  %i = add i32 %first, 1
  %t0 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !0
  %t1 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !1
  %t2 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !2
  %t3 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !3
  %r0 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t0, i32 %i, i32 0)
  %r1 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t1, i32 %i, i32 0)
  %r2 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t2, i32 %i, i32 0)
  %r3 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t3, i32 %i, i32 0)
  store %f32.row %r2, ptr %out
  ret void
}

; CHECK-LABEL: define void @writes
; CHECK: %[[ROWS:.*]] = mul i32 %first, 8
; CHECK-NEXT: %[[ROW:.*]] = add i32 %[[ROWS]], 12
; CHECK: write.hor.vg4.nxv16i8(i32 0, i32 %[[ROW]],
; CHECK-NEXT: ret void
define void @writes(i32 %first, ptr %out, %f64.row %v) #0 {
  %i = add i32 %first, 1
  %t0 = call %f64 @sme.zero.tsme.tile_f64t(), !sme.tile !4
  %t1 = call %f64 @sme.zero.tsme.tile_f64t(), !sme.tile !5
  %t2 = call %f64 @sme.zero.tsme.tile_f64t(), !sme.tile !6
  %t3 = call %f64 @sme.zero.tsme.tile_f64t(), !sme.tile !7
  %u0 = call %f64 @sme.insert_tile_slice.tsme.tile_f64t(%f64 %t0, i32 %i, %f64.row %v, i32 0), !sme.tile !4
  %u1 = call %f64 @sme.insert_tile_slice.tsme.tile_f64t(%f64 %t1, i32 %i, %f64.row %v, i32 0), !sme.tile !5
  %u2 = call %f64 @sme.insert_tile_slice.tsme.tile_f64t(%f64 %t2, i32 %i, %f64.row %v, i32 0), !sme.tile !6
  %u3 = call %f64 @sme.insert_tile_slice.tsme.tile_f64t(%f64 %t3, i32 %i, %f64.row %v, i32 0), !sme.tile !7
  ret void
}

; CHECK-LABEL: define void @unaligned
; CHECK-NOT: vg4
define void @unaligned(i32 %first, ptr %out, %f64.row %v) #0 {
  %i = add i32 %first, 1
  %t0 = call %f64 @sme.zero.tsme.tile_f64t(), !sme.tile !2
  %t1 = call %f64 @sme.zero.tsme.tile_f64t(), !sme.tile !3
  %t2 = call %f64 @sme.zero.tsme.tile_f64t(), !sme.tile !4
  %t3 = call %f64 @sme.zero.tsme.tile_f64t(), !sme.tile !5
  %u0 = call %f64 @sme.insert_tile_slice.tsme.tile_f64t(%f64 %t0, i32 %i, %f64.row %v, i32 0), !sme.tile !2
  %u1 = call %f64 @sme.insert_tile_slice.tsme.tile_f64t(%f64 %t1, i32 %i, %f64.row %v, i32 0), !sme.tile !3
  %u2 = call %f64 @sme.insert_tile_slice.tsme.tile_f64t(%f64 %t2, i32 %i, %f64.row %v, i32 0), !sme.tile !4
  %u3 = call %f64 @sme.insert_tile_slice.tsme.tile_f64t(%f64 %t3, i32 %i, %f64.row %v, i32 0), !sme.tile !5
  ret void
}

define void @out_of_order(i32 %first, ptr %out, %f32.row %v) #0 {
  %i = add i32 %first, 1
  %t0 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !0
  %t1 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !2
  %t2 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !1
  %t3 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !3
  %r0 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t0, i32 %i, i32 0)
  %r1 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t1, i32 %i, i32 0)
  %r2 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t2, i32 %i, i32 0)
  %r3 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t3, i32 %i, i32 0)
  store %f32.row %r2, ptr %out
  ret void
}

define void @another_row(i32 %first, ptr %out, %f32.row %v) #0 {
  %i = add i32 %first, 1
  %t0 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !0
  %t1 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !1
  %t2 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !2
  %t3 = call %f32 @sme.zero.tsme.tile_f32t(), !sme.tile !3
  %r0 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t0, i32 %i, i32 0)
  %r1 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t1, i32 %i, i32 0)
  %r2 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t2, i32 %first, i32 0)
  %r3 = call %f32.row @sme.extract_tile_slice.tsme.tile_f32t(%f32 %t3, i32 %i, i32 0)
  store %f32.row %r2, ptr %out
  ret void
}

; CHECK: declare
attributes #0 = { "aarch64_new_za" "aarch64_pstate_sm_enabled" }

!0 = !{i32 0}
!1 = !{i32 1}
!2 = !{i32 2}
!3 = !{i32 3}
!4 = !{i32 4}
!5 = !{i32 5}
!6 = !{i32 6}
!7 = !{i32 7}
