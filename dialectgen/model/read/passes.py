"""Reads the passes that a dialect declares."""

import re

from dialectgen.diagnostics import Note
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model import names
from dialectgen.model.attributes import EnumAttribute
from dialectgen.model.dialect import EnumCase, EnumType, Pass, PassOption
from dialectgen.model.findings import Findings
from dialectgen.model.read.catalog import Catalog
from dialectgen.model.read.dags import definition_of, show, text_field
from dialectgen.tablegen import Record

_PASS_NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)
_OPTION_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")


def read_pass(record: Record, catalog: Catalog, findings: Findings) -> Pass:
    name = record.string("name")
    if not _PASS_NAME.fullmatch(name):
        hint = "use letters, digits, `-`, `_` and `.`"
        raise error(f'"{name}" is not a valid name for a pass', record.span, hint=hint)
    base = names.class_name(f"{definition_of(record).name}Base")
    options, taken = [], names.Namespace("Python name")
    with findings.all_or_nothing():
        for each in record.records("options"):
            with findings.recovering():
                options.append(_option(each, catalog))
    # In a class body, an option would hide an enum of its name from later options.
    for enum in {option.enum for option in options if option.enum}:
        taken.claim(enum.definition.python_name, enum.definition.name, record.span)
    seen: dict[str, PassOption] = {}
    for option in options:
        if option.name in seen:
            note = Note("the other is here", seen[option.name].span)
            message = f"'{name}' has two options named '{option.name}'"
            raise error(message, option.span, notes=[note])
        seen[option.name] = option
        taken.claim(option.python_name, option.name, option.span)
    return Pass(
        definition_of(record, base), name, tuple(options), record.is_a("Pipeline")
    )


def _option(record: Record, catalog: Catalog) -> PassOption:
    name = record.string("name")
    if not _OPTION_NAME.fullmatch(name):
        hint = 'use lower-case words with hyphens between, such as "most-rounds"'
        raise error(
            f'"{name}" is not a valid name for an option', record.span, hint=hint
        )
    if record.fields.get("defaultValue", "") is None:
        raise error(f"the option '{name}' has no default", record.span)
    default: bool | int | str | EnumCase
    enum = None
    if record.is_a("BoolOption"):
        default = bool(record.integer("defaultValue"))
    elif record.is_a("IntOption"):
        default = record.integer("defaultValue")
    elif record.is_a("StringOption"):
        default = record.string("defaultValue")
    elif record.is_a("EnumOption"):
        enum = _enum(record, catalog)
        default = _case(record, enum)
    else:
        hint = "use BoolOption, IntOption, StringOption or EnumOption"
        raise error(f"the option '{name}' has no type", record.span, hint=hint)
    summary = " ".join(text_field(record, "summary").split())
    return PassOption(
        name, names.option_name(name), summary, default, enum, record.span
    )


def _enum(option: Record, catalog: Catalog) -> EnumType:
    record = option.record("enum")
    attribute = catalog.attribute(record)
    enum = attribute.enum if isinstance(attribute, EnumAttribute) else None
    if enum is None or enum.is_flags:
        hint = "for flags, give the pass a BoolOption for each" if enum else None
        raise error(f"'{show(record)}' is not an Enum", option.span, hint=hint)
    spellings: dict[str, str] = {}
    for case in enum.cases:
        other = spellings.setdefault(re.sub("[-_]", "", case.name).lower(), case.name)
        if other != case.name:
            message = f"a pipeline cannot tell '{other}' from '{case.name}'"
            raise error(message, option.span, hint="it ignores case, `-` and `_`")
    return enum


def _case(option: Record, enum: EnumType) -> EnumCase:
    name, cases = (
        option.string("defaultValue"),
        {case.name: case for case in enum.cases},
    )
    if name not in cases:
        hint = did_you_mean(name, cases) or f"its cases are {', '.join(cases)}"
        message = f"'{enum.definition.name}' has no case '{name}'"
        raise error(message, option.span, hint=hint)
    return cases[name]
