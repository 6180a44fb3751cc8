"""Advice that follows from the findings. Each piece gives its numbers, and needs enough of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from recovery_engine.diagnosis import Category
from recovery_engine.insight.drafts import draft_rule
from recovery_engine.insight.findings import Asking, FaultSummary, Remedy
from recovery_engine.insight.wording import counted, length
from recovery_engine.ledger.records import LedgerRecord
from recovery_engine.protocol.decision import Strategy

ENOUGH = 5
"""The fewest incidents or questions that advice may rest on."""

_MODEL = "the model"
"""The alternative that every tool of an agent has. It cannot be removed or moved up."""


@dataclass(frozen=True, slots=True)
class Advice(LedgerRecord):
    kind: str
    template: str
    names: tuple[str, ...]
    """Users' text for the template's `{}`s, kept apart so that each format can quote it."""
    rule: str | None = None
    """TOML for the configuration file."""

    def text(self, quote: Callable[[str], str] = repr) -> str:
        return self.template.format(*map(quote, self.names))

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "message": self.text()} | (
            {"rule": self.rule} if self.rule else {}
        )


def advise(
    faults: Sequence[FaultSummary],
    remedies: Sequence[Remedy],
    askings: Sequence[Asking],
    calls: Mapping[str, int],
    verdicts: Mapping[str, str],
) -> tuple[Advice, ...]:
    """Return the advice: first what would save a person's time, then the agent's."""
    return (
        *_on_set_up(faults, askings),
        *_on_questions(faults, askings),
        *_on_remedies(remedies, calls),
        *_on_faults(faults, verdicts),
    )


def _on_set_up(faults: Sequence[FaultSummary], askings: Sequence[Asking]) -> Iterator[Advice]:
    """Advise on set-up faults, counted across steps, since one variable can stop several."""
    set_up = {f.fingerprint: f for f in faults if f.category == Category.CONFIGURATION}
    asked = Counter[str]()
    for asking in askings:
        asked[asking.fingerprint] += asking.about_it
    for fingerprint, count in asked.most_common():
        if count >= ENOUGH and (fault := set_up.get(fingerprint)):
            cause = "missing variable" if fault.code == "MISSING_ENV_VAR" else "fault in the set-up"
            text = f"{count:,} questions came from one {cause}, {{}}. The hint: {{}}"
            yield Advice("one_cause", text, (fault.error, fault.hint))


def _on_questions(faults: Sequence[FaultSummary], askings: Sequence[Asking]) -> Iterator[Advice]:
    errors = {fault.fingerprint: fault.error for fault in faults}
    # These are better mended than skipped, and have advice of their own.
    set_up = {fault.fingerprint for fault in faults if fault.category == Category.CONFIGURATION}
    unsafe = Counter[str]()
    for asking in askings:
        unsafe[asking.step] += asking.outcome_unknown
        if asking.skipped == asking.answered >= ENOUGH and asking.fingerprint not in set_up:
            yield Advice(
                "always_skipped",
                f"All {asking.answered:,} answers about {{}} in {{}} were to skip it. "
                "Give the next one with --remember.",
                (errors[asking.fingerprint], asking.step),
            )
    for step, count in unsafe.most_common():
        if count >= ENOUGH:
            yield Advice(
                "outcome_unknown",
                f"{{}} asked {count:,} times because a repeat was not safe. If its service takes "
                "an idempotency key, send one and mark the step idempotent.",
                (step,),
            )


def _on_remedies(remedies: Sequence[Remedy], calls: Mapping[str, int]) -> Iterator[Advice]:
    for remedy in remedies:
        step, name, tried = remedy.step, remedy.name, f"{remedy.incidents:,} incidents"
        if remedy.incidents < ENOUGH:
            continue
        if remedy.strategy == Strategy.RETRY and not remedy.worked:
            yield Advice(
                "retries_never_helped",
                f"Retries never helped {{}}: {remedy.attempts:,} retries in {tried}, with "
                f"{length(remedy.waited)} of waiting. Unless that was one outage, lower its "
                "max_retries so that it moves on sooner.",
                (step,),
            )
        elif name == _MODEL:
            if not remedy.worked:
                text = (
                    f"The model never mended a failed call of {{}} in {tried}. Repair the tool, "
                    "or have its error say what to change."
                )
                yield Advice("never_worked", text, (step,))
        elif name and not remedy.worked:
            text = f"The {remedy.strategy} {{}} never helped {{}} in {tried}. Repair or remove it."
            yield Advice("never_worked", text, (name, step))
        elif name and remedy.worked >= ENOUGH and remedy.worked * 2 > calls[step]:
            first = (
                "Apply it before the call" if remedy.strategy == Strategy.FIX else "Try it first"
            )
            yield Advice(
                "usually_needed",
                f"The {remedy.strategy} {{}} rescued {remedy.worked:,} of the "
                f"{counted(calls[step], 'call')} of {{}}. {first}.",
                (name, step),
            )


def _on_faults(faults: Sequence[FaultSummary], verdicts: Mapping[str, str]) -> Iterator[Advice]:
    for fault in faults:
        times = f"{fault.incidents:,} times"
        if fault.incidents < ENOUGH:
            continue
        if category := verdicts.get(fault.fingerprint):
            yield Advice(
                "recurring_verdict",
                f"{{}} failed {times} with {{}}, which the reader takes for {category}; "
                f"{fault.recovered:,} recovered. If that is right, make it a Rule.",
                (fault.step, fault.error),
                draft_rule(fault.error, category),
            )
        elif fault.code == "RATE_LIMIT_EXCEEDED" and fault.waited:
            yield Advice(
                "rate_limited",
                f"{{}} hit a rate limit {times} and waited {length(fault.waited)}. "
                "Make fewer calls at once, or have the limit raised.",
                (fault.step,),
            )
        elif fault.category == Category.UNKNOWN:
            yield Advice(
                "unclassified",
                f"{{}} failed {times} with {{}}, which no rule reads. "
                "Add a Rule for it, or raise Failure with a category.",
                (fault.step, fault.error),
                draft_rule(fault.error),
            )
        elif fault.code == "CODE_ERROR":
            text = f"{{}} failed {times} with {{}}. That is a bug in its code or its input."
            yield Advice("recurring_bug", text, (fault.step, fault.error))
