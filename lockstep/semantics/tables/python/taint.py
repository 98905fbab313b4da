"""Forget whatever code that is not followed could have changed."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.entries import by_key, entries_of, weaken
from lockstep.semantics.tables.python.iteration import Stream, View
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import Instance, Object
from lockstep.semantics.tables.python.values import Env, Maybe, Partial, Unknown
from lockstep.source import lexer
from lockstep.source.languages import PYTHON

MUTATORS = frozenset(
    {"append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "update", "add"}
    | {"setdefault", "popitem", "discard", "intersection_update"}
    | {"difference_update", "symmetric_difference_update"}
)
_SETTERS = frozenset({"setattr", "__setattr__", "delattr"})
_STORE = r"[ \t]{0,99}+(?:[-+*/%&|^]|//|\*\*|<<|>>)?=(?!=)"
_INDEX = r"\[(?:[^][\n]++|\[(?:[^][\n]++|\[[^][\n]*+\])*+\])*+\]"
_PATH = rf"(?:{_INDEX}|\.\w++){{1,8}}"
_CHANGED = re.compile(
    rf"\b(\w++)(?=(?:{_PATH})?\.(?:{'|'.join(sorted(MUTATORS))})\(|{_PATH}{_STORE}|[ \t]*[+|]=)"
    r"|\bdel (\w+)"
)
# The group keeps what a loop goes through, as its body may change the items.
_READ = re.compile(
    r"(\bfor\b[^\n]{0,200}?\bin \w+)|\bin \w+\b(?![.\[(])|\b(?:len|sorted|set|frozenset)\(\w+\)"
)
_TARGETS = re.compile(
    rf"^[^\n=]*?(?={_STORE})(?:{_STORE}[^\n=]*(?={_STORE}))*|\bfor\b[^\n]{{0,999}}?\bin\b|\b\w+ *:="
    r"|\b(?:as|def|class) +\w+|\b(?:del|case)\b[^\n]*|\bimport\b(?: *\([^)]*|[^\n]*)",
    re.M,
)
_VARIABLE = re.compile(r"(?<![.\w])[^\W\d]\w*+(?![.\[])")
_DECLARED = re.compile(r"\b(?:global|nonlocal)\b([^\n;]*)")


class Mentions(NamedTuple):
    used: tuple[str, ...]
    """Every name, but for those that are plainly only read."""
    changed: frozenset[str]
    declared: tuple[str, ...]


@lru_cache(maxsize=256)
def mentions(text: str) -> Mentions:
    code = lexer.layers(text, PYTHON).masked_text
    return Mentions(
        tuple(dict.fromkeys(lexer.names_in(_READ.sub(r" \1", code)))),
        frozenset(first or second for first, second in _CHANGED.findall(code)),
        tuple(lexer.names_in(" ".join(_DECLARED.findall(code)))),
    )


def forget_statement(m: Machine, text: str, scope: Env, cause: Unknown) -> None:
    """A statement was not followed, or not to its end."""
    found = mentions(text)
    reached = list(_mentioned(m, found, scope, cause, follow=True))
    escape(m, cause, *reached)
    code = re.sub(r"[;]|:(?= )", "\n", lexer.layers(text, PYTHON).masked_text)
    assigned = _VARIABLE.findall(" ".join(_TARGETS.findall(code)))
    # Annotations and slices hide targets from the search above.
    assigned += re.findall(r"^[ \t]*(\w+) *:[^\n]*=", text, re.M)
    if re.search(r"\bimport +\*|\b(?:globals|locals|vars|exec)\(", code):
        escape(m, cause, scope)
    if re.search(r"\bimport\b|import_module", code):
        m.registries.note_unseen_import(scope.module, cause)
    for name in assigned:
        m.bind(scope, name, cause.derive(*reached))


def escape(m: Machine, cause: Unknown, *values: Any) -> None:
    """Code that is not followed has these values, and may do anything to them."""
    pending, seen = list(values), dict[int, Any]()
    deadline, m.deadline = m.deadline, 2**62  # Stopping halfway would leave wrong values.
    try:
        while pending:
            value = pending.pop()
            m.steps += 1
            if type(value) not in v.SCALARS and id(value) not in seen:
                seen[id(value)] = value
                pending += _inside(m, value, cause)
                spoil(m, value, cause)
    finally:
        m.deadline = deadline


def spoil(m: Machine, value: Any, cause: Unknown) -> None:
    now = m.heap.current(value)
    if type(value) is set:
        m.heap.doubt(value, cause.derive(now))
    elif type(value) in (list, dict):
        m.steps += len(value)
        entries = entries_of(now)
        if type(value) is dict:
            entries = [(key, cause.derive(held)) for key, (held, _) in by_key(entries)[0].items()]
        entries = [weaken(entry, cause) for entry in entries]
        kept = [entry for entry in entries if entry.items]
        m.heap.doubt(value, Partial(type(value), [*kept, Maybe(cause)], getattr(now, "holds", ())))
    elif isinstance(value, Stream):
        value.spoilt = cause
    elif isinstance(value, Env):
        value.module.is_open = True
        forget_attributes(m, value.module, value.module.names, cause)
    elif type(value) is Instance and not (value.cls.members or value.cls.options.get("frozen")):
        forget_attributes(m, value, value.names, cause)
        value.rest = cause.derive()


def forget_attributes(m: Machine, holder: Any, names: Iterable[str], cause: Unknown) -> list[Any]:
    """Gives the values that the variables had."""
    earlier = {name: holder.names[name] for name in names if name in holder.names}
    for name, held in earlier.items():
        m.heap.bind(holder.names, name, cause.derive(held), holder.names.places.get(name))
    return list(earlier.values())


def _inside(m: Machine, value: Any, cause: Unknown) -> Iterable[Any]:
    if isinstance(value, Unknown):
        return [*value.holds, value.owner, *getattr(value, "entries", ())]
    if isinstance(value, Object):
        return [*value.names.values(), value.cls]
    if isinstance(value, Env):
        return [held for scope in value.chain() for held in scope.names.values()]
    if isinstance(value, v.Class):
        return [*value.names.values(), *value.ancestors]
    if isinstance(value, (*v.MUTABLE, tuple, frozenset)):
        return [m.heap.current(value), *(value.values() if isinstance(value, dict) else value)]
    if isinstance(value, v.Def):
        found = mentions(value.scope.source.text_of(value.node))
        return [*value.defaults.values(), *_mentioned(m, found, value.scope, cause)]
    if isinstance(value, v.Bound):
        return [value.function, *value.arguments.everything()]
    if isinstance(value, v.Wrapped):
        return [value.function]
    if isinstance(value, v.Lazy):
        return [value.module.names.get(value.attribute)]
    return value.holds if isinstance(value, v.Native | Stream | View) else ()


def _mentioned(
    m: Machine, found: Mentions, scope: Env, cause: Unknown, follow: bool = False
) -> Iterator[Any]:
    """The values that code names. Imports are followed only if that is likely to matter."""
    for name in found.declared:
        holder = next((s.names for s in scope.chain() if name in s.names), scope.module.names)
        yield holder.get(name)
        m.heap.bind(holder, name, cause.derive(holder.get(name)))
    for name in found.used:
        value = next((s.names[name] for s in scope.chain() if name in s.names), None)
        if isinstance(value, v.Lazy) and (follow or name in found.changed):
            value = m.modules.follow(value)
        if isinstance(value, v.PyModule):
            if name in found.changed:
                m.modules.load(value)
            yield from (value.names.get(inner) for inner in found.used)
        is_set = name in found.changed or not _SETTERS.isdisjoint(found.used)
        if is_set and isinstance(value, v.PyModule | v.Class | Instance):
            inner = found.used if name in found.changed else tuple(value.names)
            yield from forget_attributes(m, value, inner, cause)
        yield value
