"""Parsing, verifying and printing."""

import re
from contextlib import suppress

from llvmlite import binding

from dialectgen.ir.llvm.workarounds import with_omitted_structs

_MADE_UP_NAME = re.compile(r"(\.\d+)+")
_ESCAPE = re.compile(rb"\\([0-9A-F]{2}|\\)")


def upgrade_debug_info(wanted: bool) -> None:
    option = f"-disable-auto-upgrade-debug-info={int(not wanted)}"
    binding.set_option("dialectgen", option)


def answer(content: str | bytes, wants: str) -> tuple[str, str, str]:
    """The stage that failed ("" if none), LLVM's message, and the module as LLVM prints it."""
    # The upgrade aborts on a broken module, and silently strips broken debug info.
    upgrade_debug_info(False)
    with binding.create_context() as context:
        try:
            if isinstance(content, bytes):
                module = binding.parse_bitcode(content, context)
            else:
                module = binding.parse_assembly(content, context)
        except (RuntimeError, UnicodeDecodeError) as failure:
            return "parse", _message(failure), ""
        with module:
            stage = message = ""
            try:
                module.verify()
            except (RuntimeError, UnicodeDecodeError) as failure:
                stage, message = "verify", _message(failure)
            if wants == "numbered text" and not stage:
                _drop_made_up_names(module)
            return stage, message, "" if wants == "verdict" else printed(module)


def _drop_made_up_names(module: binding.ModuleRef) -> None:
    for value in (*module.global_variables, *module.functions):
        if value.linkage in (binding.Linkage.private, binding.Linkage.internal):
            _drop_made_up_name(value)
    for function in module.functions:
        for argument in function.arguments:
            _drop_made_up_name(argument)
        for block in function.blocks:
            _drop_made_up_name(block)
            for instruction in block.instructions:
                _drop_made_up_name(instruction)


def _drop_made_up_name(value: binding.ValueRef) -> None:
    with suppress(UnicodeDecodeError):
        if _MADE_UP_NAME.fullmatch(value.name):
            value.name = ""


def _message(failure: Exception) -> str:
    if isinstance(failure, UnicodeDecodeError):
        return failure.object.decode(errors="replace")
    return str(failure)


def printed(module: binding.ModuleRef) -> str:
    def definition_of(name: str) -> str:
        with suppress(NameError, UnicodeDecodeError):
            return f"{module.get_struct_type(_unquoted(name))}\n"
        return ""

    return with_omitted_structs(str(module), definition_of)


def _unquoted(name: str) -> str:
    def byte(escape: re.Match[bytes]) -> bytes:
        return b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)])

    return _ESCAPE.sub(byte, name[1:].strip('"').encode()).decode()
