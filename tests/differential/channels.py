"""Take an action on each channel with a real client, and count the writes where they arrive.

A channel has `send` and `asend`, which bring the action's next fate about, and `taken`, which
gives the numbers of the sends that took effect.
"""

import asyncio
import logging
import shutil
import smtplib
import socket
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit

import aiosmtplib
import asyncpg
import grpc
import httpx
import psycopg
import pymongo
import redis
import redis.asyncio
import sqlalchemy
import uvicorn
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from mcp.server.fastmcp import FastMCP
from starlette.responses import Response

from tests.channels.servers import ROOT, LosingProxy, MailServer, free_port
from tests.differential.service import Http
from tests.effects.kit import TLS
from tests.kit import eventually

HAS_MONGO = bool(shutil.which("mongod", path=ROOT / ".programs/bin") or shutil.which("mongod"))
_HOST = "127.0.0.1"
_TABLE = "create table orders(send integer not null)"
_SELECT = "select send from orders"


class Servers(ExitStack):
    """The channels that all seeds share. Each starts when the first program needs it."""

    def __init__(self, folder, fixture):
        super().__init__()
        self.folder, self.fixture, self._channels = folder, fixture, {}
        # A port that is bound and not listened on refuses connections, and nobody else can take it.
        (unused := self.keep(socket.socket())).bind((_HOST, 0))
        self.closed_port = unused.getsockname()[1]

    def keep(self, server):
        return self.enter_context(server)

    def channel(self, name):
        if name not in self._channels:
            self._channels[name] = _CHANNELS[name](self)
        return self._channels[name]

    def ports(self, port, word):
        """Where to connect for each fate. The reply to what holds `word` can be lost."""
        lossy = self.keep(LosingProxy(port, word)).port
        return {"ok": port, "invalid": port, "away": self.closed_port, "lost": lossy}


class _OnAThread:
    async def asend(self, send):
        await asyncio.to_thread(self.send, send)


def _statement(send, fate):
    if send.action.verb == "read":
        return f"{_SELECT} limit 1"
    return f"insert into orders values ({'null' if fate == 'invalid' else send.number})"


def _finish(transaction, send):
    return transaction.rollback() if send.action.verb == "rollback" else transaction.commit()


class _SQLite(_OnAThread):
    def __init__(self, servers):
        self._path, self._locked = servers.folder / "shop.db", servers.folder / "locked.db"
        self._db = servers.keep(closing(sqlite3.connect(self._path)))
        self._db.executescript(f"pragma journal_mode = wal; {_TABLE}")
        holder = servers.keep(closing(sqlite3.connect(self._locked)))
        holder.executescript(f"{_TABLE}; begin exclusive")

    def send(self, send):
        def connect():
            path, timeout = (self._locked, 0) if fate == "busy" else (self._path, 60)
            return sqlite3.connect(path, timeout)

        sql = _statement(send, fate := send.next_fate())
        if send.action.client == "sqlite3":
            opened = closing(connect())
        else:
            pool = {"creator": connect, "poolclass": sqlalchemy.NullPool}
            opened = sqlalchemy.create_engine("sqlite://", **pool).connect()
            sql = sqlalchemy.text(sql)
        with opened as db:
            db.execute(sql)
            _finish(db, send)

    def taken(self):
        return {number for (number,) in self._db.execute(_SELECT)}


class _PostgreSQL:
    def __init__(self, servers):
        self._url = servers.fixture("postgres").new_database()
        self._db = servers.keep(psycopg.connect(self._url, autocommit=True))
        self._db.execute(_TABLE)
        self._ports = servers.ports(urlsplit(self._url).port, b"COMMIT")

    def send(self, send):
        with closing(psycopg.connect(self._address(fate := send.next_fate()))) as db:
            db.execute(_statement(send, fate))
            _finish(db, send)

    async def asend(self, send):
        db = await asyncpg.connect(self._address(fate := send.next_fate()), ssl=False)
        try:
            await (transaction := db.transaction()).start()
            await db.execute(_statement(send, fate))
            await _finish(transaction, send)
        finally:
            db.terminate()

    def taken(self):
        return {number for (number,) in self._db.execute(_SELECT)}

    def _address(self, fate):
        return self._url.replace(f":{self._ports['ok']}", f":{self._ports[fate]}")


class _Redis:
    _KEY = "differential orders"

    def __init__(self, servers):
        self._ports = servers.ports(servers.fixture("redis_port"), self._KEY.encode())
        self._db = servers.keep(redis.Redis(_HOST, self._ports["ok"]))

    def send(self, send):
        with redis.Redis(_HOST, self._ports[send.next_fate()], retry=None) as db:
            self._command(db, send)

    async def asend(self, send):
        port = self._ports[send.next_fate()]
        async with redis.asyncio.Redis(host=_HOST, port=port, retry=None) as db:
            await self._command(db, send)

    def taken(self):
        return set(map(int, self._db.lrange(self._KEY, 0, -1)))

    def _command(self, db, send):
        if send.action.verb == "write":
            return db.rpush(self._KEY, send.number)
        key = f"{self._KEY}: status"
        return db.set(key, "open") if send.action.verb == "put" else db.get(key)


class _MongoDB:
    def __init__(self, servers):
        self._ports = servers.ports(servers.fixture("mongo_port"), b"orders")
        self._client = servers.keep(pymongo.MongoClient(**self._options("ok")))

    def send(self, send):
        with pymongo.MongoClient(**self._options(send.next_fate())) as client:
            self._command(client.differential.orders, send)

    async def asend(self, send):
        async with pymongo.AsyncMongoClient(**self._options(send.next_fate())) as client:
            await self._command(client.differential.orders, send)

    def taken(self):
        return set(self._client.differential.orders.distinct("send"))

    def _options(self, fate):
        once = {"retryWrites": False, "retryReads": False}
        wait = {"serverSelectionTimeoutMS": 10} if fate == "away" else {}
        return {"host": _HOST, "port": self._ports[fate], "directConnection": True, **once, **wait}

    def _command(self, orders, send):
        if send.action.verb == "write":
            return orders.insert_one({"send": send.number})
        if send.action.verb == "put":
            return orders.update_one({"_id": 0}, {"$set": {"status": "open"}})
        return orders.find_one()


class _Grpc:
    def __init__(self, servers):
        self._taken, self._closed_port = set(), servers.closed_port
        methods = {"Pay": self._pay, "GetOrder": self._get}
        handlers = {name: grpc.unary_unary_rpc_method_handler(fn) for name, fn in methods.items()}
        server = grpc.server(
            ThreadPoolExecutor(4), [grpc.method_handlers_generic_handler("Shop", handlers)]
        )
        self._port = server.add_insecure_port(f"{_HOST}:0")
        server.start()
        servers.callback(server.stop, 0)

    def send(self, send):
        address, method, request = self._call(send)
        with grpc.insecure_channel(address) as channel:
            channel.unary_unary(method)(request)

    async def asend(self, send):
        address, method, request = self._call(send)
        async with grpc.aio.insecure_channel(address) as channel:
            await channel.unary_unary(method)(request)

    def taken(self):
        return self._taken

    def _call(self, send):
        port = self._closed_port if (fate := send.next_fate()) == "away" else self._port
        method = "/Shop/Pay" if send.action.verb == "write" else "/Shop/GetOrder"
        return f"{_HOST}:{port}", method, f"{send.number} {fate}".encode()

    def _pay(self, request, context):
        number, fate = request.split()
        if fate == b"invalid":
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the amount is not valid")
        self._taken.add(int(number))
        return self._get(request, context)

    def _get(self, request, context):
        if request.endswith(b"lost"):
            context.abort(grpc.StatusCode.UNAVAILABLE, "upstream reset")
        return b"done"


class _Mcp:
    def __init__(self, servers):
        self._taken, self._port, self._closed_port = set(), free_port(), servers.closed_port
        with _root_logger_kept():
            shop = FastMCP("shop", log_level="CRITICAL", stateless_http=True, json_response=True)
        shop.tool("place_order")(lambda number: self._taken.add(int(number)))
        shop.tool("list_orders")(lambda number: "none")
        self._shop = shop.streamable_http_app()
        options = {"port": self._port, "log_config": None, "lifespan": "on", "interface": "asgi3"}
        server = uvicorn.Server(uvicorn.Config(self._app, **options))
        (thread := threading.Thread(target=server.run)).start()
        servers.callback(thread.join)
        servers.callback(setattr, server, "should_exit", True)
        eventually(lambda: server.started)

    def send(self, send):
        asyncio.run(self.asend(send))

    async def asend(self, send):
        port = self._closed_port if (fate := send.next_fate()) == "away" else self._port
        tool = "place_order" if send.action.verb == "write" else "list_orders"
        async with (
            httpx.AsyncClient(verify=TLS, trust_env=False, timeout=60) as http,
            streamable_http_client(f"http://{_HOST}:{port}/mcp?{fate}", http_client=http) as ends,
            ClientSession(*ends[:2]) as session,
        ):
            await session.initialize()
            await session.call_tool(tool, {"number": str(send.number)})

    def taken(self):
        return self._taken

    async def _app(self, scope, receive, send):
        """Stand before the server as a gateway does, which can refuse a call or lose its reply."""

        async def again():
            return messages.pop(0) if messages else await receive()

        async def lose(message):
            pass

        if scope.get("method") != "POST" or (fate := scope["query_string"]) == b"ok":
            return await self._shop(scope, receive, send)
        messages = [await receive()]
        while messages[-1].get("more_body"):
            messages.append(await receive())
        if not any(b"tools/call" in each.get("body", b"") for each in messages):
            return await self._shop(scope, again, send)
        if fate == b"lost":
            await self._shop(scope, again, lose)
        await Response(status_code=502 if fate == b"lost" else 429)(scope, receive, send)


@contextmanager
def _root_logger_kept():
    """FastMCP configures logging for the whole process."""
    root = logging.getLogger()
    level, handlers = root.level, list(root.handlers)
    yield
    root.setLevel(level)
    root.handlers[:] = handlers


class _Mail:
    _MAIL = "shop@example.com", ["buyer@example.com"], "Your receipt"

    def __init__(self, servers):
        self._servers, self._closed_port = {}, servers.closed_port

    def send(self, send):
        with self._port(send) as port, smtplib.SMTP(_HOST, port, "localhost") as client:
            client.sendmail(*self._MAIL)

    async def asend(self, send):
        with self._port(send) as port:
            client = aiosmtplib.SMTP(hostname=_HOST, port=port, local_hostname="localhost")
            async with client:
                await client.sendmail(*self._MAIL)

    def taken(self):
        return {number for number, server in self._servers.items() if server.mails}

    @contextmanager
    def _port(self, send):
        """A mail server keeps only a count, so each send has its own."""
        if (fate := send.next_fate()) == "away":
            yield self._closed_port
            return
        reply = {"ok": b"250 ok", "busy": b"451 try again later", "lost": None}[fate]
        with MailServer(reply) as server:
            self._servers[send.number] = server
            yield server.port


class _File(_OnAThread):
    def __init__(self, servers):
        self._path = servers.folder / "orders.txt"
        self._path.touch()

    def send(self, send):
        send.next_fate()
        if send.action.verb == "write":
            with self._path.open("a") as file:
                file.write(f"{send.number}\n")
        elif send.action.verb == "put":
            self._path.with_name("status.txt").write_text("open")
        else:
            with closing(logging.FileHandler(self._path.with_name("shop.log"))) as handler:
                handler.handle(logging.makeLogRecord({"msg": "An order came in."}))

    def taken(self):
        return set(map(int, self._path.read_text().split()))


class _Command:
    def __init__(self, servers):
        self._path = servers.folder / "shipped.txt"
        self._path.touch()

    def send(self, send):
        subprocess.run(self._words(send), stdout=subprocess.DEVNULL, check=True)

    async def asend(self, send):
        words = self._words(send)
        process = await asyncio.create_subprocess_exec(*words, stdout=subprocess.DEVNULL)
        if status := await process.wait():
            raise subprocess.CalledProcessError(status, words)

    def taken(self):
        return set(map(int, self._path.read_text().split()))

    def _words(self, send):
        status = int(send.next_fate() == "crashed")
        if send.action.verb == "read":
            return ["ls", str(self._path)]
        return ["sh", "-c", f'echo {send.number} >> "$0"; exit {status}', str(self._path)]


_CHANNELS = {
    "HTTP": Http,
    "SQLite": _SQLite,
    "PostgreSQL": _PostgreSQL,
    "Redis": _Redis,
    "MongoDB": _MongoDB,
    "gRPC": _Grpc,
    "MCP": _Mcp,
    "mail": _Mail,
    "file": _File,
    "command": _Command,
}
