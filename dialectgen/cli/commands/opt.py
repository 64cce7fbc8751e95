"""`dialectgen opt`: verify a module and run passes over it."""

from contextlib import ExitStack

import click
from llvmlite import ir

from dialectgen.cli.config import project_config
from dialectgen.cli.debugging import changes, check_traced, print_hits, spellings
from dialectgen.cli.ir_input import load_all, module_options
from dialectgen.cli.output import write_output
from dialectgen.cli.passes_option import parse_passes, passes_option
from dialectgen.cli.proofs import ProofAfterEachPass, time_limit_option
from dialectgen.cli.report import report
from dialectgen.cli.user_exceptions import reporting_failures
from dialectgen.diagnostics import Diagnostic, DiagnosticError, Severity
from dialectgen.ir import format_module
from dialectgen.rewrite import Pass, PassManager, PatternTrace, Pipeline
from dialectgen.rewrite.passes.base import declared, options_of, registry
from dialectgen.rewrite.passes.manager import verify_ops
from dialectgen.rewrite.passes.options import default_text, placeholder
from dialectgen.rewrite.passes.unverified import set_aside
from dialectgen.rewrite.patterns.trace import untraced
from dialectgen.runtime import verify


class _ListingPasses(click.Command):
    """Its help comes after the other options, so that it lists the passes that they load."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(
            ctx, sorted(args, key=ctx.help_option_names.__contains__)
        )

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        option = super().get_help_option(ctx)
        if option:
            option.is_eager = False
        return option

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        given = ctx.params
        include_dirs = given.get("include_dirs") or project_config().include_dirs
        defines = given.get("defines") or project_config().defines
        defs, loads = given.get("defs", ()), given.get("loads", ())
        discovers = not given.get("no_discover")
        load_all(defs, include_dirs, defines, loads, discovers=discovers)
        rows = []
        for name, pass_class in sorted({**declared, **registry}.items()):
            state = "" if name in registry else " (nothing implements it)"
            rows.append((name, pass_class.summary + state))
            for option in options_of(pass_class).values():
                summary = f"{option.summary} [default: {default_text(option)}]"
                rows.append((f"  {option.name}={placeholder(option)}", summary.strip()))
        with formatter.section("Passes"):
            formatter.write_dl(rows)


class _Observer:
    def __init__(
        self, module: ir.Module, printed: tuple[str, ...] | None, *, print_changed: bool
    ) -> None:
        self._module = module
        self._before = self._text() if print_changed else None
        self._printed = printed
        self.proof: ProofAfterEachPass | None = None
        self._times: list[tuple[str, float]] = []

    def after_pass(self, pass_: Pass, seconds: float) -> None:
        self._times.append((pass_.name or type(pass_).__name__, seconds))
        name = self._times[-1][0]
        if self._printed is None or name in self._printed:
            click.echo(f"; *** IR after {name} ***\n{self._text()}", err=True)
        if self._before is not None:
            before, self._before = self._before, self._text()
            diff = "".join(changes(before, self._before))
            title = f"changed by {name}" if diff else f"{name} changed nothing"
            click.echo(f"; *** {title} ***\n{diff}", err=True, nl=False)
        if self.proof:
            with untraced():
                self.proof.check(name)

    def _text(self) -> str:
        try:
            return format_module(self._module)
        except DiagnosticError:
            return str(self._module)  # Invalid IR is what one most needs to see.

    def print_times(self) -> None:
        total = sum(seconds for _, seconds in self._times)
        for name, seconds in [*self._times, ("total", total)]:
            share = seconds / total if total else 1
            click.echo(f"{seconds * 1000:10.2f} ms {share:7.1%}  {name}", err=True)


def _last_name(pass_: Pass) -> str:
    """A pipeline ends when its last pass does."""
    steps = list(pass_.passes()) if isinstance(pass_, Pipeline) else []
    return _last_name(steps[-1]) if steps else pass_.name


def _reported_as_warnings(module: ir.Module) -> list[Diagnostic]:
    """Verifies the module, and returns the errors."""
    found = verify(module)
    report(each._replace(severity=Severity.WARNING) for each in found)
    return [each for each in found if each.severity is Severity.ERROR]


@click.command(cls=_ListingPasses)
@module_options
@passes_option
@click.option("-o", "output", metavar="OUT.ll", default="-", help="Where to write.")
@click.option("--print-after", metavar="PASS", multiple=True, help="Print IR after it.")
@click.option("--print-after-all", is_flag=True, help="Print IR after each pass.")
@click.option("--print-changed", is_flag=True, help="Print a diff after each pass.")
@click.option("--trace", is_flag=True, help="Say where patterns fire, and why not.")
@click.option("--trace-only", metavar="PATTERN", multiple=True, help="Trace only that.")
@click.option("--count-patterns", is_flag=True, help="Print how often each fired.")
@click.option("--keep-going", is_flag=True, help="Pass over ops that do not verify.")
@click.option("--time-passes", is_flag=True, help="Print how long each pass took.")
@click.option("--prove-each", is_flag=True, help="Prove what each pass did.")
@time_limit_option
@click.option(
    "--no-verify-each", is_flag=True, help="Verify only the input and the output."
)
def command(
    module: ir.Module,
    pipelines: tuple[str, ...],
    output: str,
    print_after: tuple[str, ...],
    print_after_all: bool,
    print_changed: bool,
    trace: bool,
    trace_only: tuple[str, ...],
    count_patterns: bool,
    keep_going: bool,
    time_passes: bool,
    prove_each: bool,
    time_limit: float,
    no_verify_each: bool,
) -> None:
    """Verify a module, run passes over it, and print it.

    IN.ll is LLVM text or bitcode; `-` is standard input.
    """
    passes = parse_passes(pipelines)
    printed = tuple(map(_last_name, parse_passes(print_after)))
    errors = _reported_as_warnings(module) if keep_going else []
    tell = (lambda note: report([note])) if trace or trace_only else None
    patterns = PatternTrace(
        tell, only=[s for name in trace_only for s in spellings(name)]
    )
    with ExitStack() as stack:
        stack.enter_context(set_aside(module, errors))
        observer = _Observer(
            module, None if print_after_all else printed, print_changed=print_changed
        )
        if prove_each:
            observer.proof = ProofAfterEachPass(module, time_limit)
        if tell or count_patterns:
            stack.enter_context(patterns)
        with reporting_failures("a pass failed"):
            manager = PassManager(
                passes, verify=not no_verify_each, after_pass=observer.after_pass
            )
            report(manager.run(module))
        if no_verify_each:
            verify_ops(module)
    check_traced(patterns, trace_only)
    write_output(output, format_module(module))
    if count_patterns:
        print_hits(patterns)
    if time_passes:
        observer.print_times()
