"""Each rule's manual page: the one source of `lockstep explain`, the docs and SARIF's help."""

import re
from pathlib import Path
from typing import NamedTuple

from lockstep.core.errors import LockstepError

_MANUAL = Path(__file__).with_name("manual")
STAGE = re.compile(r"^## (Given|Failing|Fixed)$", re.MULTILINE)


class Explanation(NamedTuple):
    rule: str
    page: str
    """All of it, as markdown."""

    @property
    def prose(self) -> str:
        """What lies between the title and the examples."""
        return STAGE.split(self.page)[0].partition("\n")[2].strip()

    @property
    def summary(self) -> str:
        return " ".join(self.prose.partition("\n\n")[0].split())


def explanation(rule: str) -> Explanation:
    try:
        return Explanation(rule, (_MANUAL / f"{rule}.md").read_text(encoding="utf-8"))
    except FileNotFoundError:
        raise LockstepError(f"the manual page of {rule} is missing; reinstall lockstep") from None
