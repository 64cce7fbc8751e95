"""A pass's typed options."""

from __future__ import annotations

import re
from enum import Enum
from typing import Generic, Self, TypeVar, cast, overload

Setting = bool | int | str | Enum
_T = TypeVar("_T", bound=Setting)
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


def _spelling(name: str) -> str:
    return name.strip("_").replace("_", "-")


def _case_name(member: Enum) -> str:
    return _spelling(re.sub("(?<=[a-z0-9])(?=[A-Z])", "-", member.name)).lower()


class Option(Generic[_T]):
    """An option of a pass. Its default gives its type: bool, int, str or an Enum."""

    def __init__(self, default: _T, summary: str = "") -> None:
        if not isinstance(default, int | str | Enum):
            raise TypeError(f"an option is a bool, int, str or Enum, got {default!r}")
        self.default = default
        self.summary = summary

    def __set_name__(self, owner: type, name: str) -> None:
        self._attribute = name
        self.name = _spelling(name)
        """The name in a pipeline's text."""

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None) -> _T: ...
    def __get__(self, instance: object, owner: type | None = None) -> Self | _T:
        if instance is None:
            return self
        return cast(_T, vars(instance).get(self._attribute, self.default))

    def __set__(self, instance: object, value: _T) -> None:
        kind = type(self.default)
        if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
            raise TypeError(
                f"'{self._attribute}' must be {kind.__name__}, got {value!r}"
            )
        vars(instance)[self._attribute] = value


def parse_value(option: Option[_T], text: str | None) -> _T:
    """The value that `name=text`, or a bare `name`, gives. Raises ValueError."""
    default: object = option.default
    value: object = text
    if isinstance(default, bool):
        value = _TRUTH.get("true" if text is None else text.lower())
    elif text is not None and isinstance(default, Enum):
        cases = {
            _case_name(member).replace("-", ""): member for member in type(default)
        }
        value = cases.get(re.sub("[-_]", "", text).lower())
    elif text is not None and isinstance(default, int):
        value = _integer(text)
    if value is None:
        got = "nothing" if text is None else f"'{text}'"
        raise ValueError(f"'{option.name}' takes {placeholder(option)}, got {got}")
    return cast(_T, value)


def _integer(text: str) -> int | None:
    try:
        return int(text, 16 if "x" in text else 10)
    except ValueError:
        return None


def placeholder(option: Option[_T]) -> str:
    default: object = option.default
    if isinstance(default, Enum):
        return "|".join(map(_case_name, type(default)))
    if isinstance(default, bool):
        return "true|false"
    return "INTEGER" if isinstance(default, int) else "TEXT"


def default_text(option: Option[_T]) -> str:
    default: object = option.default
    if isinstance(default, Enum):
        return _case_name(default)
    return str(default).lower() if isinstance(default, bool) else str(default) or '""'
