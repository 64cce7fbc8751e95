import pytest

from tests.rewrite.support import demo


@pytest.fixture(autouse=True)
def _active_demo():
    """Other tests define dialects of this name too."""
    demo.DIALECT.activate()
