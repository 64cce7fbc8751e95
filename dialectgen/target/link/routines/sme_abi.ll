; The support routines of Arm's procedure call standard for SME. They must leave nearly
; every register alone, and llvmlite cannot assemble for another machine, so each is
; written as its instruction words.
;
; `support.py` fills in the linkage, and the two words that read which features the CPU has
; into x16: on Linux, an `mrs` of ID_AA64PFR0_EL1 or ID_AA64PFR1_EL1, which it emulates.

; Commits a pending lazy save: stores ZA in the buffer that TPIDR2_EL0 describes.
define $linkage void @__arm_tpidr2_save() naked nounwind prologue [13 x i32] [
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
define $linkage void @__arm_tpidr2_restore() naked nounwind prologue [11 x i32] [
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

; The bytes that the next routine needs: a mark, a TPIDR2 block, ZT0 and ZA.
define $linkage void @__arm_sme_state_size() naked nounwind prologue [12 x i32] [
  i32 u0xd2800200, ;       mov    x0, #16
  i32 $read_pfr1,  ;       mrs    x16, ID_AA64PFR1_EL1
  i32 u0xd3586e10, ;       ubfx   x16, x16, #24, #4
  i32 u0xb4000110, ;       cbz    x16, done
  i32 u0xd53b4250, ;       mrs    x16, SVCR
  i32 u0x360800d0, ;       tbz    w16, #1, done
  i32 u0xd53bd0b0, ;       mrs    x16, TPIDR2_EL0
  i32 u0xb5000090, ;       cbnz   x16, done
  i32 u0x04bf5830, ;       rdsvl  x16, #1
  i32 u0xd2800c00, ;       mov    x0, #96
  i32 u0x9b100200, ;       madd   x0, x16, x16, x0
  i32 u0xd65f03c0  ; done: ret
] { unreachable }

; If ZA is active, stores ZT0 in the buffer at x0 and sets up a lazy save of ZA there.
; The mark is 0 if it is not, and otherwise the version of SME.
define $linkage void @__arm_sme_save() naked nounwind prologue [18 x i32] [
  i32 u0xf900001f, ;       str    xzr, [x0]
  i32 $read_pfr1,  ;       mrs    x16, ID_AA64PFR1_EL1
  i32 u0xd3586e11, ;       ubfx   x17, x16, #24, #4
  i32 u0xb40001d1, ;       cbz    x17, done
  i32 u0xd53b4250, ;       mrs    x16, SVCR
  i32 u0x36080190, ;       tbz    w16, #1, done
  i32 u0xd53bd0b0, ;       mrs    x16, TPIDR2_EL0
  i32 u0xb5000150, ;       cbnz   x16, done
  i32 u0xf9000011, ;       str    x17, [x0]
  i32 u0xf1000a3f, ;       cmp    x17, #2
  i32 u0x54000063, ;       b.lo   next
  i32 u0x91008010, ;       add    x16, x0, #32
  i32 u0xe13f8200, ;       str    zt0, [x16]
  i32 u0x91018010, ; next: add    x16, x0, #96
  i32 u0x04bf5831, ;       rdsvl  x17, #1
  i32 u0xa9814410, ;       stp    x16, x17, [x0, #16]!
  i32 u0xd51bd0a0, ;       msr    TPIDR2_EL0, x0
  i32 u0xd65f03c0  ; done: ret
] { unreachable }

; Undoes the last routine.
define $linkage void @__arm_sme_restore() naked nounwind prologue [20 x i32] [
  i32 u0xf9400011, ;       ldr    x17, [x0]
  i32 u0xb4000251, ;       cbz    x17, done
  i32 u0xd503457f, ;       smstart za
  i32 u0xf1000a3f, ;       cmp    x17, #2
  i32 u0x54000063, ;       b.lo   next
  i32 u0x91008010, ;       add    x16, x0, #32
  i32 u0xe11f8200, ;       ldr    zt0, [x16]
  i32 u0xd53bd0b0, ; next: mrs    x16, TPIDR2_EL0
  i32 u0xd51bd0bf, ;       msr    TPIDR2_EL0, xzr
  i32 u0xb5000150, ;       cbnz   x16, done
  i32 u0xa9414410, ;       ldp    x16, x17, [x0, #16]
  i32 u0xaa0f03e0, ;       mov    x0, x15
  i32 u0x5280000f, ;       mov    w15, #0
  i32 u0xe1006200, ; row:  ldr    za[w15, 0], [x16]
  i32 u0x04305830, ;       addsvl x16, x16, #1
  i32 u0x110005ef, ;       add    w15, w15, #1
  i32 u0x6b1101ff, ;       cmp    w15, w17
  i32 u0x54ffff83, ;       b.lo   row
  i32 u0xaa0003ef, ;       mov    x15, x0
  i32 u0xd65f03c0  ; done: ret
] { unreachable }

; The vector length in 64-bit words, or 0 when not streaming on a CPU without SVE.
define $linkage void @__arm_get_current_vg() naked nounwind prologue [11 x i32] [
  i32 $read_pfr0,  ;       mrs    x16, ID_AA64PFR0_EL1
  i32 u0xd3608e00, ;       ubfx   x0, x16, #32, #4
  i32 u0xb50000e0, ;       cbnz   x0, next
  i32 $read_pfr1,  ;       mrs    x16, ID_AA64PFR1_EL1
  i32 u0xd3586e00, ;       ubfx   x0, x16, #24, #4
  i32 u0xb40000a0, ;       cbz    x0, done
  i32 u0xd53b4240, ;       mrs    x0, SVCR
  i32 u0xf2400000, ;       ands   x0, x0, #1
  i32 u0x54000040, ;       b.eq   done
  i32 u0x04e0e3e0, ; next: cntd   x0
  i32 u0xd65f03c0  ; done: ret
] { unreachable }

; In x0, the mode and whether SME and TPIDR2_EL0 are present. In x1, that register.
define $linkage void @__arm_sme_state() naked nounwind prologue [8 x i32] [
  i32 u0xd2800001, ;       mov    x1, #0
  i32 $read_pfr1,  ;       mrs    x16, ID_AA64PFR1_EL1
  i32 u0xd3586e00, ;       ubfx   x0, x16, #24, #4
  i32 u0xb4000080, ;       cbz    x0, done
  i32 u0xd53b4240, ;       mrs    x0, SVCR
  i32 u0xb2420400, ;       orr    x0, x0, #0xc000000000000000
  i32 u0xd53bd0a1, ;       mrs    x1, TPIDR2_EL0
  i32 u0xd65f03c0  ; done: ret
] { unreachable }

; Only code generation makes calls of these, so the optimiser sees no use.
@llvm.compiler.used = appending global [7 x ptr] [
  ptr @__arm_tpidr2_save, ptr @__arm_tpidr2_restore, ptr @__arm_sme_state_size,
  ptr @__arm_sme_save, ptr @__arm_sme_restore, ptr @__arm_get_current_vg, ptr @__arm_sme_state
], section "llvm.metadata"
