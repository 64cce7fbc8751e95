; C = alpha * A * B + beta * C, for row-major A (m x k) and B (k x n) of halves and C of floats.
; Launch a grid of (n / 32, m / 32) workgroups of one wave each; k is a multiple of 16.
; A wave keeps four 16x16 sums, so each factor that it loads is used twice.
;
;   dialectgen compile examples/gemm.ll --target gfx1100 --emit asm
;
; The constants are an order (0 RowMajor), an element type (1 Float16, 2 Float32),
; a layout (0 Factor, 1 Accumulator) and memory access flags (none).

define amdgpu_kernel void @gemm(ptr addrspace(1) %a, i32 %lda, ptr addrspace(1) %b, i32 %ldb,
                                ptr addrspace(1) %c, i32 %ldc, i32 %k, float %alpha, float %beta) {
entry:
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %x.wide = zext i32 %x to i64
  %y.wide = zext i32 %y to i64
  %left = mul i64 %x.wide, 32
  %top = mul i64 %y.wide, 32
  %a.row = sext i32 %lda to i64
  %b.row = sext i32 %ldb to i64
  %a.top = mul i64 %top, %a.row
  %a.down = mul i64 %a.row, 16
  %b.down = mul i64 %b.row, 16
  %a.first = getelementptr half, ptr addrspace(1) %a, i64 %a.top
  %b.first = getelementptr half, ptr addrspace(1) %b, i64 %left
  %zero = call <8 x float> @lgc.cooperative.matrix.fill.v8f32.f32(float 0.0, i32 2, i32 1)
  br label %loop

loop:
  %done = phi i32 [ 0, %entry ], [ %done.next, %step ]
  %a0.at = phi ptr addrspace(1) [ %a.first, %entry ], [ %a.next, %step ]
  %b0.at = phi ptr addrspace(1) [ %b.first, %entry ], [ %b.next, %step ]
  %sum00 = phi <8 x float> [ %zero, %entry ], [ %sum00.next, %step ]
  %sum01 = phi <8 x float> [ %zero, %entry ], [ %sum01.next, %step ]
  %sum10 = phi <8 x float> [ %zero, %entry ], [ %sum10.next, %step ]
  %sum11 = phi <8 x float> [ %zero, %entry ], [ %sum11.next, %step ]
  %more = icmp slt i32 %done, %k
  br i1 %more, label %step, label %finish

step:
  %a1.at = getelementptr half, ptr addrspace(1) %a0.at, i64 %a.down
  %b1.at = getelementptr half, ptr addrspace(1) %b0.at, i64 16
  %a0 = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %a0.at, i32 %lda, i32 0, i32 1, i32 0, i32 0)
  %a1 = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %a1.at, i32 %lda, i32 0, i32 1, i32 0, i32 0)
  %b0 = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %b0.at, i32 %ldb, i32 0, i32 1, i32 0, i32 0)
  %b1 = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %b1.at, i32 %ldb, i32 0, i32 1, i32 0, i32 0)
  %sum00.next = call <8 x float> @lgc.cooperative.matrix.muladd.v8f32.v8f32(<8 x float> %a0, <8 x float> %b0, <8 x float> %sum00, i32 1, i32 2, i1 true, i1 true, i1 false)
  %sum01.next = call <8 x float> @lgc.cooperative.matrix.muladd.v8f32.v8f32(<8 x float> %a0, <8 x float> %b1, <8 x float> %sum01, i32 1, i32 2, i1 true, i1 true, i1 false)
  %sum10.next = call <8 x float> @lgc.cooperative.matrix.muladd.v8f32.v8f32(<8 x float> %a1, <8 x float> %b0, <8 x float> %sum10, i32 1, i32 2, i1 true, i1 true, i1 false)
  %sum11.next = call <8 x float> @lgc.cooperative.matrix.muladd.v8f32.v8f32(<8 x float> %a1, <8 x float> %b1, <8 x float> %sum11, i32 1, i32 2, i1 true, i1 true, i1 false)
  %a.next = getelementptr half, ptr addrspace(1) %a0.at, i64 16
  %b.next = getelementptr half, ptr addrspace(1) %b0.at, i64 %b.down
  %done.next = add i32 %done, 16
  br label %loop

finish:
  %c.row = sext i32 %ldc to i64
  %c.top = mul i64 %top, %c.row
  %c.corner = add i64 %c.top, %left
  %c.down = mul i64 %c.row, 16
  %c00 = getelementptr float, ptr addrspace(1) %c, i64 %c.corner
  %c01 = getelementptr float, ptr addrspace(1) %c00, i64 16
  %c10 = getelementptr float, ptr addrspace(1) %c00, i64 %c.down
  %c11 = getelementptr float, ptr addrspace(1) %c10, i64 16
  call void @update(ptr addrspace(1) %c00, i32 %ldc, <8 x float> %sum00, float %alpha, float %beta)
  call void @update(ptr addrspace(1) %c01, i32 %ldc, <8 x float> %sum01, float %alpha, float %beta)
  call void @update(ptr addrspace(1) %c10, i32 %ldc, <8 x float> %sum10, float %alpha, float %beta)
  call void @update(ptr addrspace(1) %c11, i32 %ldc, <8 x float> %sum11, float %alpha, float %beta)
  ret void
}

define internal void @update(ptr addrspace(1) %c, i32 %ldc, <8 x float> %sum, float %alpha, float %beta) alwaysinline convergent {
  %old = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %c, i32 %ldc, i32 0, i32 2, i32 1, i32 0)
  %kept = call <8 x float> @lgc.cooperative.matrix.times.scalar.v8f32.f32(<8 x float> %old, float %beta, i32 2, i32 1)
  %added = call <8 x float> @lgc.cooperative.matrix.times.scalar.v8f32.f32(<8 x float> %sum, float %alpha, i32 2, i32 1)
  ; The first operand, 1, is FAdd.
  %new = call <8 x float> @lgc.cooperative.matrix.binary.v8f32(i32 1, <8 x float> %added, <8 x float> %kept, i32 2, i32 1)
  call void @lgc.cooperative.matrix.store.v8f32.p1(<8 x float> %new, ptr addrspace(1) %c, i32 %ldc, i32 0, i32 2, i32 1, i32 0)
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workgroup.id.y()
declare <8 x float> @lgc.cooperative.matrix.fill.v8f32.f32(float, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1), i32, i32, i32, i32, i32) convergent
declare void @lgc.cooperative.matrix.store.v8f32.p1(<8 x float>, ptr addrspace(1), i32, i32, i32, i32, i32) convergent
declare <8 x float> @lgc.cooperative.matrix.muladd.v8f32.v8f32(<8 x float>, <8 x float>, <8 x float>, i32, i32, i1, i1, i1) convergent
declare <8 x float> @lgc.cooperative.matrix.times.scalar.v8f32.f32(<8 x float>, float, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.binary.v8f32(i32, <8 x float>, <8 x float>, i32, i32)
