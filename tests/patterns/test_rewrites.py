"""Generated patterns, run on real IR."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from llvmlite import ir

from dialectgen.emit.json_model import emit_json
from dialectgen.emit.python.modules import emit_python
from dialectgen.ir import verify_llvm
from dialectgen.model.load import load_model
from dialectgen.passes import Canonicalize
from dialectgen.rewrite import ConstInt, apply_patterns
from dialectgen.runtime import verify
from tests.patterns.dialects import OPS, OTHER, PATTERNS
from tests.support.dialects import PRELUDE, import_model, model_of
from tests.support.tools import ROOT, llvm_tool

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
PARAMETERS = {"x": I32, "y": I32, "b": I8, "f": ir.FloatType(), "p": ir.PointerType()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patterns")
    (folder / "calc.td").write_text(PRELUDE + OPS + 'include "rules.td"\n')
    (folder / "rules.td").write_text(PATTERNS)
    (folder / "other.td").write_text(OTHER)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return load_model([folder / "other.td"])


@pytest.fixture(scope="module")
def dialects(model):
    return import_model(model)


def expression(value):
    """The tree of ops that gives a value."""
    if isinstance(value, ConstInt):
        return str(value.value)
    if isinstance(value, ir.CallInstr):
        name = value.callee.name.split("__")[0].rpartition(".")[2]
        return f"{name}({', '.join(map(expression, value.args))})"
    return value.name


@pytest.fixture
def run(dialects):
    """Builds with `build(builder, names)`, canonicalises, and gives what is then used."""
    calc, other = dialects["calc"], dialects["other_dialect"]

    def rewritten(build, patterns=None):
        module = ir.Module()
        signature = ir.FunctionType(ir.VoidType(), PARAMETERS.values())
        function = ir.Function(module, signature, "test")
        sink = ir.Function(module, ir.FunctionType(ir.VoidType(), [], True), "use")
        for argument, name in zip(function.args, PARAMETERS, strict=True):
            argument.name = name
        plain = ir.IRBuilder(function.append_basic_block())
        names = SimpleNamespace(**dict(zip(PARAMETERS, function.args, strict=True)))
        vars(names).update(
            calc=calc, other=other, ir=plain, halve=other.Builder(plain).halve
        )
        values = build(calc.Builder(plain), names)
        used = plain.call(sink, values if isinstance(values, list) else [values])
        plain.ret_void()
        if patterns is None:
            Canonicalize().run(module)
        else:
            apply_patterns(module, patterns)
        assert verify(module) == []
        verify_llvm(module)
        rewritten.instructions = list(function.blocks[0].instructions)[:-2]
        return " ".join(map(expression, used.args))

    return rewritten


def shared_neg(b, v):
    left = b.neg(v.x)
    return [b.add(left, b.neg(v.y)), left]


def swapped(b, v):
    both = b.swap(b.neg(v.x), v.f)
    return [both.x(v.ir), both.y(v.ir)]


@pytest.mark.parametrize(
    ("expected", "build"),
    [
        ("neg(x)", lambda b, v: b.neg(b.neg(b.neg(v.x)))),
        ("x", lambda b, v: b.add(v.x, I32(0))),
        ("add(x, 1)", lambda b, v: b.add(v.x, I32(1))),
        ("-56", lambda b, v: b.add(I8(100), I8(100))),
        ("shift(x, 1, 0)", lambda b, v: b.add(v.x, v.x)),
        ("add(x, y)", lambda b, v: b.add(v.x, v.y)),
        ("shift(x, 7, 0)", lambda b, v: b.shift(b.shift(v.x, 3), 4)),
        (
            "shift(shift(x, 3, 0), 4, 1)",
            lambda b, v: b.shift(b.shift(v.x, 3), 4, v.calc.Rounding.Down),
        ),
        ("neg(add(x, y))", lambda b, v: b.add(b.neg(v.x), b.neg(v.y))),
        ("add(neg(x), neg(y)) neg(x)", shared_neg),
        ("x", lambda b, v: b.cast(I32, v.x)),
        ("cast(b)", lambda b, v: b.cast(I64, b.widen(v.b))),
        ("96", lambda b, v: b.size(ir.VectorType(I32, 3))),
        ("f neg(x)", swapped),
        ("0", lambda b, v: b.add(b.sum([v.x, I8(1)]), b.neg(b.sum([v.x, I8(1)])))),
        (
            "add(sum(x, y), neg(sum(x)))",
            lambda b, v: b.add(b.sum([v.x, v.y]), b.neg(b.sum([v.x]))),
        ),
        ("widen(b)", lambda b, v: b.widen(b.shift(v.b, 0))),
        ("widen(shift(x, 0, 0))", lambda b, v: b.widen(b.shift(v.x, 0))),
        ("shift(x, 8, 1)", lambda b, v: b.paint(b.shift(v.x, 20), v.calc.Colour.Red)),
        ("shift(x, 5, 1)", lambda b, v: b.paint(b.shift(v.x, 5), v.calc.Colour.Red)),
        ("x", lambda b, v: b.shift(v.halve(v.x, v.other.Rounding.Up), 1)),
        (
            "neg(shift(x, 31, 1))",
            lambda b, v: v.halve(b.neg(v.x), v.other.Rounding.Down),
        ),
    ],
)
def test_canonical_form(run, expected, build):
    assert run(build) == expected


@pytest.mark.parametrize(
    ("expected", "build"),
    [
        # The shift would be out of range; the cast changes the type; floats do not shift.
        ("shift(shift(b, 4, 0), 4, 0)", lambda b, v: b.shift(b.shift(v.b, 4), 4)),
        ("cast(x)", lambda b, v: b.cast(I64, v.x)),
        ("add(f, f)", lambda b, v: b.add(v.f, v.f)),
    ],
)
def test_a_replacement_that_would_be_invalid_is_not_built(run, expected, build):
    assert run(build) == expected
    assert len(run.instructions) == expected.count("(")


def test_ops_without_results(run):
    def build(b, v):
        b.log("debug", [v.x])
        b.log("old", [v.x, v.f])
        b.log("other")
        return []

    run(build)
    logged = [(op.text, [*map(expression, op.values)]) for op in run.instructions]
    assert logged == [("new", ["-1", "x", "f"]), ("other", [])]


def test_instead_builds_before_a_write(run):
    def build(b, v):
        value = b.read(v.p, False)
        v.ir.store(v.x, v.p)
        return b.neg(value)

    assert run(build) == "read(p, 1)"
    assert [each.opname for each in run.instructions] == ["call", "store"]


def test_instead_leaves_an_op_that_others_use(run):
    def build(b, v):
        value = b.read(v.p, False)
        return [b.neg(value), value]

    assert run(build) == "neg(read(p, 0)) read(p, 0)"


def test_a_pattern_that_is_not_canonical_runs_only_on_request(run, dialects):
    def build(b, v):
        return b.root(v.f, False)

    assert run(build) == "root(f, 0)"
    assert run(build, [dialects["calc"].hurry]) == "root(f, 1)"
    assert run(build, dialects["calc"].PATTERNS) == "root(f, 1)"


def test_a_module_is_the_same_whichever_file_is_the_root(folder, model):
    alone = emit_python(load_model([folder / "calc.td"]))
    assert alone == {"calc.py": emit_python(model)["calc.py"]}
    only = emit_python(load_model([folder / "other.td"], only=["other.dialect"]))
    assert only == {"other_dialect.py": emit_python(model)["other_dialect.py"]}


def test_the_dump_lists_patterns(model):
    first = json.loads(emit_json(model))["dialects"][1]["patterns"][0]
    assert first["python_name"] == "rewrite_shift_of_halve"
    assert first["ops"] == ["calc.shift", "other.dialect.halve"]


def test_patterns_are_valid_tablegen(folder):
    command = [llvm_tool("llvm-tblgen"), "-I", ROOT / "defs", "-I", folder, "other.td"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def test_output_is_clean_typed_and_importable_either_way(model, tmp_path):
    package = tmp_path / "out"
    package.mkdir()
    for name, text in emit_python(model).items():
        (package / name).write_text(text)
    for command, folder in [
        (["-m", "ruff", "format", "--diff", "--no-cache", package], ROOT),
        (["-m", "ruff", "check", "--no-cache", package], ROOT),
        (["-m", "mypy", "--strict", "-p", "out"], ROOT),
        (["-c", "import out.other_dialect"], tmp_path),
        (["-c", "import other_dialect"], package),
    ]:
        done = subprocess.run(
            [sys.executable, *command],
            cwd=folder,
            env=os.environ | {"MYPYPATH": str(tmp_path)},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr


def test_a_python_predicate_is_called_only_when_allowed():
    model = model_of(
        OPS
        + """
        def Sized : PythonPredicate<(args AttrI32:$self), "operator.truth">;
        def Sharp : Pat<(ShiftOp $x, (not Sized), any), (replace $x)>;
        """
    )
    assert "operator" not in emit_python(model, user_predicates=False)["calc.py"]
    calc = import_model(model)["calc"]
    function = ir.Function(ir.Module(), ir.FunctionType(I32, [I32]), "f")
    plain = ir.IRBuilder(function.append_basic_block())
    builder = calc.Builder(plain)
    returned = plain.ret(builder.shift(builder.shift(function.args[0], 2), 0))
    apply_patterns(function, calc.PATTERNS)
    assert returned.return_value.by == 2
