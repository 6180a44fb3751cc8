"""Check URLs, tokens and correlation ids, in the same way for the server and the client."""

import re
from ipaddress import IPv6Address, ip_address
from typing import Any

import httpx

RPC_PATH = "/a2a"
CARD_PATHS = ("/.well-known/agent-card.json", "/.well-known/agent.json")
CORRELATION_HEADER = "X-Correlation-ID"
RUNS_ONCE = "urn:recovery-engine:a2a:runs-once:v1"
"""The extension by which a card promises that a repeated messageId runs once."""

_CORRELATION_ID = re.compile(r"\w[\w.:-]{0,127}", re.ASCII)
_TOKEN = re.compile(r"[!-~]+")


def agent_url(url: object) -> httpx.URL:
    """Parse an agent's URL, or raise ValueError."""
    try:
        parsed = httpx.URL(url.rstrip("/")) if isinstance(url, str) else None
    except httpx.InvalidURL:
        parsed = None
    if parsed is None or parsed.scheme not in ("http", "https") or not parsed.host:
        raise ValueError("An agent's url must be an HTTP address, such as http://127.0.0.1:8000.")
    if parsed.userinfo or parsed.query or parsed.fragment:
        raise ValueError("An agent's url takes no password, query or fragment. Pass token=.")
    return parsed


def checked_token(token: object) -> str | None:
    """Return the token, or raise ValueError. Empty text, as from an unset variable, is refused."""
    if token is None or (isinstance(token, str) and _TOKEN.fullmatch(token)):
        return token
    raise ValueError("A token must be printable ASCII text without spaces, and not empty.")


def usable_correlation_id(given: object) -> str | None:
    """Return `given` if it is fit for a header, a log line and a command, else None."""
    return given if isinstance(given, str) and _CORRELATION_ID.fullmatch(given) else None


def correlation_metadata(id: str) -> dict[str, str]:
    """Return the metadata of a task or a message, where A2A wants camelCase."""
    return {"correlationId": id}


def correlation_id_in(fields: Any) -> str | None:
    """Return the usable correlation id in metadata or in an error envelope, if it has one."""
    named = dict(fields)
    return usable_correlation_id(named.get("correlationId") or named.get("correlation_id"))


def is_loopback(host: str) -> bool:
    return host == "localhost" or _loops_back(host) is True


def is_network_address(host: str) -> bool:
    """Return whether `host` is an IP address that other machines may reach. A name gives False."""
    return _loops_back(host) is False


def _loops_back(host: str) -> bool | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    mapped = address.ipv4_mapped if isinstance(address, IPv6Address) else None
    return (mapped or address).is_loopback
