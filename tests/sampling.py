"""`--some-cases` runs a fixed third of the cases of the largest and slowest matrices.

Every test function still runs, with at least four of its cases. Stored ledgers and threads, and the
tables of messages, always run whole.
"""

import math
import random
from collections import defaultdict

MATRICES = (
    *("agents/test_effects", "agents/test_own_answers", "agents/test_relayed_errors"),
    *("channels/test_neighbours", "channels/test_sql", "differential/test_differential"),
    *("effects/test_refusals", "effects/test_watcher", "graph/test_handlers", "graph/test_pause"),
    *("guards/test_behaviours", "ledger/test_forks", "models/test_losses", "models/test_providers"),
    *("models/test_ways", "models/test_wrapped", "undo/test_shapes"),
)


def pytest_addoption(parser):
    parser.addoption("--some-cases", action="store_true", help=__doc__.splitlines()[0])


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--some-cases"):
        return
    files, cases = {f"tests/{name}.py" for name in MATRICES}, defaultdict(list)
    for item in items:
        if item.nodeid.partition("::")[0] in files:
            cases[item.nodeid.partition("[")[0]].append(item)
    left_out = set()
    for test, its in cases.items():
        spare = len(its) - max(4, math.ceil(len(its) / 3))
        left_out.update(random.Random(test).sample(its, max(spare, 0)))
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]
