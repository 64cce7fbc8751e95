"""Builders and verifiers of random ops agree with a plain reading of their constraints."""

import os
import re
from collections import Counter
from itertools import product
from random import Random
from typing import NamedTuple

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.emit.python.modules import emit_python
from dialectgen.ir import Poison, verify_llvm
from dialectgen.runtime import OperandError
from tests.model import reference
from tests.support.dialects import import_model, model_of
from tests.support.linters import assert_clean

HEAD = 'def D : Dialect { let name = "d"; }' + reference.BOX
OPS = int(os.environ.get("DIALECTGEN_RANDOM_OPS", "80"))


class RandomOp(NamedTuple):
    index: int
    constraints: dict
    explicit: bool = False

    @property
    def text(self):
        random, predicates = Random(self.index), []

        def named(part, text):
            """Half of the ops have some of their constraints in predicates of their own."""
            if self.index % 4 < 2 or part[0] == "$" or random.random() < 0.5:
                return text
            name = f"P{self.index}_{len(predicates)}"
            used = dict.fromkeys(re.findall(r"\$\w+", text))
            parameters = "".join(f", any:{each}" for each in used)
            words = f', Described<"a {name} of {" ".join(used)}">' * random.randrange(2)
            predicates.append(
                f"def {name} : TgPredicate<(args any:$self{parameters}), "
                f"(eq $self, {text})>{words};\n"
            )
            return f"({name} {', '.join(used)})"

        k, a, b, r = (reference.tablegen(self.constraints[n], named) for n in "kabr")
        style = ", IntrinsicNames" if self.index % 2 else ""
        return f"""{"".join(predicates)}
        def Op{self.index} : Op<D, "op{self.index}", []>{style} {{
          let arguments = (ins (AttrI8 {k}):$k, {a}:$a, {b}:$b);
          let results = (outs {r}:$r);
          let defaultBuilderHasExplicitResultType = {int(self.explicit)};
        }}\n"""


def invent(index):
    inventor = reference.Inventor(Random(index), {"t": [], "n": []})
    constraints = {}
    for name, sort in zip("kabr", "nttt", strict=True):
        constraints[name] = inventor.constraint(sort, 3, can_capture=sort == "t")
        inventor.known[sort].append(name)
    return RandomOp(index, constraints)


def refusal(op):
    try:
        model_of(HEAD + op.text)
    except DiagnosticError as failure:
        return failure.diagnostics[0].message
    return None


def samples(op):
    """Operands that get as far as they can, and near misses of them."""
    random = Random(op.index)
    pools = {
        "k": [("n", n) for n in reference.NUMBERS],
        **dict.fromkeys("abr", reference.TYPES),
    }
    for _ in range(4):
        values = {}
        for name, pool in pools.items():
            so_far = {each: op.constraints[each] for each in (*values, name)}
            shuffled = random.sample(pool, len(pool))
            good = (
                v for v in shuffled if reference.accepts(so_far, {**values, name: v})
            )
            values[name] = next(good, shuffled[0])
        yield values
        for name, pool in pools.items():
            yield {**values, name: random.choice(pool)}


@pytest.fixture(scope="module")
def invented():
    """The ops that generate, and those that are called unsatisfiable."""
    good, impossible = [], []
    for op in map(invent, range(OPS)):
        message = refusal(op)
        if message and "does not follow" in message:
            op = op._replace(explicit=True)
            message = refusal(op)
        assert message is None or "nothing can satisfy" in message, (message, op.text)
        (impossible if message else good).append(op)
    return good, impossible, model_of(HEAD + "".join(op.text for op in good))


def new_builder():
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "f")
    return ir.IRBuilder(function.append_basic_block())


def test_builders_and_verifiers_agree_with_the_reference(invented):
    good, _, model = invented
    dialect, outcomes = import_model(model)["d"], Counter()
    builder = new_builder()
    for op in good:
        for values in samples(op):
            expected = reference.accepts(op.constraints, values)
            assert verifies(dialect, op, values) == expected, (op.text, values)
            built = build(dialect, builder, op, values)
            if built is None:
                assert not expected, (op.text, values)
            else:
                actual = {**values, "r": reference.from_ir(built.type)}
                assert reference.accepts(op.constraints, actual), (op.text, values)
                assert actual == values or not (expected or op.explicit)
                assert (built.k, built.r) == (values["k"][1], built)
                assert (built.a.type, built.b.type) == tuple(
                    reference.to_ir(values[n]) for n in "ab"
                )
                built.verify()
            outcomes[expected, op.explicit] += 1
    builder.ret_void()
    verify_llvm(builder.module)
    assert min(outcomes[key] for key in product([False, True], repeat=2)) > OPS // 2


def build(dialect, builder, op, values):
    a, b, r = (reference.to_ir(values[name]) for name in "abr")
    method = getattr(dialect.Builder(builder), f"op{op.index}")
    try:
        return method(*[r] * op.explicit, values["k"][1], Poison(a), Poison(b))
    except OperandError as failure:
        refused = failure
    assert refused.op == f"d.op{op.index}"
    assert refused.operand in ("k", "a", "b", "r"), str(refused)
    return None


def verifies(dialect, op, values):
    a, b, r = (reference.to_ir(values[name]) for name in "abr")
    builder, op_class = new_builder(), getattr(dialect, f"Op{op.index}")
    callee = ir.Function(builder.module, ir.FunctionType(r, [], var_arg=True), "callee")
    call = builder.call(callee, [ir.IntType(8)(values["k"][1]), Poison(a), Poison(b)])
    call.__class__ = op_class
    try:
        call.verify()
    except OperandError:
        return False
    return True


def test_what_is_called_unsatisfiable_is(invented):
    _, impossible, _ = invented
    assert impossible
    for op in impossible:
        assert not any(
            reference.accepts(op.constraints, each) for each in samples(op)
        ), op.text


def test_the_output_is_clean(invented, tmp_path):
    files = emit_python(invented[2])
    assert all(f"def _{verb}_p" in files["d.py"] for verb in ("is", "match", "make"))
    assert_clean(files, tmp_path)
