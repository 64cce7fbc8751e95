%hidden = type { i32, %deeper }
%deeper = type { i8 }

declare !layout !12 void @described()

define i32 @traced(i32 %a, i32 %b) !dbg !3 {
  %slot = alloca i32, !DIAssignID !10
    #dbg_declare(ptr %slot, !6, !DIExpression(), !8)
    #dbg_assign(i32 poison, !6, !DIExpression(), !10, ptr %slot, !DIExpression(), !8)
    #dbg_value(i32 %sum, !11, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !8)
  %sum = add i32 %a, %b, !dbg !8
    #dbg_value(!DIArgList(i32 %sum, i32 1), !11, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !8)
    #dbg_value(!{}, !11, !DIExpression(), !8)
    #dbg_label(!9, !8)
  ret i32 %sum, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "caf\C3\A9.c", directory: "\FF")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "traced", file: !1, line: 1, type: !4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !5)
!5 = !{null}
!6 = !DILocalVariable(name: "slot", scope: !3, type: !7)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocation(line: 2, column: 3, scope: !3)
!9 = !DILabel(scope: !3, name: "out", file: !1, line: 3)
!10 = distinct !DIAssignID()
!11 = !DILocalVariable(name: "sum", scope: !3, type: !7)
!12 = !{%hidden poison}
