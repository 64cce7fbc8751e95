"""Traces what was read from LLVM's print back to the user's text, when asked."""

from functools import cached_property

from dialectgen.diagnostics import Span
from dialectgen.ir.outline import Entity, Outline, entity_key, matching_spans


class Origin:
    """The places of one global. Its methods are `locations.Locate` functions."""

    def __init__(self, token: str, written: Outline, printed: Outline) -> None:
        self._token = token
        self._written = written
        self._printed = printed
        self.instruction_count: int | None = None

    def __deepcopy__(self, memo: object) -> "Origin":
        return self

    @cached_property
    def _entity(self) -> Entity | None:
        if self._token[1].isdigit():
            number, unnamed = int(self._token[1:]), self._written.unnamed
            return unnamed[number] if number < len(unnamed) else None
        return self._written.entity(entity_key(self._token))

    @cached_property
    def _spans(self) -> list[Span]:
        written = self._entity.statements if self._entity else []
        if not written or len(written) == self.instruction_count:
            return [statement.span for statement in written]
        printed = self._printed.entity(entity_key(self._token))
        assert printed is not None
        return matching_spans(printed.statements, written)

    def heading(self, _: int = 0) -> Span | None:
        return self._entity.span if self._entity else None

    def block(self, number: int) -> Span | None:
        return self._entity.block_span(number) if self._entity else None

    def instruction(self, index: int) -> Span | None:
        return self._spans[index] if index < len(self._spans) else None
