"""Find a header as the compiler would."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.core import globs
from lockstep.core.facts import Facts
from lockstep.core.globs import name_matches

_PLAIN = re.compile(r"(?:\w[\w.+-]{0,99}/){0,9}\w[\w.+-]{0,99}")
_STANDARD = (
    *("assert", "complex", "ctype", "errno", "fenv", "float", "inttypes", "limits", "math"),
    *("std*", "string", "time", "unistd", "sys/*"),
)


class Search(NamedTuple):
    folders: Sequence[str]
    """Those of `-I`."""
    toolchain: Sequence[str]
    """Headers that define no macro of the project's."""
    external: Sequence[str]
    """Headers that are not expected in the tree."""
    may_guess: bool = False
    """The rules do not say which `-I` folders the build has."""

    def find(self, facts: Facts, name: str, includer: str | None) -> str | None:
        """The header's path, which may be a broken link. `includer` is None for `<name>`.

        The includer's folder is that of the path it was reached by: beside a link, not beside the
        link's destination.
        """
        beside = [] if includer is None else [posixpath.dirname(includer)]
        for folder in (*beside, *self.folders):
            written = posixpath.join(folder, name)
            route, tidy = facts.route(written), posixpath.normpath(written)
            if not route.problem or is_link(facts, tidy):
                # After a linked folder, `..` is not the folder before it.
                return tidy if facts.route(tidy).real == route.real else route.real
        return None

    def guess(self, facts: Facts, name: str, includer: str) -> str | None:
        """The nearest file of that name that a `-I` may stand for.

        A header among other sources, or beside a link's destination, is one that was left behind.
        """
        if not self.may_guess or not _PLAIN.fullmatch(name) or name_matches(name, self.external):
            return None
        targets = facts.rules.target.values()
        taken = [
            posixpath.dirname(pattern.removeprefix("./"))
            for target in targets
            for pattern in (*target.sources, *target.layers)
        ]
        left_behind = posixpath.dirname(facts.route(includer).real)
        by_nearness = defaultdict(list)
        for path in facts.glob(f"**/{name}"):
            folder = path.removesuffix(name).rstrip("/")
            is_above = includer.startswith(path.removesuffix(name))
            if folder != left_behind and (is_above or not globs.matches_any(folder, taken)):
                by_nearness[len(posixpath.commonpath([folder, includer]))].append(path)
        nearest = by_nearness[max(by_nearness, default=0)]
        return nearest[0] if len(nearest) == 1 else None

    def is_toolchain(self, name: str, *, quoted: bool) -> bool:
        is_standard = name.isidentifier() and not quoted
        patterns = (*self.toolchain, *(f"{stem}.h" for stem in _STANDARD))
        return is_standard or name_matches(name, patterns)


def is_link(facts: Facts, path: str) -> bool:
    """Whether the path's last part is a symlink, as opposed to a folder on the way."""
    return len(facts.route(path).links) > len(facts.route(posixpath.dirname(path)).links)
