"""Programs as data, drawn from a seed. `building.py` makes graphs of them."""

import itertools
import random
from dataclasses import dataclass, replace

from tests.differential.fates import FATES


@dataclass(frozen=True)
class Channel:
    weight: float
    """How often it is drawn. The costly ones are rare."""
    clients: tuple
    async_clients: tuple
    harmless: tuple
    """Its verbs other than "write". A repeat of these changes nothing."""
    write_faults: tuple = ()
    read_faults: tuple = ()


_HTTP_FAULTS = (
    *("limited", "limited", "limited", "busy", "busy", "invalid", "forbidden"),
    *("dropped", "lost", "lost", "gateway", "redirected", "receipt limited", "cancelled"),
)
_AWAY_OR_LOST = ("away", "lost")
CHANNELS = {
    "HTTP": Channel(
        50,
        ("httpx", "requests", "urllib", "curl_cffi"),
        ("async httpx", "aiohttp", "async curl_cffi"),
        ("read", "read", "search", "put"),
        _HTTP_FAULTS,
        ("limited", "busy", "busy", "dropped", "invalid"),
    ),
    "SQLite": Channel(
        10, ("sqlite3", "SQLAlchemy"), (), ("read", "rollback"), ("busy", "invalid"), ("busy",)
    ),
    "PostgreSQL": Channel(
        2, ("psycopg",), ("asyncpg",), ("read", "rollback"), (*_AWAY_OR_LOST, "invalid"), ("away",)
    ),
    "Redis": Channel(8, ("redis",), ("async redis",), ("read", "put"), *[_AWAY_OR_LOST] * 2),
    "MongoDB": Channel(1, ("pymongo",), ("async pymongo",), ("read", "put"), *[_AWAY_OR_LOST] * 2),
    "gRPC": Channel(
        5, ("grpc",), ("async grpc",), ("read",), (*_AWAY_OR_LOST, "invalid"), _AWAY_OR_LOST
    ),
    "MCP": Channel(1, ("mcp",), ("mcp",), ("read",), *[("limited", *_AWAY_OR_LOST)] * 2),
    "mail": Channel(3, ("smtplib",), ("aiosmtplib",), (), ("busy", *_AWAY_OR_LOST)),
    "file": Channel(8, ("open",), (), ("put", "log")),
    "command": Channel(3, ("subprocess",), ("async subprocess",), ("read",), ("crashed",)),
}
_CHANNEL_OF = {
    client: name for name, each in CHANNELS.items() for client in each.clients + each.async_clients
}
PATIENT_WORKER, BRIEF_WORKER = "worker until nothing is parked", "worker for a while"
_MOVES = (
    *("new turn", "new turn", "carry on", "answer by command", "answer by ledger"),
    *(PATIENT_WORKER, BRIEF_WORKER),
)


@dataclass(frozen=True)
class Action:
    """One use of a channel. Only the verb "write" has an effect."""

    name: str
    verb: str
    client: str
    fates: tuple = ()
    """What becomes of it each time, as `fates.FATES` has it. Then it succeeds."""
    sdk_retries: int = 0

    @property
    def channel(self):
        return _CHANNEL_OF[self.client]


@dataclass(frozen=True)
class Function:
    """A node, a tool or an inner step. It takes actions, and calls graphs and inner steps."""

    name: str
    actions: tuple
    is_async: bool
    guard: str | None
    """None, "plain" or "unsafe". "inner" leaves each write to an unsafe step of its own."""
    changes: str | None = None
    """What it first does to the list in its state or argument: None, "pop" or "append"."""
    gathers: bool = False
    """Whether its actions run at once."""


@dataclass(frozen=True)
class Graph:
    name: str
    stages: tuple
    """The nodes of a stage run side by side."""
    guard: str | None
    """How it guards its nodes: None, "node" or "protect"."""
    checkpoints: bool


@dataclass(frozen=True)
class Agent:
    name: str
    rounds: tuple
    """The tools that the model calls at once, for each of its replies."""
    guard: str | None
    """None, "middleware" or "tool_node"."""
    model: Action
    insists: bool
    """Whether the model makes a call once more when it is told of an error."""


@dataclass(frozen=True)
class Program:
    root: Graph | Agent
    is_async: bool
    afterwards: tuple
    """What happens while the run has not finished: a new turn, "carry on", an answer, a worker."""


def parts_of(part):
    """The part and all that is inside it."""
    yield part
    if isinstance(part, Agent):
        yield part.model
    groups = getattr(part, "stages", None) or getattr(part, "rounds", ())
    for inner in itertools.chain(getattr(part, "actions", ()), *groups):
        yield from parts_of(inner)


def is_write(part):
    return isinstance(part, Action) and part.verb == "write"


def _with_no_fault_after_a_write(actions):
    writes = [action for action in actions if is_write(action)]
    harmless = [action for action in actions if not is_write(action)]
    return [*harmless, *writes[:1], *(replace(write, fates=()) for write in writes[1:])]


def generate(seed, has_mongo=True):
    """Without MongoDB, Redis takes its actions and the rest of the program is the same."""
    return _Generator(seed, has_mongo).program()


class _Generator:
    """Most steps are unmarked. The others are marked unsafe in a way that the manual offers.

    `cover` is what stands above a part: "guards", "middleware" if that can name the unsafe tools
    of a sub-agent, or "sealed" inside a function that holds no guard at all.
    """

    def __init__(self, seed, has_mongo):
        self.dice, self.numbers, self.has_mongo = random.Random(seed), itertools.count(1), has_mongo
        self.is_async = self.dice.random() < 0.5
        self.fault_rate = self.dice.choice([0.1, 0.3, 0.5])
        self.unsafe_rate = self.dice.choice([0, 0.15, 0.3, 0.7])
        # Few programs would be left to the worker if every fault could be of any kind.
        self.only_outages = self.dice.random() < 0.3

    def program(self):
        root = self.dice.choice([self.graph, self.agent])(0, "guards")
        first = [PATIENT_WORKER] if self.only_outages else []
        return Program(root, self.is_async, (*first, *self.dice.choices(_MOVES, k=self.few(0, 3))))

    def graph(self, depth, cover):
        name, dice = self.name("graph"), self.dice
        guard = None if cover == "sealed" else dice.choice(["node", "node", "protect"])

        def node():
            if depth < 2 and dice.random() < 0.2:
                return dice.choice([self.graph, self.agent])(depth + 1, cover)
            return self.function(depth, cover)

        return Graph(name, self.groups(node, depth), guard, depth == 0 or dice.random() < 0.85)

    def agent(self, depth, cover):
        name, guards = self.name("agent"), ["middleware", "middleware", "tool_node"]
        guard = self.dice.choice(
            {"guards": guards, "middleware": [*guards, None, None, None], "sealed": [None]}[cover]
        )
        cover = "middleware" if guard == "middleware" else cover
        rounds = self.groups(lambda: self.function(depth, cover), depth)
        model = self.action("HTTP", "read", self.is_async)
        return Agent(name, rounds, guard, model, self.dice.random() < 0.5)

    def function(self, depth, cover):
        if depth < 2 and self.dice.random() < 0.25:
            return self.caller(depth, cover)
        return self.leaf(cover, self.is_async and self.dice.random() < 0.75, may_nest=True)

    def leaf(self, cover, is_async, may_nest=False):
        """A function that calls no graph."""
        name, dice = self.name("step"), self.dice
        actions = [self.any_action(is_async) for _ in range(dice.choice([1, 1, 2, 2, 3]))]
        if self.only_outages:
            actions = _with_no_fault_after_a_write(actions)
        guard = "plain"
        if any(map(is_write, actions)) and dice.random() < self.unsafe_rate:
            guard = "unsafe" if dice.random() < 0.8 else "inner"
        if may_nest and dice.random() < 0.12:
            actions.insert(self.few(0, len(actions)), self.leaf(cover, is_async))
        gathers = is_async and len(actions) > 1 and dice.random() < 0.35
        guard = None if cover == "sealed" else guard
        return Function(name, tuple(actions), is_async, guard, self.change(), gathers)

    def caller(self, depth, cover):
        """A function that calls graphs, and perhaps takes an action before or after them."""
        name, dice = self.name("step"), self.dice
        guard = "unsafe" if dice.random() < self.unsafe_rate / 2 else "plain"
        inside = "sealed" if dice.random() < (0.5 if guard == "unsafe" else 0.15) else cover
        kinds = dice.choices([self.graph, self.agent], k=dice.choice([1, 1, 1, 2]))
        actions = [kind(depth + 1, inside) for kind in kinds]
        if dice.random() < 0.4:
            actions.insert(self.few(0, len(actions)), self.any_action(self.is_async))
        guard = None if cover == "sealed" else guard
        return Function(name, tuple(actions), self.is_async, guard, self.change())

    def change(self):
        return self.dice.choice(["pop", "append", *[None] * 8])

    def any_action(self, is_async):
        [name] = self.dice.choices(list(CHANNELS), [each.weight for each in CHANNELS.values()])
        name = "Redis" if name == "MongoDB" and not self.has_mongo else name
        harmless = CHANNELS[name].harmless
        verb = self.dice.choice(harmless) if harmless and self.dice.random() < 0.45 else "write"
        return self.action(name, verb, is_async)

    def action(self, channel_name, verb, is_async):
        dice, channel, fates = self.dice, CHANNELS[channel_name], []
        faults = channel.write_faults if verb == "write" else channel.read_faults
        if self.only_outages:
            faults = [name for name in faults if FATES[name].time_mends(verb == "write")]
        # A fault that comes second meets a model's later reply, or a later turn.
        for _ in range(2):
            if faults and dice.random() < self.fault_rate:
                times = [1, 2, 5, 5] if self.only_outages else [1, 1, 1, 1, 2, 5]
                fates += [dice.choice(faults)] * dice.choice(times)
            else:
                fates.append("ok")
        client = dice.choice((is_async and channel.async_clients) or channel.clients)
        sdk_retries = dice.choice([0, 0, 0, 1, 2]) if channel_name == "HTTP" else 0
        return Action(self.name(verb), verb, client, tuple(fates), sdk_retries)

    def groups(self, make, depth):
        sizes = [self.few(1, 3 if depth == 0 else 2) for _ in range(self.few(1, 2))]
        return tuple(tuple(make() for _ in range(size)) for size in sizes)

    def few(self, least, most):
        return min(self.dice.randint(least, most), self.dice.randint(least, most + 1))

    def name(self, kind):
        return f"{kind}{next(self.numbers)}"
