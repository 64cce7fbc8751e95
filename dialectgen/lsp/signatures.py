"""The parameters of the class, predicate or op whose arguments are being written."""

from pathlib import Path
from typing import NamedTuple

from dialectgen.lsp.brackets import Bracket, open_brackets
from dialectgen.lsp.hover import comment_above
from dialectgen.lsp.names import Names
from dialectgen.lsp.outline import Outline
from dialectgen.lsp.workspace import Workspace
from dialectgen.model.read.dags import in_full
from dialectgen.tablegen import Dag, Record

_CONNECTIVES = ("and", "or", "not", "cond")


class Signature(NamedTuple):
    opening: str
    parameters: list[str]
    closing: str
    active: int
    documentation: str = ""


def signature(workspace: Workspace, path: Path, offset: int) -> Signature | None:
    outline, names = workspace.outline(path), workspace.names(path)
    brackets = open_brackets(outline, outline.index_before(offset))
    for depth, bracket in enumerate(brackets):
        if found := _of_class(names, outline, bracket):
            return found
        if bracket.is_dag:
            defs = workspace.evaluation(workspace.project(path)).records.defs
            record = defs.get(outline.text(bracket.at + 1))
            if record and isinstance(record.fields.get("arguments"), Dag):
                parameters = _arguments(record)
                if not record.is_a("Op") and _has_subject(
                    outline, brackets[depth + 1 :]
                ):
                    parameters = parameters[1:]
                return Signature(f"({record.name} ", parameters, ")", bracket.commas)
    return None


def argument_number(outline: Outline, bracket: Bracket, parameters: list[str]) -> int:
    """Counts commas, unless the argument is named."""
    name = outline.text(bracket.item)
    is_named = outline.text(bracket.item + 1) == "=" and name in parameters
    return parameters.index(name) if is_named else bracket.commas


def _of_class(names: Names, outline: Outline, bracket: Bracket) -> Signature | None:
    callee = names.callee(outline, bracket.at)
    if callee is None or callee.symbol is None:
        return None
    parameters = callee.parameters
    return Signature(
        f"{callee.symbol.name}<",
        [" ".join(each.head.text.split()) for each in parameters],
        ">",
        argument_number(outline, bracket, [each.name for each in parameters]),
        comment_above(callee.symbol),
    )


def _arguments(record: Record) -> list[str]:
    dag, above = record.fields.get("arguments"), record.fields.get("superclass")
    found: list[str] = []
    for value, name in (
        zip(dag.args, dag.names, strict=True) if isinstance(dag, Dag) else ()
    ):
        is_inherited = (
            isinstance(above, Record) and value is above and above is not record
        )
        found += (
            _arguments(above)
            if isinstance(above, Record) and is_inherited
            else [in_full(value, name)]
        )
    return found


def _has_subject(outline: Outline, outer: list[Bracket]) -> bool:
    """Where a predicate stands for an operand or an argument, that is its first argument."""
    return any(
        each.is_dag and outline.text(each.at + 1) not in _CONNECTIVES for each in outer
    )
