"""The page of questions, and its forms. These functions block, so they run in threads."""

from contextlib import suppress
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from recovery_engine.inbox.answering import Draft, Unconfirmed, hold_ticked, record
from recovery_engine.inbox.backlog import backlog, counts, open_with
from recovery_engine.inbox.cards import Card, cards
from recovery_engine.inbox.rendering import number, render, to_questions
from recovery_engine.inbox.standing import (
    choice_text,
    latest_about,
    latest_sendings,
    sending,
    standings,
)
from recovery_engine.inbox.values import as_shown, as_typed
from recovery_engine.insight.waiting import stuck_answers
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.protocol.errors import AlreadyAnswered, InvalidAnswer, UnknownId
from recovery_engine.protocol.outage import PROBE_EVERY
from recovery_engine.protocol.questions import Answer, Escalation

_ANSWERS_SHOWN = 8
_STUCK_SHOWN = 20
_IN_DOUBT_SHOWN, _IN_DOUBT_OF_ONE = 5, 50
_LAST_PAGE = 1_000_000
_NO_WORKER_AFTER = 5 * PROBE_EVERY


class Pages:
    def __init__(self, ledger: Ledger, carries_out: bool) -> None:
        self._ledger, self._store, self._carries_out = ledger, ledger.store, carries_out

    def questions(self, request: Request) -> Response:
        done: dict[str, Any] = {n: number(request, n) for n in ("late", "held", "released")}
        sent, revoked = number(request, "sent"), request.query_params.get("revoked")
        return self._page(
            request,
            given=sending(self._store, sent) if sent else None,
            revoked=revoked if revoked in ("now", "before") else None,
            **done,
        )

    def answer(self, request: Request) -> Response:
        draft, view = request.state.recovery_draft, _view(request) | {"question": ""}
        if draft["back"]:
            return self._page(request, draft=draft, refusal="Nothing runs again.")
        try:
            if draft["hold"]:
                held = draft["hold"] == "yes"
                if not (count := hold_ticked(self._ledger, draft, held)):
                    raise AlreadyAnswered("None of the ticked questions is open any more.")
                return to_questions(request, **view, **{"held" if held else "released": count})
            done = record(self._ledger, draft, request.state.recovery_user)
        except Unconfirmed as unconfirmed:
            return self._confirmation(request, draft, unconfirmed.repeats)
        except (InvalidAnswer, AlreadyAnswered) as refusal:
            status = 409 if isinstance(refusal, AlreadyAnswered) else 400
            return self._page(request, status, draft, refusal=str(refusal))
        return to_questions(request, **view, sent=done.sending, late=done.late, held=done.held)

    def revoke(self, request: Request) -> Response:
        with suppress(UnknownId):
            self._ledger.revoke(request.path_params["id"])
            return to_questions(request, revoked="now")
        return to_questions(request, revoked="before")

    def _confirmation(
        self, request: Request, draft: Draft, repeats: list[tuple[Escalation, Answer]]
    ) -> Response:
        question, answer = repeats[0]
        return render(
            request,
            "confirm",
            now=self._store.journal.now(),
            counts=counts(self._store),
            view=_view(request),
            draft=draft,
            questions=[question for question, _ in repeats],
            choice=choice_text(question, answer),
            value=as_shown(answer.value, self._store.redact),
        )

    def _page(
        self, request: Request, status: int = 200, draft: Draft | None = None, **values: Any
    ) -> Response:
        store, view, now = self._store, _view(request), self._store.journal.now()
        found = backlog(store, **view)
        in_doubt = _IN_DOUBT_OF_ONE if view.get("fault") else _IN_DOUBT_SHOWN
        shown = [card for fault in found.faults for card in cards(fault, in_doubt)]
        sent = {*draft.ticked, *draft.left_out} if draft else set()
        latest = (sending(store, s) for s in latest_sendings(store, _ANSWERS_SHOWN))
        asked = store.questions.find(id=view["question"]) if view.get("question") else []
        fault = asked[0].question.fingerprint if asked else view.get("fault", "")
        others = open_with(store, fault).open - bool(shown) if asked else 0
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
            closed=standings(store, asked)[0] if asked and not shown else None,
            fault=fault,
            others=others,
            settled=latest_about(store, fault) if fault and not (asked or shown) else [],
            # The click that led here may be the first half of a double click.
            follows_a_click=bool(draft or request.query_params.keys() - {"token"}),
            draft=draft,
            drafted=next((c for c in shown if any(q.id in sent for q in c.questions)), None),
            refused_fields=partial(self._refused_fields, user=request.state.recovery_user),
            standing=lambda paused: standings(store, [paused])[0],
            unprobed={name for name, o in outages.items() if o.next_at < now - _NO_WORKER_AFTER},
            no_worker_after=_NO_WORKER_AFTER,
            answers=[each for each in latest if each],
            remembered=self._remembered(),
            choice_text=choice_text,
            carries_out=self._carries_out,
            **values,
        )

    def _remembered(self) -> list[tuple[Any, str]]:
        """Return each remembered answer, with its choice in the words of its first question."""
        found = []
        for kept in self._ledger.remembered():
            first = next((p.question for p in self._store.questions.find(id=kept.id)), None)
            found.append((kept, choice_text(first, kept.answer)))
        return found

    def _refused_fields(self, card: Card, user: str) -> dict[str, str]:
        """Return what was typed for an answer that the step refused, by the form's field names."""
        if (refusal := card.refusal) is None:
            return {}
        answer = refusal.answer
        typed = as_typed(answer.value, card.value_keys(answer.choice), self._store.redact)
        name = f"value.{answer.choice}"
        fields = {f"{name}.{key}" if key else name: text for key, text in typed.items()}
        # A note is recorded under the name of whoever sends it, so only its author gets it back.
        return fields | (
            {"note": answer.note} if answer.note and refusal.answered_by == user else {}
        )


def _view(request: Request) -> dict[str, Any]:
    """Return the query parameters that choose which open questions the page shows."""
    view: dict[str, Any] = {name: request.query_params.get(name) for name in ("fault", "question")}
    page = min(number(request, "page"), _LAST_PAGE)
    return {name: value for name, value in (view | {"page": page}).items() if value}
