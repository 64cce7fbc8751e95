; The routines of the C library that LLVM calls on its own account.

declare ptr @__arm_sc_memset(ptr, i32, i64)
declare ptr @__arm_sc_memmove(ptr, ptr, i64)

define weak hidden ptr @memset(ptr %target, i32 %value, i64 %size) #0 {
  call ptr @__arm_sc_memset(ptr %target, i32 %value, i64 %size)
  ret ptr %target
}

define weak hidden ptr @memmove(ptr %target, ptr %source, i64 %size) #0 {
  call ptr @__arm_sc_memmove(ptr %target, ptr %source, i64 %size)
  ret ptr %target
}

define weak hidden ptr @memcpy(ptr %target, ptr %source, i64 %size) #0 {
  call ptr @__arm_sc_memmove(ptr %target, ptr %source, i64 %size)
  ret ptr %target
}

define weak hidden i32 @bcmp(ptr %left, ptr %right, i64 %size) #0 {
  %order = call i32 @memcmp(ptr %left, ptr %right, i64 %size)
  ret i32 %order
}

define weak hidden i32 @memcmp(ptr %left, ptr %right, i64 %size) #0 {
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

define weak hidden i64 @strlen(ptr %text) #0 {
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

attributes #0 = { nounwind "no-builtins" }
