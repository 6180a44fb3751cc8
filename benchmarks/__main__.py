"""Run the benchmarks, print their tables, and rewrite them in docs/benchmarks.md.

`python -m benchmarks` runs them all; name some to run only those.
"""

import logging
import os
import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks import accuracy, backlog, bulk, cost, diagnosis, inbox, ledger, runs
from benchmarks.outcomes import tables as outcomes

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
PEERS = ("langgraph", "langchain", "tenacity")


def table(head, rows):
    first, *rest = (f"| {' | '.join(map(str, line))} |" for line in [head, *rows])
    return "\n".join([first, "|---" * len(head) + "|", *rest])


def machine():
    packages = ", ".join(f"{name} {version(name)}" for name in PEERS)
    system = f"{platform.system()} {platform.machine()} with {os.cpu_count()} cores"
    return {"machine": f"Measured on {system}, Python {platform.python_version()}, {packages}."}


def outcome_tables():
    return {name: table(head, rows) for name, (head, *rows) in outcomes.measure().items()}


def against(ratio, aim):
    return f"{ratio:.2f}" if round(ratio, 2) <= aim else f"**{ratio:.2f}, missed**"


def cost_table():
    rows = [[name, against(ratio, aim), aim] for name, (ratio, aim) in cost.measure().items()]
    return {"cost": table(["Ratio", "Measured", "Aim"], rows)}


def diagnosis_line():
    figures = diagnosis.measure()
    typical, worst = figures["typical_us"].values(), max(figures["hostile_ms"].values())
    return {
        "diagnosis": f"Classifying and redacting a typical error takes {min(typical):.0f} to "
        f"{max(typical):.0f} µs, and the worst hostile input {worst:.0f} ms."
    }


def accuracy_line():
    total, misread = accuracy.measure()
    if misread:
        sys.exit("\n".join([f"{len(misread)} of {total} messages are misread:", *misread]))
    return {"accuracy": f"All {total} messages of `benchmarks/messages.txt` are read as labelled."}


def growth_table():
    def steepest(cases):
        worst = max(cases.values(), key=lambda case: case["ratio"])
        return [*worst["ms"], worst["ratio"]]

    batches, paused = bulk.measure(), backlog.measure()
    rows = {f"bulk {name.replace('_', ' ')}": sizes.values() for name, sizes in batches.items()}
    times = paused["backlog"] | {f"fan-out {way}": row for way, row in paused["fan-out"].items()}
    times["ledger read"] = steepest(ledger.measure()["reads"])
    times["inbox's first page"] = steepest(inbox.measure()["shapes"])
    rows |= {
        f"{name}, ms": [small, large, against(ratio, backlog.AIM)]
        for name, (small, large, ratio) in times.items()
    }
    head = ["Measure", "Small", "Large", "Ratio"]
    return {"growth": table(head, [[name, *row] for name, row in rows.items()])}


def run_tables() -> dict[str, str]:
    figures = runs.measure()
    costs = [
        [name, against(wall, aim), against(cpu, aim), aim]
        for name, (wall, cpu, aim) in figures["wall, cpu, aim"].items()
    ]
    pairs = {f"ledger {unit}": (pair, runs.SIZE_AIM) for unit, pair in figures["ledger"].items()}
    pairs["worker's pass, ms"] = figures["pass_ms"], runs.PASS_AIM
    growth = [
        [name, small, large, against(large / small, aim), aim]
        for name, ((small, large), aim) in pairs.items()
    ]
    return {
        "run-cost": table(["Healthy run / plain run", "Wall time", "CPU time", "Aim"], costs),
        "run-growth": table(["Measure", "Small", "Large", "Ratio", "Aim"], growth),
    }


BENCHMARKS = {
    "cost": cost_table,
    "growth": growth_table,
    "runs": run_tables,
    "diagnosis": diagnosis_line,
    "accuracy": accuracy_line,
    "outcomes": outcome_tables,
}


def publish(name, text):
    print(f"\n{name}\n\n{text}", flush=True)
    marked = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    PAGE.write_text(marked.sub(lambda found: f"{found[1]}{text}\n{found[2]}", PAGE.read_text()))


def main(names):
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"No benchmark is named {min(unknown)}. Choose from: {', '.join(BENCHMARKS)}.")
    logging.disable(logging.WARNING)
    for run in (machine, *(BENCHMARKS[name] for name in names or BENCHMARKS)):
        for name, text in run().items():
            publish(name, text)


if __name__ == "__main__":
    main(sys.argv[1:])
