; RUN: dialectgen opt %s -p canonicalize,cse,dce | FileCheck %s

@local = thread_local global i32 0

declare i32 @pure(i32) memory(none) willreturn nounwind
declare i32 @may_throw() memory(none) willreturn
declare i32 @twice() memory(none) willreturn nounwind returns_twice
declare i32 @by_value(ptr byval(i32)) memory(none) willreturn nounwind
declare noalias ptr @fresh() memory(none) willreturn nounwind
declare ptr @allocate() memory(none) willreturn nounwind allockind("alloc")
declare void @use(...)

; CHECK-LABEL: define void @unused
; CHECK-NEXT: call i32 @may_throw
; CHECK-NEXT: call i32 @twice
; CHECK-NEXT: call i32 @pure(i32 1) [ "deopt"() ]
; CHECK-NEXT: ret void
define void @unused(i32 %x) {
  %a = call i32 @may_throw()
  %b = call i32 @twice()
  %c = call i32 @pure(i32 1) [ "deopt"() ]
  %d = call i32 @may_throw() nounwind
  %e = zext nneg i32 %x to i64
  %f = trunc nuw nsw i32 %x to i8
  %g = call ptr @fresh()
  ret void
}

; CHECK-LABEL: define void @kept_apart
; CHECK: @use(ptr %a, ptr %b, ptr %c, ptr %d, i32 %e, i32 %f, i32 %g, i32 %h)
define void @kept_apart(ptr %p) {
  %a = call ptr @fresh()
  %b = call ptr @fresh()
  %c = call ptr @allocate()
  %d = call ptr @allocate()
  %e = call i32 @pure(i32 1) nomerge
  %f = call i32 @pure(i32 1) nomerge
  %g = call i32 @by_value(ptr byval(i32) %p)
  store i32 1, ptr %p
  %h = call i32 @by_value(ptr byval(i32) %p)
  call void (...) @use(ptr %a, ptr %b, ptr %c, ptr %d, i32 %e, i32 %f, i32 %g, i32 %h)
  ret void
}

; CHECK-LABEL: define void @casts
; CHECK: @use(i64 %a, i64 %a, i64 %c)
define void @casts(i32 %x) {
  %a = zext nneg i32 %x to i64
  %b = zext nneg i32 %x to i64
  %c = zext i32 %x to i64
  call void (...) @use(i64 %a, i64 %b, i64 %c)
  ret void
}

; CHECK-LABEL: define void @coroutine
; CHECK: @use(ptr %a, ptr %c)
define void @coroutine() presplitcoroutine {
  %a = call ptr @llvm.threadlocal.address.p0(ptr @local)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  %c = call ptr @llvm.threadlocal.address.p0(ptr @local)
  call void (...) @use(ptr %a, ptr %c)
  ret void
}

; CHECK-LABEL: define i32 @circle
; CHECK: ret i32 poison
define i32 @circle() {
  ret i32 0
dead:
  %a = add i32 %b, 0
  %b = add i32 %a, 0
  ret i32 %a
}

; CHECK-LABEL: define void @wide
; CHECK: %a = shl i20000 1, 19000
; CHECK: @use(i20000 %a, i2048 8, <100000000 x i8> zeroinitializer)
define void @wide(<100000000 x i8> %x) {
  %a = shl i20000 1, 19000
  %b = shl i2048 1, 3
  %c = and <100000000 x i8> %x, zeroinitializer
  call void (...) @use(i20000 %a, i2048 %b, <100000000 x i8> %c)
  ret void
}

; CHECK-LABEL: define void @insertions
; CHECK: %d = extractvalue [3 x i32] %s, 2
; CHECK: @use(i32 1, i32 3, i32 1, i32 %d)
define void @insertions([3 x i32] %s) {
  %one = insertvalue [3 x i32] %s, i32 1, 0
  %two = insertvalue [3 x i32] %one, i32 2, 1
  %again = insertvalue [3 x i32] %two, i32 3, 0
  %later = insertvalue [3 x i32] %again, i32 4, 1
  %aside = insertvalue [3 x i32] %two, i32 5, 2
  %a = extractvalue [3 x i32] %two, 0
  %b = extractvalue [3 x i32] %later, 0
  %c = extractvalue [3 x i32] %aside, 0
  %d = extractvalue [3 x i32] %later, 2
  call void (...) @use(i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

; CHECK-LABEL: define i32 @nested_loops
; CHECK-NOT: phi
; CHECK: ret i32 %x
define i32 @nested_loops(i32 %x, i1 %c) {
entry:
  br label %outer
outer:
  %a = phi i32 [ %x, %entry ], [ %b, %latch ]
  br label %inner
inner:
  %b = phi i32 [ %a, %outer ], [ %b, %inner ]
  br i1 %c, label %inner, label %latch
latch:
  br i1 %c, label %outer, label %done
done:
  ret i32 %b
}
