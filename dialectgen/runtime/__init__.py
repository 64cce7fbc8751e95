"""Recognising, visiting and verifying ops."""

from dialectgen.runtime.errors import OperandError
from dialectgen.runtime.ops.op import Op
from dialectgen.runtime.reading import parse_module, read_module
from dialectgen.runtime.state import module_state
from dialectgen.runtime.verifier import verify
from dialectgen.runtime.visiting.containers import OpMap, OpSet
from dialectgen.runtime.visiting.handlers import handles
from dialectgen.runtime.visiting.visitor import Order, Visitor, Walk, combine

__all__ = [
    "Op",
    "OpMap",
    "OpSet",
    "OperandError",
    "Order",
    "Visitor",
    "Walk",
    "combine",
    "handles",
    "module_state",
    "parse_module",
    "read_module",
    "verify",
]
