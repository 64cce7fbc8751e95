"""Only `dialectgen.ir` may depend on llvmlite's private members."""

import ast
import importlib
import re
import tomllib
from pathlib import Path

import llvmlite
import pytest

ROOT = Path(__file__).parents[2]
SOURCES = [
    path
    for folder in ("dialectgen", "generated", "examples")
    for path in (ROOT / folder).rglob("*.py")
    if not path.is_relative_to(ROOT / "dialectgen/ir")
]


def private_names():
    """Every member with an underscore that llvmlite's classes and modules define."""
    home, names = Path(llvmlite.__file__).parent, set()
    for path in (*home.glob("ir/*.py"), *home.glob("binding/*.py")):
        names.add(path.stem)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                names.add(node.name)
            elif isinstance(node, ast.Attribute):
                names.add(node.attr)
    return {name for name in names if re.match(r"_[A-Za-z]", name)}


# Some members of our own classes are spelt like one of llvmlite's.
PRIVATE = private_names() - {"_next"}
OURS = {("dialectgen/runtime/metadata.py", "_name")}


def trespasses(tree, extends_llvmlite):
    """The private names in `tree`. On `self`, they count only in llvmlite's subclasses."""
    own = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            members = [each for each in ast.walk(node) if is_on_self(each)]
            members += [each for each in node.body if isinstance(each, ast.FunctionDef)]
            names = {name_in(each) for each in members} & PRIVATE
            own.update(members)
            if names and extends_llvmlite(node.name):
                yield from names
        elif isinstance(node, ast.ImportFrom) and "llvmlite" in (node.module or ""):
            parts = [*node.module.split("."), *(each.name for each in node.names)]
            yield from (part for part in parts if part.startswith("_"))
        elif isinstance(node, ast.Attribute) and node not in own:
            yield from {node.attr} & PRIVATE
        elif isinstance(node, ast.Constant) and (
            node.value in PRIVATE or "Caching__" in str(node.value)
        ):
            yield node.value


def is_on_self(node):
    if not isinstance(node, ast.Attribute):
        return False
    return ast.unparse(node.value) in ("self", "cls", "super()")


def name_in(node):
    return node.attr if isinstance(node, ast.Attribute) else node.name


def trespasses_of(path):
    def extends_llvmlite(name):
        parts = path.relative_to(ROOT).with_suffix("").parts
        if parts[0] != "dialectgen" or "llvmlite" not in text:
            return False
        bases = getattr(
            getattr(importlib.import_module(".".join(parts)), name, None), "__mro__", ()
        )
        return any(base.__module__.startswith("llvmlite") for base in bases)

    text = path.read_text()
    if "llvmlite" not in text and "dialectgen.ir" not in text:
        return set()
    found = trespasses(ast.parse(text), extends_llvmlite)
    return {(path.relative_to(ROOT).as_posix(), name) for name in found}


def test_nothing_outside_ir_touches_a_private_member():
    assert len(SOURCES) > 100
    assert set().union(*map(trespasses_of, SOURCES)) - OURS == set()


@pytest.mark.parametrize(
    "code",
    [
        "builder._block",
        "getattr(value, '_name')",
        "vars(value).pop('_StrCaching__cached_str')",
        "from llvmlite.ir._utils import NameScope",
        "class B(ir.IRBuilder):\n def f(self): return self._anchor",
        "class B(ir.IRBuilder):\n def _insert(self): pass",
    ],
)
def test_each_way_of_touching_one_is_found(code):
    assert list(trespasses(ast.parse(code), lambda name: True))


def test_llvmlite_is_bounded_to_the_series_that_is_tested():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    major, minor = map(int, llvmlite.__version__.split(".")[:2])
    assert f"llvmlite>={major}.{minor},<{major}.{minor + 1}" in project["dependencies"]
