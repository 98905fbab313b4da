"""What each signal adds to a copy's score. Above 0, an edit was likely meant for the copy too.

`python -m benchmarks.fit_weights` writes this file.
"""

BASE = -2.2
WEIGHTS = {
    "lines-shared": 0.51,
    "share-of-lines": 0.31,
    "longest-run": 0.42,
    "has-all-old-lines": 1.06,
    "only-adds": 0.2,
    "only-removes": -0.98,
    "renamed": -1.05,
    "files-alike": 0.17,
    "same-file": -0.3,
    "same-folder": 0.2,
    "same-file-name": 0.22,
    "copies-edited": 0.08,
    "copies-lacking": -0.24,
    "hunks-lacking": 0.61,
    "repeated": 0.35,
    "moved-away": -0.26,
    "moved-here": -0.56,
}
