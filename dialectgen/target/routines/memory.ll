; The routines that LLVM calls to fill, copy and compare memory. They use no vector
; register, so one body serves streaming and ordinary callers alike.

@memset = weak hidden alias ptr (ptr, i32, i64), ptr @fill
@__arm_sc_memset = weak hidden alias ptr (ptr, i32, i64), ptr @fill
@memcpy = weak hidden alias ptr (ptr, ptr, i64), ptr @move
@__arm_sc_memcpy = weak hidden alias ptr (ptr, ptr, i64), ptr @move
@memmove = weak hidden alias ptr (ptr, ptr, i64), ptr @move
@__arm_sc_memmove = weak hidden alias ptr (ptr, ptr, i64), ptr @move
@bcmp = weak hidden alias i32 (ptr, ptr, i64), ptr @compare
@memcmp = weak hidden alias i32 (ptr, ptr, i64), ptr @compare
@strlen = weak hidden alias i64 (ptr), ptr @length

define internal ptr @fill(ptr %target, i32 %value, i64 %size) #0 {
entry:
  %byte = trunc i32 %value to i8
  br label %test
test:
  %index = phi i64 [0, %entry], [%next, %body]
  %more = icmp ult i64 %index, %size
  br i1 %more, label %body, label %done
body:
  %to = getelementptr i8, ptr %target, i64 %index
  store i8 %byte, ptr %to
  %next = add i64 %index, 1
  br label %test
done:
  ret ptr %target
}

define internal ptr @move(ptr %target, ptr %source, i64 %size) #0 {
entry:
  %forwards = icmp ult ptr %target, %source
  %last = sub i64 %size, 1
  %first = select i1 %forwards, i64 0, i64 %last
  %step = select i1 %forwards, i64 1, i64 -1
  br label %test
test:
  %index = phi i64 [%first, %entry], [%next, %body]
  %more = icmp ult i64 %index, %size
  br i1 %more, label %body, label %done
body:
  %from = getelementptr i8, ptr %source, i64 %index
  %to = getelementptr i8, ptr %target, i64 %index
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  %next = add i64 %index, %step
  br label %test
done:
  ret ptr %target
}

define internal i32 @compare(ptr %left, ptr %right, i64 %size) #0 {
entry:
  br label %test
test:
  %index = phi i64 [0, %entry], [%next, %body]
  %more = icmp ult i64 %index, %size
  br i1 %more, label %body, label %done
body:
  %at_left = getelementptr i8, ptr %left, i64 %index
  %at_right = getelementptr i8, ptr %right, i64 %index
  %a = load i8, ptr %at_left
  %b = load i8, ptr %at_right
  %order = call i32 @llvm.ucmp.i32.i8(i8 %a, i8 %b)
  %next = add i64 %index, 1
  %same = icmp eq i8 %a, %b
  br i1 %same, label %test, label %done
done:
  %result = phi i32 [0, %test], [%order, %body]
  ret i32 %result
}

define internal i64 @length(ptr %text) #0 {
entry:
  br label %test
test:
  %index = phi i64 [0, %entry], [%next, %test]
  %at = getelementptr i8, ptr %text, i64 %index
  %byte = load i8, ptr %at
  %next = add i64 %index, 1
  %ended = icmp eq i8 %byte, 0
  br i1 %ended, label %done, label %test
done:
  ret i64 %index
}

attributes #0 = { noimplicitfloat nounwind "no-builtins" }
