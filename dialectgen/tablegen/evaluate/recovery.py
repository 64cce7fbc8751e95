"""Collects errors, and remembers what they left undefined so that its uses stay quiet."""

from itertools import pairwise

from dialectgen.diagnostics import DiagnosticError, Span
from dialectgen.tablegen import limits
from dialectgen.tablegen.evaluate.scopes import Names
from dialectgen.tablegen.syntax import tree
from dialectgen.tablegen.syntax.tree import Token
from dialectgen.tablegen.values.environment import CascadeError


class Recovery:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._reported: set[tuple[str, Span | None]] = set()
        self.failure_count = 0

    def report(self, failure: DiagnosticError | CascadeError) -> None:
        if isinstance(failure, limits.LimitError):
            raise failure
        self.failure_count += 1
        if isinstance(failure, CascadeError):
            return
        for found in failure.diagnostics:
            if (found.message, found.span) in self._reported:
                continue
            if len(self._reported) >= limits.ERROR_COUNT.most:
                raise limits.ERROR_COUNT.exceeded()
            self._reported.add((found.message, found.span))
            self._names.database.diagnostics.append(found)

    def abandon(self, statement: tree.Statement) -> None:
        """Notes every name that `statement` might have defined."""
        database, pending = self._names.database, [statement]
        while pending:
            match pending.pop():
                case tree.Broken(skipped=tokens):
                    self._abandon_text(tokens)
                case (
                    tree.Class(name=name)
                    | tree.Multiclass(name=name)
                    | tree.Deftype(name=name)
                ):
                    self._names.failed_classes.add(name.text)
                case tree.Def(name=written) | tree.Defm(name=written) if (
                    written and self._names.local(tree.first_token(written).text)
                ):
                    database.failed_prefixes.add("")
                case tree.Defvar(name=name) | tree.Def(name=Token(type="ID") as name):
                    database.failed_names.add(name.text)
                case tree.Def(name=written) | tree.Defm(name=written) if written:
                    database.failed_prefixes.add(_prefix(tree.first_token(written)))
                case tree.Defset(name=name, statements=inner):
                    database.failed_names.add(name.text)
                    pending += inner
                case tree.Foreach(name=name, body=body):
                    # A name may start with the loop's variable, and so with anything.
                    if any(t.text == name.text for t in _name_starts(body)):
                        database.failed_prefixes.add("")
                    pending += body.statements
                case tree.Let(body=body):
                    pending += body.statements
                case tree.If(then=then, otherwise=otherwise):
                    pending += then.statements + (
                        otherwise.statements if otherwise else []
                    )

    def _abandon_text(self, tokens: list[Token]) -> None:
        database = self._names.database
        # A statement that starts with a misspelt keyword could have defined anything.
        for index, (keyword, name) in enumerate(pairwise(tokens)):
            is_unclear = index == 0 and keyword.type in ("ID", "INVALID")
            if is_unclear or keyword.text in ("class", "multiclass", "deftype"):
                self._names.failed_classes.add(name.text)
            is_pasted = any(t.text == "#" for t in tokens[index + 2 : index + 3])
            if keyword.text == "defm" or (keyword.text == "def" and is_pasted):
                database.failed_prefixes.add(_prefix(name))
            elif is_unclear or keyword.text in ("def", "defvar"):
                database.failed_names.add(name.text)
            elif tokens[0].text == "defset" and name.text == "=":
                database.failed_names.add(keyword.text)


def _prefix(start: Token) -> str:
    return start.text.strip('"') if start.type in ("ID", "QUOTED") else ""


def _name_starts(body: tree.Block) -> list[Token]:
    tokens = pairwise(tree.tokens_of(body))
    return [name for keyword, name in tokens if keyword.text in ("def", "defm")]
