"""Give a resumed call the input that it had, if a failed attempt changed that in place.

LangGraph stores a checkpoint while the next node runs, so the change may be in the checkpoint.
"""

from contextlib import suppress

from recovery_engine.core.call import Call
from recovery_engine.core.inputs import containers_in, refill
from recovery_engine.core.modes import Mode
from recovery_engine.graph.internals import Task
from recovery_engine.graph.records import Records

_KIND = "input"
_SHARED = "shared with other calls"


async def store_input(call: Call, task: Task, mode: Mode) -> None:
    """Store the containers that the call was given. They must have been restored."""
    storable = {}
    for name, container in containers_in(*call.given).items():
        with suppress(Exception):  # Then it is in no checkpoint either.
            task.check_storable(container)
            storable[name] = container
    storable[_SHARED] = call.inputs.shared_fields() if call.inputs else []
    await Records.of_step(task, mode).keep(_KIND, task.key, storable)


async def load_input(call: Call, task: Task, mode: Mode) -> None:
    """Put the stored items back, unless this run brings an update of the state."""
    if task.run.brings_an_update:
        return
    stored = (await Records.of_step(task, mode).read())[_KIND].get(task.key, {})
    for name, container in containers_in(*call.given).items():
        with suppress(ValueError):  # Arrays cannot be compared.
            if name not in stored or container == stored[name]:
                continue
            if name in stored.get(_SHARED, ()):
                refill(private := container.copy(), stored[name])
                (inputs := call.inputs or call.keep_inputs()).release()
                inputs.replace_field(name, container, private)
            else:
                refill(container, stored[name])
