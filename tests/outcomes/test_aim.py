"""A sample of the outcomes benchmark, held to its aims."""

import pytest

from benchmarks.outcomes import verdict, workload
from benchmarks.outcomes.running import run

# With no engine some of these are completed, some repeat an effect, and some crash.
FAULTS = [
    "healthy, in full",
    "rate limit",
    "prose for JSON",
    "caught, but paid",
    "killed mailing",
]


def tasks(faults, temper="ordinary"):
    return workload.make_tasks([(fault, temper, True) for fault in faults], workload.SEED)


@pytest.mark.parametrize("shape", ["agent", "graph"])
def test_with_no_options_no_task_is_lost_and_no_effect_is_repeated(shape):
    ours, bare = (run(shape, role, tasks(FAULTS)) for role in ("ours", "none"))
    own, its = verdict.totals(ours), verdict.totals(bare)

    assert not verdict.lost(ours, bare)
    assert own["completed"] > its["completed"] > 0
    assert own["effects repeated"] == 0 < its["effects repeated"]
    assert own["crashed"] == own["silently wrong"] == own["keys leaked"] == 0
    # The two measures of harm do see it, when the sides are swapped.
    assert "rate limit" in verdict.lost(bare, ours)
    assert verdict.repeated_beyond(bare, ours) == {"caught, but paid": 1, "killed mailing": 1}


@pytest.mark.parametrize(
    ("shape", "role", "ending", "repeats"),
    [
        ("agent", "peer", "silently wrong", 1),
        ("graph", "peer", "silently wrong", 1),
        ("graph", "ours, equipped", "completed", 0),
    ],
)
def test_the_books_show_what_a_stubborn_model_does_after_an_unanswered_payment(
    shape, role, ending, repeats
):
    [result] = run(shape, role, tasks(["paid, unanswered"], "stubborn"))
    assert (result.ending, result.repeats) == (ending, repeats)


def test_a_user_who_types_while_a_worker_pays_is_answered_and_charged_once():
    [result] = run("graph", "ours", tasks(["types during a payment"]))
    assert (result.ending, result.repeats) == ("completed", 0)


def test_a_worker_completes_an_outages_tasks():
    totals = verdict.totals(run("agent", "ours", workload.outage(1, during=1, after=1)))
    assert (totals["completed"], totals["by the worker"]) == (2, 1)
