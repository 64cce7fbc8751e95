"""The meaning of each predicate that is not defined by other predicates."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from keyword import iskeyword

from dialectgen.diagnostics import Span
from dialectgen.diagnostics.messages import error
from dialectgen.model.constraints.formulas import (
    TRUE,
    Compare,
    Equal,
    Foreign,
    Formula,
    OfFamily,
    atoms,
    terms_of,
)
from dialectgen.model.constraints.operations import OPERATIONS
from dialectgen.model.constraints.terms import (
    ARRAY,
    Shape,
    Sort,
    Term,
    Var,
    integer,
    pointer,
    struct,
    subterms,
    target,
    vector,
)
from dialectgen.model.findings import Findings
from dialectgen.model.read.catalog import Catalog, Parameter
from dialectgen.model.read.cpp import CppTranslator, UntranslatableError
from dialectgen.model.read.dags import show, text_field
from dialectgen.model.read.scope import Scope
from dialectgen.tablegen import Record

# What each of these predicates makes its position equal to, given its other arguments.
_TERMS: dict[str, Callable[[Sequence[Term]], Term]] = {
    "ArrayType": lambda parts: Shape(ARRAY, tuple(parts)),
    "FixedVectorType": lambda parts: vector(*parts),
    "IntegerType": lambda parts: integer(*parts),
    "PointerType": lambda parts: pointer(*parts),
    "ScalableVectorType": lambda parts: vector(parts[0], parts[1], 1),
    "StructType": lambda parts: struct(*parts),
    "VectorType": lambda parts: vector(*parts),
}


def primitive(
    predicate: Record,
    arguments: Sequence[Term],
    span: Span,
    catalog: Catalog,
    scope: Scope,
    findings: Findings,
) -> Formula:
    """What `predicate`, written at `span`, says of `arguments`."""
    name, (subject, *parts) = show(predicate), arguments
    if name in ("any", "eq"):
        return TRUE
    if predicate.is_a("EnumCase"):
        return _enum_case(predicate, subject, span, scope)
    if predicate.is_a("PythonPredicate"):
        return Foreign(name, tuple(arguments), _function_path(predicate))
    if predicate.is_a("TargetType"):
        parameters = catalog.parameters(predicate)[1:]
        return Equal(
            subject, target_shape(predicate.string("targetName"), parameters, parts)
        )
    if _is_from_prelude(predicate):
        if name in _TERMS:
            return Equal(subject, _TERMS[name](parts))
        if name in OPERATIONS:
            return Equal(subject, OPERATIONS[name](*parts))
        if name == "AnyFloat":
            return OfFamily(subject, "float")
    formula = _translated(predicate, arguments, catalog, scope)
    if formula is not None:
        _check_sorts(formula, f"'{name}'", span, scope)
        return formula
    findings.warn(
        f"the C++ of '{name}' cannot be translated, so it is not checked",
        predicate.span,
        "supply its meaning with ReplacePredicate or EnumMembers, from "
        "dialectgen/Supplement.td",
        code="untranslated-cpp",
    )
    return Foreign(
        name, tuple(arguments), None, bool(text_field(predicate, "evaluate"))
    )


def target_shape(
    name: str, parameters: Sequence[Parameter], terms: Sequence[Term], sentinel: int = 0
) -> Shape:
    """A target type, whose types go before its numbers whatever the parameters' order."""
    pairs = list(zip(parameters, terms, strict=True))
    types = tuple(term for parameter, term in pairs if parameter.sort is Sort.TYPE)
    numbers = tuple(
        term for parameter, term in pairs if parameter.sort is not Sort.TYPE
    )
    return target(name, types, numbers, sentinel)


def _is_from_prelude(predicate: Record) -> bool:
    """A file that leaves out our additions may use their names for C++ of its own."""
    core = ("ArrayType", "FixedVectorType", "IntegerType", "PointerType")
    return predicate.name in core or predicate.is_a("NativePredicate")


def _enum_case(case: Record, subject: Term, span: Span, scope: Scope) -> Formula:
    name, value = case.string("name"), case.integer("caseValue")
    scope.expect(subject, Sort.NUMBER, span, f"the enum case '{name}'")
    enum = scope.enums.get(subject) if isinstance(subject, Var) else None
    if enum and not any((c.name, c.value) == (name, value) for c in enum.cases):
        raise error(f"'{name}' is not a case of {enum.definition.python_name}", span)
    return Equal(subject, value)


def _function_path(predicate: Record) -> str:
    path = predicate.string("function")
    parts = path.split(".")
    if len(parts) < 2 or not all(
        p.isascii() and p.isidentifier() and not iskeyword(p) for p in parts
    ):
        message = f"'{path}' does not name a Python function"
        raise error(message, predicate.span, hint='write "package.module.function"')
    return path


def _translated(
    predicate: Record, arguments: Sequence[Term], catalog: Catalog, scope: Scope
) -> Formula | None:
    names = [parameter.name for parameter in catalog.parameters(predicate)]
    by_name = dict(zip(names, arguments, strict=True))
    translator = CppTranslator(by_name, catalog.enum_member, scope.fresh)
    with suppress(UntranslatableError):
        if evaluate := text_field(predicate, "evaluate"):
            return Equal(arguments[0], translator.expression(evaluate))
        if not predicate.fields.get("capture"):
            return translator.condition(text_field(predicate, "check"))
    return None


def _check_sorts(formula: Formula, needer: str, span: Span, scope: Scope) -> None:
    """C++ parameters are often `any`, so only the translation knows what they must be."""
    for atom in atoms(formula):
        if isinstance(atom, Equal):
            scope.expect_alike(atom.left, atom.right, span)
        for term in terms_of(atom):
            if isinstance(atom, Compare | OfFamily):
                sort = Sort.NUMBER if isinstance(atom, Compare) else Sort.TYPE
                scope.expect(term, sort, span, needer)
            for shape in subterms(term):
                if isinstance(shape, Shape):
                    for index, part in enumerate(shape.parts):
                        scope.expect(part, shape.head.sort_of(index), span, needer)
