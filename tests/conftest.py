import os
import sys

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["dialectgen.testing.plugin"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure(config):
    from dialectgen.testing.plugin import PROGRAMS
    from tests.support.commands import IN_PROCESS

    config.stash[PROGRAMS] = IN_PROCESS


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("DIALECTGEN_FAIL_ON_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"skips are failures here: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _shipped_dialects_stay_active():
    """A test may import a dialect under the name of a shipped one."""
    yield
    for name, module in list(sys.modules.items()):
        if name.startswith("dialectgen.dialects."):
            module.DIALECT.activate()
