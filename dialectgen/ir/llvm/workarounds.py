"""What we do only because LLVM 22.1 is wrong. A newer LLVM may let any of it go.

The child process imports this too, so it works on text and imports nothing of ours.
"""

import itertools
import re
from collections.abc import Callable

# Without a frame, a leaf function with new ZA calls `__arm_tpidr2_save` and loses x30.
KEEP_LINK_REGISTER = '"frame-pointer"="all"'

# The loader of Mach-O objects makes no branch stubs, and aborts if a callee is over
# 128 MiB away, as the C library usually is.
MACH_O_JIT_CODE_MODEL = "large"

_BFLOAT_FMA = re.compile(r"llvm\.(fma|fmuladd)\.(nx)?v\d+bf16")
# The index of a slice is an SME intrinsic's last i32, unless that is an immediate.
_SME_DECLARATION = re.compile(
    r"^declare .*@(llvm\.aarch64\.sme\.(?!ldr|str)[\w.]+)\((?:.*, )?i32( immarg)?[,)]",
    re.MULTILINE,
)
_CONSTANT_SLICE = re.compile(
    r"^(?P<before>  .*call .*@(?P<name>llvm\.aarch64\.sme\.[\w.]+)\((?:.*, )?i32 )"
    r"(?P<index>[1-9]|1[0-5])(?P<after>(?!.*, i32 )[,)].*)",
    re.MULTILINE,
)
_LOCALLY_STREAMING = re.compile(
    r'^attributes (#\d+) = .*"aarch64_pstate_sm_body"', re.MULTILINE
)
_FUNCTION = re.compile(
    r'^(?P<heading>define .*)\n(?:(?P<label>"[^"]*"|[-\w.$]+):.*\n)?(?:  \S+ = alloca .*\n)*'
    r"(?P<entry>(?: .*\n)*)(?P<rest>(?:(?!}).*\n)*)",
    re.MULTILINE,
)
_UNNAMED_PARAMETER = re.compile(r" %\d+[,)]")
_SCALABLE = re.compile(r"vscale|aarch64\.s")
_METADATA_LINE = re.compile(r"^!.*%.*", re.MULTILINE)
_TYPE_DEFINITION = re.compile(r'^(%"[^"]*"|%\S+) = type ', re.MULTILINE)
_TYPE_NAME = re.compile(r'(%"[^"]*"|%[-\w.$]+)|"[^"]*"')


def swaps_operands(intrinsic: str, has_feature: Callable[[str], bool]) -> bool:
    """Whether instruction selection would take a factor for the addend."""
    return bool(_BFLOAT_FMA.match(intrinsic)) and (
        has_feature("sme-b16b16") or has_feature("sve-b16b16")
    )


def hide_constant_slices(text: str) -> str:
    """Makes each small constant index of a ZA slice the sum of an opaque zero and itself.

    LLVM splits such an index into a register and an offset, but may leave the number 0
    where the register belongs. The optimiser makes these constants too, so this must come
    after it.
    """
    indexed = {name for name, last in _SME_DECLARATION.findall(text) if not last}
    stems = (f"%slice{number}." for number in itertools.count())
    stem, numbers = next(each for each in stems if each not in text), itertools.count()

    def hide(call: re.Match[str]) -> str:
        if call["name"] not in indexed:
            return call[0]
        new = f"{stem}{next(numbers)}"
        return (
            f"{new}.f = call float @llvm.arithmetic.fence.f32(float 0.0)\n"
            f"{new}.i = bitcast float {new}.f to i32\n"
            f"{new} = add i32 {new}.i, {call['index']}\n"
            f"{call['before']}{new}{call['after']}"
        )

    return _CONSTANT_SLICE.sub(hide, text) if indexed else text


def switch_mode_first(text: str) -> str:
    """Ends the entry block of a locally streaming function before it uses the vector length.

    LLVM switches mode somewhere in that block, and may put a `cntw` or the like before it.
    It would merge the two blocks again across a `br`; an empty `callbr` costs nothing.
    """
    groups = set(_LOCALLY_STREAMING.findall(text))
    names = (f"streaming{number}" for number in itertools.count())
    label = next(each for each in names if each not in text)

    def split(function: re.Match[str]) -> str:
        heading, entry, rest = function["heading"], function["entry"], function["rest"]
        if groups.isdisjoint(heading.split()) or not _SCALABLE.search(entry):
            return function[0]
        old = function["label"] or str(len(_UNNAMED_PARAMETER.findall(heading)))
        jump = f'  callbr void asm "", ""() to label %{label} []\n{label}:\n'
        start = function[0][: function.start("entry") - function.start()]
        return start + jump + (entry + rest).replace(f", %{old} ]", f", %{label} ]")

    return _FUNCTION.sub(split, text) if groups else text


def with_omitted_structs(text: str, definition_of: Callable[[str], str]) -> str:
    """LLVM's printer leaves out the structs that only attached metadata uses."""
    # Metadata comes last, and seldom names a struct.
    first = text.find("%", text.find("\n!") + 1)
    pending = (
        _METADATA_LINE.findall(text, text.rfind("\n", 0, first) + 1)
        if first >= 0
        else []
    )
    defined = {"", *_TYPE_DEFINITION.findall(text)} if pending else set()
    missing = []
    while pending:
        for name in _TYPE_NAME.findall(pending.pop()):
            if name not in defined:
                defined.add(name)
                missing.append(definition_of(name))
                pending.append(missing[-1])
    return "".join(missing) + text
