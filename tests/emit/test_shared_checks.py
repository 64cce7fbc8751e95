"""Generated code says each thing once, and fails in the author's words."""

from pathlib import Path

import pytest
from llvmlite import ir

from dialectgen.emit.python.modules import emit_python
from dialectgen.ir import Poison, TargetType
from dialectgen.runtime import OperandError
from tests.support.commands import dialectgen
from tests.support.dialects import PRELUDE, import_model, model_of
from tests.support.linters import assert_clean

SOURCE = """
def S : Dialect { let name = "s"; }
class O<string name, dag in_, dag out_ = (outs), list<dag> checks = []>
    : Op<S, name, [Memory<[]>, NoUnwind]> {
  let arguments = in_;
  let results = out_;
  let verifier = checks;
}
def Register : TgPredicate<(args type:$self, type:$lane),
    (FixedVectorType $self, $lane, (div 128, (BitWidthOf $lane)))>,
    Described<"a register of $lane">;
def Small : TgPredicate<(args type:$self), (eq $self, (or I8, I16, F16))>;
def Colour : TgConstant<(FixedVectorType F32, 4)>, Type;
def BoxType : DialectType<S, "box"> { let typeArguments = (args (AttrI32 (le 8)):$slots); }

def Add : O<"add", (ins (Register $lane):$a, (Register $lane):$b), (outs (eq $a):$r)>;
def Sub : O<"sub", (ins (Register $x):$a, (Register $x):$b), (outs (eq $a):$r)>;
def Mul : O<"mul", (ins (Register $x):$a, (Register $x):$b), (outs (eq $a):$r)>;
def Narrow : O<"narrow", (ins (Register Small):$a, Colour:$c)>;
def Splat : O<"splat", (ins value:$x), (outs (Register $x):$r)>;
def Either : O<"either", (ins value:$x, (or (eq $x), (Register $x)):$y)>;
def Related : O<"related", (ins value:$x, value:$y), (outs), [(Register $y, $x)]>;
def Pack : O<"pack", (ins AttrI32:$n), (outs (BoxType $n):$r)>;
def Same : O<"same", (ins (BoxType any):$box), (outs (eq $box):$r)>;
"""
I8, I24, I32 = map(ir.IntType, (8, 24, 32))
Vector = ir.VectorType


@pytest.fixture(scope="module")
def model():
    return model_of(SOURCE)


@pytest.fixture(scope="module")
def s(model):
    return import_model(model)["s"]


def build(s, method, *given):
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "f")
    builder = s.Builder(ir.IRBuilder(function.append_basic_block()))
    values = (Poison(each) if isinstance(each, ir.Type) else each for each in given)
    return getattr(builder, method)(*values)


def test_what_is_repeated_is_written_once(model):
    text = emit_python(model)["s.py"]
    for once in ("def _match_register(", "def _is_small(", "_COLOUR =", '"nounwind"'):
        assert text.count(once) == 1
    assert text.count("128 //") == 2, "once to take a register apart, once to make one"
    assert "_check = staticmethod(Sub._check)" in text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("add", I32, I32), "'a': expected a register, got i32"),
        (
            ("mul", Vector(I32, 4), Vector(I8, 16)),
            "'b': expected a register of i32, got <16 x i8>",
        ),
        (
            ("narrow", Vector(I32, 4), I32),
            "'a': expected a register of (i8, i16 or half), got <4 x i32>",
        ),
        (("narrow", Vector(I8, 16), I32), "'c': expected <4 x float>, got i32"),
        (
            ("splat", I24),
            "'x': expected operands that make r a register of the type of x",
        ),
        (("either", I8, I32), "'y': expected the type of x or a register of the type"),
        (("related", I8, I32), "expected that y is a register of the type of x"),
        (("pack", 9), "at most 8"),
    ],
)
def test_a_failure_speaks_in_the_authors_words(s, call, message):
    with pytest.raises(OperandError) as failure:
        build(s, *call)
    assert message in str(failure.value)


def test_docstrings_leave_out_what_may_be_anything(s):
    assert 'box: a "s.box"\n' in s.Same.__doc__
    assert "y: the type of x or a register of the type of x" in s.Either.__doc__


def test_a_result_has_its_dialects_type(s, model, tmp_path):
    assert build(s, "pack", 3).type.slots == 3
    assert build(s, "same", TargetType("s.box", [], [2])).type.slots == 2
    use = """from . import s


def slots(pack: s.Pack, same: s.Same) -> int:
    return pack.type.slots + same.type.slots
"""
    assert_clean({**emit_python(model), "use.py": use}, tmp_path)


@pytest.mark.parametrize("name", ["all.td", "coding=x.td"])
def test_the_header_names_the_file_that_has_it_all(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    first, _, rest = SOURCE.partition("def Add")
    Path("first.td").write_text(PRELUDE + first)
    Path(name).write_text(f'include "first.td"\ndef Add{rest}')
    Path("root.td").write_text(f'include "{name}"')
    assert dialectgen("root.td", "-o", ".").exit_code == 0
    module = Path("s.py").read_bytes()
    assert f"from {name}." in module.decode("unicode_escape").splitlines()[0]
    compile(module, "s.py", "exec")


def test_a_template_changes_the_shape_of_a_check(model, tmp_path):
    shipped = Path(__file__).parents[2] / "templates/python/checks.py.jinja"
    (tmp_path / "python").mkdir()
    (tmp_path / "python/checks.py.jinja").write_text(
        shipped.read_text().replace("raise rt.MismatchError(", "raise KeyError(")
    )
    module = {"__name__": "changed"}
    exec(emit_python(model, templates=tmp_path)["s.py"], module)  # noqa: S102
    with pytest.raises(KeyError):
        module["Add"]._check(I32, I32)
