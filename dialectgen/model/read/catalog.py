"""What records say about attributes, enums and predicates, each worked out once."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from dialectgen.diagnostics import DiagnosticError, Note, Span
from dialectgen.diagnostics.messages import error
from dialectgen.model.attributes import (
    FLOAT_ATTRIBUTE_TYPES,
    ArrayAttribute,
    Attribute,
    BoolAttribute,
    EnumAttribute,
    FloatAttribute,
    IntegerAttribute,
    StringAttribute,
)
from dialectgen.model.constraints.terms import INTEGER, Shape, Sort, Term
from dialectgen.model.dialect import EnumCase, EnumType
from dialectgen.model.findings import AlreadyReportedError
from dialectgen.model.names import Namespace, class_name, member_name
from dialectgen.model.read.dags import (
    Entry,
    definition_of,
    is_def,
    list_entries,
    show,
    text_field,
)
from dialectgen.tablegen import Dag, Record, Records

_T = TypeVar("_T")
_DEFINING_CLASSES = (
    "TgPredicateMixin",
    "CppPredicateMixin",
    "DialectType",
    "NativePredicate",
    "PythonPredicate",
    "EnumCase",
)


class Parameter(NamedTuple):
    """A predicate's parameter. Its sort is None if it takes a type or a number."""

    name: str
    sort: Sort | None
    entry: Entry


class Catalog:
    """`constant_type` gives the one type that a `Type` record allows, if it is one."""

    def __init__(
        self, records: Records, constant_type: Callable[[Record, Span], Term | None]
    ) -> None:
        self._records = records
        self._constant_type = constant_type
        self._llvm_types = self._index("AttrLlvmType", "attr")
        self._members = self._index("EnumMembers", "attr")
        self._replacements = self._index("ReplacePredicate", "original")
        self._attributes: dict[Record, Attribute | Term | None] = {}
        self._parameters: dict[Record, tuple[Parameter, ...] | None] = {}

    def _index(self, class_name: str, field: str) -> dict[Record, Record]:
        found = self._records.derived_from(class_name)
        return {record.record(field): record for record in found}

    def replacement(self, predicate: Record) -> Record:
        entry = self._replacements.get(predicate)
        return entry.record("replacement") if entry else predicate

    def enum_member(self, enum: str, member: str) -> int | None:
        """The value that EnumMembers gives to the C++ name `enum::member`."""
        for attr, members in self._members.items():
            if _cpp_name(attr) == enum:
                cases = members.records("cases")
                values = (
                    c.integer("caseValue") for c in cases if c.string("name") == member
                )
                return next(values, None)
        return None

    def attribute(self, attr: Record) -> Attribute | Term:
        """An Attr's meaning; or its IR type, if only C++ can convert its values."""
        return _once(self._attributes, attr, self._read_attribute)

    def _read_attribute(self, attr: Record) -> Attribute | Term:
        immutable = bool(attr.fields.get("isImmutable"))
        sort = _sort_of(attr)
        if sort is Sort.STRING:
            return StringAttribute(not _omits_nul(attr), immutable=True)
        if sort is Sort.FLOAT:
            return FloatAttribute(self._float_type(attr), immutable=immutable)
        if sort is Sort.ARRAY:
            # Another length is another type, which may need another callee.
            return ArrayAttribute(self._element(attr), immutable=True)
        if attr.is_a("Enum"):
            width = attr.integer("width")
            if not 1 <= width <= 64:
                raise error("an enum has 1 to 64 bits", attr.span)
            enum = _enum(attr, attr, None, attr.is_a("FlagEnum"), width)
            return EnumAttribute(width, enum, immutable=immutable)
        type_ = self._llvm_type(attr)
        if not (isinstance(type_, Shape) and type_.head == INTEGER):
            return type_
        (bits,) = type_.parts
        assert isinstance(bits, int)
        if members := self._members.get(attr):
            name, is_flags = (
                class_name(_cpp_name(attr)),
                bool(members.integer("isFlags")),
            )
            enum = _enum(attr, members, name, is_flags, bits)
            return EnumAttribute(bits, enum, immutable=immutable)
        if bits == 1:
            return BoolAttribute(immutable=immutable)
        signed = bool(re.fullmatch(r"int(\d+_t)?", _cpp_name(attr)))
        return IntegerAttribute(bits, signed, immutable=immutable)

    def _float_type(self, attr: Record) -> Shape:
        type_ = self._constant_type(attr.record("llvmType"), attr.span)
        if isinstance(type_, Shape) and type_.head.name in FLOAT_ATTRIBUTE_TYPES:
            return type_
        raise error("a FloatAttr is of F16, BF16, F32 or F64", attr.span)

    def _element(
        self, attr: Record
    ) -> BoolAttribute | IntegerAttribute | FloatAttribute:
        record = attr.record("element")
        element = None if _sort_of(record) is Sort.ARRAY else self.attribute(record)
        if isinstance(element, BoolAttribute | IntegerAttribute | FloatAttribute):
            return element
        message = f"an ArrayAttr holds integers or floating-point numbers, not '{show(record)}'"
        raise error(message, attr.span)

    def _llvm_type(self, attr: Record) -> Term:
        link = self._llvm_types.get(attr)
        if link is None:
            hint = (
                f"add `def : AttrLlvmType<{show(attr)}, I32>;`, with the type it needs"
            )
            raise error(
                f"attribute '{show(attr)}' has no type in IR", attr.span, hint=hint
            )
        type_ = self._constant_type(link.record("llvmType"), link.span)
        if type_ is None:
            name = show(link.record("llvmType"))
            message = f"'{name}' is not one fixed type, as an attribute's must be"
            raise error(
                message, link.span, notes=[Note("the attribute is here", attr.span)]
            )
        return type_

    def was_read(self, predicate: Record) -> bool:
        return predicate in self._parameters

    def parameters(self, predicate: Record) -> tuple[Parameter, ...]:
        """A predicate's parameters, the first being its position."""
        return _once(self._parameters, predicate, _read_parameters)


def _once(
    known: dict[Record, _T | None], record: Record, read: Callable[[Record], _T]
) -> _T:
    if record not in known:
        try:
            known[record] = read(record)
        except DiagnosticError:
            known[record] = None
            raise
    value = known[record]
    if value is None:
        raise AlreadyReportedError
    return value


def _sort_of(attr: Record) -> Sort:
    """By a field, since a file may have classes of its own named FloatAttr or ArrayAttr."""
    if attr.name == "ImmutableStringAttr":
        return Sort.STRING
    kind = text_field(attr, "dialectgenKind")
    return {"float": Sort.FLOAT, "array": Sort.ARRAY}.get(kind, Sort.NUMBER)


def _omits_nul(attr: Record) -> bool:
    """The original's prelude says so in its C++, in the last argument of a call."""
    ending = re.search(r"\bfalse\s*\)$", text_field(attr, "toLlvmValue"))
    return bool(ending or attr.fields.get("omitsNul"))


def _cpp_name(attr: Record) -> str:
    return text_field(attr, "cppType").rpartition("::")[2]


def _enum(
    attr: Record, holder: Record, name: str | None, is_flags: bool, width: int
) -> EnumType:
    members, cases = Namespace("Python name"), []
    for record in holder.records("cases"):
        written, value = record.string("name"), record.integer("caseValue")
        if not 0 <= value < 1 << width:
            message = f"the value of '{written}' must be from 0 to {(1 << width) - 1}"
            raise error(message, record.span)
        members.claim(member_name(written), written, record.span)
        summary = " ".join(text_field(record, "summary").split())
        cases.append(
            EnumCase(written, member_name(written), value, summary, record.span)
        )
    if not cases:
        raise error(f"enum '{show(attr)}' has no cases", holder.span)
    return EnumType(definition_of(attr, name), tuple(cases), is_flags)


def _read_parameters(predicate: Record) -> tuple[Parameter, ...]:
    name = show(predicate)
    if sum(map(predicate.is_a, _DEFINING_CLASSES)) != 1:
        raise error(
            f"predicate '{name}' must be defined in exactly one way",
            predicate.span,
            hint="derive it from TgPredicate, PythonPredicate, BuiltinType or DialectType",
        )
    is_type = predicate.is_a("DialectType")
    if is_type:
        list_entries(predicate, "typeArguments", "args")
    written = list_entries(predicate, "arguments", "args")
    if not written:
        raise error(f"predicate '{name}' needs at least one parameter", predicate.span)
    if is_type and not is_def(written[0].value, "type"):
        raise error(
            "a DialectType's first parameter must be a plain `type`", written[0].span
        )
    names = Namespace("name")
    parameters = tuple(_parameter(entry, predicate) for entry in written)
    for parameter in parameters:
        names.claim(parameter.name, f"${parameter.name}", parameter.entry.span)
    capture = predicate.fields.get("capture")
    if isinstance(capture, tuple) and len(capture) not in (0, len(parameters) - 1):
        message = (
            "'capture' must be empty, or have an entry for each parameter but the first"
        )
        raise error(message, predicate.field_span("capture"))
    return parameters


def _parameter(entry: Entry, predicate: Record) -> Parameter:
    if entry.name is None:
        raise error("this parameter needs a `:$name`", entry.span)
    kind = entry.value.operator if isinstance(entry.value, Dag) else entry.value
    if isinstance(kind, Record) and kind.is_a("Attr"):
        return Parameter(entry.name, _sort_of(kind), entry)
    if predicate.is_a("DialectType"):
        if kind is not None and not is_def(kind, "value", "varargs"):
            return Parameter(entry.name, Sort.TYPE, entry)
    elif is_def(entry.value, "any"):
        return Parameter(entry.name, None, entry)
    elif is_def(entry.value, "type") or predicate.name == "StructType":
        return Parameter(entry.name, Sort.TYPE, entry)
    message = f"a parameter is a `type` or an attribute, not '{show(entry.value)}'"
    raise error(message, entry.span)
