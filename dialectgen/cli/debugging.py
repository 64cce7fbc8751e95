"""What `opt` prints about the passes and the patterns that it runs."""

import re
from collections.abc import Iterator, Sequence

import click

from dialectgen.cli.line_diffs import unified_diff
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.names import function_name
from dialectgen.rewrite import PatternTrace

_DEFINITION = re.compile(
    r'^define [^@]*(@"[^"]*"|@[^(]*).*?^}\n', re.MULTILINE | re.DOTALL
)


def changes(before: str, after: str) -> Iterator[str]:
    """A diff of each function that differs, and then of all that is outside them."""
    old, new = _parts(before), _parts(after)
    for name in dict.fromkeys([*new, *old]):
        if old.get(name) != new.get(name):
            sides = (each.get(name, "").splitlines() for each in (old, new))
            yield from (
                f"{line}\n" for line in unified_diff(next(sides), next(sides), name)
            )


def _parts(text: str) -> dict[str, str]:
    functions = {found[1]: found[0] for found in _DEFINITION.finditer(text)}
    rest = (line for line in _DEFINITION.sub("", text).splitlines(True) if line.strip())
    return functions | {"the module": "".join(rest)}


def print_hits(trace: PatternTrace) -> None:
    for name, hits in trace.hits.most_common():
        if hits:
            click.echo(f"{hits:10}  {name}", err=True)
    for name in trace.never_fired:
        click.echo(f"{'never':>10}  {name}", err=True)


def spellings(name: str) -> tuple[str, str]:
    """A pattern goes by its function's name, or by its record's."""
    module, dot, short = name.rpartition(".")
    return name, module + dot + function_name(short)


def check_traced(trace: PatternTrace, names: Sequence[str]) -> None:
    """Silence about a misspelt name would look like a pattern that met nothing."""
    known = [*trace.hits, *(each.rpartition(".")[2] for each in trace.hits)]
    for name in names:
        if not any(each in known for each in spellings(name)):
            hint = did_you_mean(spellings(name)[-1], known)
            problem = f"no pass applied a pattern named '{name}'"
            raise click.UsageError(f"{problem}; {hint}" if hint else problem)
