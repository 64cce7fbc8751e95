; RUN: dialectgen opt %s --defs %S/../rewrite/demo.td -p cse | FileCheck %s

@first = private constant [2 x i8] c"a\00"
@again = private constant [2 x i8] c"a\00"
@other = private constant [2 x i8] c"b\00"

declare i32 @demo.mix__i32(...)
declare i32 @demo.peek(ptr)
declare i32 @demo.vote(i32)
declare i32 @demo.named(ptr)
declare void @demo.log(...)
declare i32 @unknown()

; CHECK-LABEL: define void @values
; CHECK: @demo.log(i32 %a, i32 %a, i32 %c, i32 %d, i32 %e, i32 %f, i32 %f, i32 %h)
; CHECK: @demo.log(i1 %lt, i1 %gt, ptr %byte, ptr %word, ptr %s1, ptr %s2, i32 %u1, i32 %u2)
; CHECK: @demo.log(i32 %n1, i32 %n1, i32 %n3)
define void @values(i32 %x, i32 %y, ptr %p) {
  %a = add i32 %x, %y
  %b = add i32 %y, %x
  %c = add nsw i32 %x, %y
  %d = sub i32 %x, %y
  %e = sub i32 %y, %x
  %f = call i32 (...) @demo.mix__i32(i32 %a, i32 1, i32 2)
  %g = call i32 (...) @demo.mix__i32(i32 %b, i32 1, i32 2)
  %h = call i32 (...) @demo.mix__i32(i32 %b, i32 1, i32 3)
  call void (...) @demo.log(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h)
  %lt = icmp slt i32 %x, %y
  %gt = icmp sgt i32 %x, %y
  %byte = getelementptr i8, ptr %p, i32 1
  %word = getelementptr i32, ptr %p, i32 1
  %s1 = alloca i32
  %s2 = alloca i32
  %u1 = call i32 @unknown()
  %u2 = call i32 @unknown()
  call void (...) @demo.log(i1 %lt, i1 %gt, ptr %byte, ptr %word, ptr %s1, ptr %s2, i32 %u1, i32 %u2)
  %n1 = call i32 @demo.named(ptr @first)
  %n2 = call i32 @demo.named(ptr @again)
  %n3 = call i32 @demo.named(ptr @other)
  call void (...) @demo.log(i32 %n1, i32 %n2, i32 %n3)
  ret void
}

; A read is reused only if no path from the earlier one can write.
; CHECK-LABEL: define void @reads
; CHECK: @demo.log(i32 %a, i32 %a, i32 %a, i32 %d, i32 %v1, i32 %v2)
; CHECK: @demo.log(i32 %e)
define void @reads(ptr %p, i1 %flag) {
entry:
  %a = call i32 @demo.peek(ptr %p)
  %b = call i32 @demo.peek(ptr %p)
  br i1 %flag, label %writes, label %join
writes:
  %c = call i32 @demo.peek(ptr %p)
  store i32 0, ptr %p
  %d = call i32 @demo.peek(ptr %p)
  %v1 = load volatile i32, ptr %p
  %v2 = load volatile i32, ptr %p
  call void (...) @demo.log(i32 %a, i32 %b, i32 %c, i32 %d, i32 %v1, i32 %v2)
  br label %join
join:
  %e = call i32 @demo.peek(ptr %p)
  call void (...) @demo.log(i32 %e)
  ret void
}

; CHECK-LABEL: define void @paths
; CHECK: @demo.log(i32 %vote, i32 %vote, i32 %fewer, i32 %early, i32 %left)
; CHECK: @demo.log(i32 %late)
define void @paths(i32 %x, i1 %flag) {
entry:
  %vote = call i32 @demo.vote(i32 %x)
  %same = call i32 @demo.vote(i32 %x)
  %early = mul i32 %x, 3
  br i1 %flag, label %some, label %join
some:
  %fewer = call i32 @demo.vote(i32 %x)
  %again = mul i32 %x, 3
  %left = mul i32 %x, 5
  call void (...) @demo.log(i32 %vote, i32 %same, i32 %fewer, i32 %again, i32 %left)
  br label %join
join:
  %late = mul i32 %x, 5
  call void (...) @demo.log(i32 %late)
  ret void
}
