import gc
import weakref

import pytest
from llvmlite import ir

from dialectgen.runtime import OpMap, OpSet, module_state

I32 = ir.IntType(32)


def intrinsic_call(at, name):
    callee = ir.Function(at.module, ir.FunctionType(I32, [I32]), name)
    return at.builder.call(callee, [at.n])


def test_a_set_knows_keys_instructions_and_declarations(lab, at):
    members = OpSet([lab.SeededOp, ir.LoadInstr, "add", "llvm.abs"])
    mix, first = at.ops.mix(at.v, at.n, 1), at.ops.first(at.v)
    call = intrinsic_call(at, "llvm.abs.i32")
    assert list(members) == [lab.MixOp, lab.MixTwiceOp, "load", "add", "llvm.abs"]
    inside = [lab.MixOp, lab.SeededOp, "load", mix, mix.callee, call, call.callee]
    outside = [lab.LaneOp, first, first.callee, at.n, "sub", "junk", int, None, []]
    assert all(each in members for each in (*inside, at.builder.add(at.n, at.n)))
    assert not any(each in members for each in (*outside, at.builder.sub(at.n, at.n)))
    assert intrinsic_call(at, "llvm.abs.other.i32") not in members
    assert first in OpSet(["call"]) and first.callee not in OpSet(["call"])


def test_set_algebra(lab, twin):
    lanes, seeded = OpSet([lab.LaneOp]), OpSet([twin.SeededOp])
    assert lanes - seeded == OpSet([lab.FirstOp]) == lanes ^ seeded
    assert lanes & seeded == seeded < lanes == lanes | seeded
    assert isinstance(lanes | {"add"}, OpSet) and len(lanes | {"add"}) == 4
    assert {seeded: 1}[OpSet([lab.MixTwiceOp, lab.MixOp])] == 1
    assert repr(lanes - seeded) == "OpSet([FirstOp])"
    assert not OpSet()
    with pytest.raises(TypeError, match=r"write \[MixOp\]"):
        OpSet(lab.MixOp)


def test_a_map_is_a_dictionary(lab, twin):
    costs = OpMap({lab.MixOp: 1, "load": 2})
    costs[ir.LoadInstr] += 1
    assert costs.setdefault(twin.MixOp, 9) == 1
    assert list(costs.items()) == [(lab.MixOp, 1), ("load", 3)]
    assert costs == OpMap([("load", 3), (twin.MixOp, 1)]) != OpMap({"load": 3})
    assert costs.pop(lab.MixOp) == 1 and lab.MixOp not in costs
    assert costs.get("junk") is None and repr(costs) == "OpMap({'load': 3})"
    with pytest.raises(KeyError):
        del costs[lab.MixOp]
    with pytest.raises(ValueError, match="did you mean 'load'"):
        costs["lod"] = 1


def test_the_narrowest_key_answers_for_an_instruction(lab, at):
    keys = [lab.MixOp, lab.SeededOp, lab.LaneOp, lab.DIALECT, "call", ir.Instruction]
    ranks, mix = OpMap(), at.ops.mix(at.v, at.n, 1)
    for rank in (3, 0, 5, 1, 4, 2):
        ranks[keys[rank]] = rank
    assert ranks[mix.callee] == 0
    for rank, key in enumerate(keys):
        assert mix in ranks and ranks[mix] == rank
        del ranks[key]
    assert ranks.get(mix, "none") == "none"


def test_module_state_is_made_once_and_dies_with_its_module():
    class Notes:
        def __init__(self, module):
            self.module = module

    module = ir.Module()
    notes = module_state(module, Notes)
    assert notes.module is module and module_state(module, Notes) is notes
    assert module_state(ir.Module(), Notes) is not notes
    reference = weakref.ref(notes)
    del module, notes
    gc.collect()
    assert reference() is None
