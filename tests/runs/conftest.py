import pytest

from recovery_engine.testing import FaultyService, Reply


@pytest.fixture
def bank():
    with FaultyService(Reply(200)) as service:
        yield service
