"""The facts about a declared pass that its template needs."""

from collections.abc import Sequence
from typing import NamedTuple

from dialectgen.emit.python.docstrings import doc_of
from dialectgen.emit.python.layout import literal
from dialectgen.model.dialect import EnumCase, Pass, PassOption


class OptionView(NamedTuple):
    name: str
    type: str
    default: str
    summary: str


class PassView(NamedTuple):
    model: Pass
    name: str
    doc: str
    options: Sequence[OptionView]


def pass_view(declared: Pass) -> PassView:
    options = [
        OptionView(each.python_name, option_type(each), _default(each), each.summary)
        for each in declared.options
    ]
    doc = doc_of(declared.definition, f"The pass `{declared.name}`.")
    return PassView(declared, declared.definition.python_name, doc, options)


def _default(option: PassOption) -> str:
    if isinstance(option.default, EnumCase):
        return f"{option_type(option)}.{option.default.python_name}"
    return literal(option.default)


def option_type(option: PassOption) -> str:
    """The option's Python type."""
    if option.enum:
        return option.enum.definition.python_name
    return type(option.default).__name__
