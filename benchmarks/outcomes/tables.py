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
    # No equipment helps while the shop is down.
    outage = run_each(product(SHAPES, UNEQUIPPED), workload.outage(workload.SEED))
    return tables(mixed, outage)


def tables(mixed, outage):
    columns = [*verdict.ENDINGS, "effects repeated", "keys leaked", "model calls"]
    found = {"aims": _aims(mixed), "outage": _outage(outage)}
    for shape in SHAPES:
        runs = {_name(shape, role): run for (its, role), run in mixed.items() if its == shape}
        found[f"{shape}-totals"] = [
            [SHAPES[shape], *(column.capitalize() for column in columns)],
            *([name, *map(verdict.totals(run).get, columns)] for name, run in runs.items()),
        ]
    return found | {"families": _families(mixed)}


def _name(shape, role):
    who, comma, rest = role.partition(",")
    names = {"none": "No engine", "peer": PEERS[shape], "ours": "recovery-engine"}
    return names[who] + comma + rest


def _aims(mixed):
    by_shape = [
        _aims_of({role: run for (its, role), run in mixed.items() if its == shape})
        for shape in SHAPES
    ]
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


def _families(mixed):
    def completed(results, faults):
        return sum(each.ending == "completed" for each in results if each.task.fault in faults)

    names = list(product(SHAPES, UNEQUIPPED))
    head = ["Completed", "Of", *(f"{shape.capitalize()}: {role}" for shape, role in names)]
    tasks = [result.task for result in mixed[names[0]]]
    return [
        head,
        *(
            [
                family,
                sum(task.fault in faults for task in tasks),
                *(completed(mixed[name], faults) for name in names),
            ]
            for family, faults in workload.FAULTS.items()
        ),
    ]


def _outage(runs):
    columns = ["completed", "requests", "requests while down"]
    rows = (
        [SHAPES[shape], _name(shape, role), *map(verdict.totals(run).get, columns)]
        for (shape, role), run in runs.items()
    )
    return [["Shape", "Contender", *(column.capitalize() for column in columns)], *rows]
