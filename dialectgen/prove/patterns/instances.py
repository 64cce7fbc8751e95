"""One case of a pattern at one typing, as a claim."""

from collections.abc import Iterator, Mapping, Sequence

from llvmlite import ir

from dialectgen.model.attributes import (
    ArrayAttribute,
    AttributeValue,
    FloatAttribute,
    NumberAttribute,
)
from dialectgen.model.constraints.formulas import Equal, any_of
from dialectgen.model.constraints.terms import (
    Shape,
    Term,
    Var,
    llvm_text,
    substitute,
    subterms,
    variables,
)
from dialectgen.model.constraints.validity import computable, well_formed
from dialectgen.model.dialect import Operand, Role
from dialectgen.model.patterns import nodes
from dialectgen.model.patterns.instructions import (
    PREDICATES,
    holds_integer,
    holds_literal,
    written_facts,
)
from dialectgen.prove.patterns.cases import Case, InapplicableError, Scope
from dialectgen.prove.patterns.expressions import (
    CALL_ATTRIBUTE,
    Builder,
    Node,
    Setting,
    Text,
    below,
    evaluate,
)
from dialectgen.prove.patterns.library import Library, llvm_type
from dialectgen.prove.patterns.numbers import LENGTH_BITS, Numbers, Symbol
from dialectgen.prove.patterns.typings import Typing
from dialectgen.prove.refinement import Claim, Inputs, Side, refute
from dialectgen.prove.semantics.floats import VALUE_FLAGS
from dialectgen.prove.semantics.operations import POISON_FLAGS
from dialectgen.prove.semantics.runs import Run
from dialectgen.prove.semantics.values import (
    FORMATS,
    Lane,
    NotModelledError,
    UndecidedError,
    Value,
    element_of,
    format_of,
    poison_value,
    shown,
    unknown_value,
    width_of,
)
from dialectgen.prove.terms.bits import all_of
from dialectgen.prove.terms.queries import Deadline
from dialectgen.prove.verdicts import Counterexample


class Instance:
    """Making one raises InapplicableError if the pattern does nothing in this case."""

    def __init__(
        self,
        pattern: nodes.Pattern,
        typing: Typing,
        case: Case,
        libraries: Sequence[Library],
    ) -> None:
        """The source is read by the first library, and the replacement by the last."""
        self._pattern, self._typing, self._case = pattern, typing, case
        self._library = libraries[0]
        self._builder = Builder(case, libraries[0])
        self._matched = {
            each.variable: each for each in nodes.matched_nodes(pattern.source)
        }
        self._firsts = _representatives(pattern, self._matched)
        self._inputs: dict[str, Value] = {}
        self._texts: dict[Var, Text] = {}
        self._made: dict[Var, Node | None] = {}
        self._flags: dict[Var, str] = {}
        self._is_swapped = False
        self._scope = Scope(case, typing, case.assume)
        self._declare_all()
        self._check_source()
        self._reused = self._reused_variables()
        # Checked first, since an op needs no meaning where the pattern does not apply.
        late = {
            v: self._late(v)
            for v, o in pattern.variables.items()
            if o.role is Role.VALUE
        }
        finish = Builder(case, libraries[-1]).replacement(
            pattern, self._scope, late | self._texts
        )
        if not case.is_possible():
            raise InapplicableError
        self._before = self._node(pattern.source.variable)
        for variable, node in late.items():
            node.operands = [self._node(variable)]
        self._after = finish()

    def _late(self, variable: Var) -> Node:
        return Node(self._typing[variable], lambda at, value: value)

    def _declare_all(self) -> None:
        case, same = self._case, dict(self._pattern.same)
        constants = {
            each.number: self._builder.plain(self._typing[each.variable])
            for each in self._matched.values()
            if isinstance(each, nodes.MatchedConstant)
        }
        for variable, operand in self._pattern.variables.items():
            first = same.get(variable)
            if variable in constants:
                width = width_of(element_of(constants[variable]))
                case.declare(variable, width, is_signed=width > 1)
            elif isinstance(operand.attribute, NumberAttribute):
                is_signed = operand.attribute.bounds[0] < 0
                case.declare(variable, operand.attribute.width, is_signed=is_signed)
            elif operand.attribute:
                self._texts[variable] = self._text(variable, operand, first)
        self._scope.terms |= {each: each for each in case.symbols}
        self._scope.terms |= {v: t.term for v, t in self._texts.items()}
        for type_ in dict.fromkeys(self._typing.values()):
            self._declare_type(type_)

    def _text(
        self, variable: Var, operand: Operand, written: Var | AttributeValue | None
    ) -> Text:
        if isinstance(written, Var):
            return self._texts[written]
        if isinstance(written, float) and isinstance(operand.attribute, FloatAttribute):
            format_ = format_of(llvm_type(operand.attribute.type))
            written = format_.to_python(format_.from_python(written))
        if written is not None:
            return Text(self._case.text(written), written)
        owners = (
            n for n in self._ops() if n.operands and n.operands[0].variable == variable
        )
        case = self._case
        if isinstance(operand.attribute, FloatAttribute):
            case.declare_float(variable, format_of(llvm_type(operand.attribute.type)))
        else:
            case.declare_text(variable)
        if predicates := next((PREDICATES.get(n.use.op.opcode) for n in owners), None):
            case.assume(any_of(Equal(variable, case.text(p)) for p in predicates))
        return Text(variable, None)

    def _declare_type(self, type_: Term) -> None:
        for variable in variables(type_):
            if variable not in self._case.symbols:
                self._case.declare(variable, 66, is_signed=True)
        for condition in (*computable(type_), *well_formed(type_)):
            self._case.assume(condition)
        for shape in subterms(type_):
            name = shape.head.target_name if isinstance(shape, Shape) else None
            if isinstance(shape, Shape) and (
                declared := self._library.types.get(name or "")
            ):
                names = (each.variable for each in declared.stored_parameters)
                given = dict(zip(names, shape.parts, strict=True))
                Scope(self._case, given, self._case.assume).run(declared.plan.steps)

    def _ops(self) -> Iterator[nodes.MatchedOp]:
        return (
            each for each in self._matched.values() if isinstance(each, nodes.MatchedOp)
        )

    def _check_source(self) -> None:
        self._calls = {}
        for variable, each in self._matched.items():
            if self._pattern.variables[variable].role is Role.VARARGS:
                raise NotModelledError("a pattern with varargs")
            if isinstance(each, nodes.MatchedLiteral):
                self._case.assume(holds_literal(self._typing[variable], each.value))
                self._check_fit(each)
            elif isinstance(each, nodes.MatchedConstant):
                self._case.assume(
                    holds_integer(self._typing[variable], is_splat=each.is_splat)
                )
        for variable, first in self._firsts.items():
            self._case.assume(Equal(self._typing[variable], self._typing[first]))
        for each in self._ops():
            given = [
                self._texts.get(v.variable, self._scope.terms[v.variable])
                for v in each.operands
            ]
            type_ = self._typing[each.variable]
            self._calls[each.variable] = self._builder.checked(
                each.use, given, type_, self._case.assume
            )
            last = given[-1] if given else None
            if each.use.op.opcode and isinstance(last, Text):
                named = {
                    o.name: self._scope.terms[v.variable]
                    for o, v in zip(each.use.op.operands, each.operands, strict=True)
                }
                self._case.assume(written_facts(each.use.op, last.value, named, type_))

    def _check_fit(self, literal: nodes.MatchedLiteral) -> None:
        lane = element_of(self._builder.plain(self._typing[literal.variable]))
        if not (isinstance(lane, ir.IntType) and isinstance(literal.value, int)):
            return
        if not -(1 << lane.width - 1) <= literal.value < 1 << lane.width:
            raise InapplicableError

    def _reused_variables(self) -> set[Var]:
        """The matched values that the replacement uses, and all that those use."""
        pending = [v for built in self._pattern.replacement for v in _values_in(built)]
        found: set[Var] = set()
        while pending:
            variable = pending.pop()
            variable = self._firsts.get(variable, variable)
            if variable in self._typing and variable not in found:
                found.add(variable)
                pending += [
                    each.variable
                    for each in getattr(self._matched[variable], "operands", ())
                ]
        return found

    def _node(self, variable: Var) -> Node:
        variable = self._firsts.get(variable, variable)
        if variable not in self._made:
            self._made[variable] = None
            self._made[variable] = self._new_node(self._matched[variable])
        node = self._made[variable]
        if node is None:  # Only code that is never reached can use its own result.
            raise InapplicableError
        return node

    def _new_node(self, matched: nodes.Matched) -> Node:
        type_ = self._typing[matched.variable]
        if isinstance(matched, nodes.MatchedConstant):
            return self._builder.constant(type_, matched.number)
        if isinstance(matched, nodes.MatchedLiteral):
            return self._builder.literal(type_, matched.value)
        if isinstance(matched, nodes.Capture):
            name = self._name(matched.variable)
            self._inputs[name] = unknown_value(self._builder.plain(type_))
            return Node(type_, lambda at: at.inputs[name])
        call = self._calls[matched.variable]
        arguments = [
            self._node(each.variable) if operand.role is Role.VALUE else given
            for each, operand, given in zip(
                matched.operands, call.use.op.operands, call.arguments, strict=True
            )
        ]
        # Nothing but its author says that a dialect's op commutes.
        if (
            matched.commutes
            and not call.use.op.opcode
            and self._case.decide(lambda: (0, 1))
        ):
            arguments[:2], self._is_swapped = arguments[1::-1], True
        return self._builder.expanded(
            call._replace(arguments=arguments), self._more_flags(matched)
        )

    def _more_flags(self, matched: nodes.MatchedOp) -> list[tuple[str, Var]]:
        """A reused instruction keeps the flags that the pattern does not mention."""
        op = matched.use.op
        if matched.variable not in self._reused:
            return []
        plain = self._builder.plain(self._typing[matched.variable])
        is_float = str(element_of(plain)) in FORMATS
        flags = POISON_FLAGS.get(op.opcode, ())
        if op.opcode and "nnan" in op.definition.record.strings("allowedFlags"):
            flags = VALUE_FLAGS if is_float or op.opcode == "fcmp" else ()
        if op.opcode in ("call", ""):
            flags = (*flags, CALL_ATTRIBUTE)
        found = []
        for flag in (each for each in flags if each not in matched.use.flags):
            symbol = Var(f"%{flag}.{len(self._flags)}")
            self._case.declare(symbol, 1, is_signed=False)
            self._flags[symbol] = f"{flag} on {self._name(matched.variable)}"
            found.append((flag, symbol))
        return found

    def _name(self, variable: Var) -> str:
        if not variable.is_temporary:
            return f"${variable.name}"
        # What has no name is called after its operand, and numbered if need be.
        stems = [
            each.name.strip("%").partition(".")[0] for each in self._pattern.variables
        ]
        stem = variable.name[1:].partition(".")[0]
        return stem if stems.count(stem) == 1 else variable.name[1:]

    @property
    def number_names(self) -> list[str]:
        symbols = (each for each in self._case.symbols if not each.is_temporary)
        return [*map(self._name, symbols)]

    def counterexample(self, deadline: Deadline) -> Counterexample | None:
        """None if it is proved. Raises UndecidedError and OutOfTimeError."""
        reused = [self._node(each) for each in self._matched if each in self._reused]
        found = refute(
            self._claim(reused, deadline), deadline
        ) or self._hoisted_counterexample(deadline)
        if found and self._case.numbers.foreign:
            name = next(iter(self._case.numbers.foreign)).name
            raise UndecidedError(
                f"it depends on '{name}', which is code and is never run here"
            )
        if found or not (seen := self._frozen_for_others()):
            return found
        if refute(self._claim([*reused, *map(self._node, seen)], deadline), deadline):
            raise UndecidedError(
                "it needs an inner freeze to choose, but another use may see that choice"
            )
        return None

    def _hoisted_counterexample(self, deadline: Deadline) -> Counterexample | None:
        """`instead` builds where the inner op is, and control may never get to the outer."""
        if self._pattern.instead is None:
            return None
        inner, plain = self._node(self._pattern.instead), self._builder.plain
        unused = poison_value(plain(self._before.type))
        skipped = Node(self._before.type, lambda at: unused)
        found = refute(self._claim([inner], deadline, skipped), deadline)
        return found and found._replace(before="nothing, if control does not get there")

    def _frozen_for_others(self) -> list[Var]:
        """Inner ops with a `freeze` that may have other uses, or may be one and the same."""
        freezing = [
            each
            for each in list(self._ops())[1:]
            if each.variable not in self._reused and self._freezes(each)
        ]
        paths = [
            each.variable
            for each in self._ops()
            if any(n in freezing for n in nodes.matched_nodes(each))
        ]
        is_alone = len(freezing) == 1 and set(paths[1:]) <= set(self._pattern.one_use)
        return [] if is_alone else [each.variable for each in freezing]

    def _freezes(self, matched: nodes.MatchedOp) -> bool:
        operands = [
            self._node(each.variable)
            for each in matched.operands
            if self._pattern.variables[each.variable].role is Role.VALUE
        ]
        own = set(below([self._node(matched.variable)])) - set(below(operands))
        return any(each.freezes for each in own)

    def _claim(
        self, shared: Sequence[Node], deadline: Deadline, before: Node | None = None
    ) -> Claim:
        case = self._case
        numbers = {
            f"#{variable.name}": Value(
                ir.IntType(symbol.bits.width), (Lane(symbol.bits),)
            )
            for variable, symbol in case.symbols.items()
        }

        def sides(run: Run, inputs: Inputs) -> tuple[Side, Side]:
            known = Numbers(self._symbols(inputs), deadline)
            # No counterexample is reported if there are any, so they need not be replayed.
            known.foreign = case.numbers.foreign
            for formula in case.formulas:
                known.assumed.append(known.holds(formula))
            if not known.foreign or inputs is everything:
                run.undefined_if(~all_of(known.assumed))
            values = evaluate(shared, Setting(run, known, inputs), {})

            def side(root: Node) -> Side:
                return lambda own: evaluate(
                    [root], Setting(own, known, inputs), values
                )[root]

            return side(before or self._before), side(self._after)

        everything = numbers | self._inputs
        return Claim(everything, sides, self._shown, frozenset(numbers))

    def _symbols(self, inputs: Inputs) -> dict[Var, Symbol]:
        return {
            variable: symbol._replace(bits=inputs[f"#{variable.name}"].lane.bits)
            for variable, symbol in self._case.symbols.items()
        }

    def _shown(self, inputs: Inputs) -> dict[str, str]:
        numbers = {v: symbol.known or 0 for v, symbol in self._symbols(inputs).items()}
        found = {}
        for variable, operand in self._pattern.variables.items():
            name = self._name(variable)
            if name in self._inputs:
                type_ = substitute(self._typing[variable], numbers.__getitem__)
                is_plain = llvm_text(type_) == str(inputs[name].type)
                found[name] = shown(inputs[name]) + (
                    "" if is_plain else f" as {llvm_text(type_)}"
                )
            elif self._has_own_type(variable):
                type_ = substitute(self._typing[variable], numbers.__getitem__)
                found[f"the type of {name}"] = llvm_text(type_)
            elif variable in self._texts and variable in numbers:
                found[name] = self._shown_text(operand, numbers[variable])
            elif (
                variable in numbers and operand.attribute and not variable.is_temporary
            ):
                found[name] = operand.attribute.show(numbers[variable])
            elif variable in numbers:
                found[name] = str(numbers[variable])
        found |= {
            words: "set" for symbol, words in self._flags.items() if numbers[symbol]
        }
        return found | ({"the operands' order": "swapped"} if self._is_swapped else {})

    def _has_own_type(self, variable: Var) -> bool:
        """Whether this is a type that neither an input nor the results would show."""
        matched = self._matched.get(variable)
        if isinstance(matched, nodes.MatchedOp):
            is_root = matched is self._pattern.source
            return matched.use.op.explicit_result and not is_root
        return self._pattern.variables[variable].role is Role.TYPE

    def _shown_text(self, operand: Operand, number: int) -> str:
        if isinstance(operand.attribute, ArrayAttribute):
            return f"an array of {number % (1 << LENGTH_BITS)}"
        if isinstance(operand.attribute, FloatAttribute):
            return repr(format_of(llvm_type(operand.attribute.type)).to_python(number))
        written = self._case.texts.get(number)
        return written if isinstance(written, str) else "any other string"


def _representatives(
    pattern: nodes.Pattern, matched: Mapping[Var, nodes.Matched]
) -> dict[Var, Var]:
    """For each value that is the same as another, the one of which most is known."""
    groups: dict[Var, list[Var]] = {}
    for again, first in pattern.same:
        if isinstance(first, Var) and pattern.variables[first].role is Role.VALUE:
            groups.setdefault(first, [first]).append(again)
    found: dict[Var, Var] = {}
    for group in groups.values():
        shaped = [
            each for each in group if not isinstance(matched[each], nodes.Capture)
        ]
        if len(shaped) > 1:
            raise NotModelledError(f"matching '${group[0].name}' in two ways")
        best = (*shaped, group[0])[0]
        found |= {each: best for each in group if each != best}
    return found


def _values_in(built: nodes.Built) -> Iterator[Var]:
    """The names that stand for values, and not for their types."""
    if isinstance(built, nodes.Known) and isinstance(built.term, Var):
        yield built.term
    elif isinstance(built, nodes.NewOp):
        for each, operand in zip(
            built.operands, built.use.op.fixed_operands, strict=True
        ):
            if operand.role is Role.VALUE:
                yield from _values_in(each)
