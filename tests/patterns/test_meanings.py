"""Meanings: their lowering, their folding, and what is refused."""

import random

import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.passes import Canonicalize, LowerMeanings
from dialectgen.rewrite import Number
from dialectgen.runtime import parse_module
from dialectgen.target import Jit
from tests.patterns.conftest import RULES
from tests.support.commands import dialectgen
from tests.support.dialects import model_of

DECLARATIONS = """
%fixed = type target("bits.fixed", 16, 4)
declare i32 @bits.mean.i32(i32, i32)
declare <2 x i8> @bits.mean.v2i8(<2 x i8>, <2 x i8>)
declare i32 @bits.middle(i32, i32, i32)
declare i32 @bits.scale.i32(i32, i32, i1)
declare { i32, i32 } @bits.divide(i32, i32)
declare double @bits.gain.f64(double, float, i32, i1)
declare i32 @bits.hash(i32)
declare float @bits.halve.f32(float)
declare %fixed @bits.fix.tbits.fixed_16_4t(i16, i32)
declare i16 @bits.raw.i16.tbits.fixed_16_4t(%fixed)
declare %fixed @bits.times.tbits.fixed_16_4t(%fixed, %fixed)
declare %fixed @bits.thrice.tbits.fixed_16_4t(%fixed)
declare %fixed @bits.opaque.tbits.fixed_16_4t(%fixed)
"""
MIXED = """
  %m = call i32 @bits.middle(i32 {a}, i32 {b}, i32 7)
  %s = call i32 @bits.scale.i32(i32 %m, i32 2, i1 true)
  %d = call {{ i32, i32 }} @bits.divide(i32 %s, i32 1000)
  %e = extractvalue {{ i32, i32 }} %d, 1
  %t = trunc i32 %e to i16
  %f = call %fixed @bits.fix.tbits.fixed_16_4t(i16 %t, i32 4)
  %g = call %fixed @bits.thrice.tbits.fixed_16_4t(%fixed %f)
  %h = call %fixed @bits.times.tbits.fixed_16_4t(%fixed %g, %fixed %f)
  %i = call i16 @bits.raw.i16.tbits.fixed_16_4t(%fixed %h)
  %r = zext i16 %i to i32
  ret i32 %r
"""


def mixed(a, b):
    rest = ((a + 7) // 2 + b) // 2 // 4 % 1000
    return (3 * rest * rest >> 4) % 2**16


def module_of(body, result="i32"):
    return parse_module(f"{DECLARATIONS}define {result} @f(i32 %a, i32 %b) {{{body}}}")


def folded(body, result="i32"):
    module = module_of(body, result)
    Canonicalize().run(module)
    return module.get_global("f").blocks[0].terminator.return_value


@pytest.mark.parametrize(("mute", "expected"), [("false", 4.5), ("true", 0.0)])
def test_attributes_are_constants(bits, mute, expected):
    call = f"call double @bits.gain.f64(double 3.0, float 2.5, i32 -3, i1 {mute})"
    assert folded(f"%r = {call}\nret double %r", "double").constant == expected


def test_a_named_op_is_built_once(bits):
    module = module_of("%r = call i32 @bits.hash(i32 %a)\nret i32 %r")
    LowerMeanings().run(module)
    built = module.get_global("f").blocks[0].instructions
    assert [each.opname for each in built] == ["shl", "xor", "lshr", "xor", "ret"]
    once = 99 ^ 99 << 13
    hashed = folded("%r = call i32 @bits.hash(i32 99)\nret i32 %r")
    assert hashed.constant == once ^ once >> 17


def test_lowering_and_folding_give_what_python_does(bits):
    compiled, chance = (
        Jit(module_of(MIXED.format(a="%a", b="%b")))["f"],
        random.Random(1),
    )
    for _ in range(10):
        a, b = chance.getrandbits(31), chance.getrandbits(31)
        assert compiled(a, b) == mixed(a, b)
        value = folded(MIXED.format(a=a, b=b))
        assert isinstance(value, Number) and value.number == mixed(a, b)


def test_a_type_is_represented_through_a_loop_and_a_call(bits):
    module = parse_module(f"""{DECLARATIONS}
        define internal %fixed @step(%fixed %x) {{
          %y = call %fixed @bits.thrice.tbits.fixed_16_4t(%fixed %x)
          ret %fixed %y
        }}
        define i16 @f(i16 %start, i32 %count) {{
        entry:
          %first = call %fixed @bits.fix.tbits.fixed_16_4t(i16 %start, i32 4)
          br label %loop
        loop:
          %x = phi %fixed [%first, %entry], [%next, %loop]
          %left = phi i32 [%count, %entry], [%fewer, %loop]
          %next = call %fixed @step(%fixed %x)
          %fewer = sub i32 %left, 1
          %more = icmp ne i32 %fewer, 0
          br i1 %more, label %loop, label %done
        done:
          %r = call i16 @bits.raw.i16.tbits.fixed_16_4t(%fixed %next)
          ret i16 %r
        }}""")
    LowerMeanings().run(module)
    assert "bitcast" not in str(module) and "@bits" not in str(module).replace('"', "")
    assert Jit(module)["f"](5, 4) == 5 * 3**4


@pytest.mark.parametrize(
    ("type_", "call", "expected"),
    [
        ("float", "@bits.halve.f32(float 3.0)", "0x3ff8000000000000"),
        (
            "<2 x i8>",
            "@bits.mean.v2i8(<2 x i8> <i8 255, i8 2>, <2 x i8> splat (i8 253))",
            "<i8 -2, i8 127>",
        ),
        ("{ i32, i32 }", "@bits.divide(i32 7, i32 2)", "{i32 3, i32 1}"),
        ("{ i32, i32 }", "@bits.divide(i32 7, i32 0)", '%"r"'),
        ("i32", "@bits.mean.i32(i32 %a, i32 3)", '%"r"'),
    ],
)
def test_folding(bits, type_, call, expected):
    value = folded(f"%r = call {type_} {call}\nret {type_} %r", type_)
    assert value.get_reference().lower() == expected


OPAQUE = """
  %f = call %fixed @bits.fix.tbits.fixed_16_4t(i16 1, i32 4)
  %g = call %fixed @bits.opaque.tbits.fixed_16_4t(%fixed %f)
  %r = call i16 @bits.raw.i16.tbits.fixed_16_4t(%fixed %g)
  ret i16 %r
"""


def test_an_op_without_a_meaning_is_not_folded_and_cannot_be_lowered(bits):
    assert isinstance(folded(OPAQUE, "i16"), bits.RawOp)
    with pytest.raises(
        DiagnosticError, match=r"no meaning applies to this bits\.opaque"
    ):
        LowerMeanings().run(module_of(OPAQUE, "i16"))


def test_the_docstring_and_the_reference_say_it(bits, tmp_path):
    assert '(HalveOp $x) = (FMulInst $x, "0.5")' in bits.HalveOp.__doc__
    assert "(Fixed $bits, any) = (IntegerType $bits)" in bits.Fixed.__doc__
    dialectgen("doc", RULES, "-o", tmp_path)
    page = (tmp_path / "bits.md").read_text()
    assert '`(HalveOp $x) = (FMulInst $x, "0.5")`' in page
    assert 'WithFlags<AddInst, ["nsw"]>' in page


OPS = """
include "dialectgen/Instructions.td"
def D : Dialect { let name = "d"; }
class Two<string name, list<Trait> traits = [Memory<[]>]> : Op<D, name, traits> {
  let arguments = (ins I32:$a, I32:$b);
  let results = (outs I32:$result);
}
def A : Two<"a">; def B : Two<"b">; def Impure : Two<"impure", []>;
def T : DialectType<D, "t"> { let typeArguments = (args AttrI32:$bits); }
"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Meaning<(Impure $a, $b), (replace $a)>", "'Impure' is not pure"),
        ("Meaning<(A $a, $b), (Impure $a, $b)>", "'Impure' is not pure"),
        ("Meaning<(A $a, 0), (replace $a)>", "must hold for any operands"),
        ("Meaning<(A $a, $a), (replace $a)>", "each needs its own name"),
        ("Meaning<(AddInst $a, $b), (A $a, $b)>", "LLVM already says"),
        ("Meaning<(A $a, $b), (FAddInst $a, $b)>", "never accepts"),
        (
            "Meaning<(A $a, $b), (B $a, $b)>; def : Meaning<(B $a, $b), (A $b, $a)>",
            "never ends",
        ),
        ("Representation<(IntegerType 8), (I32)>", "only a dialect's type"),
        ("Representation<(T any), (IntegerType any)>", "which one type"),
        ("Representation<(T $n), (T $n)>", "plain LLVM"),
        ("Representation<(T any), (I8)>; def : Representation<(T any), (I32)>", "both"),
    ],
)
def test_refusal(text, message):
    with pytest.raises(DiagnosticError, match=message) as raised:
        model_of(f"{OPS}def : {text};")
    assert raised.value.diagnostics[0].span.line > OPS.count("\n")


@pytest.mark.parametrize("unknown", ["poison", "undef"])
def test_folding_picks_no_number_for_a_frozen_value(bits, unknown):
    body = """%z = freeze i32 {}
    %m = call i32 @bits.mean.i32(i32 %z, i32 %z)
    ret i32 %m"""
    assert not isinstance(folded(body.format(unknown)), Number)
    assert folded(body.format(6)).constant == 6


def test_folding_keeps_to_each_functions_denormal_mode(bits):
    body = "%r = call float @bits.halve.f32(float 0x3800000000000000)  ret float %r"
    module = parse_module(f"""{DECLARATIONS}
    define float @exact() {{ {body} }}
    define float @flushing() "denormal-fp-math"="ieee,preserve-sign" {{ {body} }}""")
    Canonicalize().run(module)
    ends = (module.get_global(n).blocks[0].terminator for n in ("exact", "flushing"))
    assert [each.return_value.constant for each in ends] == [2.0**-128, 0.0]


def test_a_musttail_op_with_two_results_is_lowered(bits):
    body = """%r = musttail call { i32, i32 } @bits.divide(i32 %a, i32 %b)
    ret { i32, i32 } %r"""
    module = module_of(body, "{ i32, i32 }")
    LowerMeanings().run(module)
    assert module.get_global("f").blocks[0].instructions[-2].opname == "insertvalue"
