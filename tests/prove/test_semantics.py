"""The model of LLVM against LLVM itself: its folder, its optimiser and its JIT."""

import pytest

from dialectgen.prove import prove_functions
from oracles import folded_instructions as folded
from oracles import random_functions as generated
from tests.support.tools import llvm_tool

_GROUPS = {
    "i1": (folded.integer_cases(1), 27),
    "i2": (folded.integer_cases(2), 25),
    "i32": (folded.integer_cases(32), 5),
    "vectors": (folded.vector_cases(), 40),
    "half": (folded.float_cases("half"), 12),
}


@pytest.mark.parametrize("group", _GROUPS)
def test_python_and_the_solver_compute_what_llvm_folds(group):
    _, wrong = folded.disagreements(llvm_tool("opt"), *_GROUPS[group])
    assert not wrong


@pytest.mark.parametrize(
    ("make", "count"),
    [(generated.integer_function, 150), (generated.float_function, 25)],
)
def test_what_instcombine_does_is_proved(make, count):
    before = "".join(make(seed, f"f{seed}") for seed in range(count))
    results = prove_functions(before, generated.optimised(llvm_tool("opt"), before))
    assert [each.verdict for each in results] == ["proved"] * count


def test_a_mutant_is_proved_exactly_when_the_jit_finds_no_difference():
    names = [f"f{seed}" for seed in range(80)]
    texts = [generated.integer_function(n, n, width=4, is_total=True) for n in names]
    before, after = "".join(texts), "".join(map(generated.mutant, names, texts))
    tables = (generated.tables(each, names, 4) for each in (before, after))
    expected = ["proved" if a == b else "refuted" for a, b in zip(*tables, strict=True)]
    assert [each.verdict for each in prove_functions(before, after)] == expected
    assert set(expected) == {"proved", "refuted"}
