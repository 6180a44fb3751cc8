"""A whole batch as one call. An attempt is a round over the items that have no result yet."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

from recovery_engine.core.call import Call
from recovery_engine.core.kind import Guarded, Kind, Menu
from recovery_engine.core.modes import Mode
from recovery_engine.core.results import Approach, Failed, Remedies, Returned
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Diagnosis, Effect, Failure
from recovery_engine.protocol.bulk_report import (
    OPTIONS,
    FailedItem,
    Unfinished,
    batch_hint,
    commonest,
    count_of_items,
    item_label,
)
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.questions import Answer, moment, short_id
from recovery_engine.protocol.reports import tried_text


class Items(Protocol):
    """The items of a batch, each of which has a recovery of its own."""

    step: Step
    call: Call
    mode: Mode
    items: Sequence[Any]
    unfinished: dict[int, Unfinished]
    first_error: Exception | None

    async def run(self, round: int) -> None: ...
    async def undo(self) -> list[FailedItem]: ...
    def failures(self) -> list[FailedItem]: ...
    def report(self) -> str: ...


class BatchKind(Kind):
    has_losses = False

    def __init__(self, batch: Items) -> None:
        # These options are for the items. The batch as a whole only ever asks.
        step = copy.copy(batch.step)
        step.idempotent = step.reconcile = step.undo = None
        step.expected, step.ignore_errors = (), False
        super().__init__(step, batch.call, batch.mode)
        self._batch = batch

    async def attempt(self, number: int, approach: Approach, guarded: Guarded) -> Returned | Failed:
        """Run a round. In the ledger, each round after the first follows one question."""
        await self._batch.run(number // 2)
        return self._failure(failed) if (failed := self._batch.failures()) else Returned()

    async def run(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        raise NotImplementedError("Only a batch's items run its function.")

    def identity(self) -> list[str]:
        return []

    def menu(self, alternative: str | None) -> Menu:
        left = self._batch.unfinished.values()
        waits = [each.not_before for each in left if each.not_before is not None]
        only_wait = waits and all(each.diagnosis["category"] == "transient" for each in left)
        tried = (s for each in left if each.recovery for s in each.recovery["history"])
        fields = {
            "type": "partial_success",
            "report": self._batch.report(),
            "tried": tried_text(tried),
            "unsafe": self._batch.step.idempotent is False,
            "not_before": moment(max(waits)) if only_wait else None,
        }
        return Menu(OPTIONS, fields)

    async def result(self, answer: Answer) -> str | None:
        """For a cancel, undo the finished items and return why the task stops."""
        if answer.choice != "cancel":
            return None
        note = f": {answer.note}" if answer.note else ""
        why = f"The batch '{self.call.name}' was cancelled{note}."
        if left := await self._batch.undo():
            label = item_label(left[0].item, self.step.services.redactor)
            why += f" Could not undo {count_of_items(len(left))}, first {label}: {left[0].error}"
        return why

    def _failure(self, failed: Sequence[FailedItem]) -> Failed:
        batch, usual = self._batch, commonest(failed)
        total, acted = count_of_items(len(batch.items)), any(f.may_have_acted for f in failed)
        can_wait = all(each.can_wait for each in batch.unfinished.values())
        diagnosis = Diagnosis(
            category=usual.category,
            code="PARTIAL_SUCCESS",
            retry_after=None,
            summary=f"{len(failed)} of {total} failed, such as: {usual.error}",
            hint=batch_hint(failed),
            rule="batch",
            fingerprint=_fingerprint(failed),
            effect=Effect.NONE if can_wait else Effect.POSSIBLE,
        )
        remedies = Remedies(reason=Reason.OUTCOME_UNKNOWN if acted else usual.reason)
        return Failed(batch.first_error or Failure(diagnosis.summary), diagnosis, acted, remedies)


def _fingerprint(failed: Iterable[FailedItem]) -> str:
    """Cover every kind of fault, so that no remembered answer hides a new kind."""
    return short_id(" ".join(sorted({failure.fingerprint for failure in failed})))
