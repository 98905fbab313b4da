"""Pick further commits to fit the weights on, and write data/stream-fit.jsonl.

usage: mine_stream OWNER/NAME=CLONE ...

The rows are like those of data/stream.jsonl, and share no commit with them. What the maintainers
did is the label, and nobody read them, so some twins and late ports are coincidences.
"""

import json
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from benchmarks.history import Row
from benchmarks.stream import git
from lockstep.source.languages import is_source

DATA = Path(__file__).parent / "data"
WANTED = {"twin, one file": 80, "twin, two files": 60, "late": 70, "plain": 260}
MAX_LINES = 3000
"""Larger commits are imports of other projects."""
MAX_PLACES = 12
MIN_CHARACTERS = 12
CONTEXT, MIN_SHARE = 10, 0.45
"""With fewer of the lines around them in common, two equal edits are mostly a coincidence."""
LEFT_OUT = re.compile(r"test|bench|example|third|3rd|docs?/|generated|instantiations")
HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Hunk(NamedTuple):
    commit: str
    path: str
    old: range
    new: range
    content: tuple[str, ...]


def commits(clone: Path) -> Iterator[list[Hunk]]:
    """The hunks in source of each commit that has some, oldest first."""
    options = ("--reverse", "--no-merges", "--no-renames", "--diff-filter=M", "-U0")
    log = git(clone, "log", *options, "--format=%x00%H").decode(errors="replace")
    for entry in log.split("\0")[1:]:
        hunks = []
        for diff in entry.split("\ndiff --git a/")[1:]:
            path = diff.partition(" ")[0]
            if is_source(path) and not LEFT_OUT.search(path):
                hunks += (_hunk(entry[:40], path, text) for text in diff.split("\n@@")[1:])
        if 0 < sum(len(hunk.old) + len(hunk.new) for hunk in hunks) <= MAX_LINES:
            yield hunks


def _hunk(commit: str, path: str, text: str) -> Hunk:
    numbers = [int(n or 1) for n in HEADER.match(f"@@{text}").groups()]
    old, new = (range(at - bool(n), at - bool(n) + n) for at, n in (numbers[:2], numbers[2:]))
    lines = [_bare(line) for line in text.split("\n")[1:]]
    removed, added = (
        [line[1:] for line in lines if line[:1] == sign and line[1:]] for sign in "-+"
    )
    # A dead line or an import that stays in a copy does no harm.
    is_telling = removed != added and len("".join(added)) >= MIN_CHARACTERS
    is_telling = is_telling and not added[0].startswith(("#include", "import", "from"))
    return Hunk(commit, path, old, new, (*removed, "", *added) if is_telling else ())


def _bare(line: str) -> str:
    return "".join(re.sub(r"(//|# ).*", "", line).split())


def _old_lines(clone: Path, rev: str, path: str) -> list[str]:
    listed = git(clone, "ls-tree", rev, path).split()
    text = git(clone, "cat-file", "blob", listed[2].decode()) if listed else b""
    return [_bare(line) for line in text.decode(errors="replace").split("\n")]


def _are_copies(clone: Path, first: Hunk, second: Hunk) -> bool:
    def around(hunk: Hunk) -> set[str]:
        lines, old = _old_lines(clone, f"{hunk.commit}^", hunk.path), hunk.old
        near = lines[max(old.start - CONTEXT, 0) : old.start] + lines[old.stop :][:CONTEXT]
        return {line for line in near if len(line) > 3}

    ours = around(first)
    return len(ours & around(second)) >= max(MIN_SHARE * len(ours), 1)


def _row(kind: str, first: Hunk, second: Hunk, lines: range) -> Row:
    place = [lines.start + 1, max(lines.stop, lines.start + 1)]
    return {"kind": kind, "commit": first.commit, "a": first.path, "b": second.path, "lines": place}


def twin(clone: Path, first: Hunk, second: Hunk) -> Row | None:
    if first.path != second.path:
        row = _row("twin", first, second, second.old)
    elif abs(first.old.start - second.old.start) > CONTEXT:
        new, old = second.new, second.old
        row = _row("twin", first, second, range(new.start, new.start + len(old)))
        row["undo"] = [new.start, new.stop, old.start, old.stop]
    else:
        return None
    return row if _are_copies(clone, first, second) else None


def late(clone: Path, first: Hunk, second: Hunk) -> Row | None:
    """The second place has to stand, once, in the tree of the first's commit."""
    then = _old_lines(clone, first.commit, second.path)
    start = max(second.old.start - 2, 0)
    sought = _old_lines(clone, f"{second.commit}^", second.path)[start : second.old.stop + 2]
    found = [at for at in range(len(then)) if then[at : at + len(sought)] == sought]
    if len(found) != 1 or not _are_copies(clone, first, second):
        return None
    at = found[0] + second.old.start - start
    return _row("late", first, second, range(at, at + len(second.old)))


def rows(clone: Path, taken: set[str]) -> Iterator[Row]:
    draw, order = random.Random(0), {}
    by_content = defaultdict(list)
    for hunks in commits(clone):
        order[hunks[0].commit] = len(order)
        for hunk in hunks:
            by_content[hunk.content].append(hunk)
    pairs = defaultdict(lambda: defaultdict(list))
    for places in (p for content, p in by_content.items() if content and len(p) <= MAX_PLACES):
        for first, second in permutations(places, 2):
            if first.commit == second.commit:
                kind = "twin, one file" if first.path == second.path else "twin, two files"
                pairs[kind][first.commit].append((first, second))
            elif first.commit == places[0].commit:
                pairs["late"][first.commit].append((first, second))
    free = [commit for commit in order if commit not in taken]
    for commit in draw.sample(free, WANTED["plain"]):
        yield {"kind": "plain", "commit": commit}
    for kind, by_commit in sorted(pairs.items()):
        chosen = [commit for commit in free if commit in by_commit]
        draw.shuffle(chosen)
        make = late if kind == "late" else twin
        made = (make(clone, *draw.choice(by_commit[commit])) for commit in chosen)
        yield from (row for row, _ in zip(filter(None, made), range(WANTED[kind]), strict=False))


def main() -> None:
    taken = {json.loads(row)["commit"] for row in (DATA / "stream.jsonl").read_text().splitlines()}
    with (DATA / "stream-fit.jsonl").open("w") as out:
        for repo, clone in (argument.split("=") for argument in sys.argv[1:]):
            for number, row in enumerate(rows(Path(clone), taken)):
                named = {"id": f"{repo.partition('/')[2]}-{number}", "repo": repo}
                print(json.dumps(named | row), file=out, flush=True)


if __name__ == "__main__":
    main()
