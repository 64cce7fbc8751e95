"""Records in the format of `llvm-tblgen --dump-json`."""

import json
import re
from collections.abc import Iterable
from pathlib import PurePath

from dialectgen.tablegen import limits
from dialectgen.tablegen.aggregates import BitOf
from dialectgen.tablegen.loader import room_to_work
from dialectgen.tablegen.records import Record, Records, Value
from dialectgen.tablegen.terms import Variable
from dialectgen.tablegen.values import Bits, Dag, Unresolved, printed

_SURROGATE = re.compile("[\ud800-\udfff]")


def dump_records(records: Records) -> str:
    """One line of JSON, with its keys sorted."""
    instances: dict[str, list[str]] = {name: [] for name in sorted(records.classes)}
    entries = {"!tablegen_json_version": "1"}
    writer = _Writer()
    with room_to_work():
        for name in sorted(records.defs):
            record = records.defs[name]
            entries[name] = writer.record(record)
            for superclass in record.superclasses:
                instances[superclass].append(name)
    entries["!instanceof"] = _plain(instances)
    return _SURROGATE.sub("\ufffd", _object(entries)) + "\n"


_plain = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def _object(entries: dict[str, str]) -> str:
    pairs = [f"{_plain(key)}:{entries[key]}" for key in sorted(entries)]
    return f"{{{','.join(pairs)}}}"


class _Writer:
    """Builds text itself, since `json` recurses in C and cannot stop at a limit."""

    def __init__(self) -> None:
        self._room = limits.OUTPUT_SIZE.most
        self._references: dict[Record, str] = {}

    def record(self, record: Record) -> str:
        entries = {name: self._value(value) for name, value in record.fields.items()}
        spans = (record.span, *record.instantiated_at)
        loose = [n for n, field in record._declared.items() if field.has_field_keyword]
        entries["!anonymous"] = "true" if record.is_anonymous else "false"
        entries["!fields"] = _plain(loose)
        entries["!locs"] = _plain(
            [f"{PurePath(s.source.path).name}:{s.line}" for s in spans]
        )
        entries["!name"] = _plain(record.name)
        entries["!superclasses"] = self._counted(_plain(record.superclasses))
        return _object(entries)

    def _counted(self, text: str) -> str:
        self._room -= len(text) + 1
        if self._room < 0:
            raise limits.OUTPUT_SIZE.exceeded()
        return text

    def _array(self, items: Iterable[Value]) -> str:
        return f"[{','.join([self._value(item) for item in items])}]"

    def _value(self, value: Value) -> str:
        if isinstance(value, Record):
            if value not in self._references:
                name = _plain(value.name)
                self._references[value] = (
                    f'{{"def":{name},"kind":"def","printable":{name}}}'
                )
            return self._counted(self._references[value])
        if isinstance(value, str):
            return self._counted(_plain(value))
        if value is None or isinstance(value, int):
            return self._counted("null" if value is None else str(value))
        if isinstance(value, tuple | Bits):
            return self._array(value.bits if isinstance(value, Bits) else value)
        entries = self._dag(value) if isinstance(value, Dag) else _unresolved(value)
        entries["printable"] = _plain("".join(map(self._counted, printed(value))))
        return _object(entries)

    def _dag(self, dag: Dag) -> dict[str, str]:
        arguments = [
            self._array(pair) for pair in zip(dag.args, dag.names, strict=True)
        ]
        entries = {
            "kind": '"dag"',
            "operator": self._value(dag.operator),
            "args": f"[{','.join(arguments)}]",
        }
        if dag.operator_name is not None:
            entries["name"] = _plain(dag.operator_name)
        return entries


def _unresolved(value: Unresolved) -> dict[str, str]:
    if isinstance(value, Variable):
        return {"kind": '"var"', "var": _plain(value.name)}
    if isinstance(value, BitOf) and isinstance(whole := value.operands[0], Variable):
        return {
            "kind": '"varbit"',
            "var": _plain(whole.name),
            "index": str(value.detail),
        }
    return {"kind": '"complex"'}
