"""The routines in `routines/`, which stand in for a C library and start-up files."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from string import Template

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.ir.edit.blocks import defined_functions
from dialectgen.ir.llvm.backend import Tuning, generate
from dialectgen.passes.host.conversions import CONVERSIONS, conversion_routines
from dialectgen.passes.linking import name_is_taken
from dialectgen.rewrite.errors import error_at
from dialectgen.target.codegen.machine_code import at_first_use, generate_code
from dialectgen.target.link.elf import ObjectFile
from dialectgen.target.link.linker import Executable, link
from dialectgen.target.machines import cpu
from dialectgen.target.machines.arm import NEON
from dialectgen.target.machines.targets import Target

PRINTING = "dialectgen_print_"
HIDDEN_LINKAGES = ("internal", "private", "available_externally")
# What a static executable takes in when it uses one of their symbols.
_LIBRARIES = (("sme_abi", "memory", "streaming_memory"), ("print",))
_SYMBOL = re.compile(
    r"^(?!define internal)(?:de\w+ [^@]*)?@(\w+)(?:\(| = weak)", re.MULTILINE
)
# A module may bring its own version of a function that C or Arm's ABI specifies.
_STANDARD = re.compile(r"__\w+|mem(set|cpy|move|cmp)|bcmp|strlen|exit|abort")
# The sections, in ELF and Mach-O, of the lists that a C library's start-up code runs.
_AROUND_MAIN = re.compile(rb"\.[cd]tors|\.(init|fini)_array|__mod_(init|term)_func")
# Instruction words that put into x16: the two feature registers, nothing, and "SME2".
_READ_PFR0, _READ_PFR1, _NO_FEATURES, _SME2 = (
    0xD5380410,
    0xD5380430,
    0xD2800010,
    0xD2A04010,
)


@cache
def routine_text(name: str, target: Target, linkage: str = "weak hidden") -> str:
    text = (Path(__file__).with_name("routines") / f"{name}.ll").read_text("utf-8")
    pfr0, pfr1 = _READ_PFR0, _READ_PFR1
    if target.is_apple:  # macOS hides both registers, but this code stays on this CPU.
        pfr0, pfr1 = _NO_FEATURES, _SME2 if "sme2" in cpu.features() else _NO_FEATURES
    return Template(text).substitute(linkage=linkage, read_pfr0=pfr0, read_pfr1=pfr1)


def routines_for(module: ir.Module, target: Target, *names: str) -> list[str]:
    """The routines' IR, once it is known that the module has none of their symbols."""
    texts = [routine_text(name, target) for name in names]
    refuse_taken(module, _SYMBOL.findall("\n".join(texts)))
    return texts


def routine_object(module: ir.Module, target: Target, *names: str) -> bytes:
    return _compiled(target, *routines_for(module, target, *names))


@cache
def _compiled(target: Target, *texts: str) -> bytes:
    return generate(texts, target.machine, Tuning(0), "obj")


def refuse_taken(module: ir.Module, symbols: Iterable[str]) -> None:
    """Refuses globals that a linker would mistake for symbols that we add or call."""
    found = [
        name_is_taken(module.globals[name])
        for name in dict.fromkeys(symbols)
        if name in module.globals and _is_in_the_way(module.globals[name])
    ]
    if found:
        raise DiagnosticError(*found)


def _is_in_the_way(value: ir.GlobalValue) -> bool:
    if (value.linkage, getattr(value, "visibility", "")) == ("weak", "hidden"):
        return False  # One of ours, in IR that `compile` wrote.
    if isinstance(value, ir.Function):
        exported = not value.is_declaration and value.linkage not in HIDDEN_LINKAGES
        return exported and not _STANDARD.fullmatch(value.name)
    # LLVM's own calls, such as of memset, find even an internal variable by its name.
    is_called = value.name.startswith(("__", "mem", "bcmp"))
    return is_called or value.linkage not in HIDDEN_LINKAGES


def refuse_constructors(module: ir.Module, code: bytes) -> None:
    """Refuses those that LLVM could not evaluate, as nothing here would run them."""
    for name in "llvm.global_ctors", "llvm.global_dtors":
        if name in module.globals and _AROUND_MAIN.search(code):
            raise error_at(
                module.globals[name],
                f"nothing would run the functions in @{name}",
                hint="call them yourself, or emit an object and link that",
            )


def prints(module: ir.Module) -> bool:
    return any(
        function.is_declaration and function.name.startswith(PRINTING)
        for function in module.functions
    )


def printing_routines(module: ir.Module, target: Target) -> list[str]:
    """The IR that an object of `module` must carry if it is to print by itself."""
    if not target.engines or not prints(module):
        return []
    is_linux = target.is_aarch64 and not target.is_apple
    return routines_for(module, target, "print", "linux" if is_linux else "libc")


def conversions_for(module: ir.Module, code: bytes, target: Target) -> list[bytes]:
    """An object with the 16-bit conversions that `code` calls, if it calls any."""
    if not any(name.encode() in code for name in CONVERSIONS):
        return []
    refuse_taken(module, CONVERSIONS)
    routines = conversion_routines()
    for function in defined_functions(routines):
        function.linkage = "weak"
    return [generate_code(routines, target, "obj", level=0)]


def loadable_objects(
    module: ir.Module, target: Target, level: int, *routines: str
) -> list[bytes]:
    """The module's code, with all that it needs beside a C library."""
    code = generate_code(module, target, "obj", level=level)
    refuse_constructors(module, code)
    if target.is_aarch64:
        routines = (*routines, "sme_abi", "streaming_memory")
    support = [routine_object(module, target, *routines)] if routines else []
    return [code, *support, *conversions_for(module, code, target)]


def link_executable(
    module: ir.Module, objects: Sequence[bytes], *routines: str
) -> Executable:
    """Links `objects`, of which the first is `module`, with whatever they need."""
    refuse_constructors(module, objects[0])
    start = routine_object(module, NEON, "start", "linux", *routines)
    parts = [*map(ObjectFile, objects), ObjectFile(start)]
    for library in _LIBRARIES:
        if undefined_in(parts):
            parts.append(ObjectFile(routine_object(module, NEON, *library)))
    hint = "an executable has no C library; define it, or emit an object and link that"
    refuse_undefined(module, undefined_in(parts), hint)
    return link(parts)


def undefined_in(parts: list[ObjectFile]) -> list[str]:
    defined = {name for part in parts for name in part.defined()}
    used = dict.fromkeys(name for part in parts for name in part.undefined())
    return [name for name in used if name not in defined]


def refuse_undefined(module: ir.Module, names: list[str], hint: str) -> None:
    if names:
        raise DiagnosticError(
            *(
                at_first_use(
                    module, name, Diagnostic(f"'{name}' is not defined", hint=hint)
                )
                for name in names
            )
        )
