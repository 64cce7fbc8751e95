"""Finds what gfx1100 cannot do, before anything is rewritten."""

from collections.abc import Iterator

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError
from dialectgen.dialects import lgc_cooperative_matrix as coop
from dialectgen.dialects.lgc_cooperative_matrix import ElementType, Layout
from dialectgen.ir import add_attributes, string_attribute, string_attribute_value
from dialectgen.passes.coopmatrix.formats import CELLS, LAYOUTS, Format
from dialectgen.passes.coopmatrix.memory import CONSTANT_SPACE, address_space
from dialectgen.passes.coopmatrix.patterns import FormattedOp
from dialectgen.rewrite import ConstInt, error_at

_WRITABLE_SPACES = {0: "flat", 1: "global", 3: "local"}
_READABLE_SPACES = _WRITABLE_SPACES | {CONSTANT_SPACE: "constant"}
_FEATURES = "target-features"

MatrixOp = FormattedOp | coop.MulAddOp


def prepare(module: ir.Module, wave_size: int) -> None:
    """Raises every problem at once. Otherwise fixes the wave size of functions with ops."""
    if wave_size not in (32, 64):
        raise DiagnosticError(Diagnostic(f"a wave has 32 or 64 lanes, not {wave_size}"))
    problems: list[Diagnostic] = []
    functions = []
    for function in module.functions:
        ops = [
            instruction
            for block in function.blocks
            for instruction in block.instructions
            if isinstance(instruction, ir.CallInstr)
            and isinstance(instruction, MatrixOp)
        ]
        if ops:
            functions.append(function)
            errors = [*_other_wave_size(ops[0], wave_size)]
            errors += [error for op in ops for error in _unsupported(op, wave_size)]
            problems += [found for error in errors for found in error.diagnostics]
    if problems:
        raise DiagnosticError(*problems)
    for function in functions:
        _add_feature(function, f"+wavefrontsize{wave_size}")


def _features(function: ir.Function) -> list[str]:
    text = string_attribute_value(function, _FEATURES)
    return text.split(",") if text else []


def _add_feature(function: ir.Function, feature: str) -> None:
    features = ",".join(dict.fromkeys([*_features(function), feature]))
    add_attributes(function, string_attribute(_FEATURES, features))


def _other_wave_size(op: MatrixOp, wave_size: int) -> Iterator[DiagnosticError]:
    other = 32 if wave_size == 64 else 64
    conflicts = {f"+wavefrontsize{other}", f"-wavefrontsize{wave_size}"}
    if conflicts.intersection(_features(op.function)):
        yield error_at(
            op,
            f"@{op.function.name} is for waves of {other} lanes, not {wave_size}",
            hint=f'choose a wave size of {other}, or change its "target-features"',
        )


def _unsupported(op: MatrixOp, wave_size: int) -> Iterator[DiagnosticError]:
    formats = _formats(op)
    for layout in sorted({layout for _, layout in formats}.difference(LAYOUTS)):
        hint = "use Factor or Accumulator"
        yield error_at(op, f"gfx1100 has no {layout.name} layout", hint=hint)
    for element in sorted({element for element, _ in formats}.difference(CELLS)):
        hint = f"use {', '.join(known.name for known in CELLS)}"
        message = f"cannot lower a matrix of {element.name} for gfx1100"
        yield error_at(op, message, hint=hint)
    match op:
        case coop.LoadOp():
            yield from _address_space(op, "load a matrix from", _READABLE_SPACES)
        case coop.StoreOp():
            yield from _address_space(op, "store a matrix to", _WRITABLE_SPACES)
        case (
            coop.ExtractOp(index=ConstInt(index)) | coop.InsertOp(index=ConstInt(index))
        ):
            length = Format(op.element_type, op.layout, wave_size).length
            if not 0 <= index < length:
                yield error_at(
                    op,
                    f"index {index} is outside the {length} cells that a lane holds "
                    f"in a wave of {wave_size}",
                    hint="`length` gives the number of cells",
                )


def _formats(op: MatrixOp) -> list[tuple[ElementType, Layout]]:
    if isinstance(op, coop.MulAddOp):
        return [
            (op.factor_type, Layout.Factor),
            (op.accumulator_type, Layout.Accumulator),
        ]
    if isinstance(op, coop.ConvertOp):
        return [(op.element_type, op.layout), (op.to_element_type, op.to_layout)]
    return [(op.element_type, op.layout)]


def _address_space(
    op: coop.LoadOp | coop.StoreOp, action: str, allowed: dict[int, str]
) -> Iterator[DiagnosticError]:
    space = address_space(op)
    if space not in allowed:
        choices = ", ".join(f"{number} ({name})" for number, name in allowed.items())
        message = f"cannot {action} address space {space} on gfx1100"
        yield error_at(op, message, hint=f"use one of {choices}")
