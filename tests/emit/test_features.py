"""Each feature of the definition language, generated, run, and verified by LLVM."""

import inspect
import re
import sys
from types import ModuleType

import pytest
from llvmlite import ir

from dialectgen.emit.python.modules import emit_python
from dialectgen.ir import BFloatType, Poison, ScalableVectorType, format_module
from dialectgen.runtime import OperandError
from tests.support.dialects import import_model, model_of
from tests.support.linters import assert_clean

I8, I16, I32, I64 = map(ir.IntType, (8, 16, 32, 64))
F16, F32, PTR, Vector = ir.HalfType(), ir.FloatType(), ir.PointerType(), ir.VectorType

SOURCE = (
    r'''
def P : Dialect { let name = "p"; }
class O<string name, dag in_, dag out_ = (outs), list<dag> checks = [], list<Trait> has = []>
    : Op<P, name, has> {
  let arguments = in_;
  let results = out_;
  let verifier = checks;
}
class Explicit { bit defaultBuilderHasExplicitResultType = 1; }

def EqFixed : O<"eqfixed", (ins I32:$a, (eq $a):$b), (outs (eq $a):$r)>;
def ViaVerifier : O<"viaverifier", (ins value:$a), (outs value:$r), [(I32 $a), (I32 $r)]>;
def OrOne : O<"orone", (ins (or I32):$a)>;
def ExplFixed : O<"explfixed", (ins), (outs I32:$r)>, Explicit;
def Va : O<"va", (ins I32:$a, varargs:$rest), (outs I32:$r)>;
def AndFixed : O<"andfixed", (ins (and IntegerType, I32):$a)>;

def Dot : O<"dot", (ins (FixedVectorType $e, any):$a, PointerType:$p, (eq $a):$b),
            (outs (eq $e):$r)>, IntrinsicNames;
def Any : O<"any", (ins (FixedVectorType any, $n):$a), (outs (FixedVectorType I1, $n):$r)>,
          OverloadedOn<["a"]>;

def Trunc : O<"trunc", (ins value:$source), (outs value:$result), [
  (lt $to, $from),
  (cond (VectorType $source, (IntegerType $from), $lanes, $scalable),
        (VectorType $result, (IntegerType $to), $lanes, $scalable),
        (and (IntegerType $source, $from), (IntegerType $result, $to)))]>, Explicit;
def Widen : O<"widen", (ins (ScalableVectorType (IntegerType $bits), $lanes):$a),
    (outs (ScalableVectorType (IntegerType (mul $bits, 2)), (div $lanes, 2)):$r)>;
def Bits : O<"bits", (ins (ScalarOrVector (and AnyFloat, (not BF16)):$e):$a),
    (outs (IntegerType (BitWidthOf $e)):$r)>;
def Pick : O<"pick", (ins AttrI1:$wide), (outs (cond (where (eq $wide, 1)), I64, I32):$r)>;
def Small : O<"small", (ins (ScalarOrFixedVector (or I8, F16)):$a)>;
def Twice : TgPredicate<(args type:$self, type:$member), (StructType $self, $member, $member)>,
            Described<"two of $member">;
def Two : O<"two", (ins (Twice F32):$a)>;
def Sized : O<"sized", (ins AttrI32:$bits), (outs (IntegerType $bits):$r)>;
def Either : O<"either", (ins (or IntegerType, PointerType, ArrayType):$a)>;
def Split : O<"split", (ins (IntegerType $bits):$a),
    (outs (IntegerType (div $bits, 2)):$low, (eq $low):$high)>;

def Volatile : EnumCase<"Volatile", 1>;
def Access : FlagEnum<[Volatile, EnumCase<"Coherent", 2>], 8>;
def Mode : Enum<[EnumCase<"None", 0>, EnumCase<"2d", 1>, EnumCase<"value", 2>]>;
def Options : O<"options", (ins (AttrI32 (between 1, 4)):$count, (AttrSI8 (or -1, 1)):$sign,
    (default Access, 0):$access, Mode:$mode, (default AttrI1, true):$on)>;

def IsEven : PythonPredicate<(args AttrI32:$self), "user_checks.is_even">;
def Even : O<"even", (ins (FixedVectorType any, IsEven):$a)>;

def Awkward : O<"2way.add", (ins I32:$in, I32:$self, I32:$name, I32:$builder, I32:$rowMask,
    I32:$tail, I32:$flags, I32:$ir, I32:$_hidden, type:$int, varargs:$args)> {
  let summary = "ends in a \"quote\"";
  let description = [{
    """ and '''
    + "'''"
    + r""" and \ and \n and {{ braces }} and {% tags %}
      an indented line that ends in \
  }];
}
def Str : O<"str", (ins ImmutableStringAttr:$text)>;
def Builder : O<"class", (ins)>;

def Pair : BuiltinType {
  let arguments = (args type:$self, type:$half);
  let evaluate = "::llvm::StructType::get($_context, {$half, $half})";
}
let arguments = (args type:$self), check = "$self->isPointerTy()" in def IsPointer : BuiltinType;
defm Kind : AttrEnum<"ns::Kind">;
def Second : CppConstant<"ns::Kind::Second">;
def : EnumMembers<Kind, [EnumCase<"First", 5>, EnumCase<"Second", 9>]>;
def Fancy : BuiltinType { let arguments = (args type:$self); let check = "fancy($self)"; }
def : ReplacePredicate<Fancy, F16>;
def Cpp : O<"cpp", (ins IsPointer:$p, Kind:$kind, Fancy:$f), (outs (Pair I32):$r),
            [(eq $kind, Second)]>;

defvar effects = [[]<dag>, [(read)], [(write InaccessibleMem)], [(read ArgMem), (write ArgMem)],
                  [(read), (write ArgMem, InaccessibleMem)], [(read Other)]];
foreach row = 0...5 in
  def Touch#row : O<"touch" # row, (ins), (outs), [], [Memory<effects[row]>]>;
"""
)


@pytest.fixture(scope="module")
def model():
    return model_of(SOURCE)


@pytest.fixture(scope="module")
def p(model):
    checks = sys.modules["user_checks"] = ModuleType("user_checks")
    checks.is_even = lambda number: number % 2 == 0
    yield import_model(model)["p"]
    del sys.modules["user_checks"]


@pytest.fixture
def builder():
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "f")
    return ir.IRBuilder(function.append_basic_block())


def call(p, builder, method, *arguments):
    """A type stands for a value of that type, unless it is in a list."""
    given = [
        Poison(a) if isinstance(a, ir.Type) else a[0] if isinstance(a, list) else a
        for a in arguments
    ]
    return getattr(p.Builder(builder), method)(*given)


def printed(builder):
    builder.ret_void()
    return format_module(builder.module)


@pytest.mark.parametrize(
    ("method", "arguments", "declaration"),
    [
        ("eqfixed", [I32, I32], "i32 @p.eqfixed__i32(...)"),
        ("viaverifier", [I32], "i32 @p.viaverifier__i32(...)"),
        ("orone", [I32], "void @p.orone(...)"),
        ("explfixed", [[I32]], "i32 @p.explfixed()"),
        ("va", [I32], "i32 @p.va(...)"),
        ("andfixed", [I32], "void @p.andfixed(i32)"),
        (
            "dot",
            [Vector(F32, 4), PTR, Vector(F32, 4)],
            "float @p.dot.f32.v4f32.p0(<4 x float>, ptr, <4 x float>)",
        ),
        ("any", [Vector(I8, 2)], "<2 x i1> @p.any.v2i8(<2 x i8>)"),
        ("trunc", [[I8], I32], "i8 @p.trunc__i8(...)"),
        ("trunc", [[Vector(I8, 4)], Vector(I32, 4)], "<4 x i8> @p.trunc__v4i8(...)"),
        (
            "widen",
            [ScalableVectorType(I8, 16)],
            "<vscale x 8 x i16> @p.widen__nxv8i16(...)",
        ),
        ("bits", [F16], "i16 @p.bits__i16(...)"),
        ("bits", [Vector(F32, 2)], "i32 @p.bits__i32(...)"),
        ("pick", [True], "i64 @p.pick__i64(i1)"),
        ("pick", [False], "i32 @p.pick__i32(i1)"),
        ("small", [Vector(F16, 3)], "void @p.small(...)"),
        ("sized", [7], "i7 @p.sized__i7(i32)"),
        ("either", [PTR], "void @p.either(...)"),
        ("split", [I64], "{ i32, i32 } @p.split__sl_i32i32s(...)"),
        ("even", [Vector(I8, 2)], "void @p.even(...)"),
        ("str", ["text"], "void @p.str(ptr)"),
        ("class_", [], "void @p.class()"),
    ],
)
def test_declaration(p, builder, method, arguments, declaration):
    call(p, builder, method, *arguments).verify()
    assert f"declare {declaration}\n" in printed(builder)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("eqfixed", [F32, I32], "p.eqfixed: 'a': expected i32, got float"),
        ("eqfixed", [I32, I8], "p.eqfixed: 'b': expected i32 (the type of a), got i8"),
        ("dot", [F32, PTR, F32], "'a': expected a fixed vector, got float"),
        (
            "trunc",
            [[I32], I8],
            "'result': expected that to is less than from_, got to = 32, from_ = 8",
        ),
        ("trunc", [[I8], Vector(I32, 4)], "'result': expected a vector, got i8"),
        (
            "trunc",
            [[Vector(I8, 2)], Vector(I32, 4)],
            "expected the length of result to be the length of source (4)",
        ),
        ("trunc", [[Vector(I8, 4)], ScalableVectorType(I32, 4)], "'result': expected"),
        ("widen", [Vector(I8, 16)], "expected a scalable vector, got <16 x i8>"),
        ("widen", [ScalableVectorType(I8, 1)], "the length of a to be a multiple of 2"),
        ("bits", [BFloatType()], "'a': expected"),
        (
            "small",
            [Vector(I16, 3)],
            "'a': expected i8, half or (a fixed vector whose element type is i8 or half), got",
        ),
        ("sized", [0], "'bits': expected from 1 to 8388608, got 0"),
        ("either", [F32], "expected an integer, a pointer or an array, got float"),
        ("even", [Vector(I8, 3)], "the length of a to be accepted by IsEven"),
    ],
)
def test_refusal(p, builder, method, arguments, message):
    before = str(builder.module)
    with pytest.raises(OperandError, match=re.escape(message)):
        call(p, builder, method, *arguments)
    assert str(builder.module) == before


def test_attributes_and_defaults(p, builder):
    options = p.Builder(builder).options
    op = options(4, -1, mode=p.Mode.None_)
    assert (op.count, op.sign, op.access, op.mode, op.on) == (
        4,
        -1,
        0,
        p.Mode.None_,
        True,
    )
    op.access, op.mode = p.Access.Volatile | p.Access.Coherent, p.Mode.n2d
    for count, sign in (0, 1), (5, 1), (1, 0):
        with pytest.raises(OperandError):
            options(count, sign, mode=p.Mode.value_)
    assert "@p.options(i32 4, i8 -1, i8 3, i32 1, i1 true)" in printed(builder)


def test_several_results(p, builder):
    op = call(p, builder, "split", I64)
    builder.add(op.high(builder), op.low(builder))
    assert re.findall(r"extractvalue .*, (\d)", printed(builder)) == ["1", "0"]


def test_names_are_escaped_and_the_call_is_intact(p, builder):
    op = p.Builder(builder).n2way_add(*map(I32, range(9)), F16, [I8(9)])
    names = "in_ self_ name_ builder row_mask tail_ flags_ ir_ n_hidden int_ args_"
    assert " ".join(p.Awkward.__match_args__) == names
    assert [getattr(op, name).constant for name in names.split()[:9]] == list(range(9))
    assert (op.int_, op.args_, p.Builder_.__name__) == (F16, (I8(9),), "Builder_")
    assert "  call void (...) @p.2way.add(i32 0, i32 1," in printed(builder)


def test_every_member_of_an_op_is_reserved(p, builder):
    """An operand that hid a member of the base class would corrupt the call."""
    plain = builder.call(builder.function, [])
    members = {*dir(plain), *dir(call(p, builder, "class_"))}
    operands = ", ".join(f"I32:${name}" for name in members if not name.startswith("_"))
    model = model_of(
        'def D : Dialect { let name = "d"; } def A : Op<D, "a", []> '
        f"{{ let arguments = (ins {operands}); let results = (outs); }}"
    )
    assert members.isdisjoint(o.python_name for o in model.dialects[0].ops[0].operands)


def test_text_survives_in_the_docstring(p):
    assert p.Awkward.__doc__.startswith('ends in a "quote"\n')
    assert (
        "\"\"\" and ''' and \\ and \\n and {{ braces }} and {% tags %}"
        in p.Awkward.__doc__
    )
    assert "\n  an indented line that ends in \\\n" in inspect.getdoc(p.Awkward)


def test_a_predicate_can_describe_itself(p):
    assert "a: two of float" in p.Two.__doc__


def test_cpp_is_translated_or_supplied(model, p, builder):
    assert model.warnings == ()
    call(p, builder, "cpp", PTR, p.Kind.Second, F16)
    for arguments in (
        (I8, p.Kind.Second, F16),
        (PTR, p.Kind.First, F16),
        (PTR, p.Kind.Second, F32),
    ):
        with pytest.raises(OperandError):
            call(p, builder, "cpp", *arguments)
    assert "call { i32, i32 } (...) @p.cpp(ptr poison, i32 9, half poison)" in printed(
        builder
    )


def test_unread_cpp_still_counts_as_constant(builder):
    model = model_of("""
        def D : Dialect { let name = "d"; }
        def Odd : BuiltinType { let arguments = (args type:$self); let evaluate = "odd()"; }
        def A : Op<D, "a", []> { let arguments = (ins Odd:$a); let results = (outs Odd:$r); }
    """)
    call(import_model(model)["d"], builder, "a", [I8], I16)
    assert len(model.warnings) == 1
    assert "declare i8 @d.a(i16)" in printed(builder)


@pytest.mark.parametrize("row", range(6))
def test_memory_is_spelt_as_llvm_prints_it(model, p, builder, row):
    (op,) = (op for op in model.dialects[0].ops if op.method == f"touch{row}")
    call(p, builder, op.method)
    assert f"{{ {op.traits.memory} }}" in printed(builder)
    assert op.traits.memory.startswith(
        (
            "memory(none)",
            "memory(read)",
            "memory(inaccessiblemem: write)",
            "memory(argmem: readwrite)",
            "memory(read, argmem: readwrite, inaccessiblemem: readwrite)",
            "memory(read, argmem: none, inaccessiblemem: none",
        )[row]
    )


def test_user_predicates_can_be_left_out(model):
    assert "user_checks" in emit_python(model)["p.py"]
    assert "user_checks" not in emit_python(model, user_predicates=False)["p.py"]


def test_the_output_is_clean(model, tmp_path):
    (tmp_path / "user_checks.py").write_text(
        "def is_even(number: int) -> bool: return True"
    )
    long_names = "".join(
        f'''def {"Op" * n} : O<"{"m" * 2 * n}",
            (ins (FixedVectorType (or I8, IntegerType), $n):${"a" * n}, (eq ${"a" * n}):${"b" * n},
                 (AttrI32 (between $n, (mul $n, 2))):${"c" * n}),
            (outs (cond (where (eq $n, ${"c" * n})), I8,
                        (ArrayType ${"b" * n}, $n)):${"r" * n})>;'''
        for n in range(3, 46, 2)
    )
    assert_clean(emit_python(model_of(SOURCE + long_names)), tmp_path)
