import re

import pytest
from llvmlite import ir

from dialectgen.diagnostics import Severity
from dialectgen.ir import parse_module
from dialectgen.runtime import OperandError, verify

BOX = 'target("lab.box", float, 4, 1)'
MIX = "call <4 x float> (...) @lab.mix__v4f32"
LOG = "call void (...) @lab.log"
ROUND = "call void @lab.round"

# Each call, and what is said of it. A warning starts with its code.
CASES = {
    f"{MIX}(<4 x float> %v, i32 %n, i32 2)": None,
    f"{MIX}(<4 x float> %v, i64 1, i32 2)": "lab.mix: 'seed': expected i32, got i64",
    f"{MIX}(<4 x float> %v, i32 %n)": "expected 3 operands (matrix, seed, rounds), got 2",
    f"{MIX}(<4 x float> %v, i32 %n, i32 2, i32 2)": "expected 3 operands",
    f"{MIX}(<4 x float> %v, i32 %n, i32 %n)": "a constant i32, got the value i32 %n",
    f"{MIX}(<4 x float> %v, i32 %n, i32 poison)": "'rounds': expected a constant i32",
    f"{MIX}(<4 x float> %v, i32 %n, i8 2)": "'rounds': expected a constant i32",
    f"{MIX}(<2 x float> poison, i32 %n, i32 2)": "'result': expected <2 x float>, got <4 x float>",
    f"{MIX}(<vscale x 4 x float> poison, i32 %n, i32 2)": "'matrix'",
    f"{ROUND}(i32 1, i32 1)": None,
    f"{ROUND}(i32 1, i32 7)": "'layout': expected a member of Layout, got 7",
    "call i8 @lab.widen__i8(i32 8)": None,
    "call i8 @lab.widen__i8(i32 9)": "'result': expected i9, got i8",
    "call void (...) @lab.print()": "expected at least 2 operands",
    "call void (...) @lab.print(ptr null, i32 1)": "'format': expected a global string",
    "call void (...) @lab.print(ptr @external, i32 1)": "'format': expected a global string",
    f"call float (...) @lab.open__f32({BOX} poison)": None,
    'call float (...) @lab.open__f32(target("lab.box") poison)': "lab.open: 'box'",
    'call float (...) @lab.open__f32(target("lab.box", float, 4) poison)': "lab.open: 'box'",
    "call void @lab.halves(i64 1)": "'low, high': expected {i32, i32}, got void",
    "call void @lab.mark(i32 1)": None,
    "call void (...) @lab.mark(i32 1)": "call-type: a call of type void (i32), got void (...)",
    "call void (...) @lab.mark(i64 1)": "lab.mark: ",
    'call ptr @lab.load.tlab.box_i8_1_1t()': "lab.load: expected 1 operand",
    "call ptr @lab.load.sl_i8s(ptr null)": "lab.load: expected a suffix that spells its types",
    "call ptr @lab.load.twist(ptr null)": "unknown-op: has no op",
    "call i64 (...) @lab.size(half poison)": None,
    "call i64 (...) @lab.size(half 0xH0000)": "type-operand-not-poison: 'measured'",
    "call i32 (...) @lab.write(i32 1)": "value-from-void-op: expected no result, got i32",
    "call i32 @lab.read__f32()": "wrong-suffix: expected @lab.read__i32, got @lab.read__f32",
    "call i32 @lab.read__i32_3()": None,
    "call ptr @lab.load.p3(ptr null)": "wrong-suffix: expected @lab.load.p0",
    "call void @lab.mrak(i32 1)": "unknown-op: did you mean 'lab.mark'?",
    "call i32 @lab.read()": "unknown-op: two underscores and the result's type",
    "call void @lab.annex.other()": "unknown-op: dialect 'lab.annex' has no op",
    "call void @laboratory()": None,
    "call void @llvm.donothing()": None,
    f'{LOG}(target("lab.box", 1) poison)': "malformed-type: 1 type and 2 integer parameters",
    f'{LOG}([1 x target("lab.box", i8, 99, 0)] poison)': "malformed-type: 'slots'",
    f'{LOG}(target("lab.box", i8, 1, 9) poison)': "malformed-type: a member of Layout, got 9",
}  # fmt: skip


def program(calls):
    declarations = {}
    for call in calls:
        result, is_untyped, name, arguments = re.fullmatch(
            r"call (.*?)( \(\.\.\.\))? (@[\w.]+)\((.*)\)", call
        ).groups()
        types = ", ".join(each.split()[0] for each in arguments.split(", ") if each)
        parameters = "..." if is_untyped else types
        declarations.setdefault(name, f"declare {result} {name}({parameters})")
    lines = ["define void @f(<4 x float> %v, i32 %n) {", *calls, "ret void", "}"]
    return "\n".join([*lines, "@external = external global i8", *declarations.values()])


@pytest.fixture(scope="module")
def found(imports):
    """Diagnostics by line. Each call is there twice, so also after every other."""
    by_line = {}
    for diagnostic in verify(parse_module(program([*CASES, *CASES]), name="cases.ll")):
        by_line.setdefault(diagnostic.span.line, []).append(diagnostic)
    return by_line


@pytest.mark.parametrize("call", CASES)
def test_what_is_said_of_a_call(found, call):
    first_line, expected = list(CASES).index(call) + 2, CASES[call]
    for line in (first_line, first_line + len(CASES)):
        if expected is None:
            assert line not in found
            continue
        [diagnostic] = found[line]
        code, text = re.fullmatch(r"(?:(\w+(?:-\w+)+): )?(.*)", expected).groups()
        assert text in str(diagnostic) and "(in @f)" in diagnostic.message
        assert diagnostic.code == code
        assert diagnostic.severity is (Severity.WARNING if code else Severity.ERROR)


def test_a_built_op_is_quoted_since_it_has_no_line(at):
    op = at.ops.mix(at.v, at.n, 2, name="x")
    op.seed = at.p
    [diagnostic] = verify(at.function)
    assert str(diagnostic) == (
        "error: lab.mix: 'seed': expected i32, got ptr (in @f: %x = call <4 x float> "
        "(...) @lab.mix__v4f32(<4 x float> %v, ptr %p, i32 2))"
    )
    with pytest.raises(OperandError) as caught:
        op.verify()
    error = caught.value
    assert (error.op, error.operand) == ("lab.mix", "seed")
    assert (error.expected, error.got) == ("i32", "ptr")


def test_an_operand_of_another_function(at):
    other = ir.Function(at.module, at.function.ftype, "other")
    callee = at.ops.write(at.n).callee
    at.builder.call(callee, [other.args[1]])
    [diagnostic] = verify(at.module)
    assert "'data': expected a value that @f can use" in diagnostic.message


def test_accessors_of_a_malformed_op_name_the_fault(lab):
    module = parse_module(program([f"{MIX}(<4 x float> %v)"]))
    op = lab.MixOp.cast(module.get_global("f").blocks[0].instructions[0])
    with pytest.raises(OperandError, match="'rounds': expected an operand, got none"):
        _ = op.rounds


def test_only_a_module_or_a_function_is_verified():
    with pytest.raises(TypeError, match="expected a module or a function, got str"):
        verify("input.ll")
