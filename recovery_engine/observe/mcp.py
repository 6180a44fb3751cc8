"""Observe the tool calls of MCP's client, versions 1 and 2, over any transport."""

import re
from collections.abc import Mapping
from typing import Any

from recovery_engine.core.effects import Report, watching
from recovery_engine.core.recent import Recent
from recovery_engine.diagnosis import payloads
from recovery_engine.diagnosis.queries import quotes_a_write
from recovery_engine.diagnosis.writes import Risk, names_a_read
from recovery_engine.observe.reporting import proves_a_refusal, report
from recovery_engine.observe.wrapping import Observing, Wrappers, around
from recovery_engine.protocol.effects import Fate

_annotated: Recent[Risk] = Recent()
"""By the tool's name, since an adapter may open a new session for every call."""
_IN_FLIGHT = "MCP calls in flight"
_NO_SUCH_TOOL = re.compile(r"Unknown tool\b|MCP error -32602: Tool \S+ not found")


def annotated_risk(metadata: Mapping[str, Any] | None) -> Risk | None:
    """Return what an MCP tool's annotations say of it, or None if they do not say."""
    match metadata:
        case {"mcp": {"tool": {"annotations": Mapping() as hints}}} | (Mapping() as hints):
            read_only = hints.get("readOnlyHint", hints.get("read_only_hint"))
            if read_only is True:
                return Risk.NONE
            if hints.get("idempotentHint", hints.get("idempotent_hint")) is True:
                return Risk.REPEATABLE
            return Risk.WRITE if read_only is False else None
    return None


def learn(name: str, metadata: Mapping[str, Any] | None) -> None:
    """Note a tool's annotations. If two servers have a tool of one name, the riskier counts."""
    risk = annotated_risk(metadata)
    if risk is None and name in _annotated and not names_a_read(name):
        risk = Risk.WRITE
    if risk is not None:
        _annotated.keep(name, max(risk, _annotated.get(name, risk)))


def _risk(name: str, arguments: Mapping[str, Any]) -> Risk:
    if (risk := _annotated.get(name)) is not None:
        return risk
    # A tool that is named `query` may run any statement.
    statements = (str(arguments[key]) for key in ("sql", "query", "statement") if key in arguments)
    return (
        Risk.NONE if names_a_read(name) and not any(map(quotes_a_write, statements)) else Risk.WRITE
    )


def _list_tools(original: Any) -> Any:
    async def list_tools(*args: Any, **kwargs: Any) -> Any:
        listed = await original(*args, **kwargs)
        for tool in getattr(listed, "tools", ()):
            learn(tool.name, tool.annotations and dict(tool.annotations))
        return listed

    return list_tools


def _call_tool(session: Any, name: str, arguments: Any = None, *_: Any, **more: Any) -> Observing:
    if not (calls := watching()):
        return
    made = report(f"MCP {name}", _risk(name, arguments := arguments or {}))
    in_flight = calls[0].notes.setdefault(_IN_FLIGHT, {})
    in_flight[made] = {"name": name, "arguments": arguments}
    result, error = yield
    del in_flight[made]
    made.update_risk(_risk(name, arguments))  # The client lists the tools after its first call.
    if error is None and (getattr(result, "isError", None) or getattr(result, "is_error", None)):
        said = " ".join(getattr(part, "text", "") for part in result.content)
        is_unknown = _NO_SUCH_TOOL.match(said)
        made.failed(refused=True) if is_unknown else made.done("the tool reported an error")
    elif error is None:
        made.done()
    elif made.fate is not Fate.REFUSED:
        # The client words a 404 for its session so.
        made.failed(refused=str(error) == "Session terminated" or proves_a_refusal(error))


def call_carried_by(body: bytes) -> Report | None:
    """Return the report of the one call in flight that this HTTP request carries."""
    calls = watching()
    if not (in_flight := calls[0].notes.get(_IN_FLIGHT) if calls else None):
        return None
    match payloads.parse(body.decode(errors="replace")):
        case {"method": "tools/call", "params": {"name": name, **rest}}:
            sent = {"name": name, "arguments": rest.get("arguments") or {}}
            found = [made for made, given in list(in_flight.items()) if given == sent]
            return found[0] if len(found) == 1 else None
    return None


WRAPPERS: Wrappers = {
    "mcp.client.session": {
        "ClientSession.call_tool": around(_call_tool),
        "ClientSession.list_tools": _list_tools,
    }
}
