import numpy as np
import pytest

from tests.support.tools import qemu


@pytest.fixture(params=["host", "qemu"])
def engine(request):
    if request.param == "qemu":
        qemu()
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(6)
