"""All that generated modules use of the runtime, as `rt`.

Stored modules must go on working, so nothing here may be removed or change its meaning.
"""

from collections.abc import Sequence

from llvmlite import ir

from dialectgen.ir.core.types import (
    BFloatType,
    Fp80Type,
    Fp128Type,
    PpcFp128Type,
    ScalableVectorType,
    TargetType,
    TokenType,
    X86AmxType,
)
from dialectgen.runtime.checks.dry_runs import can_replace, constant, trial, type_of
from dialectgen.runtime.checks.expect import expect
from dialectgen.runtime.checks.shapes import (
    bit_width,
    is_fixed_vector,
    is_float,
    is_number,
    is_scalable,
    is_struct,
    is_target,
    is_vector_element,
    vector,
)
from dialectgen.runtime.errors import MismatchError
from dialectgen.runtime.metadata import MetadataStruct, metadata_field
from dialectgen.runtime.ops.builder import Builder
from dialectgen.runtime.ops.constant_kinds import ArrayKind, FloatKind, same_attribute
from dialectgen.runtime.ops.dialect_type import (
    DialectStruct,
    DialectType,
    NumberParameter,
    TypeParameter,
)
from dialectgen.runtime.ops.fields import (
    Operand,
    ReadOnlyOperand,
    Result,
    ResultPart,
    Varargs,
)
from dialectgen.runtime.ops.kinds import (
    BARE_STRING,
    BOOL,
    STRING,
    TYPE,
    VALUE,
    EnumKind,
    IntKind,
)
from dialectgen.runtime.ops.number_structs import (
    NumberStruct,
    is_number_struct,
    struct_numbers,
)
from dialectgen.runtime.ops.op import Dialect, Op, Spec
from dialectgen.runtime.patterns.building import (
    cast,
    flagged,
    icmp,
    intrinsic,
    shuffle,
    splat,
)
from dialectgen.runtime.patterns.call_sites import are_plain
from dialectgen.runtime.patterns.matching import both_ways, declined, has_flags, shape
from dialectgen.runtime.patterns.meanings import meaning, representation
from dialectgen.runtime.patterns.numbers import (
    lane_count,
    lane_width,
    log2,
    low_bits,
    member,
    member_count,
    quotient,
    remainder,
    shifted_left,
    shifted_right,
    total_width,
    two_to_the,
)
from dialectgen.runtime.visiting.handlers import hook
from dialectgen.runtime.visiting.visitor import Visitor, Walk

__all__ = [
    "BARE_STRING",
    "BF16",
    "BOOL",
    "F16",
    "F32",
    "F64",
    "F80",
    "F128",
    "I1",
    "I8",
    "I16",
    "I32",
    "I64",
    "INF",
    "METADATA",
    "NAN",
    "PPC_F128",
    "PTR",
    "STRING",
    "TOKEN",
    "TYPE",
    "VALUE",
    "VOID",
    "X86_AMX",
    "ArrayKind",
    "Builder",
    "Dialect",
    "DialectStruct",
    "DialectType",
    "EnumKind",
    "FloatKind",
    "IntKind",
    "MetadataStruct",
    "MismatchError",
    "NumberParameter",
    "NumberStruct",
    "Op",
    "Operand",
    "ReadOnlyOperand",
    "Result",
    "ResultPart",
    "ScalableVectorType",
    "Sequence",
    "Spec",
    "TargetType",
    "TypeParameter",
    "Varargs",
    "Visitor",
    "Walk",
    "are_plain",
    "bit_width",
    "both_ways",
    "can_replace",
    "cast",
    "constant",
    "declined",
    "expect",
    "flagged",
    "has_flags",
    "hook",
    "icmp",
    "intrinsic",
    "is_fixed_vector",
    "is_float",
    "is_number",
    "is_number_struct",
    "is_scalable",
    "is_struct",
    "is_target",
    "is_vector_element",
    "lane_count",
    "lane_width",
    "length",
    "log2",
    "low_bits",
    "meaning",
    "member",
    "member_count",
    "metadata_field",
    "quotient",
    "remainder",
    "representation",
    "require_abi",
    "same_attribute",
    "shape",
    "shifted_left",
    "shifted_right",
    "shuffle",
    "splat",
    "struct_numbers",
    "total_width",
    "trial",
    "two_to_the",
    "type_of",
    "vector",
]

_NEWEST_ABI = 2

# A definition may take these builtins' names for its own.
length = len
INF, NAN = float("inf"), float("nan")

I1: ir.Type = ir.IntType(1)
I8: ir.Type = ir.IntType(8)
I16: ir.Type = ir.IntType(16)
I32: ir.Type = ir.IntType(32)
I64: ir.Type = ir.IntType(64)
F16: ir.Type = ir.HalfType()
BF16: ir.Type = BFloatType()
F32: ir.Type = ir.FloatType()
F64: ir.Type = ir.DoubleType()
F80: ir.Type = Fp80Type()
F128: ir.Type = Fp128Type()
PPC_F128: ir.Type = PpcFp128Type()
X86_AMX: ir.Type = X86AmxType()
PTR: ir.Type = ir.PointerType()
VOID: ir.Type = ir.VoidType()
TOKEN: ir.Type = TokenType()
METADATA: ir.Type = ir.MetaDataType()


def require_abi(number: int) -> None:
    if number > _NEWEST_ABI:
        raise ImportError(
            f"this module was generated for runtime ABI {number}, and the installed "
            f"dialectgen stops at {_NEWEST_ABI}: upgrade dialectgen, or regenerate it"
        )
