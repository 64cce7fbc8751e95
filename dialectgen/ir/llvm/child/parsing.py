"""Parsing, verifying and printing."""

import re
from contextlib import ExitStack, suppress
from itertools import compress

from llvmlite import binding

from dialectgen.ir.llvm.workarounds import with_omitted_structs

_MADE_UP_NAME = re.compile(r"(\.\d+)+")
_MADE_UP_GLOBAL = re.compile(r'@"?\.\d')
_ESCAPE = re.compile(rb"\\([0-9A-F]{2}|\\)")


def upgrade_debug_info(wanted: bool) -> None:
    option = f"-disable-auto-upgrade-debug-info={int(not wanted)}"
    binding.set_option("dialectgen", option)


class _Parsed:
    """A module and its context, with what the verifier said."""

    def __init__(self, content: str | bytes) -> None:
        # The upgrade aborts on a broken module, and silently strips broken debug info.
        upgrade_debug_info(False)
        self.content: str | bytes | None = content
        self.stage, self.message = "parse", ""
        self._owned = ExitStack()
        context = self._owned.enter_context(binding.create_context())
        try:
            if isinstance(content, bytes):
                self.module = binding.parse_bitcode(content, context)
            else:
                self.module = binding.parse_assembly(content, context)
            self._owned.enter_context(self.module)
            self.stage = "verify"
            self.module.verify()
            self.stage = ""
        except (RuntimeError, UnicodeDecodeError) as failure:
            self.message = _message(failure)

    def close(self) -> None:
        self._owned.close()


# The latest module stays, as one that was verified is often printed next.
_latest: list[_Parsed] = []


def answer(content: str | bytes, wants: str) -> tuple[str, str, str]:
    """The stage that failed ("" if none), LLVM's message, and the module as LLVM prints it."""
    if _latest and _latest[0].content != content:
        _latest.pop().close()
    if not _latest:
        _latest.append(_Parsed(content))
    [parsed] = _latest
    if wants == "verdict" or parsed.stage == "parse":
        return parsed.stage, parsed.message, ""
    parsed.content = None  # It may be changed now.
    if wants == "numbered text" and not parsed.stage:
        _drop_made_up_names(parsed.module, content if isinstance(content, str) else "")
    return parsed.stage, parsed.message, printed(parsed.module)


def _drop_made_up_names(module: binding.ModuleRef, text: str) -> None:
    """Walking a module through ctypes is slow, so `text` says where to look."""
    functions = list(module.functions)
    may_have_any = not text or _MADE_UP_GLOBAL.search(text)
    for value in (*module.global_variables, *functions) if may_have_any else ():
        if value.linkage in (binding.Linkage.private, binding.Linkage.internal):
            _drop_made_up_name(value)
    functions = [each for each in functions if not each.is_declaration]
    bodies = text.split("\ndefine ")[1:]
    if len(bodies) == len(functions):
        functions = list(compress(functions, map(_has_made_up_name, bodies)))
    for function in functions:
        for argument in function.arguments:
            _drop_made_up_name(argument)
        for block in function.blocks:
            _drop_made_up_name(block)
            for instruction in block.instructions:
                _drop_made_up_name(instruction)


def _has_made_up_name(body: str) -> bool:
    return any(start in body for start in ('%".', "%.", "\n."))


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
