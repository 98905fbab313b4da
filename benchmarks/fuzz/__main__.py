"""Fuzz one target with atheris (`pip install atheris`): `python -m benchmarks.fuzz TARGET`.

Further arguments go to libFuzzer. A failing input is saved in the current folder.
"""

import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import atheris

DEFAULTS = ("-max_total_time=600", "-timeout=30", "-rss_limit_mb=2048", "-max_len=4096")


def main() -> None:
    targets = sorted(file.stem for file in Path(__file__).parent.glob("[a-z]*.py"))
    if len(sys.argv) < 2 or sys.argv[1] not in targets:
        sys.exit(f"{__doc__}\nThe targets are: {', '.join(targets)}")
    with atheris.instrument_imports(include=["lockstep"]):
        from lockstep.core.errors import LockstepError

        target = import_module(f"benchmarks.fuzz.{sys.argv[1]}")

        def run(data: bytes) -> None:
            with suppress(LockstepError):
                target.run(data)

        for seed in target.SEEDS:
            run(seed)  # Whatever is imported late has to be instrumented too.
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(target.SEEDS):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], *DEFAULTS, *sys.argv[2:], corpus], run)
        atheris.Fuzz()


main()
