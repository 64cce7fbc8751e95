"""Recognising, visiting and verifying ops."""

from dialectgen.runtime.errors import OperandError
from dialectgen.runtime.op import Op
from dialectgen.runtime.visitor import Visitor, Walk

__all__ = ["Op", "OperandError", "Visitor", "Walk"]
