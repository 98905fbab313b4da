"""Refit the weights of a copy's score, and write lockstep/siblings/search/weights.py.

usage: fit_weights CLONE ...   (needs `pip install '.[fit]'`)

A row of data/stream.jsonl is a commit with a known missed place, or an ordinary commit. A commit
is flagged by its best copy, so the fit weighs each commit's copies by their present score, and
repeats. Rows of libraries whose clone is not given are left out, to be measured on.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.stream import borrow, withhold
from lockstep.core.snapshot import stored
from lockstep.core.snapshot.git import Repository
from lockstep.engine.run.project import Request, open_project
from lockstep.engine.run.search import open_search
from lockstep.siblings.search import search, weights

FLAGGED = 31
"""The percentage of ordinary commits with a copy above 0. The verdict then silences some."""
ROUNDS = 8


def copies(repo: Path, row: dict) -> list[dict[str, float]]:
    """The signals of the copies at the missed place; of an ordinary commit, of them all."""
    commit = withhold(repo, row) if row["kind"] == "twin" else row["commit"]
    base = stored.commit(Repository(repo, bare=True), f"{commit}^")
    found = open_search(open_project(Request(repo, rev=commit)).facts, base).search
    candidates = (
        [each for of_file in found.candidates.values() for each in of_file] if found else []
    )
    if row["kind"] == "plain":
        return [each.signals for each in candidates]
    first, last = row["lines"]
    return [
        each.signals
        for each in candidates
        if each.hit.path == row["b"]
        if found.line_of(each.hit, each.hit.at.start) - 3 <= last
        if first <= found.line_of(each.hit, each.hit.at.stop) + 3
    ]


class Sample:
    def __init__(self, rows: list[dict], signals: list[list[dict[str, float]]]) -> None:
        self.names = list(weights.WEIGHTS)
        self.x = np.array([[each[name] for name in self.names] for row in signals for each in row])
        self.row = np.array([number for number, row in enumerate(signals) for _ in row])
        self.kind, self.repo = (np.array([row[key] for row in rows]) for key in ("kind", "repo"))

    def best(self, scores: np.ndarray) -> np.ndarray:
        found = np.full(len(self.kind), -np.inf)
        np.maximum.at(found, self.row, scores)
        return found

    def fit(self, used: np.ndarray) -> np.ndarray:
        scores, kind = self.x[:, 0], self.kind[self.row]
        for _ in range(ROUNDS):
            weight = np.exp(2 * (scores - self.best(scores)[self.row]))
            weight *= used[self.row] / np.bincount(self.row, weight)[self.row]
            weight *= np.where(kind == "fix", 2, 1)  # A missed fix hurts more than a late feature.
            model = LogisticRegression(C=0.5).fit(self.x, kind != "plain", sample_weight=weight)
            scores = (scores + self.x @ model.coef_[0]) / 2
        return model.coef_[0].round(2)

    def cut(self, best: np.ndarray, flagged: float) -> float:
        return float(np.percentile(best[self.kind == "plain"], 100 - flagged, method="lower"))


def read_sample(clones: list[Path]) -> Sample:
    search.WORTH_COMPARING = -np.inf
    data = Path(__file__).parent / "data/stream.jsonl"
    rows, signals, repos = [], [], {}
    with tempfile.TemporaryDirectory() as scratch:
        for row in map(json.loads, data.read_text().splitlines()):
            if row["repo"] not in repos:
                given = any(has(clone, row["commit"]) for clone in clones)
                repos[row["repo"]] = given and borrow(clones, row["commit"], Path(scratch))
            if repos[row["repo"]]:
                rows.append(row)
                signals.append(copies(repos[row["repo"]], row))
    return Sample(rows, signals)


def has(clone: Path, commit: str) -> bool:
    asked = ["git", "-C", clone, "cat-file", "-e", commit]
    return not subprocess.run(asked, capture_output=True, check=False).returncode


def main() -> None:
    sample = read_sample([Path(clone) for clone in sys.argv[1:]])
    unseen = np.zeros(len(sample.kind))
    for repo in set(sample.repo):
        best = sample.best(sample.x @ sample.fit(sample.repo != repo))
        unseen[sample.repo == repo] = (best - sample.cut(best, FLAGGED))[sample.repo == repo]
    print("Found by lines alone, each library with the weights of the others:")
    for flagged in (20, 25, 30, 40):
        above = unseen > sample.cut(unseen, flagged)
        print(
            *(
                f"{kind} {above[sample.kind == kind].mean():.0%}"
                for kind in sorted(set(sample.kind))
            )
        )
    fitted = sample.fit(sample.repo != "")
    base = -sample.cut(sample.best(sample.x @ fitted), FLAGGED)
    listed = "".join(f'    "{n}": {w},\n' for n, w in zip(sample.names, fitted, strict=True))
    text = f'"""{weights.__doc__}"""\n\nBASE = {base:.2f}\nWEIGHTS = {{\n{listed}}}\n'
    Path(weights.__file__).write_text(text)


if __name__ == "__main__":
    main()
