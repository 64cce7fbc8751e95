"""Operators on numbers, strings and records. STUCK leaves an operation unresolved."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias, cast

from dialectgen.tablegen import limits
from dialectgen.tablegen.operators.operations import Operation
from dialectgen.tablegen.records import Record, Value
from dialectgen.tablegen.syntax.tree import span_of
from dialectgen.tablegen.values.conversions import (
    STUCK,
    Stuck,
    as_integer,
    find_record,
    wrapped,
)
from dialectgen.tablegen.values.environment import Environment
from dialectgen.tablegen.values.resolved import Code, printed
from dialectgen.tablegen.values.terms import Term, Variable, type_of
from dialectgen.tablegen.values.type_system import STRING, UNTYPED, RecordType

Result: TypeAlias = "Value | Stuck"
Binary: TypeAlias = Callable[[Operation, Environment, Value, Value], Result]

INT_MIN, INT_MAX = -(2**63), 2**63 - 1
_CHARACTERS_PER_STEP = 16
_SHORT = 64


def arithmetic(compute: Callable[[int, int], int]) -> Binary:
    def apply(term: Operation, env: Environment, a: Value, b: Value) -> Result:
        if not (isinstance(a, int) and isinstance(b, int)):
            a, b = as_integer(a), as_integer(b)
            if a is None or b is None:
                return STUCK
        try:
            result = compute(a, b)
        except ArithmeticError as failure:
            raise env.failure(str(failure), term.place) from None
        return result if INT_MIN <= result <= INT_MAX else wrapped(result)

    return apply


def divide(a: int, b: int) -> int:
    if b == 0:
        raise ArithmeticError("division by zero")
    if (a, b) == (INT_MIN, -1):
        raise ArithmeticError(f"{a} divided by -1 does not fit in 64 bits")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def shift(move: Callable[[int, int], int]) -> Binary:
    def checked(a: int, b: int) -> int:
        if not 0 <= b < 64:
            raise ArithmeticError(f"cannot shift by {b}: the amount must be 0 to 63")
        return move(a, b)

    return arithmetic(checked)


def negate(term: Operation, env: Environment, value: Value) -> Result:
    number = value if isinstance(value, int) else as_integer(value)
    return STUCK if number is None else 0 if number else 1


def logarithm(term: Operation, env: Environment, value: Value) -> Result:
    number = as_integer(value)
    if number is None:
        return STUCK
    if number <= 0:
        raise env.failure(f"!logtwo needs a positive number, not {number}", term.place)
    return number.bit_length() - 1


def comparison(holds: Callable[..., bool]) -> Binary:
    orders = holds not in (operator.eq, operator.ne)
    plain_kinds = (int,) if orders else (int, Record)

    def apply(term: Operation, env: Environment, a: Value, b: Value) -> Result:
        kind = type(a)
        if kind is type(b) and kind in plain_kinds:
            return 1 if holds(a, b) else 0
        if isinstance(a, str) and isinstance(b, str):
            if len(a) > _SHORT:
                _charge(len(a), term, env)
            return int(holds(encoded(a), encoded(b)) if orders else holds(a, b))
        a, b = as_integer(a), as_integer(b)
        if a is None or b is None:
            return STUCK
        return 1 if holds(a, b) else 0

    return apply


def encoded(text: str) -> bytes:
    """TableGen counts and orders strings by their bytes."""
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="surrogatepass")


def _decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _charge(length: int, term: Operation, env: Environment) -> None:
    """Accounts for a string before it is made."""
    if length > limits.STRING_LENGTH.most:
        raise limits.STRING_LENGTH.exceeded(span_of(term.place))
    env.database.spend(length // _CHARACTERS_PER_STEP, term.place)


def bytes_of(text: str, term: Operation, env: Environment) -> bytes:
    _charge(len(text), term, env)
    return encoded(text)


def _joined(
    parts: Sequence[str], separator: str, term: Operation, env: Environment
) -> str:
    length, is_code = len(separator) * len(parts), False
    for part in parts:
        length += len(part)
        is_code = is_code or type(part) is Code
    if length > _SHORT:
        _charge(length, term, env)
    text = separator.join(parts)
    if not text.isascii():
        text = _decoded(encoded(text))  # Halves of a character may have met again.
    return Code(text) if is_code else text


def concatenate(term: Operation, env: Environment, *parts: Value) -> Result:
    for part in parts:
        if not isinstance(part, str):
            return STUCK
    return _joined(cast("tuple[str, ...]", parts), "", term, env)


def interleave(
    term: Operation, env: Environment, items: Value, separator: Value
) -> Result:
    if not (isinstance(items, tuple) and isinstance(separator, str)):
        return STUCK
    env.database.spend(len(items), term.place)
    parts = []
    for item in items:
        if not isinstance(item, str) and (item := as_integer(item)) is None:
            return STUCK
        parts.append(item if isinstance(item, str) else str(item))
    return _joined(parts, separator, term, env)


def change_case(change: Callable[[bytes], bytes]) -> Callable[..., Result]:
    def apply(term: Operation, env: Environment, text: Value) -> Result:
        if not isinstance(text, str):
            return STUCK
        return _decoded(change(bytes_of(text, term, env)))

    return apply


def _check_start(start: int, data: bytes, term: Operation, env: Environment) -> None:
    if not 0 <= start <= len(data):
        message = (
            f"{term.detail.name} cannot start at {start}: the range is 0...{len(data)}"
        )
        raise env.failure(message, term.place)


def substring(
    term: Operation,
    env: Environment,
    text: Value,
    start: Value,
    length: Value = INT_MAX,
) -> Result:
    if not (
        isinstance(text, str) and isinstance(start, int) and isinstance(length, int)
    ):
        return STUCK
    data = bytes_of(text, term, env)
    _check_start(start, data, term, env)
    if length < 0:
        raise env.failure(f"!substr cannot take {length} characters", term.place)
    return type(text)(_decoded(data[start : start + length]))


def find(
    term: Operation, env: Environment, text: Value, wanted: Value, start: Value = 0
) -> Result:
    if not (
        isinstance(text, str) and isinstance(wanted, str) and isinstance(start, int)
    ):
        return STUCK
    data = bytes_of(text, term, env)
    _check_start(start, data, term, env)
    return data.find(bytes_of(wanted, term, env), start)


def substitute(
    term: Operation, env: Environment, old: Value, new: Value, subject: Value
) -> Result:
    if isinstance(old, str) and isinstance(new, str) and isinstance(subject, str):
        if not old:
            raise env.failure("!subst cannot replace an empty string", term.place)
        _charge(len(subject) + subject.count(old) * len(new), term, env)
        return str(subject).replace(old, new)
    for kind in (Record, Variable):
        if (
            isinstance(old, kind)
            and isinstance(new, kind)
            and isinstance(subject, kind)
        ):
            return new if subject.name == old.name else subject
    return STUCK


def _matcher(pattern: str, term: Operation, env: Environment) -> Callable[[str], bool]:
    # Few files use `!match`, and this is slow to import.
    from dialectgen.tablegen.operators.posix_regex import PatternError, compile_pattern

    try:
        compiled = compile_pattern(bytes_of(pattern, term, env))
    except PatternError as failure:
        message = f"invalid regular expression '{pattern}': {failure}"
        raise env.failure(message, term.place) from None

    def spend(steps: int) -> None:
        env.database.spend(steps, term.place)

    return lambda text: compiled.search(encoded(text), spend)


def match(term: Operation, env: Environment, text: Value, pattern: Value) -> Result:
    if not (isinstance(text, str) and isinstance(pattern, str)):
        return STUCK
    return int(_matcher(pattern, term, env)(text))


def _printed_record(record: Record) -> Iterator[str]:
    ancestry = f"\t// {' '.join(record.superclasses)}" if record.superclasses else ""
    yield f"{record.name} {{{ancestry}\n"
    for has_keyword in (True, False):
        for name, value in record._values.items():
            field = record._declared[name]
            if field.has_field_keyword == has_keyword:
                is_code = field.type is STRING and isinstance(value, Code)
                yield f"  {'field ' * has_keyword}{'code' if is_code else field.type} {name} = "
                yield from printed(value)
                yield ";\n"
    yield "}\n"


def _collected(pieces: Iterable[str], term: Operation, env: Environment) -> str:
    kept, length = [], 0
    for piece in pieces:
        kept.append(piece)
        length += len(piece)
        if length > limits.STRING_LENGTH.most:
            break
    _charge(length, term, env)
    env.database.spend(len(kept) * 4, term.place)
    return "".join(kept)


def represent(term: Operation, env: Environment, value: Value) -> Result:
    if isinstance(value, Term):
        return STUCK
    pieces = _printed_record(value) if isinstance(value, Record) else printed(value)
    return _collected(pieces, term, env)


def is_initialized(term: Operation, env: Environment, value: Value) -> Result:
    return STUCK if isinstance(value, Term) else int(value is not None)


def is_a(term: Operation, env: Environment, value: Value) -> Result:
    wanted = term.detail.type_argument
    assert wanted is not None
    if isinstance(value, Record):
        return 1 if value._type.is_a(wanted) else 0
    if value is None:
        return STUCK
    actual = type_of(value, term.operands[0].type)
    if actual.converts_to(wanted):
        return 1
    return STUCK if isinstance(wanted, RecordType) and isinstance(value, Term) else 0


def exists(term: Operation, env: Environment, name: Value) -> Result:
    if not isinstance(name, str):
        return STUCK
    record = find_record(name, env)
    if record is None:
        return 0 if env.is_final or env.owner is None else STUCK
    return int(record._type.is_a(term.detail.type_argument or UNTYPED))


def _numeric_order(record: Record) -> list[tuple[bytes, int, bytes]]:
    """LLVM sorts names so that `r2` comes before `r10`."""
    runs = re.findall(rb"\d+|\D", encoded(record.name))
    return [(b"0", len(run), run) if run.isdigit() else (run, 0, b"") for run in runs]


def instances(term: Operation, env: Environment, pattern: Value = ".*") -> Result:
    if not isinstance(pattern, str) or not (env.is_final or env.owner is None):
        return STUCK
    matches, wanted = _matcher(pattern, term, env), str(term.detail.type_argument)
    env.database.spend(len(env.database.defs), term.place)
    derived = [one for one in env.database.defs.values() if wanted in one.superclasses]
    return tuple(sorted([r for r in derived if matches(r.name)], key=_numeric_order))
