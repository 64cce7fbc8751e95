"""Finds the intrinsic that has given facts."""

from functools import cache

from llvmlite import ir

from dialectgen.passes.sme.facts import INTRINSICS, Facts
from dialectgen.runtime import Op
from dialectgen.runtime.ops.builder import Builder


def _behaviour(facts: Facts) -> Facts:
    return facts._replace(
        needs_streaming=False, needs_za=False, needs_sme2=False, needs_zt0=False
    )


_BY_BEHAVIOUR = {_behaviour(facts): op for op, facts in INTRINSICS.items()}


@cache
def _intrinsic(facts: Facts) -> type[Op]:
    return _BY_BEHAVIOUR[_behaviour(facts)]


class Selector(Builder):
    """Groups make operands vary in number, so the intrinsic's own check is their type check."""

    def build(self, facts: Facts, *operands: ir.Value | ir.Type | int) -> Op:
        return self._build(_intrinsic(facts), "", *operands)
