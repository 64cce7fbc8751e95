"""What llvmlite lacks."""

from dialectgen.ir.attributes import (
    add_attributes,
    string_attribute,
    string_attribute_value,
)
from dialectgen.ir.calls import call_pointer
from dialectgen.ir.constants import Poison
from dialectgen.ir.locations import copy_location, source_span
from dialectgen.ir.reader import parse_module, read_module
from dialectgen.ir.types import BFloatType, ScalableVectorType, TargetType, TokenType
from dialectgen.ir.verification import format_module, verify_llvm

__all__ = [
    "BFloatType",
    "Poison",
    "ScalableVectorType",
    "TargetType",
    "TokenType",
    "add_attributes",
    "call_pointer",
    "copy_location",
    "format_module",
    "parse_module",
    "read_module",
    "source_span",
    "string_attribute",
    "string_attribute_value",
    "verify_llvm",
]
