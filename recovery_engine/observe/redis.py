"""Observe the commands of redis-py."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from recovery_engine.core.effects import watching
from recovery_engine.core.signals import is_a
from recovery_engine.diagnosis.writes import Risk
from recovery_engine.observe.reporting import proves_a_refusal, remote_call
from recovery_engine.observe.wrapping import Observing, Wrappers, around

_TAKES_A_KEY = "DEL after a read"
_KEYS_READ = "Redis keys read"
# These take or claim something, and give nothing if there was nothing to take.
_TAKES = frozenset(
    {"LPOP", "RPOP", "BLPOP", "BRPOP", "LMPOP", "BLMPOP", "LMOVE", "BLMOVE", "RPOPLPUSH", "SPOP"}
    | {"BRPOPLPUSH", "ZPOPMIN", "ZPOPMAX", "BZPOPMIN", "BZPOPMAX", "ZMPOP", "BZMPOP", "GETDEL"}
    | {"HGETDEL", "XREADGROUP", "XCLAIM", "SETNX", "MSETNX", "HSETNX", "LREM", "SMOVE"}
    # The reply to these tells who came first, or what they remove has been read just before.
    | {"SADD", "ZADDNX", "PFADD", "BF.ADD", "CF.ADDNX", "COPY", "MOVE", "DELEX", _TAKES_A_KEY}
    | {"HDEL", "SREM", "ZREM", "ZREMRANGEBYRANK", "ZREMRANGEBYSCORE", "ZREMRANGEBYLEX", "XDEL"}
    | {"XTRIM", "JSON.DEL", "JSON.FORGET", "JSON.CLEAR", "CF.DEL", "TS.DEL"}
)
_SCRIPTS = frozenset({"EVAL", "EVALSHA", "FCALL"})
_ADDS = frozenset(
    {"APPEND", "LPUSH", "RPUSH", "LPUSHX", "RPUSHX", "LINSERT", "XADD", "XAUTOCLAIM", "PUBLISH"}
    | {"SPUBLISH", "GETSET", "RENAME", "RENAMENX", "BITFIELD", "TS.ADD", "TS.MADD", "CF.ADD"}
    | {"JSON.ARRAPPEND", "JSON.ARRINSERT", "JSON.ARRPOP", "JSON.STRAPPEND", "JSON.TOGGLE"}
    | {"JSON.NUMMULTBY", "TOPK.ADD", "TDIGEST.ADD", "LTRIM", "JSON.ARRTRIM", "SETBIT", "BITOP"}
    | {"BF.MADD", "BF.INSERT", "CF.INSERT", "CF.INSERTNX", "XDELEX", "XACKDEL", "ZUNIONSTORE"}
    | {"ZINTERSTORE", "RESTORE", "SWAPDB", "FLUSHDB", "FLUSHALL"}
)
_SETS = frozenset(
    {"SET", "SETEX", "PSETEX", "MSET", "HSET", "HMSET", "ZADD", "LSET", "JSON.SET", "XACK"}
    | {"DEL", "UNLINK"}
)


def _name(command: Sequence[Any]) -> str:
    """Return the command's name, or that of the one it acts like, such as SETNX for SET NX."""
    words = [w.decode(errors="replace") if isinstance(w, bytes) else w for w in command[:8]]
    name, *rest = (word.upper() if isinstance(word, str) else "" for word in words)
    if name == "SET" and "GET" in rest[2:]:
        return "GETSET"
    if name in ("SET", "JSON.SET") and {"NX", "IFEQ", "IFNE", "IFDEQ", "IFDNE"} & {*rest[2:]}:
        return "SETNX"
    if name == "ZADD" and {"INCR", "NX", "CH"} & {*rest[1:]}:
        return "ZINCRBY" if "INCR" in rest[1:] else "ZADDNX"
    for call in watching():
        # A retry would find nothing where this attempt has read its work.
        read = call.notes.setdefault(_KEYS_READ, set())
        if name in ("DEL", "UNLINK") and not read.isdisjoint(map(_key, command[1:])):
            return _TAKES_A_KEY
        read.update(map(_key, command[1:2]) if _risk(name) is Risk.NONE else ())
    return name


def _key(key: Any) -> int:
    return hash(key.decode(errors="replace") if isinstance(key, bytes) else str(key))


def _risk(name: str) -> Risk:
    if name in _TAKES or name in _SCRIPTS or name in _ADDS or "INCR" in name or "DECR" in name:
        return Risk.WRITE
    return Risk.REPEATABLE if name in _SETS else Risk.NONE


def _did_nothing(name: str, result: Any) -> bool:
    return _risk(name) is Risk.NONE or (name in _TAKES and result in (None, 0, [], {}))


def _command(client: Any, *command: Any, **options: Any) -> Observing:
    name = _name(command)

    def is_refusal(error: BaseException) -> bool:
        # A script keeps what it wrote before its error.
        answered = is_a(error, "NoScriptError" if name in _SCRIPTS else "ResponseError")
        return answered or proves_a_refusal(error)

    did_nothing = partial(_did_nothing, name)
    return remote_call(f"Redis {name}", _risk(name), is_refusal=is_refusal, did_nothing=did_nothing)


def _pipeline(pipeline: Any, *args: Any, **kwargs: Any) -> Observing:
    def is_refusal(error: BaseException) -> bool:
        # redis-py raises a WatchError for a lost connection too, which is then its context.
        lost_the_race = is_a(error, "WatchError") and error.__context__ is None
        return lost_the_race or (not is_a(error, "ResponseError") and proves_a_refusal(error))

    def did_nothing(results: Any) -> bool:
        return len(results) == len(names) and all(map(_did_nothing, names, results))

    stack = getattr(pipeline, "_execution_strategy", None)
    queued = stack._command_queue if stack is not None else pipeline.command_stack
    names = [_name(getattr(each, "args", None) or each[0]) for each in queued]
    risk = max(map(_risk, names), default=Risk.NONE)
    what = ", ".join(name for name in dict.fromkeys(names) if _risk(name) is risk)
    return remote_call(f"Redis {what}", risk, is_refusal=is_refusal, did_nothing=did_nothing)


_CLIENT = {
    "Redis.execute_command": around(_command),
    "Pipeline.immediate_execute_command": around(_command),
    "Pipeline.execute": around(_pipeline),
}
_CLUSTER = {
    "RedisCluster.execute_command": around(_command),
    "ClusterPipeline.execute": around(_pipeline),
}

WRAPPERS: Wrappers = {
    **dict.fromkeys(("redis.client", "redis.asyncio.client"), _CLIENT),
    **dict.fromkeys(("redis.cluster", "redis.asyncio.cluster"), _CLUSTER),
}
