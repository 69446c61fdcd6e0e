import pytest

from imgbuild.compat.drivers import driver_floor, driver_problem, toolkit_driver
from imgbuild.errors import BadInput


def test_the_floor_is_the_majors_from_cuda_11():
    assert [driver_floor(v) for v in ("10.2", "11.8", "12.9", "13.2")] == [
        "440.33",
        "450.80.02",
        "525",
        "580",
    ]
    assert toolkit_driver("12.1") == "530.30.02"


@pytest.mark.parametrize(("driver", "enough"), [("525.60.13", True), ("R525", True), ("520.61.05", False)])
def test_floor(cell, driver, enough):
    assert (driver_problem(cell("cu128-torch291"), driver) is None) == enough


def test_ptx_needs_the_toolkits_driver(cell):
    assert "520.61.05" in driver_problem(cell("cu118-torch212", gpus=("H100",)), "515.43")
    assert driver_problem(cell("cu118-torch212", gpus=("H100",)), "520") is None
    assert driver_problem(cell("cu118-torch212", gpus=("A100",)), "515.43") is None


@pytest.mark.parametrize("driver", ["", "latest", "12.2"])
def test_not_a_driver(cell, driver):
    with pytest.raises(BadInput, match="not a driver version"):
        driver_problem(cell("cu121-torch241"), driver)
