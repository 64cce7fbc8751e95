; What LLVM calls to fill and copy memory in streaming mode. Few C libraries have these.
; None is an alias, which Mach-O cannot make weak.

define weak hidden ptr @__arm_sc_memcpy(ptr %target, ptr %source, i64 %size) #0 {
  %same = call ptr @__arm_sc_memmove(ptr %target, ptr %source, i64 %size)
  ret ptr %same
}

define weak hidden ptr @__arm_sc_memset(ptr %target, i32 %value, i64 %size) #0 {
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

define weak hidden ptr @__arm_sc_memmove(ptr %target, ptr %source, i64 %size) #0 {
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

; With no vector register in use, they are valid in either mode.
attributes #0 = { noimplicitfloat nounwind "no-builtins" }
