"""Compare a program's run under the engine with its run in plain LangGraph.

An effect is intended once for each write in each turn. The engine completes work that the plain
run never reached, so it may cause an effect once, or as often as the plain run did. What an SDK
repeats inside one send counts once: no guard can prevent that, and the plain run may have crashed
before it.
"""

from collections import Counter
from pprint import pformat

from tests.differential.building import ITEMS, change
from tests.differential.fates import FATES
from tests.differential.programs import (
    BRIEF_WORKER,
    PATIENT_WORKER,
    Action,
    Agent,
    Function,
    Graph,
    is_write,
    parts_of,
)
from tests.differential.running import Run


def judge(program, servers, engine, clock):
    """The ways in which the engine did worse on this program, and a report of them."""
    plain, guarded = Run(program, servers).play(), Run(program, servers, engine, clock).play()
    faults = [
        *_repeats(plain, guarded),
        *_repeats_in_doubt(guarded),
        *_hindrances(plain, guarded),
        *_false_doubts(guarded),
        *_needless_waits(guarded),
        *_changed_inputs(guarded),
    ]
    lines = [*faults, f"Plain: {plain.endings}", f"Engine: {guarded.endings}"]
    for send in guarded.sends:
        lines.append(f"Invocation {send.invocation}: {send.action.name} {send.fates}")
    for asked, invocation in guarded.questions:
        facts = f"{asked.reason}, {asked.code}, parked={asked.parked}, {asked.effects}"
        lines.append(f"Invocation {invocation} asks about {asked.step}: {facts}")
    return faults, "\n".join([*lines, pformat(program, width=140)])


def _counted(sends):
    return Counter((send.action.name, send.turn) for send in sends)


def _repeats(plain, guarded):
    # A cancellation can lose an unmarked step's result, as it can with no engine. So each
    # cancelled invocation excuses one effect of each write that is in no unsafe step.
    lost = {
        (send.action.name, send.invocation): send
        for send in guarded.effects
        if guarded.endings[send.invocation] == "cancelled" and not send.is_unsafe
    }
    without, excused = _counted(plain.effects), _counted(lost.values())
    for key, times in _counted(guarded.effects).items():
        if times > max(1 + excused[key], without[key]):
            yield f"repeated: {key[0]} in turn {key[1]}, {times} times against {without[key]}"


def _repeats_in_doubt(guarded):
    for first in guarded.effects:
        attempt = first.attempts[-1]
        if attempt.function.guard == "unsafe" and attempt.failed and not attempt.is_settled:
            for send in guarded.effects:
                if send.action is first.action and send.turn > first.turn:
                    yield f"repeated in doubt: {send.action.name} in turn {send.turn}"


def _hindrances(plain, guarded):
    if plain.endings != ["finished"]:
        return
    if guarded.endings != ["finished"] or guarded.questions:
        yield "hindered: the plain run finished with no error"
    elif _counted(guarded.effects).keys() != _counted(plain.effects).keys():
        yield "hindered: the two runs finished with different effects"


def _false_doubts(guarded):
    parts = {part.name: part for part in parts_of(guarded.program.root)}
    doubts = [
        (question, invocation)
        for question, invocation in guarded.questions
        if question.may_have_acted or question.reason == "outcome_unknown"
    ]
    # An unsafe step is in doubt unless its error proves a refusal, and so is all around it.
    unsafe = {(q.step, at) for q, at in doubts if _is_an_unsafe_step(parts.get(q.step))}
    for question, invocation in doubts:
        # A step that the program has not named, such as "model", may stand for any part of it.
        part = parts.get(question.step, guarded.program.root)
        names = {inner.name for inner in parts_of(part)}
        if any(step in names and at <= invocation for step, at in unsafe):
            continue
        if not any(send.may_have_acted for send in _sends_behind(guarded, part, invocation)):
            yield f"false doubt: nothing in {question.step} had acted or gone unanswered"


def _is_an_unsafe_step(part):
    """A write is a step only where it has an unsafe step of its own."""
    return getattr(part, "guard", None) == "unsafe" or is_write(part)


def _sends_behind(run, part, invocation):
    """The sends that a question about this part, in this invocation, can be about."""
    inside = list(parts_of(part))
    if isinstance(part, Function) and all(isinstance(each, Action) for each in inside[1:]):
        own = [attempt for attempt in run.attempts if attempt.function is part]
        earlier = [attempt for attempt in own if attempt.invocation < invocation]
        latest = [attempt for attempt in own if attempt.invocation == invocation] or earlier[-1:]
        return [send for attempt in latest for send in attempt.sends]
    # What resumes a graph or an inner step answers for its earlier attempts too.
    return [send for send in run.sends if send.action in inside and send.invocation <= invocation]


def is_left_to_the_worker(run):
    """Whether a patient worker came before any person, and all faults were ones that time mends."""
    moves = [move for move, _ in run.moves if move != BRIEF_WORKER]
    if moves[:1] != [PATIENT_WORKER]:
        return False
    until = _invocations_with_no_person(run)
    failures = [send for send in run.sends if send.invocation < until and send.ending != "returned"]
    if "cancelled" in run.endings[:until]:
        return False
    return all(_time_mends(send, run.program) for send in failures)


def _invocations_with_no_person(run):
    by_people = (at for move, at in run.moves if move not in (BRIEF_WORKER, PATIENT_WORKER))
    return next(by_people, len(run.endings))


def _time_mends(send, program):
    agents = [part for part in parts_of(program.root) if isinstance(part, Agent)]
    is_bare_model = any(each.model is send.action and each.guard != "middleware" for each in agents)
    if is_bare_model and not send.attempts:
        return False
    if any(send.action in parts_of(part) for part in _never_parked(program)):
        return False
    is_locked_out = send.action.client in ("sqlite3", "SQLAlchemy") and "busy" in send.fates
    if is_locked_out and send.is_unsafe:
        return False  # An error about a lock proves no refusal.
    if send.may_have_acted or any(attempt.may_have_acted for attempt in send.attempts):
        return False
    return all(FATES[name].time_mends(is_write(send.action)) for name in send.fates)


def _never_parked(program):
    """A wake would repeat the whole of a subgraph with no checkpoints, or of an unsafe step."""
    for part in parts_of(program.root):
        if isinstance(part, Graph) and part.guard and not part.checkpoints:
            yield part
        elif isinstance(part, Function) and part.guard == "unsafe":
            yield from (each for each in part.actions if not isinstance(each, Action))


def _needless_waits(guarded):
    ending = guarded.endings[_invocations_with_no_person(guarded) - 1]
    if ending != "finished" and is_left_to_the_worker(guarded):
        yield "needs a person: time mends every fault, but the worker did not finish the run"


def _changed_inputs(guarded):
    """Each function that returned must have left its list as it does when nothing fails.

    LangGraph may save what an unguarded tool has done to its arguments, and resume from that.
    """
    agents = (part for part in parts_of(guarded.program.root) if isinstance(part, Agent))
    bare = [
        tool for each in agents if each.guard is None for tools in each.rounds for tool in tools
    ]
    for attempt in (each for each in guarded.attempts if each.function not in bare):
        expected = change(attempt.function, list(ITEMS))
        if attempt.items not in (None, expected):
            yield f"changed input: {attempt.function.name} gave {attempt.items}, not {expected}"
