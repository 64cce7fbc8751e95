def D : Dialect { let name = "d"; }
class O<dag in_, dag out_ = (outs), list<dag> checks = []> : Op<D, NAME, []> {
  let arguments = in_;
  let results = out_;
  let verifier = checks;
}

// --- attribute without an IR type
def X : IntegerAttr<"int">;  // error: 'X' has no type in IR // hint: AttrLlvmType
def A : O<(ins X:$a)>;
def B : O<(ins X:$a)>;

// --- attribute of no one type
def X : IntegerAttr<"int">;
def : AttrLlvmType<X, IntegerType>;  // error: not one fixed type
def A : O<(ins X:$a)>;

// --- attribute that is no integer
def X : Attr<"float">;  // warning: only C++ can convert
def : AttrLlvmType<X, F32>;
def A : O<(ins X:$a)>;

// --- enum without cases
def X : Enum<[]>;  // error: has no cases
def A : O<(ins X:$a)>;

// --- enum case too large
def X : Enum<[EnumCase<"Big", 256>], 8>;  // error: must be from 0 to 255
def A : O<(ins X:$a)>;

// --- enum cases of one name
def X : Enum<[EnumCase<"A", 0>, EnumCase<"A", 1>]>;  // error: both have the Python name 'A'
def A : O<(ins X:$a)>;

// --- case of another enum
def Red : EnumCase<"Red", 0>;
def X : Enum<[EnumCase<"Up", 0>]>;
def A : O<(ins (X Red):$a)>;  // error: 'Red' is not a case of X

// --- default out of range
def A : O<(ins (default AttrI8, 256):$a)>;  // error: '$a' cannot be 256

// --- default against the constraints
def A : O<(ins (default (AttrI8 (le 3)), 4):$a)>;  // error: default of '$a' breaks the constraints

// --- default of a value
def A : O<(ins (default I32, 4):$a)>;  // error: only an attribute can have a default

// --- type parameter that is a value
def T : DialectType<D, "t"> { let typeArguments = (args value:$v); }  // error: not 'value'

// --- type without parameters set
def T : DialectType<D, "t"> { let arguments = (args type:$self); }  // error: does not set 'typeArguments'

// --- type whose first parameter is not a type
def T : DialectType<D, "t"> {
  let typeArguments = (args);
  let arguments = (args AttrI32:$self);  // error: must be a plain `type`
}

// --- type with a string
def T : DialectType<D, "t"> { let typeArguments = (args ImmutableStringAttr:$s); }  // error: unsigned integers or enums

// --- types of one name
def T : DialectType<D, "t"> { let typeArguments = (args); }
def U : DialectType<D, "t"> { let typeArguments = (args); }  // error: both have the name 'd.t'

// --- parameter trait on the op
let arguments = (ins), results = (outs) in
  def A : Op<D, "a", [NonNull]>;  // error: 'NonNull' cannot stand among an op's traits // hint: value_traits

// --- function trait on an operand
def A : O<(ins Ptr:$p)> { let value_traits = [(NoUnwind $p)]; }  // error: cannot stand in `value_traits` on an operand

// --- parameter trait on the result
def A : O<(ins), (outs Ptr:$p)> { let value_traits = [(NoCapture $p)]; }  // error: on the result

// --- value trait on nothing
def A : O<(ins Ptr:$pointer)> { let value_traits = [(NoCapture $pionter)]; }  // error: '$pionter' // hint: 'pointer'

// --- value trait of the wrong shape
def A : O<(ins Ptr:$p)> { let value_traits = [(NoCapture $p, $p)]; }  // error: must be `(Trait $name)`

// --- value trait that is no trait
def A : O<(ins Ptr:$p)> { let value_traits = [(I32 $p)]; }  // error: 'I32' is not a Trait

// --- pointer trait on an integer
def A : O<(ins I32:$p)> { let value_traits = [(NonNull $p)]; }  // error: not a pointer

// --- trait of no known kind
def T : Trait<[FnTrait]>;  // error: neither an LlvmEnumAttributeTrait nor Memory
let arguments = (ins), results = (outs) in def A : Op<D, "a", [T]>;

// --- bad memory verb
let arguments = (ins), results = (outs) in
  def A : Op<D, "a", [Memory<[(ins)]>]>;  // error: read, write or readwrite, not 'ins'

// --- bad memory location
let arguments = (ins), results = (outs) in
  def A : Op<D, "a", [Memory<[(read I32)]>]>;  // error: 'I32' is not a memory location

// --- an attribute that LLVM does not have
def Rare : LlvmEnumAttributeTrait<"NoUnwinding", [FnTrait]>;  // warning: LLVM 22 has no attribute // hint: NoUnwind
def A : Op<D, "a", [Rare]> { let arguments = (ins); let results = (outs); }
