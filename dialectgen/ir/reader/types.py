"""Reading types, and attributes, which may hold types."""

import re

from llvmlite import ir

from dialectgen.ir.core.attributes import OpenArgumentAttributes
from dialectgen.ir.core.spelling import name_of, unquoted
from dialectgen.ir.core.types import (
    BFloatType,
    Fp80Type,
    Fp128Type,
    NumberedStructType,
    PpcFp128Type,
    ScalableVectorType,
    TargetType,
    TokenType,
    X86AmxType,
)
from dialectgen.ir.reader.tokens import Cursor, UnreadableError, joined

VOID = ir.VoidType()
LABEL = ir.LabelType()
METADATA = ir.MetaDataType()
TOKEN = TokenType()
BOOL = ir.IntType(1)

_KEYWORD_TYPES = (
    *(VOID, LABEL, METADATA, TOKEN),
    *(ir.HalfType(), ir.FloatType(), ir.DoubleType(), BFloatType()),
    *(Fp80Type(), Fp128Type(), PpcFp128Type(), X86AmxType()),
)
_OTHER_TYPE_START = re.compile(r"[%<\[{]|(ptr|target|i\d+)$")
_NUMERIC_ATTRIBUTE = re.compile(r"(align|dereferenceable(?:_or_null)?)[ (](\d+)\)?")


class TypeReader(Cursor):
    def __init__(self, context: ir.Context) -> None:
        super().__init__()
        self._context = context
        # Types that are one token. `ptr` is not, because an address space may follow.
        self._named: dict[str, ir.Type] = {str(each): each for each in _KEYWORD_TYPES}
        self._pointers: dict[int, ir.PointerType] = {}
        self._vectors: dict[tuple[bool, int, str], ir.VectorType] = {}

    def at_type(self) -> bool:
        token = self.tokens[-1]
        return token in self._named or _OTHER_TYPE_START.match(token) is not None

    def type(self) -> ir.Type:
        token = self.tokens.pop()
        if (known := self._named.get(token)) is not None:
            return known
        if token == "ptr":
            return self.pointer(int(self.option("addrspace") or 0))
        if token[0] == "i":
            return self._named.setdefault(token, ir.IntType(int(token[1:])))
        if token[0] == "%":
            return self.struct(token)
        self.descend()
        composite = self._composite(token)
        self.ascend()
        return composite

    def pointer(self, addrspace: int) -> ir.PointerType:
        if addrspace not in self._pointers:
            self._pointers[addrspace] = ir.PointerType(addrspace=addrspace)
        return self._pointers[addrspace]

    def vector(self, element: ir.Type, count: int, scalable: bool) -> ir.VectorType:
        key = scalable, count, str(element)
        if key not in self._vectors:
            kind = ScalableVectorType if scalable else ir.VectorType
            self._vectors[key] = kind(element, count)
        return self._vectors[key]

    def shaped_like(self, shape: ir.Type, element: ir.Type) -> ir.Type:
        """A vector of `element` if `shape` is a vector, and else `element`."""
        if not isinstance(shape, ir.VectorType):
            return element
        return self.vector(element, shape.count, isinstance(shape, ScalableVectorType))

    def struct(self, token: str) -> ir.IdentifiedStructType:
        struct = self._named.get(token)
        if not isinstance(struct, ir.IdentifiedStructType):
            name = token[1:] if token[1].isdigit() else name_of(token)
            if self._context.scope.is_used(name):
                raise UnreadableError(f'both %{name} and %"{name}" name a struct')
            struct = self._named[token] = self._context.get_identified_type(name)
            if token[1].isdigit():
                struct.__class__ = NumberedStructType
        return struct

    def _composite(self, opening: str) -> ir.Type:
        if opening == "target":
            return self._target()
        if opening == "{":
            return ir.LiteralStructType(self._members())
        if opening == "<" and self.accept("{"):
            members = self._members()
            self.expect(">")
            return ir.LiteralStructType(members, packed=True)
        if opening not in ("<", "["):
            raise UnreadableError(f"the type '{opening}' is not supported")
        scalable = self.accept("vscale") and self.accept("x")
        count = int(self.tokens.pop())
        self.expect("x")
        element = self.type()
        if self.tokens.pop() == "]":
            return ir.ArrayType(element, count)
        return self.vector(element, count, scalable)

    def _members(self) -> list[ir.Type]:
        members = []
        while self.before("}"):
            members.append(self.type())
        return members

    def _target(self) -> TargetType:
        self.expect("(")
        name = unquoted(self.tokens.pop())
        types, ints = [], []
        while self.before(")"):
            if self.tokens[-1].isdigit():
                ints.append(int(self.tokens.pop()))
            else:
                types.append(self.type())
        return TargetType(name, types, ints)

    def type_or_function_type(self) -> ir.Type:
        result = self.type()
        if not self.accept("("):
            return result
        parameters, var_arg = [], False
        while self.before(")"):
            if not (var_arg := self.accept("...")):
                parameters.append(self.type())
        return ir.FunctionType(result, parameters, var_arg)

    def attribute(self) -> str:
        """One attribute, calling convention or other keyword, with its arguments."""
        tokens = self.tokens
        word = tokens.pop()
        if word in ("align", "cc"):
            self.accept("=")
            return f"{word} {tokens.pop()}"
        if self.accept("="):
            # Only a group may say `alignstack=8`.
            value = tokens.pop()
            return f"{word}={value}" if word[0] == '"' else f"{word}({value})"
        if tokens[-1] != "(":
            return word
        pieces, depth = [word, tokens.pop()], 1
        while depth:
            pieces.append(str(self.type()) if self.at_type() else tokens.pop())
            depth += (pieces[-1] == "(") - (pieces[-1] == ")")
        return (
            "".join(pieces) if word in ("allocsize", "vscale_range") else joined(pieces)
        )

    def words_before_type(self) -> list[str]:
        words = []
        while not self.at_type():
            words.append(self.attribute())
        return words


def argument_attributes(words: list[str]) -> OpenArgumentAttributes:
    attributes = OpenArgumentAttributes()
    for word in words:
        if numeric := _NUMERIC_ATTRIBUTE.fullmatch(word):
            setattr(attributes, numeric[1], int(numeric[2]))
        else:
            attributes.add(word)
    return attributes
