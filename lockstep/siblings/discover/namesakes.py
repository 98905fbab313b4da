"""Kernels that have one name on several targets, however unlike their code is.

They are no copies, so an edit to one is not owed to the others. They should offer the same things.
"""

from collections import defaultdict
from collections.abc import Iterator

from lockstep.core.facts import Facts
from lockstep.siblings.discover import vocabulary
from lockstep.siblings.discover.grouping import MAX_MEMBERS
from lockstep.siblings.discover.labels import set_name, target_names
from lockstep.siblings.discover.model import Discovery, Siblings
from lockstep.siblings.discover.name_relations import ACROSS_TARGETS, Targets, file_name
from lockstep.siblings.discover.profiles import profiles
from lockstep.siblings.discover.sketch import Sketch, similarity
from lockstep.siblings.discover.sources import source_paths
from lockstep.siblings.discover.survey import survey
from lockstep.source.languages import language_of

# A file with under a fifth of its namesake's code is a wrapper, a header or a thin subclass.
_MIN_SIZE_RATIO = 0.2
_MIN_LENGTH = 100
_INSTRUCTIONS = frozenset({"tma", "gmma", "wgmma", "umma", "ws", "warpspecialized", "cpasync"})


def survey_with_namesakes(facts: Facts) -> Discovery:
    """A set of copies that lies within a set of namesakes gives way to it."""
    discovery = survey(facts)
    targets = Targets(discovery.learnt)
    unread = {p for r, paths in discovery.left_out.items() for p in paths} | set(discovery.links)
    groups = list(_by_name([p for p in source_paths(facts) if p not in unread], targets))
    read = profiles(facts, sorted(path for group in groups for path in group))
    sketches = {path: profile.sketch for path, profile in read.items()}
    sets = {siblings.name: siblings for siblings in discovery.sets}
    for group in groups:
        paths = _comparable(group, sketches)
        if len({_target(path, targets) for path in paths}) < 2:
            continue
        if any(set(paths) <= set(s.locations) for s in sets.values() if s.kind in ACROSS_TARGETS):
            continue
        sets = {name: s for name, s in sets.items() if not set(s.locations) <= set(paths)}
        least = min(similarity(sketches[a], sketches[b]) for a in paths for b in paths if a < b)
        weight = round(least * min(sketches[path].length for path in paths))
        name = set_name(paths, sets)
        members = dict(zip(target_names(paths, targets), paths, strict=True))
        sets[name] = Siblings(name, members, "target", round(least, 2), weight)
    ordered = tuple(sorted(sets.values(), key=lambda siblings: siblings.locations))
    return Discovery(
        ordered, discovery.compared, discovery.learnt, discovery.links, discovery.left_out
    )


def _by_name(paths: list[str], targets: Targets) -> Iterator[list[str]]:
    groups = defaultdict(list)
    for path in paths:
        name = file_name(path)
        own = targets.without(name.last) - _INSTRUCTIONS
        if own - vocabulary.ROLES or not own or targets.among(name.words):
            key = targets.without(name.words) - _INSTRUCTIONS
            groups[key, own, language_of(path)].append(path)
    return (group for group in groups.values() if 1 < len(group) <= MAX_MEMBERS)


def _comparable(paths: list[str], sketches: dict[str, Sketch]) -> list[str]:
    lengths = sorted(sketches[path].length for path in paths)
    least = max(_MIN_SIZE_RATIO * lengths[len(lengths) // 2], _MIN_LENGTH)
    return [path for path in paths if sketches[path].length >= least]


def _target(path: str, targets: Targets) -> frozenset[str]:
    return targets.among(file_name(path).words)
