"""The llvmlite stubs say what the installed llvmlite does."""

import ast
import inspect
import re
import subprocess
import sys

import pytest
from llvmlite import ir

from tests.support.tools import ROOT

# `functools.wraps` gives these the signature of a docstring holder, which is never called.
WRAPPED = {
    name: method
    for name, method in vars(ir.IRBuilder).items()
    if inspect.isfunction(method)
    and hasattr(method, "__wrapped__")
    and not inspect.isgeneratorfunction(method.__wrapped__)
}
PARTIAL = re.compile(
    r"llvmlite\.binding\S* (is not present in stub|failed to find stubs)"
)
ALLOWED = [
    *(rf"llvmlite\.ir\.builder\.IRBuilder\.{name}" for name in WRAPPED),
    r"llvmlite\.ir\.values\.Value\.get_reference",  # on every subclass instead
    r"llvmlite\.ir\.types\.MetaDataType\.as_pointer",  # only raises
    r"llvmlite\.ir\.types\.\w+\.from_llvm",  # for llvmlite.binding's own use
    r"llvmlite\.ir\.ir_layer_typed_pointers_enabled",  # leaks through a star import
    r"llvmlite\.binding\.\w+\.__init__",  # these take raw C pointers
]


def test_stubtest_finds_no_untruth_and_nothing_missing_from_ir(tmp_path):
    allowlist = tmp_path / "allowed.txt"
    allowlist.write_text("\n".join(ALLOWED))
    command = [sys.executable, "-m", "mypy.stubtest", "--concise"]
    options = ["--allowlist", allowlist, "--ignore-unused-allowlist"]
    result = subprocess.run(
        [*command, *options, "llvmlite.ir", "llvmlite.binding"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    faults = [
        line for line in result.stdout.splitlines() if not PARTIAL.fullmatch(line)
    ]
    assert (faults, result.stderr) == ([], "")


@pytest.mark.parametrize("name", WRAPPED)
def test_wrapped_builder_methods_have_their_real_parameters(name):
    stub = ast.parse((ROOT / "llvmlite-stubs/ir/builder.pyi").read_text())
    [declared] = [node for node in ast.walk(stub) if getattr(node, "name", "") == name]
    real = inspect.signature(WRAPPED[name], follow_wrapped=False)
    assert [argument.arg for argument in declared.args.args] == list(real.parameters)
