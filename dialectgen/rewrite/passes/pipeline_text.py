"""Reading a pipeline such as `unroll{factor=2 peel},cse`."""

import re
from collections.abc import Iterable

from dialectgen.diagnostics import DiagnosticError, Source, Span
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.ir.llvm.pipelines import STEPS
from dialectgen.rewrite.passes.base import (
    PASS_NAME,
    Pass,
    declared,
    options_of,
    registry,
)
from dialectgen.rewrite.passes.options import parse_value

_PASS = re.compile(rf"\s*({PASS_NAME})\s*(\{{)?")
_OPTION = re.compile(r"""[\s,]*([\w-]+)(?:=(?:"([^"]*)"|([^\s,{}"]*)))?""")
_OPTIONS_END = re.compile(r"[\s,]*\}\s*")


def parse_pipeline(text: str) -> list[Pass]:
    """The registered passes that `text` names. Raises DiagnosticError."""
    return _Parser(text).passes() if text.strip() else []


class _Parser:
    def __init__(self, text: str) -> None:
        self._source = Source("<pipeline>", text)
        self._position = 0

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._source.text, self._position)
        if found:
            self._position = found.end()
        return found

    def _expected(self, what: str) -> DiagnosticError:
        end = min(self._position + 1, len(self._source.text))
        return error(f"expected {what}", Span(self._source, self._position, end))

    def passes(self) -> list[Pass]:
        passes = [self._pass()]
        while self._position < len(self._source.text):
            if not self._take(re.compile(",")):
                raise self._expected("',' before the next pass")
            passes.append(self._pass())
        return passes

    def _pass(self) -> Pass:
        found = self._take(_PASS)
        if not found:
            raise self._expected("the name of a pass")
        span = Span(self._source, *found.span(1))
        if found[1] in declared and found[1] not in registry:
            base = declared[found[1]].__name__
            hint = f"load a module that has a {base} marked with @register_pass"
            raise error(f"nothing implements the pass '{found[1]}'", span, hint=hint)
        if found[1] not in registry:
            raise error(f"unknown pass '{found[1]}'", span, hint=_pass_hint(found[1]))
        pass_class = registry[found[1]]
        return pass_class(**self._options(pass_class)) if found[2] else pass_class()

    def _options(self, pass_class: type[Pass]) -> dict[str, object]:
        known = {
            each.name: (name, each) for name, each in options_of(pass_class).items()
        }
        values: dict[str, object] = {}
        while not self._take(_OPTIONS_END):
            found = self._take(_OPTION)
            if not found:
                raise self._expected("an option or '}'")
            written = found[1].replace("_", "-")
            span = Span(self._source, found.start(1), found.end())
            if written not in known:
                hint = did_you_mean(written, known) or _listing("options", known)
                if values and found[0].startswith(",") and written in STEPS:
                    hint = "put a value with commas in double quotes"
                message = f"'{pass_class.name}' has no option '{written}'"
                raise error(message, span, hint=hint)
            name, option = known[written]
            if name in values:
                raise error(f"'{written}' is given twice", span)
            try:
                values[name] = parse_value(
                    option, found[3] if found[2] is None else found[2]
                )
            except ValueError as failure:
                raise error(str(failure), span) from None
        return values


def _pass_hint(name: str) -> str:
    if name in STEPS:
        return f"LLVM's pass of that name is llvm{{passes={name}}}"
    return did_you_mean(name, registry) or _listing("passes", registry)


def _listing(what: str, names: Iterable[str]) -> str:
    listed = ", ".join(sorted(names))
    return f"the {what} are {listed}" if listed else f"there are no {what}"
