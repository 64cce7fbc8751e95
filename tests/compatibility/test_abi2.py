"""What users wrote and stored against runtime ABI 2 still works. abi2/ only grows."""

import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from dialectgen.cli.loading import load_shipped
from dialectgen.runtime import Op, read_module, verify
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


def test_stored_calls_of_the_layer_ops_verify():
    load_shipped()
    module = read_module(STORED / "shipped.ll")
    bodies = [module.get_global(f"f{n}").blocks[0].instructions for n in range(24)]
    assert all(isinstance(body[-2], Op) for body in bodies)
    assert verify(module) == []


@pytest.mark.parametrize(
    "line", (STORED / "names.txt").read_text().splitlines(), ids=lambda s: s.split()[0]
)
def test_a_module_keeps_its_public_names(line):
    module, *names = line.split()
    assert set(names) - set(import_module(module).__all__) == set()
