"""Rules that pair a kind of complaint with the kind of thing that it is about.

"Unknown" says little, but an unknown driver is a matter of set-up and an unknown argument is a
wrong call. Neither half decides alone. `phrases` has the notation.
"""

from recovery_engine.diagnosis.rules.weight import Table, Weight


def _any(words: str) -> str:
    return "(" + "|".join(word.strip() for word in words.split(",")) + ")"


# What a fault is about.
_CREDENTIAL = _any(
    r"""credential, password, passphrase, secret, oauth, auth, authentication, jwt, cookie, login,
    (api|access|private|public|ssh|license|signing|encryption|app|rsa) key, client id, username,
    keyring, key (you|that you|that was) \w+,
    (?<!next )(?<!page )(?<!max )token(?!s| (count|limit|id|at)\b), active account, scope"""
)
_SET_UP = _any(
    r"""config, configuration, setting, env, environment, profile, provider, plugin, driver,
    runtime, binary, executable, interpreter, compiler, linker, toolchain, sdk, daemon, dependency,
    dependencies, package, module, library, libraries, extension, version, platform, port,
    architecture, gpu, cuda, device, display, browser, region, proxy, dsn, connection string,
    (base|api|server|database|endpoint|redirect|callback) (url|uri), (project|tenant|app) id,
    lockfile, kubeconfig, checkpointer, directory, folder, migration, locale, tty, terminal, venv,
    virtualenv, docker, model (name|id|identifier|file|path), deployment, adapter, dialect,
    tokenizer, font, scheme, cli, script, chat template, integration, connector, llm, embedder"""
)
_ARGUMENT = _any(
    r"""argument, arg, kwarg, parameter, param, field, property, properties, attribute, value,
    type, input, column, dimension, shape, format, selector, string, option, flag, operator,
    keyword, identifier, expression, syntax, character, variable, function, method, tool, action,
    element, node, label, role, length, payload, filter, literal, symbol, docstring, key, ref,
    query, prompt, pattern, operation, tag, revision, date, range, encoding, json, sql, regex"""
)
_RECORD = _any(
    r"""account, user, channel, page, video, repo, repository, resource, document, record, item,
    customer, order, issue, ticket, entity, object, transcript, subtitle, article, organization,
    team, member, bucket, subscription, branch, listing, sheet,
    spreadsheet, conversation, thread, chat, job, endpoint, model, artifact, dataset"""
)
_LINK = _any(
    r"""connection, socket, stream(?! reader), server, service, network, upstream, backend,
    host, peer,
    gateway, cluster, broker, replica, transport, tunnel, handshake, websocket, g?rpc, tcp"""
)

# What is wrong with it, said before the thing and after it.
_LACKS = _any(
    r"""no, missing, without( an?| any)?, not have( an?| any)?, lacks, non ?existe?nt, requires,
    need(s|ed), cannot (find|locate|detect|determine|discover|infer|resolve|select)"""
)
_ABSENT = _any(
    r"""missing, not (found|present|available|provided|specified|supplied|given|defined|detected),
    not exists?, absent, unavailable, undefined, unset, (is|are|was) empty, required, needed"""
)
_BAD = _any(
    r"""invalid, bad, unkn?own, unsupported, illegal, incorrect, wrong, malformed, unrecogni[sz]ed,
    incompatible, not an? (valid|supported|known), corrupt(ed)?, outdated, conflicting"""
)
_IS_BAD = _any(
    r"""invalid, unknown, unsupported, illegal, incorrect, wrong, malformed, incompatible,
    not (valid|supported|recogni[sz]ed|compatible|match|accepted|trusted), mismatch(ed)?,
    corrupt(ed)?, outdated, out of date, too old,
    (?<!use was )rejected(?! (the|your|this|by (the )?user)\b)"""
)
_WILL_NOT_START = _any(
    """cannot (load|initiali[sz]e|launch|start|import|activate),
    (error|failed) (while )?(loading|initiali[sz]ing|launching|starting|importing)"""
)
_OFF = _any(
    r"""disabled, inactive, not (been )?(enabled|active|running|started|loaded|initiali[sz]ed),
    cannot (start|load|launch|initiali[sz]e|be (loaded|started|initiali[sz]ed))"""
)
_WITHDRAWN = _any(
    r"""disabled, inactive, deactivated, archived, deleted, removed, restricted, blocked, locked,
    private, protected, expired, revoked, not (accessible|eligible|public)"""
)
_BROKEN = _any(
    r"""closed, dropped, lost, terminated, interrupted, aborted, broken, reset, stalled, hung,
    crashed, died, down, unavailable, unreachable, unhealthy, unresponsive, degraded, unstable,
    not (available|reachable|responding|healthy|established), went away, failed, failure"""
)

FEW_WORDS = r"((?!(in|on|for|from|to|of|at|with|while) )[\w.@/]{1,40} ){0,3}"
# "RuntimeError" and "ValueError" are not about a runtime or a value.
_THEN = r"(e?s)?:? (?!returned|error|exception)(\S{1,80}(?<!:) ){0,3}"


def _pairs(thing: str, before: tuple[str, ...], after: tuple[str, ...]) -> str:
    """Return phrases for `thing` with one of the complaints a few words before it, or after it."""
    leading = [rf"({'|'.join(before)}) {FEW_WORDS}{thing}(e?s)?\b"] if before else []
    return "\n".join([*leading, rf"{thing}{_THEN}({'|'.join(after)})\b(?! exception)"])


FAMILIES: Table = {
    ("AUTHENTICATION_FAILED", Weight.VAGUE): _pairs(
        _CREDENTIAL, (_LACKS, _BAD, _WILL_NOT_START), (_ABSENT, _IS_BAD, "failed|failure")
    ),
    ("MISCONFIGURED", Weight.VAGUE): _pairs(
        _SET_UP, (_LACKS, _BAD, _WILL_NOT_START), (_ABSENT, _IS_BAD, _OFF)
    ),
    ("CONNECTION_FAILED", Weight.VAGUE): _pairs(_LINK, (), (_BROKEN,)),
    ("VALIDATION_FAILED", Weight.VAGUE): _pairs(
        _ARGUMENT, (_LACKS, _BAD, "unexpected|duplicated?|undefined|empty"), (_ABSENT, _IS_BAD)
    ),
    ("NOT_FOUND", Weight.VAGUE): _pairs(
        _RECORD,
        (r"unknown|cannot find|non ?existe?nt|no(?= \w+ (with|named|found|exist|matching))",),
        ("not (found|available)",),
    ),
    ("FORBIDDEN", Weight.VAGUE): _pairs(_RECORD, ("private|restricted|archived",), (_WITHDRAWN,)),
}
