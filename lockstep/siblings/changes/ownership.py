"""Signs that an edit is one target's own."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from lockstep.core.globs import name_matches
from lockstep.siblings.align.alignment import FunctionAlignment
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.vocabulary import (
    instructions_in,
    is_everyday,
    is_standard,
    names_architecture,
    shuts_out,
    tests_platform,
    words_in,
)
from lockstep.source.lexer import is_string
from lockstep.source.locals import bound_names, local_names, locals_of
from lockstep.source.model import Document, Function, Statement

_TYPES = ("class", "struct", "enum")
_MIN_USES = 3


class Exempt(NamedTuple):
    """What the rules say the sibling never owes, as globs."""

    differs: tuple[str, ...] = ()
    own_symbols: tuple[str, ...] = ()
    """Of features that are declared for other targets only."""


class Ownership:
    def __init__(self, comparison: Comparison, exempt: Exempt) -> None:
        self._comparison = comparison
        self._differs, self._own_symbols = exempt
        self._source, self._sibling = comparison.source, comparison.sibling

    def own_names(self, edit: Edit) -> set[str]:
        """What the edit uses that the source had before the change and the sibling has not."""
        aligned = self._comparison.aligned(edit)
        names = {
            edit.new_words[at]
            for token_edit in edit.token_edits
            for at in token_edit.new
            if edit.new_words[at].isidentifier() and not self._comes_with_its_owner(edit, at)
        }
        names |= edit.interpolated
        names -= self._newly_bound.get(edit.statement.function, set())
        declared = {word for word in edit.gained if name_matches(word, self._own_symbols)}
        own = {name for name in names if not is_standard(name) and self._is_own(name, aligned)}
        return declared | own | self._own_instructions(edit)

    def is_for_another_target(self, edit: Edit) -> bool:
        """Whether a guard or an attribute keeps it from the sibling's architecture."""
        source, sibling = (side.after.member for side in (self._source, self._sibling))
        theirs = self._comparison.matches[edit].counterpart
        statement = edit.statement
        if statement.tokens[:3] == ("#", "[", "cfg"):
            return shuts_out(statement, sibling, source)
        guards = _guards_around(theirs or statement)
        if not theirs:
            guards = [self._comparison.in_sibling(guard) or guard for guard in guards]
            guards = [
                guard
                for guard in guards
                if self._sibling.after.holds(guard)
                and guard.document is self._sibling.after.document
            ]
        return any(shuts_out(guard, sibling, source) for guard in guards)

    def refuses(self, edit: Edit) -> bool:
        """Whether it adds a guard that raises for an option that only the sibling supports."""
        guard = edit.new if edit.new and edit.new.is_guard else edit.new and edit.new.parent
        if not (guard and guard.is_guard) or self._source.then(guard):
            return False
        body = [statement for statement in guard.block if statement.kind != "close"]
        if len(body) != 1 or body[0].tokens[0] not in ("raise", "throw"):
            return False
        theirs = {name.lower() for name in self._sibling.after.names}
        fresh = guard.names - self._source.before.document.names
        return any(name.lower() in theirs and not is_standard(name) for name in fresh)

    def is_new_option(self, edit: Edit) -> bool:
        """Whether it brings a setting, or a value of one, that neither member knew."""
        words, function = edit.new_words, edit.statement.function
        if function and function.header is edit.statement:
            return ("=", "False") in pairwise(edit.gained)
        if function and not edit.statement.is_guard:
            return False
        modes = {b for a, b in pairwise(edit.gained) if a == "==" and is_string(b)}
        texts = [side.before.document.code for side in (self._source, self._sibling)]
        quoted = [quote + mode[1:-1] + quote for mode in modes for quote in "\"'"]
        if modes and not any(mode in text for text in texts for mode in quoted):
            return True
        fields = {
            words[at]
            for token_edit in edit.token_edits
            for at in token_edit.new
            if at > 1 and words[at - 1] == "." and words[at + 1 : at + 2] != ["("]
            if words[at - 2] not in self._variables - {"self"}
        }
        return bool(
            fields - self._source.before.document.names - self._sibling_names - self._defined
        )

    def guards(self, edit: Edit) -> list[Statement]:
        """The tests of the architecture around it that the sibling does not share."""
        guards = (g.opener or g if g.is_closer else g for g in _guards_around(edit.statement))
        return [guard for guard in guards if self._is_own_guard(guard, edit)]

    def always_differs(self, edit: Edit) -> bool:
        """Whether it touches only what the family lists under `differs`."""
        if not self._differs:
            return False
        if any(map(self._is_listed, local_names([edit.statement]))) and not edit.statement.block:
            return True
        if not (edit.old and edit.new and edit.token_edits):
            return False
        return all(
            self._in_listed_argument(edit.old_words, token_edit.old)
            and self._in_listed_argument(edit.new_words, token_edit.new)
            for token_edit in edit.token_edits
        )

    def _comes_with_its_owner(self, edit: Edit, at: int) -> bool:
        """A plain name in a library that both use, or a member of a type declared elsewhere."""
        owner, link, name = ["", "", *edit.new_words][at : at + 3]
        if link == "::":
            return owner == "std"
        if link == "." and is_everyday(name) and _is_library(owner, self._sibling.after.document):
            return True
        is_value = owner in (")", "]") or owner in self._variables - {"self", "this"}
        return link in (".", "->") and is_value and name not in self._members and not name.isupper()

    def _own_instructions(self, edit: Edit) -> set[str]:
        code = (w for w in edit.gained if w.isidentifier() or "asm" in edit.statement.tokens[0])
        used = instructions_in(" ".join(code))
        return used and used - _instructions_of(self._sibling.after.document)

    def _is_own(self, name: str, aligned: FunctionAlignment) -> bool:
        if self._is_listed(name) or self._is_own_local(name, aligned):
            return True
        if name in self._defined or {name, aligned.translate(name)} & self._sibling_names:
            return False
        if name in self._source.before.document.names or name in self._helpers_outside:
            return True
        return names_architecture(name) or not self._own_words.isdisjoint(words_in(name))

    def _is_own_local(self, name: str, aligned: FunctionAlignment) -> bool:
        ours, theirs = (side[0].function if side else None for side in (aligned.a, aligned.b))
        if not (ours and theirs) or name not in ours.names:
            return False
        now = self._sibling.function_now(theirs) or theirs
        if aligned.translate(name) in theirs.names | now.names:
            return False
        own = (s for s in ours.statements if s.function is ours and name in s.code)
        return name in local_names(own)

    def _is_own_guard(self, guard: Statement, edit: Edit) -> bool:
        old = self._source.then(guard) if edit.new else guard
        if old and self._comparison.then.is_shared(old):
            return False
        if (is_platform := tests_platform(guard)) or guard.kind != "directive":
            return is_platform
        aligned = self._comparison.aligned(edit)
        return any(self._is_own(name, aligned) for name in guard.names if not is_standard(name))

    def _is_listed(self, name: str) -> bool:
        return name_matches(name, self._differs)

    def _in_listed_argument(self, words: list[str], span: range) -> bool:
        inside = [position for position in span if words[position] != ","]
        return all(any(map(self._is_listed, _argument_names(words, at))) for at in inside)

    @cached_property
    def _defined(self) -> set[str]:
        """The names that the change itself declares."""
        return _declared_by(self._source.whole)

    @cached_property
    def _newly_bound(self) -> dict[Function | None, set[str]]:
        found: dict[Function | None, set[str]] = {}
        for edit in self._source.edits:
            if edit.new and edit.new.kind != "import":
                was = bound_names(edit.old) if edit.old else set()
                found.setdefault(edit.new.function, set()).update(bound_names(edit.new) - was)
        return found

    @cached_property
    def _variables(self) -> set[str]:
        edited = {edit.new.function for edit in self._source.edits if edit.new}
        return set[str]().union(*map(locals_of, filter(None, edited)))

    @cached_property
    def _members(self) -> set[str]:
        before = self._source.whole.before
        fields = local_names(s for s in before.by_function[None] if s.parent)
        return fields | {function.short_name for function in before.functions}

    @cached_property
    def _helpers_outside(self) -> set[str]:
        after = self._source.after
        return {f.short_name for f in after.document.functions if not after.holds(f.header)}

    @cached_property
    def _own_words(self) -> set[str]:
        """Parts of names, such as the prefix of an instruction set, that only the source uses."""
        return _words_of_only(self._source.before.document.names, self._sibling_names)

    @cached_property
    def _sibling_names(self) -> frozenset[str]:
        return _union(self._sibling.before.document.names, self._sibling.after.document.names)


# Two files are compared at many places.
_union = lru_cache(maxsize=4)(frozenset[str].union)


@lru_cache(maxsize=4)
def _words_of_only(names: frozenset[str], others: frozenset[str]) -> set[str]:
    ours = Counter(word for name in names - others for word in words_in(name))
    return {word for word, uses in ours.items() if uses >= _MIN_USES}.difference(
        *map(words_in, others)
    )


@lru_cache(maxsize=32)
def _declared_by(revision: Revision) -> set[str]:
    statements = [edit.new for edit in revision.edits if edit.new]
    names = local_names(s for s in statements if s.kind != "import")
    names.update(s.function.short_name for s in statements if s.function)
    names.update(s.tokens[1] for s in statements if s.tokens[0] in _TYPES and s.block)
    fields = {s.tokens[2] for s in statements if s.tokens[:4:3] == ("self", "=")}
    return fields | (names - revision.before.document.names)


def _guards_around(statement: Statement) -> list[Statement]:
    guards = [header for header in statement.ancestors() if header.is_guard]
    branch = statement.branch
    while branch:
        guards.append(branch)
        branch = branch.branch
    # What surrounds a whole function says no more than the member's path does.
    return [guard for guard in guards if guard.function is statement.function]


def _argument_names(words: list[str], position: int) -> list[str]:
    """The token at `position`, and the first token of each argument that holds it."""
    starts, found = [], [words[position]]
    for at, word in enumerate(words[:position]):
        if word in "([{":
            starts.append(at + 1)
        elif word in ")]}" and starts:
            starts.pop()
        elif word == "," and starts:
            starts[-1] = at + 1
    return found + [words[start] for start in starts]


@lru_cache(maxsize=32)
def _is_library(name: str, document: Document) -> bool:
    """A module that it imports, or a part of one that it uses."""
    modules = _imported_by(document)
    text, part = document.masked_text, f".{name}."
    uses = (module + part for module in modules if module.islower())
    return name in modules or (part in text and any(_starts_a_word(use, text) for use in uses))


@lru_cache(maxsize=4)
def _imported_by(document: Document) -> set[str]:
    return local_names(s for s in document.statements if s.kind == "import")


@lru_cache(maxsize=16)
def _instructions_of(document: Document) -> set[str]:
    return instructions_in(document.code)


def _starts_a_word(start: str, text: str) -> bool:
    return start in text and bool(re.search(rf"(?<!\w){re.escape(start)}", text))
