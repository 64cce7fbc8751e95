"""Changes to ops and op classes."""

import re
from collections.abc import Iterator, Mapping, Sequence

from dialectgen.emit.ir_text import Values, call_text
from dialectgen.emit.markdown.escaping import code
from dialectgen.emit.python.attributes import given_type
from dialectgen.emit.python.views import builder_parameters
from dialectgen.model.constraints.words import listed
from dialectgen.model.dialect import Dialect, Op, OpClass, Operand, Role
from dialectgen.review.diff.changes import Change, Kind, about, codes, field_place
from dialectgen.review.diff.constraints import constraint_changes
from dialectgen.review.diff.matching import (
    Matches,
    ancestors,
    compare_all,
    is_reordered,
    match,
    match_operands,
    python_name,
    renamed,
    text_changes,
)
from dialectgen.review.diff.operands import (
    accessor_changes,
    at,
    changes_sign,
    default_changes,
    encoding_changes,
)
from dialectgen.review.diff.pairing import Pairing
from dialectgen.review.diff.signatures import Context, Signature, comparable
from dialectgen.review.diff.traits import trait_changes

_OP_REMOVED = Change(
    Kind.IR, "removed", "Stored calls are no longer ops, and the Python class is gone."
)
_CLASS_REMOVED = Change(
    Kind.PYTHON, "removed", "Its Python class and its visitor hook are gone."
)
_LOST_CALLEE = "Stored calls name a function that is no longer this op's."
_WRONG_CALLS = "Stored calls no longer fit."
_MISREAD_CALLS = (
    "Stored calls no longer fit, or, where types agree, mean something else."
)
_WRONG_CALLERS = "Calls to the builder, and positional `match` patterns, must change."
_TYPE_SUFFIX = re.compile(
    r"((nx)?v\d+|a\d+)*([ip]\d+|b?f16|f32|f64|f80|(ppc)?f128|sl?_.*s)"
)


def op_changes(
    old: Dialect, new: Dialect, pairing: Pairing, context: Context
) -> Iterator[Change]:
    """Those of the op classes, and of the ops that stay, go or come."""
    homes = pairing.homes
    ops = Matches(
        [(a, b) for a, b in pairing.ops.pairs if (homes[a], homes[b]) == (old, new)],
        [],
        [op for op in pairing.ops.added if homes[op] is new],
    )
    classes = _match_classes(old, new, ops)
    class_names = {python_name(a): python_name(b) for a, b in classes.pairs}

    def compare_classes(a: OpClass, b: OpClass) -> Iterator[Change]:
        yield from _family_changes(a, b, class_names)
        yield from _class_operand_changes(a, b, context)

    def compare_ops(a: Op, b: Op) -> Iterator[Change]:
        yield from _family_changes(a, b, class_names)
        yield from _name_changes(a, b)
        yield from _op_changes(a, b, pairing, context)

    yield from compare_all(
        "op class",
        classes,
        lambda each: f"{new.definition.python_name}.{python_name(each)}",
        _CLASS_REMOVED,
        compare_classes,
    )
    for op in (each for each in pairing.ops.removed if homes[each] is old):
        yield from about("op", op.name, op.definition.span, [_removal(op, pairing)])
    yield from compare_all("op", ops, lambda op: op.name, _OP_REMOVED, compare_ops)


def _removal(op: Op, pairing: Pairing) -> Change:
    change = _OP_REMOVED._replace(in_old=True)
    if guess := pairing.guesses.get(op):
        message = f"removed, or renamed to {code(guess.name)}"
        return change._replace(message=message, is_guess=True)
    return change


def move_changes(
    old: Op, new: Op, pairing: Pairing, context: Context
) -> Iterator[Change]:
    """Of an op that went to another dialect."""
    source, target = (code(pairing.homes[each].name) for each in (old, new))
    consequence = "Its Python class and builder are in another module."
    move = Change(Kind.PYTHON, f"moved from dialect {source} to {target}", consequence)
    if old.name != new.name:
        consequence = f"{_LOST_CALLEE} {consequence}"
        move = move._replace(kind=Kind.IR, consequence=consequence, was=old.name)
    changes = (
        move,
        *renamed("class", python_name(old), python_name(new)),
        *_op_changes(old, new, pairing, context),
        *text_changes(old.definition, new.definition),
    )
    return about("op", new.name, new.definition.span, changes)


def callee_victim(op: Op, earlier: Mapping[str, Op]) -> Op | None:
    """The op, among those by name, of whose callees a new `op` may take some.

    The longest base name wins, so `add.i32` takes calls from an overloaded `add`.
    """
    for cut in re.finditer(r"\.|(?=__)", op.name):
        other, rest = earlier.get(op.name[: cut.start()]), op.name[cut.end() :]
        if other is None:
            continue
        if not cut[0] and other.callee.result_suffix:
            return other
        suffixes = rest.split(".")
        fits = len(suffixes) + len(op.callee.overloads) == len(other.callee.overloads)
        if cut[0] and fits and all(map(_TYPE_SUFFIX.fullmatch, suffixes)):
            return other
    return None


def _match_classes(old: Dialect, new: Dialect, ops: Matches[Op]) -> Matches[OpClass]:
    members: dict[int, list[int]] = {}
    for number, pair in enumerate(ops.pairs):
        for op_class in (*ancestors(pair[0]), *ancestors(pair[1])):
            members.setdefault(id(op_class), []).append(number)
    return match(
        old.op_classes,
        new.op_classes,
        python_name,
        lambda each: tuple(members.get(id(each), ())) or None,
    )


def _family_changes(
    old: Op | OpClass, new: Op | OpClass, class_names: Mapping[str, str]
) -> Iterator[Change]:
    yield from renamed("class", python_name(old), python_name(new))
    before = [class_names.get(n, n) for n in map(python_name, ancestors(old))]
    after = list(map(python_name, ancestors(new)))
    place = field_place(new.definition, "superclass")
    if lost := [name for name in before if name not in after]:
        consequence = "`isinstance`, `match` and that class's visitor hook miss it."
        yield Change(Kind.PYTHON, f"no longer a {codes(lost)}", consequence, place)
    if gained := [name for name in after if name not in before]:
        yield Change(Kind.COMPATIBLE, f"now a {codes(gained)}", "", place)


def _class_operand_changes(
    old: OpClass, new: OpClass, context: Context
) -> Iterator[Change]:
    """What an op class's operands mean for IR and for builders shows in its ops."""
    pairs, removed, added = match_operands(old.operands, new.operands)
    for a, b in pairs:
        yield from at(b, accessor_changes("operand", a, b, context))
    for operand in removed:
        message = f"no longer has {code(operand.python_name)}"
        yield Change(Kind.PYTHON, message, "Code that reads it from this class fails.")
    if any(old.operands.index(a) != new.operands.index(b) for a, b in pairs):
        consequence = "Positional `match` patterns must change."
        yield Change(Kind.PYTHON, "operands moved", consequence)
    for operand in added:
        message = f"now has {code(operand.python_name)}"
        yield Change(Kind.COMPATIBLE, message, "", operand.span)


def _name_changes(old: Op, new: Op) -> Iterator[Change]:
    if old.mnemonic != new.mnemonic:
        message = f"mnemonic is {code(new.mnemonic)}, was {code(old.mnemonic)}"
        yield Change(Kind.IR, message, _LOST_CALLEE)
    if old.method != new.method:
        message = f"builder {code(old.method)} renamed to {code(new.method)}"
        yield Change(Kind.PYTHON, message, "Its visitor hook is renamed too.")
    else:
        yield from renamed("visitor hook", old.hook, new.hook)


def _op_changes(
    old: Op, new: Op, pairing: Pairing, context: Context
) -> Iterator[Change]:
    operands = pairing.operands(old, new)
    context = context._replace(told=pairing.told(old).items())
    results = match_operands(old.results, new.results)
    layout = list(_layout_changes(old, new, operands, results, context))

    def witness(values: Values) -> str | None:
        # After these the verifier would read the call in another way than we did.
        reread = old.name != new.name or any(each.kind is Kind.IR for each in layout)
        resigned = changes_sign(operands.pairs)
        tolerated = old.results and not new.results
        return None if reread or resigned or tolerated else call_text(old, values)

    yield from _callee_changes(old, new, [*operands.pairs, *results.pairs])
    yield from layout
    yield from constraint_changes(
        _signature(old), _signature(new), comparable(operands), context, witness
    )
    yield from _builder_changes(old, new, operands, context)
    yield from _result_changes(old, new, results)
    yield from trait_changes(old, new, [*operands.pairs, *results.pairs])


def _signature(op: Op) -> Signature:
    return Signature(op.fixed_operands, op.plan, op.results, op.verifier)


def _callee_changes(
    old: Op, new: Op, pairs: Sequence[tuple[Operand, Operand]]
) -> Iterator[Change]:
    names = {b.name: b.python_name for _, b in pairs}
    old_names = {a.name: b.python_name for a, b in pairs}
    before, after = _suffix(old, old_names), _suffix(new, names)
    if before != after:
        yield Change(
            Kind.IR, f"callee is named {code(after)}, was {code(before)}", _LOST_CALLEE
        )
    before, after = _parameters(old), _parameters(new)
    if before != after:
        message = f"declared with {after}, was {before}"
        yield Change(Kind.IR, message, "Stored declarations have another type.")


def _suffix(op: Op, names: Mapping[str, str]) -> str:
    overloads = (f".<{names.get(name, name)}>" for name in op.callee.overloads)
    return "name" + "__<result>" * op.callee.result_suffix + "".join(overloads)


def _parameters(op: Op) -> str:
    if op.callee.untyped:
        return "`(...)`"
    is_open = len(op.fixed_operands) < len(op.operands)
    return "fixed parameters and then `...`" if is_open else "fixed parameters"


def _layout_changes(
    old: Op,
    new: Op,
    operands: Matches[Operand],
    results: Matches[Operand],
    context: Context,
) -> Iterator[Change]:
    place = field_place(new.definition, "arguments")
    for operand in operands.removed:
        message = f"operand {code(operand.python_name)} removed"
        heirs = [
            code(o.python_name)
            for o in operands.added
            if given_type(o) == given_type(operand)
        ]
        message += f", or renamed to {listed(heirs, 'or')}" if heirs else ""
        yield Change(Kind.IR, message, _after_removal(new), place, is_guess=bool(heirs))
    for operand in operands.added:
        name = code(operand.python_name)
        if operand.role is Role.VARARGS:
            yield Change(Kind.COMPATIBLE, f"varargs {name} added", "", operand.span)
        else:
            yield Change(
                Kind.IR, f"operand {name} added", _after_addition(old), operand.span
            )
    if is_reordered(operands.pairs, new.operands):
        yield Change(Kind.IR, "operands reordered", _MISREAD_CALLS, place)
    if is_reordered(results.pairs, new.results):
        place = field_place(new.definition, "results")
        yield Change(
            Kind.IR, "results reordered", "Stored IR takes the wrong ones.", place
        )
    for a, b in operands.pairs:
        yield from at(b, encoding_changes(a, b, context))


def _after_removal(new: Op) -> str:
    if new.fixed_operands == new.operands:
        return _WRONG_CALLS
    return (
        "Stored calls may still verify, with their arguments shifted and one more of "
        f"them in the varargs {code(new.operands[-1].python_name)}."
    )


def _after_addition(old: Op) -> str:
    if old.fixed_operands == old.operands:
        return _WRONG_CALLS
    return (
        "Stored calls may still verify, with their arguments shifted and one of them "
        f"taken from the varargs {code(old.operands[-1].python_name)}."
    )


def _builder_changes(
    old: Op, new: Op, operands: Matches[Operand], context: Context
) -> Iterator[Change]:
    for a, b in operands.pairs:
        yield from at(b, accessor_changes("operand", a, b, context))
        yield from at(b, default_changes(a, b))
    if faults := list(_signature_faults(old, new, operands)):
        field = "arguments"
        if old.explicit_result != new.explicit_result:
            field = "defaultBuilderHasExplicitResultType"
        places = (each.span for each in operands.added)
        place = next(places, field_place(new.definition, field))
        yield Change(Kind.PYTHON, f"builder {'; '.join(faults)}", _WRONG_CALLERS, place)


def _signature_faults(old: Op, new: Op, operands: Matches[Operand]) -> Iterator[str]:
    needed = ["result_type"] * (new.explicit_result > old.explicit_result) + [
        each.python_name
        for each in operands.added
        if each.default is None and each.role is not Role.VARARGS
    ]
    refused = ["result_type"] * (new.explicit_result < old.explicit_result) + [
        each.python_name for each in operands.removed
    ]
    if needed:
        yield f"needs {codes(needed)}"
    if refused:
        yield f"no longer takes {codes(refused)}"
    if needed or refused:
        return
    if any(old.operands.index(a) != new.operands.index(b) for a, b in operands.pairs):
        yield "takes its operands in other positions"
    elif keywords := [
        b.python_name
        for a, b in operands.pairs
        if _is_positional(a, old) and not _is_positional(b, new)
    ]:
        yield f"takes {codes(keywords)} only by keyword"


def _is_positional(operand: Operand, op: Op) -> bool:
    position = op.explicit_result + op.operands.index(operand)
    return position < builder_parameters(op).index("*")


def _result_changes(old: Op, new: Op, results: Matches[Operand]) -> Iterator[Change]:
    place = field_place(new.definition, "results")
    for a, b in results.pairs:
        yield from at(
            b,
            renamed(
                "result", a.python_name, b.python_name, is_guess=len(old.results) > 1
            ),
        )
    for result in results.removed:
        message = f"result {code(result.python_name)} removed"
        yield Change(Kind.PYTHON, message, "Code that reads it fails.", place)
    if results.pairs and (len(old.results) > 1) != (len(new.results) > 1):
        now = "methods" if len(new.results) > 1 else "a property"
        consequence = "One result is a property, and each of several is a method."
        yield Change(Kind.PYTHON, f"results are read through {now}", consequence, place)
    elif not old.results and new.results:
        names = codes(each.python_name for each in new.results)
        yield Change(Kind.COMPATIBLE, f"Python class gained {names}", "", place)
