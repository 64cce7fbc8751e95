; Transposes a 16x16 matrix of halves (element type 1) in the factor layout (layout 0).
;
;   dialectgen compile examples/transpose.ll --target gfx1100 --emit asm

define <8 x float> @transpose(<8 x float> %a) convergent {
  %transposed = call <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float> %a, i32 1, i32 0)
  ret <8 x float> %transposed
}

declare <8 x float> @lgc.cooperative.matrix.transpose.v8f32(<8 x float>, i32, i32) convergent
