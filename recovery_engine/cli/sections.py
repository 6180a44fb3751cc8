"""Arrange the metrics and the review in sections, for `figures` to print."""

from collections.abc import Callable, Iterator

from recovery_engine.cli.figures import Section, Verbatim
from recovery_engine.cli.terminal import when
from recovery_engine.insight.findings import FaultSummary
from recovery_engine.insight.review import Review
from recovery_engine.insight.stats import Stats
from recovery_engine.insight.wording import counted, length, percent

_STEPS_SHOWN = 20


def stats_sections(found: Stats) -> Iterator[Section]:
    rates = [
        ("Errors", found.errors, found.error_rate),
        ("Server errors", found.server_errors, found.server_error_rate),
        ("Client errors", found.client_errors, found.client_error_rate),
        ("Retries", found.retries, found.retry_rate),
    ]
    yield Section(
        f"{counted(found.calls, 'call')}, {_period(found)}",
        ["", ">Count", ">Of calls"],
        [(name, f"{count:,}", percent(rate)) for name, count, rate in rates if found.calls],
    )
    if found.runs:
        degraded = "Degraded", f"{found.degraded_runs:,}", percent(found.degraded_rate)
        yield Section(f"{counted(found.runs, 'run')} ended", ["", ">Count", ">Of runs"], [degraded])
    if time := found.handling:
        row = [length(seconds) for seconds in (time.median, time.p95, time.longest)]
        yield Section("Time to handle an error", [">Median", ">95%", ">Longest"], [row])
    if found.codes:
        codes = [(Verbatim(c.code), f"{c.errors:,}", percent(c.rate)) for c in found.codes]
        yield Section("Errors by code", ["Code", ">Errors", ">Of calls"], codes)
    if steps := found.steps[:_STEPS_SHOWN]:
        cut = f" ({len(steps)} of {len(found.steps):,})" if len(found.steps) > len(steps) else ""
        yield Section(
            f"Steps{cut}",
            ["Step", ">Calls", ">Errors", ">Rate", ">Retries"],
            [
                (
                    Verbatim(s.step),
                    f"{s.calls:,}",
                    f"{s.errors:,}",
                    percent(s.rate),
                    f"{s.retries:,}",
                )
                for s in steps
            ],
        )
    if found.circuits:
        circuits = [
            (Verbatim(c.dependency), c.state.replace("_", " "), when(c.at)) for c in found.circuits
        ]
        yield Section("Circuits", ["Dependency", "State", "Since"], circuits)
    lines = [alert.message for alert in found.alerts]
    if found.calls < found.min_calls:
        lines.append(f"Rates are not judged on fewer than {counted(found.min_calls, 'call')}")
    yield Section("Alerts" if found.alerts else "No alerts", lines=lines)


def review_sections(found: Review, quote: Callable[[str], str]) -> Iterator[Section]:
    yield Section(f"Review, {_period(found)}", lines=_summary(found))
    if found.advice:
        yield Section("Advice", lines=[advice.text(quote) for advice in found.advice])
    if rules := dict.fromkeys(advice.rule for advice in found.advice if advice.rule):
        how = "Check each one's category, and add it to the file that Engine.from_config reads."
        yield Section("Rules to paste", lines=[how], toml="\n\n".join(rules))
    tables = [
        Section(
            "Most frequent faults",
            ["Step", "Error", "Category", ">Incidents", ">Recovered"],
            [
                (*_named(f), f.category, f"{f.incidents:,}", f"{f.recovered:,}")
                for f in found.most_frequent
            ],
        ),
        Section(
            "Most costly faults",
            ["Step", "Error", ">Time", ">Waiting", ">Paused", ">Questions"],
            [
                (*_named(f), *map(length, (f.seconds, f.waited, f.paused)), f"{f.questions:,}")
                for f in found.most_costly
            ],
        ),
        Section(
            "Lost to failed attempts",
            ["Step", "Error", ">Tokens lost", ">Time lost"],
            [
                (*_named(f), f"{f.tokens_lost:,}", length(f.seconds_lost))
                for f in dict.fromkeys((*found.most_tokens_lost, *found.most_costly))
                if f.tokens_lost or f.seconds_lost
            ],
        ),
        Section(
            "New faults",
            ["Step", "Error", "First seen (UTC)", ">Incidents"],
            [
                (*_named(f), f"{f.first_seen:%Y-%m-%d %H:%M}", f"{f.incidents:,}")
                # If all are new, this table would only repeat the first.
                for f in (found.new if found.new_faults < found.faults else ())
            ],
        ),
        Section(
            "Strategies",
            ["Step", "Strategy", ">Incidents", ">Worked", ">Rate"],
            [
                (
                    Verbatim(r.step),
                    Verbatim(f"{r.strategy}: {r.name}" if r.name else r.strategy),
                    f"{r.incidents:,}",
                    f"{r.worked:,}",
                    percent(r.worked / r.incidents),
                )
                for r in found.strategies
            ],
        ),
    ]
    yield from (table for table in tables if table.rows)


def _summary(found: Review) -> list[str]:
    calls = counted(found.calls, "call")
    if not found.incidents:
        return [f"No incidents in {calls}."]
    results = ", ".join(f"{ending.incidents:,} {ending.result}" for ending in found.results)
    return [
        f"{counted(found.incidents, 'incident')} in {calls}: {results}.",
        f"{counted(found.faults, 'fault')}, {found.new_faults:,} of them new.",
        f"{length(found.waited)} spent waiting to retry, and {length(found.paused)} paused on "
        f"{counted(found.questions, 'question')}.",
        f"{counted(found.tokens_lost, 'token')} and {length(found.seconds_lost)} lost to failed "
        "attempts and waits.",
    ]


def _named(fault: FaultSummary) -> tuple[str, str]:
    return Verbatim(fault.step), Verbatim(fault.error)


def _period(found: Stats | Review) -> str:
    return f"{found.since:%Y-%m-%d %H:%M} to {found.until:%Y-%m-%d %H:%M} UTC"
