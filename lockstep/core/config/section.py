"""What all tables of a rules file have in common."""

from msgspec import Struct

Strings = str | tuple[str, ...]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    pass


def as_tuple(value: Strings) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value
