"""Host code must not reach a kernel that a target denies, or allows only on request."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core.errors import did_you_mean
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, merge
from lockstep.core.groups import grouped
from lockstep.semantics.gates.files import EVERYWHERE, Files, Searched, host_files
from lockstep.semantics.gates.results import Reach, Reached
from lockstep.source.lexer import names_in

RULE = "ungated-kernel"


class _Ban(NamedTuple):
    target: str
    kernel: str
    reason: str = ""
    variable: str | None = None
    """The environment variable that opts in."""

    @property
    def key(self) -> str:
        return f"target.{self.target}.{'opt-in' if self.variable else 'deny'}"


def check(facts: Facts) -> Outcome:
    bans, files = list(_bans(facts)), host_files(facts)
    mentions = files.search(ban.kernel for ban in bans)
    named = tuple(ban for ban in bans if mentions[ban.kernel])
    reaches = files.cached(_reaches, named) if named else []
    findings = (
        _finding(ban, calls)
        for ban, reach in zip(named, reaches, strict=True)
        for calls in grouped(reach, lambda r: (r.site.path, r.site.symbol, bool(r.opaque))).values()
    )
    own = Outcome(tuple(findings), {"restricted kernel": len({ban.kernel for ban in bans})})
    return merge([own, *(_never_named(facts, ban) for ban in bans if ban not in named)])


def _bans(facts: Facts) -> Iterator[_Ban]:
    for name, target in facts.rules.target.items():
        is_packs = facts.config.pack_of(f"target.{name}")
        if is_packs and target.sources and not facts.glob(target.sources):
            continue  # A release from before the target existed.
        yield from (_Ban(name, kernel, reason) for kernel, reason in target.deny.items())
        for kernel, variable in target.opt_in.items():
            if kernel not in target.deny:
                yield _Ban(name, kernel, variable=variable)


def _reaches(facts: Facts, key: str, bans: tuple[_Ban, ...]) -> Searched[list[Reach]]:
    from lockstep.semantics.gates.analyses.reach import reach
    from lockstep.semantics.gates.build import HostBuild, build_of, tells_apart
    from lockstep.semantics.gates.program import Program

    program, found = Program(host_files(facts)), list[tuple[str, HostBuild, Reach]]()
    for ban in bans:
        build = replace(build_of(facts, ban.target), unset=(ban.variable,) if ban.variable else ())
        # Targets that the code read so far does not tell apart share one answer.
        text = "".join(source.text for source in program.sources)
        alike = [r for k, b, r in found if k == ban.kernel and not tells_apart(text, b, build)]
        answer = alike[0] if alike else reach(program.built_for(build), ban.kernel)
        found.append((ban.kernel, build, answer))
    return Searched([answer for _, _, answer in found], program.files.lookups)


def _finding(ban: _Ban, calls: list[Reached]) -> Finding:
    first = calls[0]
    where = f"on {ban.target}" + (f" with ${ban.variable} unset" if ban.variable else "")
    gate = f"make the call depend on ${ban.variable}" if ban.variable else f"keep {ban.target} out"
    details = [*first.tests] or ["no condition in this function guards the call"]
    details += [f"reached when {' and '.join(first.example[-6:])}"] if first.example else []
    details += [f"here {', '.join(first.settings[:6])}"] if first.settings else []
    launch = replace(first.launch, label=f"launches {ban.kernel}")
    label = f"may be reachable {where}" if first.opaque else f"reachable {where}"
    prefix = f"{ban.target} {ban.kernel}"
    finding = Finding(
        rule=RULE,
        severity="error",
        message=f"{ban.kernel} can be launched {where}" + (f": {ban.reason}" if ban.reason else ""),
        sites=tuple(
            replace(c.site, label=label, anchor=f"{prefix} {c.site.anchor}") for c in calls
        ),
        related=(launch,) if first.launch != first.site else (),
        subject=f"{ban.kernel} {first.site.path} {first.site.symbol}",
        target=ban.target,
        details=tuple(details),
        next_step=f"{gate} in that condition, or change `{ban.key}`",
    )
    if not first.opaque:
        return finding
    hangs = ", ".join(f"`{text}`" for text in first.opaque[:3])
    return replace(
        finding,
        rule="unknown-value",
        severity="warning",
        message=f"whether {ban.kernel} can be launched {where} hangs on {hangs}",
        details=(*finding.details, *([f"denied: {ban.reason}"] if ban.reason else [])),
        next_step=f"{gate} by a test that `[host]` holds, or waive this",
    )


def _never_named(facts: Facts, ban: _Ban) -> Outcome:
    """No host code names it. Unless some kernel source does, the name is wrong."""
    config, everywhere = facts.config, Files(facts, EVERYWHERE)
    patterns = [p for target in facts.rules.target.values() for p in target.sources]
    if Files(facts, tuple(patterns)).search([ban.kernel])[ban.kernel]:
        return Outcome()
    cause = f"`{ban.kernel}` appears in no source file"
    if not (pack := config.pack_of(f"{ban.key}.{ban.kernel}")):
        if everywhere.search([ban.kernel])[ban.kernel]:
            return Outcome()
        hint = facts.cached(_hint, ban.kernel)
        return Outcome(problems=(f"{config.where(ban.key)}: {cause}{hint}",))
    note = Finding(
        rule=RULE,
        severity="note",
        message=f"{cause}, so `{ban.key}` of the pack {pack} guards nothing",
        sites=(),
        subject=ban.kernel,
        target=ban.target,
        next_step="nothing, unless it was renamed: a pack spans several releases",
    )
    return Outcome((note,))


def _hint(facts: Facts, kernel: str) -> str:
    patterns = [p for target in facts.rules.target.values() for p in target.sources]
    paths = Files(facts, (*patterns, *(facts.rules.host.sources or EVERYWHERE))).paths
    texts = (facts.read(path).decode(errors="replace") for path in paths if facts.exists(path))
    names = {n for text in texts for n in set(names_in(text)) if abs(len(n) - len(kernel)) < 4}
    return did_you_mean(kernel, sorted(names))
