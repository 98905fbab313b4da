"""A finding's first line: what changed, and where it is missing, by function and file."""

from collections.abc import Sequence

from lockstep.core.findings import Site, count
from lockstep.source.model import unqualified

_MAX_NAMED = 2


def headline(summary: str, others: int, origins: Sequence[Site], sites: Sequence[Site]) -> str:
    """`others` is how many more groups of edits the finding holds."""
    source = origins[0]
    files = _short_paths([source.path, *(site.path for site in sites)])
    functions = _short_symbols([source, *sites])
    where = (
        f"{functions[source.symbol]} ({files[source.path]})"
        if source.symbol
        else files[source.path]
    )
    by_file: dict[str, dict[str | None, None]] = {}
    for site in sites:
        by_file.setdefault(site.path, {})[site.symbol] = None

    def place(path: str) -> str:
        symbols = list(by_file[path])
        if symbols == [source.symbol] or symbols == [None]:
            return f"its copy at line {sites[0].line}" if path == source.path else files[path]
        names = [functions[symbol] for symbol in symbols if symbol]
        named = _listed(names, "function")
        return named if path == source.path else f"{named} ({files[path]})"

    more = f" and {count(others, 'more change')}" if others else ""
    missing = (
        f"{'are' if others else 'is'} missing from {_listed(list(map(place, by_file)), 'file')}"
    )
    return f"{summary} in {where}{more} {missing}"


def _listed(names: list[str], noun: str) -> str:
    if len(names) > _MAX_NAMED:
        return f"{names[0]} and {count(len(names) - 1, f'more {noun}')}"
    return " and ".join(names)


def _short_paths(paths: list[str]) -> dict[str, str]:
    """Each with as few of its folders as tell it from the others."""
    parts = {path: path.split("/") for path in paths}

    def shortest(path: str) -> str:
        ours = parts[path]
        rivals = [other for other in parts.values() if other[-1] == ours[-1] and other != ours]
        lengths = range(1, len(ours))
        length = next((n for n in lengths if all(o[-n:] != ours[-n:] for o in rivals)), len(ours))
        return "/".join(ours[-length:])

    return {path: shortest(path) for path in parts}


def _short_symbols(sites: list[Site]) -> dict[str | None, str]:
    """A method keeps its class where another class of the file has one of that name."""
    symbols = {(site.path, site.symbol) for site in sites if site.symbol}
    shorts = [(path, unqualified(symbol)) for path, symbol in symbols]
    return {
        symbol: symbol if shorts.count((path, unqualified(symbol))) > 1 else unqualified(symbol)
        for path, symbol in sorted(symbols)
    }
