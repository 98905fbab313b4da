"""How a cold check of a change grows with ten times the files, length or siblings."""

import re
import tempfile
from pathlib import Path

from benchmarks.timing import Cost, cold, commit_all, conclude
from tests.releases import cudnn_frontend

FACTOR = 10
PAIRS = 4
RULES = """
[family.prefill]
pattern = "{copy}/{target}.py"

[feature.lpt-l2]
symbols = ["SCHED_LPT*", "qh_per_kh"]
"""


def lengthened(text: str, times: int, one_function: bool) -> str:
    """The file over again with other names for its functions; or all of that as one function."""
    names = "|".join(re.findall(r"^def (\w+)", text, re.M))
    copies = "".join(re.sub(rf"\b({names})\b", rf"\1_{n}", text) for n in range(times))
    if not one_function:
        return copies
    flat = re.sub(r"^def (\w+)\(", r"if \1(", re.sub(r"^@.*", "", copies, flags=re.M), flags=re.M)
    return "def whole():\n" + re.sub(r"^(?=.)", "    ", flat, flags=re.M)


def measure(pairs: int, length: int = 1, one_function: bool = False) -> Cost:
    kernels = cudnn_frontend("1.28.0") / "cudnn/sdpa/fwd/kernels"
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "lockstep.toml").write_text(RULES)
        for number in range(pairs):
            (root / str(number)).mkdir()
            for target in ("sm100", "sm107"):
                text = (kernels / f"prefill_d128_fp8_{target}.py").read_text()
                text = lengthened(text, length, one_function).replace("tile", f"tile{number}")
                (root / f"{number}/{target}.py").write_text(text)
        commit_all(root)
        for file in root.glob("*/sm100.py"):
            file.write_text(file.read_text().replace("mbarrier_init()", "mbarrier_init(1)"))
        return cold("check", "--base", "HEAD", cwd=root)


def all_but_one(siblings: int) -> Cost:
    """One family, in which every member but the first gets the same edit."""
    text = (
        cudnn_frontend("1.28.0") / "cudnn/sdpa/fwd/kernels/prefill_d128_fp8_sm100.py"
    ).read_text()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "lockstep.toml").write_text('[family.prefill]\npattern = "{target}.py"\n')
        files = {root / f"v{n}.py": f"VARIANT = {n}\n{text}" for n in range(siblings)}
        for file, own in files.items():
            file.write_text(own)
        commit_all(root)
        for file, own in list(files.items())[1:]:
            file.write_text(own.replace("mbarrier_init()", "mbarrier_init(1)"))
        return cold("check", "--base", "HEAD", cwd=root)


def main() -> None:
    sizes = {
        "the files": (measure(PAIRS), measure(PAIRS * FACTOR)),
        "a file's length": (measure(1), measure(1, FACTOR)),
        "a function's length": (measure(1, 1, True), measure(1, FACTOR, True)),
        "the edited siblings": (all_but_one(FACTOR), all_but_one(FACTOR * FACTOR)),
    }
    conclude(
        {
            f"{FACTOR} times {what}, growth in {unit}": (after / before, FACTOR * 1.1)
            for what, (small, large) in sizes.items()
            for unit, before, after in zip(("time", "memory"), small, large, strict=True)
        }
    )


if __name__ == "__main__":
    main()
