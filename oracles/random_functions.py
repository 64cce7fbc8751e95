"""Random functions without loops, LLVM's optimisations of them, and mutants of them."""

import ctypes
import re
import subprocess
from itertools import product
from random import Random

from llvmlite import binding

_FLAGS = {
    **dict.fromkeys(("add", "sub", "mul", "shl"), ("nsw", "nuw", "nuw nsw")),
    **dict.fromkeys(("udiv", "sdiv", "lshr", "ashr"), ("exact",)),
    **dict.fromkeys(("and", "xor", "urem", "srem"), ("",)),
    "or": ("disjoint",),
}
_TOTAL = ("add", "sub", "mul", "and", "or", "xor")
_PREDICATES = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
_INTRINSICS = (
    "smin",
    "smax",
    "umin",
    "umax",
    "sadd.sat",
    "uadd.sat",
    "ssub.sat",
    "usub.sat",
)
_FLOATS = ("0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0x7FF0000000000000")


class _Writer:
    """If `is_total`, nothing that it writes is ever poison, undefined or a choice."""

    def __init__(self, random, width, lanes, is_total):
        self.random, self.width, self.lanes, self.is_total = (
            random,
            width,
            lanes,
            is_total,
        )
        self.type, self.bit = self.shaped(f"i{width}"), self.shaped("i1")
        self.lines, self.values = [], ["%a", "%b"]

    def shaped(self, element):
        return f"<{self.lanes} x {element}>" if self.lanes else element

    def constant(self, element, text):
        return f"splat ({element} {text})" if self.lanes else text

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def value(self):
        return self.random.choice(self.values[-4:] + self.values[-1:])

    def operand(self):
        if self.random.random() < 0.6:
            return self.value()
        number = self.random.choice(
            (0, 1, -1, 2, 3, 1 << self.width - 1, self.random.getrandbits(self.width))
        )
        return self.constant(f"i{self.width}", str(number))

    def flag(self, *flags):
        return (
            ""
            if self.is_total or self.random.random() < 0.6
            else self.random.choice(flags)
        )

    def step(self):
        kinds = [self.binary] * 5 + [
            self.select,
            self.intrinsic,
            self.cast,
            self.overflow,
        ]
        kinds += [self.lanewise] * bool(self.lanes) + [self.freeze, self.count]
        self.values.append(self.random.choice(kinds)())

    def binary(self):
        opcode = self.random.choice(_TOTAL if self.is_total else [*_TOTAL, *_FLAGS])
        flag = self.flag(*_FLAGS[opcode])
        return self.emit(
            f"{opcode} {flag} {self.type} {self.value()}, {self.operand()}"
        )

    def condition(self):
        predicate = f"{self.flag('samesign')} {self.random.choice(_PREDICATES)}"
        return self.emit(
            f"icmp {predicate} {self.type} {self.value()}, {self.operand()}"
        )

    def select(self, condition=None):
        arms = f"{self.type} {self.operand()}, {self.type} {self.operand()}"
        return self.emit(f"select {self.bit} {condition or self.condition()}, {arms}")

    def call(self, result, name, *arguments):
        return self.emit(f"call {result} @llvm.{name}({', '.join(arguments)})")

    def typed(self, count):
        return [
            f"{self.type} {self.value()}",
            *(f"{self.type} {self.operand()}" for _ in range(count - 1)),
        ]

    def intrinsic(self):
        name = self.random.choice((*_INTRINSICS, "fshl", "fshr"))
        return self.call(self.type, name, *self.typed(3 if name[0] == "f" else 2))

    def count(self):
        name = self.random.choice(("ctpop", "bitreverse", "abs", "ctlz", "cttz"))
        flag = [f"i1 {self.flag('true') or 'false'}"] * (
            name not in ("ctpop", "bitreverse")
        )
        return self.call(self.type, name, *self.typed(1), *flag)

    def overflow(self):
        name = self.random.choice("su") + self.random.choice(("add", "sub", "mul"))
        pair = f"{{ {self.type}, {self.bit} }}"
        both = self.call(pair, f"{name}.with.overflow", *self.typed(2))
        self.values.append(self.emit(f"extractvalue {pair} {both}, 0"))
        return self.select(self.emit(f"extractvalue {pair} {both}, 1"))

    def cast(self):
        narrow = self.shaped(f"i{self.random.randrange(1, self.width)}")
        cut = self.emit(
            f"trunc {self.flag('nuw', 'nsw')} {self.type} {self.value()} to {narrow}"
        )
        extend = self.random.choice(("sext", f"zext {self.flag('nneg')}"))
        return self.emit(f"{extend} {narrow} {cut} to {self.type}")

    def freeze(self):
        return self.emit(f"freeze {self.type} {self.value()}")

    def lanewise(self):
        mask = (
            f"i32 {self.random.randrange(2 * self.lanes)}" for _ in range(self.lanes)
        )
        operands = ", ".join(self.typed(2))
        return self.emit(
            f"shufflevector {operands}, {self.shaped('i32')} <{', '.join(mask)}>"
        )

    def diamond(self):
        self.lines.append(f"br i1 {self.condition()}, label %then, label %else")
        outside, ends = list(self.values), []
        for label in ("then", "else"):
            self.lines.append(f"{label}:")
            self.step()
            ends.append(f"[{self.values[-1]}, %{label}]")
            self.lines.append("br label %join")
            self.values = list(outside)
        self.lines.append("join:")
        self.values.append(self.emit(f"phi {self.type} {', '.join(ends)}"))

    def function(self, name):
        lines = "\n  ".join([*self.lines, f"ret {self.type} {self.values[-1]}"])
        given = self.type + " noundef" * self.is_total
        return f"define {self.type} @{name}({given} %a, {given} %b) {{\n  {lines}\n}}\n"


def integer_function(seed, name, *, width=8, is_total=False):
    random = Random(seed)
    writer = _Writer(
        random, width, 0 if is_total else random.choice((0, 0, 0, 2)), is_total
    )
    for _ in range(random.randrange(2, 5)):
        writer.step()
    if not writer.lanes and random.random() < 0.3:
        writer.diamond()
        writer.step()
    return writer.function(name)


def through_calls(text):
    """The same functions, but each hands its result to a declared one, and returns zero."""
    ending = re.compile(r"ret (.*) (%\w+)$", re.MULTILINE)
    types = sorted({type_ for type_, _ in ending.findall(text)})
    calls = ending.sub(r'call void @"use \1"(\1 \2)\nret \1 zeroinitializer', text)
    return calls + "".join(f'declare void @"use {t}"({t})\n' for t in types)


def float_function(seed, name):
    random = Random(seed)
    writer = _Writer(random, 16, 0, is_total=False)
    writer.type = "half"
    for _ in range(random.randrange(1, 4)):
        left = writer.value()
        right = random.choice((writer.value(), random.choice(_FLOATS)))
        flag, kind = writer.flag("nnan", "ninf", "nnan ninf"), random.randrange(6)
        if kind < 3:
            opcode = random.choice(("fadd", "fsub", "fmul", "fdiv"))
            text = f"{opcode} {flag} half {left}, {right}"
        elif kind == 3:
            text = random.choice(
                (f"fneg half {left}", f"call half @llvm.fabs(half {left})")
            )
        elif kind == 4:
            callee = random.choice(("copysign", "minimum", "maximum"))
            text = f"call half @llvm.{callee}(half {left}, half {right})"
        else:
            predicate = random.choice(("olt", "uge", "oeq", "une", "ord"))
            test = writer.emit(f"fcmp {predicate} half {left}, {right}")
            text = f"select i1 {test}, half {writer.value()}, half {writer.value()}"
        writer.values.append(writer.emit(text))
    return writer.function(name)


def optimised(opt, text, passes="instcombine<no-verify-fixpoint>"):
    command = [opt, "-S", f"-passes={passes}"]
    return subprocess.run(
        command, input=text, text=True, capture_output=True, check=True
    ).stdout


def mutant(seed, text):
    """`text` with one opcode, predicate, intrinsic or argument exchanged for its like."""
    random, words = Random(seed), text.split(" ")
    groups = (
        _TOTAL,
        _PREDICATES,
        ("sext", "zext"),
        ("%a,", "%b,"),
        ("0,", "1,", "2,", "-1,"),
    )
    start = words.index("=")
    places = [
        (at, g)
        for at, word in enumerate(words)
        for g in groups
        if word in g and at > start
    ]
    if places:
        at, group = random.choice(places)
        words[at] = random.choice([each for each in group if each != words[at]])
    return " ".join(words)


def tables(text, names, width):
    """What LLVM's JIT makes each total function give, for every input."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    for name in names:
        text += f"""define i32 @{name}.wide(i32 %a, i32 %b) {{
          %x = trunc i32 %a to i{width}
          %y = trunc i32 %b to i{width}
          %r = call i{width} @{name}(i{width} %x, i{width} %y)
          %wide = zext i{width} %r to i32
          ret i32 %wide }}
        """
    machine = binding.Target.from_default_triple().create_target_machine(opt=0)
    signature = ctypes.CFUNCTYPE(*[ctypes.c_int] * 3)
    with binding.create_mcjit_compiler(binding.parse_assembly(text), machine) as engine:
        engine.finalize_object()
        functions = [signature(engine.get_function_address(f"{n}.wide")) for n in names]
        inputs = list(product(range(1 << width), repeat=2))
        return [[function(*pair) for pair in inputs] for function in functions]
