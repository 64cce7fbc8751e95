"""The commonest edit of all, without the checks that it cannot fail."""

from llvmlite import ir

from dialectgen.ir.edit.blocks import SUCCESSOR, Instructions
from dialectgen.ir.edit.chain import Chain


def replace_by_neighbour(old: ir.Instruction, new: object) -> bool:
    """Replaces and erases `old`, if `new` stands just before it and has its very type."""
    block = old.parent
    chain: object = block.instructions
    if (
        type(chain) is not Instructions
        or not chain.is_attached
        or (previous := chain.preceding.get(old)) is None
        or previous is not new
        or previous.type is not old.type
        or old is block.terminator
    ):
        return False
    uses = chain.uses
    if previous in uses.users(old):
        return False
    uses.redirect(old, previous)
    setattr(old, SUCCESSOR, Chain.unlink(chain, old))
    uses.remove(old)
    return True
