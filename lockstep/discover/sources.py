"""The source files of a tree."""

from lockstep.facts import Facts
from lockstep.syntax.lexer import SUFFIXES, is_source


def source_paths(facts: Facts) -> list[str]:
    return [path for path in facts.glob(source_globs()) if is_source(path)]


def source_globs() -> list[str]:
    """One for each length of suffix, as each is a pass over the tree in every hook.

    A single `**` would make an answer depend on files that are no source.
    """
    found = []
    for length in sorted(set(map(len, SUFFIXES))):
        columns = zip(*(suffix[1:] for suffix in SUFFIXES if len(suffix) == length), strict=True)
        letters = ("".join(sorted(set(column))) for column in columns)
        found.append("**/*." + "".join(f"[{some}{some.upper()}]" for some in letters))
    return found
