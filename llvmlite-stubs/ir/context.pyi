from ._utils import NameScope
from .types import IdentifiedStructType

class Context:
    scope: NameScope
    identified_types: dict[str, IdentifiedStructType]
    def __init__(self) -> None: ...
    def get_identified_type(
        self, name: str, packed: bool = False
    ) -> IdentifiedStructType: ...

global_context: Context
