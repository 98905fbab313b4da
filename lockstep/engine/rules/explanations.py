"""Each rule's manual page: the one source of `lockstep explain`, the docs and SARIF's help."""

import re
from pathlib import Path
from typing import NamedTuple

from lockstep.core.errors import LockstepError

_MANUAL = Path(__file__).with_name("manual")
_FILE = re.compile(r"^`([^`\n]+)`[^\n]*\n+(`{3,})(\w*)\n(.*?)^\2$", re.MULTILINE | re.DOTALL)
_STAGE = re.compile(r"^## (Given|Failing|Fixed)$", re.MULTILINE)


class ExampleFile(NamedTuple):
    path: str
    language: str
    """`symlink` if the content is a link's destination."""
    content: str


class Explanation(NamedTuple):
    rule: str
    page: str
    """All of it, as markdown."""

    @property
    def prose(self) -> str:
        """What lies between the title and the examples."""
        return _STAGE.split(self.page)[0].partition("\n")[2].strip()

    @property
    def summary(self) -> str:
        return " ".join(self.prose.partition("\n\n")[0].split())

    @property
    def examples(self) -> dict[str, list[ExampleFile]]:
        """By stage: Given, Failing and Fixed. Each is laid over the one before."""
        _, *parts = _STAGE.split(self.page)
        return {
            stage: [ExampleFile(*file.group(1, 3, 4)) for file in _FILE.finditer(text)]
            for stage, text in zip(parts[::2], parts[1::2], strict=True)
        }


def explanation(rule: str) -> Explanation:
    try:
        return Explanation(rule, (_MANUAL / f"{rule}.md").read_text(encoding="utf-8"))
    except FileNotFoundError:
        raise LockstepError(f"the manual page of {rule} is missing; reinstall lockstep") from None
