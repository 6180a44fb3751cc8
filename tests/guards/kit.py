"""An adapter for each guard, so that one test can drive any of them, sync or async.

A test hands over `work`, a callable that takes nothing and returns text or raises. Under an async
guard it may return an awaitable. The adapter makes a step, node, tool, model or batch of it.
"""

import asyncio
import inspect
import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from recovery_engine import Escalated, Stopped
from tests.agents.kit import calling, model, replies
from tests.kit import Trail, on_thread, reply

NAME = "work"


@dataclass
class Ending:
    """How one call ended, and the questions that it asked on the way."""

    result: object = None
    questions: list = field(default_factory=list)
    stopped: bool = False


class Guard:
    """A subclass supplies `_build(work, options)` and `_run(ending, answer)`."""

    def __init__(self, make_engine, is_async):
        self.make_engine, self.is_async = make_engine, is_async
        self.released, self._ledger, self.database = threading.Event(), ":memory:", None
        self.new_engine()

    def new_engine(self, **options):
        self.engine = self.make_engine(ledger=self._ledger, **options)
        return self

    def on_disk(self, folder):
        """Keep checkpoints, and the ledgers of later engines, in SQLite files and not in memory."""
        self._ledger, self.database = folder / "ledger.db", folder / "threads.db"
        return self

    def around(self, work, alternative=None, **options):
        """Guard `work` under the name "work", with any alternative under the name "spare"."""
        if alternative is not None:
            options["alternatives"] = [self._adapt(alternative, "spare")]
        self._build(self._adapt(work, NAME), options)
        return self

    def call(self, answer=None):
        """Make one new call, and give `answer` to its first question."""
        ending = Ending()
        try:
            self._run(ending, answer)
        except Stopped:
            ending.stopped = True
        return ending

    def function(self, work, name, shape=lambda text: text):
        """Return `work` as a sync or an async function, whichever this guard is."""

        def run(query: str = ""):
            return shape(work())

        async def arun(query: str = ""):
            result = work()
            return shape(await result if inspect.isawaitable(result) else result)

        function = arun if self.is_async else run
        function.__name__ = function.__doc__ = name
        return function

    def hang(self):
        """Stand for a call that never answers."""
        return asyncio.Event().wait() if self.is_async else self.released.wait()

    def press_ctrl_c(self):
        """Do what Ctrl-C does: raise in sync code, and cancel the main task in async code."""
        if not self.is_async:
            raise KeyboardInterrupt
        self._main.cancel()
        return self.hang()

    def _adapt(self, work, name):
        return self.function(work, name)

    def _finish(self, result):
        async def main():
            self._main = asyncio.current_task()
            return await result

        return asyncio.run(main()) if self.is_async else result


class Unpaused(Guard):
    """A guard outside any graph, whose questions go to the engine's `ask`."""

    def new_engine(self, **options):
        return super().new_engine(ask=self._ask, **options)

    def _ask(self, question):
        self._ending.questions.append(question)
        return self._answer if len(self._ending.questions) == 1 else None

    def _run(self, ending, answer):
        self._ending, self._answer = ending, answer
        ending.result = self._result()


class StepGuard(Unpaused):
    def _build(self, work, options):
        self._step = self.engine.step(work, **options)

    def _result(self):
        try:
            return self._finish(self._step())
        except Escalated:
            return None


class ItemGuard(Unpaused):
    def _build(self, work, options):
        self._work, self._options = work, options

    def call(self, answer=None):
        words = {"skip": "continue", "stop": "cancel"}
        return super().call(words.get(answer, answer))

    def _result(self):
        run = self.engine.amap if self.is_async else self.engine.map
        # Each batch is a new guard, so only a named dependency carries a circuit to the next.
        batch = self._finish(run(self._work, ["item"], **{"dependency": NAME} | self._options))
        return next(iter(batch.succeeded), None)


class InAGraph(Guard):
    """A guard in a graph with a checkpointer, where a question is a pause."""

    def __init__(self, make_engine, is_async):
        super().__init__(make_engine, is_async)
        self.saver, self._threads = InMemorySaver(), itertools.count()

    def start(self):
        """Run a new thread until it pauses or ends."""
        self.thread = f"t{next(self._threads)}"
        self._invoke(self._input())

    def answer(self, answer):
        """Answer the question of the last call, and return the result."""
        self._invoke(reply(self.output, answer))
        return self._result()

    def _run(self, ending, answer):
        self.start()
        ending.questions += self._questions()
        if answer and ending.questions:
            self.answer(answer)
            ending.questions += self._questions()
        ending.result = self._result()

    def _questions(self):
        pauses = self.output.get("__interrupt__", ())
        pending = {question.id: question for question in self.engine.ledger.pending()}
        return [pending[pause.value["id"]] for pause in pauses]

    def _invoke(self, input):
        def invoke(saver):
            graph = self.graph.copy({"checkpointer": saver})
            return (graph.ainvoke if self.is_async else graph.invoke)(input, on_thread(self.thread))

        async def on_async_sqlite():
            async with AsyncSqliteSaver.from_conn_string(str(self.database)) as saver:
                return await invoke(saver)

        if self.database is None:
            self.output = self._finish(invoke(self.saver))
        elif self.is_async:
            self.output = self._finish(on_async_sqlite())
        else:
            with SqliteSaver.from_conn_string(str(self.database)) as saver:
                self.output = invoke(saver)


class NodeGuard(InAGraph):
    def _adapt(self, work, name):
        return self.function(work, name, lambda text: {"trail": [text]})

    def _build(self, work, options):
        builder = StateGraph(Trail).add_node(NAME, self.engine.node(work, **options))
        self.graph = builder.add_edge(START, NAME).compile(self.saver)

    def _input(self):
        return {"trail": []}

    def _result(self):
        return next(iter(self.output["trail"]), None)


class ToolGuard(InAGraph):
    def _tool(self, work, options):
        handles = options.pop("handle_tool_error", False)
        given = {"coroutine" if self.is_async else "func": work}
        return StructuredTool.from_function(**given, handle_tool_error=handles)

    def _result(self):
        return next((message.text for message in replies(self.output)), None)


class MiddlewareToolGuard(ToolGuard):
    def _build(self, work, options):
        tool, self._chat = self._tool(work, options), model()
        middleware = [self.engine.middleware({NAME: options})]
        self.graph = create_agent(
            self._chat, [tool], middleware=middleware, checkpointer=self.saver
        )

    def _input(self):
        self._chat.turns[:] = [calling(NAME)]
        return {"messages": [("user", "go")]}


class ToolNodeGuard(ToolGuard):
    def _build(self, work, options):
        node = self.engine.tool_node([self._tool(work, options)], {NAME: options})
        builder = StateGraph(MessagesState).add_node("tools", node)
        self.graph = builder.add_edge(START, "tools").compile(self.saver)

    def _input(self):
        return {"messages": [("user", "go"), calling(NAME)]}


class WorkingModel(BaseChatModel):
    """Replies with the text that `work` returns."""

    model: str
    work: Callable

    @property
    def _llm_type(self):
        return "working"

    def _generate(self, messages, *args, **options):
        return self._reply(self.work())

    async def _agenerate(self, messages, *args, **options):
        return self._reply(await self.work())

    def _reply(self, text):
        return ChatResult(generations=[ChatGeneration(message=AIMessage(text))])


class ModelGuard(InAGraph):
    def _adapt(self, work, name):
        return WorkingModel(model=name, work=self.function(work, name))

    def _build(self, chat, options):
        fallbacks = options.pop("alternatives", ())
        middleware = [self.engine.middleware(fallback_models=fallbacks, model=options)]
        self.graph = create_agent(chat, middleware=middleware, checkpointer=self.saver)

    def _input(self):
        return {"messages": [("user", "go")]}

    def _result(self):
        last = self.output["messages"][-1]
        return last.text if isinstance(last, AIMessage) else None


GUARDS = {
    "step": StepGuard,
    "node": NodeGuard,
    "middleware tool": MiddlewareToolGuard,
    "tool_node tool": ToolNodeGuard,
    "model": ModelGuard,
    "batch item": ItemGuard,
}
TOOLS = ("middleware tool", "tool_node tool")
