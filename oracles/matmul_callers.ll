; Callers of the kernel in matmul_cases.py, whose text is put before this file's.

declare ptr @llvm.stacksave.p0()
declare target("sme.tile", i8) @sme.tile_load.tsme.tile_i8t(ptr, i64, i32)
declare void @sme.tile_store.tsme.tile_i8t(target("sme.tile", i8), ptr, i64, i32)

; Paints 512 KiB below the stack pointer, and returns how deep the kernel changed it.
define i64 @stack_bytes(i64 %m, i64 %n, i64 %k, ptr %a, i64 %as, ptr %b, i64 %bs, ptr %c, i64 %cs) {
entry:
  %top = call ptr @llvm.stacksave.p0()
  br label %paint
paint:
  %i = phi i64 [ -524288, %entry ], [ %i.next, %paint ]
  %to = getelementptr i8, ptr %top, i64 %i
  store volatile i64 u0x5A17C0DE5A17C0DE, ptr %to
  %i.next = add i64 %i, 8
  %painted = icmp eq i64 %i.next, 0
  br i1 %painted, label %run, label %paint
run:
  call void @matmul(i64 %m, i64 %n, i64 %k, ptr %a, i64 %as, ptr %b, i64 %bs, ptr %c, i64 %cs) noinline
  br label %scan
scan:
  %j = phi i64 [ -524288, %run ], [ %j.next, %scan ]
  %from = getelementptr i8, ptr %top, i64 %j
  %word = load volatile i64, ptr %from
  %j.next = add i64 %j, 8
  %untouched = icmp eq i64 %word, u0x5A17C0DE5A17C0DE
  br i1 %untouched, label %scan, label %done
done:
  %bytes = sub i64 0, %j
  ret i64 %bytes
}

; Holds all of ZA while the kernel runs.
define void @copy_around(ptr %from, ptr %to, i64 %side, i64 %size, ptr %a, ptr %b, ptr %c) {
  %za = call target("sme.tile", i8) @sme.tile_load.tsme.tile_i8t(ptr %from, i64 %side, i32 0)
  call void @matmul(i64 %size, i64 %size, i64 %size, ptr %a, i64 %size, ptr %b, i64 %size, ptr %c, i64 %size) noinline
  call void @sme.tile_store.tsme.tile_i8t(target("sme.tile", i8) %za, ptr %to, i64 %side, i32 0)
  ret void
}
