"""Rewrites LLVM's intrinsics as ops in our language, and builds their model."""

import re
from collections.abc import Sequence
from pathlib import Path

from dialectgen import tablegen
from dialectgen.diagnostics import Diagnostic, Severity
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.dialect import Model
from dialectgen.model.findings import Findings
from dialectgen.model.intrinsics.properties import about, function_traits, value_traits
from dialectgen.model.intrinsics.signatures import InexpressibleError, Typed, TypeWriter
from dialectgen.model.names import escaped, method_name
from dialectgen.model.read.dialects import DialectBuilder
from dialectgen.tablegen import Record, Records

_IMMEDIATE = re.compile(r"\(IntegerType (1|8|16|32|64)\)")


def intrinsic_name(record: Record) -> str:
    derived = "llvm." + record.name.removeprefix("int_").replace("_", ".")
    return record.string("LLVMName") or derived


def import_intrinsics(records: Records, prefix: str) -> Model:
    """The dialect `prefix`. Its warnings list each intrinsic that was left out, and why."""
    prefix, findings = prefix.rstrip("."), Findings()
    writer = _OpWriter(records, prefix)
    written: list[tuple[Record, str]] = []
    for record in _with_prefix(records, prefix):
        try:
            written.append((record, writer.write(record)))
        except InexpressibleError as reason:
            findings.add(_left_out(record, str(reason)))
    head = (
        'include "dialectgen/Intrinsics.td" '
        f'def Imported : Dialect {{ let name = "{prefix}"; '
        f'let summary = "LLVM\'s `{prefix}.*` intrinsics."; }}'
    )
    text = "\n".join([head, *(line for _, line in written)])
    ours = tablegen.load(Path(records.files[0]).name, text=text)
    refusals = Findings()
    dialect = DialectBuilder(ours, refusals).build(ours.defs["Imported"])
    built = {op.definition.span.line for op in dialect.ops}
    for line, (record, _) in enumerate(written, 2):
        if line not in built:
            findings.add(_left_out(record, _reason(refusals.diagnostics, line)))
    return Model((dialect,), findings.diagnostics, (records,))


def _with_prefix(records: Records, prefix: str) -> list[Record]:
    if "Intrinsic" not in records.classes:
        message = f"{records.files[0]} defines no intrinsics"
        raise error(message, hint="give LLVM's llvm/IR/Intrinsics.td")
    named = {intrinsic_name(each): each for each in records.derived_from("Intrinsic")}
    found = [
        each for name, each in named.items() if f"{name}.".startswith(f"{prefix}.")
    ]
    if not found or not re.fullmatch(r"[\w.]+", prefix, re.ASCII):
        prefixes = {".".join(name.split(".")[:n]) for name in named for n in (2, 3)}
        hint = did_you_mean(
            prefix if prefix.startswith("llvm") else f"llvm.{prefix}.", prefixes
        )
        raise error(f"no intrinsic's name starts with '{prefix}.'", hint=hint)
    return found


def _left_out(record: Record, reason: str) -> Diagnostic:
    message = f"{intrinsic_name(record)} is left out: {reason}"
    return Diagnostic(message, record.span, Severity.WARNING)


def _reason(diagnostics: Sequence[Diagnostic], line: int) -> str:
    for diagnostic in diagnostics:
        spans = (diagnostic.span, *(note.span for note in diagnostic.notes))
        if any(s and s.line == line and not s.source.included_at for s in spans):
            return diagnostic.message
    return "its types cannot be expressed"


class _OpWriter:
    """Writes each intrinsic as one line of TableGen."""

    def __init__(self, records: Records, prefix: str) -> None:
        self._prefix = prefix
        self._taken: dict[str, str] = {}
        properties = records.derived_from("IntrinsicProperty")
        self._defaults = [each for each in properties if each.integer("IsDefault")]
        types = records.derived_from("LLVMType")
        self._by_encoding: dict[object, Record] = {
            t.values("Sig"): t for t in reversed(types)
        }

    def write(self, record: Record) -> str:
        mnemonic = intrinsic_name(record).removeprefix(self._prefix)[1:]
        class_name = self._claim(mnemonic)
        properties = list(record.records("IntrProperties"))
        if not record.integer("DisableDefaultAttributes"):
            properties += self._defaults
        returned = record.records("RetTypes")
        results = [
            Typed(f"result{n if len(returned) > 1 else ''}", t)
            for n, t in enumerate(returned)
        ]
        parameters = [
            Typed(_parameter_name(properties, index), type_)
            for index, type_ in enumerate(record.records("ParamTypes"))
        ]
        types = TypeWriter([*results, *parameters], self._by_encoding)
        ins = [_operand(types, p, properties, n) for n, p in enumerate(parameters, 1)]
        outs = [f"{types.constraint(each)}:${each.name}" for each in results]
        marked = dict(enumerate((each.name for each in parameters), 1))
        if len(results) == 1:
            marked[0] = results[0].name
        overloads = ", ".join(f'"{name}"' for name in types.overloads)
        return (
            f'def {class_name} : Op<Imported, "{mnemonic}", '
            f"[{', '.join(function_traits(properties))}]>, "
            f"OverloadedOn<[{overloads}]>, DeducedWherePossible {{ "
            f'let summary = "The intrinsic `{self._prefix}.{mnemonic}`."; '
            f"let arguments = (ins {', '.join(ins)}); let results = (outs {', '.join(outs)}); "
            f"let value_traits = [{', '.join(value_traits(properties, marked))}]; }}"
        )

    def _claim(self, mnemonic: str) -> str:
        """The op's class name, once it and its method's name are known to be free."""
        if not re.fullmatch(r"\w+(\.\w+)*", mnemonic, re.ASCII):
            raise InexpressibleError("its name has no valid mnemonic after the prefix")
        words = re.sub(r"(?<=\d)[._](?=\d)", "-", mnemonic).replace("_", ".").split(".")
        class_name = "".join(word[:1].upper() + word[1:] for word in words)
        class_name = escaped(f"{class_name}Op")
        for name in (class_name, method_name(mnemonic)):
            if self._taken.setdefault(name, mnemonic) != mnemonic:
                other = f"{self._prefix}.{self._taken[name]}"
                raise InexpressibleError(f"{other} has its Python name, {name}")
        return class_name


def _parameter_name(properties: Sequence[Record], index: int) -> str:
    info = about(properties, "ArgInfo", index + 1)
    for each in info.records("Properties") if info else ():
        if each.is_a("ArgName") and re.fullmatch(
            r"[A-Za-z]\w*", each.string("Name"), re.ASCII
        ):
            return each.string("Name")
    return f"arg{index}"


def _operand(
    types: TypeWriter, typed: Typed, properties: Sequence[Record], number: int
) -> str:
    if typed.type.record("VT").name == "isVoid":
        return f"varargs:${typed.name}"
    constraint = types.constraint(typed)
    immediate = _IMMEDIATE.fullmatch(constraint)
    if immediate and about(properties, "ImmArg", number):
        constraint = f"AttrI{immediate[1]}"
        if bounds := about(properties, "Range", number):
            least, most = bounds.integer("Lower"), bounds.integer("Upper") - 1
            kind = f"AttrSI{immediate[1]}" if least < 0 else constraint
            constraint = f"({kind} (between {least}, {most}))"
    return f"{constraint}:${typed.name}"
