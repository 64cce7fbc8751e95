declare void @sink(...)
declare i32 @one(i32)
declare void @llvm.assume(i1)
declare i32 @personality(...)
declare i64 @llvm.read_register.i64(metadata)
declare void @llvm.metadata.user(metadata, metadata)
declare target("demo.tile", <4 x float>, { i8 }, 2, 3) @make(target("demo.plain"))

define i32 @arithmetic(i32 %a, i32, float %f, <vscale x 4 x float> %v, <2 x i64> %w, ptr %p) {
"first block":
  %add = add nuw nsw i32 %a, %0
  %1 = udiv exact i32 %add, 3
  %"a b" = or disjoint i32 %1, 8
  %"7" = fneg nnan float %f
  %fused = fmul fast <vscale x 4 x float> %v, splat (float 2.0)
  %frozen = freeze i32 %a
  %less = icmp samesign ult i32 %a, 5
  %mask = fcmp ninf nsz uno <vscale x 4 x float> %v, zeroinitializer
  %picked = select reassoc <vscale x 4 x i1> %mask, <vscale x 4 x float> %fused, <vscale x 4 x float> poison
  %wide = zext nneg i32 %a to i64
  %narrow = trunc nuw nsw i64 %wide to i8
  %double = fpext contract float %f to double
  %where = ptrtoaddr ptr %p to i64
  %lane = extractelement <vscale x 4 x float> %v, i64 1, !note !0
  %put = insertelement <vscale x 4 x float> poison, float %lane, i32 0, !note !0
  %spread = shufflevector <vscale x 4 x float> %put, <vscale x 4 x float> undef, <vscale x 8 x i32> zeroinitializer
  %mixed = shufflevector <2 x i64> %w, <2 x i64> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %pair = insertvalue { i32, [2 x float] } undef, float %f, 1, 1, !note !0
  %inner = extractvalue { i32, [2 x float] } %pair, 1
  %pointers = getelementptr nusw nuw i8, ptr %p, <2 x i64> %w
  %itself = getelementptr inbounds i8, ptr %p
  %field = getelementptr inbounds { i8, i32 }, ptr %p, i64 %wide, i32 1, !note !0
  %tile = call target("demo.tile", <4 x float>, { i8 }, 2, 3) @make(target("demo.plain") poison)
  call void (...) @sink(<vscale x 8 x float> %spread, <3 x i64> %mixed, [2 x float] %inner, <2 x ptr> %pointers, [2 x i8] c"hi", i1 false)
  ret i32 %"a b", !note !0
}

define void @memory(ptr %p, ptr addrspace(3) %q, i32 %n) {
  %list = alloca inalloca <{ i32, i8 }>, align 16
  %error = alloca swifterror ptr
  %many = alloca i8, i32 %n, !note !0
  %plain = load i32, ptr %p, !range !1, !noundef !{}
  %seen = load volatile i32, ptr addrspace(3) %q, align 1
  %acquired = load atomic i32, ptr %p acquire, align 4
  %scoped = load atomic volatile i32, ptr %p syncscope("a\22b") monotonic, align 4
  store i32 %plain, ptr %p
  store volatile i32 %seen, ptr %p, align 2
  store atomic i32 %acquired, ptr %p release, align 4
  store atomic volatile i32 %scoped, ptr %p syncscope("singlethread") seq_cst, align 8
  %old = atomicrmw add ptr %p, i32 1 seq_cst, align 8
  %most = atomicrmw volatile fadd ptr %p, float 1.0 syncscope("agent") acq_rel, !note !0
  %swap = cmpxchg weak volatile ptr %p, i32 %old, i32 2 syncscope("agent") acq_rel monotonic, align 16
  %won = extractvalue { i32, i1 } %swap, 1
  fence acquire
  fence syncscope("agent") seq_cst, !note !0
  %next = va_arg ptr %p, { i64, i64 }, !note !0
  ret void
}

define i32 @calls(ptr %f, i32 %a) {
  %b = tail call fastcc noundef range(i32 0, 9) i32 @one(i32 signext %a) nounwind "key"="value", !note !0
  %c = notail call nnan nofpclass(nan) float %f(ptr align 4 captures(none) %f, i32 %b)
  %d = call i64 @one(i8 1, i8 2)
  %e = call i32 (i32, ...) %f(i32 %a, double 0.5)
  call void inttoptr (i64 64 to ptr)()
  call void @llvm.assume(i1 true) [ "align"(ptr %f, i32 %a), "cold"() ]
  %g = call i32 @one(i32 %a) [ "{odd}"(i32 %b, metadata !"text") ]
  %h = call i32 asm sideeffect alignstack inteldialect unwind "mov $0, $1\0A\22", "=r,r,~{memory}"(i32 %a) nounwind
  call void asm "", "=*m"(ptr elementtype({ i32 }) %f)
  %sp = call i64 @llvm.read_register.i64(metadata !2)
  call void @llvm.metadata.user(metadata i32 %a, metadata !"name")
  %i = callbr i32 asm "jmp ${2:l}", "=r,*m,!i"(ptr elementtype({ i32 }) %f) nounwind to label %on [label %off], !note !0
on:
  ret i32 %i
off:
  unreachable, !note !0
}

define i32 @flow(i32 %n) {
  br label %loop
done:
  switch i32 %next, label %add [
    i32 0, label %loop
    i32 -1, label %add
  ], !prof !3
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ], [ %i, %done ], !note !0
  %x = phi fast float [ 1.0, %0 ], [ %x, %loop ], [ undef, %done ]
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done, !llvm.loop !4
add:
  switch i32 %i, label %add []
dead:
  %none = phi i32
  %cycle = add i32 %cycle, %none
  ret i32 %cycle
}

define i32 @landing(ptr %f) personality ptr @personality {
  %a = invoke noundef i32 @one(i32 1) cold to label %second unwind label %pad, !note !0
second:
  %b = invoke i32 %f(i32 %a) [ "deopt"(i32 %a) ] to label %done unwind label %pad
done:
  ret i32 %b
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null catch ptr @one filter [1 x ptr] [ptr @one] filter [0 x ptr] zeroinitializer, !note !0
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke void (...) @sink() to label %done unwind label %cleanup
cleanup:
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind label %dispatch
handler:
  %handling = catchpad within %switch [ptr null, i32 64]
  call void (...) @sink() [ "funclet"(token %handling) ]
  catchret from %handling to label %done, !note !0
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
done:
  ret void
}

!0 = !{!"note"}
!1 = !{i32 0, i32 10}
!2 = !{!"rsp"}
!3 = !{!"branch_weights", i32 1, i32 2, i32 3}
!4 = distinct !{!4}
