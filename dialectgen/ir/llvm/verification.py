"""LLVM's own opinion of a module."""

import re

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Note, Source, Span
from dialectgen.ir.core.locations import source_notes, source_span
from dialectgen.ir.core.modules import ReadModule, module_text
from dialectgen.ir.llvm.messages import diagnose
from dialectgen.ir.llvm.process import Wants, ask_llvm
from dialectgen.ir.outline import Outline, entity_key

# llvmlite gives LLVM this name for all text.
_OUR_NAME = re.compile(
    r"""; ModuleID = '<string>'\n(source_filename = "<string>"\n)?"""
)


def verify_llvm(module: ir.Module) -> None:
    """Runs LLVM's parser and verifier on the module's text; raises DiagnosticError.

    An error points at the line that the faulty instruction was read from, if there is
    one, and otherwise into the module's text.
    """
    _check(module, "verdict")


def format_module(module: ir.Module) -> str:
    """The module as LLVM itself prints it. Verifies it, as `verify_llvm` does.

    The names that llvmlite makes up, such as `.5`, give way to LLVM's numbers.
    """
    text = _check(module, "numbered text")
    return _OUR_NAME.sub("", text, count=1).lstrip("\n")


def _check(module: ir.Module, wants: Wants) -> str:
    text = module_text(module)
    verdict = ask_llvm(text, wants)
    if not verdict.failure:
        return verdict.text
    if isinstance(module, ReadModule) and module._unread and verdict.failure != "limit":
        module.read_all()  # So a message quotes the same text, whatever had been read.
        return _check(module, wants)
    if verdict.failure == "verify" and wants == "verdict":
        verdict = ask_llvm(text, "text")
    source = Source(f"<printed {module.name or 'module'}>", text)
    outline = Outline(source)
    found = diagnose(verdict, source)
    raise DiagnosticError(*(_traced(each, module, outline) for each in found))


def _traced(diagnostic: Diagnostic, module: ir.Module, outline: Outline) -> Diagnostic:
    """The diagnostic, moved to the user's text if what it blames was read from there."""
    value = diagnostic.span and _value_at(diagnostic.span, module, outline)
    if not value:
        return diagnostic
    notes = dict.fromkeys((*diagnostic.notes, *source_notes(value)))
    diagnostic, span = diagnostic._replace(notes=tuple(notes)), source_span(value)
    if span is None:
        return diagnostic
    now = Note("which now reads", diagnostic.span)
    return diagnostic._replace(span=span, notes=(now, *notes))


def _value_at(span: Span, module: ir.Module, outline: Outline) -> ir.Value | None:
    values = {entity_key(each.get_reference()): each for each in module.global_values}
    for key, entity in outline.entities.items():
        value = values.get(key)
        if entity.span.start <= span.start < entity.span.end:
            return value
        for index, statement in enumerate(entity.statements):
            if statement.span.start <= span.start < statement.span.end:
                return _instruction(value, index)
    return None


def _instruction(function: ir.Value | None, index: int) -> ir.Instruction | None:
    blocks = function.blocks if isinstance(function, ir.Function) else []
    instructions = [
        instruction
        for block in blocks
        for instruction in block.instructions
        if not isinstance(instruction, ir.Comment)
    ]
    return instructions[index] if index < len(instructions) else None
