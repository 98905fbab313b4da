"""Score `check --base` and `port` on 400 real changes.

Give clones, bare or not, of MonumentalSystems/atlas (with all its refs), deepseek-ai/DeepGEMM,
flashinfer-ai/flashinfer, OpenMathLib/OpenBLAS and Tencent/ncnn.

Each row names two sibling files and their blobs around one commit. What the
maintainers did is the label:

  twin  the commit made the same edit in both. B's half is withheld, and must be found
        within 3 lines of where it went. "exact": the two halves are wholly the same,
        so B's half is also the reference for `port`, and both together must be silent.
  late  B got the edit only in a later commit: a real missed port.
  solo  B never got it. Presumed legitimate; in a model-labelled sample about 1 in 12
        was a miss or unclear, so this rate cannot honestly reach zero.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.timing import LOCKSTEP, commit_all

Row = Finding = dict[str, Any]
STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
C_NOISE = re.compile(rf"//[^\n]*|/\*.*?\*/|\\\r?\n|({STRING})", re.S)
PY_NOISE = re.compile(rf'#[^\n]*|""".*?"""|({STRING})', re.S)


def read_blobs(rows: list[Row], clones: list[Path]) -> dict[str, bytes]:
    wanted = {oid for row in rows for oid in row["blobs"].values()}
    blobs: dict[str, bytes] = {}
    for clone in clones:
        cached = "".join(f"{oid}\n" for oid in wanted - blobs.keys()).encode()
        out, at = (
            subprocess.check_output(["git", "-C", clone, "cat-file", "--batch"], input=cached),
            0,
        )
        while at < len(out):
            end = out.index(b"\n", at)
            oid, *_, size = out[at:end].decode().split()
            at = end + 1
            if size != "missing":
                blobs[oid] = out[at : at + int(size)]
                at += int(size) + 1
    if lacking := {r["repo"] for r in rows if not blobs.keys() >= set(r["blobs"].values())}:
        sys.exit(f"give a clone of: {', '.join(sorted(lacking))}")
    return blobs


def stage(repo: Path, rows: list[Row], blobs: dict[str, bytes], b_now: str | None = None) -> None:
    """One family per row: commit the state before, leave the change in the work tree."""

    def write(row: Row, side: str, state: str) -> None:
        path = repo / row["id"] / row[side]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(blobs[row["blobs"][state]])

    rules = ""
    for row in rows:
        write(row, "a", "a_before")
        write(row, "b", "b_before")
        members = json.dumps([f"{row['id']}/{row[side]}" for side in "ab"])
        rules += f"[family.{row['id']}]\nmembers = {members}\n"
    (repo / "lockstep.toml").write_text(rules)
    commit_all(repo)
    for row in rows:
        write(row, "a", "a_after")
        write(row, "b", b_now or "b_seen")


def lockstep(repo: Path, *arguments: str) -> str:
    command = [LOCKSTEP, *arguments, "--base", "HEAD", "--no-cache"]
    done = subprocess.run(command, cwd=repo, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return done.stdout


def flagged(repo: Path) -> dict[str, list[Finding]]:
    by_path = defaultdict(list)
    findings = json.loads(lockstep(repo, "check", "--format", "json"))["findings"]
    for finding in (finding for finding in findings if finding["severity"] != "note"):
        for path in {site["path"] for site in finding["sites"]}:
            by_path[path].append(finding)
    return by_path


def on_target(row: Row, finding: Finding) -> bool:
    lines = [s["line"] for s in finding["sites"] if s["path"] == f"{row['id']}/{row['b']}"]
    spans = row["b_lines"]
    return not spans or any(lo - 3 <= line <= hi + 3 for line in lines for lo, hi in spans)


def code(text: bytes, path: str) -> str:
    noise = PY_NOISE if path.endswith(".py") else C_NOISE
    return "".join(noise.sub(lambda m: m[1] or "", text.decode("latin-1")).split())


def measure(rows: list[Row], blobs: dict[str, bytes]) -> dict[str, dict[str, bool]]:
    marks: dict[str, dict[str, bool]] = defaultdict(dict)
    exact = [row for row in rows if row["exact"]]
    with tempfile.TemporaryDirectory() as scratch:
        withheld, both, ported = (Path(scratch, name) for name in ("withheld", "both", "ported"))
        stage(withheld, rows, blobs)
        found = flagged(withheld)
        for row in rows:
            hits = [f for f in found[f"{row['id']}/{row['b']}"] if on_target(row, f)]
            kind = "solo" if row["kind"] == "solo" else "misses"
            marks[f"{kind} flagged"][row["id"]] = bool(hits)
            if kind == "solo" or row["exact"]:
                name = "solo blocked" if kind == "solo" else "exact twins blocked"
                marks[name][row["id"]] = any(f["severity"] == "error" for f in hits)

        stage(both, exact, blobs, "b_after")
        found = flagged(both)
        for row in exact:
            noisy = any(found[f"{row['id']}/{row[side]}"] for side in "ab")
            marks["complete ports flagged"][row["id"]] = noisy

        stage(ported, exact, blobs)
        lockstep(ported, "port", "--write")
        found = flagged(ported)
        for row in exact:
            path = f"{row['id']}/{row['b']}"
            got = code((ported / path).read_bytes(), path)
            was, want = (code(blobs[row["blobs"][k]], path) for k in ("b_before", "b_after"))
            marks["ports right"][row["id"]] = got == want
            marks["ports silently wrong"][row["id"]] = got not in (was, want) and not found[path]
    return marks


AT_LEAST = {"misses flagged": 92, "exact twins blocked": 88, "ports right": 92}
AT_MOST = {
    "solo flagged": 35,
    "solo blocked": 15,
    "complete ports flagged": 0,
    "ports silently wrong": 2,
}


def report(
    table: dict[str, dict[str, bool]],
    at_least: dict[str, int],
    at_most: dict[str, int],
    *,
    names_rows: bool,
) -> None:
    """Print the share of rows with each mark, and exit 1 if one is beyond its bound."""
    held = []
    for name, marks in table.items():
        share, more = 100 * sum(marks.values()) / len(marks), name in at_least
        bound = at_least[name] if more else at_most[name]
        label = f"{name} {share:.1f}% of {len(marks)} ({'>=' if more else '<='}{bound})"
        held.append(share >= bound if more else share <= bound)
        print("ok   " if held[-1] else "SHORT", label)
        if names_rows:
            print(f"{name}:", *(row for row, mark in marks.items() if mark != more))
    sys.exit(not all(held))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--rows", type=Path, default=Path(__file__).parent / "data/history.jsonl")
    parser.add_argument("-v", action="store_true", help="name the rows on the wrong side")
    parser.add_argument("clones", nargs="+", type=Path)
    args = parser.parse_args()
    rows = [json.loads(line) for line in args.rows.read_text().splitlines()]
    report(measure(rows, read_blobs(rows, args.clones)), AT_LEAST, AT_MOST, names_rows=args.v)


if __name__ == "__main__":
    main()
