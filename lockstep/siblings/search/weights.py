"""What each signal adds to a copy's score. Above 0, an edit was likely meant for the copy too.

`python -m benchmarks.fit_weights` writes this file.
"""

BASE = -2.38
WEIGHTS = {
    "lines-shared": 0.49,
    "share-of-lines": 0.33,
    "longest-run": 0.43,
    "has-all-old-lines": 0.99,
    "only-adds": 0.19,
    "only-removes": -0.98,
    "renamed": -1.03,
    "files-alike": 0.16,
    "same-file": -0.23,
    "same-folder": 0.24,
    "same-file-name": 0.27,
    "copies-edited": 0.14,
    "copies-lacking": -0.31,
    "hunks-lacking": 0.6,
    "repeated": 0.31,
    "moved-away": -0.26,
    "moved-here": -0.58,
}
