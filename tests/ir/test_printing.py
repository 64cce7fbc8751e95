"""What LLVM is given is the module as it is now, whatever llvmlite would print."""

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.ir import format_module, parse_module, source_span, verify_llvm

I32, PTR = ir.IntType(32), ir.PointerType()
PAIR, LANES = ir.LiteralStructType([I32, I32]), ir.VectorType(I32, 2)


class Built:
    def __init__(self):
        self.module = module = ir.Module()
        self.node = module.add_metadata([])
        self.counter = ir.GlobalVariable(module, I32, "counter")
        self.table = ir.GlobalVariable(module, ir.ArrayType(PTR, 1), "table")
        self.table.initializer = self.table.value_type([self.counter])
        module.add_named_metadata("kept", [self.counter])
        self.callee = ir.Function(module, ir.FunctionType(I32, []), "callee")
        self.f = ir.Function(module, ir.FunctionType(I32, [I32, PTR]), "f")
        self.x, self.p = self.f.args
        self.entry, self.join = map(self.f.append_basic_block, ("entry", "join"))
        b = ir.IRBuilder(self.entry)
        self.sum = b.add(self.x, self.x, "sum")
        self.wide = b.zext(self.x, ir.IntType(64))
        self.address = b.gep(self.p, [self.sum], source_etype=I32)
        self.pair = b.insert_value(PAIR(None), self.sum, 0)
        self.lane = b.extract_element(LANES(None), self.x)
        self.switch = b.switch(self.x, self.join)
        b.position_at_end(self.join)
        self.phi = b.phi(I32, "phi")
        self.phi.add_incoming(self.sum, self.entry)
        b.ret(self.phi)

    def add_case(self):
        self.switch.add_case(7, self.join)
        self.phi.add_incoming(self.sum, self.entry)

    def annotate(self, value):
        value.set_metadata("a", self.node)
        value.set_metadata("b", self.node)


EDITS = [
    (Built.add_case, "[ %sum, %entry ], [ %sum, %entry ]"),
    (lambda m: m.sum.flags.append("nsw"), "add nsw"),
    (lambda m: m.wide.flags.append("nneg"), "zext nneg"),
    (lambda m: m.address.flags.append("nuw"), "getelementptr nuw"),
    (lambda m: m.address.indices.clear(), "getelementptr i32, ptr %1\n"),
    (lambda m: m.address.replace_usage(m.sum, m.x), "ptr %1, i32 %0"),
    (lambda m: m.pair.replace_usage(m.sum, m.x), "zeroinitializer, i32 %0, 0"),
    (lambda m: m.phi.replace_usage(m.sum, m.x), "[ %0, %entry ]"),
    (lambda m: setattr(m.sum, "name", "total"), "[ %total, %entry ]"),
    (lambda m: setattr(m.join, "name", "exit"), "label %exit"),
    (lambda m: setattr(m.counter, "name", "n"), "[ptr @n]"),
    (lambda m: setattr(m.counter, "name", "n"), "!{ptr @n}"),
    (lambda m: setattr(m.counter, "initializer", I32(4)), "global i32 4"),
    (lambda m: setattr(m.counter, "section", 'a"b'), r'section "a\22b"'),
    (lambda m: setattr(m.f, "section", "a\\00"), r'section "a\\00"'),
    (lambda m: setattr(m.f, "storage_class", "dllexport"), "define dllexport"),
    (lambda m: setattr(m.f.attributes, "personality", m.callee), "personality ptr"),
    (lambda m: setattr(m.f.attributes, "alignstack", 16), "alignstack=16"),
    (lambda m: setattr(m.module, "name", "two\nlines"), "define i32 @f"),
    (lambda m: m.annotate(m.f), "!a !1 !b !1 {"),
    (lambda m: m.annotate(m.callee), "declare !a !1 !b !1 i32"),
    (lambda m: m.annotate(m.lane), "i32 %0, !a !1, !b !1"),
]


@pytest.mark.parametrize(("edit", "expected"), EDITS, ids=[text for _, text in EDITS])
@pytest.mark.parametrize("print_first", [str, verify_llvm])
def test_an_edit_after_a_print_shows(print_first, edit, expected):
    built = Built()
    print_first(built.module)
    edit(built)
    assert expected in format_module(built.module)


def test_verifying_leaves_no_text_for_llvmlite_to_repeat():
    verified, untouched = Built(), Built()
    verify_llvm(verified.module)
    for built in (verified, untouched):
        built.add_case()
        built.counter.name, built.join.name = "n", "exit"
    assert str(verified.module) == str(untouched.module)


UNNAMED = """\
@0 = global i32 1
@.0 = global i32 2
@"0" = global i32 3
@1 = external global i32

@2 = private alias i32, ptr @0

@3 = internal ifunc void (), ptr @5

declare void @4()

define ptr @5() {
  call void @4()
  ret ptr @2
}
"""


def test_unnamed_globals_of_every_kind_stay_unnamed():
    assert format_module(parse_module(UNNAMED)).endswith(UNNAMED)


def test_unnamed_globals_may_be_moved_and_named():
    module = parse_module(UNNAMED)
    module.get_global(".4").name = "named"
    module.globals = dict(reversed(module.globals.items()))
    text = format_module(module)
    assert "call void @named()" in text
    assert "@1 = global i32 1" in text and "alias i32, ptr @1" in text


def test_unnamed_globals_are_located_though_llvm_numbers_them_afresh():
    text = "define void @3() {\n  ret void\n}\n@7 = global i8 0"
    module = parse_module(text)
    assert [source_span(each).line for each in module.global_values] == [4, 1]
    module.functions[0].blocks[0].instructions[0].operands = [I32(0)]
    with pytest.raises(DiagnosticError, match="<string>:2:3"):
        verify_llvm(module)
