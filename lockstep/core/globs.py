"""Path patterns: `*`, `?`, `[abc]`, `**`, and `{name}` for a part that is captured."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache

from lockstep.core.errors import LockstepError

_WILDCARD = re.compile(r"(?:(?<=/)|^)\*\*/|\*+|\?|\[!?[^\]/]+\]|\{[A-Za-z_]\w*\}", re.A)
_MAX_WILDCARDS = 10
# Plain text between two stars of one name may as well match at its first place, and stay there.
_BETWEEN_STARS = re.compile(r"\[\^/\]\*((?:\w|\\[.-])+)(?=\[\^/\]\*)")


def literal_prefix(pattern: str) -> str:
    wildcard = _WILDCARD.search(pattern)
    return pattern[: wildcard.start()] if wildcard else pattern


def literal_suffix(pattern: str) -> str:
    return _WILDCARD.split(pattern)[-1]


def longest_literal(pattern: str) -> str:
    """Of the plain parts after the first wildcard."""
    return max(_WILDCARD.split(pattern)[1:], key=len, default="")


def translate(pattern: str, choices: Mapping[str, Sequence[str]] | None = None) -> str:
    """A regular expression for `pattern`. `choices` limits what a placeholder may hold."""
    parts, seen, position = [], set(), 0
    # The time that a match takes grows as a power of this number.
    if sum(part[0] in "*{" for part in _WILDCARD.findall(pattern)) > _MAX_WILDCARDS:
        raise LockstepError(f"the pattern `{pattern}` has more than {_MAX_WILDCARDS} wildcards")
    for wildcard in _WILDCARD.finditer(pattern):
        parts.append(re.escape(pattern[position : wildcard.start()]))
        position, part = wildcard.end(), wildcard[0]
        if part[0] != "{":
            parts.append(_anonymous(part))
        elif (name := part[1:-1]) in seen:
            parts.append(f"(?P={name})")
        else:
            seen.add(name)
            allowed = "|".join(map(re.escape, (choices or {}).get(name, ()))) or "[^/]+?"
            parts.append(f"(?P<{name}>{allowed})")
    return _BETWEEN_STARS.sub(r"(?>[^/]*?\1)", "".join(parts)) + re.escape(pattern[position:])


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(translate(pattern), re.S)


def escaped(path: str) -> str:
    """A pattern that matches this path alone."""
    return re.sub(r"[*?[{]", r"[\g<0>]", path)


def matches_any(path: str, patterns: Iterable[str]) -> bool:
    return any(compiled(pattern).fullmatch(path) for pattern in patterns)


def name_matches(name: str, patterns: Iterable[str]) -> bool:
    """As in the shell, for what is no path of the tree: here `*` matches `/` too."""
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _anonymous(wildcard: str) -> str:
    if wildcard[0] == "[":
        negated = wildcard[1] == "!" and len(wildcard) > 3
        inside = wildcard[2 if negated else 1 : -1]
        ranges = re.findall(r"(.)(?:-(.))?", inside, re.S)
        allowed = "".join("-".join(map(re.escape, sorted((a, b or a)))) for a, b in ranges)
        return f"[^/{allowed}]" if negated else f"[{allowed}]"
    return {"**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}.get(wildcard, ".*")
