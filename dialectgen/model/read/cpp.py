"""Translates the simple C++ that predicates written for llvm-dialects hold.

It is read as text against a short list of forms, and never run.
"""

import re
from collections.abc import Callable, Mapping

from dialectgen.model.constraints.formulas import (
    TRUE,
    Compare,
    Equal,
    Formula,
    Not,
    OfFamily,
    all_of,
)
from dialectgen.model.constraints.terms import (
    ARRAY,
    INTEGER,
    POINTER,
    VECTOR,
    Shape,
    Term,
    integer,
    keyword_type,
    pointer,
    struct,
    vector,
)

_LONGEST_TRANSLATED = 400
_KEYWORDS = {
    "BFloat": "bfloat",
    "Double": "double",
    "FP128": "fp128",
    "Float": "float",
    "Half": "half",
    "Metadata": "metadata",
    "PPC_FP128": "ppc_fp128",
    "Token": "token",
    "Void": "void",
    "X86_AMX": "x86_amx",
    "X86_FP80": "x86_fp80",
}
_FAMILIES = {"Array": ARRAY, "Integer": INTEGER, "Pointer": POINTER, "Vector": VECTOR}
_NOISE = re.compile(r"\s+|(::)?\bllvm::|\$_context\s*,?")


class UntranslatableError(Exception):
    """The C++ is not of a form that we know."""


class CppTranslator:
    """`arguments` are the predicate's, by name. `member` finds an enum member's value."""

    def __init__(
        self,
        arguments: Mapping[str, Term],
        member: Callable[[str, str], int | None],
        fresh: Callable[[], Term],
    ) -> None:
        self._arguments = arguments
        self._member = member
        self._fresh = fresh

    def expression(self, cpp: str) -> Term:
        return self._term(_compact(cpp))

    def condition(self, cpp: str) -> Formula:
        return all_of(map(self._test, _compact(cpp).split("&&")))

    def _term(self, text: str) -> Term:
        if text[:1] == "$" and text[1:] in self._arguments:
            return self._arguments[text[1:]]
        if text in ("true", "false"):
            return int(text == "true")
        if found := re.fullmatch(r"(-?(?:0[xX][0-9a-fA-F]+|[1-9]\d*|0))[uUlL]*", text):
            return int(found[1], 0)
        if found := re.fullmatch(r"(\w+::\w+)\((.*)\)", text):
            arguments = _split(found[2].replace("{", "").replace("}", ""))
            return self._type(found[1], [self._term(each) for each in arguments])
        if found := re.fullmatch(r"(?:\w*::)*(\w+)::(\w+)", text):
            value = self._member(found[1], found[2])
            if value is not None:
                return value
        raise UntranslatableError

    def _type(self, function: str, arguments: list[Term]) -> Term:
        match function, arguments:
            case "IntegerType::get" | "Type::getIntNTy", [width]:
                return integer(width)
            case "PointerType::get", [address_space]:
                return pointer(address_space)
            case "PointerType::getUnqual", []:
                return pointer()
            case "FixedVectorType::get", [element, count]:
                return vector(element, count)
            case "ScalableVectorType::get", [element, count]:
                return vector(element, count, 1)
            case "ArrayType::get", [element, count]:
                return Shape(ARRAY, (element, count))
            case "StructType::get", _ if not any(isinstance(a, int) for a in arguments):
                return struct(*arguments)
            case _, [] if found := re.fullmatch(r"Type::getInt(\d+)Ty", function):
                return integer(int(found[1]))
            case _, [] if found := re.fullmatch(r"Type::get(\w+)Ty", function):
                if found[1] in _KEYWORDS:
                    return keyword_type(_KEYWORDS[found[1]])
        raise UntranslatableError

    def _test(self, text: str) -> Formula:
        if text == "true":
            return TRUE
        if found := re.fullmatch(r"(\$\w+)->is(\w+)Ty\((.*)\)", text):
            return self._type_test(self._term(found[1]), found[2], found[3])
        if found := re.fullmatch(r"isa<(\w+)Type>\((\$\w+)\)", text):
            return self._type_test(self._term(found[2]), found[1], "")
        if found := re.fullmatch(r"([^<>=!]+)(==|!=|<=|>=|<|>)([^<>=!]+)", text):
            left, relation, right = self._term(found[1]), found[2], self._term(found[3])
            if relation in ("==", "!="):
                return (
                    Equal(left, right) if relation == "==" else Not(Equal(left, right))
                )
            return Compare(relation, left, right)
        raise UntranslatableError

    def _type_test(self, subject: Term, family: str, argument: str) -> Formula:
        if argument:
            if family != "Integer":
                raise UntranslatableError
            return Equal(subject, integer(self._term(argument)))
        if family in _KEYWORDS:
            return Equal(subject, keyword_type(_KEYWORDS[family]))
        if family in _FAMILIES:
            return OfFamily(subject, _FAMILIES[family])
        if family in ("FixedVector", "ScalableVector"):
            scalable = int(family == "ScalableVector")
            return Equal(subject, vector(self._fresh(), self._fresh(), scalable))
        if family == "FloatingPoint":
            return OfFamily(subject, "float")
        raise UntranslatableError


def _compact(cpp: str) -> str:
    if len(cpp) > _LONGEST_TRANSLATED:
        raise UntranslatableError
    return _NOISE.sub("", cpp)


def _split(arguments: str) -> list[str]:
    """Splits at the commas that no parentheses enclose."""
    pieces, depth = [""], 0
    for character in arguments:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            pieces.append("")
        else:
            pieces[-1] += character
    return [piece for piece in pieces if piece]
