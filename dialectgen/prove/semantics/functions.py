"""Functions without loops or memory: every path at once."""

import re
from collections.abc import Iterable, Iterator, Sequence

from llvmlite import ir

from dialectgen.ir import string_attribute_value
from dialectgen.ir.analysis.cfg import phis, reverse_post_order, successors
from dialectgen.ir.core.calls import call_type, has_bundles
from dialectgen.prove.semantics import attributes
from dialectgen.prove.semantics.constants import constant_value
from dialectgen.prove.semantics.operations import apply, is_modelled, set_flags
from dialectgen.prove.semantics.outside import Outside
from dialectgen.prove.semantics.runs import Operation, Run
from dialectgen.prove.semantics.values import (
    NOTHING,
    NoMeaningError,
    NotModelledError,
    Value,
    merged,
    poison_value,
)
from dialectgen.prove.terms.bits import FALSE, TRUE, Bits, any_of, truth
from dialectgen.runtime import Op
from dialectgen.runtime.ops.op import spec_of

Frame = dict[ir.Value, Value]

_MOST_INSTRUCTIONS = 20_000
_DEEPEST_CALL = 50
_OVERLOADS = re.compile(r"(\.((nx)?v\d+)?(i\d+|b?f\d+|p\d+))+$")
_WORDS = re.compile(r"\w+\([^)]*\)|align \d+|\S+")
_REPLACEABLE = ("weak", "linkonce", "extern_weak", "common")
_MEMORY = ("alloca", "load", "store", "getelementptr")


class Evaluator:
    """Works on what the reader made, which has one spelling for everything."""

    trusted_metadata: frozenset[str] = frozenset()

    def __init__(self, run: Run, outside: Outside | None = None) -> None:
        self.run = run
        self._outside = outside
        self._promises: list[Iterable[str]] = []
        self.budget = _MOST_INSTRUCTIONS
        self._depth = 0

    def call(self, function: ir.Function, arguments: Sequence[Value]) -> Value:
        _check_heading(function)
        if self._depth == _DEEPEST_CALL:
            raise NotModelledError("recursion")
        frame: Frame = {}
        returned = None
        for parameter, value in zip(function.args, arguments, strict=True):
            words = attributes.words_of(parameter.attributes)
            frame[parameter] = self.passed(value, set(words) - {"returned"})
            if "returned" in words:
                returned = frame[parameter]
        self._depth += 1
        self._promises.append(function.attributes)
        result = self.body(function, frame)
        self._promises.pop()
        self._depth -= 1
        self.run.undefined_if(truth("noreturn" in function.attributes))
        if returned is not None:
            result = self._promised(result, returned)
        return self.passed(
            result, attributes.words_of(function.return_value.attributes)
        )

    def _promised(self, result: Value, argument: Value) -> Value:
        """A caller may use an argument that is marked `returned` for the result."""
        if result.type != argument.type:
            raise NotModelledError("the attribute returned")
        if all(a is b for a, b in zip(result.lanes, argument.lanes, strict=True)):
            return result
        for given, lane in zip(argument.lanes, result.lanes, strict=True):
            differs = given.poison | lane.bits.differs(given.bits)
            self.run.undefined_if(~lane.poison & differs)
        return result

    def passed(self, value: Value, words: Iterable[str]) -> Value:
        return attributes.passed(self.run, value, sorted(words))

    def body(self, function: ir.Function, frame: Frame) -> Value:
        run, entered, left = self.run, self.run.reached, FALSE
        blocks = reverse_post_order(function)
        place = {block: index for index, block in enumerate(blocks)}
        if any(
            place[to] <= place[block] for block in blocks for to in successors(block)
        ):
            raise NotModelledError("a loop")
        if self._outside:
            self._outside.branches |= len(blocks) > 1
        edges: dict[ir.Block, dict[ir.Block, Bits]] = {block: {} for block in blocks}
        result = poison_value(function.return_value.type)
        for block in blocks:
            run.reached = any_of(edges[block].values()) if place[block] else entered
            jump = self.block(block, edges[block], frame)
            if isinstance(jump, ir.Ret):
                result = merged(run.reached, self.returned(jump, frame), result)
                left |= run.reached
            for target, taken in self.exits(jump, frame):
                earlier = edges[target].get(block, FALSE)
                edges[target][block] = earlier | (run.reached & taken)
        # Without a call that may stay away, control that does not get here is undefined.
        run.reached = left if run.calls else entered
        return result

    def block(
        self, block: ir.Block, edges: dict[ir.Block, Bits], frame: Frame
    ) -> ir.Instruction:
        """Runs up to the terminator, and returns it. `edges` says whence control came."""
        head = phis(block)
        frame.update([(phi, self._phi(phi, edges, frame)) for phi in head])
        instructions = list(block.instructions)
        self._spend(len(head) + 1)
        for each in (*head, instructions[-1]):
            attributes.check_metadata(each.metadata)
        for each in instructions[len(head) : -1]:
            if not getattr(each, "is_debug_record", False):
                frame[each] = self.instruction(each, frame)
                if words := attributes.metadata_words(each, self.trusted_metadata):
                    frame[each] = self.passed(frame[each], words)
                self._spend(1 + len(frame[each].lanes) // 4)
        return instructions[-1]

    def _spend(self, steps: int) -> None:
        self.budget -= steps
        if self.budget < 0:
            raise self.exhausted()

    def exhausted(self) -> Exception:
        return NotModelledError(f"running over {_MOST_INSTRUCTIONS:,} instructions")

    def _phi(
        self, phi: ir.PhiInstr, edges: dict[ir.Block, Bits], frame: Frame
    ) -> Value:
        incomings = [(value, edges[by]) for value, by in phi.incomings if by in edges]
        result = self.value(incomings[0][0], frame)
        for value, taken in incomings[1:]:
            result = merged(taken, self.value(value, frame), result)
        return apply(
            self.run, Operation("phi", phi.type, set_flags(phi.flags)), [result]
        )

    def returned(self, jump: ir.Ret, frame: Frame) -> Value:
        return self.value(jump.operands[0], frame) if jump.operands else NOTHING

    def exits(
        self, jump: ir.Instruction, frame: Frame
    ) -> Iterator[tuple[ir.Block, Bits]]:
        """Each successor, and whether control goes there."""
        targets = successors(jump.parent)
        if isinstance(jump, ir.Unreachable):
            self.run.undefined_if(TRUE)
        elif isinstance(jump, ir.ConditionalBranch):
            taken = self._tested(jump, frame)
            yield from zip(targets, (taken, ~taken), strict=True)
        elif isinstance(jump, ir.Branch):
            yield targets[0], TRUE
        elif isinstance(jump, ir.SwitchInstr):
            tested = self._tested(jump, frame)
            cases = [
                (target, tested.equals(self.value(case, frame).lane.bits))
                for case, target in jump.cases
            ]
            yield from cases
            yield jump.default, ~any_of(taken for _, taken in cases)
        elif not isinstance(jump, ir.Ret):
            raise NotModelledError(jump.opname)

    def _tested(self, jump: ir.Instruction, frame: Frame) -> Bits:
        lane = self.value(jump.operands[0], frame).lane
        self.run.undefined_if(lane.poison)
        return lane.bits

    def value(self, value: ir.Value, frame: Frame) -> Value:
        if isinstance(value, ir.Constant):
            return constant_value(self.run, value, lambda each: self.value(each, frame))
        if value not in frame:
            raise NotModelledError(f"the operand {value.get_reference()}")
        return frame[value]

    def instruction(self, instruction: ir.Instruction, frame: Frame) -> Value:
        if isinstance(instruction, ir.CallInstr):
            return self._call_site(instruction, frame)
        name, *flags = instruction.opname.split()
        if not is_modelled(name):
            raise NotModelledError("memory" if name in _MEMORY else name)
        op = Operation(name, instruction.type, set_flags([*flags, *instruction.flags]))
        if isinstance(instruction, ir.CompareInstr):
            op = op._replace(predicate=instruction.op)
        elif isinstance(instruction, ir.ExtractValue | ir.InsertValue):
            op = op._replace(indices=instruction.indices)
        operands = [self.value(each, frame) for each in instruction.operands]
        return self.apply(op, operands)

    def apply(self, op: Operation, operands: Sequence[Value]) -> Value:
        return apply(self.run, op, operands)

    def _call_site(self, call: ir.CallInstr, frame: Frame) -> Value:
        callee = _callee(call)
        attributes.check_function_attributes(call.attributes)
        if has_bundles(call):
            raise NotModelledError("an operand bundle")
        words = _WORDS.findall(call.cconv or "")
        if callee.calling_convention:
            if callee.calling_convention not in words:
                raise NotModelledError("a call with the wrong convention")
            words.remove(callee.calling_convention)
        arguments = [self.value(each, frame) for each in call.args]
        for index, given in call.arg_attributes.items():
            arguments[index] = self.passed(arguments[index], attributes.words_of(given))
        flags = set_flags(sorted(call.fastmath))
        if callee.name.startswith("llvm."):
            op = Operation(_OVERLOADS.sub("", callee.name), call.type, flags)
            return self.passed(self.apply(op, arguments), words)
        if callee.ftype.var_arg:
            raise NotModelledError(f"a call to the variadic @{callee.name}")
        if flags or _passing(call, words) != passing_of(callee):
            raise NotModelledError(
                f"a flag or an attribute of a call to @{callee.name}"
            )
        self._promises.append(call.attributes)
        if callee.is_declaration:
            result = self._call_outside(callee, arguments)
        else:
            result = self.call(callee, arguments)
        self._promises.pop()
        return self.passed(result, words)

    def _call_outside(self, callee: ir.Function, arguments: Sequence[Value]) -> Value:
        if self._outside is None:
            raise NotModelledError(f"the call to @{callee.name}")
        promises = (word for each in self._promises for word in each)
        passing = callee.calling_convention, passing_of(callee)
        return self._outside.call(self.run, callee, arguments, promises, passing)


def _callee(call: ir.CallInstr) -> ir.Function:
    callee = call.callee
    if not isinstance(callee, ir.Function) or call_type(call) != callee.ftype:
        raise NotModelledError("an indirect call")
    if isinstance(call, Op) and not callee.name.startswith("llvm."):
        raise NoMeaningError(spec_of(call).name)
    if is_replaceable(callee):
        raise NotModelledError(f"the call to @{callee.name}, which may be replaced,")
    return callee


def is_replaceable(value: ir.GlobalValue) -> bool:
    """Whether the linker may choose another definition."""
    return value.linkage in _REPLACEABLE


def _check_heading(function: ir.Function) -> None:
    if name := string_attribute_value(function, attributes.NO_MEANING):
        raise NoMeaningError(name)
    attributes.check_function_attributes(set(function.attributes) - {"noreturn"})
    attributes.check_metadata(function.metadata)
    if function.ftype.var_arg or getattr(function, "prologue", None) is not None:
        raise NotModelledError(f"the heading of @{function.name}")


def passing_of(function: ir.Function) -> list[frozenset[str]]:
    """How the result and each argument are passed."""
    values = (function.return_value, *function.args)
    return [attributes.PASSING & each.attributes for each in values]


def _passing(call: ir.CallInstr, result: Sequence[str]) -> list[frozenset[str]]:
    given = (call.arg_attributes.get(index, ()) for index in range(len(call.args)))
    return [attributes.PASSING.intersection(each) for each in (result, *given)]
