"""Random patterns on `i3`, each with IR that it matches for every value of its constant.

What the generated Python makes of that IR is a second opinion on the pattern's verdict.
"""

from random import Random
from typing import NamedTuple

from dialectgen.ir import format_module
from dialectgen.prove import prove_functions
from dialectgen.rewrite import Rewriter
from dialectgen.runtime import parse_module

_OPCODES = {
    **dict.fromkeys(("Add", "Sub", "Mul", "Shl"), ("nsw", "nuw")),
    **dict.fromkeys(("UDiv", "SDiv", "LShr", "AShr"), ("exact",)),
    **dict.fromkeys(("And", "Xor", "URem"), ()),
    "Or": ("disjoint",),
}
_NUMBERS = (
    *(
        "$c",
        "(sub 0, $c)",
        "(add $c, 1)",
        "(mul $c, $c)",
        "(div $c, 2)",
        "(BitsXor $c, -1)",
    ),
    *(
        "(Log2Of $c)",
        "(TwoToThe $c)",
        "(LowBitsOf -1, $c)",
        "(UnsignedOf $c, $x)",
        "(BitsAnd $c, 5)",
    ),
)
_CONDITIONS = (
    "",
    "(PowerOfTwo $c)",
    "(lt $c, 0)",
    "(ge $c, 3)",
    "(eq $c, 0)",
    "(eq $c, -1)",
    "(eq $c, 1)",
)


class Rule(NamedTuple):
    record: str
    body: str
    """IR that ends with `%r`, and has `{c}` for the constant."""


def rule(seed):
    random = Random(seed)

    def operator(flagged):
        name = random.choice([*_OPCODES])
        flag = (
            random.choice(_OPCODES[name])
            if _OPCODES[name] and random.random() < flagged
            else ""
        )
        return (
            f'WithFlags<{name}Inst, ["{flag}"]>' if flag else f"{name}Inst",
            f"{name.lower()} {flag}",
        )

    (inner, inner_ir), (outer, outer_ir) = operator(0.5), operator(0.5)
    other, other_ir = random.choice(
        (("$x", "%x"), ("$y", "%y"), *((n, n) for n in (0, 1, 2, -1)))
    )
    source = f"({outer} ({inner} (IntegerType 3):$x, (splat any, $c)), {other})"
    new = random.choice((inner, outer, operator(0.2)[0]))
    operand = random.choice((other, random.choice(_NUMBERS)))
    result = random.choice(
        ("(replace $x)", "(replace 0)", *[f"({new} $x, {operand})"] * 3)
    )
    record = (
        f"def Rule{seed} : Pat<{source}, {result}, [{random.choice(_CONDITIONS)}]>;"
    )
    return Rule(
        record, f"%t = {inner_ir} i3 %x, {{c}}\n%r = {outer_ir} i3 %t, {other_ir}"
    )


def source(rules):
    return "\n".join(
        ['include "dialectgen/Instructions.td"', *(each.record for each in rules)]
    )


def verdict_by_rewriting(rule, function):
    """`function` is the rule's generated one. It is "unknown" if that never rewrites."""
    bodies = (rule.body.format(c=c) for c in range(8))
    before = "".join(
        f"define i3 @f{n}(i3 %x, i3 %y) {{\n{b}\nret i3 %r }}\n"
        for n, b in enumerate(bodies)
    )
    module, has_fired = parse_module(before), False
    for each in list(module.functions):
        root, rw = each.blocks[0].instructions[1], Rewriter()
        rw.position_before(root)
        if (result := function(root, rw)) is not None:
            rw.replace(root, result)
            has_fired = True
    verdicts = {each.verdict for each in prove_functions(before, format_module(module))}
    assert "unknown" not in verdicts
    return "refuted" if "refuted" in verdicts else "proved" if has_fired else "unknown"
