"""Each instruction, flag and intrinsic that `prove` models, beside LLVM's constant folder.

The folder ignores flags, so each flag comes with IR that says when it makes poison, in
other instructions, and LLVM folds that too.
"""

import re
import struct
from itertools import product
from random import Random
from typing import NamedTuple

from dialectgen.ir import parse_module
from dialectgen.prove.guesses import Guesses
from dialectgen.prove.semantics.functions import Evaluator
from dialectgen.prove.semantics.runs import Run, zeros
from dialectgen.prove.semantics.values import Lane, Value, poison_value, shown
from dialectgen.prove.terms.bits import TRUE, Bits
from dialectgen.prove.terms.queries import Deadline, example_of
from oracles.random_functions import optimised

FLOATS = {"half": (16, "e"), "float": (32, "f"), "double": (64, "d")}
_POISON_FLAG = re.compile(r" (nsw|nuw|exact|disjoint|samesign|nneg|nnan|ninf) ")
_RELATIONS = ("eq", "ne", "gt", "ge", "lt", "le")


class Case(NamedTuple):
    """`body` computes `%r` from `%a`, `%b` and `%c`; `poison` computes `%p` from all those."""

    result: str
    parameters: tuple[str, ...]
    body: str
    poison: str = "%p = or i1 false, false"
    folded: str = ""
    """What to fold instead of `body`, where LLVM has no folder for that."""

    @property
    def heading(self):
        return ", ".join(
            f"{t} %{n}" for t, n in zip(self.parameters, "abc", strict=False)
        )


def _call(result, name, parameters, *immediates, flags=""):
    arguments = [f"{t} %{n}" for t, n in zip(parameters, "abc", strict=False)]
    text = ", ".join((*arguments, *immediates))
    return Case(result, parameters, f"%r = call {flags} {result} @llvm.{name}({text})")


def integer_cases(width):
    t, wide = f"i{width}", f"i{4 * width + 8}"

    def binary(opcode, *poison):
        return Case(t, (t, t), f"%r = {opcode} {t} %a, %b", *poison)

    def widened(opcode, extend):
        lines = [f"%w{n} = {extend} {t} %{n} to {wide}" for n in "ar"]
        lines.append(f"%wb = {'zext' if opcode == 'shl' else extend} {t} %b to {wide}")
        lines += [f"%w = {opcode} {wide} %wa, %wb", f"%p = icmp ne {wide} %w, %wr"]
        return "\n".join(lines)

    for opcode in ("add", "sub", "mul", "shl"):
        yield binary(opcode)
        yield binary(f"{opcode} nsw", widened(opcode, "sext"))
        yield binary(f"{opcode} nuw", widened(opcode, "zext"))
    # The folder takes the `i1` -1 for 1, and so misses that -1 / -1 overflows.
    signs = "us" if width > 1 else "u"
    undoings = {"lshr": "shl", "ashr": "shl"} | {f"{s}div": "mul" for s in signs}
    for opcode, undo in undoings.items():
        yield binary(opcode)
        yield binary(
            f"{opcode} exact", f"%u = {undo} {t} %r, %b\n%p = icmp ne {t} %u, %a"
        )
    yield from map(binary, (*(f"{s}rem" for s in signs), "and", "or", "xor"))
    yield binary("or disjoint", f"%u = xor {t} %a, %b\n%p = icmp ne {t} %u, %r")
    mixed = f"%u = xor {t} %a, %b\n%p = icmp slt {t} %u, 0"
    for predicate in ("eq", "ne", *(s + r for s in "su" for r in _RELATIONS[2:])):
        yield Case("i1", (t, t), f"%r = icmp {predicate} {t} %a, %b")
        yield Case("i1", (t, t), f"%r = icmp samesign {predicate} {t} %a, %b", mixed)
    more, negative = f"i{width + 2}", f"%p = icmp slt {t} %a, 0"
    yield Case(more, (t,), f"%r = zext nneg {t} %a to {more}", negative)
    yield from (
        Case(more, (t,), f"%r = {e} {t} %a to {more}") for e in ("zext", "sext")
    )
    yield Case(t, (more,), f"%r = trunc {more} %a to {t}")
    for flag, undo in {"nuw": "zext", "nsw": "sext"}.items():
        changes = f"%u = {undo} {t} %r to {more}\n%p = icmp ne {more} %u, %a"
        yield Case(t, (more,), f"%r = trunc {flag} {more} %a to {t}", changes)
    yield Case(t, ("i1", t, t), f"%r = select i1 %a, {t} %b, {t} %c")
    yield _call(t, "expect", (t,), f"{t} 1")._replace(folded=f"%r = or {t} %a, 0")
    for name, flag in product(("abs", "ctlz", "cttz"), ("i1 true", "i1 false")):
        yield _call(t, name, (t,), flag)
    yield from (_call(t, name, (t,)) for name in ("ctpop", "bitreverse"))
    yield from (_call(t, name, (t, t, t)) for name in ("fshl", "fshr"))
    for sign in "su":
        for name in ("min", "max", "add.sat", "sub.sat"):
            yield _call(t, sign + name, (t, t))
        yield _call(t, f"{sign}shl.sat", (t, t))._replace(
            poison=f"%p = icmp uge {t} %b, {width}", folded=_clamped_shift(width, sign)
        )
        yield _call("i2", f"{sign}cmp", (t, t))
        for scale in {0, width // 2, width - 1}:
            yield from _fixed_products(width, sign, scale)
        for name in ("add", "sub", "mul"):
            yield _call(f"{{ {t}, i1 }}", f"{sign}{name}.with.overflow", (t, t))
    for float_, opcode in product(("half", "float"), ("sitofp", "uitofp")):
        yield Case(float_, (t,), f"%r = {opcode} {t} %a to {float_}")
    yield Case("half", (t,), f"%r = uitofp nneg {t} %a to half", negative)
    if width % 16 == 0:
        yield _call(t, "bswap", (t,))


def _clamped_shift(width, sign):
    t, wide = f"i{width}", f"i{2 * width + 8}"
    least = -(1 << width - 1) if sign == "s" else 0
    return f"""%wa = {"sext" if sign == "s" else "zext"} {t} %a to {wide}
        %wb = zext {t} %b to {wide}
        %w = shl {wide} %wa, %wb
        %low = call {wide} @llvm.smax({wide} %w, {wide} {least})
        %high = call {wide} @llvm.smin({wide} %low, {wide} {least + (1 << width) - 1})
        %r = trunc {wide} %high to {t}"""


def _fixed_products(width, sign, scale):
    """The folder rounds down, and knows only the signed ones."""
    t, wide, extend = (
        f"i{width}",
        f"i{2 * width + 8}",
        "sext" if sign == "s" else "zext",
    )
    exact = f"""%wa = {extend} {t} %a to {wide}
        %wb = {extend} {t} %b to {wide}
        %m = mul {wide} %wa, %wb
        %w = ashr {wide} %m, {scale}\n"""
    overflows = f"%wr = {extend} {t} %r to {wide}\n%p = icmp ne {wide} %w, %wr"
    plain, saturating = (
        _call(t, f"{sign}mul.fix{end}", (t, t), f"i32 {scale}") for end in ("", ".sat")
    )
    if sign == "s":
        yield from (plain._replace(poison=exact + overflows), saturating)
        return
    low = f"%low = call {wide} @llvm.umin({wide} %w, {wide} {(1 << width) - 1})\n"
    yield plain._replace(poison=overflows, folded=f"{exact}%r = trunc {wide} %w to {t}")
    yield saturating._replace(folded=f"{exact}{low}%r = trunc {wide} %low to {t}")


def vector_cases():
    v, s = "<2 x i2>", "{ i2, [2 x i1] }"
    yield Case(v, (v, v), f"%r = add {v} %a, %b")
    yield Case(v, ("<2 x i1>", v, v), f"%r = select <2 x i1> %a, {v} %b, {v} %c")
    yield Case(v, ("i1", v, v), f"%r = select i1 %a, {v} %b, {v} %c")
    for index in ("i1", "i2"):
        yield Case("i2", (v, index), f"%r = extractelement {v} %a, {index} %b")
        yield Case(v, (v, "i2", index), f"%r = insertelement {v} %a, i2 %b, {index} %c")
    mask = "<4 x i32> <i32 3, i32 poison, i32 0, i32 2>"
    yield Case("<4 x i2>", (v, v), f"%r = shufflevector {v} %a, {v} %b, {mask}")
    yield Case("i2", (s,), f"%r = extractvalue {s} %a, 0")
    yield Case("i1", (s,), f"%r = extractvalue {s} %a, 1, 1")
    yield Case(s, (s, "i1"), f"%r = insertvalue {s} %a, i1 %b, 1, 0")
    for old, new in (
        ("i4", v),
        (v, "i4"),
        ("<4 x i1>", v),
        ("half", "i16"),
        ("i32", "float"),
    ):
        yield Case(new, (old,), f"%r = bitcast {old} %a to {new}")
    for name in ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"):
        yield _call("i2", f"vector.reduce.{name}", ("<3 x i2>",))
    yield _call("<3 x i2>", "vector.reverse", ("<3 x i2>",))


def float_cases(t):
    def any_is(mask, names):
        lines = [
            f"%is{n} = call i1 @llvm.is.fpclass({t} %{n}, i32 {mask})" for n in names
        ]
        lines.append(f"%u = or i1 %is{names[0]}, %is{names[1]}")
        return "\n".join([*lines, f"%p = or i1 %u, %is{names[-1]}"])

    for opcode in ("fadd", "fsub", "fmul", "fdiv", "frem"):
        yield Case(t, (t, t), f"%r = {opcode} {t} %a, %b")
    for flag, mask in {"nnan": 3, "ninf": 516}.items():
        yield Case(t, (t, t), f"%r = fmul {flag} {t} %a, %b", any_is(mask, "abr"))
        yield Case("i1", (t, t), f"%r = fcmp {flag} olt {t} %a, %b", any_is(mask, "ab"))
    yield Case(t, (t,), f"%r = fneg {t} %a")
    for predicate in (
        "true",
        "false",
        "ord",
        "uno",
        *(o + r for o in "ou" for r in _RELATIONS),
    ):
        yield Case("i1", (t, t), f"%r = fcmp {predicate} {t} %a, %b")
    for other in FLOATS.keys() - {t}:
        opcode = "fpext" if FLOATS[other] > FLOATS[t] else "fptrunc"
        yield Case(other, (t,), f"%r = {opcode} {t} %a to {other}")
    for opcode, to in product(("fptosi", "fptoui"), ("i1", "i4", "i32", "i64")):
        yield Case(to, (t,), f"%r = {opcode} {t} %a to {to}")
        yield _call(to, f"{opcode}.sat", (t,))
    unary = (
        "fabs",
        "sqrt",
        "floor",
        "ceil",
        "trunc",
        "round",
        "roundeven",
        "rint",
        "nearbyint",
    )
    yield from (_call(t, name, (t,)) for name in unary)
    extremes = (e + f for e in ("min", "max") for f in ("num", "imum", "imumnum"))
    yield from (_call(t, name, (t, t)) for name in ("copysign", *extremes))
    yield from (_call(t, name, (t, t, t)) for name in ("fma", "fmuladd"))
    yield from (_call("i1", "is.fpclass", (t,), f"i32 {1 << n}") for n in range(10))


def _constants(type_, random):
    """All of a small type's values, or else its edges and a few more."""
    if vector := re.fullmatch(r"([<\[])(\d) x (\w+)(.)", type_):
        lanes = [f"{vector[3]} {each}" for each in _constants(vector[3], random)]
        rows = product(lanes, repeat=int(vector[2]))
        return [f"{vector[1]}{', '.join(row)}{vector[4]}" for row in rows]
    if type_[0] == "{":
        members = [
            [f"{t} {c}" for c in _constants(t, random)] for t in type_[2:-2].split(", ")
        ]
        return [f"{{ {', '.join(row)} }}" for row in product(*members)]
    if type_ in FLOATS:
        return [
            *(
                f"bitcast (i{FLOATS[type_][0]} {n} to {type_})"
                for n in _floats(type_, random)
            ),
            "poison",
        ]
    width = int(type_[1:])
    numbers = range(1 << width)
    if width > 6:
        edges = (0, 1 << width - 1, width, 1 << width // 2, random.getrandbits(width))
        numbers = {
            (edge + step) % (1 << width) for edge in edges for step in (-1, 0, 1)
        }
    return [*map(str, numbers), "poison"]


def _floats(type_, random):
    width, code = FLOATS[type_]
    numbers = (0, 0.5, 1, 1.5, 2.5, 0.1, 7, 8, 8.5, 16, 32768, float("inf"))
    bits = [int.from_bytes(struct.pack(f">{code}", n)) for n in numbers]
    nan = int.from_bytes(struct.pack(f">{code}", float("nan")))
    bits += [1, bits[-1] - 1, nan, nan + 5, bits[-1] + 3, (bits[-1] + nan) // 2]
    if width > 16:
        bits += [
            int.from_bytes(struct.pack(f">{code}", 2.0**n)) for n in (31, 32, 63, 64)
        ]
    bits += [random.getrandbits(width - 1) for _ in range(4)]
    return [n | sign << width - 1 for n in bits for sign in (0, 1)]


def _rows(case, most):
    random = Random(case.body)
    rows = list(product(*(_constants(each, random) for each in case.parameters)))
    return random.sample(rows, min(most, len(rows)))


def _on_constants(case, row, index):
    """The case without its flags, and a call that shows what LLVM made of it."""
    plain = _POISON_FLAG.sub(" ", case.folded or case.body)
    seen = f"call void (...) @row({case.heading}, {case.result} %r, i1 %p)"
    given = dict(zip("abc", row, strict=False))
    text = f"{plain}\n{case.poison}\n{seen}"
    return re.sub(
        r"%(\w+)", lambda name: given.get(name[1], f"{name[0]}.{index}"), text
    )


def _folded(function):
    """For each row: the operands, the result, and whether a flag makes that poison."""
    for call in function.blocks[0].instructions:
        is_row = getattr(getattr(call, "callee", None), "name", "") == "row"
        if is_row and not any(hasattr(each, "opname") for each in call.args):
            yield [Evaluator(Run(widens=True)).value(each, {}) for each in call.args]


def disagreements(opt, cases, most_rows):
    """The number of rows that LLVM folded, and those that Python or the solver gets wrong."""
    cases, lines, wrong, count = list(cases), ["declare void @row(...)"], [], 0
    for number, case in enumerate(cases):
        rows = enumerate(_rows(case, most_rows))
        lines.append(f"define void @rows{number}() {{")
        lines += [*(_on_constants(case, row, at) for at, row in rows), "ret void }"]
    folded = parse_module(optimised(opt, "\n".join(lines), "instsimplify"))
    functions = parse_module("\n".join(map(_function, cases, range(len(cases)))))
    for number, case in enumerate(cases):
        rows = list(_folded(folded.get_global(f"rows{number}")))
        count += len(rows)
        wrong += _wrong(case, functions.get_global(f"f{number}"), rows)
        wrong += [f"LLVM does not fold {case.body}"] * (not rows)
    return count, wrong


def _function(case, number):
    body = f"{case.body}\nret {case.result} %r"
    return f"define {case.result} @f{number}({case.heading}) {{\n{body} }}"


def _hidden(value):
    """The same value, but left for the solver to compute with."""
    lanes = (Lane(*(Bits(b.width, b.term) for b in lane)) for lane in value.lanes)
    return Value(value.type, tuple(lanes))


def _as_llvm_chose(case, expected):
    aimed, fuses = Guesses({}, Run(), expected).alike(), "fmuladd" in case.body
    if "mul.fix" in case.body:
        return zeros
    return lambda choice: TRUE if fuses and choice.kind == "way" else aimed(choice)


def _wrong(case, function, rows):
    for *operands, expected, flag in rows:
        if flag.lane.bits.known and not flag.lane.poison.known:
            expected = poison_value(expected.type)
        lenient = _has_poison(operands) and _is_lenient(case)
        # It also inserts a zero among zeros without a look at the index.
        is_zero = not any(n.bits.known for each in operands[:2] for n in each.lanes)
        lenient |= is_zero and "insertelement" in case.body
        for given in (operands, [*map(_hidden, operands)])[: 2 - ("frem" in case.body)]:
            run = Run(_as_llvm_chose(case, expected))
            got = Evaluator(run).call(function, given)
            known = example_of(run.encodings.facts, Deadline(60))
            # The folder gives poison for undefined behaviour.
            lanes = (
                Lane(known(n.bits), known(n.poison | run.undefined)) for n in got.lanes
            )
            got = Value(got.type, tuple(lanes))
            if not _agree(got, expected, lenient=lenient):
                row = ", ".join(map(shown, operands))
                yield f"{case.body} of {row}: {shown(got)}, not {shown(expected)}"


def _has_poison(values):
    return any(lane.poison.known for each in values for lane in each.lanes)


def _is_lenient(case):
    """For these, the folder makes a value of a poison operand, as it may."""
    return bool(
        re.search(
            r"bitcast <|fcmp (true|false)|fpto.i.sat|mul.fix|@llvm.m(in|ax)", case.body
        )
    )


def _agree(got, expected, *, lenient):
    for ours, theirs in zip(got.lanes, expected.lanes, strict=True):
        if ours.poison.known:
            if not (theirs.poison.known or lenient):
                return False
        elif theirs.poison.known or ours.bits.known != theirs.bits.known:
            return False
    return True
