"""Random constraints, and a plain reading of them that shares nothing with the solver.

A constraint is a nested tuple. A type is an int (that many bits), "f16" or "f32", or a
tuple that starts with "vec", "svec", "pair" or "box". A number is ("n", value).
"""

from itertools import product

from llvmlite import ir

from dialectgen.ir import ScalableVectorType, TargetType

SCALARS = [8, 16, 32, "f16", "f32"]
TYPES = [
    *SCALARS,
    *(
        (kind, e, n)
        for kind in ("vec", "svec")
        for e in (8, 16, "f32")
        for n in (2, 4, 8)
    ),
    *(("pair", a, b) for a in (8, "f32") for b in (8, "f32")),
    *(("box", e, n) for e in (16, "f32") for n in (2, 4)),
]
NUMBERS = [0, 1, 2, 3, 4, 8, 16, 32]
NAMES = {8: "I8", 16: "I16", 32: "I32", "f16": "F16", "f32": "F32"}
SHAPES = {
    "int": ("IntegerType", "n"),
    "vec": ("FixedVectorType", "tn"),
    "svec": ("ScalableVectorType", "tn"),
    "pair": ("StructType", "tt"),
    "box": ("BoxType", "tn"),
}
BOX = """
def BoxType : DialectType<D, "box"> {
  let typeArguments = (args (AttrI32 (le 1000)):$n, type:$t);
}
"""


class Inventor:
    """Writes constraints from left to right, so it knows which captures are bound."""

    def __init__(self, random, known):
        self.random = random
        self.known = {sort: list(names) for sort, names in known.items()}

    def constraint(self, sort, depth, can_capture):
        choice, pick = self.random.random(), self.random.choice
        if choice < 0.3 and self.known[sort]:
            return ("eq", pick(self.known[sort]))
        if choice < 0.45 and depth:
            operator = pick(["or", "or", "and", "not", "cond"])
            size = {"not": 1, "cond": pick([2, 3, 4, 5])}.get(operator, 2)
            inner = can_capture and operator == "and"
            return (
                operator,
                *(self.constraint(sort, depth - 1, inner) for _ in range(size)),
            )
        if choice < 0.55:
            return ("any",)
        if sort == "n":
            return self.number()
        if choice < 0.7 or not depth:
            return pick([("float",), *(("is", each) for each in SCALARS)])
        shape = pick(list(SHAPES))
        return (
            shape,
            *(self.part(s, depth - 1, can_capture) for s in SHAPES[shape][1]),
        )

    def part(self, sort, depth, can_capture):
        if can_capture and sort not in self.known[sort] and self.random.random() < 0.6:
            self.known[sort].append(sort)
            scaled = sort == "n" and self.random.random() < 0.3
            return (
                (self.random.choice(["mul", "div", "add"]), "n", 2)
                if scaled
                else ("$", sort)
            )
        return self.constraint(sort, depth, can_capture)

    def number(self):
        pick, known = self.random.choice, self.known["n"]
        options = [
            ("is", ("n", pick(NUMBERS[2:]))),
            (pick(["le", "gt"]), pick([2, 4, 8, 16])),
        ]
        if known:
            options += [(pick(["mul", "div", "add", "sub"]), pick(known), 2)] * 2
            options.append((pick(["lt", "ge"]), pick(known)))
        return pick(options)


def tablegen(constraint, name_parts=None):
    """`name_parts` may give other text for a part, from the part and its text."""
    text = _spelt(constraint, name_parts)
    return name_parts(constraint, text) if name_parts else text


def _spelt(constraint, name_parts):
    operator, *parts = constraint
    if operator in ("any", "float"):
        return {"any": "any", "float": "AnyFloat"}[operator]
    if operator == "is":
        return NAMES.get(parts[0]) or str(parts[0][1])
    if operator == "$":
        return f"${parts[0]}"
    if operator == "box":
        parts.reverse()
    written = [
        tablegen(p, name_parts)
        if isinstance(p, tuple)
        else f"${p}"
        if isinstance(p, str)
        else str(p)
        for p in parts
    ]
    return f"({SHAPES[operator][0] if operator in SHAPES else operator} {', '.join(written)})"


def holds(constraint, subject, values):
    operator, *parts = constraint

    def inner(part, of=subject):
        return holds(part, of, values)

    def number(part):
        return values[part][1] if isinstance(part, str) else part

    match operator:
        case "any":
            return True
        case "float":
            return subject in ("f16", "f32")
        case "is":
            return subject == parts[0]
        case "eq" | "$":
            return subject == values[parts[0]]
        case "and":
            return all(map(inner, parts))
        case "or":
            return any(map(inner, parts))
        case "not":
            return not inner(parts[0])
        case "cond":
            for test, then in zip(parts[::2], parts[1::2], strict=False):
                if inner(test):
                    return inner(then)
            return len(parts) % 2 == 1 and inner(parts[-1])
        case "int":
            return isinstance(subject, int) and inner(parts[0], ("n", subject))
        case "vec" | "svec" | "pair" | "box":
            if not isinstance(subject, tuple) or subject[0] != operator:
                return False
            second = subject[2] if operator == "pair" else ("n", subject[2])
            return inner(parts[0], subject[1]) and inner(parts[1], second)
    actual, first = subject[1], number(parts[0])
    return {
        "le": actual <= first,
        "lt": actual < first,
        "ge": actual >= first,
        "gt": actual > first,
        "add": actual == first + 2,
        "sub": actual == first - 2,
        "mul": actual == first * 2,
        "div": actual * 2 == first,
    }[operator]


def accepts(constraints, values):
    """Whether some value of the captures `$t` and `$n` satisfies every constraint."""
    numbers = {n for value in values.values() for n in numbers_in(value)}
    near = {m for n in numbers for m in (n, n * 2, n // 2, n - 2)} or {0}
    types = {t for value in values.values() for t in types_in(value)} or {8}
    return any(
        all(
            holds(constraint, values[name], {**values, "t": t, "n": ("n", n)})
            for name, constraint in constraints.items()
        )
        for t, n in product(types, near)
    )


def numbers_in(value):
    if isinstance(value, tuple):
        return [n for part in value[1:] for n in numbers_in(part)]
    return [value] if isinstance(value, int) else []


def types_in(value):
    if not isinstance(value, tuple):
        return [value]
    parts = {"n": (), "pair": value[1:]}.get(value[0], value[1:2])
    return [value] * bool(parts) + [t for part in parts for t in types_in(part)]


def to_ir(type_):
    if isinstance(type_, int):
        return ir.IntType(type_)
    if isinstance(type_, str):
        return ir.HalfType() if type_ == "f16" else ir.FloatType()
    kind, first, second = type_
    if kind == "pair":
        return ir.LiteralStructType([to_ir(first), to_ir(second)])
    if kind == "box":
        return TargetType("d.box", [to_ir(first)], [second])
    return (ir.VectorType if kind == "vec" else ScalableVectorType)(
        to_ir(first), second
    )


def from_ir(type_):
    if isinstance(type_, ir.IntType):
        return type_.width
    if isinstance(type_, ir.LiteralStructType):
        return ("pair", *map(from_ir, type_.elements))
    if isinstance(type_, TargetType):
        return ("box", from_ir(type_.types[0]), type_.ints[0])
    if isinstance(type_, ir.VectorType):
        kind = "svec" if isinstance(type_, ScalableVectorType) else "vec"
        return (kind, from_ir(type_.element), type_.count)
    return {"half": "f16", "float": "f32"}[str(type_)]
