"""Records in the format of `llvm-tblgen --dump-json`."""

import re
from collections.abc import Iterable
from json.encoder import encode_basestring as quoted
from pathlib import PurePath

from dialectgen.diagnostics import Source, Span
from dialectgen.tablegen import limits
from dialectgen.tablegen.loader import room_to_work
from dialectgen.tablegen.records import Record, Records, Value
from dialectgen.tablegen.values.aggregates import BitOf
from dialectgen.tablegen.values.resolved import Bits, Dag, Unresolved, printed
from dialectgen.tablegen.values.terms import Variable

_LONGEST_KEPT = 10_000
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
    entries["!instanceof"] = _object({k: _names(v) for k, v in instances.items()})
    text = _object(entries) + "\n"
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _names(names: Iterable[str]) -> str:
    return f"[{','.join(map(quoted, names))}]"


def _object(entries: dict[str, str]) -> str:
    pairs = [f"{quoted(key)}:{entries[key]}" for key in sorted(entries)]
    return f"{{{','.join(pairs)}}}"


class _Writer:
    """Builds text itself, since `json` recurses in C and cannot stop at a limit."""

    def __init__(self) -> None:
        self._room = limits.OUTPUT_SIZE.most
        # Keyed by identity, which is quick to hash. The records keep the values alive.
        self._texts = {id(None): "null"}
        self._dag_texts: dict[int, str] = {}
        self._file_names: dict[Source, str] = {}

    def record(self, record: Record) -> str:
        entries = {name: self._value(value) for name, value in record.fields.items()}
        spans = (record.span, *record.instantiated_at)
        loose = [n for n, field in record._declared.items() if field.has_field_keyword]
        entries["!anonymous"] = "true" if record.is_anonymous else "false"
        entries["!fields"] = _names(loose)
        entries["!locs"] = _names(map(self._location, spans))
        entries["!name"] = quoted(record.name)
        entries["!superclasses"] = self._counted(_names(record.superclasses))
        return _object(entries)

    def _location(self, span: Span) -> str:
        if span.source not in self._file_names:
            self._file_names[span.source] = PurePath(span.source.path).name
        return f"{self._file_names[span.source]}:{span.line}"

    def _counted(self, text: str) -> str:
        self._room -= len(text) + 1
        if self._room < 0:
            raise limits.OUTPUT_SIZE.exceeded()
        return text

    def _array(self, items: Iterable[Value]) -> str:
        return f"[{','.join([self._value(item) for item in items])}]"

    def _value(self, value: Value) -> str:
        text = self._texts.get(id(value))
        if text is not None:
            return self._counted(text)
        text = self._new_value(value)
        if len(text) <= _LONGEST_KEPT:
            self._texts[id(value)] = text
        return text

    def _printable(self, value: Value) -> str:
        """Every dag is printed whole, so an inner one is printed once and reused."""
        if not isinstance(value, Dag):
            return "".join(map(self._counted, printed(value)))
        if id(value) not in self._dag_texts:
            pieces = [self._printable(piece) for piece in value._pieces()]
            self._dag_texts[id(value)] = "".join(pieces)
        return self._counted(self._dag_texts[id(value)])

    def _new_value(self, value: Value) -> str:
        if isinstance(value, tuple | Bits):
            return self._array(value.bits if isinstance(value, Bits) else value)
        if isinstance(value, Record):
            name = quoted(value.name)
            return self._counted(f'{{"def":{name},"kind":"def","printable":{name}}}')
        if isinstance(value, Dag | Unresolved):
            entries = self._dag(value) if isinstance(value, Dag) else _unresolved(value)
            entries["printable"] = quoted(self._printable(value))
            return _object(entries)
        return self._counted(quoted(value) if isinstance(value, str) else str(value))

    def _dag(self, dag: Dag) -> dict[str, str]:
        pairs = zip(dag.args, dag.names, strict=True)
        arguments = [self._array(pair) for pair in pairs]
        entries = {
            "kind": '"dag"',
            "operator": self._value(dag.operator),
            "args": f"[{','.join(arguments)}]",
        }
        if dag.operator_name is not None:
            entries["name"] = quoted(dag.operator_name)
        return entries


def _unresolved(value: Unresolved) -> dict[str, str]:
    if isinstance(value, Variable):
        return {"kind": '"var"', "var": quoted(value.name)}
    if isinstance(value, BitOf) and isinstance(whole := value.operands[0], Variable):
        return {
            "kind": '"varbit"',
            "var": quoted(whole.name),
            "index": str(value.detail),
        }
    return {"kind": '"complex"'}
