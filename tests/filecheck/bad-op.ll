; RUN: not dialectgen opt %s --defs %S/../rewrite/demo.td 2>&1 | FileCheck %s

declare i32 @demo.mix__i32(...)

define i32 @f(i32 %x) {
  ; CHECK: bad-op.ll:7:3: error: demo.mix: 'seed': expected i32, got i64
  %r = call i32 (...) @demo.mix__i32(i32 %x, i64 1, i32 2)
  ret i32 %r
}
