; RUN: dialectgen opt %s -p lower-to-amdgpu | FileCheck %s --check-prefixes=CHECK,W32
; RUN: dialectgen opt %s -p 'lower-to-amdgpu{wave=64}' | FileCheck %s --check-prefixes=CHECK,W64
; RUN: not dialectgen opt %s -p 'lower-to-amdgpu{wave=16}' 2>&1 | FileCheck %s --check-prefix=W16

; W16: error: a wave has 32 or 64 lanes, not 16

; A row of A is one access, with no flag on its address and no transpose.
; CHECK-LABEL: @product
; CHECK-NOT: {{nuw|nsw|inbounds}}
; CHECK: load <16 x half>, ptr addrspace(1) %{{.*}}, align 2
; CHECK-NOT: dpp
; W32: @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(
; W64: @llvm.amdgcn.wmma.f32.16x16x16.f16.v4f32.v16f16(
; CHECK-NOT: lgc.cooperative
; W32: "target-features"="+cumode,+wavefrontsize32"
; W64: "target-features"="+cumode,+wavefrontsize64"
define <8 x float> @product(ptr addrspace(1) %p, i32 %stride, <8 x float> %b, <8 x float> %c) "target-features"="+cumode" {
  %a = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %p, i32 %stride, i32 0, i32 1, i32 0, i32 0)
  %d = call <8 x float> @lgc.cooperative.matrix.muladd.v8f32.v8f32(<8 x float> %a, <8 x float> %b, <8 x float> %c, i32 1, i32 2, i1 true, i1 true, i1 false)
  ret <8 x float> %d
}

declare <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1), i32, i32, i32, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.muladd.v8f32.v8f32(<8 x float>, <8 x float>, <8 x float>, i32, i32, i1, i1, i1)
