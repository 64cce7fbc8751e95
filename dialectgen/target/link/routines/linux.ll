; The system calls of AArch64 Linux, for programs that have no C library.

; Weak linkage keeps LLVM from believing that this never returns.
define weak hidden i64 @dialectgen_system_call(i64, i64, i64, i64, i64, i64, i64 %number)
    naked noinline nounwind prologue [3 x i32] [
  i32 u0xaa0603e8, ; mov x8, x6
  i32 u0xd4000001, ; svc #0
  i32 u0xd65f03c0  ; ret
] { unreachable }

define weak hidden i64 @dialectgen_os_write(i32 %file, ptr %data, i64 %size) nounwind {
  %number = sext i32 %file to i64
  %address = ptrtoint ptr %data to i64
  %written = call i64 @dialectgen_system_call(
      i64 %number, i64 %address, i64 %size, i64 0, i64 0, i64 0, i64 64)
  ret i64 %written
}
