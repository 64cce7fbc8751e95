"""LLVM's instructions and intrinsics as ops, read from dialectgen/Instructions.td."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from dialectgen.diagnostics import Span
from dialectgen.diagnostics.messages import error
from dialectgen.diagnostics.suggest import did_you_mean
from dialectgen.model import names
from dialectgen.model.attributes import (
    AttributeValue,
    BoolAttribute,
    IntegerAttribute,
)
from dialectgen.model.constraints.deduction import plan_checks
from dialectgen.model.constraints.formulas import (
    Compare,
    Equal,
    Formula,
    OfFamily,
    all_of,
    any_of,
)
from dialectgen.model.constraints.operations import (
    LANE_COUNT,
    LANE_WIDTH,
    MEMBER,
    MEMBER_COUNT,
)
from dialectgen.model.constraints.terms import (
    INTEGER,
    POINTER,
    VECTOR,
    Head,
    Term,
    part_of,
)
from dialectgen.model.dialect import Callee, Definition, Op, Operand, Role, Traits
from dialectgen.model.findings import Findings
from dialectgen.model.patterns.nodes import Literal, MatchedOp, OpUse
from dialectgen.model.read.catalog import Catalog
from dialectgen.model.read.constraints import ConstraintReader
from dialectgen.model.read.dags import list_entries, text_field
from dialectgen.model.read.signature import SignatureReader
from dialectgen.tablegen import Record, Records

_ORDERS = ("gt", "ge", "lt", "le")
PREDICATES = {
    "icmp": ("eq", "ne", *(sign + order for sign in "us" for order in _ORDERS)),
    "fcmp": (
        *(nan + order for nan in "ou" for order in ("eq", "ne", *_ORDERS)),
        *("ord", "uno", "true", "false"),
    ),
}
SYMMETRIC_PREDICATES = frozenset({"eq", "ne", "oeq", "one", "ueq", "une", "ord", "uno"})


class Instructions:
    """Builds each when a pattern first names it."""

    def __init__(self, records: Records, catalog: Catalog, findings: Findings) -> None:
        self._records = records
        self._catalog = catalog
        self._findings = findings
        self._constraints = ConstraintReader(catalog, findings)
        self._built: dict[str, Op] = {}

    def use(self, operator: Record, span: Span) -> OpUse:
        flags: list[str] = []
        while operator.is_a("WithFlags"):
            flags += operator.strings("flags")
            operator = operator.record("instruction")
        if operator.is_a("IntrinsicInst"):
            name = operator.string("intrinsic")
            signature = self._intrinsic(name, span)
        else:
            name, signature = operator.string("pythonClass").lower(), operator
        _check_flags(name, flags, signature, span)
        if name not in self._built:
            self._built[name] = self._op(name, signature)
        return OpUse(self._built[name], "", span, tuple(dict.fromkeys(flags)))

    @cached_property
    def _intrinsics(self) -> dict[str, Record]:
        signatures = self._records.derived_from("IntrinsicSignatures")
        return {name: s for s in signatures for name in s.strings("intrinsics")}

    def _intrinsic(self, name: str, span: Span) -> Record:
        if name not in self._intrinsics:
            hint = did_you_mean(name, self._intrinsics) or (
                "leave out the types' suffix, or define it as an op of a dialect named `llvm`"
            )
            if f"llvm.{name}" in self._intrinsics:
                hint = f"did you mean 'llvm.{name}'?"
            raise error(f"Instructions.td has no intrinsic '{name}'", span, hint=hint)
        return self._intrinsics[name]

    def _op(self, name: str, record: Record) -> Op:
        reader = SignatureReader(
            self._catalog, self._constraints, self._findings, names.operand_name
        )
        with self._findings.all_or_nothing():
            reader.declare(list_entries(record, "arguments", "ins"))
            reader.declare(list_entries(record, "results", "outs"), results=True)
            *operands, result = reader.constrained()
            verifier = reader.verifier(record)
        plan = plan_checks(
            operands, [result], verifier, reader.scope.sorts, explicit_result=None
        )
        python_class = text_field(record, "pythonClass")
        overloads = () if python_class else tuple(record.strings("overloads"))
        method = names.method_name(name.removeprefix("llvm."))
        return Op(
            definition=Definition(record, python_class or "Intrinsic", "", ""),
            name=name,
            mnemonic=name,
            method=method,
            hook="",
            superclass=None,
            operands=tuple(map(_without_bool, operands)),
            results=(result,),
            verifier=tuple(verifier),
            explicit_result=len(plan.inputs) > len(operands),
            plan=plan,
            callee=Callee(overloads=overloads),
            traits=Traits(("memory(none)",), {}, bool(record.integer("commutes"))),
            captures=reader.scope.captures,
            opcode=name if python_class else "call",
        )


def _without_bool(operand: Operand) -> Operand:
    """Python matches an intrinsic's `i1` as a number."""
    is_bool = isinstance(operand.attribute, BoolAttribute)
    return operand._replace(attribute=IntegerAttribute(1)) if is_bool else operand


def _check_flags(name: str, flags: list[str], signature: Record, span: Span) -> None:
    allowed = signature.strings("allowedFlags")
    for flag in flags:
        if flag not in allowed:
            hint = f"its flags are {', '.join(allowed)}" if allowed else None
            raise error(f"'{name}' cannot have the flag '{flag}'", span, hint=hint)


def lanes_of(type_: Term, family: str | Head) -> Formula:
    """The type is of the family, or a vector of such."""
    lane = OfFamily(part_of(type_, VECTOR, 0), family)
    return any_of((OfFamily(type_, family), all_of((OfFamily(type_, VECTOR), lane))))


def holds_literal(type_: Term, value: Literal) -> Formula:
    if value == "poison":
        return all_of(())
    if value == "null":
        return lanes_of(type_, POINTER)
    return lanes_of(type_, "number" if isinstance(value, int) else "float")


def means_one(use: OpUse, value: Literal, type_: Term) -> Formula:
    """An `i1` cannot be shifted by 1, and its 1 is -1 to `nsw`. A rule leaves those alone."""
    is_number = "nsw" in use.flags or use.op.opcode in ("shl", "lshr", "ashr")
    return (
        Compare(">", LANE_WIDTH(type_), 1) if is_number and value == 1 else all_of(())
    )


def holds_integer(type_: Term, *, is_splat: bool) -> Formula:
    return lanes_of(type_, INTEGER) if is_splat else OfFamily(type_, INTEGER)


def has_float_flags(use: OpUse, type_: Term) -> Formula:
    """A `select` can have flags only if it chooses floating-point numbers."""
    is_flagged = use.op.opcode == "select" and use.flags
    return lanes_of(type_, "float") if is_flagged else all_of(())


def written_facts(
    op: Op, listed: AttributeValue | None, inputs: Mapping[str, Term], result: Term
) -> Formula:
    """What an instruction's written indices or mask, `listed`, say of its types."""
    if not isinstance(listed, tuple):
        return all_of(())
    numbers = [int(each) for each in listed]
    if op.opcode == "shufflevector":
        return _mask_fits(numbers, inputs["lhs"])
    if op.opcode in ("extractvalue", "insertvalue"):
        member = inputs.get("value", result)
        return all_of(_is_member(member, inputs["aggregate"], numbers))
    return all_of(())


def borrowed_facts(lister: MatchedOp, inputs: Sequence[Term], result: Term) -> Formula:
    """A matched mask or indices are valid again for operands like the matched ones."""
    old = [each.variable for each in lister.operands]
    if lister.use.op.opcode == "shufflevector":
        return Equal(LANE_COUNT(inputs[0]), LANE_COUNT(old[0]))
    # Of the two instructions with indices, `insertvalue` has the member as an operand.
    member = inputs[1] if len(inputs) == 3 else result
    matched = old[1] if len(old) == 3 else lister.variable
    return all_of((Equal(inputs[0], old[0]), Equal(member, matched)))


def fits_literal(type_: Term, value: Literal) -> Formula:
    """An integer matches only lanes that hold it, as signed or as unsigned."""
    if not isinstance(value, int):
        return all_of(())
    bits = (~value).bit_length() + 1 if value < 0 else value.bit_length()
    if bits <= 1:
        return all_of(())
    return any_of((Compare(">=", LANE_WIDTH(type_), bits), lanes_of(type_, "float")))


def _mask_fits(mask: list[int], vector: Term) -> Formula:
    """A scalable vector, whose count is negative, can only be splatted."""
    if set(mask) in ({0}, {-1}):
        return all_of(())
    return Compare(">", LANE_COUNT(vector), max(mask) // 2)


def _is_member(member: Term, whole: Term, indices: list[int]) -> Iterator[Formula]:
    for index in indices:
        yield Compare(">", MEMBER_COUNT(whole), index)
        whole = MEMBER(whole, index)
    yield Equal(member, whole)


def is_immediate(op: Op, operand: Operand) -> bool:
    """Whether this is a number that an intrinsic takes as a constant."""
    return op.opcode == "call" and operand.role is Role.ATTRIBUTE
