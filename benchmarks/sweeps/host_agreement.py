"""Compares the host engine with QEMU, bit for bit, on every overload of every intrinsic.

The tests run a sample of this sweep.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from dialectgen.target import Program
from oracles.intrinsic_cases import FEATURES, FLAVOURS, build_cases, disagreements

ROUNDS = 3


def main() -> int:
    module, cases = build_cases()
    failed = False
    with (
        Program(module, engine="host", features=FEATURES) as host,
        Program(module, engine="qemu", features=FEATURES) as qemu,
    ):
        for svl in (128, 256, 512, 1024, 2048):
            found = list(disagreements(host, qemu, cases, svl, ROUNDS))
            print(
                f"SVL {svl:4}: {len(cases)} overloads, {ROUNDS * len(FLAVOURS)} inputs each,",
                f"{len(found)} disagree",
                *found,
                flush=True,
            )
            failed = failed or bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
