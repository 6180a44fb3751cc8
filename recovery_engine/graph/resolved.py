"""Carry out a chat UI's "mark as resolved", which runs a paused thread with `Command(goto=END)`.

LangGraph ignores that `goto`. The step would ask again or, since the UI also names the checkpoint
and so forks the thread, run again.
"""

from recovery_engine.core.closing import supersede
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services
from recovery_engine.graph.internals import Task
from recovery_engine.graph.stops import asked_at


async def end_if_resolved(services: Services, mode: Mode, task: Task) -> None:
    """If this run dismisses the thread's questions, close them and end the task's branch."""
    if task.checkpointer is None or (checkpoint_id := task.run.told_to_end_at) is None:
        return
    if asked := await mode.block(asked_at, services, task, checkpoint_id):
        await supersede(services, mode, asked)
        await task.end_branch(mode)
