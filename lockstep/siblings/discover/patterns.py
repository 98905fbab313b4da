"""Sets of siblings as the few, short families that resolve to exactly them."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core import globs
from lockstep.core.config.families import Family
from lockstep.core.config.model import Config, Rules
from lockstep.core.facts import Facts
from lockstep.core.groups import gathered
from lockstep.siblings.discover.model import Siblings
from lockstep.siblings.discover.vocabulary import is_known_target, shared_start
from lockstep.source.families.naming import natural_order
from lockstep.source.families.sets import resolve_families

TARGET, _NAME = "{target}", "{name}"

_EXCEPTIONS_PER_SET = 3
_PART = re.compile(r"[^\W_]+|.")


class Template(NamedTuple):
    pattern: str
    values: list[str]
    """What stands for `{target}` in each location."""


class Written(NamedTuple):
    family: Family
    sets: list[Siblings]


def template(locations: Sequence[str]) -> Template | None:
    """One pattern for all the locations, if a single word or folder tells them apart."""
    if any(re.search(r"[*?\[\]{}]", location) for location in locations):
        return None
    parts = [_PART.findall(location) for location in locations]
    start, values, end = split_shared(locations)
    candidates = [[own[len(_PART.findall(start)) :][:1] for own in parts], [[v] for v in values]]
    for words in (["".join(word) for word in candidate] for candidate in candidates):
        if all(words) and len(set(words)) == len(words) and "/" not in "".join(words):
            patterns = {
                start + re.sub(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", TARGET, value) + end
                for word, value in zip(words, values, strict=True)
            }
            if len(patterns) == 1:
                return Template(patterns.pop(), words)
    return None


def split_shared(locations: Sequence[str]) -> tuple[str, list[str], str]:
    """The whole words that all start with, what is each one's own, and what all end with."""
    parts = [_PART.findall(location) for location in locations]
    first = shared_start(parts)
    last = shared_start([own[first:][::-1] for own in parts])
    values = ["".join(own[first : len(own) - last]) for own in parts]
    return "".join(parts[0][:first]), values, "".join(parts[0][len(parts[0]) - last :])


def as_families(facts: Facts, sets: Sequence[Siblings]) -> list[Written]:
    """Sets that share a pattern become one family, unless it would need many exceptions."""
    left = [siblings for siblings in sets if not siblings.are_functions]
    written = []
    for widen in (_any_file, _any_folder):
        shared = gathered((widen(t.pattern), s) for s in left if (t := template(s.locations)))
        for pattern, group in shared.items():
            if len(group) > 1 and (family := _exactly(facts, _narrowed(pattern, group), group)):
                written.append(family)
                left = [siblings for siblings in left if siblings not in family.sets]
    for siblings in left:
        found = template(siblings.locations)
        # Where the words are known targets, a pattern shows how to add the next one.
        is_plain = found and all(map(is_known_target, found.values))
        exact = _exactly(facts, found.pattern, [siblings]) if found and is_plain else None
        written.append(exact or _listed(siblings))
    return written + [_listed(siblings) for siblings in sets if siblings.are_functions]


def _listed(siblings: Siblings) -> Written:
    """By target, so that comments which name one mean the same as without a rules file."""
    return Written(Family(members=siblings.members), [siblings])


def _any_file(pattern: str) -> str:
    folder, last = posixpath.split(pattern)
    stem, suffix = posixpath.splitext(last)
    if TARGET not in stem:
        stem = _NAME
    else:
        stem = re.sub(r"^[^{]+(?=[-_.]\{)", _NAME, stem)
        stem = re.sub(r"(?<=\}[-_.])[^{]+$", "{rest}" if _NAME in stem else _NAME, stem)
    return posixpath.join(folder, stem + suffix)


def _any_folder(pattern: str) -> str:
    """For a tree with a folder for each kernel."""
    return re.sub(r"(?<=/)[^/{]+(?=/[^/{]+$)", _NAME, pattern)


def _narrowed(pattern: str, group: list[Siblings]) -> str:
    """With the words that every `{name}` starts with spelled out, so that less else matches."""
    matches = (globs.compiled(pattern).fullmatch(found.locations[0]) for found in group)
    values = [match["name"] for match in matches if match and _NAME in pattern]
    start, own, end = split_shared(values) if values else ("", [], "")
    return pattern.replace(_NAME, start + _NAME) if all(own) or end else pattern


def _exactly(facts: Facts, pattern: str, group: list[Siblings]) -> Written | None:
    templates = filter(None, (template(siblings.locations) for siblings in group))
    targets = sorted({value for found in templates for value in found.values}, key=natural_order)
    family = Family(pattern=pattern, targets=tuple(targets))
    wanted = {path: siblings for siblings in group for path in siblings.locations}
    kept, excluded = [], []
    for matched in _resolved(facts, family):
        whole = (wanted[path] for path in matched if path in wanted)
        inside = [siblings for siblings in whole if set(siblings.locations) <= set(matched)]
        kept += inside[:1]
        # One file that is left on its own is no set.
        staying = inside[0].locations if inside else matched[:1]
        excluded += [path for path in matched if path not in staying]
    family = replace(family, exclude=tuple(sorted(excluded)))
    if len(excluded) > _EXCEPTIONS_PER_SET * (len(kept) - 1):
        return None
    resolved = sorted(map(sorted, _resolved(facts, family)))
    return Written(family, kept) if resolved == sorted(sorted(s.locations) for s in kept) else None


def _resolved(facts: Facts, family: Family) -> list[list[str]]:
    trial = Facts(facts.snapshot, Config(Rules(family={"trial": family}), "trial"))
    return [[m.location for m in siblings.members] for siblings in resolve_families(trial).sets]
