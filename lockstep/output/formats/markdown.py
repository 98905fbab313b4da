"""Findings as a report that can be filed as an issue."""

from collections.abc import Iterable, Iterator, Sequence

from lockstep import __version__
from lockstep.core.findings import Finding, Site, count, some_of
from lockstep.core.groups import gathered, grouped
from lockstep.output import checklist, matrix
from lockstep.output import results as words
from lockstep.output.excerpts import Excerpts, place, same_place
from lockstep.output.markup import bullets, code, fence, fit, prose, size
from lockstep.output.results import Results
from lockstep.output.terminal import clip, printable

_ROOM = 62_000  # An issue holds 65,536 characters. The rest is for headings.
_ROOM_FOR_PART = 6_000
_ROOM_FOR_HUNKS = 10_000
_ROOM_FOR_NAMES = 16_000
_LONGEST_TITLE = 200  # An issue's title holds 256.
_MOST_IN_FULL = 12
_UNFOLDED = 3
_MOST_HUNK_LINES, _WIDEST_LINE, _MOST_LISTED = 15, 160, 10


def title(results: Results) -> str:
    """Plain text, on one line."""
    loud, pending, _ = _by_urgency(results.outcome.findings)
    if results.outcome.problems:
        return "lockstep could not check everything"
    if not (leading := loud or pending):
        return "lockstep found no errors or warnings"
    rest = f" (and {count(len(leading) - 1, 'more finding')})" if leading[1:] else ""
    return printable(clip(leading[0].message, _LONGEST_TITLE) + rest)


def render(results: Results) -> str:
    outcome = results.outcome
    loud, pending, notes = _by_urgency(outcome.findings)
    head = [
        f"# {prose(title(results))}",
        " ".join([words.verdict(results), *words.rest_of_verdict(results)]),
        *_section("Not checked", bullets(list(map(prose, outcome.problems)), _ROOM_FOR_PART)),
    ]
    if outcome.cells:
        head += _section("Where each feature stands", matrix.render(outcome.cells, _ROOM_FOR_PART))
    tasks = checklist.items([*loud, *pending], results)
    other_notes = bullets(list(map(_one_line, notes)), _ROOM_FOR_PART // 2)
    tail = [
        *_section("Checklist", bullets(tasks, _ROOM_FOR_PART)),
        *_section("Other notes", _details(count(len(notes), "note"), other_notes)),
        f"---\n\n{prose(words.scope(results, for_others=True))} Written by lockstep {__version__}.",
    ]
    room = _ROOM - sum(size(block) + 2 for block in [*head, *tail])
    excerpts = Excerpts(results.facts)
    wrong = _findings(loud, excerpts, room - (_ROOM_FOR_PART if pending else 0), _MOST_IN_FULL)
    gaps = _findings(pending, excerpts, room - size(wrong), max(_MOST_IN_FULL - len(loud), 0))
    body = [*_section("What is wrong", wrong), *_section("Gated off or owed", gaps)]
    return "\n\n".join([*head, *body, *tail])


def _by_urgency(findings: Iterable[Finding]) -> tuple[list[Finding], ...]:
    """Errors and warnings; notes about work that is still to do; other notes."""
    loud, pending, notes = list[Finding](), list[Finding](), list[Finding]()
    for finding in findings:
        is_gated = finding.gate is not None and finding.excuse is None
        if finding.severity != "note":
            loud.append(finding)
        else:
            (pending if is_gated or finding.excuse == "owed" else notes).append(finding)
    return loud, pending, notes


def _section(heading: str, text: str) -> list[str]:
    return [f"## {heading}", text] if text else []


def _findings(findings: Sequence[Finding], excerpts: Excerpts, room: int, most: int) -> str:
    """The first in full, and the others on a line each."""
    kept_for_lines = min(room // 3, _ROOM_FOR_PART * len(findings[1:]))
    whole = fit((_in_full(f, excerpts) for f in findings[:most]), room - kept_for_lines)
    if rest := findings[len(whole) :]:
        room -= sum(size(block) + 2 for block in whole)
        whole += [f"### {len(rest):,} more"] if whole else []
        whole.append(bullets(list(map(_one_line, rest)), room))
    return "\n\n".join(whole)


def _in_full(finding: Finding, excerpts: Excerpts) -> str:
    blocks = [f"### {prose(finding.message)}", _tag(finding)]
    blocks += [_sentence(finding.impact)] if finding.impact else []
    sites = [site for site in finding.sites if not same_place(site, finding.gate)]
    where = bullets(list(_where(finding.sites if sites else ())), _ROOM_FOR_NAMES)
    details = bullets(list(map(prose, finding.details)), _ROOM_FOR_PART // 3)
    blocks.append(f"{where}\n{details}".strip())
    blocks += _folded(list(_sites(sites, excerpts)), is_urgent=finding.severity != "note")
    if finding.gate:
        blocks.append(_quote("The gate is at", finding.gate, excerpts))
    blocks += [_quote("See", site, excerpts) for site in words.evidence(finding)[:2]]
    blocks.append(f"**Next:** {prose(finding.next_step)}")
    return "\n\n".join(filter(None, blocks))


def _folded(hunks: Sequence[str], *, is_urgent: bool) -> list[str]:
    kept = fit(hunks, _ROOM_FOR_HUNKS)
    if len(kept) < len(hunks):
        kept.append("`lockstep check --full` shows the other places.")
    if len(kept) <= (2 * _UNFOLDED if is_urgent else 1):
        return kept
    if not is_urgent:
        return [_details("The places", "\n\n".join(kept))]
    return [*kept[:_UNFOLDED], _details("The other places", "\n\n".join(kept[_UNFOLDED:]))]


def _details(summary: str, text: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>" if text else ""


def _one_line(finding: Finding) -> str:
    where = "; ".join(fit(_where(finding.sites), _ROOM_FOR_NAMES))
    return " ".join(filter(None, (_sentence(finding.message), where, f"({_tag(finding)})")))


def _tag(finding: Finding) -> str:
    parts = (finding.severity, words.excuse_words(finding), code(finding.rule))
    return ", ".join([*filter(None, parts), f"fingerprint {code(finding.fingerprint)}"])


def _where(sites: Iterable[Site]) -> Iterator[str]:
    """Each file, with all of its functions that have a site."""
    for path, found in grouped(sites, lambda site: site.path).items():
        names = [code(name) for name in dict.fromkeys(site.symbol for site in found) if name]
        listed = some_of(names, len(fit(names, _ROOM_FOR_NAMES - 1000)))
        yield f"In {code(path)}: {listed}" if names else f"In {code(path)}"


def _sites(sites: Sequence[Site], excerpts: Excerpts) -> Iterator[str]:
    """Sites that have the same fault, over the same text, are told once."""
    groups = grouped(sites, lambda site: (site.label, _code(site.origin or site, excerpts)))
    has_one_file = len({site.path for site in sites}) == 1
    for (label, quoted), group in groups.items():
        places = list(dict.fromkeys(code(place(site)) for site in group))
        lead = f"At {_lines(group) if has_one_file else some_of(places, _MOST_LISTED)}"
        lead += f": {prose(label)}" if label else ""
        if origin := group[0].origin:
            lead += f". From {code(place(origin))}:"
            quoted = _code(origin, excerpts, framed=True)
        yield f"{lead}\n\n{quoted}".strip()


def _lines(sites: Sequence[Site]) -> str:
    """`lines 4, 9 in f; 20 in g`."""
    by_symbol = gathered(dict.fromkeys((site.symbol, str(site.line)) for site in sites))
    parts = [
        some_of(lines, _MOST_LISTED) + (f" in {code(symbol)}" if symbol else "")
        for symbol, lines in by_symbol.items()
    ]
    parts[_MOST_LISTED:] = ["and more"] if parts[_MOST_LISTED:] else []
    return ("lines " if len({site.line for site in sites}) > 1 else "line ") + "; ".join(parts)


def _quote(lead: str, site: Site, excerpts: Excerpts) -> str:
    label = f": {prose(site.label)}" if site.label else ""
    return f"{lead} {code(place(site))}{label}\n\n{_code(site, excerpts)}".strip()


def _code(site: Site, excerpts: Excerpts, framed: bool = False) -> str:
    excerpt = excerpts.of(site, _MOST_HUNK_LINES, _WIDEST_LINE, framed)
    lines = [line for _, line in excerpt.lines]
    lines += [f"... {count(excerpt.omitted, 'more line')}"] if excerpt.omitted else []
    return fence(lines, site.path) if any(lines) else ""


def _sentence(text: str) -> str:
    return prose(text).rstrip(".") + "."
