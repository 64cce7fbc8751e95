"""Changes to one operand, parameter or field, apart from its constraint."""

from collections.abc import Iterable, Iterator

from dialectgen.emit.markdown.escaping import code
from dialectgen.emit.python.attributes import given_type
from dialectgen.model.attributes import ArrayAttribute, Attribute, IntegerAttribute
from dialectgen.model.constraints.terms import Sort, llvm_text
from dialectgen.model.dialect import Operand, Role
from dialectgen.review.diff.changes import Change, Kind
from dialectgen.review.diff.enums import match_cases
from dialectgen.review.diff.matching import renamed
from dialectgen.review.diff.signatures import Context

_ROLES = {Role.VALUE: "a value", Role.TYPE: "a type", Role.VARARGS: "varargs"}


def at(operand: Operand, changes: Iterable[Change]) -> Iterator[Change]:
    return (change._replace(span=operand.span) for change in changes)


def encoding_changes(
    old: Operand, new: Operand, context: Context, *, has_width: bool = True
) -> Iterator[Change]:
    """What makes stored IR malformed, or mean another thing, whatever the constraints."""
    before, after, name = old.attribute, new.attribute, code(new.python_name)
    if before and after and before.sort is after.sort:
        if has_width and before.ir_type() != after.ir_type():
            types = (code(_type_text(each)) for each in (after, before))
            message = "{} is a constant {}, was {}".format(name, *types)
            yield Change(Kind.IR, message, "Stored constants have the wrong type.")
        elif after.sort.is_opaque and before.words != after.words:
            message = f"{name} is {code(after.words)}, was {code(before.words)}"
            consequence = "Stored constants may mean something else."
            yield Change(Kind.IR, message, consequence, is_silent=True)
        elif _changes_meaning(old, new, context):
            message = f"{name} takes another enum, whose numbers have other names"
            consequence = "Stored numbers mean something else."
            yield Change(
                Kind.IR, message, consequence, is_silent=_has_new_cases(old, new)
            )
    elif _encoding(old) != _encoding(new) and not _is_relaxed(old, new):
        message = f"{name} is {_encoding(new)}, was {_encoding(old)}"
        yield Change(Kind.IR, message, "Stored IR has the wrong kind of thing there.")


def changes_sign(pairs: Iterable[tuple[Operand, Operand]]) -> bool:
    """If so, a number out of the new range is not refused, but read as another."""
    attributes = ((a.attribute, b.attribute) for a, b in pairs)
    return any(a and b and _is_signed(a) != _is_signed(b) for a, b in attributes)


def _is_signed(attribute: Attribute) -> bool:
    if isinstance(attribute, ArrayAttribute):
        attribute = attribute.element
    return isinstance(attribute, IntegerAttribute) and attribute.signed


def _type_text(attribute: Attribute) -> str:
    return llvm_text(attribute.ir_type()).replace("[0 x", "[n x")


def _is_relaxed(old: Operand, new: Operand) -> bool:
    """An attribute and a type's `poison` are values too."""
    return new.role is Role.VALUE and old.role is not Role.VARARGS


def _encoding(operand: Operand) -> str:
    if operand.attribute is None:
        return _ROLES[operand.role]
    return "an integer attribute" if operand.sort is Sort.NUMBER else operand.sort.value


def _changes_meaning(old: Operand, new: Operand, context: Context) -> bool:
    if not (old.enum and new.enum) or context.is_same_enum(old, new):
        return False
    cases = {(case.python_name, case.value) for case in new.enum.cases}
    return any((case.python_name, case.value) not in cases for case in old.enum.cases)


def _has_new_cases(old: Operand, new: Operand) -> bool:
    """Whether a number passes to a case of another name, where an upgrade follows names."""
    pairs = match_cases(old.enum, new.enum).pairs if old.enum and new.enum else ()
    return any(a.python_name != b.python_name for a, b in pairs)


def accessor_changes(
    what: str, old: Operand, new: Operand, context: Context
) -> Iterator[Change]:
    """What Python code that reads, sets or passes it would notice."""
    name = code(new.python_name)
    is_guess = (old.name, new.name) not in context.told
    yield from renamed(what, old.python_name, new.python_name, is_guess=is_guess)
    before, after = given_type(old), given_type(new)
    other_enum = old.enum and new.enum and not context.is_same_enum(old, new)
    if other_enum or (before != after and not context.is_same_enum(old, new)):
        message = f"{name} has the Python type {code(after)}, was {code(before)}"
        yield Change(Kind.PYTHON, message, "Code that passes or reads it must change.")
    if _is_settable(old) and not _is_settable(new):
        yield Change(Kind.PYTHON, f"{name} lost its setter", "Assigning to it fails.")
    elif _is_settable(new) and not _is_settable(old):
        yield Change(Kind.COMPATIBLE, f"{name} gained a setter")


def _is_settable(operand: Operand) -> bool:
    return not (operand.attribute and operand.attribute.immutable)


def default_changes(old: Operand, new: Operand) -> Iterator[Change]:
    name, before, after = code(new.python_name), _default(old), _default(new)
    is_renamed_case = repr(old.default) == repr(new.default) and not _is_other_case(
        new, before
    )
    if before == after or is_renamed_case:
        return
    if before is None:
        yield Change(Kind.COMPATIBLE, f"{name} gained the default {code(after)}")
    elif after is None:
        message = f"{name} lost its default"
        yield Change(Kind.PYTHON, message, "Code that leaves it out fails.")
    else:
        message = f"{name} defaults to {code(after)}, was {code(before)}"
        yield Change(Kind.PYTHON, message, "Code that leaves it out builds other IR.")


def _default(operand: Operand) -> str | None:
    if operand.enum and (case := operand.enum.case_with(operand.default)):
        return case.python_name
    return None if operand.default is None else repr(operand.default)


def _is_other_case(operand: Operand, name: str | None) -> bool:
    """Whether `name` is a case that has another number than the operand's default."""
    cases = operand.enum.cases if operand.enum else ()
    return any(c.python_name == name and c.value != operand.default for c in cases)
