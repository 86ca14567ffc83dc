import pytest
from tissue_scenes import FORMATS


@pytest.fixture(params=FORMATS)
def numbers(request):
    """The name of each number format's card."""
    return request.param


@pytest.fixture
def solver(numbers):
    return FORMATS[numbers]
