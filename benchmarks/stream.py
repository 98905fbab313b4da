"""Score lockstep as installed: whole real repositories, real commits, no rules file.

Give clones, bare or not, of Dao-AILab/flash-attention, NVIDIA/TransformerEngine,
fla-org/flash-linear-attention, flashinfer-ai/flashinfer, ggml-org/ggml and ml-explore/mlx.

Nothing tells the tool which files are siblings. Each row is one commit, and the tool sees
only that commit and its ancestors.

  fix    the commit edited one place; a second place had the same code, and its
         maintainers gave it the same edit in a later commit. Until then it was faulty.
  late   the same, but a feature or a clean-up. Which of the two is model-labelled, from
         titles and hunks; coincidences were dropped.
  twin   the commit made the same edit at two places. The second is withheld: its whole
         file, or only its hunk if both places are in one file.
  plain  a commit drawn at random, as it landed. A few hold real misses, so the share
         flagged cannot honestly reach zero.

A miss is found if an error or warning has a site within 3 lines of the second place.
Rows of repositories whose clone is not given are an error; --kind and --repo narrow the run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.history import Finding, Row, report
from benchmarks.timing import LOCKSTEP

IDENTITY = {
    f"GIT_{who}_{what}": "benchmark"
    for who in ("AUTHOR", "COMMITTER")
    for what in ("NAME", "EMAIL")
}


def git(repo: Path, *args: str, text: bytes | None = None, **env: str) -> bytes:
    return subprocess.check_output(
        ["git", "-C", repo, *args], input=text, env=os.environ | IDENTITY | env
    )


def borrow(clones: list[Path], commit: str, scratch: Path) -> Path:
    """A bare repository with no refs, which reads the objects of the clone that has `commit`."""
    for clone in clones:
        if not subprocess.run(
            ["git", "-C", clone, "cat-file", "-e", commit], capture_output=True
        ).returncode:
            objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
            git(scratch, "init", "-q", "--bare", commit)
            (scratch / commit / "objects/info/alternates").write_bytes(objects)
            return scratch / commit
    sys.exit(f"no clone has commit {commit}")


def withhold(repo: Path, row: Row) -> str:
    """The row's commit without its edit to the second place."""
    commit, path = row["commit"], row["b"]
    after, before = (
        git(repo, "show", f"{rev}:{path}").split(b"\n") for rev in (commit, f"{commit}^")
    )
    lo, hi, old_lo, old_hi = row.get("undo", (0, None, 0, None))
    after[lo:hi] = before[old_lo:old_hi]
    blob = git(repo, "hash-object", "-w", "--stdin", text=b"\n".join(after)).decode().strip()
    mode = git(repo, "ls-tree", commit, path).split()[0].decode()
    index = str(repo / "withheld.index")
    git(repo, "read-tree", commit, GIT_INDEX_FILE=index)
    git(repo, "update-index", "--cacheinfo", f"{mode},{blob},{path}", GIT_INDEX_FILE=index)
    tree = git(repo, "write-tree", "--missing-ok", GIT_INDEX_FILE=index).decode().strip()
    date = git(repo, "log", "-1", "--format=%cI", commit).decode().strip()
    dated = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    return (
        git(repo, "commit-tree", "-p", f"{commit}^", "-m", "A change", tree, **dated)
        .decode()
        .strip()
    )


def findings(repo: Path, row: Row) -> list[Finding] | None:
    """What the commit's author would be shown; None if the tool could not do its job."""
    commit = withhold(repo, row) if row["kind"] == "twin" else row["commit"]
    git(repo, "update-ref", "HEAD", commit)
    change = ("--root", str(repo), "--rev", commit, "--base", f"{commit}^")
    done = subprocess.run(
        [LOCKSTEP, "check", "--format", "json", *change], capture_output=True, text=True
    )
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        print(f"{row['id']}: {done.stderr.strip()}", file=sys.stderr)
        return None
    return [f for f in json.loads(done.stdout)["findings"] if f["severity"] != "note"]


def marks(row: Row, found: list[Finding] | None) -> dict[str, bool]:
    result = {"runs that failed": found is None}
    found = found or []
    if row["kind"] == "plain":
        result["plain commits flagged"] = bool(found)
        result["plain commits blocked"] = any(f["severity"] == "error" for f in found)
        result["plain commits with over 5 findings"] = len(found) > 5
        return result
    lo, hi = row["lines"]
    hits = [
        f
        for f in found
        for s in f["sites"]
        if s["path"] == row["b"] and lo - 3 <= s["line"] <= hi + 3
    ]
    if row["kind"] == "fix":
        return result | {
            "missed fixes found": bool(hits),
            "missed fixes blocked": any(f["severity"] == "error" for f in hits),
        }
    if row["kind"] == "late":
        return result | {"late ports found": bool(hits)}
    where = "one file" if row["a"] == row["b"] else "two files"
    return result | {f"twins found, {where}": bool(hits)}


AT_LEAST = {
    "missed fixes found": 85,
    "missed fixes blocked": 15,
    "late ports found": 70,
    "twins found, one file": 80,
    "twins found, two files": 80,
}
AT_MOST = {
    "plain commits flagged": 20,
    "plain commits blocked": 2,
    "plain commits with over 5 findings": 2,
    "runs that failed": 0,
}


def replay(rows: list[Row], clones: list[Path]) -> list[Row]:
    """One repository's rows, each with its findings."""
    with tempfile.TemporaryDirectory() as scratch:
        repo = borrow(clones, rows[0]["commit"], Path(scratch))
        return [row | {"findings": findings(repo, row)} for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--rows", type=Path, default=Path(__file__).parent / "data/stream.jsonl")
    parser.add_argument("--kind", action="append", choices=["fix", "late", "twin", "plain"])
    parser.add_argument("--repo", action="append", help="OWNER/NAME")
    parser.add_argument("--dump", type=Path, help="write each row with its findings here")
    parser.add_argument("-v", action="store_true", help="name the rows on the wrong side")
    parser.add_argument("clones", nargs="+", type=Path)
    args = parser.parse_args()
    by_repo: dict[str, list[Row]] = defaultdict(list)
    for row in map(json.loads, args.rows.read_text().splitlines()):
        if row["kind"] in (args.kind or [row["kind"]]) and row["repo"] in (
            args.repo or [row["repo"]]
        ):
            by_repo[row["repo"]].append(row)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        replayed = [
            row
            for rows in pool.map(partial(replay, clones=args.clones), by_repo.values())
            for row in rows
        ]
    if args.dump:
        args.dump.write_text("".join(json.dumps(row) + "\n" for row in replayed))
    table: dict[str, dict[str, bool]] = defaultdict(dict)
    for row in replayed:
        for name, mark in marks(row, row["findings"]).items():
            table[name][row["id"]] = mark
    report(dict(sorted(table.items())), AT_LEAST, AT_MOST, names_rows=args.v)


if __name__ == "__main__":
    main()
