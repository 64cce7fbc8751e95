"""Counting executed instructions from QEMU's log.

With `-d in_asm,exec,nochain`, QEMU logs each block of code when it translates it, and
again whenever it runs it. Mnemonics come from LLVM's assembly, since not every build of
QEMU has a disassembler.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from dialectgen.target.link.linker import Executable

LOG_OPTIONS = ("-d", "in_asm,exec,nochain")
_WORD = 4
_LABEL = re.compile(r'("[^"]*"|[^\s:]+):|// %bb\.\d+:')
_ALIGNMENT = re.compile(r"\s\.p2align\s+(\d+)(?:,[^,]*,\s*(\d+))?")


@dataclass(frozen=True)
class InstructionCount:
    """The instructions that one call executed, from its entry to its return.

    `by_mnemonic` is in falling order. It files code that was not compiled from the
    module, such as the support routines, under the function's name in brackets.
    """

    total: int
    by_mnemonic: Mapping[str, int]
    by_function: Mapping[str, int]
    _lines: tuple[tuple[int | None, str], ...] = field(repr=False)

    def listing(self) -> str:
        """The assembly of the functions that ran, with how often each line did."""
        return "".join(
            f"{'' if times is None else times:>10}  {text.expandtabs(4)}\n"
            for times, text in self._lines
        )


def count_instructions(
    log: Iterable[str], executable: Executable, function: str, assembly: str
) -> InstructionCount:
    extents = executable.functions
    times = _executions(log, extents[function].start, extents["dialectgen_call"])
    by_function = {
        name: total
        for name, extent in extents.items()
        if (total := sum(times[address] for address in extent[::_WORD]))
    }
    by_mnemonic = Counter({f"[{name}]": total for name, total in by_function.items()})
    lines: list[tuple[int | None, str]] = []
    for name, address, text in _placed_lines(assembly, extents):
        if name in by_function:
            lines.append((None if address is None else times[address], text))
            if address is not None:
                by_mnemonic[text.split()[0]] += times[address]
                by_mnemonic[f"[{name}]"] -= times[address]
    return InstructionCount(
        times.total(), dict((+by_mnemonic).most_common()), by_function, tuple(lines)
    )


def _executions(log: Iterable[str], entry: int, caller: range) -> Counter[int]:
    """How often each address ran, from reaching `entry` to coming back to `caller`."""
    # One address can start several translations, which differ in where QEMU keeps them.
    blocks: dict[str, range] = {}
    runs: Counter[range] = Counter()
    translated, inside = 0, False
    for line in log:
        if line.startswith("Trace"):
            _, _, place, state, *_ = line.split(maxsplit=4)
            if translated:
                start = int(state.split("/")[1], 16)
                blocks[place], translated = range(start, start + translated, _WORD), 0
            block = blocks[place]
            inside = inside or block.start == entry
            if inside and block.start in caller:
                break
            runs[block] += inside
        elif line.startswith("IN:"):
            translated = 0
        elif line.startswith("OBJD-T:"):
            translated += len(line.split()[1]) // 2
        elif line.startswith("0x") and line.partition(":")[2].strip():
            translated += _WORD
    times: Counter[int] = Counter()
    for block, count in runs.items():
        for address in block:
            times[address] += count
    return times


def _placed_lines(
    assembly: str, extents: Mapping[str, range]
) -> Iterator[tuple[str, int | None, str]]:
    """Each label and instruction: its function, its address if it has one, and its text."""
    function, address = "", 0
    for line in assembly.splitlines():
        if label := _LABEL.match(line):
            if (name := (label[1] or "").strip('"')) in extents:
                function, address = name, extents[name].start
            if function and address in extents[function]:
                yield function, None, line
        elif not function or address not in extents[function]:
            continue
        elif alignment := _ALIGNMENT.match(line):
            padding = -address % (1 << int(alignment[1]))
            if padding <= int(alignment[2] or padding):
                for _ in range(0, padding, _WORD):
                    yield function, address, "\tnop"
                    address += _WORD
        elif re.match(r"\t[a-z]", line):
            yield function, address, line
            address += _WORD
