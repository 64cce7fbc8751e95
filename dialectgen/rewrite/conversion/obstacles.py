"""Why a conversion cannot be made."""

from llvmlite import ir


class ObstacleError(Exception):
    """It becomes a message once the IR is as it was, so that the message quotes that."""

    def __init__(self, place: ir.Value, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.place, self.message, self.hint = place, message, hint
