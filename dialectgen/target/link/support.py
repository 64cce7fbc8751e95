"""The routines in `routines/`, which stand in for a C library and start-up files."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.ir.llvm.backend import Tuning, generate
from dialectgen.target.codegen.machine_code import first_use
from dialectgen.target.link.elf import ObjectFile
from dialectgen.target.link.linker import Executable, link
from dialectgen.target.machines.arm import NEON
from dialectgen.target.machines.targets import Target

PRINTING = "dialectgen_print_"
# What a static executable takes in when it uses one of their symbols.
_LIBRARIES = (("sme_abi", "memory", "streaming_memory"), ("print",))


@cache
def routine_text(name: str) -> str:
    return (Path(__file__).with_name("routines") / f"{name}.ll").read_text("utf-8")


@cache
def routine_object(target: Target, *names: str) -> bytes:
    return generate([*map(routine_text, names)], target.machine, Tuning(0), "obj")


def prints(module: ir.Module) -> bool:
    return any(
        function.is_declaration and function.name.startswith(PRINTING)
        for function in module.functions
    )


def printing_routines(module: ir.Module, target: Target) -> list[str]:
    """The IR that an object of `module` must carry if it is to print by itself."""
    if not target.is_aarch64 or not prints(module):
        return []
    return [
        routine_text("print"),
        routine_text("darwin" if target.is_apple else "linux"),
    ]


def link_executable(
    module: ir.Module, objects: Iterable[bytes], *routines: str
) -> Executable:
    """Links the objects of `module` with start-up code and whatever else they need."""
    start = routine_object(NEON, "start", "linux", *routines)
    parts = [*map(ObjectFile, objects), ObjectFile(start)]
    for library in _LIBRARIES:
        if _undefined(parts):
            parts.append(ObjectFile(routine_object(NEON, *library)))
    hint = "an executable has no C library; define it, or emit an object and link that"
    refuse_undefined(module, _undefined(parts), hint)
    return link(parts)


def _undefined(parts: list[ObjectFile]) -> list[str]:
    defined = {name for part in parts for name in part.defined()}
    used = dict.fromkeys(name for part in parts for name in part.undefined())
    return [name for name in used if name not in defined]


def refuse_undefined(module: ir.Module, names: list[str], hint: str) -> None:
    if names:
        raise DiagnosticError(
            *(
                Diagnostic(
                    f"'{name}' is not defined", first_use(module, name), hint=hint
                )
                for name in names
            )
        )
