"""Kernels that have one name, however unlike their code is.

They are no copies, so an edit to one is not owed to the others. They should offer the same things.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

from msgspec.structs import replace

from lockstep.core.facts import Facts
from lockstep.siblings.discover import pairs
from lockstep.siblings.discover.grouping import MAX_MEMBERS, Grouper
from lockstep.siblings.discover.labels import add_named
from lockstep.siblings.discover.model import Discovery, Likely
from lockstep.siblings.discover.name_relations import (
    ACROSS_TARGETS,
    NEEDED,
    Kind,
    Targets,
    file_name,
)
from lockstep.siblings.discover.sketch import Sketch, similarity
from lockstep.siblings.discover.survey import likeness, survey_with_profiles
from lockstep.siblings.discover.vocabulary import HELPERS
from lockstep.source.families.naming import words_of
from lockstep.source.languages import language_of

# A file with under a fifth of its namesakes' code is a wrapper, a header or a thin subclass.
_MIN_SIZE_RATIO = 0.2
_MIN_LENGTH = 100
# In a folder of this many files, the one that is named as the folder is leads to the others.
_BACK_END_FILES = 8
_INSTRUCTIONS = frozenset({"tma", "gmma", "wgmma", "umma", "ws", "warpspecialized", "cpasync"})

# A library with fewer sets across targets is laid out by algorithm or by dtype instead.
_FEW_ACROSS_TARGETS = 8
_NEEDED_OF_VARIANTS: dict[Kind, float] = NEEDED | {"dtype": 0.3, "extended": 0.3, "copy": 0.3}

_Sketches = dict[str, Sketch]


def survey_with_namesakes(facts: Facts) -> Discovery:
    """A set of copies that lies within a set of namesakes gives way to it."""
    discovery, profiles = survey_with_profiles(facts)
    sketches = {path: p.sketch for path, p in profiles.items() if p.sketch.length >= _MIN_LENGTH}
    targets = Targets(discovery.learnt)
    sets = {siblings.name: siblings for siblings in discovery.sets}

    def add(paths: list[str], kind: Kind) -> None:
        if any(set(paths) <= set(siblings.locations) for siblings in sets.values()):
            return
        for name in [name for name, known in sets.items() if set(known.locations) <= set(paths)]:
            del sets[name]
        least = min(similarity(sketches[a], sketches[b]) for a, b in combinations(paths, 2))
        length = min(sketches[path].length for path in paths)
        add_named(sets, Likely(tuple(paths), kind, least, length), targets)

    for paths in _across_targets(sketches, targets):
        add(paths, "target")
    if sum(siblings.kind in ACROSS_TARGETS for siblings in sets.values()) < _FEW_ACROSS_TARGETS:
        for paths, kind in _variants(sketches, targets):
            add(paths, kind)
    return replace(discovery, sets=tuple(sorted(sets.values(), key=lambda s: s.locations)))


def _across_targets(sketches: _Sketches, targets: Targets) -> Iterator[list[str]]:
    """Of a target's namesakes, such as a header and its source, the longest stands for it."""
    groups: dict[object, dict[frozenset[str], str]] = defaultdict(dict)
    for path in sorted(sketches, key=lambda path: -sketches[path].length):
        name = file_name(path)
        whole, last = (targets.without(words) - _INSTRUCTIONS for words in (name.words, name.last))
        groups[whole, last, language_of(path)].setdefault(targets.among(name.words), path)
    folder_sizes = Counter(map(posixpath.dirname, sketches))
    for group in sorted(sorted(by_target.values()) for by_target in groups.values()):
        if any(_leads_a_back_end(path, folder_sizes, targets) for path in group):
            continue
        median = sorted(sketches[path].length for path in group)[len(group) // 2]
        paths = [path for path in group if sketches[path].length >= _MIN_SIZE_RATIO * median]
        if 1 < len(paths) <= MAX_MEMBERS:
            yield paths


def _leads_a_back_end(path: str, folder_sizes: Counter[str], targets: Targets) -> bool:
    """As `lib-cuda/lib-cuda.cu` and `cuda/common.cuh` do.

    Such a file holds one vendor's devices, buffers and helpers, which no other back end lacks.
    """
    folder = posixpath.dirname(path)
    around = frozenset(words_of(f"::{posixpath.basename(folder)}"))
    is_back_end = bool(targets.among(around)) and folder_sizes[folder] >= _BACK_END_FILES
    return is_back_end and targets.without(file_name(path).last) <= around | HELPERS


def _variants(sketches: _Sketches, targets: Targets) -> Iterator[tuple[list[str], Kind]]:
    paths, known = list(sketches), list(sketches.values())
    names, alike = list(map(file_name, paths)), likeness(paths, known)

    candidates = pairs.by_content(known) | pairs.by_name(names, targets)
    for members, kind, _ in Grouper(names, alike, targets, _NEEDED_OF_VARIANTS).groups(candidates):
        if kind not in ACROSS_TARGETS:
            yield [paths[member] for member in members], kind
