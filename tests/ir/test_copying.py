"""`deepcopy` and `pickle` follow chains that are longer than Python's stack is deep."""

import copy
import pickle

import pytest
from llvmlite import ir

from dialectgen.ir import add_attributes, format_module, parse_module, source_span
from dialectgen.rewrite import Rewriter

LENGTH = 600
I32 = ir.IntType(32)


def pickled(value):
    return pickle.loads(pickle.dumps(value))


copiers = pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])


def chains():
    yield "define i32 @f() {\nb:\n br label %b0\nb0:"
    yield f" %v0 = phi i32 [0, %b], [%v{LENGTH}, %b{LENGTH}]"
    for i in range(1, LENGTH + 1):
        yield f" br label %b{i}\nb{i}:\n %v{i} = add i32 %v{i - 1}, 1"
    yield " br label %b0, !chain !0\n}"
    for i in range(LENGTH):
        following = (i + 1) % LENGTH
        yield f"@g{i} = global ptr @g{following}"
        yield f"define void @f{i}() {{\n call void @f{following}()\n ret void\n}}"
        yield f"!{i} = distinct !{{!{following}}}"


@copiers
def test_a_module_that_was_read(duplicate):
    module = parse_module("\n".join(chains()))
    module.add_metadata([module.get_global("f"), I32(1)])
    assert format_module(duplicate(module)) == format_module(module)


@copiers
def test_values_copied_with_their_module_are_in_the_copy(duplicate):
    module = parse_module("\n".join(chains()))
    last = module.get_global("f").blocks[-1].instructions[0]
    twin, other = duplicate((last, module))
    assert twin is other.get_global("f").blocks[-1].instructions[0] is not last
    assert source_span(twin).text == source_span(last).text
    Rewriter().replace(twin, I32(77))
    assert "77, %b600" in format_module(other)
    assert "77, %b600" not in format_module(module)
    assert format_module(duplicate(module)) == format_module(module)


@copiers
def test_a_function_that_a_rewriter_built(duplicate):
    function = ir.Function(ir.Module(), ir.FunctionType(I32, [I32]), "f")
    add_attributes(function, "willreturn")
    add_attributes(function.args[0], "range(i32 0, 5)")
    rw, value = Rewriter(function.append_basic_block()), function.args[0]
    for _ in range(LENGTH):
        value = rw.add(value, I32(1))
        rw.branch(block := function.append_basic_block())
        rw.position_at_end(block)
    rw.ret(value)
    assert format_module(duplicate(function).module) == format_module(function.module)
