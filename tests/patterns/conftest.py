from pathlib import Path

import pytest

from dialectgen.model.load import load_model
from tests.support.dialects import import_model

RULES = Path(__file__).with_name("rules.td")


@pytest.fixture(scope="session")
def bits_model():
    return load_model([RULES])


@pytest.fixture(scope="session")
def _bits(bits_model):
    return import_model(bits_model)["bits"]


@pytest.fixture
def bits(_bits):
    """The module of rules.td. Its patterns would change what other tests see."""
    _bits.DIALECT.activate()
    yield _bits
    type(_bits.DIALECT)("bits")
