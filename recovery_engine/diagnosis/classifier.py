"""Turns any error into a `Diagnosis`.

The error becomes a chain of signals, one for each cause. The raiser's `Failure` decides first,
then the user's rules, then the heaviest evidence that the built-in rules find along the chain.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from recovery_engine.diagnosis import hints, pasted, subjects, summaries, waits
from recovery_engine.diagnosis.codes import CODES, DEFAULT_CODES, ENGINE_CODES
from recovery_engine.diagnosis.effects import Judge, Witness, only_reads
from recovery_engine.diagnosis.evidence import Evidence, heed_server, weigh
from recovery_engine.diagnosis.extraction import extract
from recovery_engine.diagnosis.failure import Failure
from recovery_engine.diagnosis.model import Category, Diagnosis, Effect
from recovery_engine.diagnosis.redaction import redact
from recovery_engine.diagnosis.rule import Rule, matches
from recovery_engine.diagnosis.rules.weight import Weight
from recovery_engine.diagnosis.signal import Signal

# A group is worth a retry only if every member is, so transient comes last.
_GRAVITY = (
    Category.PERMANENT,
    Category.CONFIGURATION,
    Category.LOGIC,
    Category.UNKNOWN,
    Category.TRANSIENT,
)


@dataclass(frozen=True, slots=True)
class _Setting:
    rules: Sequence[Rule]
    redact: Callable[[str], str]
    now: float
    witness: Witness


class _Link(NamedTuple):
    signal: Signal
    evidence: Evidence


class _Claim(NamedTuple):
    """What a `Failure` or a user's `Rule` says. The built-in rules fill in the rest."""

    rule: str | None = None
    category: Category | None = None
    code: str | None = None
    retry_after: float | None = None
    hint: str | None = None
    effect: Effect | None = None
    about: slice = slice(0)
    """The links of the chain that `effect` speaks for."""


def classify(
    error: object,
    *,
    rules: Iterable[Rule] = (),
    redactor: Callable[[str], str] | None = None,
    now: float | None = None,
) -> Diagnosis:
    """Read an error. This never raises: what cannot be read is `unknown`.

    Args:
        error: An exception, text, bytes or decoded JSON.
        rules: Your own rules, tried in order before the built-in ones.
        redactor: Masks secrets in the diagnosis. The default is `redact`.
        now: Epoch seconds, for a wait that is stated as a date. The default is the present.
    """
    return classify_attempt(error, Witness(), rules=rules, redactor=redactor, now=now)


def classify_attempt(
    error: object,
    witness: Witness,
    *,
    rules: Iterable[Rule] = (),
    redactor: Callable[[str], str] | None = None,
    now: float | None = None,
) -> Diagnosis:
    """Classify an error, with the further facts that only the attempt's caller knows."""
    try:
        now = time.time() if now is None else now
        setting = _Setting(tuple(rules), redactor or redact, now, witness)
        return _diagnose(extract(error), setting)
    except Exception:
        # The redactor may be what failed, so none of the error's text can be shown.
        summary = f"Unreadable {type(error).__name__}"[: summaries.MAX_LENGTH]
        mark = summaries.fingerprint("UNKNOWN", None, None, summary)
        hint = CODES["UNKNOWN"].hint
        return Diagnosis(Category.UNKNOWN, "UNKNOWN", None, summary, hint, "unreadable", mark)


def _diagnose(chain: list[Signal], setting: _Setting) -> Diagnosis:
    links = _relevant(chain)
    signals = [link.signal for link in links]
    claim = _claim(links, setting.rules)
    decisive, evidence = _heaviest(links)
    if signals[-1].members and claim.category is None and evidence.weight < Weight.PHRASE:
        return _diagnose_group(links, chain, setting)

    evidence = heed_server(evidence, signals)
    category = claim.category or CODES[evidence.code].category
    agreed = evidence.code if CODES[evidence.code].category is category else DEFAULT_CODES[category]
    code = summaries.one_line(claim.code, setting.redact) if claim.code else agreed
    status = decisive.status or next((s.status for s in signals if s.status), None)
    wait = None
    if category is Category.TRANSIENT:
        wait = waits.stated_wait(signals, setting.now, rate_limited=code == "RATE_LIMIT_EXCEEDED")
    subject = subjects.find(code, decisive, signals)
    subject = summaries.one_line(pasted.clean(subject), setting.redact) if subject else None
    spoken = signals[0] if claim.rule == "failure" else decisive
    described = summaries.describe(signals[0], spoken, setting.redact)
    if claim.hint:
        hint = summaries.one_line(pasted.clean(claim.hint), setting.redact)
    elif claim.category is None and evidence.is_guess:
        hint = hints.UNSURE
    else:
        kind = CODES.get(code) or ENGINE_CODES.get(code) or CODES[agreed]
        hint = hints.choose(code, kind, subject, decisive)
    return Diagnosis(
        category=category,
        code=code,
        retry_after=claim.retry_after if wait is None else wait,
        summary=summaries.summarise(described),
        hint=hint,
        rule=claim.rule or evidence.rule,
        fingerprint=summaries.fingerprint(code, status, subject, described.line),
        status=status,
        effect=_effect(links, chain, claim, setting),
        subject=subject,
        only_reads=only_reads(chain, setting.witness),
    )


def _diagnose_group(links: list[_Link], chain: list[Signal], setting: _Setting) -> Diagnosis:
    members = links[-1].signal.members
    found = [_diagnose(member, setting) for member in members]
    gravest = min(found, key=lambda each: _GRAVITY.index(each.category))
    stated = [each.retry_after for each in found if each.retry_after is not None]
    judge = _judge(links, setting, dict(zip(map(id, members), found, strict=True)))
    return replace(
        gravest,
        retry_after=max(stated) if stated and gravest.category is Category.TRANSIENT else None,
        effect=judge.effect_of(chain),
        only_reads=all(each.only_reads for each in found),
    )


def _effect(links: list[_Link], chain: list[Signal], claim: _Claim, setting: _Setting) -> Effect:
    if claim.effect is None:
        return _judge(links, setting, {}).effect_of(chain)
    if claim.effect is not Effect.NONE:
        return claim.effect
    return _judge(links, setting, {}).effect_despite(chain, chain[claim.about])


def _judge(links: list[_Link], setting: _Setting, members: dict[int, Diagnosis]) -> Judge:
    """Make the judge of effects, which reuses the costly evidence that is already weighed."""
    weighed = {id(signal): evidence for signal, evidence in links}
    return Judge(
        setting.witness,
        weigh=lambda signal: weighed.get(id(signal)) or weigh(signal),
        member_effect=lambda member: (members.get(id(member)) or _diagnose(member, setting)).effect,
    )


def _relevant(chain: list[Signal]) -> list[_Link]:
    """Return the links that describe this failure, not an earlier one that was being handled."""
    links: list[_Link] = []
    for signal in chain:
        if links and signal.incidental and not _continues(links, signal):
            break
        links.append(_Link(signal, weigh(signal)))
        if signal.members:
            break
    return links


def _continues(links: list[_Link], signal: Signal) -> bool:
    """Return whether the error that was being handled is the reason for those raised after it."""
    last = links[-1].signal
    if last.status is not None and signal.status != last.status:
        return False
    if last.quotes(signal) or all(link.evidence.weight < Weight.GENERIC for link in links):
        return True
    # A wrapper that restates a client's error drops the request, which tells if a retry is safe.
    if signal.request is None or last.request is not None:
        return False
    return CODES[links[-1].evidence.code].category is CODES[weigh(signal).code].category


def _heaviest(links: list[_Link]) -> _Link:
    """Return the link that decides: the first that is sure of itself, else the best of them."""
    best = links[0]
    for link in links[1:]:
        if best.evidence.weight >= Weight.TYPE:
            break
        # Libraries turn a KeyError into an error that says what the missing key means.
        translated = link.evidence.code == "CODE_ERROR" and best.evidence.weight >= Weight.WRAPPER
        if link.evidence.weight > best.evidence.weight and not translated:
            best = link
    return best


def _claim(links: list[_Link], rules: Sequence[Rule]) -> _Claim:
    sources = enumerate(link.signal.source for link in links)
    claims = [_claim_of(source, at) for at, source in sources if isinstance(source, Failure)]
    if stated := next((claim for claim in claims if claim.category), None):
        return stated
    raised = claims[0] if claims else _Claim()
    for number, rule in enumerate(rules, 1):
        met = (
            at for at, link in enumerate(links) if matches(rule, link.signal, link.evidence.code)
        )
        if (at := next(met, None)) is not None:
            return _Claim(
                f"rule:{rule.name or number}",
                Category(rule.category),
                raised.code or rule.as_code,
                rule.retry_after if raised.retry_after is None else raised.retry_after,
                raised.hint or rule.hint,
                raised.effect or (Effect(rule.effect) if rule.effect else None),
                raised.about if raised.effect else slice(at, at + 1),
            )
    if raised.code and raised.code != "UNKNOWN" and raised.code in CODES:
        return raised._replace(rule="failure", category=CODES[raised.code].category)
    return raised


def _claim_of(failure: Failure, at: int) -> _Claim:
    rule = None if failure.category is None else "failure"
    stated = failure.category, failure.code, failure.retry_after, failure.hint, failure.effect
    # It speaks also for the error that it replaces, and for none before that.
    return _Claim(rule, *stated, about=slice(at, at + 2))
