from collections.abc import Mapping, Sequence, ValuesView
from typing import TypeAlias

from ._utils import NameScope
from .context import Context
from .types import FunctionType, IdentifiedStructType, Type
from .values import (
    DIToken,
    DIValue,
    Function,
    GlobalValue,
    MDValue,
    NamedMetaData,
    NamedValue,
    Value,
)

_MetadataOperand: TypeAlias = Value | str | Sequence[_MetadataOperand] | None

class Module:
    context: Context
    name: str
    data_layout: str
    scope: NameScope
    triple: str
    globals: dict[str, GlobalValue]
    metadata: list[NamedValue]
    namedmetadata: dict[str, NamedMetaData]
    _metadatacache: dict[object, NamedValue]
    def __init__(self, name: str = "", context: Context = ...) -> None: ...
    def str_ditok_operands(
        self, operands: Sequence[tuple[str, object]]
    ) -> list[tuple[str, object]]: ...
    def add_metadata(self, operands: Sequence[_MetadataOperand]) -> MDValue: ...
    def add_debug_info(
        self,
        kind: str,
        operands: Mapping[str, _MetadataOperand | DIToken | int],
        is_distinct: bool = False,
    ) -> DIValue: ...
    def add_named_metadata(
        self, name: str, element: Value | Sequence[_MetadataOperand] | None = None
    ) -> NamedMetaData: ...
    def get_named_metadata(self, name: str) -> NamedMetaData: ...
    @property
    def functions(self) -> list[Function]: ...
    @property
    def global_values(self) -> ValuesView[GlobalValue]: ...
    def get_global(self, name: str) -> GlobalValue: ...
    def add_global(self, globalvalue: GlobalValue) -> None: ...
    def get_unique_name(self, name: str = "") -> str: ...
    def declare_intrinsic(
        self, intrinsic: str, tys: Sequence[Type] = (), fnty: FunctionType | None = None
    ) -> Function: ...
    def get_identified_types(self) -> dict[str, IdentifiedStructType]: ...
    def _get_body_lines(self) -> list[str]: ...
    def _get_metadata_lines(self) -> list[str]: ...
