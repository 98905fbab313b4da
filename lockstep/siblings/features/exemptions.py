"""Why a member that has a feature need not have each of its sibling's hunks."""

from functools import cached_property
from itertools import takewhile

from lockstep.siblings.align.alignment import Alignment, FunctionAlignment
from lockstep.siblings.align.sequences import similarity
from lockstep.siblings.features.symbols import Symbols
from lockstep.siblings.features.usage import SymbolUse, Usage, extent
from lockstep.source.locals import bound_names, local_names
from lockstep.source.model import Function, Statement

_MERELY_TUNED = 0.7
_DRIFTED = 24


class Exemptions:
    """`ours` has the hunks, and `theirs` may lack them."""

    def __init__(self, ours: Usage, theirs: Usage, alignment: Alignment) -> None:
        self._ours, self._theirs, self._alignment = ours, theirs, alignment

    def is_tangled(self, statement: Statement) -> bool:
        return not self.foreign.isdisjoint(statement.names)

    def on_shared_ground(self, statement: Statement) -> bool:
        """Whether the blocks around it are the sibling's too, or the feature's own."""
        around = [h for h in statement.ancestors() if h.function is statement.function]
        around += [statement.branch] if statement.branch else []
        return all(
            header in self._ours.uses or header.is_signature or self._alignment.partner(header)
            for header in around
        )

    def has_drifted(self, aligned: FunctionAlignment) -> bool:
        """Whether two functions differ in so much else that one more difference proves little."""
        ours = (s for s in aligned.a if s not in aligned.equal and s not in self._hunks)
        theirs = (s for s in aligned.b if s not in aligned.origins)
        return sum(not statement.is_closer for statement in (*ours, *theirs)) >= _DRIFTED

    def is_indirect(self, theirs: Statement, aligned: FunctionAlignment) -> bool:
        """Whether the sibling uses the feature here through a helper or a local."""
        origin = aligned.origins.get(theirs)
        if origin in aligned.equal or theirs.is_signature:
            return False
        helpers = theirs.names & self._theirs.helpers
        if origin:
            helpers -= origin.names & self._ours.helpers
        uses = self._theirs.by_function.get(theirs.function, [])
        own = [u.statement for u in uses if u.role == "work" and self._is_own(u.statement, aligned)]
        aliases = local_names(s for s in own if s.index < theirs.index)
        return bool(helpers or (theirs.names & aliases) - (origin.names if origin else set()))

    def is_done_otherwise(self, ours: Statement, aligned: FunctionAlignment) -> bool:
        """Whether the sibling works with the feature in its own way at the same place."""
        return any(
            self._is_own(theirs, aligned)
            if theirs in self._work
            else self.is_indirect(theirs, aligned)
            for theirs in _facing(ours, aligned)
        )

    def moved_to(self, use: SymbolUse) -> Function | None:
        """Another function that has this very statement in the sibling only."""
        for theirs in self._theirs.hunks:
            statement = theirs.statement
            is_elsewhere = statement.function and statement.symbol != use.statement.symbol
            is_same = is_elsewhere and statement.tokens == use.statement.tokens
            if is_same and self._alignment.origin(statement) not in self._ours.uses:
                return statement.function
        return None

    @cached_property
    def foreign(self) -> frozenset[str]:
        """Names that the sibling lacks and that serve more than this feature here."""
        document, theirs = self._ours.unit.document, self._theirs.unit.document.names
        hunks = self._hunks
        own = {name for statement in hunks for name in statement.names} - theirs
        own = {name for name in own if not self._ours.symbols.matches(name)}
        own = {name for name in own if self._alignment.target_names.translate(name) not in theirs}
        foreign = set()
        for name in Symbols(tuple(sorted(own))).find(document.masked_text):
            statement = document.statement_at(name.start)
            if not statement or statement in hunks or statement.kind == "import":
                continue
            function = statement.function
            defines = function and statement.is_signature and function.short_name == name.text
            if not defines and (function or name.text not in bound_names(statement)):
                foreign.add(name.text)
        return frozenset(foreign)

    @cached_property
    def _hunks(self) -> set[Statement]:
        return {statement for use in self._ours.hunks for statement in extent(use.statement)}

    @cached_property
    def _work(self) -> set[Statement]:
        return {use.statement for use in self._theirs.work}

    def _is_own(self, theirs: Statement, aligned: FunctionAlignment) -> bool:
        """Whether it is more than one of our statements with other values."""
        origin, block = aligned.origins.get(theirs), theirs.parent
        if not origin or (block and not block.is_signature and block not in aligned.origins):
            return True
        words = (filter(str.isidentifier, statement.tokens) for statement in (origin, theirs))
        first, second = map(list, words)
        return similarity(aligned.renamed(first), aligned.neutral(second)) < _MERELY_TUNED


def _facing(ours: Statement, aligned: FunctionAlignment) -> list[Statement]:
    """What the sibling has between the two shared statements that are nearest to ours."""
    earlier = reversed(aligned.a[: aligned.a.index(ours)])
    shared = next((aligned.partners[s] for s in earlier if s in aligned.equal), None)
    following = aligned.b[aligned.b.index(shared) + 1 :] if shared else aligned.b
    return list(takewhile(lambda s: aligned.origins.get(s) not in aligned.equal, following))
