"""Tables copy fields of records into generated code."""

import runpy
from pathlib import Path

import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.emit.python.modules import emit_python
from dialectgen.model.load import load_model

SOURCE = """include "dialectgen/Tables.td"
def D : Dialect { let name = "tabled"; }
class Cost { int cycles = 1; bit isSlow = 0; string unit = "alu"; }
let arguments = (ins), results = (outs) in {
  def AOp : Op<D, "a", []>, Cost;
  def BOp : Op<D, "b", []>, Cost { let cycles = 9; let isSlow = 1; let unit = "\\"div"; }
  def COp : Op<D, "c", []>;
}
class Unit<int n> { Dialect dialect = D; int count = n; }
def : Unit<3>;
def OpCosts : RecordTable<D, "Cost",
    (args AttrI32:$cycles, AttrI1:$isSlow, ImmutableStringAttr:$unit)>;
def Units : RecordTable<D, "Unit", (args AttrI32:$count)>;
"""


def generate(folder: Path, text: str) -> str:
    (folder / "d.td").write_text(text)
    return emit_python(load_model([folder / "d.td"]))["tabled.py"]


def test_rows_hold_the_fields(tmp_path: Path) -> None:
    (tmp_path / "tabled.py").write_text(generate(tmp_path, SOURCE))
    names = runpy.run_path(str(tmp_path / "tabled.py"))
    costs = [(op.__name__, *row) for op, row in names["OP_COSTS"].items()]
    assert costs == [("AOp", 1, False, "alu"), ("BOp", 9, True, '"div')]
    assert [row.count_ for row in names["UNITS"]] == [3]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('D, "Cost"', 'D, "Costs"', "no class is named 'Costs'"),
        ("$cycles,", "$cycle,", "a field of 'Cost'"),
        ("AttrI1:", "I32:", "a column is AttrI1"),
        ("AttrI32:$cycles", "ImmutableStringAttr:$cycles", "a string"),
        ("AttrI1:$isSlow", "AttrI1:$cycles", "both have the Python name"),
        ("def : Unit<3>;", "def : Unit<3>, Cost;", "is no op"),
    ],
)
def test_mistakes(tmp_path: Path, old: str, new: str, message: str) -> None:
    with pytest.raises(DiagnosticError, match=message):
        generate(tmp_path, SOURCE.replace(old, new))
