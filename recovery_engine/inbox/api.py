"""The JSON API: the public records, and answers."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from recovery_engine.inbox.answering import check
from recovery_engine.inbox.times import read_time
from recovery_engine.insight.waiting import needing_a_person
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.protocol.errors import AlreadyAnswered, InvalidAnswer
from recovery_engine.protocol.questions import Escalation, Status

_INCIDENTS = 1000
_QUESTION_FILTERS = ("thread_id", "step", "fingerprint", "limit")
_INCIDENT_FILTERS = (
    *(*_QUESTION_FILTERS, "category", "result", "correlation_id"),
    *("since", "until", "q", "search"),
)
_ANSWER_KEYS = ("choice", "value", "note", "remember")


def as_json(data: object, status: int = 200) -> Response:
    # Starlette's own encoder fails on a lone surrogate, which an error's text can hold.
    return Response(json.dumps(data), status, media_type="application/json")


class Api:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def questions(self, request: Request) -> Response:
        return self._list(request, partial(needing_a_person, self._ledger), _QUESTION_FILTERS)

    def question(self, request: Request) -> Response:
        return as_json(_shown(self._ledger.question(request.path_params["id"])))

    def incidents(self, request: Request) -> Response:
        return self._list(request, self._ledger.incidents, _INCIDENT_FILTERS, limit=_INCIDENTS)

    def incident(self, request: Request) -> Response:
        return as_json(self._ledger.incident(request.path_params["id"]).to_dict())

    async def answer(self, request: Request) -> Response:
        question = await run_in_threadpool(self._ledger.question, request.path_params["id"])
        given, by = await _answer_in(request), request.state.recovery_user
        return as_json((await run_in_threadpool(self._answer, question, given, by)).to_dict())

    def _answer(self, question: Escalation, given: dict[str, Any], by: str) -> Escalation:
        try:
            if question.status is Status.OPEN:
                check(question, given["choice"], given.get("value"))
            return self._ledger.answer(question.id, **given, by=by)
        except AlreadyAnswered as refusal:
            raise HTTPException(409, str(refusal)) from None
        except InvalidAnswer as refusal:
            is_open = self._ledger.question(question.id).status is Status.OPEN
            raise HTTPException(422 if is_open else 409, str(refusal)) from None

    def _list(
        self, request: Request, find: Callable[..., Any], names: Sequence[str], **filters: Any
    ) -> Response:
        try:
            for name, text in request.query_params.items():
                if name not in (*names, "token"):
                    raise ValueError(f"{name!r:.40} is no filter. Use: {', '.join(names)}.")
                if name != "token" and text:
                    filters["search" if name == "q" else name] = self._filter(name, text)
            return as_json([_shown(record) for record in find(**filters)])
        except ValueError as error:
            raise HTTPException(422, str(error)) from None

    def _filter(self, name: str, text: str) -> object:
        if name in ("since", "until"):
            return read_time(text, self._ledger.store.journal.now(), end=name == "until")
        return int(text) if name == "limit" and text.isdecimal() else text


def _shown(record: Any) -> dict[str, Any]:
    data: dict[str, Any] = record.to_dict()
    if data.get("answer"):
        data["answer"]["value"] = None  # It is the one part that is not redacted.
    return data


async def _answer_in(request: Request) -> dict[str, Any]:
    # No other site's form can send this type, whatever a proxy does to the Origin header.
    sent_as = request.headers.get("content-type", "").partition(";")[0]
    if sent_as.strip().lower() != "application/json":
        raise HTTPException(422, "Send the answer with Content-Type: application/json.")
    try:
        given = json.loads(await request.body())
    except (ValueError, RecursionError):
        raise HTTPException(422, "The body is not JSON, or is nested too deeply.") from None
    if not isinstance(given, dict) or not isinstance(given.get("choice"), str):
        raise HTTPException(422, 'The body must be an object such as {"choice": "retry"}.')
    if unknown := sorted(given.keys() - set(_ANSWER_KEYS)):
        keys = ", ".join(_ANSWER_KEYS)
        raise HTTPException(422, f"An answer has the keys {keys}, not {unknown[0]!r:.40}.")
    return given
