"""The rewriter's edits of whole functions and variables."""

from __future__ import annotations

from collections.abc import Container, Iterator, MutableMapping
from itertools import chain

from llvmlite import ir

from dialectgen.ir.core.constants import Poison
from dialectgen.ir.core.symbols import remove_global
from dialectgen.ir.core.unread import possible_users
from dialectgen.ir.edit import cloning
from dialectgen.ir.edit.blocks import instructions_in
from dialectgen.ir.edit.debug_info import for_clone
from dialectgen.ir.edit.functions import copy_blocks, copy_heading, rename_global
from dialectgen.ir.edit.operands import map_operands
from dialectgen.ir.edit.references import (
    Holder,
    globals_in,
    held_by,
    holders,
    holders_of,
    mentions,
    naming_operands,
    substitute_held,
)
from dialectgen.ir.edit.slots import forget_text, is_debug_use
from dialectgen.rewrite.edit.instructions import all_users, replace_global
from dialectgen.rewrite.edit.structured import StructuredBuilder
from dialectgen.rewrite.errors import quotation, refusal
from dialectgen.runtime.errors import describe_argument
from dialectgen.runtime.ops.callees import INTRINSIC_PREFIX

_NULL = ir.Constant(ir.MetaDataType(), None)


def require_global(
    value: ir.GlobalValue, verb: str, kind: type = ir.GlobalValue
) -> None:
    if not isinstance(value, kind):
        raise TypeError(
            f"can only {verb} a {kind.__name__}, got {describe_argument(value)}"
        )
    if value.parent.globals.get(value.name) is not value:
        raise refusal(value, f"cannot {verb} a global that was erased")


def _require_free(name: str, place: ir.GlobalValue) -> None:
    if not name or "\0" in name:
        raise refusal(place, f"{name!r} cannot name a global")
    if name in place.parent.globals:
        hint = "module.get_unique_name gives a free one"
        raise refusal(place, f"the name @{name} is taken", hint)
    if name.startswith(INTRINSIC_PREFIX) and not place.name.startswith(
        INTRINSIC_PREFIX
    ):
        raise refusal(place, f"names such as @{name} are LLVM's own")


def has_block_addresses(function: ir.Function) -> bool:
    return any(
        getattr(block, "is_address_taken", False)
        or isinstance(block.terminator, ir.IndirectBranch)
        for block in function.blocks
    )


class GlobalEditor(StructuredBuilder):
    """Erases, renames and clones globals. Each of these searches the module once."""

    def erase_globals(self, *values: ir.GlobalValue) -> None:
        """Erases functions, variables and aliases that only each other use.

        Metadata that names one gets null, and a debug record poison.
        """
        for value in values:
            require_global(value, "erase")
        gone = dict.fromkeys(values)
        modules = dict.fromkeys(value.parent for value in gone)
        found = [each for module in modules for each in _mentions(module, gone)]
        for user, value in found:
            is_use = isinstance(user, ir.Instruction) and not is_debug_use(user)
            if is_use or isinstance(user, ir.GlobalValue):
                message = f"cannot erase @{value.name}: it is still in use by `{quotation(user)}`"
                raise refusal(value, message, "replace its uses first")
        for user, value in found:
            _forget(user, value)
        for value in gone:
            remove_global(value)

    def rename(
        self, value: ir.GlobalValue | ir.Instruction | ir.Argument | ir.Block, name: str
    ) -> None:
        """A global's new name must be free. A local one gets a number if it is not."""
        if name == value.name:
            return
        if not isinstance(value, ir.GlobalValue):
            cloning.rename(value, name)
            for user in all_users(value):
                forget_text(user)
            return
        require_global(value, "rename")
        _require_free(name, value)
        users, others = list(all_users(value)), holders_of(value)
        # Before, for constants that hold the name as text; after, for the classes of ops.
        replace_global(value, value, users, others)
        rename_global(value, name)
        replace_global(value, value, users, others)

    def clone_function(
        self,
        function: ir.Function,
        name: str,
        mapping: MutableMapping[ir.Value, ir.Value] | None = None,
    ) -> ir.Function:
        """Adds a copy with debug info of its own. Its operands go through `mapping`,
        which gains each argument, block and instruction."""
        require_global(function, "clone", ir.Function)
        _require_free(name, function)
        if has_block_addresses(function):
            message = f"cannot clone @{function.name}: the address of a block is taken"
            raise refusal(function, message)
        known = {} if mapping is None else mapping
        nodes = for_clone(function, name)
        copy = copy_heading(function, name, nodes)
        for old, new in zip(function.args, copy.args, strict=True):
            known.setdefault(old, new)
        copy.blocks += copy_blocks(function, copy, known, nodes)
        return copy


_Mention = tuple[ir.Instruction | Holder, ir.GlobalValue]


def _mentions(module: ir.Module, gone: Container[ir.Value]) -> Iterator[_Mention]:
    """Each thing that stays, with each global that it names and that goes."""
    named: list[tuple[ir.Instruction | Holder, ir.Value]] = [
        (holder, value)
        for holder in holders(module)
        for value in held_by(holder)
        if not isinstance(holder, ir.GlobalValue) or holder not in gone
    ]
    functions = (f for f in possible_users(module, gone.__contains__) if f not in gone)
    named += naming_operands(chain.from_iterable(map(instructions_in, functions)))
    for user, value in named:
        for each in globals_in(value, module):
            if each in gone:
                yield user, each


def _forget(user: ir.Instruction | Holder, value: ir.GlobalValue) -> None:
    if isinstance(user, ir.Instruction):
        map_operands(user, lambda v: Poison(v.type) if mentions(v, value) else v)
    else:
        substitute_held(user, lambda v: _NULL if mentions(v, value) else v)
