"""Constraints in words, for messages and documentation."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, lru_cache

from dialectgen.model.constraints.formulas import (
    FALSE,
    TRUE,
    All,
    AnyOf,
    Applied,
    Compare,
    Cond,
    Equal,
    Foreign,
    Formula,
    Not,
    OfFamily,
    Predicate,
    applications,
    conjuncts,
    substitute_in,
    variables_in,
)
from dialectgen.model.constraints.plans import Clause
from dialectgen.model.constraints.terms import (
    ARRAY,
    INTEGER,
    POINTER,
    VECTOR,
    Computed,
    Head,
    Part,
    Shape,
    Sort,
    Term,
    Var,
    is_constant,
    llvm_text,
)
from dialectgen.model.dialect import Operand, Role

# An aside, such as "($count)" or a closing "of $element", says nothing without its value.
_PARAMETER = re.compile(
    r" \(\$(?P<aside>\w+)\)| of \$(?P<last>\w+)(?=$|[,;.)])"
    r"|\$(?P<brace>\{)?(?P<name>\w+)(?(brace)\})"
)
_LONGEST_EXPANSION = 160
_RELATIONS = {"<": "less than", "<=": "at most", ">": "more than", ">=": "at least"}
_FAMILIES = {
    "fixed vector": "a fixed vector",
    "scalable vector": "a scalable vector",
    "float": "a floating-point type",
    "number": "an integer or floating-point type",
    "vector element": "an integer, floating-point or pointer type",
}
_HEADS = {
    INTEGER: "an integer",
    POINTER: "a pointer",
    VECTOR: "a vector",
    ARRAY: "an array",
}
_PARTS = {
    INTEGER: ("width",),
    POINTER: ("address space",),
    VECTOR: ("element type", "length", "scalability"),
    ARRAY: ("element type", "length"),
}


def listed(items: Iterable[str], conjunction: str) -> str:
    *most, last = dict.fromkeys(items)
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def part_name(part: Part) -> str:
    if part.head in _PARTS:
        return _PARTS[part.head][part.index]
    what = "member" if part.head.target_name is None else "parameter"
    alone = part.head.types + part.head.numbers == 1
    return what if alone else f"{what} {part.index + 1}"


def operand_words(operand: Operand, everything: Iterable[Operand]) -> str:
    """All that an operand's definition says of it. `everything` is its signature."""
    said, attribute = operand.words, operand.attribute
    if not said:
        others = named_in(operand.constraint, everything)
        said = _words(operand.constraint, operand.variable, (operand.bare, *others))
    if attribute is None:
        anything = (
            "any number of values" if operand.role is Role.VARARGS else "any type"
        )
        return "a type: " * (operand.role is Role.TYPE) + said if said else anything
    words = f"{attribute.words}, {said}" if said else attribute.words
    if operand.default is None:
        return words
    return f"{words}; by default {attribute.show(operand.default)}"


def own_words(
    outline: Formula, subject: Var | None, everything: Iterable[Operand]
) -> str:
    """A constraint in the words of its predicates; empty if none of them has any."""
    if not _has_words(outline):
        return ""
    return _words(outline, subject, named_in(outline, everything))


@cache
def _has_words(outline: Formula) -> bool:
    named = (each.predicate for each in applications(outline))
    return any(each.words or _has_words(each.outline) for each in named)


@lru_cache(maxsize=1024)
def _words(formula: Formula, subject: Var | None, operands: tuple[Operand, ...]) -> str:
    wording = Wording(operands)
    return (
        wording.constraint(subject, formula) if subject else wording.sentence(formula)
    )


def filled(
    words: str, given: Mapping[str, str | None], numbers: Collection[str] = ()
) -> str:
    """`words` with each `$name` that is `given` filled in. None stands for anything."""

    def fill(found: re.Match[str]) -> str:
        name = found["name"] or found["aside"] or found["last"]
        if (text := given.get(name, f"${name}")) is not None:
            return re.sub(r"\$\{?\w+\}?", lambda _: text, found[0])
        if not found["name"]:
            return ""
        if name not in numbers:
            return "element" if words[: found.start()].endswith("each ") else "any type"
        return "any number" + " of" * words.startswith(" ", found.end())

    return _PARAMETER.sub(fill, words)


def rule_words(clause: Clause, everything: Iterable[Operand]) -> str:
    """An entry of a `verifier` list."""
    formula = clause.formula
    return clause.words or _words(formula, None, named_in(formula, everything))


def named_in(formula: Formula, operands: Iterable[Operand]) -> tuple[Operand, ...]:
    """The operands that `formula` speaks of, bare, as a key to cache its words by."""
    names = {variable.name for variable in variables_in(formula)}
    return tuple(operand.bare for operand in operands if operand.name in names)


class Wording:
    """Words for the constraints of a signature with these operands and results.

    `names` are for other variables, where the reader can see them under those names.
    They make it a failure's message, which also says what a dialect's type allows.
    """

    def __init__(
        self, operands: Iterable[Operand], names: Mapping[Var, str] | None = None
    ) -> None:
        self._operands = {operand.variable: operand for operand in operands}
        self._about: dict[Var, str] = {}
        self._letters = dict(names or {})
        self._is_failure = names is not None

    def constraint(self, subject: Term, formula: Formula) -> str:
        """What `formula` says that `subject` is; empty if it says nothing."""
        phrases, rest = self._phrases(subject, self._absorb(formula, subject))
        text = _joined(phrases)
        if rest:
            return f"{text or 'anything'}, where {self._sentences(rest)}"
        return text

    def phrase(self, subject: Term, formula: Formula) -> str | None:
        """What `subject` is, if `formula` speaks of nothing else."""
        phrases, rest = self._phrases(subject, self._absorb(formula, subject))
        return None if rest else _joined(phrases) or "anything"

    def sentence(self, formula: Formula) -> str:
        return self._sentences(self._absorb(formula, None)) or "always"

    def _absorb(self, formula: Formula, subject: Term | None) -> list[Formula]:
        """The parts of `formula`, less those that can be said where a temporary stands."""
        parts = list(conjuncts(formula))
        temporaries = (each for each in variables_in(formula) if each.is_temporary)
        for temporary in reversed(dict.fromkeys(temporaries)):
            if temporary in self._letters or temporary == subject:
                continue
            phrases, rest = self._phrases(temporary, parts)
            holders = [each for each in rest if temporary in variables_in(each)]
            if len(holders) == 1 and subject_of(holders[0]) != temporary:
                parts = rest
                if phrases:
                    self._about[temporary] = _joined(phrases)
            elif holders:
                self._letters.setdefault(
                    temporary, f"${temporary.hint or 't'}{len(self._letters) or ''}"
                )
        return parts

    def _phrases(
        self, subject: Term, parts: Sequence[Formula]
    ) -> tuple[list[str], list[Formula]]:
        """Phrases for the parts that speak of `subject`, and the other parts."""
        phrases, rest, bounds = [], [], {}
        for part in parts:
            phrase = self._phrase(subject, part)
            if phrase is None:
                rest.append(part)
                continue
            phrases.append(phrase)
            if isinstance(part, Compare):
                bounds[part.relation] = self.term(part.right)
        if len(phrases) == 2 and bounds.keys() == {">=", "<="}:
            phrases = [f"from {bounds['>=']} to {bounds['<=']}"]
        return phrases, rest

    def _phrase(self, subject: Term, formula: Formula) -> str | None:
        match formula:
            case Equal(left, right) if left == subject:
                return (
                    self._number(subject, right)
                    if isinstance(right, int)
                    else self.term(right)
                )
            case Compare("divides", divisor, number) if number == subject:
                return f"a multiple of {self.term(divisor)}"
            case Compare(relation, left, right) if (
                left == subject and relation in _RELATIONS
            ):
                return f"{_RELATIONS[relation]} {self.term(right)}"
            case OfFamily(left, family) if left == subject:
                return _FAMILIES[family] if isinstance(family, str) else _family(family)
            case Foreign(name, (first, *others)) if first == subject:
                return self._accepted(name, others)
            case Applied(predicate, (first, *others)) if first == subject:
                return self._applied(predicate, subject, others)
            case _ if (
                isinstance(part := subject_of(formula), Part) and part.whole == subject
            ):
                inner = self._phrase(part, formula)
                return inner and f"whose {part_name(part)} is {inner}"
            case Not(member) if inner := self.phrase(subject, member):
                return f"not {_grouped(inner)}"
            case AnyOf(members) if members:
                options = [self.phrase(subject, member) for member in members]
                if None not in options:
                    return listed((_grouped(o) for o in options if o), "or")
            case Cond(((test, then),), otherwise) if otherwise != FALSE:
                said = [self.phrase(subject, each) for each in (then, test, otherwise)]
                if None not in said:
                    return "{} if it is {}, or else {}".format(*said)
        return None

    def _applied(
        self, predicate: Predicate, subject: Term, others: Sequence[Term]
    ) -> str:
        given = dict(zip(predicate.parameters, (subject, *others), strict=False))
        if predicate.words and not (predicate.is_type and self._is_failure):
            return self._described(predicate, given)
        body = substitute_in(
            predicate.outline,
            lambda v: given.get(v, Var(f"%{predicate.name}.{v.name.lstrip('%')}")),
        )
        words = self.constraint(subject, body) or "anything"
        if len(words) <= _LONGEST_EXPANSION:
            return words
        if predicate.words:  # What makes it long is the words for its open parts.
            named = {p: term for p, term in given.items() if not _is_open(term)}
            return self._described(predicate, named)
        return self._accepted(predicate.name, others)

    def _described(self, predicate: Predicate, given: Mapping[Var, Term]) -> str:
        said: dict[str, str | None] = {p.name: None for p in predicate.parameters}
        for parameter, term in given.items():
            operand = self._operands.get(term) if isinstance(term, Var) else None
            if operand and operand.attribute and not self._is_failure:
                said[parameter.name] = f"${operand.name}"
            elif (words := self._inner(term)) != "anything":
                said[parameter.name] = words
        for parameter, _, cases in predicate.enums:
            names = (name for value, name in cases if value == given.get(parameter))
            said[parameter.name] = next(names, said[parameter.name])
        numbers = [v.name for v, sort in predicate.sorts if sort is Sort.NUMBER]
        return filled(predicate.words, said, numbers)

    def _accepted(self, name: str, others: Sequence[Term]) -> str:
        more = f" with {listed(map(self.term, others), 'and')}" if others else ""
        return f"accepted by {name}{more}"

    def _number(self, subject: Term, number: int) -> str:
        operand = self._operands.get(subject) if isinstance(subject, Var) else None
        attribute = operand.attribute if operand else None
        return attribute.show(number) if attribute else str(number)

    def _sentences(self, parts: Sequence[Formula]) -> str:
        said = []
        while parts:
            subject = subject_of(parts[0])
            phrases, rest = (
                self._phrases(subject, parts) if subject is not None else ([], [])
            )
            if subject is not None and phrases and parts[0] not in rest:
                said.append(f"{self._subject_words(subject)} is {_joined(phrases)}")
                parts = rest
            else:
                text = self._compound(parts[0])
                is_among_others = isinstance(parts[0], AnyOf) and (said or parts[1:])
                said.append(f"({text})" if is_among_others else text)
                parts = parts[1:]
        return " and ".join(said)

    def _subject_words(self, subject: Term) -> str:
        if isinstance(subject, Var) and subject in self._operands:
            return self._operands[subject].python_name
        return self.term(subject)

    def _compound(self, formula: Formula) -> str:
        match formula:
            case AnyOf(members) if members:
                return " or ".join(
                    _grouped(self.sentence(member)) for member in members
                )
            case Not(member):
                return f"not ({self.sentence(member)})"
            case Cond(branches, otherwise):
                said = [
                    f"if {self.sentence(test)}, {self._then(then)}"
                    for test, then in branches
                ]
                last = (
                    "nothing else"
                    if otherwise == FALSE
                    else f"otherwise {self._then(otherwise)}"
                )
                return f"({'; '.join([*said, last])})"
            case Foreign(name):
                return f"{name} holds"
        return "never"

    def _then(self, formula: Formula) -> str:
        return "anything" if formula == TRUE else self.sentence(formula)

    def term(self, term: Term) -> str:
        if is_constant(term):
            return llvm_text(term)
        match term:
            case Var(name) if term in self._operands:
                operand = self._operands[term]
                name = operand.python_name
                return (
                    name
                    if operand.role in (Role.ATTRIBUTE, Role.TYPE)
                    else f"the type of {name}"
                )
            case Var(name):
                known = self._about.get(term) or self._letters.get(term)
                return known or ("anything" if term.is_temporary else f"${name}")
            case Part(whole):
                article = "" if part_name(term)[-1].isdigit() else "the "
                return f"{article}{part_name(term)} of {self._subject_words(whole)}"
            case Computed(operation, (part,)):
                return f"{operation.words} {self._subject_words(part)}"
            case Computed(operation, parts):
                return f" {operation.words} ".join(map(self._inner, parts))
        assert isinstance(term, Shape)
        return self._shape(term)

    def _inner(self, term: Term) -> str:
        words = self.term(term)
        is_sum = isinstance(term, Computed) and len(term.parts) > 1
        return f"({words})" if is_sum else _grouped(words)

    def _shape(self, shape: Shape) -> str:
        head, words = shape.head, [self._inner(part) for part in shape.parts]
        given = [None if each == "anything" else each for each in words]
        if head in (INTEGER, POINTER):
            detail = (
                f" of {given[0]} bits"
                if head == INTEGER
                else f" in address space {given[0]}"
            )
            return _HEADS[head] + (detail if given[0] else "")
        if head in (VECTOR, ARRAY):
            family = _HEADS[head]
            if head == VECTOR and isinstance(shape.parts[2], int):
                family = "a scalable vector" if shape.parts[2] else "a fixed vector"
            if given[0] and given[1]:
                return f"{family} of {given[1]} x {given[0]}"
            size = f"{given[1]} elements" if given[1] else None
            return f"{family} of {given[0] or size}" if given[0] or size else family
        family = "a struct" if head.target_name is None else _family(head)
        return f"{family} of {', '.join(words)}" if any(given) else _family(head)


def _family(head: Head) -> str:
    if head.target_name is not None:
        return f'a "{head.target_name}"'
    if head.name == "struct":
        return f"a struct of {head.types} members"
    return _HEADS.get(head, head.name)


def _joined(phrases: Sequence[str]) -> str:
    text = " and ".join(dict.fromkeys(phrases))
    return (
        text.replace(" and whose ", " whose ", 1)
        if not text.startswith("whose ")
        else text
    )


def _is_open(term: Term) -> bool:
    return isinstance(term, Var) and term.is_temporary


def _grouped(words: str) -> str:
    return f"({words})" if " or " in words or " and " in words else words


def subject_of(formula: Formula) -> Term | None:
    """What a formula first speaks of."""
    match formula:
        case Compare("divides", _, number):
            return number
        case (
            Equal(left)
            | Compare(_, left)
            | OfFamily(left)
            | Foreign(_, (left, *_))
            | Applied(_, (left, *_))
        ):
            return left
        case Not(member) | AnyOf((member, *_)) | All((member, *_)):
            return subject_of(member)
    return None
