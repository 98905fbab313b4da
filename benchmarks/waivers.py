"""`waive --all` on a change of 1,000 hunks, with a cold cache."""

import tempfile
from pathlib import Path

from benchmarks import timing

HUNKS = 1000


def kernel(shift: int) -> str:
    steps = (f"  int t{n} = tid + {n};\n  out[t{n}] = load({n + shift});\n" for n in range(HUNKS))
    return f"__global__ void fill(float* out, int tid) {{\n{''.join(steps)}}}\n"


def waive_all() -> float:
    with tempfile.TemporaryDirectory() as scratch:
        base, root = Path(scratch, "base"), Path(scratch, "root")
        for folder, shift in ((base, 0), (root, 7)):
            folder.mkdir()
            (folder / "lockstep.toml").write_text('[family.fill]\npattern = "fill_{target}.cu"\n')
            (folder / "fill_sm90.cu").write_text(kernel(shift))
            (folder / "fill_sm100.cu").write_text(kernel(0))
        options = ("--no-cache", "--root", root, "--base", base, "--reason", "tuned")
        cost = timing.cost([timing.LOCKSTEP, "waive", "--all", *options])
        assert (root / "lockstep-waivers.toml").read_text().count("[[waiver.sites]]") == HUNKS
    return cost.seconds


if __name__ == "__main__":
    timing.conclude({f"waiving {HUNKS:,} hunks, seconds": (waive_all(), 10.0)})
