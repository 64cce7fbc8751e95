"""Calls to functions that a module only declares.

Both sides must have the same such calls in the same order. What each gives, and whether it
comes back at all, is then one more input.
"""

from collections.abc import Iterable, Mapping, Sequence

from llvmlite import ir

from dialectgen.prove.semantics import attributes
from dialectgen.prove.semantics.runs import Call, Run
from dialectgen.prove.semantics.values import Lane, Value, unknown_value
from dialectgen.prove.terms.bits import Bits, truth

_SAY_LITTLE = frozenset({"nounwind", "noreturn"})


class Outside:
    """Makes up the inputs that it is not given."""

    def __init__(self, inputs: Mapping[str, Value]) -> None:
        self.inputs = dict(inputs)
        self.terms: list[tuple[str, object]] = []
        """Of each call, the callee and all else that two sides must agree on but arguments."""
        self.branches = False
        """Whether there was more than one path."""
        self.is_exact = True
        """Whether a callee may really do all that is tried. LLVM knows what `abs` gives."""

    def call(
        self,
        run: Run,
        callee: ir.Function,
        arguments: Sequence[Value],
        promises: Iterable[str],
        passing: object,
    ) -> Value:
        """`promises` are the attributes of the calls and functions that lead here."""
        known = {*callee.attributes, *promises}
        attributes.check_function_attributes(known - {"noreturn"})
        attributes.check_metadata(callee.metadata)
        arguments = [
            attributes.passed(run, value, attributes.words_of(parameter.attributes))
            for parameter, value in zip(callee.args, arguments, strict=True)
        ]
        type_ = callee.return_value.type
        self.terms.append((callee.name, (str(callee.ftype), known, passing)))
        self.is_exact &= known <= _SAY_LITTLE and isinstance(type_, ir.VoidType)
        run.calls.append(Call(callee.name, run.reached, arguments))
        name = f"call {len(run.calls)}"
        returns = Value(ir.IntType(1), (Lane(Bits.unknown(1)),))
        run.reached &= self.inputs.setdefault(f"{name} returns", returns).lane.bits
        run.undefined_if(truth("noreturn" in callee.attributes))
        result = unknown_value(type_)
        if result.lanes:
            result = self.inputs.setdefault(f"{name} gives", result)
        words = attributes.words_of(callee.return_value.attributes)
        return attributes.passed(run, result, words)
