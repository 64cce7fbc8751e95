; C = A * B for dense, row-major matrices of any size: A is m by k, and B is k by n.
;
;   dialectgen compile examples/matmul.ll --target sme2 --emit obj -o matmul.o
;
; From C: void matmul_f32(int64_t m, int64_t n, int64_t k, const float *a, const float *b, float *c);

declare void @matrix.matmul.f32(float, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)

define void @matmul_f32(i64 %m, i64 %n, i64 %k, ptr %a, ptr %b, ptr %c) {
  ; Each matrix is followed by its row stride. Then come `accumulate` and `signedness`.
  call void @matrix.matmul.f32(float poison, i64 %m, i64 %n, i64 %k,
                               ptr %a, i64 %k, ptr %b, i64 %n, ptr %c, i64 %n, i1 false, i32 0)
  ret void
}
