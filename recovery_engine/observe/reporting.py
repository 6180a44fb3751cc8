"""Report what an observer sees to the guarded calls that are running."""

import re
from collections.abc import Callable
from typing import Any

from recovery_engine.core.abandoned import is_abandoned
from recovery_engine.core.begun_writes import note_write
from recovery_engine.core.call import Call
from recovery_engine.core.effects import Report, watching
from recovery_engine.core.signals import RunEnds
from recovery_engine.diagnosis import Effect, classify
from recovery_engine.diagnosis.writes import Risk
from recovery_engine.observe.upkeep import is_upkeep
from recovery_engine.observe.wrapping import Observing
from recovery_engine.protocol.effects import SideEffect


def report(what: str, risk: Risk = Risk.WRITE, *, remote: bool = True) -> Report:
    """Report an effect that is about to happen. A library's upkeep is reported to nobody."""
    calls = watching()
    return report_to([] if not calls or is_upkeep() else calls, what, risk, remote=remote)


def report_to(calls: list[Call], what: str, risk: Risk, *, remote: bool = True) -> Report:
    what = re.sub(r"\s+", " ", what)
    made = Report(SideEffect(observed=True, what=what, remote=remote, risk=Risk.NONE), calls)
    if calls:
        made.happens_at(calls[0].traits.locate())
        set_risk(made, risk)
    return made


def set_risk(made: Report, risk: Risk) -> None:
    was_a_write = any(effect.risk >= Risk.KEYED for _, effect in made.entries)
    # The risk comes first, so that a timeout either sees this write or is seen here.
    made.update_risk(risk)
    is_unmarked = bool(made.entries) and made.entries[0][0].traits.idempotent is None
    if risk >= Risk.KEYED and is_unmarked and is_abandoned():
        made.withdraw()
        raise RunEnds("This attempt has timed out, and its retry may make the same write")
    if is_unmarked and (risk >= Risk.KEYED or was_a_write):
        calls = [call for call, _ in made.entries]
        site = calls[0].traits.locate()
        if risk >= Risk.KEYED:
            note_write(made, site)
        elif (run := calls[0].traits.run_at(site)) is not None:
            run.writes.review(calls)


def proves_a_refusal(error: BaseException) -> bool:
    return isinstance(error, Exception) and classify(error).effect is Effect.NONE


def remote_call(
    what: str,
    risk: Risk,
    *,
    is_refusal: Callable[[BaseException], bool] = proves_a_refusal,
    did_nothing: Callable[[Any], bool] = lambda result: False,
) -> Observing:
    """Observe one call to a server. A read is reported only if it fails."""
    made = None if risk is Risk.NONE else report(what, risk)
    result, error = yield
    if error is not None:
        (made or report(what, risk)).failed(refused=is_refusal(error))
    elif made is not None:
        made.withdraw() if did_nothing(result) else made.done()
