"""Find a header as the compiler would."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.facts import Facts
from lockstep.targets.hardware import matches_any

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

    def is_toolchain(self, name: str, *, quoted: bool) -> bool:
        is_standard = name.isidentifier() and not quoted
        patterns = (*self.toolchain, *(f"{stem}.h" for stem in _STANDARD))
        return is_standard or matches_any(name, patterns)


def is_link(facts: Facts, path: str) -> bool:
    """Whether the path's last part is a symlink, as opposed to a folder on the way."""
    return len(facts.route(path).links) > len(facts.route(posixpath.dirname(path)).links)
