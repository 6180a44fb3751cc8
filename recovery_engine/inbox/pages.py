"""The page of questions, and its forms. These functions block, so they run in threads."""

from contextlib import suppress
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from recovery_engine.inbox.answering import Draft, hold_ticked, record
from recovery_engine.inbox.backlog import backlog
from recovery_engine.inbox.cards import Card, cards
from recovery_engine.inbox.rendering import number, render, to_questions
from recovery_engine.inbox.standing import choice_text, latest_sendings, sending, standing
from recovery_engine.inbox.values import as_typed
from recovery_engine.insight.waiting import stuck_answers
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.protocol.errors import AlreadyAnswered, InvalidAnswer, UnknownId
from recovery_engine.protocol.outage import PROBE_EVERY
from recovery_engine.worker.agenda import Agenda

_ANSWERS_SHOWN = 8
_STUCK_SHOWN = 20
_IN_DOUBT_SHOWN, _IN_DOUBT_OF_ONE = 5, 50
_LAST_PAGE = 1_000_000
_NO_WORKER_AFTER = 5 * PROBE_EVERY


class Pages:
    def __init__(self, ledger: Ledger, agenda: Agenda | None) -> None:
        self._ledger, self._store, self._agenda = ledger, ledger.store, agenda

    def questions(self, request: Request) -> Response:
        done: dict[str, Any] = {n: number(request, n) for n in ("late", "held", "released")}
        sent, revoked = number(request, "sent"), request.query_params.get("revoked")
        return self._page(
            request,
            given=sending(self._store, sent, self._agenda) if sent else None,
            revoked=revoked if revoked in ("now", "before") else None,
            **done,
        )

    def answer(self, request: Request) -> Response:
        draft, view = request.state.recovery_draft, _view(request) | {"question": ""}
        try:
            if draft["hold"]:
                held = draft["hold"] == "yes"
                if not (count := hold_ticked(self._ledger, draft, held)):
                    raise AlreadyAnswered("None of the ticked questions is open any more.")
                return to_questions(request, **view, **{"held" if held else "released": count})
            done = record(self._ledger, draft, request.state.recovery_user)
        except (InvalidAnswer, AlreadyAnswered) as refusal:
            status = 409 if isinstance(refusal, AlreadyAnswered) else 400
            return self._page(request, status, draft, refusal=str(refusal))
        return to_questions(request, **view, sent=done.sending, late=done.late, held=done.held)

    def revoke(self, request: Request) -> Response:
        with suppress(UnknownId):
            self._ledger.revoke(request.path_params["id"])
            return to_questions(request, revoked="now")
        return to_questions(request, revoked="before")

    def _page(
        self, request: Request, status: int = 200, draft: Draft | None = None, **values: Any
    ) -> Response:
        store, view, now = self._store, _view(request), self._store.journal.now()
        found = backlog(store, **view)
        in_doubt = _IN_DOUBT_OF_ONE if view.get("fault") else _IN_DOUBT_SHOWN
        shown = [card for fault in found.faults for card in cards(fault, in_doubt)]
        sent = {*draft.ticked, *draft.left_out} if draft else set()
        latest = (sending(store, s, self._agenda) for s in latest_sendings(store, _ANSWERS_SHOWN))
        asked = store.questions.find(id=view["question"]) if view.get("question") else []
        outages = store.parking.outages() if found.counts.parked else {}
        stuck = [] if view else stuck_answers(self._ledger, limit=_STUCK_SHOWN + 1)
        return render(
            request,
            "questions",
            status,
            now=now,
            counts=found.counts,
            view=view,
            cards=shown,
            stuck=stuck[:_STUCK_SHOWN],
            more_stuck=len(stuck) > _STUCK_SHOWN,
            has_more=found.has_more,
            closed=standing(asked[0], self._agenda) if asked and not shown else None,
            draft=draft,
            drafted=next((c for c in shown if any(q.id in sent for q in c.questions)), None),
            refused_fields=self._refused_fields,
            unprobed={name for name, o in outages.items() if o.next_at < now - _NO_WORKER_AFTER},
            no_worker_after=_NO_WORKER_AFTER,
            answers=[each for each in latest if each],
            remembered=self._remembered(),
            choice_text=choice_text,
            carries_out=self._agenda is not None,
            **values,
        )

    def _remembered(self) -> list[tuple[Any, str]]:
        """Return each remembered answer, with its choice in the words of its first question."""
        found = []
        for kept in self._ledger.remembered():
            first = next((p.question for p in self._store.questions.find(id=kept.id)), None)
            found.append((kept, choice_text(first, kept.answer)))
        return found

    def _refused_fields(self, card: Card) -> dict[str, str]:
        """Return what was typed for an answer that the step refused, by the form's field names."""
        if (answer := next(filter(None, (p.refused_answer for p in card.members)), None)) is None:
            return {}
        typed = as_typed(answer.value, card.value_keys(answer.choice), self._store.redact)
        name = f"value.{answer.choice}"
        fields = {f"{name}.{key}" if key else name: text for key, text in typed.items()}
        return fields | {"note": answer.note or ""}


def _view(request: Request) -> dict[str, Any]:
    """Return the query parameters that choose which open questions the page shows."""
    view: dict[str, Any] = {name: request.query_params.get(name) for name in ("fault", "question")}
    page = min(number(request, "page"), _LAST_PAGE)
    return {name: value for name, value in (view | {"page": page}).items() if value}
