"""The commonest generated check."""

from dialectgen.runtime.errors import MismatchError


def expect(operand: str, got: object, expected: object, why: str = "") -> None:
    """Refuses an operand's type or value unless it equals `expected`."""
    if got is not expected and got != expected:
        raise MismatchError(operand, got, f"{{}} ({why})" if why else "{}", expected)
