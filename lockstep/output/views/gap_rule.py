"""A gap as text to paste into a rules file."""

from collections.abc import Iterator, Sequence

from lockstep.core.store.toml import toml_key, toml_value
from lockstep.engine.status.gap_rules import GapRule
from lockstep.output.terminal import clip, inert
from lockstep.siblings.gaps.model import Side


def render(rule: GapRule) -> str:
    name = rule.gap.name
    advice = [
        "# Add this to lockstep.toml, less any symbol that other code uses too. `lockstep check`",
        f"# then shows what is missing, and `lockstep port --feature {name}` writes what it can.",
    ]
    families = (["", *family_lines(name, members)] for name, members in rule.families.items())
    lines = [*advice, *feature_lines(rule, None), *(line for table in families for line in table)]
    return inert("\n".join(lines))


def feature_lines(rule: GapRule, most: int | None) -> Iterator[str]:
    """`most` is how many kernels to name on each side."""
    gap, feature = rule.gap, rule.feature
    yield f"[feature.{gap.name}]"
    yield from _kernels("used in", gap.has, most)
    yield from _kernels("not in ", gap.lacks, most)
    yield f"symbols = {toml_value(feature.symbols)}"
    if feature.calls:
        yield f"calls.to = {toml_value(feature.calls.to)}"
        yield f"calls.pass = {toml_value(feature.calls.passes)}"
    yield f"families = {toml_value(feature.families)}"


def family_lines(name: str, members: dict[str, str]) -> Iterator[str]:
    yield f"[family.{toml_key(name)}]"
    for target, location in members.items():
        yield f"members.{toml_key(target)} = {toml_value(location)}"


def _kernels(verb: str, sides: Sequence[Side], most: int | None) -> Iterator[str]:
    shown = sides[:most]
    for side in shown:
        place = side.member.location
        if side.sites and verb == "used in":
            place = f"{side.sites[0].path}:{side.sites[0].line}"
        elif side.sites:
            place += ", but for a part"
        more = (
            f" and {len(sides) - len(shown)} more" if side is shown[-1] and sides != shown else ""
        )
        yield f"# {verb} {clip(place, None)}{more}"
