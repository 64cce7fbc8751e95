"""Reading calls, branches and exception handling."""

from typing import NamedTuple, TypeVar, cast

from llvmlite import ir

from dialectgen.ir.core.attributes import OpenCallAttributes
from dialectgen.ir.core.calls import Call, Invoke
from dialectgen.ir.core.instructions import DebugRecord, InlineAssembly
from dialectgen.ir.core.opcodes import FLAGS
from dialectgen.ir.core.text_holes import hole, literal, spaced
from dialectgen.ir.reader.operations import OperationReader
from dialectgen.ir.reader.types import METADATA, TOKEN, VOID, argument_attributes

_Call = TypeVar("_Call", bound=ir.CallInstr)
_Set = TypeVar("_Set", bound=ir.AttributeSet)
_ASSEMBLY_FLAGS = ("alignstack", "inteldialect", "unwind")


class _CallSite(NamedTuple):
    """What `call`, `invoke` and `callbr` have in common."""

    fastmath: list[str]
    # The calling convention, the result's attributes and the callee's address space.
    prefix: list[str]
    result: ir.Type
    # The call's type, if it is variadic; otherwise the arguments give it.
    variadic: ir.FunctionType | None
    operands: list[ir.Value]
    argument_words: dict[int, list[str]]
    attributes: list[str]

    def signature(self) -> ir.FunctionType:
        types = [value.type for value in self.operands[1:]]
        return self.variadic or ir.FunctionType(self.result, types)


class ControlReader(OperationReader):
    def call(self, opcode: str) -> ir.Instruction:
        tail = ""
        if opcode != "call":
            tail = opcode
            self.expect("call")
        return self._call(ir.CallInstr, Call, "call", tail)

    def invoke(self, opcode: str) -> ir.Instruction:
        made = self._call(ir.InvokeInstr, Invoke, opcode, "")
        self.expect("to")
        made.normal_to = self.block()
        self.expect("unwind")
        made.unwind_to = self.block()
        return made

    def _call(
        self, plain: type[_Call], full: type[_Call], opname: str, tail: str
    ) -> _Call:
        site = self._call_site()
        bundled: list[ir.Value] = []
        bundles = self._bundles(bundled)
        direct = _matches_callee(site)
        is_plain = direct and not bundles and tail != "musttail"
        made = self.new(plain if is_plain else full, site.result, opname, site.operands)
        made.tail = tail
        made.cconv = " ".join(site.prefix)
        made.fastmath = _filled(ir.FastMathFlags, site.fastmath)
        made.attributes = _filled(OpenCallAttributes, site.attributes)
        made.arg_attributes = {
            index: argument_attributes(words)
            for index, words in site.argument_words.items()
        }
        if isinstance(made, Call):
            made._bundles, made.extra_operands = bundles, bundled
            made._signature = None if direct else site.signature()
        return made

    def _call_site(self) -> _CallSite:
        fastmath = self.run_of(FLAGS)
        prefix = self.words_before_type()
        written = self.type_or_function_type()
        variadic = written if isinstance(written, ir.FunctionType) else None
        result = variadic.return_type if variadic else written
        assembly = self._assembly() if self.accept("asm") else None
        # llvmlite keeps inline assembly among the operands, though it is no `Value`.
        operands = [cast(ir.Value, assembly) if assembly else self._callee(prefix)]
        words = self._arguments(operands)
        attributes = self.attribute_group()
        site = _CallSite(
            fastmath, prefix, result, variadic, operands, words, attributes
        )
        if assembly:
            assembly.type, assembly.function_type = result, site.signature()
        return site

    def _callee(self, prefix: list[str]) -> ir.Value:
        last = prefix[-1] if prefix else ""
        addrspace = last.removeprefix("addrspace(")[:-1] if "addrspace(" in last else 0
        return self.value(self.pointer(int(addrspace)))

    def _assembly(self) -> InlineAssembly:
        assembly = object.__new__(InlineAssembly)
        assembly.side_effect = self.accept("sideeffect")
        assembly.flags = tuple(self.run_of(_ASSEMBLY_FLAGS))
        assembly.asm = self.tokens.pop()[
            1:-1
        ]  # llvmlite prints these without escaping.
        self.expect(",")
        assembly.constraint = self.tokens.pop()[1:-1]
        return assembly

    def _arguments(self, operands: list[ir.Value]) -> dict[int, list[str]]:
        """Appends the arguments to `operands`, and returns their attributes."""
        tokens, attributes = self.tokens, {}
        tokens.pop()
        while self.before(")"):
            if tokens[-1] == "...":
                tokens.pop()
                continue
            type_ = self.type()
            if type_ is METADATA:
                operands.append(self._metadata_argument())
                continue
            if tokens[-1][0] != "%" and (words := self.attributes_before_value()):
                attributes[len(operands) - 1] = words
            operands.append(self.value(type_))
        return attributes

    def _metadata_argument(self) -> ir.Value:
        value = self.metadata()
        is_metadata = isinstance(value.type, ir.MetaDataType)
        return value if is_metadata else ir.MetaDataArgument(value)

    def _bundles(self, operands: list[ir.Value]) -> str:
        if not self.accept("["):
            return ""
        bundles = []
        while self.before("]"):
            tag = literal(self.tokens.pop())
            self.expect("(")
            bundles.append(f"{tag}({self._list(operands, ')')})")
        return f"[ {', '.join(bundles)} ]"

    def _list(self, operands: list[ir.Value], closer: str) -> str:
        """The layout of typed values up to `closer`, which is passed."""
        items = []
        while self.before(closer):
            if self.accept("metadata"):
                items.append(f"metadata {hole(operands, self._metadata_argument())}")
            else:
                items.append(hole(operands, self.typed_value()))
        return ", ".join(items)

    def call_branch(self, opcode: str) -> ir.Instruction:
        site = self._call_site()
        operands: list[ir.Value] = []
        callee, *arguments = site.operands
        if isinstance(callee, ir.Value):
            target = hole(operands, callee, with_type=False)
        else:
            target = literal(callee.get_reference())
        items = []
        for index, value in enumerate(arguments):
            words = map(literal, site.argument_words.get(index, ()))
            type_ = f"{{{len(operands)}:type}}"
            items.append(spaced(type_, *words, hole(operands, value, with_type=False)))
        layout = spaced(
            literal(spaced(opcode, *site.prefix)),
            literal(site.variadic) if site.variadic else "{type}",
            f"{target}({', '.join(items)})",
            *map(literal, site.attributes),
            self._bundles(operands),
            self._rest(operands),
        )
        return self.generic(site.result, opcode, layout, operands)

    def funclet(self, opcode: str) -> ir.Instruction:
        """`catchswitch`, `catchpad`, `cleanuppad`, `catchret` and `cleanupret`."""
        operands: list[ir.Value] = []
        preposition = self.tokens.pop()
        parent = hole(operands, self.value(TOKEN), with_type=False)
        layout = spaced(opcode, preposition, parent, self._rest(operands))
        return self.generic(TOKEN if self.result else VOID, opcode, layout, operands)

    def _rest(self, operands: list[ir.Value]) -> str:
        """The layout of the keywords, labels and lists that end an instruction."""
        pieces = []
        while self.tokens[-1] not in ("", ","):
            if self.accept("["):
                pieces.append(f"[{self._list(operands, ']')}]")
            elif self.tokens[-1] == "label":
                pieces.append(hole(operands, self.block()))
            else:
                pieces.append(self.tokens.pop())
        return " ".join(pieces)

    def debug_record(self, opcode: str) -> ir.Instruction:
        operands: list[ir.Value] = []
        layout = opcode + self.bracketed(operands)
        made = self.new(DebugRecord, VOID, opcode, operands)
        made.layout = layout
        return made

    def landing_pad(self, opcode: str) -> ir.Instruction:
        made = self.new(ir.LandingPadInstr, self.type(), opcode, [])
        made.cleanup, made.clauses = self.accept("cleanup"), []
        while keyword := self.one_of(("catch", "filter")):
            value = self.typed_value()
            if keyword == "filter" and isinstance(value, ir.Constant):
                made.add_clause(ir.FilterClause(value))
            else:
                made.add_clause(ir.CatchClause(value))
        return made

    def ret(self, opcode: str) -> ir.Instruction:
        if self.accept("void"):
            return self.new(ir.Ret, VOID, "ret void", [])
        return self.new(ir.Ret, VOID, opcode, [self.typed_value()])

    def branch(self, opcode: str) -> ir.Instruction:
        operands = self.typed_values()
        kind: type[ir.Terminator] = (
            ir.Branch if len(operands) == 1 else ir.ConditionalBranch
        )
        return self.new(kind, VOID, opcode, operands)

    def switch(self, opcode: str) -> ir.Instruction:
        made = self.new(ir.SwitchInstr, VOID, opcode, [self.typed_value()])
        self.expect(",")
        made.default, made.cases = self.block(), []
        self.expect("[")
        while self.before("]"):
            value = self.typed_value()
            self.expect(",")
            made.cases.append((value, self.block()))
        return made

    def indirect_branch(self, opcode: str) -> ir.Instruction:
        made = self.new(ir.IndirectBranch, VOID, opcode, [self.typed_value()])
        made.destinations = []
        self.expect(",", "[")
        while self.before("]"):
            made.destinations.append(self.block())
        return made

    def resume(self, opcode: str) -> ir.Instruction:
        return self.new(ir.Resume, VOID, opcode, [self.typed_value()])

    def unreachable(self, opcode: str) -> ir.Instruction:
        return self.new(ir.Unreachable, VOID, opcode, [])


def _matches_callee(site: _CallSite) -> bool:
    """Whether llvmlite can take the call's type from its callee."""
    callee = site.operands[0]
    if not isinstance(callee, ir.Function):
        return isinstance(callee, InlineAssembly)
    declared = callee.ftype
    if site.variadic or declared.var_arg:
        return site.variadic == declared
    given = tuple([value.type for value in site.operands[1:]])
    return (site.result, given) == (declared.return_type, declared.args)


def _filled(kind: type[_Set], words: list[str]) -> _Set:
    attributes = set.__new__(kind)
    attributes.update(words)
    return attributes
