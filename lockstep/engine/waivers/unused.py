"""The findings that waivers give rise to: those that waive nothing, and the ports still owed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lockstep.core.config.model import Rules
from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Site
from lockstep.engine.rules.registry import CHECKS
from lockstep.engine.waivers.differences import places_that_differ
from lockstep.engine.waivers.file import WAIVER_FILE, WaiverEntry, lines_by_fingerprint
from lockstep.engine.waivers.inline import CommentWaivers
from lockstep.engine.waivers.members import Members, is_named
from lockstep.engine.waivers.model import Comment
from lockstep.engine.waivers.recorded import CHANGE
from lockstep.source.families.sets import Member

UNUSED = "unused-waiver"


_Difference = tuple[Member, Site]
"""A member that lags, and its site, with the other's code as the origin."""


def has_run(rule: str, rules: Rules) -> bool:
    """A rule that these rules give no work says nothing about its waivers."""
    module = rule.replace("-", "_")
    if rule == "unknown-value":  # Every kind of check reports it.
        return True
    return any(check.module == module and check.applies(rules) for check in CHECKS)


def of_comments(facts: Facts, members: Members, inline: CommentWaivers) -> Iterator[Finding]:
    comments = list(dict.fromkeys(c for found in inline.comments.values() for c in found))
    judged = [
        c
        for c in comments
        if c.mistake
        or (_is_judged(c, facts.rules) and not (_is_about_changes(c) and inline.is_about_copies(c)))
    ]
    sound = [comment for comment in judged if not inline.mistake(comment)]
    undecided = [c for c in sound if c.verb == "todo" or c not in inline.used]
    differences = _differences(facts, members, undecided)
    for comment in judged:
        if mistake := inline.mistake(comment):
            yield _of_comment(comment, f"waives nothing: {mistake}", "correct the comment")
        elif comment not in inline.used and comment not in differences:
            cause = "covers no difference" if _is_about_changes(comment) else "covers no finding"
            yield _of_comment(comment, cause, "remove the comment, or move it to what it is about")
        elif comment.verb == "todo":
            told = {path for _, path in inline.used.get(comment, ())}
            owed = {site.path: (m, site) for m, site in reversed(differences.get(comment, []))}
            yield from (_owed(comment, *owed[path]) for path in sorted(owed.keys() - told))


def of_entries(facts: Facts, unused: Sequence[WaiverEntry]) -> Iterator[Finding]:
    lines = lines_by_fingerprint(facts) if unused else {}
    for entry in unused:
        line = lines.get(entry.fingerprint, 1)
        yield Finding(
            rule=UNUSED,
            severity="warning",
            message=f"the waiver of {entry.rule} {entry.fingerprint} waives nothing any more",
            sites=(Site(WAIVER_FILE, line, label=entry.finding, anchor=entry.fingerprint),),
            subject=f"{entry.fingerprint} {entry.reason}",
            next_step="remove it with `lockstep waive --prune`",
        )


def _is_judged(comment: Comment, rules: Rules) -> bool:
    if comment.verb != "ignore":
        return has_run(CHANGE, rules) or has_run("unported-feature", rules)
    # These can fire for a change alone, and a branch still needs their comments after the commit.
    passing = ["uncovered-sibling", "duplicate-source"]
    if any(target.required_by for target in rules.target.values()):
        passing.append("missing-entry-point")
    return all(has_run(rule, rules) and rule not in passing for rule in comment.names)


def _is_about_changes(comment: Comment) -> bool:
    return comment.verb != "ignore" or CHANGE in comment.names


def _differences(
    facts: Facts, members: Members, comments: list[Comment]
) -> dict[Comment, list[_Difference]]:
    """Only the comments whose code differs from a sibling that they are about are keys."""
    by_pair: dict[tuple[Member, Member], list[Comment]] = defaultdict(list)
    for comment in filter(_is_about_changes, comments):
        for member, sibling in members.pairs_at(comment.path, comment.reach.symbol):
            names = comment.names
            if comment.verb == "ignore" or is_named(member, names) != is_named(sibling, names):
                by_pair[member, sibling].append(comment)
    asked = {
        pair: (*pair, tuple((c.reach, _is_judged_widely(c, pair[0])) for c in listed))
        for pair, listed in by_pair.items()
    }
    facts.prepare((places_that_differ, arguments) for arguments in asked.values())
    found: dict[Comment, list[_Difference]] = {}
    for (member, sibling), listed in by_pair.items():
        try:
            answers = facts.cached(places_that_differ, *asked[member, sibling])
        except UnreadableError:
            found |= {comment: found.get(comment, []) for comment in listed}
            continue
        for comment, places in zip(listed, answers, strict=True):
            if places:
                lags = is_named(member, comment.names)
                site, origin = places if lags else places[::-1]
                difference = (member if lags else sibling, replace(site, origin=origin))
                found.setdefault(comment, []).append(difference)
    return found


def _is_judged_widely(comment: Comment, member: Member) -> bool:
    """A comment may stand where a finding pointed, which can be beside the difference.

    But a `todo` for another member has to end with its port, whatever differs nearby.
    """
    return comment.verb != "todo" or is_named(member, comment.names)


def _of_comment(comment: Comment, cause: str, next_step: str) -> Finding:
    said = f"{comment.order} -- {comment.reason}"
    return Finding(
        rule=UNUSED,
        severity="warning",
        message=f"`lockstep: {comment.order}` {cause}",
        sites=(Site(comment.path, comment.line, comment.reach.symbol, anchor=said),),
        subject=f"{comment.path} {comment.reach.symbol} {said}",
        next_step=next_step,
    )


def _owed(comment: Comment, member: Member, site: Site) -> Finding:
    assert site.origin
    where = f" in {site.origin.symbol}" if site.origin.symbol else ""
    return Finding(
        rule=CHANGE,
        severity="note",
        message=f"a change{where} is still owed to {member.target}",
        sites=(site,),
        related=(site.origin,),
        subject=f"owed {site.path} {site.symbol} {site.anchor} {comment.reason}",
        target=member.target,
        details=(f"owed at {comment.place}: {comment.reason}",),
        next_step="port it (`lockstep audit -v` has the command), then remove the comment at"
        f" {comment.place}",
        excuse="owed",
    )
