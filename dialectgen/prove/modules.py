"""Proving that each function of one module may replace its namesake in another."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError, Span
from dialectgen.ir import DataLayout, source_span, string_attribute_value, verify_llvm
from dialectgen.prove.lowering import plain_copy
from dialectgen.prove.refinement import Claim, Inputs, Side, refute
from dialectgen.prove.sampling import parameter_names, sample
from dialectgen.prove.semantics.attributes import MEANING_OF
from dialectgen.prove.semantics.functions import Evaluator, passing_of
from dialectgen.prove.semantics.outside import Outside
from dialectgen.prove.semantics.runs import Run
from dialectgen.prove.semantics.values import UndecidedError, Value, unknown_value
from dialectgen.prove.terms.queries import Deadline, OutOfTimeError
from dialectgen.prove.verdicts import (
    SECONDS,
    Counterexample,
    Result,
    Verdict,
    out_of_time,
)
from dialectgen.rewrite.passes.manager import verify_ops

_SECONDS_TO_SAMPLE = 3.0
_LOCAL = ("private", "internal")


def prove_functions(
    before: ir.Module | str, after: ir.Module | str, *, seconds: float = SECONDS
) -> list[Result]:
    """A result for each function that `before` defines. Neither module changes.

    `seconds` is the solver's processor time for each function.
    """
    return list(results(plain_copy(before), plain_copy(after), seconds))


def assert_refines(
    before: ir.Module | str, after: ir.Module | str, *, seconds: float = SECONDS
) -> None:
    """For tests: raises AssertionError unless every function of `before` is proved."""
    found = prove_functions(before, after, seconds=seconds)
    faults = [
        f"@{each.name} is {each.verdict}: {each.counterexample or each.reason}"
        for each in found
        if each.verdict is not Verdict.PROVED
    ]
    if faults or not found:
        raise AssertionError("\n".join(faults) or "`before` defines no function")


def results(before: ir.Module, after: ir.Module, seconds: float) -> Iterator[Result]:
    """Both modules come from `plain_copy`."""
    for function in before.functions:
        is_dropped = function.linkage in _LOCAL and function.name not in after.globals
        if _is_written(function) and not is_dropped:
            yield compare(function, after, seconds)


def _is_written(function: ir.Function) -> bool:
    """Whether it is defined, and not just to hold a meaning."""
    return (
        bool(function.blocks) and string_attribute_value(function, MEANING_OF) is None
    )


def compare(before: ir.Function, module: ir.Module, seconds: float) -> Result:
    after = module.globals.get(before.name)
    if not isinstance(after, ir.Function) or after.is_declaration:
        reason = "only the first module defines it"
        return Result(before.name, Verdict.UNKNOWN, source_span(before), reason)
    span = source_span(after)
    if reason := _why_incomparable(before, after):
        return Result(before.name, Verdict.UNKNOWN, span, reason)
    result = _decided(before, after, span, seconds)
    if result.counterexample and _has_known_callers(after):
        reason = (
            f"{result.counterexample}, but it is {after.linkage}, so its callers decide"
        )
        return Result(before.name, Verdict.UNKNOWN, span, reason)
    return result


def _why_incomparable(before: ir.Function, after: ir.Function) -> str:
    def heading(function: ir.Function) -> object:
        members = [
            _spelled_out(each.type) for each in (function.return_value, *function.args)
        ]
        return members, function.calling_convention, passing_of(function)

    if heading(before) != heading(after):
        return "its type, or the way that it is called, has changed"
    if any(DataLayout(each.module).is_big_endian for each in (before, after)):
        return "a big-endian layout is not modelled"
    return ""


def _spelled_out(type_: ir.Type) -> object:
    """Two modules may give one name to different structs."""
    if isinstance(type_, ir.BaseStructType):
        return type_.packed, [*map(_spelled_out, type_.elements or ())]
    if isinstance(type_, ir.ArrayType):
        return type_.count, _spelled_out(type_.element)
    return str(type_)


def _has_known_callers(function: ir.Function) -> bool:
    """A pass may fit such a function to its calls."""
    return function.linkage in _LOCAL and any(
        isinstance(each, ir.CallInstr) and each.callee is function
        for caller in function.module.functions
        if caller is not function
        for block in caller.blocks
        for each in block.instructions
    )


def _refuted(
    before: ir.Function, after: ir.Function, deadline: Deadline
) -> Counterexample | None:
    """None if it is proved. Raises UndecidedError and OutOfTimeError."""
    names = parameter_names(before)

    def side(function: ir.Function, outside: Outside, run: Run) -> Value:
        arguments = [outside.inputs[each] for each in names]
        return Evaluator(run, outside).call(function, arguments)

    def sides(shared: Run, inputs: Inputs) -> tuple[Side, Side]:
        return partial(side, before, Outside(inputs)), partial(
            side, after, Outside(inputs)
        )

    values = (unknown_value(each.type) for each in before.args)
    old = Outside(dict(zip(names, values, strict=True)))
    new, run = Outside(old.inputs), Run()
    side(before, old, run)
    side(after, new, Run())
    for ours, theirs in zip_longest(old.terms, new.terms):
        if ours != theirs:
            raise UndecidedError(
                f"the calls of @{(ours or theirs)[0]}, which is only declared, differ"
                " in number, order or attributes"
            )
    example = refute(Claim(old.inputs, sides), deadline)
    callees = [each.callee for each in run.calls]
    # Two calls of one function may have changed branches, and so be paired wrongly.
    may_be_crossed = len(set(callees)) < len(callees) and (old.branches or new.branches)
    if example and (may_be_crossed or not old.is_exact):
        raise UndecidedError(f"it depends on what @{callees[0]} does")
    return example


def _decided(
    before: ir.Function, after: ir.Function, span: Span | None, seconds: float
) -> Result:
    try:
        example = _refuted(before, after, Deadline(seconds))
    except (UndecidedError, OutOfTimeError) as failure:
        example, agreed = sample(before, after, Deadline(_SECONDS_TO_SAMPLE))
        if example is None:
            reason = (
                out_of_time(seconds)
                if isinstance(failure, OutOfTimeError)
                else str(failure)
            )
            reason += f"; {agreed} seeded runs agreed" if agreed else ""
            return Result(before.name, Verdict.UNKNOWN, span, reason)
    verdict = Verdict.REFUTED if example else Verdict.PROVED
    return Result(before.name, verdict, span, counterexample=example)


class Changes:
    """Compares a module, after each pass, with what it was before that pass."""

    def __init__(self, module: ir.Module, seconds: float = SECONDS) -> None:
        self._module = module
        self._seconds = seconds
        self._last = plain_copy(module)

    def since_last(self) -> list[Result]:
        """A result for each function that has changed since the last call."""
        try:
            verify_ops(self._module)
            verify_llvm(self._module)
        except DiagnosticError:
            return []  # Invalid IR is for the verifier to report.
        now = plain_copy(self._module)
        last, self._last = self._last, now
        changed = _changed(last, now)
        return [
            compare(each, now, self._seconds)
            for each in last.functions
            if each in changed
        ]


def _changed(before: ir.Module, after: ir.Module) -> set[ir.Value]:
    """The definitions that differ, or that use what does. Those that have gone are left out."""
    users: defaultdict[ir.Value, set[ir.Value]] = defaultdict(set)
    for function in before.functions:
        for instruction in (
            each for block in function.blocks for each in block.instructions
        ):
            for operand in instruction.operands:
                if isinstance(operand, ir.GlobalValue):
                    users[operand].add(function)
    kept = {each for each in before.global_values if each.name in after.globals}
    pending: list[ir.Value] = [
        each for each in kept if str(each) != str(after.globals[each.name])
    ]
    changed = set(pending)
    while pending:
        pending += (new := users[pending.pop()] - changed)
        changed |= new
    return changed & {
        each for each in before.functions if _is_written(each) and each in kept
    }
