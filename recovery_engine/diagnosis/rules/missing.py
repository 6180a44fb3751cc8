"""Rules for "not found", which takes its meaning from what is missing.

A tool or a column that is not there was named wrongly in the call. A program or a file is missing
from the set-up. A remote record stays missing, whatever we do. `phrases` has the notation.
"""

from recovery_engine.diagnosis.rules.families import FEW_WORDS
from recovery_engine.diagnosis.rules.weight import Table, Weight

BROWSER = (
    r"(browser|chrome|chromium|firefox|webkit|msedge|(web|chrome|gecko|edge) ?driver)"
    r"(?! (session|context|tab|page|window|instance|action|tool))"
)
# The thing's name, which may be split into many words but stays within its clause.
_NAME = r"(e?s)?:? ((?!(failed|because|but|and|error)\b)\S{1,200}(?<![:.]) ){0,9}"
_NOT_THERE = "(not found|cannot be (found|located)|do(es)? not exist)"
_NOT_A_PROGRAM = r"(?!.{0,80}\b(in|on) (\w+ )?\$?path\b)"
_TOOL = "(?<!build )(?<!command line )(?<!cli )tool"
_A_PROGRAM = "(build|command line|cli) tool"
_CALLED = "(named |(call )?with name )?"
_FILE_NAME = r"dockerfile|makefile|\w+\.(json|toml|ya?ml|txt|env)"


def _absent(*things: str) -> str:
    """Return the phrases which say that one of `things` is not there."""
    thing = f"({'|'.join(things)})"
    return rf"""
        {thing}{_NAME}{_NOT_THERE}
        (cannot (find|locate)|no such|non ?existent) {FEW_WORDS}{thing}(e?s)?\b"""


IN_THE_CALL: Table = {
    # `words.without_names` has put "@" for a name such as `read_file`.
    ("METHOD_NOT_ALLOWED", Weight.REASON): rf"""
        {_TOOL} {_CALLED}(@,? )?(is |was |that |which )?{_NOT_THERE}{_NOT_A_PROGRAM}
        call(ed|ing|s)? (to )?(an? )?function (@,? )?(that|which) {_NOT_THERE}
        (unknown|unavailable|no such|non ?existent) tool\b(?! (call|use|choice|type))
        cannot find (the |an? )?tool (@|named){_NOT_A_PROGRAM}
        no tool (\w+ ){{0,2}}(named|for tool)
        tool ~ not (in|among|part of) (the )?(\w+ )?(request\.)?tools
        not (found|exist)\b.{{0,40}}(available (tool|action|function)s|tools dict)""",
    ("METHOD_NOT_ALLOWED", Weight.PHRASE): rf"""
        ({_TOOL}|function|action) @ (is |was )?(not found|does not exist){_NOT_A_PROGRAM}
        tool @ (is |was )?not (registered|available)(?!.{{0,40}}(now|moment|later|temporar))
        (unknown|no such) (method|command|function); method not found""",
    ("VALIDATION_FAILED", Weight.PHRASE): rf"""
        (old ?(str|string|text)|(string|text) to replace|search (block|string|text))\b ~ (not|no)\b
        (cannot find|occurrences) ~ (old ?(str|string|text)|substring|(string|text) to replace)
        (string|text|pattern|substring) (\S+ )?(was )?not found in (the )?file
        (agent|node|step) ~ {_NOT_THERE} (in|among) ~ (tree|graph|children|agents|workflow)""",
    ("INVALID_QUERY", Weight.PHRASE): _absent("column"),
    ("ELEMENT_NOT_FOUND", Weight.PHRASE): _absent("element", "selector", "locator"),
}

IN_THE_SET_UP: Table = {
    ("MISSING_COMMAND", Weight.PHRASE): rf"""{_absent("executable", "binary", _A_PROGRAM, BROWSER)}
        command not found; not recognized as (an internal|the name|a name); sh: \S+ not found
        \d: (\S+ ){{0,4}}\S+: not found; (not found|needs to be|installed and( available)?) in path
        (not in|not on|on) (your |the |system )?\$?path\b; playwright install
        cannot obtain ~ driver; no (executable|binary) (was )?found
        (python\d?|node|java|git|npm|docker|ffmpeg|uv|uvx|npx) (was |is )?not found""",
    ("MISSING_MODULE", Weight.PHRASE): rf"""{_absent("module", "plugin")}
        no module named; cannot (find|resolve|locate) (module|package); cannot import; not installed
        (please|must be) install; (install|installing) (it|them|with|via|using)\b
        (pip|npm|yarn|pnpm|brew|apt|apt get|conda) install \w; cannot load ~ (plugin|driver|librar)
        cannot open shared object; dll load failed; library not loaded; undefined symbol
        no matching distribution; cannot find a version that; \.h: no such file; class not found
        (missing|lacks) (\w+ )?(dependenc|librar|package); extension ~ not available
        no installation candidate; no class def found; resource \S+ not found\W+please use""",
    ("MISSING_PATH", Weight.PHRASE): rf"""{_absent("file|directory|folder|path|dir", _FILE_NAME)}
        not a git repository; not a (valid )?directory; not found at @; file ~ cannot be opened
        cannot open (\S+ ){{0,3}}(file|directory|folder); outside (of )?(the )?allowed director
        no (files?|director(y|ies)) (were )?found""",
    ("MISSING_SCHEMA", Weight.PHRASE): rf"""{_absent("table|collection|index|database")}
        (unknown|no) database; (unapplied|pending|run) migrations; database is not up to date
        invalid object name; (type|extension|sequence) \S+ does not exist
        no (matching |suitable )?(index|table|collection) (was )?found; in the schema cache""",
}

AT_THE_SERVICE: Table = {
    ("NOT_FOUND", Weight.REASON): r"""
        (not found|not exist) (in|on) (\w+ )?(google drive|dropbox|share ?point|one ?drive|s3)\b""",
    ("MODEL_NOT_FOUND", Weight.PHRASE): _absent("model"),
    ("NOT_FOUND", Weight.PHRASE): _absent(
        "repository|page|user|account|task|bucket|video|channel|resource|item|entity|manifest",
        "chat|customer|contact|member|message|thread|ticket|container|image",
    ),
}
