import os

import pytest
from hypothesis import settings

pytest_plugins = ["engines"]

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")

# No test may reach a public registry.
os.environ["IMGBUILD_PULL"] = "never"


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Keeps each test's locks, reports and logs out of the user's folders."""
    monkeypatch.setenv("IMGBUILD_HOME", str(tmp_path_factory.mktemp("home")))
