"""An intrinsic's properties, as traits in our language."""

from collections.abc import Iterator, Sequence

from dialectgen.tablegen import Record

_FUNCTION_TRAITS = {
    f"Intr{name}": name
    for name in (
        "Cold",
        "Convergent",
        "NoCallback",
        "NoCreateUndefOrPoison",
        "NoDuplicate",
        "NoFree",
        "NoMerge",
        "NoReturn",
        "NoSync",
        "Speculatable",
        "WillReturn",
    )
}
# LLVM adds the attributes that take a number, such as `align`, when it reads the module.
_VALUE_TRAITS = (
    "ImmArg",
    "NoAlias",
    "NoCapture",
    "NoUndef",
    "NonNull",
    "ReadNone",
    "ReadOnly",
    "Returned",
    "WriteOnly",
)
_EVERYWHERE = frozenset(
    {"ArgMem", "ErrnoMem", "InaccessibleMem", "Other", "TargetMem0", "TargetMem1"}
)
_ONLY_AT = {
    "IntrArgMemOnly": {"ArgMem"},
    "IntrInaccessibleMemOnly": {"InaccessibleMem"},
    "IntrInaccessibleMemOrArgMemOnly": {"ArgMem", "InaccessibleMem"},
    "IntrNoMem": set[str](),
}


def function_traits(properties: Sequence[Record]) -> Iterator[str]:
    names = {each.name for each in properties}
    if "IntrNoReturn" in names:
        names.discard("IntrWillReturn")
    for name, trait in _FUNCTION_TRAITS.items():
        if name in names:
            yield f'LlvmEnumAttributeTrait<"{trait}">'
    if "Throws" not in names:
        yield "NoUnwind"
    reads, writes = _accesses(properties)
    # With side effects, LLVM forgets that an intrinsic touches no memory.
    unknown = reads == writes == _EVERYWHERE
    if not unknown and (reads or writes or "IntrHasSideEffects" not in names):
        pairs = (("read", reads), ("write", writes))
        effects = (f"({verb} {', '.join(sorted(at))})" for verb, at in pairs if at)
        yield f"Memory<[{', '.join(effects)}]>"


def _accesses(properties: Sequence[Record]) -> tuple[set[str], set[str]]:
    """Where it may read, and where it may write. Each property takes some away."""
    reads, writes = set(_EVERYWHERE), set(_EVERYWHERE)
    for each in properties:
        reads &= _ONLY_AT.get(each.name, _EVERYWHERE)
        writes &= _ONLY_AT.get(each.name, _EVERYWHERE)
        for accesses, verb, other in (
            (reads, "Read", "Write"),
            (writes, "Write", "Read"),
        ):
            if each.name == f"Intr{other}Mem":
                accesses.clear()
            elif each.is_a(f"Intr{verb}"):
                accesses.intersection_update(at.name for at in each.records("MemLoc"))
    return reads, writes


def about(properties: Sequence[Record], kind: str, number: int) -> Record | None:
    """The property of that class on parameter `number`, from 1; 0 is the result."""
    found = (p for p in properties if p.is_a(kind) and p.integer("ArgNo") == number)
    return next(found, None)


def value_traits(properties: Sequence[Record], names: dict[int, str]) -> Iterator[str]:
    for each in properties:
        for kind in filter(each.is_a, _VALUE_TRAITS):
            if name := names.get(each.integer("ArgNo")):
                trait = f'LlvmEnumAttributeTrait<"{kind}", [ParamTrait, RetTrait]>'
                yield f"({trait} ${name})"
