"""`dialectgen fmt`."""

import random
import re
from pathlib import Path

import pytest

from dialectgen.diagnostics import DiagnosticError
from dialectgen.tablegen.syntax.formatter import checked
from dialectgen.tablegen.syntax.formatter.checked import format_bytes, format_text
from tests.support.commands import dialectgen

ROOT = Path(__file__).parents[2]
LONG = ", ".join(f"SomeLongConstraintName:$operand{n}" for n in range(3))

LAYOUTS = [
    ("", ""),
    ("\n\ndef  A ;\n\n\n\ndef B:C<1 ,2>,D{}\n\n", "def A;\n\ndef B : C<1, 2>, D {}\n"),
    ("def A{int x=1;}", "def A { int x = 1; }\n"),
    ("def A{\n\nint x=1;\n\n}", "def A {\n  int x = 1;\n}\n"),
    ("def A{bits<2>x;let x{1 -0}=a . b[0 ... 1];}",
     "def A {\n  bits<2> x;\n  let x{1-0} = a.b[0...1];\n}\n"),
    ("defvar a=[ {1,0} ];defvar b=l[1 - 3,x - y];",
     "defvar a = [ {1, 0} ];\ndefvar b = l[1 - 3, x-y];\n"),
    ("defvar a=(op -1,(b: $c [1]),$d,!cast<T> (x)#y);",
     "defvar a = (op -1, (b:$c [1]), $d, !cast<T>(x) # y);\n"),
    ("if a then{def A;}else if b then def B;else{def C;}",
     "if a then {\n  def A;\n} else if b then\n  def B;\nelse {\n  def C;\n}\n"),
    ("let a=1 in def A;foreach i={0-3}in def B#i#;",
     "let a = 1 in\ndef A;\nforeach i = {0-3} in\n  def B # i #;\n"),
    ("defvar a=[A<1>,B<2>,];", "defvar a = [\n  A<1>,\n  B<2>,\n];\n"),
    (f"def A{{let arguments=(ins {LONG});}}",
     ("def A {\n"
     "  let arguments = (ins SomeLongConstraintName:$operand0,\n"
     "                       SomeLongConstraintName:$operand1,\n"
     "                       SomeLongConstraintName:$operand2);\n}\n")),
    (f'def {"N" * 60}:Op<Dialect,"a.long.mnemonic",[NoUnwind,WillReturn]>;',
     f'def {"N" * 60}\n    : Op<Dialect, "a.long.mnemonic", [NoUnwind, WillReturn]>;\n'),
    (f"defvar a=(cond ({'T' * 40}),(x),({'U' * 40}),(y),(z));",
     f"defvar a = (cond ({'T' * 40}), (x),\n{' ' * 17}({'U' * 40}), (y),\n{' ' * 17}(z));\n"),
    (f"def A:B<{'x' * 60}#{'y' * 60},1>;",
     f"def A : B<{'x' * 60}\n{' ' * 12}# {'y' * 60},\n{' ' * 10}1>;\n"),
    ("def A; // a\n       // more\ndef Long;// b\n   // c\ndef C:D</*n=*/ 1 /*x*/>;",
     "def A;     // a\n           // more\ndef Long;  // b\n// c\ndef C : D</*n=*/1 /*x*/>;\n"),
    ('  include   "a.td"// why\n #ifdef X // c\ndef  A;\n#else\ndef  B;\n#endif',
     'include "a.td"  // why\n #ifdef X // c\ndef A;\n#else\ndef B;\n#endif\n'),
    ("#ifdef X\n  it's not  TableGen \n#endif\ndef  A;",
     "#ifdef X\n  it's not  TableGen \n#endif\ndef A;\n"),
    ("def A{\ncode c=[{ a  \n\n\n\tb }];}", "def A {\n  code c = [{ a  \n\n\n\tb }];\n}\n"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), LAYOUTS)
def test_layout(text, expected):
    assert format_text("a.td", text) == expected
    assert format_text("a.td", expected) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_encoding_and_line_ends_are_kept(encoding, end):
    def encoded(text):
        return text.replace("\n", end).encode(encoding)

    result = format_bytes("a.td", encoded("// caf\u00e9\ndef  A;def B;"))
    assert result == encoded("// caf\u00e9\ndef A;\ndef B;\n")


def test_a_code_block_keeps_its_own_line_ends():
    text = "def  A;\ndefvar c=[{a\r\nb}];\r\n"
    assert format_text("a.td", text) == "def A;\ndefvar c = [{a\r\nb}];\n"


def _programs():
    for path in sorted(ROOT.glob("oracles/tablegen_programs/*.td")):
        for text in re.split(r"// --- .*\n", path.read_text()):
            if not re.search(r"^\s*#|/\*|include", text, re.MULTILINE):
                yield text


def _with_comments(text, chance):
    fillers = [" ", "\n", "\n\n", " // c{}\n", " /* c{} */ ", "\n// c{}\n", "/* c{}\n */",
               "\n#define M{}\n", "\n/* c{} */ #define M // d\n"]  # fmt: skip
    parts = re.split(
        r'(\[\{.*?\}\]|"(?:\\.|[^"\\])*"|//[^\n]*|[ ,;()\]])', text, flags=re.DOTALL
    )
    return "".join(
        part + (chance.choice(fillers).format(n) if chance.random() < 0.15 else "")
        for n, part in enumerate(parts)
    )


def test_comments_and_directives_may_stand_anywhere():
    chance, count = random.Random(0), 0
    for program in _programs():
        text = _with_comments(program, chance)
        try:
            result = format_text("a.td", text)
        except DiagnosticError as failure:
            assert "white space" not in str(failure), text
            continue
        count += 1
        assert "".join(result.split()) == "".join(text.split())
        assert format_text("a.td", result) == result
    assert count > 100


def test_deep_nesting_is_formatted_or_refused():
    deep = "defvar a = " + "(op long_name, " * 900 + "x" + ")" * 900 + ";"
    assert format_text("a.td", deep).split() == deep.split()
    with pytest.raises(DiagnosticError, match="nesting limit"):
        format_text("a.td", "if a then " * 2000 + "def A;")


def test_a_result_with_other_tokens_is_refused(monkeypatch):
    monkeypatch.setattr(checked, "printed", lambda *_: "def AB;\n")
    with pytest.raises(DiagnosticError, match="more than white space"):
        format_text("a.td", "def A : B;")


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    good, bad = tmp_path / "good.td", tmp_path / "bad.td"
    good.write_text("def  A;")
    bad.write_text("def  A;\nforeach i = [1] in { def B { int } }")
    checking = dialectgen("fmt", "--check", "good.td")
    assert checking.exit_code == 1
    assert "-def  A;\n+def A;" in checking.stdout
    assert good.read_text() == "def  A;"
    writing = dialectgen("fmt", "missing.td", ".")
    assert writing.exit_code == 1
    assert "bad.td:2:34: error: expected a name" in writing.stderr
    assert "missing.td: No such file" in writing.stderr
    assert good.read_text() == "def A;\n"
    assert bad.read_text().startswith("def  A;")
    assert dialectgen("fmt", "--check", "good.td").exit_code == 0
    assert dialectgen("fmt", "-", stdin="def  B;").stdout == "def B;\n"
    good.write_bytes(b"def A;\r\ndef B;\n")
    assert "line ends" in dialectgen("fmt", "--check", "good.td").stderr
