"""The model of LLVM against LLVM itself: its folder, its optimiser and its JIT."""

import re
from itertools import chain, product

import pytest
from llvmlite import ir

from dialectgen.prove import prove_functions
from dialectgen.prove.semantics import integers, operations
from dialectgen.prove.semantics.runs import Operation, Run
from dialectgen.prove.terms import lemmas
from dialectgen.prove.terms.bits import Bits, all_of
from dialectgen.prove.terms.ieee import HALF, opposite_sums
from dialectgen.prove.terms.queries import Deadline, example_of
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
    [(generated.integer_function, 100), (generated.float_function, 25)],
)
def test_what_instcombine_does_is_proved(make, count):
    before = "".join(make(seed, f"f{seed}") for seed in range(count))
    results = prove_functions(before, generated.optimised(llvm_tool("opt"), before))
    assert [each.verdict for each in results] == ["proved"] * count


def test_a_mutant_is_proved_exactly_when_the_jit_finds_no_difference():
    names = [f"f{seed}" for seed in range(50)]
    texts = [generated.integer_function(n, n, width=4, is_total=True) for n in names]
    before, after = "".join(texts), "".join(map(generated.mutant, names, texts))
    tables = (generated.tables(each, names, 4) for each in (before, after))
    expected = ["proved" if a == b else "refuted" for a, b in zip(*tables, strict=True)]
    assert [each.verdict for each in prove_functions(before, after)] == expected
    calling = prove_functions(*map(generated.through_calls, (before, after)))
    assert [each.verdict for each in calling] == expected
    assert set(expected) == {"proved", "refuted"}


@pytest.mark.parametrize("is_signed", [False, True])
@pytest.mark.parametrize("width", [1, 2, 3])
def test_every_lemma_about_division_holds(width, is_signed):
    numbers = [Bits(width, n) for n in range(1 << width)]
    for a, b in product(numbers, repeat=2):
        division = lemmas.Division(a, b, is_signed)
        found = [*lemmas.of_one(division)]
        found += lemmas.of_signed(division) if is_signed else ()
        found += (lemmas.of_chain(division, each) for each in numbers)
        for c, d in product(numbers, repeat=2):
            wider = lemmas.Division(c.resized(4), d.resized(4), is_signed=False)
            found.append(lemmas.of_two(division.of_sizes, wider))
            found += lemmas.of_product(division, c, d)
        assert all(each.known for each in found), (a.known, b.known)


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_rotations_in_a_row_are_those_of_a_string(width):
    def turned(text, name, amount):
        cut = (amount if name == "llvm.fshl" else -amount) % width
        return text[cut:] + text[:cut]

    steps = [*product(("llvm.fshl", "llvm.fshr"), range(1 << width))]
    for chain_ in product(steps, repeat=2):
        run, value = Run(), Bits(width, 11)
        text = f"{value.known:0{width}b}"
        for name, amount in (*chain_, chain_[0]):
            op = Operation(name, ir.IntType(width), {})
            value = integers.RULES[name](
                run, op, value, value, Bits(width, amount)
            ).bits
            text = turned(text, name, amount)
            assert value.known == int(text, 2)


def test_the_lemma_about_opposite_sums_holds_at_the_edges():
    edges = (0, 1, 0x3C00, 0x3C01, 0x6800, 0x7BFF, 0x7C00, 0x7E00)
    numbers = [Bits(16, n | sign) for n in edges for sign in (0, 0x8000)]
    found = []
    for a, b in product(numbers, repeat=2):
        one = HALF.compute("sub", a, b).term
        found += opposite_sums(one, HALF.compute("sub", b, a).term)
        found += opposite_sums(one, HALF.compute("add", HALF.negated(a), b).term)
    assert found and example_of([~all_of(found)], Deadline(60)) is None


def test_the_folder_is_asked_about_all_that_is_modelled():
    groups = (*(folded.integer_cases(n) for n in (2, 16)), folded.vector_cases())
    cases = chain(*groups, *map(folded.float_cases, ("half", "double")))
    words = {word for each in cases for word in re.findall(r"[\w.]+", each.body)}
    flags = {flag for each in operations.POISON_FLAGS.values() for flag in each}
    # The folder gives these no one value. The random functions and test_functions.py have them.
    others = {"phi", "freeze", "llvm.assume"}
    assert (operations.MODELLED | flags) - words == others
