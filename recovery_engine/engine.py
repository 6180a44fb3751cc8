"""The facade. LangGraph and LangChain load only when a method needs them."""

import sys
from collections.abc import (
    AsyncIterator,
    Callable,
    Coroutine,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from functools import partial
from os import PathLike
from re import Pattern
from typing import TYPE_CHECKING, Annotated, Any, Self, TypedDict, TypeVar, Unpack, overload

from recovery_engine.core.clock import Clock
from recovery_engine.core.housekeeping import do_chores, keep_house
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.options import BatchOptions, Options, check_options
from recovery_engine.core.reader import Reader
from recovery_engine.core.services import Event
from recovery_engine.diagnosis import Diagnosis, Redactor, Rule
from recovery_engine.diagnosis.addresses import UrlPatterns
from recovery_engine.graph.services import GraphServices
from recovery_engine.ledger.database import Location
from recovery_engine.ledger.ledger import Ledger, Store
from recovery_engine.observe.patches import install
from recovery_engine.protocol.checks import Must, check, several
from recovery_engine.protocol.durations import Duration
from recovery_engine.protocol.policy import Policy
from recovery_engine.protocol.questions import Escalation
from recovery_engine.resources import require
from recovery_engine.steps import guard_step
from recovery_engine.worker.resumer import Resumed
from recovery_engine.worker.streaming import astream, stream
from recovery_engine.worker.worker import Worker

if TYPE_CHECKING:
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.runnables import RunnableConfig
    from langgraph.graph import StateGraph
    from langgraph.prebuilt import ToolNode

    from recovery_engine.batch import BulkResult

F = TypeVar("F", bound=Callable[..., Any])
M = TypeVar("M")
G = TypeVar("G", bound="StateGraph[Any, Any, Any, Any]")
_Hook = Annotated[Callable[..., object] | None, Must("callable", error=TypeError)]


class _EngineArguments(TypedDict):
    ask: _Hook
    before_retry: _Hook
    on_event: _Hook
    watch_http: Annotated[bool, Must("True or False", error=TypeError)]
    stream_events: Annotated[bool, Must("True or False", error=TypeError)]
    rules: Annotated[tuple[Rule, ...], Must("Rule objects", error=TypeError)]
    metadata_keys: Annotated[tuple[str, ...], Must("names", error=TypeError)]


class Engine:
    """Guards steps, records what it does about their errors, and asks when it must.

    Args:
        ledger: A path or a database URL. Default: $RECOVERY_LEDGER, else .recovery/ledger.db.
            Nothing is opened or created before it is needed.
        policy: The limits and waits for steps that have none of their own.
        rules: Your own classifications, ahead of the built-in ones.
        ask: Given an Escalation where nothing can pause, returns an answer, or None for none.
        before_retry: Given the Diagnosis before each automatic retry; returning False vetoes it.
        on_event: Given every recovery event as a dict. If it fails, recovery goes on.
        redact: Regular expressions for further text to mask.
        watch_http: Watch every step that is not `idempotent=True`, on every channel, so that no
            write is repeated because something later in the attempt failed.
        reads: URL patterns, such as "*/quotes", for further requests that only read.
        metadata_keys: Keys of a run's `config["metadata"]`, such as "customer", to show on its
            questions. Their values are redacted.
        stream_events: Put every recovery event in a graph's `custom` stream.
        reader: Gives a category to an error that the rules cannot place. It is a chat model, a
            model's name, or a function from a Diagnosis to a category or None.
        clock: For tests, a `recovery_engine.testing.FakeClock`.
    """

    def __init__(
        self,
        ledger: Location = None,
        *,
        policy: Policy | None = None,
        rules: Iterable[Rule] = (),
        ask: Callable[[Escalation], object] | None = None,
        before_retry: Callable[[Diagnosis], object] | None = None,
        on_event: Callable[[Event], object] | None = None,
        redact: Iterable[str | Pattern[str]] = (),
        clock: Clock | None = None,
        watch_http: bool = True,
        metadata_keys: Iterable[str] = (),
        reads: Iterable[str | Pattern[str]] = (),
        stream_events: bool = False,
        reader: Any = None,
    ) -> None:
        check_options({"policy": policy})
        rules, keys = several(rules), several(metadata_keys)
        hooks = {"ask": ask, "before_retry": before_retry, "on_event": on_event}
        lists = {"rules": rules, "metadata_keys": keys}
        check(
            _EngineArguments,
            hooks | lists | {"watch_http": watch_http, "stream_events": stream_events},
        )
        clock, redactor = clock or Clock(), Redactor(redact)
        self.ledger = Ledger(ledger, now=clock.now, redact=redactor)
        self.services = GraphServices(
            store=self.ledger.store,
            policy=policy or Policy(),
            clock=clock,
            rules=rules,
            reader=_reader(reader, self.ledger.store, redactor),
            redactor=redactor,
            ask=ask,
            before_retry=before_retry,
            listeners=[on_event] if on_event else [],
            stream_events=stream_events,
            watch_http=watch_http,
            reads=UrlPatterns(several(reads)),
            watch=install,
            metadata_keys=keys,
            guard_of=_guard_of,
            on_run=partial(_redact_streams, redactor),
        )
        """For the package's own front ends. Not a public interface."""
        self.ledger.store.before_questions = self.services.moved_on.check
        self.ledger.store.before_answer = self.services.moved_on.check_for_answer
        self.services.chores.append(self.services.moved_on.check_seen)
        keep_house(self.services)

    @classmethod
    def from_config(cls, path: str | PathLike[str], **arguments: Any) -> Self:
        """Make an engine from a TOML file, with its policy, rules, reader, masks and notices.

        `arguments` are the constructor's, and outrank the file. `rules` and `redact` add to it.
        """
        from recovery_engine.config import read_config
        from recovery_engine.notices.audience import configure

        config = read_config(path)
        engine = cls(**config.arguments(**{"reader": config.reader} | arguments))
        configure(engine.services, config)
        return engine

    @overload
    def step(self, fn: F, **options: Unpack[Options]) -> F: ...
    @overload
    def step(self, **options: Unpack[Options]) -> Callable[[F], F]: ...
    def step(self, fn: Any = ..., **options: Unpack[Options]) -> Any:
        """Guard a sync or async callable. Also a decorator, with or without options."""
        if fn is ...:
            return partial(self.step, **options)
        _listen_to_models()
        return guard_step(self.services, fn, options)

    def node(self, fn: Any = ..., **options: Unpack[Options]) -> Any:
        """Guard a function, a Runnable or a compiled graph for `add_node`. Also a decorator."""
        from recovery_engine.graph.node import guard_node

        if fn is ...:
            return partial(self.node, **options)
        return guard_node(self.services, fn, options)

    def protect(
        self, builder: G, nodes: Mapping[str, Options] | None = None, **options: Unpack[Options]
    ) -> G:
        """Guard every node of a StateGraph that is not guarded yet, and return the builder.

        `options` are for all of them and `nodes` for one, by name. "outer/inner" names a node of
        a subgraph, or a tool of a ToolNode.
        """
        from recovery_engine.protect import protect

        protect(self.services, builder, nodes, options)
        return builder

    def tool_node(
        self,
        tools: "Sequence[Any] | ToolNode",
        per_tool: Mapping[str, Options] | None = None,
        *,
        messages_key: str = "messages",
        **options: Unpack[Options],
    ) -> "ToolNode":
        """Make a ToolNode that recovers call by call, from a list of tools or from a ToolNode.

        `options` are for all tools and `per_tool` for one, by name. `name` names the node.
        """
        from recovery_engine.agents.tool_node import tool_node

        _listen_to_models()
        return tool_node(self.services, tools, per_tool, messages_key, options)

    def model(
        self,
        chat: M,
        *,
        fallback_models: Sequence[Any] = (),
        trim_on_overflow: bool | None = None,
        **options: Unpack[Options],
    ) -> M:
        """Return a chat model that recovers its own calls, to use wherever `chat` was used.

        It retries, asks again after a flawed reply, mends a refused history, and then tries
        `fallback_models`. With nothing left it raises the provider's error. It never pauses.
        `trim_on_overflow` leaves old messages out of a request that overflows the context.
        """
        from recovery_engine.agents.chat.guarded import guarded, plain_of
        from recovery_engine.agents.models import ModelSettings, by_name, chat_models, model_options

        fallbacks = [plain_of(each) for each in chat_models(fallback_models or ())]
        settings = ModelSettings(self.services, model_options(options), fallbacks, trim_on_overflow)
        model: M = guarded(by_name(chat), settings)
        return model

    def middleware(
        self,
        tools: Mapping[str, Options] | None = None,
        *,
        fallback_models: Sequence[Any] = (),
        trim_on_overflow: bool | None = None,
        model: Options | None = None,
        **options: Unpack[Options],
    ) -> "AgentMiddleware[Any, Any]":
        """Make middleware that recovers the tool calls and model calls of `create_agent`.

        Args:
            tools: Options for single tools, by name. `options` are for all of them.
            fallback_models: Chat models, or their names, as the model's alternatives.
            trim_on_overflow: Shorten a request that overflows, unasked. None: as the policy says.
            model: Options for model calls.
        """
        require("langchain", "langchain")
        from recovery_engine.agents.middleware import RecoveryMiddleware

        return RecoveryMiddleware(
            self.services, tools, model, fallback_models, trim_on_overflow, options
        )

    def map(
        self,
        fn: Callable[[Any], Any],
        items: Iterable[Any],
        *,
        concurrency: int = 8,
        undo: Callable[[Any, Any], object] | None = None,
        progress: bool | None = None,
        **options: Unpack[BatchOptions],
    ) -> "BulkResult":
        """Call `fn` on every item, each with its own recovery, and report what failed.

        `undo(item, result)` takes back a finished item if the batch is cancelled. `progress`
        shows a bar; by default it does so in a terminal.
        """
        from recovery_engine.batch import Bulk

        _listen_to_models()
        bulk = Bulk(self.services, fn, options, concurrency, undo, progress)
        return complete(bulk.run(Sync(self.services.clock), items))

    async def amap(
        self,
        fn: Callable[[Any], Any],
        items: Iterable[Any],
        *,
        concurrency: int = 8,
        undo: Callable[[Any, Any], object] | None = None,
        progress: bool | None = None,
        **options: Unpack[BatchOptions],
    ) -> "BulkResult":
        """Do what `map` does, on an event loop."""
        from recovery_engine.batch import Bulk

        _listen_to_models()
        bulk = Bulk(self.services, fn, options, concurrency, undo, progress)
        return await bulk.run(Async(self.services.clock), items)

    def bulk_node(
        self,
        fn: Callable[[Any], Any],
        items: str,
        into: str,
        *,
        concurrency: int = 8,
        undo: Callable[[Any, Any], object] | None = None,
        progress: bool | None = None,
        **options: Unpack[BatchOptions],
    ) -> Any:
        """Make a node that maps `fn` over `state[items]` into `state[into]`, and asks once."""
        from recovery_engine.batch import Bulk
        from recovery_engine.graph.bulk_node import bulk_node

        _listen_to_models()
        return bulk_node(Bulk(self.services, fn, options, concurrency, undo, progress), items, into)

    def answer(
        self,
        id: str,
        choice: Any,
        value: Any = None,
        note: str | None = None,
        *,
        remember: Duration | None = None,
        by: str | None = None,
    ) -> Escalation:
        """Record an answer for `resume` to carry out. See `Ledger.answer`."""
        return self.ledger.answer(id, choice, value, note, remember=remember, by=by)

    def hold(self, id: str, held: bool = True) -> Escalation:
        """Keep a question for a person, from wakes and default answers, or let it go again."""
        return self.ledger.hold(id, held)

    def resume(
        self,
        graph: Any,
        context: Any = None,
        config: "RunnableConfig | None" = None,
        *,
        thread_id: str | None = None,
        context_for: Callable[[str], Any] | None = None,
    ) -> list[Resumed]:
        """Carry out the recorded answers for this graph's threads, and report on each thread.

        A `thread_id`, here or in `config`, limits it to that thread. `context_for(thread_id)`
        gives each thread a context of its own.
        """
        mode = Sync(self.services.clock)
        return complete(self._resume(mode, thread_id, graph, context, config, context_for))

    async def aresume(
        self,
        graph: Any,
        context: Any = None,
        config: "RunnableConfig | None" = None,
        *,
        thread_id: str | None = None,
        context_for: Callable[[str], Any] | None = None,
    ) -> list[Resumed]:
        """Do what `resume` does, on an event loop."""
        mode = Async(self.services.clock)
        return await self._resume(mode, thread_id, graph, context, config, context_for)

    def resume_stream(
        self,
        graph: Any,
        thread_id: str,
        *,
        stream_mode: Any = None,
        context: Any = None,
        config: "RunnableConfig | None" = None,
        context_for: Callable[[str], Any] | None = None,
        **options: Any,
    ) -> Iterator[Any]:
        """Resume one thread, and yield what `graph.stream` gives for these options.

        It yields nothing if no answer waits, and the run comes to rest even if the reader leaves.
        It raises `Stopped` after a stop, `AlreadyAnswered` if the thread is busy, `InvalidAnswer`
        if it has moved on, and `RuntimeError` if the run fails.
        """
        mode, options = Sync(self.services.clock), {"stream_mode": stream_mode, **options}
        target = graph, context, config, context_for
        return stream(lambda put: self._resume(mode, str(thread_id), *target, put, options))

    def aresume_stream(
        self,
        graph: Any,
        thread_id: str,
        *,
        stream_mode: Any = None,
        context: Any = None,
        config: "RunnableConfig | None" = None,
        context_for: Callable[[str], Any] | None = None,
        **options: Any,
    ) -> AsyncIterator[Any]:
        """Do what `resume_stream` does, on an event loop."""
        clock, options = self.services.clock, {"stream_mode": stream_mode, **options}
        target = graph, context, config, context_for
        return astream(
            lambda put: self._resume(Async(clock), str(thread_id), *target, put, options)
        )

    def worker(
        self,
        graph: Any,
        context_for: Callable[[str], Any] | None = None,
        config: "RunnableConfig | None" = None,
        on_resumed: Callable[[Resumed], object] | None = None,
        notify: str | Iterable[str] = (),
        inbox_url: str | None = None,
        *,
        concurrency: int = 8,
        interval: float = 1,
        carry_on: bool = False,
    ) -> Worker:
        """Make a worker that carries out answers, wakes parked threads and gives default answers.

        Args:
            graph: A compiled graph, or the URL of a LangGraph server.
            context_for: Gives the `context=` for a thread's id.
            config: For every run.
            on_resumed: Given each `Resumed`, such as to deliver a late answer to its user.
            notify: Apprise URLs to tell of each fault. Default: those of `from_config`'s file.
            inbox_url: The inbox's address, for the link in a notice.
            concurrency: Threads to run at a time.
            interval: Seconds between looks at the ledger.
            carry_on: Resume a run whose process died without asking, three times at most.
        """
        from recovery_engine.notices.audience import audience, config_of
        from recovery_engine.notices.notifier import Notifier
        from recovery_engine.worker.connecting import check_may_block, connector

        connect = connector(self.services, graph, context_for, config)
        return Worker(
            self.services.clock,
            connect,
            on_resumed,
            concurrency=concurrency,
            interval=interval,
            carry_on=carry_on,
            chores=Notifier(audience(notify, inbox_url, config_of(self.services))).chores,
            needs_a_loop=isinstance(graph, str),
            check_may_block=lambda: check_may_block(graph),
        )

    def close(self) -> None:
        """Write what is counted or buffered, as happens at exit, and close the ledger."""
        self.services.closed = True
        do_chores(self.services)
        self.services.presence.close()
        self.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def _resume(
        self, mode: Mode, thread_id: object, graph: Any, *how: Any
    ) -> Coroutine[Any, Any, list[Resumed]]:
        """Resume the graph's threads. `how` holds the further arguments of `LocalGraph`."""
        from recovery_engine.worker.connecting import resuming
        from recovery_engine.worker.local import LocalGraph

        return resuming(self.services, LocalGraph(graph, mode, *how), thread_id)


def _reader(given: Any, store: Store, redactor: Redactor) -> Reader | None:
    if given is None:
        return None
    is_a_model = isinstance(given, str) or hasattr(given, "invoke")
    if isinstance(given, type) or given == "" or not (is_a_model or callable(given)):
        wanted = "a chat model, a model's name or a function"
        raise TypeError(f"reader must be {wanted}, not {given!r:.60}.")
    if is_a_model:
        from recovery_engine.agents.reader import model_reader

        given = model_reader(given, redactor)
    return Reader(given, store, redactor)


def _listen_to_models() -> None:
    """Count the tokens of model calls under a guard, if the program uses LangChain at all."""
    if sys.modules.get("langchain_core") is not None:
        from recovery_engine.kinds.model.usage import listen_to_usage

        listen_to_usage()


def _guard_of(node: Any) -> Any:
    from recovery_engine.protect import guard_of

    return guard_of(node)


def _redact_streams(redactor: Redactor, run: Any) -> None:
    from recovery_engine.graph.redacted_streams import redact_streams

    redact_streams(run, redactor)
