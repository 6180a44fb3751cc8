import pytest

from tests.guards.kit import GUARDS


@pytest.fixture(params=["sync", "async"])
def guard(request, kind, make_engine):
    guard = GUARDS[kind](make_engine, request.param == "async")
    yield guard
    guard.released.set()
