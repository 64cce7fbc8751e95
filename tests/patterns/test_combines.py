"""Runs code before and after each rule of combines.td."""

import re
from pathlib import Path

import numpy as np

from dialectgen.emit.python.modules import emit_python
from dialectgen.model.load import load_model
from dialectgen.rewrite import Rewriter, apply_patterns
from dialectgen.runtime import parse_module
from dialectgen.target import Jit
from tests.support.dialects import import_model
from tests.support.linters import assert_clean

RULES = Path(__file__).with_name("combines.td")
CASES = re.findall(r"// (.*) \| (.*)\n *def (\w+)", RULES.read_text())
# No float that is made of these is a NaN, whose bits a rule need not keep.
BYTES = [0, 0, 0, 1, 2, 0x3C, 0x40, 0x77, 0x80, 0xC1, 0xF0]


def function_text(name, type_, body):
    statements = re.sub(r"\bT\b", type_, body).split(";")
    lines = [
        f"%p{name} = getelementptr i8, ptr %in, i64 {16 * number}\n"
        f"%{name} = load {type_}, ptr %p{name}, align 1"
        for number, name in enumerate("xyz")
    ]
    lines += [f"%v{number} = {each}" for number, each in enumerate(statements)]
    return f"define void @{name}(ptr %in, ptr %out) {{\n{chr(10).join(lines)}\nret void }}\n"


def storing_results(module):
    for function in module.functions:
        if function.blocks:
            *_, last, end = function.blocks[0].instructions
            (rw := Rewriter()).position_before(end)
            rw.store(last, function.args[1], align=1)
    return module


def test_rules_fire_and_keep_what_llvm_computes(tmp_path):
    model = load_model([RULES])
    patterns = import_model(model)["combines"].PATTERNS
    text = "".join(
        function_text(side + name, type_, body)
        for type_, body, name in CASES
        for side in ("before", "after")
    )
    module = storing_results(parse_module(text))
    for (_, _, name), pattern in zip(CASES, patterns, strict=True):
        assert apply_patterns(module.get_global(f"after{name}"), [pattern]), name
    jit = Jit(module)
    for given in np.random.default_rng(1).choice(np.uint8(BYTES), (200, 48)):
        for _, _, name in CASES:
            before, after = np.zeros((2, 32), np.uint8)
            jit[f"before{name}"](given, before)
            jit[f"after{name}"](given, after)
            assert before.tobytes() == after.tobytes(), name
    assert_clean(emit_python(model), tmp_path)
