"""What a new rules file might go on to declare: features, and a pack."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.core.config import load
from lockstep.core.config.model import Rules
from lockstep.core.facts import Facts
from lockstep.siblings.discover.model import Siblings
from lockstep.siblings.discover.name_relations import ACROSS_TARGETS
from lockstep.siblings.discover.sketch import plain_code
from lockstep.siblings.discover.vocabulary import is_known_target
from lockstep.source.families.naming import words_of
from lockstep.source.families.sets import resolve_families
from lockstep.source.languages import language_of
from lockstep.source.lexer import names_in

_MAX_FEATURES = 3
_MIN_GUARDS = 2
_CONDITION = re.compile(r"\b(?:el)?if\b.*")
_LOCAL = re.compile(r"\n[ \t]++(?:(?:const|bool|auto|let) )*+([a-z]\w*+) = ")
_SWITCH = re.compile(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|(?:use|has|is|enable|with)_\w+|k[A-Z]\w+")


class Suggestion(NamedTuple):
    name: str
    symbols: list[str]
    used_in: str
    lacking_in: str


class _Usage(NamedTuple):
    spellings: dict[str, set[str]]
    """By lower-case letters and digits, so that `SPLIT_KV` and `split_kv` are one symbol."""
    guards: Counter[str]


def suggest_features(facts: Facts, sets: Sequence[Siblings]) -> list[Suggestion]:
    """The switches that one target's code branches on most, and that its sibling never names."""
    weights: Counter[str] = Counter()
    examples: dict[str, tuple[int, str, str]] = {}
    spellings: dict[str, set[str]] = defaultdict(set)
    for siblings in sets:
        if siblings.are_functions or siblings.kind not in ACROSS_TARGETS:
            continue
        usages = {path: _usage(facts, path) for path in siblings.locations}
        for path, usage in usages.items():
            for symbol, guards in usage.guards.items():
                lacking = [other for other in usages if symbol not in usages[other].spellings]
                if lacking and guards >= _MIN_GUARDS:
                    weights[symbol] += guards
                    spellings[symbol] |= usage.spellings[symbol]
                    example = (guards, path, lacking[0])
                    examples[symbol] = max(examples.get(symbol, example), example)
    best = sorted(weights, key=lambda symbol: (-weights[symbol], symbol))[:_MAX_FEATURES]
    return [
        Suggestion(
            _feature_name(spellings[symbol]), sorted(spellings[symbol]), *examples[symbol][1:]
        )
        for symbol in best
    ]


def matching_pack(facts: Facts) -> tuple[str, Rules] | None:
    """The shipped pack whose families or targets are in this tree."""
    for name in load.pack_names():
        config = load.load_named(str(load.PACKS / f"{name}.toml"))
        trial = Facts(facts.snapshot, config)
        sources = [target.sources for target in config.rules.target.values() if target.sources]
        if resolve_families(trial).sets or (sources and all(map(trial.glob, sources))):
            return name, config.rules
    return None


def _usage(facts: Facts, path: str) -> _Usage:
    code = plain_code(facts.text(path), language_of(path))
    spellings = defaultdict(set)
    for name in set(names_in(code)):
        spellings[_plain(name)].add(name)
    tested = (name for line in _CONDITION.findall(code) for name in set(names_in(line)))
    local = set(_LOCAL.findall(code))
    switches = (_plain(name) for name in tested if name not in local and _is_switch(name))
    return _Usage(dict(spellings), Counter(switches))


def _is_switch(name: str) -> bool:
    """A name for a target is no feature: the sibling lacks it for good."""
    return bool(_SWITCH.fullmatch(name)) and not any(map(is_known_target, words_of(f"::{name}")))


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _feature_name(spellings: set[str]) -> str:
    words = words_of(f"::{min(spellings)}")
    name = "-".join(words[words[0] in ("use", "has", "is", "enable", "with", "k") :])
    return re.sub(r"[^a-z\d-]", "", name) or "feature"
