"""One real pair of 2,500-line kernels, one of which lacks a feature, checked with a cold cache."""

import shutil
import tempfile
from pathlib import Path

from benchmarks import timing
from tests.releases import cudnn_frontend

RULES = """
[family.fp8]
pattern = "prefill_d128_fp8_{target}.py"

[feature.lpt-l2]
symbols = ["SCHED_LPT*", "qh_per_kh"]
calls = { to = ["_decode_*_split", "_dispatch_decode_*"], pass = ["qh_per_kh", "seqlen_kv"] }
"""


def main() -> None:
    kernels = cudnn_frontend("1.28.0") / "cudnn/sdpa/fwd/kernels"
    with tempfile.TemporaryDirectory() as root:
        for target in ("sm100", "sm107"):
            shutil.copy(kernels / f"prefill_d128_fp8_{target}.py", root)
        Path(root, "lockstep.toml").write_text(RULES)
        cost = timing.cold("check", "--root", root)
    timing.conclude({"one pair, cold, seconds": (cost.seconds, 1.0)})


if __name__ == "__main__":
    main()
