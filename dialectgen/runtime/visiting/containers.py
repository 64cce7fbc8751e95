"""Sets and maps of kinds of instruction."""

from __future__ import annotations

from collections.abc import (
    Container,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    MutableMapping,
)
from collections.abc import Set as AbstractSet
from typing import TypeVar, overload

from llvmlite import ir

from dialectgen.runtime.ops.op import Dialect, Op
from dialectgen.runtime.visiting.keys import Atom, Index, Key, atoms_of, dialects_of

_Key = TypeVar("_Key", bound=Key)
_V = TypeVar("_V")
_Default = TypeVar("_Default")


class _AskedOfValues(Container[object]):
    """As a first base, tells type checkers that `in` takes more than keys."""


class OpSet(_AskedOfValues, AbstractSet[Key]):
    """A frozen set of ops, opcodes and intrinsics; a wider key adds all that it covers.

    `in` also takes an instruction, or the function that declares an op or an intrinsic.
    """

    def __init__(self, keys: Iterable[Key] = ()) -> None:
        if isinstance(keys, type | Dialect | str):
            raise TypeError(f"OpSet takes an iterable of keys: write [{_show(keys)}]")
        self._atoms: dict[str, Atom] = {}
        for key in keys:
            self._atoms.update(atoms_of(key))
        self._index = Index(self._atoms, dialects_of(self._atoms.values()))

    def __contains__(self, item: object) -> bool:
        if isinstance(item, ir.Value):
            return self._index.find(item) is not None
        if not isinstance(item, type | Dialect | str):
            return False
        try:
            names = atoms_of(item).keys()
        except (TypeError, ValueError):
            return False
        return bool(names) and names <= self._atoms.keys()

    def __iter__(self) -> Iterator[Key]:
        return iter(self._atoms.values())

    def __len__(self) -> int:
        return len(self._atoms)

    def __hash__(self) -> int:
        return hash(frozenset(self._atoms))

    def __repr__(self) -> str:
        return f"OpSet([{', '.join(map(_show, self))}])"

    @overload
    def __or__(self, other: AbstractSet[Key]) -> OpSet: ...
    @overload
    def __or__(self, other: AbstractSet[_V]) -> AbstractSet[Key | _V]: ...
    def __or__(self, other: AbstractSet[object]) -> AbstractSet[object]:
        return super().__or__(other)

    def __and__(self, other: AbstractSet[Key]) -> OpSet:
        others = OpSet(other)
        return OpSet(key for key in self if key in others)

    def __sub__(self, other: AbstractSet[Key]) -> OpSet:
        others = OpSet(other)
        return OpSet(key for key in self if key not in others)


class OpMap(_AskedOfValues, MutableMapping[Key, _V]):
    """A dictionary whose keys are kinds of instruction.

    It can also be asked about an instruction or a declaration. The key that answers is
    the narrowest that covers its op or intrinsic, or else its opcode.
    """

    @overload
    def __init__(self, items: Mapping[Key, _V], /) -> None: ...
    @overload
    def __init__(self, items: Mapping[_Key, _V], /) -> None: ...
    @overload
    def __init__(self, items: Iterable[tuple[Key, _V]] = (), /) -> None: ...
    def __init__(
        self, items: Mapping[_Key, _V] | Iterable[tuple[Key, _V]] = (), /
    ) -> None:
        self._entries: dict[Hashable, tuple[Key, _V]] = {}
        self._index: Index[Hashable] | None = None
        self.update(items.items() if isinstance(items, Mapping) else items)

    def __getitem__(self, item: Key | ir.Value) -> _V:
        entry = self._entries.get(self._find(item))
        if entry is None:
            raise KeyError(item)
        return entry[1]

    @overload
    def get(self, key: Key | ir.Value, /) -> _V | None: ...
    @overload
    def get(self, key: Key | ir.Value, default: _V, /) -> _V: ...
    @overload
    def get(self, key: Key | ir.Value, default: _Default, /) -> _V | _Default: ...
    def get(self, key: Key | ir.Value, default: object = None, /) -> object:
        entry = self._entries.get(self._find(key))
        return default if entry is None else entry[1]

    def __setitem__(self, key: Key, value: _V) -> None:
        identity = _identity(key)
        if identity in self._entries:
            key = self._entries[identity][0]
        else:
            self._index = None
        self._entries[identity] = (key, value)

    def __delitem__(self, key: Key) -> None:
        if self._entries.pop(_identity(key), None) is None:
            raise KeyError(key)
        self._index = None

    def __iter__(self) -> Iterator[Key]:
        return (key for key, _ in self._entries.values())

    def __len__(self) -> int:
        return len(self._entries)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        pairs = other.items()
        return len(self) == len(other) and all(pair in self.items() for pair in pairs)

    def __repr__(self) -> str:
        items = (f"{_show(key)}: {value!r}" for key, value in self.items())
        return f"OpMap({{{', '.join(items)}}})"

    def _find(self, item: Key | ir.Value) -> Hashable:
        """The identity of the key that answers for `item`; None if there can be none."""
        if isinstance(item, ir.Value):
            self._index = self._index or self._make_index()
            return self._index.find(item)
        try:
            return _identity(item)
        except (TypeError, ValueError):
            return None

    def _make_index(self) -> Index[Hashable]:
        atoms = {key: atoms_of(key) for key in self}
        widest_first = sorted(atoms, key=lambda key: (-len(atoms[key]), _depth(key)))
        by_name = {name: _identity(key) for key in widest_first for name in atoms[key]}
        every_atom = (atom for each in atoms.values() for atom in each.values())
        return Index(by_name, dialects_of(every_atom))


def _identity(key: Key) -> Hashable:
    """Equal for two spellings of a key, and for two imports of one dialect."""
    if isinstance(key, Dialect):
        return (key.name,)
    is_op = isinstance(key, type) and issubclass(key, Op)
    dialect = getattr(key, "_dialect", None)
    if is_op and dialect is not None and not hasattr(key, "_spec"):
        return (dialect.name, _show(key))
    return frozenset(atoms_of(key))


def _depth(key: Key) -> int:
    """Ranks keys that cover the same ops: a dialect, then op classes from the outside in."""
    return len(key.__mro__) if isinstance(key, type) else 0


def _show(key: Key) -> str:
    return key.__name__ if isinstance(key, type) else repr(key)
