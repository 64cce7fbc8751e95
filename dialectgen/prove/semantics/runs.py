"""One execution of one side: whether it is defined, and what it left to choice."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from llvmlite import ir

from dialectgen.prove.semantics.values import Lane, NotModelledError, Value
from dialectgen.prove.terms.bits import FALSE, TRUE, Bits
from dialectgen.prove.terms.ieee import Encodings

Kind = Literal["value", "sign", "fraction", "way"]


class Choice(NamedTuple):
    """Bits that LLVM leaves open: a frozen poison, a NaN's sign, and the like."""

    kind: Kind
    width: int
    lane: int


class Call(NamedTuple):
    """Of a function that is only declared."""

    callee: str
    is_made: Bits
    arguments: Sequence[Value]


Chooser = Callable[[Choice], Bits]


def zeros(choice: Choice) -> Bits:
    return Bits(choice.width, 0)


@dataclass
class Run:
    choose_by: Chooser = zeros
    encodings: Encodings = field(default_factory=Encodings)
    widens: bool = False
    """Where the model is inexact, allow more than LLVM does, rather than less."""
    blurs: bool = False
    """Give poison where a choice matters, so that one run stands for all choices."""
    undefined: Bits = FALSE
    reached: Bits = TRUE
    """Whether control gets to the present instruction."""
    lane: int = 0
    gates: int = 0
    """Roughly the size of the multipliers and dividers so far."""
    choices: list[tuple[Choice, Bits]] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    rotations: dict[Bits, tuple[Bits, Bits]] = field(default_factory=dict)
    """For each result of a rotation: what was rotated, and how far to the left."""

    def undefined_if(self, condition: Bits) -> None:
        self.undefined |= self.reached & condition

    def choose(self, kind: Kind, width: int) -> Bits:
        """Call this whatever the operands are, so that a replay asks in the same order."""
        choice = Choice(kind, width, self.lane)
        bits = self.choose_by(choice).bare
        self.choices.append((choice, bits))
        return bits

    def chosen(self, lane: Lane, matters: Bits) -> Lane:
        """`lane`, which depends on a choice where `matters` holds."""
        return lane.poisoned_if(matters) if self.blurs else lane

    def doubted(self, lane: Lane, what: str) -> Lane:
        """`lane`, which is only one of the things that LLVM allows, because of `what`."""
        self.doubts.append(what)
        return lane.poisoned_if(TRUE) if self.widens else lane


class Operation(NamedTuple):
    """An instruction or an intrinsic without its operands."""

    name: str
    """An opcode, or a name such as `llvm.umin`."""
    type: ir.Type
    flags: Mapping[str, Bits] = {}
    """Whether each is set. That is unknown where a pattern matches either way."""
    predicate: str = ""
    indices: Sequence[int] = ()

    def has(self, flag: str) -> Bits:
        return self.flags.get(flag, FALSE)


def immediate(lane: Lane) -> int:
    """An operand that LLVM requires to be a constant."""
    if lane.bits.known is None:
        raise NotModelledError("an immediate operand that is no constant")
    return lane.bits.known
