"""The words that tell siblings apart, and how code spells them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import PurePosixPath

from lockstep.source.languages import is_source

CODE_NAMES = {
    "volta": ("sm70",),
    "turing": ("sm75",),
    "ampere": ("sm80", "sm86", "sm87"),
    "ada": ("sm89",),
    "hopper": ("sm90",),
    "blackwell": ("sm100", "sm103", "sm110", "sm120", "sm121"),
    "rubin": ("sm107",),
}
ARCHITECTURE = re.compile(
    rf"(?:sm_?\d{{2,3}}[afx]?|sm\dxx?|gfx\d[\da-f]{{2,3}}|[cr]dna\d?|{'|'.join(CODE_NAMES)})", re.I
)

_WORD = re.compile(r"(?i:sm_\d+[af]?(?![a-z]))|[A-Z]?[^\W_A-Z]+|[A-Z][A-Z\d]*(?![a-z])")


def split_location(location: str) -> tuple[str, str]:
    """The path and the function, if any, of `path::function`. Either may hold `::` itself."""
    parts = location.split("::")
    ends = (n for n in range(1, len(parts) + 1) if is_source("::".join(parts[:n])))
    end = next(ends, 1) if parts[0] and parts[1:] else 1
    return "::".join(parts[:end]), "::".join(parts[end:])


def words_of(location: str) -> list[str]:
    """The lower-case words of `path` or `path::function`, without the file's suffix."""
    path, function = split_location(location)
    stem = path.removesuffix(PurePosixPath(path).suffix)
    return [word.lower().replace("_", "") for word in _WORD.findall(f"{stem} {function}")]


def own_words(locations: Sequence[str]) -> list[list[str]]:
    """For each location, the words that not all of the others have."""
    words = [words_of(location) for location in locations]
    shared = set(words[0]).intersection(*words)
    return [list(dict.fromkeys(word for word in own if word not in shared)) for own in words]


def target_names(locations: Sequence[str]) -> list[str]:
    """A short, distinct name for each location."""
    own = own_words(locations)
    architectures = [[word for word in words if ARCHITECTURE.fullmatch(word)] for words in own]
    suffixes = [[PurePosixPath(split_location(place)[0]).suffix[1:]] for place in locations]
    for candidates in (architectures, own, suffixes):
        names = ["-".join(words) or "base" for words in candidates]
        if len(set(names)) == len(names):
            return names
    return list(locations)


def marks(target: str, words: Iterable[str]) -> tuple[str, ...]:
    """What a member may call its own target in code. A bare number or letter is never one."""
    own = [*words, *words_of(f"::{target}")]
    own += [word.rstrip("af") for word in own if re.fullmatch(r"sm\d+[af]", word)]
    own += [name for name, chips in CODE_NAMES.items() if set(chips) & set(own)]
    own += [
        chips[0] for name, chips in CODE_NAMES.items() if name in own and not set(chips) & set(own)
    ]
    return tuple(word for word in dict.fromkeys(own) if len(word) > 1 and not word.isdigit())


@cache
def mark_pattern(words: tuple[str, ...]) -> re.Pattern[str]:
    """Finds the words inside identifiers: `sm100` in `Sm100Kernel`, `_SM_100` and `useSm100`."""
    spellings = []
    for word in sorted(words, key=len, reverse=True):
        body = re.sub(r"(?<=[a-z])(?=\d)", "_?", re.escape(word))
        end = r"(?!\d)" if word[-1].isdigit() else r"(?![a-z\d])"
        spellings.append(rf"(?<![A-Za-z]){body}{end}")
        spellings.append(rf"(?<![A-Z]){body.capitalize()}{end}")
        spellings.append(rf"(?<![A-Z]){body.upper()}{end}(?![A-Z]{{2}}|(?<!\d)[A-Z](?![a-z]))")
    return re.compile("|".join(spellings) or "(?!)")


def natural_order(name: str) -> list[tuple[int, str]]:
    """A key that sorts `sm90` before `sm100`."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", name)]
