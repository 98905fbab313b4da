"""The files in the examples of a rule's manual page."""

import re
from typing import NamedTuple

from lockstep.engine.rules.explanations import STAGE, explanation

_FILE = re.compile(r"^`([^`\n]+)`[^\n]*\n+(`{3,})(\w*)\n(.*?)^\2$", re.MULTILINE | re.DOTALL)


class ExampleFile(NamedTuple):
    path: str
    language: str
    """`symlink` if the content is a link's destination."""
    content: str


def examples(rule):
    """By stage: Given, Failing and Fixed. Each is laid over the one before."""
    _, *parts = STAGE.split(explanation(rule).page)
    return {
        stage: [ExampleFile(*file.group(1, 3, 4)) for file in _FILE.finditer(text)]
        for stage, text in zip(parts[::2], parts[1::2], strict=True)
    }
