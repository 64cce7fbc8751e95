"""Checks dialectgen against the dialects that were written for llvm-dialects.

It takes checkouts of GPUOpen-Drivers/llvm-dialects and GPUOpen-Drivers/llpc, and changes
nothing in them. It needs mypy, ruff and FileCheck-22, and exits 1 if a check fails.
"""

import argparse
import importlib.util
import json
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType

from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.ir import Poison, TargetType, format_module, verify_llvm
from dialectgen.model.constraints.terms import Sort
from dialectgen.model.dialect import Dialect, Op, Operand, Role
from dialectgen.model.load import load_model
from dialectgen.runtime import OperandError, parse_module, verify

Row = dict[str, object]

I8, I32, I64 = (ir.IntType(width) for width in (8, 32, 64))
F32, PTR = ir.FloatType(), ir.PointerType()
CANDIDATES = [
    I32,
    F32,
    PTR,
    I64,
    ir.PointerType(addrspace=7),
    ir.LiteralStructType([I32, I32]),
    TargetType("xd.ir.vector", [I32], [0, 2]),
    *(ir.VectorType(each, lanes) for each in (I32, F32) for lanes in (2, 3, 4, 8)),
]
ATTEMPTS = 20_000


class Report:
    def __init__(self) -> None:
        self.failures = 0

    def check(self, claim: str, faults: Sequence[str]) -> None:
        print(f"{'FAIL' if faults else 'ok  '} {claim}")
        for fault in faults:
            print(f"       {fault}")
        self.failures += bool(faults)


def run(*command: object, stdin: str = "") -> list[str]:
    """What the command printed, if it failed."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, input=stdin, capture_output=True, text=True, check=False
    )
    output = (done.stdout + done.stderr).splitlines() or [f"exit {done.returncode}"]
    return output if done.returncode else []


def tool(*arguments: object) -> list[str]:
    return run(sys.executable, "-m", *arguments)


def import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(
        f"{path.parent.name}_{path.stem}", path
    )
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def open_function(name: str) -> ir.IRBuilder:
    module = ir.Module(name, ir.Context())
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), []), name)
    return ir.IRBuilder(function.append_basic_block("entry"))


def type_named(text: str) -> ir.Type | None:
    try:
        module = parse_module(f"declare void @f({text})")
    except DiagnosticError:
        return None
    return next((type_ for f in module.functions for type_ in f.ftype.args), None)


def argument_for(operand: Operand, type_: ir.Type) -> object:
    if operand.attribute is not None:
        return "text" if operand.sort is Sort.STRING else 1
    if operand.role is Role.VARARGS:
        return [Poison(type_), I32(1)]
    return type_ if operand.role is Role.TYPE else Poison(type_)


def build_somehow(op: Op, method: Callable[..., ir.CallInstr]) -> ir.CallInstr:
    """Searches for operands that the op takes, led by the builder's refusals."""
    chooser = random.Random(0)
    names = ["result_type", *(operand.python_name for operand in op.operands)]
    types: dict[str, ir.Type] = dict.fromkeys(names, I32)
    for attempt in range(ATTEMPTS):
        arguments = [
            argument_for(each, types[each.python_name]) for each in op.operands
        ]
        try:
            return method(*[types["result_type"]] * op.explicit_result, *arguments)
        except OperandError as refusal:
            if attempt == ATTEMPTS - 1:
                raise
            blamed = refusal.operand if refusal.operand in types else "result_type"
            assert blamed is not None
            wanted = type_named(refusal.expected) if attempt < 100 else None
            if wanted is None and chooser.random() < 0.3:
                blamed = chooser.choice(names)
            types[blamed] = wanted or chooser.choice(CANDIDATES)
    raise AssertionError


def exercise(
    dialect: Dialect, module: ModuleType, rows: dict[str, Row]
) -> Iterator[str]:
    """Builds each op, reads it back from LLVM's text, and adds its row to `rows`."""
    builder, built = open_function("all"), []
    for op in dialect.ops:
        try:
            call = build_somehow(op, getattr(module.Builder(builder), op.method))
        except OperandError as refusal:
            yield f"found no operands for {refusal}"
            continue
        built.append(op)
        assert isinstance(call.callee, ir.Function)
        rows[op.name] = {
            "dialect": dialect.name,
            "cls": type(call).__name__,
            "result_overloaded": call.callee.name.startswith(f"{op.name}__"),
            "vararg_decl": call.callee.ftype.var_arg and not call.callee.args,
        }
    builder.ret_void()
    try:
        read = parse_module(format_module(builder.module))
    except DiagnosticError as failure:
        yield str(failure)
        return
    yield from map(str, verify(read))
    [function] = (each for each in read.functions if each.blocks)
    for op, found in zip(built, function.blocks[0].instructions, strict=False):
        if type(found) is not getattr(module, op.definition.python_name):
            yield f"{op.name} was read back as {type(found).__name__}"
        for operand in (*op.operands, *op.results):
            getattr(found, operand.python_name)


def build_example(xd: ModuleType) -> ir.Module:
    """The module that the original's example program builds."""
    builder = open_function("example")
    ops, pair, big_endian = xd.Builder(builder), ir.VectorType(I32, 2), 1

    number, size = ops.read(I32), ops.sizeof(ir.HalfType())
    total = ops.add32(number, ops.itrunc(I32, size), 11)
    ops.write(ops.iext(I64, ops.combine(total, number)))
    size.sizeof_type, total.extra = ir.DoubleType(), 7

    short, long = (xd.XdVectorType(big_endian, I32, lanes) for lanes in (2, 4))
    vector, source = ops.fromfixedvector(short, ops.read(pair)), ops.read(long)
    first, second = (ops.extractelement(source, at) for at in (number, I32(2)))
    vector = ops.insertelement(vector, builder.add(first, second), number)
    vector = ops.insertelement(vector, first, I32(5))
    ops.write(vector)
    vector.index = I32(1)

    pointer = ops.read(PTR, name="p1")
    reduced = ops.stream_add(pointer, I64(14), I8(0), name="p2")
    extras = [pointer, reduced]
    ops.write(reduced)
    ops.write_vararg(reduced, extras)
    ops.handle_get()
    edited = ops.write_vararg(reduced, extras)
    edited.set_metadata("testMd", builder.module.add_metadata([I32(1)]))
    edited.args_ = [*extras, reduced]
    ops.set_read(pair)
    ops.set_write(vector)

    structs = [builder.module.context.get_identified_type(name) for name in "012"]
    for struct, body in zip(structs, ([I32], [I32, I32], [I64]), strict=True):
        struct.set_body(*body)
    for value in [ops.read(struct) for struct in structs]:
        ops.write(value)

    ops.handle_get(name="name.of.llvm.value")
    for name in ("", "name.foo"):
        ops.inst_name_conflict(I32(1), name=name)
    for name in ("", "bar"):
        ops.inst_name_conflict_double(I32(1), I32(2), name=name)
    for count in (2, 2, 3, 4):
        ops.inst_name_conflict_varargs([*extras, I32(3), I32(4)][:count])
    ops.string_attr_op("Hello world!")
    builder.ret_void()
    return builder.module


def check_example(xd: ModuleType, test: Path, folder: Path) -> list[str]:
    module = build_example(xd)
    verify_llvm(module)
    # The test matches an unnamed struct, such as %0, with the value that has its number.
    struct = r"(?<=call )\[\[TMP\d\]\]|(?<=write\()\[\[TMP\d\]\]"
    checks = folder / test.name
    checks.write_text(re.sub(struct, "{{%[^ ]+}}", test.read_text()))
    faults = run("FileCheck-22", checks, stdin=format_module(module))
    return [*map(str, verify(module)), *faults]


def differences(expected: dict[str, Row], rows: dict[str, Row]) -> list[str]:
    return [
        f"{name}: expected {expected.get(name)}, got {rows.get(name)}"
        for name in sorted(expected.keys() | rows.keys())
        if expected.get(name) != rows.get(name)
    ]


def check_prelude(
    options: argparse.Namespace, includes: list[str], folder: Path, report: Report
) -> None:
    example = options.llvm_dialects / "example/ExampleDialect.td"
    files = [example, *sorted(options.llpc.rglob("*Dialect.td"))]
    files = [file for file in files if file.name != "Dialect.td"]  # Not a prelude.
    includes = [*includes, str(options.llpc / "sharedme/xdl/include")]
    flags = [word for each in includes for word in ("-I", each)]
    faults = tool("dialectgen", *files, *flags, "-o", folder)
    report.check(f"{len(files)} files generate unchanged", faults)
    if faults:
        return
    sources = sorted(folder.glob("*.py"))
    faults = tool("mypy", "--strict", "--cache-dir", folder.parent / "mypy", *sources)
    report.check("they pass mypy --strict", faults)
    # Outside our checkout, ruff sorts `dialectgen` among the third-party imports.
    isolated = ("--isolated", "--no-cache", "--config", "src=[]", *sources)
    faults = tool("ruff", "check", *isolated) + tool(
        "ruff", "format", "--diff", *isolated
    )
    report.check("they pass ruff check and ruff format", faults)

    rows: dict[str, Row] = {}
    faults, modules = [], {}
    for dialect in load_model(files, include_dirs=includes).dialects:
        source = folder / f"{dialect.definition.python_name}.py"
        modules[dialect.name] = import_file(source)
        faults += exercise(dialect, modules[dialect.name], rows)
    report.check(f"{len(rows)} ops build, pass both verifiers and read back", faults)
    if options.expected:
        expected = json.loads(options.expected.read_text())
        report.check(f"{len(expected)} rows agree", differences(expected, rows))
    test = options.llvm_dialects / "test/example/test-builder.test"
    faults = check_example(modules["xd.ir"], test, folder)
    report.check(f"the example builder passes {test.name}", faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llvm_dialects", type=Path)
    parser.add_argument("llpc", type=Path)
    parser.add_argument(
        "--expected",
        type=Path,
        help="JSON, by op name: dialect, cls, result_overloaded and vararg_decl",
    )
    options, report = parser.parse_args(), Report()
    preludes = {"our": [], "the original's": [str(options.llvm_dialects / "include")]}
    with tempfile.TemporaryDirectory() as scratch:
        for number, (whose, includes) in enumerate(preludes.items()):
            print(f"With {whose} prelude:")
            check_prelude(options, includes, Path(scratch, f"run{number}"), report)
    return 1 if report.failures else 0


if __name__ == "__main__":
    sys.exit(main())
