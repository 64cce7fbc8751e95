"""What must be done to the text of one op's calls, declarations and CHECK lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

from dialectgen.diagnostics import Span
from dialectgen.emit.markdown.escaping import code
from dialectgen.mangling import Suffix
from dialectgen.model.constraints.terms import llvm_text
from dialectgen.model.dialect import Op, Operand
from dialectgen.review.diff.matching import is_reordered, match_operands
from dialectgen.review.diff.pairing import Pairing
from dialectgen.review.upgrade.calls import Mention, Use, mangled, result_type, type_of
from dialectgen.review.upgrade.constants import (
    NeedsAuthorError,
    converted,
    default_text,
    is_recoded,
)

_SOME_OPERANDS = re.compile(r"\(\s*(?!\{\{\.\*\}\})\S|\}\}.*(?:%|\[\[|\bi\d+\s)")
_CONTINUATION = re.compile(r"\s*;[^\n]*?-SAME:")


class Replacement(NamedTuple):
    span: Span
    text: str


class Rewritten(NamedTuple):
    """The new parts of a mention."""

    name: str
    arguments: list[str]


class Migration:
    """Its methods raise NeedsAuthorError where they would have to guess."""

    def __init__(self, old: Op, new: Op, pairing: Pairing) -> None:
        self.old, self.new = old, new
        self._operands = pairing.operands(old, new)
        self._told = pairing.told(old)
        places = {b.name: old.operands.index(a) for a, b in self._operands.pairs}
        self._sources = [places.get(each.name) for each in new.fixed_operands]
        self._keeps_order = self._sources == list(range(len(old.fixed_operands)))
        self._recodes = any(starmap(is_recoded, self._operands.pairs))
        results = match_operands(old.results, new.results).pairs
        self._moves_results = is_reordered(results, new.results)
        self._keeps_suffix = _suffix_parts(old) == [
            each if isinstance(each, str) else self._sources[each]
            for each in _suffix_parts(new)
        ]
        self._keeps_style = _style(old) == _style(new)

    @property
    def is_idle(self) -> bool:
        kept = (self._keeps_suffix, self._keeps_order, self._keeps_style)
        changed = (self.old.name != self.new.name, self._recodes, self._moves_results)
        return all(kept) and not any(changed)

    @property
    def is_evident(self) -> bool:
        """Whether the number of a call's operands tells which version it is for."""
        counts = {len(op.operands) for op in (self.old, self.new)}
        return len(counts) > 1 and not (
            _has_varargs(self.old) or _has_varargs(self.new)
        )

    def is_done(self, mention: Mention) -> bool:
        has_new_count = len(mention.arguments) == len(self.new.operands)
        is_call = mention.use is not Use.DECLARATION or not self.old.callee.untyped
        return (
            self.is_evident
            and has_new_count
            and is_call
            and self.old.name == self.new.name
        )

    def summary(self, mention: Mention) -> str:
        """What an upgrade does to a call."""
        return ", ".join(self._steps(mention))

    def _steps(self, mention: Mention) -> Iterator[str]:
        name = self.rewritten(mention).name
        if name != mention.name.text:
            yield f"becomes {code(name)}"
        kept = [each for each in self._sources if each is not None]
        if kept != sorted(kept):
            yield "operands reordered"
        for operand in self._operands.added:
            yield f"gains {code(operand.python_name)}"
        for a, b in self._operands.pairs:
            for before in mention.arguments[self.old.operands.index(a) :][:1]:
                after = converted(before.text, a, b, in_check=mention.in_check)
                if after != before.text:
                    yield f"{code(b.python_name)} becomes {code(after)}"
        if not self._keeps_style:
            yield "its callee has another type"

    def rewritten(self, mention: Mention) -> Rewritten:
        if mention.use is Use.DEFINITION and not mention.in_check:
            raise NeedsAuthorError("the file defines the op's function")
        if self._moves_results:
            raise NeedsAuthorError("its results are in another order")
        texts = [each.text for each in mention.arguments]
        if mention.use is Use.DECLARATION:
            texts = self._parameters(texts)
        elif mention.parentheses and (self._recodes or not self._keeps_order):
            texts = self._arguments(texts, mention.in_check)
        elif not (self._keeps_order or self._only_names(mention)):
            raise NeedsAuthorError("the operands changed, and are not all written here")
        elif self._recodes and not self._only_names(mention):
            raise NeedsAuthorError("constants changed, and are not all written here")
        return Rewritten(self._name(mention, texts), texts)

    @staticmethod
    def _only_names(mention: Mention) -> bool:
        """False for a directive that has some operands, or leaves them to the next."""
        source, end = mention.name.source, mention.name.end
        rest = source.text[end : source.line_span(mention.name.line).end]
        is_continued = _CONTINUATION.match(source.text, end + len(rest))
        return not mention.in_check or not (
            _SOME_OPERANDS.search(rest) or (is_continued and ")" not in rest)
        )

    def replacements(self, mention: Mention, new: Rewritten) -> Iterator[Replacement]:
        yield Replacement(mention.name, new.name)
        if mention.parentheses:
            yield Replacement(mention.parentheses, _listed(mention, new.arguments))
        changes_type = not (self._keeps_style and self._keeps_order) or self._recodes
        is_written = mention.signature.text or mention.result_text.endswith(" ")
        if mention.use is Use.CALL and changes_type and is_written:
            yield Replacement(
                mention.signature, self._signature(mention, new.arguments)
            )

    def declared_parameters(self, call: Rewritten) -> list[str]:
        """For a `(...)` declaration that now needs them."""
        fixed = call.arguments[: len(self.new.fixed_operands)]
        return [*map(_known_type, fixed), *["..."] * _has_varargs(self.new)]

    def _arguments(self, texts: Sequence[str], in_check: bool) -> list[str]:
        count = len(self.old.fixed_operands)
        self._require_certainty()
        if in_check and list(texts) in (["{{.*}}"], ["{{.+}}"]):
            return list(texts)
        if len(texts) < count or (len(texts) > count and not _has_varargs(self.old)):
            raise NeedsAuthorError(
                f"{len(texts)} operands are written, where it had {count}"
            )
        if in_check and not self._keeps_order and _uses_own_capture(texts):
            raise NeedsAuthorError("an operand uses a variable that another defines")
        arguments = [
            default_text(b)
            if at is None
            else converted(texts[at], self.old.operands[at], b, in_check=in_check)
            for b, at in zip(self.new.fixed_operands, self._sources, strict=True)
        ]
        return [*arguments, *texts[count:]]

    def _require_certainty(self) -> None:
        guesses = [
            f"{code(a.name)} became {code(b.name)}"
            for a, b in self._operands.pairs
            if a.name != b.name and a.name not in self._told
        ]
        if guesses and not self._keeps_order:
            raise NeedsAuthorError(f"it is only a guess that {' and '.join(guesses)}")
        for operand in self._operands.removed:
            if operand in self.old.fixed_operands:
                raise NeedsAuthorError(f"the operand {code(operand.name)} is gone")
        if any(
            at is not None and at >= len(self.old.fixed_operands)
            for at in self._sources
        ):
            raise NeedsAuthorError("its varargs became one operand")

    def _parameters(self, texts: list[str]) -> list[str]:
        if self.new.callee.untyped:
            return ["..."]
        if len(texts) != len(self.old.operands) or self.old.callee.untyped:
            return texts
        self._require_certainty()
        fixed = zip(self.new.fixed_operands, self._sources, strict=True)
        parameters = [self._parameter(b, at, texts) for b, at in fixed]
        return [*parameters, *["..."] * _has_varargs(self.new)]

    def _parameter(self, new: Operand, at: int | None, texts: list[str]) -> str:
        if at is None:
            text = default_text(new)
            return type_of(text) or text[: text.index("]") + 1]
        before, after = self.old.operands[at].attribute, new.attribute
        if before and after:
            types = (llvm_text(each.ir_type()) for each in (before, after))
            return texts[at].replace(next(types), next(types), 1)
        return texts[at]

    def _name(self, mention: Mention, arguments: Sequence[str]) -> str:
        suffix = mention.name.text[len(self.old.name) :]
        is_open = mention.in_check and not suffix and not mention.parentheses
        is_wild = mention.name.source.text.startswith(("{{", "[["), mention.name.end)
        if self._keeps_suffix:
            return self.new.name + suffix
        if is_open or is_wild:
            return self.new.name
        if mention.use is Use.DECLARATION and not mention.in_check:
            return mention.name.text  # It takes the name that its calls get.
        types = [
            mangled(_known_type(arguments[each]))
            if isinstance(each, int) and each < len(arguments)
            else mangled(self._result_type(mention, each))
            for each in _suffix_parts(self.new)
            if each != "__"
        ]
        style = Suffix.RESULT if self.new.callee.result_suffix else Suffix.TYPES
        return style.after(self.new.name, types)

    def _result_type(self, mention: Mention, part: int | str) -> str:
        found = result_type(mention.result_text)
        if found is None or len(self.new.results) > 1 or isinstance(part, int):
            raise NeedsAuthorError("its name must now spell a type that is not plain")
        return found

    def _signature(self, mention: Mention, arguments: list[str]) -> str:
        if self.new.callee.untyped:
            return "(...) "
        if not _has_varargs(self.new):
            return ""
        types = self.declared_parameters(Rewritten("", arguments))
        return f"({', '.join(types)}) "


def _style(op: Op) -> tuple[bool, bool]:
    return op.callee.untyped, not op.callee.untyped and _has_varargs(op)


def _has_varargs(op: Op) -> bool:
    return len(op.fixed_operands) < len(op.operands)


def _suffix_parts(op: Op) -> list[int | str]:
    """An operand's position, or a word for a result."""
    if op.callee.result_suffix:
        return ["__", "result"]
    places: dict[str, int | str] = {o.name: n for n, o in enumerate(op.operands)}
    places |= {each.name: f"result {n}" for n, each in enumerate(op.results)}
    return [places[name] for name in op.callee.overloads]


def _known_type(argument: str) -> str:
    if (found := type_of(argument)) is None:
        raise NeedsAuthorError(
            f"the type of {code(argument)} is needed, and is not plain"
        )
    return found


def _uses_own_capture(texts: Sequence[str]) -> bool:
    line = " ".join(texts)
    return any(f"[[{name}]]" in line for name in re.findall(r"\[\[(\w+):", line))


def _listed(mention: Mention, arguments: Sequence[str]) -> str:
    """Keeps the line breaks and comments that stood between the old arguments."""
    inside, old = mention.parentheses, mention.arguments
    assert inside is not None
    starts = [*(each.start for each in old), inside.end]
    ends = [inside.start, *(each.end for each in old)]
    first, *gaps = (inside.source.text[a:b] for a, b in zip(ends, starts, strict=True))
    last = gaps.pop() if gaps else ""
    between = max(len(arguments) - 1, 0)
    spare = "".join(gap.replace(",", "", 1) for gap in gaps[between:] if "\n" in gap)
    gaps = [*gaps, *[", "] * between][:between]
    joined = "".join(map("".join, zip(arguments, [*gaps, ""], strict=False)))
    return first + joined + spare + last
