import re
import subprocess

import pytest
from llvmlite import ir

from dialectgen.ir import format_module
from dialectgen.rewrite import RewriteError, Rewriter
from dialectgen.runtime import parse_module
from tests.rewrite.support import (
    I32,
    I64,
    PTR,
    checked_text,
    demo,
    instructions,
    jit,
    read,
    start,
)
from tests.rewrite.test_langref import EVERY_USER
from tests.support.tools import llvm_tool

VOID = ir.VoidType()


def test_renaming_reaches_every_user_and_the_comdat():
    module, _ = read(
        "$old = comdat any" + EVERY_USER.replace("@old() {", "@old() comdat {")
    )
    before = format_module(module)
    Rewriter().rename(module.get_global("old"), "other")
    assert checked_text(module) == re.sub(r"([@$])old", r"\1other", before)
    with pytest.raises(RewriteError, match="@new is taken"):
        Rewriter().rename(module.get_global("other"), "new")


def test_renaming_reaches_llvmlites_own_constants_and_makes_ops():
    rw, x = start(I64, I32)
    callee = ir.Function(rw.module, ir.FunctionType(I32, [I32]), "plain")
    call = rw.call(callee, [x])
    rw.ret(callee.ptrtoint(I64))
    str(rw.module)
    rw.rename(callee, "demo.vote")
    rw.rename(x, "x")
    assert "plain" not in str(rw.module) and "@demo.vote(i32 %x)" in checked_text(
        rw.module
    )
    assert isinstance(call, demo.VoteOp)


def test_globals_that_only_use_each_other_can_be_erased():
    module, _ = read("""@table = global ptr @g
    define void @g() { call void @g()  store ptr null, ptr @table  ret void }
    define void @f() { ret void }
    !named = !{!0}
    !0 = !{ptr @g, ptr @f}""")
    table, g = map(module.get_global, ("table", "g"))
    with pytest.raises(RewriteError, match=r"in use by .*table"):
        Rewriter().erase_globals(g)
    Rewriter().erase_globals(g, table)
    assert "!{null, ptr @f}" in checked_text(module) and list(module.globals) == ["f"]


CALLS = """
define internal i32 @g(i32 signext %a, ptr nonnull %unused, i32 returned %b, ...) memory(none) {
  %done = icmp eq i32 %a, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i32 %a, 1
  %r = call i32 (i32, ptr, i32, ...) @g(i32 signext %less, ptr %unused, i32 %b)
  ret i32 %r
end:
  ret i32 %b
}
define i32 @f(i32 %x) {
  %r = call range(i32 0, 99) i32 (i32, ptr, i32, ...)
    @g(i32 signext 2, ptr @f, i32 %x, i8 zeroext 1)
  %s = add i32 %r, 1
  ret i32 %s
}"""


def test_parameters_are_added_dropped_and_moved_with_their_attributes():
    module, _ = read(CALLS)
    rw, g = Rewriter(), module.get_global("g")
    a, _, b = g.args

    def depth(call):
        return [rw.add(g.args[1], I32(10)) if call.function is g else I32(100)]

    (new,) = rw.change_signature(g, [b, I32, a], arguments=depth)
    ret = g.blocks[-1].terminator
    rw.position_before(ret)
    rw.replace_operand(ret, b, rw.add(b, new))
    b.attributes.clear()
    assert "@g(i32 %x, i32 100, i32 signext 2, i8 zeroext 1)" in checked_text(module)
    assert jit(module, (5,)) == [126]


def test_a_result_can_become_a_parameter_and_a_result_again():
    module, _ = read(CALLS)
    rw, g = Rewriter(), module.get_global("g")

    def store(ret):
        rw.store(ret.return_value, g.args[-1])

    rw.change_signature(
        g,
        [*g.args, PTR],
        result=VOID,
        arguments=lambda _: [rw.stack_slot(I32)],
        returned=store,
        received=lambda call: rw.load(call.args[3], typ=I32),
    )
    assert not re.search(r"memory\(none|returned|range", checked_text(module))
    module = parse_module(format_module(module))
    g = module.get_global("g")
    rw.change_signature(g, g.args, result=I64, returned=lambda _: I64(0))
    assert "call i64" in checked_text(module) and jit(module, (5,)) == [6]


@pytest.mark.parametrize(
    ("more", "change", "message"),
    [
        ("", lambda g: g.args[1:], "still in use"),
        ("", lambda g: [*g.args, I32], r"expected `arguments` to give \(i32\)"),
        ("", lambda g: g.args * 2, "once"),
        ("@p = global ptr @g", lambda g: g.args[::-1], "no plain call"),
        (
            (
                "define i32 @h(i32 %a, ptr %p, i32 %b, ...) { %r = musttail call i32 "
                "(i32, ptr, i32, ...) @g(i32 %a, ptr %p, i32 %b, ...)  ret i32 %r }"
            ),
            lambda g: g.args[::-1],
            "musttail",
        ),
    ],
)
def test_a_change_of_signature_that_fails_changes_nothing(more, change, message):
    module, _ = read(f"{CALLS}\n{more}")
    before, g = checked_text(module), module.get_global("g")
    with pytest.raises(RewriteError, match=message):
        Rewriter().change_signature(g, change(g))
    assert checked_text(module) == before


@pytest.mark.parametrize(
    ("heading", "body", "message"),
    [
        ("weak void @g()", "", "another body"),
        ("void @g() strictfp", "", "floating-point mode"),
        ('void @g() "target-features"="+avx"', "", r"\+avx"),
        ('void @g() "aarch64_pstate_sm_enabled"', "", "streaming mode"),
        ("void @g()", "call void @f() returns_twice", "returns_twice"),
        (
            "void @g()",
            "%p = alloca i8  call void (...) @llvm.localescape(ptr %p)",
            "localescape",
        ),
    ],
)
def test_a_body_that_needs_its_own_function_is_not_inlined(heading, body, message):
    _, v = read(f"""declare void @llvm.localescape(...)
    define {heading} {{ {body}  ret void }}
    define void @f() {{ entry: call void @g()  ret void }}""")
    with pytest.raises(RewriteError, match=f"cannot inline @g: .*{message}"):
        Rewriter().inline(v["entry"].instructions[0])


def test_an_inlined_body_is_told_where_it_came_from():
    module, v = read("""define i32 @g(i32 %x) "min-legal-vector-width"="512" !dbg !3 {
      %y = add i32 %x, 1, !dbg !5
      ret i32 %y
    }
    define i32 @f(i32 %x) mustprogress "min-legal-vector-width"="0" !dbg !4 {
      %r = call i32 @g(i32 %x), !dbg !6
      ret i32 %r
    }
    !llvm.module.flags = !{!0}
    !llvm.dbg.cu = !{!1}
    !0 = !{i32 2, !"Debug Info Version", i32 3}
    !1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
    !2 = !DIFile(filename: "a.c", directory: "")
    !3 = distinct !DISubprogram(name: "g", unit: !1, spFlags: DISPFlagDefinition)
    !4 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
    !5 = !DILocation(line: 5, scope: !3)
    !6 = !DILocation(line: 6, scope: !4)""")
    Rewriter().inline(v["r"])
    text = checked_text(module)
    (site,) = re.findall(r"line: 5, scope: !\d+, inlinedAt: (!\d+)", text)
    assert f"{site} = distinct !DILocation(line: 6" in text
    assert v["x"].parent.attributes == {'"min-legal-vector-width"="512"'}
    assert len(v["x"].parent.blocks) == 1


CXX = """
extern "C" int printf(const char *, ...);
struct Big { int v[9]; };
struct Loud { int n; ~Loud() { printf("~%d ", n); } };
#define KEEP __attribute__((noinline))
KEEP int spoil(Big b) { b.v[8] += 5; return b.v[8]; }
KEEP int risky(int n) { if (n % 3 == 2) throw n; if (n == 4) throw 1.0; return n; }
KEEP int guarded(int n) { Loud l{n}; try { return risky(n); } catch (double) { return -1; } }
KEEP int bare(int n) { return guarded(n) + risky(n + 1); }
KEEP int scratch(int n) { volatile char *p = (char *)__builtin_alloca(n); p[0] = 1; return p[0]; }
KEEP int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int main(int count, char **) {
  Big b{};
  int total = 0;
  for (int i = 0; i < 6 + count; i++) {
    try { Loud l{-i}; total += spoil(b); total += bare(i); } catch (int e) { total += 100 * e; }
    catch (...) { total += 7; }
  }
  for (int i = 0; i < 1000; i++) total += scratch(100000 * count);
  printf("%d %d %d", total, b.v[8], fib(9 + count));
}
"""


def clang(*arguments, text):
    command = [llvm_tool("clang++"), *map(str, arguments)]
    return subprocess.run(
        command, input=text, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("level", ["-O0", "-O1"])
def test_a_cloned_and_inlined_program_prints_the_same(level, tmp_path):
    def output(text):
        clang("-xir", "-", "-o", tmp_path / "a.out", text=text)
        return subprocess.check_output(tmp_path / "a.out")

    original = clang("-xc++", "-", level, "-g", "-S", "-emit-llvm", "-o-", text=CXX)
    module, rw = parse_module(original), Rewriter()
    for function in [
        each for each in module.functions if each.name.startswith("_Z") and each.blocks
    ]:
        copy = rw.clone_function(function, f"{function.name}.copy")
        rw.replace_all_uses(function, copy)
        rw.erase_globals(function)
    for name in ("_Z3fibi.copy", "main", "main"):
        for call in instructions(module.get_global(name)):
            if getattr(getattr(call, "callee", None), "blocks", None):
                rw.inline(call)
    text = checked_text(module)
    assert "inlinedAt" in text
    assert not rw.has_users(module.get_global("_Z4barei.copy"))
    assert output(text) == output(original)


def test_a_new_pointer_parameter_ends_what_the_callers_promised():
    module = parse_module("""
    define void @g() memory(none) { ret void }
    define void @f() memory(none) { tail call void @g()  ret void }
    define void @outer() memory(none) { call void @f() memory(none)  ret void }
    define void @other() memory(read) { ret void }""")
    rw = Rewriter()
    rw.change_signature(
        module.get_global("g"), [PTR], arguments=lambda call: [rw.stack_slot(I32)]
    )
    text = checked_text(module)
    assert "tail" not in text and "memory(none)" not in text and "memory(read)" in text
