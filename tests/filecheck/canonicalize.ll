; RUN: dialectgen opt %s -p canonicalize -o %t
; RUN: dialectgen opt - -p canonicalize < %t \
; RUN:   | FileCheck %s

; CHECK-LABEL: define i32 @identities
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 %x
define i32 @identities(i32 %x, i32 %y) {
entry:
  %zero = mul i32 %y, 0
  %a = add i32 %zero, %x
  %b = mul i32 %a, 1
  %wide = sext i32 %b to i64
  %c = trunc i64 %wide to i32
  %no = icmp ult i32 -1, 1
  %d = select i1 %no, i32 %y, i32 %c
  %half = insertvalue { i32, i32 } poison, i32 %d, 0
  %pair = insertvalue { i32, i32 } %half, i32 %y, 1
  %e = extractvalue { i32, i32 } %pair, 0
  ret i32 %e
}

; CHECK-LABEL: define i32 @undefined
; CHECK: udiv i32 1, 0
; CHECK: shl i32 1, 32
; CHECK: sub i32 0, %x
define i32 @undefined(i32 %x) {
  %a = udiv i32 1, 0
  %b = shl i32 1, 32
  %c = sub i32 0, %x
  %d = add i32 %a, %b
  %e = add i32 %c, %d
  ret i32 %e
}

; CHECK-LABEL: define i32 @unchanged_in_a_loop
; CHECK-NOT: phi
; CHECK: ret i32 %x
define i32 @unchanged_in_a_loop(i32 %x, i1 %again) {
entry:
  br label %loop
loop:
  %same = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = or i32 %same, 0
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}
