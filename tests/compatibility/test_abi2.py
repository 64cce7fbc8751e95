"""What users wrote and stored against runtime ABI 2 still works. abi2/ only grows."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import dialectgen

STORED = Path(__file__).with_name("abi2")
PRINTED = """\
32 3
refused stored.mean a
(0.25, 2.0) 0.5 []
call shl lshr call call call ret
24
"""


@pytest.mark.parametrize("steps", [[], ["stored.td"]], ids=["stored", "regenerated"])
def test_a_program_with_meanings_and_tables_runs(steps, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    for name in steps:
        assert dialectgen(tmp_path / name, "-o", tmp_path).exit_code == 0
    printed = subprocess.check_output([sys.executable, "program.py"], cwd=tmp_path)
    assert printed.decode() == PRINTED
