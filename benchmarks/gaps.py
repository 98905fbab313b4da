"""Does `status` name features that a sibling later gained? And how long does it take?

Give clones, bare or not, of Dao-AILab/flash-attention, flashinfer-ai/flashinfer,
fla-org/flash-linear-attention, ggml-org/ggml and ml-explore/mlx. With none, only cudnn-frontend
is measured.

Each row names a file, a symbol, and the commit or release in which the file gained it. Before, one
of the file's first five gaps should hold the symbol. Afterwards none should.
"""

import json
import subprocess
import sys
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.timing import LOCKSTEP, cold, conclude
from tests.releases import cudnn_frontend

ROWS = Path(__file__).with_name("data") / "gaps.jsonl"
FIRST = 5

Place = tuple[str, tuple[str | Path, ...]]
"""A file, and the options that name its tree."""


@cache
def gaps(tree: tuple[str | Path, ...]) -> Any:
    return json.loads(subprocess.check_output([LOCKSTEP, "status", "--format=json", *tree]))["gaps"]


def rank(symbol: str, place: Place) -> int | None:
    path, tree = place
    own = (gap["symbols"] for gap in gaps(tree) if path in gap["lacks"])
    holding = (n for n, names in enumerate(own, 1) if any(fnmatchcase(s, symbol) for s in names))
    return next(holding, None)


def before_and_after(row: dict[str, Any], clones: list[str]) -> list[Place]:
    if "cudnn" in row:
        return [(path, ("--root", cudnn_frontend(v))) for v, path in row["cudnn"].items()]
    for clone in clones:
        has = ["git", "-C", clone, "cat-file", "-e", row["ported"]]
        if not subprocess.run(has, capture_output=True, check=False).returncode:
            return [
                (row["lacks"], ("--root", clone, "--rev", row["ported"] + up)) for up in ("^", "")
            ]
    return []


def main() -> None:
    found = []
    for row in map(json.loads, ROWS.read_text().splitlines()):
        if places := before_and_after(row, sys.argv[1:]):
            found.append([rank(row["symbol"], place) for place in places])
            print(row["symbol"], places[0][0], "before and after:", *found[-1])
    missed = sum(before is None or before > FIRST for before, _ in found)
    lasting = sum(after is not None for _, after in found)
    conclude(
        {
            f"not in the first {FIRST}, share of {len(found)}": (missed / len(found), 0.4),
            "still a gap once ported, share": (lasting / len(found), 0.1),
            "cold, seconds": (cold("status", "--root", cudnn_frontend("1.31.0")).seconds, 10),
        }
    )


if __name__ == "__main__":
    main()
