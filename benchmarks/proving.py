"""Times `dialectgen prove` on 100 generic rules, each at all of its types."""

import statistics
import sys
from collections import Counter
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from subprocess import run
from time import process_time

from dialectgen.model.load import load_model
from dialectgen.prove.patterns.rules import results
from dialectgen.prove.verdicts import SECONDS

RULES = Path(__file__).with_name("proving.td")


def main() -> None:
    times, verdicts = {}, Counter[str]()
    model = load_model([str(RULES)])
    start = process_time()
    for each in results(model, SECONDS):
        times[each.name], start = process_time() - start, process_time()
        verdicts[str(each.verdict)] += 1
        if each.verdict != ("refuted" if each.name.startswith("Wrong") else "proved"):
            print(
                f"{each.name} is {each.verdict}: {each.counterexample or each.reason}"
            )
    print(f"{len(times)} rules: {dict(verdicts)}")
    quick = sum(each < 1 for each in times.values())
    print(f"median {statistics.median(times.values()):.3f} s, {quick} under a second")
    for name in sorted(times, key=times.__getitem__)[-5:]:
        print(f"  {times[name]:5.2f} s  {name}")
    run(
        [sys.executable, "-m", "dialectgen", "prove", RULES],
        capture_output=True,
        check=False,
    )
    usage = getrusage(RUSAGE_CHILDREN)
    print(f"the whole command: {usage.ru_utime + usage.ru_stime:.1f} s")


if __name__ == "__main__":
    main()
