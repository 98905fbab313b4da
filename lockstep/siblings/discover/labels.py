"""Names for discovered sets and their targets."""

import itertools
import posixpath
from collections.abc import Container, Sequence

from lockstep.siblings.discover.model import Likely, Siblings
from lockstep.siblings.discover.name_relations import Targets
from lockstep.siblings.discover.vocabulary import ROLES
from lockstep.source.families import naming

_MAX_QUALIFIERS = 2


def set_name(locations: Sequence[str], taken: Container[str]) -> str:
    """The words that the members' own names share, and if need be those of their folders."""
    shared = set.intersection(*(set(naming.words_of(location)) for location in locations))
    path, function = naming.split_location(locations[0])
    folder, last = posixpath.split(path)
    own, outer = (
        [word for word in naming.words_of(part) if word in shared and word.isascii()]
        for part in ((f"::{function}", path) if function else (last, f"::{folder}"))
    )
    outer = [word for word in dict.fromkeys(outer) if word not in own and word not in ROLES]
    least = 0 if set(own) - ROLES else 2
    names = [
        "_".join(dict.fromkeys(outer[max(len(outer) - more, 0) :] + own)) or "siblings"
        for more in range(least, least + _MAX_QUALIFIERS + 1)
    ]
    numbered = (f"{names[0]}_{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain(names, numbered) if name not in taken)


def add_named(sets: dict[str, Siblings], found: Likely, targets: Targets) -> None:
    locations, kind, score, length = found
    name = set_name(locations, sets)
    members = dict(zip(target_names(locations, targets), locations, strict=True))
    sets[name] = Siblings(name, members, kind, round(score, 2), round(score * length))


def target_names(locations: Sequence[str], targets: Targets) -> list[str]:
    own = naming.own_words(locations)
    names = ["-".join(w for w in words if targets.among(frozenset([w]))) for words in own]
    if len(set(names)) < len(names):
        return naming.target_names(locations)
    return [name or "base" for name in names]
