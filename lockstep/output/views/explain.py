"""The manual pages, for a terminal and as the docs' rule reference."""

import re
import textwrap
from collections.abc import Callable, Sequence

from lockstep.engine.rules.explanations import Explanation
from lockstep.output.markup import table
from lockstep.output.terminal import paint

_WIDTH = 100
_HEADING = re.compile(r"^(#+) (.*)", re.MULTILINE)
_FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_INTRODUCTION = """\
# Rules

<!-- Written by `make docs` from lockstep/engine/rules/manual/. Edit the pages there. -->

`lockstep explain RULE` prints each of these pages. In an example, *Given* is committed, *Failing*
is an edit that `lockstep check` reports, and *Fixed* is a further edit that puts it right.
"""


def index(pages: Sequence[Explanation], colour: bool) -> str:
    column = max(len(page.rule) for page in pages) + 2
    lines = []
    for page in pages:
        summary = f"\n{' ' * column}".join(textwrap.wrap(page.summary, _WIDTH - column))
        lines.append(paint(page.rule.ljust(column), "bold", colour) + summary)
    return "\n".join([*lines, "", "`lockstep explain RULE` shows a rule's page."])


def for_terminal(page: Explanation, colour: bool) -> str:
    def indented(language: str, body: str) -> str:
        arrow = "a symlink to " if language == "symlink" else ""
        return textwrap.indent(arrow + body.removesuffix("\n"), "    ")

    return _rewrite(page.page, lambda _, title: paint(title, "bold", colour), indented)


def reference(pages: Sequence[Explanation]) -> str:
    rows = [(f"[`{page.rule}`](#{page.rule})", page.summary) for page in pages]
    demoted = [
        _rewrite(page.page, "#{} {}".format, "```{}\n{}```".format).rstrip() + "\n"
        for page in pages
    ]
    return "\n".join([_INTRODUCTION, *table(("Rule", "Fires when"), rows), "", *demoted])


def _rewrite(page: str, heading: Callable[[str, str], str], code: Callable[[str, str], str]) -> str:
    """`heading` is given the hashes and the title; `code`, the language and the body."""
    parts = _FENCED.split(page)
    texts = [_HEADING.sub(lambda found: heading(*found.groups()), text) for text in parts[::3]]
    blocks = [*map(code, parts[1::3], parts[2::3]), ""]
    return "".join(text + block for text, block in zip(texts, blocks, strict=True))
