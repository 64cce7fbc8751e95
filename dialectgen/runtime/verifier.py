"""Checking every op in a module against its definition."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, Note, Severity
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.ir.core.calls import call_type
from dialectgen.ir.core.constants import Poison
from dialectgen.ir.core.locations import source_notes, source_span
from dialectgen.ir.core.printing import viewed_as
from dialectgen.ir.core.types import TargetType, with_opaque_pointers
from dialectgen.ir.core.unread import possible_callers
from dialectgen.mangling import Suffix, are_plain_suffixes
from dialectgen.runtime.errors import MismatchError, OperandError, describe_argument
from dialectgen.runtime.ops.callees import INTRINSIC_PREFIX
from dialectgen.runtime.ops.dialect_type import type_faults
from dialectgen.runtime.ops.kinds import TYPE, is_in_scope, require_in_scope
from dialectgen.runtime.ops.op import (
    Dialect,
    Op,
    active_dialects,
    op_class_of,
    operand_keys,
)
from dialectgen.runtime.ops.registry import PLAIN_CALLS, adopt, direct_callee, refresh

_NEEDLESS_QUOTES = re.compile(r'([%@])"([-A-Za-z$._][-\w$.]*)"', re.ASCII)


class _Finding(NamedTuple):
    message: str
    warning: str | None = None
    """The code of a warning; None for an error."""
    hint: str | None = None


def verify(target: ir.Module | ir.Function) -> list[Diagnostic]:
    """Errors and warnings about the ops of imported dialects, in layout order.

    A bad op gives one error, its first. What LLVM checks is left to `verify_llvm`.
    """
    if not isinstance(target, ir.Module | ir.Function):
        found = describe_argument(target)
        raise TypeError(f"expected a module or a function, got {found}")
    functions = (
        possible_callers(target, _is_of_a_dialect)
        if isinstance(target, ir.Module)
        else [target]
    )
    verifier = _Verifier()
    return [
        _diagnostic(finding, instruction, function)
        for function in functions
        for block in function.blocks
        for instruction in block.instructions
        if isinstance(instruction, ir.CallInstr)
        for finding in verifier.findings(instruction, function)
    ]


def _is_of_a_dialect(callee: ir.Function) -> bool:
    return op_class_of(callee) is not None or _claimant(callee) is not None


class _Overload(NamedTuple):
    """A callee and operand types that one call has shown to be free of faults."""

    keys: list[object]
    result: ir.Type
    constants: set[tuple[int, ...]]
    """The identities of attribute operands that passed the checks too."""


class _Verifier:
    """Remembers what it has checked, since most calls are like one before them."""

    def __init__(self) -> None:
        self._other_calls: dict[tuple[type, int], list[_Finding]] = {}
        self._overloads: dict[object, _Overload] = {}

    def findings(self, call: ir.CallInstr, function: ir.Function) -> list[_Finding]:
        if type(call) in PLAIN_CALLS:
            if (found := self._other_calls.get(_kind_of(call))) is not None:
                return found
            adopt(call)
        if isinstance(call, Op):
            overload = self._overloads.get(_fingerprint(call, function))
            if overload is not None and _is_like(call, overload):
                return []
        return self._learn(call, function)

    def _learn(self, call: ir.CallInstr, function: ir.Function) -> list[_Finding]:
        refresh(call)
        if not isinstance(call, Op):
            found = list(_near_misses(call))
            if all(each.warning for each in found):  # An error tells of its own call.
                self._other_calls[_kind_of(call)] = found
            return found
        found, key = list(_findings(call, function)), _fingerprint(call, function)
        if not found and key is not None:
            result = with_opaque_pointers(call.type)
            self._overloads[key] = _Overload(operand_keys(call), result, set())
        return found


def _kind_of(call: ir.CallInstr) -> tuple[type, int]:
    return type(call), id(call.callee)


def _fingerprint(op: Op, function: ir.Function) -> object:
    """Equal for ops that differ at most in attributes. None if one needs a closer look."""
    callee, *arguments = op.operands
    if not isinstance(callee, ir.Function) or call_type(op) is not callee.ftype:
        return None
    key = [type(op), callee, op.type.__str__()]
    for argument in arguments:
        if not is_in_scope(argument, function):
            return None
        key.append(argument.type.__str__())
    return tuple(key)


def _is_like(op: Op, overload: _Overload) -> bool:
    """Whether the op's attributes are as good as those of the overload's first call."""
    spec, operands = op._spec, op.operands
    constants = tuple([id(operands[field.index + 1]) for field in spec.encoded])
    if constants in overload.constants:
        return True
    keys, result = overload.keys.copy(), overload.result
    try:
        for field in spec.encoded:
            operand = operands[field.index + 1]
            if field.kind is TYPE and not isinstance(operand, Poison):
                return False
            keys[field.index] = field.kind.decode(operand, field.name)
        expected = spec.result_type(keys, result)
    except (MismatchError, OperandError):
        return False
    if expected is not result and expected != result:
        return False
    if spec.pure_checks:
        overload.constants.add(constants)
    return True


def _findings(call: Op, function: ir.Function) -> Iterator[_Finding]:
    try:
        call.verify()
        _check_call(call, function)
    except MismatchError as mismatch:
        yield _Finding(str(mismatch.of(call._spec.name)))
    except OperandError as error:
        yield _Finding(str(error))
    else:
        yield from _warnings(call)


def _check_call(op: Op, function: ir.Function) -> None:
    for name, operand in _named_operands(op):
        require_in_scope(operand, name, function)


def _named_operands(op: Op) -> Iterator[tuple[str, ir.Value]]:
    fields = op._spec.operands
    for index, operand in enumerate(op.operands[1:]):
        yield (
            fields[index].name if index < len(fields) else str(op._spec.varargs),
            operand,
        )


def _warnings(op: Op) -> Iterator[_Finding]:
    spec = op._spec

    def warning(code: str, name: str | None, expected: str, got: object) -> _Finding:
        return _Finding(str(OperandError(spec.name, name, expected, str(got))), code)

    callee = direct_callee(op)
    assert callee is not None
    made_as = with_opaque_pointers(call_type(op))
    if str(made_as) != str(with_opaque_pointers(callee.ftype)):
        yield warning("call-type", None, f"a call of type {callee.ftype}", made_as)
    if not spec.results and not isinstance(op.type, ir.VoidType):
        yield warning("value-from-void-op", None, "no result", op.type)
    elif (expected := _expected_name(op)) is not None:
        yield warning("wrong-suffix", None, f"@{expected}", op.callee.get_reference())
    for field in spec.operands:
        operand = op.operands[field.index + 1]
        if field.kind is TYPE and not isinstance(operand, Poison):
            found = describe_argument(operand)
            yield warning("type-operand-not-poison", field.name, "poison", found)
    for name, value in (*_named_operands(op), (", ".join(spec.results), op)):
        for fault in type_faults(value.type):
            yield _Finding(f"{spec.name}: '{name}': {fault}", "malformed-type")


def _expected_name(op: Op) -> str | None:
    """The name that a builder would give the callee, if it has another."""
    spec, callee = op._spec, direct_callee(op)
    assert callee is not None
    parameters = spec.parameter_types(operand_keys(op))
    try:
        expected = spec.callee_name(with_opaque_pointers(op.type), parameters)
    except MismatchError:
        return None
    # A builder numbers a name that is taken, and LLVM does so for unnamed structs.
    number = r"(_\d+)?" if spec.suffix is Suffix.RESULT else r"(\.\d+)?"
    return None if re.fullmatch(re.escape(expected) + number, callee.name) else expected


def _near_misses(call: ir.CallInstr) -> Iterator[_Finding]:
    """Warnings about a call that looks like an op and is none."""
    callee = call.callee
    if not isinstance(callee, ir.Function):
        return
    if op_class := op_class_of(callee):
        if isinstance(call, ir.InvokeInstr) and not callee.name.startswith(
            INTRINSIC_PREFIX
        ):
            message = f"{op_class._spec.name}: expected a call, got an invoke"
            yield _Finding(message, "invoked-op", "an invoke is never an op")
        return
    if dialect := _claimant(callee):
        if op_class := _op_with_other_types(callee, dialect):
            yield _misspelt(call, op_class)
            return
        base_name = callee.name.partition("__")[0]
        if base_name in dialect.ops:
            suffix = dialect.ops[base_name]._spec.suffix
            hint: str | None = f"after '{base_name}' comes {suffix.value}"
        else:
            hint = did_you_mean(base_name, dialect.ops)
        message = f"dialect '{dialect.name}' has no op for @{callee.name}"
        yield _Finding(message, "unknown-op", hint)


def _claimant(callee: ir.Function) -> Dialect | None:
    """The dialect in whose namespace `callee` is declared."""
    # Dialects of intrinsics declare only those that they need.
    if not callee.is_declaration or callee.name.startswith(INTRINSIC_PREFIX):
        return None
    owners = (d for d in active_dialects() if callee.name.startswith(f"{d.name}."))
    return max(owners, key=lambda owner: len(owner.name), default=None)


def _op_with_other_types(callee: ir.Function, dialect: Dialect) -> type[Op] | None:
    """The op whose name is followed by a struct or target type that `callee` lacks."""
    types = callee.ftype.return_type, *callee.ftype.args
    names = [each.target_name for each in types if isinstance(each, TargetType)]
    target = "|".join(map(re.escape, [f"{dialect.name}.", *names]))
    composite = re.compile(rf"\.((nx)?v\d+|a\d+)*(sl?_.*s|t({target}).*t)(\.|$)")
    for name in sorted(dialect.ops, key=len, reverse=True):
        op_class = dialect.ops[name]
        if op_class._spec.suffix is Suffix.TYPES and callee.name.startswith(name):
            found = composite.search(callee.name, len(name))
            between = callee.name[len(name) : found.start()] if found else None
            if between == "" or (between and are_plain_suffixes(between)):
                return op_class
    return None


def _misspelt(call: ir.CallInstr, op_class: type[Op]) -> _Finding:
    hint = f"{call.callee.get_reference()} spells a type that it does not take or give"
    try:
        viewed_as(op_class, call).verify()
    except OperandError as error:
        return _Finding(str(error), hint=_tidy(hint))
    expected = "a suffix that spells its types"
    return _Finding(
        str(
            OperandError(
                op_class._spec.name, None, expected, call.callee.get_reference()
            )
        )
    )


def _diagnostic(
    finding: _Finding, call: ir.CallInstr, function: ir.Function
) -> Diagnostic:
    span, text = source_span(call), _tidy(" ".join(str(call).split("\n")))
    place = f"in @{function.name}"
    # Without a line to show, the message has to hold the instruction.
    message = f"{_tidy(finding.message)} ({place if span else f'{place}: {text}'})"
    severity = Severity.WARNING if finding.warning else Severity.ERROR
    notes: tuple[Note, ...] = (Note(f"the call is: {text}"),) if span else ()
    notes += source_notes(call)
    return Diagnostic(message, span, severity, notes, finding.hint, finding.warning)


def _tidy(text: str) -> str:
    """`text` without the quotes that llvmlite puts around every name."""
    return _NEEDLESS_QUOTES.sub(r"\1\2", text)
