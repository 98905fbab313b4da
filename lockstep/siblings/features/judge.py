"""Decide where one feature stands in each member of a set."""

from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core.config.features import Feature
from lockstep.core.config.section import as_tuple
from lockstep.core.facts import Facts
from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.discover.sketch import Sketch, similarity, sketch_of_unit
from lockstep.siblings.features import sites
from lockstep.siblings.features.comparison import HunkComparison, is_established
from lockstep.siblings.features.inheritance import Inheritance
from lockstep.siblings.features.missing import MissingHunk
from lockstep.siblings.features.required import Requirement
from lockstep.siblings.features.symbols import symbols_of
from lockstep.siblings.features.usage import Role, SymbolUse, Usage
from lockstep.siblings.features.verdict import Code, Verdict, unmarked
from lockstep.source.families.sets import SiblingSet
from lockstep.source.families.units import Unit, read_unit

# In short code, the feature's own hunks are enough to make two copies unlike.
_UNLIKE, _LONG = 0.35, 400
_INHERITED: tuple[tuple[Role, Code], ...] = (("work", "implemented"), ("refusal", "refused"))


class JudgedKernel(NamedTuple):
    verdict: Verdict
    unit: Unit
    gaps: list[MissingHunk]


class _Kernel(NamedTuple):
    """One member, read for one feature."""

    unit: Unit
    usage: Usage
    requirement: Requirement | None
    inheritance: Inheritance

    @property
    def misses_arguments(self) -> bool:
        return bool(self.requirement and self.requirement.missing)

    @property
    def meets_calls(self) -> bool:
        return bool(self.requirement and self.requirement.is_met)

    @property
    def spreads(self) -> bool:
        return bool(self.requirement and self.requirement.unclear)

    @property
    def is_marked_by_calls(self) -> bool:
        return bool(self.requirement and self.requirement.sites)

    @property
    def is_marked(self) -> bool:
        return bool(self.usage.uses) or self.is_marked_by_calls


class FeatureJudge:
    """The members of one set. All features share their alignments."""

    def __init__(self, facts: Facts, siblings: SiblingSet, edited: Unit | None = None) -> None:
        """`edited` stands in for the text that its member has in the tree."""
        self._features = facts.rules.feature
        self._group = siblings.name
        self._differs = symbols_of(siblings.differs)
        self._units = [
            edited if edited and edited.member == member else read_unit(facts, member)
            for member in siblings.members
        ]
        self._inheritances = [Inheritance(facts, unit, self._units) for unit in self._units]
        self._sketches: dict[Unit, Sketch] = {}
        self._alignments: dict[tuple[Unit, Unit], Alignment] = {}

    def judge(self, name: str) -> list[JudgedKernel]:
        feature = self._features[name]
        symbols = symbols_of(feature.symbols)
        usages = [Usage(unit, symbols, self._differs) for unit in self._units]
        if any(usage.serves and not usage.declining for usage in usages):
            usages = [
                Usage(u.unit, symbols, self._differs, u.declining) if u.declining else u
                for u in usages
            ]
        kernels = [
            _Kernel(u.unit, u, Requirement(u.unit, feature.calls) if feature.calls else None, bases)
            for u, bases in zip(usages, self._inheritances, strict=True)
        ]
        return [self._judge(name, feature, kernel, kernels) for kernel in kernels]

    def _judge(
        self, name: str, feature: Feature, own: _Kernel, kernels: list[_Kernel]
    ) -> JudgedKernel:
        unit, usage = own.unit, own.usage
        others = [k for k in kernels if k is not own and not k.usage.refuses]
        is_due = not feature.only or unit.member.target in as_tuple(feature.only)
        # Where no port is owed, siblings only serve to tell a partial feature from a whole one.
        needs_siblings = not usage.pins and (is_due or (usage.work and not usage.refuses))
        gaps = self._gaps(own, others if needs_siblings else [])
        refusals = usage.refusals if usage.refuses else _own_refusals(usage, others, gaps)
        blank = unmarked(name, feature, unit.member, self._group)
        shown_by = [k.unit.member.target for k in others if k.usage.serves or k.meets_calls]
        code = "refused" if refusals else _code(own, gaps, blank.code, bool(shown_by))
        missing, related = sites.of_gaps(unit, gaps)
        marked = missing or sites.of_status(unit, usage, own.requirement)
        is_plain = code != "implemented" or not usage.may_refuse
        verdict = replace(
            blank,
            code=code,
            applies=any(kernel.is_marked for kernel in kernels),
            owed=is_due and bool(gaps),
            sure=bool(refusals) or (any(gap.sure for gap in gaps) if gaps else is_plain),
            doubted=is_due and code == "unknown" and bool(shown_by or own.spreads),
            sites=sites.of_uses(unit, refusals, "refuses", "refusal") or marked,
            related=related,
            sources=_sources(gaps) if is_due else (),
            why=_why_unknown(own, blank.why) if code == "unknown" else "",
        )
        if not (gaps or own.is_marked_by_calls or usage.work or usage.serves or usage.refusals):
            verdict = self._without_hunks(verdict, own, tuple(shown_by) if is_due else ())
        return JudgedKernel(verdict, unit, gaps)

    def _without_hunks(self, verdict: Verdict, own: _Kernel, owed_to: tuple[str, ...]) -> Verdict:
        """For a member that does nothing with the feature, and has no place for any hunk."""
        unit, usage, inheritance = own.unit, own.usage, own.inheritance
        known = replace(verdict, code="absent", doubted=False, why="")
        if usage.pins:
            pins = sites.of_uses(unit, usage.pins, "switches off", "pin")
            return replace(known, owed=bool(owed_to), sites=pins)
        owed = bool(owed_to) and not inheritance.is_thin
        inherited = inheritance.uses(usage.symbols, self._differs)
        for role, code in _INHERITED:
            if found := [use for use in inherited if use.role == role]:
                site = sites.of_base(unit, inheritance.header, found[0])
                owed = owed and code == "refused"
                return replace(known, code=code, applies=True, owed=owed, sites=(site,))
        if owed and not own.requirement and all(use.statement.is_signature for use in usage.hunks):
            site = sites.of_kernel(unit, owed_to[0], usage.symbols.patterns)
            return replace(known, owed=True, sure=False, sites=(site,))
        return verdict

    def _gaps(self, own: _Kernel, others: list[_Kernel]) -> list[MissingHunk]:
        gaps: list[MissingHunk] = []
        requirement = own.requirement
        if requirement and requirement.sites:
            # A sibling that calls another helper at the same place shows the arguments as well.
            wanted = requirement.wanted if requirement.missing else []
            callers = [
                other
                for other in others
                if other.is_marked_by_calls
                or any(w.may_occur(other.unit.document.code) for w in wanted)
            ]
            callers.sort(key=lambda other: (not other.meets_calls, not other.is_marked_by_calls))
            leads = [self._alignment(other, own) for other in callers]
            gaps += requirement.gaps(leads)
        compared: set[tuple[object, ...]] = set()
        for other in others:
            if other.misses_arguments or not other.usage.hunks:
                continue
            if own.meets_calls and is_established(own.usage, other.usage):
                continue
            if own.usage.serves and self._are_unlike(own.unit, other.unit):
                continue
            compared = compared or {_spelling(own)}
            if (spelling := _spelling(other)) in compared:
                continue
            compared.add(spelling)
            alignment = self._alignment(other, own)
            found = HunkComparison(other.usage, own.usage, alignment, self._differs).gaps()
            if requirement and requirement.sites:
                found = [gap for gap in found if not _is_covered_by(requirement, gap)]
            found = _not_inherited(found, own.inheritance)
            known = set(map(sites.identity, gaps))
            gaps += (gap for gap in found if sites.identity(gap) not in known)
        return gaps

    def _are_unlike(self, first: Unit, second: Unit) -> bool:
        """Two designs of a kernel have a feature in different places, so hunks say nothing."""
        for unit in {first, second} - self._sketches.keys():
            self._sketches[unit] = sketch_of_unit(unit)
        ours, theirs = self._sketches[first], self._sketches[second]
        return min(ours.length, theirs.length) >= _LONG and similarity(ours, theirs) < _UNLIKE

    def _alignment(self, ours: _Kernel, theirs: _Kernel) -> Alignment:
        pair = ours.unit, theirs.unit
        if pair not in self._alignments:
            self._alignments[pair] = Alignment(*pair)
        return self._alignments[pair]


def _not_inherited(gaps: list[MissingHunk], inheritance: Inheritance) -> list[MissingHunk]:
    left = [gap for gap in gaps if not (gap.place and inheritance.provides(gap.place.function))]
    return left if left == gaps or any(gap.kind != "function" for gap in left) else []


def _sources(gaps: list[MissingHunk]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(gap.hunk.alignment.a.member.target for gap in gaps if gap.hunk))


def _spelling(kernel: _Kernel) -> tuple[object, ...]:
    """The hunks as written. Members with equal hunks need not be compared."""
    return tuple((u.statement.symbol, u.statement.tokens, u.unread) for u in kernel.usage.hunks)


def _is_covered_by(requirement: Requirement, gap: MissingHunk) -> bool:
    """Whether the gap is an argument that the feature's `calls` rule checks anyway."""
    is_wanted = all(any(w.matches(name) for w in requirement.wanted) for name in gap.names)
    is_changed = gap.kind in ("argument", "expression")
    return is_wanted and is_changed and any(gap.place is s.statement for s in requirement.sites)


def _own_refusals(usage: Usage, others: list[_Kernel], gaps: list[MissingHunk]) -> list[SymbolUse]:
    """Refusals in place of missing hunks, but for those that a sibling has as well."""
    if not gaps:
        return []
    shared = {name for other in others for use in other.usage.refusals for name in use.names}
    return [use for use in usage.refusals if use.is_outright and shared.isdisjoint(use.names)]


def _code(own: _Kernel, gaps: list[MissingHunk], blank: Code, sibling_has_it: bool) -> Code:
    requirement, usage = own.requirement, own.usage
    if requirement and requirement.sites:
        if gaps:
            return "partial" if requirement.is_begun else "absent"
        return "unknown" if requirement.unclear else "implemented"
    if gaps:
        return "partial" if usage.work else "absent"
    if usage.serves:
        return "implemented"
    if usage.hunks:
        return "unknown"
    return "absent" if sibling_has_it and not requirement else blank


def _why_unknown(own: _Kernel, unmarked_why: str) -> str:
    if own.requirement and own.requirement.unclear:
        return f"a call of {own.requirement.unclear[0].call.callee} spreads its arguments"
    if own.usage.hunks:
        return f"it declares {own.usage.hunks[0].names[0]}, and does nothing with it"
    return unmarked_why
