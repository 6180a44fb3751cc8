"""Keep option U true while the branches beside a question finish."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from recovery_engine.core.call import Call
from recovery_engine.core.modes import Mode, wait_until
from recovery_engine.graph.internals import Task

_PATIENCE = 2


@dataclass(slots=True)
class Branches:
    """What the branches of one run of a thread know of each other."""

    in_flight: set[Call] = field(default_factory=set)
    """The calls that a question would name once they finish."""
    on_finish: list[Callable[[Mode], Awaitable[None]]] = field(default_factory=list)
    """Each brings an open question up to date."""
    taken: dict[str, Call] = field(default_factory=dict)
    """For each finished call that is being undone: the call that sees to it."""

    @staticmethod
    def of(task: Task) -> "Branches":
        return task.run.shared(Branches)

    async def one_finished(self, mode: Mode) -> None:
        for update in list(self.on_finish):
            await update(mode)

    async def wait_for_others(self, mode: Mode, around: Call | None) -> None:
        """Give calls in flight a moment, since an interrupt's value cannot be changed later."""
        ours = around.lineage() if around else ()
        await wait_until(mode, lambda: not self.in_flight.copy().difference(ours), _PATIENCE)
