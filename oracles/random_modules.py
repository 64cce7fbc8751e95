"""Seeded programs, as text, that use the corners of LLVM IR and print what they compute.

None has undefined behaviour. Operands come from few values, so that equal and unused
instructions are common.
"""

import random
from itertools import count
from pathlib import Path

_LIBRARY = Path(__file__).with_name("random_modules.ll").read_text()
_CELL = "ptr getelementptr (i8, ptr @cells, i64 {cell})"
_CALLS = [
    "call i32 @pure(i32 {a})",
    "call i32 @pure(i32 noundef {a})",
    "tail call noundef i32 @pure(i32 {a})",
    "call i32 @pure(i32 {a}) nomerge",
    "call i32 @pure(i32 {a}) convergent",
    "call i32 @may_loop(i32 {a})",
    "call i32 @thread()",
    f"call i32 @reads({_CELL})",
    f"call i32 @bumps({_CELL})",
    "call i32 @bumps(ptr @alias)",
    "call i32 @by_value(ptr byval(i32) @cells)",
    "call i32 @llvm.umax.i32(i32 {a}, i32 {b})",
    "call i32 (i32, ...) @variadic(i32 {a}, i32 {b})",
    'call i32 asm "", "=r,0"(i32 {a})',
    'call i32 @pure(i32 {a}) [ "deopt"() ]',
    'call i32 @pure(i32 {a}) [ "deopt"(i32 {b}) ]',
]
_VALUES = [
    *(f"{name} i32 {{a}}, {{b}}" for name in ("add", "sub", "mul", "xor", "and", "or")),
    "freeze i32 {a}",
    f"load i32, {_CELL}",
    f"load volatile i32, {_CELL}",
    f"load atomic i32, {_CELL} acquire, align 4",
    f"atomicrmw add {_CELL}, i32 {{a}} seq_cst",
    "load i32, ptr @alias",
    "load i32, ptr getelementptr (i32, ptr @primes, i64 1)",
    *_CALLS,
]
_EFFECTS = [
    f"store i32 {{a}}, {_CELL}",
    f"store atomic i32 {{a}}, {_CELL} release, align 4",
    "fence seq_cst",
    "call void @print(i32 {a})",
    "call void @print(i32 {b})",
]
# `{n}` makes names unique, and `%v{n}` is the result.
_SEQUENCES = [
    """%t{n} = trunc i32 {a} to i7
    %z{n} = zext i7 %t{n} to i8
    %v{n} = zext nneg i8 %z{n} to i32""",
    """%c{n} = icmp ult i32 {a}, {b}
    %v{n} = select i1 %c{n}, i32 {a}, i32 {b}""",
    f"""%x{{n}} = cmpxchg {_CELL}, i32 {{a}}, i32 {{b}} seq_cst monotonic
    %v{{n}} = extractvalue {{{{ i32, i1 }}}} %x{{n}}, 0""",
    """%s{n} = insertvalue [3 x i32] zeroinitializer, i32 {a}, {member}
    %t{n} = insertvalue [3 x i32] %s{n}, i32 {b}, 1
    %v{n} = extractvalue [3 x i32] %t{n}, 0""",
    """%p{n} = load ptr, ptr @table
    %v{n} = load i32, ptr %p{n}""",
    """%p{n} = call ptr @fresh()
    %q{n} = call ptr @fresh()
    %c{n} = icmp eq ptr %p{n}, %q{n}
    %v{n} = zext i1 %c{n} to i32""",
    """%t{n} = trunc i32 {a} to i8
    %f{n} = uitofp i8 %t{n} to float
    %g{n} = fadd nnan float %f{n}, 1.0
    %h{n} = call nofpclass(nan) float @llvm.fabs.f32(float %g{n})
    %v{n} = fptoui float %h{n} to i32""",
]
_CATCH = """%r{n} = invoke i32 @may_throw(i32 {a}) to label %join{n} unwind label %pad{n}
pad{n}:
  %e{n} = landingpad {{ ptr, i32 }} catch ptr null
  %p{n} = extractvalue {{ ptr, i32 }} %e{n}, 0
  call void @caught(ptr %p{n})
  br label %join{n}
join{n}:
  %v{n} = phi i32 [ %r{n}, %{block} ], [ {b}, %pad{n} ]"""
_UNREACHABLE = """br label %join{n}
dead{n}:
  %p{n} = phi i32 [ %y{n}, %more{n} ]
  %x{n} = add i32 %w{n}, 0
  %w{n} = add i32 %x{n}, 0
  br label %more{n}
more{n}:
  %y{n} = xor i32 %p{n}, 0
  br i1 true, label %dead{n}, label %join{n}
join{n}:
  %v{n} = phi i32 [ {a}, %{block} ], [ %x{n}, %more{n} ]"""
_SWITCH = """switch i32 {a}, label %other{n} [ i32 0, label %join{n}  i32 1, label %join{n} ]
other{n}:
  br label %join{n}
join{n}:
  %v{n} = phi i32 [ {b}, %{block} ], [ {b}, %{block} ], [ {a}, %other{n} ]"""
_SUSPEND = """%s{n} = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s{n}, label %leave [ i8 0, label %join{n} ]
join{n}:
  %v{n} = call i32 @thread()
  call void @print(i32 %v{n})"""
_COROUTINE = """define ptr @{name}(i32 %x, i32 %y) presplitcoroutine
    personality ptr @__gxx_personality_v0 {{
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  {body}
  %last = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %last, label %leave [ i8 0, label %never ]
never:
  unreachable
leave:
  call void @llvm.coro.end(ptr %frame, i1 false, token none)
  ret ptr %frame
}}"""
_FUNCTION = """define i32 @{name}(i32 %x, i32 %y) personality ptr @__gxx_personality_v0 {{
entry:
  {body}
  ret i32 {result}
}}"""


class _Body:
    def __init__(self, pick, is_coroutine):
        self.pick, self.numbers = pick, count()
        self.lines, self.block = [], "entry"
        self.joins = [_CATCH, _UNREACHABLE, _SWITCH, *[_SUSPEND] * 4 * is_coroutine]
        self.throws = [] if is_coroutine else ["call i32 @may_throw(i32 {a})"]
        self.result = self.statements(["%x", "%y"], 24, depth=2)
        self.lines.append(f"call void @print(i32 {self.result})")

    def statements(self, values, length, depth):
        values, last = list(values), None
        for _ in range(length):
            pool = [*values[-3:], "%x", "0", "1"]
            holes = {
                "a": self.pick.choice(pool),
                "b": self.pick.choice(pool),
                "cell": self.pick.choice([0, 4]),
                "member": self.pick.choice([0, 2]),
            }
            roll = self.pick.random()
            if roll < 0.1 and depth:
                nested = self.pick.choice([self.loop, self.conditional])
                values.append(nested(values, holes["a"], depth - 1))
                continue
            # An instruction comes again, at once or after a write or a suspend.
            if last and roll > 0.7:
                values.append(self.emit(*last))
                self.lines.append(f"call void @print(i32 {values[-1]})")
            elif roll < 0.3:
                self.lines.append(self.pick.choice(_EFFECTS).format(**holes))
            elif roll < 0.4:
                values.append(self.emit(self.pick.choice(self.joins), holes))
            else:
                simple = [f"%v{{n}} = {each}" for each in _VALUES + self.throws]
                last = self.pick.choice(simple + _SEQUENCES), holes
                values.append(self.emit(*last))
        return values[-1]

    def emit(self, template, holes):
        n = next(self.numbers)
        self.lines.append(template.format(n=n, block=self.block, **holes))
        if "join{n}:" in template:
            self.block = f"join{n}"
        return f"%v{n}"

    def enter(self, block, jump):
        self.lines += [jump, f"{block}:"]
        source, self.block = self.block, block
        return source

    def conditional(self, values, tested, depth):
        n = next(self.numbers)
        self.lines.append(f"%c{n} = trunc i32 {tested} to i1")
        head = self.enter(f"arm{n}", f"br i1 %c{n}, label %arm{n}, label %join{n}")
        result = self.statements(values, 4, depth)
        arm = self.enter(f"join{n}", f"br label %join{n}")
        self.lines.append(
            f"%v{n} = phi i32 [ {tested}, %{head} ], [ {result}, %{arm} ]"
        )
        return f"%v{n}"

    def loop(self, values, first, depth):
        n = next(self.numbers)
        head = self.enter(f"loop{n}", f"br label %loop{n}")
        self.lines += [
            f"%i{n} = phi i32 [ 0, %{head} ], [ %j{n}, %latch{n} ]",
            f"%p{n} = phi i32 [ {first}, %{head} ], [ %v{n}, %latch{n} ]",
        ]
        result = self.statements([*values, f"%i{n}", f"%p{n}"], 4, depth)
        self.enter(f"latch{n}", f"br label %latch{n}")
        self.lines += [
            f"%v{n} = add i32 {result}, 0",
            f"%j{n} = add nuw nsw i32 %i{n}, 1",
            f"%c{n} = icmp samesign ult i32 %j{n}, 3",
        ]
        self.enter(f"exit{n}", f"br i1 %c{n}, label %loop{n}, label %exit{n}")
        return f"%v{n}"


def random_module(seed, functions=6):
    """A program whose `main` runs `case0`, `case1` and so on. Every third is a coroutine."""
    pick, definitions, calls = random.Random(seed), [], []
    for index in range(functions):
        is_coroutine, name = index % 3 == 2, f"case{index}"
        body = _Body(pick, is_coroutine)
        template = _COROUTINE if is_coroutine else _FUNCTION
        text = "\n  ".join(body.lines)
        definitions.append(template.format(name=name, body=text, result=body.result))
        runner = "run_coroutine" if is_coroutine else "run"
        for x, y in (0, 1), (7, 5), (pick.getrandbits(31), pick.getrandbits(31)):
            calls.append(f"call void @{runner}(ptr @{name}, i32 {x}, i32 {y})")
    main = "\n  ".join(["define i32 @main() {", *calls, "ret i32 0\n}"])
    return "\n".join([_LIBRARY, *definitions, main])
