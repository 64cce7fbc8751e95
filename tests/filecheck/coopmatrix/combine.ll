; RUN: dialectgen opt %s -p canonicalize | FileCheck %s

; CHECK-LABEL: @two_transposes_cancel
; CHECK-NEXT: ret <8 x float> %m
define <8 x float> @two_transposes_cancel(<8 x float> %m) {
  %t = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %m, i32 1, i32 0)
  %u = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %t, i32 1, i32 0)
  ret <8 x float> %u
}

; CHECK-LABEL: @but_not_across_layouts
; CHECK-NEXT: transpose
; CHECK-NEXT: transpose
define <8 x float> @but_not_across_layouts(<8 x float> %m) {
  %t = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %m, i32 1, i32 0)
  %u = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %t, i32 1, i32 1)
  ret <8 x float> %u
}

; CHECK-LABEL: @the_load_stays_before_the_write
; CHECK-NEXT: matrix.load.v8f32.p1(ptr addrspace(1) %p, i32 %stride, i32 1, i32 1, i32 0, i32 4)
; CHECK-NEXT: store i32 0
; CHECK-NEXT: ret
define <8 x float> @the_load_stays_before_the_write(ptr addrspace(1) %p, i32 %stride) {
  %m = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %p, i32 %stride, i32 0, i32 1, i32 0, i32 4)
  store i32 0, ptr addrspace(1) %p
  %t = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %m, i32 1, i32 0)
  ret <8 x float> %t
}

; CHECK-LABEL: @a_load_with_another_user_stays
; CHECK-NEXT: matrix.load.v8f32.p1(ptr addrspace(1) %p, i32 %stride, i32 0,
; CHECK-NEXT: matrix.transpose
define <8 x float> @a_load_with_another_user_stays(ptr addrspace(1) %p, i32 %stride) {
  %m = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %p, i32 %stride, i32 0, i32 1, i32 0, i32 0)
  %t = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %m, i32 1, i32 0)
  call void @lgc.cooperative.matrix.store.v8f32.p1(<8 x float> %m, ptr addrspace(1) %p, i32 %stride, i32 0, i32 1, i32 0, i32 0)
  ret <8 x float> %t
}

; CHECK-LABEL: @into_the_store
; CHECK-NEXT: matrix.store.v8f32.p1(<8 x float> %m, ptr addrspace(1) %p, i32 %stride, i32 0,
; CHECK-NEXT: ret
define void @into_the_store(<8 x float> %m, ptr addrspace(1) %p, i32 %stride) {
  %t = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %m, i32 1, i32 0)
  call void @lgc.cooperative.matrix.store.v8f32.p1(<8 x float> %t, ptr addrspace(1) %p, i32 %stride, i32 1, i32 1, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: @volatile_accesses_stay_as_they_are
; CHECK-NEXT: %unused = call {{.*}}matrix.load
; CHECK-NEXT: %m = call {{.*}}matrix.load.v8f32.p1(ptr addrspace(1) %p, i32 %stride, i32 0,
; CHECK-NEXT: matrix.transpose
; CHECK-NEXT: matrix.store.v8f32.p1(<8 x float> %t, ptr addrspace(1) %p, i32 %stride, i32 0,
define void @volatile_accesses_stay_as_they_are(ptr addrspace(1) %p, i32 %stride) {
  %unused = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %p, i32 %stride, i32 0, i32 1, i32 0, i32 1)
  %m = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %p, i32 %stride, i32 0, i32 1, i32 0, i32 1)
  %t = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %m, i32 1, i32 0)
  call void @lgc.cooperative.matrix.store.v8f32.p1(<8 x float> %t, ptr addrspace(1) %p, i32 %stride, i32 0, i32 1, i32 0, i32 3)
  ret void
}

; CHECK-LABEL: @a_conversion_to_the_same_goes
; CHECK-NEXT: ret <8 x float> %m
define <8 x float> @a_conversion_to_the_same_goes(<8 x float> %m) {
  %c = call <8 x float> @lgc.cooperative.matrix.convert.v8f32.v8f32(<8 x float> %m, i32 2, i32 1, i32 2, i32 1, i1 true)
  ret <8 x float> %c
}

declare <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float>, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1), i32, i32, i32, i32, i32)
declare void @lgc.cooperative.matrix.store.v8f32.p1(<8 x float>, ptr addrspace(1), i32, i32, i32, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.convert.v8f32.v8f32(<8 x float>, i32, i32, i32, i32, i1)
