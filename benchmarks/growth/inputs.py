"""Inputs that grow in one direction each. A function takes the numbers of the parts."""

HEAD = 'include "dialectgen/Dialect.td"\ndef D : Dialect { let name = "d"; }\n'
PURE = "Memory<[]>, NoUnwind, WillReturn"


def _each(template: str, numbers: range, between: str = "\n") -> str:
    """`#` stands for a number, `#+` for the next and `#-` for the one before."""
    return between.join(
        template.replace("#+", str(n + 1))
        .replace("#-", str(n - 1))
        .replace("#", str(n))
        for n in numbers
    )


def _op(record: str, arguments: str, results: str = "I32:$r") -> str:
    return (
        f'def {record}Op : Op<D, "{record.lower()}", [{PURE}]> {{ let summary = "s"; '
        f"let arguments = (ins {arguments}); let results = (outs {results}); }}\n"
    )


def _function(parameters: str, body: str, before: str = "") -> str:
    main = "define i32 @main() { ret i32 0 }"
    return f"{before}\ndefine void @f({parameters}) {{\n{body}\nret void\n}}\n{main}\n"


def ops(numbers: range) -> str:
    op = _op("O#", "(IntegerType (le 64)):$x, (AttrI32 (le #)):$k", "(eq $x):$r")
    return HEAD + _each(op, numbers)


def operands(numbers: range) -> str:
    return HEAD + _op("Wide", _each("I32:$x#", numbers, ", "))


def enum_cases(numbers: range) -> str:
    cases = _each('def C# : EnumCase<"C#", #>;', numbers)
    enum = f"def Mode : Enum<[{_each('C#', numbers, ', ')}]>;"
    return HEAD + cases + enum + _op("Pick", "Mode:$mode, I32:$x")


def types(numbers: range) -> str:
    type_ = 'def T# : DialectType<D, "t#"> { let typeArguments = (args AttrI32:$n); }'
    return HEAD + _each(type_ + _op("Use#", "T#:$x"), numbers)


def dialects(numbers: range) -> str:
    dialect = 'def D# : Dialect { let name = "d#"; }'
    return HEAD + _each(dialect + _op("O#", "I32:$x").replace("<D,", "<D#,"), numbers)


def patterns(numbers: range) -> str:
    rules = _each("def P# : Pat<(AOp $x, #), (replace $x)>;", numbers)
    return HEAD + _op("A", "I32:$x, AttrI32:$k") + rules


def rules(numbers: range) -> str:
    """Patterns over an op with a meaning, which `calls_with_meaning` uses."""
    rule = "def P# : Pat<(SubInst (AOp $x, #), #), (replace $x)>;"
    return (
        'include "dialectgen/Instructions.td"\n'
        + HEAD
        + _op("A", "I32:$x, AttrI32:$k")
        + "def : Meaning<(AOp $x, $k), (AddInst $x, $k)>;"
        + _each(rule, numbers)
    )


def calls_with_meaning(numbers: range) -> str:
    step = "%v#+ = call i32 @d.a(i32 %v#, i32 #)"
    body = f"""%v0 = add i32 1, 2\n{_each(step, numbers)}\nret i32 %v{len(numbers)}"""
    return f"declare i32 @d.a(i32, i32)\ndefine i32 @f() {{\n{body}\n}}\n"


def small_functions(numbers: range) -> str:
    return _each("define i32 @f#(i32 %x) { %v = mul i32 %x, 1  ret i32 %v }", numbers)


def intrinsics(numbers: range) -> str:
    record = "def int_mine_op# : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>]>;"
    return 'include "llvm/IR/Intrinsics.td"\n' + _each(record, numbers)


def one_block(numbers: range) -> str:
    step = "%d# = add i32 %v#, 0\n%v#+ = xor i32 %d#, %v0\nstore i32 %v#+, ptr %p"
    return _function("ptr %p, i32 %v0", _each(step, numbers))


def branches(numbers: range) -> str:
    step = """br i1 %c, label %a#, label %b#
a#: %l# = load volatile i32, ptr %p
br label %b#
b#: %v#+ = phi i32 [ %v#, %b#- ], [ %l#, %a# ]"""
    end = f"store i32 %v{len(numbers)}, ptr %p"
    return _function("ptr %p, i32 %v0, i1 %c", f"b-1:\n{_each(step, numbers)}\n{end}")


def one_switch(numbers: range) -> str:
    body = f"""entry: switch i32 %x, label %end [ {_each("i32 #, label %b#", numbers)} ]
{_each("b#: %v# = add i32 %x, 0  br label %end", numbers)}
end: %r = phi i32 [ %x, %entry ], {_each("[ %v#, %b# ]", numbers, ", ")}
store i32 %r, ptr %p"""
    return _function("ptr %p, i32 %x", body)


def nested_loops(numbers: range) -> str:
    last = len(numbers)
    head = f"h#: %p#+ = phi i32 [ %p#, %h#- ], [ %p{last}, %l# ]\nbr label %h#+"
    body = f"""h-1: br label %h0
{_each(head, numbers)}
h{last}: br label %l{last - 1}
{_each("l#: br i1 %c, label %h#, label %l#-", numbers[::-1])}
l-1: store i32 %p{last}, ptr %p"""
    return _function("ptr %p, i32 %p0, i1 %c", body)


def insertions(numbers: range) -> str:
    kind = f"[{len(numbers)} x i32]"
    step = f"""%s#+ = insertvalue {kind} %s#, i32 %x, #
%e# = extractvalue {kind} %s#+, 0
store volatile i32 %e#, ptr %p"""
    return _function(f"ptr %p, i32 %x, {kind} %s0", _each(step, numbers))


def functions(numbers: range) -> str:
    one = """@g# = global ptr @f#
define ptr @f#() { %v = load ptr, ptr @g#  ret ptr %v }"""
    return _function("", _each("call ptr @f#()", numbers), _each(one, numbers))


def lanes(numbers: range) -> str:
    kind = f"<{len(numbers)} x i32>"
    body = f"""%v = load {kind}, ptr %p
%w = mul {kind} %v, <{_each("i32 #", numbers, ", ")}>
store {kind} %w, ptr %p"""
    return _function("ptr %p", body)


def unreachable_blocks(numbers: range) -> str:
    last = len(numbers)
    step = "b#: %v# = add i32 %v#+, 0\nbr label %b#+"
    body = f"ret void\n{_each(step, numbers)}\nb{last}: %v{last} = add i32 %v0, 0"
    return _function("", body)


def live_tiles(numbers: range) -> str:
    declarations = """%t = type target("sme.tile", float)
declare %t @sme.tile_load.tsme.tile_f32t(ptr, i64, i32)
declare void @sme.tile_store.tsme.tile_f32t(%t, ptr, i64, i32)"""
    load = "%a# = call %t @sme.tile_load.tsme.tile_f32t(ptr %p, i64 64, i32 0)"
    store = "call void @sme.tile_store.tsme.tile_f32t(%t %a#, ptr %p, i64 64, i32 0)"
    body = f"{_each(load, numbers)}\n{_each(store, numbers)}"
    return _function("ptr %p", body, declarations)


def matmuls(numbers: range) -> str:
    declarations = """declare void @matrix.print.i32(i32, ptr, i64, i64, i64)
declare void @matrix.matmul.f32(float, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64, i1, i32)"""
    step = """call void @matrix.matmul.f32(float poison, i64 %n, i64 %n, i64 %n,
  ptr %a, i64 %n, ptr %a, i64 %n, ptr %c, i64 %n, i1 false, i32 0)
call void @matrix.print.i32(i32 poison, ptr %c, i64 1, i64 1, i64 1)"""
    return _function("i64 %n, ptr %a, ptr %c", _each(step, numbers), declarations)


def cooperative_matrices(numbers: range) -> str:
    matrix, name = "<8 x float>", "@lgc.cooperative.matrix"
    declarations = f"""declare {matrix} {name}.transpose.v8f32({matrix}, i32, i32) convergent
declare {matrix} {name}.muladd.v8f32.v8f32({matrix}, {matrix}, {matrix}, i32, i32, i1, i1, i1)"""
    step = f"""%a#+ = call {matrix} {name}.transpose.v8f32({matrix} %a#, i32 1, i32 0)
%c#+ = call {matrix} {name}.muladd.v8f32.v8f32({matrix} %a#, {matrix} %a#+, {matrix} %c#,
  i32 1, i32 2, i1 true, i1 true, i1 false)"""
    body = f"{_each(step, numbers)}\nstore {matrix} %c{len(numbers)}, ptr %p"
    return _function(f"ptr %p, {matrix} %a0, {matrix} %c0", body, declarations)
