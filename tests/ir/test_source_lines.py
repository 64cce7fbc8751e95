"""A message about IR with debug info names the line that it was compiled from."""

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.dialects import sme
from dialectgen.ir import parse_module, verify_llvm
from dialectgen.rewrite import error_at
from dialectgen.runtime import verify
from dialectgen.target import compile_module

TEXT = f"""
declare i32 @{sme.DIALECT.name}.nothing(i32)
define i32 @f(i32 %a) !dbg !3 {{
  %b = call i32 @{sme.DIALECT.name}.nothing(i32 %a), !dbg !7
  ret i32 %b, !dbg !9
}}
!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "main.c", directory: "/")
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 10, unit: !0)
!4 = !DIFile(filename: "two\\0Alines.h", directory: "/")
!5 = distinct !DISubprogram(name: "g", file: !4, line: 1, unit: !0)
!6 = distinct !DILexicalBlock(scope: !5)
!7 = !DILocation(line: 2, column: 3, scope: !6, inlinedAt: !8)
!8 = !DILocation(line: 12, column: 0, scope: !3)
!9 = !DILocation(line: 0, scope: !3)
"""
PLACES = [r"compiled from two\0Alines.h:2:3", "inlined at main.c:12"]


def notes(diagnostics):
    [diagnostic] = diagnostics
    return [note.message for note in diagnostic.notes]


def test_a_message_of_a_pass():
    function = parse_module(TEXT).get_global("f")
    call, ret = function.blocks[0].instructions
    assert notes(error_at(call, "no").diagnostics) == PLACES
    assert notes(error_at(ret, "no").diagnostics) == []
    for value in (function, function.args[0], function.blocks[0]):
        assert notes(error_at(value, "no").diagnostics) == ["compiled from main.c:10"]


def test_a_message_about_an_op():
    assert notes(verify(parse_module(TEXT)))[-2:] == PLACES


def test_llvms_message_about_the_input():
    with pytest.raises(DiagnosticError) as caught:
        parse_module(TEXT.replace("nothing(i32 %a)", "nothing(i32 %b)"))
    assert notes(caught.value.diagnostics)[-2:] == PLACES


@pytest.mark.parametrize("wrong", [lambda call: call, lambda _: ir.IntType(32)("x")])
def test_llvms_message_about_an_edit(wrong):
    module = parse_module(TEXT)
    call = module.get_global("f").blocks[0].instructions[0]
    call.operands[1] = wrong(call)
    with pytest.raises(DiagnosticError) as caught:
        verify_llvm(module)
    found = notes(caught.value.diagnostics)
    assert found[-2:] == PLACES and found.count(PLACES[0]) == 1


def test_a_message_of_the_code_generator():
    module = parse_module(TEXT.replace("sme.nothing", "llvm.amdgcn.readfirstlane.i32"))
    with pytest.raises(DiagnosticError) as caught:
        compile_module(module, target="neon", emit="asm")
    assert set(PLACES) <= set(notes(caught.value.diagnostics))
