"""Discovery from end to end."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from lockstep.core.facts import Facts
from lockstep.siblings.discover import functions, learning, pairs
from lockstep.siblings.discover.grouping import Grouper
from lockstep.siblings.discover.labels import add_named
from lockstep.siblings.discover.model import Discovery, Likely, Siblings
from lockstep.siblings.discover.name_relations import (
    NEEDED,
    Targets,
    file_name,
    is_convincing,
)
from lockstep.siblings.discover.profiles import Profile, profiles
from lockstep.siblings.discover.scope import SourceFilter
from lockstep.siblings.discover.sketch import Sketch, similarity
from lockstep.siblings.discover.sources import source_paths
from lockstep.siblings.discover.vocabulary import is_known_target
from lockstep.source.families.naming import words_of
from lockstep.source.languages import language_of

_PILE, _STAMPED = 8, 0.95


def survey(facts: Facts) -> Discovery:
    return survey_with_profiles(facts)[0]


def survey_with_profiles(facts: Facts) -> tuple[Discovery, dict[str, Profile]]:
    """The profiles are those of the files that were compared."""
    scope = SourceFilter(facts)
    reasons = {path: scope.why_not(path) for path in source_paths(facts)}
    routes = {path: facts.route(path) for path, reason in reasons.items() if not reason}
    links = {path: r.real for path, r in routes.items() if r.links and not r.problem}
    read = profiles(facts, [path for path in routes if path not in links])
    for path, profile in read.items():
        overruled = profile.unfit == "generated" and scope.is_handwritten(path)
        reasons[path] = None if overruled else profile.unfit
    for path in stamped_out({path: read[path] for path in read if not reasons[path]}):
        reasons[path] = None if scope.is_handwritten(path) else "generated"
    fit = {path: profile for path, profile in read.items() if not reasons[path]}
    found, targets = _sibling_files(fit, links)
    sets = _named([*found, *_sibling_functions(facts, fit)], targets)
    left_out: dict[str, tuple[str, ...]] = {
        reason: tuple(path for path in reasons if reasons[path] == reason)
        for reason in sorted(set(filter(None, reasons.values())))
    }
    return Discovery(sets, len(fit), tuple(sorted(targets.learnt)), links, left_out), fit


def stamped_out(fit: dict[str, Profile]) -> list[str]:
    """Piles of files that differ in little but numbers come from a script, header or not."""
    piles = defaultdict(list)
    for path in fit:
        folder, name = posixpath.split(path)
        words = (w if is_known_target(w) else re.sub(r"\d+", "", w) for w in words_of(name))
        piles[folder, *words].append(path)
    copies = (
        [path for path in pile if similarity(fit[path].sketch, fit[pile[0]].sketch) >= _STAMPED]
        for pile in piles.values()
        if len(pile) >= _PILE
    )
    return [path for pile in copies if len(pile) >= _PILE for path in pile]


def likeness(paths: list[str], sketches: list[Sketch]) -> Callable[[int, int], float]:
    """Of two files, by their positions. Those of two languages have none."""
    languages = list(map(language_of, paths))
    return lambda a, b: similarity(sketches[a], sketches[b]) if languages[a] is languages[b] else 0


def _sibling_files(fit: dict[str, Profile], links: dict[str, str]) -> tuple[list[Likely], Targets]:
    paths = list(fit)
    names, sketches = list(map(file_name, paths)), [profile.sketch for profile in fit.values()]
    alike = likeness(paths, sketches)

    candidates = pairs.by_content(sketches) | pairs.by_name(names, Targets())
    scores = {pair: alike(*pair) for pair in candidates}
    close = (pair for pair, score in scores.items() if score >= learning.MIN_SIMILARITY)
    targets = learning.learn_targets(names, ((names[a], names[b]) for a, b in close))
    if targets.learnt:
        scores |= {pair: alike(*pair) for pair in pairs.by_name(names, targets) - candidates}
    similar = [pair for pair, score in scores.items() if score >= NEEDED["target"]]
    groups = Grouper(names, alike, targets, NEEDED).groups(similar, pairs.forks(paths, links))
    return [
        Likely(tuple(paths[member] for member in members), kind, score, length)
        for members, kind, score in groups
        if is_convincing(kind, score, length := min(sketches[member].length for member in members))
    ], targets


def _sibling_functions(facts: Facts, fit: dict[str, Profile]) -> Iterator[Likely]:
    holders = {path: profile.functions for path, profile in fit.items() if profile.functions}
    unsure = [path for path in holders if not functions.is_certain(path)]
    defined = dict(zip(unsure, facts.cached_each(functions.defined_once, unsure), strict=True))
    for path, sets in holders.items():
        for found in sets:
            names = [name for name in found.names if name in defined.get(path, found.names)]
            if len(names) > 1:
                yield found._replace(names=tuple(f"{path}::{name}" for name in names))


def _named(found: list[Likely], targets: Targets) -> tuple[Siblings, ...]:
    sets: dict[str, Siblings] = {}
    for each in sorted(found):
        add_named(sets, each, targets)
    return tuple(sets.values())
