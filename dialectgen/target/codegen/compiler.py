"""From a module to LLVM IR, assembly, an object or an executable."""

import shlex
import warnings
from functools import cache
from typing import Literal, overload

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic
from dialectgen.diagnostics.messages import error
from dialectgen.ir import parse_module
from dialectgen.rewrite.passes.lowerings import Passes
from dialectgen.target.codegen.header import c_header
from dialectgen.target.codegen.leftovers import suspected_ops
from dialectgen.target.codegen.lowering import OnWarning, lower, private_copy
from dialectgen.target.codegen.machine_code import generate_code
from dialectgen.target.codegen.objects import follow_conventions
from dialectgen.target.link.entries import main_entry
from dialectgen.target.link.support import (
    link_executable,
    printing_routines,
    routine_text,
    routines_for,
)
from dialectgen.target.machines.attributes import record_target, uses_sme_interfaces
from dialectgen.target.machines.catalog import find_target
from dialectgen.target.machines.targets import AARCH64_LINUX, Target

Emit = Literal["llvm", "asm", "obj", "exe", "header"]
EMITS: tuple[Emit, ...] = ("llvm", "asm", "obj", "exe", "header")


@overload
def compile_module(
    module: ir.Module | str,
    *,
    target: str,
    emit: Literal["llvm", "asm", "header"],
    passes: Passes = ...,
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
    passes: Passes = ...,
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
    passes: Passes = (),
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
    lower(copy, machine, on_warning, passes)
    code = emit_lowered(copy, machine, emit, opt_level, on_warning or warn)
    return code if emit in ("obj", "exe") else code.decode()


def warn(warning: Diagnostic) -> None:
    warnings.warn(str(warning), stacklevel=4)


def check_request(target: Target, emit: Emit, level: int, stem: str = "kernel") -> None:
    """Refuses what cannot be made. `stem` names the files of a suggested command."""
    if emit not in EMITS:
        raise error(f"cannot emit '{emit}'", hint=f"choose from {', '.join(EMITS)}")
    if level not in range(4):
        raise error(f"the optimisation level must be 0, 1, 2 or 3, not {level}")
    if emit == "exe" and target.is_apple and target.is_aarch64:
        command = shlex.join(["clang", "-arch", "arm64", f"{stem}.o", "-o", stem])
        raise error(
            "a macOS executable needs Apple's linker",
            hint=f"emit an object, and on a Mac run: {command}",
        )
    if emit == "exe" and not target.links_statically:
        raise error(f"{target.name} has no executables", hint="emit an object")
    if emit == "header" and not target.engines:
        raise error(f"C cannot call code for {target.name}")


def emit_lowered(
    module: ir.Module, target: Target, emit: Emit, level: int, on_warning: OnWarning
) -> bytes:
    if emit == "header":
        return c_header(module, target).encode()
    if emit == "exe":
        entry = generate_code(main_entry(module), target, "obj", level=0)
        code = generate_code(module, target, "obj", level=level)
        return link_executable(module, [code, entry]).content
    for warning in suspected_ops(module):
        on_warning(warning)
    linked = printing_routines(module, target)
    if emit == "llvm":
        record_target(module, target)
        return generate_code(module, target, emit, level=level, linked=linked)
    if emit == "obj" and target.triple == AARCH64_LINUX and uses_sme_interfaces(module):
        # No release of libgcc has them all. Internal ones displace nobody else's.
        linked.append(routine_text("sme_abi", target, "internal"))
    if target.engines:
        follow_conventions(module, target)
    linked = [_conventional(text, target) for text in linked]
    code = generate_code(module, target, emit, level=level, linked=linked)
    # Only code generation tells whether a fill or a copy becomes a call.
    if b"__arm_sc_mem" in code:
        (routines,) = routines_for(module, target, "streaming_memory")
        linked.append(_conventional(routines, target))
        return generate_code(module, target, emit, level=level, linked=linked)
    return code


@cache
def _conventional(routines: str, target: Target) -> str:
    module = parse_module(routines)
    follow_conventions(module, target)
    return str(module)
