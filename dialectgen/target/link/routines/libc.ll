; What printing needs where there is a C library.

declare i64 @write(i32, ptr, i64)

define weak hidden i64 @dialectgen_os_write(i32 %file, ptr %data, i64 %size) nounwind {
  %written = call i64 @write(i32 %file, ptr %data, i64 %size)
  ret i64 %written
}
