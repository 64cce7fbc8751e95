"""The base classes of passes and pipelines, and the registry that names them."""

from __future__ import annotations

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, TypeVar
from weakref import WeakValueDictionary

from llvmlite import ir

from dialectgen.diagnostics import Diagnostic, Severity
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.rewrite.errors import diagnostic_at
from dialectgen.rewrite.passes.options import Option, Setting

PASS_NAME = r"\w[\w.-]*"
declared: WeakValueDictionary[str, type[Pass]] = WeakValueDictionary()
"""Every class that names a pass, including the base classes that nothing implements yet."""


class Pass(ABC):
    """A named change to a module. Its `Option` members are its keyword arguments."""

    name: ClassVar[str] = ""
    summary: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            declared[cls.name] = cls

    def __init__(self, **options: object) -> None:
        known = options_of(type(self))
        for name, value in options.items():
            if name not in known:
                hint = did_you_mean(name, known)
                problem = f"{type(self).__name__} has no option '{name}'"
                raise TypeError(f"{problem}; {hint}" if hint else problem)
            setattr(self, name, value)

    @abstractmethod
    def run(self, module: ir.Module) -> None:
        """Changes `module` in place. Reports bad input with `raise error_at(...)`."""

    def warn(self, value: ir.Value, message: str, *, hint: str | None = None) -> None:
        """Reports a warning about an instruction, a block or a function."""
        warning = diagnostic_at(value, message, severity=Severity.WARNING, hint=hint)
        warnings_of(self).append(warning)

    def note(self, value: ir.Value, message: str) -> None:
        """Reports something that the user asked to be told, such as a decision."""
        warnings_of(self).append(diagnostic_at(value, message, severity=Severity.NOTE))


class Pipeline(Pass):
    """A name for several passes. A pass manager runs, verifies and times each apart."""

    @abstractmethod
    def passes(self) -> Iterable[Pass]:
        """The passes, in order."""

    def run(self, module: ir.Module) -> None:
        for each in self.passes():
            each.run(module)
            warnings_of(self).extend(warnings_of(each))
            warnings_of(each).clear()


def warnings_of(pass_: Pass) -> list[Diagnostic]:
    """What the pass has warned of that nobody has collected."""
    found: list[Diagnostic] = vars(pass_).setdefault("_warnings", [])
    return found


def options_of(pass_class: type[Pass]) -> dict[str, Option[Setting]]:
    """The options by their Python names, a base class's first."""
    members = {
        k: v for cls in reversed(pass_class.__mro__) for k, v in vars(cls).items()
    }
    return {name: each for name, each in members.items() if isinstance(each, Option)}


_PassClass = TypeVar("_PassClass", bound=type[Pass])
registry: dict[str, type[Pass]] = {}


def register_pass(pass_class: _PassClass) -> _PassClass:
    """Lets pipelines name a pass. It replaces any earlier pass of that name."""
    if not isinstance(pass_class, type) or not issubclass(pass_class, Pass):
        raise TypeError(f"expected a subclass of Pass, got {pass_class!r}")
    if not re.fullmatch(PASS_NAME, pass_class.name):
        problem = "needs a `name` of letters, digits, dots and hyphens"
        raise TypeError(f"{pass_class.__name__} {problem}, got {pass_class.name!r}")
    if inspect.isabstract(pass_class):
        missing = ", ".join(sorted(pass_class.__abstractmethods__))
        raise TypeError(f"{pass_class.__name__} must define {missing}")
    registry[pass_class.name] = pass_class
    return pass_class
