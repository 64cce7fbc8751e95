def D : Dialect { let name = "d"; }
class O<dag in_, dag out_ = (outs), list<dag> checks = []> : Op<D, NAME, []> {
  let arguments = in_;
  let results = out_;
  let verifier = checks;
}

// --- arguments with the wrong operator
def A : O<(outs I32:$a)>;  // error: 'arguments' must be `(ins ...)`, not `(outs ...)`

// --- results with the wrong operator
def A : O<(ins), (ins I32:$a)>;  // error: 'results' must be `(outs ...)`

// --- results unset
def A : Op<D, "a", []> { let arguments = (ins); }  // error: 'A' does not set 'results'

// --- arguments unset
def A : Op<D, "a", []> { let results = (outs); }  // error: 'A' does not set 'arguments'

// --- unnamed operand
def A : O<(ins I32)>;  // error: this operand needs a name

// --- name without a type
def A : O<(ins $a)>;  // error: operand '$a' has no type // hint: value:$a

// --- a name twice
def A : O<(ins I32:$a,  // note: first given here
               I32:$a)>;  // error: the name '$a' is given twice

// --- an operand and a result of one name
def A : O<(ins I32:$a), (outs I32:$a)>;  // error: given twice

// --- names that meet in Python
def A : O<(ins I32:$rowMask,  // note: '$rowMask' is here
               I32:$row_mask)>;  // error: both have the Python name 'row_mask'

// --- an operand after varargs
def A : O<(ins varargs:$rest, I32:$a)>;  // error: no operand can follow varargs

// --- varargs twice
def A : O<(ins varargs:$a, varargs:$b)>;  // error: no operand can follow varargs

// --- type as a result
def A : O<(ins), (outs type:$t)>;  // error: a result is a `value` or a constraint on its type

// --- attribute as a result
def A : O<(ins), (outs AttrI32:$t)>;  // error: not 'AttrI32'

// --- result that cannot be deduced
def A : O<(ins I32:$a),
          (outs (FixedVectorType F32, $n):$r)>;  // error: result '$r' does not follow // note: nothing determines '$n' // hint: defaultBuilderHasExplicitResultType

// --- result behind an or
def A : O<(ins), (outs (or I32):$r)>;  // error: does not follow // note: `or` captures nothing

// --- mnemonic twice
def A : Op<D, "zero", []> { let arguments = (ins); let results = (outs); }  // note: 'A' is here
def B : Op<D, "zero", []> { let arguments = (ins); let results = (outs); }  // error: both have the mnemonic 'zero'

// --- mnemonics that meet in Python
def A : Op<D, "a.b", []> { let arguments = (ins); let results = (outs); }
def B : Op<D, "a_b", []> { let arguments = (ins); let results = (outs); }  // error: builder method 'a_b'

// --- bad mnemonic
def A : Op<D, "a b", []> { let arguments = (ins); let results = (outs); }  // error: not a valid mnemonic

// --- anonymous op
def : Op<D, "a", []> { let arguments = (ins); let results = (outs); }  // error: needs a name

// --- no dialect
def A : Op<?, "a", []> { let arguments = (ins); let results = (outs); }  // error: belongs to no dialect

// --- dialect without a name
def E : Dialect;  // error: name

// --- two dialects of one name
def E : Dialect { let name = "d"; }  // error: two dialects are named 'd'

// --- two dialects in one module
def E : Dialect { let name = "e"; let pythonModule = "d"; }  // error: both have the module 'd'

// --- module outside the folder
def E : Dialect { let name = "e"; let pythonModule = "../e"; }  // error: not the name of a Python module

// --- superclass not first
def C : OpClass<D> { let arguments = (ins I32:$c); }
let superclass = C in def A : O<(ins I32:$a, C)>;  // error: must come first

// --- superclass left out
def C : OpClass<D> { let arguments = (ins I32:$c); }
let superclass = C in def A : O<(ins I32:$a)>;  // error: must come first

// --- superclass not set
def C : OpClass<D> { let arguments = (ins I32:$c); }
def A : O<(ins C)>;  // error: 'C' is not the superclass

// --- operand after a variadic superclass
def C : OpClass<D> { let arguments = (ins varargs:$c); }  // note: the varargs are here
let superclass = C in def A : O<(ins C, I32:$a)>;  // error: no operand can follow varargs

// --- superclass that is no OpClass
def C : OpClassBase;
let superclass = C in def A : O<(ins C)>;  // error: 'C' is not an OpClass

// --- superclass cycle
def C : OpClass<D> { let superclass = C; let arguments = (ins C); }  // error: derives from itself

// --- superclass of another dialect
def E : Dialect { let name = "e"; }
def C : OpClass<E> { let arguments = (ins); }
let superclass = C in def A : O<(ins C)>;  // error: belongs to another dialect

// --- a broken class is reported once
def C : OpClass<D> { let arguments = (ins $c); }  // error: has no type
let superclass = C in { def A : O<(ins C)>; def B : O<(ins C)>; }

// --- independent errors in one run
def A : O<(ins I32,  // error: needs a name
               $b)>;  // error: has no type
def B : O<(ins (IntegerType 1, 2):$a,  // error: takes 1 argument
               (IntegerType F32):$b)>;  // error: needs a number

// --- the defm that led there
multiclass M<int width> { def Op : O<(ins (IntegerType width):$a)>; }  // error: nothing can satisfy
defm Good : M<8>;
defm Bad : M<0>;  // note: 'BadOp' comes from this defm

// --- overload of nothing
def A : O<(ins value:$data)>, OverloadedOn<["date"]>;  // error: names 'date' // hint: 'data'

// --- an operand hides its op's class
def zero : O<(ins I32:$zero)>;  // error: same Python name as a class

// --- one callee in two dialects
def Inner : Dialect { let name = "d.a"; }
let arguments = (ins), results = (outs) in {
  def A : Op<D, "a.b", []>;  // note: 'A' is here
  def B : Op<Inner, "b", []>;  // error: both have the callee 'd.a.b'
}

// --- a misspelt variable of two letters
def A : O<(ins value:$y), (outs (eq $yy):$r)>;  // error: '$yy' is not an operand // hint: 'y'
