"""Run a piece of work in an unmarked step that then fails once, and see what the engine does."""

import asyncio
import inspect

from recovery_engine import Escalated
from tests.kit import Script, busy

RETRIED = "retried"


def after(engine, work, **options):
    """Return RETRIED, or the effects that the question names in place of a second run."""
    then = Script(busy(), "done")

    async def async_step():
        await work()
        then()

    try:
        if inspect.iscoroutinefunction(work):
            asyncio.run(engine.step(async_step, **options)())
        else:
            engine.step(lambda: (work(), then()), **options)()
    except Escalated as asked:
        assert asked.escalation.may_have_acted and asked.escalation.tried == "nothing"
        return list(asked.escalation.effects)
    assert then.calls == 2
    return RETRIED


def question_about(engine, work, **options):
    """Return the question about work that fails by itself."""
    try:
        result = engine.step(work, **options)()
        if inspect.iscoroutine(result):
            asyncio.run(result)
    except Escalated as asked:
        return asked.escalation
    raise AssertionError("The work did not fail.")
