"""Serve the agent card.

Both versions look for it at one address, where a client of 0.3 needs fields that 1.0 has dropped.
So the card there has both shapes, unless the request names version 1.0.
"""

from collections.abc import Sequence
from email.utils import formatdate
from functools import partial

from a2a import types
from a2a.server.routes import create_agent_card_routes
from a2a.utils.constants import VERSION_HEADER
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from recovery_engine.a2a.addresses import CARD_PATHS, RPC_PATH, RUNS_ONCE
from recovery_engine.a2a.versions import CURRENT, VERSIONS, Version, version_named

_ONLY_CURRENT = "/v1"
"""A base address for strict readers of 1.0 that name no version when they fetch a card."""


def card_routes(url: str | None, name: str, description: str, *, private: bool) -> list[Route]:
    """Return the card's routes. Without `url`, the card names the address it was fetched from."""
    made = formatdate(usegmt=True)

    async def serve_card(base: str, request: Request) -> Response:
        here = str(request.url.replace(query="")).rpartition("/.well-known/")[0]
        asked = request.headers.get(VERSION_HEADER) or request.query_params.get(VERSION_HEADER, "")
        here = here.removesuffix(base)
        # The SDK adds the fields of 0.3 to a card that lists that version.
        versions = [CURRENT] if base or version_named(asked) is CURRENT else VERSIONS
        card = _card((url or here) + RPC_PATH, name, description, versions, private=private)
        [route] = create_agent_card_routes(card, cache_control="max-age=300")
        response: Response = await route.endpoint(request)
        response.headers.update({"Last-Modified": made, "Vary": VERSION_HEADER})
        return response

    places = [*(("", path) for path in CARD_PATHS), (_ONLY_CURRENT, CARD_PATHS[0])]
    return [Route(base + path, partial(serve_card, base)) for base, path in places]


def _card(
    url: str, name: str, description: str, versions: Sequence[Version], *, private: bool
) -> types.AgentCard:
    card = types.AgentCard(
        name=name,
        description=description,
        version="1.0.0",
        supported_interfaces=[
            types.AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=v.number)
            for v in versions
        ],
        capabilities=types.AgentCapabilities(streaming=True, push_notifications=False),
        # Only the graph knows which files it can read, so all are handed to it.
        default_input_modes=["text/plain", "application/json", "*/*"],
        default_output_modes=["text/plain", "application/json", "*/*"],
        skills=[types.AgentSkill(id="chat", name=name, description=description, tags=["chat"])],
    )
    card.capabilities.extensions.add(
        uri=RUNS_ONCE, description="A repeated messageId runs once, and gets its first task."
    )
    if private:
        card.security_schemes["bearer"].http_auth_security_scheme.scheme = "bearer"
        card.security_requirements.add().schemes["bearer"].SetInParent()
    return card
