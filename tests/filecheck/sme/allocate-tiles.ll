; RUN: dialectgen opt %s -p allocate-tiles | FileCheck %s
; RUN: dialectgen opt %s -p allocate-tiles,allocate-tiles | FileCheck %s
; RUN: dialectgen opt %s -p allocate-tiles{chart} -o %t 2>&1 | FileCheck %s --check-prefix=NOTES

%tile = type target("sme.tile", float)
%bytes = type target("sme.tile", i8)
%vector = type <vscale x 4 x float>

declare %tile @sme.zero.tsme.tile_f32t()
declare %tile @sme.copy_tile.tsme.tile_f32t(%tile)
declare %tile @sme.tile_load.tsme.tile_f32t(ptr, i64, i32)
declare %bytes @sme.tile_load.tsme.tile_i8t(ptr, i64, i32)
declare %tile @sme.outerproduct.tsme.tile_f32t(%tile, %vector, %vector, i32)
declare void @sme.tile_store.tsme.tile_f32t(%tile, ptr, i64, i32)
declare void @sme.tile_store.tsme.tile_i8t(%bytes, ptr, i64, i32)
declare void @private()
declare void @shared() "aarch64_inout_za"

; CHECK-LABEL: define {{.*}}@one_zero_two_sums
; CHECK: @sme.zero{{.*}} !sme.tile ![[ZERO:[0-9]+]]
; CHECK-NEXT: %a = {{.*}} !sme.tile ![[ZERO]]
; CHECK-NEXT: @sme.zero{{.*}} !sme.tile ![[ONE:[0-9]+]]
; CHECK-NEXT: %b = {{.*}} !sme.tile ![[ONE]]
; NOTES-NOT: warning
define void @one_zero_two_sums(ptr %p, %vector %v) {
  %z = call %tile @sme.zero.tsme.tile_f32t()
  %a = call %tile @sme.outerproduct.tsme.tile_f32t(%tile %z, %vector %v, %vector %v, i32 0)
  %b = call %tile @sme.outerproduct.tsme.tile_f32t(%tile %z, %vector %v, %vector %v, i32 0)
  call void @sme.tile_store.tsme.tile_f32t(%tile %a, ptr %p, i64 64, i32 0)
  call void @sme.tile_store.tsme.tile_f32t(%tile %b, ptr %p, i64 64, i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@still_live
; CHECK: %t = {{.*}} !sme.tile ![[ZERO]]
; CHECK-NEXT: @sme.copy_tile{{.*}} %t), !sme.tile ![[ONE]]
; CHECK-NEXT: %a = {{.*}} !sme.tile ![[ONE]]
; NOTES: live ranges of the tiles in @still_live
; NOTES-NEXT: za0.s za1.s
; NOTES-NEXT: entry:
; NOTES-NEXT: S %t = sme.tile_load
; NOTES-NEXT: r S {{.*}} = sme.copy_tile
; NOTES-NEXT: | + %a = sme.outerproduct
; NOTES-NEXT: | E sme.tile_store
; NOTES-NEXT: E sme.tile_store
; NOTES-NOT: warning
define void @still_live(ptr %p, %vector %v) {
entry:
  %t = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  %a = call %tile @sme.outerproduct.tsme.tile_f32t(%tile %t, %vector %v, %vector %v, i32 0)
  call void @sme.tile_store.tsme.tile_f32t(%tile %a, ptr %p, i64 64, i32 0)
  call void @sme.tile_store.tsme.tile_f32t(%tile %t, ptr %p, i64 64, i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@loop_needs_no_copy
; CHECK-NOT: copy_tile
; CHECK-NOT: ![[ONE]]{{$}}
; CHECK: ret void
define void @loop_needs_no_copy(ptr %p, %vector %v, i1 %c) {
entry:
  %t = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  %same = call %tile @sme.copy_tile.tsme.tile_f32t(%tile %t)
  br i1 %c, label %loop, label %end
loop:
  %sum = phi %tile [ %same, %entry ], [ %next, %loop ]
  %next = call %tile @sme.outerproduct.tsme.tile_f32t(%tile %sum, %vector %v, %vector %v, i32 0)
  br i1 %c, label %loop, label %end
end:
  %result = phi %tile [ %t, %entry ], [ %next, %loop ]
  call void @sme.tile_store.tsme.tile_f32t(%tile %result, ptr %p, i64 64, i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@choice
; CHECK-NOT: select
; CHECK: br i1 %c
; CHECK: @sme.copy_tile
; CHECK-NOT: @sme.copy_tile
; CHECK: phi
; NOTES: live ranges of the tiles in @choice
define void @choice(ptr %p, i1 %c) {
  %a = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  %b = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  %t = select i1 %c, %tile %a, %tile %b
  call void @sme.tile_store.tsme.tile_f32t(%tile %t, ptr %p, i64 64, i32 0)
  ret void
}

; The tile that the loop works on stays in ZA.
; CHECK-LABEL: define {{.*}}@five_live
; CHECK: %d = {{.*}} !sme.spill
; CHECK-NOT: !sme.spill
define void @five_live(ptr %p, %vector %v, i1 %again) {
entry:
  %a = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  %b = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  %c = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
; NOTES: allocate-tiles.ll:[[# @LINE + 1]]:3: warning: ZA is full, so this tile of float is kept in memory
  %d = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  %e = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  br label %loop
loop:
  %sum = phi %tile [ %e, %entry ], [ %next, %loop ]
  %next = call %tile @sme.outerproduct.tsme.tile_f32t(%tile %sum, %vector %v, %vector %v, i32 0)
  br i1 %again, label %loop, label %end
end:
  call void @sme.tile_store.tsme.tile_f32t(%tile %a, ptr %p, i64 64, i32 0)
  call void @sme.tile_store.tsme.tile_f32t(%tile %b, ptr %p, i64 64, i32 0)
  call void @sme.tile_store.tsme.tile_f32t(%tile %c, ptr %p, i64 64, i32 0)
  call void @sme.tile_store.tsme.tile_f32t(%tile %d, ptr %p, i64 64, i32 0)
  call void @sme.tile_store.tsme.tile_f32t(%tile %next, ptr %p, i64 64, i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@bytes_overlap_everything
; CHECK-NEXT: %all = {{.*}} !sme.spill
; CHECK: %t = {{.*}} !sme.tile
; NOTES: warning: ZA is full, so this tile of i8
define void @bytes_overlap_everything(ptr %p) {
  %all = call %bytes @sme.tile_load.tsme.tile_i8t(ptr %p, i64 64, i32 0)
  %t = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  call void @sme.tile_store.tsme.tile_f32t(%tile %t, ptr %p, i64 64, i32 0)
  call void @sme.tile_store.tsme.tile_i8t(%bytes %all, ptr %p, i64 64, i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@calls
; CHECK: %a = {{.*}} !sme.tile
; CHECK: %b = {{.*}} !sme.spill
; NOTES: warning: it is live across a call that shares ZA
define void @calls(ptr %p) {
  %a = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  call void @private()
  call void @sme.tile_store.tsme.tile_f32t(%tile %a, ptr %p, i64 64, i32 0)
  %b = call %tile @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)
  call void @shared()
  call void @sme.tile_store.tsme.tile_f32t(%tile %b, ptr %p, i64 64, i32 0)
  ret void
}

; CHECK-DAG: ![[ZERO]] = !{i32 0}
; CHECK-DAG: ![[ONE]] = !{i32 1}
