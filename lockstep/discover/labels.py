"""Names for discovered sets and for their members' targets."""

import posixpath
import re
from collections.abc import Sequence

from lockstep.discover.kinship import Targets
from lockstep.discover.vocabulary import ROLES
from lockstep.families import naming


def set_name(locations: Sequence[str]) -> str:
    """The words that the members' own names share: a bare key in TOML, with no `-`."""
    path, _, function = locations[0].partition("::")
    shared = set.intersection(*(set(naming.words_of(location)) for location in locations))
    folder, last = posixpath.split(path)
    words = [
        word for word in naming.words_of(f"::{function}" if function else last) if word in shared
    ]
    if not set(words) - ROLES:
        outer = [word for word in naming.words_of(path if function else folder) if word in shared]
        words = outer[-2:] + words
    return re.sub(r"[^a-z0-9_]", "", "_".join(dict.fromkeys(words))) or "siblings"


def target_names(locations: Sequence[str], targets: Targets) -> list[str]:
    own = naming.own_words(locations)
    names = ["-".join(w for w in words if targets.among(frozenset([w]))) for words in own]
    if len(set(names)) < len(names):
        return naming.target_names(locations)
    return [name or "base" for name in names]
