"""Rules for the package's source that no linter checks."""

import ast
from collections import defaultdict
from pathlib import Path

import recovery_engine

PACKAGE = Path(recovery_engine.__file__).parent


def test_no_class_name_is_used_twice():
    places = defaultdict(list)
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(f"{path.relative_to(PACKAGE)}:{node.lineno}")
    assert {name: found for name, found in places.items() if len(found) > 1} == {}
