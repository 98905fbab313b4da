"""What a `lockstep:` comment says."""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from lockstep.core.config.model import RuleName
from lockstep.core.errors import did_you_mean

_VERBS = ("only", "todo", "ignore", "begin", "end")
_FORMS = "`only TARGET -- reason`, `todo TARGET -- reason` or `ignore[RULE] -- reason`"

# It starts a line of the comment, or follows another tool's pragma: kernels do run "in lockstep:".
_START = re.compile(r"(?:^[ \t*!]*+|(?:\#|//|/\*)[ \t*!<]*+)lockstep[ \t]*:(.*)", re.M | re.I)
_BEFORE_REASON = re.compile(r"--|[\u2013\u2014]")
_TARGETS = re.compile(r"(only|todo)(?:\s+(.*))?", re.I)
_RULES = re.compile(r"ignore\s*\[([^\]]*)\]", re.I)


class Wording(NamedTuple):
    verb: str
    """`only`, `todo`, `ignore` or `end`; empty if that cannot be told."""
    names: tuple[str, ...] = ()
    reason: str = ""
    begins_run: bool = False
    mistake: str = ""
    """Why it waives nothing."""


def wordings(comment: str) -> Iterator[tuple[int, Wording]]:
    """Each waiver in one comment, with its offset there."""
    for found in _START.finditer(comment):
        if wording := _parse(found[1].partition("*/")[0].strip().rstrip("\\")):
            yield found.start(1), wording


def _parse(text: str) -> Wording | None:
    order, *rest = (part.strip() for part in _BEFORE_REASON.split(text, 1))
    reason = "".join(rest)
    if order.lower() == "end":
        return Wording("end")
    begins_run = order.lower().startswith("begin ")
    order = order[len("begin") :].strip() if begins_run else order
    if targets := _TARGETS.fullmatch(order):
        wording = Wording(targets[1].lower(), _names(targets[2] or ""), reason, begins_run)
    elif rules := _RULES.fullmatch(order):
        wording = Wording("ignore", _names(rules[1]), reason, begins_run)
    else:
        mistake = _malformed(order, has_reason=bool(rest))
        return Wording("", (order,), reason, begins_run, mistake) if mistake else None
    return wording._replace(mistake=_mistake(wording))


def _names(listed: str) -> tuple[str, ...]:
    return tuple(listed.replace(",", " ").split())


def _mistake(wording: Wording) -> str:
    if not wording.names:
        return f"it names no {'rule' if wording.verb == 'ignore' else 'target'}"
    if not any(map(str.isalnum, wording.reason)):
        return "it gives no reason; end it with ` -- reason`"
    rules = get_args(RuleName)
    for name in wording.names if wording.verb == "ignore" else ():
        if name not in rules:
            return f"there is no rule `{name}`{did_you_mean(name, rules)}"
    return ""


def _malformed(order: str, *, has_reason: bool) -> str:
    """Empty for what reads as prose."""
    word = re.split(r"\W", order, maxsplit=1)[0].lower()
    is_short = len(order.split()) <= 3
    if word in _VERBS and (is_short or word == "ignore" or has_reason):
        return f"expected {_FORMS}"
    if is_short and (hint := did_you_mean(word, _VERBS)):
        return f"`{word}` is no kind of waiver{hint}"
    return f"expected {_FORMS}" if is_short and (has_reason or "[" in order) else ""
