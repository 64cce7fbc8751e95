"""What loaded code takes from its process. LLVM's loaders fail obscurely where that lacks."""

from collections.abc import Callable, Sequence

from llvmlite import ir

from dialectgen.rewrite import Rewriter
from dialectgen.target.codegen.machine_code import used_declarations
from dialectgen.target.link.elf import MAGIC, ObjectFile
from dialectgen.target.link.support import PRINTING, refuse_undefined, undefined_in

Missing = Callable[[list[str]], list[str]]
"""Gives those of the names that the process does not define."""

_FROM_LOADER = "dialectgen_os_", "_GLOBAL_OFFSET_TABLE_"


def settle_declarations(module: ir.Module, missing: Missing, where: str) -> None:
    """A weak symbol that the process lacks becomes null, and any other is an error."""
    used = used_declarations(module, weak=True)
    lacking = missing([name for name in used if not name.startswith(PRINTING)])
    weak = [name for name in lacking if module.globals[name].linkage == "extern_weak"]
    needed = [name for name in lacking if name not in weak]
    refuse_undefined(module, needed, f"it is neither in the module nor in {where}")
    for name in weak:
        value = module.globals[name]
        Rewriter().replace_all_uses(value, ir.Constant(value.type, None))


def check_library_calls(
    module: ir.Module, objects: Sequence[bytes], missing: Missing
) -> None:
    """Refuses the calls that LLVM has added, such as for a wide atomic, if nothing has them."""
    parts = [ObjectFile(o, any_machine=True) for o in objects if o.startswith(MAGIC)]
    used = [name for name in undefined_in(parts) if not name.startswith(_FROM_LOADER)]
    hint = (
        "LLVM calls it in place of an instruction; emit an object and link its library"
    )
    refuse_undefined(module, missing(used), hint)
