// The core vocabulary of a dialect, under the names and the include path that files
// written for llvm-dialects expect. Those files define names of their own, so anything
// new belongs in dialectgen/Dialect.td, where it cannot clash with them.
//
// What follows the original's later additions stands in `#ifndef DIALECTGEN_WITHOUT_name`.
// For a file that defines such a name itself, dialectgen defines that macro.

#ifndef DIALECTGEN_CORE_TD
#define DIALECTGEN_CORE_TD

//===-- Dialects ------------------------------------------------------------------===//

class Dialect {
  // Every op's callee and every type's name starts with this and a dot.
  string name = ?;
  // The generated module's name. By default, `name` with `_` for `.`.
  string pythonModule = ?;
  string summary = ?;
  string description = ?;
  // Accepted and ignored.
  string cppNamespace = ?;
}

//===-- Kinds of argument ---------------------------------------------------------===//

// The operators of an op's arguments, an op's results and a predicate's parameters.
def ins;
def outs;
def args;

def value;    // One value, of any type.
def varargs;  // Any number of values. Nothing may follow it.

class MetaType;
def type : MetaType;  // A type, passed as a `poison` of that type.

// A compile-time constant. An AttrLlvmType record gives its type in IR.
class Attr<string cppType_> : MetaType {
  bit isImmutable = 0;  // Leaves out the setter.

  // C++ for the original generator. Accepted and ignored.
  string cppType = cppType_;
  string check = "";
  string fromLlvmValue = ?;
  string toLlvmValue = ?;
  string fromUnsigned = "$0";
  string toUnsigned = "$0";
}

class IntegerAttr<string cppType_> : Attr<cppType_>;

//===-- Predicates ----------------------------------------------------------------===//

class Constraint;
class Type;

// On an operand, or inside another predicate, the first parameter is that position and
// is not written. In a `verifier` list and in a TgPredicate's body, all are written.
class Predicate : Constraint { dag arguments = ?; }

// A predicate defined by other predicates.
class TgPredicateMixin { dag expression = ?; }
class TgPredicate<dag arguments_, dag expression_> : Predicate, TgPredicateMixin {
  let expression = expression_;
  let arguments = arguments_;
}

// A predicate defined in C++. dialectgen knows those in this file by name, and
// translates simple type constructors, type tests, comparisons and integers.
class CppPredicateMixin {
  string check = ?;
  string evaluate = ?;
  list<string> capture = ?;
}

let capture = []<string> in {
  def any : Predicate, CppPredicateMixin, MetaType { let arguments = (args any:$self); }

  let arguments = (args any:$lhs, any:$rhs) in {
    def eq : Predicate, CppPredicateMixin;

    class Comparison<string cppComparison> : Predicate, CppPredicateMixin {
      let check = !interleave(["$lhs", cppComparison, "$rhs"], " ");
    }
  }

  class CppConstant<string cppExpr_> : Predicate, CppPredicateMixin {
    let evaluate = cppExpr_;
    let arguments = (args any:$self);
  }
}

def lt : Comparison<"<">;
def le : Comparison<"<=">;
def gt : Comparison<">">;
def ge : Comparison<">=">;

def and;
def or;  // Checked once all of its variables are known; it captures nothing.

// A name for one type or number.
class TgConstant<dag expression_> : TgPredicate<(args any:$self), (eq $self, expression_)>;

//===-- Types ---------------------------------------------------------------------===//

class BuiltinType : Type, Predicate, CppPredicateMixin;

// A type without parameters, by the name that LLVM's C++ API gives it.
class SpecialBuiltinType<string name> : BuiltinType {
  let evaluate = !strconcat("Type::get", name, "Ty()");
  let arguments = (args type:$self);
}

def VoidTy : SpecialBuiltinType<"Void">;
def F16 : SpecialBuiltinType<"Half">;
def F32 : SpecialBuiltinType<"Float">;
def F64 : SpecialBuiltinType<"Double">;

def AttrI1 : IntegerAttr<"bool">;
foreach width = [8, 16, 32, 64] in
  def AttrI # width : IntegerAttr<"uint" # width # "_t">;

let arguments = (args type:$self, AttrI32:$num_bits) in
def IntegerType : BuiltinType;
let arguments = (args type:$self, AttrI32:$address_space) in
def PointerType : BuiltinType;
let arguments = (args type:$self, type:$element_type, AttrI32:$num_elements) in {
  def FixedVectorType : BuiltinType;
  def ArrayType : BuiltinType;
}

def Ptr : TgConstant<(PointerType 0)>, Type;

def ScalarOrFixedVector
    : TgPredicate<(args type:$self, type:$scalar_type),
                  (eq $self, (or (eq $scalar_type), (FixedVectorType $scalar_type, any)))>;

#ifndef DIALECTGEN_WITHOUT_representation
def repr_targetext;
def repr_struct;
#endif

// `target("<dialect>.<mnemonic>", <types>, <integers>)`.
class DialectType<Dialect dialect_, string mnemonic_> : Type, Predicate {
  Dialect dialect = dialect_;
  string mnemonic = mnemonic_;
  string summary = ?;
  string description = ?;
  // `(args ...)`: each a `type`, a constraint on a type, or an integer attribute.
  dag typeArguments = ?;
  let arguments = !con((args type:$self), typeArguments);
  // Accepted and ignored: llvmlite's types need no context.
  bit defaultGetterHasExplicitContextArgument = 0;
#ifndef DIALECTGEN_WITHOUT_representation
  // With `(repr_struct (IntegerType 41))` it is a named struct instead: an `i41`, and then
  // an integer as wide as each attribute's value, or `{}` for 0.
  dag representation = (repr_targetext);
#endif
#ifndef DIALECTGEN_WITHOUT_llvmTypeNameOverride
  // Takes the place of `<dialect>.<mnemonic>`.
  string llvmTypeNameOverride = "";
#endif
}

//===-- Attributes ----------------------------------------------------------------===//

class AttrLlvmType<Attr attr_, Type llvmType_> {
  Type llvmType = llvmType_;
  Attr attr = attr_;
}

foreach width = [1, 8, 16, 32, 64] in {
  def I # width : TgConstant<(IntegerType width)>, Type;
  def : AttrLlvmType<!cast<Attr>("AttrI" # width), !cast<Type>("I" # width)>;
}

// A pointer to a private global. It ends in a NUL, unless the macro is defined.
def ImmutableStringAttr : Attr<"::llvm::StringRef"> {
  let isImmutable = 1;
#ifdef DIALECTGEN_STRINGS_WITHOUT_NUL
  bit omitsNul = 1;
#endif
}
def : AttrLlvmType<ImmutableStringAttr, Ptr>;

// An enum whose members live in C++: any i32, unless EnumMembers names them.
multiclass AttrEnum<string cppType_> {
  def "" : Attr<cppType_>;
  def : AttrLlvmType<!cast<Attr>(NAME), I32>;
}

//===-- Traits --------------------------------------------------------------------===//

// Where a trait may stand: in an op's traits, or in `value_traits` on an operand or
// on the result.
class TraitProperty;
foreach place = ["Fn", "Param", "Ret"] in
  def place # Trait : TraitProperty;

class Trait<list<TraitProperty> P> { list<TraitProperty> Properties = P; }

// An LLVM attribute of the op's declaration, by its C++ enumerator.
class LlvmEnumAttributeTrait<string llvmEnum_, list<TraitProperty> P = [FnTrait]> : Trait<P> {
  string llvmEnum = llvmEnum_;
}

foreach trait = [
  "AlwaysInline", "Builtin", "Cold", "Convergent", "Hot", "InlineHint", "MustProgress", "NoBuiltin",
  "NoCallback", "NoDuplicate", "NoFree", "NoRecurse", "NoReturn", "NoSync", "NoUnwind",
  "Speculatable", "WillReturn"
] in
  def trait : LlvmEnumAttributeTrait<trait>;
foreach trait = ["NoCapture", "ReadOnly"] in
  def trait : LlvmEnumAttributeTrait<trait, [ParamTrait]>;
foreach trait = ["NonNull", "NoUndef"] in
  def trait : LlvmEnumAttributeTrait<trait, [ParamTrait, RetTrait]>;

// All that an op may do to memory, such as `[(read), (write ArgMem)]`. An effect that
// names no location covers every one.
class Memory<list<dag> effects_> : Trait<[FnTrait]> { list<dag> effects = effects_; }
foreach verb = ["read", "write", "readwrite"] in
  def verb;

class LlvmMemoryLocation<string name_> { string name = name_; }
foreach location = ["ArgMem", "InaccessibleMem", "Other"] in
  def location : LlvmMemoryLocation<location>;

#ifndef DIALECTGEN_WITHOUT_AllocSize
// The op allocates as many bytes as the operand at this position says, or as the product
// of two.
class AllocSize<int sizeArgIdx_, int numElemsArgIdx_ = -1> : Trait<[FnTrait]> {
  int numElemsArgIdx = numElemsArgIdx_;
  int sizeArgIdx = sizeArgIdx_;
}
#endif

#ifndef DIALECTGEN_WITHOUT_AllocKind
// One of "alloc", "realloc" and "free"; the first two may add "aligned", and "zeroed" or
// "uninitialized".
class AllocKind<list<string> kinds_> : Trait<[FnTrait]> { list<string> kinds = kinds_; }
#endif

//===-- Ops -----------------------------------------------------------------------===//

class OpClassBase;
def NoSuperClass : OpClassBase;

// Arguments that several ops share, and their Python base class.
class OpClass<Dialect dialect_> : OpClassBase {
  Dialect dialect = dialect_;
  string summary = ?;
  string description = ?;
  OpClassBase superclass = NoSuperClass;
  dag arguments = ?;
  list<dag> value_traits = [];
}

class Op<Dialect dialect_, string mnemonic_, list<Trait> traits_> {
  Dialect dialect = dialect_;
  string mnemonic = mnemonic_;
  list<Trait> traits = traits_;
  string summary = ?;
  string description = ?;

  // With a superclass, `arguments` starts with `superclass`.
  OpClassBase superclass = NoSuperClass;
  dag arguments = ?;            // (ins constraint:$name, ...)
  dag results = ?;              // (outs constraint:$name, ...)
  list<dag> verifier = [];      // Constraints that relate operands and results.
  list<dag> value_traits = [];  // [(NoCapture $pointer), ...]

  // The builder takes the result type, instead of deducing it.
  bit defaultBuilderHasExplicitResultType = 0;
}

#endif
