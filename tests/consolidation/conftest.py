import pytest

from coref_lib.resolver import Resolver


@pytest.fixture(scope="session")
def resolver():
    return Resolver.load(style="annotate")
