"""Shifts and divisions of numbers: in the generator, at run time and in proofs."""

from itertools import product

import pytest

from dialectgen.model.constraints.operations import OPERATIONS
from dialectgen.model.constraints.terms import Var
from dialectgen.passes import Canonicalize, Llvm
from dialectgen.prove.patterns.numbers import Numbers, Symbol
from dialectgen.prove.terms.bits import Bits
from dialectgen.prove.terms.queries import Deadline
from dialectgen.rewrite import ConstInt
from dialectgen.runtime import abi, parse_module

EXPECTED = {
    "ShiftedLeft": lambda a, b: a * 2**b if b >= 0 else None,
    "ShiftedRight": lambda a, b: a // 2**b if b >= 0 else None,
    "QuotientOf": lambda a, b: int(a / b) if b else None,
    "RemainderOf": lambda a, b: a - int(a / b) * b if b else None,
}


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("signs", list(product([False, True], repeat=2)), ids=str)
def test_all_three_agree_on_every_small_number(name, signs):
    operation, names = OPERATIONS[name], (Var("a"), Var("b"))
    a, b = (Symbol(Bits.unknown(3), sign) for sign in signs)
    numbers = Numbers(dict(zip(names, (a, b), strict=True)), deadline := Deadline(60))
    term = operation(*names)
    encodings, wrong = [numbers.exact(term), numbers.low(term, 2)], Bits(1, 0)
    for x, y in product(*(range(s.bounds[0], s.bounds[1] + 1) for s in (a, b))):
        expected = EXPECTED[name](x, y)
        assert operation.on_numbers(x, y) == expected
        if expected is not None:
            assert getattr(abi, operation.python.removeprefix("rt."))(x, y) == expected
            least, most = numbers.bounds(term)
            assert least <= expected <= most
            for each in encodings:
                wrong |= a.bits.equals(x) & b.bits.equals(y) & each.differs(expected)
    assert not Numbers({}, deadline).is_possible(wrong)


@pytest.mark.parametrize("width", [1, 3, 65])
def test_constants_fold_to_what_llvm_makes_of_them(width):
    edges = {n % 2**width for n in (0, 1, 2, -1, -3, width - 1, 2 ** (width - 1))}
    opcodes = ["shl", "lshr", "ashr", "udiv", "urem", "sdiv", "srem"]
    text = "".join(
        f"define i{width} @f{n}() {{\n%r = {op} i{width} {a}, {b}\nret i{width} %r }}\n"
        for n, (op, a, b) in enumerate(product(opcodes, edges, edges))
    )
    ours, theirs = parse_module(text), parse_module(text)
    Canonicalize().run(ours)
    Llvm(passes="instcombine").run(theirs)
    compared = 0
    for function in theirs.functions:
        if isinstance(known := function.blocks[0].terminator.return_value, ConstInt):
            found = ours.get_global(function.name).blocks[0].terminator.return_value
            assert isinstance(found, ConstInt) and found.value == known.value
            compared += 1
    assert compared > len(opcodes) * len(edges) ** 2 // 3
