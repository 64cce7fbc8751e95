from pathlib import Path
from types import SimpleNamespace

import pytest
from llvmlite import ir

from tests.support.dialects import import_model, model_of

LAB = Path(__file__).with_name("lab.td").read_text()


@pytest.fixture(scope="session")
def imports():
    """The dialects of lab.td, imported twice."""
    return import_model(model_of(LAB)), import_model(model_of(LAB))


@pytest.fixture
def lab(imports):
    return imports[1]["lab"]


@pytest.fixture
def annex(imports):
    return imports[1]["lab_annex"]


@pytest.fixture
def twin(imports):
    """The same dialect as `lab`, as an earlier import has it."""
    return imports[0]["lab"]


@pytest.fixture
def at(lab):
    """An open function, its arguments, and builders that stand in it."""
    module = ir.Module(context=ir.Context())
    types = [ir.VectorType(ir.FloatType(), 4), ir.IntType(32), ir.PointerType()]
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), types), "f")
    for argument, name in zip(function.args, "vnp", strict=True):
        argument.name = name
    builder = ir.IRBuilder(function.append_basic_block("entry"))
    return SimpleNamespace(
        module=module,
        function=function,
        builder=builder,
        ops=lab.Builder(builder),
        **dict(zip("vnp", function.args, strict=True)),
    )
