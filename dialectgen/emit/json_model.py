"""A model as JSON, for people and scripts that want to see what was understood."""

import json

from dialectgen.emit.python.passes import option_type
from dialectgen.model.constraints.words import operand_words, rule_words
from dialectgen.model.dialect import (
    Definition,
    Dialect,
    DialectType,
    EnumCase,
    EnumType,
    MetadataStruct,
    Model,
    Op,
    OpClass,
    Operand,
    Pass,
)
from dialectgen.model.patterns.nodes import Pattern

_Object = dict[str, object]


def emit_json(model: Model) -> str:
    document = {"version": 1, "dialects": [_dialect(each) for each in model.dialects]}
    return json.dumps(document, indent=2) + "\n"


def _dialect(dialect: Dialect) -> _Object:
    return {
        "name": dialect.name,
        **_definition(dialect.definition),
        "enums": [_enum(each) for each in dialect.enums],
        "types": [_type(each) for each in dialect.types],
        "op_classes": [_family(each, each.operands) for each in dialect.op_classes],
        "ops": [_op(each) for each in dialect.ops],
        "metadata": [_struct(each) for each in dialect.structs],
        "patterns": [_pattern(each) for each in dialect.patterns],
        "passes": [_pass(each) for each in dialect.passes],
    }


def _definition(definition: Definition) -> _Object:
    return {
        "record": definition.name,
        "python_name": definition.python_name,
        "place": str(definition.span),
        "summary": definition.summary,
        "description": definition.description,
    }


def _pattern(pattern: Pattern) -> _Object:
    return {
        **_definition(pattern.definition),
        "canonical": pattern.canonical,
        "ops": list(dict.fromkeys(use.op.name for use in pattern.uses)),
    }


def _pass(declared: Pass) -> _Object:
    options = [
        {
            "name": o.name,
            "type": option_type(o),
            "default": o.default.name if isinstance(o.default, EnumCase) else o.default,
            "summary": o.summary,
        }
        for o in declared.options
    ]
    return {
        "name": declared.name,
        **_definition(declared.definition),
        "pipeline": declared.is_pipeline,
        "options": options,
    }


def _enum(enum: EnumType) -> _Object:
    cases = {case.name: case.value for case in enum.cases}
    return {**_definition(enum.definition), "flags": enum.is_flags, "cases": cases}


def _type(type_: DialectType) -> _Object:
    parameters = [_operand(each, type_.parameters) for each in type_.parameters]
    return {
        "name": type_.name,
        **_definition(type_.definition),
        "parameters": parameters,
    }


def _struct(struct: MetadataStruct) -> _Object:
    fields = [
        {"name": each.name, "struct": struct.nested[each.name].definition.name}
        if each.name in struct.nested
        else _operand(each, struct.fields)
        for each in struct.fields
    ]
    return {"name": struct.name, **_definition(struct.definition), "fields": fields}


def _family(thing: Op | OpClass, everything: tuple[Operand, ...]) -> _Object:
    return {
        **_definition(thing.definition),
        "superclass": thing.superclass.definition.name if thing.superclass else None,
        "operands": [_operand(each, everything) for each in thing.operands],
    }


def _op(op: Op) -> _Object:
    everything = (*op.operands, *op.results)
    return {
        "name": op.name,
        **_family(op, everything),
        "results": [_operand(each, everything) for each in op.results],
        "verifier": [rule_words(each, everything) for each in op.verifier],
        "builder": op.method,
        "explicit_result_type": op.explicit_result,
        "callee": op.callee._asdict(),
        "attributes": op.traits.function,
        "value_attributes": dict(op.traits.values),
    }


def _operand(operand: Operand, everything: tuple[Operand, ...]) -> _Object:
    return {
        "name": operand.name,
        "python_name": operand.python_name,
        "kind": operand.role.value,
        "constraint": operand_words(operand, everything),
    }
