"""The loopback HTTP service that deals out each request's fates, and counts what took effect."""

from urllib.parse import parse_qsl, urlsplit

from recovery_engine.testing import FaultyService, Reply
from tests.differential import clients

_REPLIES = {
    # Whether a write takes effect, and the reply.
    "ok": (True, Reply()),
    "limited": (False, Reply(429)),
    "busy": (False, Reply(503, headers={"retry-after": "0"})),
    "invalid": (False, Reply(422, {"error": "the amount is not valid"})),
    "forbidden": (False, Reply(403)),
    "dropped": (False, Reply(drop=True)),
    "lost": (True, Reply(drop=True)),
    "gateway": (True, Reply(503)),
    "redirected": (True, Reply(303, headers={"location": "/receipt"})),
    "receipt limited": (True, Reply(303, headers={"location": "/limited"})),
    "cancelled": (True, Reply(202)),
}
CANCEL = 202
"""The status at which a run is cancelled, before its step can return."""
_REQUESTS = {
    "write": ("POST", "/orders"),
    "read": ("GET", "/orders"),
    "search": ("POST", "/orders/search"),
    "put": ("PUT", "/orders/1"),
}


class Http:
    def __init__(self, servers):
        service = FaultyService(self._reply).route("/receipt", Reply())
        self._service = servers.keep(service.route("/limited", Reply(429)))
        self._sends, self._taken = {}, set()

    def send(self, send):
        return clients.send(send.action, *self._request(send))

    async def asend(self, send):
        return await clients.asend(send.action, *self._request(send))

    def taken(self):
        return self._taken

    def _request(self, send):
        self._sends[send.number] = send
        method, path = _REQUESTS[send.action.verb]
        return method, f"{self._service.url}{path}?send={send.number}"

    def _reply(self, request):
        self._service.requests.clear()
        send = self._sends[int(dict(parse_qsl(urlsplit(request.path).query))["send"])]
        acts, reply = _REPLIES[send.next_fate()]
        if acts and send.action.verb == "write":
            self._taken.add(send.number)
        return reply
