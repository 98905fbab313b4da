"""What the findings about features say alike."""

import shlex
from collections.abc import Sequence

from msgspec.structs import replace

from lockstep.core.facts import Facts
from lockstep.core.findings import Site, count
from lockstep.semantics.tables.model import Offer
from lockstep.siblings.features.verdict import Verdict


def kernel_name(verdict: Verdict) -> str:
    """The target, and which of its kernels where a family has many. With no family, its file."""
    member, flavor = verdict.member, verdict.group.partition("/")[2]
    if not verdict.group:
        parts = member.path.split("/")
        named = (i for i, part in enumerate(parts) if member.target in part)
        return "/".join(parts[max(min(max(named, default=len(parts)), len(parts) - 2), 0) :])
    return f"{member.target} {flavor}" if flavor else member.target


def kernel_names(verdicts: Sequence[Verdict]) -> str:
    """Of one target: `sm90 small and large`."""
    target, (first, *others) = verdicts[0].member.target, map(kernel_name, verdicts)
    if len(others) > 2:
        return f"{len(verdicts)} {target} kernels"
    *rest, last = first, *(name.removeprefix(f"{target} ") for name in others)
    return f"{', '.join(rest)} and {last}" if rest else last


def extent(verdict: Verdict) -> str:
    """` in 6 functions`, ` in launch`, or nothing."""
    functions = list(dict.fromkeys(site.symbol for site in verdict.sites if site.symbol))
    if len(functions) > 1:
        return f" in {count(len(functions), 'function')}"
    return f" in {functions[0]}" if functions and not verdict.member.function else ""


def sites_of(verdict: Verdict) -> tuple[Site, ...]:
    """A kernel with no trace of the feature is its own site."""
    member = verdict.member
    return verdict.sites or (Site(member.path, 1, member.function, anchor="kernel"),)


def gate_of(feature: str, offers: Sequence[Offer]) -> Site:
    verb = {True: "advertises", False: "withholds", None: "may offer"}[offers[0].offered]
    here = [offer for offer in offers if offer.site.line == offers[0].site.line]
    label = f"{offers[0].row or 'a row'} {verb} {feature}{for_shapes(here)}"
    if reason := _second_gate(offers[0]):
        label += f": this line offers it, but {reason}"
    return replace(offers[0].site, label=label)


def shut_gate(offer: Offer) -> str:
    """The gate that has to open, which need not be the line of the table."""
    reason = _second_gate(offer)
    return f"the second gate ({reason})" if reason else f"the gate in {place(offer.site)}"


def _second_gate(offer: Offer) -> str:
    return offer.why if offer.offered is False else ""


def for_shapes(offers: Sequence[Offer]) -> str:
    shapes = list(dict.fromkeys(offer.shape for offer in offers if offer.shape))
    return f" for {', '.join(shapes)}" if shapes else ""


def place(site: Site) -> str:
    return f"{site.path.rpartition('/')[2]}:{site.line}"


def how_to_port(verdict: Verdict) -> str:
    if verdict.code == "refused":
        return "port it and drop the refusal"
    if verdict.sources:
        return f"port it with `lockstep port --feature {shlex.quote(verdict.feature)}`"
    return "pass the missing arguments" if verdict.sites else "implement it"


def impact(facts: Facts, verdict: Verdict, default: str) -> str:
    """The user's sentence is about missing hunks. A refusal fails in its own way."""
    stated = facts.rules.feature[verdict.feature].impact
    return stated if stated and verdict.code != "refused" else default
