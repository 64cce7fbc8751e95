; A caller of the kernel in matmul_cases.py, whose text is put before this file's.

declare target("sme.tile", i8) @sme.tile_load.tsme.tile_i8t(ptr, i64, i32)
declare void @sme.tile_store.tsme.tile_i8t(target("sme.tile", i8), ptr, i64, i32)

; Holds all of ZA while the kernel runs.
define void @copy_around(ptr %from, ptr %to, i64 %side, i64 %size, ptr %a, ptr %b, ptr %c) {
  %za = call target("sme.tile", i8) @sme.tile_load.tsme.tile_i8t(ptr %from, i64 %side, i32 0)
  call void @matmul(i64 %size, i64 %size, i64 %size, ptr %a, i64 %size, ptr %b, i64 %size, ptr %c, i64 %size) noinline
  call void @sme.tile_store.tsme.tile_i8t(target("sme.tile", i8) %za, ptr %to, i64 %side, i32 0)
  ret void
}
