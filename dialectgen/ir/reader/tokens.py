"""A cursor over one line of LLVM's own print, which is known to be valid."""

import re
from collections.abc import Container, Iterable

_TOKEN = re.compile(r'[%@!$c]?"[^"]*"|[-+\w.$%@!#\\]+|\S')
_NO_SPACE_BEFORE = frozenset(("(", ")", ",", ":", "="))
_NO_SPACE_AFTER = frozenset(("(", "=", ""))

MOST_NESTING = 100


class UnreadableError(Exception):
    """LLVM printed something that the reader cannot hold."""


class Cursor:
    def __init__(self) -> None:
        # The rest of the line, last token first, on top of one "" for its end. So
        # `tokens[-1]` looks ahead and `tokens.pop()` advances, both at C speed.
        self.tokens: list[str] = [""]
        self._depth = 0

    def start(self, line: str) -> None:
        self.tokens = _TOKEN.findall(line)
        self.tokens.append("")
        self.tokens.reverse()

    def finish(self) -> None:
        """Makes sure that nothing but a comment was passed over."""
        if self.tokens[-1] not in ("", ";"):
            raise UnreadableError(f"'{self.tokens[-1]}' is not supported here")

    def accept(self, token: str) -> bool:
        if self.tokens[-1] == token:
            self.tokens.pop()
            return True
        return False

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if (found := self.tokens.pop()) != token:
                raise UnreadableError(
                    f"'{found}' is not supported in place of '{token}'"
                )

    def one_of(self, words: Container[str]) -> str:
        """The next token if it is one of `words`, or else ""."""
        return self.tokens.pop() if self.tokens[-1] in words else ""

    def run_of(self, words: Container[str]) -> list[str]:
        tokens, run = self.tokens, []
        while tokens[-1] in words:
            run.append(tokens.pop())
        return run

    def more(self) -> bool:
        """Passes a comma, unless it is the one before the attached metadata."""
        tokens = self.tokens
        if tokens[-1] == "," and tokens[-2][0] != "!":
            tokens.pop()
            return True
        return False

    def before(self, closer: str) -> bool:
        """Whether a list has another item. Passes the comma, or else the closing bracket."""
        tokens = self.tokens
        if tokens[-1] == ",":
            tokens.pop()
        elif tokens[-1] == closer:
            tokens.pop()
            return False
        return True

    def option(self, keyword: str) -> str | None:
        """The `x` of `keyword(x)`, if that comes next."""
        if not self.accept(keyword):
            return None
        self.expect("(")
        value = self.tokens.pop()
        self.expect(")")
        return value

    def descend(self) -> None:
        # Printing and comparing recurse as deeply as reading does.
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise UnreadableError(
                f"a type or constant is nested deeper than the limit of {MOST_NESTING}"
            )

    def ascend(self) -> None:
        self._depth -= 1


def joined(tokens: Iterable[str]) -> str:
    """The tokens with the spacing that LLVM gives them."""
    pieces, previous = [], ""
    for token in tokens:
        tight = token in _NO_SPACE_BEFORE and previous != ","
        pieces.append(token if tight or previous in _NO_SPACE_AFTER else f" {token}")
        previous = token
    return "".join(pieces)
