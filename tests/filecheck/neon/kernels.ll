; RUN: dialectgen opt %s -p lower-to-neon | FileCheck %s
; RUN: dialectgen opt %s -p 'lower-to-neon{dot-products=never}' | FileCheck %s --check-prefix NEVER

; Matmuls of one kind share a function, whose name avoids the module's own.
; CHECK: define void @twice
; CHECK: call i1 @neon.has_dot_products()
; CHECK: call void @neon.matmul.i8.dot.1(i64 %n, ptr %a, ptr %b, ptr %c)
; CHECK: call void @neon.matmul.i8.smlal(i64 %n, ptr %a, ptr %b, ptr %c)
; CHECK: call void @neon.matmul.i8.dot.1(i64 %n, ptr %b, ptr %a, ptr %c)
; CHECK: call void @neon.matmul.i8.smlal(i64 %n, ptr %b, ptr %a, ptr %c)
; CHECK: "target-features"="+dotprod"

; NEVER: define void @twice
; NEVER-NOT: dot
@neon.matmul.i8.dot = global i32 0

define void @twice(i64 %n, ptr %a, ptr %b, ptr %c) {
  call void @matrix.matmul.i8(i8 poison, i64 %n, i64 %n, i64 %n, ptr %a, i64 %n, ptr %b, i64 %n, ptr %c, i64 %n, i1 false, i32 0)
  call void @matrix.matmul.i8(i8 poison, i64 %n, i64 %n, i64 %n, ptr %b, i64 %n, ptr %a, i64 %n, ptr %c, i64 %n, i1 false, i32 0)
  ret void
}

declare void @matrix.matmul.i8(i8, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)
