"""How a generated pattern builds LLVM's instructions, and says what shape it matches."""

from collections.abc import Callable, Mapping, Sequence

from dialectgen.emit.python.layout import (
    Bracket,
    Node,
    call,
    literal,
    prefixed,
    tuple_of,
)
from dialectgen.model import names
from dialectgen.model.attributes import AttributeValue
from dialectgen.model.constraints.terms import Term, Var
from dialectgen.model.dialect import Role
from dialectgen.model.patterns.instructions import PREDICATES, is_immediate
from dialectgen.model.patterns.nodes import (
    Matched,
    MatchedConstant,
    MatchedLiteral,
    MatchedOp,
    NewOp,
)

_Literals = Mapping[Var, AttributeValue]


def instruction_call(
    node: NewOp, arguments: Sequence[Node], term: Callable[[Term], Node]
) -> Node:
    built = _unflagged(node, arguments, term)
    flags = map(literal, node.use.flags)
    return call("rt.flagged", built, *flags) if node.use.flags else built


def _unflagged(
    node: NewOp, arguments: Sequence[Node], term: Callable[[Term], Node]
) -> Node:
    op = node.use.op
    assert node.type is not None
    match op.opcode:
        case "call":
            return _intrinsic(node, term(node.type), arguments, term)
        case "icmp":
            return call("rt.icmp", "rw", *arguments)
        case "fcmp":
            return call("rw.fcmp_ordered", *arguments)
        case "shufflevector":
            return call("rt.shuffle", "rw", *arguments)
        case "extractvalue" | "insertvalue" | "extractelement" | "insertelement":
            if node.listed_by:
                arguments = [
                    *arguments[:-1],
                    Bracket("[", (prefixed("*", arguments[-1]),), "]"),
                ]
            return call(f"rw.{names.snake_case(op.definition.python_name)}", *arguments)
    if op.explicit_result:
        return call("rt.cast", "rw", literal(op.opcode), term(node.type), *arguments)
    return call(f"rw.{op.method}", *arguments)


def _intrinsic(
    node: NewOp, result: Node, arguments: Sequence[Node], term: Callable[[Term], Node]
) -> Node:
    op, given = node.use.op, list(arguments)
    for index, operand in enumerate(op.operands):
        if operand.attribute and is_immediate(op, operand):
            type_ = term(operand.attribute.ir_type())
            given[index] = call("rt.constant", type_, given[index])
    places = [each.name for each in (*op.results, *op.operands)]
    overloads = [str(places.index(name)) for name in op.callee.overloads]
    if overloads != ["0"]:
        given.append(prefixed("overloads=", tuple_of(overloads)))
    return call("rt.intrinsic", "rw", literal(op.name), result, *given)


def shape_of(node: MatchedOp, literals: _Literals) -> list[Node]:
    """The items of a `Shape`, which runtime/patterns/matching.py describes."""
    op, name = node.use.op, node.use.op.name
    if op.opcode in PREDICATES and (
        predicate := literals.get(node.operands[0].variable)
    ):
        name = f"{name} {predicate}"
    operands = [
        _operand_shape(each, literals)
        for each, operand in zip(node.operands, op.operands, strict=True)
        if operand.role is Role.VALUE or op.opcode in ("", "call")
    ]
    if node.commutes and operands[0] != operands[1]:
        operands[:2] = [Bracket("[", tuple(operands[:2]), "]")]
    while operands[-1:] == ["None"]:
        operands.pop()
    return [literal(name), *operands]


def _operand_shape(node: Matched, literals: _Literals) -> Node:
    match node:
        case MatchedOp():
            return tuple_of(shape_of(node, literals))
        case MatchedConstant(_, number):
            return literal(
                n if isinstance(n := literals.get(number), int) else "constant"
            )
        case MatchedLiteral(_, value):
            return literal(value if isinstance(value, int) else "constant")
    return literal(n if isinstance(n := literals.get(node.variable), int) else None)
