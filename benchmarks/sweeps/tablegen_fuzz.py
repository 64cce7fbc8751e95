"""Fuzzes the TableGen front end: any bytes must give records or a located diagnostic.

Needs atheris. Arguments go to libFuzzer, as in `-max_total_time=600`. It starts from the
programs of the differential tests, and works in a temporary folder.
"""

import os
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["dialectgen"]):
    from dialectgen import tablegen
    from dialectgen.diagnostics import DiagnosticError
    from dialectgen.diagnostics.render import render_text

PROGRAMS = Path(__file__).parents[2] / "oracles/tablegen_programs"


def no_includes(path: str) -> bytes:
    raise FileNotFoundError(path)


def load(data: bytes) -> None:
    try:
        tablegen.load("fuzz.td", text=data, read=no_includes)
    except DiagnosticError as failure:
        assert failure.diagnostics
        for diagnostic in failure.diagnostics:
            assert diagnostic.span, diagnostic
            render_text(diagnostic)


def main() -> None:
    os.chdir(tempfile.mkdtemp(prefix="dialectgen-fuzz-"))
    Path("corpus").mkdir()
    for path in PROGRAMS.glob("*.td"):
        for number, seed in enumerate(re.split(rb"// --- .*\n", path.read_bytes())):
            Path(f"corpus/{path.stem}{number}").write_bytes(seed)
    print(f"A failing input is saved in {Path.cwd()}", flush=True)
    atheris.Setup([*sys.argv, "corpus", "-max_len=1024", "-timeout=60"], load)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
