"""The pages that list incidents and runs, and chart them. These functions block."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from recovery_engine.diagnosis import Category
from recovery_engine.inbox.backlog import counts
from recovery_engine.inbox.chart import PERIODS, chart
from recovery_engine.inbox.filters import PAGE_SIZE, Filters
from recovery_engine.inbox.rendering import render
from recovery_engine.inbox.story import parked_among, story_of
from recovery_engine.inbox.timeline import timeline_of
from recovery_engine.insight.counted import COUNTED, RETRIES, TOKENS, counted_as, runs_where
from recovery_engine.insight.stats import gather, steps_behind, timeline
from recovery_engine.insight.trends import trends
from recovery_engine.insight.window import Window
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.ledger.search import Match
from recovery_engine.ledger.tables import incidents
from recovery_engine.protocol.vocabulary import Result, RunStatus

_TRENDS_SHOWN = 10
_COLUMNS = ("step", "thread_id", "category", "result", "fingerprint")


class History:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._store = ledger, ledger.store
        self._incidents, self._now = ledger.store.incidents, ledger.store.journal.now

    def incidents(self, request: Request) -> Response:
        filters = Filters.read(request, self._now(), "q", *_COLUMNS, "counted", "circuit")
        typed, found, count, total = filters.typed, [], 0, 0
        self._store.catch_up(typed["thread_id"] or None)
        try:
            match = self._match(filters)
            count = 0 if filters.refusal else self._incidents.count(match)
        except ValueError as error:
            filters.refusal = str(error)
        if count > filters.skipped:
            found = self._incidents.newest(
                match, min(PAGE_SIZE, count - filters.skipped), filters.skipped
            )
            if typed["counted"] in ("retries", "tokens"):
                figure = RETRIES if typed["counted"] == "retries" else TOKENS
                total = self._incidents.total(match, figure)
        return self._page(
            request,
            "incidents",
            400 if filters.refusal else 200,
            incidents=found,
            parked=parked_among(self._store, found),
            count=count,
            total=total,
            filters=filters,
            fault=typed["fingerprint"] and self._incidents.error_of(typed["fingerprint"]),
            counted=COUNTED.get(typed["counted"]),
            categories=list(Category),
            results=list(Result),
        )

    def incident(self, request: Request) -> Response:
        incident = self._ledger.incident(request.path_params["id"])
        return self._page(
            request,
            "incident",
            incident=incident,
            is_parked=bool(parked_among(self._store, [incident])),
            later_faults=self._incidents.later_faults(incident.id),
            **timeline_of(incident, self._store),
        )

    def runs(self, request: Request) -> Response:
        filters = Filters.read(request, self._now(), "status", "waiting")
        typed, found, count = filters.typed, [], 0
        self._store.catch_up()
        try:
            where = runs_where(typed["status"], filters.since, filters.until, typed["waiting"])
        except ValueError as error:
            filters.refusal = str(error)
        if not filters.refusal:
            count = self._store.runs.count(*where)
            found = self._store.runs.find(PAGE_SIZE, *where, skip=filters.skipped)
        status = 400 if filters.refusal else 200
        values = {"runs": found, "count": count, "filters": filters, "statuses": list(RunStatus)}
        return self._page(request, "runs", status, **values)

    def thread(self, request: Request) -> Response:
        id = request.query_params.get("id", "")
        story = story_of(self._ledger, id)
        return self._page(request, "thread", 200 if story.chapters else 404, id=id, story=story)

    def overview(self, request: Request) -> Response:
        period = PERIODS.get(request.query_params.get("since", ""), PERIODS["1h"])
        window = Window.since(self._ledger, period.since)
        before = window.before
        return self._page(
            request,
            "overview",
            window=period,
            windows=PERIODS.values(),
            stats=gather(self._ledger, window.start),
            chart=chart(timeline(self._ledger, window.start, period.buckets)),
            before=before,
            calls_before=sum(before.calls_by_step().values()),
            tokens=self._incidents.total(Match(where=[window.began]), TOKENS),
            tokens_before=self._incidents.total(Match(where=[before.began]), TOKENS),
            steps=trends(window, "step", _TRENDS_SHOWN),
            faults=trends(window, "fingerprint", _TRENDS_SHOWN),
        )

    def _match(self, filters: Filters) -> Match:
        given = filters.given
        where = []
        if "circuit" in given:
            where.append(incidents.c.step.in_(steps_behind(self._ledger, given["circuit"])))
        match = self._incidents.match(
            *where,
            since=filters.since,
            until=filters.until,
            search=given.get("q"),
            **{name: given.get(name) for name in _COLUMNS},
        )
        return counted_as(given["counted"], match) if "counted" in given else match

    def _page(self, request: Request, template: str, status: int = 200, **values: Any) -> Response:
        now, waiting = self._now(), counts(self._store)
        return render(request, template, status, now=now, counts=waiting, **values)
