"""What `diff` says of random edits agrees with a plain reading of the constraints."""

from collections import Counter
from random import Random

from dialectgen.cli.example_verifier import example_verifier
from dialectgen.review.diff.changes import Kind
from dialectgen.review.diff.dialects import changes_between
from tests.model import reference
from tests.model.test_random_constraints import HEAD, OPS, invent, refusal, samples
from tests.support.dialects import model_of


def edits(op):
    """One constraint is widened, narrowed or replaced."""
    random = Random(op.index)
    for position, name in enumerate("kabr"):
        known = {"n": ["k"][:position], "t": list("kabr"[1:position])}
        other = reference.Inventor(random, known).constraint(
            "nt"[name != "k"], 2, False
        )
        own = op.constraints[name]
        changed = random.choice([other, ("and", own, other), ("or", own, other)])
        yield op._replace(constraints={**op.constraints, name: changed})


def test_compatible_means_compatible_and_witnesses_are_real():
    outcomes = Counter()
    for old in (invent(index)._replace(explicit=True) for index in range(OPS // 4)):
        for new in () if refusal(old) else edits(old):
            if refusal(new):
                continue
            before, after = (model_of(HEAD + each.text) for each in (old, new))
            found = changes_between(before, after)
            constraints = [c for c in found if c.message.startswith("constraint")]
            verdicts = [
                tuple(reference.accepts(op.constraints, values) for op in (old, new))
                for values in (*samples(old), *samples(new))
            ]
            if not any(change.kind is Kind.IR for change in constraints):
                assert (True, False) not in verdicts, (old.text, new.text)
                outcomes["widened" if constraints else "same"] += 1
            if not constraints:
                assert (False, True) not in verdicts, (old.text, new.text)
            for change in constraints:
                outcomes["unproven"] += not change.proven
                if change.witness:
                    assert example_verifier(before)(change.witness) is None, old.text
                    assert example_verifier(after)(change.witness), (old.text, new.text)
                    outcomes["witness"] += 1
    assert min(outcomes[each] for each in ("same", "widened", "witness")) > OPS // 20
    assert outcomes["unproven"] < outcomes["witness"] // 4, outcomes
