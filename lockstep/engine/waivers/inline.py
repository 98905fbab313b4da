"""Apply the waivers in comments to findings."""

from collections.abc import Iterator

from msgspec.structs import replace

from lockstep.core.errors import did_you_mean
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Site
from lockstep.engine.waivers.comments import Comments
from lockstep.engine.waivers.differences import lands_in
from lockstep.engine.waivers.members import COPIES, HERE, Members, words_at
from lockstep.engine.waivers.model import Comment
from lockstep.engine.waivers.split import Excuse, Kind, excuse_sites

_PORTS = ("unported-change", "unported-feature")
_PROMISE = "ungated-feature"


class CommentWaivers:
    """The waivers in comments, and which of them were used."""

    def __init__(self, facts: Facts, comments: Comments, members: Members) -> None:
        self._facts = facts
        self.comments = comments
        self.used: dict[Comment, set[tuple[str, str]]] = {}
        """With the rule and path of each site that the comment applied to."""
        self._members = members
        self._targets_seen: set[str] = set()

    def apply(self, finding: Finding) -> list[Finding]:
        if not self.comments or finding.excuse:
            return [finding]
        if finding.target:
            self._targets_seen.add(finding.target.lower())
        excuses: dict[int, Excuse] = {}
        remarks: list[str] = []
        for position, site in enumerate(finding.sites):
            near = list(self._near(site))
            fitting = [c for c, at_origin in near if self._fits(c, finding, site, at_origin)]
            for comment in fitting:
                self.used.setdefault(comment, set()).add((finding.rule, site.path))
            if finding.rule == _PROMISE:
                fitting = [comment for comment in fitting if comment.verb == "ignore"]
            if fitting:
                # What is owed stays in the report, whatever else is said of it.
                excuses[position] = _excuse(min(fitting, key=lambda c: c.verb != "todo"))
            elif finding.rule != "unused-waiver":  # That says what is wrong itself.
                remarks += filter(None, (self._why_not(comment, finding) for comment, _ in near))
        return [
            part if part.excuse else replace(part, details=(*dict.fromkeys(remarks), *part.details))
            for part in excuse_sites(finding, excuses)
        ]

    def mistake(self, comment: Comment) -> str:
        if comment.mistake or comment.verb == "ignore":
            return comment.mistake
        if self.is_about_copies(comment):
            return ""
        known = self._members.known_names | {HERE, COPIES}
        for name in comment.names:
            if name.lower() not in known and name.lower() not in self._targets_seen:
                return f"there is no target `{name}`{self._suggestion(comment, name)}"
        return ""

    def is_about_copies(self, comment: Comment) -> bool:
        """Whether it may be meant for places that only a search finds, which can have any name."""
        if not self._facts.rules.changes.search:
            return False
        place = Site(comment.path, comment.line, comment.reach.symbol)
        names = set(map(str.lower, comment.names))
        return bool(names & {HERE, COPIES}) or not self._members.names_at(place)

    def _suggestion(self, comment: Comment, name: str) -> str:
        pairs = self._members.pairs_at(comment.path, comment.reach.symbol)
        here = sorted({member.target for pair in pairs for member in pair})
        if here:
            return did_you_mean(name, here) or f"; the targets here are {', '.join(here)}"
        return did_you_mean(name, sorted(self._members.known_names))

    def _near(self, site: Site) -> Iterator[tuple[Comment, bool]]:
        for place, at_origin in ((site, False), (site.origin, True)):
            for comment in self.comments.get(place.path, ()) if place else ():
                if place and comment.reach.covers(place):
                    yield comment, at_origin

    def _fits(self, comment: Comment, finding: Finding, site: Site, at_origin: bool) -> bool:
        if comment.verb == "ignore":
            return finding.rule in comment.names and not comment.mistake
        if finding.rule not in (*_PORTS, _PROMISE) or self.mistake(comment):
            return False
        names = set(map(str.lower, comment.names))
        if names & {HERE, COPIES} or self._is_of_copy(finding, site):
            return self._fits_copy(comment.verb, names, site, at_origin)
        lagging = self._members.names_at(site) or {(finding.target or "").lower()}
        names_lagging = not names.isdisjoint(lagging)
        if comment.verb == "todo":
            return names_lagging
        leading = self._members.names_at(site.origin) if site.origin else None
        names_leading = not names.isdisjoint(leading) if leading else not names_lagging
        if names_lagging and not names_leading:
            return not at_origin and self._covers_own_code(comment, site)
        return names_leading and not names_lagging

    def _is_of_copy(self, finding: Finding, site: Site) -> bool:
        if finding.rule != _PORTS[0] or not site.origin:
            return False
        return not self._members.pairs_between(site.path, site.symbol, site.origin.path)

    def _fits_copy(self, verb: str, names: set[str], site: Site, at_origin: bool) -> bool:
        lagging = words_at(site) - (words_at(site.origin) if site.origin else set())
        names_lagging = not names.isdisjoint({*lagging, COPIES if at_origin else HERE})
        if verb == "todo":
            return names_lagging
        return not names_lagging if at_origin else names_lagging

    def _covers_own_code(self, comment: Comment, site: Site) -> bool:
        """The lagging member calls this code its own. What a sibling adds beside it is not."""
        origin, reach = site.origin, comment.reach
        if origin is None or origin.end_line is None or reach.line < site.line < reach.end_line:
            return True
        return any(
            self._facts.cached(lands_in, source, lagging, origin, reach)
            for lagging, source in self._members.pairs_between(site.path, site.symbol, origin.path)
        )

    def _why_not(self, comment: Comment, finding: Finding) -> str:
        said = f"`{comment.order}` at {comment.place} does not waive this"
        if mistake := self.mistake(comment):
            return f"{said}: {mistake}"
        if comment.verb == "ignore":
            return ""
        if finding.rule == _PROMISE:
            return f"{said}: the table still promises what the code lacks"
        return f"{said}: it is about other targets or code" if finding.rule in _PORTS else ""


def _excuse(comment: Comment) -> Excuse:
    kind: Kind = "owed" if comment.verb == "todo" else "waived"
    return Excuse(kind, f"{kind} at {comment.place}: {comment.reason}")
