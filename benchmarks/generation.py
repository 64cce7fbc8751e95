"""Times the main command beside importing the two libraries that it is built on."""

import argparse
import sys
import tempfile
from pathlib import Path

from processes import compare

DEFS = Path(__file__).parents[1] / "defs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as out:
        commands = {
            "import lark, jinja2": [sys.executable, "-c", "import lark, jinja2"]
        }
        for name in ("sme.td", "coopmatrix.td"):
            generate = [sys.executable, "-m", "dialectgen", str(DEFS / name), "-o", out]
            commands[f"dialectgen defs/{name}"] = generate
        compare(commands, runs, cache)


if __name__ == "__main__":
    main()
