"""A gate tests a model's name where a capability is meant."""

from fnmatch import fnmatchcase

from msgspec.structs import replace

from lockstep.core import globs
from lockstep.core.config.host import Proxy
from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Site, count, first_of, merge
from lockstep.core.groups import grouped
from lockstep.semantics.gates.files import Files, Searched, host_files
from lockstep.semantics.gates.results import NameTest, NameTests
from lockstep.source.families.naming import split_location

_MAX_LISTED = 8


def check(facts: Facts) -> Outcome:
    counted = Outcome(checked={"proxy": len(facts.rules.proxy)})
    return merge([counted, *(_check_proxy(facts, name) for name in facts.rules.proxy)])


def _check_proxy(facts: Facts, name: str) -> Outcome:
    proxy, files = facts.rules.proxy[name], host_files(facts)
    if proxy.table and proxy.table not in facts.rules.table:
        hint = did_you_mean(proxy.table, facts.rules.table)
        where = facts.config.where(f"proxy.{name}.table")
        raise LockstepError(f"{where}: there is no table `{proxy.table}`{hint}")
    tests = files.cached(_tests, name)
    by_function = grouped(tests.steering, lambda test: (test.site.path, test.site.symbol))
    findings = [_finding(facts, name, found) for found in by_function.values()]
    return Outcome((*findings, *(_unread(name, site) for site in tests.unread)))


def _tests(facts: Facts, key: str, name: str) -> Searched[NameTests]:
    from lockstep.semantics.gates.analyses.identity import name_tests
    from lockstep.semantics.gates.program import Program

    files = host_files(facts)
    return Searched(name_tests(Program(files), facts.rules.proxy[name]), files.lookups)


def _finding(facts: Facts, name: str, tests: list[NameTest]) -> Finding:
    proxy, site = facts.rules.proxy[name], tests[0].site
    names = tuple(dict.fromkeys(n for test in tests for n in test.names))
    tested = ", ".join(f'"{value}"' for value in proxy.values if value in names)
    reason = _allowance(proxy, site)
    sides = facts.cached(_sides, name, names) if proxy.table and not reason else ()
    label, place = f"stands in for `{proxy.prefer}`", site.symbol or site.path
    return Finding(
        rule="identity-gate",
        severity="note" if reason else "error",
        message=f"{place} tests {proxy.field} for {tested} where {name} is meant",
        sites=tuple(replace(test.site, label=label) for test in tests),
        subject=f"{name} {site.path} {site.symbol}",
        details=(f"allowed: {reason}",) if reason else sides,
        impact=f"A model that has {name} under another name takes the wrong path.",
        next_step=f"test `{proxy.prefer}` instead, or give a reason in `proxy.{name}.allow`",
    )


def _allowance(proxy: Proxy, site: Site) -> str | None:
    symbol = (site.symbol or "").replace("::", ".")
    for place, reason in proxy.allow.items():
        path, function = split_location(place)
        pattern = function.replace("::", ".") or "*"
        is_named = fnmatchcase(symbol, pattern) or fnmatchcase(symbol, f"*.{pattern}")
        if is_named and globs.matches_any(site.path, [path]):
            return reason
    return None


def _sides(facts: Facts, name: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """The rows that the name selects, those that the capability does, and the difference."""
    from lockstep.semantics.gates.analyses.sides import read_capability, selects, values_of
    from lockstep.semantics.gates.program import Program
    from lockstep.semantics.tables.rows import read_table

    proxy, program = facts.rules.proxy[name], Program(Files(facts, ()))
    capability = read_capability(proxy.prefer)
    if capability is None:
        where = facts.config.where(f"proxy.{name}.prefer")
        raise LockstepError(f"{where}: `{proxy.prefer}` is not a condition, which `table` needs")
    named, capable = dict[str, bool](), dict[str, bool | None]()
    for row in read_table(facts, proxy.table or "").rows:
        own = [value for value in values_of(row.fields, proxy.field) if isinstance(value, str)]
        label = own[0] if own and "/" in row.name else row.name
        named[label] = named.get(label, False) or not set(names).isdisjoint(own or [row.name])
        capable[label] = capable.get(label) or selects(program, capability, row.fields)
    if not named:
        return ()
    adds = [row for row, has in capable.items() if has and not named[row]]
    drops = [row for row, has in capable.items() if has is False and named[row]]
    unstated = [row for row, has in capable.items() if has is None]
    changes = [
        f"{verb} {_listed(rows)}" for verb, rows in (("adds", adds), ("drops", drops)) if rows
    ]
    unmoved = "moves no row that can be told" if unstated else "moves no row"
    lines = [
        f"the name selects {_listed([row for row in named if named[row]])}",
        f"`{proxy.prefer}` selects {_listed([row for row in capable if capable[row]])}",
        f"the change {' and '.join(changes) or unmoved}",
    ]
    if unstated:
        unstated.sort(key=lambda row: not named[row])
        lines.append(f"{count(len(unstated), 'row')} cannot be told: {_listed(unstated)}")
    return tuple(lines)


def _listed(rows: list[str]) -> str:
    return first_of(rows, _MAX_LISTED) or "no row"


def _unread(name: str, site: Site) -> Finding:
    return Finding(
        rule="unknown-value",
        severity="warning",
        message=f"{site.symbol or site.path} is too complex to check for the proxy {name}",
        sites=(site,),
        subject=f"{name} {site.path} {site.symbol}",
        next_step="split the function, or waive this",
    )
