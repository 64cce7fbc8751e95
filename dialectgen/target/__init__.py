"""Compiling modules, and running them."""

from dialectgen.target.compiler import compile_module
from dialectgen.target.counting import InstructionCount
from dialectgen.target.program import ExecutionError, Program

__all__ = ["ExecutionError", "InstructionCount", "Program", "compile_module"]
