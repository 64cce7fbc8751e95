"""Code generation for a lowered module, with LLVM's failures as located errors."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.ir import source_span, verify_llvm
from dialectgen.ir.analysis.target_types import target_types_in
from dialectgen.ir.core.constants import ConstantExpression
from dialectgen.ir.core.locations import source_notes
from dialectgen.ir.core.modules import module_text
from dialectgen.ir.edit.blocks import defined_functions, instructions_in
from dialectgen.ir.edit.slots import non_local_operands
from dialectgen.ir.llvm.backend import Form, Tuning, UnknownIntrinsicsError, generate
from dialectgen.ir.llvm.process import LlvmError
from dialectgen.rewrite.errors import diagnostic_at
from dialectgen.runtime.ops.op import active_dialects
from dialectgen.runtime.ops.registry import direct_callee
from dialectgen.target.machines.targets import Target

_FUNCTION = re.compile(r"[Ii]n function:? '?([^\s':]+)")
_INTRINSIC = re.compile(r"llvm\.[\w.]+\w")
_UNKNOWN_FEATURE = re.compile(r"'(.*)' is not a recognized (feature|processor)")
_UNKNOWN_TYPE = re.compile("Unknown target ext type|unsized|isSized")
_LLVM_TYPES = "aarch64.", "amdgcn."
_MOST_NOTES = 3
LOWERING_HINT = (
    "name a pass that lowers it with -p, or load a module that calls register_lowering"
)


def generate_code(
    module: ir.Module,
    target: Target,
    form: Form,
    *,
    level: int | Tuning = 2,
    linked: Sequence[str] = (),
) -> bytes:
    """Compiles `module` together with the IR texts in `linked`."""
    text = module_text(module)
    tuning = level if isinstance(level, Tuning) else target.tuning(level)
    try:
        return generate([text, *linked], target.machine, tuning, form)
    except UnknownIntrinsicsError as unknown:
        found = (_unknown_intrinsic(module, name) for name in unknown.args)
        raise DiagnosticError(*found) from None
    except LlvmError as failure:
        verify_llvm(module)  # Its message is the better one, if it has one.
        raise _backend_error(module, target, str(failure) or "it crashed") from None


def calls_in(function: ir.Function) -> Iterator[tuple[ir.Instruction, ir.Function]]:
    """Each direct call, with its callee."""
    for instruction in instructions_in(function):
        if callee := direct_callee(instruction):
            yield instruction, callee


def used_declarations(module: ir.Module, *, weak: bool = False) -> list[str]:
    """The globals that the code needs from elsewhere, other than intrinsics."""
    used = {
        operand.name: operand
        for operand in _mentioned_globals(module)
        if weak or operand.linkage != "extern_weak"
    }
    return [
        name
        for name, value in used.items()
        if not name.startswith("llvm.")
        if (isinstance(value, ir.Function) and value.is_declaration)
        or (isinstance(value, ir.GlobalVariable) and value.initializer is None)
    ]


def _mentioned_globals(module: ir.Module) -> Iterator[ir.GlobalValue]:
    """Those in instructions and in initialisers, however deep within a constant."""
    bodies = map(instructions_in, module.functions)
    pending: list[object] = [*non_local_operands(list(chain.from_iterable(bodies)))]
    pending += (
        each.initializer
        for each in module.global_values
        if isinstance(each, ir.GlobalVariable) and not each.name.startswith("llvm.")
    )
    for value in pending:
        if isinstance(value, ir.GlobalValue):
            yield value
        elif isinstance(value, ConstantExpression):
            pending += value.operands
        elif isinstance(value, ir.Constant) and isinstance(
            value.constant, list | tuple
        ):
            pending += value.constant


def at_first_use(module: ir.Module, name: str, said: Diagnostic) -> Diagnostic:
    """Places a diagnostic at the first call of a global or else at its declaration."""
    calls = (
        call
        for function in module.functions
        for call, callee in calls_in(function)
        if callee.name == name and source_span(call)
    )
    place = next(calls, None) or module.globals.get(name)
    if place is None:
        return said
    return said._replace(span=source_span(place), notes=source_notes(place))


def _unknown_intrinsic(module: ir.Module, name: str) -> Diagnostic:
    known = (op for dialect in active_dialects() for op in dialect.ops)
    said = Diagnostic(f"LLVM has no intrinsic '{name}'", hint=did_you_mean(name, known))
    return at_first_use(module, name, said)


def _types_left(module: ir.Module, target: Target) -> list[Diagnostic]:
    """The first use of each type that a dialect defines."""
    places: dict[ir.Type, ir.Value] = {}
    for function in defined_functions(module):
        for type_, place in target_types_in(function):
            if not type_.target_name.startswith(_LLVM_TYPES):
                places.setdefault(type_, place)
    return [
        diagnostic_at(
            place, f"{type_} has no lowering for {target.name}", hint=LOWERING_HINT
        )
        for type_, place in places.items()
    ]


def _backend_error(module: ir.Module, target: Target, said: str) -> DiagnosticError:
    if _UNKNOWN_TYPE.search(said) and (left := _types_left(module, target)):
        return DiagnosticError(*left)
    if found := _UNKNOWN_FEATURE.search(said):
        users = (f for f in module.functions if found[1] in " ".join(f.attributes))
        span = next(map(source_span, users), None)
        return error(f"{target.name} has no {found[2]} '{found[1]}'", span)
    reason, *details = [
        re.sub(r"^(LLVM ERROR|error): (<unknown>:0:0: )?|0x[0-9a-f]{8,}: ", "", line)
        for line in map(str.strip, said.splitlines())
        if line
    ]
    function, place = _culprit(module, said)
    what = f"@{function.name}" if function else "this module"
    return error(
        f"LLVM cannot compile {what} for {target.name}: {reason}",
        source_span(place) if place else None,
        notes=[
            *(source_notes(place) if place else ()),
            *(
                Note(line)
                for line in details[:_MOST_NOTES]
                if not _FUNCTION.match(line)
            ),
        ],
    )


def _culprit(
    module: ir.Module, said: str
) -> tuple[ir.Function | None, ir.Value | None]:
    """The function and the place that LLVM's last words are about, as far as they tell."""
    named = _FUNCTION.search(said)
    function = module.globals.get(named[1]) if named else None
    blamed = function if isinstance(function, ir.Function) else None
    if intrinsic := _INTRINSIC.search(said):
        for suspect in filter(None, (blamed, *module.functions)):
            for call, callee in calls_in(suspect):
                if f"{callee.name}.".startswith(f"{intrinsic[0]}."):
                    return suspect, call
    return blamed, blamed
