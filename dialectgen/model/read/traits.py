"""Traits, as the LLVM attributes of an op's declaration."""

from collections.abc import Iterable, Mapping

from dialectgen.diagnostics import DiagnosticError, Span
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model.dialect import Operand, Role, Traits
from dialectgen.model.findings import Findings
from dialectgen.model.llvm_attributes import KEYWORDS
from dialectgen.model.read.allocation import allocation_attribute
from dialectgen.model.read.dags import Entry, dags_in, entries, show
from dialectgen.tablegen import Dag, Record, Value

POINTER_ATTRIBUTES = frozenset(
    {"captures(none)", "noalias", "nonnull", "readnone", "readonly", "writeonly"}
)
# In the order that LLVM prints them. It prints `Other` as the default.
_LOCATIONS = {
    "Other": "",
    "ArgMem": "argmem",
    "InaccessibleMem": "inaccessiblemem",
    "ErrnoMem": "errnomem",
    "TargetMem0": "target_mem0",
    "TargetMem1": "target_mem1",
}
# A union of two is the bitwise or of their positions.
ACCESSES = ("none", "read", "write", "readwrite")
_PLACES = {
    "FnTrait": "among an op's traits",
    "ParamTrait": "in `value_traits` on an operand",
    "RetTrait": "in `value_traits` on the result",
}


def read_traits(
    op: Record,
    classes: Iterable[Record],
    targets: Mapping[str, Operand],
    findings: Findings,
) -> Traits:
    """The traits of `op`, and the value traits of its op `classes`."""
    function: set[str] = set()
    accesses: dict[str, int] | None = None
    for trait in op.records("traits"):
        with findings.recovering():
            if "FnTrait" not in _places(trait):
                raise _misplaced(trait, "FnTrait", _mention(trait, op))
            if trait.is_a("Memory"):
                accesses = _add_effects(trait, accesses or dict.fromkeys(_LOCATIONS, 0))
            elif not trait.is_a("CommutativeTrait"):
                function.add(allocation_attribute(trait) or _keyword(trait, findings))
    if accesses is not None:
        function.add(_memory_attribute(accesses))
    values: dict[str, set[str]] = {}
    for record in (*classes, op):
        for item in dags_in(record, "value_traits"):
            with findings.recovering():
                name, trait = _value_trait(item, targets)
                values.setdefault(name, set()).add(_keyword(trait, findings))
    by_name = {name: tuple(sorted(values[name])) for name in targets if name in values}
    commutative = any(each.is_a("CommutativeTrait") for each in op.records("traits"))
    return Traits(tuple(sorted(function)), by_name, commutative)


def _mention(trait: Record, op: Record) -> Span:
    """Where the head of the op's def names the trait. Lists keep no places of their own."""
    source, start = op.span.source, op.span.end
    found = source.text.find(trait.name, start, source.text.find(";", start))
    return Span(source, found, found + len(trait.name)) if found >= 0 else op.span


def _places(trait: Record) -> list[str]:
    return [each.name for each in trait.records("Properties")]


def _misplaced(trait: Record, place: str, span: Span) -> DiagnosticError:
    places = " or ".join(_PLACES[name] for name in _places(trait) if name in _PLACES)
    hint = f"it belongs {places}" if places else None
    return error(f"'{show(trait)}' cannot stand {_PLACES[place]}", span, hint=hint)


def _keyword(trait: Record, findings: Findings) -> str:
    if not trait.is_a("LlvmEnumAttributeTrait"):
        message = (
            f"trait '{show(trait)}' is neither an LlvmEnumAttributeTrait nor Memory"
        )
        raise error(message, trait.span)
    enumerator = trait.string("llvmEnum")
    if not (enumerator.isascii() and enumerator.isidentifier()):
        raise error(f"'{enumerator}' is not the name of an LLVM attribute", trait.span)
    if enumerator not in KEYWORDS:  # A later LLVM may have it.
        message = f"LLVM 22 has no attribute '{enumerator}', and will not read this op"
        hint = did_you_mean(enumerator, KEYWORDS)
        findings.warn(message, trait.span, hint, code="unknown-attribute")
    return KEYWORDS.get(enumerator, enumerator.lower())


def _add_effects(memory: Record, accesses: dict[str, int]) -> dict[str, int]:
    for effect, _, span in dags_in(memory, "effects"):
        verb = show(effect.operator) if isinstance(effect, Dag) else show(effect)
        if not isinstance(effect, Dag) or verb not in ACCESSES[1:]:
            raise error(
                f"a memory effect is read, write or readwrite, not '{verb}'", span
            )
        locations = [
            _location(entry.value, entry.span) for entry in entries(effect, span)
        ]
        for location in locations or _LOCATIONS:
            accesses[location] |= ACCESSES.index(verb)
    return accesses


def _location(value: Value, span: Span) -> str:
    if isinstance(value, Record) and value.is_a("LlvmMemoryLocation"):
        name = value.string("name")
        if name in _LOCATIONS:
            return name
    hint = "use ArgMem, InaccessibleMem or Other"
    raise error(f"'{show(value)}' is not a memory location", span, hint=hint)


def _memory_attribute(accesses: Mapping[str, int]) -> str:
    default = accesses["Other"]
    parts = [
        f"{keyword}: {ACCESSES[accesses[location]]}"
        for location, keyword in _LOCATIONS.items()
        if accesses[location] != default
    ]
    if default or not parts:
        parts.insert(0, ACCESSES[default])
    return f"memory({', '.join(parts)})"


def _value_trait(item: Entry, targets: Mapping[str, Operand]) -> tuple[str, Record]:
    dag = item.value
    if not isinstance(dag, Dag) or dag.args != (None,) or dag.names[0] is None:
        raise error("a value trait must be `(Trait $name)`", item.span)
    trait, name, span = dag.operator, dag.names[0], entries(dag, item.span)[0].span
    if not isinstance(trait, Record) or not trait.is_a("Trait"):
        raise error(f"'{show(trait)}' is not a Trait", item.span)
    if name not in targets:
        message = f"'${name}' is not an operand or a result"
        raise error(message, span, hint=did_you_mean(name, targets))
    role = targets[name].role
    results = sum(target.role is Role.RESULT for target in targets.values())
    if role is Role.VARARGS or (role is Role.RESULT and results > 1):
        what = "varargs" if role is Role.VARARGS else "one of several results"
        raise error(f"LLVM has no place for a trait on {what}", span)
    place = "RetTrait" if role is Role.RESULT else "ParamTrait"
    if place not in _places(trait):
        raise _misplaced(trait, place, item.span)
    return name, trait
