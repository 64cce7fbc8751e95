import math
import textwrap

import mypy.api
import pytest
from llvmlite import ir

from dialectgen import rewrite
from dialectgen.ir import BFloatType, Poison, ScalableVectorType
from dialectgen.ir.core.opcodes import BINARY, CASTS
from dialectgen.rewrite import (
    Add,
    Binary,
    Cast,
    ConstFloat,
    ConstInt,
    Splat,
    Sub,
    Undef,
    Zero,
    ZExt,
    same_value,
)
from dialectgen.runtime import OpSet, read_module
from dialectgen.runtime.visiting.keys import opcode
from tests.rewrite.support import (
    I1,
    I8,
    I32,
    I64,
    PTR,
    demo,
    instructions,
    start,
)
from tests.support.tools import ROOT

F32, F64 = ir.FloatType(), ir.DoubleType()
PAIR, LANES = ir.VectorType(I32, 2), ScalableVectorType(I32, 2)
OCTETS = ir.ArrayType(I8, 2)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (I32(1), I32(1), True),
        (I32(-1), I32(0xFFFFFFFF), True),
        (I32(None), I32(0), True),
        (I1(True), I1(-1), True),
        (I32(1), I64(1), False),
        (F32(0.1), F32(0.10000000149011612), True),
        (F64(0.1), F64(0.10000000149011612), False),
        (F32(0.0), F32(None), True),
        (F32(0.0), F32(-0.0), False),
        (F64(math.nan), F64(math.nan), True),
        (F64(1), F64(1.0), True),
        (PAIR([0, 0]), PAIR(None), True),
        (PAIR([-1, 2]), PAIR([0xFFFFFFFF, 2]), True),
        (PAIR([1, 2]), PAIR([2, 1]), False),
        (LANES(0), LANES(None), True),
        (LANES(None), PAIR(None), False),
        (OCTETS(bytearray(b"\xff\0")), OCTETS([-1, 0]), True),
        (I32.as_pointer()(None), PTR(None), True),
        (Poison(I32), Poison(I32), True),
        (Poison(I32), I32(ir.Undefined), False),
    ],
)
def test_same_value(first, second, same):
    assert same_value(first, second) == same_value(second, first) == same


def test_constants_match_by_what_they_hold():
    def describe(value):
        match value:
            case ConstInt(number):
                return number, value.unsigned
            case ConstFloat(real):
                return real
            case Splat(ConstInt(number)):
                return [number]
            case Zero():
                return "zero"
            case Undef():
                return "undef"

    cases = [
        (I8(255), (-1, 255)),
        (I8(None), (0, 0)),
        (I1(True), (1, 1)),
        (F32(0.1), 0.10000000149011612),
        (F64(None), 0.0),
        (ir.HalfType()(0.1), 0.0999755859375),
        (BFloatType()(1.001), 1.0),
        (PAIR([4, 4]), [4]),
        (LANES(-4), [-4]),
        (LANES(None), [0]),
        (PAIR([4, 5]), None),
        (PTR(None), "zero"),
        (Poison(I32), "undef"),
        (F32(ir.Undefined), "undef"),
        (PTR(None).ptrtoint(I32), None),
    ]
    for value, expected in cases:
        text = str(value)
        assert describe(value) == expected and value._to_string() == text


def test_match_reaches_through_instructions_and_plain_calls():
    b, small = start(I32, I8, builder=ir.IRBuilder)
    callee = ir.Function(b.module, ir.FunctionType(I32, [I32]), "demo.vote")
    total = b.sub(b.call(callee, [b.zext(small, I32)]), b.add(I32(2), I32(3)))
    match total:
        case Add():
            pytest.fail("a sub is not an add")
        case Sub(demo.VoteOp(ZExt(x)), Add(ConstInt(two), ConstInt(three))):
            assert (x, two, three) == (small, 2, 3)
        case _:
            pytest.fail("no match")
    assert total in OpSet([Binary]) and total not in OpSet([Add])
    with pytest.raises(AttributeError, match="replace_operand"):
        total.lhs = small


def test_each_class_matches_its_opcode_and_leaves_the_text_alone():
    module = read_module(ROOT / "tests/ir/samples/instructions.ll")
    function = ir.Function(module, ir.FunctionType(I32, [I32]), "every_opcode")
    block, (x,) = function.append_basic_block(), function.args
    block.instructions += [ir.Instruction(block, I32, name, [x, x]) for name in BINARY]
    block.instructions += [ir.CastInstr(block, name, x, I8) for name in CASTS]
    before = str(module)
    exported = [getattr(rewrite, name) for name in rewrite.__all__]
    classes = {each for each in exported if hasattr(each, "_opcodes")} - {Binary, Cast}
    seen = set()
    for function in module.functions:
        for instruction in instructions(function):
            for cls in classes:
                matches = isinstance(instruction, cls)
                assert matches == (cls.__name__.lower() == opcode(instruction))
                if matches:
                    seen.add(cls)
                    assert all(
                        hasattr(instruction, name) for name in cls.__match_args__
                    )
    assert seen == classes and str(module) == before


def test_mypy_narrows_through_a_match(tmp_path):
    source = """
        from typing import assert_type
        from llvmlite import ir
        from dialectgen.rewrite import Add, ConstInt, ICmp, Option, Pass, Rewriter, ZExt
        from dialectgen.rewrite import apply_patterns

        def fold(op: ICmp, rw: Rewriter) -> ir.Value | None:
            match op:
                case ICmp(predicate, Add(ConstInt(a), ZExt(x) as wide)):
                    assert_type(predicate, str)
                    assert_type(a, int)
                    assert_type(x, ir.Value)
                    assert_type(wide, ZExt)
                    a.upper()
            return None

        class Unroll(Pass):
            factor = Option(4)

            def run(self, module: ir.Module) -> None:
                assert_type(self.factor, int)
                apply_patterns(module, [fold])
    """
    (tmp_path / "user.py").write_text(textwrap.dedent(source))
    cache = ROOT / ".mypy_cache"
    report, *_ = mypy.api.run(
        ["--strict", f"--cache-dir={cache}", str(tmp_path / "user.py")]
    )
    assert '"int" has no attribute "upper"' in report and "Found 1 error" in report
