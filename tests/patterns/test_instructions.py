"""Patterns that match and build LLVM's instructions."""

import random
import re
import runpy

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.emit.python.modules import emit_python
from dialectgen.ir import verify_llvm
from dialectgen.model.load import load_model
from dialectgen.passes import Llvm
from dialectgen.rewrite import Rewriter, apply_patterns
from dialectgen.rewrite.patterns.selection import PatternIndex
from dialectgen.runtime import abi, parse_module
from tests.support.dialects import import_model, model_of
from tests.support.linters import assert_clean
from tests.support.tools import ROOT

INCLUDE = 'include "dialectgen/Instructions.td"\n'
HEAD = INCLUDE + 'def Mine : Dialect { let name = "mine"; }\n'
DECLARATIONS = """
declare i8 @bits.mean.i8(i8, i8)
declare { i32, i32 } @bits.divide(i32, i32)
"""


def function_of(type_, body):
    """`%x`, `%y` and `%z` are of `type_`, which `T` stands for. The last line is used."""
    lines = [each.strip() for each in body.replace("T ", f"{type_} ").split(";")]
    numbered = "\n".join(
        f"%v{n} = " * (line[:5] != "store") + line for n, line in enumerate(lines)
    )
    module = parse_module(
        f"{DECLARATIONS}declare void @use(...)\n"
        f"define void @f({type_} %x, {type_} %y, {type_} %z) {{\n{numbered}\nret void\n}}"
    )
    function = module.get_global("f")
    *_, last, end = function.blocks[0].instructions
    rw = Rewriter()
    rw.position_before(end)
    rw.call(module.get_global("use"), [last])
    return function


def expression(value):
    if not isinstance(value, ir.Instruction):
        return value.get_reference().strip('%"')
    name, operands = value.opname, value.operands
    if isinstance(value, ir.CallInstr):
        name, operands = value.callee.name, value.args
    words = [name, *value.flags, *filter(None, [getattr(value, "op", "")])]
    return f"{' '.join(words)}({', '.join(map(expression, operands))})"


def result(function):
    verify_llvm(function.module)
    return expression(list(function.blocks[0].instructions)[-2].args[0])


SAME = None
SHUFFLES = """shufflevector T %x, T poison, <1 x i32> <i32 {}>;
    shufflevector T %y, T poison, <1 x i32> <i32 {}>; sub <1 x i8> %v0, %v1"""
CASES = [
    ("i8", "call i8 @bits.mean.i8(i8 0, i8 %x)", "lshr(x, 1)"),
    ("i8", "call i8 @bits.mean.i8(i8 %x, i8 0)", "lshr(x, 1)"),
    ("i32", "icmp ult T %x, %y; select i1 %v0, T %x, T %y", "llvm.umin.i32(x, y)"),
    ("i32", "icmp slt T %x, %y; select i1 %v0, T %x, T %y", SAME),
    ("i32", "icmp ult T %x, %y; select i1 %v0, T %y, T %x", SAME),
    ("i8", "icmp ult T %x, %y; select i1 %v0, T %x, T %y", SAME),
    ("i8", "xor T -1, %x; add nuw nsw T 1, %v0", "sub nsw(0, x)"),
    ("i8", "xor T %x, -1; add T %v0, 1", SAME),
    ("i1", "xor T %x, true; add nsw T %v0, true", None),
    (
        "<vscale x 2 x i8>",
        "xor T %x, splat (i8 -1); add nsw T %v0, splat (i8 1)",
        "sub nsw(zeroinitializer, x)",
    ),
    ("<2 x i8>", "xor T %x, <i8 -1, i8 poison>; add nsw T %v0, splat (i8 1)", SAME),
    # The first order has the right shape, and fails only later.
    ("i8", "and T %x, %y; and T %z, %v0; or T %v1, %v0", "and(x, y)"),
    ("i8", "mul T -128, %x", "shl(x, 7)"),
    ("i8", "mul T %x, 12", SAME),
    ("i8", "mul T %x, 0", SAME),
    ("<2 x i16>", "mul T %x, splat (i16 4)", "shl(x, <i16 2, i16 2>)"),
    ("i8", "shl T %x, 3; lshr T %v0, 3", "and(x, 31)"),
    ("i20000", "shl T %x, 4; lshr T %v0, 4", f"and(x, u0x{'F' * 4999})"),
    ("i8", "shl T %x, 9; lshr T %v0, 9", SAME),
    ("i32", "and T %x, 255", "zext(trunc(x))"),
    ("<2 x i32>", "and T %x, splat (i32 255)", "zext(trunc(x))"),
    ("i8", "and T %x, 255", SAME),
    ("i4", "and T %x, -1", SAME),
    ("i8", "zext nneg T %x to i16; sext i16 %v0 to i32", "zext nneg(x)"),
    ("<2 x i8>", "sub T %x, %y; icmp eq T zeroinitializer, %v0", "icmp eq(x, y)"),
    ("ptr", "freeze T %x; icmp sge T %v0, %y", "icmp sge(x, y)"),
    (
        "i8",
        "freeze T %x; udiv T %z, %v0; store T %v1, ptr null; icmp eq T %v0, %y",
        SAME,
    ),
    ("i8", "call T @llvm.umin.i8(T 0, T %x)", "0"),
    ("i8", "call T @llvm.umax.i8(T 0, T %x)", SAME),
    ("i8", "sub T 0, %x; call T @llvm.abs.i8(T %v0, i1 true)", "llvm.abs.i8(x, true)"),
    (
        "{ i16, i8, [2 x i8] }",
        "extractvalue T %x, 0; freeze i16 %v0",
        "zext(add(extractvalue(x), extractvalue(x)))",
    ),
    ("{ i16, i8, [2 x i4] }", "extractvalue T %x, 0; freeze i16 %v0", SAME),
    ("{ i16, i8 }", "extractvalue T %x, 0; freeze i16 %v0", SAME),
    (
        "<2 x i8>",
        SHUFFLES.format(1, 1),
        "shufflevector(sub(x, y), poison, <i32 1>)",
    ),
    ("<2 x i8>", SHUFFLES.format(1, 0), SAME),
    (
        "{ i8, [2 x i4] }",
        "select i1 true, T %x, T %y; extractvalue T %v0, 1, 0",
        "select(true, extractvalue(x), extractvalue(y))",
    ),
    (
        "i32",
        "udiv T %x, %y; urem T %x, %y; add T %v1, %v0",
        "add(udiv(x, y), extractvalue(bits.divide(x, y)))",
    ),
    ("half", "call T @llvm.minnum.f16(T %x, T 0xH7E00)", "x"),
    ("bfloat", "call T @llvm.minnum.bf16(T 0xR7FC0, T %x)", "x"),
    ("float", "call T @llvm.minnum.f32(T %x, T 0x7FF8000000000000)", "x"),
    ("float", "call T @llvm.minnum.f32(T %x, T 0x7FF4000000000000)", SAME),
    ("half", "fadd T -0.0, %x", "x"),
    ("float", "fadd T %x, 0.0", SAME),
    ("fp128", "fadd T %x, 0xL00000000000000008000000000000000", "x"),
    ("x86_fp80", "fmul fast T %x, 0xK40008000000000000000", "fadd nnan(x, x)"),
    ("<2 x bfloat>", "fmul nnan T splat (bfloat 2.0), %x", "fadd nnan(x, x)"),
    ("double", "fmul ninf T %x, 2.0", SAME),
    (
        "i32",
        "call {i32, i32} @bits.divide(T %x, T %y); extractvalue {i32, i32} %v0, 0",
        "udiv(x, y)",
    ),
    (
        "i8",
        "call {i8, i1} @llvm.uadd.with.overflow.i8(T %x, T %y); extractvalue {i8, i1} %v0, 1",
        SAME,
    ),
    (
        "i8",
        "insertelement <4 x i8> poison, T %x, T %y; extractelement <4 x i8> %v0, T %y",
        "x",
    ),
    (
        "<2 x float>",
        "shufflevector T %x, T poison, <2 x i32> <i32 1, i32 0>; extractelement T %v0, i32 0",
        "extractelement(x, 1)",
    ),
    ("i8", 'call i8 @bits.mean.i8(i8 %x, i8 0) [ "deopt"() ]', SAME),
    ("i8", "call i8 @bits.mean.i8(i8 %x, i8 0) convergent", SAME),
    ("i8", 'call i8 @bits.mean.i8(i8 %x, i8 0) "mine"="1"', SAME),
    ("i8", "call i8 @bits.mean.i8(i8 inreg %x, i8 0)", SAME),
    ("i8", "notail call i8 @bits.mean.i8(i8 %x, i8 0)", SAME),
    (
        "i8",
        "tail call noundef i8 @bits.mean.i8(i8 noundef %x, i8 0) cold",
        "lshr(x, 1)",
    ),
    (
        "i32",
        'call {i32, i32} @bits.divide(T %x, T %y) [ "a"(i32 1) ]; extractvalue {i32, i32} %v0, 0',
        SAME,
    ),
]


@pytest.mark.parametrize(
    ("type_", "body", "expected"), CASES, ids=lambda each: str(each)[:60]
)
@pytest.mark.parametrize("copies", [1, 5], ids=["tried", "looked-up"])
def test_rewrite(bits, type_, body, expected, copies):
    function = function_of(type_, body)
    before = result(function)
    apply_patterns(function, bits.PATTERNS * copies)
    assert result(function) == (expected or before)


def test_a_musttail_call_stays(bits):
    module = parse_module("""declare i8 @bits.mean.i8(i8, i8)
        define i8 @f(i8 %x, i8 %y) {
          %r = musttail call i8 @bits.mean.i8(i8 %x, i8 0)
          ret i8 %r
        }""")
    assert not apply_patterns(module, bits.PATTERNS)


@pytest.mark.parametrize("place", [0, 1, None])
def test_a_module_of_abi_1_leaves_bundles_alone(place):
    stored = runpy.run_path(str(ROOT / "tests/compatibility/abi1/stored.py"))
    function = function_of("i32", "freeze T %x")
    rw = Rewriter()
    rw.position_before(use := list(function.blocks[0].instructions)[-2])
    shift = stored["Builder"](rw).shift
    rw.replace_operand(use, use.args[0], shift(shift(function.args[0], 1), 2))
    lines = str(function.module).splitlines()
    calls = [n for n, line in enumerate(lines) if "= call" in line]
    if place is not None:
        lines[calls[place]] += ' [ "deopt"() ]'
    module = parse_module("\n".join(lines))
    apply_patterns(module, stored["PATTERNS"])
    assert str(module).count("= call") == (1 if place is None else 2)


def test_the_index_leaves_out_only_patterns_that_do_not_match():
    chance, names = random.Random(3), ["Add", "Sub", "Xor", "Shl"]

    def tree(depth):
        if depth and chance.random() < 0.7:
            return f"({chance.choice(names)}Inst {tree(depth - 1)}, {tree(depth - 1)})"
        return chance.choice(["$x", "any", "0", "1", "255", "-1", "(splat any, any)"])

    sources = [f"({chance.choice(names)}Inst {tree(1)}, {tree(1)})" for _ in range(60)]
    text = "".join(f"def : Pat<{each}, (replace 7)>;\n" for each in sources)
    patterns = import_model(model_of(HEAD + "let canonical = 0 in {" + text + "}"))
    index, lines = PatternIndex(patterns["mine"].PATTERNS), []
    for number in range(300):
        values = ["%x", "0", "1", "-1", "5", *(f"%v{n}" for n in range(number)[-5:])]
        lhs, rhs = chance.choices(values, k=2)
        lines.append(f"{chance.choice(names).lower()} T {lhs}, {rhs}")
    function = function_of("i8", ";".join(lines))
    hits = offered = 0
    for each in list(function.blocks[0].instructions)[:-2]:
        matching = {p for p in patterns["mine"].PATTERNS if p(each, None) is not None}
        found = index.patterns_for(each)
        assert matching <= set(found)
        hits, offered = hits + len(matching), offered + len(found)
    assert 30 < hits <= offered < 2 * hits


def _signatures():
    """Each instruction and intrinsic with its flags, as the operator of a dag."""
    (records,) = load_model([ROOT / "defs/dialectgen/Instructions.td"]).records
    for record in records.derived_from("InstructionSignature"):
        operators = [record.name]
        if record.is_a("IntrinsicSignatures"):
            operators = [f'IntrinsicInst<"{n}">' for n in record.strings("intrinsics")]
        flags = ", ".join(f'"{each}"' for each in record.strings("allowedFlags"))
        yield from ((f"WithFlags<{each}, [{flags}]>", record) for each in operators)


def test_all_that_is_built_is_valid_and_matches_again():
    """LLVM's verifier judges the signatures, at every choice of types that they allow."""
    written = {"predicate": '"ule"', "mask": "[0, 0]", "indices": "1"}
    written |= {"scale": "3", "is_poison": "1", "classes": "3"}
    rules = []
    for number, (operator, record) in enumerate(_signatures()):
        names, free = record.dag("arguments").names, iter(["$a", "$b", "$c"])
        built = f"({operator} {', '.join(written.get(n) or next(free) for n in names)})"
        rules += [f"def Build{number} : Pat<(AnyOp $a, $b, $c), {built}>;"]
        rules += [f"def Match{number} : Pat<{built}, (replace poison)>;"]
    mine = import_model(
        model_of(f"""{HEAD}
            def AnyOp : Op<Mine, "any", [Memory<[]>]> {{
              let arguments = (ins value:$a, value:$b, value:$c);
              let results = (outs value:$result);
              let defaultBuilderHasExplicitResultType = 1;
            }}
            let canonical = 0 in {{ {" ".join(rules)} }}""")
    )["mine"]
    pool = [
        "i1",
        "i16",
        "i32",
        "half",
        "float",
        "ptr",
        "ptr addrspace(1)",
        "{ i16, i1 }",
    ]
    pool += ["i64", "<2 x i16>", "<2 x float>", "<vscale x 2 x i16>", "<2 x i1>"]
    parameters = ", ".join(f"{type_} %p{n}" for n, type_ in enumerate(pool))
    module = parse_module(f"define void @f({parameters}) {{\nret void\n}}")
    rw, values = Rewriter(), module.get_global("f").args
    end = module.get_global("f").blocks[0].terminator
    bit, short, lanes = values[0], values[1], values[9]
    inputs = [(each, each, each) for each in values]
    inputs += [
        (bit, values[4], values[4]),
        (lanes, short, short),
        (values[7], bit, bit),
        (values[4], values[2], bit),
    ]
    rw.position_before(end)
    ops = [mine.Builder(rw).any(to.type, *given) for to in values for given in inputs]
    for build, match in zip(mine.PATTERNS[::2], mine.PATTERNS[1::2], strict=True):
        made = [each for op in ops if (each := build(op, rw)) is not None]
        assert made, build.__name__
        assert all(match(each, rw) is not None for each in made), match.__name__
        # Its width follows from the data layout, which a pattern cannot see.
        rw.erase(*(e for e in made if e.opname == "ptrtoaddr" and e.type != abi.I64))
    verify_llvm(module)


@pytest.mark.parametrize(
    "text", ["0.1", "-2.5", "5e-324", "1e300", "inf", "nan", "0.0"]
)
@pytest.mark.parametrize("type_", ["fp128", "x86_fp80", "ppc_fp128"])
def test_wide_constants_are_what_llvm_makes_of_a_double(type_, text):
    double = abi.splat(abi.F64, text)
    module = parse_module(
        f"define {type_} @f() {{\n%r = fpext {double} to {type_}\nret {type_} %r\n}}"
    )
    Llvm(passes="instcombine").run(module)
    folded = module.get_global("f").blocks[0].terminator.return_value
    assert abi.splat(folded.type, text).get_reference() == folded.get_reference()


# `^` stands where the caret must be.
REFUSALS = """
(AddInst $x, $y), (FAddInst ^$x, $y)                         | never accepts this as '$lhs'
(AddInst I8:$x, $y), ^(ZExtInst I32, $x)                     | never has the type of the 'AddInst'
(ZExtInst I32, I8:$x), ^(TruncInst $x)                       | never has the type
(AddInst $x, $y), (ICmpInst "eq", ^(ZExtInst $x), 0)         | what type this has
(AddInst $x, $y), (AddInst $x, ^"0.5")                       | never holds a floating-point number
(AddInst $x, ^"half"), (replace $x)                          | not a floating-point number
(ICmpInst ^"olt", $x, $y), (replace 0)                       | 'icmp' has no predicate "olt"
(FCmpInst $p, $x, $y), (ICmpInst ^$p, I32, 0)                | not the predicate of a matched
^(WithFlags<XorInst, ["nsw"]> $x, $y), (replace $x)          | 'xor' cannot have the flag 'nsw'
(AddInst $x, $y), ^(WithFlags<SelectInst, ["nnan"]> 1, $x, $y) | never accepts these operands
^(IntrinsicInst<"llvm.umn"> $x, $y), (replace $x)            | did you mean 'llvm.umin'
^(IntrinsicInst<"umin"> $x, $y), (replace $x)                | did you mean 'llvm.umin'
(AddInst $x, $y), (replace ^null)                            | never holds a pointer
(UDivInst $x, ^PowerOfTwo:$c), (replace $x)                  | `(splat any, $c)`
(ICmpInst ^(or "eq", "ne"), $x, $y), (replace 0)             | a pattern for each
(ICmpInst $p, $x, $y), (replace 0), [(eq $p, ^"eq")]         | in the operand's place
^(IntrinsicInst<"llvm.abs"> $x), (replace $x)                | 'llvm.abs' takes 2 operands
(AddInst $x, ^AddInst), (replace $x)                         | an op needs its operands
^(FAddInst I32:$x, $y), (replace $x)                         | no valid 'FAddInst' has these
^(AddInst (FAddInst $x, $y), $z), (replace $z)               | no valid 'AddInst' has these
(FreezeInst ^(AddInst I8:$x, I16:$y)), (replace $x)          | no valid 'AddInst' has these
^(AddInst I8:$x, 256), (replace $x)                          | no valid 'AddInst' has these
^(ZExtInst I8, I32:$x), (replace 0)                          | no valid 'ZExtInst' has these
(MulInst $x, 4), (AddInst ^$d, (AddInst:$d $x, $x))          | has no '$d'
(MulInst $x, 4), (AddInst ^(AddInst:$x $x, $x), $x)          | already names something else
(MulInst $x, 4), (AddInst (FreezeInst:$d $x), (Log2Of ^$d))  | only be used as a value
(AddInst I8:$x, $y), ^(ExtractValueInst $x, 0)               | never accepts these operands
(FreezeInst (FixedVectorType I8, 2):$x), ^(ShuffleVectorInst $x, $x, [4, 0]) | never accepts
"""


@pytest.mark.parametrize("case", REFUSALS.strip().splitlines())
def test_refusal(case):
    pattern, message = (part.strip() for part in case.split("|"))
    line = f"def : Pat<{pattern}>;"
    with pytest.raises(DiagnosticError) as raised:
        model_of(HEAD + line.replace("^", ""))
    (found,) = raised.value.diagnostics
    assert message in str(found)
    assert found.span.column == line.index("^") + 1


def test_an_ops_array_is_no_mask():
    with pytest.raises(DiagnosticError, match="or be that of a matched instruction"):
        model_of(f"""{HEAD} def A : Op<Mine, "a", []> {{
            let arguments = (ins value:$v, ArrayAttr<AttrSI32>:$mask);
            let results = (outs (eq $v):$result); }}
            def : Pat<(A $v, $mask), (ShuffleVectorInst $v, $v, $mask)>;""")


def test_a_commutative_op_needs_two_alike():
    with pytest.raises(DiagnosticError, match="must be values of one type"):
        model_of(f"""{HEAD} def A : Op<Mine, "a", [Commutative]> {{
            let arguments = (ins value:$a, value:$b); let results = (outs); }}""")


def test_a_file_of_patterns_alone_is_a_module(tmp_path):
    (tmp_path / "my-rules.td").write_text(
        INCLUDE + "def Drop : Pat<(AddInst $x, 0), (replace $x)>;"
    )
    modules = emit_python(load_model([tmp_path / "my-rules.td"]))
    assert re.search(r"^def drop\(", modules["my_rules.py"], re.MULTILINE)


CONSTANTS = """
def : Pat<(ICmpInst "ule", $p, null), (ICmpInst "eq", $p, null)>;
def : Pat<(SIToFPInst (constant any, $n)), (replace (TwoToThe $n))>;
"""


@pytest.mark.parametrize(
    ("type_", "body", "expected"),
    [
        ("ptr", "icmp ule T %x, null", "icmp eq(x, null)"),
        (
            "<2 x ptr>",
            "icmp ule T %x, zeroinitializer",
            "icmp eq(x, <ptr null, ptr null>)",
        ),
        ("ptr", "icmp ule T %x, poison", SAME),
        ("i8", "icmp ule T %x, 0", SAME),
        ("i32", "sitofp T 3 to float", "0x4020000000000000"),
        ("i32", "sitofp T 2000 to double", "0x7ff0000000000000"),
    ],
)
def test_null_pointers_and_computed_floats(type_, body, expected):
    mine = import_model(model_of(HEAD + CONSTANTS))["mine"]
    type(mine.DIALECT)("mine")
    function = function_of(type_, body)
    before = result(function)
    apply_patterns(function, mine.PATTERNS * 5)
    assert result(function).lower() == (expected or before)


def test_output_is_clean_and_typed(bits_model, tmp_path):
    assert_clean(emit_python(bits_model), tmp_path)
