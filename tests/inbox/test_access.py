import logging
import re
import socket

import httpx
import pytest
from starlette.requests import Request
from starlette.testclient import TestClient

from recovery_engine.inbox import serving
from recovery_engine.inbox.access import Link
from recovery_engine.inbox.app import Inbox
from tests.inbox.scenes import answer, failing, pause, words


def test_the_link_is_on_loopback_and_its_token_is_new_each_time(serve):
    first, second = serve(), serve()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", first)
    assert first.partition("?")[2] != second.partition("?")[2]


def test_nothing_is_shown_or_changed_without_the_token(engine, visit):
    question = pause(engine, failing(engine))
    client = visit()
    client.cookies.clear()
    paths = ["/", "/?token=", "/?token=wrong", "/?token=é", "/incidents", "/overview"]
    replies = [client.get(path) for path in [*paths, f"/incidents/{question.incident_id}"]]
    for reply in [*replies, answer(client, [question], "skip")]:
        assert reply.status_code == 403
        assert "needs the inbox's token" in words(reply)
        assert "access denied" not in reply.text
        assert "set-cookie" not in reply.headers
    assert engine.ledger.pending() == [question]


@pytest.mark.parametrize(
    "wanted", ["//127.0.0.1:1/", "/%5C127.0.0.1:1", "http://127.0.0.1:1", "/%0A"]
)
def test_signing_in_leads_on_only_to_the_inboxs_own_pages(engine, wanted):
    link = Link("t", host="localhost", address="127.0.0.1", port=80)
    client = TestClient(link.signing_in(Inbox(engine.ledger, link.user)), "http://localhost")
    cookie = {"Cookie": f"recovery_inbox_80_wanted={wanted}"}
    assert client.get("/?token=t", headers=cookie, follow_redirects=False).status_code == 200


def test_only_its_own_host_names_are_served(visit):
    client = visit()
    own = ["localhost:1", "127.0.0.1", "[::1]:8000"]
    other = ["shop.example", "127.0.0.1.shop.example", "192.0.2.7", "[", ""]
    statuses = {host: client.get("/", headers={"Host": host}).status_code for host in own + other}
    assert statuses == dict.fromkeys(own, 200) | dict.fromkeys(other, 403)


def test_an_inbox_on_every_address_takes_addresses_but_no_other_names(engine):
    link = Link("t", host="0.0.0.0", address="0.0.0.0", port=80)
    client = TestClient(Inbox(engine.ledger, link.user))
    assert client.get("/?token=t", headers={"Host": "192.0.2.7"}).status_code == 200
    assert client.get("/?token=t", headers={"Host": "shop.example"}).status_code == 403


def test_a_post_from_another_origin_is_refused(engine, visit):
    question = pause(engine, failing(engine))
    client = visit()
    for origin in ("https://shop.example", "null", "http://127.0.0.1:1"):
        client.headers["Origin"] = origin
        assert answer(client, [question], "stop").status_code == 403
    assert engine.ledger.pending() == [question]
    client.headers["Origin"] = f"http://127.0.0.1:{client.base_url.port}"
    assert answer(client, [question], "stop").status_code == 200


def test_the_token_stays_out_of_pages_logs_and_referrers(serve, caplog, monkeypatch):
    for name in ("uvicorn", "uvicorn.error", "uvicorn.access"):  # Other servers configure these.
        caplog.set_level(logging.DEBUG, name)
        monkeypatch.setattr(logging.getLogger(name), "propagate", True)
    link = serve()
    token, reply = link.partition("=")[2], httpx.get(link, timeout=60)
    logged = [r.getMessage() for r in caplog.records if r.name.startswith("uvicorn")]
    assert logged
    assert token not in reply.text + "".join(logged)
    assert "HttpOnly" in reply.headers["set-cookie"]
    assert reply.headers["referrer-policy"] == "strict-origin"
    policy = reply.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_a_port_that_cannot_be_used_is_named(engine):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port in (taken.getsockname()[1], 70_000):
            with pytest.raises(ValueError, match=str(port)), serving(engine.ledger, port=port):
                pass


def test_serving_says_what_it_needs(engine):
    with pytest.raises(TypeError, match=r"engine\.ledger"), serving(engine):
        pass
    with pytest.raises(TypeError, match="compiled graph"), serving(engine.ledger, graph=print):
        pass


def test_under_sudo_an_answer_has_the_persons_name(monkeypatch):
    monkeypatch.setenv("SUDO_USER", "operator")
    link = Link("t", host="localhost", address="127.0.0.1", port=80)
    scope = {"type": "http", "query_string": b"token=t", "headers": [(b"host", b"localhost")]}
    assert link.user(Request(scope)) == "operator"
