"""The kernel files that each row names."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from lockstep.core import globs
from lockstep.core.config.section import as_tuple
from lockstep.core.facts import Facts
from lockstep.semantics.tables.gathering import ABSENT, spell
from lockstep.semantics.tables.model import Launch, Row, why_unknown
from lockstep.semantics.tables.python.plain import reason
from lockstep.semantics.tables.python.values import Unknown
from lockstep.semantics.tables.session import Session
from lockstep.source.families.sets import resolve_families
from lockstep.source.imports import folders_above
from lockstep.source.languages import is_evaluated

_PLACEHOLDER = re.compile(r"\{([\w.-]+)\}")
_MOST_KERNELS = 1_000
_MOST_STARS = 6
_LONGEST_PATH = 1_000


class ShapedLaunch(NamedTuple):
    shape: Any
    """As the evaluator sees it. None stands for every shape that no other kernel has."""
    launch: Launch


def launches(session: Session) -> list[list[ShapedLaunch]]:
    """For each row."""
    gathering = session.gathering
    for pattern in as_tuple(gathering.table.kernels):
        for field in [pattern] if _is_field(pattern) else _PLACEHOLDER.findall(pattern):
            if not gathering.has_field(field) and not gathering.is_packed:
                raise gathering.mistake("kernels", gathering.no_such_field(field))
    rows = zip(gathering.rows, gathering.values, gathering.homes, strict=True)
    return [_bounded(_of_row(session, *row)) for row in rows]


def _bounded(kernels: Iterator[ShapedLaunch]) -> list[ShapedLaunch]:
    found = list(islice(kernels, _MOST_KERNELS + 1))
    if len(found) > _MOST_KERNELS:
        found[-1] = ShapedLaunch(
            None, Launch(None, why=f"it has more than {_MOST_KERNELS:,} kernels")
        )
    return found


def _is_field(pattern: str) -> bool:
    return not re.search(r"[/{*?]", pattern) and not is_evaluated(pattern)


def _of_row(session: Session, row: Row, value: Any, home: str) -> Iterator[ShapedLaunch]:
    patterns, m = as_tuple(session.gathering.table.kernels), session.machine
    function = session.own_function(home, "kernels")
    if function is not ABSENT:
        yield from _named(session, session.safely(lambda: m.call(function, value)), home)
    elif not patterns:
        for launch in _guessed(session.gathering.facts, row, home):
            yield ShapedLaunch(None, launch)
    for pattern in patterns:
        if _is_field(pattern):
            lacking = Unknown(f"the row has no `{pattern}`", ("", 0))
            named = session.safely(lambda: session.field(value, pattern, lacking))  # noqa: B023
        else:
            named = _filled(pattern, row)
        yield from _named(session, named, home)


def _filled(template: str, row: Row) -> Any:
    """The paths of a template. A field that holds a list gives one for each item."""
    paths = [template]
    for field in dict.fromkeys(_PLACEHOLDER.findall(template)):
        value = row.get(field, row.name if field == "name" else ABSENT)
        options = value if isinstance(value, list) else [value]
        if value is ABSENT:
            return Unknown(f"the row has no `{field}`", ("", 0))
        if why := next(filter(None, map(why_unknown, options)), None):
            return Unknown(why, ("", 0))
        filled = (p.replace(f"{{{field}}}", spell(option)) for p in paths for option in options)
        paths = list(islice(filled, _MOST_KERNELS + 1))
    return paths


def _named(session: Session, named: Any, home: str) -> Iterator[ShapedLaunch]:
    """`named` is a path, some paths, or a dict from shapes to either."""
    named = session.machine.heap.current(named)
    by_shape = named if type(named) is dict else {None: named}
    for shape, paths in by_shape.items():
        label = session.text(shape) if shape is not None else "others" * (len(by_shape) > 1)
        paths = session.machine.heap.current(paths)
        is_unknown = isinstance(paths, Unknown)
        plain = {"unknown": reason(paths)} if is_unknown else session.flattener.plain(paths)
        for path in plain if isinstance(plain, list) else [plain]:
            found = isinstance(path, str) and _resolve(session.gathering.facts, path, home)
            for file in found or ():
                yield ShapedLaunch(shape, Launch(file, label))
            if not found:
                why = why_unknown(path) or f"its kernel `{spell(path)}` is not a file of the tree"
                yield ShapedLaunch(shape, Launch(None, label, why))


def _resolve(facts: Facts, path: str, home: str) -> list[str]:
    """From the root, or else from the table's folder or one above it."""
    if len(re.findall(r"\*+|\{", path)) > _MOST_STARS or len(path) > _LONGEST_PATH:
        return []  # Matching takes time that is exponential in the number of stars.
    for folder in ("", *folders_above(home)[:-1]):
        whole = posixpath.normpath(posixpath.join(folder, path))
        if globs.literal_prefix(whole) != whole:
            if found := facts.glob(whole):
                return found
        elif facts.exists(whole):
            return [whole]
    return []


def _guessed(facts: Facts, row: Row, home: str) -> list[Launch]:
    """The source files that the row spells out, or else the one sibling that its words name."""
    texts = list(_texts(row.fields))
    named = [file for text in texts if is_evaluated(text) for file in _resolve(facts, text, home)]
    if named:
        return [Launch(path) for path in dict.fromkeys(named)]
    words = {*texts, *re.findall(r"[^\W_]+", row.name), row.name}
    families = facts.cached(resolve_families)
    members = [member for siblings in families.sets for member in siblings.members]
    paths = sorted({member.path for member in members if member.target in words})
    if len(paths) > 1:
        paths = [
            p for p in paths if words.issuperset(re.findall(r"[^\W_]+", PurePosixPath(p).stem))
        ]
    if len(paths) == 1:
        return [Launch(paths[0])]
    return [Launch(None, why="the table has no `kernels`, and the row does not name one")]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict) and not why_unknown(value):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
