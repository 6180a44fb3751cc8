"""Generated programs, with and without the engine.

RECOVERY_SEEDS chooses them: "3000" for so many, or "342:343" for a range.
"""

import os

import pytest

from tests.differential.service import Service
from tests.differential.verdict import judge

SEEDS = range(*map(int, os.environ.get("RECOVERY_SEEDS", "30").split(":")))
ONCE_FAILED = (1115, 1805, 2078, 2588)


@pytest.fixture(scope="module")
def service():
    service = Service()
    with service.http:
        yield service


@pytest.mark.parametrize("seed", sorted({*SEEDS, *ONCE_FAILED}))
def test_the_engine_does_no_worse_than_no_engine(seed, service, engine):
    faults, report = judge(seed, service, engine)
    assert not faults, report


def test_the_comparison_catches_an_engine_that_does_not_watch(service, make_engine):
    verdicts = (judge(seed, service, make_engine(watch_http=False)) for seed in range(40))
    faults, report = next(verdict for verdict in verdicts if verdict[0])
    assert faults[0].startswith("repeated")
    assert report.startswith("Seed ") and "Program(" in report
