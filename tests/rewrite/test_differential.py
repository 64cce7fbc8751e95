"""Random programs with exceptions, coroutines and the like, judged by LLVM."""

import pytest

from dialectgen import passes
from dialectgen.rewrite import Pass, Rewriter
from dialectgen.rewrite.passes.base import registry
from oracles.differential import Trial
from oracles.rewriter_edits import EDITS
from tests.support.tools import llvm_tool

SHIPPED = [
    name
    for name, each in registry.items()
    if each.__module__.startswith(passes.__name__)
]


def trial(seed):
    return Trial(seed, llvm_tool("opt"), llvm_tool("lli"))


def test_no_pass_changes_what_a_program_prints():
    program = trial(0)
    for name in SHIPPED:
        program.check_passes(name)


@pytest.mark.parametrize("seed", range(1, 4))
def test_cleaning_up_keeps_the_calls_that_llvm_keeps(seed):
    program = trial(seed)
    program.check_passes("canonicalize")
    program.check_kept_calls()


def test_no_edit_changes_what_a_program_prints():
    made = {edit for seed in range(4) for edit in trial(seed).check_edits()}
    assert made == set(EDITS)


def test_a_pass_that_drops_a_throwing_call_is_caught(monkeypatch):
    class Careless(Pass):
        name = "careless"

        def run(self, module):
            rw = Rewriter()
            for call in rw.users(module.get_global("may_throw")):
                if call.opname == "call":
                    rw.replace(call, call.type(0))

    monkeypatch.setitem(registry, "careless", Careless)
    with pytest.raises(AssertionError, match="prints something else"):
        trial(0).check_passes("careless")
