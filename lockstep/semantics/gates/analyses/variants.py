"""Compare the variants that a gate admits with those that its dispatch handles.

A first run of each shows what it tests, and which variants are suspect. Both are run again for
each of those.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.analyses.handling import Pins, VariantWatch, branches, refusal
from lockstep.semantics.gates.evaluator.logic import (
    ALWAYS,
    NEVER,
    Condition,
    TooComplexError,
    Verdict,
)
from lockstep.semantics.gates.evaluator.values import Leaf, Tag, show
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.results import Coverage, UncoveredVariant

_MAX_VARIANTS = 256
_MAX_STEPS = 400_000
_DEPTHS = (3, 1, 0)
_OTHER = "any other value"


class _Subject(NamedTuple):
    """One thing that both functions test, by its text in each."""

    in_gate: str
    in_arms: str
    variants: list[Leaf]


def coverage(program: Program, gate: m.Function, arms: m.Function) -> Coverage | None:
    """None if the two test nothing in common."""
    for depth in _DEPTHS:
        with suppress(TooComplexError, RecursionError):
            return _Comparison(program, gate, arms, depth).run()
    sites = gate.header.site(gate.symbol), arms.header.site(arms.symbol)
    return Coverage(
        (UncoveredVariant("its variants", *sites, False, ("code too complex to follow",)),), 0
    )


class _Comparison:
    def __init__(self, program: Program, gate: m.Function, arms: m.Function, depth: int) -> None:
        self.program, self.depth, self.steps = program, depth, 0
        self.gate, self.arms = self._watch(gate), self._watch(arms)
        self.says_nothing = all(set(end.value) == {None} for end in self.gate.ends)
        self.operation = self._operation()
        if self.operation:
            self.gate = self._watch(gate, self.operation)

    def run(self) -> Coverage | None:
        subjects = list(self._subjects())
        if not subjects:
            return None
        gaps: dict[tuple[tuple[int, Leaf], ...], UncoveredVariant] = {}
        admitted = self.gate.admitted(self.says_nothing)
        admitted = self.gate.in_terms_of(admitted, {subject.in_gate for subject in subjects})
        for size in (1, 2):
            for chosen in combinations(range(len(subjects)), size):
                handled = self._handled([subjects[i] for i in chosen], subjects)
                for choice in self._suspects(subjects, chosen, admitted, handled):
                    is_known = any((single,) in gaps for single in choice)
                    if not is_known and (gap := self._gap([(subjects[i], v) for i, v in choice])):
                        gaps[choice] = gap
        return Coverage(tuple(gaps.values()), sum(len(subject.variants) for subject in subjects))

    def _watch(
        self, function: m.Function, pins: Pins = (), *, is_thorough: bool = False
    ) -> VariantWatch:
        if self.steps > _MAX_STEPS:
            raise TooComplexError
        watch = VariantWatch(self.program, self.depth, function, pins, is_thorough)
        self.steps += watch.steps + watch.logic.size // 4
        return watch

    def _handled(self, chosen: list[_Subject], subjects: list[_Subject]) -> Condition:
        """When the first run does work. Another subject's arm need not look at the chosen."""
        arms, logic, texts = self.arms, self.arms.logic, {s.in_arms for s in subjects}
        first = min(at.start for s in chosen for at in arms.tested[s.in_arms].values())
        looked = logic.any(arms.looked[subject.in_arms] for subject in chosen)
        works = logic.both(arms.returns(first), arms.works(first))
        handled = logic.choose(arms.in_terms_of(looked, texts), works, ALWAYS)
        own = [subject.in_arms for subject in chosen]
        return arms.in_terms_of(handled, own, own[0] if len(own) == 1 else "")

    def _suspects(
        self, subjects: list[_Subject], chosen: tuple[int, ...], admitted: int, handled: int
    ) -> Iterator[tuple[tuple[int, Leaf], ...]]:
        if admitted == NEVER or handled == ALWAYS:
            return
        if not chosen:
            yield ()
            return
        subject = subjects[chosen[0]]
        for variant in subject.variants:
            admits = self.gate.given(admitted, ((subject.in_gate, variant),))
            handles = self.arms.given(handled, ((subject.in_arms, variant),))
            for rest in self._suspects(subjects, chosen[1:], admits, handles):
                yield ((chosen[0], variant), *rest)

    def _gap(self, choice: list[tuple[_Subject, Leaf]]) -> UncoveredVariant | None:
        admitted, doubts = self._admits((*self.operation, *((s.in_gate, v) for s, v in choice)))
        if admitted == "no":
            return None
        run = self._watch(self.arms.function, tuple((s.in_arms, v) for s, v in choice))
        logic, (subject, variant) = run.logic, choice[0]
        tests = self.arms.tested[subject.in_arms]
        first = min(at.start for at in tests.values())
        # A return before the variant is looked at, as for empty input, handles none of them.
        if not run.raised and all(end.node.at.written.end < first for end in run.ends):
            return None
        returns, works = run.returns(first), run.works(first)
        hidden = [s.text for s in logic.symbols(returns) if s.kind == "opaque"]
        hidden = [text for text in hidden if subject.in_arms in text.replace("->", ".")]
        is_doubtful = bool(hidden) and logic.verdict(returns) == "unknown"
        is_refused = is_doubtful or logic.verdict(returns) == "no"
        # An arm that names a variant and does nothing is meant.
        is_named = all(show(v) in map(show, self.arms.tested[s.in_arms]) for s, v in choice)
        may_idle = len(choice) == 1 and not is_named and (len(tests) > 1 or branches(run.function))
        if not is_refused and not (may_idle and logic.verdict(logic.both(returns, works)) == "no"):
            return None
        doubts += tuple(dict.fromkeys(hidden)) if is_doubtful else ()
        name = " with ".join(self._spelled(s, v, alone=len(choice) == 1) for s, v in choice)
        gate, arms = self.gate.function, self.arms.function
        admitting = self.gate.tested.get(subject.in_gate, {})
        at = next(
            (at for leaf, at in admitting.items() if show(leaf) == show(variant)), gate.header
        )
        gate_site = at.site(gate.symbol, f"admits {name}")
        refused_at = refusal(run) if is_refused else None
        label = f"{'refuses' if is_refused else 'does nothing for'} {name}"
        return UncoveredVariant(
            name,
            gate_site,
            (refused_at or arms.header).site(arms.symbol, label),
            is_refused,
            doubts,
        )

    def _admits(self, pins: Pins) -> tuple[Verdict, tuple[str, ...]]:
        run = self._watch(self.gate.function, pins, is_thorough=True)
        logic, admitted = run.logic, run.admitted(self.says_nothing)
        verdict = logic.verdict(admitted)
        doubts = (symbol.text for symbol in logic.symbols(admitted) if symbol.kind == "opaque")
        return verdict, tuple(dict.fromkeys(doubts)) if verdict == "unknown" else ()

    def _subjects(self) -> Iterator[_Subject]:
        free, taken = dict(self.gate.tested), set()
        pairs = [(g, a) for a in self.arms.tested for g in free if self._are_alike(g, a)]
        for in_gate, in_arms in sorted(pairs, key=self._affinity, reverse=True):
            has_rival = sum(g == in_gate or a == in_arms for g, a in pairs) > 1
            is_same = _end_alike(in_gate, in_arms) or not has_rival
            if is_same and in_gate in free and in_arms not in taken:
                taken.add(in_arms)
                yield _Subject(
                    in_gate,
                    in_arms,
                    self._variants([*free.pop(in_gate), *self.arms.tested[in_arms]]),
                )
        for in_arms, tested in self.arms.tested.items():
            # A gate that does not look at what the dispatch switches on admits all of it.
            if not taken and not all(isinstance(t, int | float) for t in tested):
                taken.add(in_arms)
                yield _Subject(self._namesake(in_arms), in_arms, self._variants(list(tested)))

    def _operation(self) -> Pins:
        """One gate may serve many operations. `OP_MIRROR` is the case for `run_mirror`."""
        own, pins = set(vocabulary.words(self.arms.function.name)), []
        in_arms = {show(leaf) for tested in self.arms.tested.values() for leaf in tested}
        for text, tested in self.gate.tested.items():
            named = {leaf: set(vocabulary.words(show(leaf))) for leaf in tested}
            common = set.intersection(*named.values())
            fitting = [leaf for leaf, words in named.items() if set() < words - common <= own]
            if fitting and in_arms.isdisjoint(map(show, tested)):
                pins.append((text, max(fitting, key=lambda leaf: len(named[leaf]))))
        return tuple(pins)

    def _namesake(self, in_arms: str) -> str:
        names = [parameter.name for parameter in self.gate.function.code.parameters]
        root, dot, rest = in_arms.partition(".")
        return in_arms if root in names or len(names) != 1 else names[0] + dot + rest

    def _are_alike(self, in_gate: str, in_arms: str) -> bool:
        ours, theirs = self.gate.tested[in_gate], self.arms.tested[in_arms]
        shared = {*map(show, ours)} & {*map(show, theirs)}
        is_namesake = m.last_part(in_gate) == m.last_part(in_arms)
        are_numbers = [all(isinstance(v, int | float) for v in side) for side in (ours, theirs)]
        if any(are_numbers):
            return all(are_numbers) and len(theirs) > 1 and (len(shared) > 1 or is_namesake)
        return bool(shared or is_namesake) or any(
            {*map(show, self._members(one))} & {*map(show, other)}
            for one, other in ((ours, theirs), (theirs, ours))
        )

    def _affinity(self, pair: tuple[str, str]) -> tuple[bool, int, int]:
        (in_gate, in_arms), (ours, theirs) = pair, map(vocabulary.words, pair)
        shared = {*map(show, self.gate.tested[in_gate])} & {*map(show, self.arms.tested[in_arms])}
        is_same = in_gate.partition(".")[2] == in_arms.partition(".")[2]
        return is_same and "." in in_gate, len({*ours} & {*theirs}), len(shared)

    def _members(self, tested: "dict[Leaf, m.Span] | list[Leaf]") -> list[Tag]:
        scopes = {t.path.removesuffix(t.name): t for t in reversed(tested) if isinstance(t, Tag)}
        for scope, tag in scopes.items():
            for function in (self.arms.function, self.gate.function):
                if enum := self.program.enum_of(tag.path, function.at.source):
                    return [Tag(scope + name) for name in enum[1] if not _is_sentinel(name)]
        return []

    def _variants(self, tested: list[Leaf]) -> list[Leaf]:
        """Those that are named, and those that are not: the rest of the enum, or one stranger."""
        tested = [leaf for leaf in tested if isinstance(leaf, Tag)] or tested
        if numbers := {leaf for leaf in tested if isinstance(leaf, int)}:
            beside = {n + step for n in numbers for step in (-1, 1) if n + step > 0}
            return [*sorted(numbers | beside)[:_MAX_VARIANTS]]
        tag = next((leaf for leaf in tested if isinstance(leaf, Tag)), None)
        other = Tag(tag.path.removesuffix(tag.name) + _other_name(tag)) if tag else _OTHER
        variants = [*tested, *self._members(tested)] if self._members(tested) else [*tested, other]
        return list({show(leaf): leaf for leaf in variants}.values())[:_MAX_VARIANTS]

    def _spelled(self, subject: _Subject, variant: Leaf, *, alone: bool) -> str:
        text = _OTHER if _OTHER in show(variant) else show(variant)
        return text if alone and not isinstance(variant, int) else f"{subject.in_arms} = {text}"


def _end_alike(first: str, second: str) -> bool:
    """`op.src.type` may be `dst.src.type` or `src.type`, but is not `dst.mask.type`."""
    shorter, longer = sorted((first.split("."), second.split(".")), key=len)
    return shorter[1:] == longer[len(longer) - len(shorter) + 1 :]


def _other_name(tag: Tag) -> str:
    """A name of the same family as the tag, so that the two are taken to differ."""
    return _OTHER if "." in tag.path else f"{tag.name.partition('_')[0]}_{_OTHER}"


def _is_sentinel(name: str) -> bool:
    found = vocabulary.words(name)
    return bool(found) and (found[-1] in ("count", "last", "end") or "num" in found[:2])
