import functools

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.rewrite import (
    Add,
    ConstInt,
    Mul,
    PatternCycleError,
    RewriteError,
    Rewriter,
    apply_patterns,
    check_legal,
    is_dead,
    remove_unused_declarations,
    same_value,
)
from tests.rewrite.support import (
    I32,
    I64,
    PTR,
    checked_text,
    demo,
    instructions,
    jit,
    lower_mix,
    opnames,
    read,
    start,
)


def fold_double_mix(op: demo.MixOp, rw):
    match op:
        case demo.MixOp(demo.MixOp(source, seed, inner), again, outer) if same_value(
            seed, again
        ):
            return demo.Builder(rw).mix(source, seed, inner + outer)
    return None


def mixes(*seeds):
    b, value = start(I32, I32, builder=ir.IRBuilder)
    for seed in seeds:
        value = demo.Builder(b).mix(value, I32(seed), 2)
    b.ret(value)
    return b.function


def test_patterns_reach_a_fixed_point_and_leave_no_dead_ops():
    function = mixes(*[-1, 0xFFFFFFFF] * 1000, 5)
    str(function)
    assert apply_patterns(function.module, [fold_double_mix])
    assert [op.rounds for op in instructions(function)[:-1]] == [4000, 2]
    assert not apply_patterns(function, [fold_double_mix])
    apply_patterns(function, [lower_mix], illegal=[demo.DIALECT])
    assert jit(function.module, (1,)) == [1 - 4000 + 10]


def test_core_instructions_can_be_roots():
    def fold(op: Add | Mul, rw):
        match op:
            case Add(ConstInt(a), ConstInt(b)):
                return op.type(a + b)
            case Mul(ConstInt(a), ConstInt(b)):
                return op.type(a * b)

    b, x = start(I32, I32, builder=ir.IRBuilder)
    b.ret(b.sub(x, b.add(b.mul(b.add(I32(1), I32(2)), I32(4)), I32(5))))
    apply_patterns(b.module, [fold])
    assert opnames(b.function) == ["sub", "ret"] and jit(b.module, (20,)) == [3]


def test_one_plain_call_does_not_hide_an_op_behind_it():
    b, x = start(I32, I32, builder=ir.IRBuilder)
    for name in ("plain", "demo.vote"):
        x = b.call(ir.Function(b.module, ir.FunctionType(I32, [I32]), name), [x])
    b.ret(x)

    def drop(op: demo.VoteOp, rw):
        return op.ballot

    assert apply_patterns(b.module, [drop]) and opnames(b.function) == ["call", "ret"]


def test_a_setter_is_a_match_and_frees_the_old_operand():
    def bypass(op: demo.MixOp, rw):
        if isinstance(op.source, demo.MixOp):
            op.rounds += op.source.rounds
            op.source = op.source.source

    function = mixes(1, 1, 1)
    assert apply_patterns(function, [bypass])
    assert [op.rounds for op in instructions(function)[:-1]] == [6]
    checked_text(function.module)


def test_a_change_far_from_the_root_is_still_seen():
    def finish(op: demo.MixOp, rw):
        if op.seed == I32(3) and op.rounds:
            op.source.source.rounds = op.rounds = 0

    def notice(op: demo.MixOp, rw):
        if op.seed == I32(2) and op.rounds and op.source.rounds == 0:
            op.rounds = 0

    function = mixes(1, 2, 3)
    apply_patterns(function, [finish, notice])
    assert [op.rounds for op in instructions(function)[:-1]] == [0, 0, 0]


def test_erased_ops_are_never_offered():
    rw, x = start(I32, I32)
    logs = [demo.Builder(rw).log([I32(number)]) for number in range(6)]
    rw.ret(x)
    offered = []

    def erase_two(op: demo.LogOp, rw):
        offered.append(logs.index(op))
        rw.split_block(op)
        rw.erase(op, logs[offered[-1] + 1])

    apply_patterns(rw.module, [erase_two])
    assert offered == [0, 2, 4] and jit(rw.module, (3,)) == [3]


def test_only_traits_make_an_op_dead():
    rw, x, p = start(I32, I32, PTR)
    ops = demo.Builder(rw)
    ops.vote(ops.mix(ops.peek(p), x, 1))
    log = ops.log([x])
    rw.ret(x)
    assert apply_patterns(rw.module, [])
    assert instructions(rw.function)[:-1] == [log] and not is_dead(log)


def up(op: demo.MixOp, rw):
    return demo.Builder(rw).mix(op.source, op.seed, 3) if op.rounds == 2 else None


def down(op: demo.MixOp, rw):
    if op.rounds == 3:
        op.rounds = 2


def double(op: demo.MixOp, rw):
    ops = demo.Builder(rw)
    return ops.mix(ops.mix(op.source, op.seed, 1), op.seed, 1)


def builds_and_gives_up(op: demo.MixOp, rw):
    rw.add(op.seed, op.seed)


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        ([fold_double_mix, up, down], "down, up"),
        ([double], "double"),
        ([builds_and_gives_up], "builds_and_gives_up"),
    ],
)
def test_cycles_are_named(patterns, names):
    with pytest.raises(PatternCycleError, match=rf"fixed point: {names} \(in @f"):
        apply_patterns(mixes(1), patterns)


def test_a_long_descent_is_no_cycle():
    def peel(op: demo.MixOp, rw):
        if op.rounds == 0:
            return op.source
        return demo.Builder(rw).mix(rw.add(op.source, op.seed), op.seed, op.rounds - 1)

    function = mixes(1)
    instructions(function)[0].rounds = 3000
    with pytest.raises(PatternCycleError):
        apply_patterns(function, [peel], max_rewrites=10)
    apply_patterns(function, [peel])
    assert opnames(function).count("add") == 3000


def test_a_wrong_result_names_its_pattern():
    def widens(op: demo.MixOp, rw):
        return I64(0)

    with pytest.raises(RewriteError, match=r"pattern widens: .*expected i32, got i64"):
        apply_patterns(mixes(1), [widens])


def test_patterns_may_be_any_annotated_callable():
    class Holder:
        def method(self, op: "demo.MixOp", rw: "NotImported"):  # noqa: F821
            return op.source

        __call__ = method

    def configured(op: "demo.MixOp | demo.VoteOp", rw, *, result):
        return result

    for pattern in (
        Holder().method,
        Holder(),
        functools.partial(configured, result=I32(0)),
    ):
        function = mixes(1)
        assert apply_patterns(function, [pattern]) and opnames(function) == ["ret"]


def test_a_pattern_must_say_what_it_is_for():
    def for_ints(op: int, rw): ...

    def misspelt(op: "demo.MaxOp", rw): ...

    for pattern, message in [
        (lambda op, rw: None, "must annotate its first parameter"),
        (for_ints, "not an instruction"),
        (misspelt, "cannot resolve the annotation of pattern misspelt"),
    ]:
        with pytest.raises(TypeError, match=message):
            apply_patterns(mixes(1), [pattern])


@pytest.mark.parametrize("illegal", [[demo.DIALECT], "demo", [demo.VoteOp]])
def test_each_survivor_of_a_conversion_is_reported_at_its_line(illegal):
    module, _ = read("""declare i32 @demo.vote(i32)
    declare i32 @demo.mix__i32(...)
    define i32 @f(i32 %x) {
      %a = call i32 @demo.vote(i32 %x)
      %b = call i32 (...) @demo.mix__i32(i32 %a, i32 1, i32 2)
      %c = call i32 @demo.vote(i32 %b)
      ret i32 %c
    }""")
    with pytest.raises(
        DiagnosticError, match=r"demo\.vote was not converted"
    ) as caught:
        apply_patterns(module, [lower_mix], illegal=illegal)
    assert [each.span.line for each in caught.value.diagnostics] == [4, 6]
    with pytest.raises(ValueError, match="did you mean 'demo'"):
        check_legal(module, ["demos"])


def test_unused_declarations_go_and_can_come_back():
    module, v = read("""@table = global ptr @demo.peek
    declare i32 @demo.vote(i32)
    declare i32 @demo.peek(ptr)
    declare void @not_an_op()
    define i32 @f(i32 %x) { entry: ret i32 %x }""")
    remove_unused_declarations(module)
    assert list(module.globals) == ["table", "demo.peek", "not_an_op", "f"]
    with (rw := Rewriter()).before(v["entry"].terminator):
        demo.Builder(rw).vote(v["x"])
    assert "@demo.vote(" in checked_text(module)
