"""What would abort LLVM, or compile and then trap, is an error at the right line."""

import platform

import pytest
from llvmlite import ir

from dialectgen.diagnostics import DiagnosticError
from dialectgen.ir import parse_module
from dialectgen.target import compile_module

STREAMING = '"aarch64_pstate_sm_enabled"'
OWNER = f'{STREAMING} "aarch64_inout_za"'
MASK, VECTOR = (
    "<vscale x 4 x i1> splat (i1 true)",
    "<vscale x 4 x float> splat (float 1.0)",
)
PRODUCT = f"call void @llvm.aarch64.sme.mopa.nxv4f32(i32 0, {MASK}, {MASK}, {VECTOR}, {VECTOR})"
STORE = f"call void @llvm.aarch64.sme.st1w.horiz({MASK}, ptr %p, i32 0, i32 %n)"
GOOD = "define i32 @f(i32 %n) { ret i32 %n }"


def kernel(line, attributes=OWNER, rest=""):
    return (
        f"define void @k(ptr %p, i32 %n) {attributes} {{\n"
        f"  {line}\n  ret void\n}}\n{rest}"
    )


def failure(text, target="sme", **options):
    with pytest.raises(DiagnosticError) as caught:
        compile_module(text, target=target, emit="obj", **options)
    return caught.value.diagnostics[0]


BAD_LINES = {
    "tile out of range": (kernel(PRODUCT.replace("i32 0", "i32 4")), "tile"),
    "zero mask out of range": (
        kernel("call void @llvm.aarch64.sme.zero(i32 256)"),
        "255",
    ),
    "variable immediate": (kernel(STORE.replace("i32 0", "i32 %n")), "immediate"),
    "wrong overload": (
        kernel(
            PRODUCT.replace("f32", "i32")
            .replace("float 1.0", "i32 1")
            .replace("float", "i32")
        ),
        "mopa",
    ),
    "no streaming attribute": (
        kernel(PRODUCT, '"aarch64_inout_za"'),
        "needs streaming mode",
    ),
    "only compatible": (
        kernel(PRODUCT, '"aarch64_pstate_sm_compatible" "aarch64_inout_za"'),
        "needs streaming mode",
    ),
    "no ZA attribute": (kernel(PRODUCT, STREAMING), "needs ZA"),
    "vscale outside streaming mode": (
        kernel("%v = call i64 @llvm.vscale.i64()", ""),
        "need streaming mode",
    ),
    "vector outside streaming mode": (
        kernel(f"store {VECTOR}, ptr %p", ""),
        "need streaming",
    ),
    "slot outside streaming mode": (
        kernel("%s = alloca <vscale x 4 x i32>", ""),
        "need streaming",
    ),
    "gather while streaming": (
        kernel(
            "%v = call <vscale x 4 x float> @llvm.masked.gather.nxv4f32.nxv4p0("
            f"<vscale x 4 x ptr> zeroinitializer, {MASK}, {VECTOR})"
        ),
        "illegal in streaming mode",
    ),
    "SME2 on SME": (
        kernel('%c = call target("aarch64.svcount") @llvm.aarch64.sve.ptrue.c32()'),
        "needs SME2",
    ),
    "needless suffix": (
        kernel(
            STORE.replace("horiz", "horiz.p0"),
            rest="declare void @llvm.aarch64.sme.st1w.horiz.p0(<vscale x 4 x i1>, ptr, i32, i32)",
        ),
        "did you mean 'llvm.aarch64.sme.st1w.horiz'",
    ),
    "removed intrinsic": (
        kernel(
            "%w = call i64 @llvm.aarch64.sme.cntsw()",
            rest="declare i64 @llvm.aarch64.sme.cntsw()",
        ),
        "LLVM has no intrinsic 'llvm.aarch64.sme.cntsw'",
    ),
    "ZA shared by a function without it": (
        kernel("call void @g()", "", 'declare void @g() "aarch64_inout_za"'),
        "shares its caller's ZA",
    ),
    "another target's intrinsic": (
        kernel("%x = call i32 @llvm.amdgcn.workitem.id.x()"),
        "not an intrinsic of sme",
    ),
    "feature that only selection misses": (
        kernel(
            "call void @llvm.aarch64.sme.mopa.nxv8f16(i32 0, <vscale x 8 x i1> splat (i1 true), "
            "<vscale x 8 x i1> splat (i1 true), <vscale x 8 x half> zeroinitializer, "
            "<vscale x 8 x half> zeroinitializer)"
        ),
        "LLVM cannot compile @k for sme: Cannot select",
    ),
    "NEON while streaming": (
        kernel(
            "%v = call <8 x i8> @llvm.aarch64.neon.tbl1.v8i8(<16 x i8> poison, <8 x i8> poison)"
        ),
        "illegal in streaming mode",
    ),
}


@pytest.mark.parametrize("case", BAD_LINES)
def test_the_error_is_at_the_line_and_llvm_still_works(case):
    text, expected = BAD_LINES[case]
    found = failure(text)
    assert expected in str(found)
    assert found.span.line == 2
    assert "ret" in compile_module(GOOD, target="sme", emit="asm")


@pytest.mark.parametrize("target", ["sme", "gfx1100"])
@pytest.mark.parametrize(
    "text",
    [kernel('call void asm sideeffect "nop", ""()', ""), f'module asm "nop"\n{GOOD}'],
)
def test_assembly_for_another_machine(text, target):
    if target == "sme" and platform.machine() in ("aarch64", "arm64"):
        assert compile_module(text, target=target, emit="obj")
    else:
        assert "assembler" in failure(text, target).message


def test_an_empty_assembly_barrier_compiles():
    text = kernel('call void asm sideeffect "", "~{memory}"()', "")
    assert "ret" in compile_module(text, target="sme", emit="asm")


def test_misspelt_features():
    found = failure(kernel(PRODUCT, f'{OWNER} "target-features"="+smee"'))
    assert (found.message, found.span.line) == ("sme has no feature '+smee'", 1)
    for _ in range(2):
        assert "'+sme3'" in failure(GOOD, features="+sme3").message


def test_missing_features():
    assert "neon has no SME" in failure(kernel(PRODUCT), "neon").message
    assert "neon has no SME" in failure(kernel(PRODUCT, ""), "neon").message
    turned_off = kernel(PRODUCT, f'{OWNER} "target-features"="-sme"')
    assert "turns SME off" in failure(turned_off).message


def test_a_functions_features_add_to_the_targets():
    text = kernel(PRODUCT, f'{OWNER} "target-features"="+neon"')
    assert "fmopa" in compile_module(text, target="sme", emit="asm")


def test_an_op_without_a_lowering():
    name = "lgc.cooperative.matrix.transpose.v8f32"
    text = kernel(
        f"%t = call <8 x float> @{name}(<8 x float> poison, i32 1, i32 0)\n"
        "  store <8 x float> %t, ptr %p",
        "",
        f"declare <8 x float> @{name}(<8 x float>, i32, i32)",
    )
    found = failure(text)
    assert found.message == "lgc.cooperative.matrix.transpose has no lowering for sme"
    assert found.span.line == 2


def test_a_module_keeps_its_own_lines_and_is_not_changed():
    module = parse_module("\n\n; comment\n" + kernel(PRODUCT, STREAMING), name="in.ll")
    before = str(module)
    assert str(failure(module).span) == "in.ll:5:3"
    assert str(module) == before
    module = parse_module(kernel(PRODUCT, f'{STREAMING} "aarch64_new_za"'))
    before = str(module)
    assert "frame-pointer" in compile_module(module, target="sme", emit="llvm")
    assert str(module) == before


def test_a_built_module_that_llvm_rejects():
    module = ir.Module()
    function = ir.Function(module, ir.FunctionType(ir.IntType(32), []), "f")
    ir.IRBuilder(function.append_basic_block()).ret_void()
    assert "result type" in failure(module).message


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"target": "sme3", "emit": "asm"}, "did you mean"),
        ({"target": "sme", "emit": "bin"}, "cannot emit"),
        ({"target": "sme", "emit": "asm", "opt_level": 4}, "level"),
        ({"target": "gfx1100", "emit": "asm", "wave": 16}, "32 or 64"),
        ({"target": "gfx1100", "emit": "exe"}, "no executables"),
        ({"target": "apple-m4", "emit": "exe"}, "clang -arch arm64 kernel.o -o kernel"),
        ({"target": "sme", "emit": "exe"}, "no function @main"),
    ],
)
def test_bad_requests(options, expected):
    with pytest.raises(DiagnosticError, match=expected):
        compile_module(GOOD, **options)


def test_an_executable_names_what_it_lacks():
    text = "define i32 @main() {\n  %r = call i32 @rand()\n  ret i32 %r\n}\ndeclare i32 @rand()"
    with pytest.raises(DiagnosticError, match=r":2:3: error: 'rand' is not defined"):
        compile_module(text, target="sme", emit="exe")
