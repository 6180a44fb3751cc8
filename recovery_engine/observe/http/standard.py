"""Observe http.client, and so urllib, urllib3, requests and botocore."""

import re
from typing import Any

from recovery_engine.core.effects import watching
from recovery_engine.diagnosis.writes import LONGEST_BODY, READS
from recovery_engine.observe.http.request import Sent, awaited, reporting_failure
from recovery_engine.observe.wrapping import Method, Wrappers

_HEADER = re.compile(r"\r\n([^:\r\n]+): ([^\r\n]*)")


def url_on(connection: Any, target: object) -> str:
    """Return the whole URL of a request on this connection."""
    if not str(target).startswith("/"):  # A proxy is given it whole.
        return str(target)
    host, port = getattr(connection, "host", ""), getattr(connection, "port", None)
    if tunnel := getattr(connection, "_tunnel_host", None):
        host, port = tunnel, connection._tunnel_port
    usual_port = getattr(connection, "default_port", 80)
    host = f"[{host}]" if ":" in str(host) else host
    scheme = "https" if usual_port == 443 else "http"
    return f"{scheme}://{host}{'' if port in (None, usual_port) else f':{port}'}{target}"


def _putrequest(original: Method) -> Method:
    def putrequest(self: Any, method: Any, url: Any, *args: Any, **kwargs: Any) -> Any:
        if awaited:
            awaited.pop(self, None)
        result = original(self, method, url, *args, **kwargs)
        # We may be here twice, above and below another library's wrapper.
        if watching() and self not in awaited:
            awaited[self] = Sent(method, url_on(self, url)).describe({}, None)
        return result

    return putrequest


def _endheaders(original: Method) -> Method:
    """Report a failure to connect, which http.client meets when it sends the headers."""

    def endheaders(self: Any, *args: Any, **kwargs: Any) -> Any:
        if not watching():
            return original(self, *args, **kwargs)
        with reporting_failure(awaited.get(self)):
            return original(self, *args, **kwargs)

    return endheaders


def _send(original: Method) -> Method:
    def send(self: Any, data: Any, *args: Any, **kwargs: Any) -> Any:
        # Connecting may send a proxy's own request first, so this one is noted afterwards.
        result = original(self, data, *args, **kwargs)
        if awaited and (sent := awaited.get(self)) and sent.method not in READS:
            is_ours = sent.bytes or (isinstance(data, bytes) and not data.startswith(b"CONNECT "))
            if is_ours and len(sent.bytes) <= LONGEST_BODY:
                sent.bytes += (
                    data[:LONGEST_BODY] if isinstance(data, bytes) else bytes(LONGEST_BODY)
                )
        return result

    return send


def _getresponse(original: Method) -> Method:
    def getresponse(self: Any, *args: Any, **kwargs: Any) -> Any:
        if awaited and (sent := awaited.get(self)) and sent.bytes:
            whole, sent.bytes = sent.bytes, b""
            head, _, body = whole.partition(b"\r\n\r\n")
            fields = _HEADER.findall(head.decode("latin-1"))
            headers = {name.lower(): value for name, value in fields}
            sent.describe(headers, body if len(whole) <= LONGEST_BODY else None)
        if not awaited or (sent := awaited.pop(self, None)) is None:
            return original(self, *args, **kwargs)
        with reporting_failure(sent):
            response = original(self, *args, **kwargs)
        sent.answered(response.status, response.headers)
        return response

    return getresponse


def _connect(original: Method) -> Method:
    """Report a failure to connect over HTTPS, which comes before http.client sees a request."""

    def connect(self: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(self, *args, **kwargs)
        except Exception as error:
            if watching():
                Sent("CONNECT", "").failed(error)
            raise

    return connect


WRAPPERS: Wrappers = {
    "http.client": {
        "HTTPConnection.putrequest": _putrequest,
        "HTTPConnection.endheaders": _endheaders,
        "HTTPConnection.send": _send,
        "HTTPConnection.getresponse": _getresponse,
    },
    "urllib3.connection": {"HTTPSConnection.connect": _connect},
}
