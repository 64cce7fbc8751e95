"""Terms and conditions as Python expressions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from dialectgen.emit.python.attributes import attribute_value
from dialectgen.emit.python.layout import (
    Bracket,
    Chain,
    Group,
    Node,
    call,
    chain,
    flat,
    literal,
    prefixed,
    tuple_of,
)
from dialectgen.emit.python.shared import Shared
from dialectgen.model import names
from dialectgen.model.attributes import BoolAttribute
from dialectgen.model.constraints.deduction import RESULT_TYPE
from dialectgen.model.constraints.formulas import (
    All,
    AnyOf,
    Applied,
    Compare,
    Equal,
    Foreign,
    Formula,
    Not,
    OfFamily,
    all_of,
    negation,
)
from dialectgen.model.constraints.outlining import given_to_test
from dialectgen.model.constraints.terms import (
    ARRAY,
    INTEGER,
    POINTER,
    VECTOR,
    Computed,
    Head,
    Part,
    Shape,
    Term,
    Var,
    integer,
    is_constant,
    keyword_type,
    pointer,
)
from dialectgen.model.constraints.validity import is_size
from dialectgen.model.dialect import Operand

_CONSTANTS: dict[Term, str] = {
    **{integer(width): f"rt.I{width}" for width in (1, 8, 16, 32, 64)},
    pointer(): "rt.PTR",
    **{
        keyword_type(keyword): f"rt.{name}"
        for keyword, name in (
            ("half", "F16"),
            ("bfloat", "BF16"),
            ("float", "F32"),
            ("double", "F64"),
            ("x86_fp80", "F80"),
            ("fp128", "F128"),
            ("ppc_fp128", "PPC_F128"),
            ("x86_amx", "X86_AMX"),
            ("metadata", "METADATA"),
            ("token", "TOKEN"),
            ("void", "VOID"),
        )
    },
}
_CLASSES: dict[str | Head, str] = {
    INTEGER: "ir.IntType",
    POINTER: "ir.PointerType",
    VECTOR: "ir.VectorType",
    ARRAY: "ir.ArrayType",
    "scalable vector": "rt.ScalableVectorType",
}
_ATTRIBUTES = {
    INTEGER: ("width",),
    POINTER: ("addrspace",),
    VECTOR: ("element", "count"),
    ARRAY: ("element", "count"),
}
_RENAMED = {"": "chosen", "self": "subject"}


def predicate_alias(function: str) -> str:
    """The private name under which a module imports a user's predicate."""
    return "_" + function.replace(".", "_")


def merged(first: Formula, second: Formula) -> Formula | None:
    """Two conditions in a row as one, where Python and a reader both see them as one."""
    match first, second:
        case OfFamily(subject, head), Equal(Part(whole, _, 2), 0 | 1 as scalable) if (
            head == VECTOR and subject == whole
        ):
            return OfFamily(subject, "scalable vector" if scalable else "fixed vector")
        case Compare(">=", subject, _), Compare("<=", other, _) if subject == other:
            return All((first, second))
    return None


class Expressions:
    """Writes expressions for one function, whose parameters are `operands`."""

    def __init__(
        self, operands: Iterable[Operand], shared: Shared | None = None
    ) -> None:
        self._shared = shared
        self._operands = {operand.variable: operand for operand in operands}
        self._names = {v: operand.python_name for v, operand in self._operands.items()}

    def name(self, variable: Var) -> str:
        if variable not in self._names:
            name = names.operand_name(_RENAMED.get(variable.hint, variable.hint))
            if variable == RESULT_TYPE:
                name = "result_type"
            while name in self._names.values():
                name += "_"
            self._names[variable] = name
        return self._names[variable]

    def value(self, term: Term, like: Term | None = None) -> Node:
        """`term` in Python. A number is a member or a bool if `like` is one."""
        match term:
            case int():
                return self._number(term, like)
            case Var():
                return self.name(term)
            case Part():
                return self._part(term)
            case Computed(operation, parts) if operation.python[0].isalpha():
                return call(operation.python, *map(self.value, parts))
            case Computed(operation, parts):
                return chain(operation.python, [self._operand(part) for part in parts])
        node = _CONSTANTS.get(term) or self._shape(term)
        return self._shared.named_type(term, node) if self._shared else node

    def _number(self, number: int, like: Term | None) -> Node:
        operand = self._operands.get(like) if isinstance(like, Var) else None
        if operand and operand.attribute:
            return attribute_value(operand.attribute, number)
        if self._is_bool(like) and number in (0, 1):
            return str(bool(number))
        return str(number)

    def _is_bool(self, term: Term | None) -> bool:
        if isinstance(term, Part):
            return (term.head, term.index) == (VECTOR, 2)
        operand = self._operands.get(term) if isinstance(term, Var) else None
        return bool(operand and isinstance(operand.attribute, BoolAttribute))

    def _operand(self, term: Term) -> Node:
        node = self.value(term)
        return Group(node) if isinstance(node, Chain) else node

    def _part(self, part: Part) -> Node:
        whole, head, index = flat(self.value(part.whole)), part.head, part.index
        if (head, index) == (VECTOR, 2):
            return call("rt.is_scalable", whole)
        if head in _ATTRIBUTES:
            return f"{whole}.{_ATTRIBUTES[head][index]}"
        if head.target_name is None:
            return f"{whole}.elements[{index}]"
        if head.sentinel:
            return f"rt.struct_numbers({whole})[{index}]"
        if index < head.types:
            return f"{whole}.types[{index}]"
        return f"{whole}.ints[{index - head.types}]"

    def _shape(self, shape: Shape) -> Node:
        head, parts = shape.head, tuple(self.value(part) for part in shape.parts)
        if head == POINTER:
            return call("ir.PointerType", "None", *parts)
        if head == VECTOR:
            if not isinstance(shape.parts[2], int):
                return call("rt.vector", *parts)
            return call(
                _CLASSES["scalable vector" if shape.parts[2] else head], *parts[:2]
            )
        if head in _CLASSES:
            return call(_CLASSES[head], *parts)
        if head.target_name is None:
            return call("ir.LiteralStructType", Bracket("[", parts, "]"))
        if head.sentinel:
            name, numbers = literal(head.target_name), Bracket("[", parts, "]")
            return call("rt.NumberStruct", name, str(head.sentinel), numbers)
        lists = [
            Bracket("[", each, "]")
            for each in (parts[: head.types], parts[head.types :])
        ]
        used = 2 if head.numbers else min(head.types, 1)
        return call("rt.TargetType", literal(head.target_name), *lists[:used])

    def condition(self, formula: Formula) -> Node:
        match formula:
            case Equal(left, right):
                return self._equality(left, right, holds=True)
            case Not(member):
                return self.failure(member)
            case Compare("divides", divisor, number):
                divides = self._remainder(number, divisor, "==")
                if is_size(divisor) or (isinstance(divisor, int) and divisor):
                    return divides
                return chain("and", [chain("!=", [self.value(divisor), "0"]), divides])
            case Compare(relation, left, right):
                return chain(
                    relation, [self.value(left, right), self.value(right, left)]
                )
            case OfFamily(subject, family):
                return self._family(self.value(subject), family)
            case Foreign(_, arguments, function):
                assert function is not None
                return call(predicate_alias(function), *map(self.value, arguments))
            case Applied():
                return self._applied(formula, holds=True)
            case All((Compare(">=", subject, low), Compare("<=", other, high))) if (
                subject == other
            ):
                return chain(
                    "<=",
                    [
                        self.value(low, subject),
                        self.value(subject),
                        self.value(high, subject),
                    ],
                )
            case All(members):
                return logic("and", [self.condition(m) for m in _merge_all(members)])
            case AnyOf(members):
                return logic("or", self._alternatives(members))
        raise AssertionError("a plan has no cond in a condition")

    def failure(self, formula: Formula) -> Node:
        """The negation of a condition, written as a person would write it."""
        match formula:
            case Equal(left, right):
                return self._equality(left, right, holds=False)
            case Applied():
                return self._applied(formula, holds=False)
            case Not() | Compare("<" | "<=" | ">" | ">="):
                return self.condition(negation(formula))
            case Compare("divides", int(divisor), number) if divisor:
                return self._remainder(number, divisor, "!=")
        node = self.condition(formula)
        if isinstance(node, Chain) and node.operators == ("in",):
            return chain("not in", node.operands)
        return prefixed("not ", node)

    def deduction(self, applied: Applied, outputs: Sequence[Var]) -> Node:
        """A call that gives the `outputs` among the arguments, or None."""
        places = enumerate(applied.arguments)
        return self._call(
            applied, tuple(n for n, each in places if each not in outputs)
        )

    def _call(self, applied: Applied, given: tuple[int, ...]) -> Node:
        assert self._shared is not None
        function = self._shared.function(applied.predicate, given)
        return call(function, *(self._argument(applied, n) for n in given))

    def _argument(self, applied: Applied, index: int) -> Node:
        assert self._shared is not None
        predicate, term = applied.predicate, applied.arguments[index]
        if not isinstance(term, int):
            return self.value(term)
        inside = Expressions(self._shared.enum_parameters(predicate))
        return inside.value(term, predicate.parameters[index])

    def only_subject(self, applied: Applied) -> Node | None:
        """A call that gives the one subject that a test accepts, if that is how it tests."""
        given = given_to_test(applied.predicate)
        return None if 0 in given else self._call(applied, given)

    def _applied(self, applied: Applied, *, holds: bool) -> Node:
        given, count = given_to_test(applied.predicate), len(applied.arguments)
        found = self._call(applied, given)
        if len(given) == len(applied.predicate.parameters):
            return prefixed("" if holds else "not ", found)
        values = [self._argument(applied, n) for n in range(count) if n not in given]
        if not values:
            return chain("is not" if holds else "is", [found, "None"])
        expected = tuple_of(values) if values[1:] else values[0]
        return chain("==" if holds else "!=", [found, expected])

    def _equality(self, left: Term, right: Term, *, holds: bool) -> Node:
        if isinstance(left, int | Shape) and not isinstance(right, int | Shape):
            left, right = right, left
        if self._is_bool(left) and right in (0, 1):
            return prefixed("" if right == holds else "not ", self.value(left))
        return chain(
            "==" if holds else "!=", [self.value(left), self.value(right, left)]
        )

    def _remainder(self, number: Term, divisor: Term, relation: str) -> Node:
        return chain(
            relation, [chain("%", [self._operand(number), self._operand(divisor)]), "0"]
        )

    def _family(self, subject: Node, family: str | Head) -> Node:
        if family in _CLASSES:
            return call("isinstance", subject, _CLASSES[family])
        if isinstance(family, str):
            return call(f"rt.is_{family.replace(' ', '_')}", subject)
        if family.target_name is None:
            return call("rt.is_struct", subject, str(family.types))
        test = "rt.is_number_struct" if family.sentinel else "rt.is_target"
        counts = str(family.sentinel or family.types), str(family.numbers)
        return call(test, subject, literal(family.target_name), *counts)

    def _alternatives(self, members: Sequence[Formula]) -> list[Node]:
        """The members of an `or`, with the values of one subject gathered into an `in`."""
        groups: dict[Term | Formula, list[Formula]] = {}
        for member in members:
            groups.setdefault(
                member.left if isinstance(member, Equal) else member, []
            ).append(member)
        nodes = []
        for group in groups.values():
            if len(group) > 1 and isinstance(group[0], Equal):
                subject = group[0].left
                terms = [m.right for m in group if isinstance(m, Equal)]
                nodes.append(
                    chain("in", [self.value(subject), self._set(terms, subject)])
                )
            else:
                nodes.append(self.condition(group[0]))
        return nodes

    def _set(self, members: Sequence[Term], like: Term) -> Node:
        values = [self.value(each, like) for each in members]
        are_types = all(
            isinstance(each, Shape) and is_constant(each) for each in members
        )
        if self._shared and are_types and len(members) > 2:
            return self._shared.type_set(members, values)
        return tuple_of(values)


def logic(operator: str, nodes: Sequence[Node]) -> Node:
    if len(nodes) < 2:
        return nodes[0] if nodes else str(operator == "and")
    operands: list[Node] = []
    for node in nodes:
        if isinstance(node, Chain) and node.operators[0] == operator:
            operands += node.operands
        elif isinstance(node, Chain) and node.operators[0] in ("and", "or"):
            operands.append(Group(node))
        else:
            operands.append(node)
    return chain(operator, _joined(operator, operands))


def _joined(operator: str, operands: Sequence[Node]) -> list[Node]:
    """Neighbours in the one form that linters accept: `a < b < c`, `isinstance(a, B | C)`."""
    result: list[Node] = []
    for node in operands:
        match operator, result[-1:], node:
            case "and", [Chain(before, left)], Chain(after, right) if left[-1] == right[
                0
            ] and _same_direction(before + after):
                result[-1] = Chain(before + after, left + right[1:])
            case "or", [Bracket("isinstance(", (one, str(classes)))], Bracket(
                "isinstance(", (other, str(more))
            ) if one == other:
                result[-1] = call("isinstance", one, f"{classes} | {more}")
            case _:
                result.append(node)
    return result


def _same_direction(relations: Sequence[str]) -> bool:
    return set(relations) <= {"<", "<="} or set(relations) <= {">", ">="}


def simplified(formula: Formula) -> Formula:
    """`formula` with `merged` applied throughout."""
    match formula:
        case All(members):
            return all_of(_merge_all([simplified(member) for member in members]))
        case AnyOf(members):
            return AnyOf(tuple(map(simplified, members)))
        case Not(member):
            return Not(simplified(member))
    return formula


def _merge_all(members: Sequence[Formula]) -> list[Formula]:
    result: list[Formula] = []
    for member in members:
        both = merged(result[-1], member) if result else None
        if both is None:
            result.append(member)
        else:
            result[-1] = both
    return result
