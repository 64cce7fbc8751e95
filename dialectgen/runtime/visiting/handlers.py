"""Which methods of a visitor class handle which instructions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.runtime.ops.op import Op
from dialectgen.runtime.visiting.containers import OpSet
from dialectgen.runtime.visiting.keys import Atom, Key, atoms_of

_Method = TypeVar("_Method", bound=Callable[..., object])

_MARK = "_handles"
_HOOK_PREFIX = "visit_"


class _Mark(NamedTuple):
    keys: tuple[Key, ...]
    is_hook: bool


class Handler(NamedTuple):
    """A method as it stands in its class, and what it handles."""

    owner: type
    name: str
    keys: tuple[Key, ...]

    def targets(self) -> dict[str, tuple[Atom, tuple[type, ...]]]:
        """Each atom once, by name, with the classes that its instruction may have."""
        found: dict[str, tuple[Atom, tuple[type, ...]]] = {}
        for key in self.keys:
            for name, atom in atoms_of(key).items():
                _, classes = found.get(name, (atom, ()))
                found[name] = atom, (*classes, key if isinstance(key, type) else object)
        return found


def hook(op_class: type[Op]) -> Callable[[_Method], _Method]:
    """Marks a generated method whose overrides handle `op_class`."""

    def mark(method: _Method) -> _Method:
        setattr(method, _MARK, _Mark((op_class,), is_hook=True))
        return method

    return mark


def handles(key: Key | OpSet, /, *others: Key | OpSet) -> Callable[[_Method], _Method]:
    """Makes a visitor's method, of any name, the handler of what the keys stand for."""
    keys: list[Key] = []
    for each in (key, *others):
        keys += each if isinstance(each, OpSet) else [each]
    OpSet(keys)  # Refuses a bad key on the line that holds it.

    def mark(method: _Method) -> _Method:
        earlier = _mark_of(method)
        all_keys = (*keys, *(earlier.keys if earlier else ()))
        setattr(method, _MARK, _Mark(all_keys, is_hook=False))
        return method

    return mark


def _mark_of(member: object) -> _Mark | None:
    for candidate in (member, getattr(member, "__func__", None)):
        if isinstance(mark := getattr(candidate, _MARK, None), _Mark):
            return mark
    return None


def find_handlers(visitor: type) -> list[Handler]:
    """The class's handlers in the order of its MRO, and within a class as they are written."""
    declared: dict[str, dict[type, _Mark]] = {}
    for cls in visitor.__mro__:
        for name, member in vars(cls).items():
            if mark := _mark_of(member):
                declared.setdefault(name, {})[cls] = mark
    _refuse_strays(visitor, declared)
    keys: dict[tuple[type, str], tuple[Key, ...]] = {}
    for name, marks in declared.items():
        for declarer, mark in marks.items():
            owner = _implementer(visitor, name, declarer, marks)
            # A method with a mark of its own answers to that mark alone.
            if owner not in marks or (owner is declarer and not mark.is_hook):
                keys[owner, name] = (*keys.get((owner, name), ()), *mark.keys)
    members = ((cls, name) for cls in visitor.__mro__ for name in vars(cls))
    return [Handler(*member, keys[member]) for member in members if member in keys]


def _implementer(
    visitor: type, name: str, declarer: type, marks: Mapping[type, _Mark]
) -> type:
    """The class whose `name` overrides the declarer's, and not just another dialect's."""
    return next(
        cls
        for cls in visitor.__mro__
        if name in vars(cls)
        and (issubclass(cls, declarer) or not issubclass(cls, tuple(marks)))
    )


def _refuse_strays(visitor: type, declared: Mapping[str, object]) -> None:
    for cls in visitor.__mro__:
        for name, member in vars(cls).items():
            is_method = callable(member) or isinstance(member, classmethod)
            if name.startswith(_HOOK_PREFIX) and is_method and name not in declared:
                hint = did_you_mean(name, declared)
                hint = hint or "mark it with @handles(...), or rename it"
                raise TypeError(
                    f"{cls.__name__}.{name} overrides no hook, so no walk would call "
                    f"it: {hint}"
                )
