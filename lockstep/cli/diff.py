"""`lockstep diff`."""

import os
import shutil
from pathlib import Path
from typing import Any

import click

from lockstep.cli import options
from lockstep.cli.printing import complain, echo
from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Facts
from lockstep.core.facts.cache import user_cache
from lockstep.core.snapshot.folder import read_file
from lockstep.core.text import decode
from lockstep.engine.run.project import NO_RULES, Request, find_root, open_tree, written_config
from lockstep.output.terminal import use_colour
from lockstep.output.views import diff as diff_format
from lockstep.output.views import diff_rows
from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.discover.rules import discovered_config
from lockstep.source.families import naming
from lockstep.source.families.naming import split_location
from lockstep.source.families.sets import Member, make_set, sibling_sets
from lockstep.source.families.units import Unit, read_unit
from lockstep.source.reader import parse_document

_Pair = tuple[Member, Member, tuple[str, ...]]


@click.command("diff")
@click.argument("member")
@click.argument("sibling", required=False)
@click.option("--feature", metavar="NAME", help="Show only what has to do with this feature.")
@click.option(
    "--side-by-side/--unified",
    default=None,
    help=f"Default: side by side from {diff_format.SIDE_BY_SIDE_COLUMNS} columns.",
)
@click.option(
    "--width", type=click.IntRange(40, 1000), metavar="N", help="Default: that of the terminal."
)
@click.option(
    "--context",
    type=click.IntRange(0, 1000),
    metavar="N",
    default=1,
    show_default=True,
    help="Shared statements around each difference.",
)
@click.option("--full", is_flag=True, help="Shorten no statement and no function.")
@options.tree
def command(
    member: str,
    sibling: str | None,
    feature: str | None,
    side_by_side: bool | None,
    width: int | None,
    context: int,
    full: bool,
    **request: Any,
) -> None:
    """Show two siblings aligned, with the invisible differences gone.

    Each is PATH or PATH::FUNCTION. Without SIBLING, the member's family supplies it.
    """
    root, facts = _open(Request(**request), needs_families=sibling is None)
    if feature is not None and feature not in facts.rules.feature:
        hint = did_you_mean(feature, facts.rules.feature)
        raise LockstepError(f"--feature: the rules have no feature `{feature}`{hint}")
    declared = None if feature is None else facts.rules.feature[feature]
    width = width or max(shutil.get_terminal_size((100, 24)).columns, 40)
    is_wide = width >= diff_format.SIDE_BY_SIDE_COLUMNS if side_by_side is None else side_by_side
    layout = diff_format.Layout(width, is_wide, use_colour(), full)
    locations = [_locate(given, root, facts) for given in (member, sibling) if given is not None]
    pages = []
    for ours, theirs, differs in _pairs(locations, facts):
        units = _read(ours, facts), _read(theirs, facts)
        complain(tuple(f"{u.member.path} looks half-written" for u in units if u.document.problem))
        alignment = Alignment(*units)
        differences = diff_rows.compare(alignment, differs, declared, context)
        pages.append(diff_format.render(differences, layout, feature))
    echo("\n\n".join(pages))


def _open(request: Request, *, needs_families: bool) -> tuple[Path, Facts]:
    """Two paths need no families, so none are discovered for them."""
    root, repository = find_root(request.root)
    tree, cache = open_tree(request, root, repository), None if request.no_cache else user_cache()
    config = written_config(request, root, tree, repository, cache)
    if config is None and needs_families:
        config = discovered_config(tree, cache)
    return root, Facts(tree, config or NO_RULES, cache)


def _locate(given: str, root: Path, facts: Facts) -> str:
    """From the root, or absolute for a file outside it. `given` is from here, or from the root."""
    path = split_location(given)[0]
    function = given[len(path) :]
    file = Path(os.path.normpath(path))
    absolute = file.absolute().parent.resolve() / file.name
    if absolute.is_relative_to(root.resolve()):
        relative = absolute.relative_to(root.resolve()).as_posix()
        if facts.exists(relative):
            return relative + function
    if not file.is_absolute() and facts.exists(file.as_posix()):
        return file.as_posix() + function
    if absolute.is_file() and not absolute.is_relative_to(root.resolve()):
        return absolute.as_posix() + function
    hint = did_you_mean(path, facts.glob(f"**/*{file.suffix}")) if file.suffix.isascii() else ""
    raise LockstepError(f"{path} is not a file in {facts.snapshot.label}{hint}")


def _pairs(locations: list[str], facts: Facts) -> list[_Pair]:
    first, *named = locations
    pairs = [
        (ours, theirs, siblings.differs)
        for siblings in sibling_sets(facts)
        for ours in siblings.members
        for theirs in siblings.members
        if ours != theirs and (first == ours.location or (first == ours.path and not named))
        if not named or named[0] == theirs.location
    ]
    if pairs:
        return pairs[:1] if named else _each_once(pairs)
    if not named:
        raise LockstepError(f"{first} has no sibling in any family; name the second file")
    if first == named[0]:
        raise LockstepError(f"{first} is given twice; name two different members")
    members = make_set("", "", dict(zip(naming.target_names(locations), locations, strict=True)))
    return [(members.members[0], members.members[1], ())]


def _each_once(pairs: list[_Pair]) -> list[_Pair]:
    distinct: dict[frozenset[str], _Pair] = {}
    for pair in pairs:
        distinct.setdefault(frozenset((pair[0].location, pair[1].location)), pair)
    return list(distinct.values())


def _read(member: Member, facts: Facts) -> Unit:
    path = member.path
    if not Path(path).is_absolute():
        return read_unit(facts, member)
    return Unit(member, parse_document(decode(read_file(Path(path), path), path), path))
