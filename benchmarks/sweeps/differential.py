"""Puts random programs through every pass and through random edits. Needs LLVM 22."""

import sys
from pathlib import Path

import click

import dialectgen.passes  # noqa: F401
from dialectgen.rewrite.passes.base import registry

sys.path.insert(0, str(Path(__file__).parents[2]))

from oracles.differential import Trial


@click.command(help=__doc__)
@click.option("--first", default=0, help="The first seed.")
@click.option("--count", default=300, help="How many programs.")
def main(first: int, count: int) -> None:
    edits = failures = 0
    for seed in range(first, first + count):
        try:
            trial = Trial(seed, "opt-22", "lli-22")
            for name in registry:
                trial.check_passes(name)
            trial.check_kept_calls()
            edits += len(trial.check_edits())
        except Exception as failure:  # noqa: BLE001
            failures += 1
            print(f"seed {seed}: {type(failure).__name__}: {failure}")
    print(f"{count} programs, {len(registry)} passes, {edits} edits: {failures} failed")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
