"""TOML with each value on one line, so that git can merge two branches' entries.

tomli-w spells keys and plain values, but spreads lists and tables over several lines. tomlkit
keeps them on one, but spaces its braces otherwise than the files that users have stored.
"""

from collections.abc import Mapping
from typing import Any


def toml_key(key: str) -> str:
    return _dumps(key, 0).removesuffix(" = 0")


def toml_value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(toml_lines(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    return _dumps("v", value).removeprefix("v = ")


def toml_lines(fields: Mapping[str, object]) -> list[str]:
    return [f"{toml_key(key)} = {toml_value(value)}" for key, value in fields.items()]


def _dumps(key: str, value: Any) -> str:
    import tomli_w  # Late: a hook writes no TOML.

    return tomli_w.dumps({key: value}).removesuffix("\n")
