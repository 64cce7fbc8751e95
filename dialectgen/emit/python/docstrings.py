"""What the docstring of a generated class says."""

from collections.abc import Mapping, Sequence

from dialectgen.emit.python.layout import wrapped
from dialectgen.emit.python.line_breaks import INDENT
from dialectgen.model.constraints.words import operand_words
from dialectgen.model.dialect import Definition, Operand


def doc_of(
    definition: Definition,
    fallback: str,
    sections: Mapping[str, Sequence[Operand]] | None = None,
    notes: Mapping[str, Sequence[str]] | None = None,
) -> str:
    """`fallback` stands in for a missing summary. `notes` are further lists, by title."""
    paragraphs = [definition.summary or fallback, definition.description]
    everything = [each for operands in (sections or {}).values() for each in operands]
    lists: dict[str, Sequence[str]] = {
        title: [f"{o.python_name}: {operand_words(o, everything)}" for o in operands]
        for title, operands in (sections or {}).items()
    }
    for title, items in {**lists, **(notes or {})}.items():
        if items:
            lines = (wrapped(INDENT + item, 1, INDENT * 2) for item in items)
            paragraphs.append("\n".join([f"{title}:", *lines]))
    return "\n\n".join(filter(None, paragraphs))
