"""examples/fixed_point, beyond the one filter that the manual runs."""

import ast
import importlib
import re
import subprocess
import sys

import numpy as np
import pytest
from llvmlite import ir

from dialectgen.rewrite import PassManager
from dialectgen.target import Jit
from tests.rewrite.support import I32, I64, opnames, start
from tests.support.tools import ROOT

FOLDER = ROOT / "examples/fixed_point"
FORMATS = (8, 0), (8, 7), (13, 4), (32, 30), (64, 40)


@pytest.fixture
def fixed(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    module = importlib.import_module("lowering").fixed
    module.DIALECT.activate()
    return module


@pytest.mark.parametrize("lowering", ["lower-fixed", "lower-meanings"])
def test_casts_round_down_and_saturate(fixed, lowering):
    rw, raw, out = start(ir.VoidType(), I64, ir.PointerType())
    ops, pairs = fixed.Builder(rw), [(a, b) for a in FORMATS for b in FORMATS]
    for index, (old, new) in enumerate(pairs):
        number = ops.from_bits(fixed.QType(*old), rw.trunc(raw, ir.IntType(old[0])))
        result = ops.to_bits(ops.cast(fixed.QType(*new), number))
        rw.store(rw.sext(result, I64), rw.gep(out, [I64(index)], source_etype=I64))
    rw.ret_void()
    cast, got = Jit(rw.module, passes=lowering)["f"], np.zeros(len(pairs), np.int64)
    for number in (-128, -77, -1, 0, 1, 77, 127):
        cast(number, got)
        assert got.tolist() == [
            min(max(number << g >> f, -(1 << bits - 1)), (1 << bits - 1) - 1)
            for (_, f), (bits, g) in pairs
        ]


@pytest.mark.parametrize(("fraction", "left"), [(4, 2), (5, 5)])
def test_folds_apply_only_within_one_format(fixed, fraction, left):
    old, new = fixed.QType(32, 4), fixed.QType(32, fraction)
    rw, x = start(I32, old)
    ops = fixed.Builder(rw)
    same_bits = ops.from_bits(new, ops.to_bits(x))
    rw.ret(ops.to_bits(ops.cast(old, ops.add(same_bits, ops.from_bits(new, I32(0))))))
    PassManager("canonicalize").run(rw.module)
    assert len(opnames(rw.function)) == left


def test_the_generated_module_is_current():
    command = ["-m", "dialectgen", FOLDER / "fixed.td", "-o", FOLDER, "--check"]
    subprocess.run([sys.executable, *command], check=True)


@pytest.mark.parametrize("name", ["lowering.py", "main.py"])
def test_it_uses_only_public_names(name):
    public = set(re.findall(r"\w+", (ROOT / "docs/api.md").read_text("utf-8")))
    for node in ast.walk(ast.parse((FOLDER / name).read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("dialectgen"):
            assert node.module.count(".") <= 1
            assert {each.name for each in node.names} <= public
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))
