"""Ops in Numba's functions, through its `pipeline_class` and its own subclassing points."""

# The methods that we override have no annotations.
# mypy: allow-untyped-calls

import ctypes
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec
from weakref import WeakSet

from llvmlite import binding, ir
from numba import extending
from numba.core.base import BaseContext
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typing.templates import Signature

from dialectgen.diagnostics.messages import error
from dialectgen.rewrite.passes.lowerings import Passes, as_list
from dialectgen.target.codegen.compiler import warn
from dialectgen.target.codegen.lowering import has_ops, lower_ops, private_copy
from dialectgen.target.codegen.machine_code import generate_code, used_declarations
from dialectgen.target.link.support import refuse_undefined
from dialectgen.target.machines.catalog import find_target
from dialectgen.target.machines.host import HOST

__all__ = ["Typed", "intrinsic", "pipeline"]

_Types = ParamSpec("_Types")
Codegen = Callable[
    [BaseContext, ir.IRBuilder, Signature, tuple[ir.Value, ...]], ir.Value | None
]
Typed = tuple[Signature, Codegen] | None

# The modules that a pipeline of ours will see before LLVM does.
_watched: WeakSet[ir.Module] = WeakSet()


def pipeline(passes: Passes = ()) -> type[Compiler]:
    """A `pipeline_class` that lowers ops as `Jit` does: by `passes`, then as registered."""
    listed = as_list(passes)

    class Library(JITCodeLibrary):
        def create_ir_module(self, name: str) -> ir.Module:
            module: ir.Module = super().create_ir_module(name)
            _watched.add(module)
            return module

        def add_ir_module(self, ir_module: ir.Module) -> None:
            ready = _lowered(ir_module, listed) if has_ops(ir_module) else ir_module
            super().add_ir_module(ready)

    class Lowering(Compiler):
        def define_pipelines(self) -> object:
            state = self.state
            if state.library is None:
                state.library = Library(
                    state.targetctx.codegen(), state.func_id.func_qualname
                )
                state.library.enable_object_caching()
            return super().define_pipelines()

    return Lowering


def _lowered(module: ir.Module, passes: Passes) -> ir.Module:
    """Raises DiagnosticError for whatever would abort Numba's LLVM, and so Python."""
    copy, host = private_copy(module), find_target(HOST.name)
    copy.name = module.name
    lower_ops(copy, host, warn, passes)
    process = ctypes.CDLL(None)
    added = (name for name in used_declarations(copy) if name not in module.globals)
    missing = [
        n for n in added if not binding.address_of_symbol(n) and not hasattr(process, n)
    ]
    refuse_undefined(copy, missing, "a lowering calls it, and this process lacks it")
    generate_code(copy, host, "obj", level=0)
    return copy


def intrinsic(definition: Callable[_Types, Typed]) -> Callable[..., object]:
    """Numba's `@intrinsic`, for one that builds ops. It refuses a caller without `pipeline`."""

    @wraps(definition)
    def typer(*types: _Types.args, **named: _Types.kwargs) -> Typed:
        typed = definition(*types, **named)
        return typed and (typed[0], _guarded(typed[1], definition.__name__))

    return extending.intrinsic(typer)


def _guarded(codegen: Codegen, name: str) -> Codegen:
    def guarded(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        values: tuple[ir.Value, ...],
    ) -> ir.Value | None:
        result = codegen(context, builder, signature, values)
        if builder.module not in _watched and has_ops(builder.module):
            raise error(
                f"{name} builds ops, and its caller's pipeline would not lower them",
                hint="compile it with pipeline_class=pipeline(), and outside any prange",
            )
        return result

    return guarded
