"""A small dialect, and checks that rely on LLVM and on printed text alone."""

import ctypes
import re
from pathlib import Path

from llvmlite import binding, ir

from dialectgen.ir import format_module
from dialectgen.model.load import load_model
from dialectgen.rewrite import Rewriter
from dialectgen.runtime import parse_module
from tests.support.dialects import import_model

DEFINITIONS = Path(__file__).with_name("demo.td")
demo = import_model(load_model([str(DEFINITIONS)]))["demo"]
I1, I8, I32, I64 = map(ir.IntType, (1, 8, 32, 64))
PTR = ir.PointerType()


def start(result, *parameters, builder=Rewriter):
    """A builder in a new function `f`, and that function's arguments."""
    function = ir.Function(ir.Module(), ir.FunctionType(result, parameters), "f")
    return builder(function.append_basic_block("entry")), *function.args


def read(text):
    """The module, and the last defined function's values and blocks by name."""
    module = parse_module(text, name="in.ll")
    function = [each for each in module.functions if each.blocks][-1]
    values = [*function.args, *function.blocks, *instructions(function)]
    return module, {value.name: value for value in values}


def instructions(function):
    return [each for block in function.blocks for each in block.instructions]


def opnames(function):
    return [each.opname for each in instructions(function)]


def checked_text(module):
    """LLVM's print of the module, once it verifies and the use lists agree with the text."""
    text = format_module(module)
    for function in module.functions:
        check_uses(function)
    return text


def check_uses(function):
    body = instructions(function)
    printed = {value.name: set() for value in [*function.args, *function.blocks, *body]}
    for user in body:
        text = re.sub(r"blockaddress\(.*?\)", "", str(user))
        text = text.removeprefix(f"{user.get_reference()} = ")
        if not user.opname.startswith("#dbg_"):
            for name in printed.keys() & re.findall(r'%"([^"]*)"', text):
                printed[name].add(user)
    for value in [*function.args, *function.blocks, *body]:
        assert set(Rewriter().users(value)) == printed[value.name], value.name


def jit(module, *calls):
    """What `f`, a function of i32s, returns for each tuple of arguments."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine(opt=0)
    compiled = binding.parse_assembly(format_module(module))
    compiled.triple = machine.triple
    with binding.create_mcjit_compiler(compiled, machine) as engine:
        signature = ctypes.CFUNCTYPE(*[ctypes.c_int32] * (1 + len(calls[0])))
        function = signature(engine.get_function_address("f"))
        return [function(*arguments) for arguments in calls]


def lower_mix(op: demo.MixOp, rw):
    with rw.for_range(I32(0), op.rounds, carried=[op.source]) as loop:
        loop.carry(rw.add(loop.carried[0], op.seed))
    return loop.results[0]


def lower_divmod(op: demo.DivModOp, rw):
    rw.replace(op, rw.udiv(op.lhs, op.rhs), rw.urem(op.lhs, op.rhs))
