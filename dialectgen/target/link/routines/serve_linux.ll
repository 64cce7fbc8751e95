; Starts `serve.ll` in a static executable, and stands in for its C library.

declare i64 @dialectgen_system_call(i64, i64, i64, i64, i64, i64, i64)
declare void @dialectgen_serve(i32)
declare void @dialectgen_on_fault(i32, ptr, ptr)

; Large enough for a signal frame that holds the largest ZA.
@signal_stack = internal global [262144 x i8] zeroinitializer, align 16
@area = internal constant {ptr, i64, i64} {ptr @signal_stack, i64 0, i64 262144}
; SA_SIGINFO | SA_ONSTACK
@action = internal constant {ptr, i64, ptr, i64}
    {ptr @dialectgen_on_fault, i64 u0x08000004, ptr null, i64 0}

; The first message holds the arena's file number and the streaming vector length in
; bytes, or 0 to leave that alone. The status is 125 if the CPU lacks that length.
define i32 @dialectgen_main(i32 %count, ptr %arguments) nounwind {
entry:
  %message = alloca [2 x i32]
  call i64 @dialectgen_os_read(i32 0, ptr %message, i64 8)
  %fields = load [2 x i32], ptr %message
  %file = extractvalue [2 x i32] %fields, 0
  %narrow = extractvalue [2 x i32] %fields, 1
  %length = zext i32 %narrow to i64
  %any = icmp eq i64 %length, 0
  br i1 %any, label %stack, label %choose
choose: ; prctl(PR_SME_SET_VL)
  %chosen = call i64 @dialectgen_system_call(
      i64 63, i64 %length, i64 0, i64 0, i64 0, i64 0, i64 167)
  %granted = icmp eq i64 %chosen, %length
  br i1 %granted, label %stack, label %refused
refused:
  ret i32 125
stack: ; sigaltstack
  call i64 @dialectgen_system_call(
      i64 ptrtoint (ptr @area to i64), i64 0, i64 0, i64 0, i64 0, i64 0, i64 132)
  br label %catch
catch: ; rt_sigaction, for SIGILL to SIGSEGV
  %signal = phi i64 [4, %stack], [%next, %catch]
  call i64 @dialectgen_system_call(
      i64 %signal, i64 ptrtoint (ptr @action to i64), i64 0, i64 8, i64 0, i64 0, i64 134)
  %next = add i64 %signal, 1
  %more = icmp ule i64 %next, 11
  br i1 %more, label %catch, label %serve
serve:
  call void @dialectgen_serve(i32 %file)
  ret i32 0
}

define i64 @dialectgen_os_read(i32 %file, ptr %data, i64 %size) nounwind {
  %number = sext i32 %file to i64
  %address = ptrtoint ptr %data to i64
  %read = call i64 @dialectgen_system_call(
      i64 %number, i64 %address, i64 %size, i64 0, i64 0, i64 0, i64 63)
  ret i64 %read
}

define ptr @dialectgen_os_mmap(ptr, i64 %size, i32 %access, i32 %flags, i32 %file, i64 %offset)
    nounwind {
  %a = sext i32 %access to i64
  %b = sext i32 %flags to i64
  %c = sext i32 %file to i64
  %address = call i64 @dialectgen_system_call(
      i64 0, i64 %size, i64 %a, i64 %b, i64 %c, i64 %offset, i64 222)
  %start = inttoptr i64 %address to ptr
  ret ptr %start
}

define i32 @dialectgen_os_mprotect(ptr %start, i64 %size, i32 %access) nounwind {
  %address = ptrtoint ptr %start to i64
  %wide = sext i32 %access to i64
  call i64 @dialectgen_system_call(
      i64 %address, i64 %size, i64 %wide, i64 0, i64 0, i64 0, i64 226)
  ret i32 0
}

define i32 @dialectgen_os_munmap(ptr %start, i64 %size) nounwind {
  %address = ptrtoint ptr %start to i64
  call i64 @dialectgen_system_call(i64 %address, i64 %size, i64 0, i64 0, i64 0, i64 0, i64 215)
  ret i32 0
}

define i32 @dialectgen_os_fflush(ptr) nounwind {
  ret i32 0
}
