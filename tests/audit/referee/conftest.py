import pytest


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """One cache for all these tests, so that the twins' kernel is compiled once."""
    return tmp_path_factory.mktemp("compiled")
