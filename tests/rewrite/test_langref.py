"""Edits at the places where LLVM's language has rules of its own."""

import pytest
from llvmlite import ir

from dialectgen.ir import format_module
from dialectgen.rewrite import RewriteError, Rewriter, remove_unused_declarations
from tests.rewrite.support import I32, I64, PTR, checked_text, read, start

EVERY_USER = """
@table = constant { ptr, [1 x i64] } { ptr @old, [1 x i64] [i64 ptrtoint (ptr @old to i64)] }
@alias = alias i8, getelementptr (i8, ptr @old, i64 1)
@chosen = ifunc void (), ptr @old
@llvm.used = appending global [1 x ptr] [ptr @old], section "llvm.metadata"
define ptr @old() { ret ptr null }
define ptr @new() { ret ptr null }
define void @f(ptr %p) prefix ptr @old prologue ptr @old personality ptr @old {
entry:
  store <2 x ptr> <ptr @old, ptr null>, ptr getelementptr (i8, ptr @old, i64 4)
  store ptr dso_local_equivalent @old, ptr %p, !note !0
  %r = invoke ptr @old() [ "tag"(ptr no_cfi @old) ] to label %done unwind label %pad
pad:
  %l = landingpad { ptr, i32 } catch ptr @old filter [1 x ptr] [ptr @old]
  br label %done
done:
  %q = phi ptr [ %r, %entry ], [ getelementptr (i8, ptr @old, i64 2), %pad ]
  ret void
}
!0 = !{ptr @old}
"""


def test_a_global_is_replaced_in_every_kind_of_user():
    module, _ = read(EVERY_USER)
    before = format_module(module)
    Rewriter().replace_all_uses(module.get_global("old"), module.get_global("new"))
    expected = before.replace("@old", "@new").replace("ptr @new() {", "ptr @old() {", 1)
    assert checked_text(module) == expected
    assert not Rewriter().has_users(module.get_global("old"))


def test_a_global_is_replaced_in_llvmlites_own_constants():
    rw, *_ = start(I64)
    old, new = (ir.GlobalVariable(rw.module, I32, name) for name in ("old", "new"))
    table = ir.GlobalVariable(rw.module, ir.ArrayType(old.type, 1), "table")
    table.initializer = ir.Constant.literal_array([old])
    rw.module.add_named_metadata("kept", [old])
    rw.ret(old.ptrtoint(I64))
    format_module(rw.module)
    rw.replace_all_uses(old, new)
    assert checked_text(rw.module).count("@old") == 1


def test_an_alias_keeps_a_definition():
    module, _ = read(EVERY_USER + "declare ptr @outside()")
    with pytest.raises(RewriteError, match="needs a definition"):
        Rewriter().replace_all_uses(*map(module.get_global, ("old", "outside")))


def test_an_op_that_is_a_personality_stays_declared():
    module, _ = read("""declare i32 @demo.vote(i32)
    define void @f() personality ptr @demo.vote { ret void }""")
    remove_unused_declarations(module)
    assert "declare i32 @demo.vote" in format_module(module)


def test_what_must_be_constant_is_not_replaced_by_a_variable():
    module, v = read("""declare i32 @demo.mix__i32(...)
    define void @f(i32 %x, ptr %p) {
      %m = call i32 (...) @demo.mix__i32(i32 %x, i32 1, i32 1)
      %g = getelementptr { i8, i8 }, ptr %p, i32 1, i32 1
      %h = getelementptr { i8, i8 }, ptr %p, i32 0, i32 1
      switch i32 1, label %end [ i32 1, label %end ]
    end:
      ret void
    }""")
    rw = Rewriter()
    for user in (v["m"], v["g"], v["m"].parent.terminator):
        rw.replace_operand(user, I32(1), v["x"])
    with pytest.raises(RewriteError, match="must stay a constant"):
        rw.replace_operand(v["h"], I32(1), v["x"])
    text = checked_text(module)
    assert text.count("i32 %x, i32 1") == 2 and "switch i32 %x" in text


INVOKE = """declare i32 @g()
define i32 @f(i1 %c) personality ptr @g {
entry:
  br i1 %c, label %try, label %done
try:
  %r = invoke i32 @g() to label %done unwind label %pad
pad:
  %why = phi i32 [ 1, %try ]
  %l = landingpad i32 cleanup
  ret i32 %why
done:
  %p = phi i32 [ 0, %entry ], [ %r, %try ]
  %q = phi i32 [ 1, %entry ], [ 2, %try ]
  ret i32 %p
}"""


def test_a_replaced_invoke_returns_normally():
    module, v = read(INVOKE)
    Rewriter().replace(v["r"], I32(7))
    assert "try:" in (text := checked_text(module)) and "[ 7, %try ]" in text


def test_an_invokes_value_is_used_on_its_normal_edge():
    module, v = read(INVOKE)
    rw = Rewriter()
    with rw.after(v["r"]):
        rw.replace_all_uses(v["r"], rw.add(v["r"], I32(1), "more"))
    assert "[ %more, %edge ]" in checked_text(module)


def test_phis_and_pads_stay_first_in_their_block():
    module, v = read(INVOKE)
    rw = Rewriter()
    for name in ("why", "p"):
        rw.position_before(v[name])
        total = rw.add(rw.add(I32(1), I32(2)), I32(3))
        merge = rw.phi(I32)
        for value, block in v[name].incomings:
            merge.add_incoming(value, block)
        rw.replace(v[name], rw.add(total, merge))
    assert checked_text(module).count("add") == 6


def test_nothing_comes_between_a_musttail_call_and_its_ret():
    module, v = read("define i32 @f() {\n %r = musttail call i32 @f()\n ret i32 %r\n}")
    rw, ret = Rewriter(), v["r"].parent.terminator
    with pytest.raises(RewriteError, match="between this call and its ret"):
        rw.split_block(ret)
    with pytest.raises(ValueError, match="only a ret"), rw.before(ret):
        rw.add(v["r"], v["r"])
    assert "add" not in checked_text(module)


def test_calls_in_a_handler_name_their_funclet():
    module, v = read("""declare i32 @__CxxFrameHandler3(...) declare void @g()
    define void @f() personality ptr @__CxxFrameHandler3 {
      invoke void @g() to label %done unwind label %dispatch
    dispatch:
      %s = catchswitch within none [label %handler] unwind to caller
    handler:
      %pad = catchpad within %s [ptr null, i32 64, ptr null]
      catchret from %pad to label %done
    done:
      ret void
    }""")
    rw = Rewriter()
    for name in ("handler", "done"):
        with rw.goto_block(v[name]), rw.for_range(0, 2):
            rw.call(module.get_global("g"), [])
    text = checked_text(module)
    assert text.count('call void @g() [ "funclet"(token %pad) ]') == 1
    assert text.count("call void @g()\n") == 1


def test_the_entry_block_keeps_its_rules():
    _, v = read("""define void @f() convergent {
    entry:
      %t = call token @llvm.experimental.convergence.entry()
      br label %loop
    loop:
      br label %loop
    }""")
    with pytest.raises(RewriteError, match="cannot split the entry block"):
        Rewriter().split_block(v["t"])
    with pytest.raises(RewriteError, match="others branch to it"):
        Rewriter().erase_blocks(v["entry"])


def test_a_stack_slot_is_in_the_layouts_address_space():
    rw, *_ = start(ir.VoidType())
    rw.module.data_layout = "e-p5:32:32-A5"
    assert rw.stack_slot(PTR).type.addrspace == 5
    rw.ret_void()
    assert "addrspace(5)" in checked_text(rw.module)


def test_unreachable_values_may_replace_each_other():
    module, v = read("""define i32 @f() {
      ret i32 0
    dead:
      %a = add i32 %b, 0
      %b = add i32 %a, 0
      ret i32 %a
    }""")
    Rewriter().replace(v["a"], v["b"])
    assert "%b = add i32 %b, 0" in checked_text(module)
