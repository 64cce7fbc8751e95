"""An intrinsic's result and parameter types, as constraints in our language."""

from typing import NamedTuple

from dialectgen.tablegen import Record

_SCALARS = {
    "MetadataVT": "MetadataTy",
    "OtherVT": "(StructType)",
    "aarch64svcount": "SvCount",
    "bf16": "BF16",
    "externref": "(PointerType 10)",
    "f128": "Fp128",
    "f16": "F16",
    "f32": "F32",
    "f64": "F64",
    "f80": "X86Fp80",
    "funcref": "(PointerType 20)",
    "ppcf128": "PpcFp128",
    "token": "TokenTy",
    "x86amx": "X86Amx",
    "x86mmx": "(FixedVectorType I64, 1)",
}
_OVERLOADS = {
    "Any": "value",
    "fAny": "FloatOrVector",
    "iAny": "IntegerOrVector",
    "pAny": "PointerType",
    "vAny": "(VectorType ${0}_element, ${0}_count, ${0}_scalable)",
}
# How a type derives from an overloaded one; the second form is for any but a vector.
_DERIVED = {
    "LLVMExtendedType": (
        "(VectorType (Doubled {element}), {count}, {scalable})",
        "(Extended {whole})",
    ),
    "LLVMTruncatedType": (
        "(VectorType (Halved {element}), {count}, {scalable})",
        "(Truncated {whole})",
    ),
    "LLVMScalarOrSameVectorWidth": (
        "(VectorType {own}, {count}, {scalable})",
        "(ShapedLike {whole}, {own})",
    ),
    "LLVMVectorElementType": ("(eq {element})", None),
    "LLVMSubdivide2VectorType": (
        "(VectorType (Halved {element}), (mul {count}, 2), {scalable})",
        None,
    ),
    "LLVMSubdivide4VectorType": (
        "(VectorType (Halved (Halved {element})), (mul {count}, 4), {scalable})",
        None,
    ),
    "LLVMVectorOfBitcastsToInt": (
        "(VectorType (IntegerType (BitWidthOf {element})), {count}, {scalable})",
        None,
    ),
    "LLVMOneNthElementsVectorType": (
        "(VectorType {element}, (div {count}, {own}), {scalable})",
        None,
    ),
    "LLVMVectorOfAnyPointersToElt": (
        "(VectorType PointerType, {count}, {scalable})",
        None,
    ),
}


class InexpressibleError(Exception):
    """Says why an intrinsic cannot be an op."""


class Typed(NamedTuple):
    """A result or a parameter: our name for it, and LLVM's record of its type."""

    name: str
    type: Record


class TypeWriter:
    """Writes the constraints of one intrinsic. `typed` has its results, then its parameters."""

    def __init__(self, typed: list[Typed], by_encoding: dict[object, Record]) -> None:
        self._typed = typed
        self._by_encoding = by_encoding
        self._slots = [each for each in typed if each.type.integer("isAny")]

    @property
    def overloads(self) -> list[str]:
        """The names that each add a suffix to the callee's name."""
        return [
            each.name
            for each in self._typed
            if each in self._slots or each.type.is_a("LLVMMatchTypeNextArg")
        ]

    def constraint(self, typed: Typed) -> str:
        if typed in self._slots:
            return _OVERLOADS[typed.type.record("VT").name].format(typed.name)
        return self._constraint(typed.type)

    def _constraint(self, type_: Record) -> str:
        if type_.is_a("LLVMMatchType"):
            return self._derived(type_)
        if type_.is_a("LLVMQualPointerType"):
            # Only the encoding holds the address space, and it leaves out a zero.
            return f"(PointerType {(*type_.values('Sig'), 0)[1]})"
        return _value_type(type_.record("VT"))

    def _derived(self, type_: Record) -> str:
        number = type_.integer("Number")
        if not 0 <= number < len(self._slots):
            raise InexpressibleError(
                f"it matches overloaded type {number}, which it lacks"
            )
        slot, kind = self._slots[number], type_.superclasses[-1]
        kind = next((name for name in _DERIVED if type_.is_a(name)), kind)
        if kind == "LLVMMatchType":
            return f"(eq ${slot.name})"
        if kind not in _DERIVED:
            raise InexpressibleError(
                f"its type {kind} is not one that dialectgen knows"
            )
        parts = {
            part: f"${slot.name}_{part}" for part in ("element", "count", "scalable")
        }
        of_vector, of_any = _DERIVED[kind]
        fields = {
            **parts,
            "whole": f"${slot.name}",
            "own": self._own_parameter(type_, kind),
        }
        if slot.type.record("VT").name == "vAny":
            return of_vector.format(**fields)
        if of_any is not None:
            return of_any.format(**fields)
        is_vector = "(where (VectorType {whole}, {element}, {count}, {scalable}))"
        return f"(and {is_vector}, {of_vector})".format(**fields)

    def _own_parameter(self, type_: Record, kind: str) -> str:
        """Two classes keep their second parameter only in their encoding."""
        encoding = type_.values("Sig")[2:]
        if kind == "LLVMOneNthElementsVectorType":
            return str(encoding[0])
        if kind != "LLVMScalarOrSameVectorWidth":
            return ""
        if encoding not in self._by_encoding:
            raise InexpressibleError(
                "the element type of one of its vectors is unknown"
            )
        return self._constraint(self._by_encoding[encoding])


def _value_type(value_type: Record) -> str:
    if value_type.name in _SCALARS:
        return _SCALARS[value_type.name]
    if value_type.integer("isVector"):
        family = "Scalable" if value_type.integer("isScalable") else "Fixed"
        element = _value_type(value_type.record("ElementType"))
        return f"({family}VectorType {element}, {value_type.integer('nElem')})"
    if value_type.integer("isInteger"):
        return f"(IntegerType {value_type.integer('Size')})"
    raise InexpressibleError(f"LLVM IR has no spelling for its type {value_type.name}")
