"""The edits for one op in one file."""

from typing import Self

from dialectgen.diagnostics import Span
from dialectgen.model.dialect import Op
from dialectgen.review.diff.changes import Breakage
from dialectgen.review.upgrade.calls import Mention, Use
from dialectgen.review.upgrade.constants import NeedsAuthorError
from dialectgen.review.upgrade.migration import Migration, Replacement, Rewritten


class Plan:
    """All of an op's calls in a file are upgraded, or none, so that none is left in doubt."""

    def __init__(self, op: Op, uses: list[Mention]) -> None:
        self._op, self._uses = op, uses
        self.edits: list[Replacement] = []
        self.breakages: list[Breakage] = []

    def refuse(self, reason: str) -> Self:
        in_code = [
            u for u in self._uses if u.use is not Use.DECLARATION and not u.in_check
        ]
        shown = in_code or [each for each in self._uses if each.in_check]
        self.edits = []
        self.breakages = [Breakage(each.name, self._op.name, reason) for each in shown]
        return self

    def follow(self, migration: Migration) -> None:
        calls: dict[str, list[Rewritten]] = {}
        failures = {}
        for use in sorted(self._uses, key=lambda each: each.use is Use.DECLARATION):
            try:
                self._rewrite(migration, use, calls)
            except NeedsAuthorError as failure:
                if use.in_check:
                    reason = f"in this CHECK line, {failure}"
                    self.breakages.append(Breakage(use.name, self._op.name, reason))
                elif use.use is not Use.DECLARATION or use.name.text in calls:
                    failures[use.name] = str(failure)
        if failures:
            self._give_up(failures)

    def _give_up(self, failures: dict[Span, str]) -> None:
        first = next(iter(failures))
        waiting = [
            each._replace(
                reason=f"{each.reason}, once line {first.line} is mended",
                is_mechanical=False,
            )
            for each in self.breakages
            if each.is_mechanical
        ]
        failed = [Breakage(span, self._op.name, why) for span, why in failures.items()]
        self.edits, self.breakages = [], [*failed, *waiting]

    def _rewrite(
        self, migration: Migration, use: Mention, calls: dict[str, list[Rewritten]]
    ) -> None:
        if migration.is_done(use):
            return
        new = migration.rewritten(use)
        if use.use is Use.CALL and not use.in_check:
            calls.setdefault(use.name.text, []).append(new)
        elif use.use is Use.DECLARATION and use.name.text in calls:
            first, *others = calls[use.name.text]
            if any(each.name != first.name for each in others):
                raise NeedsAuthorError("its calls now need several declarations")
            new = new._replace(name=first.name)
            if migration.old.callee.untyped and not migration.new.callee.untyped:
                new = new._replace(arguments=migration.declared_parameters(first))
        edits = [e for e in migration.replacements(use, new) if e.text != e.span.text]
        self.edits += edits
        if edits and use.use is not Use.DECLARATION and not use.in_check:
            reason = migration.summary(use)
            self.breakages.append(Breakage(use.name, self._op.name, reason, True))
