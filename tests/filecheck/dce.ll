; RUN: dialectgen opt %s -p dce | FileCheck %s

declare i32 @pure(i32) memory(none) willreturn nounwind
declare i32 @reads(ptr) memory(argmem: read) willreturn nounwind
declare i32 @may_loop(i32) memory(none) nounwind
declare i32 @writes(ptr) memory(read, argmem: readwrite) willreturn nounwind
declare i32 @unknown(i32)

; CHECK-LABEL: define void @calls
; CHECK-NEXT: entry:
; CHECK-NEXT: call i32 @may_loop
; CHECK-NEXT: call i32 @writes
; CHECK-NEXT: %e = call i32 @unknown
; CHECK-NEXT: ret void
define void @calls(i32 %x, ptr %p) {
entry:
  %a = call i32 @pure(i32 %x)
  %b = call i32 @reads(ptr %p)
  %c = call i32 @may_loop(i32 %x)
  %d = call i32 @writes(ptr %p)
  %e = call i32 @unknown(i32 %x)
  %f = call i32 @unknown(i32 %a) memory(none) willreturn nounwind
  ret void
}

; CHECK-LABEL: define void @memory
; CHECK-NEXT: entry:
; CHECK-NEXT: load volatile
; CHECK-NEXT: load atomic
; CHECK-NEXT: store i32 1
; CHECK-NEXT: ret void
define void @memory(ptr %p) {
entry:
  %slot = alloca i32
  %a = load i32, ptr %slot
  %b = load volatile i32, ptr %p
  %c = load atomic i32, ptr %p acquire, align 4
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: define void @dead_cycle
; CHECK: loop:
; CHECK-NEXT: br i1 %again
define void @dead_cycle(i1 %again) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = call i32 @pure(i32 %sum)
  br i1 %again, label %loop, label %done
done:
  ret void
}
