"""A private name that moves is reported when a graph is guarded, and steps go on working."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import langchain
import langgraph.types
import pytest
from langgraph.pregel._loop import SyncPregelLoop

import recovery_engine
from recovery_engine.graph.internals import names
from recovery_engine.kinds import matched_names

GUARDS = ("node", "protect", "tool_node", "middleware", "bulk_node")
PROGRAM = """
import json
from typing import TypedDict

from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from recovery_engine import Engine
from recovery_engine.testing import FakeClock

class State(TypedDict):
    got: list

engine, faults, said = Engine(clock=FakeClock()), [ConnectionRefusedError()] * 2, {}

def fetch(item=None):
    if faults:
        raise faults.pop()
    return 42

builder = StateGraph(State).add_edge(START, "work")
work = lambda _: {"got": [engine.step(fetch)(), len(engine.map(str, [1, 2]).succeeded)]}
builder.add_node("work", work)
graph = builder.compile(InMemorySaver())
for name, arguments in {
    "tool_node": [[]], "middleware": [], "protect": [builder], "node": [fetch],
    "bulk_node": [fetch, "got", "got"],
}.items():
    try:
        getattr(engine, name)(*arguments)
    except ImportError as error:
        said[name] = str(error)
print(json.dumps([said, graph.invoke({}, {"configurable": {"thread_id": "1"}})["got"]]))
"""


def run_after_renaming(package, words, folder):
    """Run the program on a copy of the package that calls these otherwise, and works as before."""
    copy = shutil.copytree(package, folder / package.name)
    for path in copy.rglob("*.py"):
        text, count = re.subn(rf"\b({'|'.join(words)})\b", r"\1_v2", path.read_text())
        if count:
            path.write_text(text)
    env = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, "-c", PROGRAM]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    said, got = json.loads(done.stdout)
    assert got == [42, 2]
    return said, done.stderr


@pytest.mark.slow
def test_every_guard_gives_one_error_with_all_that_moved_in_langgraph(tmp_path):
    imported = ["CONFIG_KEY_REPLAY_STATE", "_interrupt_id", "msg_content_output"]
    read = ["_put_checkpoint_fut", "stack", "get_null_resume", "schedule_task", "_wrap_tool_call"]
    package = Path(langgraph.types.__file__).parent
    said, log = run_after_renaming(package, imported + read, tmp_path)
    assert sorted(said) == sorted(GUARDS)
    [message] = set(said.values())
    listed = re.search(r"libraries: (.*?)\. Installed", message)[1].split(", ")
    assert {name.rpartition(".")[2] for name in listed} == {*imported, *read}
    assert re.search(rf"langgraph {version('langgraph')} \(supported: <1[\d.]+,>=1", message)
    assert log.count(message) == 1


@pytest.mark.slow
def test_a_move_in_langchain_stops_only_the_guards_that_read_an_agent(tmp_path):
    package, edits = Path(langchain.__file__).parent, "hitl_edited_tool_calls"
    said, _ = run_after_renaming(package, ["model_node", edits], tmp_path)
    assert sorted(said) == ["middleware", "protect"]
    [message] = set(said.values())
    assert f"langchain {version('langchain')} (supported: " in message
    assert "create_agent.model_node" in message
    review = (package / "agents/middleware/human_in_the_loop.py").read_text()
    assert (edits in message) == (edits in review)


def test_a_module_or_class_that_is_gone_and_a_parameter_that_shifted(monkeypatch):
    monkeypatch.setitem(sys.modules, "langgraph._internal._scratchpad", None)
    monkeypatch.delattr("langgraph.pregel._algo.LazyAtomicCounter")
    monkeypatch.setattr("langgraph.pregel._algo.local_read", lambda channels, scratchpad: None)
    assert names.missing(names.LANGGRAPH) == [
        "langgraph._internal._scratchpad.PregelScratchpad",
        "langgraph.pregel._algo.LazyAtomicCounter",
        "langgraph.pregel._algo.local_read.channels",
    ]


def test_what_a_tracer_wraps_is_not_taken_for_moved(monkeypatch):
    def traced(*args, **options):
        raise NotImplementedError

    monkeypatch.setattr("langgraph.pregel._runner._call", lambda *args, **options: None)
    traced.__wrapped__ = SyncPregelLoop.__init__
    monkeypatch.setattr(SyncPregelLoop, "__init__", traced)
    assert names.missing(names.LANGGRAPH) == []


def private_uses(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("lang"):
            yield from (a.name for a in node.names if "._" in f"{node.module}.{a.name}")
        elif isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            is_private = re.match("_[a-z]", node.attr) and owner not in ("self", "asyncio")
            of_a_loop = owner in ("loop", "self._loop", "each", "parent", "outermost")
            if is_private or of_a_loop or owner.endswith(("scratchpad", "SCRATCHPAD]")):
                yield node.attr


def test_the_check_covers_every_private_name_that_the_code_uses():
    package = Path(recovery_engine.__file__).parent
    paths = [*package.glob("graph/internals/*.py"), package / "agents/internals.py"]
    used = {name for path in paths for name in private_uses(path.read_text())}
    checked = set(re.findall(r"\w+", " ".join([*names.LANGGRAPH, *names.LANGGRAPH.values()])))
    ours = {"graphs", "place", "recovery_call", "recovery_resumed_by", "recovery_watch"}
    assert used - ours - checked == set(), "Add these to graph/internals/names.py."


MATCHED = [
    ("STREAMING_HANDLER_METHOD", "langgraph.pregel", "_messages.py", "def {}("),
    ("STREAMING_HANDLER_METHOD", "langchain_core", "tracers/event_stream.py", "def {}("),
    ("OPENAI_REPLY_PARSER", "langchain_openai", "chat_models/base.py", "def {}("),
    ("OPENAI_REPLY_PARSER", "langchain_groq", "chat_models.py", "def {}("),
    ("ANTHROPIC_REPLY_PARSER", "langchain_anthropic", "chat_models.py", "def {}("),
    ("MODEL_HANDLER", "langchain", "agents/factory.py", "    def {}sync("),
    ("MODEL_HANDLER", "langchain", "agents/factory.py", "    async def {}async("),
    ("RETRIES_FAILED", "langchain", "agents/middleware/tool_retry.py", "def {}("),
    ("RETRIES_FAILED", "langchain", "agents/middleware/model_retry.py", "def {}("),
    ("TOOL_FILTER", "langchain", "agents/middleware/tool_retry.py", "self.{} ="),
    ("TOOL_HANDLER", "langgraph.prebuilt", "tool_node.py", "class {}("),
    ("SUMMARIZATION_MIDDLEWARE", "deepagents", "middleware/summarization.py", "class {}("),
    ("UNKNOWN_TOOL_MESSAGE", "langgraph.prebuilt", "tool_node.py", "{}"),
]


@pytest.mark.parametrize(("constant", "package", "file", "form"), MATCHED)
def test_a_name_that_is_matched_as_text_is_in_its_library(constant, package, file, form):
    if (spec := find_spec(package)) is None:
        pytest.skip(f"{package} is not installed")
    source = (Path(spec.origin).parent / file).read_text()
    assert form.format(getattr(matched_names, constant).strip(".")) in source


def test_every_name_that_is_matched_as_text_is_checked():
    assert {row[0] for row in MATCHED} == set(filter(str.isupper, vars(matched_names)))
