"""A check and the hook on cudnn-frontend 1.31.0, with its pack and with no rules, against jscpd.

usage: python -m benchmarks.speed JSCPD    (the path of that program: `pip install jscpd==5.4.2`)
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import (
    LOCKSTEP,
    REPEATS,
    Cost,
    cold,
    commit_all,
    conclude,
    cost,
    median,
    warm,
)
from tests.releases import cudnn_frontend

KERNEL = "cudnn/sdpa/fwd/kernels/sm100/prefill_d128_fp8.py"
BARRIER = "\n    nvvm.fence_mbarrier_init()\n"


def hook(root: Path, path: str, texts: list[str], *options: str) -> Cost:
    """Each text is new to the cache. The first run only fills it for the commit."""
    costs = []
    with tempfile.TemporaryDirectory() as cache:
        for text in texts:
            (root / path).write_text(text)
            subprocess.run(["git", "add", path], cwd=root, check=True)
            costs.append(cost([LOCKSTEP, "check", "--staged", *options], root, cache))
            subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)
    return median(costs[1:])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(cudnn_frontend("1.31.0"), Path(scratch, "root"))
        commit_all(root)
        kernel = (root / KERNEL).read_text()
        edits = [f"{BARRIER}    nvvm.nanosleep({number})\n" for number in range(REPEATS + 1)]
        edited = [kernel.replace(BARRIER, edit) for edit in edits]
        peer = median([cost([sys.argv[1], "cudnn", "--silent"], root) for _ in range(REPEATS)])
        runs = {
            "hook, no rules": (hook(root, KERNEL, edited), 0.12),
            "hook, no rules, no cache": (hook(root, KERNEL, edited, "--no-cache"), 0.35),
        }
        (root / "lockstep.toml").write_text('extends = ["cudnn-frontend"]\n')
        commit_all(root)
        runs |= {
            "cold check": (cold("check", cwd=root), 0.6),
            "warm check": (warm("check", cwd=root), 0.05),
            "hook, one sibling edited": (hook(root, KERNEL, edited), 0.1),
            "hook, no sibling edited": (hook(root, "notes.txt", edits), 0.04),
        }
    print(f"jscpd: {peer.seconds:.2f} s, {peer.megabytes:.0f} MB")
    figures = {
        f"{name} ({own.seconds:.2f} s), times jscpd": (own.seconds / peer.seconds, limit)
        for name, (own, limit) in runs.items()
    }
    peak = max(own.megabytes for own, _ in runs.values())
    conclude(figures | {f"memory ({peak:.0f} MB), times jscpd": (peak / peer.megabytes, 0.1)})


if __name__ == "__main__":
    main()
