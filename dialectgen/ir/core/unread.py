"""The bodies and metadata of a module that are still LLVM's text, as nothing asked for them.

Such text is read on first use, and else handed back to LLVM as it came. Both are right
only while all that it names is as it was, so a change of that has the text read first.
"""

from __future__ import annotations

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from llvmlite import ir

from dialectgen.ir.gc_pause import collector_paused

# It looks ahead, so that an `@"` at the end of a string hides nothing that follows.
_GLOBAL = re.compile(r'@(?=("[^"\n]*"|[-\w.$]+))')


class Body(NamedTuple):
    """Where a function's body is in the text, and its arguments as that knows them."""

    start: int
    end: int
    arguments: dict[str, ir.Argument]
    types: list[ir.Type]

    def fits(self, function: ir.Function) -> bool:
        own = [(each, each.type) for each in function.args]
        return own == list(zip(self.arguments.values(), self.types, strict=True))


class Unread(ABC):
    """One module's unread text. The reader fills this in, and does the reading."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.bodies: dict[ir.Function, Body] = {}
        self.tokens: dict[ir.GlobalValue, str] = {}
        self.attribute_groups: list[str] = []
        # Each node's line, by its number, and those nodes that have an object so far.
        self.node_lines: list[str] = []
        self.nodes: dict[int, ir.NamedValue] = {}
        self.structs: dict[str, ir.IdentifiedStructType] = {}
        self.lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Whatever is copied is read first, so a copy has none of this."""
        return type(None), ()

    @abstractmethod
    def _read_body(self, function: ir.Function, body: Body) -> None: ...

    @abstractmethod
    def operands(self, text: str) -> tuple[Any, ...]: ...

    @abstractmethod
    def _node(self, number: int) -> ir.NamedValue: ...

    def all_nodes(self) -> list[ir.NamedValue]:
        with self.lock, collector_paused():
            for number in range(len(self.node_lines)):
                self._node(number)
            self.node_lines = []
            return [self.nodes[number] for number in range(len(self.nodes))]

    def read_body(self, function: ir.Function) -> None:
        with self.lock:
            if body := self.bodies.get(function):
                self._read_body(function, body)
                del self.bodies[function]

    def is_unread(self, function: ir.GlobalValue) -> bool:
        # Assigning `blocks` drops a body without reading it.
        return function in self.bodies and "blocks" not in vars(function)

    def naming(self, value: ir.GlobalValue) -> list[ir.Function]:
        """The functions whose unread bodies may name `value`."""
        if not self.bodies or value not in self.tokens:
            return []
        found = self._namers.get(self.tokens[value][1:], ())
        return [each for each in found if each in self.bodies]

    @cached_property
    def _namers(self) -> dict[str, list[ir.Function]]:
        namers: dict[str, list[ir.Function]] = {}
        for function, body in self.bodies.copy().items():
            for name in set(_GLOBAL.findall(self.text, body.start, body.end)):
                namers.setdefault(name, []).append(function)
        return namers

    def before_change(self, value: ir.GlobalValue) -> None:
        for function in self.naming(value):
            self.read_body(function)
        if isinstance(value, ir.Function):
            self.read_body(value)

    def has_its_names(self, module: ir.Module) -> bool:
        """Whether the structs and nodes that the text names are still called so."""
        structs = module.get_identified_types()
        return all(
            each.name == name and structs.get(name) is each
            for name, each in self.structs.items()
        ) and all(node._name == str(number) for number, node in self.nodes.items())


class ReadOnUse:
    """A member of a function that exists once its body has been read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, function: Any, owner: type | None = None) -> Any:
        if function is None:
            return self
        if function._unread:
            function._unread.read_body(function)
        if self._name not in vars(function):
            raise AttributeError(self._name)
        return vars(function)[self._name]


class OperandsOnUse:
    """A node's operands, until they have been read or assigned."""

    def __get__(self, node: Any, owner: type | None = None) -> Any:
        if node is None:
            return self
        if not node._text and "operands" not in vars(node):
            raise AttributeError("operands")
        with node._unread.lock:
            if text := node._text:  # Or another thread was first.
                node.operands, node._text = node._unread.operands(text), ""
        return node.operands


def is_unread_node(node: ir.NamedValue) -> bool:
    return bool(getattr(node, "_text", "")) and "operands" not in vars(node)


def read_operands(node: ir.NamedValue) -> None:
    getattr(node, "operands", None)


class KnownToUnreadText:
    """A member of a global that unread text depends on. Getting it is as fast as ever."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, holder: Any, value: object) -> None:
        if holder._unread:
            holder._unread.before_change(holder)
        holder.__dict__[self._name] = value


def possible_users(
    module: ir.Module, is_wanted: Callable[[ir.GlobalValue], object]
) -> list[ir.Function]:
    """The functions with a body, but for those known to name no wanted global.

    It reads nothing, so a search that looks only in these leaves the rest unread.
    """
    unread: Unread | None = getattr(module, "_unread", None)
    defined = [each for each in module.functions if not each.is_declaration]
    if unread is None or not unread.bodies:
        return defined
    wanted: Iterable[ir.GlobalValue] = filter(is_wanted, unread.tokens)
    users = {user for value in wanted for user in unread.naming(value)}
    return [each for each in defined if each in users or not unread.is_unread(each)]


def possible_callers(
    module: ir.Module, is_wanted: Callable[[ir.Function], object]
) -> list[ir.Function]:
    """Like `possible_users`, when only functions are wanted."""
    return possible_users(
        module, lambda each: isinstance(each, ir.Function) and is_wanted(each)
    )


def possible_holders(module: ir.Module) -> list[ir.NamedValue]:
    """The metadata nodes, but for unread ones, which name no global."""
    unread = unlisted(module)
    nodes = list(unread.nodes.values()) if unread else module.metadata
    return [each for each in nodes if not is_unread_node(each)]


def unlisted(module: ir.Module) -> Unread | None:
    """The module's unread text, unless something has asked for the list of its nodes."""
    return None if "metadata" in vars(module) else getattr(module, "_unread", None)
