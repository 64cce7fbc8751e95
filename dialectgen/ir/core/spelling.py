"""Names and strings as LLVM's text spells them."""

import re

_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
# NUL would end the text early; surrogates stand for bytes that are not UTF-8.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\udc80-\udcff]")
_CONTROLS = [chr(code) for code in range(32) if chr(code) not in "\t\n"]


def unquoted_bytes(literal: str) -> bytes:
    """The bytes between the quotes of a token such as `c"a\\00"` or `@"a b"`."""
    body = literal[literal.index('"') + 1 : -1].encode(errors="surrogateescape")
    return _ESCAPE.sub(_escaped_byte, body)


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    return b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)])


def unquoted(literal: str) -> str:
    return unquoted_bytes(literal).decode(errors="surrogateescape")


def name_of(token: str) -> str:
    """The name in `%a` or `@"a b"`. llvmlite names every value, so `%5` becomes `.5`."""
    first = token[1:2]
    if first == '"':
        return unquoted(token)
    return f".{token[1:]}" if first.isdigit() else token[1:]


def with_safe_characters(text: str) -> str:
    """`text` with escapes for the control characters and stray bytes in its quoted names."""
    if text.isascii() and not any(each in text for each in _CONTROLS):
        return text  # On a large text, this is much faster than the search.
    return _UNSAFE.sub(lambda found: f"\\{ord(found[0]) & 0xFF:02X}", text)
