"""How many of the compilers' rejections `lockstep check` catches, on probes of its own.

usage: python -m benchmarks.hardware [--cuda FOLDER] [--clang PROGRAM] [--sources FOLDER] [CHIP ...]

--cuda is one CUDA release, which becomes the targets' `toolkit`. The inline PTX under --sources is
tried too. A probe counts if some chip accepts it, so that its rejection is for the chip.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.hardware import amd, nvidia
from benchmarks.hardware.suite import Suite, flagged
from scripts.hardware.compilers import Toolkit

LEAST_CAUGHT = 0.95
NVIDIA = ("sm_52", "sm_61", "sm_70", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_90a")
NVIDIA += ("sm_100", "sm_100a", "sm_103f", "sm_110a", "sm_120", "sm_120a")
AMD = ("gfx906", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250")


def holds(suite: Suite, chips: list[str], toolkit: str | None) -> bool:
    verdicts = {chip: suite.rejected(chip) for chip in chips}
    valid = [n for n in range(len(suite.kernels)) if not all(v[n] for v in verdicts.values())]
    kernels = [suite.kernels[n] for n in valid]
    rejections = caught = false_alarms = 0
    for chip in chips:
        for n, is_flagged in zip(valid, flagged(kernels, chip, toolkit), strict=True):
            is_rejected = verdicts[chip][n]
            rejections += is_rejected
            caught += is_rejected and is_flagged
            false_alarms += is_flagged and not is_rejected
            if is_rejected != is_flagged:
                mistake = "missed" if is_rejected else "FALSE ALARM"
                print(f"  {mistake} on {chip}: {suite.kernels[n][:240]}", file=sys.stderr)
    print(
        f"{suite.name}: {len(valid)} probes on {len(chips)} chips;"
        f" caught {caught} of {rejections} rejections ({caught / max(rejections, 1):.1%});"
        f" {false_alarms} false alarms in {len(valid) * len(chips) - rejections} acceptances",
        flush=True,
    )
    return caught >= LEAST_CAUGHT * rejections > 0 and not false_alarms


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--cuda", type=Path)
    parser.add_argument("--clang", type=Path)
    parser.add_argument("--sources", type=Path, action="append", default=[])
    parser.add_argument("chips", nargs="*", default=[*NVIDIA, *AMD])
    args = parser.parse_args()
    if not (args.cuda or args.clang):
        parser.error("give --cuda, --clang or both")
    results = []
    if args.cuda:
        toolkit = Toolkit(args.cuda)
        chips = [chip for chip in args.chips if chip in toolkit.chips]
        results += (holds(s, chips, toolkit.release) for s in nvidia.suites(toolkit, args.sources))
    if args.clang:
        chips = [chip for chip in args.chips if chip.startswith("gfx")]
        results += (holds(suite, chips, None) for suite in amd.suites(args.clang))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
