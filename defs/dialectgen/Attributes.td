// Floating-point and array attributes.

#ifndef DIALECTGEN_ATTRIBUTES_TD
#define DIALECTGEN_ATTRIBUTES_TD

include "dialectgen/Dialect.td"

// A floating-point constant; in Python, a float. TableGen has no such numbers, so write
// one as an integer or a string: `(default AttrF32, "0.5")`.
class FloatAttr<Type type_> : Attr<""> {
  string dialectgenKind = "float";
  Type llvmType = type_;
}

def AttrF16 : FloatAttr<F16>;
def AttrBF16 : FloatAttr<BF16>;
def AttrF32 : FloatAttr<F32>;
def AttrF64 : FloatAttr<F64>;

// A constant array of an integer or floating-point attribute; in Python, a tuple. Write
// one as a list: `(default ArrayAttr<AttrI32>, [1, 0])`.
class ArrayAttr<Attr element_> : Attr<""> {
  string dialectgenKind = "array";
  Attr element = element_;
}

// The number of elements of an array attribute, whatever their kind.
def LengthOf : NativePredicate<(args AttrI64:$self, ArrayAttr<AttrI64>:$array)>;

#endif
