; RUN: dialectgen opt %s -p enable-streaming | FileCheck %s --check-prefixes=CHECK,LOCAL
; RUN: dialectgen opt %s -p 'enable-streaming{mode=streaming za=shared}' | FileCheck %s --check-prefixes=CHECK,SHARED
; RUN: dialectgen opt %s -p enable-streaming{mode=compatible} | FileCheck %s --check-prefixes=CHECK,EITHER
; RUN: dialectgen opt %s -p enable-streaming{everywhere} | FileCheck %s --check-prefix=ALL

declare target("sme.tile", float) @sme.zero.tsme.tile_f32t()
declare i64 @sme.streaming_vl(i32)
declare void @may_throw()

; CHECK: define void @tiles() #[[TILES:[0-9]+]] {
define void @tiles() "frame-pointer"="none" {
  %t = call target("sme.tile", float) @sme.zero.tsme.tile_f32t()
  ret void
}

; CHECK: define i64 @scalar() {
; ALL: define i64 @scalar() #[[SCALAR:[0-9]+]] {
define i64 @scalar() {
  %n = call i64 @sme.streaming_vl(i32 2)
  ret i64 %n
}

; CHECK: define i64 @throws() #[[THROWS:[0-9]+]] {
define i64 @throws() {
  call void @may_throw()
  %n = call i64 @llvm.vscale.i64()
  ret i64 %n
}

; CHECK: define void @takes_vector({{.*}}) #[[VECTOR:[0-9]+]] {
define void @takes_vector(<vscale x 4 x i32> %v, ptr %p) {
  store <vscale x 4 x i32> %v, ptr %p
  ret void
}

; LOCAL: define void @caller() {
; SHARED: define void @caller() #[[OWNER:[0-9]+]] {
define void @caller() {
  call void @tiles()
  ret void
}

; LOCAL-DAG: #[[TILES]] = { nounwind "aarch64_new_za" "aarch64_pstate_sm_body" "frame-pointer"="all" "no-builtins" }
; LOCAL-DAG: #[[THROWS]] = { "aarch64_pstate_sm_body" "no-builtins" }
; LOCAL-DAG: #[[VECTOR]] = { nounwind "aarch64_pstate_sm_enabled" "no-builtins" }
; SHARED-DAG: #[[TILES]] = { nounwind "aarch64_inout_za" "aarch64_pstate_sm_enabled" "frame-pointer"="none" "no-builtins" }
; SHARED-DAG: #[[OWNER]] = { "aarch64_new_za" "frame-pointer"="all" }
; EITHER: #[[TILES]] = { nounwind "aarch64_new_za" "aarch64_pstate_sm_body" "aarch64_pstate_sm_compatible"
; ALL: #[[SCALAR]] = { nounwind "aarch64_new_za" "aarch64_pstate_sm_body"
