"""Find the waivers in source comments. Most files have none, and are never parsed for them."""

import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.groups import grouped
from lockstep.engine.waivers.model import Comment

if TYPE_CHECKING:
    from lockstep.engine.waivers.wording import Wording
    from lockstep.source.lexer import Token
    from lockstep.source.model import Document

Comments = dict[str, tuple[Comment, ...]]
"""By the paths that were asked about; only those that have any."""

_BATCHES = 64
_NO_COMMENTS = (".json", ".jsonl", ".xml", ".md", ".txt", ".rst")
_HASH_COMMENTS = (".toml",)


def find_comments(facts: Facts, paths: Iterable[str]) -> Comments:
    """Paths are batched by their hash: few records, and an edit spoils only one of them."""
    wanted = (path for path in sorted(set(paths)) if not path.endswith(_NO_COMMENTS))
    batches = grouped(wanted, lambda path: zlib.crc32(os.fsencode(path)) % _BATCHES)
    marked = sorted(p for batch in batches.values() for p in facts.cached(_marked, tuple(batch)))
    found = facts.cached_each(_comments_in, [facts.route(path).real for path in marked])
    return {path: comments for path, comments in zip(marked, found, strict=True) if comments}


def _marked(facts: Facts, paths: tuple[str, ...]) -> list[str]:
    found = []
    for path in paths:
        with suppress(UnreadableError):  # The check that needs the file says so.
            # Dropping the zeros finds the word in UTF-16 too.
            data = facts.read(path).replace(b"\0", b"").lower()
            if re.search(rb"lockstep[ \t]*:", data):
                found.append(path)
    return found


def _comments_in(facts: Facts, path: str) -> tuple[Comment, ...]:
    from lockstep.source.embedded import parse_embedded
    from lockstep.source.reader import parse_document

    try:
        read_as = f"{path}.py" if path.endswith(_HASH_COMMENTS) else path
        documents = [parse(facts.text(path), read_as) for parse in (parse_document, parse_embedded)]
    except UnreadableError:
        return ()
    found = (comment for each in documents if each for comment in _placed(path, each))
    return tuple(sorted(found, key=lambda comment: comment.line))


def _placed(path: str, document: "Document") -> Iterable[Comment]:
    from lockstep.engine.waivers.reach import reach_of, reach_of_run
    from lockstep.engine.waivers.wording import wordings

    def place(
        token: "Token", line: int, wording: "Wording", end: "Token | None" = None, mistake: str = ""
    ) -> Comment:
        reach = reach_of_run(document, token, end) if end else reach_of(document, token)
        verb, names, reason, _, own_mistake = wording
        return Comment(path, line, verb, names, reason, own_mistake or mistake, reach)

    said = (
        (token, document.line_at(token.start + offset), wording)
        for token in document.comments
        for offset, wording in wordings(token.text)
    )
    begun = []
    for token, line, wording in said:
        if wording.begins_run:
            begun.append((token, line, wording))
        elif wording.verb != "end":
            yield place(token, line, wording)
        elif begun:
            yield place(*begun.pop(), end=token)
        else:
            yield place(token, line, wording, mistake="no `lockstep: begin` comes before it")
    for unended in begun:
        yield place(*unended, mistake="no `lockstep: end` comes after it")
