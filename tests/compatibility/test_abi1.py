"""What users wrote and stored against runtime ABI 1 still works. abi1/ only grows."""

import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from dialectgen.cli.loading import load_shipped
from dialectgen.runtime import Op, read_module, verify
from tests.support.commands import dialectgen

STORED = Path(__file__).with_name("abi1")
PRINTED = """\
refused stored.shift by
rounds 5
shift 7 Exact True
log hello 5 8
[] {<2 x float>, <2 x float>} Plan(depth=2, quick=False)
"""


@pytest.mark.parametrize("regenerated", [False, True])
def test_a_program_runs_on_its_module(regenerated, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    if regenerated:
        assert dialectgen(tmp_path / "stored.td", "-o", tmp_path).exit_code == 0
    command = [sys.executable, tmp_path / "program.py"]
    assert subprocess.check_output(command, text=True) == PRINTED


def test_stored_calls_are_still_valid_ops():
    load_shipped()
    module = read_module(STORED / "shipped.ll")
    firsts = [f.blocks[0].instructions[0] for f in module.functions if f.blocks]
    assert len(firsts) == 80
    assert all(isinstance(each, Op) for each in firsts)
    assert verify(module) == []


def test_no_public_name_is_gone():
    for line in (STORED / "names.txt").read_text().splitlines():
        module, *names = line.split()
        assert set(names) <= set(import_module(module).__all__)
