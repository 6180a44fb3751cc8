"""The pages that list incidents and chart them. These functions block."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from recovery_engine.diagnosis import Category
from recovery_engine.inbox.backlog import counts
from recovery_engine.inbox.chart import PERIODS, chart
from recovery_engine.inbox.rendering import number, render
from recovery_engine.inbox.timeline import timeline_of
from recovery_engine.inbox.times import read_time
from recovery_engine.insight.stats import gather, timeline
from recovery_engine.insight.trends import trends
from recovery_engine.insight.window import IS_CALL, IS_ERROR, Window
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.ledger.records import Incident
from recovery_engine.protocol.vocabulary import Result
from recovery_engine.worker.agenda import Agenda

_PAGE_SIZE = 50
_LAST_PAGE = 200
_TRENDS_SHOWN = 10
_COLUMNS = ("step", "thread_id", "category", "result", "fingerprint")
_FILTERS = (*_COLUMNS, "since", "until", "errors")


class History:
    def __init__(self, ledger: Ledger, agenda: Agenda | None) -> None:
        self._ledger, self._store, self._agenda = ledger, ledger.store, agenda

    def incidents(self, request: Request) -> Response:
        typed = {name: request.query_params.get(name, "").strip() for name in _FILTERS}
        filters = {name: text for name, text in typed.items() if text}
        page = min(max(number(request, "page"), 1), _LAST_PAGE)
        found, refusal, end = [], None, page * _PAGE_SIZE
        try:
            found = self._find(filters, end + 1)
        except ValueError as error:
            refusal = str(error)
        fault = filters.get("fingerprint")
        return self._page(
            request,
            "incidents",
            400 if refusal else 200,
            incidents=found[end - _PAGE_SIZE : end],
            has_older=len(found) > end,
            at_last_page=page == _LAST_PAGE,
            page=page,
            typed=typed,
            filters=filters,
            fault=self._store.incidents.find(None, 1, fingerprint=fault) if fault else [],
            refusal=refusal,
            categories=list(Category),
            results=list(Result),
        )

    def incident(self, request: Request) -> Response:
        incident = self._ledger.incident(request.path_params["id"])
        told = timeline_of(incident, self._store, self._agenda)
        return self._page(request, "incident", incident=incident, **told)

    def overview(self, request: Request) -> Response:
        period = PERIODS.get(request.query_params.get("since", ""), PERIODS["1h"])
        window = Window.since(self._ledger, period.since)
        return self._page(
            request,
            "overview",
            window=period,
            windows=PERIODS.values(),
            stats=gather(self._ledger, window.start),
            chart=chart(timeline(self._ledger, window.start, period.buckets), period),
            before=window.before,
            calls_before=sum(window.before.calls_by_step().values()),
            steps=trends(window, "step", _TRENDS_SHOWN),
            faults=trends(window, "fingerprint", _TRENDS_SHOWN),
        )

    def _find(self, filters: dict[str, str], limit: int) -> list[Incident]:
        now = self._store.journal.now()
        since, until = (
            read_time(filters[name], now, end=name == "until") if name in filters else None
            for name in ("since", "until")
        )
        if since is not None and until is not None and since >= until:
            raise ValueError("Since is later than Until. Give each its date too.")
        self._store.cut_off.find_dead()
        self._store.before_questions([filters["thread_id"]] if "thread_id" in filters else None)
        where = (IS_ERROR, IS_CALL) if "errors" in filters else ()
        columns = {name: filters.get(name) for name in _COLUMNS}
        return self._store.incidents.find(since, limit, *where, until=until, **columns)

    def _page(self, request: Request, template: str, status: int = 200, **values: Any) -> Response:
        now = self._store.journal.now()
        return render(request, template, status, now=now, counts=counts(self._store), **values)
