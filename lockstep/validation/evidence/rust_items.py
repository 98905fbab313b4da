"""What a top-level Rust item defines and refers to, and its tokens as rustfmt leaves them."""

import re
from collections.abc import Iterator, Sequence

from lockstep.source.brackets import closing

_LINTS = frozenset({"allow", "warn", "deny", "forbid", "expect"})
_NAMED = re.compile(
    r"(?:^| )(?:fn|const(?! (?:fn|unsafe|async|extern) )|static(?: mut)?|struct|enum|union|type"
    r"|trait|mod|macro_rules !) (\w+)"
)
_PATH = re.compile(r"(?<![\w])\w+(?: :: \w+)+")
_INCLUDE = re.compile(r'\binclude(?:_str|_bytes)? ! \( "([^"]+)"')


def without_attributes(tokens: Sequence[str]) -> list[str]:
    rest = list(tokens)
    while rest[:2] == ["#", "["] or rest[:2] == ["pub", "("]:
        rest = rest[closing(rest, 1) + 1 :]
    return rest[1:] if rest[:1] == ["pub"] else rest


def without_lints(tokens: Sequence[str]) -> list[str]:
    """They say what to warn of, and change no code."""
    rest = list(tokens)
    for start in reversed([at for at, token in enumerate(rest) if token == "#"]):
        opener = start + 1 + (rest[start + 1 : start + 2] == ["!"])
        if rest[opener : opener + 1] == ["["] and _LINTS.intersection(rest[opener : opener + 2]):
            del rest[start : closing(rest, opener) + 1]
    return rest


def is_only_for_tests(tokens: Sequence[str]) -> bool:
    return "".join(tokens[:7]).startswith(("#[cfg(test)]", "#[test]"))


def defined(tokens: Sequence[str]) -> list[str]:
    """An `impl` goes with its type and its trait."""
    item = without_attributes(tokens)
    header = item[: item.index("{")] if "{" in item else item
    if "impl" in header[:2]:
        return [token for token in header if token[0].isupper()]
    found = _NAMED.search(" ".join(header))
    return [found[1]] if found else []


def use_paths(tokens: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each path of a `use` tree, with its alias."""
    prefixes: list[list[str]] = [[]]
    words: list[str] = []
    for token in [*without_attributes(tokens)[1:], ";"]:
        if token == "{":
            prefixes.append([*prefixes[-1], *words])
        elif token not in (",", "}", ";"):
            words += [token] if token != "::" else []
            continue
        elif words:
            path, _, alias = "::".join([*prefixes[-1], *words]).partition("::as::")
            yield path.removesuffix("::self"), alias
        if token == "}" and len(prefixes) > 1:
            prefixes.pop()
        words = []


def written_paths(tokens: Sequence[str]) -> list[str]:
    return sorted({path.replace(" ", "") for path in _PATH.findall(" ".join(tokens))})


def included(tokens: Sequence[str]) -> list[str]:
    return _INCLUDE.findall(" ".join(tokens))


def unformatted(tokens: Sequence[str]) -> tuple[str, ...]:
    """Without the braces and commas that come and go with the width of a line."""
    kept: list[str | None] = list(tokens)
    blocks: list[int | None] = []
    for position, token in enumerate(tokens):
        if token == "{":
            blocks.append(position if tokens[position - 1] in ("=>", "|", "||") else None)
        elif token == ";" and blocks:
            blocks[-1] = None
        elif token == "}" and blocks and (opener := blocks.pop()) is not None:
            kept[opener], kept[position] = None, "," if tokens[opener - 1] == "=>" else None
    plain: list[str] = []
    for token in filter(None, kept):
        if token in ("}", ")", ">") and plain[-1:] == [","]:
            plain.pop()
        if token != "," or plain[-1:] not in ([","], ["}"]):
            plain.append(token)
    return tuple(plain)
