; The entry point of a static executable.

declare i64 @dialectgen_system_call(i64, i64, i64, i64, i64, i64, i64)
declare i32 @dialectgen_main(i32, ptr)
declare ptr @llvm.sponentry.p0()

; Linux leaves the argument count on top of the stack, and the arguments after it.
define void @_start() noreturn nounwind {
  %stack = call ptr @llvm.sponentry.p0()
  %count = load volatile i32, ptr %stack
  %arguments = getelementptr i8, ptr %stack, i64 8
  %status = call i32 @dialectgen_main(i32 %count, ptr %arguments)
  call void @dialectgen_os_exit(i32 %status)
  unreachable
}

define void @dialectgen_os_exit(i32 %status) noreturn nounwind {
  %wide = sext i32 %status to i64
  call i64 @dialectgen_system_call(i64 %wide, i64 0, i64 0, i64 0, i64 0, i64 0, i64 94)
  unreachable
}

@exit = weak alias void (i32), ptr @dialectgen_os_exit

define weak void @abort() noreturn nounwind {
  call void @llvm.trap()
  unreachable
}
