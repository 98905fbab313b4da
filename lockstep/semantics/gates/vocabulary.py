"""What a call that lockstep cannot read does, going by the conventions of its name."""

import re
from collections.abc import Callable
from functools import lru_cache

from lockstep.semantics.gates import model as m

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_LOGS = {
    *("log", "logs", "logger", "logging", "tracing", "spdlog", "vlog", "dlog", "syslog"),
    *("print", "println", "eprint", "eprintln", "printf", "fprintf", "puts", "fputs", "pprint"),
    *("perror", "cout", "cerr", "clog", "stdout", "stderr", "fflush", "warnings", "nvtx"),
}
_LEVELS = {"debug", "dbg", "trace", "info", "warn", "warning", "error", "critical", "exception"}
_MATHEMATICS = {"math", "np", "numpy", "torch", "softmax", "sum", "exp", "probs", "prob", "sigmoid"}
_ABORTS = {"panic", "unreachable", "unimplemented", "todo", "abort", "exit", "terminate", "trap"}
_ABORTS |= {"fatal", "die", "throw", "fail", "raise"}
_ABORTING_OWNERS = {"std", "sys", "os", "process", "pytest", "self"}
_ABORTING_NAMES = (("exit",), ("fatal", "error"), ("assert", "never"))
_CONDITIONAL = {
    *("if", "unless", "on", "or", "no", "check", "assert", "expect", "is", "should", "set"),
}
_DRIVERS = {"hip", "nccl", "nvrtc", "error", "status"}
_LOOKUPS = {"kernel", "function", "func", "symbol", "lookup", "find", "get", "load", "resolve"}
_LOOKUPS |= {"dlsym", "handle", "compile"}
_QUERIES = {"is", "has", "supports", "exists", "enabled", "available", "hasattr", "attribute"}
_QUERIES |= {"attributes", "occupancy", "def", "register", "format", "range", "span", "record"}
_LAUNCHES = {
    *("launch", "launcher", "run", "dispatch", "enqueue", "invoke", "call", "exec", "wrapper"),
}


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def has_word(*wanted: str) -> Callable[[str], bool]:
    """A test of a name."""
    any_of = frozenset(wanted)
    return lambda name: not any_of.isdisjoint(words(name))


says_launch = has_word(*_LAUNCHES - {"run", "dispatch"})
sounds_like_guard = has_word(
    "require", "ensure", "need", "validate", "check", "guard", "refuse", "reject", "assert"
)
sounds_like_setup = has_word(
    "make", "create", "build", "generate", "gen", "prepare", "get", "ref", "reference"
)
reads_into = has_word(
    "get", "read", "query", "parse", "load", "detect", "probe", "init", "fill", "update"
)


def is_log(name: str) -> bool:
    found, last = set(words(name)), words(m.last_part(name))
    if found & _MATHEMATICS or is_abort(name):
        return False
    is_level = bool(last) and last[0] in _LEVELS and last[1:] in ((), ("once",), ("span",))
    return bool(found & _LOGS) or is_level or (name.isupper() and bool(_LEVELS & {*last[-1:]}))


def only_logs(node: m.Node) -> bool:
    """Whether it is a logging call, or writes to a stream that is a log."""
    while isinstance(node, m.Op) and node.operator == "<<":
        node = node.operands[0]
    if isinstance(node, m.HostCall):
        name, callee = m.called(node), node.callee
        goes_on = name.startswith(".") and isinstance(callee, m.Field) and only_logs(callee.owner)
        return goes_on or (is_log(name) and not is_fatal_log(node))
    return isinstance(node, m.Name) and is_log(node.path)


def is_fatal_log(call: m.HostCall) -> bool:
    return m.called(call) == "LOG" and any(a.at.code == "FATAL" for a in call.arguments)


def is_abort(name: str) -> bool:
    last, found = m.last_part(name), words(m.last_part(name))
    if found in _ABORTING_NAMES and "." not in name:
        return True
    if not found or _CONDITIONAL & set(found):
        return False
    if last.isupper():
        is_error = found[-1] == "error" and found[0] in ("at", "torch", "c")
        return is_error or bool(_ABORTS & set(found))
    if "." in name and name.partition(".")[0] not in _ABORTING_OWNERS:
        return False
    return found[-1] in _ABORTS - {"exit", "raise"} or found in _ABORTING_NAMES


def gives_up(node: m.Node) -> bool:
    """Whether it raises or aborts."""
    return node.kind == "raise" if isinstance(node, m.Exit) else is_abort(m.called(node))


def checked_relation(name: str) -> str | None:
    """For a call that stops the program unless its arguments agree: `true`, `==` or `!=`."""
    last, found = m.last_part(name), words(m.last_part(name))
    relation = {"eq": "==", "ne": "!="}.get(found[-1], "true") if found else "true"
    subject = found[:-1] if relation != "true" else found
    if subject in (("assert",), ("static", "assert")):
        return relation
    is_check = last.isupper() and bool(subject) and subject[-1] in ("assert", "check", "enforce")
    return relation if is_check and not checks_status(last) else None


def checks_status(name: str) -> bool:
    """`CUDA_CHECK` and its kind take an error code, not a condition."""
    is_driver = any(word in _DRIVERS or word.startswith("cu") for word in words(name))
    return is_driver and "check" in words(name)


def is_bookkeeping(name: str) -> bool:
    """Waiting for the device, or asking it for errors, computes nothing."""
    found = set(words(m.last_part(name)))
    asks_for_errors = found >= {"last", "error"}
    return asks_for_errors or bool(found & {"synchronize", "sync", "flush", "check", "assert"})


def looks_up(name: str) -> bool:
    """Whether a call that is given a kernel's name fetches the kernel, and does not run it."""
    found = set(words(m.last_part(name)))
    return bool(found & _LOOKUPS) and not found & _LAUNCHES


def only_asks(name: str) -> bool:
    found = set(words(m.last_part(name)))
    return bool(found & _QUERIES) and not found & _LAUNCHES


def is_error_code(name: str) -> bool:
    found = words(name)
    refusals = {"error", "err", "unsupported", "invalid", "fail", "failed", "failure", "not", "bad"}
    refusals |= {"unimplemented"}
    return bool(refusals & set(found)) and not {"success", "ok", "no", "none"} & set(found)


def is_distinctive(name: str) -> bool:
    """Whether a call that cannot be resolved is likely to mean the function of this name."""
    return len(words(name)) > 1


def starts_work(name: str) -> bool:
    return bool(set(words(m.last_part(name))) & _LAUNCHES)
