"""Whether a change has taken away what another place still relies on."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.source.calls import Call, calls, parameters
from lockstep.source.locals import local_names, locals_of
from lockstep.source.model import Document, Function, Statement

_OPEN_ENDED = frozenset({"*", "**", "...", "#"})


class Breakage:
    def __init__(self, edited: Callable[[str], Iterator[Revision]]) -> None:
        """`edited` gives the edited files that mention a name, before the change or after."""
        self._edited = cache(lambda name: list(edited(name)))
        self._homes, self._definers = cache(self._find_homes), cache(self._find_definers)

    def of(self, edit: Edit, theirs: Statement, sibling: Revision) -> str | None:
        """What `theirs` lacks, if `edit` only follows a definition that has changed."""
        if not (edit.old and edit.new):
            return None
        gone = (w for w in edit.lost if w.isidentifier() and w not in edit.new.names)
        for name in (name for name in gone if name in theirs.names):
            if _was_its_local(name, theirs, sibling) or (
                _may_reach(name, edit.new, theirs) and self._is_removed(name, edit.old, theirs)
            ):
                return f"it still uses `{name}`, which this change removes"
        old, new = ({c.callee: c for c in calls(side)} for side in (edit.old, edit.new))
        for call in calls(theirs) if not theirs.is_signature else ():
            is_edited = call.callee in old and call.callee in new
            if not (is_edited and _may_reach(call.name.text, edit.new, theirs)):
                continue
            if self._no_longer_fits(call, new[call.callee], edit.old, theirs):
                return f"it still calls `{call.name.text}` with the old arguments"
        return None

    def _find_homes(self, name: str) -> list[Revision]:
        return [each for each in self._edited(name) if _defines(each.before.document, name)]

    def _find_definers(self, name: str) -> list[Revision]:
        return [each for each in self._edited(name) if each.after.document.functions_named(name)]

    def _is_removed(self, name: str, ours: Statement, theirs: Statement) -> bool:
        if theirs.function and name in locals_of(theirs.function):
            return False
        edited, homes = self._edited(name), self._homes(name)
        if len(homes) != 1 or not _means_the_same(name, homes[0], ours, theirs):
            return False
        home = homes[0].after.document
        is_kept = any(_defines(each.after.document, name) for each in edited)
        # A definition that moves to a new file is imported from there.
        imports = (e.new for e in homes[0].edits if e.new and e.new.kind == "import")
        return not is_kept and not any(imports) and not _import_of(home, name)

    def _no_longer_fits(self, call: Call, fixed: Call, ours: Statement, theirs: Statement) -> bool:
        name = call.name.text
        if call.callee not in (name, f"self.{name}") and "::" not in call.callee:
            return False  # Whose method it is depends on types.
        homes = self._definers(name)
        if len(homes) != 1 or not _means_the_same(name, homes[0], ours, theirs):
            return False
        old, new = (u.document.functions_named(name) for u in (homes[0].before, homes[0].after))
        if not len(old) == len(new) == 1:
            return False
        return _fits(call, old[0]) and _fits(fixed, new[0]) and not _fits(call, new[0])


def _may_reach(name: str, ours: Statement, theirs: Statement) -> bool:
    """What `_means_the_same` needs, as far as that is told without reading other edited files."""
    document = theirs.document
    if document.text == ours.document.text:
        return True
    is_imported = document.language.has_preprocessor or _import_of(document, name)
    return bool(is_imported) and not document.functions_named(name)


def _was_its_local(name: str, theirs: Statement, sibling: Revision) -> bool:
    """A rename that stopped half way: the copy's own function no longer declares what it reads."""
    function, document = theirs.function, theirs.document
    earlier = function and sibling.function_then(function)
    if not (function and earlier) or name not in locals_of(earlier) - locals_of(function):
        return False
    outer = (s.function for s in function.header.ancestors() if s.function)
    if (
        _defines(document, name)
        or _import_of(document, name)
        or any(name in locals_of(f) for f in outer)
    ):
        return False
    # A line that gains the name may declare it in a way that is not recognised.
    is_regained = any(
        name in e.gained for e in sibling.whole.edits if e.new and e.new.function is function
    )
    words = ("", *theirs.tokens, "")
    around = ((words[at - 1], words[at + 1]) for at, word in enumerate(words) if word == name)
    return not is_regained and any(a not in (".", "->", "::") and b != "=" for a, b in around)


def _means_the_same(name: str, home: Revision, ours: Statement, theirs: Statement) -> bool:
    """Whether the name leads to the same definition from both places."""
    if theirs.document.text == home.after.document.text:
        return ours.document.text == home.before.document.text
    if _defines(theirs.document, name) or theirs.document.functions_named(name):
        return False
    if theirs.document.language.has_preprocessor:
        header = home.after.member.path.rpartition("/")[2]
        return bool(_import_of(theirs.document, header))
    imported = _import_of(theirs.document, name)
    module = home.after.member.path.rpartition("/")[2].partition(".")[0]
    return bool(imported and module in imported.names)


def _defines(document: Document, name: str) -> bool:
    """Outside every function and class."""
    if any(function.name == name for function in document.functions_named(name)):
        return True
    return name in local_names(s for s in _top_level(document) if name in s.code)


@lru_cache(maxsize=32)
def _top_level(document: Document) -> list[Statement]:
    return [s for s in document.statements if not (s.function or s.parent or s.kind == "import")]


def _import_of(document: Document, name: str) -> Statement | None:
    return next((statement for statement in _imports(document) if name in statement.code), None)


@lru_cache(maxsize=4)
def _imports(document: Document) -> list[Statement]:
    return [statement for statement in document.statements if statement.kind == "import"]


def _fits(call: Call, function: Function) -> bool:
    """True where that cannot be told."""
    listed = [p.words for p in parameters(function) if p.words[0] not in ("self", "cls")]
    if any(
        words[0] in _OPEN_ENDED or words[-1] == "..."
        for words in (*listed, *(a.words for a in call.arguments))
    ):
        return True
    if any({"<", ">"} & set(argument.words) for argument in call.arguments):
        return True  # A comma may be inside a template's arguments.
    has_keywords = function.header.document.language.has_keyword_arguments
    keywords = {
        argument.keyword for argument in call.arguments if argument.keyword and has_keywords
    }
    given = len(call.arguments) - len(keywords)
    rest = listed[given:]
    # Triton's autotuner and other decorators supply arguments of their own.
    is_open = function.first != function.header.index and has_keywords
    lacks = any("=" not in words and words[0] not in keywords for words in rest) and not is_open
    return (
        given <= len(listed) and not lacks and (is_open or keywords <= {words[0] for words in rest})
    )
