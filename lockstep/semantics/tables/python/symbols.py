"""When symbols from outside the tree may be taken to differ."""

from typing import Any

from lockstep.semantics.tables.python.values import External


def require_distinct(ones: list[Any], others: list[Any]) -> None:
    """Refuse unless values that look different, one from each side, really are.

    Two names in one namespace are taken for two members of an enumeration, as `lib.float16` and
    `lib.float32` are, and `lib.kind.MEMBER` is taken not to be None. But `sys.platform` may well
    equal a string.
    """
    for mine, theirs in ((ones, others), (others, ones)):
        symbols = {leaf.name: leaf for leaf in mine if type(leaf) is External}
        if not symbols:
            continue
        # Where both sides mix symbols with other values, they are records that line up.
        mixed = any(type(leaf) is not External for leaf in mine)
        homes = {_home(leaf.name) for leaf in theirs if type(leaf) is External}
        plain = [leaf for leaf in theirs if type(leaf) is not External]
        for name in sorted(symbols):
            if homes - {_home(name)} and not (mixed and _home(name) in homes):
                symbols[name].refuse()
            if any(leaf is not None or not _is_member(name) for leaf in plain) and not (
                mixed and homes
            ):
                symbols[name].refuse()


def _home(name: str) -> str:
    return name.rpartition(".")[0] or name


def _is_member(name: str) -> bool:
    parts = name.split(".")
    return parts[0] == "builtins" or (len(parts) > 2 and parts[-1].isupper())
