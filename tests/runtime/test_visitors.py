import pytest
from llvmlite import ir

import dialectgen.ir
from dialectgen.ir import verify_llvm
from dialectgen.rewrite import Add, Rewriter
from dialectgen.runtime import OpSet, Order, Visitor, Walk, combine, handles

PROGRAM = """
declare void @lab.annex.mark(i32)
declare void @lab.mark(i32)
declare void @unrelated()
declare <4 x float> @lab.mix__v4f32(...)
declare float @lab.first__f32(...)

define void @f(<4 x float> %v, ptr %p) {
entry:
  call void @lab.mark(i32 1)
  call void @lab.annex.mark(i32 2)
  br label %early
late:
  call void @lab.mark(i32 3)
  ret void
early:
  call void @lab.mark(i32 4)
  %mix = call <4 x float> (...) @lab.mix__v4f32(<4 x float> %v, i32 0, i32 1)
  %first = call float (...) @lab.first__f32(<4 x float> %mix)
  %load = load atomic i32, ptr %p seq_cst, align 4
  %wide = zext nneg i32 %load to i64
  %umin = call i32 @llvm.umin.i32(i32 %load, i32 1)
  %umax = call i32 @llvm.umax.i32(i32 %load, i32 1)
  %add = add i32 %umin, %umax
  call void @unrelated()
  br label %late
dead:
  call void @lab.mark(i32 5)
  unreachable
}

define void @g() {
  call void @lab.annex.mark(i32 6)
  ret void
}
"""


@pytest.fixture
def module():
    return dialectgen.ir.parse_module(PROGRAM)


def recorder(*keys, verdict=None, log=None):
    class Recorder(Visitor):
        def __init__(self):
            self.seen = [] if log is None else log

        @handles(*keys)
        def record(self, instruction):
            label = getattr(instruction, "id", instruction.name or instruction.opname)
            self.seen.append(label)
            return verdict

    return Recorder()


def seen(target, *keys, **options):
    visitor = recorder(*keys)
    assert visitor.visit(target, **options) is Walk.CONTINUE
    return visitor.seen


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (Order.BY_INSTRUCTION, [1, 2, 3, 4, 5, 6]),
        (Order.BY_DECLARATION, [2, 6, 1, 3, 4, 5]),
        (Order.REVERSE_POST_ORDER, [1, 2, 4, 3, 6]),
    ],
)
def test_orders(lab, annex, module, order, expected):
    assert seen(module, lab.MarkOp, annex.DIALECT, order=order) == expected


def test_by_declaration_keeps_core_handlers(annex, module):
    found = seen(module, annex.DIALECT, "add", order=Order.BY_DECLARATION)
    assert found == [2, "add", 6]


def test_targets(lab, annex, module):
    first = module.get_global("f").blocks[0].instructions[0]
    assert seen(module.get_global("g"), annex.DIALECT) == [6]
    assert seen(module.get_global("unrelated"), annex.DIALECT) == []
    assert seen(first, lab.MarkOp) == [1]
    with pytest.raises(TypeError, match="a module, a function or an instruction"):
        seen("module", lab.MarkOp)


def test_kinds_of_key(lab, module):
    assert seen(module, lab.LaneOp) == ["mix", "first"]
    assert seen(module, lab.SeededOp, lab.MixOp, lab.DIALECT).count("mix") == 1
    assert seen(module, "load", ir.CastInstr) == ["load", "wide"]
    assert seen(module, ir.LoadInstr) == []
    assert seen(module, ir.LoadAtomicInstr, ir.LoadInstr) == ["load"]
    assert seen(module, "llvm.umin") == ["umin"]
    assert seen(module, OpSet([lab.FirstOp, "add"]), "llvm.umax") == [
        "first",
        "umax",
        "add",
    ]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("lod", "did you mean 'load'"),
        ("lab.mix", "name an op by its class"),
        (int, "got the class int"),
        (3, "got int 3"),
    ],
)
def test_bad_keys(key, message):
    with pytest.raises((TypeError, ValueError), match=message):
        handles(key)


def test_a_call_handler_gets_only_calls_without_their_own(lab, annex, module):
    calls = recorder(ir.CallInstr)
    combine(calls, recorder(lab.DIALECT, annex.DIALECT, "llvm.umin")).visit(module)
    assert calls.seen == ["umax", "call"]


def test_only_overridden_hooks_count(lab, module):
    class Calls(lab.Visitor):
        count = 0

        @handles("call")
        def count_call(self, call):
            self.count += 1

    visitor = Calls()
    visitor.visit(module)
    assert visitor.count == 11


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        (None, ["mix", "lane mix", "lane first"]),
        (Walk.CONTINUE, ["mix", "lane mix", "lane first"]),
        (Walk.STOP, ["mix", "lane first"]),
        (Walk.INTERRUPT, ["mix"]),
    ],
)
def test_verdicts(lab, module, verdict, expected):
    log = []

    class Both(lab.Visitor):
        def visit_mix(self, op):
            log.append(op.name)
            return verdict

        def visit_lane_op(self, op):
            log.append(f"lane {op.name}")

    assert (Both().visit(module) is Walk.INTERRUPT) == (verdict is Walk.INTERRUPT)
    assert log == expected


def test_another_return_value_is_an_error(lab, module):
    with pytest.raises(TypeError, match=r"record must return a Walk or None.* bool"):
        recorder(lab.MixOp, verdict=True).visit(module)


def test_a_misspelt_hook_is_an_error(lab):
    with pytest.raises(TypeError, match=r"Typo\.visit_frist .* mean 'visit_first'"):

        class Typo(lab.Visitor):
            def visit_frist(self, op): ...


def test_a_subclass_replaces_a_handler(lab, module):
    log = []

    class Base(lab.Visitor):
        def visit_mix(self, op):
            log.append("base mix")

        @handles("add")
        def arithmetic(self, instruction):
            log.append("base add")

    class Derived(Base):
        def visit_mix(self, op):
            super().visit_mix(op)
            log.append("mix")

        def arithmetic(self, instruction):
            log.append("add")

    Derived().visit(module)
    assert log == ["base mix", "mix", "add"]


def test_one_hook_name_in_two_dialects(lab, annex, module):
    log = []

    class ForLab(lab.Visitor):
        def visit_mark(self, op):
            log.append(op.id)

    class ForAnnex(annex.Visitor):
        def visit_mark(self, op):
            log.append(-op.id)

    class Inherits(ForLab, ForAnnex): ...

    class HalfUsed(annex.Visitor, ForLab): ...

    class Shares(lab.Visitor, annex.Visitor):
        def visit_mark(self, op):
            log.append(op.id)

    for visitor, expected in [
        (Inherits(), [1, -2, 3, 4, 5, -6]),
        (combine(ForLab(), ForAnnex()), [1, -2, 3, 4, 5, -6]),
        (HalfUsed(), [1, 3, 4, 5]),
        (Shares(), [1, 2, 3, 4, 5, 6]),
    ]:
        log.clear()
        visitor.visit(module)
        assert log == expected


def test_a_handler_gets_the_classes_of_its_own_import(twin, module):
    classes = []

    class Earlier(twin.Visitor):
        def visit_mix(self, op):
            classes.append(type(op))

    Earlier().visit(module)
    assert classes == [twin.MixOp]


@pytest.mark.parametrize("order", Order)
@pytest.mark.parametrize("sets_parent", [True, False])
def test_erasing_inserting_and_splitting(lab, at, order, sets_parent):
    marks = [at.ops.mark(number) for number in range(9)]
    at.builder.ret_void()
    log = []

    class Editor(lab.Visitor):
        def visit_mark(self, op):
            log.append(op.id)
            if op.id in (1, 5):
                block = next(b for b in at.function.blocks if op in b.instructions)
                place, rest = (
                    block.instructions.index(op),
                    at.function.append_basic_block(),
                )
                builder = ir.IRBuilder(block)
                builder.remove(op)
                builder.remove(marks[op.id + 1])
                moved = block.instructions[place:]
                del block.instructions[place:]
                rest.instructions = moved
                rest.terminator, block.terminator = block.terminator, None
                for instruction in moved if sets_parent else ():
                    instruction.parent = rest
                builder.position_at_end(block)
                lab.Builder(builder).mark(100)
                builder.branch(rest)

    later = recorder(lab.MarkOp)
    combine(Editor(), later).visit(at.module, order=order)
    assert log == [0, 1, 3, 4, 5, 7, 8]
    assert later.seen == [0, 3, 4, 7, 8]
    verify_llvm(at.module)


@pytest.mark.parametrize("erased", ["block", "function"])
def test_what_was_in_an_erased_container_is_not_visited(lab, annex, module, erased):
    function = module.get_global("f")

    class Eraser(lab.Visitor):
        def visit_mix(self, op):
            if erased == "block":
                function.blocks.remove(function.blocks[-1])
            else:
                del module.globals["g"]

    marks = recorder(lab.MarkOp, annex.DIALECT)
    combine(Eraser(), marks).visit(module)
    assert marks.seen == [1, 2, 3, 4, 6 if erased == "block" else 5]


def test_a_lowering_through_the_rewriter(lab, module):
    rewriter, lowered = Rewriter(), []

    class Lower(lab.Visitor):
        def visit_first(self, op):
            rewriter.position_before(op)
            rewriter.replace(op, rewriter.extract_element(op.matrix, ir.IntType(32)(0)))

        @handles(Add)
        def note(self, add):
            lowered.append(add.lhs.name)

    Lower().visit(module)
    assert lowered == ["umin"]
    assert seen(module, lab.LaneOp, "extractelement")[0] == "mix"
    assert seen(module, lab.FirstOp) == []
    verify_llvm(module)
