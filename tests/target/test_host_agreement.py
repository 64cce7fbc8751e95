"""The host engine and QEMU agree, bit for bit, on one overload of every intrinsic."""

from random import Random

from dialectgen.target import Program
from oracles.intrinsic_cases import FEATURES, build_cases, disagreements
from tests.support.tools import qemu


def test_the_engines_agree():
    qemu()
    random = Random(0)
    module, cases = build_cases(
        lambda elements: random.sample(elements, len(elements))[:1]
    )
    assert len(cases) > 150
    with (
        Program(module, engine="host", features=FEATURES) as host,
        Program(module, engine="qemu", features=FEATURES) as emulated,
    ):
        assert list(disagreements(host, emulated, cases, svl=256)) == []
