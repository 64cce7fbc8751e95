"""Reading operands: names, constants and metadata."""

from llvmlite import ir

from dialectgen.ir.core.constants import ConstantExpression, Poison
from dialectgen.ir.core.metadata import InlineMetadata
from dialectgen.ir.core.opcodes import BINARY, CASTS
from dialectgen.ir.core.spelling import unquoted_bytes
from dialectgen.ir.core.text_holes import hole, literal
from dialectgen.ir.core.types import ScalableVectorType
from dialectgen.ir.reader.numbers import number
from dialectgen.ir.reader.scope import Scope
from dialectgen.ir.reader.tokens import UnreadableError, joined
from dialectgen.ir.reader.types import METADATA, TypeReader

EXPRESSIONS = BINARY | CASTS
EXPRESSIONS |= {
    "getelementptr",
    "extractelement",
    "insertelement",
    "shufflevector",
    "ptrauth",
}
_WRAPPERS = frozenset(("dso_local_equivalent", "no_cfi"))
_ZEROS = frozenset(("zeroinitializer", "null", "none"))
_VALUE_WORDS = EXPRESSIONS | _WRAPPERS | _ZEROS
_VALUE_WORDS |= {"true", "false", "undef", "poison", "splat", "blockaddress"}
_CLOSERS = {"[": "]", "{": "}", "<": ">"}
# Longer vectors of one repeated element are not spelled out.
_MOST_REPEATS = 4096


class ValueReader(TypeReader):
    scope: Scope

    def __init__(self, module: ir.Module) -> None:
        super().__init__(module.context)
        self.module = module
        self.globals: dict[str, ir.GlobalValue] = {}
        self.scopes: dict[str, Scope] = {}
        self.attribute_groups: dict[str, list[str]] = {}
        # By the id of their type, which each keeps alive. llvmlite's types hash slowly.
        self._scalars: dict[tuple[int, str], ir.Constant] = {}

    def node(self, number: int) -> ir.NamedValue:
        raise NotImplementedError

    def typed_value(self) -> ir.Value:
        return self.value(self.type())

    def value(self, type_: ir.Type) -> ir.Value:
        token = self.tokens.pop()
        first = token[0]
        if first == "%":
            return self.scope.values.get(token) or self.scope.value(token, type_)
        if first == "@":
            return self.globals[token]
        return self._scalars.get((id(type_), token)) or self._constant(type_, token)

    def block(self) -> ir.Block:
        self.expect("label")
        return self.scope.block(self.tokens.pop())

    def attributes_before_value(self) -> list[str]:
        words: list[str] = []
        while True:
            token = self.tokens[-1]
            is_word = token[0].isalpha() and not token.startswith('c"')
            if token[0] != '"' and (not is_word or token in _VALUE_WORDS):
                return words
            words.append(self.attribute())

    def attribute_group(self) -> list[str]:
        if self.tokens[-1].startswith("#"):
            return self.attribute_groups[self.tokens.pop()]
        return []

    def _constant(self, type_: ir.Type, token: str) -> ir.Value:
        if (scalar := _scalar(type_, token)) is not None:
            self._scalars[id(type_), token] = scalar
            return scalar
        self.descend()
        composite = self._composite_constant(type_, token)
        self.ascend()
        return composite

    def _composite_constant(self, type_: ir.Type, token: str) -> ir.Value:
        if token in _CLOSERS:
            return ir.Constant(type_, self._elements(type_, token))
        if token.startswith('c"'):
            return ir.Constant(type_, bytearray(unquoted_bytes(token)))
        if token == "splat":
            return self._splat(type_)
        if token == "blockaddress":
            return self._block_address(type_)
        if token in _WRAPPERS:
            return ConstantExpression(type_, f"{token} {{0:name}}", [self.value(type_)])
        if token not in EXPRESSIONS:
            raise UnreadableError(f"the constant '{token}' is not supported")
        words = [token]
        while self.tokens[-1] != "(":
            words.append(
                self.attribute() if self.tokens[-1] == "inrange" else self.tokens.pop()
            )
        operands: list[ir.Value] = []
        words.append(self.bracketed(operands))
        return ConstantExpression(type_, " ".join(words), operands)

    def _elements(self, type_: ir.Type, opening: str) -> list[ir.Value]:
        if opening == "<" and isinstance(type_, ir.BaseStructType):
            elements = self._elements(type_, self.tokens.pop())
            self.expect(">")
            return elements
        elements = []
        while self.before(_CLOSERS[opening]):
            elements.append(self.typed_value())
        return elements

    def _splat(self, type_: ir.Type) -> ir.Constant:
        assert isinstance(type_, ir.VectorType)
        self.expect("(")
        element = self.typed_value()
        self.expect(")")
        if isinstance(type_, ScalableVectorType):
            return ir.Constant(type_, element)
        if type_.count > _MOST_REPEATS:
            return ConstantExpression(type_, "splat ({0})", [element])
        return ir.Constant(type_, [element] * type_.count)

    def _block_address(self, type_: ir.Type) -> ir.BlockAddress:
        self.expect("(")
        scope = self.scopes[self.tokens.pop()]
        self.expect(",")
        address = ir.BlockAddress(scope.function, scope.block(self.tokens.pop()))
        self.expect(")")
        address.type = type_
        vars(address.basic_block)["is_address_taken"] = True
        return address

    def bracketed(self, operands: list[ir.Value]) -> str:
        """The layout of `(...)`. The values and nodes in it are appended to `operands`."""
        self.expect("(")
        pieces, depth = ["("], 1
        while depth:
            pieces.append(self.piece(operands))
            depth += (pieces[-1] == "(") - (pieces[-1] == ")")
        return joined(pieces)

    def piece(self, operands: list[ir.Value]) -> str:
        """The layout of one node, type, typed value or other token."""
        if names_node(self.tokens[-1]):
            return hole(operands, self.node(int(self.tokens.pop()[1:])))
        if not self.at_type():
            return literal(self.tokens.pop())
        type_ = self.type()
        if self.tokens[-1] in (",", ")"):
            return literal(type_)
        return hole(operands, self.value(type_))

    def metadata(self) -> ir.Value:
        """An operand of a node: a node, a string, null, or a value with its type."""
        token = self.tokens[-1]
        if names_node(token):
            return self.node(int(self.tokens.pop()[1:]))
        if self.accept("null"):
            return ir.Constant(METADATA, None)
        if token[0] != "!":
            return self.typed_value()
        self.tokens.pop()
        if token.startswith('!"'):
            return self._metadata_string(token)
        operands: list[ir.Value] = []
        return InlineMetadata(self.module, token + self.bracketed(operands), operands)

    def _metadata_string(self, token: str) -> ir.MetaDataString:
        # The constructor would use up a global's name for each string.
        string = object.__new__(ir.MetaDataString)
        string.parent, string.type, string._name = self.module, METADATA, ""
        string.string = text_or_bytes(token)
        return string

    def attachments(self, metadata: dict[str, ir.Value]) -> None:
        """Reads pairs such as `!dbg !7`, with or without commas."""
        tokens = self.tokens
        while self.accept(",") or tokens[-1].startswith("!"):
            if not tokens[-1].startswith("!"):
                return
            kind = tokens.pop()[1:]
            # A global may have several of one kind. A trailing space prints harmlessly.
            while kind in metadata:
                kind += " "
            metadata[kind] = self.metadata()


def names_node(token: str) -> bool:
    return token[:1] == "!" and token[1:].isdigit()


def text_or_bytes(literal: str) -> str | bytes:
    data = unquoted_bytes(literal)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def _scalar(type_: ir.Type, token: str) -> ir.Constant | None:
    """The constant, if `token` is the whole of it."""
    if token[0] in "-0123456789":
        return number(type_, token)
    if token in ("true", "false"):
        return ir.Constant(type_, token == "true")
    if token == "poison":
        return Poison(type_)
    if token == "undef":
        return _unexpanded(type_, ir.Undefined)
    if token not in _ZEROS:
        return None
    if type(type_) is ir.VectorType and type_.count <= _MOST_REPEATS:
        zero = ir.Constant(type_.element, 0.0 if type_.element.null == "0.0" else None)
        return ir.Constant(type_, [zero] * type_.count)
    return _unexpanded(type_, None)


def _unexpanded(type_: ir.Type, value: object) -> ir.Constant:
    """llvmlite's constructor would repeat `value` for each element of a vector."""
    constant = object.__new__(ir.Constant)
    constant.type, constant.constant = type_, value
    return constant
