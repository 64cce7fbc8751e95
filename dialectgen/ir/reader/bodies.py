"""Reading the blocks of a function."""

from collections.abc import Callable, Iterable

from llvmlite import ir

from dialectgen.ir.core.instructions import ANNOTATED
from dialectgen.ir.core.locations import ORIGIN
from dialectgen.ir.core.opcodes import BINARY, CASTS, TAIL_MARKERS
from dialectgen.ir.reader.control import ControlReader
from dialectgen.ir.reader.origins import Origin
from dialectgen.ir.reader.scope import Scope
from dialectgen.ir.reader.tokens import UnreadableError

_FUNCLETS = "catchswitch", "catchpad", "cleanuppad", "catchret", "cleanupret"
_RECORDS = "value", "declare", "declare_value", "assign", "label"
_READERS: dict[str, Callable[[ControlReader, str], ir.Instruction]] = {
    **dict.fromkeys(BINARY, ControlReader.binary),
    **dict.fromkeys(CASTS, ControlReader.cast),
    **dict.fromkeys(("call", *TAIL_MARKERS), ControlReader.call),
    **dict.fromkeys(("fneg", "freeze"), ControlReader.unary),
    **dict.fromkeys(("icmp", "fcmp"), ControlReader.compare),
    **dict.fromkeys(("load", "store"), ControlReader.load_or_store),
    **dict.fromkeys(_FUNCLETS, ControlReader.funclet),
    **{f"#dbg_{kind}": ControlReader.debug_record for kind in _RECORDS},
    "alloca": ControlReader.alloca,
    "atomicrmw": ControlReader.atomic_update,
    "br": ControlReader.branch,
    "callbr": ControlReader.call_branch,
    "cmpxchg": ControlReader.compare_exchange,
    "extractelement": ControlReader.lanes,
    "extractvalue": ControlReader.extract_value,
    "fence": ControlReader.fence,
    "getelementptr": ControlReader.address,
    "indirectbr": ControlReader.indirect_branch,
    "insertelement": ControlReader.lanes,
    "insertvalue": ControlReader.insert_value,
    "invoke": ControlReader.invoke,
    "landingpad": ControlReader.landing_pad,
    "phi": ControlReader.phi,
    "resume": ControlReader.resume,
    "ret": ControlReader.ret,
    "select": ControlReader.select,
    "shufflevector": ControlReader.lanes,
    "switch": ControlReader.switch,
    "unreachable": ControlReader.unreachable,
    "va_arg": ControlReader.va_arg,
}


class BodyReader(ControlReader):
    # What is being read, for locating an error.
    origin: Origin | None = None
    statement: int | None = None

    def body(self, scope: Scope, lines: Iterable[str], origin: Origin) -> None:
        self.scope, self.origin = scope, origin
        locate, blocks = origin.instruction, scope.blocks
        count = 0
        for line in lines:
            self.start(line)
            if line[0] != " ":
                self._start_block(f"%{self.tokens.pop()}", origin)
                continue
            if not blocks:
                self._start_block(scope.unlabelled_entry(), origin)
            self.statement = count
            instruction = self._instruction()
            setattr(instruction, ORIGIN, (locate, count))
            self.current_block.instructions.append(instruction)
            count += 1
        self.statement = None
        origin.instruction_count = count
        for block in blocks:
            block.terminator = block.instructions[-1]

    def _start_block(self, token: str, origin: Origin) -> None:
        blocks = self.scope.blocks
        self.current_block = self.scope.block(token)
        setattr(self.current_block, ORIGIN, (origin.block, len(blocks)))
        blocks.append(self.current_block)

    def _instruction(self) -> ir.Instruction:
        tokens = self.tokens
        opcode = tokens.pop()
        self.result = ""
        if opcode[0] == "%":
            self.result = opcode
            tokens.pop()
            opcode = tokens.pop()
        if opcode not in _READERS:
            raise UnreadableError(f"the instruction '{opcode}' is not supported")
        instruction = _READERS[opcode](self, opcode)
        if tokens[-1]:
            self.attachments(instruction.metadata)
            self.finish()
            if annotated := ANNOTATED.get(type(instruction)):
                instruction.__class__ = annotated
        return instruction
