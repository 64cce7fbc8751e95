"""A wrong pattern is refused at generation time, at the part that is wrong."""

import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.model.load import load_model
from tests.patterns.dialects import OPS
from tests.support.dialects import PRELUDE, model_of

# `^` stands where the caret must be.
CASES = """
(NegOp $value), (replace ^$valeu)                     | no '$valeu' (did you mean 'value'
(NegOp $x), (ShiftOp $x, (add ^$n, 1))                | no '$n'
(NegOp $x), (replace $x), [(OneUse ^$y)]              | no '$y'
(NegOp $x), (replace $x), [(IntegerType ^$y, 8)]      | '$y' is not an operand
^(NegOp $x, $y), (replace $x)                         | 'NegOp' takes 1 operand (x), not 2
(NegOp ^(ShiftOp $x, $by)), (replace $x)              | takes 3 operands (x, by, rounding), not 2
(NegOp $x), ^(AddOp $x)                               | takes 2 operands (a, b), not 1
(NegOp $x), ^(NegOp $x, $x)                           | takes 1 operand (x), not 2
(NegOp $x), ^(CastOp $x)                              | (result_type, x), not 1
(NegOp $x), ^(replace $x, $x)                         | 'NegOp' has 1 result, not 2
(NegOp $x), ^(replace)                                | 'NegOp' has 1 result, not 0
^(I32 $x), (replace $x)                               | 'I32' is none
(NegOp $x), ^(I32 $x)                                 | a result is an op
(NegOp ^NegOp), (replace (constant I32, 0))           | an op needs its operands
(NegOp $x), (NegOp ^I32)                              | needs a value, and 'I32' is none
(ShiftOp $x, ^$x, any), (replace $x)                  | '$x' is a number here
(NegOp $x), (ShiftOp $x, ^$x)                         | needs a number, but '$x' is a value
(ShiftOp $x, $by, any), (ShiftOp $x, 1, ^$by)         | needs a case of Rounding
(PaintOp $x, $c), (ShiftOp $x, 1, ^$c)                | '$c' is a case of Colour
(ShiftOp $x, any, ^Red), (replace $x)                 | 'Red' is not a case of Rounding
(NegOp $x), (ShiftOp $x, 1, ^Red)                     | 'Red' is not a case of Rounding
(ShiftOp $x, any, ^2), (replace $x)                   | '$rounding' cannot be 2
(ShiftOp $x, ^(NegOp $y), any), (replace $x)          | '$by' is a number, not an op
(ShiftOp $x, ^(constant I32, 1), any), (replace $x)   | leave out `constant`
(NegOp ^(SwapOp $a, $b)), (replace $a)                | 'SwapOp' has 2 results
(NegOp $x), (NegOp ^(LogOp "a"))                      | 'LogOp' has no results
(LogOp ^3, $values), (replace)                        | a string, which cannot be 3
(SumOp $values), (NegOp ^$values)                     | '$values' is any number of values
(NegOp:$n $x), (NegOp ^$n)                            | '$n' is the op that is replaced
(NegOp $x), ^(NegOp:$n $x)                            | nothing uses the name '$n'
(NegOp $x), (replace ^I32:$x)                         | takes no constraint
(NegOp $x), (ShiftOp $x, ^(lt 4))                     | which one type or number
(NegOp $x), (replace ^(constant I32))                 | write `(constant type, number)`
(RootOp $x, any), (replace ^(constant F32, 1))        | must be an integer
(NegOp $x), ^(instead $x, (NegOp $x))                 | must name an op
(AddOp (NegOp:$n $a), $b), (instead $n, (NegOp ^$b))  | '$b' may not exist yet
(WidenOp I8:$x), (replace ^$x)                        | never has the type of the 'WidenOp'
(WidenOp $x), (replace ^$x)                           | never has the type of the 'WidenOp'
(RootOp $x, any), ^(SizeOp $x)                        | never has the type of the 'RootOp'
(NegOp I32:$x), ^(LogOp "a", $x)                      | never has the type
(SwapOp I32:$a, F32:$b), (replace ^$a, $b)            | never has the type of the 'SwapOp'
(RootOp $x, any), (NegOp (WidenOp ^$x))               | 'WidenOp' never accepts this as '$x'
(NegOp I8:$x), (ShiftOp $x, ^8)                       | 'ShiftOp' never accepts this as '$by'
(NegOp I8:$x), (ShiftOp $x, ^(sub 1, 2))              | never in the range of '$by'
"""


def refusals(text):
    with pytest.raises(DiagnosticError) as raised:
        model_of(OPS + text)
    return raised.value.diagnostics


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_refusal(case):
    pattern, message = (part.strip() for part in case.split("|"))
    line = f"def : Pat<{pattern}>;"
    (found,) = refusals(line.replace("^", ""))
    assert message in str(found)
    assert (found.span.line, found.span.column) == (
        OPS.count("\n") + 1,
        line.index("^") + 1,
    )


def test_a_wrong_type_comes_with_an_example():
    (found,) = refusals("def : Pat<(WidenOp I8:$x), (replace $x)>;")
    assert found.notes[0].message == "for example, it is i8 for i16"


def test_each_wrong_pattern_is_reported():
    wrong = "def : Pat<(NegOp $x), (replace $y)>;\n"
    assert len(refusals(wrong * 3)) == 3


def test_a_pattern_on_a_broken_op_adds_no_second_error():
    (found,) = refusals("""
        def BadOp : Calculation<"bad", (ins I32:$x), (outs value:$result)>;
        def : Pat<(BadOp $x), (replace $x)>;
    """)
    assert "does not follow from the operands" in found.message


def test_functions_cannot_share_a_name():
    (found,) = refusals("""
        def NoNeg : Pat<(NegOp $x), (replace $x)>;
        def no_neg : Pat<(NegOp $x), (replace $x)>;
    """)
    assert "Python name 'no_neg'" in found.message


def test_depth_has_a_limit():
    (found,) = refusals(f"def : Pat<{'(NegOp ' * 200}$x{')' * 200}, (replace $x)>;")
    assert "deeper than the limit" in found.message


def test_moving_a_read_is_a_warning():
    model = model_of(OPS + "def : Pat<(NegOp (ReadOp $p, 0)), (ReadOp $p, 1)>;")
    (warning,) = model.warnings
    assert "`instead`" in warning.hint


def test_a_pattern_cannot_add_to_an_included_dialect(tmp_path):
    (tmp_path / "calc.td").write_text(PRELUDE + OPS)
    root = tmp_path / "mine.td"
    text = 'include "calc.td"\ndef : Pat<(NegOp (NegOp $x)), (replace $x)>;\n'
    root.write_text(text)
    counts = {each.name: len(each.patterns) for each in load_model([root]).dialects}
    assert counts == {"calc": 0, "mine": 1}
    root.write_text(text + 'def Mine : Dialect { let name = "named"; }')
    counts = {each.name: len(each.patterns) for each in load_model([root]).dialects}
    assert counts == {"calc": 0, "named": 1}
    (clash := tmp_path / "Calc.inc").write_text(text)
    with pytest.raises(DiagnosticError, match="module named after their file"):
        load_model([clash])
