"""Meanings and representations as text, for docstrings and references."""

from dialectgen.model.dialect import Dialect
from dialectgen.model.read.dags import in_full


def definitions_in_words(dialect: Dialect) -> dict[str, list[str]]:
    """Each meaning and representation as an equation, by its op's name, or `!` and its type's."""
    found: dict[str, list[str]] = {}
    for meaning in dialect.meanings:
        record = meaning.definition.record
        sides = " = ".join(in_full(record.dag(each)) for each in ("source", "result"))
        conditions = " and ".join(map(in_full, record.values("constraints")))
        line = f"{sides} where {conditions}" if conditions else sides
        found.setdefault(meaning.source.use.op.name, []).append(line)
    for definition, head, _, _ in dialect.representations:
        dags = map(definition.record.dag, ("represented", "representation"))
        found[f"!{head.target_name}"] = [" = ".join(map(in_full, dags))]
    return found
