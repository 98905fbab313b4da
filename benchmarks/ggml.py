"""All of ggml's CUDA back end on an NVIDIA and an AMD target, cold and warm.

usage: python -m benchmarks.ggml CLONE

CLONE is a clone of ggml-org/ggml, which may be bare.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.timing import cold, conclude, warm

COMMIT = "d99724f2b141fed9e1a9f402213506c081433465"
RULES = """
[target.nvidia]
arch = "sm_80"
sources = ["src/ggml-cuda/**/*.cu"]

[target.amd]
arch = "gfx1100"
sources = ["src/ggml-cuda/**/*.cu"]
defines = ["GGML_USE_HIP"]
"""


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        rules = Path(scratch, "rules.toml")
        rules.write_text(RULES)
        check = ("check", "--root", sys.argv[1], "--rev", COMMIT, "--config", str(rules))
        figures = {"cold, seconds": (cold(*check).seconds, 10.0)}
        conclude(figures | {"warm, seconds": (warm(*check).seconds, 1.5)})


if __name__ == "__main__":
    main()
