"""The ways to name a kind of instruction, shared by visitors and collections."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Generic, TypeAlias, TypeVar

from llvmlite import ir

from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.ir.core.opcodes import CASTS, OPCODES, TERMINATORS
from dialectgen.runtime.errors import describe_argument
from dialectgen.runtime.ops.callees import INTRINSIC_PREFIX, intrinsic_names
from dialectgen.runtime.ops.op import Dialect, Op, op_class_of
from dialectgen.runtime.ops.registry import direct_callee

_V = TypeVar("_V")

# An op, an op class or an instruction class; a dialect; an opcode or an intrinsic's name.
Key: TypeAlias = type[ir.Instruction] | Dialect | str
# One op, opcode or intrinsic. Its name tells it from all others: no opcode has a dot.
Atom: TypeAlias = type[Op] | str

_OPCODES_OF: dict[type, Iterable[str]] = {
    ir.Instruction: OPCODES,
    ir.Terminator: TERMINATORS,
    ir.CastInstr: CASTS,
    ir.CompareInstr: ("fcmp", "icmp"),
    ir.AllocaInstr: ("alloca",),
    ir.AtomicRMW: ("atomicrmw",),
    ir.CallInstr: ("call",),
    ir.CmpXchg: ("cmpxchg",),
    ir.ExtractElement: ("extractelement",),
    ir.ExtractValue: ("extractvalue",),
    ir.FCMPInstr: ("fcmp",),
    ir.Fence: ("fence",),
    ir.GEPInstr: ("getelementptr",),
    ir.ICMPInstr: ("icmp",),
    ir.IndirectBranch: ("indirectbr",),
    ir.InsertElement: ("insertelement",),
    ir.InsertValue: ("insertvalue",),
    ir.InvokeInstr: ("invoke",),
    ir.LandingPadInstr: ("landingpad",),
    ir.LoadInstr: ("load",),
    ir.LoadAtomicInstr: ("load",),
    ir.PhiInstr: ("phi",),
    ir.Ret: ("ret",),
    ir.SelectInstr: ("select",),
    ir.ShuffleVector: ("shufflevector",),
    ir.StoreInstr: ("store",),
    ir.StoreAtomicInstr: ("store",),
    ir.SwitchInstr: ("switch",),
    ir.Unreachable: ("unreachable",),
    ir.Branch: ("br",),
    ir.ConditionalBranch: ("br",),
    ir.Resume: ("resume",),
}


def opcode(instruction: ir.Instruction) -> str:
    """LLVM's opcode, without what llvmlite appends, as in `ret void` or `load atomic`."""
    return instruction.opname.partition(" ")[0]


def atoms_of(key: Key) -> dict[str, Atom]:
    """All that `key` stands for, by name. Raises TypeError or ValueError if it is no key."""
    if isinstance(key, str):
        return {_checked_name(key): key}
    if isinstance(key, Dialect):
        return dict(key.ops)
    if isinstance(key, type) and issubclass(key, Op):
        return _ops_of(key)
    is_class = isinstance(key, type)
    opcodes = getattr(key, "_opcodes", _OPCODES_OF.get(key)) if is_class else None
    if opcodes is None:
        found = f"the class {key.__name__}" if is_class else describe_argument(key)
        raise TypeError(
            "expected an op, an op class, a dialect, an instruction class, an opcode or "
            f"an intrinsic's name, got {found}"
        )
    return {name: name for name in sorted(opcodes)}


def _checked_name(name: str) -> str:
    if name in OPCODES or name.startswith(INTRINSIC_PREFIX):
        return name
    hint = did_you_mean(name, OPCODES) or "name an op by its class"
    raise ValueError(f"{name!r} is neither an opcode nor an intrinsic: {hint}")


def _ops_of(op_class: type[Op]) -> dict[str, Atom]:
    if op_class._dialect is None:
        raise TypeError(f"{op_class.__name__} is of no dialect: use a module's DIALECT")
    if hasattr(op_class, "_spec"):
        return {op_class._spec.name: op_class}
    ops = op_class._dialect.ops.items()
    return {name: each for name, each in ops if issubclass(each, op_class)}


def dialects_of(atoms: Iterable[Atom]) -> tuple[Dialect, ...]:
    ops = (atom for atom in atoms if not isinstance(atom, str))
    return tuple(dict.fromkeys(op._spec.dialect for op in ops))


class Index(Generic[_V]):
    """Finds what is filed under an instruction's op or intrinsic, or else its opcode."""

    def __init__(self, by_name: Mapping[str, _V], dialects: Iterable[Dialect]) -> None:
        self._by_name = by_name
        self._dialects = tuple(dialects)

    def find(self, value: ir.Value) -> _V | None:
        for name in self._names(value):
            if name in self._by_name:
                return self._by_name[name]
        return None

    def _names(self, value: ir.Value) -> Iterator[str]:
        callee = value if isinstance(value, ir.Function) else direct_callee(value)
        if callee is not None:
            if op_class := op_class_of(callee, self._dialects):
                yield op_class._spec.name
            yield from intrinsic_names(callee)
        if isinstance(value, ir.Instruction):
            yield opcode(value)
