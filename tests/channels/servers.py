"""Real servers on loopback, and a proxy that loses a server's reply."""

import os
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.kit import eventually

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def _serving(program, words, port, how_to_install):
    places = f"{ROOT / '.programs/bin'}{os.pathsep}{os.environ['PATH']}"
    if (path := shutil.which(program, path=places)) is None:
        pytest.skip(f"{program} is not installed ({how_to_install})")

    def listens():
        assert process.poll() is None, f"{program} has ended"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([path, *map(str, words)], stdout=subprocess.DEVNULL) as process:
        try:
            eventually(listens)
            yield port
        finally:
            process.kill()


def _redis(folder, *more):
    port = free_port()
    words = ["--port", port, "--bind", "127.0.0.1", "--save", "", "--dir", folder, *more]
    return _serving("redis-server", words, port, "on Debian: apt-get install redis-server")


@pytest.fixture(scope="session")
def redis_port(tmp_path_factory):
    with _redis(tmp_path_factory.mktemp("redis")) as port:
        yield port


@pytest.fixture(scope="session")
def redis_cluster_port(tmp_path_factory):
    import redis

    more = ["--cluster-enabled", "yes", "--cluster-port", free_port()]
    more += ["--cluster-announce-ip", "127.0.0.1"]
    with _redis(tmp_path_factory.mktemp("cluster"), *more) as port, redis.Redis(port=port) as node:
        node.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        eventually(lambda: node.execute_command("CLUSTER INFO")["cluster_state"] == "ok")
        yield port


@pytest.fixture(scope="session")
def mongo_port(tmp_path_factory):
    """A replica set of one, so that it has transactions."""
    import pymongo

    port, folder = free_port(), tmp_path_factory.mktemp("mongo")
    words = ["--port", port, "--bind_ip", "127.0.0.1", "--dbpath", folder, "--nounixsocket"]
    with (
        _serving("mongod", [*words, "--replSet", "one"], port, "make .programs/done"),
        pymongo.MongoClient("127.0.0.1", port, directConnection=True) as client,
    ):
        members = [{"_id": 0, "host": f"127.0.0.1:{port}"}]
        client.admin.command("replSetInitiate", {"_id": "one", "members": members})
        eventually(lambda: client.admin.command("hello")["isWritablePrimary"])
        yield port


class _Threaded(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *raised):
        self.shutdown()
        self.server_close()


class LosingProxy(_Threaded):
    """Passes traffic on to a port. It hangs up in place of the reply to what holds `word`."""

    def __init__(self, port, word):
        self.target, self.word = ("127.0.0.1", port), word
        super().__init__(_Relay)


class _Relay(socketserver.BaseRequestHandler):
    loses = False

    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target) as server:
            threading.Thread(target=self._forward, args=(server,), daemon=True).start()
            while (reply := server.recv(65536)) and not self.loses:
                self.request.sendall(reply)

    def _forward(self, server):
        with suppress(OSError):
            while data := self.request.recv(65536):
                self.loses |= self.server.word in data
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)


class MailServer(_Threaded):
    """Counts the mails that it takes. `reply` follows each, and with None it hangs up."""

    def __init__(self, reply=b"250 ok"):
        self.mails, self.reply = 0, reply
        super().__init__(_Mail)


class _Mail(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            reply = b"221 bye" if line.upper().startswith(b"QUIT") else b"250 ok"
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                while self.rfile.readline() not in (b".\r\n", b""):
                    pass
                reply = self.server.reply
                self.server.mails += reply is None or reply.startswith(b"2")
                if reply is None:
                    return
            self.wfile.write(reply + b"\r\n")
