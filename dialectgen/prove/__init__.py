"""Proofs that rewrites are right. Only this package imports the solver."""

from importlib.util import find_spec

if find_spec("bitwuzla") is None:
    raise ModuleNotFoundError(
        "proving needs a solver: pip install 'dialectgen[prove]'", name="bitwuzla"
    )

from dialectgen.prove.modules import assert_refines, prove_functions
from dialectgen.prove.verdicts import Counterexample, Result, Verdict

__all__ = ["Counterexample", "Result", "Verdict", "assert_refines", "prove_functions"]
