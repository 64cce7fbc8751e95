"""Running passes in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from time import perf_counter

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Severity
from dialectgen.ir import verify_llvm
from dialectgen.ir.edit.blocks import retrack
from dialectgen.ir.edit.uses import known_uses
from dialectgen.ir.gc_pause import without_full_collections
from dialectgen.rewrite.passes.base import Pass, Pipeline, warnings_of
from dialectgen.rewrite.passes.pipeline_text import parse_pipeline
from dialectgen.runtime import verify

_CAREFUL: set[type[Pass]] = set()


def keeps_use_lists(*passes: type[Pass]) -> None:
    """Promises that these very classes edit only through a rewriter and the ops' setters."""
    _CAREFUL.update(passes)


class PassManager:
    """Runs passes, given as objects or as text such as `unroll{factor=2},cse`.

    `after_pass` gets each pass and the seconds that it took, before the result is verified.
    """

    def __init__(
        self,
        passes: str | Iterable[Pass | str],
        *,
        verify: bool = True,
        after_pass: Callable[[Pass, float], None] | None = None,
    ) -> None:
        self._passes = list(_flattened([passes] if isinstance(passes, str) else passes))
        self._verify = verify
        self._after_pass = after_pass

    @without_full_collections()
    def run(self, module: ir.Module) -> list[Diagnostic]:
        """Changes `module` and returns the passes' warnings. Raises DiagnosticError."""
        warnings: list[Diagnostic] = []
        try:
            if self._verify:
                verify_ops(module)
            is_stale = True
            for each in self._passes:
                self._run(each, module, warnings, is_stale=is_stale)
                # Plain llvmlite can edit behind the use lists' back.
                is_stale = type(each) not in _CAREFUL
        except DiagnosticError as failure:
            failure.args = failure.diagnostics = (*warnings, *failure.diagnostics)
            raise
        return warnings

    def _run(
        self,
        pass_: Pass,
        module: ir.Module,
        warnings: list[Diagnostic],
        *,
        is_stale: bool,
    ) -> None:
        start = perf_counter()
        if is_stale:
            for function in filter(known_uses, module.functions):
                retrack(function)
        try:
            pass_.run(module)
        finally:
            warnings += warnings_of(pass_)
            warnings_of(pass_).clear()
        if self._after_pass:
            self._after_pass(pass_, perf_counter() - start)
        if self._verify:
            _verify_result(module, pass_)


def _flattened(passes: Iterable[Pass | str]) -> Iterator[Pass]:
    for each in passes:
        if isinstance(each, str):
            yield from _flattened(parse_pipeline(each))
        elif isinstance(each, Pipeline):
            yield from _flattened(each.passes())
        elif isinstance(each, Pass):
            yield each
        else:
            raise TypeError(
                f"expected a Pass object or a pipeline's text, got {each!r}"
            )


def verify_ops(module: ir.Module) -> None:
    errors = [each for each in verify(module) if each.severity is Severity.ERROR]
    if errors:
        raise DiagnosticError(*errors)


def _verify_result(module: ir.Module, pass_: Pass) -> None:
    try:
        verify_ops(module)
        verify_llvm(module)
    except DiagnosticError as failure:
        name = pass_.name or type(pass_).__name__
        blame = Note(f"the module became invalid in the pass '{name}'")
        blamed = (d._replace(notes=(*d.notes, blame)) for d in failure.diagnostics)
        raise DiagnosticError(*blamed) from None
