"""Discovery on cudnn-frontend: its cold time, how that grows, and its time after an edit."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.timing import LOCKSTEP, REPEATS, cold, conclude, cost, median
from tests.releases import cudnn_frontend

KERNEL = "cudnn/sdpa/fwd/kernels/sm100/prefill_d128_fp8.py"
COPIES = 4


def after_an_edit(root: Path) -> float:
    with tempfile.TemporaryDirectory() as cache:
        costs = []
        for number in range(REPEATS + 1):
            with (root / KERNEL).open("a") as kernel:
                kernel.write(f"EDIT = {number}\n")
            costs.append(cost([LOCKSTEP, "discover"], root, cache))
    return median(costs[1:]).seconds


def main() -> None:
    release = cudnn_frontend("1.31.0")
    once = cold("discover", "--root", release).seconds
    with tempfile.TemporaryDirectory() as scratch:
        # Copies are the worst case for growth: every file is similar to those of the others.
        copies = [shutil.copytree(release, Path(scratch, name)) for name in "abcd"[:COPIES]]
        several = cold("discover", "--root", scratch).seconds
        edited = after_an_edit(copies[0])
    conclude(
        {
            "cold, seconds": (once, 5),
            f"{COPIES} times the code, times as long": (several / once, 1.25 * COPIES),
            "after an edit, share of cold": (edited / once, 0.5),
        }
    )


if __name__ == "__main__":
    main()
