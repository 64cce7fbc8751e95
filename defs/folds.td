// What `canonicalize` does to LLVM's own instructions, so that a dialect's patterns see constants.

#ifndef FOLDS_TD
#define FOLDS_TD

include "dialectgen/Instructions.td"

def Folds : Dialect {
  let name = "dialectgen.folds";
  let pythonModule = "folds";
  let summary = "the folds of `canonicalize` on LLVM's integer instructions";
}

// A matched `i1` is 0 or 1, though its 1 is -1 as a signed number.
defvar HalfRange = (TwoToThe (sub (LaneWidthOf $of), 1));
def SignedOf : TgPredicate<(args AttrI64:$self, AttrI64:$number, type:$of),
                           (sub $self, (UnsignedOf (add $number, HalfRange), $of), HalfRange)>;

// Printing a wider number takes time that grows with the square of its width.
def Printable : TgPredicate<(args type:$self), (IntegerType $self, (le 2048))>;

// `canonicalize` names these itself, since they come after every dialect's.
let canonical = 0 in {
  //===-- Constants -----------------------------------------------------------------===//

  class Evaluation<InstructionOperator instruction, Predicate operation>
      : Pat<(instruction (constant Printable, $a), (constant any, $b)),
            (replace (operation $a, $b))> {
    let summary = "an overflow's poison may become any number, so the flags do not matter";
  }

  def EvaluateAdd : Evaluation<AddInst, add>;
  def EvaluateSub : Evaluation<SubInst, sub>;
  def EvaluateMul : Evaluation<MulInst, mul>;
  def EvaluateAnd : Evaluation<AndInst, BitsAnd>;
  def EvaluateOr : Evaluation<OrInst, BitsOr>;
  def EvaluateXor : Evaluation<XorInst, BitsXor>;

  // A shift that is too far and a division by zero stay.
  class ShiftEvaluation<InstructionOperator instruction, dag result>
      : Pat<(instruction (constant Printable, $a):$lhs, (constant any, $b)), (replace result),
            [(lt $b, (LaneWidthOf $lhs))]> {
    let summary = "a constant that is shifted by a constant is a constant";
  }

  def EvaluateShl : ShiftEvaluation<ShlInst, (ShiftedLeft $a, $b)>;
  def EvaluateLShr : ShiftEvaluation<LShrInst, (ShiftedRight (UnsignedOf $a, $lhs), $b)>;
  def EvaluateAShr : ShiftEvaluation<AShrInst, (ShiftedRight $a, $b)>;

  class UnsignedEvaluation<InstructionOperator instruction, Predicate operation>
      : Pat<(instruction (constant Printable, $a):$lhs, (constant any, $b)),
            (replace (operation (UnsignedOf $a, $lhs), (UnsignedOf $b, $lhs)))> {
    let summary = "the unsigned division of constants is a constant";
  }

  def EvaluateUDiv : UnsignedEvaluation<UDivInst, QuotientOf>;
  def EvaluateURem : UnsignedEvaluation<URemInst, RemainderOf>;
  def EvaluateSDiv : Evaluation<SDivInst, QuotientOf>;
  def EvaluateSRem : Evaluation<SRemInst, RemainderOf>;

  class Conversion<InstructionOperator cast, Predicate read>
      : Pat<(cast (constant Printable:$from, $a)), (replace (read $a, $from))> {
    let summary = "the cast of a constant is a constant";
  }

  def EvaluateTrunc : Conversion<TruncInst, UnsignedOf>;
  def EvaluateZext : Conversion<ZExtInst, UnsignedOf>;
  def EvaluateSext : Conversion<SExtInst, SignedOf>;

  class Verdict<string predicate, dag holds>
      : Pat<(ICmpInst predicate, (constant Printable, $a):$lhs, (constant any, $b)),
            (replace (constant I1, (cond (where holds), 1, 0)))> {
    let summary = "the comparison of two constants is a constant";
  }

  multiclass Orders<string sign, Predicate read> {
    foreach order = [["Lt", "lt"], ["Le", "le"], ["Gt", "gt"], ["Ge", "ge"]] in
      def NAME # order[0]
          : Verdict<sign # order[1], (!cast<Predicate>(order[1]) (read $a, $lhs), (read $b, $lhs))>;
  }

  def EvaluateEq : Verdict<"eq", (eq $a, $b)>;
  def EvaluateNe : Verdict<"ne", (not (eq $a, $b))>;
  defm EvaluateUnsigned : Orders<"u", UnsignedOf>;
  defm EvaluateSigned : Orders<"s", SignedOf>;

  let summary = "a constant condition has chosen" in {
    def SelectTrue : Pat<(SelectInst 1, $x, any), (replace $x)>;
    def SelectFalse : Pat<(SelectInst 0, any, $x), (replace $x)>;
  }

  //===-- Identities ----------------------------------------------------------------===//

  class Identity<InstructionOperator instruction, int neutral>
      : Pat<(instruction $x, neutral), (replace $x)> {
    let summary = "an operation with its neutral element does nothing";
  }

  foreach name = ["Add", "Sub", "Or", "Xor", "Shl", "LShr", "AShr"] in
    def name # "Zero" : Identity<!cast<InstructionOperator>(name # "Inst"), 0>;
  def MulOne : Identity<MulInst, 1>;
  def UDivOne : Identity<UDivInst, 1>;

  let summary = "zero absorbs the other operand" in {
    def MulZero : Pat<(MulInst any, 0:$zero), (replace $zero)>;
    def AndZero : Pat<(AndInst any, 0:$zero), (replace $zero)>;
  }

  let summary = "truncating to the first type undoes an extension" in {
    def TruncZext : Pat<(TruncInst (ZExtInst $x)), (replace $x)>;
    def TruncSext : Pat<(TruncInst (SExtInst $x)), (replace $x)>;
  }

  def SelectSame : Pat<(SelectInst any, $x, $x), (replace $x)> {
    let summary = "there is nothing to choose between";
  }
}

#endif
