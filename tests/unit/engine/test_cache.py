import pytest

from imgbuild.engine.cache import _unused
from imgbuild.recipe.model import Step


@pytest.mark.parametrize(
    ("command", "ours"),
    [
        (f"cd {Step('any', '').workdir} && true", True),
        ("export PATH=$PATH:/imgbuild/bin  && install-wheels /layer/packages/wheels.txt", True),
        ("/imgbuild/install-apt bc", True),
        ("/layer/build-extension /layer", True),
        ("pip install /src/imgbuild/", False),
        ("cp -r /src/imgbuild/bin /opt/run/imgbuild/", False),
        ("cd /imgbuild/ && make", False),
    ],
)
def test_prune_takes_only_the_steps_of_imgbuilds_builds(command, ours):
    assert bool(_unused([{"ID": "a", "Description": f"mount / from exec /bin/sh -c {command}"}], False)) is ours


@pytest.mark.parametrize("description", ["copy /context /", "http url http://build-context-abc", "fileop target"])
def test_an_uploaded_context_may_be_any_tools(description):
    assert _unused([{"ID": "a", "Description": description}], False) == set()
