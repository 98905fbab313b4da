"""The source files of a tree."""

from lockstep.core.facts import Facts
from lockstep.source.languages import SUFFIXES, is_source

# A single `**` would make an answer depend on files that are no source.
_SOURCE_GLOBS = [f"**/*{spelling}" for suffix in SUFFIXES for spelling in (suffix, suffix.upper())]


def source_paths(facts: Facts) -> list[str]:
    return list(filter(is_source, facts.glob(_SOURCE_GLOBS)))
