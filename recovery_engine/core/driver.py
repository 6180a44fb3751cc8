"""The driver for plain callables: tenacity runs a recovery's stages and sleeps its waits."""

from typing import Any

import tenacity

from recovery_engine.core.asking import ask_here
from recovery_engine.core.attempt import Failed
from recovery_engine.core.call import Call
from recovery_engine.core.recovery import Recovery
from recovery_engine.protocol.questions import Answer, Escalation


async def recover(call: Call, error: Exception | None = None) -> Any:
    """See a call through, from the `error` of its first attempt or else from the start."""
    first = await call.first() if error is None else call.failed(error)
    if not isinstance(first, Failed):
        return first.unwrap()
    recovery = Recovery(call)
    await recovery.take_failure(first)
    await drive(recovery)
    return recovery.outcome()


async def drive(recovery: Recovery) -> None:
    """Run a recovery that cannot pause to its end."""
    call = recovery.call

    async def ask(question: Escalation) -> Answer | None:
        return await ask_here(recovery.writer, await call.with_undo(question, call.mode), call.vet)

    async def until_a_wait() -> None:
        while not recovery.done:
            await recovery.advance(ask)
            if recovery.wait():
                return

    # tenacity sees no step's error: those are caught in the stages, and control flow ends it.
    retrying = tenacity.AsyncRetrying(
        retry=tenacity.retry_if_result(lambda _: not recovery.done),
        wait=lambda _: recovery.wait(),
        sleep=recovery.mode.sleep,
    )
    try:
        await retrying(until_a_wait)
    except BaseException:
        await recovery.abandon()
        raise
