"""The files that discovery leaves out by their path, and why."""

import posixpath
import re
from functools import cache
from typing import Literal

from lockstep.core.facts import Facts
from lockstep.siblings.discover.attributes import Attributes
from lockstep.source.families.naming import split_location

Reason = Literal["vendored", "generated", "tests and examples", "without logic", "unreadable"]

_FOLDERS: dict[Reason, re.Pattern[str]] = {
    "vendored": re.compile(
        r"(?:.*[-_])?_?(?:vendor(?:ed)?|(?:third|3rd)[-_]?party)(?:[-_].*)?"
        r"|_?deps|extern|externals?|submodules|site-packages|\.?venv"
    ),
    "generated": re.compile(r"(?:.*[-_])?_?(?:generated|autogen|instantiations?)"),
    "tests and examples": re.compile(
        r"(?:.*[-_]|[a-z]|unit)?tests?|tests?[-_].*|testing|bench(?:es|marks?)?"
        r"|examples?|samples?|tutorials?|demos?|docs?"
    ),
}
_FILES: dict[Reason, re.Pattern[str]] = {
    "generated": re.compile(r".*(?:[-_.](?:generated|autogen|pb2?|pb2_grpc)|\.gen)\.\w+"),
    "tests and examples": re.compile(
        r"(?:tests?|bench|benchmark|example)(?:[-_].*|\.\w+)|conftest\.py"
        r"|.*[-_](?:tests?|bench|benchmark)\.\w+"
    ),
    "without logic": re.compile(r"__init__\.py|__main__\.py|setup\.py|.*\.pyi"),
}
_LICENCES = ("**/LICEN[CS]E*", "**/COPYING*")
_VENDORING_RECORDS = ("**/VENDOR.*", "**/VENDORED*", "**/UPSTREAM", "**/UPSTREAM.*")
_HEADER_CHARACTERS = 3000
_GENERATED = (
    r"(?im)"
    r"^\W*(?:@generated\b|(?-i:Generated|GENERATED) (?:by|from|file|automatically)\b"
    r"|(?:auto(?:matically|-)? ?|machine.)generated\b"
    r"|(?:this (?:\w+ ){1,2}(?:is|was|has been)|code|file) (?:auto\w*.?)?generated\b)"
    r"|\bgenerated\b.*\bdo not (?:edit|modify)\b|\bdo not (?:edit|modify)\b.*\bgenerated\b"
)


class SourceFilter:
    def __init__(self, facts: Facts) -> None:
        self._attributes = Attributes(facts)
        self._foreign = _foreign_folders(facts)

    def why_not(self, path: str) -> Reason | None:
        if split_location(path)[1] or not path.isprintable():
            return "unreadable"  # A rules file could not name it.
        said = {name: self._attributes.says(path, name) for name in ("vendored", "generated")}
        if any(said.values()):
            return "vendored" if said["vendored"] else "generated"
        folder, name = posixpath.split(path.lower())
        reasons: list[Reason] = ["vendored"] if path.startswith(self._foreign) else []
        reasons += ["generated"] if path.startswith("build/") else []
        reasons += _folder_reasons(folder)
        reasons += (reason for reason, pattern in _FILES.items() if pattern.fullmatch(name))
        return next((reason for reason in reasons if said.get(reason) is not False), None)

    def is_handwritten(self, path: str) -> bool:
        """Whether the tree says so, whatever the file's header says."""
        return self._attributes.says(path, "generated") is False


def says_generated(text: str) -> bool:
    start = text[:_HEADER_CHARACTERS]
    if "generated" not in start.lower():
        return False
    # A generator has such a line too, but further down, in the text that it writes.
    header, *_ = re.split(
        r"\n(?:import|from|def|use|#include|namespace)\b", "\n" + start, maxsplit=1
    )
    return bool(re.search(_GENERATED, header))


@cache
def _folder_reasons(folder: str) -> list[Reason]:
    parts = folder.split("/")
    return [reason for reason, pattern in _FOLDERS.items() if any(map(pattern.fullmatch, parts))]


def _foreign_folders(facts: Facts) -> tuple[str, ...]:
    """Those with another licence than the tree's, or a record of where they were copied from."""
    licences = {path: _wording(facts, path) for path in facts.glob(_LICENCES)}
    own = [wording for path, wording in licences.items() if "/" not in path]
    folders = {posixpath.dirname(path) for path in licences}
    ours = {posixpath.dirname(path) for path, wording in licences.items() if wording in own}
    recorded = {posixpath.dirname(path) for path in facts.glob(_VENDORING_RECORDS)}
    foreign = recorded | (folders - ours if own else set())
    return tuple(f"{folder}/" for folder in sorted(foreign) if folder)


def _wording(facts: Facts, licence: str) -> list[str]:
    return re.findall(r"[a-z]+", facts.text_if_any(licence).lower())[:100]
