"""What llvmlite lacks."""

from dialectgen.ir.analysis.call_graph import CallGraph
from dialectgen.ir.analysis.cfg import (
    Dominators,
    PostDominators,
    predecessor_map,
    reverse_post_order,
    successors,
)
from dialectgen.ir.analysis.data_layout import DataLayout, GepOffset
from dialectgen.ir.analysis.loops import Loops, NaturalLoop
from dialectgen.ir.core.attributes import (
    add_attributes,
    string_attribute,
    string_attribute_value,
)
from dialectgen.ir.core.calls import call_pointer
from dialectgen.ir.core.constants import Poison
from dialectgen.ir.core.locations import copy_location, source_span
from dialectgen.ir.core.types import (
    BFloatType,
    ScalableVectorType,
    TargetType,
    TokenType,
)
from dialectgen.ir.llvm.verification import format_module, verify_llvm
from dialectgen.ir.reader import parse_module, read_module

__all__ = [
    "BFloatType",
    "CallGraph",
    "DataLayout",
    "Dominators",
    "GepOffset",
    "Loops",
    "NaturalLoop",
    "Poison",
    "PostDominators",
    "ScalableVectorType",
    "TargetType",
    "TokenType",
    "add_attributes",
    "call_pointer",
    "copy_location",
    "format_module",
    "parse_module",
    "predecessor_map",
    "read_module",
    "reverse_post_order",
    "source_span",
    "string_attribute",
    "string_attribute_value",
    "successors",
    "verify_llvm",
]
