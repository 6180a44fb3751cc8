"""What a strict reader of version 1.0 needs, beside clients of 0.3."""

import asyncio
import json
import re

import httpx
import pytest
from a2a import types
from a2a.client import A2ACardResolver
from a2a.compat.v0_3 import types as old
from google.protobuf.json_format import ParseDict
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage
from pydantic import BaseModel

from examples.mock_model import calls, chat_model
from tests.a2a.test_client import CARD, ask
from tests.a2a.test_files import replying
from tests.a2a.wire import HTTP, chat, echo, message, post, rpc, send


@pytest.mark.parametrize("url", [{}, {"url": None}], ids=["given", "found"])
def test_a_reader_of_1_0_can_have_a_card_with_no_other_fields(serve, url):
    url = serve(chat(echo), token="t0ken", **url)
    named = {"A2A-Version": "1.0"}
    responses = [HTTP.get(url + CARD, **{way: named}) for way in ("headers", "params")]
    for response in [*responses, HTTP.get(f"{url}/v1{CARD}")]:
        card = ParseDict(response.json(), types.AgentCard())  # It refuses an unknown field.
        assert [(i.url, i.protocol_version) for i in card.supported_interfaces] == [
            (f"{url}/a2a", "1.0")
        ]
    both = HTTP.get(url + CARD)
    assert old.AgentCard.model_validate(both.json()).url == f"{url}/a2a"
    assert both.headers["vary"] == "A2A-Version"
    assert both.headers["etag"] != responses[0].headers["etag"]

    async def resolve():
        async with httpx.AsyncClient(trust_env=False) as client:
            return await A2ACardResolver(client, f"{url}/v1").get_agent_card()

    assert (asyncio.run(resolve()), ask(f"{url}/v1", token="t0ken")) == (card, "echo hi")


def test_a_finished_task_has_no_key_in_snake_case(serve):
    assert re.findall(r'"\w+_\w+":', json.dumps(send(serve(chat(echo)), "hi"))) == []


def old_result(url):
    said = {"messageId": "m", "role": "user", "parts": [{"kind": "text", "text": "hi"}]}
    response = post(url, rpc("message/send", message=said)).json()
    return old.SendMessageSuccessResponse.model_validate(response).result


@pytest.mark.parametrize("data", [{"count": 42}, [1, 2], "words"])
def test_a_data_block_is_a_data_part(serve, data):
    url = serve(replying("Here.", {"type": "data", "data": data}))
    assert send(url, "hi")["artifacts"][0]["parts"] == [{"text": "Here."}, {"data": data}]
    assert [part.root.kind for part in old_result(url).artifacts[0].parts] == ["text", "data"]
    assert ask(url) == f"Here.\n{json.dumps(data)}"


def test_an_agents_structured_response_is_a_data_part(serve):
    class Stock(BaseModel):
        count: int

    with chat_model(calls("Stock", count=42)) as model:
        url = serve(create_agent(model, response_format=ToolStrategy(Stock)))
        assert send(url, "hi")["artifacts"][0]["parts"] == [{"data": {"count": 42}}]


def test_a_graph_can_reply_with_a_message_in_place_of_the_task(serve):
    direct = {"response_metadata": {"a2a_reply": "message"}}
    url = serve(chat(lambda state: {"messages": [AIMessage("Hello.", **direct)]}))
    request = rpc("SendMessage", message=message("hi"))
    first, again = (post(url, request).json()["result"] for _ in range(2))
    assert first == again and first["message"]["parts"] == [{"text": "Hello."}]
    assert (old_result(url).kind, ask(url)) == ("message", "Hello.")
