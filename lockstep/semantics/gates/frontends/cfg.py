"""Rust's `cfg` predicates, which the grammar leaves as flat tokens."""

import re

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.frontends.lowering import split_commas

_ATTRIBUTE = re.compile(r"#!?\[\s*cfg\s*\((.*)\)\s*\]", re.S)
_PREDICATE = re.compile(r'\s*(\w+)\s*(?:=\s*"([^"]*)"|\((.*)\))?\s*', re.S)


def attribute_condition(at: m.Span) -> m.Node | None:
    cfg = _ATTRIBUTE.fullmatch(at.code)
    return predicate(_group(at, cfg, 1), at) if cfg else None


def predicate(text: m.Span, at: m.Span) -> m.Node:
    match = _PREDICATE.fullmatch(text.code.rstrip().removesuffix(","))
    if not match:
        return m.Unread(at, [])
    if match[3] is None:
        return m.Flag(at, match[1], match[2])
    parts = [predicate(part, at) for part in split_commas(_group(text, match, 3))]
    operator = {"all": "and", "any": "or", "not": "not"}.get(match[1])
    if operator and not parts:
        return m.Const(at, operator == "and")
    return m.Op(at, operator, parts) if operator else m.Unread(at, [])


def _group(text: m.Span, match: re.Match[str], group: int) -> m.Span:
    return m.Span(text.source, text.start + match.start(group), text.start + match.end(group))
