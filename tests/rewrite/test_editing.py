import copy
import re

import pytest
from llvmlite import ir

from dialectgen.ir import format_module, source_span
from dialectgen.ir.edit.blocks import is_placed, track
from dialectgen.rewrite import RewriteError, Rewriter
from dialectgen.runtime import read_module
from tests.rewrite.support import (
    I8,
    I32,
    I64,
    PTR,
    checked_text,
    demo,
    instructions,
    jit,
    lower_divmod,
    opnames,
    read,
    start,
)
from tests.support.tools import ROOT

SAMPLES = ROOT / "tests/ir/samples"


def without_names(module):
    names = {}
    text = re.sub(r"; preds.*| +(?=;)", "", checked_text(module))
    local = r'%(?:"[^"]*"|[-\w.$]+)'
    parts = []
    for part in text.split("\ndefine "):
        names.clear()
        parts.append(
            re.sub(local, lambda m: f"%{names.setdefault(m[0], len(names))}", part)
        )
    return parts


@pytest.mark.parametrize("sample", ["instructions.ll", "debug.ll", "globals.ll"])
def test_replacing_every_instruction_with_its_clone_changes_only_names(sample):
    module, rw = read_module(SAMPLES / sample), Rewriter()
    before = without_names(module)
    old = [each for function in module.functions for each in instructions(function)]
    for instruction in old:
        rw.position_before(instruction)
        clone = rw.clone(instruction)
        assert source_span(clone) == source_span(instruction)
        rw.replace(instruction, clone)
    assert old and not any(map(is_placed, old))
    assert without_names(module) == before


def test_replacing_reaches_every_llvmlite_instruction_after_printing():
    pair, vector = ir.LiteralStructType([I32, I32]), ir.VectorType(I32, 2)
    b, x, p = start(I32, I32, I32.as_pointer(), builder=ir.IRBuilder)
    sink = ir.Function(b.module, ir.FunctionType(I32, [I32]), "sink")
    debug = ir.FunctionType(I32, [ir.MetaDataType()])
    b.function.attributes.personality = sink
    b.function.attributes.add("noinline")
    old, new = b.add(x, x, "old"), b.mul(x, x, "new")
    b.store(b.sub(old, old), b.gep(p, [old]))
    b.extract_value(b.insert_value(pair(None), old, 0), 0)
    b.extract_element(b.insert_element(vector(None), old, old), old)
    b.select(b.icmp_signed("<", old, x), old, x)
    b.alloca(I8, b.zext(old, I64))
    b.atomic_rmw("add", p, old, "monotonic")
    b.cmpxchg(p, old, old, "monotonic")
    b.store_atomic(old, p, "monotonic", 4)
    wrapping = b.call(ir.Function(b.module, debug, "llvm.describe"), [old])
    calling, pad, done = map(b.append_basic_block, ("calling", "pad", "done"))
    b.switch(old, calling).add_case(1, done)
    entry = b.block
    b.position_at_end(calling)
    b.invoke(sink, [old], done, pad)
    b.position_at_end(pad)
    b.landingpad(I32, cleanup=True)
    b.resume(old)
    b.position_at_end(done)
    phi = b.phi(I32)
    phi.add_incoming(old, entry)
    phi.add_incoming(old, calling)
    b.ret(old)
    str(b.module)
    rw = Rewriter()
    rw.replace(old, new)
    assert '"old"' not in str(b.module)
    rw.erase(wrapping)
    rw.split_block(calling.terminator)
    rw.split_edge(entry, calling)
    rw.split_edge(entry, done)
    assert "%new" in checked_text(b.module)


def test_plain_builders_go_on_working_and_are_tracked():
    b, x = start(I32, I32, builder=ir.IRBuilder)
    first = b.add(x, x)
    rw = Rewriter()
    assert rw.users(x) == [first]
    unwanted, entry, later = b.mul(first, x), b.block, b.append_basic_block()
    b.remove(unwanted)
    b.branch(later)
    b.position_at_end(later)
    phi = b.phi(I32)
    ret = b.ret(phi)
    str(b.module)
    phi.add_incoming(first, entry)
    b.position_before(first)
    second = b.sub(x, I32(1))
    assert not is_placed(unwanted) and rw.users(first) == [phi]
    assert entry.instructions == [second, first, entry.terminator]
    b.position_before(ret)
    rw.replace(first, second)
    checked_text(b.module)
    assert jit(b.module, (5,)) == [4]
    assert str(copy.deepcopy(b.module)) == str(b.module)


def test_a_block_split_by_hand_keeps_its_uses():
    b, x = start(I32, I32, builder=ir.IRBuilder)
    doubled = b.add(x, x)
    ret = b.ret(doubled)
    track(b.function).table()
    head, tail = b.block, b.append_basic_block()
    tail.instructions.extend(head.instructions[1:])
    del head.instructions[1:]
    tail.terminator, head.terminator = ret, None
    Rewriter(head).branch(tail)
    assert is_placed(ret) and Rewriter().users(doubled) == [ret]
    checked_text(b.module)


def test_setters_keep_uses_and_metadata():
    rw, x, y = start(I32, I32, I32)
    mix = demo.Builder(rw).mix(x, x, 1)
    log = demo.Builder(rw).log([x, mix])
    log.set_metadata("tag", rw.module.add_metadata(["kept"]))
    rw.ret(mix)
    checked_text(rw.module)
    mix.seed, log.values = y, [y]
    assert rw.users(x) == [mix] and rw.users(y) == [mix, log]
    assert "!tag" in checked_text(rw.module)


PROGRAM = """
define i64 @other(i32 %z) {
  ret i64 0
}
define i32 @f(i32 %x) {
entry:
  %a = add i32 %x, 1
  %b = mul i32 %a, %a
  %wide = zext i32 %x to i64
  ret i32 %b
}
"""


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda rw, v: rw.erase(v["a"]), 'in.ll:7:3.*still in use by `%"b" = mul'),
        (lambda rw, v: rw.remove(v["a"]), "still in use"),
        (lambda rw, v: rw.erase(v["wide"], v["a"]), "still in use"),
        (lambda rw, v: rw.replace(v["a"], v["wide"]), "expected i32, got i64"),
        (lambda rw, v: rw.replace_all_uses(v["a"], I64(0)), "another type"),
        (lambda rw, v: rw.replace(v["a"], 3), "int 3, which is not an IR value"),
        (lambda rw, v: rw.replace(v["a"], v["b"]), "a value that uses it"),
        (lambda rw, v: rw.replace(v["a"]), r"1 result\(s\) with 0"),
        (lambda rw, v: rw.replace(v["a"], v["x"], v["x"]), "with 2 value"),
        (lambda rw, v: rw.replace_operand(v["b"], v["x"], v["a"]), "not an operand"),
        (
            lambda rw, v: rw.replace(v["a"], v["a"].module.functions[0].args[0]),
            "another function",
        ),
    ],
)
def test_a_refused_edit_says_why_and_changes_nothing(edit, message):
    module, values = read(PROGRAM)
    before = str(module)
    with pytest.raises(RewriteError, match=message):
        edit(Rewriter(), values)
    assert str(module) == before
    checked_text(module)


def test_erased_instructions_are_refused():
    _, v = read(PROGRAM)
    rw = Rewriter()
    with rw.before(v["a"]):
        gone = rw.add(v["x"], v["x"])
    rw.erase(gone)
    for edit in (
        rw.erase,
        rw.move,
        rw.position_before,
        lambda i: rw.replace(v["a"], i),
    ):
        with pytest.raises(ValueError, match="erased"):
            edit(gone)


def test_a_position_outlives_its_instruction():
    module, v = read(PROGRAM)
    rw = Rewriter()
    rw.position_before(v["b"])
    Rewriter().replace(v["b"], v["a"])
    Rewriter().erase(v["wide"])
    tail = Rewriter().split_block(v["entry"].terminator)
    made = rw.sub(v["a"], I32(3))
    assert tail.instructions[0] is made and rw.block is tail
    rw.replace_all_uses(v["a"], made)
    assert jit(module, (10,)) == [8]


def test_moving_and_cloning_into_another_function():
    module, v = read(PROGRAM)
    other, rw = module.get_global("other"), Rewriter()
    ret = other.blocks[0].terminator
    rw.position_before(ret)
    mapping = {v["x"]: other.args[0]}
    rw.clone(v["a"], mapping)
    rw.clone(v["b"], mapping)
    rw.move(v["wide"])
    rw.replace_operand(v["wide"], v["x"], mapping[v["b"]])
    rw.replace_operand(ret, I64(0), v["wide"])
    checked_text(module)
    assert opnames(other) == ["add", "mul", "zext", "ret"]


def test_several_results_fold_their_extractions_and_repack_for_other_users():
    rw, x, y = start(I32, I32, I32)
    op, entry = demo.Builder(rw).divmod(x, y), rw.block
    quotient, slot = op.quotient(rw), rw.stack_slot(op.type)
    rw.store(op, slot)
    rw.branch(rw.append_basic_block())
    rw.position_at_end(rw.function.blocks[-1])
    phi = rw.phi(op.type)
    phi.add_incoming(op, entry)
    rest = rw.add(rw.extract_value(phi, 1), rw.extract_value(rw.load(slot), 1))
    rw.ret(rw.add(rw.mul(quotient, I32(100)), rest))
    rw.position_before(op)
    lower_divmod(op, rw)
    assert not is_placed(quotient)
    checked_text(rw.module)
    assert jit(rw.module, (17, 5)) == [304]


def test_a_direct_call_can_become_indirect_and_stop_being_an_op():
    b, p, x = start(I32, PTR, I32, builder=ir.IRBuilder)
    plain = ir.Function(b.module, ir.FunctionType(I32, [I32]), "plain")
    vote = demo.Builder(b).vote(b.call(plain, [x]))
    b.ret(vote)
    for call in instructions(b.function)[:2]:
        Rewriter().replace_operand(call, call.callee, p)
    assert not isinstance(vote, demo.VoteOp)
    assert checked_text(b.module).count("call i32 %") == 2


def test_erasing_a_dead_value_takes_its_dead_operands():
    module, v = read(PROGRAM)
    rw = Rewriter()
    rw.erase_if_dead(v["b"])
    rw.replace_operand(v["entry"].terminator, v["b"], v["x"])
    assert is_placed(v["b"])
    rw.erase_if_dead(v["b"])
    assert opnames(module.get_global("f")) == ["zext", "ret"]


DEBUG = """
define i32 @f(i32 %x, <2 x i32> %v) !dbg !3 {
entry:
  %a = add i32 %x, 1, !dbg !6
    #dbg_value(i32 %a, !5, !DIExpression(), !6)
    #dbg_value(!DIArgList(i32 %a, i32 %x), !5, !DIExpression(DW_OP_LLVM_arg, 0), !6)
  ret i32 %x, !dbg !7
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0, type: !4, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "a", scope: !3)
!6 = !DILocation(line: 6, scope: !3)
!7 = !DILocation(line: 7, scope: !3)
"""


def test_new_instructions_take_the_location_of_the_position():
    module, v = read(DEBUG)
    rw, old = Rewriter(), set(instructions(v["a"].function))
    rw.position_before(v["a"])
    with rw.for_range(0, v["x"], carried=[v["x"]]) as loop:
        loop.carry(rw.extract_element(v["v"], loop.index))
    rw.replace(v["a"], loop.results[0])
    for made in set(instructions(rw.function)) - old:
        assert source_span(made).line == 4 and "!dbg" in str(made)
        assert made.metadata["dbg"] is v["a"].metadata["dbg"]
    assert "poison" not in checked_text(module)


def test_debug_records_follow_a_replacement_and_keep_nothing_alive():
    module, v = read(DEBUG)
    Rewriter().replace(v["a"], v["x"])
    assert "!DIArgList(i32 %x, i32 %x)" in checked_text(module)
    module, v = read(DEBUG)
    assert not Rewriter().has_users(v["a"])
    Rewriter().erase(v["a"])
    assert "#dbg_value(i32 poison" in format_module(module)


def test_a_location_stays_in_its_function():
    module, v = read(DEBUG)
    rw = Rewriter()
    rw.position_before(v["a"])
    other = ir.Function(module, ir.FunctionType(I32, [I32]), "other")
    rw.position_at_end(other.append_basic_block())
    rw.ret(rw.clone(v["a"], {v["x"]: other.args[0]}))
    assert "!dbg" not in str(other)
    checked_text(module)
