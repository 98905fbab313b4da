"""Find a header as the compiler would."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lockstep.core import globs
from lockstep.core.facts import Facts
from lockstep.core.globs import name_matches
from lockstep.source.directives import Header
from lockstep.source.imports import find_header, nearest

_PLAIN = re.compile(r"(?:\w[\w.+-]{0,99}/){0,9}\w[\w.+-]{0,99}")
_STANDARD = (
    *("assert", "complex", "ctype", "errno", "fenv", "float", "inttypes", "limits", "math"),
    *("std*", "string", "time", "unistd", "sys/*"),
)


class HeaderSearch(NamedTuple):
    folders: Sequence[str]
    """Those of `-I`."""
    toolchain: Sequence[str]
    """Headers that define no macro of the project's."""
    external: Sequence[str]
    """Headers that are not expected in the tree."""
    may_guess: bool = False
    """The rules do not say which `-I` folders the build has."""

    def find(self, facts: Facts, header: Header, includer: str) -> str | None:
        return find_header(facts, includer, header, self.folders)

    def guess(self, facts: Facts, name: str, includer: str) -> str | None:
        """The nearest file of that name that a `-I` may stand for.

        A header among other sources, or beside a link's destination, does not count: it is more
        likely that someone forgot to link it.
        """
        if not self.may_guess or not _PLAIN.fullmatch(name) or name_matches(name, self.external):
            return None
        left_behind = posixpath.dirname(facts.route(includer).real)
        by_folder = {}
        for path in facts.glob(f"**/{name}"):
            folder = path.removesuffix(name).rstrip("/")
            is_above = includer.startswith(path.removesuffix(name))
            if folder != left_behind and (is_above or not _holds_sources(facts, folder)):
                by_folder[folder] = path
        folders = nearest(by_folder, includer)
        return by_folder[folders[0]] if len(folders) == 1 else None

    def is_toolchain(self, name: str, *, quoted: bool) -> bool:
        is_standard = name.isidentifier() and not quoted
        return is_standard or _is_among(name, tuple(self.toolchain))


def _holds_sources(facts: Facts, folder: str) -> bool:
    targets = facts.rules.target.values()
    patterns = [p.removeprefix("./") for t in targets for p in (*t.sources, *t.layers)]
    inside = facts.glob(posixpath.join(globs.escaped(folder), "*"))
    return any(globs.matches_any(path, patterns) for path in inside)


@lru_cache(maxsize=1024)
def _is_among(name: str, toolchain: tuple[str, ...]) -> bool:
    return name_matches(name, (*toolchain, *(f"{stem}.h" for stem in _STANDARD)))
