"""Checks the prover against LLVM at length: its folder, InstCombine and JIT. Needs opt-22."""

import argparse
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from dialectgen.model.load import load_model
from dialectgen.prove import prove_functions
from dialectgen.prove.patterns.rules import results
from oracles import folded_instructions as folded
from oracles import random_functions as functions
from oracles import random_rules

OPT = "opt-22"
_EVERY_ROW = 1 << 20


def folder() -> int:
    groups = {
        **{
            f"i{n}, every input": (folded.integer_cases(n), _EVERY_ROW)
            for n in (1, 2, 3, 4)
        },
        "short vectors and aggregates, every input": (
            folded.vector_cases(),
            _EVERY_ROW,
        ),
        **{f"i{n}, edges": (folded.integer_cases(n), 100) for n in (16, 64)},
        **{f"{t}, edges": (folded.float_cases(t), 400) for t in folded.FLOATS},
    }
    faults = 0
    for name, (cases, rows) in groups.items():
        count, wrong = folded.disagreements(OPT, cases, rows)
        print(f"{name}: {count:,} results, {len(wrong)} differ", *wrong[:5], sep="\n  ")
        faults += len(wrong)
    return faults


def optimiser(count: int) -> int:
    faults = 0
    for name, make, passes, share in (
        ("InstCombine on integers", functions.integer_function, (), 1),
        ("-O2 on integers", functions.integer_function, ["default<O2>"], 2),
        ("InstCombine on floats", functions.float_function, (), 5),
    ):
        before = "".join(make(seed, f"f{seed}") for seed in range(count // share))
        found = prove_functions(before, functions.optimised(OPT, before, *passes))
        print(f"{name}: {dict(Counter(str(each.verdict) for each in found))}")
        for each in (each for each in found if each.counterexample):
            print(f"  {each.name}: {each.counterexample}")
            faults += 1
    return faults


def mutants(count: int) -> int:
    names = [f"f{seed}" for seed in range(count)]
    texts = [functions.integer_function(n, n, width=4, is_total=True) for n in names]
    before, after = "".join(texts), "".join(map(functions.mutant, names, texts))
    tables = (functions.tables(each, names, 4) for each in (before, after))
    expected = ["proved" if a == b else "refuted" for a, b in zip(*tables, strict=True)]
    calling = prove_functions(*map(functions.through_calls, (before, after)))
    return _compare(
        "mutants, beside the JIT", prove_functions(before, after), expected
    ) + _compare(
        "the same, with results handed to a declared function", calling, expected
    )


def patterns(count: int) -> int:
    rules = [random_rules.rule(seed) for seed in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "sampled.td")).write_text(random_rules.source(rules))
        subprocess.run(
            [sys.executable, "-m", "dialectgen", file, "-o", folder], check=True
        )
        generated = runpy.run_path(str(file.with_suffix(".py")))["PATTERNS"]
        found = list(results(load_model([str(file)]), 10))
    expected = [*map(random_rules.verdict_by_rewriting, rules, generated)]
    return _compare("patterns, beside their generated code", found, expected)


def _compare(title, found, expected) -> int:
    wrong = [
        each.name for each, e in zip(found, expected, strict=True) if each.verdict != e
    ]
    print(f"{title}: {dict(Counter(expected))}, {len(wrong)} differ", *wrong[:10])
    return len(wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=3000, help="random functions")
    count = parser.parse_args().count
    sys.exit(bool(optimiser(count) + mutants(count) + patterns(count // 5) + folder()))


if __name__ == "__main__":
    main()
