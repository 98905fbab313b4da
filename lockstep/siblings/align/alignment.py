"""Line up the statements of two members. Each function is aligned when it is first asked about."""

import keyword
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import filterfalse

from lockstep.siblings.align.pairing import pair_functions
from lockstep.siblings.align.sequences import (
    Pairs,
    best_pairs,
    equal_pairs,
    gaps,
    similarity,
    slide_outwards,
)
from lockstep.siblings.align.target_names import TargetNames
from lockstep.source.families.units import Unit
from lockstep.source.locals import local_names, substituted, variables_among
from lockstep.source.model import Function, Statement

Row = tuple[Statement | None, Statement | None]
Key = tuple[str, ...]
Learn = Callable[[list[Statement]], set[str]] | None
"""Gives the names that the two sides may each spell in their own way."""

_MIN_SIMILARITY = 0.5
_CONTROL = frozenset({*keyword.kwlist, "case", "do", "switch", "true", "false", "const"})
_PUNCTUATION = frozenset("(),;.[]{}:")


class FunctionAlignment:
    """One function of each member, aligned; or all that lies outside their functions."""

    def __init__(
        self,
        a: list[Statement],
        b: list[Statement],
        target_names: TargetNames,
        learn: Learn,
        known: Mapping[str, str],
    ) -> None:
        self.a, self.b = a, b
        self.renames = dict(known)
        """The second member's name for each local that it names otherwise."""
        self._target_names = target_names
        self.equal: set[Statement] = set(a)
        # Most functions are untouched by a change, and need not even be split into tokens.
        is_copy = len(a) == len(b) and all(x.code == y.code for x, y in zip(a, b, strict=True))
        pairs = [(i, i) for i in range(len(a))] if is_copy else self._align(learn=learn)
        self.partners = {a[i]: b[j] for i, j in pairs}
        self.origins = {b[j]: a[i] for i, j in pairs}

    @property
    def differences(self) -> int:
        """How many statements, on either side, the other lacks or writes otherwise."""
        return len(self.a) + len(self.b) - 2 * len(self.equal)

    def neutral(self, tokens: Sequence[str]) -> Key:
        """Tokens of the second member, fit to compare."""
        return self._target_names.neutral.of_all(tokens)

    def renamed(self, tokens: Sequence[str]) -> Key:
        """Tokens of the first member, fit to compare."""
        if self.a and not self.renames.keys().isdisjoint(tokens):
            tokens = substituted(tokens, self.renames, self.a[0].document.language)
        return self.neutral(tokens)

    def translate(self, token: str) -> str:
        """A token of the first member, as the second would write it."""
        return self.renames.get(token) or self._target_names.translate(token)

    def rows(self) -> list[Row]:
        """Both sides in order. A statement without a partner stands beside `None`."""
        rows: list[Row] = []
        pending = iter(self.b)
        for ours in self.a:
            if partner := self.partners.get(ours):
                rows += ((None, theirs) for theirs in iter(pending.__next__, partner))
            rows.append((ours, partner))
        return [*rows, *((None, theirs) for theirs in pending)]

    def _align(self, *, learn: Learn) -> Pairs:
        self._keys_b = [self.neutral(statement.tokens) for statement in self.b]
        pairs = self._match()
        if (
            learn
            and self._keys_a != self._keys_b
            and (renames := self._learn_renames(pairs, learn))
        ):
            self.renames = renames | self.renames
            pairs = self._match()
        self.equal = {self.a[i] for i, j in pairs if self._keys_a[i] == self._keys_b[j]}
        return pairs

    def _match(self) -> Pairs:
        self._keys_a = [self.renamed(statement.tokens) for statement in self.a]
        keys_a, keys_b = self._keys_a, self._keys_b
        if keys_a == keys_b:
            return [(i, i) for i in range(len(keys_a))]
        # A lone brace equals any other, so it may only pair once the real statements have.
        solid_a, solid_b = (
            [i for i, key in enumerate(keys) if _is_solid(side[i], key)]
            for side, keys in ((self.a, keys_a), (self.b, keys_b))
        )
        items = [keys_a[i] for i in solid_a], [keys_b[j] for j in solid_b]
        depths = [self.a[i].depth for i in solid_a], [self.b[j].depth for j in solid_b]
        found = slide_outwards(equal_pairs(*items), items, depths)
        pairs = [(solid_a[i], solid_b[j]) for i, j in found]
        for in_a, in_b in list(gaps(pairs, len(self.a), len(self.b))):
            if in_a and in_b:
                pairs += self._similar(in_a, in_b)
        return self._with_closers(sorted(pairs))

    def _similar(self, in_a: range, in_b: range) -> Pairs:
        content_a = {i: _content(self._keys_a[i]) for i in in_a if not self.a[i].is_closer}
        content_b = {j: _content(self._keys_b[j]) for j in in_b if not self.b[j].is_closer}
        names_a = {i: set(content) for i, content in content_a.items()}
        signatures = {
            s
            for s in (*self.a[in_a.start : in_a.stop], *self.b[in_b.start : in_b.stop])
            if s.is_signature
        }
        alone = len(in_a) == len(in_b) == 1

        def score(i: int, j: int) -> float:
            ours, theirs = self.a[i], self.b[j]
            if ours.kind != theirs.kind or i not in content_a or j not in content_b:
                return 0
            if ours in signatures or theirs in signatures:
                return 2 * (ours.is_signature and theirs.is_signature)
            if self._keys_a[i] == self._keys_b[j]:
                return 1 if content_a[i] else 0.3 + 0.1 * ((i, j) == (in_a[-1], in_b[-1]))
            if names_a[i].isdisjoint(content_b[j]):
                return 0
            alike = similarity(content_a[i], content_b[j])
            same_start = content_a[i][:2] == content_b[j][:2]
            return alike if alike + 0.2 * (alone + same_start) >= _MIN_SIMILARITY else 0

        return best_pairs(in_a, in_b, score)

    def _with_closers(self, pairs: Pairs) -> Pairs:
        """Pair the braces that close paired blocks; then any others that are left in a gap."""
        partners = {self.a[i]: self.b[j] for i, j in pairs}

        def score(i: int, j: int) -> float:
            ours, theirs = self.a[i], self.b[j]
            if not ours.is_closer or ours.kind != theirs.kind or not theirs.is_closer:
                return 0
            if ours.kind == "directive" and ours.tokens != theirs.tokens:
                return 0
            if ours.opener in partners:
                return partners[ours.opener] is theirs.opener
            return 0.1 * (theirs.opener not in taken)

        if not self.a or self.a[0].document.language.is_indented:
            return pairs
        taken = set(partners.values())
        between = list(gaps(pairs, len(self.a), len(self.b)))
        return sorted(
            [*pairs, *(p for in_a, in_b in between for p in best_pairs(in_a, in_b, score))]
        )

    def _learn_renames(
        self, pairs: Pairs, names_of: Callable[[list[Statement]], set[str]]
    ) -> dict[str, str]:
        only_a = _own_names(self.a, self.b, names_of)
        if not (only_b := only_a and _own_names(self.b, self.a, names_of)):
            return {}
        # With those names hidden, statements that differ in nothing else become equal.
        shapes_a, shapes_b = self._shapes(self.a, only_a), self._shapes(self.b, only_b)
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for i, j in {*pairs, *equal_pairs(shapes_a, shapes_b)}:
            if "$" in shapes_a[i] and similarity(shapes_a[i], shapes_b[j]) >= 0.75:
                for x, y in equal_pairs(shapes_a[i], shapes_b[j]):
                    if shapes_a[i][x] == "$":
                        votes[self.a[i].tokens[x]][self.b[j].tokens[y]] += 1
        uses = Counter(name for statement in self.a for name in statement.names & only_a)
        return _consistent(votes, uses)

    def _shapes(self, statements: list[Statement], hidden: set[str]) -> list[Key]:
        holes = dict.fromkeys(hidden, "$")
        return [
            self.neutral(
                s.tokens
                if hidden.isdisjoint(s.names)
                else substituted(s.tokens, holes, s.document.language)
            )
            for s in statements
        ]


class Alignment:
    """Functions are paired first, then equal statements, then similar ones inside the gaps."""

    def __init__(
        self, a: Unit, b: Unit, *, learn: Learn = local_names, known: Mapping[str, str] = {}
    ) -> None:
        """`known` has renames that need not be learnt."""
        self.a, self.b = a, b
        self.target_names = TargetNames(a, b)
        self.functions = pair_functions(a, b, self.target_names.neutral)
        self._functions_back = {theirs: ours for ours, theirs in self.functions.items()}
        self._learn, self._known = learn, known
        self._aligned: dict[Function | None, FunctionAlignment] = {}

    def aligned(self, function: Function | None) -> FunctionAlignment:
        """By the first member's function. One without a partner is aligned with nothing."""
        if function not in self._aligned:
            paired = function is None or function in self.functions
            theirs = self.b.by_function[function and self.functions[function]] if paired else []
            learn = self._learn if function or self.a.is_copy else None
            ours = self.a.by_function.get(function, [])  # It may lie outside an excerpt.
            self._aligned[function] = FunctionAlignment(
                ours, theirs, self.target_names, learn, self._known
            )
        return self._aligned[function]

    def partner(self, ours: Statement) -> Statement | None:
        """The equal or similar statement at the same place in the second member."""
        return self.aligned(ours.function).partners.get(ours)

    def origin(self, theirs: Statement) -> Statement | None:
        """The reverse of `partner`."""
        if theirs.function and theirs.function not in self._functions_back:
            return None
        function = theirs.function and self._functions_back[theirs.function]
        return self.aligned(function).origins.get(theirs)

    def is_shared(self, ours: Statement) -> bool:
        """Whether the partner is the same but for invisible differences."""
        return ours in self.aligned(ours.function).equal

    def function_origin(self, theirs: Function) -> Function | None:
        return self._functions_back.get(theirs)


def all_names(statements: list[Statement]) -> set[str]:
    return set[str]().union(*(statement.names for statement in statements)) - _CONTROL


def _own_names(
    ours: list[Statement], theirs: list[Statement], names_of: Callable[[list[Statement]], set[str]]
) -> set[str]:
    """Those that the other side has no use for. A statement that both have brings none."""
    shared = {statement.tokens for statement in theirs}
    names = names_of([s for s in ours if s.tokens not in shared or s.is_signature])
    names -= variables_among(names, theirs)
    return names - names_of([s for s in theirs if s.is_signature or not names.isdisjoint(s.names)])


def _content(key: Key) -> list[str]:
    return list(filterfalse(_PUNCTUATION.__contains__, key))


def _is_solid(statement: Statement, key: Key) -> bool:
    return len(key) > 2 or bool(_content(key) and not statement.is_closer)


def _consistent(votes: dict[str, Counter[str]], uses: Counter[str]) -> dict[str, str]:
    """The renames that most of the evidence agrees on, each name being taken once."""
    ranked = sorted(
        (-times, ours, theirs)
        for ours, options in votes.items()
        for theirs, times in options.items()
        if 2 * times > options.total() and (times > 1 or uses[ours] <= 2)
    )
    by_theirs: dict[str, str] = {}
    for _, ours, theirs in ranked:
        by_theirs.setdefault(theirs, ours)
    return {ours: theirs for theirs, ours in by_theirs.items()}
