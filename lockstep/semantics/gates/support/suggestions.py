"""Pairs that could be a `[dispatch.*]`: two `switch`es over one enum, of which one only answers.

This goes by the text alone, since it looks at every file of a tree that has no rules.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.semantics.gates.vocabulary import has_word, words
from lockstep.source.languages import is_source, language_of

_MIN_CASES = 4
"""Fewer shared cases than this are as likely a helper that names or sizes the variants."""
_CASE = re.compile(r"\bcase\s+(?:\w+(?:::|\.))*([A-Z]\w*)\s*:|\w::([A-Z]\w*)[^\n;|=]*(?:=>|\|)")
_ANSWER = re.compile(r"\b(?:return|=>)\s*(?:[Tt]rue|[Ff]alse)\b|=>\s*(?:true|false)|matches!")
_asks = has_word("support", "supports", "supported", "can", "accepts", "handles", "implements")
_runs = has_word(
    "compute", "forward", "run", "dispatch", "execute", "exec", "encode", "launch", "build", "eval"
)


class SuggestedDispatch(NamedTuple):
    name: str
    gate: str
    arms: str
    cases: int
    """How many the two share."""


class _Switch(NamedTuple):
    path: str
    function: str
    cases: frozenset[str]
    is_gate: bool


def suggested_dispatches(facts: Facts) -> list[SuggestedDispatch]:
    """For each gate, the dispatch nearby that shares most of its cases. The largest first."""
    switches = [s for path in facts.glob("**") if is_source(path) for s in _switches(facts, path)]
    found: dict[str, SuggestedDispatch] = {}
    for gate in (switch for switch in switches if switch.is_gate):
        folder = posixpath.dirname(gate.path)
        near = (s for s in switches if not s.is_gate and s.path.startswith(folder))
        arms = max(near, key=lambda s: len(s.cases & gate.cases), default=None)
        shared = len(arms.cases & gate.cases) if arms else 0
        if arms and shared >= _MIN_CASES and 2 * shared >= max(len(gate.cases), len(arms.cases)):
            name = "-".join(words(posixpath.basename(folder) or gate.function))
            name = "-".join(words(gate.function)) if name in found else name
            places = (f"{each.path}::{each.function}" for each in (gate, arms))
            found[name] = SuggestedDispatch(name, next(places), next(places), shared)
    return sorted(found.values(), key=lambda suggested: -suggested.cases)


def _switches(facts: Facts, path: str) -> Iterator[_Switch]:
    try:
        data = facts.read(path)
        text = facts.text(path) if data.count(b"case ") + data.count(b"=>") >= _MIN_CASES else ""
    except UnreadableError:
        return
    heads = list(re.finditer(language_of(path).function_line, f"\n{text}"))
    for head, following in zip(heads, [*heads[1:], None], strict=False):
        name, asks, runs = head[2], _asks(head[2]), _runs(head[2])
        body = text[head.end() : following.start() if following else None] if asks or runs else ""
        cases = frozenset(a or b for a, b in _CASE.findall(body))
        if len(cases) >= _MIN_CASES and (not asks or _ANSWER.search(body)):
            yield _Switch(path, name, cases, asks)
