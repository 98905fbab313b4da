"""Port generated edits between generated siblings, and run the results with gcc and Python.

A port is right if the sibling then computes what the source does, on every input and with every
setting of the macros, and the statements that only the sibling has still run as they should.
"""

import argparse
import difflib
import sys
from collections import Counter

from benchmarks.ports.cases import RUNNERS, Case, judged

BATCH = 250
VERDICTS = ("right", "refused", "not flagged", "wrong")


def show(case: Case, language: str) -> None:
    print(f"\n{language} seed {case.seed}: {case.edit}", *case.refusals, sep="\n  ")
    sides = ("source", case.before, case.after), ("sibling", case.sibling, case.ported)
    for name, old, new in sides:
        print("".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), name, name)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=10_000, help="half in C, half in Python")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.cases // len(RUNNERS))
    by_edit, by_language = dict[str, Counter[str]](), dict[str, Counter[str]]()
    for language in RUNNERS:
        for start in range(0, len(seeds), BATCH):
            for case, verdict in judged(seeds[start : start + BATCH], language):
                by_edit.setdefault(case.edit, Counter())[verdict] += 1
                by_language.setdefault(f"all in {language}", Counter())[verdict] += 1
                if verdict == "wrong":
                    show(case, language)
    total = sum(by_language.values(), Counter())
    print(f"{'edit':<24}", *(f"{verdict:>11}" for verdict in VERDICTS))
    for name, counts in (*sorted(by_edit.items()), *by_language.items(), ("all", total)):
        print(f"{name:<24}", *(f"{counts[verdict]:>11}" for verdict in VERDICTS))
    sys.exit(bool(total["wrong"]))


main()
