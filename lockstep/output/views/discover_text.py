"""What discovery found, for a terminal: a line for each set, and the best of each kind first."""

import json
import posixpath
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from lockstep.core.findings import count
from lockstep.core.groups import grouped
from lockstep.output.terminal import printable
from lockstep.semantics.gates.support.suggestions import SuggestedDispatch
from lockstep.siblings.discover.model import Discovery, Siblings
from lockstep.siblings.discover.patterns import TARGET, split_shared, template

_WIDTH = 100
_ACROSS, _FUNCTIONS = "Across targets", "Functions in one file"
_SHADOWS, _DTYPES, _COPIES = "Shadows and forks", "Across dtypes", "Other near-copies"
_BY_KIND = {"target": _ACROSS, "renamed": _ACROSS, "dtype": _DTYPES}
_BY_KIND |= {"shadow": _SHADOWS, "fork": _SHADOWS}
_SHOWN = {_ACROSS: 16, _SHADOWS: 6, _DTYPES: 5, _COPIES: 4, _FUNCTIONS: 4}
HEADINGS = tuple(_SHOWN)
_SHOWN_FOLDERS = 3
_SHOWN_MEMBERS = 4


def render(
    discovery: Discovery,
    uncovered: Collection[Siblings] | None,
    pairs: list[SuggestedDispatch],
    *,
    everything: bool,
) -> str:
    """`uncovered` is None for a tree without rules."""
    shown = discovery.sets if everything or uncovered is None else uncovered
    blocks = [
        list(_section(title, sets, everything))
        for title in HEADINGS
        if (sets := [siblings for siblings in shown if heading(siblings) == title])
    ]
    blocks += [
        list(_links(discovery, everything)),
        list(_dispatches(pairs, everything)),
        list(_summary(discovery, uncovered, everything)),
    ]
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)


def link_folders(discovery: Discovery) -> list[tuple[str, str, int]]:
    """The folders that hold links, those that they lead to, and how many links; most first."""
    routes = Counter(
        (posixpath.dirname(link) or ".", posixpath.dirname(real) or ".")
        for link, real in discovery.links.items()
    )
    return [(*route, number) for route, number in routes.most_common()]


def heading(siblings: Siblings) -> str:
    return _FUNCTIONS if siblings.are_functions else _BY_KIND.get(siblings.kind, _COPIES)


def _section(title: str, sets: list[Siblings], everything: bool) -> Iterator[str]:
    yield f"{title}: {count(len(sets), 'set')}"
    largest = sorted(sets, key=lambda siblings: -siblings.weight)
    shown = sets if everything or len(sets) <= _SHOWN[title] + 1 else largest[: _SHOWN[title]]
    for siblings in sorted(shown, key=lambda siblings: siblings.locations):
        first, *others = _spelled(siblings.locations, everything)
        yield f"  {siblings.similarity:4.0%}  {first}"
        yield from (f"          {other}" for other in others)
    if len(shown) < len(sets):
        yield f"        and {len(sets) - len(shown)} smaller; --all lists them"


def _spelled(locations: list[str], everything: bool) -> list[str]:
    """One line with the differences in braces, or a line for each if that would be hard to read."""
    start, values, end = split_shared(locations)
    if found := template(locations):
        first = found.pattern.replace(TARGET, "{" + ",".join(found.values) + "}", 1)
        line = first.replace(TARGET, "*")
    else:
        line = f"{start}{{{','.join(values)}}}{end}"
    if len(line) <= _WIDTH or len(line) - len(start + end) <= _WIDTH // 2:
        return [line]
    shown = values if everything or len(values) <= _SHOWN_MEMBERS + 1 else values[:_SHOWN_MEMBERS]
    more = [f"and {len(values) - len(shown)} more"] if len(shown) < len(values) else []
    return [f"{start}*{end}, where * is", *(value or "nothing" for value in shown), *more]


def _links(discovery: Discovery, everything: bool) -> Iterator[str]:
    folders = link_folders(discovery)
    if not folders:
        return
    yield f"Shared by symlink: {count(len(discovery.links), 'source')}"
    shown = folders if everything else folders[:_SHOWN_FOLDERS]
    yield from (f"  {number:4}  {holder} -> {real}" for holder, real, number in shown)
    if len(shown) < len(folders):
        yield f"        and {count(len(folders) - len(shown), 'more pair')} of folders"
    yield "        A link cannot drift, but can break a target: [target.*] tables check that."


def _dispatches(pairs: list[SuggestedDispatch], everything: bool) -> Iterator[str]:
    if pairs:
        yield f"Gates and their dispatches: {count(len(pairs), 'pair')}, for lockstep.toml"
    for pair in pairs if everything else pairs[:_SHOWN_FOLDERS]:
        yield f"  [dispatch.{pair.name}]  # {pair.cases} cases in common"
        yield from (f"  gate = {json.dumps(pair.gate)}", f"  arms = {json.dumps(pair.arms)}")
    if pairs[_SHOWN_FOLDERS:] and not everything:
        yield f"        and {len(pairs) - _SHOWN_FOLDERS} more; --all lists them"


def _summary(
    discovery: Discovery, uncovered: Collection[Siblings] | None, everything: bool
) -> Iterator[str]:
    found = count(len(discovery.sets), "sibling set") if discovery.sets else "no siblings"
    alike = " Percentages are of the code that members share." if discovery.sets else ""
    yield f"Found {found} in {count(discovery.compared, 'file')}.{alike}"
    if discovery.learnt:
        yield f"Taken for names of targets: {', '.join(discovery.learnt)}."
    for reason, paths in discovery.left_out.items():
        line = f"Left out, {reason}: {count(len(paths), 'file')} ({_where(paths, everything)})."
        yield from textwrap.wrap(
            line, _WIDTH, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
        )
    if not discovery.sets:
        yield "next: if there are siblings, name them under [family.NAME] in lockstep.toml"
    elif uncovered is None:
        yield "next: `lockstep audit` finds unported fixes; `lockstep init` writes a rules file"
    elif uncovered:
        covered = len(discovery.sets) - len(uncovered)
        yield f"Your rules cover {covered} of them{'' if everything else '; the others are above'}."
        yield "next: `lockstep init --all --dry-run` prints families to copy from"
    else:
        yield "Your rules cover all of them."


def _where(paths: Iterable[str], everything: bool) -> str:
    """The top folders, each followed down for as long as it holds all of its files."""
    tops = grouped(paths, lambda path: path.partition("/")[0] if "/" in path else "")
    largest = sorted(tops.values(), key=lambda group: -len(group))
    places = [posixpath.commonpath(group) or "." for group in largest]
    shown = places if everything else places[:_SHOWN_FOLDERS]
    return ", ".join(shown) + (", ..." if len(shown) < len(places) else "")
