"""Templates, and the prefix that their links need. Every value is escaped."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse

from recovery_engine.inbox.times import clock, from_now, in_link, local, page_zone, stamp, zone_from
from recovery_engine.inbox.values import example
from recovery_engine.insight.wording import counted, length, percent
from recovery_engine.protocol.questions import moment
from recovery_engine.protocol.reports import RULE, reason_text

_PLAIN_PATH = re.compile(r"(/[\w~-][\w.~-]*)+", re.ASCII)


def batch_report(report: str) -> str:
    """Return a batch's counts and items, without the title and options that the page shows."""
    lines = report.rpartition("\nOptions:")[0].splitlines()[1:]
    return "\n".join(line for line in lines if line != RULE).strip() or report


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(counted=counted, percent=percent, batch_report=batch_report)
_TEMPLATES.filters.update(duration=length, from_now=from_now, clock=clock, stamp=stamp)
_TEMPLATES.filters.update(local=local, in_link=in_link)
_TEMPLATES.globals.update(reason_text=reason_text, moment=moment, example=example)


def prefix(request: Request) -> str:
    """Return the path at which the browser sees the inbox, under its mount and any proxy."""
    root = "".join(f"/{quote(p)}" for p in request.scope.get("root_path", "").split("/") if p)
    cut = request.headers.get("x-forwarded-prefix", "").rstrip("/")
    is_new = _PLAIN_PATH.fullmatch(cut) and not f"{root}/".startswith(f"{cut}/")
    return cut + root if is_new else root


def zone_name(request: Request) -> str:
    """Return the browser's time zone, as `zone.js` has stored it."""
    return request.cookies.get("recovery_zone", "UTC:0")


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    user = getattr(request.state, "recovery_user", None)
    values |= {"base": prefix(request), "method": request.method, "zone": zone_name(request)}
    # Imported macros see none of these values, and they write times too.
    token = page_zone.set(zone_from(values["zone"]))
    try:
        text = _TEMPLATES.get_template(f"{template}.html").render(values, user=user)
    finally:
        page_zone.reset(token)
    # An error's text can hold lone surrogates.
    return HTMLResponse(text.encode(errors="backslashreplace"), status)


def to_questions(request: Request, **query: object) -> RedirectResponse:
    given = {name: value for name, value in query.items() if value}
    return RedirectResponse(f"{prefix(request)}/?{urlencode(given)}", 303)


def number(request: Request, name: str) -> int:
    """Return a query parameter as a whole number, or 0 if it is absent or is not one."""
    text = request.query_params.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 20 and int(text) < 2**63 else 0
