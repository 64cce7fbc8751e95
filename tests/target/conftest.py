import pytest

from tests.support.tools import qemu


@pytest.fixture(scope="module", params=["host", "qemu"])
def engine(request):
    if request.param == "qemu":
        qemu()
    return request.param
