"""The waiver file."""

import re
from collections.abc import Iterable
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from lockstep.core.config.load import parse_toml
from lockstep.core.config.model import RuleName
from lockstep.core.config.validate import convert, refuse_other_version
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.store.toml import toml_lines
from lockstep.core.text import decode_verbatim

WAIVER_FILE = "lockstep-waivers.toml"
VERSION = 1

_HEADING = "# Written by `lockstep waive`, which keeps no comments: say it in the reason."


class _Strict(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class WaivedSite(_Strict, frozen=True, kw_only=True):
    """A site, without its line."""

    path: str
    symbol: str = ""
    code: str
    """A hash of the site's tokens."""
    origin: str = ""
    """For a change, the member that it was made in."""
    differs: tuple[str, ...] = ()
    """For a change, hashes of the statements by which it set the two members apart."""


class WaiverEntry(_Strict, frozen=True, kw_only=True):
    rule: RuleName
    fingerprint: Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]
    finding: str = ""
    """Its message, for readers."""
    reason: str
    change: bool = False
    """The finding shows only against a base, so its absence does not make the entry unused."""
    sites: tuple[WaivedSite, ...] = ()

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError(f"the waiver of {self.fingerprint} gives no reason")


class _WaiverFile(_Strict, frozen=True, kw_only=True):
    version: int
    waiver: tuple[WaiverEntry, ...] = ()


def read_entries(facts: Facts) -> tuple[WaiverEntry, ...]:
    route = facts.route(WAIVER_FILE)
    return facts.cached(_read) if route.links or route.problem is None else ()


def _read(facts: Facts) -> tuple[WaiverEntry, ...]:
    return parse(facts.read(WAIVER_FILE))


def parse(data: bytes) -> tuple[WaiverEntry, ...]:
    raw = parse_toml(data, WAIVER_FILE)
    refuse_other_version(raw, WAIVER_FILE, VERSION)
    return convert(raw, _WaiverFile, lambda _: WAIVER_FILE).waiver if raw else ()


def render(entries: Iterable[WaiverEntry], like: bytes | None = None) -> bytes:
    """Sorted, so that two branches that add waivers rarely conflict. Line ends stay as they are."""
    lines = [_HEADING, *toml_lines({"version": VERSION})]
    for entry in msgspec.to_builtins(sorted(entries, key=_order)):
        sites = entry.pop("sites", ())
        lines += ("", "[[waiver]]", *toml_lines(entry))
        lines += (line for site in sites for line in ("[[waiver.sites]]", *toml_lines(site)))
    text = "".join(f"{line}\n" for line in lines)
    if like and "\r\n" in decode_verbatim(like, WAIVER_FILE)[0]:
        text = text.replace("\n", "\r\n")
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise LockstepError(
            f"{WAIVER_FILE} cannot hold a path or reason that is not UTF-8"
        ) from None


def _order(entry: WaiverEntry) -> tuple[str, str, str, str]:
    return (entry.sites[0].path if entry.sites else "", entry.rule, entry.fingerprint, entry.reason)


def lines_by_fingerprint(facts: Facts) -> dict[str, int]:
    lines = facts.text(WAIVER_FILE).split("\n") if facts.exists(WAIVER_FILE) else []
    found: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        if match := re.search(r"fingerprint\W+([0-9a-f]{16})", line):
            found.setdefault(match[1], number)
    return found
