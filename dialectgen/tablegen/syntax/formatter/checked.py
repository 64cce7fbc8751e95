"""The entry point, and its proof that only white space has changed."""

import re
from json import detect_encoding

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Source
from dialectgen.diagnostics.decoding import plain_text
from dialectgen.diagnostics.messages import error
from dialectgen.tablegen.files import check_size
from dialectgen.tablegen.loader import room_to_work
from dialectgen.tablegen.syntax.formatter.printing import printed
from dialectgen.tablegen.syntax.formatter.statements import line_starts
from dialectgen.tablegen.syntax.formatter.words import Piece, pieces_of, words_of
from dialectgen.tablegen.syntax.single_file import SingleFile, scan
from dialectgen.tablegen.syntax.tree import Broken, Token

_LINE_END = re.compile(r"\r\n|\r|\n")
_ROUNDS = 5


def format_bytes(path: str, data: bytes) -> bytes:
    """As `format_text`, in the encoding that the file has."""
    check_size(path, data)
    # These forms of the codecs pass a byte-order mark through, as a character.
    encoding = detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data.startswith(b"\xff") else "-be"
    errors = "surrogateescape" if encoding == "utf-8" else "strict"
    try:
        return format_text(path, data.decode(encoding, errors)).encode(encoding, errors)
    except UnicodeError:
        raise error(f"{path} is not valid {encoding}") from None


def format_text(path: str, text: str) -> str:
    """Keeps a byte-order mark and the kind of line end. Raises if `text` does not parse."""
    with room_to_work():
        original, every_branch = _parsed(Source(path, plain_text(text)))
        old, file = list(pieces_of(original)), original
        # A comment that has moved to the end of a line can call for another layout.
        for _ in range(_ROUNDS):
            words = words_of(file)
            result = printed(words, line_starts(words))
            if result == file.source.text:
                break
            file = scan(Source(path, result), every_branch=every_branch)
            _require_same(original, file)
        if every_branch and original.directives and file is not original:
            # Text that is turned off is searched for directives by other rules.
            before, after = (
                scan(f.source, every_branch=False) for f in (original, file)
            )
            if _texts(before.tokens) != _texts(after.tokens):
                raise _refusal(original.directives[0].source)
        mark = "\ufeff" * text.startswith("\ufeff")
        return mark + _with_line_ends(file, old, _LINE_END.findall(text) or ["\n"])


def _parsed(source: Source) -> tuple[SingleFile, bool]:
    """With every branch, if they parse in a row. Otherwise text that is off stays as it is."""
    for every_branch in (True, False):
        file = scan(source, every_branch=every_branch)
        errors = _errors(file.statements())
        if not errors:
            return file, every_branch
    raise DiagnosticError(*errors)


def _errors(statements: object) -> list[Diagnostic]:
    found, pending = [], [statements]
    while pending:
        node = pending.pop()
        if isinstance(node, Broken):
            found.append(node.diagnostic)
        elif isinstance(node, tuple | list):
            pending += node[::-1]
    return list(dict.fromkeys(found))


def _texts(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens]


def _require_same(old: SingleFile, new: SingleFile) -> None:
    if new.fatal or _ink(old) != _ink(new):
        raise _refusal(old.source)


def _ink(file: SingleFile) -> list[tuple[str, str]]:
    return [
        (
            piece.kind,
            piece.text.rstrip(" \t") if piece.kind == "directive" else piece.text,
        )
        for piece in pieces_of(file)
    ]


def _refusal(source: Source) -> DiagnosticError:
    return error(
        "formatting would change more than white space, so this file is left alone",
        source.line_span(1),
    )


def _with_line_ends(file: SingleFile, old: list[Piece], ends: list[str]) -> str:
    """Lines end as the first did, except inside a code block or a comment."""
    *lines, _ = file.source.text.split("\n")
    chosen = [ends[0]] * len(lines)
    if len(set(ends)) > 1:
        for before, after in zip(old, pieces_of(file), strict=True):
            source, target = before.span.line - 1, after.span.line - 1
            count = after.span.text.count("\n")
            chosen[target : target + count] = ends[source : source + count]
    return "".join(line + end for line, end in zip(lines, chosen, strict=True))
