import pytest

from imgbuild.engine.leftovers import OWNER_LABEL


@pytest.fixture
def containers_left(engine, small_image):
    """Lists the containers that imgbuild has made of the small image. None may outlast the test."""

    def listed():
        return engine.api.containers(all=True, filters={"ancestor": small_image, "label": OWNER_LABEL})

    yield listed
    assert listed() == []
