"""List each contender's endings, fault by fault."""

import argparse
from collections import Counter
from itertools import product

from benchmarks.outcomes import verdict, workload
from benchmarks.outcomes.contenders import CONTENDERS
from benchmarks.outcomes.running import run_each


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.outcomes", description=__doc__)
    parser.add_argument("--shape", action="append", choices=CONTENDERS)
    parser.add_argument("--role", action="append", choices=CONTENDERS["agent"])
    parser.add_argument("--fault", action="append", choices=workload.EVERY_FAULT)
    parser.add_argument("--seed", type=int, default=workload.SEED, help="of the tasks")
    given = parser.parse_args()
    faults = given.fault or workload.EVERY_FAULT
    names = product(given.shape or CONTENDERS, given.role or CONTENDERS["agent"])
    for (shape, role), results in run_each(names, workload.mixed(given.seed, faults)).items():
        print(f"{shape}, {role}: {verdict.totals(results)}")
        for fault in faults:
            its = [result for result in results if result.task.fault == fault]
            counts = Counter(result.ending for result in its)
            counts["repeated"] = sum(result.repeats for result in its)
            print(f"  {fault:24}", ", ".join(f"{n} {what}" for what, n in counts.items() if n))


if __name__ == "__main__":
    main()
