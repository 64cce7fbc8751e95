"""The values and blocks of one function, by the tokens that name them."""

from collections.abc import Sequence
from typing import TypeVar

from llvmlite import ir
from llvmlite.ir._utils import NameScope

from dialectgen.ir.core.spelling import name_of
from dialectgen.ir.reader.types import LABEL

_Instruction = TypeVar("_Instruction", bound=ir.Instruction)


class Scope:
    """A use may come before its definition. It then gets an empty object, which the
    definition fills in, so that no use has to be mended afterwards."""

    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.blocks: list[ir.Block] = []
        self.names = NameScope()
        self.values: dict[str, ir.NamedValue] = {}

    def value(self, token: str, type_: ir.Type) -> ir.NamedValue:
        if type_ is LABEL:
            return self.block(token)
        if token not in self.values:
            self.values[token] = object.__new__(ir.Instruction)
            self.values[token].type = type_
        return self.values[token]

    def block(self, token: str) -> ir.Block:
        block = self.values.get(token)
        if not isinstance(block, ir.Block):
            block = self.values[token] = object.__new__(ir.Block)
            block.parent = self.function
            block.type = LABEL
            block.scope = self.names
            block.instructions = []
            block.terminator = None
        return block

    def unlabelled_entry(self) -> str:
        """The token of an entry block without a label: the number after the arguments'."""
        values = self.values.items()
        numbered = (
            t for t, v in values if t[1].isdigit() and isinstance(v, ir.Argument)
        )
        return f"%{sum(1 for _ in numbered)}"

    def define(self, token: str, kind: type[_Instruction]) -> _Instruction:
        instruction = self.values.get(token)
        if instruction is None:
            instruction = self.values[token] = object.__new__(kind)
        else:
            instruction.__class__ = kind
            assert isinstance(instruction, kind)
        return instruction

    def name_values(self) -> None:
        """Names everything, once all is known, so that no made-up name takes a real one."""
        for token, value in by_precedence(list(self.values.items())):
            value._name = self.names.register(name_of(token), True)


_Named = TypeVar("_Named")


def by_precedence(items: Sequence[tuple[str, _Named]]) -> list[tuple[str, _Named]]:
    """The items whose token is a name, then those whose token is a number."""
    return sorted(items, key=lambda item: item[0][1].isdigit())
