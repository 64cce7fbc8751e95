"""Whether constraints were narrowed or widened, and how they read before and after."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dialectgen.diagnostics import Span
from dialectgen.emit.ir_text import Values
from dialectgen.model.constraints.formulas import (
    Foreign,
    Formula,
    atoms,
    has_unread_cpp,
)
from dialectgen.model.constraints.terms import Term, Var
from dialectgen.model.constraints.words import Wording, operand_words
from dialectgen.model.dialect import Operand
from dialectgen.model.read.dags import show, text_field
from dialectgen.review.diff.changes import Change, Edit, Kind
from dialectgen.review.diff.implication import nameless
from dialectgen.review.diff.matching import match
from dialectgen.review.diff.signatures import Context, Signature, inclusion
from dialectgen.tablegen import Records

_Pairs = Sequence[tuple[Operand, Operand]]
_UNPROVEN = Change(
    Kind.IR,
    "constraint changed, and cannot be proved compatible",
    "It counts as breaking: stored IR may no longer verify.",
    proven=False,
)


class _Versions(NamedTuple):
    """Each signature, with one name on both sides for operands that correspond."""

    old: Signature
    new: Signature
    pairs: _Pairs

    @property
    def names(self) -> tuple[Mapping[Var, Term], Mapping[Var, Term]]:
        shared = [Var(f"%pair{n}") for n in range(len(self.pairs))]
        old = {a.variable: v for (a, _), v in zip(self.pairs, shared, strict=True)}
        new = {b.variable: v for (_, b), v in zip(self.pairs, shared, strict=True)}
        return old, new


def constraint_changes(
    old: Signature,
    new: Signature,
    pairs: _Pairs,
    context: Context,
    spell: Callable[[Values], str | None],
) -> Iterator[Change]:
    """`pairs` has the operands that correspond. `spell` writes the old version's IR."""
    versions = _Versions(
        old, new, [*pairs, *zip(old.results, new.results, strict=False)]
    )
    kept = inclusion(old, new, pairs, context.is_same_enum)
    reversed_pairs = [(b, a) for a, b in pairs]
    back = inclusion(new, old, reversed_pairs, lambda b, a: context.is_same_enum(a, b))
    if kept.counterexample is not None:
        change = Change(
            Kind.IR,
            f"constraint {'narrowed' if back.holds else 'changed'}",
            "Stored IR that relies on the old one no longer verifies.",
            witness=spell(kept.counterexample),
        )
    elif not kept.holds or _changes_cpp(versions, context):
        change = _UNPROVEN
    elif not back.holds:
        unsure = " or restated" if back.counterexample is None else ""
        change = Change(Kind.COMPATIBLE, f"constraint widened{unsure}")
    else:
        yield from _rewording(versions.pairs)
        return
    edits = list(_edits(versions, as_formulas=True)) or list(_edits(versions))
    places = (span for _, span in edits if span)
    yield change._replace(span=next(places, None), edits=tuple(e for e, _ in edits))


def _edits(
    versions: _Versions, *, as_formulas: bool = False
) -> Iterator[tuple[Edit, Span | None]]:
    """What reads differently. `as_formulas` leaves out what differs only in names."""
    old, new, pairs = versions
    old_names, new_names = versions.names
    for a, b in pairs:
        before, after = _words(a, old), _words(b, new)
        if before == after:  # A predicate's own words may hide the change.
            before = _words(a._replace(words=""), old)
            after = _words(b._replace(words=""), new)
        alike = nameless(a.constraint, old_names) == nameless(b.constraint, new_names)
        alike = alike and _kind(a) == _kind(b)
        if before != after and not (as_formulas and alike):
            yield Edit(b.python_name, before, after), b.span
    for a in old.results[len(new.results) :]:
        yield Edit(a.python_name, _words(a, old), ""), None
    for b in new.results[len(old.results) :]:
        yield Edit(b.python_name, "", _words(b, new)), b.span
    rules = [
        [
            (
                Wording(side.everything).sentence(c.formula),
                nameless(c.formula, names),
                c,
            )
            for c in side.verifier
        ]
        for side, names in ((old, old_names), (new, new_names))
    ]
    _, lost, gained = match(
        rules[0], rules[1], lambda rule: rule[1] if as_formulas else rule[0]
    )
    if lost or gained:
        before, after = ("; ".join(r[0] for r in each) for each in (lost, gained))
        yield Edit("verifier", before, after), gained[0][2].span if gained else None


def _words(operand: Operand, signature: Signature) -> str:
    return operand_words(operand._replace(default=None), signature.everything)


def _kind(operand: Operand) -> Hashable:
    attribute = operand.attribute
    return attribute and (
        attribute.ir_type(),
        operand.enum is not None or attribute.words,
    )


def _rewording(pairs: _Pairs) -> Iterator[Change]:
    for old, new in pairs:
        before, after = (re.sub(r"\$\w+", "$", each.words) for each in (old, new))
        if before and after and before != after:
            edit = Edit(new.python_name, old.words, new.words)
            yield Change(Kind.COMPATIBLE, "constraint reworded", "", new.span, (edit,))


def _changes_cpp(versions: _Versions, context: Context) -> bool:
    """Plans leave out C++ that cannot be translated, so only its text can be compared."""
    old_names, new_names = versions.names
    old = _cpp_clauses(versions.old, old_names, context.old_records)
    new = _cpp_clauses(versions.new, new_names, context.new_records)
    return bool(new - old)


def _cpp_clauses(
    signature: Signature, names: Mapping[Var, Term], records: Records
) -> Counter[Hashable]:
    clauses = filter(has_unread_cpp, signature.clauses)
    return Counter(
        (nameless(each, names), *_cpp_text(each, records)) for each in clauses
    )


def _cpp_text(formula: Formula, records: Records) -> Iterator[Hashable]:
    names = {atom.name for atom in atoms(formula) if isinstance(atom, Foreign)}
    for record in records.derived_from("CppPredicateMixin"):
        if show(record) in names:
            texts = (text_field(record, field) for field in ("check", "evaluate"))
            yield *(" ".join(t.split()) for t in texts), record.fields.get("capture")
