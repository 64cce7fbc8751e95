"""The API that back ends use."""

import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.tablegen import Bits, Dag, Unresolved, load

TEXT = """\
def ins; class Type; def I32 : Type;
class Op<string m, dag extra = (ins)> {
  string mnemonic = m;
  dag arguments = !con((ins I32:$lhs), extra);
  list<Type> types = [I32];
  list<string> tags = ["a"];
  Type result = I32;
  int unset;
  bits<2> size = 2;
  bits<2> register;
  bits<3> encoding = {1, register};
  field list<int> open = [1, unset];
}
multiclass Inner { def _op : Op<"add", (ins:$name I32:$rhs, $flag)> { let size = 3; } }
multiclass Outer { defm _in : Inner; }
defm A : Outer;
def : Op<"sub", !dag(ins, [I32, ins], ["p", "q"])>;
"""
RECORDS = load("ops.td", text=TEXT)
ADD, SUB = RECORDS.derived_from("Op")


def test_records_and_classes():
    assert list(RECORDS.defs)[:3] == ["ins", "I32", "A_in_op"]
    assert (ADD.is_anonymous, SUB.is_anonymous) == (False, True)
    assert ADD.is_a("Op") and not ADD.is_a("Type")
    assert RECORDS.derived_from("Nothing") == ()
    assert str(RECORDS.classes["Op"].span) == "ops.td:2:7"


def test_typed_access():
    i32 = RECORDS.defs["I32"]
    assert ADD.string("mnemonic") == "add"
    assert ADD.integer("size") == 3
    assert ADD.record("result") is i32
    assert ADD.records("types") == ADD.values("types") == (i32,)
    assert ADD.strings("tags") == ("a",)
    assert ADD.dag("arguments") == Dag(
        RECORDS.defs["ins"], "name", (i32, i32, None), ("lhs", "rhs", "flag")
    )
    assert str(ADD.dag("arguments")) == "(ins:$name I32:$lhs, I32:$rhs, ?:$flag)"


def test_values_that_are_partly_unresolved():
    assert ADD.fields["unset"] is None
    assert ADD.fields["register"] == Bits((None, None))
    encoding = ADD.fields["encoding"]
    assert list(map(str, encoding.bits)) == ["register{0}", "register{1}", "1"]
    with pytest.raises(ValueError, match="not every bit"):
        int(encoding)
    one, unset = ADD.values("open")
    assert (one, isinstance(unset, Unresolved), str(unset)) == (1, True, "unset")


def test_spans():
    assert (ADD.span.text, SUB.span.text) == ("_op", "def")
    assert [span.text for span in ADD.instantiated_at] == ["Inner", "Outer"]
    assert (ADD.field_span("size").line, SUB.field_span("size").line) == (14, 9)
    arguments = ADD.dag("arguments")
    assert arguments.span.text == "!con((ins I32:$lhs), extra)"
    assert [span.text for span in arguments.arg_spans] == [
        "I32:$lhs",
        "I32:$rhs",
        "$flag",
    ]
    assert [span.text for span in SUB.dag("arguments").arg_spans[1:]] == ["I32", "ins"]


@pytest.mark.parametrize(
    ("accessor", "field", "line", "words"),
    [
        ("string", "mnemonics", 14, "did you mean 'mnemonic'?"),
        ("integer", "unset", 14, "is not set"),
        ("integer", "register", 10, "must be an integer, not { ?, ? }"),
        ("dag", "mnemonic", 3, 'must be a dag, not "add"'),
        ("strings", "types", 5, "must be a list of strings, not [I32]"),
    ],
)
def test_a_wrong_access_is_a_located_error(accessor, field, line, words):
    with pytest.raises(DiagnosticError) as caught:
        getattr(ADD, accessor)(field)
    (found,) = caught.value.diagnostics
    assert found.span.line == line
    assert words in str(found)
