"""Puts a definition's text into Markdown, where it can make no link, image or HTML."""

import re
from collections.abc import Iterator
from textwrap import dedent

from dialectgen.diagnostics.render import printable
from dialectgen.model.descriptions import blocks

# GitHub draws some other languages, such as `mermaid`, instead of showing them.
_LANGUAGES = {"llvm", "python", "tablegen", "c", "cpp", "asm", "mlir"}
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})([^`]+)\1(?!`)")
_MARKUP = re.compile(r"[\\`*\[\]<>&#|~$]|(?<![^\W_])_|_(?![^\W_])")
_ADDRESS = re.compile(r"\w://|www\.|[\w.+-]@[\w.-]", re.IGNORECASE)
_RULE = re.compile(r"^(\s*)(?=[-=][-=\s]*$)", re.MULTILINE)
_STARRED_ITEM = re.compile(r"^(\s*)\* ", re.MULTILINE)


def code(text: object) -> str:
    """A code span on one line, which nothing in `text` can end."""
    inside = printable(" ".join(str(text).split()))
    ticks, padding = _ticks(inside, 1), " " * ("`" in inside or not inside)
    return f"{ticks}{padding}{inside}{padding}{ticks}"


def fenced(text: str, language: str) -> str:
    fence = _ticks(text, 3)
    language = language if language in _LANGUAGES else "text"
    return f"{fence}{language}\n{printable(text.expandtabs(4))}\n{fence}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def inline(text: str) -> str:
    """Keeps code spans, and escapes all other markup."""
    parts = _CODE_SPAN.split(printable(text.expandtabs(4)))
    # Text and code take turns.
    pieces = _split_at_addresses(parts[0])
    for span, after in zip(parts[2::3], parts[3::3], strict=True):
        pieces += (span, *_split_at_addresses(after))
    written = [_MARKUP.sub(r"\\\g<0>", each) for each in pieces[::2]]
    written[1:-1] = (each or " " for each in written[1:-1])  # Two spans must not touch.
    spans = [*map(code, pieces[1::2]), ""]
    return "".join(map("".join, zip(written, spans, strict=True)))


def _split_at_addresses(text: str) -> list[str]:
    """GitHub links an e-mail address even if it is escaped, but nothing in a code span."""
    pieces = [""]
    for word in re.split(r"""([\s<>()"`]+)""", text):
        if _ADDRESS.search(word):
            address = word.rstrip(".,;:!?'")
            pieces += (address, word[len(address) :])
        else:
            pieces[-1] += word
    return pieces


def cell(markdown: str) -> str:
    """A table ends a cell at a bar even within a code span."""
    return re.sub(r"(?<!\\)\|", r"\\|", " ".join(markdown.split("\n")))


def prose(description: str) -> str:
    """Also keeps paragraphs, lists and code blocks."""
    return "\n\n".join(_paragraphs(description))


def _paragraphs(description: str) -> Iterator[str]:
    for text, language in blocks(description):
        if language is not None:
            yield fenced(text, language)
            continue
        for paragraph in re.split(r"\n\s*\n", text.expandtabs(4).strip("\n")):
            if all(line.startswith("    ") for line in paragraph.split("\n")):
                yield fenced(dedent(paragraph), "text")
            elif paragraph.strip():
                listed = _STARRED_ITEM.sub(r"\1- ", paragraph.strip())
                yield _RULE.sub(r"\1\\", inline(listed))
