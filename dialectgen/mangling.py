"""How types are spelt in the names of callees, and how wide the floating-point ones are.

The generator and the runtime both need this, and neither may import the other.
"""

import re
from collections.abc import Sequence
from enum import Enum

FLOAT_WIDTHS = {
    "half": 16,
    "bfloat": 16,
    "float": 32,
    "double": 64,
    "x86_fp80": 80,
    "fp128": 128,
    "ppc_fp128": 128,
}
_KEYWORDS = {
    "half": "f16",
    "bfloat": "bf16",
    "float": "f32",
    "double": "f64",
    "x86_fp80": "f80",
    "fp128": "f128",
    "ppc_fp128": "ppcf128",
    "x86_amx": "x86amx",
    "void": "isVoid",
    "metadata": "Metadata",
}
_PLAIN_SUFFIXES = rf"(\.((nx)?v\d+|a\d+)*([ip]\d+|{'|'.join(_KEYWORDS.values())}))+"


class Suffix(Enum):
    """What follows the base name in the name of an op's callee."""

    NONE = "nothing"
    RESULT = "two underscores and the result's type"
    TYPES = "a dot and a type for each overloaded result or operand"

    def after(self, name: str, types: Sequence[str]) -> str:
        return ("__" if self is Suffix.RESULT else ".").join((name, *types))


def spell(family: str, *parts: object) -> str:
    """A type, from its parts, of which the types are spelt already.

    Raises ValueError for `token` and `label`, which have no spelling.
    """
    match family, [str(each) for each in parts]:
        case "integer" | "pointer", [number]:
            return family[0] + number
        case "vector", [element, count, scalable]:
            return f"{'nx' * int(scalable)}v{count}{element}"
        case "array", [element, count]:
            return f"a{count}{element}"
        case "struct", members:
            return f"sl_{''.join(members)}s"
        case "named struct", [name]:
            return f"s_{name}s"
        case "function", types:
            return f"f_{''.join(types)}f"
        case "target", name_and_parameters:
            return f"t{'_'.join(name_and_parameters)}t"
    if family not in _KEYWORDS:
        raise ValueError(f"{family} cannot be part of a name")
    return _KEYWORDS[family]


def are_plain_suffixes(text: str) -> bool:
    """Whether `text` is `.type.type...`, with no struct or target type among them."""
    return bool(re.fullmatch(_PLAIN_SUFFIXES, text))
