; The loop in which a process serves calls. `session.py` describes the protocol.

declare i64 @dialectgen_os_read(i32, ptr, i64)
declare i64 @dialectgen_os_write(i32, ptr, i64)
declare ptr @dialectgen_os_mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @dialectgen_os_mprotect(ptr, i64, i32)
declare i32 @dialectgen_os_munmap(ptr, i64)
declare i32 @dialectgen_os_fflush(ptr)
declare void @dialectgen_os_exit(i32)
declare void @dialectgen_call(i64, ptr)

@arena = internal global ptr null

define void @dialectgen_serve(i32 %file) nounwind {
entry:
  %request = alloca [4 x i64]
  br label %wait
wait:
  %received = call i64 @dialectgen_os_read(i32 0, ptr %request, i64 32)
  %whole = icmp eq i64 %received, 32
  br i1 %whole, label %map, label %done
map:
  %fields = load [4 x i64], ptr %request
  %size = extractvalue [4 x i64] %fields, 0
  %function = extractvalue [4 x i64] %fields, 1
  %table = extractvalue [4 x i64] %fields, 2
  %count = extractvalue [4 x i64] %fields, 3
  ; Readable, writable and shared.
  %base = call ptr @dialectgen_os_mmap(ptr null, i64 %size, i32 3, i32 1, i32 %file, i64 0)
  store ptr %base, ptr @arena
  %ranges = getelementptr i8, ptr %base, i64 %table
  br label %test
test:
  %index = phi i64 [0, %map], [%next, %protect]
  %more = icmp ult i64 %index, %count
  br i1 %more, label %protect, label %call
protect:
  %at = getelementptr [3 x i64], ptr %ranges, i64 %index
  %range = load [3 x i64], ptr %at
  %offset = extractvalue [3 x i64] %range, 0
  %length = extractvalue [3 x i64] %range, 1
  %wide = extractvalue [3 x i64] %range, 2
  %access = trunc i64 %wide to i32
  %start = getelementptr i8, ptr %base, i64 %offset
  call i32 @dialectgen_os_mprotect(ptr %start, i64 %length, i32 %access)
  %next = add i64 %index, 1
  br label %test
call:
  call void @dialectgen_call(i64 %function, ptr %base)
  call i32 @dialectgen_os_fflush(ptr null)
  call i32 @dialectgen_os_munmap(ptr %base, i64 %size)
  call void @reply(i64 0, i64 0, i64 0, i64 0)
  br label %wait
done:
  ret void
}

; Linux keeps the address at offset 16 of the signal's record and macOS at 24. On AArch64
; Linux, the program counter is at offset 440 of the context.
define void @dialectgen_on_fault(i32 %signal, ptr %record, ptr %context) nounwind {
  %number = zext i32 %signal to i64
  %at_linux = getelementptr i8, ptr %record, i64 16
  %at_darwin = getelementptr i8, ptr %record, i64 24
  %at_counter = getelementptr i8, ptr %context, i64 440
  %linux = load i64, ptr %at_linux
  %darwin = load i64, ptr %at_darwin
  %counter = load i64, ptr %at_counter
  call void @reply(i64 %number, i64 %linux, i64 %darwin, i64 %counter)
  call void @dialectgen_os_exit(i32 1)
  unreachable
}

define internal void @reply(i64 %signal, i64 %linux, i64 %darwin, i64 %counter) nounwind {
  %reply = alloca [5 x i64]
  %base = load i64, ptr @arena
  %a = insertvalue [5 x i64] poison, i64 %signal, 0
  %b = insertvalue [5 x i64] %a, i64 %base, 1
  %c = insertvalue [5 x i64] %b, i64 %linux, 2
  %d = insertvalue [5 x i64] %c, i64 %darwin, 3
  %e = insertvalue [5 x i64] %d, i64 %counter, 4
  store [5 x i64] %e, ptr %reply
  call i64 @dialectgen_os_write(i32 0, ptr %reply, i64 40)
  ret void
}
