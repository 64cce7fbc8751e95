; A convolution layer: y = clamp(x * weights + bias, low, high), on dense floats.
; The images are indexed by row, column and channel, and the weights by kh, kw, cin and cout.
; The window has odd sides and moves one pixel at a time, and zeros around x keep the size.
;
;   dialectgen compile examples/conv2d.ll --target sme2 --emit obj -o conv2d.o

%epilogue = type target("matrix.epilogue", float, float)

define i64 @conv2d_f32_packed_size(i64 %cin, i64 %cout, i64 %kh, i64 %kw) {
  %taps = mul i64 %kh, %kw
  %k = mul i64 %taps, %cin
  %bytes = call i64 @matrix.weights.size.f32(float poison, i64 %cout, i64 %k, i32 0, i32 0)
  ret i64 %bytes
}

define void @conv2d_f32_pack(i64 %cin, i64 %cout, i64 %kh, i64 %kw, ptr %weights, ptr %bias, ptr %packed) {
  %taps = mul i64 %kh, %kw
  %k = mul i64 %taps, %cin
  call void @matrix.weights.pack.f32(float poison, i64 %cout, i64 %k, ptr %weights, i64 %cout,
                                     ptr %bias, i32 0, ptr %packed, i1 false, i32 0, i32 0)
  ret void
}

define void @conv2d_f32(i64 %h, i64 %w, i64 %cin, i64 %cout, i64 %kh, i64 %kw,
                        ptr %x, ptr %packed, ptr %y, float %low, float %high) {
  %top = sdiv i64 %kh, 2
  %left = sdiv i64 %kw, 2
  %sums = call %epilogue @matrix.epilogue.f32(float poison)
  %clamped = call %epilogue @matrix.epilogue.clamp.tmatrix.epilogue_f32_f32t(%epilogue %sums, float %low, float %high)
  call void @matrix.conv2d.f32.tmatrix.epilogue_f32_f32t(
      float poison, ptr %x, i64 %h, i64 %w, i64 %cin, ptr %packed, i64 %kh, i64 %kw, i64 %cout,
      i64 1, i64 1, i64 %top, i64 %left, ptr %y, i64 %h, i64 %w, %epilogue %clamped)
  ret void
}

declare i64 @matrix.weights.size.f32(float, i64, i64, i32, i32)
declare void @matrix.weights.pack.f32(float, i64, i64, ptr, i64, ptr, i32, ptr, i1, i32, i32)
declare %epilogue @matrix.epilogue.f32(float)
declare %epilogue @matrix.epilogue.clamp.tmatrix.epilogue_f32_f32t(%epilogue, float, float)
declare void @matrix.conv2d.f32.tmatrix.epilogue_f32_f32t(float, ptr, i64, i64, i64, ptr, i64, i64, i64, i64, i64, i64, i64, ptr, i64, i64, %epilogue)
