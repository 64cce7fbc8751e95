"""What a module defines once for all its checks: constants, and the author's predicates."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from dialectgen.emit.python.layout import Node, flat, tuple_of
from dialectgen.model.attributes import EnumAttribute
from dialectgen.model.constraints.formulas import Predicate
from dialectgen.model.constraints.plans import NOWHERE
from dialectgen.model.constraints.terms import Term, mangled
from dialectgen.model.dialect import EnumType, Operand, Role
from dialectgen.model.names import legal, operand_name, snake_case

_LONGEST_NAME = 40


class Constant(NamedTuple):
    name: str
    value: str


class Shared:
    """Hands out the module's private names."""

    def __init__(self, enums: Iterable[EnumType]) -> None:
        self._enums = {each.definition.python_name: each for each in enums}
        self.constants: list[Constant] = []
        self.functions: list[tuple[str, Predicate, tuple[int, ...]]] = []
        """Each with the positions of the parameters that it is given."""
        self._names: dict[Hashable, str] = {}
        self._taken: set[str] = set()
        self._type_names: dict[Term | None, str] = {}

    def _name(self, key: Hashable, wanted: str) -> str:
        name, number = f"_{legal(wanted).strip('_')}", 1
        stem = name
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        self._names[key] = name
        return name

    def constant(self, wanted: str, value: Node) -> str:
        text = flat(value)
        if text not in self._names:
            self.constants.append(Constant(self._name(text, wanted.upper()), text))
        return self._names[text]

    def type_set(self, types: Sequence[Term], values: Sequence[Node]) -> str:
        name = "_".join(map(mangled, types))
        if len(name) > _LONGEST_NAME:
            name = f"one_of_{len(types)}_types"
        return self.constant(name, tuple_of(values))

    def learn_names(self, constants: Sequence[Predicate]) -> None:
        for each in constants:
            self._type_names.setdefault(each.constant, snake_case(each.name))

    def named_type(self, type_: Term, value: Node) -> Node:
        """`value`, or the author's name for it."""
        name = self._type_names.get(type_)
        return self.constant(name, value) if name else value

    def enum_parameters(self, predicate: Predicate) -> list[Operand]:
        """Those whose enum this module has, so that code can name its members."""
        return [
            Operand(
                each.name,
                "subject" if each.name == "self" else operand_name(each.name),
                Role.ATTRIBUTE,
                NOWHERE,
                attribute=EnumAttribute(64, self._enums[enum]),
            )
            for each, enum, _ in predicate.enums
            if enum in self._enums
        ]

    def function(self, predicate: Predicate, given: tuple[int, ...]) -> str:
        if (predicate, given) not in self._names:
            verb = "is" if len(given) == len(predicate.parameters) else "match"
            wanted = f"{verb if 0 in given else 'make'}_{snake_case(predicate.name)}"
            name = self._name((predicate, given), wanted)
            self.functions.append((name, predicate, given))
        return self._names[predicate, given]
