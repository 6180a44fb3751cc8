"""The filters of a list: what its address asks for, and what its form shows."""

from dataclasses import dataclass

from starlette.requests import Request

from recovery_engine.inbox.rendering import number, zone_name
from recovery_engine.inbox.times import local, page_zone, read_window, stamp, zone_from
from recovery_engine.protocol.questions import moment

PAGE_SIZE = 50
_LAST_PAGE = 200


@dataclass(slots=True)
class Filters:
    typed: dict[str, str]
    """Every filter's text, which is empty if it is not given."""
    page: int
    zone: str
    """The zone that the times were typed in. It is in the address, so that this can be shared."""
    since: float | None = None
    until: float | None = None
    refusal: str | None = None
    """Why the filters cannot be used."""

    @classmethod
    def read(cls, request: Request, now: float, *names: str) -> "Filters":
        asked = request.query_params
        typed = {name: asked.get(name, "").strip() for name in (*names, "since", "until")}
        page = min(max(number(request, "page"), 1), _LAST_PAGE)
        filters = cls(typed, page, asked.get("zone") or zone_name(request))
        try:
            window = read_window(typed["since"], typed["until"], now, zone_from(filters.zone))
            filters.since, filters.until = window
        except ValueError as error:
            filters.refusal = str(error)
        return filters

    @property
    def given(self) -> dict[str, str]:
        return {name: text for name, text in self.typed.items() if text}

    @property
    def skipped(self) -> int:
        return (self.page - 1) * PAGE_SIZE

    def has_older(self, count: int) -> bool:
        return count > self.skipped + PAGE_SIZE

    @property
    def at_last_page(self) -> bool:
        return self.page == _LAST_PAGE

    def of_page(self, page: int) -> dict[str, object]:
        """Return the query of another page of the same list."""
        has_times = self.since is not None or self.until is not None
        return {**self.given, **({"zone": self.zone} if has_times else {}), "page": page}

    def in_form(self, name: str) -> str:
        """Return "since" or "until" as it was typed, or else as it would be in the page's zone."""
        typed, time = self.typed[name], self.since if name == "since" else self.until
        if time is None:
            return typed
        is_links = typed.endswith(" UTC") and local(moment(time), "%Z") != "UTC"
        if is_links or zone_from(self.zone) != page_zone.get():
            return stamp(moment(time - (name == "until")))
        return typed
