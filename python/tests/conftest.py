import os

import pytest

import spirel


@pytest.fixture(scope="session")
def vulkan() -> int:
    """Device 0. A test that needs it is skipped on a machine that has none, except in CI."""
    try:
        spirel.load("", device=0)
    except spirel.Error as error:
        if error.kind != "no_device" or "CI" in os.environ:
            raise
        pytest.skip(error.message)
    return 0


@pytest.fixture(params=["vulkan", "interpreter"])
def device(request: pytest.FixtureRequest) -> int | str:
    if request.param == "interpreter":
        return "interpreter"
    number: int = request.getfixturevalue("vulkan")
    return number
