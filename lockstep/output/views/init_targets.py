"""The targets in the rules file that `init` writes."""

from collections.abc import Iterator, Sequence

from lockstep.core.store.toml import toml_key, toml_value
from lockstep.output.terminal import inert, printable
from lockstep.semantics.targets.build_files.proposal import ProposedTarget

_INTRODUCTION = """\
# A target is a chip that the build names. Narrow its sources to what is built for it, and give it
# the build's `defines`. A compile_commands.json makes these tables needless."""


def render(targets: Sequence[ProposedTarget], database: str | None) -> str:
    """To follow the families."""
    if database:
        return f"\n# Targets are taken from {printable(database)}, as long as none is declared.\n"
    blocks = ["\n".join(_table(proposed)) for proposed in targets]
    return inert("\n" + "\n\n".join([_INTRODUCTION, *blocks])) + "\n" if targets else ""


def summary(targets: Sequence[ProposedTarget], database: str | None) -> str:
    if database:
        return f"Targets will be taken from {printable(database)}.\n"
    return "".join(
        f"Target {target.arch}, from {printable(place)}{': commented out' * bool(reason)}.\n"
        for target, place, reason in targets
    )


def _table(proposed: ProposedTarget) -> Iterator[str]:
    target, off = proposed.target, "# " if proposed.reason_to_wait else ""
    if off:
        yield f"# {proposed.reason_to_wait}."
    yield f"{off}[target.{toml_key(target.arch)}]  # from {printable(proposed.found_at)}"
    yield f"{off}arch = {toml_value(target.arch)}"
    yield f"{off}sources = {toml_value(target.sources)}"
    if target.exclude:
        yield f"{off}exclude = {toml_value(target.exclude)}  # Named after other chips."
    if target.guessed:
        yield f"{off}guessed = {toml_value(target.guessed)}  # Perhaps not built: no errors."
