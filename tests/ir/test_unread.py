"""Bodies and metadata are read on first use, and nothing shows whether they have been."""

import copy
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.dialects import lgc_cooperative_matrix as matrix
from dialectgen.ir import add_attributes, format_module, parse_module, source_span
from dialectgen.rewrite import Rewriter, remove_unused_declarations
from dialectgen.runtime import Visitor, handles, verify
from dialectgen.runtime import parse_module as parse_ops
from tests.support.tools import llvm_tool

SAMPLES = Path(__file__).with_name("samples")
I32, I64 = ir.IntType(32), ir.IntType(64)
TRANSPOSE = "<8 x float> @lgc.cooperative.matrix.transpose.v8f32"
TEXT = f"""
%pair = type {{ i32, i32 }}
@0 = global i32 0
@1 = global i32 1
@old = global %pair zeroinitializer
@new = global %pair zeroinitializer
@"odd name" = global i32 0
declare {TRANSPOSE}(<8 x float>, i32, i32)
declare i32 @llvm.riscv.sm3p0(i32)
declare void @lgc.cooperative.matrix.typo()

define void @with_op(<8 x float> %v) {{
  call {TRANSPOSE}(<8 x float> %v, i32 1, i32 0)
  ret void
}}
define void @with_typo() {{
  call void @lgc.cooperative.matrix.typo()
  ret void
}}
define i32 @leaf(i32, i32 %b) {{
  %sum = add i32 %0, %b, !note !1
  call i32 @llvm.riscv.sm3p0(i32 %sum) nounwind
  ret i32 %2
}}
define i32 @user() {{
  call void asm "@", ""(), !note !0
  store i32 1, ptr @"odd name"
  store i32 2, ptr @0
  store i32 3, ptr getelementptr (i8, ptr @old, i32 4)
  %field = getelementptr %pair, ptr @old, i32 0, i32 1
  %r = call i32 @leaf(i32 1, i32 2)
  ret i32 %r
}}
!named = !{{!0, !2}}
!0 = !{{ptr @old}}
!1 = !{{!"one"}}
!2 = distinct !{{!1}}
"""


def unread(module):
    return {each.name for each in module._unread.bodies} if module._unread else set()


def read_in_full(text):
    str(module := parse_module(text))
    assert not unread(module)
    return module


def outcome(module):
    try:
        return format_module(module)
    except DiagnosticError as failure:
        return [
            (str(each), [note.message for note in each.notes])
            for each in failure.diagnostics
        ]


def assign(name, member, value):
    return lambda module: setattr(module.get_global(name), member, value)


def assign_argument(member, value):
    return lambda module: setattr(module.get_global("leaf").args[1], member, value)


def assign_node(member, value):
    return lambda module: setattr(
        module.namedmetadata["named"].operands[1], member, value
    )


def replace_old(module):
    Rewriter().replace_all_uses(module.get_global("old"), module.get_global("new"))


def rename_struct(module):
    struct = module.get_identified_types()["pair"]
    vars(struct).pop("_StrCaching__cached_str", None)
    struct.name = "renamed"


def move_leaf(module):
    other = parse_module(
        "declare i32 @llvm.riscv.sm3p0(i32)\n!a = !{!0, !1}\n!0 = !{}\n!1 = !{!0}"
    )
    other.add_global(module.get_global("leaf"))
    return other


EDITS = {
    "nothing": lambda module: None,
    "rename a variable": assign("old", "name", "renamed"),
    "rename a quoted one": assign("odd name", "name", "plain"),
    "name an unnamed one": assign(".0", "name", "named"),
    "rename a function": assign("leaf", "name", "renamed"),
    "renumber": lambda module: module.globals.move_to_end(".0"),
    "retype a variable": assign("old", "type", ir.PointerType(addrspace=1)),
    "retype a function": assign("leaf", "ftype", ir.FunctionType(I64, [I32, I32])),
    "change a linkage": assign("leaf", "linkage", "internal"),
    "drop a body": assign("leaf", "blocks", []),
    "drop arguments": assign("leaf", "args", ()),
    "rename an argument": assign_argument("name", "sum"),
    "retype an argument": assign_argument("type", I64),
    "add an attribute": lambda m: add_attributes(
        m.get_global("leaf").args[0], "noundef"
    ),
    "add a block": lambda m: ir.IRBuilder(
        m.get_global("leaf").append_basic_block("b")
    ).unreachable(),
    "erase what is used": lambda module: module.globals.pop("old"),
    "replace all uses": replace_old,
    "remove declarations": remove_unused_declarations,
    "add a node": lambda module: module.add_named_metadata("more", ["x"]),
    "set operands": assign_node("operands", (I32(5),)),
    "unique a node": assign_node("is_distinct", False),
    "renumber a node": assign_node("name", "77"),
    "rename a struct": rename_struct,
    "move a function": move_leaf,
    "deepcopy": copy.deepcopy,
    "copy a function": lambda module: copy.deepcopy(module.get_global("user")).module,
    "copy a node": lambda m: copy.deepcopy(m.namedmetadata["named"].operands[1]).parent,
    "pickle": lambda module: pickle.loads(pickle.dumps(module)),
}


def edited(module, edit):
    result = EDITS[edit](module)
    return result if isinstance(result, ir.Module) else module


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("show", [outcome, str])
def test_an_edit_does_the_same_to_what_is_unread(edit, show):
    lazy, full = parse_module(TEXT), read_in_full(TEXT)
    assert unread(lazy) == {"with_op", "with_typo", "leaf", "user"}
    lazy, full = (edited(each, edit) for each in (lazy, full))
    assert show(lazy) == show(full)


@pytest.mark.parametrize(
    "edit", ["rename a variable", "rename a function", "replace all uses", "add a node"]
)
def test_an_edit_leaves_other_functions_unread(edit):
    EDITS[edit](module := parse_module(TEXT))
    format_module(module)
    assert {"with_op", "with_typo"} <= unread(module)


def test_only_functions_that_may_matter_are_read():
    class Counter(Visitor):
        seen = 0

        @handles("llvm.riscv.sm3p0", matrix.TransposeOp)
        def count(self, _):
            self.seen += 1

    module = parse_ops(TEXT)
    assert unread(module) == {"with_typo", "leaf", "user"}
    assert (
        type(module.get_global("with_op").blocks[0].instructions[0])
        is matrix.TransposeOp
    )
    assert [each.code for each in verify(module)] == ["unknown-op"]
    assert unread(module) == {"leaf", "user"}
    (counter := Counter()).visit(module)
    remove_unused_declarations(module)
    format_module(module)
    assert counter.seen == 2 and unread(module) == {"user"}


def clang(name, *options):
    command = [llvm_tool("clang"), "-g", "-S", "-emit-llvm", "-w", "-o-", *options]
    return subprocess.check_output([*command, SAMPLES / name], text=True)


@pytest.mark.parametrize(
    "load",
    [
        *(path.read_text for path in sorted(SAMPLES.glob("*.ll"))),
        lambda: clang("classes.cpp", "--target=x86_64-linux-gnu"),
        lambda: clang("classes.cpp", "--target=x86_64-windows-msvc", "-O2"),
        lambda: clang("general.c", "--target=x86_64-linux-gnu", "-O1"),
    ],
)
def test_what_is_written_back_is_what_would_be_printed(load):
    lazy, full = parse_module(text := load()), read_in_full(text)
    before = unread(lazy)
    assert format_module(lazy) == format_module(full)
    assert lazy._unread and unread(lazy) == before
    for function in lazy.functions[::2]:
        assert str(function) == str(full.get_global(function.name))
    assert format_module(lazy) == format_module(full)
    assert str(lazy) == str(full)


def test_a_numbered_argument_gives_way_to_a_name_in_the_body():
    text = "define i8 @f(i8) {\n %.0 = add i8 %0, 1\n ret i8 %.0\n}"
    [function] = parse_module(text).functions
    assert function.args[0].name == ".0.1"


@pytest.mark.parametrize(
    "text",
    [
        "define void @f() {\n alloca TYPE\n ret void\n}",
        "!a = !{!0}\n!0 = !{TYPE poison}",
    ],
)
def test_what_is_too_deep_is_refused_at_once(text):
    with pytest.raises(DiagnosticError, match="nested deeper"):
        parse_module(text.replace("TYPE", "{" * 101 + "i8" + "}" * 101))


def test_a_definition_in_a_comment_does_not_take_the_place_of_the_real_one():
    definition = "\ndefine void @f() {\n  ret void\n}\n"
    [function] = parse_module(f"{definition}/*{definition}*/").functions
    assert source_span(function.blocks[0].terminator).line == 3


def test_threads_may_read_one_module():
    text = clang("classes.cpp", "--target=x86_64-linux-gnu")
    module = parse_module(text)
    with ThreadPoolExecutor(4) as pool:
        twice = [each for each in module.functions for _ in range(2)]
        counts = list(pool.map(lambda each: len(each.blocks), twice))
    assert counts == [len(each.blocks) for each in twice]
    assert str(module) == str(read_in_full(text))
