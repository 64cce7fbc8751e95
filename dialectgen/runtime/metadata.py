"""Dataclasses that live in a module as name/value metadata."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from typing import ClassVar, NamedTuple, Self, TypeVar, cast, dataclass_transform

from llvmlite import ir

from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.ir.core.attachments import Holder, attach, attached, detach, module_of
from dialectgen.ir.core.locations import source_notes, source_span
from dialectgen.runtime.errors import MismatchError, describe_argument
from dialectgen.runtime.ops.kinds import BARE_STRING, STRING, TYPE, Kind

_T = TypeVar("_T")
_Struct = TypeVar("_Struct", bound="MetadataStruct")


class _Field(NamedTuple):
    name: str
    python_name: str
    kind: Kind[object] | type[MetadataStruct]
    is_required: bool


def metadata_field(
    name: str,
    kind: Kind[_T] | type[_T],
    *,
    default: _T | None = None,
    default_factory: Callable[[], _T] | None = None,
) -> _T:
    """A dataclass's field that IR knows as `name`."""
    about = {"name": name, "kind": kind}
    if default is not None:
        return dataclasses.field(default=default, metadata=about)
    if default_factory is not None:
        return dataclasses.field(default_factory=default_factory, metadata=about)
    return cast(_T, dataclasses.field(metadata=about))


@dataclass_transform(kw_only_default=True, field_specifiers=(metadata_field,))
class MetadataStruct:
    """Makes its subclasses dataclasses. Its public members are frozen."""

    _name: ClassVar[str]
    _fields: ClassVar[tuple[_Field, ...]]
    _check: ClassVar[Callable[..., None]]

    def __init_subclass__(cls, *, name: str | None = None) -> None:
        if name is None:
            return
        fields = {
            k: v for k, v in vars(cls).items() if isinstance(v, dataclasses.Field)
        }
        annotations = cls.__annotations__ if fields else {}
        # Given strings, `dataclass` fails in a module that is not in `sys.modules`.
        cls.__annotations__ = dict.fromkeys(fields, object)
        dataclasses.dataclass(kw_only=True)(cls)
        cls.__annotations__ = annotations
        cls._name = name
        cls._fields = tuple(map(_described, fields.values()))

    def write(self, holder: ir.Module | ir.GlobalValue | ir.Instruction) -> None:
        """Attaches every field, in place of any earlier value. Raises OperandError."""
        module = module_of(_checked(holder))
        _admit(self)
        attach(holder, self._name, _node(self, module))

    @classmethod
    def read(cls, holder: ir.Module | ir.GlobalValue | ir.Instruction) -> Self | None:
        """What is attached, if anything. Raises DiagnosticError if it is malformed."""
        nodes = attached(_checked(holder), cls._name)
        try:
            if len(nodes) > 1:
                raise MismatchError(None, len(nodes), "one node")
            return _from_node(cls, nodes[0], None) if nodes else None
        except MismatchError as mismatch:
            message = str(mismatch.of(f"!{cls._name}"))
            if isinstance(holder, ir.Module):
                raise error(message) from None
            raise error(
                message, source_span(holder), notes=source_notes(holder)
            ) from None

    @classmethod
    def erase(cls, holder: ir.Module | ir.GlobalValue | ir.Instruction) -> None:
        """Removes what is attached, if anything."""
        detach(_checked(holder), cls._name)


def _checked(holder: object) -> Holder:
    if not isinstance(holder, ir.Module | ir.GlobalValue | ir.Instruction):
        found = describe_argument(holder)
        raise TypeError(f"expected a module, a global or an instruction, got {found}")
    return holder


def _described(field: dataclasses.Field[object]) -> _Field:
    missing = dataclasses.MISSING
    is_required = field.default is missing and field.default_factory is missing
    return _Field(
        field.metadata["name"], field.name, field.metadata["kind"], is_required
    )


def _admit(struct: MetadataStruct) -> None:
    try:
        _check_fields(struct)
    except MismatchError as mismatch:
        raise mismatch.of(f"!{struct._name}") from None


def _check_fields(struct: MetadataStruct) -> None:
    keys = []
    for _, name, kind, _ in struct._fields:
        value = getattr(struct, name)
        if isinstance(kind, Kind):
            keys.append(kind.admit(value, name))
        elif isinstance(value, MetadataStruct) and value._name == kind._name:
            _check_fields(value)
        else:
            raise Kind.refuse(value, name, f"a {kind.__name__}")
    if hasattr(struct, "_check"):
        type(struct)._check(*keys)


def _node(struct: MetadataStruct, module: ir.Module) -> ir.MDValue:
    operands: list[ir.Value | str] = []
    for name, python_name, kind, _ in struct._fields:
        value = getattr(struct, python_name)
        if not isinstance(kind, Kind):
            value = _node(value, module)
        elif isinstance(value, str):
            value = ir.MetaDataString(module, value.encode(errors="surrogateescape"))
        else:
            value = kind.encode(value, module)
        operands += (name, value)
    return module.add_metadata(operands)


def _from_node(struct: type[_Struct], node: ir.Value, name: str | None) -> _Struct:
    fields = {field.name: field for field in struct._fields}
    values: dict[str, object] = {}
    for key, operand in _pairs(node, name):
        if key not in fields:
            hint = did_you_mean(key, fields)
            found = f"'{key}' ({hint})" if hint else f"'{key}'"
            raise MismatchError(name, found, "the name of a field")
        if fields[key].python_name in values:
            raise MismatchError(key, "two", "one value")
        values[fields[key].python_name] = _decode(fields[key], operand)
    for field in fields.values():
        if field.is_required and field.python_name not in values:
            raise MismatchError(field.name, "none", "a value")
    made = struct(**values)
    _check_fields(made)
    return made


def _pairs(node: ir.Value, name: str | None) -> Iterator[tuple[str, ir.Value]]:
    if not isinstance(node, ir.MDValue) or len(node.operands) % 2:
        raise MismatchError(name, _shown(node), "a node of names and values")
    for key, value in zip(node.operands[::2], node.operands[1::2], strict=True):
        yield _text(key, name, "the name of a field"), value


def _decode(field: _Field, operand: ir.Value) -> object:
    if not isinstance(field.kind, Kind):
        return _from_node(field.kind, operand, field.name)
    if field.kind in (STRING, BARE_STRING):
        return _text(operand, field.name, "a string")
    if field.kind is TYPE and isinstance(operand.type, ir.MetaDataType):
        raise MismatchError(field.name, _shown(operand), "a constant")
    return field.kind.decode(operand, field.name)


def _text(operand: ir.Value, name: str | None, expected: str) -> str:
    if isinstance(operand, ir.MetaDataString):
        text = operand.string
        return text if isinstance(text, str) else text.decode(errors="surrogateescape")
    raise MismatchError(name, _shown(operand), expected)


def _shown(operand: ir.Value) -> str:
    return str(operand).rpartition(" = ")[2].strip()
