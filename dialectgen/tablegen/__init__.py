"""TableGen text to records."""

from dialectgen.tablegen.loader import load
from dialectgen.tablegen.records import Record, RecordClass, Records, Value
from dialectgen.tablegen.values.resolved import Bits, Dag, Unresolved

__all__ = [
    "Bits",
    "Dag",
    "Record",
    "RecordClass",
    "Records",
    "Unresolved",
    "Value",
    "load",
]
