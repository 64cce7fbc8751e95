"""Intrinsics imported from LLVM's records, and those in defs/, against LLVM itself."""

import re
from functools import cache
from itertools import islice
from pathlib import Path

import pytest
from llvmlite import binding, ir

from dialectgen import tablegen
from dialectgen.emit.python.modules import emit_python
from dialectgen.model.constraints.examples import examples
from dialectgen.model.dialect import Role
from dialectgen.model.intrinsics.importer import import_intrinsics, intrinsic_name
from dialectgen.model.load import load_model
from tests.support.commands import dialectgen
from tests.support.dialects import import_model
from tests.support.examples import build_example
from tests.support.linters import assert_clean
from tests.support.tools import ROOT, llvm_include_dir


@cache
def llvm_records():
    folder = llvm_include_dir()
    return tablegen.load(folder / "llvm/IR/Intrinsics.td", include_dirs=[folder])


def build_calls(model, dialect, each):
    """A module that calls every op with up to `each` sets of types, and each callee's op."""
    generated = import_model(model._replace(dialects=(dialect,)))[
        dialect.definition.python_name
    ]
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "f")
    builder, callees = ir.IRBuilder(function.append_basic_block()), {}
    for op in dialect.ops:
        found = list(islice(examples(op), each))
        assert found, f"no valid operands for {op.name}"
        for example in found:
            callees[build_example(generated, op, example, builder).callee.name] = op
    builder.ret_void()
    return function.module, callees


def as_llvm_knows_them(module):
    """LLVM's function attributes and parameter list for each callee, by name.

    Ours are taken off first: LLVM gives attributes only to an intrinsic that it knows,
    and it renames one whose suffix is wrong.
    """
    for function in module.functions:
        for holder in (function, *function.args):
            holder.attributes.clear()
    parsed = binding.parse_assembly(str(module), binding.create_context())
    text = str(parsed)
    assert "Unknown intrinsic" not in text
    groups = dict(re.findall(r"^attributes (#\d+) = \{ (.*) \}$", text, re.MULTILINE))
    declared = re.findall(r"^declare .*? @(\S+?)\((.*)\) (#\d+)$", text, re.MULTILINE)
    return parsed, {
        name: (set(re.findall(r"\w+(?:\(.*?\))?", groups[group])), parameters)
        for name, parameters, group in declared
    }


def immediates(parameters):
    plain = re.sub(r"\(.*?\)", "", parameters).split(",")
    return {n for n, parameter in enumerate(plain) if "immarg" in parameter}


def attribute_positions(op):
    return {n for n, each in enumerate(op.operands) if each.role is Role.ATTRIBUTE}


def assert_llvm_agrees(op, attributes, parameters):
    # Ours may be tighter: LLVM's back end needs some constants that its records don't mark.
    assert immediates(parameters) <= attribute_positions(op), op.name
    # LLVM spells no attribute where anything may happen to memory.
    assert set(op.traits.function) <= attributes | {"memory(readwrite)"}, op.name


@pytest.mark.parametrize(
    ("family", "count"), [("sme", 442), ("sve", 958), ("neon", 209)]
)
def test_llvm_verifies_and_recognises_a_call_to_each(family, count):
    model = import_intrinsics(llvm_records(), f"llvm.aarch64.{family}")
    module, callees = build_calls(model, model.dialects[0], each=1)
    parsed, known = as_llvm_knows_them(module)
    parsed.verify()
    assert (model.warnings, len(callees)) == ((), count)
    assert known.keys() == callees.keys()
    for name, op in callees.items():
        attributes, parameters = known[name]
        assert set(op.traits.function) == attributes, name
        assert attribute_positions(op) == immediates(parameters), name


def test_the_intrinsics_in_defs_match_llvms():
    names = {intrinsic_name(each) for each in llvm_records().derived_from("Intrinsic")}
    model = load_model(sorted((ROOT / "defs").glob("*.td")))
    dialects = [each for each in model.dialects if each.name.split(".")[0] == "llvm"]
    assert len(dialects) >= 4
    for dialect in dialects:
        assert {op.name for op in dialect.ops} <= names
        module, callees = build_calls(model, dialect, each=4)
        parsed, known = as_llvm_knows_them(module)
        parsed.verify()
        assert known.keys() == callees.keys()
        for name, op in callees.items():
            assert_llvm_agrees(op, *known[name])


def test_nothing_is_dropped_silently(tmp_path):
    prefix = "llvm.amdgcn"
    model = import_intrinsics(llvm_records(), prefix)
    names = map(intrinsic_name, llvm_records().derived_from("Intrinsic"))
    left_out = {warning.message.split()[0] for warning in model.warnings}
    imported = {op.name for op in model.dialects[0].ops}
    assert imported | left_out == {
        name for name in names if name.startswith(f"{prefix}.")
    }
    neon = import_intrinsics(llvm_records(), "llvm.aarch64.neon")
    assert_clean(emit_python(neon), tmp_path)


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("small.td").write_text("""
        include "llvm/IR/Intrinsics.td"
        def int_toy_add : DefaultAttrsIntrinsic<[llvm_anyint_ty], [LLVMMatchType<0>], [IntrNoMem]>;
        def int_toy_catch : Intrinsic<[llvm_exnref_ty]>;
    """)
    common = ["intrinsics", "small.td", "-I", llvm_include_dir(), "-o", "out"]
    common += ["-D", "TEST_INTRINSICS_SUPPRESS_DEFS"]
    result = dialectgen(*common, "--prefix", "llvm.toy")
    assert result.exit_code == 0
    assert "small.td:4:13: warning: llvm.toy.catch is left out: " in result.stderr
    assert "def add(self, arg0: ir.Value" in Path("out/llvm_toy.py").read_text()
    result = dialectgen(*common, "--prefix", "llvm.tyo")
    assert (result.exit_code, "did you mean 'llvm.toy'?" in result.stderr) == (1, True)
