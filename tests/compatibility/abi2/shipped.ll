; A call to each op that the matrix and sme dialects gained with ABI 2. Never edit it.
define void @f0() {
  %r = call target("matrix.epilogue", float, float) @matrix.epilogue.f32(float poison)
  unreachable
}
define void @f1(target("matrix.epilogue", float, float) %e, ptr %values) {
  %r = call target("matrix.epilogue", float, float) @matrix.epilogue.add.tmatrix.epilogue_f32_f32t(target("matrix.epilogue", float, float) %e, ptr %values, i32 0)
  unreachable
}
define void @f2(target("matrix.epilogue", float, float) %e, ptr %values) {
  %r = call target("matrix.epilogue", float, float) @matrix.epilogue.multiply.tmatrix.epilogue_f32_f32t(target("matrix.epilogue", float, float) %e, ptr %values, i32 0)
  unreachable
}
define void @f3(target("matrix.epilogue", float, float) %e) {
  %r = call target("matrix.epilogue", float, float) @matrix.epilogue.clamp.tmatrix.epilogue_f32_f32t(target("matrix.epilogue", float, float) %e, float 0.000000e+00, float 6.000000e+00)
  unreachable
}
define void @f4(target("matrix.epilogue", float, float) %e) {
  %r = call target("matrix.epilogue", float, half) @matrix.epilogue.convert.tmatrix.epilogue_f32_f32t.f16(target("matrix.epilogue", float, float) %e, half poison)
  unreachable
}
define void @f5(target("matrix.epilogue", i32, i32) %e, ptr %scales, i32 %zero_point) {
  %r = call target("matrix.epilogue", i32, i8) @matrix.epilogue.requantize.tmatrix.epilogue_i32_i32t(target("matrix.epilogue", i32, i32) %e, ptr %scales, i32 %zero_point, i32 -128, i32 127)
  unreachable
}
define void @f6(target("matrix.epilogue", float, float) %e) {
  %r = call target("matrix.epilogue", float, float) @matrix.epilogue.apply.tmatrix.epilogue_f32_f32t.f32(target("matrix.epilogue", float, float) %e, ptr @activation, float poison)
  unreachable
}
define void @f7(i64 %m, i64 %k, ptr %l, ptr %c, target("matrix.epilogue", float, float) %e) {
  call void @matrix.gemm.f32.tmatrix.epilogue_f32_f32t(float poison, i64 %m, i64 %m, i64 %k, ptr %l, i64 %k, ptr %l, i64 %k, ptr %c, i64 %m, float -1.000000e+00, float 1.000000e+00, target("matrix.epilogue", float, float) %e, i1 false, i1 true, i32 0)
  unreachable
}
define void @f8(i64 %m, i64 %k, ptr %l, ptr %c, target("matrix.epilogue", float, float) %e, i64 %count, i64 %step, i64 %size) {
  call void @matrix.gemm.batched.f32.tmatrix.epilogue_f32_f32t(float poison, i64 %m, i64 %m, i64 %k, ptr %l, i64 %k, ptr %l, i64 %k, ptr %c, i64 %m, float -1.000000e+00, float 1.000000e+00, target("matrix.epilogue", float, float) %e, i64 %count, i64 %step, i64 %step, i64 %size, i1 false, i1 true, i32 0)
  unreachable
}
define void @f9(i64 %n, i64 %k) {
  %r = call i64 @matrix.weights.size.f32(float poison, i64 %n, i64 %k, i32 0, i32 0)
  unreachable
}
define void @f10(i64 %n, i64 %k, ptr %weights, ptr %bias, ptr %packed) {
  call void @matrix.weights.pack.f32(float poison, i64 %n, i64 %k, ptr %weights, i64 %n, ptr %bias, i32 0, ptr %packed, i1 false, i32 0, i32 0)
  unreachable
}
define void @f11(i64 %m, i64 %n, i64 %k, ptr %a, ptr %packed, ptr %c, target("matrix.epilogue", float, float) %e) {
  call void @matrix.linear.f32.tmatrix.epilogue_f32_f32t(float poison, i64 %m, i64 %n, i64 %k, ptr %a, i64 %k, ptr %packed, ptr %c, i64 %n, target("matrix.epilogue", float, float) %e, i32 0, i32 0)
  unreachable
}
define void @f12(ptr %image, i64 %h, i64 %w, i64 %channels, ptr %packed, i64 %filters, ptr %output, target("matrix.epilogue", float, float) %e) {
  call void @matrix.conv2d.f32.tmatrix.epilogue_f32_f32t(float poison, ptr %image, i64 %h, i64 %w, i64 %channels, ptr %packed, i64 3, i64 3, i64 %filters, i64 1, i64 1, i64 1, i64 1, ptr %output, i64 %h, i64 %w, target("matrix.epilogue", float, float) %e)
  unreachable
}
define void @f13(target("sme.tile", i32) %tile, <vscale x 4 x i32> %vector) {
  %r = call target("sme.tile", i32) @sme.add_vector.tsme.tile_i32t(target("sme.tile", i32) %tile, <vscale x 4 x i32> %vector, i32 0)
  unreachable
}
define void @f14({ <vscale x 4 x i32>, <vscale x 4 x i32> } %source, <vscale x 4 x i32> %low, <vscale x 4 x i32> %high) {
  %r = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.sclamp.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> } %source, <vscale x 4 x i32> %low, <vscale x 4 x i32> %high)
  unreachable
}
define void @f15({ <vscale x 4 x float>, <vscale x 4 x float> } %source, <vscale x 4 x float> %low, <vscale x 4 x float> %high) {
  %r = call { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.fclamp.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> } %source, <vscale x 4 x float> %low, <vscale x 4 x float> %high)
  unreachable
}
define void @f16({ <vscale x 4 x float>, <vscale x 4 x float> } %source) {
  %r = call { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.roundeven.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> } %source)
  unreachable
}
define void @f17(target("sme.tile", i8) %za, i32 %index, { <vscale x 8 x half>, <vscale x 8 x half> } %lhs, <vscale x 8 x half> %rhs) {
  %r = call target("sme.tile", i8) @sme.za.fdot.sl_nxv8f16nxv8f16s(target("sme.tile", i8) %za, i32 %index, { <vscale x 8 x half>, <vscale x 8 x half> } %lhs, <vscale x 8 x half> %rhs)
  unreachable
}
define void @f18(target("sme.tile", i8) %za, i32 %index, { <vscale x 16 x i8>, <vscale x 16 x i8> } %lhs, <vscale x 16 x i8> %rhs) {
  %r = call target("sme.tile", i8) @sme.za.sdot.sl_nxv16i8nxv16i8s(target("sme.tile", i8) %za, i32 %index, { <vscale x 16 x i8>, <vscale x 16 x i8> } %lhs, <vscale x 16 x i8> %rhs)
  unreachable
}
define void @f19(target("sme.tile", i8) %za, i32 %index, { <vscale x 16 x i8>, <vscale x 16 x i8> } %lhs, <vscale x 16 x i8> %rhs) {
  %r = call target("sme.tile", i8) @sme.za.udot.sl_nxv16i8nxv16i8s(target("sme.tile", i8) %za, i32 %index, { <vscale x 16 x i8>, <vscale x 16 x i8> } %lhs, <vscale x 16 x i8> %rhs)
  unreachable
}
define void @f20(target("sme.tile", i8) %za, i32 %index, { <vscale x 16 x i8>, <vscale x 16 x i8> } %lhs, <vscale x 16 x i8> %rhs) {
  %r = call target("sme.tile", i8) @sme.za.sudot.sl_nxv16i8nxv16i8s(target("sme.tile", i8) %za, i32 %index, { <vscale x 16 x i8>, <vscale x 16 x i8> } %lhs, <vscale x 16 x i8> %rhs)
  unreachable
}
define void @f21(target("sme.tile", i8) %za, i32 %index, { <vscale x 16 x i8>, <vscale x 16 x i8> } %lhs, <vscale x 16 x i8> %rhs) {
  %r = call target("sme.tile", i8) @sme.za.usdot.sl_nxv16i8nxv16i8s(target("sme.tile", i8) %za, i32 %index, { <vscale x 16 x i8>, <vscale x 16 x i8> } %lhs, <vscale x 16 x i8> %rhs)
  unreachable
}
define void @f22(ptr %address) {
  call void @sme.table.load(ptr %address)
  unreachable
}
define void @f23(<vscale x 16 x i8> %indices) {
  %r = call { <vscale x 16 x i8>, <vscale x 16 x i8> } @sme.table.look_up.sl_nxv16i8nxv16i8s(<vscale x 16 x i8> %indices)
  unreachable
}
declare target("matrix.epilogue", float, float) @matrix.epilogue.f32(float)
declare target("matrix.epilogue", float, float) @matrix.epilogue.add.tmatrix.epilogue_f32_f32t(target("matrix.epilogue", float, float), ptr, i32)
declare target("matrix.epilogue", float, float) @matrix.epilogue.multiply.tmatrix.epilogue_f32_f32t(target("matrix.epilogue", float, float), ptr, i32)
declare target("matrix.epilogue", float, float) @matrix.epilogue.clamp.tmatrix.epilogue_f32_f32t(target("matrix.epilogue", float, float), float, float)
declare target("matrix.epilogue", float, half) @matrix.epilogue.convert.tmatrix.epilogue_f32_f32t.f16(target("matrix.epilogue", float, float), half)
declare target("matrix.epilogue", i32, i8) @matrix.epilogue.requantize.tmatrix.epilogue_i32_i32t(target("matrix.epilogue", i32, i32), ptr, i32, i32, i32)
declare target("matrix.epilogue", float, float) @matrix.epilogue.apply.tmatrix.epilogue_f32_f32t.f32(target("matrix.epilogue", float, float), ptr, float)
declare void @matrix.gemm.f32.tmatrix.epilogue_f32_f32t(float, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, float, float, target("matrix.epilogue", float, float), i1, i1, i32)
declare void @matrix.gemm.batched.f32.tmatrix.epilogue_f32_f32t(float, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, float, float, target("matrix.epilogue", float, float), i64, i64, i64, i64, i1, i1, i32)
declare i64 @matrix.weights.size.f32(float, i64, i64, i32, i32)
declare void @matrix.weights.pack.f32(float, i64, i64, ptr, i64, ptr, i32, ptr, i1, i32, i32)
declare void @matrix.linear.f32.tmatrix.epilogue_f32_f32t(float, i64, i64, i64, ptr, i64, ptr, ptr, i64, target("matrix.epilogue", float, float), i32, i32)
declare void @matrix.conv2d.f32.tmatrix.epilogue_f32_f32t(float, ptr, i64, i64, i64, ptr, i64, i64, i64, i64, i64, i64, i64, ptr, i64, i64, target("matrix.epilogue", float, float))
declare target("sme.tile", i32) @sme.add_vector.tsme.tile_i32t(target("sme.tile", i32), <vscale x 4 x i32>, i32)
declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.sclamp.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> }, <vscale x 4 x i32>, <vscale x 4 x i32>)
declare { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.fclamp.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> }, <vscale x 4 x float>, <vscale x 4 x float>)
declare { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.roundeven.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> })
declare target("sme.tile", i8) @sme.za.fdot.sl_nxv8f16nxv8f16s(target("sme.tile", i8), i32, { <vscale x 8 x half>, <vscale x 8 x half> }, <vscale x 8 x half>)
declare target("sme.tile", i8) @sme.za.sdot.sl_nxv16i8nxv16i8s(target("sme.tile", i8), i32, { <vscale x 16 x i8>, <vscale x 16 x i8> }, <vscale x 16 x i8>)
declare target("sme.tile", i8) @sme.za.udot.sl_nxv16i8nxv16i8s(target("sme.tile", i8), i32, { <vscale x 16 x i8>, <vscale x 16 x i8> }, <vscale x 16 x i8>)
declare target("sme.tile", i8) @sme.za.sudot.sl_nxv16i8nxv16i8s(target("sme.tile", i8), i32, { <vscale x 16 x i8>, <vscale x 16 x i8> }, <vscale x 16 x i8>)
declare target("sme.tile", i8) @sme.za.usdot.sl_nxv16i8nxv16i8s(target("sme.tile", i8), i32, { <vscale x 16 x i8>, <vscale x 16 x i8> }, <vscale x 16 x i8>)
declare void @sme.table.load(ptr)
declare { <vscale x 16 x i8>, <vscale x 16 x i8> } @sme.table.look_up.sl_nxv16i8nxv16i8s(<vscale x 16 x i8>)
define float @activation(float %x) {
  %y = fneg float %x
  ret float %y
}
