"""A caller orders a served agent's undo."""

import pytest

from recovery_engine import Stopped
from recovery_engine.a2a import RemoteAgent
from tests.a2a.wire import chat, says
from tests.kit import Script, asked, denied, on_thread, reply, sqlite_saver


@pytest.mark.parametrize("undo_asks", [False, True])
def test_through_a_relayed_question(engine, make_engine, tmp_path, serve, undo_asks):
    cancel = Script(*[denied()] * undo_asks, None)
    book = engine.node(Script(says("booked")), undo=lambda state, update: cancel())
    url = serve(
        chat(book, engine.node(Script(denied())), checkpointer=sqlite_saver()), trust_callers=True
    )
    caller = make_engine(ledger=tmp_path / "caller.db")
    graph = chat(RemoteAgent(url).as_node(caller), checkpointer=sqlite_saver())
    output, answer = graph.invoke({"messages": ["go"]}, on_thread()), "undo"
    assert "U) Undo what is finished, and stop" in asked(output)["report"]
    if undo_asks:
        output, answer = graph.invoke(reply(output, "undo"), on_thread()), "retry"
    with pytest.raises(Stopped):
        graph.invoke(reply(output, answer), on_thread())
    assert cancel.calls == 1 + undo_asks
    assert engine.ledger.incidents(step="step1")[0].result == "undone"
