; The support routines of Arm's procedure call standard for SME. They must leave nearly
; every register alone, and llvmlite cannot assemble for another machine, so each is
; written as its instruction words.

; Commits a pending lazy save: stores ZA in the buffer that TPIDR2_EL0 describes.
define weak hidden void @__arm_tpidr2_save() naked nounwind prologue [13 x i32] [
  i32 u0xd53bd0b0, ;       mrs    x16, TPIDR2_EL0
  i32 u0xb4000170, ;       cbz    x16, done
  i32 u0x7940120e, ;       ldrh   w14, [x16, #8]      rows to save
  i32 u0xf9400210, ;       ldr    x16, [x16]          buffer
  i32 u0xb4000110, ;       cbz    x16, done
  i32 u0x5280000f, ;       mov    w15, #0
  i32 u0x6b0e01ff, ; row:  cmp    w15, w14
  i32 u0x540000a2, ;       b.hs   done
  i32 u0xe1206200, ;       str    za[w15, 0], [x16]
  i32 u0x04305830, ;       addsvl x16, x16, #1
  i32 u0x110005ef, ;       add    w15, w15, #1
  i32 u0x17fffffb, ;       b      row
  i32 u0xd65f03c0  ; done: ret
] { unreachable }

; Loads ZA from the buffer that the block at x0 describes.
define weak hidden void @__arm_tpidr2_restore() naked nounwind prologue [11 x i32] [
  i32 u0x7940100e, ;       ldrh   w14, [x0, #8]
  i32 u0xf9400010, ;       ldr    x16, [x0]
  i32 u0xb4000110, ;       cbz    x16, done
  i32 u0x5280000f, ;       mov    w15, #0
  i32 u0x6b0e01ff, ; row:  cmp    w15, w14
  i32 u0x540000a2, ;       b.hs   done
  i32 u0xe1006200, ;       ldr    za[w15, 0], [x16]
  i32 u0x04305830, ;       addsvl x16, x16, #1
  i32 u0x110005ef, ;       add    w15, w15, #1
  i32 u0x17fffffb, ;       b      row
  i32 u0xd65f03c0  ; done: ret
] { unreachable }

; The vector length in 64-bit words, or 0 when not streaming on a CPU without SVE.
define weak hidden void @__arm_get_current_vg() naked nounwind prologue [7 x i32] [
  i32 u0xd53b4240, ;       mrs    x0, SVCR
  i32 u0x37000080, ;       tbnz   w0, #0, read
  i32 u0xd5380400, ;       mrs    x0, ID_AA64PFR0_EL1   which Linux emulates
  i32 u0xd3608c00, ;       ubfx   x0, x0, #32, #4
  i32 u0xb4000040, ;       cbz    x0, done
  i32 u0x04e0e3e0, ; read: cntd   x0
  i32 u0xd65f03c0  ; done: ret
] { unreachable }

define weak hidden void @__arm_sme_state() naked nounwind prologue [4 x i32] [
  i32 u0xd53b4240, ; mrs x0, SVCR
  i32 u0xb2420400, ; orr x0, x0, #0xc000000000000000   SME and TPIDR2_EL0 are present
  i32 u0xd53bd0a1, ; mrs x1, TPIDR2_EL0
  i32 u0xd65f03c0  ; ret
] { unreachable }
