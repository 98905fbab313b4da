"""Compare two captures of a million tokens each."""

import random
import tempfile
from pathlib import Path

from benchmarks.timing import LOCKSTEP, REPEATS, conclude, cost, median
from lockstep.validation.logprobs.capture import Capture, Window, encode_capture

WINDOWS, TOKENS = 2000, 501  # The first token of a window is not scored.


def write_captures(folder: Path) -> list[Path]:
    chance = random.Random(0)
    vocabulary = [f" word{number}" for number in range(50_000)]
    reference, candidate = [], []
    for _ in range(WINDOWS):
        tokens = chance.choices(vocabulary, k=TOKENS)
        values = [-chance.expovariate(0.5) for _ in range(TOKENS - 1)]
        reference.append(Window(tokens, [None, *values]))
        candidate.append(Window(tokens, [None, *(v * chance.uniform(0.99, 1.01) for v in values)]))
    files = [folder / "reference.json", folder / "candidate.json"]
    for file, windows in zip(files, (reference, candidate), strict=True):
        capture = Capture(version=1, complete=True, planned=WINDOWS, windows=windows)
        file.write_bytes(encode_capture(capture))
    return files


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        command = [LOCKSTEP, "ppl", "compare", *write_captures(Path(scratch))]
        taken = median([cost(command) for _ in range(REPEATS)])
    print(f"peak memory: {taken.megabytes:.0f} MB")
    conclude({"seconds to compare a million tokens": (taken.seconds, 5)})
