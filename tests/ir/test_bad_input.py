"""Bad IR gets a located error. Nothing aborts, and the next read works."""

import os
import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from llvmlite import binding, ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.ir import (
    format_module,
    parse_module,
    read_module,
    source_span,
    verify_llvm,
)
from dialectgen.ir.llvm import process
from dialectgen.ir.reader import inputs

SAMPLES = Path(__file__).with_name("samples")
I32 = ir.IntType(32)
GOOD = """\
; caf\xe9
@text = constant [2 x i8] c"hi"
define i32 @f(i32 %a) {
  %b = add i32 %a, 1
  ret i32 %b
}
"""
BACKWARDS = """\
define i32 @f(i32 %a) {
  %c = add i32 %b, 1
  %b = add i32 %a, 1
  ret i32 %c
}
"""
VERSION = '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}\n'


def errors(content):
    with pytest.raises(DiagnosticError) as caught:
        parse_module(content, name="in.ll")
    return caught.value.diagnostics


def only_error(content):
    [diagnostic] = errors(content)
    return diagnostic


def test_a_syntax_error_has_its_line_and_column():
    found = only_error(GOOD.replace("%a, 1", "%missing, 1"))
    assert str(found) == "in.ll:4:16: error: use of undefined value '%missing'"
    assert found.span.text == "%missing"


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_columns_count_characters(encoding):
    found = only_error('@"\xe9\xe9" = global i32 oops'.encode(encoding))
    assert found.span.text == "oops"


@pytest.mark.parametrize("suffix", ["", VERSION])
def test_a_verifier_error_points_at_the_use(suffix):
    found = only_error(BACKWARDS + suffix)
    assert str(found) == "in.ll:2:3: error: Instruction does not dominate all uses!"
    assert [note.message for note in found.notes] == ["%b = add i32 %a, 1"]


def test_the_faulty_function_is_told_from_others_with_the_same_instructions():
    lines = BACKWARDS.splitlines(keepends=True)
    sound = "".join([lines[0], lines[2], lines[1], *lines[3:]])
    bodies = [sound, sound, sound, BACKWARDS, sound]
    text = "".join(body.replace("@f", f"@f{i}") for i, body in enumerate(bodies))
    assert only_error(text).span.line == 17


def test_each_faulty_function_is_reported():
    text = BACKWARDS + BACKWARDS.replace("@f", "@g").replace("%b", "%x")
    assert [found.span.line for found in errors(text)] == [2, 7]


@pytest.mark.parametrize(
    ("text", "message", "place"),
    [
        (
            "\n@a = alias i8, ptr @b\n@b = external global i8",
            "Alias must point",
            "@a = ",
        ),
        (
            "define void @f() {\n a: br label %a\n}",
            "must not have predecessors",
            "br label",
        ),
        (
            '\ndefine void @f() { call void @f() "no-jump-tables"="x" ret void }',
            "invalid value",
            "define",
        ),
        ("\ndeclare void @f(i32 byval(i8))", "incompatible type", "declare"),
        (
            f'\n!7 = !DIBasicType(tag: DW_TAG_label, name: "x")\n!a = !{{!7}}\n{VERSION}',
            "invalid tag",
            "!7 = ",
        ),
    ],
)
def test_other_verifier_errors_are_located(text, message, place):
    found = errors(text)[0]
    assert message in found.message
    assert (found.span.line, found.span.text[: len(place)]) == (2, place)


def test_input_that_crashes_llvm_names_the_function():
    crashing = (
        "define void @bad() {\n callbr void @g() to label %a []\na: ret void\n}\n"
    )
    found = only_error(f"{GOOD}declare void @g()\n{crashing}")
    assert found.span.line in (8, 9)
    assert parse_module(GOOD).functions[0].name == "f"


def test_corrupt_bitcode():
    text = (SAMPLES / "debug.ll").read_text()
    sound = binding.parse_assembly(text, binding.create_context()).as_bitcode()
    assert "in.ll" in only_error(sound[:200]).message
    generator, refused = random.Random(1), 0
    for _ in range(40):
        damaged = bytearray(sound)
        damaged[generator.randrange(4, len(sound))] ^= 1 << generator.randrange(8)
        try:
            parse_module(bytes(damaged))
        except DiagnosticError:
            refused += 1
    assert refused > 5


@pytest.mark.parametrize(
    ("depth", "message"), [(101, "limit of 100"), (300_000, "cannot read in.ll: LLVM")]
)
def test_deep_nesting(depth, message):
    text = f"@a = external global {'[1 x ' * depth}i8{']' * depth}"
    assert message in only_error(text).message


def test_the_deepest_nesting_allowed_can_be_printed():
    value = "ptr @a"
    for _ in range(99):
        value = f"ptr getelementptr (i8, {value}, i64 1)"
    nested = f"{'{' * 100}i8{'}' * 100}"
    module = parse_module(f"@a = external global {nested}\n@b = global {value}")
    assert format_module(module).count("getelementptr") == 99


def test_a_short_input_that_needs_too_much_memory():
    text = "@a = global <4000000000 x i8> splat (i8 1)"
    assert "MB of memory" in only_error(text).message


def test_the_time_limit(monkeypatch):
    monkeypatch.setattr(process, "_BASE_SECONDS", 1e-4)
    text = "".join(f"@a{i} = global i8 0\n" for i in range(30_000))
    assert "seconds" in only_error(text).message


def test_the_size_limit(monkeypatch):
    monkeypatch.setattr(inputs, "MOST_BYTES", 1 << 20)
    assert "limit of 1 MB" in only_error(b" " * (2 << 20)).message


def test_endless_standard_input_is_read_only_up_to_the_limit():
    command = [sys.executable, "-m", "dialectgen", "opt", "-"]
    with Path("/dev/zero").open("rb") as endless:
        done = subprocess.run(
            command, stdin=endless, capture_output=True, timeout=60, check=False
        )
    assert done.returncode == 1 and b"over the limit of 256 MB" in done.stderr


def test_an_unnamed_struct_that_llvm_does_not_print_is_not_lost_silently():
    text = "%0 = type { i8 }\ndeclare !a !0 void @f()\n!0 = !{%0 poison}"
    assert "must have a name" in only_error(text).message


def test_a_nul_does_not_end_the_text_silently():
    found = only_error(f"{GOOD}\0{BACKWARDS}")
    assert (found.span.line, "NUL" in found.message) == (7, True)


@pytest.mark.parametrize(
    ("pasted", "name"),
    [
        ("c\u201chi\u201d", "left double quotation mark"),
        ('\xa0c"hi"', "no-break space"),
    ],
)
def test_characters_pasted_from_slides_are_named(pasted, name):
    found = only_error(GOOD.replace('c"hi"', pasted))
    assert (found.span.line, name in found.hint) == (2, True)


@pytest.mark.parametrize("name", ["absent.ll", ".", "nul\0"])
def test_files_that_cannot_be_read(tmp_path, name):
    with pytest.raises(DiagnosticError, match="cannot read"):
        read_module(tmp_path / name)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"],
)
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    path = tmp_path / "\u6a21\u5757 one.ll"
    path.write_bytes(GOOD.rstrip().replace("\n", newline).encode(encoding))
    module = read_module(path)
    assert format_module(module) == format_module(parse_module(GOOD))
    span = source_span(module.functions[0].blocks[0].instructions[0])
    assert str(span) == f"{path}:4:3"


def test_stray_bytes_in_a_string_stay_those_bytes():
    module = parse_module(b'@a = constant [2 x i8] c"\xe9\x01"')
    assert module.globals["a"].initializer.constant == b"\xe9\x01"


def test_an_empty_file_is_an_empty_module():
    assert not parse_module(b"").globals


def test_verifying_a_built_module_points_into_its_text():
    module = ir.Module("built", ir.Context())
    function = ir.Function(module, ir.FunctionType(I32, []), "f")
    builder = ir.IRBuilder(function.append_basic_block())
    with pytest.raises(DiagnosticError, match="expected instruction opcode"):
        verify_llvm(module)
    result = builder.ret(ir.IntType(8)(1))
    with pytest.raises(
        DiagnosticError, match=r"<printed built>:8:7.*result type 'i32'"
    ):
        verify_llvm(module)
    builder.remove(result)
    builder.ret(I32(1))
    verify_llvm(module)


def test_verifying_an_edited_module_points_at_the_line_that_was_read():
    module = parse_module(GOOD, name="in.ll")
    addition = module.functions[0].blocks[0].instructions[0]
    addition.operands[0] = addition
    with pytest.raises(
        DiagnosticError, match=r"in\.ll:4:3: error: Only PHI nodes"
    ) as caught:
        verify_llvm(module)
    assert caught.value.diagnostics[0].notes[0].span.text == '%"b" = add i32 %"b", 1'


def test_threads_get_their_own_answers():
    names = {}

    def read(number):
        module = parse_module(GOOD.replace("@f", f"@f{number}"))
        names[number] = module.functions[0].name

    threads = [threading.Thread(target=read, args=[number]) for number in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert names == {number: f"f{number}" for number in range(8)}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_reads_alongside_its_parent():
    def reads_its_own(name):
        text = GOOD.replace("@f", f"@{name}")
        return all(name in parse_module(text).globals for _ in range(30))

    parse_module(GOOD)
    if (child := os.fork()) == 0:
        status = 1
        try:
            status = int(not reads_its_own("child"))
        finally:
            os._exit(status)
    assert reads_its_own("parent")
    assert os.waitpid(child, 0)[1] == 0
