"""From a module to LLVM IR, assembly, an object or an executable."""

import shlex
from typing import Literal, overload

from llvmlite import ir

from dialectgen.diagnostics.messages import error
from dialectgen.target.codegen.lowering import OnWarning, lower, private_copy
from dialectgen.target.codegen.machine_code import generate_code
from dialectgen.target.link.entries import main_entry
from dialectgen.target.link.support import (
    link_executable,
    printing_routines,
    routine_text,
)
from dialectgen.target.machines.attributes import record_target
from dialectgen.target.machines.catalog import find_target
from dialectgen.target.machines.targets import AARCH64_LINUX, Target

Emit = Literal["llvm", "asm", "obj", "exe"]
EMITS: tuple[Emit, ...] = ("llvm", "asm", "obj", "exe")


@overload
def compile_module(
    module: ir.Module | str,
    *,
    target: str,
    emit: Literal["llvm", "asm"],
    wave: int = ...,
    opt_level: int = ...,
    features: str = ...,
    on_warning: OnWarning | None = ...,
) -> str: ...


@overload
def compile_module(
    module: ir.Module | str,
    *,
    target: str,
    emit: Literal["obj", "exe"],
    wave: int = ...,
    opt_level: int = ...,
    features: str = ...,
    on_warning: OnWarning | None = ...,
) -> bytes: ...


def compile_module(
    module: ir.Module | str,
    *,
    target: str,
    emit: Emit,
    wave: int = 32,
    opt_level: int = 2,
    features: str = "",
    on_warning: OnWarning | None = None,
) -> str | bytes:
    """Lowers and compiles a module, or IR text, without changing it.

    `features` adds LLVM features to the target's, as in `+sme-f16f16,+sme-b16b16`.
    Raises DiagnosticError for anything that cannot be compiled.
    """
    machine = find_target(target, wave=wave, features=features)
    check_request(machine, emit, opt_level)
    copy = private_copy(module)
    lower(copy, machine, on_warning)
    code = emit_lowered(copy, machine, emit, opt_level)
    return code.decode() if emit in ("llvm", "asm") else code


def check_request(target: Target, emit: Emit, level: int, stem: str = "kernel") -> None:
    """Refuses what cannot be made. `stem` names the files of a suggested command."""
    if emit not in EMITS:
        raise error(f"cannot emit '{emit}'", hint=f"choose from {', '.join(EMITS)}")
    if level not in range(4):
        raise error(f"the optimisation level must be 0, 1, 2 or 3, not {level}")
    if emit == "exe" and target.is_apple:
        command = shlex.join(["clang", "-arch", "arm64", f"{stem}.o", "-o", stem])
        raise error(
            "a macOS executable needs Apple's linker",
            hint=f"emit an object, and on a Mac run: {command}",
        )
    if emit == "exe" and target.triple != AARCH64_LINUX:
        raise error(f"{target.name} has no executables", hint="emit an object")


def emit_lowered(module: ir.Module, target: Target, emit: Emit, level: int) -> bytes:
    if emit == "llvm":
        record_target(module, target)
    if emit != "exe":
        linked = printing_routines(module, target)
        code = generate_code(module, target, emit, level=level, linked=linked)
        # Only code generation tells whether a fill or a copy becomes a call.
        if b"__arm_sc_mem" in code and emit != "llvm":
            linked.append(routine_text("streaming_memory"))
            return generate_code(module, target, emit, level=level, linked=linked)
        return code
    entry = generate_code(main_entry(module), target, "obj", level=0)
    code = generate_code(module, target, "obj", level=level)
    return link_executable(module, [code, entry]).content
