"""What an instruction costs `apply_patterns` with 500 declarative rules loaded, and with 5.

The code has only the opcodes that the first five rules are for, so none of it is free. The
rules match nothing in it, as most rules do not: rewriting would cost both sides the same.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from ops import timed

from dialectgen.cli.loading import load_sources
from dialectgen.emit.python.modules import emit_python
from dialectgen.model.load import load_model
from dialectgen.rewrite import Pattern, apply_patterns
from dialectgen.runtime import parse_module

OPCODES = ("Add", "Sub", "Mul", "Xor", "Shl")


def by_constant(number: int, chance: random.Random) -> str:
    return f"({OPCODES[number % 5]}Inst $x, {1000 + number})"


def nested(number: int, chance: random.Random) -> str:
    """Three levels, with the constant that fails to match at the bottom."""
    tree = f"({chance.choice(OPCODES)}Inst $x, {1000 + number})"
    for opcode in chance.choice(OPCODES), OPCODES[number % 5]:
        other = chance.choice(
            ["any", "$x", "3", f"({chance.choice(OPCODES)}Inst any, any)"]
        )
        tree = f"({opcode}Inst {', '.join(chance.sample([tree, other], 2))})"
    return tree


def rules(source: Callable[[int, random.Random], str], count: int) -> list[Pattern]:
    chance = random.Random(1)
    lines = ['include "dialectgen/Instructions.td"']
    for number in range(count):
        lines.append(f"def : Pat<{source(number, chance)}, (OrInst $x, {number})>;")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rules.td")
        path.write_text("\n".join(lines))
        (module,) = load_sources(emit_python(load_model([path]))).values()
    return list(module.PATTERNS)


def program(count: int) -> str:
    chance, lines = random.Random(2), ["define i32 @f(i32 %v0) {"]
    for number in range(1, count + 1):
        other = chance.choice(["3", "7", f"%v{max(0, number - chance.randint(1, 9))}"])
        opcode = chance.choice(OPCODES).lower()
        lines.append(f"%v{number} = {opcode} i32 %v{number - 1}, {other}")
    return "\n".join([*lines, f"ret i32 %v{count}", "}"])


def microseconds(patterns: list[Pattern], text: str, count: int) -> float:
    module = parse_module(text)
    assert sum(len(block.instructions) for block in module.functions[0].blocks) > count
    seconds, changed = timed(apply_patterns, module, patterns)
    assert not changed
    return seconds / count * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instructions", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    count, text = options.instructions, program(options.instructions)
    for source in by_constant, nested:
        start = time.process_time()
        many = rules(source, 500)
        made = time.process_time() - start
        runs = [
            [microseconds(each, text, count) for each in (many[:5], many)]
            for _ in range(options.repeats)
        ]
        few, all_ = map(min, zip(*runs, strict=True))
        print(
            f"{source.__name__:12} 5 rules {few:4.1f} us, 500 rules {all_:4.1f} us: "
            f"{all_ / few:.1f}x (generated and loaded in {made:.1f} s)"
        )


if __name__ == "__main__":
    main()
