"""The rules file that `init` writes."""

from collections.abc import Iterator, Sequence

from lockstep.core.config.model import FORMAT_VERSION
from lockstep.core.findings import count
from lockstep.core.store.toml import toml_key, toml_value
from lockstep.engine.status.gap_rules import GapRule
from lockstep.output.terminal import inert
from lockstep.output.views import gap_rule
from lockstep.output.views.discover_text import HEADINGS, heading, link_folders
from lockstep.siblings.discover.patterns import Written
from lockstep.siblings.discover.proposal import Proposal

_WIDTH = 100

_INTRODUCTION = """\
# A family holds siblings: near-copies of which none should be changed alone by accident.
# These were discovered. Delete any that should go their own ways.
# `lockstep discover` shows the siblings that this file does not cover."""
_POLICY = """\
[changes]
block = "proof"  # A missed edit is a warning unless it provably hurts; "portable" blocks more."""


def render(proposal: Proposal, offered: Sequence[GapRule]) -> str:
    blocks = [[_INTRODUCTION, f"version = {FORMAT_VERSION}"], list(_pack(proposal.pack)), [_POLICY]]
    blocks += [*_features(offered), list(_targets(proposal))]
    for title in HEADINGS:
        families = [item for item in proposal.families.items() if heading(item[1].sets[0]) == title]
        blocks += [[f"# --- {title} ---"] if families else []]
        blocks += (list(_table(name, written)) for name, written in families)
    blocks.append([f"# {line}" for line in what_is_left_out(proposal)])
    return inert("\n\n".join("\n".join(block) for block in blocks if block)) + "\n"


def what_is_left_out(proposal: Proposal) -> Iterator[str]:
    if proposal.left_out:
        sets = count(proposal.left_out, "set")
        yield f"Left out to keep the file short, and so only searched for: {sets} within a target."
        yield "`lockstep discover` lists them; `lockstep init --all --dry-run` has their rules."


def _pack(pack: str | None) -> Iterator[str]:
    if pack:
        yield "# lockstep ships rules for this library. To add them, uncomment:"
        yield f"# extends = {toml_value([pack])}"


def _table(name: str, written: Written) -> Iterator[str]:
    family = written.family
    low, high = (f"{f(s.similarity for s in written.sets):.0%}" for f in (min, max))
    alike = low if low == high else f"{low} to {high}"
    sets = f"{count(len(written.sets), 'set')}, " if len(written.sets) > 1 else ""
    yield f"[family.{name}]  # {sets}{alike} alike"
    if isinstance(family.members, dict):
        yield from (f"members.{toml_key(t)} = {toml_value(m)}" for t, m in family.members.items())
        return
    yield f"pattern = {toml_value(family.pattern)}"
    yield _list("targets", family.targets)
    if family.exclude:
        yield "# Unlike their namesakes, or in another family:"
        yield _list("exclude", family.exclude)


def _features(offered: Sequence[GapRule]) -> Iterator[list[str]]:
    if offered:
        yield [
            "# The best gaps of `lockstep status`. If all siblings should have one, uncomment it:",
            "# `lockstep check` then shows what is missing.",
        ]
    tables = [list(gap_rule.feature_lines(rule, most=1)) for rule in offered]
    families = {name: members for rule in offered for name, members in rule.families.items()}
    tables += (list(gap_rule.family_lines(*family)) for family in families.items())
    yield from ([f"# {line}" for line in table] for table in tables)


def _targets(proposal: Proposal) -> Iterator[str]:
    if proposal.pack or not proposal.discovery.links:
        return
    folder, _, number = link_folders(proposal.discovery)[0]
    link = next(
        link for link in proposal.discovery.links if (link.rpartition("/")[0] or ".") == folder
    )
    sources = f"{folder}/*.{link.rpartition('.')[2]}".removeprefix("./")
    yield f"# {folder} has {count(number, 'symlink')}. To check that they suit its GPU, name it:"
    yield "# [target.linked]"
    yield '# arch = "sm_90"'
    yield f"# sources = {toml_value([sources])}"


def _list(key: str, values: Sequence[str]) -> str:
    line = f"{key} = {toml_value(values)}"
    if len(line) <= _WIDTH:
        return line
    rows = [" "]
    for item in (f" {toml_value(value)}," for value in values):
        if rows[-1].strip() and len(rows[-1] + item) > _WIDTH:
            rows.append(" ")
        rows[-1] += item
    return "\n".join([f"{key} = [", *rows, "]"])
