"""Close the questions of threads that have had new input, been edited or been deleted."""

import random
from contextlib import suppress
from functools import partial
from typing import Any

from recovery_engine.core.closing import announce_new, ask_about_cut_off_undos, moved_past
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.protocol.questions import Status
from recovery_engine.worker.threads import Threads, being_resumed, by_pause, pause_of

_PAGE = 25
_dice = random.SystemRandom()


async def close_superseded(threads: Threads, **only: Any) -> None:
    """Close open questions whose thread has moved on or is deleted.

    In a large backlog it reads a page from a random place, and more while it closes any.
    """
    questions = threads.store.questions
    if (span := await threads.mode.block(questions.open_span)) is None:
        return
    page = partial(questions.find, Status.OPEN, limit=_PAGE, **only)
    after = -1 if only else _dice.randint(*span) - 1
    some = await threads.mode.block(partial(page, after=after))
    if after >= span[0] and len(some) < _PAGE:
        some += [p for p in await threads.mode.block(page) if p.seq <= after][: _PAGE - len(some)]
    seen: set[int] = set()
    while await _close_moved_on(threads, some):
        seen |= {paused.seq for paused in some}
        some = await threads.mode.block(partial(page, after=some[-1].seq))
        some = [p for p in some or await threads.mode.block(page) if p.seq not in seen]


async def _close_moved_on(threads: Threads, some: list[Paused]) -> bool:
    """Close those that their threads have left behind, and return whether there were any."""
    closed = False
    for (thread_id, _), asked in by_pause(
        p for p in some if not (p.detached or p.is_about_its_run)
    ).items():
        with suppress(Exception):  # One unreadable thread must not hold up the rest.
            if await threads.target.deleted(asked[0], await threads.run_of(asked[0])):
                closed |= await close_left(threads, asked)
            elif await has_moved_on(
                threads, asked, await threads.target.latest_checkpoint(thread_id)
            ):
                closed |= await close_left(
                    threads, [p for p in asked if not await threads.objection(p)]
                )
    return closed


async def has_moved_on(threads: Threads, asked: list[Paused], latest: str) -> bool:
    """Return whether anything but a resume with these answers took the thread past them."""
    thread_id, checkpoint_id = pause_of(asked[0])
    if asked[0].is_about_its_run:
        run = await threads.run_of(asked[0])
        return not (run.is_open or being_resumed(asked)) or await threads.is_replaced(run)
    return latest > checkpoint_id and (
        not being_resumed(asked)
        or bool(await threads.target.steerings_since(thread_id, checkpoint_id))
    )


async def close_left(threads: Threads, left: list[Paused]) -> bool:
    """Close questions that their thread has left, and return whether there were any."""
    unread = [paused for paused in left if not paused.taken]
    for paused in being_resumed(left)[:1]:
        await _ask_about_what_was_cut_off(threads, await threads.run_of(paused))
    await threads.move([paused for paused in left if paused.taken], Status.CARRIED_OUT)
    await threads.move(being_resumed(unread), Status.ANSWERED)
    await moved_past(threads.services, threads.mode, unread)
    return bool(left)


async def _ask_about_what_was_cut_off(threads: Threads, run: StoredRun) -> None:
    """Ask about the undos and writes that were under way when an edit stopped a worker's run."""
    services, mode, store = threads.services, threads.mode, threads.store
    await ask_about_cut_off_undos(services, mode, run)
    if run.by_worker and run.is_open and not await mode.block(store.cut_off.is_live, run):
        begun = await mode.block(store.writes.of_run, run.id)
        begun = [w for w in begun if not w.is_saved or w.checkpoint_id >= (run.checkpoint_id or "")]
        await announce_new(
            services, mode, await mode.block(store.cut_off.ask_about_writes, run, begun)
        )
