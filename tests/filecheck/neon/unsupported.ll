; RUN: not dialectgen compile %s --target neon 2>&1 | FileCheck %s

define <vscale x 4 x float> @row(ptr %b) {
  ; CHECK: unsupported.ll:5:3: error: this op works on scalable vectors, which NEON does not have
  %row = call <vscale x 4 x float> @matrix.read.row.nxv4f32(ptr %b, i64 3)
  ret <vscale x 4 x float> %row
}

declare <vscale x 4 x float> @matrix.read.row.nxv4f32(ptr, i64)
