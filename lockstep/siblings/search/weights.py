"""What each signal adds to a copy's score. Above 0, an edit was likely meant for the copy too.

`python -m benchmarks.fit_weights` writes this file.
"""

BASE = -4.05
WEIGHTS = {
    "only-adds": 1.04,
    "only-removes": -1.69,
    "only-imports": -1.78,
    "new-function": -0.91,
    "new-name-elsewhere": 0.25,
    "copies-edited": 0.34,
    "lines-shared": 0.78,
    "share-of-lines": 2.12,
    "longest-run": 0.31,
    "has-all-old-lines": 1.65,
    "renamed": -1.54,
    "common-line": -0.19,
    "same-folder": 0.34,
    "lacks-locals": -0.91,
    "had-new-names": -0.77,
    "names-the-source": -0.68,
}
