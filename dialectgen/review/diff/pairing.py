"""Which op each op became, in whichever dialect."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.dialect import Dialect, Model, Op, Operand
from dialectgen.review.diff.matching import (
    Matches,
    match,
    match_operands,
    python_name,
)


class Pairing(NamedTuple):
    dialects: Matches[Dialect]
    ops: Matches[Op]
    homes: Mapping[Op, Dialect]
    renames: Mapping[str, str]
    """What the user has said: new names by `d.op`, or by `d.op:operand`."""
    guesses: Mapping[Op, Op]
    """Removed ops that look like an added one."""

    def operands(self, old: Op, new: Op) -> Matches[Operand]:
        return match_operands(old.operands, new.operands, self.told(old))

    def new_names(self) -> dict[str, str]:
        """By the old ones. A removed op gets one that no new op can have."""
        gone = {op.name: f"{op.name} (removed)" for op in self.ops.removed}
        return gone | {old.name: new.name for old, new in self.ops.pairs}

    def told(self, old: Op) -> dict[str, str]:
        said = ((o, self.renames.get(f"{old.name}:{o.name}")) for o in old.operands)
        return {operand.name: name for operand, name in said if name}


def pair(old: Model, new: Model, renames: Mapping[str, str]) -> Pairing:
    """Raises DiagnosticError if a rename names what is not there."""
    dialects = match(
        old.dialects,
        new.dialects,
        lambda each: each.name,
        lambda each: each.definition.name,
        python_name,
        lambda dialect: dialect.is_root_of_rules or None,
    )
    homes = {op: d for d in (*old.dialects, *new.dialects) for op in d.ops}
    family = {d: number for number, both in enumerate(dialects.pairs) for d in both}
    before, after = ([op for d in m.dialects for op in d.ops] for m in (old, new))
    told = {op: renames.get(op.name) for op in before} | {op: op.name for op in after}

    def within(op: Op, name: str) -> Hashable:
        return (family[homes[op]], name) if homes[op] in family else None

    ops = match(
        before,
        after,
        told.get,
        # The class goes first, or two ops that swap mnemonics would seem only renamed.
        lambda op: within(op, python_name(op)),
        lambda op: within(op, op.mnemonic),
        lambda op: op.name,
        lambda op: (op.definition.name, op.mnemonic),
        lambda op: (op.definition.name, _shape(op)),
        lambda op: (op.mnemonic, _shape(op)),
        only_unique=True,
    )
    guesses = match(
        ops.removed,
        ops.added,
        python_name,
        lambda op: op.mnemonic,
        _shape,
        only_unique=True,
    )
    pairing = Pairing(dialects, ops, homes, renames, dict(guesses.pairs))
    _check_renames(pairing, before, after)
    return pairing


def _shape(op: Op) -> Hashable:
    return tuple((each.name, each.role) for each in (*op.operands, *op.results))


def _check_renames(pairing: Pairing, before: list[Op], after: list[Op]) -> None:
    old_ops, partners = {op.name: op for op in before}, dict(pairing.ops.pairs)
    for subject, name in pairing.renames.items():
        op_name, _, operand = subject.partition(":")
        _require(op_name, list(old_ops), "the old version has no op")
        old = old_ops[op_name]
        if not operand:
            _require(name, [op.name for op in after], "the new version has no op")
        if old not in partners or not (operand or partners[old].name == name):
            raise error(f"--rename: no one op of the new version is '{op_name}'")
        for wanted, op in ((operand, old), (name, partners[old])) if operand else ():
            _require(wanted, [o.name for o in op.operands], f"{op.name} has no operand")


def _require(name: str, known: list[str], lack: str) -> None:
    if name not in known:
        raise error(f"--rename: {lack} '{name}'", hint=did_you_mean(name, known))
