"""Discovery from end to end."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from lockstep.discover import functions, grouping, learning, pairs
from lockstep.discover.kinship import NEEDED, Kind, Targets, file_name
from lockstep.discover.labels import set_name, target_names
from lockstep.discover.model import Discovery, Siblings
from lockstep.discover.profiles import Profile, profiles
from lockstep.discover.scope import Scope
from lockstep.discover.sketch import similarity
from lockstep.discover.sources import source_paths
from lockstep.facts import Facts
from lockstep.syntax.lexer import language_of

_MIN_VARIANT_NAMES = 100

_Found = tuple[list[str], Kind, float]


def survey(facts: Facts) -> Discovery:
    scope, links = Scope(facts), {}
    left_out: dict[str, list[str]] = defaultdict(list)
    candidates = []
    for path in source_paths(facts):
        if reason := scope.why_not(path):
            left_out[reason].append(path)
        elif facts.snapshot.link(path) is not None and facts.exists(path):
            links[path] = facts.route(path).real
        else:
            candidates.append(path)
    fit = {}
    for path, profile in profiles(facts, candidates).items():
        if profile.unfit and not (profile.unfit == "generated" and scope.is_handwritten(path)):
            left_out[profile.unfit].append(path)
        else:
            fit[path] = profile
    found, targets = _sibling_files(fit)
    found += _sibling_functions(facts, fit)
    skipped = {reason: tuple(sorted(paths)) for reason, paths in sorted(left_out.items())}
    return Discovery(
        _named(found, targets), len(fit), tuple(sorted(targets.learnt)), links, skipped
    )


def _sibling_files(fit: dict[str, Profile]) -> tuple[list[_Found], Targets]:
    paths = list(fit)
    names, languages = list(map(file_name, paths)), list(map(language_of, paths))
    sketches = [profile.sketch for profile in fit.values()]

    def alike(first: int, second: int) -> float:
        same_language = languages[first] == languages[second]
        return similarity(sketches[first], sketches[second]) if same_language else 0

    candidates = pairs.by_content(sketches) | pairs.by_name(names, Targets())
    scores = {pair: alike(*pair) for pair in candidates}
    targets = learning.learn_targets(
        (names[a], names[b]) for (a, b), score in scores.items() if score >= learning.MIN_SIMILARITY
    )
    if targets.learnt:
        scores |= {pair: alike(*pair) for pair in pairs.by_name(names, targets) - candidates}
    lowest = min(NEEDED.values())
    scored = [(pair, score) for pair, score in scores.items() if score >= lowest]
    return [
        ([paths[member] for member in members], kind, score)
        for members, kind, score in grouping.group(names, scored, alike, targets)
        if kind == "target" or min(sketches[m].length for m in members) >= _MIN_VARIANT_NAMES
    ], targets


def _sibling_functions(facts: Facts, fit: dict[str, Profile]) -> Iterator[_Found]:
    holders = {path: profile.functions for path, profile in fit.items() if profile.functions}
    unsure = [path for path in holders if not functions.is_certain(path)]
    defined = dict(zip(unsure, facts.ask_each(functions.defined_once, unsure), strict=True))
    for path, sets in holders.items():
        for siblings in sets:
            names = [name for name in siblings.names if name in defined.get(path, siblings.names)]
            if len(names) > 1:
                yield [f"{path}::{name}" for name in names], siblings.kind, siblings.similarity


def _named(found: list[_Found], targets: Targets) -> tuple[Siblings, ...]:
    uses: Counter[str] = Counter()
    sets = []
    for locations, kind, score in sorted(found):
        name = set_name(locations)
        uses[name] += 1
        members = dict(zip(target_names(locations, targets), locations, strict=True))
        unique = name if uses[name] == 1 else f"{name}-{uses[name]}"
        sets.append(Siblings(unique, members, kind, round(score, 2)))
    return tuple(sets)
