"""Refit the weights of a copy's score, and write lockstep/siblings/search/weights.py.

usage: fit_weights CLONE ...   (needs `pip install '.[fit]'`)

A row of data/stream.jsonl or data/stream-fit.jsonl is a commit with a known missed place, or an
ordinary commit. A commit is flagged by its best copy, so the fit weighs each commit's copies by
their present score, and repeats. Rows of libraries whose clone is not given are left out, to be
measured on.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.history import Row
from benchmarks.stream import borrow, withhold
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.facts.workers import parallel_map
from lockstep.core.groups import grouped
from lockstep.core.snapshot import stored
from lockstep.core.snapshot.git import MissingObjectError, Repository
from lockstep.engine.run.project import Request, open_project
from lockstep.siblings.discover.scope import says_generated
from lockstep.siblings.search import weights
from lockstep.siblings.search.edited import edited_sources
from lockstep.siblings.search.files import SearchedFiles
from lockstep.siblings.search.index import Index, batch_of
from lockstep.siblings.search.lines import Lines, lines_of
from lockstep.siblings.search.lookup import Lookup
from lockstep.siblings.search.resemblance import Candidate, Scorer
from lockstep.siblings.search.search import read_edited
from lockstep.siblings.search.sorting import sort_hits

FLAGGED = 23
"""The percentage of ordinary commits with a copy above 0. The verdict then silences some."""
LEAST = -3
"""A copy that scores lower today is too far down to bear on the fit."""
ROUNDS = 8
WORTH = {"fix": 4, "late": 1.3, "twin": 1, "plain": 1}
"""A missed fix hurts most, and late ports have fewer rows than twins."""
NAMES = list(weights.WEIGHTS)


class Library:
    """Its trees share most files, so each blob is read once."""

    def __init__(self, repo: Path) -> None:
        self._repo = repo
        self._lines: dict[str, Lines | None] = {}

    def signals(self, row: Row) -> np.ndarray:
        """Those of the copies at the missed place; of an ordinary commit, of them all."""
        try:
            found = [[each.signals.get(name, 0) for name in NAMES] for each in self._copies(row)]
        except (LockstepError, MissingObjectError) as error:
            print(f"{row['id']}: {error}", file=sys.stderr)
            found = []
        return np.array(found, dtype=np.float32).reshape(-1, len(NAMES))

    def _copies(self, row: Row) -> Iterator[Candidate]:
        commit = withhold(self._repo, row) if row["kind"] == "twin" else row["commit"]
        facts = open_project(Request(self._repo, rev=commit)).facts
        base = stored.commit(Repository(self._repo, bare=True), f"{commit}^")
        before, paths = edited_sources(base, facts.snapshot)
        searched = SearchedFiles(tree := facts.of(before))
        edited = {file.path: file for file in read_edited(searched, tree, facts, paths)[0]}
        hunks = [hunk for file in edited.values() for hunk in file.hunks]
        kept = (path for path in searched.paths if facts.snapshot.is_file(path))
        lines = {path: found for path in kept if (found := self._read(tree, path))}
        found = sort_hits(Lookup(Index([batch_of(lines)]), hunks), hunks, edited)
        scorer = Scorer(hunks, found, tree.text)
        for each in (each for hunk in found.lacking for each in scorer.candidates(hunk, LEAST)):
            first, last = (
                each.hit.line(at, edited) for at in (each.hit.at.start, each.hit.at.stop)
            )
            if each.score >= LEAST and (
                row["kind"] == "plain" or is_near(row, each.hit.path, first, last)
            ):
                yield each

    def _read(self, tree: Facts, path: str) -> Lines | None:
        if (blob := tree.snapshot.likely_id(path)) not in self._lines:
            text = tree.text_if_any(path)
            self._lines[blob] = None if says_generated(text) else lines_of(text, path)
        return self._lines[blob]


def is_near(row: Row, path: str, first: int, last: int) -> bool:
    return path == row["b"] and first - 3 <= row["lines"][1] and row["lines"][0] <= last + 3


class Sample:
    def __init__(self, rows: list[Row], signals: list[np.ndarray]) -> None:
        self.x = np.concatenate(signals).astype(float)
        self.row = np.repeat(np.arange(len(rows)), list(map(len, signals)))
        self.kind, self.repo = (np.array([row[key] for row in rows]) for key in ("kind", "repo"))

    def best(self, scores: np.ndarray) -> np.ndarray:
        found = np.full(len(self.kind), -np.inf)
        np.maximum.at(found, self.row, scores)
        return found

    def fit(self, used: np.ndarray) -> np.ndarray:
        scores, kind = self.x[:, NAMES.index("lines-shared")], self.kind[self.row]
        worth = used[self.row] * np.array([WORTH[each] for each in kind])
        for _ in range(ROUNDS):
            weight = np.exp(2 * (scores - self.best(scores)[self.row]))
            weight *= worth / np.bincount(self.row, weight)[self.row]
            model = LogisticRegression(C=0.5, solver="newton-cholesky")
            model.fit(self.x, kind != "plain", sample_weight=weight)
            scores = (scores + self.x @ model.coef_[0]) / 2
        return model.coef_[0].round(2)

    def cut(self, best: np.ndarray, flagged: float) -> float:
        return float(np.percentile(best[self.kind == "plain"], 100 - flagged, method="lower"))


def read_sample(clones: list[Path]) -> Sample:
    files = sorted((Path(__file__).parent / "data").glob("stream*.jsonl"))
    every = (json.loads(line) for file in files for line in file.read_text().splitlines())
    by_repo = grouped(every, lambda row: row["repo"]).values()
    given = [rows for rows in by_repo if any(has(clone, rows[0]["commit"]) for clone in clones)]

    def read(rows: list[Row]) -> list[np.ndarray]:
        with tempfile.TemporaryDirectory() as scratch:
            return list(
                map(Library(borrow(clones, rows[0]["commit"], Path(scratch))).signals, rows)
            )

    signals = [each for found in parallel_map(read, given) for each in found]
    return Sample([row for rows in given for row in rows], signals)


def has(clone: Path, commit: str) -> bool:
    asked = ["git", "-C", clone, "cat-file", "-e", commit]
    return not subprocess.run(asked, capture_output=True, check=False).returncode


def refit(sample: Sample) -> None:
    unseen = np.zeros(len(sample.kind))
    for repo in set(sample.repo):
        best = sample.best(sample.x @ sample.fit(sample.repo != repo))
        unseen[sample.repo == repo] = (best - sample.cut(best, FLAGGED))[sample.repo == repo]
    print("Found by the score alone, each library with the weights of the others:")
    for flagged in (15, 20, 25, 30, 40):
        above = unseen > sample.cut(unseen, flagged)
        print(*(f"{kind} {above[sample.kind == kind].mean():.0%}" for kind in WORTH))
    fitted = sample.fit(sample.repo != "")
    base = -sample.cut(sample.best(sample.x @ fitted), FLAGGED)
    listed = "".join(f'    "{name}": {w},\n' for name, w in zip(NAMES, fitted, strict=True))
    text = f'"""{weights.__doc__}"""\n\nBASE = {base:.2f}\nWEIGHTS = {{\n{listed}}}\n'
    Path(weights.__file__).write_text(text)


if __name__ == "__main__":
    refit(read_sample([Path(clone) for clone in sys.argv[1:]]))
