import enum

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.passes import Canonicalize, Dce
from dialectgen.rewrite import (
    Option,
    Pass,
    PassManager,
    Pipeline,
    Rewriter,
    canonicalization,
    register_pass,
)
from dialectgen.rewrite.passes.base import registry
from dialectgen.rewrite.passes.pipeline_text import parse_pipeline
from tests.rewrite.support import (
    I32,
    I64,
    demo,
    jit,
    opnames,
    read,
    start,
)
from tests.support.dialects import generate


class Mode(enum.Enum):
    FAST = 1
    VERY_SAFE = 2


class TuneBase(Pass):
    name = "tune"
    factor = Option(4, "how many")
    keep_going = Option(False)
    label = Option("")
    mode = Option(Mode.FAST)


class Tune(TuneBase):
    def run(self, module):
        self.warn(module.get_global("f"), f"factor {self.factor}")


class Twice(Pipeline):
    name = "twice"
    factor = Option(1)

    def passes(self):
        return [Tune(factor=self.factor), Dce(), Tune()]


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    for each in (Tune, Twice):
        monkeypatch.setitem(registry, each.name, each)


PROGRAM = """declare i32 @demo.vote(i32)
define i32 @f(i32 %x) {
  %a = add i32 %x, 1
  %b = call i32 @demo.vote(i32 %a)
  ret i32 %b
}"""


def test_options_are_typed():
    first, second = parse_pipeline(
        ' tune{factor=-0x10, keep-going label="a, b" mode=very-safe} , tune'
    )
    assert (first.factor, first.keep_going, first.label) == (-16, True, "a, b")
    assert first.mode is Mode.VERY_SAFE
    assert (second.factor, second.keep_going, second.mode) == (4, False, Mode.FAST)
    for options, message in [
        ({"factor": "2"}, "must be int"),
        ({"factor": True}, "must be int"),
        ({"mode": 1}, "must be Mode"),
        ({"facter": 2}, "did you mean 'factor'"),
    ]:
        with pytest.raises(TypeError, match=message):
            Tune(**options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dce,tun", "1:5: error: unknown pass 'tun' .did you mean 'tune'"),
        ("zzz", "the passes are .*cse"),
        ("dce,", "1:5: error: expected the name of a pass"),
        ("dce cse", "expected ','"),
        ("tune{factor=2", "expected an option or '}'"),
        ("tune{factor=two}", "1:6: error: 'factor' takes INTEGER, got 'two'"),
        ("tune{factor}", "got nothing"),
        ("tune{mode=slow}", r"takes fast\|very-safe"),
        ("tune{keep-going=maybe}", r"takes true\|false"),
        ("tune{factor=1 factor=2}", "given twice"),
        ("dce{x=1}", "there are no options"),
    ],
)
def test_a_bad_pipeline_is_located(text, message):
    with pytest.raises(DiagnosticError, match=message):
        PassManager(text)


def test_only_a_whole_named_pass_registers():
    with pytest.raises(TypeError, match="must define run"):
        register_pass(TuneBase)
    with pytest.raises(TypeError, match="needs a `name`"):
        register_pass(type("Nameless", (Tune,), {"name": ""}))


def test_a_pipeline_runs_its_passes_one_by_one():
    ran = []
    manager = PassManager(
        "twice{factor=9}", after_pass=lambda each, _: ran.append(each.name)
    )
    for _ in range(2):
        warnings = manager.run(read(PROGRAM)[0])
        assert [(w.message, w.span.line) for w in warnings] == [
            ("factor 9", 2),
            ("factor 4", 2),
        ]
    assert ran == ["tune", "dce", "tune"] * 2


def as_pass(edit):
    return type("Breaks", (Pass,), {"run": lambda self, module: edit()})()


def break_the_op(values):
    values["b"].ballot = I64(1)


def break_dominance(values):
    with (rw := Rewriter()).after(values["b"]):
        rw.move(values["a"])


@pytest.mark.parametrize(
    ("edit", "message"), [(break_the_op, "expected i32"), (break_dominance, "dominate")]
)
def test_the_pass_that_breaks_the_module_is_blamed(edit, message):
    module, values = read(PROGRAM)
    with pytest.raises(DiagnosticError, match=message) as caught:
        PassManager([Tune(), as_pass(lambda: edit(values)), Tune()]).run(module)
    warning, failure = caught.value.diagnostics
    assert warning.message == "factor 4" and failure.span.line == 4
    assert "'Breaks'" in failure.notes[-1].message


def test_a_pass_may_edit_with_plain_llvmlite():
    module, v = read(PROGRAM)
    plain = as_pass(lambda: v["b"].replace_usage(v["a"], v["x"]))
    PassManager([Dce(), plain, Dce()]).run(module)
    assert opnames(v["b"].function) == ["call", "ret"]


def test_canonicalize_takes_the_patterns_of_the_active_dialect():
    twin = generate("""def D : Dialect { let name = "demo"; }
        def VoteOp : Op<D, "vote", []> {
          let arguments = (ins I32:$ballot); let results = (outs I32:$result); }""")

    @canonicalization(twin.DIALECT)
    def drop(op: twin.VoteOp, rw):
        return op.ballot

    for dialect, left in ((twin, ["add", "ret"]), (demo, ["add", "call", "ret"])):
        dialect.DIALECT.activate()
        module, v = read(PROGRAM)
        Canonicalize().run(module)
        assert opnames(v["a"].function) == left


@pytest.mark.parametrize("width", [1, 8, 32])
def test_folded_constants_are_what_the_machine_computes(width):
    type_, least = ir.IntType(width), -(2 ** (width - 1))
    numbers = {each for each in (0, 1, -1, 3, -7, least) if least <= each < -least}
    arithmetic = ["add", "sub", "mul", "and_", "or_", "xor", "shl", "lshr", "ashr"]
    arithmetic += ["udiv", "urem", "sdiv", "srem"]
    rw, _ = start(I32, I32)
    digest = I32(0)
    for a, b in [(a, b) for a in numbers for b in numbers]:
        undefined = {"udiv", "urem", "sdiv", "srem"} if b == 0 else set()
        undefined |= {"sdiv", "srem"} if (a, b) == (least, -1) else set()
        undefined |= set() if 0 <= b < width else {"shl", "lshr", "ashr"}
        lhs, rhs = type_(a), type_(b)
        values = [getattr(rw, n)(lhs, rhs) for n in arithmetic if n not in undefined]
        for relation in ("<", "<=", "==", "!=", ">", ">="):
            values += [
                f(relation, lhs, rhs) for f in (rw.icmp_signed, rw.icmp_unsigned)
            ]
        for value in values:
            widened = rw.xor(rw.sext(value, I64), rw.shl(rw.zext(value, I64), I64(1)))
            digest = rw.add(rw.mul(digest, I32(31)), rw.trunc(widened, I32))
    rw.ret(digest)
    expected = jit(rw.module, (0,))
    Canonicalize().run(rw.module)
    assert opnames(rw.function) == ["ret"] and jit(rw.module, (0,)) == expected
