"""Calling trusted code in this process, on arrays in place."""

import ctypes
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

from llvmlite import ir

from dialectgen.diagnostics.messages import error
from dialectgen.ir import source_span
from dialectgen.ir.core.locations import source_notes
from dialectgen.ir.core.modules import ReadGlobal
from dialectgen.ir.llvm.libraries import missing_here
from dialectgen.ir.llvm.loading import Library
from dialectgen.rewrite.passes.lowerings import Passes
from dialectgen.target.codegen.compiler import check_request
from dialectgen.target.codegen.lowering import OnWarning, lower, private_copy
from dialectgen.target.codegen.machine_code import generate_code
from dialectgen.target.link.entries import Callables, dispatcher
from dialectgen.target.link.imports import check_library_calls, settle_declarations
from dialectgen.target.link.python_entries import entry_name, python_entries
from dialectgen.target.link.support import (
    loadable_objects,
    prints,
)
from dialectgen.target.run.arguments import call_in_place
from dialectgen.target.run.selection import choices

_METH_FASTCALL = 0x80
_Dispatch = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_void_p)
_new_builtin = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))

Result = int | float | None


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("entry", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class Jit:
    """A module that is compiled in LLVM's process, and loaded into this one.

    `jit["name"]` is a function of numbers and dense arrays. Nothing guards a call: a stray
    access corrupts or ends this process. The code lives as long as any such function.
    """

    def __init__(
        self,
        module: ir.Module | str,
        *,
        target: str = "host",
        passes: Passes = (),
        opt_level: int = 2,
        features: str = "",
        on_warning: OnWarning | None = None,
    ) -> None:
        (choice,) = choices("native", target, features)
        machine = choice.target.for_jit()
        check_request(machine, "obj", opt_level)
        copy = private_copy(module)
        lower(copy, machine, on_warning, passes)
        choice.check_features(copy)
        _check_loadable(copy)
        settle_declarations(copy, missing_here, "this process")
        self._callables = Callables(copy)
        functions = self._callables.functions
        entries = python_entries(copy, functions, _array_class())
        entry = dispatcher(copy, functions)
        routines = ["print", "libc"] if prints(copy) else []
        objects = loadable_objects(copy, machine, opt_level, *routines)
        objects += (generate_code(e, machine, "obj", level=0) for e in (entry, entries))
        exports = ["dialectgen_call", *map(entry_name, range(len(functions)))]
        check_library_calls(copy, objects, missing_here)
        self._library = Library(objects, exports)
        self._built: dict[str, Callable[..., Result]] = {}

    def __contains__(self, name: str) -> bool:
        return any(each.name == name for each in self._callables.functions)

    def __getitem__(self, name: str) -> Callable[..., Result]:
        if name not in self._built:
            number, function = self._callables.find(name)
            fallback = _Fallback(self._library, number, function)
            definition = ctypes.addressof(fallback.definition)
            self._built[name] = _new_builtin(definition, fallback, None)
        return self._built[name]


class _Fallback:
    """Makes the calls that an entry does not. The entry keeps it, and so the code, alive."""

    def __init__(self, library: Library, number: int, function: ir.Function) -> None:
        self._library, self._number, self._function = library, number, function
        self._dispatch = _Dispatch(library.address("dialectgen_call"))
        name = function.name.encode(errors="replace")
        entry = library.address(entry_name(number))
        self.definition = _MethodDef(name, entry, _METH_FASTCALL, None)

    def __call__(self, *arguments: object) -> Result:
        return call_in_place(
            self._function, arguments, lambda arena: self._dispatch(self._number, arena)
        )


def _array_class() -> type:
    return import_module("numpy").ndarray if find_spec("numpy") else bytearray


def _check_loadable(module: ir.Module) -> None:
    for value in module.global_values:
        if isinstance(value, ReadGlobal) and value.thread_local:
            message = (
                f"cannot load @{value.name}: LLVM's JIT has no thread-local storage"
            )
            raise error(message, source_span(value), notes=source_notes(value))
