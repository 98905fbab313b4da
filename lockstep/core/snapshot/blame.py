"""Who last wrote a line, and when."""

from datetime import UTC, datetime

from msgspec import Struct

from lockstep.core.snapshot.git import Repository


class Authorship(Struct, frozen=True):
    commit: str
    date: str
    author: str
    subject: str


def blame(repository: Repository, commit: str | None, path: str, line: int) -> Authorship | None:
    """In the work tree if `commit` is None. None for a line that is not committed, or if git
    cannot tell: a shallow clone gives every old line to its first commit."""
    options = ("--porcelain", "--no-textconv", "--root", "-w", f"-L{line},{line}")
    answer = repository.answer("blame", *options, *filter(None, [commit]), "--", path)
    if not answer:
        return None
    head, *lines = answer.split("\n")
    fields = {key: value for key, _, value in (line.partition(" ") for line in lines)}
    oid = head.partition(" ")[0]
    if not oid.strip("0") or (repository.is_shallow() and not repository.commit_id(f"{oid}^")):
        return None
    day = datetime.fromtimestamp(int(fields["author-time"]), UTC).date().isoformat()
    return Authorship(oid, day, fields["author"], fields["summary"])
