"""Floating-point and array attributes, from the builder through LLVM's text and back."""

import math
import random
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.emit.python.modules import emit_python
from dialectgen.ir import format_module
from dialectgen.rewrite import apply_patterns
from dialectgen.runtime import OperandError, parse_module, verify
from tests.support.commands import dialectgen
from tests.support.dialects import import_model, model_of
from tests.support.linters import assert_clean

HEAD = """include "dialectgen/Attributes.td"
def K : Dialect { let name = "k"; }
class O<string name, dag in_, dag out_ = (outs)>
    : Op<K, name, [Memory<[]>, NoUnwind, WillReturn]> {
  let arguments = in_;
  let results = out_;
  let summary = name;
}
"""
SOURCE = (
    HEAD
    + """
def Scale : O<"scale", (ins F32:$x, (default AttrF32, "0.5"):$by), (outs F32:$r)>;
def Shift : O<"float", (ins F32:$x, (default AttrF32, "-inf"):$by), (outs F32:$r)>;
def Each : O<"each", (ins AttrF16:$half, AttrBF16:$brain, AttrF32:$single, AttrF64:$double)>;
def Pick : O<"pick", (ins (FixedVectorType $e, any):$x, ArrayAttr<AttrSI32>:$len),
             (outs (FixedVectorType $e, (LengthOf $len)):$r)>;
def Tables : O<"tables", (ins ArrayAttr<AttrI8>:$bytes, ArrayAttr<AttrI1>:$bits,
                              (default ArrayAttr<AttrF64>, ["1", "2.5e30"]):$weights)>,
             IntrinsicNames;
def Tuning : MetadataStruct<K, "tuning"> {
  let fields = (args (default AttrF32, 2):$rate, ArrayAttr<AttrI32>:$sizes);
}

def ByOne : Pat<(Scale $x, 1), (replace $x)>;
def ByTenth : Pat<(Scale $x, "0.1"), (Shift $x)>;
def PlusNothing : Pat<(Shift $x, "-0.0"), (replace $x)>;
def Twice : Pat<(Shift (Shift $x, $by), $by), (Scale $x, $by)>;
def Reversed : Pat<(Pick (Pick $x, [1, 0]), [1, 0]), (Pick $x, [0, 1])>;
"""
)
F32 = ir.FloatType()


@pytest.fixture(scope="module")
def k():
    return import_model(model_of(SOURCE))["k"]


@pytest.fixture
def at():
    signature = ir.FunctionType(ir.VoidType(), [F32, ir.VectorType(F32, 2)])
    function = ir.Function(ir.Module(), signature, "f")
    builder = ir.IRBuilder(function.append_basic_block())
    builder.position_before(builder.ret_void())
    return builder


def read_back(builder):
    """The ops as they are after LLVM has printed them."""
    module = parse_module(format_module(builder.module))
    assert verify(module) == []
    return list(module.get_global("f").blocks[0].instructions)[:-1]


def test_the_module_is_formatted_and_typed(tmp_path):
    assert_clean(emit_python(model_of(SOURCE)), tmp_path)


def test_floats_are_rounded_as_numpy_rounds_them(k, at):
    draw = random.Random(1)
    numbers = [draw.uniform(-1, 1) * 2.0 ** draw.randint(-30, 15) for _ in range(200)]
    numbers = [float(np.float32(each)) for each in numbers]
    numbers += [0.0, -0.0, 1e-44, math.inf, -math.inf, math.nan, 2049, 65519]
    for each in numbers:
        k.Builder(at).each(each, each, each, each)
    for each, op in zip(numbers, read_back(at), strict=True):
        types = (np.float16, ml_dtypes.bfloat16, np.float32, np.float64)
        expected = [float(type_(each)) for type_ in types]
        assert repr([op.half, op.brain, op.single, op.double]) == repr(expected)


def test_a_float_has_a_default_and_a_setter(k, at):
    op = k.Builder(at).scale(at.function.args[0])
    assert op.by == 0.5
    op.by = 3
    assert read_back(at)[0].by == 3.0


@pytest.mark.parametrize("wrong", [65520.0, 2**1024, "1.0", None])
def test_a_float_that_does_not_fit_is_refused(k, at, wrong):
    with pytest.raises(OperandError, match="'half': expected a number in the range"):
        k.Builder(at).each(wrong, 0, 0, 0)


def test_arrays_come_back_however_llvm_prints_them(k, at):
    cases = [(b"hi\xff", [True, False], [0.0, -0.0]), ([0, 0], [], range(1))]
    for case in cases:
        k.Builder(at).tables(*case)
    assert k.Builder(at).tables([], []).weights == (1.0, 2.5e30)
    first, second, _ = read_back(at)
    assert first.callee.name == "k.tables.a3i8.a2i1.a2f64"
    assert repr((first.bytes, first.bits, first.weights)) == (
        "((104, 105, 255), (True, False), (0.0, -0.0))"
    )
    assert (second.bytes, second.bits, second.weights) == ((0, 0), (), (0.0,))


def test_a_numpy_array_is_a_sequence(k, at):
    ops, (_, vector) = k.Builder(at), at.function.args
    assert ops.pick(vector, np.array([1, -1])).len == (1, -1)
    assert ops.tables([], [], np.array([0.5], "f")).weights == (0.5,)
    assert read_back(at)[0].len == (1, -1)
    for wrong in np.zeros((2, 2), "i"), np.array([0.5]), np.zeros(65537, "i"):
        with pytest.raises(OperandError):
            ops.pick(vector, wrong)


def test_an_arrays_length_can_give_the_result_type(k, at):
    vector = at.function.args[1]
    assert str(k.Builder(at).pick(vector, [1, -1, 0]).type) == "<3 x float>"
    assert read_back(at)[0].len == (1, -1, 0)
    for wrong in ([], [2**31], [0.5], 3):
        with pytest.raises(OperandError, match="'len'"):
            k.Builder(at).pick(vector, wrong)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("float (...) @k.scale(float %x, float %x)", "expected a constant float"),
        ("float (...) @k.scale(float %x, double 1.0)", "expected a constant float"),
        ("float (...) @k.scale(float %x, float poison)", "expected a constant float"),
        (
            "<1 x float> (...) @k.pick__v1f32(<2 x float> %v, [1 x i64] [i64 1])",
            "array",
        ),
        ("<1 x float> (...) @k.pick__v1f32(<2 x float> %v, [1 x i32] undef)", "array"),
        (
            "<1 x float> (...) @k.pick__v1f32(<2 x float> %v, [2 x i32] zeroinitializer)",
            "expected <2 x float>",
        ),
    ],
)
def test_the_verifier_refuses_other_operands(k, call, message):
    k.DIALECT.activate()
    module = parse_module(f"""declare float @k.scale(...)
        declare <1 x float> @k.pick__v1f32(...)
        define void @f(float %x, <2 x float> %v) {{
          call {call}
          ret void
        }}""")
    (found,) = verify(module)
    assert message in found.message


def rewritten(k, at, value):
    at.store(value, ir.PointerType()(None))
    apply_patterns(at.module, k.PATTERNS)
    at.position_before(at.block.terminator)
    return read_back(at)[-1].operands[0]


def test_patterns_match_floats_by_their_bits(k, at):
    build, x = k.Builder(at), at.function.args[0]
    match rewritten(k, at, build.float(build.scale(build.scale(x, 1), 0.1), -0.0)):
        case k.Shift(ir.Argument(), by):
            assert by == -math.inf
        case other:
            pytest.fail(str(other))
    assert isinstance(rewritten(k, at, build.float(x, 0.0)), k.Shift)
    twice = rewritten(k, at, build.float(build.float(x, 4), 4))
    assert (type(twice), twice.by) == (k.Scale, 4)
    assert rewritten(k, at, build.float(build.float(x, 4), 5)).by == 5


def test_patterns_match_and_build_arrays(k, at):
    build, vector = k.Builder(at), at.function.args[1]
    assert rewritten(k, at, build.pick(build.pick(vector, [1, 0]), [1, 0])).len == (
        0,
        1,
    )
    assert rewritten(k, at, build.pick(build.pick(vector, [1, 1]), [1, 0])).len == (
        1,
        0,
    )


def test_metadata_holds_them(k, at):
    k.Tuning(sizes=(1, 2)).write(at.module)
    module = parse_module(format_module(at.module))
    assert k.Tuning.read(module) == k.Tuning(rate=2.0, sizes=(1, 2))


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ('O<"a", (ins (default AttrF16, "1e9"):$a)>', "cannot be"),
        ('O<"a", (ins (default AttrF64, "1e999"):$a)>', "cannot be"),
        ('O<"a", (ins (default AttrF32, "half"):$a)>', "cannot be"),
        ('O<"a", (ins (default ArrayAttr<AttrI8>, [256]):$a)>', "cannot be"),
        ('O<"a", (ins (AttrF32 (le 1)):$a)>', "is a floating-point number"),
        ('O<"a", (ins ArrayAttr<ArrayAttr<AttrI8>>:$a)>', "holds integers or"),
        ('O<"a", (ins FloatAttr<I32>:$a)>', "is of F16"),
        ('O<"a", (ins AttrI8:$a), (outs (IntegerType (LengthOf $a)):$r)>', "an array"),
        ('O<"a", (ins ArrayAttr<AttrI8>:$a)>, OverloadedOn<[]>', "must name 'a'"),
        (
            'DialectType<K, "t"> { let typeArguments = (args AttrF32:$a); } def B',
            "unsigned",
        ),
    ],
)
def test_a_bad_definition_is_refused(definition, message):
    with pytest.raises(DiagnosticError, match=message):
        model_of(f"{HEAD}def A : {definition};")


def test_a_file_may_have_classes_of_the_same_names():
    (dialect,) = model_of("""def K : Dialect { let name = "k"; }
        class FloatAttr : Attr<"uint8_t">;
        def Own : FloatAttr;
        def : AttrLlvmType<Own, I8>;
        def A : Op<K, "a", []> { let arguments = (ins Own:$a); let results = (outs); }
    """).dialects
    assert dialect.ops[0].operands[0].attribute.words == "an unsigned 8-bit constant"


def test_doc_describes_them_with_examples_that_verify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.td").write_text(SOURCE)
    assert dialectgen("doc", "k.td", "-o", ".").exit_code == 0
    page = Path("k.md").read_text()
    assert "No example" not in page
    assert "a float constant; by default 0.5" in page
    assert "an array of signed 32-bit constants" in page
    assert "Sequence[int]" in page and "rt." not in page


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        (
            "AttrF64:$double",
            "AttrF32:$double",
            1,
            "is a constant `float`, was `double`",
        ),
        ("AttrF64:$double", "AttrI64:$double", 1, "was a floating-point number"),
        ("AttrI8>:$bytes", "AttrI16>:$bytes", 1, "`[n x i16]`, was `[n x i8]`"),
        ("AttrI8>:$bytes", "AttrSI8>:$bytes", 1, "may mean something else"),
        ('"0.5"', '"0.25"', 1, "defaults to `0.25`"),
        ('"0.5"', '"5e-1"', 0, "o changes"),
        ("any):$x", "(LengthOf $len)):$x", 1, "Constraint narrowed"),
    ],
)
def test_diff_sees_their_changes(tmp_path, monkeypatch, old, new, status, said):
    monkeypatch.chdir(tmp_path)
    Path("old.td").write_text(SOURCE)
    Path("new.td").write_text(SOURCE.replace(old, new))
    result = dialectgen("diff", "old.td", "new.td")
    assert said.replace("`", "") in result.output.replace("`", "")
    assert result.exit_code == status
