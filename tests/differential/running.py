"""Run a program as its user would, and keep what happened."""

import asyncio
import itertools
import uuid
from contextlib import contextmanager
from contextvars import ContextVar

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from tests.differential.building import Builder, new_turn
from tests.differential.programs import BRIEF_WORKER, PATIENT_WORKER, Action, parts_of
from tests.differential.record import Attempt, Send
from tests.differential.service import CANCEL

_ROUNDS = {BRIEF_WORKER: 2, PATIENT_WORKER: 200}
"""The most looks that a worker takes. A patient one outlasts all of a program's faults."""
_BETWEEN_ROUNDS = 90

_attempts = ContextVar("attempts", default=())


class Cancelled(KeyboardInterrupt):
    """Ctrl-C, in a sync run."""


class Run:
    """One program on one thread. With `engine` None it is plain LangGraph, and has no worker."""

    def __init__(self, program, servers, engine=None, clock=None):
        self.program, self.engine, self.clock = program, engine, clock
        self.id, self.turn = uuid.uuid4().hex, 0
        self.config = {"configurable": {"thread_id": self.id}}
        actions = [part for part in parts_of(program.root) if isinstance(part, Action)]
        self._fates = {action.name: list(action.fates) for action in actions}
        self._channels = {action.channel: servers.channel(action.channel) for action in actions}
        self.sends, self.attempts = [], []
        self.effects = []
        """The sends that took effect, as their servers tell it when the play is over."""
        self.endings = []
        """How each invocation ended: "finished", "asked", "cancelled" or an error."""
        self.moves = []
        """Each move that was made, with the number of invocations before it."""
        self.questions = []
        """Each question as it stood after an invocation that made or changed it, with its index."""
        self.skipped = set()
        """The steps that a person skipped. A model does not insist on those."""
        self.graph = Builder(self, engine).compiled(program.root, InMemorySaver())

    def play(self):
        self._invoke(new_turn(self.program.root))
        for move in self.program.afterwards:
            if self.endings[-1] == "finished":
                break
            self.moves.append((move, len(self.endings)))
            if move in _ROUNDS:
                self._work(_ROUNDS[move] if self.engine else 0)
            elif move == "new turn":
                self.turn += 1
                self._invoke(new_turn(self.program.root))
            elif move == "carry on" or self.endings[-1] != "asked":
                self._invoke(None)
            else:
                self._answer(by_command=move == "answer by command")
        taken = set().union(*(channel.taken() for channel in self._channels.values()))
        self.effects = [send for send in self.sends if send.number in taken]
        return self

    def send(self, action):
        with self._sending(action) as send:
            status = self._channels[action.channel].send(send)
        if status == CANCEL:
            if not self.program.is_async:
                raise Cancelled
            self._cancel()

    async def asend(self, action):
        with self._sending(action) as send:
            status = await self._channels[action.channel].asend(send)
        if status == CANCEL:
            self._cancel()
            await asyncio.Event().wait()

    @contextmanager
    def inside(self, function, items):
        self.attempts.append(attempt := Attempt(function, self.turn, len(self.endings)))
        token = _attempts.set((*_attempts.get(), attempt))
        try:
            yield
        except BaseException:
            attempt.failed = True
            raise
        else:
            attempt.items = list(items) if function.changes else None
        finally:
            _attempts.reset(token)

    @contextmanager
    def _sending(self, action):
        send = Send(action, self.turn, len(self.endings), _attempts.get(), self._fates[action.name])
        for holder in (self, *send.attempts):
            holder.sends.append(send)
        try:
            yield send
        except Exception:
            send.ending = "raised"
            raise
        send.ending = "returned"

    def _work(self, rounds):
        worker = self.engine and self.engine.worker(self.graph)
        for _ in range(rounds):
            self.clock.advance(_BETWEEN_ROUNDS)
            look = worker.arun_once if self.program.is_async else worker.run_once
            self._end(look, lambda reports: _ending_of_resume(reports) if reports else None)
            if not any(each.parked and each.status == "open" for each in self._in_the_ledger()):
                break

    def _answer(self, by_command):
        """The person believes the question, and retries only a call that had no effect."""
        answers = {}
        for pause in self.graph.get_state(self.config).interrupts:
            question = pause.value
            answers[pause.id] = "skip" if question["may_have_acted"] else "retry"
            if question["may_have_acted"]:
                self._skip(question["step"])
            if not by_command:
                self.engine.answer(question["id"], answers[pause.id])
        if by_command:
            return self._invoke(Command(resume=answers))
        resume = self.engine.aresume if self.program.is_async else self.engine.resume
        self._end(lambda: resume(self.graph, config=self.config), _ending_of_resume)

    def _skip(self, step):
        """A node's input differs in a new turn, so once a person has seen its doubt it may run."""
        self.skipped.add(step)
        for part in parts_of(self.program.root):
            for node in itertools.chain(*getattr(part, "stages", ())):
                inside = list(parts_of(node)) if node.name == step else ()
                for attempt in self.attempts:
                    attempt.is_settled |= attempt.function in inside

    def _invoke(self, input):
        invoke = self.graph.ainvoke if self.program.is_async else self.graph.invoke
        self._end(lambda: invoke(input, self.config), _ending_of_invoke)

    def _end(self, start, read):
        async def cancellable():
            task, loop = asyncio.current_task(), asyncio.get_running_loop()
            self._cancel = lambda: loop.call_soon_threadsafe(task.cancel)
            return await start()

        try:
            output = asyncio.run(cancellable()) if self.program.is_async else start()
        except (Cancelled, asyncio.CancelledError):
            ending = "cancelled"
        except Exception as error:
            ending = error
        else:
            ending = read(output)
        if ending is None:
            return
        known = {_gist(question) for question, _ in self.questions}
        new = [question for question in self._in_the_ledger() if _gist(question) not in known]
        self.questions += [(question, len(self.endings)) for question in new]
        self.endings.append(ending)

    def _in_the_ledger(self):
        found = self.engine.ledger.store.questions.find(thread_id=self.id) if self.engine else ()
        return [paused.question for paused in found]


def _gist(question):
    return question.id, question.reason, question.may_have_acted


def _ending_of_invoke(output):
    return "asked" if "__interrupt__" in output else "finished"


def _ending_of_resume(reports):
    [report] = reports
    return {"paused": "asked", "finished": "finished"}.get(report.outcome, report)
