"""Run every contender, and make the tables of docs/benchmarks.md."""

from itertools import product

from benchmarks.outcomes import verdict, workload
from benchmarks.outcomes.contenders import CONTENDERS
from benchmarks.outcomes.running import run_each

SHAPES = {"agent": "`create_agent`", "graph": "Hand-written graph"}
PEERS = {"agent": "LangChain", "graph": "LangGraph"}
UNEQUIPPED = ("none", "peer", "ours")
EQUIPPED_AIM = 0.95


def measure():
    """Return each table's rows, of which the first is its head."""
    mixed = run_each(product(SHAPES, CONTENDERS["agent"]), workload.mixed(workload.SEED))
    outage = run_each(product(["agent"], UNEQUIPPED), workload.outage(workload.SEED))
    columns = [*verdict.ENDINGS, "by the worker", "effects repeated", "keys leaked"]
    return {f"{shape}-totals": _totals(mixed, shape, columns) for shape in SHAPES} | {
        "aims": _aims(mixed),
        "outage": _totals(outage, "agent", ["completed", "requests", "requests while down"]),
    }


def _of_shape(runs, shape):
    return {role: results for (its, role), results in runs.items() if its == shape}


def _totals(runs, shape, columns):
    rows = (
        [_name(shape, role), *map(verdict.totals(results).get, columns)]
        for role, results in _of_shape(runs, shape).items()
    )
    return [[SHAPES[shape], *(column.capitalize() for column in columns)], *rows]


def _name(shape, role):
    who, comma, rest = role.partition(",")
    names = {"none": "No engine", "peer": PEERS[shape], "ours": "recovery-engine"}
    return names[who] + comma + rest


def _aims(mixed):
    by_shape = [_aims_of(_of_shape(mixed, shape)) for shape in SHAPES]
    rows = ([aim, *(each[aim] for each in by_shape)] for aim in by_shape[0])
    return [["Aim", *SHAPES.values()], *rows]


def _aims_of(runs):
    def never(count, role):
        faults = count(runs[role], runs["none"])
        listed = "; ".join(f'{number} in "{fault}"' for fault, number in faults.items())
        return _judged(not faults, listed or 0)

    def more(ours, peers):
        return _judged(done[ours] > done[peers], f"{done[ours]} against {done[peers]}")

    done = {role: verdict.totals(run)["completed"] for role, run in runs.items()}
    share = done["ours, equipped"] / len(runs["none"])
    return {
        "No task lost": never(verdict.lost, "ours"),
        "No effect repeated beyond no engine": never(verdict.repeated_beyond, "ours"),
        "More completed than the peer": more("ours", "peer"),
        "Equipped: no task lost": never(verdict.lost, "ours, equipped"),
        "Equipped: no effect repeated beyond no engine": never(
            verdict.repeated_beyond, "ours, equipped"
        ),
        "Equipped: more completed than the equipped peer": more("ours, equipped", "peer, equipped"),
        f"Equipped: {EQUIPPED_AIM:.0%} completed": _judged(share >= EQUIPPED_AIM, f"{share:.1%}"),
    }


def _judged(is_met, figure):
    return f"Met: {figure}" if is_met else f"**Missed**: {figure}"
