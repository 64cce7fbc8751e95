"""The base class of a declared pass, as the template lays it out."""

from collections.abc import Sequence
from typing import NamedTuple

from dialectgen.emit.python.layout import Bracket, Statement, call, literal, prefixed
from dialectgen.model.dialect import EnumCase, Pass, PassOption


class PassView(NamedTuple):
    header: Statement
    doc: str
    fields: Sequence[Statement]
    constructor: Statement | None
    """It only gives type checkers the options."""


def pass_view(declared: Pass) -> PassView:
    definition, options = declared.definition, declared.options
    base = "rewrite.Pipeline" if declared.is_pipeline else "rewrite.Pass"
    paragraphs = (
        definition.summary or f"The pass `{declared.name}`.",
        definition.description,
    )
    fields = [
        _text("name", declared.name),
        _text("summary", definition.summary),
        *(
            Statement(
                f"{each.python_name} = ",
                call("rewrite.Option", _default(each), literal(each.summary)),
            )
            for each in options
        ),
    ]
    return PassView(
        Statement("class ", call(definition.python_name, base), ":"),
        "\n\n".join(filter(None, paragraphs)),
        fields,
        _constructor(options) if options else None,
    )


def _text(field: str, text: str) -> Statement:
    return Statement(f"{field} = ", literal(text))


def _default(option: PassOption) -> str:
    if isinstance(option.default, EnumCase):
        return f"{option_type(option)}.{option.default.python_name}"
    return literal(option.default)


def option_type(option: PassOption) -> str:
    """The option's Python type."""
    if option.enum:
        return option.enum.definition.python_name
    return type(option.default).__name__


def _constructor(options: Sequence[PassOption]) -> Statement:
    typed = (f"{o.python_name}: {option_type(o)} = {_default(o)}" for o in options)
    given = (prefixed(f"{each.python_name}=", each.python_name) for each in options)
    body = Statement("", call("super().__init__", *given))
    return Statement(
        "def ", Bracket("__init__(", ("self", "*", *typed)), " -> None:", (body,)
    )
