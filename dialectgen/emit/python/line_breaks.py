"""Breaks long lines as `ruff format` would, so that a template writes each statement whole.

It knows only the forms that generated code has, and leaves any other line as it is.
"""

import re
from functools import lru_cache

WIDTH = 88
INDENT = "    "

# With `\n` in place of `^`, the search skips from line to line.
_DOCSTRING_OR_LONG_LINE = re.compile(
    rf'\n(?: *+"""(?s:.*?)"""$|(?=.{{{WIDTH + 1}}})(?P<indent> *)(?P<code>.+))',
    re.MULTILINE,
)
_STRING = re.compile(r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'""")
_BRACKET = re.compile(r"[][(){}]")
_DEFINITION = re.compile(r"((?:def|class) \w+\(_*\))(.*:(?: \.\.\.)?)")
_IMPORT = re.compile(r"(from [\w.]+ import )([\w, ]+)")
_STATEMENT = re.compile(
    r"((?:if|elif|case) (?=.*:$)|return |raise |\w[^=]* = |@)?(.*?)(:?)"
)
_KEY = re.compile(r"\w+=|_+: |\w+ := ")
_LAST_BRACKET = re.compile(r"(.*?)([\w)\]]?)([(\[{])(_+)([)\]}](?: as \w+)?)")
_ANY_OPERATOR = re.compile(r" [^ _,]+ ")
# From the loosest to the tightest.
_OPERATORS = [
    re.compile(f" ({each}) ")
    for each in (
        "if|else",
        "or",
        "and",
        "not in|is not|in|is|[=!<>]=|[<>]",
        r"\|",
        r"\^",
        "&",
        "<<|>>",
        "[-+]",
        r"\*|//|%",
    )
]


def break_lines(text: str) -> str:
    return _DOCSTRING_OR_LONG_LINE.sub(_broken, f"\n{text}")[1:]


def broken_call(call: str, suffix: str) -> str:
    return "\n".join(_lines("", "", call, suffix))


def _broken(found: re.Match[str]) -> str:
    if found["code"] is None:
        return found[0]
    return "\n".join(["", *_statement(found["indent"], found["code"])])


@lru_cache(maxsize=4096)
def _outermost(code: str) -> str:
    """`code` with `_` for each character of a string, or inside brackets."""
    if '"' in code or "'" in code:
        code = _STRING.sub(lambda string: "_" * len(string[0]), code)
    pieces, depth, start = [], 0, 0
    for bracket in _BRACKET.finditer(code):
        opens, at = bracket[0] in "([{", bracket.start()
        depth += 1 if opens else -1
        if depth == opens:
            inside = code[start:at] if opens else "_" * (at - start)
            pieces.append(inside + bracket[0])
            start = at + 1
    return "#" if depth else "".join(pieces) + code[start:]


@lru_cache(maxsize=4096)
def _statement(indent: str, code: str) -> list[str]:
    outermost = _outermost(code)
    if "#" in outermost or outermost.endswith(","):
        return [indent + code]
    if found := _DEFINITION.fullmatch(outermost):
        return _lines(indent, "", code[: found.end(1)], code[found.end(1) :])
    if found := _IMPORT.fullmatch(code):
        return _lines(indent, found[1], f"({found[2]},)", "")
    found = _STATEMENT.fullmatch(outermost)
    assert found is not None
    start, end = found.span(2)
    prefix, value, suffix = code[:start], code[start:end], code[end:]
    operands = _operands(value)
    if not prefix and (operands[1:] or suffix):
        return [indent + code]
    if operands[1:]:
        return _chain_statement(indent, prefix, value, suffix)
    if prefix and not _bracket(value) and len(indent + INDENT + value) <= WIDTH:
        value = f"({value})"
    return _lines(indent, prefix, value, suffix)


def _chain_statement(indent: str, prefix: str, value: str, suffix: str) -> list[str]:
    """Outside brackets, a line can only break inside some."""
    if len(_operands(value)) == 2:
        last = value
        while (operands := _operands(last))[1:]:
            last = operands[-1][1]
        if _bracket(last):
            lines = _lines(indent, prefix + value.removesuffix(last), last, suffix)
            if len(lines[0]) <= WIDTH:
                return lines
        if _bracket(last) or value.startswith(("(", "not (")):
            # Here ruff would rather break whichever inner bracket it can.
            suffix += "  # fmt: skip"
    return _lines(indent, prefix, f"({value})", suffix)


def _operands(code: str) -> list[tuple[str, str]]:
    """The operands of the loosest operator, each after the operator before it."""
    outermost = _outermost(code)
    for operator in _OPERATORS if _ANY_OPERATOR.search(outermost) else ():
        if found := list(operator.finditer(outermost)):
            starts = [("", 0), *((f"{each[1]} ", each.end()) for each in found)]
            ends = [*(each.start() for each in found), len(code)]
            return [(o, code[a:b]) for (o, a), b in zip(starts, ends, strict=True)]
    return [("", code)]


def _bracket(code: str) -> re.Match[str] | None:
    """The bracket that ends `code`, if it may be broken."""
    found = _LAST_BRACKET.fullmatch(_outermost(code))
    return None if found and found[2] and found[3] == "[" else found


def _lines(indent: str, prefix: str, code: str, suffix: str) -> list[str]:
    line = indent + prefix + code + suffix
    if len(line) <= WIDTH:
        return [line]
    if key := _KEY.match(_outermost(code)):
        prefix, code = prefix + code[: key.end()], code[key.end() :]
    if (operands := _operands(code))[1:]:
        operands[0] = prefix, operands[0][1]
        ends = [*[""] * len(operands[1:]), suffix]
        pairs = zip(operands, ends, strict=True)
        return [each for part, end in pairs for each in _lines(indent, *part, end)]
    if not (found := _bracket(code)):
        return [line]
    start, end = found.span(4)
    inside = _inside(indent + INDENT, code[start:end], found[2] or found[3])
    return [indent + prefix + code[:start], *inside, indent + code[end:] + suffix]


def _inside(indent: str, code: str, before: str) -> list[str]:
    """`before` is the bracket, or the end of what is called."""
    commas = [each.start() for each in re.finditer(",", _outermost(code))]
    if before not in "([{" and len(indent + code) <= WIDTH:
        return [indent + code]
    if before == "(" and not commas:
        return _lines(indent, "", code, "")
    spans = zip([-1, *commas], [*commas, len(code)], strict=True)
    items = filter(None, (code[start + 1 : end].strip() for start, end in spans))
    # Formatters keep one item a line if the last has a comma.
    return [line for item in items for line in _lines(indent, "", item, ",")]
