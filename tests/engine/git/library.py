"""A two-target library, and the edits that the git and waiver tests make to it."""

import os
import subprocess
import sys

A, B = "kernels/scan_sm100.py", "kernels/scan_sm107.py"

RULES = """\
[family.kernels]
pattern = "kernels/{name}_{target}.py"
"""
FEATURE = """
[feature.split]
symbols = ["split_kv"]
"""
KERNEL = """\
def load(src, tile, stride):
    offset = tile * stride
    values = fetch(src, offset)
    scaled = rescale(values, stride)
    return scaled


def store(dst, tile, values):
    slot = reserve(dst, tile)
    write(slot, values)
    release(slot)
    return slot


def reduce(values, lanes):
    total = gather(values, lanes)
    total = spread(total, lanes)
    return total
"""

# Each is the arguments of `Tree.edit` after the path.
BARRIER = ("    scaled = rescale", "    sync_threads()\n    scaled = rescale")
FENCE = ("    release(slot)", "    memory_fence()\n    release(slot)")
WARP_SYNC = ("    total = spread", "    sync_warp()\n    total = spread")
SPLIT_LOAD = ("fetch(src, offset)", "fetch(src, offset, split_kv)")
SPLIT_STORE = ("write(slot, values)", "write(slot, values, split_kv)")

LOCKSTEP = [sys.executable, "-m", "lockstep"]


def library(tree, rules=RULES):
    return tree.write({"lockstep.toml": rules, A: KERNEL, B: KERNEL})


def drifted(tree):
    """With a feature that sm107 has lacked in `load` since before the last commit."""
    return library(tree, RULES + FEATURE).edit(A, *SPLIT_LOAD).commit()


def places(findings, rule="unported-change"):
    found = (site for f in findings if f["rule"] == rule for site in f["sites"])
    return sorted((site["path"], site["symbol"]) for site in found)


def attempt(tree, *command, **variables):
    """Run a command that may fail, with both of its streams in `stdout`."""
    return subprocess.run(
        command,
        cwd=tree.root,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
