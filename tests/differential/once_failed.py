"""Programs that once found a fault. They are kept as data, since a seed's program can change."""

from tests.differential.programs import Action, Agent, Function, Graph, Program

ONCE_FAILED = {
    1115: Program(
        Graph(
            "graph1",
            (
                (
                    Function(
                        "step2",
                        (
                            Agent(
                                "agent3",
                                (
                                    (
                                        Function(
                                            "step4",
                                            (
                                                Action("write5", "write", "aiohttp"),
                                                Action(
                                                    "write6",
                                                    "write",
                                                    "aiohttp",
                                                    ("cancelled", "cancelled"),
                                                ),
                                                Action("write7", "write", "aiohttp", (), 1),
                                            ),
                                            True,
                                            "unsafe",
                                        ),
                                    ),
                                ),
                                "tool_node",
                                Action("read8", "read", "aiohttp", (), 1),
                                True,
                            ),
                            Action("read9", "read", "aiohttp"),
                        ),
                        True,
                        "plain",
                    ),
                    Function(
                        "step10", (Action("read11", "read", "aiohttp", (), 1),), True, "plain"
                    ),
                    Graph(
                        "graph12",
                        (
                            (
                                Agent(
                                    "agent13",
                                    (
                                        (
                                            Function(
                                                "step14",
                                                (Action("write15", "write", "urllib"),),
                                                False,
                                                "unsafe",
                                            ),
                                            Function(
                                                "step16",
                                                (
                                                    Action("read17", "read", "httpx", (), 1),
                                                    Action(
                                                        "write18",
                                                        "write",
                                                        "httpx",
                                                        ("busy", "invalid"),
                                                        2,
                                                    ),
                                                ),
                                                False,
                                                "unsafe",
                                            ),
                                        ),
                                    ),
                                    "middleware",
                                    Action("read19", "read", "async httpx", (), 2),
                                    True,
                                ),
                            ),
                        ),
                        "protect",
                        False,
                    ),
                ),
                (Function("step20", (Action("write21", "write", "aiohttp"),), True, "inner"),),
            ),
            "node",
            True,
        ),
        True,
        ("carry on",),
    ),
    1805: Program(
        Graph(
            "graph1",
            (
                (
                    Function(
                        "step2",
                        (Action("write3", "write", "urllib", ("ok", "dropped")),),
                        False,
                        "inner",
                    ),
                    Agent(
                        "agent4",
                        (
                            (
                                Function(
                                    "step5",
                                    (
                                        Agent(
                                            "agent6",
                                            (
                                                (
                                                    Function(
                                                        "step7",
                                                        (
                                                            Action(
                                                                "write8",
                                                                "write",
                                                                "httpx",
                                                                ("forbidden",),
                                                            ),
                                                        ),
                                                        False,
                                                        "inner",
                                                    ),
                                                ),
                                            ),
                                            "tool_node",
                                            Action(
                                                "read9",
                                                "read",
                                                "requests",
                                                ("ok", "dropped", "dropped"),
                                            ),
                                            True,
                                        ),
                                    ),
                                    False,
                                    "plain",
                                ),
                            ),
                        ),
                        "middleware",
                        Action("read10", "read", "httpx", ("dropped",), 2),
                        True,
                    ),
                ),
                (
                    Graph(
                        "graph11",
                        (
                            (
                                Function(
                                    "step12",
                                    (
                                        Graph(
                                            "graph13",
                                            (
                                                (
                                                    Function(
                                                        "step14",
                                                        (
                                                            Action(
                                                                "write15",
                                                                "write",
                                                                "requests",
                                                                ("ok", "cancelled"),
                                                            ),
                                                            Action(
                                                                "read16",
                                                                "read",
                                                                "urllib",
                                                                ("busy",),
                                                                2,
                                                            ),
                                                            Action(
                                                                "write17",
                                                                "write",
                                                                "requests",
                                                                ("limited", "lost", "lost"),
                                                            ),
                                                        ),
                                                        False,
                                                        "unsafe",
                                                    ),
                                                    Function(
                                                        "step18",
                                                        (
                                                            Action("write19", "write", "httpx"),
                                                            Action(
                                                                "write20",
                                                                "write",
                                                                "httpx",
                                                                ("limited", "lost", "lost"),
                                                            ),
                                                            Action(
                                                                "write21",
                                                                "write",
                                                                "urllib",
                                                                ("busy",),
                                                            ),
                                                        ),
                                                        False,
                                                        "unsafe",
                                                    ),
                                                ),
                                            ),
                                            "node",
                                            True,
                                        ),
                                        Action("read22", "read", "httpx", ("ok", "invalid")),
                                    ),
                                    False,
                                    "plain",
                                ),
                            ),
                        ),
                        "protect",
                        True,
                    ),
                ),
            ),
            "protect",
            True,
        ),
        False,
        ("answer by ledger", "new turn"),
    ),
    2078: Program(
        Graph(
            "graph1",
            (
                (
                    Function(
                        "step2",
                        (
                            Action("write3", "write", "requests"),
                            Action("write4", "write", "httpx", (), 1),
                        ),
                        False,
                        "unsafe",
                    ),
                    Function(
                        "step5", (Action("read6", "read", "urllib", ("busy",)),), False, "plain"
                    ),
                    Function(
                        "step7",
                        (
                            Action("read8", "read", "urllib", (), 1),
                            Action("read9", "read", "httpx"),
                            Action("read10", "read", "urllib", ("limited",) * 5, 2),
                        ),
                        False,
                        "plain",
                    ),
                ),
                (
                    Function("step11", (Action("write12", "write", "urllib"),), False, "inner"),
                    Graph(
                        "graph13",
                        (
                            (
                                Function(
                                    "step14",
                                    (
                                        Action("write15", "write", "urllib", ("limited",), 2),
                                        Action("read16", "read", "urllib"),
                                    ),
                                    False,
                                    "unsafe",
                                ),
                            ),
                            (
                                Function(
                                    "step17",
                                    (
                                        Action("read18", "read", "httpx"),
                                        Action("read19", "read", "urllib", ("ok", "busy")),
                                    ),
                                    False,
                                    "plain",
                                ),
                            ),
                        ),
                        "protect",
                        True,
                    ),
                    Graph(
                        "graph20",
                        (
                            (
                                Function(
                                    "step21",
                                    (
                                        Graph(
                                            "graph22",
                                            (
                                                (
                                                    Function(
                                                        "step23",
                                                        (
                                                            Action(
                                                                "write24",
                                                                "write",
                                                                "urllib",
                                                                ("lost",) * 10,
                                                            ),
                                                        ),
                                                        False,
                                                        "unsafe",
                                                    ),
                                                    Function(
                                                        "step25",
                                                        (
                                                            Action(
                                                                "write26", "write", "httpx", (), 2
                                                            ),
                                                        ),
                                                        False,
                                                        "unsafe",
                                                    ),
                                                ),
                                                (
                                                    Function(
                                                        "step27",
                                                        (
                                                            Action(
                                                                "write28",
                                                                "write",
                                                                "urllib",
                                                                ("lost", "redirected"),
                                                                1,
                                                            ),
                                                        ),
                                                        False,
                                                        "unsafe",
                                                    ),
                                                ),
                                            ),
                                            "node",
                                            True,
                                        ),
                                    ),
                                    False,
                                    "plain",
                                ),
                            ),
                        ),
                        "node",
                        False,
                    ),
                ),
            ),
            "node",
            True,
        ),
        False,
        ("answer by ledger",),
    ),
    2588: Program(
        Graph(
            "graph1",
            (
                (
                    Agent(
                        "agent2",
                        (
                            (
                                Function(
                                    "step3",
                                    (
                                        Agent(
                                            "agent4",
                                            (
                                                (
                                                    Function(
                                                        "step5",
                                                        (Action("read6", "read", "urllib"),),
                                                        False,
                                                        "plain",
                                                    ),
                                                    Function(
                                                        "step7",
                                                        (
                                                            Action(
                                                                "read8",
                                                                "read",
                                                                "urllib",
                                                                ("dropped",),
                                                            ),
                                                            Action("read9", "read", "urllib"),
                                                            Action("write10", "write", "httpx"),
                                                        ),
                                                        False,
                                                        "unsafe",
                                                    ),
                                                ),
                                            ),
                                            "middleware",
                                            Action("read11", "read", "httpx"),
                                            False,
                                        ),
                                        Action("read12", "read", "httpx"),
                                    ),
                                    False,
                                    "plain",
                                ),
                            ),
                            (
                                Function(
                                    "step13", (Action("read14", "read", "httpx"),), False, "plain"
                                ),
                            ),
                        ),
                        "middleware",
                        Action("read15", "read", "requests"),
                        True,
                    ),
                    Function(
                        "step16",
                        (
                            Action("write17", "write", "httpx"),
                            Action("read18", "read", "httpx"),
                            Action("write19", "write", "httpx"),
                        ),
                        False,
                        "unsafe",
                    ),
                ),
            ),
            "protect",
            True,
        ),
        False,
        ("new turn", "answer by ledger"),
    ),
}
