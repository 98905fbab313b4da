"""The time to check ggml's CUDA back end. usage: python -m benchmarks.support CLONE [REV]"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import LOCKSTEP, commit_all, conclude, cost

REVISION = "d99724f2"
RULES = """
[host]
sources = ["src/ggml-cuda/**", "include/*.h", "src/*.h", "src/ggml.c"]

[dispatch.cuda]
gate = "src/ggml-cuda/ggml-cuda.cu::ggml_backend_cuda_device_supports_op"
arms = "src/ggml-cuda/ggml-cuda.cu::ggml_cuda_compute_forward"
"""


def main(clone: str, revision: str = REVISION) -> None:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        root = Path(folder)
        archive = subprocess.check_output(["git", "-C", clone, "archive", revision])
        subprocess.run(["tar", "x"], input=archive, cwd=root, check=True)
        (root / "lockstep.toml").write_text(RULES)
        commit_all(root)
        cold, warm = (cost([LOCKSTEP, "check"], root, cache).seconds for _ in range(2))
        kernel = root / "src/ggml-cuda/pad.cu"
        kernel.write_text(kernel.read_text().replace("GGML_TYPE_F32", "GGML_TYPE_F16"))
        edited = cost([LOCKSTEP, "check"], root, cache).seconds
    conclude(
        {
            "seconds, cold": (cold, 20.0),
            "seconds, warm": (warm, 1.0),
            "share of a cold run after an edit to one kernel": (edited / cold, 0.25),
        }
    )


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
