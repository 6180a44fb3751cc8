"""A notice's link, followed from another site by someone who has yet to sign in."""

import os
import re
import socket
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect

from recovery_engine import Failure
from recovery_engine.inbox import create_app
from recovery_engine.testing import FaultyService, Reply
from tests.inbox.scenes import failing, pause
from tests.kit import eventually
from tests.notices.kit import address, heard

NGINX = Path("/usr/sbin/nginx")

pytestmark = pytest.mark.slow

# One process, which keeps its user and writes only in its own folder, so any user can run it.
NGINX_CONF = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port};
        location /ops/inbox/ {{
            auth_basic "Recovery inbox";
            auth_basic_user_file inbox.htpasswd;
            proxy_pass http://127.0.0.1:{inbox}/;
            proxy_set_header X-Forwarded-Host $http_host;
            proxy_set_header X-Forwarded-Prefix /ops/inbox;
            proxy_set_header X-User $remote_user;
        }}
    }}
}}
"""


@contextmanager
def running(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def behind_nginx(engine, tmp_path):
    """The address of the mounted inbox, behind a login and a prefix."""
    if not os.access(NGINX, os.X_OK):
        pytest.skip("needs nginx")
    app = create_app(engine.ledger, user=lambda request: request.headers.get("x-user"))
    with running(app) as inbox:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (tmp_path / "nginx.conf").write_text(NGINX_CONF.format(port=port, inbox=inbox))
        (tmp_path / "inbox.htpasswd").write_text("maya:{PLAIN}sesame\n")
        with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                eventually(lambda: (tmp_path / "nginx.pid").exists() or nginx.poll() is not None)
                yield f"http://127.0.0.1:{port}/ops/inbox"
            finally:
                nginx.terminate()


@contextmanager
def webmail(engine, inbox_url):
    """Pause a thread and give a page with its notice. Another joins it, and one fails otherwise."""
    graph = failing(engine)
    pause(engine, graph, "first")
    with FaultyService(Reply()) as site:
        engine.worker(graph, notify=address(site), inbox_url=inbox_url).run_once()
        [notice] = heard(site)
        assert "token" not in notice
        pause(engine, graph, "joined")
        pause(engine, failing(engine, Failure("out of stock", category="permanent")), "other")
        link = f'<a href="{notice.split()[-1]}">The notice</a>'.encode()
        site.route("/", Reply(200, link, {"content-type": "text/html"}))
        yield site.url.replace("127.0.0.1", "localhost")  # To a browser that is another site.


def follow(page, mail):
    page.goto(mail)
    page.get_by_role("link", name="The notice").click()


def expect_the_fault(page):
    expect(page.get_by_role("main")).to_contain_text("joined")
    expect(page.get_by_role("main")).not_to_contain_text("out of stock")


def test_the_commands_link_leads_on_to_the_notices_fault(engine, serve, browser):
    link = serve()
    with (
        webmail(engine, link.partition("/?")[0]) as mail,
        browser.new_page(java_script_enabled=False) as page,
    ):
        follow(page, mail)
        expect(page.get_by_role("heading")).to_contain_text("needs the inbox's token")
        page.goto(link)
        expect_the_fault(page)
        follow(page, mail)
        expect_the_fault(page)
        page.goto(link)
        expect(page.get_by_role("main")).to_contain_text("out of stock")


def test_behind_nginx_the_login_is_asked_for_and_its_name_recorded(engine, behind_nginx, browser):
    login = {"username": "maya", "password": "sesame"}
    with webmail(engine, behind_nginx) as mail, browser.new_page(http_credentials=login) as page:
        assert page.request.get(f"{behind_nginx}/", headers={"Authorization": "x"}).status == 401
        failed = []
        page.on("response", lambda got: got.status > 401 and failed.append(got.url))
        follow(page, mail)
        expect_the_fault(page)
        page.get_by_role("button", name=re.compile("^Skip")).click()
        expect(page.get_by_role("main")).to_contain_text("maya")
        page.goto(f"{behind_nginx}/incidents/")
        assert (page.url, failed) == (f"{behind_nginx}/incidents", [])
    assert [question.thread_id for question in engine.ledger.pending()] == ["other"]
