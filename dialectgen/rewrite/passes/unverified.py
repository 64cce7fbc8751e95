"""Lets passes run on a module some of whose ops do not verify."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic
from dialectgen.ir import add_attributes
from dialectgen.ir.core.calls import add_function
from dialectgen.ir.core.locations import source_span
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.rewrite.edit.rewriter import Rewriter


@contextmanager
def set_aside(module: ir.Module, errors: Sequence[Diagnostic]) -> Iterator[None]:
    """Meanwhile, each call that an error points at calls a function that nobody knows."""
    places, rw = {each.span for each in errors}, Rewriter()
    stand_ins: dict[ir.Function, ir.Function] = {}
    for function in defined_functions(module) if errors else ():
        for call in instructions_in(function):
            callee = call.callee if isinstance(call, ir.CallInstr) else None
            if isinstance(callee, ir.Function) and source_span(call) in places:
                if callee not in stand_ins:
                    stand_ins[callee] = _stand_in(callee)
                rw.replace_operand(call, callee, stand_ins[callee])
    names = {stand_in.name: callee for callee, stand_in in stand_ins.items()}
    yield
    # LLVM's passes make every function anew, so only names still hold.
    for name, callee in names.items():
        if isinstance(stand_in := module.globals.get(name), ir.Function):
            _restore(stand_in, callee)


def _stand_in(callee: ir.Function) -> ir.Function:
    name = callee.parent.get_unique_name(f"unverified.{callee.name}")
    stand_in = add_function(callee.parent, callee.function_type, name)
    stand_in.calling_convention = callee.calling_convention
    return stand_in


def _restore(stand_in: ir.Function, callee: ir.Function) -> None:
    rw = Rewriter()
    if isinstance(present := stand_in.parent.globals.get(callee.name), ir.Function):
        rw.replace_all_uses(stand_in, present)
        rw.erase_globals(stand_in)
        return
    rw.rename(stand_in, callee.name)
    add_attributes(stand_in, *callee.attributes)
    stand_in.return_value.attributes = callee.return_value.attributes
    for new, old in zip(stand_in.args, callee.args, strict=True):
        new.attributes = old.attributes
