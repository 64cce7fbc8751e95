; RUN: not dialectgen opt %s -p 'lower-coopmatrix{wave=64}' 2>&1 | FileCheck %s

define void @formats(<8 x float> %m, <2 x i32> %nibbles, <8 x i32> %sums) {
  ; CHECK: unsupported.ll:5:3: error: gfx1100 has no Gfx10Accumulator layout
  %a = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %m, i32 2, i32 2)
  ; CHECK: unsupported.ll:7:3: error: cannot lower a matrix of Float16Packed
  %b = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %m, i32 6, i32 1)
  ; CHECK: unsupported.ll:9:3: error: gfx1100 has no Gfx12Base layout
  %c = call <4 x float> @lgc.cooperative.matrix.convert.v4f32.v8f32(<8 x float> %m, i32 1, i32 0, i32 1, i32 4, i1 true)
  ; CHECK: unsupported.ll:11:3: error: cannot lower a matrix of Int4
  %d = call <8 x i32> @lgc.cooperative.matrix.muladd.v8i32.v2i32(<2 x i32> %nibbles, <2 x i32> %nibbles, <8 x i32> %sums, i32 10, i32 5, i1 true, i1 true, i1 false)
  ; CHECK: unsupported.ll:13:3: error: index 4 is outside the 4 cells that a lane holds in a wave of 64
  %e = call float @lgc.cooperative.matrix.extract.f32.v8f32(<8 x float> %m, i32 4, i32 2, i32 1)
  ret void
}

define void @spaces(ptr addrspace(5) %private, ptr addrspace(4) %constant) {
  ; CHECK: unsupported.ll:19:3: error: cannot load a matrix from address space 5
  %m = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p5(ptr addrspace(5) %private, i32 16, i32 0, i32 1, i32 0, i32 0)
  ; CHECK: unsupported.ll:21:3: error: cannot store a matrix to address space 4
  call void @lgc.cooperative.matrix.store.v8f32.p4(<8 x float> %m, ptr addrspace(4) %constant, i32 16, i32 0, i32 1, i32 0, i32 0)
  ret void
}

define void @narrow(<8 x float> %m) "target-features"="+wavefrontsize32" {
  ; CHECK: unsupported.ll:27:3: error: @narrow is for waves of 32 lanes, not 64
  %t = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %m, i32 1, i32 0)
  ret void
}

declare <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float>, i32, i32)
declare <4 x float> @lgc.cooperative.matrix.convert.v4f32.v8f32(<8 x float>, i32, i32, i32, i32, i1)
declare <8 x i32> @lgc.cooperative.matrix.muladd.v8i32.v2i32(<2 x i32>, <2 x i32>, <8 x i32>, i32, i32, i1, i1, i1)
declare float @lgc.cooperative.matrix.extract.f32.v8f32(<8 x float>, i32, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.load.v8f32.p5(ptr addrspace(5), i32, i32, i32, i32, i32)
declare void @lgc.cooperative.matrix.store.v8f32.p4(<8 x float>, ptr addrspace(4), i32, i32, i32, i32, i32)
