; A call to each op of the matrix, sme and cooperative matrix dialects. Never edit it.
define void @f0(ptr addrspace(1) %p, i32 %stride) {
  %m = call <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1) %p, i32 %stride, i32 0, i32 1, i32 0, i32 0)
  unreachable
}
define void @f1(<8 x float> %m, ptr addrspace(1) %p, i32 %stride) {
  call void @lgc.cooperative.matrix.store.v8f32.p1(<8 x float> %m, ptr addrspace(1) %p, i32 %stride, i32 0, i32 2, i32 1, i32 0)
  unreachable
}
define void @f2() {
  %m = call <8 x float> @lgc.cooperative.matrix.fill.v8f32.f32(float 0.000000e+00, i32 2, i32 1)
  unreachable
}
define void @f3() {
  %n = call i32 @lgc.cooperative.matrix.length(i32 2, i32 1)
  unreachable
}
define void @f4(<8 x float> %m, i32 %index) {
  %x = call half @lgc.cooperative.matrix.extract.f16.v8f32(<8 x float> %m, i32 %index, i32 1, i32 0)
  unreachable
}
define void @f5(<8 x float> %m, half %x, i32 %index) {
  %n = call <8 x float> @lgc.cooperative.matrix.insert.v8f32.f16(<8 x float> %m, half %x, i32 %index, i32 1, i32 0)
  unreachable
}
define void @f6(<8 x float> %a, <8 x float> %b) {
  %sum = call <8 x float> @lgc.cooperative.matrix.binary.v8f32(i32 1, <8 x float> %a, <8 x float> %b, i32 2, i32 1)
  unreachable
}
define void @f7(<8 x float> %m, float %alpha) {
  %n = call <8 x float> @lgc.cooperative.matrix.times.scalar.v8f32.f32(<8 x float> %m, float %alpha, i32 2, i32 1)
  unreachable
}
define void @f8(<8 x float> %c) {
  %b = call <8 x float> @lgc.cooperative.matrix.convert.v8f32.v8f32(<8 x float> %c, i32 2, i32 1, i32 1, i32 0, i1 true)
  unreachable
}
define void @f9(<8 x float> %a) {
  %t = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %a, i32 1, i32 0)
  unreachable
}
define void @f10(<8 x float> %a, <8 x float> %b, <8 x float> %c) {
  %d = call <8 x float> @lgc.cooperative.matrix.muladd.v8f32.v8f32(<8 x float> %a, <8 x float> %b, <8 x float> %c, i32 1, i32 2, i1 true, i1 true, i1 false)
  unreachable
}
define void @f11(i64 %m, i64 %n, i64 %k, ptr %a, ptr %b, ptr %c) {
  call void @matrix.matmul.f32(float poison, i64 %m, i64 %n, i64 %k, ptr %a, i64 %k, ptr %b, i64 %n, ptr %c, i64 %n, i1 false, i32 0)
  unreachable
}
define void @f12(ptr %a, i64 %n, i64 %m, ptr %t) {
  call void @matrix.transpose.f32(float poison, ptr %a, i64 %n, i64 %m, i64 %n, ptr %t, i64 %m)
  unreachable
}
define void @f13(ptr %a, i64 %n, i64 %m) {
  call void @matrix.fill.f32(float 1.000000e+00, ptr %a, i64 %n, i64 %m, i64 %n)
  unreachable
}
define void @f14(ptr %a, i64 %n, i64 %m) {
  call void @matrix.print.f32(float poison, ptr %a, i64 %n, i64 %m, i64 %n)
  unreachable
}
define void @f15(ptr %a, i64 %k, i64 %m, ptr %panel) {
  call void @matrix.pack.f32(float poison, ptr %a, i64 %k, i64 %m, i64 %k, ptr %panel)
  unreachable
}
define void @f16() {
  %zero = call target("matrix.vector", float, 8, 8) @matrix.splat.tmatrix.vector_f32_8_8t(float 0.000000e+00)
  unreachable
}
define void @f17(ptr %a, i64 %n, i64 %m) {
  %v = call target("matrix.vector", float, 8, 8) @matrix.read.tmatrix.vector_f32_8_8t(ptr %a, i64 %n, i64 %m, i64 %n, float 0.000000e+00)
  unreachable
}
define void @f18(target("matrix.vector", float, 8, 8) %v, ptr %c, i64 %n, i64 %m) {
  call void @matrix.write.tmatrix.vector_f32_8_8t(target("matrix.vector", float, 8, 8) %v, ptr %c, i64 %n, i64 %m, i64 %n)
  unreachable
}
define void @f19(ptr %b, i64 %n) {
  %row = call <vscale x 8 x float> @matrix.read.row.nxv8f32(ptr %b, i64 %n)
  unreachable
}
define void @f20(target("matrix.vector", float, 4, 4) %v, i32 %i, ptr %a, i64 %n) {
  %w = call target("matrix.vector", float, 4, 4) @matrix.read.slice.tmatrix.vector_f32_4_4t(target("matrix.vector", float, 4, 4) %v, i32 %i, ptr %a, i64 %n)
  unreachable
}
define void @f21(target("matrix.vector", float, 4, 4) %v, i32 %i, ptr %c, i64 %n) {
  call void @matrix.write.slice.tmatrix.vector_f32_4_4t(target("matrix.vector", float, 4, 4) %v, i32 %i, ptr %c, i64 %n)
  unreachable
}
define void @f22(target("matrix.vector", float, 8, 4) %v) {
  %t = call target("matrix.vector", float, 4, 8) @matrix.transposed.tmatrix.vector_f32_8_4t(target("matrix.vector", float, 8, 4) %v)
  unreachable
}
define void @f23(target("matrix.vector", float, 8, 4) %zero, <vscale x 8 x float> %x, <vscale x 4 x float> %y) {
  %sum = call target("matrix.vector", float, 8, 4) @matrix.outer.product.tmatrix.vector_f32_8_4t.nxv8f32(target("matrix.vector", float, 8, 4) %zero, <vscale x 8 x float> %x, <vscale x 4 x float> %y, i32 0)
  unreachable
}
define void @f24() {
  %r = call i64 @sme.streaming_vl(i32 2)
  unreachable
}
define void @f25() {
  %r = call target("sme.tile", float) @sme.get_tile.tsme.tile_f32t()
  unreachable
}
define void @f26() {
  %r = call target("sme.tile", float) @sme.zero.tsme.tile_f32t()
  unreachable
}
define void @f27(target("sme.tile", float) %tile) {
  %r = call target("sme.tile", float) @sme.copy_tile.tsme.tile_f32t(target("sme.tile", float) %tile)
  unreachable
}
define void @f28(ptr %base) {
  %r = call target("sme.tile", float) @sme.tile_load.tsme.tile_f32t(ptr %base, i64 64, i32 0)
  unreachable
}
define void @f29(ptr %base, i64 %rows, i64 %columns) {
  %r = call target("sme.tile", float) @sme.tile_load.masked.tsme.tile_f32t(ptr %base, i64 64, i64 %rows, i64 %columns, float 0.000000e+00, i32 0)
  unreachable
}
define void @f30(target("sme.tile", float) %tile, ptr %base) {
  call void @sme.tile_store.tsme.tile_f32t(target("sme.tile", float) %tile, ptr %base, i64 64, i32 0)
  unreachable
}
define void @f31(target("sme.tile", float) %tile, ptr %base, i64 %rows, i64 %columns) {
  call void @sme.tile_store.masked.tsme.tile_f32t(target("sme.tile", float) %tile, ptr %base, i64 64, i64 %rows, i64 %columns, i32 0)
  unreachable
}
define void @f32(target("sme.tile", float) %tile, i32 %index, ptr %address, <vscale x 4 x i1> %mask) {
  %r = call target("sme.tile", float) @sme.load_tile_slice.tsme.tile_f32t(target("sme.tile", float) %tile, i32 %index, ptr %address, <vscale x 4 x i1> %mask, i32 0)
  unreachable
}
define void @f33(target("sme.tile", float) %tile, i32 %index, <vscale x 4 x float> %vector) {
  %r = call target("sme.tile", float) @sme.insert_tile_slice.tsme.tile_f32t(target("sme.tile", float) %tile, i32 %index, <vscale x 4 x float> %vector, i32 1)
  unreachable
}
define void @f34(target("sme.tile", float) %tile, i32 %index, ptr %address, <vscale x 4 x i1> %mask) {
  call void @sme.store_tile_slice.tsme.tile_f32t(target("sme.tile", float) %tile, i32 %index, ptr %address, <vscale x 4 x i1> %mask, i32 0)
  unreachable
}
define void @f35(target("sme.tile", float) %tile, i32 %index) {
  %r = call <vscale x 4 x float> @sme.extract_tile_slice.tsme.tile_f32t(target("sme.tile", float) %tile, i32 %index, i32 1)
  unreachable
}
define void @f36(target("sme.tile", float) %tile, <vscale x 4 x float> %lhs, <vscale x 4 x float> %rhs) {
  %r = call target("sme.tile", float) @sme.outerproduct.tsme.tile_f32t(target("sme.tile", float) %tile, <vscale x 4 x float> %lhs, <vscale x 4 x float> %rhs, i32 0)
  unreachable
}
define void @f37(target("sme.tile", float) %tile, <vscale x 4 x float> %lhs, <vscale x 4 x float> %rhs, <vscale x 4 x i1> %rows, <vscale x 4 x i1> %columns) {
  %r = call target("sme.tile", float) @sme.outerproduct.masked.tsme.tile_f32t(target("sme.tile", float) %tile, <vscale x 4 x float> %lhs, <vscale x 4 x float> %rhs, <vscale x 4 x i1> %rows, <vscale x 4 x i1> %columns, i32 0)
  unreachable
}
define void @f38(target("sme.tile", float) %tile, <vscale x 8 x half> %lhs, <vscale x 8 x half> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns) {
  %r = call target("sme.tile", float) @sme.fmopa_2way.tsme.tile_f32t.nxv8f16(target("sme.tile", float) %tile, <vscale x 8 x half> %lhs, <vscale x 8 x half> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns)
  unreachable
}
define void @f39(target("sme.tile", float) %tile, <vscale x 8 x half> %lhs, <vscale x 8 x half> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns) {
  %r = call target("sme.tile", float) @sme.fmops_2way.tsme.tile_f32t.nxv8f16(target("sme.tile", float) %tile, <vscale x 8 x half> %lhs, <vscale x 8 x half> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns)
  unreachable
}
define void @f40(target("sme.tile", i32) %tile, <vscale x 8 x i16> %lhs, <vscale x 8 x i16> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.smopa_2way.tsme.tile_i32t.nxv8i16(target("sme.tile", i32) %tile, <vscale x 8 x i16> %lhs, <vscale x 8 x i16> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns)
  unreachable
}
define void @f41(target("sme.tile", i32) %tile, <vscale x 8 x i16> %lhs, <vscale x 8 x i16> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.smops_2way.tsme.tile_i32t.nxv8i16(target("sme.tile", i32) %tile, <vscale x 8 x i16> %lhs, <vscale x 8 x i16> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns)
  unreachable
}
define void @f42(target("sme.tile", i32) %tile, <vscale x 8 x i16> %lhs, <vscale x 8 x i16> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.umopa_2way.tsme.tile_i32t.nxv8i16(target("sme.tile", i32) %tile, <vscale x 8 x i16> %lhs, <vscale x 8 x i16> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns)
  unreachable
}
define void @f43(target("sme.tile", i32) %tile, <vscale x 8 x i16> %lhs, <vscale x 8 x i16> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.umops_2way.tsme.tile_i32t.nxv8i16(target("sme.tile", i32) %tile, <vscale x 8 x i16> %lhs, <vscale x 8 x i16> %rhs, <vscale x 8 x i1> %rows, <vscale x 8 x i1> %columns)
  unreachable
}
define void @f44(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.smopa_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns)
  unreachable
}
define void @f45(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.smops_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns)
  unreachable
}
define void @f46(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.umopa_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns)
  unreachable
}
define void @f47(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.umops_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns)
  unreachable
}
define void @f48(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.sumopa_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns)
  unreachable
}
define void @f49(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.sumops_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns)
  unreachable
}
define void @f50(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.usmopa_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns)
  unreachable
}
define void @f51(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns) {
  %r = call target("sme.tile", i32) @sme.usmops_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32) %tile, <vscale x 16 x i8> %lhs, <vscale x 16 x i8> %rhs, <vscale x 16 x i1> %rows, <vscale x 16 x i1> %columns)
  unreachable
}
define void @f52() {
  %r = call target("aarch64.svcount") @sme.multi.all.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> } poison)
  unreachable
}
define void @f53(i64 %start, i64 %end) {
  %r = call target("aarch64.svcount") @sme.multi.mask.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> } poison, i64 %start, i64 %end)
  unreachable
}
define void @f54(ptr %address, target("aarch64.svcount") %mask) {
  %r = call { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.load.sl_nxv4f32nxv4f32s(ptr %address, target("aarch64.svcount") %mask)
  unreachable
}
define void @f55({ <vscale x 4 x float>, <vscale x 4 x float> } %vectors, ptr %address, target("aarch64.svcount") %mask) {
  call void @sme.multi.store.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> } %vectors, ptr %address, target("aarch64.svcount") %mask)
  unreachable
}
define void @f56(target("sme.tile", float) %tile, i32 %index, { <vscale x 4 x float>, <vscale x 4 x float> } %vectors) {
  %r = call target("sme.tile", float) @sme.multi.insert.tsme.tile_f32t.sl_nxv4f32nxv4f32s(target("sme.tile", float) %tile, i32 %index, { <vscale x 4 x float>, <vscale x 4 x float> } %vectors, i32 0)
  unreachable
}
define void @f57(target("sme.tile", float) %tile, i32 %index) {
  %r = call { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.extract.sl_nxv4f32nxv4f32s(target("sme.tile", float) %tile, i32 %index, i32 2, i32 1)
  unreachable
}
define void @f58({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs) {
  %r = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.add.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs)
  unreachable
}
define void @f59({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs) {
  %r = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.smin.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs)
  unreachable
}
define void @f60({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs) {
  %r = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.umin.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs)
  unreachable
}
define void @f61({ <vscale x 4 x float>, <vscale x 4 x float> } %lhs, { <vscale x 4 x float>, <vscale x 4 x float> } %rhs) {
  %r = call { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.fmin.sl_nxv4f32nxv4f32s.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> } %lhs, { <vscale x 4 x float>, <vscale x 4 x float> } %rhs)
  unreachable
}
define void @f62({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs) {
  %r = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.smax.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs)
  unreachable
}
define void @f63({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs) {
  %r = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.umax.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs)
  unreachable
}
define void @f64({ <vscale x 4 x float>, <vscale x 4 x float> } %lhs, { <vscale x 4 x float>, <vscale x 4 x float> } %rhs) {
  %r = call { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.fmax.sl_nxv4f32nxv4f32s.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> } %lhs, { <vscale x 4 x float>, <vscale x 4 x float> } %rhs)
  unreachable
}
define void @f65({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs) {
  %r = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.srshl.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs)
  unreachable
}
define void @f66({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs) {
  %r = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.urshl.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> } %lhs, { <vscale x 4 x i32>, <vscale x 4 x i32> } %rhs)
  unreachable
}
define void @f67({ <vscale x 4 x float>, <vscale x 4 x float> } %source) {
  %r = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.fptosi.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> } %source)
  unreachable
}
define void @f68({ <vscale x 4 x i32>, <vscale x 4 x i32> } %source) {
  %r = call { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.sitofp.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> } %source)
  unreachable
}
define void @f69({ <vscale x 4 x float>, <vscale x 4 x float> } %source) {
  %r = call { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.fptoui.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> } %source)
  unreachable
}
define void @f70({ <vscale x 4 x i32>, <vscale x 4 x i32> } %source) {
  %r = call { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.uitofp.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> } %source)
  unreachable
}
define void @f71({ <vscale x 4 x float>, <vscale x 4 x float> } %source) {
  %r = call <vscale x 8 x half> @sme.multi.fptrunc.nxv8f16({ <vscale x 4 x float>, <vscale x 4 x float> } %source)
  unreachable
}
define void @f72({ <vscale x 4 x float>, <vscale x 4 x float> } %source) {
  %r = call { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.zip.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> } %source)
  unreachable
}
define void @f73(target("sme.tile", i8) %za, i32 %index) {
  %r = call { <vscale x 4 x float>, <vscale x 4 x float> } @sme.za.read.sl_nxv4f32nxv4f32s(target("sme.tile", i8) %za, i32 %index)
  unreachable
}
define void @f74(target("sme.tile", i8) %za, i32 %index, { <vscale x 4 x float>, <vscale x 4 x float> } %vectors) {
  %r = call target("sme.tile", i8) @sme.za.write.sl_nxv4f32nxv4f32s(target("sme.tile", i8) %za, i32 %index, { <vscale x 4 x float>, <vscale x 4 x float> } %vectors)
  unreachable
}
define void @f75(target("sme.tile", i8) %za, i32 %index, { <vscale x 4 x float>, <vscale x 4 x float> } %vectors) {
  %r = call target("sme.tile", i8) @sme.za.add.sl_nxv4f32nxv4f32s(target("sme.tile", i8) %za, i32 %index, { <vscale x 4 x float>, <vscale x 4 x float> } %vectors)
  unreachable
}
define void @f76(target("sme.tile", i8) %za, i32 %index, { <vscale x 4 x float>, <vscale x 4 x float> } %lhs, { <vscale x 4 x float>, <vscale x 4 x float> } %rhs) {
  %r = call target("sme.tile", i8) @sme.za.fmla.sl_nxv4f32nxv4f32s.sl_nxv4f32nxv4f32s(target("sme.tile", i8) %za, i32 %index, { <vscale x 4 x float>, <vscale x 4 x float> } %lhs, { <vscale x 4 x float>, <vscale x 4 x float> } %rhs, i32 0)
  unreachable
}
define void @f77(target("sme.tile", i8) %za, i32 %index, { <vscale x 8 x half>, <vscale x 8 x half> } %lhs, { <vscale x 8 x half>, <vscale x 8 x half> } %rhs) {
  %r = call target("sme.tile", i8) @sme.za.fmlal.sl_nxv8f16nxv8f16s.sl_nxv8f16nxv8f16s(target("sme.tile", i8) %za, i32 %index, { <vscale x 8 x half>, <vscale x 8 x half> } %lhs, { <vscale x 8 x half>, <vscale x 8 x half> } %rhs, i32 0)
  unreachable
}
define void @f78(target("sme.tile", i8) %za, i32 %index, { <vscale x 8 x i16>, <vscale x 8 x i16> } %lhs, { <vscale x 8 x i16>, <vscale x 8 x i16> } %rhs) {
  %r = call target("sme.tile", i8) @sme.za.smlal.sl_nxv8i16nxv8i16s.sl_nxv8i16nxv8i16s(target("sme.tile", i8) %za, i32 %index, { <vscale x 8 x i16>, <vscale x 8 x i16> } %lhs, { <vscale x 8 x i16>, <vscale x 8 x i16> } %rhs, i32 0)
  unreachable
}
define void @f79(target("sme.tile", i8) %za, i32 %index, { <vscale x 8 x i16>, <vscale x 8 x i16> } %lhs, { <vscale x 8 x i16>, <vscale x 8 x i16> } %rhs) {
  %r = call target("sme.tile", i8) @sme.za.umlal.sl_nxv8i16nxv8i16s.sl_nxv8i16nxv8i16s(target("sme.tile", i8) %za, i32 %index, { <vscale x 8 x i16>, <vscale x 8 x i16> } %lhs, { <vscale x 8 x i16>, <vscale x 8 x i16> } %rhs, i32 0)
  unreachable
}
declare <8 x float> @lgc.cooperative.matrix.load.v8f32.p1(ptr addrspace(1), i32, i32, i32, i32, i32)
declare void @lgc.cooperative.matrix.store.v8f32.p1(<8 x float>, ptr addrspace(1), i32, i32, i32, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.fill.v8f32.f32(float, i32, i32)
declare i32 @lgc.cooperative.matrix.length(i32, i32)
declare half @lgc.cooperative.matrix.extract.f16.v8f32(<8 x float>, i32, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.insert.v8f32.f16(<8 x float>, half, i32, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.binary.v8f32(i32, <8 x float>, <8 x float>, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.times.scalar.v8f32.f32(<8 x float>, float, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.convert.v8f32.v8f32(<8 x float>, i32, i32, i32, i32, i1)
declare <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float>, i32, i32)
declare <8 x float> @lgc.cooperative.matrix.muladd.v8f32.v8f32(<8 x float>, <8 x float>, <8 x float>, i32, i32, i1, i1, i1)
declare void @matrix.matmul.f32(float, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)
declare void @matrix.transpose.f32(float, ptr, i64, i64, i64, ptr, i64)
declare void @matrix.fill.f32(float, ptr, i64, i64, i64)
declare void @matrix.print.f32(float, ptr, i64, i64, i64)
declare void @matrix.pack.f32(float, ptr, i64, i64, i64, ptr)
declare target("matrix.vector", float, 8, 8) @matrix.splat.tmatrix.vector_f32_8_8t(float)
declare target("matrix.vector", float, 8, 8) @matrix.read.tmatrix.vector_f32_8_8t(ptr, i64, i64, i64, float)
declare void @matrix.write.tmatrix.vector_f32_8_8t(target("matrix.vector", float, 8, 8), ptr, i64, i64, i64)
declare <vscale x 8 x float> @matrix.read.row.nxv8f32(ptr, i64)
declare target("matrix.vector", float, 4, 4) @matrix.read.slice.tmatrix.vector_f32_4_4t(target("matrix.vector", float, 4, 4), i32, ptr, i64)
declare void @matrix.write.slice.tmatrix.vector_f32_4_4t(target("matrix.vector", float, 4, 4), i32, ptr, i64)
declare target("matrix.vector", float, 4, 8) @matrix.transposed.tmatrix.vector_f32_8_4t(target("matrix.vector", float, 8, 4))
declare target("matrix.vector", float, 8, 4) @matrix.outer.product.tmatrix.vector_f32_8_4t.nxv8f32(target("matrix.vector", float, 8, 4), <vscale x 8 x float>, <vscale x 4 x float>, i32)
declare i64 @sme.streaming_vl(i32)
declare target("sme.tile", float) @sme.get_tile.tsme.tile_f32t()
declare target("sme.tile", float) @sme.zero.tsme.tile_f32t()
declare target("sme.tile", float) @sme.copy_tile.tsme.tile_f32t(target("sme.tile", float))
declare target("sme.tile", float) @sme.tile_load.tsme.tile_f32t(ptr, i64, i32)
declare target("sme.tile", float) @sme.tile_load.masked.tsme.tile_f32t(ptr, i64, i64, i64, float, i32)
declare void @sme.tile_store.tsme.tile_f32t(target("sme.tile", float), ptr, i64, i32)
declare void @sme.tile_store.masked.tsme.tile_f32t(target("sme.tile", float), ptr, i64, i64, i64, i32)
declare target("sme.tile", float) @sme.load_tile_slice.tsme.tile_f32t(target("sme.tile", float), i32, ptr, <vscale x 4 x i1>, i32)
declare target("sme.tile", float) @sme.insert_tile_slice.tsme.tile_f32t(target("sme.tile", float), i32, <vscale x 4 x float>, i32)
declare void @sme.store_tile_slice.tsme.tile_f32t(target("sme.tile", float), i32, ptr, <vscale x 4 x i1>, i32)
declare <vscale x 4 x float> @sme.extract_tile_slice.tsme.tile_f32t(target("sme.tile", float), i32, i32)
declare target("sme.tile", float) @sme.outerproduct.tsme.tile_f32t(target("sme.tile", float), <vscale x 4 x float>, <vscale x 4 x float>, i32)
declare target("sme.tile", float) @sme.outerproduct.masked.tsme.tile_f32t(target("sme.tile", float), <vscale x 4 x float>, <vscale x 4 x float>, <vscale x 4 x i1>, <vscale x 4 x i1>, i32)
declare target("sme.tile", float) @sme.fmopa_2way.tsme.tile_f32t.nxv8f16(target("sme.tile", float), <vscale x 8 x half>, <vscale x 8 x half>, <vscale x 8 x i1>, <vscale x 8 x i1>)
declare target("sme.tile", float) @sme.fmops_2way.tsme.tile_f32t.nxv8f16(target("sme.tile", float), <vscale x 8 x half>, <vscale x 8 x half>, <vscale x 8 x i1>, <vscale x 8 x i1>)
declare target("sme.tile", i32) @sme.smopa_2way.tsme.tile_i32t.nxv8i16(target("sme.tile", i32), <vscale x 8 x i16>, <vscale x 8 x i16>, <vscale x 8 x i1>, <vscale x 8 x i1>)
declare target("sme.tile", i32) @sme.smops_2way.tsme.tile_i32t.nxv8i16(target("sme.tile", i32), <vscale x 8 x i16>, <vscale x 8 x i16>, <vscale x 8 x i1>, <vscale x 8 x i1>)
declare target("sme.tile", i32) @sme.umopa_2way.tsme.tile_i32t.nxv8i16(target("sme.tile", i32), <vscale x 8 x i16>, <vscale x 8 x i16>, <vscale x 8 x i1>, <vscale x 8 x i1>)
declare target("sme.tile", i32) @sme.umops_2way.tsme.tile_i32t.nxv8i16(target("sme.tile", i32), <vscale x 8 x i16>, <vscale x 8 x i16>, <vscale x 8 x i1>, <vscale x 8 x i1>)
declare target("sme.tile", i32) @sme.smopa_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32), <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i1>, <vscale x 16 x i1>)
declare target("sme.tile", i32) @sme.smops_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32), <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i1>, <vscale x 16 x i1>)
declare target("sme.tile", i32) @sme.umopa_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32), <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i1>, <vscale x 16 x i1>)
declare target("sme.tile", i32) @sme.umops_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32), <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i1>, <vscale x 16 x i1>)
declare target("sme.tile", i32) @sme.sumopa_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32), <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i1>, <vscale x 16 x i1>)
declare target("sme.tile", i32) @sme.sumops_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32), <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i1>, <vscale x 16 x i1>)
declare target("sme.tile", i32) @sme.usmopa_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32), <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i1>, <vscale x 16 x i1>)
declare target("sme.tile", i32) @sme.usmops_4way.tsme.tile_i32t.nxv16i8(target("sme.tile", i32), <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i1>, <vscale x 16 x i1>)
declare target("aarch64.svcount") @sme.multi.all.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> })
declare target("aarch64.svcount") @sme.multi.mask.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> }, i64, i64)
declare { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.load.sl_nxv4f32nxv4f32s(ptr, target("aarch64.svcount"))
declare void @sme.multi.store.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> }, ptr, target("aarch64.svcount"))
declare target("sme.tile", float) @sme.multi.insert.tsme.tile_f32t.sl_nxv4f32nxv4f32s(target("sme.tile", float), i32, { <vscale x 4 x float>, <vscale x 4 x float> }, i32)
declare { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.extract.sl_nxv4f32nxv4f32s(target("sme.tile", float), i32, i32, i32)
declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.add.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> }, { <vscale x 4 x i32>, <vscale x 4 x i32> })
declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.smin.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> }, { <vscale x 4 x i32>, <vscale x 4 x i32> })
declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.umin.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> }, { <vscale x 4 x i32>, <vscale x 4 x i32> })
declare { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.fmin.sl_nxv4f32nxv4f32s.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> }, { <vscale x 4 x float>, <vscale x 4 x float> })
declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.smax.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> }, { <vscale x 4 x i32>, <vscale x 4 x i32> })
declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.umax.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> }, { <vscale x 4 x i32>, <vscale x 4 x i32> })
declare { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.fmax.sl_nxv4f32nxv4f32s.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> }, { <vscale x 4 x float>, <vscale x 4 x float> })
declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.srshl.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> }, { <vscale x 4 x i32>, <vscale x 4 x i32> })
declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.urshl.sl_nxv4i32nxv4i32s.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> }, { <vscale x 4 x i32>, <vscale x 4 x i32> })
declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.fptosi.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> })
declare { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.sitofp.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> })
declare { <vscale x 4 x i32>, <vscale x 4 x i32> } @sme.multi.fptoui.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> })
declare { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.uitofp.sl_nxv4i32nxv4i32s({ <vscale x 4 x i32>, <vscale x 4 x i32> })
declare <vscale x 8 x half> @sme.multi.fptrunc.nxv8f16({ <vscale x 4 x float>, <vscale x 4 x float> })
declare { <vscale x 4 x float>, <vscale x 4 x float> } @sme.multi.zip.sl_nxv4f32nxv4f32s({ <vscale x 4 x float>, <vscale x 4 x float> })
declare { <vscale x 4 x float>, <vscale x 4 x float> } @sme.za.read.sl_nxv4f32nxv4f32s(target("sme.tile", i8), i32)
declare target("sme.tile", i8) @sme.za.write.sl_nxv4f32nxv4f32s(target("sme.tile", i8), i32, { <vscale x 4 x float>, <vscale x 4 x float> })
declare target("sme.tile", i8) @sme.za.add.sl_nxv4f32nxv4f32s(target("sme.tile", i8), i32, { <vscale x 4 x float>, <vscale x 4 x float> })
declare target("sme.tile", i8) @sme.za.fmla.sl_nxv4f32nxv4f32s.sl_nxv4f32nxv4f32s(target("sme.tile", i8), i32, { <vscale x 4 x float>, <vscale x 4 x float> }, { <vscale x 4 x float>, <vscale x 4 x float> }, i32)
declare target("sme.tile", i8) @sme.za.fmlal.sl_nxv8f16nxv8f16s.sl_nxv8f16nxv8f16s(target("sme.tile", i8), i32, { <vscale x 8 x half>, <vscale x 8 x half> }, { <vscale x 8 x half>, <vscale x 8 x half> }, i32)
declare target("sme.tile", i8) @sme.za.smlal.sl_nxv8i16nxv8i16s.sl_nxv8i16nxv8i16s(target("sme.tile", i8), i32, { <vscale x 8 x i16>, <vscale x 8 x i16> }, { <vscale x 8 x i16>, <vscale x 8 x i16> }, i32)
declare target("sme.tile", i8) @sme.za.umlal.sl_nxv8i16nxv8i16s.sl_nxv8i16nxv8i16s(target("sme.tile", i8), i32, { <vscale x 8 x i16>, <vscale x 8 x i16> }, { <vscale x 8 x i16>, <vscale x 8 x i16> }, i32)
