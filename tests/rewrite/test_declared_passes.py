"""Passes declared in TableGen."""

import json
from pathlib import Path

import pytest

import dialectgen.passes as shipped
from dialectgen.dialects import passes as bases
from dialectgen.emit.python.modules import emit_python
from dialectgen.rewrite import Pipeline
from dialectgen.rewrite.passes.base import registry
from tests.support.commands import dialectgen
from tests.support.dialects import PRELUDE, generate, model_of
from tests.support.linters import assert_clean

DEFINITIONS = """
def D : Dialect { let name = "d"; }
def Rounding : Enum<[EnumCase<"ToNearest", 0>, EnumCase<"ToZero", 1>]>;
def Tag : Pass<D, "tag", [
  IntOption<"most-rounds", -8, "a limit">,
  BoolOption<"loud", true, "say so">,
  StringOption<"name", "a \\"b\\"", "what to call it">,
  EnumOption<"rounding", Rounding, "ToZero", "which way">,
]> {
  let summary = "report the options";
  let description = "It changes nothing.";
}
def Twice : Pipeline<D, "twice">;
def Awkward : Pass<D, "awkward", !foreach(
    n, ["class", "int", "str", "run", "self", "rewrite", "rt", "enum"], IntOption<n, 0, "">)>;
"""
IMPLEMENTATION = """
import d
from dialectgen.rewrite import register_pass

@register_pass
class Tag(d.TagBase):
    def run(self, module):
        options = self.most_rounds, self.loud, self.name_, self.rounding.name
        self.note(module.get_global("f"), repr(options))
"""


@pytest.fixture
def opt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.td").write_text(PRELUDE + DEFINITIONS)
    Path("tag.py").write_text(IMPLEMENTATION)
    Path("in.ll").write_text("define void @f() {\n  ret void\n}\n")
    return lambda *args: dialectgen("opt", *args, "--defs", "d.td", "--load", "tag.py")


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ("", (-8, True, 'a "b"', "ToZero")),
        (
            "{most-rounds=3 loud=false name=x rounding=to-nearest}",
            (3, False, "x", "ToNearest"),
        ),
    ],
)
def test_options_reach_the_pass(opt, options, values):
    result = opt("in.ll", "-p", f"tag{options}")
    assert result.exit_code == 0 and repr(values) in result.stderr


def test_help_lists_declared_passes_wherever_it_stands(opt):
    text = " ".join(opt("--help").stdout.split())
    assert "tag report the options most-rounds=INTEGER a limit [default: -8]" in text
    assert "rounding=to-nearest|to-zero which way [default: to-zero]" in text
    assert "twice (nothing implements it)" in text


def test_a_pass_that_nothing_implements(opt):
    result = opt("in.ll", "-p", "twice")
    assert result.exit_code == 2
    assert "nothing implements the pass 'twice'" in result.stderr
    assert "TwiceBase" in result.stderr


def test_the_dump_lists_passes(opt):
    (dialect,) = json.loads(dialectgen("dump", "d.td").stdout)["dialects"]
    tag = next(each for each in dialect["passes"] if each["name"] == "tag")
    assert [o["type"] for o in tag["options"]] == ["int", "bool", "str", "Rounding"]


def test_options_are_checked_in_python():
    module = generate(DEFINITIONS)

    class Tag(module.TagBase):
        def run(self, module): ...

    assert Tag(rounding=module.Rounding.ToNearest).rounding is module.Rounding.ToNearest
    assert issubclass(module.TwiceBase, Pipeline)
    with pytest.raises(TypeError, match="'most_rounds' must be int, got '3'"):
        Tag(most_rounds="3")


def test_base_classes_satisfy_the_linters(tmp_path):
    assert_clean(emit_python(model_of(DEFINITIONS)), tmp_path)


def test_every_shipped_pass_is_declared_and_implemented():
    ours = [c for c in registry.values() if c.__module__.startswith(shipped.__name__)]
    declared = {c for name, c in vars(bases).items() if name.endswith("Base")}
    assert {each.__base__ for each in ours} == declared
