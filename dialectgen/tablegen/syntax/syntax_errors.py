"""Words for a token that the grammar does not allow."""

from collections.abc import Iterable, Iterator

from dialectgen.diagnostics import Diagnostic, Note
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.tablegen.syntax.grammar import terminal_names
from dialectgen.tablegen.syntax.lexer import (
    KEYWORDS,
    OUTER_KEYWORDS,
    STATEMENT_KEYWORDS,
    TYPE_KEYWORDS,
    explain_invalid,
)
from dialectgen.tablegen.syntax.tree import Token, span_of

END = "$END"
UNFINISHED = "the included file ends here, inside a statement"
_SUFFIXES = frozenset(
    ("#", "TRAILING_PASTE", ".", "[", "{", "<", "QUOTED", "INTEGER", "-")
)
# A phrase, the token that shows that it applies, and the tokens that it stands for.
_PHRASES = (
    ("a statement", "def", STATEMENT_KEYWORDS | {END}),
    (
        "a field",
        "field",
        TYPE_KEYWORDS | {"field", "ID"},
    ),
    ("a type", "bits", TYPE_KEYWORDS | {"ID"}),
    (
        "a value",
        "BANG",
        {
            "ID",
            "INTEGER",
            "BINARY",
            "QUOTED",
            "CODE_BLOCK",
            "BANG",
            "!cond",
            "true",
            "false",
            *"?([{",
        },
    ),
    ("a name", "ID", {"ID"}),
    ("a $name", "VARNAME", {"VARNAME"}),
    ("a number", "INTEGER", {"INTEGER"}),
)


def explain(token: Token, previous: Token, accepted: Iterable[str]) -> Diagnostic:
    """`accepted` names the terminals that could have followed `previous`."""
    if token.type == "INVALID":
        return explain_invalid(token)
    spellings = {name: text for text, name in terminal_names().items()}
    expected = {spellings.get(name, name) for name in accepted} - {"BROKEN"}
    *others, last = _phrases(expected)
    wanted = f"{', '.join(others)} or {last}" if others else last
    found = {
        END: "the end of the file",
        "CODE_BLOCK": "a code block",
        "QUOTED": "a string",
    }.get(token.type, f"'{token.text}'")
    span = span_of(token)
    notes = []
    is_cut = _is_cut_short(token, previous, expected)
    if is_cut:
        notes.append(Note(UNFINISHED, span_of(previous)))
    if ";" in expected and (is_cut or span_of(previous).line != span.line):
        notes.append(Note("a ';' may be missing after this", span_of(previous)))
    hint = _hint(token, previous, expected)
    message = f"expected {wanted}, found {found}"
    return Diagnostic(message, span, notes=tuple(notes), hint=hint)


def _is_cut_short(token: Token, previous: Token, expected: set[str]) -> bool:
    """TableGen lets a statement run on into the including file, where it then fails."""
    entered = token.source.included_at
    has_left = previous.source is not token.source and not (
        entered and entered.source is previous.source
    )
    ends_a_part = previous.text in (";", "}") and not (
        token.type == END or token.text in OUTER_KEYWORDS
    )
    is_included = previous.source.included_at is not None
    return has_left and is_included and not ("def" in expected or ends_a_part)


def _phrases(expected: set[str]) -> Iterator[str]:
    # After a value, the ways to go on with it are seldom what was meant.
    remaining = expected - _SUFFIXES if "#" in expected else set(expected)
    if "#" in expected and ":" in expected and ";" in expected:
        remaining.add("{")
    for phrase, sign, kinds in _PHRASES:
        if sign in remaining:
            remaining -= kinds
            yield phrase
    yield from (f"'{kind}'" for kind in sorted(remaining))


def _hint(token: Token, previous: Token, expected: set[str]) -> str | None:
    if token.type == "ID":
        keywords = expected & KEYWORDS | ({"include"} if "def" in expected else set())
        return did_you_mean(token.text, keywords)
    if token.type == "VARNAME" and "BANG" in expected:
        return f"a $name stands only in a dag, such as `(replace {token.text})`"
    if token.type == "INTEGER" and previous.text == ".":
        return 'TableGen has no floating-point numbers: write a string, such as "1.5"'
    if token.text == ";" and "def" in expected:
        return "remove this ';'"
    if token.text == "=" and previous.type == "ID" and expected == {"ID"}:
        return f"write `let {previous.text} = ...` to set a field"
    if token.text in OUTER_KEYWORDS and {"field", "}"} <= expected:
        return "the body before this needs its closing '}'"
    if token.text == "#" and "def" in expected:
        return (
            "the directives are #define, #ifdef, #ifndef, #else and #endif, "
            "each first on its line; 'include' takes no '#'"
        )
    if token.text in KEYWORDS and expected == {"ID"}:
        return f"'{token.text}' is a reserved word"
    return None
