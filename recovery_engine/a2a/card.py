"""The agent card, in one document that readers of either version understand."""

from email.utils import formatdate

from a2a import types
from a2a.server.routes import create_agent_card_routes
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from recovery_engine.a2a.addresses import CARD_PATHS, RPC_PATH, RUNS_ONCE
from recovery_engine.a2a.versions import VERSIONS


def card_routes(url: str | None, name: str, description: str, *, private: bool) -> list[Route]:
    """Return the card's routes. Without `url`, the card names the address it was fetched from."""
    made = formatdate(usegmt=True)

    async def serve_card(request: Request) -> Response:
        here = str(request.url.replace(query="")).rpartition("/.well-known/")[0]
        card = _card((url or here) + RPC_PATH, name, description, private=private)
        [route] = create_agent_card_routes(card, cache_control="max-age=300")
        response: Response = await route.endpoint(request)
        response.headers["Last-Modified"] = made
        return response

    return [Route(path, serve_card) for path in CARD_PATHS]


def _card(url: str, name: str, description: str, *, private: bool) -> types.AgentCard:
    card = types.AgentCard(
        name=name,
        description=description,
        version="1.0.0",
        supported_interfaces=[
            types.AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=v.number)
            for v in VERSIONS
        ],
        capabilities=types.AgentCapabilities(streaming=True, push_notifications=False),
        # Only the graph knows which files it can read, so all are handed to it.
        default_input_modes=["text/plain", "application/json", "*/*"],
        default_output_modes=["text/plain", "*/*"],
        skills=[types.AgentSkill(id="chat", name=name, description=description, tags=["chat"])],
    )
    card.capabilities.extensions.add(
        uri=RUNS_ONCE, description="A repeated messageId runs once, and gets its first task."
    )
    if private:
        card.security_schemes["bearer"].http_auth_security_scheme.scheme = "bearer"
        card.security_requirements.add().schemes["bearer"].SetInParent()
    return card
