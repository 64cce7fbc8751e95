"""The codes of the lints, and what a lint gives."""

from enum import StrEnum
from typing import NamedTuple

from dialectgen.diagnostics import Note, Span
from dialectgen.tablegen import Record, RecordClass


class Code(StrEnum):
    """Projects name these in their settings, so none can be renamed or removed."""

    MISSING_SUMMARY = "missing-summary"
    MISSING_DESCRIPTION = "missing-description"
    INVALID_EXAMPLE = "invalid-example"
    MISSING_MEMORY_TRAIT = "missing-memory-trait"
    MISSING_RETURN_TRAIT = "missing-return-trait"
    MISSING_NOUNWIND = "missing-nounwind"
    CONTRADICTORY_TRAITS = "contradictory-traits"
    UNCONSTRAINED_OPERAND = "unconstrained-operand"
    SINGLE_USE_VARIABLE = "single-use-variable"
    UNUSED_CLASS = "unused-class"
    UNUSED_ENUM = "unused-enum"
    UNUSED_PREDICATE = "unused-predicate"
    IMPOSSIBLE_PATTERN = "impossible-pattern"
    SHADOWED_PATTERN = "shadowed-pattern"
    CYCLIC_PATTERN = "cyclic-pattern"
    ESCAPED_NAME = "escaped-name"
    NAME_COLLISION = "name-collision"
    # The model gives these while it is built.
    UNKNOWN_ATTRIBUTE = "unknown-attribute"
    MOVED_MEMORY_ACCESS = "moved-memory-access"
    UNTRANSLATED_CPP = "untranslated-cpp"


class Finding(NamedTuple):
    """Those with one code, message and place are reported together."""

    code: Code
    subject: Record | RecordClass
    message: str
    """`{}` stands for the subject."""
    span: Span | None = None
    """If it is not the subject's own."""
    hint: str | None = None
    reason: str | None = None
    """Ends the message, and may differ within a group."""
    notes: tuple[Note, ...] = ()

    @property
    def place(self) -> Span:
        return self.span or self.subject.span
