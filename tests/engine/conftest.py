import pytest

from imgbuild.engine.cleanup import OWNER_LABEL


@pytest.fixture
def containers_left(engine, small_image):
    """Lists the containers that imgbuild has made of the small image. None may outlast the test."""

    def listed():
        rows = engine.api.containers(all=True, filters={"label": OWNER_LABEL})
        return [row["Id"] for row in rows if row["Image"].endswith(small_image)]

    yield listed
    assert listed() == []
