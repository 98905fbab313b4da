"""Who else in the tree names a symbol. An option is named by callers, tests and other targets."""

import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import Struct

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.siblings.discover.name_relations import Targets, file_name
from lockstep.siblings.discover.scope import SourceFilter
from lockstep.siblings.discover.sources import source_paths
from lockstep.siblings.gaps.words import stem_of

_KEPT = (string.ascii_letters + string.digits + "_=").encode()
_TO_NAMES = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256)).lower()


class Audience(Struct):
    """Numbers of files."""

    tests: int = 0
    neutral: int = 0
    """Those that belong to no target."""
    targets: set[str] = set()


def audiences(facts: Facts, names: Iterable[str], targets: Targets) -> dict[str, Audience]:
    spelt: dict[bytes, set[str]] = defaultdict(set)
    for name in names:
        for spelling in _spellings(name):
            spelt[spelling.encode()].add(name)
    found: dict[str, Audience] = {name: Audience() for names in spelt.values() for name in names}
    scope = SourceFilter(facts)
    reasons = {path: scope.why_not(path) for path in source_paths(facts)}
    paths = [p for p, reason in reasons.items() if reason in (None, "tests and examples")]
    for path in paths:
        with suppress(UnreadableError):
            words = facts.read(path).translate(_TO_NAMES, b"_").replace(b"=", b"= ").split()
            present = spelt.keys() & words
            own = targets.among(file_name(path).words)
            for name in {name for spelling in present for name in spelt[spelling]}:
                audience = found[name]
                if reasons[path]:
                    audience.tests += 1
                elif own:
                    audience.targets.add("-".join(sorted(own)))
                else:
                    audience.neutral += 1
    return found


def _spellings(name: str) -> Iterator[str]:
    """A name of one plain word, such as `permute`, counts only as a keyword argument."""
    stem, whole = stem_of(name), name.lower().replace("_", "")
    for spelling in {whole, "".join(stem)}:
        yield f"{spelling}="
        if stem[1:] or whole != stem[0]:
            yield spelling
