source_filename = "dir\\caf\C3\A9 \22x\22.c"
target datalayout = "e-p:64:64-p1:32:32-A5"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"
module asm "\09.ascii \22hi\22"

%0 = type { i8, %pair }
%pair = type <{ i32, [2 x ptr] }>
%"odd name" = type opaque
%empty = type {}

$group = comdat any
$"other group" = comdat largest
$grouped = comdat nodeduplicate

@0 = private constant [4 x i8] c"a\FF\\\00"
@plain = global i32 -7, align 4, !type !0, !type !1
@outside = external dso_local global %"odd name"
@weak = extern_weak hidden global i8
@local = internal thread_local(initialexec) unnamed_addr addrspace(1) externally_initialized global %0 zeroinitializer
@tls = dllexport thread_local local_unnamed_addr global i1 true
@grouped = linkonce_odr global %empty {}, section "a\22b", partition "p", code_model "large", no_sanitize_address, comdat, align 8 #0
@member = weak protected global %pair <{ i32 1, [2 x ptr] [ptr @later, ptr @0] }>, comdat($"other group")
@"\01raw\E9\0A name" = common global i32 0
@floats = global { half, bfloat, float, float, double, x86_fp80, fp128, ppc_fp128 } { half 0xH3C01, bfloat 0xR3F81, float -0.0, float 0x36A0000000000000, double 0x7FF0000000000000, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000001 }
@nans = global { half, bfloat, float, double } { half 0xH7C01, bfloat 0xRFF81, float 0x7FF0000020000000, double 0xFFF0000000000123 }
@wide = global i256 -28948022309329048855892746252171976963317496166410141009864396001978282409984
@vectors = global { <2 x i8>, <4 x float>, <2 x i32>, <2 x ptr>, <5000 x i8>, <2 x bfloat> } { <2 x i8> <i8 poison, i8 undef>, <4 x float> splat (float 1.5), <2 x i32> undef, <2 x ptr> zeroinitializer, <5000 x i8> splat (i8 3), <2 x bfloat> zeroinitializer }
@huge = global [4000000000 x i8] zeroinitializer
@difference = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @later to i64), i64 ptrtoint (ptr @plain to i64)) to i32)
@inside = global ptr getelementptr inbounds nuw inrange(-4, 8) ({ i32, [2 x ptr] }, ptr @member, i32 0, i32 1, i32 1)
@wrapped = global [3 x ptr] [ptr dso_local_equivalent @later, ptr no_cfi @later, ptr ptrauth (ptr @later, i32 0, i64 7, ptr @plain)]
@labels = global [2 x ptr] [ptr blockaddress(@later, %target), ptr blockaddress(@later, %2)]
@llvm.used = appending global [1 x ptr] [ptr @plain], section "llvm.metadata"

@same = weak_odr hidden unnamed_addr alias i32, ptr @plain
@offset = alias i8, getelementptr (i8, ptr addrspace(1) @local, i32 1)
@moved = internal alias i8, addrspacecast (ptr @plain to ptr addrspace(1))
@callable = alias void (i32, ...), ptr @variadic
@chosen = ifunc void (), ptr @resolver, partition "p"

declare !kind !0 extern_weak dllimport x86_stdcallcc noundef nonnull align 8 dereferenceable(16) ptr @declared(ptr byval(%0) align 4, i8 signext range(i8 -1, 5), ptr initializes((0, 4), (8, 12)) captures(address, ret: provenance) "key"="v\22") #1
declare cc 77 void @numbered() addrspace(2)
declare i32 @personality(...)

define internal ptr @resolver() unnamed_addr section "text" comdat($group) align 16 gc "shadow-stack" prefix i32 1 prologue { i8 } { i8 2 } personality ptr @personality !kind !1 {
  ret ptr null
}

define void @variadic(i32 %first, ...) alignstack(16) {
  musttail call void (i32, ...) @variadic(i32 %first, ...)
  ret void
}

define void @later(ptr %0) {
  %slot = alloca i32, i64 2, addrspace(5)
  call void (i32, ...) @callable(i32 1, ptr addrspace(1) @moved)
  call cc 77 addrspace(2) void @numbered()
  indirectbr ptr %0, [label %target, label %2]
target:
  ret void
2:
  indirectbr ptr %0, []
}

attributes #0 = { align=2 "bss-section"="b" }
attributes #1 = { nounwind allocsize(1) memory(read, argmem: readwrite) uwtable(sync) vscale_range(1,16) "aarch64_new_za" "a b"="c" }

!named = !{!0, !2, !3}
!odd\20name = !{}
!0 = !{i64 0, !"caf\C3\A9", !"\FF", null, ptr @0}
!1 = distinct !{!1, %pair zeroinitializer, !DIExpression(DW_OP_plus_uconst, 4)}
!2 = !GenericDINode(tag: DW_TAG_entry_point, header: "\FFx", operands: {!0, null, !"s"})
!3 = !DITemplateValueParameter(name: "p", value: ptr @0)
