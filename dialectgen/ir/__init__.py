"""What llvmlite lacks."""

from dialectgen.ir.attributes import add_attributes, string_attribute
from dialectgen.ir.constants import Poison
from dialectgen.ir.types import BFloatType, ScalableVectorType, TargetType, TokenType

__all__ = [
    "BFloatType",
    "Poison",
    "ScalableVectorType",
    "TargetType",
    "TokenType",
    "add_attributes",
    "string_attribute",
]
