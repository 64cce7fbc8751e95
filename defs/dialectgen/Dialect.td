// The whole definition language: the core vocabulary and dialectgen's additions to it.

#ifndef DIALECTGEN_DIALECT_TD
#define DIALECTGEN_DIALECT_TD

include "llvm-dialects/Dialect/Dialect.td"
include "dialectgen/Lints.td"
include "dialectgen/Metadata.td"
include "dialectgen/Passes.td"
include "dialectgen/Patterns.td"
include "dialectgen/Supplement.td"

//===-- Callee names --------------------------------------------------------------===//

// On a Dialect or an Op: name and declare callees as LLVM does its intrinsics, with
// fixed parameters and a `.type` suffix for each result or operand, in that order,
// whose type does not follow from those before it.
class IntrinsicNames;

// On an Op: the same, with the results and operands that give a suffix spelt out.
class OverloadedOn<list<string> names> : IntrinsicNames { list<string> overloads = names; }

//===-- Attributes ----------------------------------------------------------------===//

// Any integer attribute takes constraints: `(AttrI32 (between 0, 3)):$tile`.

class SignedAttr<int width> : IntegerAttr<"int" # width # "_t">;
foreach width = [8, 16, 32, 64] in {
  def AttrSI # width : SignedAttr<width>;
  def : AttrLlvmType<!cast<Attr>("AttrSI" # width), !cast<Type>("I" # width)>;
}

// An attribute that is one of `cases`; in Python, an IntEnum with the record's name.
class Enum<list<EnumCase> cases_, int width_ = 32> : Attr<""> {
  list<EnumCase> cases = cases_;
  int width = width_;
  string summary = ?;
}

// An attribute that is any union of `cases`; in Python, an IntFlag.
class FlagEnum<list<EnumCase> cases_, int width_ = 32> : Enum<cases_, width_>;

// `(default AttrI32, 4):$rounds` lets a builder's caller leave the attribute out.
def default;

//===-- Constraints ---------------------------------------------------------------===//

// `(not c)` holds where `c` does not. It captures nothing.
def not;

// `(cond test, then, test, then, ..., otherwise)` requires the `then` of the first test
// that holds, or else `otherwise`; without one, some test must hold. What a test
// captures is known in its `then`, and what every branch captures is known everywhere.
def cond;

// `(where c)` puts a constraint with all its arguments written, as in a `verifier`
// list, in any position: `(cond (where (eq $wide, 1)), I64, I32):$result`.
def where;

// On a TgPredicate: variables that its body may use besides its parameters.
class Locals<list<string> names> { list<string> locals = names; }

// On a predicate: how documentation says it, with `$parameter` for each argument.
class Described<string words_> { string words = words_; }

// A predicate that the generator knows by name.
class NativePredicate<dag arguments_> : Predicate { let arguments = arguments_; }

// Numbers: `(IntegerType (mul $bits, 2))`. A sum, a difference or a product can also be
// solved for one of its parts. `div` holds only if it leaves no remainder.
foreach operation = ["add", "sub", "mul", "div"] in
  def operation : NativePredicate<(args AttrI64:$self, AttrI64:$lhs, AttrI64:$rhs)>;

// The width of an integer or floating-point type.
def BitWidthOf : NativePredicate<(args AttrI32:$self, type:$scalar)>;

// Both ends are included.
def between : TgPredicate<(args AttrI64:$self, AttrI64:$low, AttrI64:$high),
                          (and (ge $self, $low), (le $self, $high))>;

//===-- Types ---------------------------------------------------------------------===//

class NativeType<dag parameters> : NativePredicate<!con((args type:$self), parameters)>, Type;

def BF16 : SpecialBuiltinType<"BFloat">;
def I128 : TgConstant<(IntegerType 128)>, Type;

// `<vscale x num_elements x element_type>`.
def ScalableVectorType : NativeType<(args type:$element_type, AttrI32:$num_elements)>;

// A fixed vector if `scalable` is 0, and a scalable one if it is 1.
def VectorType : NativeType<(args type:$element_type, AttrI32:$num_elements, AttrI1:$scalable)>;

// A literal struct, with a constraint for each member: `(StructType I32, $t)`.
def StructType : NativeType<(args varargs:$members)>;

// A `target(...)` type that no dialect defines, such as `TargetType<"aarch64.svcount">`.
class TargetType<string name_, dag parameters = (args)> : NativeType<parameters> {
  string targetName = name_;
}

def AnyFloat : NativeType<(args)>;

def ScalarOrVector : TgPredicate<(args type:$self, type:$scalar_type),
                                 (cond (VectorType $self, any, any, any),
                                       (VectorType $self, $scalar_type, any, any),
                                       (eq $self, $scalar_type))>;

#endif
