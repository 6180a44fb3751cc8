"""`--some-cases` runs a fixed third of each test's cases, at least two, and no `thorough` test.

Stored ledgers and threads, the tables of messages, and kills and races always run whole.
"""

import math
import random
from collections import defaultdict

WHOLE = ("tests/compatibility/", "tests/diagnosis/", "tests/runs/", "tests/test_")


def pytest_addoption(parser):
    parser.addoption("--some-cases", action="store_true", help=__doc__.splitlines()[0])
    parser.addoption("--at-least", type=int, default=2, help="The fewest cases that it runs.")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--some-cases"):
        return
    cases, left_out = defaultdict(list), set()
    for item in items:
        if item.get_closest_marker("thorough"):
            left_out.add(item)
        elif not item.nodeid.startswith(WHOLE):
            cases[item.nodeid.partition("[")[0]].append(item)
    for test, its in cases.items():
        spare = len(its) - max(config.getoption("--at-least"), math.ceil(len(its) / 3))
        left_out.update(random.Random(test).sample(its, max(spare, 0)))
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]
