def D : Dialect { let name = "d"; }
class O<dag in_, dag out_ = (outs), list<dag> checks = []> : Op<D, NAME, []> {
  let arguments = in_;
  let results = out_;
  let verifier = checks;
}

// --- not a predicate
def A : O<(ins NoUnwind:$a)>;  // error: 'NoUnwind' is not a predicate

// --- a string
def A : O<(ins "i32":$a)>;  // error: '"i32"' is not a predicate

// --- too few arguments
def A : O<(ins (FixedVectorType F32):$a)>;  // error: takes 2 arguments here (element_type, num_elements), not 1

// --- position left out in the verifier
def A : O<(ins value:$a), (outs), [(IntegerType 32)]>;  // error: takes 2 arguments here (self, num_bits)

// --- bare predicate without a position
def A : O<(ins value:$a), (outs), [(and I32)]>;  // error: 'I32' has nothing here to constrain

// --- bare predicate that cannot be checked
def A : O<(ins (IntegerType le):$a)>;  // error: cannot be checked

// --- named operand of or
def A : O<(ins (or I32:$x, F32):$a)>;  // error: cannot be or carry a name

// --- missing operand of and
def A : O<(ins (and $x, F32):$a)>;  // error: cannot be or carry a name // hint: (eq $x)

// --- empty or
def A : O<(ins (or):$a)>;  // error: `or` needs an operand

// --- not with two operands
def A : O<(ins (not I32, F32):$a)>;  // error: `not` takes one operand

// --- type as an operand of a predicate
def A : O<(ins (FixedVectorType type, 4):$a)>;  // error: 'type' is not a predicate // hint: write `any`

// --- attribute inside and
def A : O<(ins (and AttrI32, (le 3)):$a)>;  // error: not a predicate // hint: (AttrI32 constraint)

// --- a variable only inside or
def A : O<(ins (or (IntegerType $w), F32):$a)>;  // error: `or` captures nothing, and nothing else determines '$w'

// --- recursive predicate
def P : TgPredicate<(args type:$self), (P $self)>;  // error: defined in terms of itself
def A : O<(ins P:$a)>;  // note: 'P' is used here

// --- predicate without a meaning
def P : Predicate { let arguments = (args type:$self); }  // error: defined in exactly one way
def A : O<(ins P:$a)>;

// --- predicate with two meanings
def P : TgPredicate<(args type:$self), (I32 $self)>, CppPredicateMixin;  // error: exactly one way
def A : O<(ins P:$a)>;

// --- parameters with the wrong operator
def P : TgPredicate<(ins type:$self), (I32 $self)>;  // error: must be `(args ...)`
def A : O<(ins P:$a)>;

// --- no parameters
def P : TgPredicate<(args), (I32 I32)>;  // error: needs at least one parameter
def A : O<(ins P:$a)>;

// --- a value as a parameter
def P : TgPredicate<(args value:$self), (I32 $self)>;  // error: not 'value'
def A : O<(ins P:$a)>;

// --- body names a stranger
def P : TgPredicate<(args type:$self), (I32 $slef)>;  // error: '$slef' is not a parameter of 'P' // hint: 'self'
def A : O<(ins P:$a)>;

// --- a broken predicate that no op uses
def P : TgPredicate<(args type:$self), (IntegerType $self, $bits)>;  // error: '$bits' is not a parameter

// --- captures that do not match
def P : BuiltinType {
  let arguments = (args type:$self, type:$a, type:$b);
  let capture = ["x"];  // error: 'capture' must be empty
}
def A : O<(ins P:$a)>;

// --- misspelt in eq
def A : O<(ins value:$matrix), (outs (eq $matirx):$r)>;  // error: '$matirx' is not an operand // hint: 'matrix'

// --- misspelt in the verifier
def A : O<(ins (IntegerType $width):$a), (outs),
          [(le $widht, 32)]>;  // error: '$widht' // hint: 'width'

// --- misspelt in a part in the verifier
def A : O<(ins value:$vector, value:$element), (outs),
          [(FixedVectorType $vector, $elemnt, any)]>;  // error: '$elemnt' // hint: 'element'

// --- a number for a type
def A : O<(ins (FixedVectorType 4, F32):$a)>;  // error: '$element_type' of 'FixedVectorType' needs a type, but 4 is a number

// --- a type compared
def A : O<(ins value:$a, value:$b), (outs), [(le $a, $b)]>;  // error: needs a number, but '$a' is a type

// --- an attribute as a type
def A : O<(ins AttrI32:$n, (eq $n):$a)>;  // error: can never be equal

// --- a capture of two sorts
def A : O<(ins (IntegerType $x):$a,
               (FixedVectorType $x, 4):$b)>;  // error: needs a type, but '$x' is a number

// --- a number on a value
def A : O<(ins 32:$a)>;  // error: can never be equal

// --- two types at once
def A : O<(ins (and I32, F32):$a)>;  // error: nothing can satisfy

// --- two types, far apart
def A : O<(ins I32:$a,  // note: together with this
               value:$b), (outs),
          [(F32 $b),
           (eq $a, $b)]>;  // error: nothing can satisfy

// --- disjoint alternatives
def A : O<(ins (and (or I8, I16), (or F16, F32)):$a)>;  // error: nothing can satisfy

// --- an empty range
def A : O<(ins (AttrI32 (ge 5), (le 3)):$a)>;  // error: nothing can satisfy

// --- outside the attribute's width
def A : O<(ins (AttrI8 (gt 255)):$a)>;  // error: nothing can satisfy

// --- less and more
def A : O<(ins (IntegerType $x):$a, (IntegerType $y):$b), (outs),
          [(lt $x, $y),
           (gt $x, $y)]>;  // error: nothing can satisfy

// --- a thing and its negation
def A : O<(ins (and AnyFloat, (not AnyFloat)):$a)>;  // error: nothing can satisfy

// --- a type within itself
def A : O<(ins (ArrayType $a, 2):$a)>;  // error: nothing can satisfy

// --- a vector of vectors
def A : O<(ins (FixedVectorType (FixedVectorType F32, 2), 2):$a)>;  // error: nothing can satisfy

// --- a vector of no lanes
def A : O<(ins), (outs (FixedVectorType F32, 0):$r)>;  // error: nothing can satisfy

// --- a void operand
def A : O<(ins VoidTy:$a)>;  // error: nothing can satisfy

// --- C++ that we cannot read
def P : BuiltinType {  // warning: the C++ of 'P' cannot be translated // hint: ReplacePredicate
  let arguments = (args type:$self);
  let check = "isFancy($self)";
}
def A : O<(ins P:$a)>;

// --- not a Python function
def P : PythonPredicate<(args type:$self), "import os; x.y">;  // error: does not name a Python function
def A : O<(ins P:$a)>;

// --- predicates that expand without end
def P0 : TgPredicate<(args type:$self), (I32 $self)>;
foreach n = 1...20 in def P#n : TgPredicate<(args type:$self),
    !dag(and, !listsplat((!cast<Predicate>("P" # !sub(n, 1)) $self), 2), ?)>;  // error: limit
def A : O<(ins P20:$a)>;  // note: 'P20' is used here

// --- a division by zero
def A : O<(ins (IntegerType $n):$a), (outs (IntegerType (div $n, 0)):$r)>;  // error: nothing can satisfy
