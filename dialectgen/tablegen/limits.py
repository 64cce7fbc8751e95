"""How much a file may ask for. docs/tablegen.md lists these beside real use."""

from typing import NamedTuple

from dialectgen.diagnostics import Diagnostic, DiagnosticError, Span


class Limit(NamedTuple):
    name: str
    most: int
    unit: str

    def exceeded(self, span: Span | None = None) -> "LimitError":
        message = f"the {self.name} limit of {self.most:,} {self.unit} is exceeded"
        return LimitError(Diagnostic(message, span))


class LimitError(DiagnosticError):
    """Ends the whole load, where other errors end one statement."""


FILE_SIZE = Limit("file size", 64 * 2**20, "bytes")
INPUT_SIZE = Limit("total input size", 128 * 2**20, "characters")
TOKEN_COUNT = Limit("token count", 5_000_000, "tokens")
INCLUDE_DEPTH = Limit("include depth", 100, "files")
INCLUDE_COUNT = Limit("include count", 20_000, "includes")
NESTING = Limit("nesting", 1000, "levels")
RECURSION = Limit("recursion depth", 2000, "class values")
LIST_LENGTH = Limit("list length", 1_000_000, "elements")
STRING_LENGTH = Limit("string length", 16 * 2**20, "characters")
BITS_WIDTH = Limit("bits width", 65_536, "bits")
VALUE_SIZE = Limit("value size", 4_000_000, "parts")
RECORD_COUNT = Limit("record count", 1_000_000, "records")
ERROR_COUNT = Limit("error count", 100, "errors")
OUTPUT_SIZE = Limit("JSON output", 2**29, "characters")

# The allowance grows with the input, so that a few hostile lines are refused quickly.
BASE_STEPS = 20_000_000
STEPS_PER_CHARACTER = 100


def step_limit(characters: int) -> Limit:
    return Limit("evaluation", BASE_STEPS + STEPS_PER_CHARACTER * characters, "steps")
