import random
import re
import subprocess

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.rewrite import Converter, RewriteError, Rewriter, apply_conversion
from tests.rewrite.support import I32, I64, PTR, checked_text, demo, jit, read, start
from tests.support.tools import llvm_tool

HEAD = """%pair = type target("demo.pair", 3)
declare %pair @demo.make__tdemo.pair_3t(...)
declare %pair @demo.turn__tdemo.pair_3t(...)
declare i32 @demo.low(...)
"""


def read_pairs(text):
    text = re.sub(r"(make|turn)\(", r"call %pair (...) @demo.\1__tdemo.pair_3t(", text)
    return read(HEAD + text.replace("low(", "call i32 (...) @demo.low("))


def two_integers(type_):
    return [I32, I32] if isinstance(type_, demo.PairType) else None


def make(op: demo.MakeOp, rw: Converter):
    return op.low, op.high


def turn(op: demo.TurnOp, rw: Converter):
    low, high = rw.parts(op.pair)
    with rw.for_range(0, op.pair.type.scale, carried=[high]) as loop:
        loop.carry(rw.add(loop.carried[0], low))
    return high, loop.results[0]


def low(op: demo.LowOp, rw: Converter):
    return rw.parts(op.pair)[0]


PATTERNS = [make, turn, low]
PROGRAM = """
define i32 @catcher() { ret i32 0 }
define internal %pair @step(i1 %skip, %pair noundef %p, i32 signext %unused) {
  %t = turn(%pair %p)
  %s = select i1 %skip, %pair %p, %pair %t
  ret %pair %s
}
define internal %pair @forward(i1 %skip, %pair %p, i32 signext %unused) {
  %r = musttail call %pair @step(i1 %skip, %pair %p, i32 signext 0)
  ret %pair %r
}
@table = internal constant [1 x ptr] [ptr @forward]
define i32 @f(i32 %n) personality ptr @catcher {
entry:
  %start = make(i32 1, i32 2)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %p = phi %pair [ %start, %entry ], [ %q, %latch ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %body
body:
  %callee = load ptr, ptr @table
  %skip = icmp eq i32 %i, 1
  %r = invoke %pair %callee(i1 %skip, %pair %p, i32 signext 0) to label %join unwind label %pad
join:
  %only = phi %pair [ %r, %body ]
  %box = insertvalue { i32, [1 x %pair] } poison, %pair %only, 1, 0
  br label %latch
latch:
  %out = extractvalue { i32, [1 x %pair] } %box, 1, 0
  %q = freeze %pair %out
  %next = add i32 %i, 1
  br label %loop
pad:
  %l = landingpad { ptr, i32 } cleanup
  ret i32 -1
dead:
  %a = turn(%pair %b)
  %b = select i1 true, %pair %a, %pair poison
  %c = low(%pair %d)
  %d = make(i32 %c, i32 %c)
  ret i32 %c
exit:
  %result = low(%pair %p)
  ret i32 %result
}"""


@pytest.mark.parametrize("seed", range(4))
def test_one_value_becomes_two_everywhere_in_any_order_of_blocks(seed):
    module, _ = read_pairs(PROGRAM)
    blocks = module.get_global("f").blocks
    blocks[1:] = random.Random(seed).sample(blocks[1:], len(blocks) - 1)
    apply_conversion(module, two_integers, PATTERNS, illegal=[demo.DIALECT])
    text = checked_text(module)
    assert re.search(
        r"{ i32, i32 } @step\(i1 %skip, i32 %\S+, i32 %\S+, i32 signext", text
    )
    assert jit(module, (0,), (1,), (2,), (3,), (4,)) == [1, 2, 2, 5, 11]


def forgets_to_convert(op: demo.TurnOp, rw: Converter):
    rw.freeze(op.pair)
    return rw.parts(op.pair)


def gives_too_few(op: demo.TurnOp, rw: Converter):
    return rw.parts(op.pair)[:1]


def wants_one(op: demo.TurnOp, rw: Converter):
    return rw.converted(op.pair)


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ([], r"(?s)in.ll:8:3: error: cannot convert demo.turn.*in.ll:\d+:3"),
        ([forgets_to_convert], "which has its old type"),
        ([gives_too_few], r"pattern gives_too_few: expected \(i32, i32\), got \(i32\)"),
        ([wants_one], "pattern wants_one: .* becomes 2 values"),
    ],
)
def test_a_failure_names_the_op_and_changes_nothing(patterns, message):
    module, _ = read_pairs(PROGRAM)
    before = checked_text(module)
    with pytest.raises(RewriteError, match=message):
        apply_conversion(module, two_integers, [make, low, *patterns])
    assert checked_text(module) == before
    apply_conversion(module, two_integers, PATTERNS)
    assert jit(module, (4,)) == [11]


def test_an_illegal_op_undoes_the_conversion():
    module, _ = read_pairs("""declare i32 @demo.vote(i32)
    define i32 @f(%pair %p) {
      %l = low(%pair %p)
      %v = call i32 @demo.vote(i32 %l)
      ret i32 %v
    }""")
    before = checked_text(module)
    with pytest.raises(DiagnosticError, match=r"demo\.vote was not converted"):
        apply_conversion(module, two_integers, PATTERNS, illegal=[demo.DIALECT])
    assert checked_text(module) == before


def test_a_pattern_may_give_several_results_or_end_a_block():
    def divmod_(op: demo.DivModOp, rw: Converter):
        return rw.udiv(op.lhs, op.rhs), rw.urem(op.lhs, op.rhs)

    def doubled(op: ir.Ret, rw: Converter):
        rw.ret(rw.shl(op.return_value, I32(1)))
        return ()

    module, _ = read("""declare { i32, i32 } @demo.divmod(i32, i32)
    define i32 @f(i32 %x) {
      %both = call { i32, i32 } @demo.divmod(i32 %x, i32 5)
      %r = extractvalue { i32, i32 } %both, 1
      ret i32 %r
    }""")
    apply_conversion(module, two_integers, [divmod_, doubled])
    assert jit(module, (13,)) == [6]


def test_an_op_that_stays_takes_its_edits_and_converted_varargs():
    def first(op: demo.LogOp, rw: Converter):
        op.values = [I32(1), *op.values]

    module, _ = read("""declare void @demo.log(...)
    define void @f(ptr %p) { call void (...) @demo.log(ptr %p)  ret void }""")
    apply_conversion(module, lambda t: I64 if str(t) == "ptr" else None, [first])
    assert "@demo.log(i32 1, i64 %p)" in checked_text(module)


def convert(text, **rule):
    module, _ = read(text)
    Rewriter().convert_types(module, lambda type_: rule.get(str(type_)))
    checked_text(module)
    return module


def test_variables_follow_with_their_initializers_and_addresses():
    module = convert(
        """%s = type { i16, half, [2 x half] }
    @g = global %s { i16 7, half 1.0, [2 x half] [half 2.0, half 4.0] }, align 2
    @last = constant ptr getelementptr inbounds (%s, ptr @g, i32 0, i32 2, i32 1)
    define internal half @second(ptr byval(%s) dereferenceable(8) %copy) {
      %at = getelementptr %s, ptr %copy, i32 0, i32 1
      %v = load half, ptr %at, align 2
      ret half %v
    }
    define i32 @f(i32 %x) {
      %p = load ptr, ptr @last
      %a = load half, ptr %p
      %b = load half, ptr getelementptr (%s, ptr @g, i32 0, i32 2)
      %c = call half @second(ptr byval(%s) @g)
      %ab = fadd half %a, %b
      %sum = fadd half %ab, %c
      %r = fptosi half %sum to i32
      ret i32 %r
    }""",
        half=ir.DoubleType(),
    )
    assert jit(module, (0,)) == [7]
    assert "dereferenceable" not in str(module)


@pytest.mark.parametrize(
    "body",
    [
        "load i16, ptr @g",
        "load half, ptr @bytes",
        "load half, ptr getelementptr (i8, ptr @g, i64 2)",
        "getelementptr i8, ptr %slot, i64 4",
        "call i32 @reads(ptr %slot)",
        "select i1 true, ptr @g, ptr null\n %v = load i32, ptr %r",
        "add i32 0, 0\n call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 4, i1 false)",
    ],
)
def test_code_that_counts_bytes_is_refused(body):
    text = f"""@g = global [2 x half] zeroinitializer
    @bytes = global [2 x i8] zeroinitializer
    define i32 @reads(ptr %p) {{ %v = load i32, ptr %p  ret i32 %v }}
    define void @f() {{
      %slot = alloca {{ i8, half, i8 }}
      %r = {body}
      ret void
    }}"""
    with pytest.raises(RewriteError, match="would mean other bytes"):
        convert(text, half=ir.FloatType())


def test_one_function_alone_cannot_change_how_it_reads_a_global():
    _, v = read(
        "@g = global i32 0  define void @f() { %v = load i32, ptr @g  ret void }"
    )
    with pytest.raises(RewriteError, match="convert the whole module"):
        Rewriter().convert_types(v["v"].function, lambda t: I64 if t == I32 else None)


ANNOTATED = {
    "i8": (
        "range(i8 0, 9) signext",
        "allocalign",
        "!range !{i8 0, i8 9}",
    ),
    "float": ("nofpclass(nan sub)", "inreg", "!nofpclass !{i32 3}"),
    "ptr addrspace(1)": (
        "noalias nonnull align 8 dereferenceable(8) dereferenceable_or_null(8)",
        (
            "captures(none) nofree nest writable dead_on_unwind dead_on_return allocptr "
            "initializes((0, 4))"
        ),
        (
            "!nonnull !{}, !align !{i64 8}, !dereferenceable !{i64 8}, !noundef !{}, "
            "!dereferenceable_or_null !{i64 8}, !noalias.addrspace !{i32 5, i32 6}"
        ),
    ),
}


@pytest.mark.parametrize("new", [I64, ir.DoubleType(), PTR, [I32, I32], []], ids=str)
@pytest.mark.parametrize("old", ANNOTATED)
def test_annotations_that_no_longer_fit_are_dropped(old, new):
    both, parameter, metadata = ANNOTATED[old]
    flags = "nnan" if old == "float" else ""
    text = f"""define noundef {both} {old} @f({old} {both} {parameter} %x, ptr %p, i32 %n)
    allocsize(2) {{
      %v = load {old}, ptr %p, {metadata}
      %s = select {flags} i1 true, {old} %v, {old} %x
      %r = call {flags} {both} {old} @f({old} {both} {parameter} %s, ptr %p, i32 %n) allocsize(2)
      ret {old} %r
    }}"""
    printed = checked_text(convert(text, **{old: new}))
    assert not re.search("range|nofpclass|nonnull", printed)
    assert f"allocsize({len(new) + 1 if isinstance(new, list) else 2})" in printed
    assert re.search("define[^@]* noundef", printed)


@pytest.mark.parametrize(
    "body",
    [
        "fadd half %h, %h",
        "fcmp olt half %h, %h",
        "fpext half %h to float",
        "bitcast half %h to i16",
        "extractelement <2 x half> poison, i32 0",
        "atomicrmw fadd ptr %p, half %h monotonic",
        "call half @llvm.fabs.f16(half %h)",
        'call half asm "", "=r"()',
    ],
)
def test_an_instruction_that_cannot_take_the_new_types_is_refused(body):
    text = f"define void @f(half %h, ptr %p) {{\n %r = {body}\n ret void\n}}"
    with pytest.raises(RewriteError, match=r"in.ll:2:2: error: cannot convert"):
        convert(text, half=I32)


def test_alignments_follow_the_new_offsets():
    module = convert(
        """define void @f(ptr %p) {
      %at = getelementptr { double, i32 }, ptr %p, i32 0, i32 1
      store i32 0, ptr %at, align 8
      store atomic half 0.0, ptr %p monotonic, align 2
      store atomic i32 0, ptr %p monotonic, align 1
      ret void
    }""",
        double=ir.FloatType(),
        half=ir.FloatType(),
    )
    assert re.findall(r"align (\d)", checked_text(module)) == ["4", "4", "1"]


def test_a_module_built_with_typed_pointers_is_converted():
    short = ir.IntType(16)
    rw, x = start(I32, I32, builder=ir.IRBuilder)
    table = ir.GlobalVariable(rw.module, ir.ArrayType(short, 2), "table")
    table.initializer = table.value_type([3, 300])
    slot = rw.alloca(short)
    rw.store(rw.load(rw.gep(table, [I32(0), x])), slot)
    rw.ret(rw.sext(rw.mul(rw.load(slot), short(1000)), I32))
    str(rw.module)
    Rewriter().convert_types(rw.module, lambda t: I32 if t == short else None)
    assert jit(rw.module, (0,), (1,)) == [3000, 300_000]


C_PROGRAM = """
struct Body { int tag; REAL at[3]; int hits; };
static struct Body bodies[2] = {{1, {1, 2, 3}, 0}, {2, {4, 5, 6}, 0}};
static REAL step(struct Body *body, int axis) { body->hits++; return body->at[axis] /= 3; }
int f(int n) {
  REAL sums[2];
  sums[0] = sums[1] = 0;
  for (int i = 0; i < n; i++) sums[i % 2] += step(&bodies[i % 2], i % 3);
  return (sums[0] - sums[1]) * -0x1p29f + bodies[1].hits;
}
"""


def test_a_program_for_floats_becomes_clangs_program_for_doubles():
    def compiled(real):
        command = [
            llvm_tool("clang"),
            f"-DREAL={real}",
            "-g",
            "-S",
            "-emit-llvm",
            "-xc",
        ]
        command += ["-ffp-contract=off", "-", "-o-"]
        return subprocess.check_output(command, input=C_PROGRAM, text=True)

    converted = convert(compiled("float"), float=ir.DoubleType())
    assert "#dbg_declare(ptr poison" in checked_text(converted)
    results = [jit(read(compiled(real))[0], (7,)) for real in ("float", "double")]
    assert results[0] != results[1] == jit(converted, (7,))


def test_nested_named_structs_are_not_spelt_out():
    types = "".join(f"%t{n + 1} = type <{{ %t{n}, %t{n} }}>\n" for n in range(28))
    module = convert(
        f"""%t0 = type {{ half, i8 }}
{types}
@g = global %t28 zeroinitializer
define %t28 @f(ptr %p) {{
  %slot = alloca %t28
  %v = load %t28, ptr @g
  store %t28 %v, ptr %slot
  %at = getelementptr %t28, ptr %p, i64 0, i32 1
  %w = load %t27, ptr %at
  %r = insertvalue %t28 %v, %t27 %w, 0
  ret %t28 %r
}}""",
        half=ir.FloatType(),
    )
    text = checked_text(module)
    assert "{ float, i8 }" in text
    assert "half" not in text
    assert len(text) < 30_000
