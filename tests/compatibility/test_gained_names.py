"""A stored file that includes a shipped one may define any name that it has gained since."""

import json
from pathlib import Path

import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.model.load import build_model
from dialectgen.tablegen.later_names import HIDING_MACROS, LATER_NAMES
from tests.compatibility.shipped_names import interfaces, load, own_names
from tests.support.dialects import import_model

RELEASED = json.loads(
    Path(__file__).with_name("abi1").joinpath("td_names.json").read_text()
)
RECORDS = sorted(name for name in LATER_NAMES if name[0].isupper())
MINE = 'def Mine : Dialect { let name = "mine"; }\n'
EMPTY = "{ let arguments = (ins); let results = (outs); }"


def modules_of(file, after, before="", only=()):
    return import_model(build_model([load(file, before, after)], only=only))


@pytest.mark.parametrize("file", RELEASED["files"])
def test_no_name_is_lost_and_each_new_one_is_listed(file):
    seen = RELEASED["files"][file]["sees"].split()
    old = {name for each in seen for name in RELEASED["files"][each]["has"].split()}
    new = set().union(*own_names(load(file)).values())
    assert old <= new
    parts = (name.rpartition(".") for name in new - old)
    gained = {name for owner, _, name in parts if not owner or owner in old}
    unlisted = gained - LATER_NAMES - set(HIDING_MACROS)
    assert not unlisted, "use a new file, or add these to tablegen/later_names.py"


def test_passes_keep_their_options():
    now = interfaces(load("passes.td"))
    for name, options in RELEASED["passes"].items():
        assert now[name][: len(options)] == options


def test_ops_of_every_later_name():
    others = "".join(f'include "{name}.td"\n' for name in ("sve", "llvm", "passes"))
    ops = "".join(f'def {n} : Op<Mine, "{n.lower()}", []> {EMPTY}\n' for n in RECORDS)
    modules = modules_of("sme.td", others + MINE + ops)
    assert len(modules["mine"].DIALECT.ops) == len(RECORDS)
    assert "sme.outerproduct" in modules["sme"].DIALECT.ops


@pytest.mark.parametrize(
    "form", ["class {}<int n> {{ int m = n; }}", "defvar {} = 1;", 'def "" # "{}";']
)
def test_anything_else_of_those_names_before_the_include(form):
    names = [name for name in RECORDS if name.startswith(("Za", "Arm", "Multi"))]
    records = load("sme/MultiVector.td", "\n".join(map(form.format, names)))
    assert "za.fmla" in {op.string("mnemonic") for op in records.derived_from("Op")}


@pytest.mark.parametrize("name", ["MaxnumOp", "MyMaximum"])
def test_an_op_that_we_added_too(name):
    text = f"""def {name} : LlvmIntrinsic<"maxnum", ["x"], "mine", "Mine."> {{
        let arguments = (ins F32:$x, F32:$y);
        let results = (outs F32:$z); }}"""
    (module,) = modules_of("llvm.td", text).values()
    assert module.DIALECT.ops["llvm.maxnum"].__match_args__ == ("x", "y")
    assert "llvm.minnum" in module.DIALECT.ops


def test_a_new_field_hides_no_parameter():
    text = """class Wide<int groupSize> : ArmIntrinsic<Mine, "w", [], [], "", ""> {
          int twice = !mul(groupSize, 2);
          list<int> widening = [1];
        }
        def Four : Wide<4>;"""
    assert load("sme/Vectors.td", after=MINE + text).defs["Four"].fields["twice"] == 8


def test_a_new_file_may_use_the_later_names():
    text = """class Wide<int n> : ArmIntrinsic<Mine, "w", [], [], "", ""> { let groupSize = n; }
        def Four : Wide<4>;"""
    assert (
        load("sme/Vectors.td", after=MINE + text).defs["Four"].fields["groupSize"] == 4
    )


def test_a_released_name_is_still_taken():
    with pytest.raises(DiagnosticError, match="'VscaleOp' is defined already"):
        load("llvm.td", after="def MaxnumOp; def VscaleOp;")
