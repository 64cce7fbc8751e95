"""Compiling modules, and running them."""

from dialectgen.target.codegen.compiler import compile_module
from dialectgen.target.run.counting import InstructionCount
from dialectgen.target.run.jit import Jit
from dialectgen.target.run.program import ExecutionError, Program

__all__ = ["ExecutionError", "InstructionCount", "Jit", "Program", "compile_module"]
