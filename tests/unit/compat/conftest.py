from dataclasses import replace

import pytest

from imgbuild.compat.defaults import complete
from imgbuild.compat.ids import parse_id


@pytest.fixture(scope="session")
def cell():
    """Makes the cell of an id, with any further fields of its request."""
    return lambda text, **fields: complete(replace(parse_id(text), **fields))
