"""The ops that the pattern tests rewrite."""

OPS = """
def Calc : Dialect { let name = "calc"; }
def Up : EnumCase<"Up", 0>;
def Down : EnumCase<"Down", 1>;
def Rounding : Enum<[Up, Down]>;
def Red : EnumCase<"Red", 0>;
def Colour : Enum<[Red]>;
class Calculation<string name, dag operands, dag values, list<dag> effects = []>
    : Op<Calc, name, [Memory<effects>, WillReturn]> {
  let arguments = operands;
  let results = values;
}
def NegOp : Calculation<"neg", (ins value:$x), (outs (eq $x):$result)>;
def AddOp : Calculation<"add", (ins value:$a, (eq $a):$b), (outs (eq $a):$result)>;
def ShiftOp : Calculation<"shift",
    (ins (IntegerType $bits):$x, (AttrI32 (lt $bits)):$by, (default Rounding, Up):$rounding),
    (outs (eq $x):$result)>;
def WidenOp : Calculation<"widen", (ins (IntegerType $bits):$x),
                          (outs (IntegerType (mul $bits, 2)):$result)>;
def RootOp : Calculation<"root", (ins F32:$x, AttrI1:$fast), (outs F32:$result)>;
def PaintOp : Calculation<"paint", (ins I32:$x, Colour:$colour), (outs I32:$result)>;
let defaultBuilderHasExplicitResultType = 1 in
def CastOp : Calculation<"cast", (ins value:$x), (outs value:$result)>;
def SizeOp : Calculation<"size", (ins type:$of), (outs I32:$result)>;
def SwapOp : Calculation<"swap", (ins value:$a, value:$b), (outs (eq $b):$x, (eq $a):$y)>;
def ReadOp : Calculation<"read", (ins Ptr:$from, AttrI1:$negated), (outs I32:$result), [(read)]>;
def LogOp : Calculation<"log", (ins ImmutableStringAttr:$text, varargs:$values), (outs), [(write)]>;
def SumOp : Calculation<"sum", (ins varargs:$values), (outs I32:$result)>;
"""

PATTERNS = """
def : Pat<(NegOp (NegOp $x)), (replace $x)>;
def : Pat<(AddOp $x, (constant any, 0)), (replace $x)>;
def : Pat<(AddOp (constant $t, $a), (constant any, $b)), (replace (constant $t, (add $a, $b)))>;
def Double : Pat<(AddOp $x, $x), (ShiftOp $x, 1)> { let summary = "x + x is a shift"; }
def MergeShifts : Pat<(ShiftOp (ShiftOp $x, $a, $r), $b, $r), (ShiftOp $x, (add $a, $b), $r)>;
def Factor : Pat<(AddOp (NegOp:$left $a), (NegOp $b):$right), (NegOp (AddOp $a, $b)),
                 [(OneUse $left), (OneUse $right)]>;
def : Pat<(CastOp $x), (replace $x)>;
def : Pat<(CastOp:$all (WidenOp $x)), (CastOp $all, $x)>;
def : Pat<(SizeOp (FixedVectorType $element, $count)),
          (replace (constant I32, (mul $count, (BitWidthOf $element))))>;
def : Pat<(SwapOp (NegOp $a), $b), (replace $b, (NegOp $a))>;
def : Pat<(LogOp "debug", $values), (replace)>;
def : Pat<(LogOp "old", $values), (LogOp "new", (constant I8, 255), $values)>;
def : Pat<(AddOp (SumOp $values), (NegOp (SumOp $values))), (replace (constant I32, 0))>;
def : Pat<(NegOp (ReadOp:$read $p, $negated)), (instead $read, (ReadOp $p, (sub 1, $negated)))>;
multiclass Rounded<int width, EnumCase rounding> {
  def : Pat<(WidenOp (ShiftOp (IntegerType width):$x, 0, rounding)), (WidenOp $x)>;
}
defm : Rounded<8, Up>;
defm : Rounded<16, Down>;
def Choose : Pat<(PaintOp (ShiftOp $x, $by, $rounding), Red),
                 (ShiftOp $x, (cond (where (gt $by, 8)), 8, (where (lt $by, 2)), 2, (eq $by)),
                          (sub 1, $rounding))>;
def APatternWhoseNameIsLongEnoughThatItsHeaderCannotFitOnOneLineOfOutput
    : Pat<(RootOp (RootOp:$the_inner_root_which_has_a_very_long_name_too_indeed
                       $an_operand_with_a_name_that_goes_on_and_on_and_on, $op), $op),
          (RootOp (AddOp $the_inner_root_which_has_a_very_long_name_too_indeed,
                         $an_operand_with_a_name_that_goes_on_and_on_and_on), $op)>;
let canonical = 0 in
def Hurry : Pat<(RootOp $l, 0), (RootOp $l, 1)>;
"""

# Its patterns match and build ops of both dialects, which share an enum.
OTHER = """
include "calc.td"
def Second : Dialect { let name = "other.dialect"; }
def HalveOp : Op<Second, "halve", [Memory<[]>, WillReturn]> {
  let arguments = (ins I32:$x, Rounding:$rounding);
  let results = (outs I32:$result);
}
def : Pat<(ShiftOp (HalveOp $x, $rounding), 1, $rounding), (replace $x)>;
def : Pat<(HalveOp (NegOp $x), $rounding), (NegOp (ShiftOp $x, 31, $rounding))>;
"""
